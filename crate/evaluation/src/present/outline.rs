//! The sections of the document, in their order.

use cxr_stats::Metric;

use super::document::{Block, Document, FigurePlan, Section};
use super::lines::LabelledText;
use super::number::counted;
use super::{class_tables, cohort, headlines, methods, sentences, summary};
use crate::analyses::{agree, comparison, decide, failures, readers, sample, subgroups};
use crate::results::Evaluation;

/// An analysis that gives `None` has nothing to say of this evaluation.
const SECTIONS: &[fn(&Evaluation) -> Option<Section>] = &[
    summary::section,
    cases,
    sample::section,
    agree::section,
    comparison::section::section,
    comparison::refused::section,
    comparison::paper::section,
    results,
    decide::section::section,
    failures::section::section,
    readers::section,
    figures,
    subgroups::section::section,
    limits,
    methods,
    record,
];

pub(super) fn document(evaluation: &Evaluation) -> Document {
    let Evaluation { protocol, models, software, .. } = evaluation;
    let title = Some(protocol.report.title.trim()).filter(|title| !title.is_empty());
    let subject = if let [only] = &models[..] {
        only.name.clone()
    } else {
        counted(models.len() as u32, "model", "models")
    };
    Document {
        title: title.unwrap_or("Evaluation of a chest X-ray classifier").to_owned(),
        byline: format!("{subject} · Protocol {} · cxr-eval {software}", methods::protocol_name(evaluation)),
        sections: SECTIONS.iter().filter_map(|section| section(evaluation)).collect(),
    }
}

fn cases(evaluation: &Evaluation) -> Option<Section> {
    let mut section = Section::new("cases", "Study and cases");
    let (mut lines, purpose) = (methods::statements(evaluation), evaluation.protocol.report.purpose.trim());
    if let Some(made) = &evaluation.truth_making
        && evaluation.protocol.report.reference_standard.trim().is_empty()
    {
        lines[0].text = made.sentence();
    }
    if !purpose.is_empty() {
        lines.insert(0, LabelledText { label: "Purpose".into(), text: purpose.into() });
    }
    section.blocks.push(Block::Labelled { name: "Statements about the study".into(), lines });
    section.figures([FigurePlan::Flow]);
    section.tables([
        cohort::flow_table(evaluation),
        cohort::filter_table(evaluation),
        cohort::class_table(evaluation),
    ]);
    Some(section)
}

fn results(evaluation: &Evaluation) -> Option<Section> {
    let mut section = Section::new("results", "Results");
    for (at, model) in evaluation.models.iter().enumerate() {
        if evaluation.models.len() > 1 {
            section.blocks.push(Block::Heading { text: model.name.clone() });
            section.paragraphs([sentences::about(evaluation, at).join(" ")]);
        }
        let [leading, criteria, others] = headlines::tables(evaluation, at);
        let last = [others, class_tables::operating_points(evaluation, model)];
        let mut tables: Vec<_> = [leading, criteria]
            .into_iter()
            .chain(class_tables::by_class(evaluation, model))
            .chain(last)
            .collect();
        if evaluation.leads_with_findings() {
            tables[..3].rotate_right(1);
        }
        section.tables(tables.into_iter().map(|table| table.about(evaluation, at)));
    }
    Some(section)
}

fn figures(evaluation: &Evaluation) -> Option<Section> {
    let (mut section, model) = (Section::new("figures", "Figures"), evaluation.leading_model());
    let mut across: Vec<_> = [evaluation.leading_metric(model), Metric::Auroc]
        .map(|metric| FigurePlan::ClassForest { model, metric })
        .into();
    across.dedup();
    section.figures(across.into_iter().chain([FigurePlan::LongTail { model }]));
    section.figures([FigurePlan::Classes { model }]);
    Some(section)
}

fn limits(evaluation: &Evaluation) -> Option<Section> {
    let blocks = vec![
        Block::Warnings { lines: evaluation.warning_lines() },
        Block::List { items: methods::limits(evaluation) },
    ];
    Some(Section { blocks, ..Section::new("limits", "Warnings and limits") })
}

fn methods(evaluation: &Evaluation) -> Option<Section> {
    let mut section = Section::new("methods", "Methods");
    section.paragraphs(methods::paragraphs(evaluation));
    Some(section)
}

fn record(evaluation: &Evaluation) -> Option<Section> {
    let mut blocks = vec![
        Block::Labelled {
            name: "Version, seed and fingerprints".into(),
            lines: methods::provenance(evaluation),
        },
        Block::Listing { title: "Protocol in full".into(), json: evaluation.protocol.to_json() },
    ];
    blocks.extend(
        evaluation
            .run
            .iter()
            .map(|run| Block::Listing { title: "Recipe in full".into(), json: run.recipe.clone() }),
    );
    Some(Section { blocks, ..Section::new("record", "Record") })
}
