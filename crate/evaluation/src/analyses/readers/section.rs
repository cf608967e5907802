//! The model against readers, and a reader study, in words.

use cxr_stats::readers::{Covariance, Inference};
use cxr_stats::{Metric, holm};

use super::figures::{forest, on_curve};
use super::measure::{METRICS, non_inferior};
use super::result::{ArmsComparison, ReaderStudy};
use super::tables::{Words, difference, inferiority, measure_name, style};
use crate::present::document::{Block, Document, Section};
use crate::present::lines::WarningLine;
use crate::present::number::{counted, p_equals, p_value};
use crate::present::table::{Cell, Footnotes, Table, TableTopic, row};
use crate::results::Evaluation;

/// With more findings than this, the tables speak alone.
const MOST_SENTENCES: usize = 5;

const AVERAGE: &str = "Intervals and tests for the average reader take both readers and patients as a sample, by \
    Obuchowski and Rockette's method with Hillis's degrees of freedom. Tests are not adjusted for the number of \
    findings or measures.";
const MATCHING: &str = "At a reader's specificity, the model has the best sensitivity among its thresholds that reach \
    it, and the reverse. That matching is repeated in each resample of the patients.";

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let (against, protocol) = (evaluation.readers.as_ref()?, &evaluation.protocol);
    let classes = evaluation.cohort.classes.iter().map(|class| class.name.as_str()).collect();
    let words = Words {
        against,
        classes,
        arms: vec![""],
        level: protocol.statistics.level,
        margin: protocol.comparison.margin,
    };
    let mut section = Section::new("readers", "Against readers");
    for (at, model) in evaluation.models.iter().enumerate() {
        section.paragraphs(gap_sentences(&words, at, &model.name));
        let mut average = words.average_gaps(at);
        if model.runs > 1 {
            average.note("The model's first run is compared.");
        }
        if (0..words.classes.len()).any(|class| evaluation.was_chosen(model, class)) {
            average.note("The model's threshold was chosen on these cases, which flatters its figures at that threshold.");
        }
        section.tables([average, words.reader_gaps(at)].map(|table| table.about(evaluation, at)));
    }
    section.tables([words.figures()]);
    let figure =
        |class: usize| on_curve(evaluation, against, class).or_else(|| forest(&words, class, Metric::Auroc));
    section.drawings((0..words.classes.len()).filter_map(figure));
    section.blocks.push(Block::Aside { text: format!("{MATCHING} {AVERAGE}") });
    Some(section)
}

/// "+0.044 (-0.000 to +0.088; p = 0.052)", and what that shows.
fn finding(metric: Metric, own: &Inference) -> String {
    let Cell { text, interval, .. } = difference(metric, own);
    let shown = match own.estimate.lower.zip(own.estimate.upper) {
        Some((lower, upper)) if lower > 0.0 || upper < 0.0 => "more than chance explains",
        Some(_) => "which chance could explain",
        None => return format!("{text}, without an interval"),
    };
    let parts = Vec::from_iter(interval.into_iter().chain(own.p.map(p_equals)));
    format!("{text} ({}), {shown}", parts.join("; "))
}

/// How a sentence on one class starts.
fn opening(words: &Words, class: usize, arm: usize) -> String {
    words.place(class, arm).iter().map(|cell| format!("{}: ", cell.text)).collect()
}

/// One for each class, on the measure that says most.
fn gap_sentences(words: &Words, model: usize, name: &str) -> Vec<String> {
    let gaps: Vec<_> =
        words.against.gaps.iter().filter(|own| own.model == model && own.reader.is_none()).collect();
    let whom = if words.against.readers == 1 { "the reader" } else { "the average reader" };
    let sentences = gaps.chunk_by(|a, b| (a.class, a.arm) == (b.class, b.arm)).flat_map(|group| {
        let leading =
            group.iter().find(|own| matches!(own.metric, Metric::Auroc | Metric::SensitivityAtSpecificity));
        leading.map_or(group, std::slice::from_ref).iter().map(|own| {
            let verdict = own
                .non_inferior
                .map_or(String::new(), |verdict| format!(" Against the margin: {}.", inferiority(verdict)));
            let (measure, finding) = (measure_name(own.metric), finding(own.metric, &own.difference));
            format!(
                "{}{measure}, {name} minus {whom}: {finding}.{verdict}",
                opening(words, own.class, own.arm)
            )
        })
    });
    Some(Vec::from_iter(sentences)).filter(|all| all.len() <= MOST_SENTENCES).unwrap_or_default()
}

pub(super) fn document(study: &ReaderStudy, mut lines: Vec<WarningLine>) -> Document {
    let [classes, arms] =
        [&study.classes, &study.arms].map(|names| names.iter().map(String::as_str).collect());
    let words = Words { against: &study.readers, classes, arms, level: study.level, margin: study.margin };
    let patients =
        study.patients.map_or(String::new(), |own| format!(" of {}", counted(own, "patient", "patients")));
    let [readers, cases, arms] = [
        (study.readers.readers, "reader", "readers"),
        (study.cases, "case", "cases"),
        (study.arms.len() as u32, "arm", "arms"),
    ]
    .map(|(n, one, many)| counted(n, one, many));
    let mut summary = Section::new("summary", "Summary");
    summary.paragraphs([format!("{readers} read {cases}{patients} in {arms}.")]);
    let sentences: Vec<String> = study.comparisons.iter().map(|own| arms_sentence(study, own)).collect();
    summary.paragraphs(sentences.into_iter().filter(|_| study.comparisons.len() <= 2 * MOST_SENTENCES));
    summary.paragraphs(gap_sentences(&words, 0, "the model"));

    let mut results = Section::new("readers", "Results");
    results.tables([
        differences(study, &words),
        tests(study),
        words.average_gaps(0),
        words.reader_gaps(0),
        words.figures(),
    ]);
    for class in 0..study.classes.len() {
        let metrics =
            if forest(&words, class, Metric::Auroc).is_some() { &METRICS[..1] } else { &METRICS[1..] };
        results.drawings(metrics.iter().filter_map(|&metric| forest(&words, class, metric)));
    }
    let mut limits = Section::new("limits", "Warnings and limits");
    lines.sort_by_key(|line| line.severity);
    limits.blocks.extend((!lines.is_empty()).then_some(Block::Warnings { lines }));
    let mut methods = Section::new("methods", "Methods");
    let covariance = match study.covariance {
        Covariance::Jackknife => "Covariances come from leaving out each patient in turn.",
        Covariance::Delong => {
            "Covariances are DeLong's for AUROCs, and else come from leaving out each patient in turn."
        }
    };
    methods.paragraphs([format!("AUROCs are empirical. Each reader counts on the cases that they answered in every arm. {AVERAGE} {covariance}")]);
    methods.paragraphs((!study.readers.gaps.is_empty()).then_some(MATCHING));
    let mut sections = vec![summary, results, limits, methods];
    sections.retain(|section| !section.blocks.is_empty());
    Document { title: "Reader study".into(), byline: format!("cxr-eval {}", study.software), sections }
}

fn class_cell(study: &ReaderStudy, class: usize) -> Option<Cell> {
    (study.classes.len() > 1).then(|| study.classes[class].as_str().into())
}

fn arms_sentence(study: &ReaderStudy, own: &ArmsComparison) -> String {
    let start = class_cell(study, own.class).map_or(String::new(), |cell| cell.text + ": ")
        + measure_name(own.metric);
    match (&own.test.differences[..], own.test.test) {
        ([(first, second, gap)], _) => {
            format!(
                "{start}, arm {} minus arm {}: {}.",
                study.arms[*first],
                study.arms[*second],
                finding(own.metric, gap)
            )
        }
        (_, Some(test)) if test.p < 1.0 - study.level => {
            format!("{start} differs between the arms ({}).", p_equals(test.p))
        }
        (_, Some(test)) => {
            format!("{start}: no difference between the arms was detected ({}).", p_equals(test.p))
        }
        (_, None) => format!("{start}: the arms could not be tested."),
    }
}

fn differences(study: &ReaderStudy, words: &Words) -> Table {
    let is_family = study.arms.len() > 2;
    let header = (study.classes.len() > 1).then_some("Finding").into_iter().chain([
        "Measure",
        "Arms",
        "Difference",
        "p",
    ]);
    let header =
        header.chain(is_family.then_some("p (Holm)")).chain(study.margin.map(|_| "Against the margin"));
    let (mut table, mut notes) =
        (Table::new(TableTopic::Analysis, "Differences between arms", header), Footnotes::default());
    for own in &study.comparisons {
        let adjusted = holm(&Vec::from_iter(own.test.differences.iter().map(|own| own.2.p.unwrap_or(1.0))));
        for ((first, second, gap), adjusted) in own.test.differences.iter().zip(adjusted) {
            let cell = notes.marked(difference(own.metric, gap), gap.estimate.note.as_deref());
            let cells = row![
                measure_name(own.metric),
                format!("{} minus {}", study.arms[*first], study.arms[*second]),
                cell,
                Cell::number(p_value(gap.p))
            ];
            let last = [
                is_family.then(|| Cell::number(p_value(gap.p.and(Some(adjusted))))),
                non_inferior(gap, study.margin).map(|verdict| inferiority(verdict).into()),
            ];
            table.rows.push(
                class_cell(study, own.class)
                    .into_iter()
                    .chain(cells)
                    .chain(last.into_iter().flatten())
                    .collect(),
            );
        }
    }
    let mut table =
        words.close(table, notes, "An interval that holds 0 does not show that the arms are alike.");
    words.margin_note(&mut table);
    table
}

fn tests(study: &ReaderStudy) -> Table {
    let header = ["Measure", "F", "Degrees of freedom", "p", "p, these readers only", "p, these cases only"];
    let header = (study.classes.len() > 1).then_some("Finding").into_iter().chain(header);
    let mut table = Table::new(TableTopic::Analysis, "Whether the arms differ", header);
    for ArmsComparison { class, metric, test: own } in &study.comparisons {
        let Some(test) = own.test else { continue };
        let below = test
            .denominator_df
            .filter(|&own| own < 1e6)
            .map_or("very many".into(), |own| format!("{own:.1}"));
        let numbers = [style(Metric::Mcc).distance(test.f), format!("{} and {below}", study.arms.len() - 1)];
        let numbers = numbers
            .into_iter()
            .chain([own.test, own.readers_fixed, own.cases_fixed].map(|own| p_value(own.map(|own| own.p))));
        table.rows.push(
            class_cell(study, *class)
                .into_iter()
                .chain([measure_name(*metric).into()])
                .chain(numbers.map(Cell::number))
                .collect(),
        );
    }
    table
}
