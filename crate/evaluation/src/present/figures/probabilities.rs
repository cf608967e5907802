//! What the scores themselves say: calibration, their distributions, and net benefit.

use cxr_cohort::ScoreKind;
use cxr_figure::{
    Axis, Chart, Colour, Figure, LegendEntry, LiveKind, Mark, Notation, Pen, Style, Swatch, short,
};
use cxr_stats::{Estimate, HistogramBin, Metric};

use super::{Series, percent, rate, runs_caveat, written};
use crate::present::number::{count, counted};

/// How often the finding was there against how often the model said that it would be.
pub(super) fn calibration(series: Series) -> Option<Figure> {
    let (evaluation, bins) = (series.evaluation, &series.detail().curves.reliability);
    let fullest = f64::from(bins.iter().map(|bin| bin.cases).max()?);
    let mut chart = Chart::new(
        Axis { brief: "Stated", ..Axis::percent("Stated probability", 0.0, 1.0) },
        Axis { brief: "Observed", ..Axis::percent("Observed share of positives", 0.0, 1.0) },
    );
    chart.line(vec![(0.0, 0.0), (1.0, 1.0)], Pen::GUIDE);
    let pen = Pen::solid(series.pen().colour);
    for bin in bins {
        chart.error_bar((bin.predicted, bin.lower), (bin.predicted, bin.upper), pen);
    }
    for bin in bins {
        let at = (bin.predicted, bin.observed);
        chart.marks.push(Mark::Dot(at, pen, 0.6 + (f64::from(bin.cases) / fullest).sqrt()));
        let observed = Estimate {
            value: Some(at.1),
            lower: Some(bin.lower),
            upper: Some(bin.upper),
            ..Estimate::default()
        };
        let lines = vec![
            format!("{} of {} positive", count(bin.positives), counted(bin.cases, "case", "cases")),
            rate("Stated", at.0),
            format!("Observed {}", written(evaluation, Metric::Prevalence, Some(&observed))),
        ];
        chart.hint(at, lines);
    }
    let detail = format!("ECE {}", written(evaluation, Metric::Ece, series.estimate(Metric::Ece)));
    let groups = counted(bins.len() as u32, "group", "groups");
    let description = format!(
        "Calibration of {} for {}, in {groups} of cases. {detail}.",
        series.name(),
        series.class_name()
    );
    chart.legend.push(LegendEntry { detail, ..LegendEntry::new(series.name(), pen, Swatch::Symbol) });
    chart.key("Perfect calibration", Pen::GUIDE, Swatch::Line);
    let caption = format!(
        "Cases grouped by stated probability, each group with its {} interval; larger dots hold more cases. Below the \
         diagonal, the model overstates the risk.{}",
        evaluation.level(),
        runs_caveat(&[series])
    );
    Some(Figure::new("calibration", "Calibration", &caption, &description, chart))
}

/// Positive cases above the axis and negative ones below it.
pub(super) fn scores(series: Series) -> Option<Figure> {
    let bins = &series.detail().histogram;
    let (from, to) = (bins.first()?.from, bins.last()?.to);
    let x = match series.evaluation.models[series.model].kind {
        ScoreKind::Score => Axis::number("Score", from, to),
        _ => Axis { brief: "Probability", ..Axis::number("Stated probability", from, to) },
    };
    let mut chart = Chart::new(
        x,
        Axis { brief: "Share", ..Axis::new("Share of each group", -0.01, 0.01, Notation::Mirrored) },
    );
    // Of a weighted sample the counts are the population's, and so no numbers of cases that were read.
    let is_weighted = series.evaluation.sampling.is_some();
    let mut totals = Vec::new();
    // Each side is scaled to its own total, or a rare finding would vanish beside the negatives.
    for (word, sign, colour) in [("Positive", 1.0, Colour::Vermilion), ("Negative", -1.0, Colour::Blue)] {
        let cases = |bin: &HistogramBin| if sign > 0.0 { bin.positives } else { bin.negatives };
        let total: u64 = bins.iter().map(|bin| u64::from(cases(bin))).sum();
        for bin in bins.iter().filter(|bin| cases(bin) > 0) {
            let share = f64::from(cases(bin)) / total as f64;
            chart.y.to = chart.y.to.max(1.04 * share);
            chart.marks.push(Mark::Bar((bin.from, 0.0), (bin.to, sign * share), Style::fill(colour, 1.0)));
            let lines = vec![
                format!("{word} cases"),
                format!("Scores {} to {}", short(bin.from, 3), short(bin.to, 3)),
                if is_weighted {
                    percent(share)
                } else {
                    format!("{} ({})", count(cases(bin)), percent(share))
                },
            ];
            chart.hint(((bin.from + bin.to) / 2.0, sign * share), lines);
        }
        let detail = if is_weighted { "weighted".into() } else { counted(total, "case", "cases") };
        totals.push(format!("{word}: {detail}."));
        chart
            .legend
            .push(LegendEntry { detail, ..LegendEntry::new(word, Pen::solid(colour), Swatch::Block) });
    }
    chart.y.from = -chart.y.to;
    chart.rule_y(0.0, Pen::solid(Colour::Guide));
    threshold_line(&mut chart, series.threshold());
    let caption = format!(
        "Scores of positive cases (up) and negative cases (down). The less the two overlap, the better a threshold can \
         part them.{}",
        runs_caveat(&[series])
    );
    let description =
        format!("Scores of {} for {}. {}", series.name(), series.class_name(), totals.join(" "));
    Some(Figure::new("scores", "Score distributions", &caption, &description, chart))
}

/// Net benefit by threshold, for every model that gives probabilities.
pub(super) fn decision(focused: Series) -> Option<Figure> {
    let mut shown = focused.all();
    shown.retain(|series| !series.detail().curves.decision.is_empty());
    let points = || shown.iter().flat_map(|series| &series.detail().curves.decision);
    let top = 1.08 * points().fold(0.0, |top: f64, at| top.max(at.model).max(at.treat_all));
    let everyone = &shown.first().filter(|_| top > 0.0)?.detail().curves.decision;
    let threshold = focused.threshold().filter(|_| !focused.detail().curves.decision.is_empty());
    // For a rare finding, all benefit lies at low thresholds.
    let least = threshold.unwrap_or(0.0).max(0.2);
    let reach = points()
        .fold(least, |reach, at| if at.model > top / 100.0 { reach.max(at.threshold) } else { reach });
    let end = ((5.0 * reach + 0.01).ceil() / 5.0).min(1.0);
    let mut y = Axis::number("Net benefit", -top / 6.0, top);
    if top < 0.03 {
        y = Axis {
            brief: "Net benefit per 1,000",
            ..Axis::new("Net benefit per 1,000 cases", y.from, top, Notation::PerThousand)
        };
    }
    let mut chart =
        Chart::new(Axis { brief: "Threshold", ..Axis::number("Threshold probability", 0.0, end) }, y);
    let nobody = Pen::solid(Colour::Guide);
    chart.rule_y(0.0, nobody);
    chart.line(
        everyone.iter().filter(|at| at.threshold <= end).map(|at| (at.threshold, at.treat_all)).collect(),
        Pen::GUIDE,
    );
    let (mut description, mut on_top) =
        (format!("Net benefit for {} by threshold, ", focused.class_name()), None);
    for series in &shown {
        let mut line = Vec::new();
        for at in series.detail().curves.decision.iter().filter(|at| at.threshold <= end) {
            let mut lines = vec![series.name().to_owned()];
            for (name, value) in
                [("Threshold", at.threshold), ("Net benefit", at.model), ("Acting on everyone", at.treat_all)]
            {
                lines.push(format!("{name} {}", short(value, 3)));
            }
            chart.hint((at.threshold, at.model), lines);
            line.push((at.threshold, at.model));
        }
        if series.model == focused.model {
            on_top = Some(Mark::Line(line, Style::stroke(series.pen(), 2.0)));
        } else {
            chart.marks.push(Mark::Line(line, Style::stroke(series.pen(), 1.25)));
        }
        chart.key(series.name(), series.pen(), Swatch::Line);
        description += &format!("of {}, ", series.name());
    }
    chart.marks.extend(on_top);
    chart.key("Act on everyone", Pen::GUIDE, Swatch::Line);
    chart.key("Act on nobody", nobody, Swatch::Line);
    threshold_line(&mut chart, threshold);
    let caption = format!(
        "Acting on the model is worthwhile at those thresholds where its line lies above both acting on everyone and \
         acting on nobody.{}",
        runs_caveat(&shown)
    );
    description += "of acting on everyone and of acting on nobody.";
    Some(Figure::new("decision", "Decision curve", &caption, &description, chart))
}

fn threshold_line(chart: &mut Chart, threshold: Option<f64>) {
    chart.operating_point(LiveKind::Threshold, Pen::THRESHOLD, (threshold.unwrap_or(f64::NAN), 0.0));
    if threshold.is_some() {
        chart.key("Threshold", Pen::THRESHOLD, Swatch::Tick);
    }
}
