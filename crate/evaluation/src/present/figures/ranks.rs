//! How stable the ranking is: over resamples of the patients, and over the models' runs.

use cxr_figure::{Anchor, Axis, Chart, Colour, Figure, Mark, Pen, Style};

use super::percent;
use crate::present::number::{count, counted};
use crate::results::Evaluation;

/// A chart with a named row for each of these models.
fn by_model(evaluation: &Evaluation, models: &[usize], x: Axis) -> Chart {
    let names = models.iter().map(|&model| evaluation.models[model].name.clone()).collect();
    Chart::wide(x, Axis::rows(names), 24.0 * models.len() as f64)
}

pub(super) fn first_place(evaluation: &Evaluation) -> Option<Figure> {
    let (mut models, mut shares) = (Vec::new(), Vec::new());
    for standing in &evaluation.leaderboard.as_ref()?.standings {
        if let Some(share) = standing.first_share {
            models.push(standing.model);
            shares.push(share);
        }
    }
    models.first()?;
    let title = "How often each model ranks first";
    let mut chart = by_model(evaluation, &models, Axis::percent("Share of resamples", 0.0, 1.0));
    let mut description = format!("{title}.");
    for (row, (&model, &share)) in models.iter().zip(&shares).enumerate() {
        let (y, name, written) = (row as f64, &evaluation.models[model].name, percent(share));
        chart.marks.push(Mark::Bar(
            (0.0, y - 0.3),
            (share, y + 0.3),
            Style::fill(Pen::nth(model).colour, 1.0),
        ));
        chart.hint((share, y), vec![name.clone(), format!("First in {written} of resamples")]);
        description += &format!(" {name}: {written}.");
        chart.marks.push(Mark::Label((share, y), written, Anchor::Start));
    }
    let caption = format!(
        "The share of {} of these patients in which each model leads. A lead that other patients would often overturn \
         is no lead.",
        counted(evaluation.resamples, "resample", "resamples")
    );
    Some(Figure::new("first-place", title, &caption, &description, chart))
}

pub(super) fn by_run(evaluation: &Evaluation) -> Option<Figure> {
    let board = evaluation.leaderboard.as_ref()?;
    let runs = board.run_ranks.as_ref()?;
    let models: Vec<usize> =
        board.standings.iter().map(|own| own.model).filter(|model| runs.models.contains(model)).collect();
    let ranks = (1..=models.len() as u32).map(count).collect();
    let mut chart = by_model(evaluation, &models, Axis::named("Rank (1 is best)", ranks));
    let total = counted(runs.ranks.len() as u32, "run", "runs");
    for (row, &model) in models.iter().enumerate() {
        let column = runs.models.iter().position(|&other| other == model)?;
        for rank in 1..=models.len() as u32 {
            let times = runs.ranks.iter().filter(|run| run.get(column) == Some(&rank)).count() as u32;
            if times > 0 {
                let (x, y) = (f64::from(rank - 1), row as f64);
                let shade =
                    Style::fill(Colour::Blue, 0.1 + 0.42 * f64::from(times) / runs.ranks.len() as f64);
                chart.marks.push(Mark::Bar((x - 0.49, y - 0.46), (x + 0.49, y + 0.46), shade));
                chart.marks.push(Mark::Label((x, y), count(times), Anchor::Middle));
                let name = evaluation.models[model].name.clone();
                chart.hint((x, y), vec![name, format!("Rank {rank} in {} of {total}", count(times))]);
            }
        }
    }
    let finding =
        format!("The ranking differs from that of the means in {} of {total}.", count(runs.changed));
    let caption = format!("In how many runs each model took each rank; equal values share a rank. {finding}");
    Some(Figure::new(
        "run-ranks",
        "Rank in each run",
        &caption,
        &format!("Rank in each run. {finding}"),
        chart,
    ))
}
