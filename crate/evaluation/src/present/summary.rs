//! The first sheet: all that a committee member may read. The sections after it leave nothing out.

use cxr_stats::{Metric, Verdict};

use super::document::{Block, FigurePlan, Section};
use super::lines::VerdictLine;
use super::number::counted;
use super::{class_tables, cohort, headlines, methods, sentences};
use crate::analyses::comparison;
use crate::results::Evaluation;
use crate::results::warning::Severity;

// What keeps it to one sheet.
const MOST_HEADLINES: usize = 6;
const MOST_CRITERIA: usize = 6;
const MOST_FINDINGS: usize = 4;
const MOST_FOREST_ROWS: usize = 8;
const MOST_MODELS: usize = 10;
const MOST_WARNING_LETTERS: usize = 750;

pub(super) fn section(evaluation: &Evaluation) -> Option<Section> {
    let mut section = Section::new("summary", "Summary");
    section.paragraphs([cohort::sentence(evaluation)]);
    let mut extract = Vec::new();
    match &evaluation.leaderboard {
        None => {
            section.blocks.push(Block::List { items: sentences::about(evaluation, 0) });
            let mut figures = headlines::opening(evaluation, &evaluation.models[0]);
            // What the user asked for, and what failed, displace the last of the protocol's own.
            let may_go = |metric: Metric| !metric.needs_prevalence() && metric != Metric::FailureRate;
            while let Some(last) = figures
                .iter()
                .rposition(|figure| may_go(figure.metric))
                .filter(|_| figures.len() > MOST_HEADLINES)
            {
                figures.remove(last);
            }
            extract.extend((!figures.is_empty()).then_some(Block::Headlines { figures }));
            extract.extend(
                evaluation
                    .leads_with_findings()
                    .then(|| Block::Table { table: class_tables::brief(evaluation, &evaluation.models[0]) }),
            );
        }
        Some(board) => {
            let mut items = comparison::section::sentences(evaluation);
            if items.len() > MOST_FINDINGS {
                items = vec![
                    items[0].clone(),
                    format!("Comparison of models gives {} further findings.", items.len() - 1),
                ];
            }
            let mut table = comparison::section::standings(evaluation, board);
            if table.rows.len() > MOST_MODELS {
                table.note(format!("Comparison of models lists all {}.", table.rows.len()));
                table.rows.truncate(MOST_MODELS);
            }
            extract.extend([Block::List { items }, Block::Table { table }]);
        }
    }
    extract.extend(criteria(evaluation, MOST_CRITERIA));
    extract.extend(gravest_warnings(evaluation));
    extract.push(Block::Figures { figures: vec![key_figure(evaluation)] });
    extract
        .push(Block::Aside { text: format!("{} {}", methods::limits(evaluation)[0], methods::DISCLAIMER) });
    section.blocks.push(Block::Extract { blocks: extract });
    Some(section)
}

/// Every verdict, or else only their tally: a selection could hide a failure.
pub(crate) fn criteria(evaluation: &Evaluation, most: usize) -> Option<Block> {
    let of_model = |model: usize| {
        let name = if evaluation.models.len() > 1 {
            format!("{}: ", evaluation.models[model].name)
        } else {
            String::new()
        };
        headlines::verdicts(evaluation, model)
            .into_iter()
            .map(move |line| VerdictLine { criterion: name.clone() + &line.criterion, ..line })
    };
    let lines: Vec<VerdictLine> = (0..evaluation.models.len()).flat_map(of_model).collect();
    if lines.len() <= most {
        return (!lines.is_empty()).then(|| Block::Table { table: headlines::criteria_table(&lines) });
    }
    let [met, unmet, open] = [Verdict::Met, Verdict::NotMet, Verdict::Inconclusive]
        .map(|verdict| lines.iter().filter(|line| line.on_interval == verdict).count());
    Some(Block::Paragraph {
        text: format!(
            "Criteria, judged on the interval: {met} met, {unmet} not met, {open} inconclusive. Results lists each."
        ),
    })
}

/// Those that fit, and always the first.
fn gravest_warnings(evaluation: &Evaluation) -> Vec<Block> {
    let mut lines = evaluation.warning_lines();
    lines.retain(|line| line.severity != Severity::Note);
    let letters = lines.iter().scan(0, |sum, line| {
        *sum += line.text.len() + 60;
        Some(*sum)
    });
    let fitting = letters.take_while(|&sum| sum <= MOST_WARNING_LETTERS).count().max(1);
    let more = lines.len().saturating_sub(fitting) as u32;
    lines.truncate(fitting);
    let pointer = (more > 0).then(|| Block::Aside {
        text: format!("{}: see Warnings and limits.", counted(more, "more warning", "more warnings")),
    });
    [Block::Warnings { lines }].into_iter().chain(pointer).collect()
}

fn key_figure(evaluation: &Evaluation) -> FigurePlan {
    let model = evaluation.leading_model();
    match evaluation.cohort.classes.len() {
        1 => FigurePlan::KeyCurves { model },
        _ if evaluation.leaderboard.is_some() => FigurePlan::Models,
        ..=MOST_FOREST_ROWS => FigurePlan::ClassForest { model, metric: evaluation.leading_metric(model) },
        _ => FigurePlan::LongTail { model },
    }
}
