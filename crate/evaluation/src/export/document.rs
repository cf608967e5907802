//! The order in which a written evaluation tells its story.

use super::markup::Markup;
use crate::evaluation::Evaluation;
use crate::present::{LabelledText, TableTopic};

pub(super) fn write(evaluation: &Evaluation, markup: Markup) -> String {
    let shown = evaluation.present();
    let title = match (evaluation.protocol.report.title.trim(), evaluation.protocol.name.as_str()) {
        ("", "") => "Evaluation".to_owned(),
        ("", protocol) => format!("Evaluation under {protocol}"),
        (title, _) => title.to_owned(),
    };
    let tables = |model: Option<usize>, topics: &dyn Fn(TableTopic) -> bool| {
        let chosen = shown.tables.iter().filter(|table| table.model == model && topics(table.topic));
        chosen.map(|table| markup.table(table)).collect::<Vec<_>>()
    };
    let is_cohort = |topic| matches!(topic, TableTopic::Flow | TableTopic::Cohort);
    let repeats_headlines = |topic| topic == TableTopic::Classes && evaluation.cohort.classes.len() == 1;

    let mut blocks = vec![
        markup.preamble(),
        markup.heading(1, &title),
        markup.paragraph(&shown.cohort),
        markup.list(&shown.comparison),
    ];
    blocks.extend(tables(None, &|topic| !is_cohort(topic)));
    for (at, model) in shown.models.iter().enumerate() {
        blocks.push(markup.heading(2, &evaluation.models[at].name));
        blocks.extend(tables(Some(at), &|topic| topic == TableTopic::Headlines));
        blocks.push(markup.list(&model.sentences));
        blocks.extend(tables(Some(at), &|topic| {
            !matches!(topic, TableTopic::Headlines | TableTopic::OtherMetrics) && !repeats_headlines(topic)
        }));
        blocks.extend(tables(Some(at), &|topic| topic == TableTopic::OtherMetrics));
    }
    blocks.push(markup.heading(2, "Cases"));
    blocks.extend(tables(None, &is_cohort));

    // In a terminal, warnings go to standard error, and the prose would bury the numbers.
    if markup != Markup::Text {
        let labelled = |lines: &[LabelledText]| {
            lines.iter().map(|line| format!("{}: {}", line.label, line.text)).collect::<Vec<_>>()
        };
        let warnings: Vec<String> = shown.warnings.iter().map(|warning| warning.text.clone()).collect();
        let lists = [
            ("Warnings", warnings),
            ("Study", labelled(&shown.statements)),
            ("Limits", shown.limits.clone()),
            ("Provenance", labelled(&shown.provenance)),
        ];
        blocks.push(markup.heading(2, "Methods"));
        blocks.extend(shown.methods.iter().map(|paragraph| markup.paragraph(paragraph)));
        for (heading, lines) in lists.iter().filter(|(_, lines)| !lines.is_empty()) {
            blocks.extend([markup.heading(2, heading), markup.list(lines)]);
        }
    }
    blocks.push(markup.paragraph(&shown.disclaimer));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}
