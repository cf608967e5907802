//! The threshold's purpose, its workload and its standing, in words and tables.

use cxr_stats::{Bound, Estimate, Metric, Scope, Verdict, judge};

use super::result::{Decided, Origin, ThresholdChoice};
use crate::analyses::sample::section::with_note;
use crate::names::position;
use crate::present::columns::Columns;
use crate::present::document::Section;
use crate::present::number::{count, counted, stated_percent, threshold};
use crate::present::table::{Cell, CellSubject, Footnotes, Table, TableTopic, row};
use crate::present::terms::{in_sentence, rule_name, verdict_word};
use crate::protocol::Headline;
use crate::results::{Evaluation, ModelResult};

const WORKLOAD: [Metric; 5] = [
    Metric::FlaggedShare,
    Metric::ClearedShare,
    Metric::MissesAmongCleared,
    Metric::FlaggedShareAtPrevalence,
    Metric::MissesPer1000,
];

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let is_combined = evaluation.cohort.classes.iter().any(|class| !class.members.is_empty());
    let has_any = evaluation.origin.is_some()
        || is_combined
        || evaluation.models.iter().any(|model| model.decided.is_some());
    let mut section = has_any.then(|| Section::new("decision", "The threshold and its workload"))?;
    section.paragraphs(standing(evaluation));
    section.paragraphs(evaluation.cohort.classes.iter().filter(|class| !class.members.is_empty()).map(|class| format!(
        "{} is positive when any of {} is, and is called when any of them is. Its score is the largest margin over their \
         thresholds, and is no probability. It enters no mean over classes.",
        class.name,
        evaluation.class_names(&class.members)
    )));
    for (at, model) in evaluation.models.iter().enumerate() {
        let nothing = Decided::default();
        let decided = model.decided.as_ref().unwrap_or(&nothing);
        let tables = [
            promises(evaluation, model),
            choices(evaluation, decided),
            workload(evaluation, model),
            zones(evaluation, decided),
            lines(evaluation, decided),
        ];
        section.tables(tables.map(|table| table.about(evaluation, at)));
    }
    Some(section)
}

/// How these cases stand to those that the threshold came from.
fn standing(evaluation: &Evaluation) -> Option<String> {
    let plan = &evaluation.protocol.decide;
    Some(match evaluation.origin? {
        Origin::ChosenHere if plan.choose.is_empty() => "The probabilities were recalibrated on these cases, so their figures are cross-validated by patient.".into(),
        Origin::ChosenHere => format!(
            "The threshold was chosen on these cases, so that its aim holds on new patients like them with {} confidence. Next, lock it and try it on other cases.",
            stated_percent(plan.confidence)
        ),
        Origin::LockedHere => "The protocol was locked on these very cases, so this is no test of it: the figures are optimistic.".into(),
        Origin::Confirmation => "This is a confirmation: the protocol was locked beforehand, on other tables. No patient may be in both.".into(),
        Origin::Changed => "The thresholds were changed after the protocol was locked, so its promise no longer applies.".into(),
    })
}

/// The warning that goes with an origin, if any does.
pub(crate) fn origin_warning(evaluation: &Evaluation) -> Option<String> {
    match evaluation.origin? {
        Origin::ChosenHere => Some("Figures at a threshold that was chosen on the same cases are optimistic. Cross-validated ones stand beside them.".into()),
        _ => standing(evaluation),
    }
}

fn aim(metric: Metric, at_least: f64) -> String {
    format!("{} of at least {}", in_sentence(metric.label()), stated_percent(at_least))
}

/// Why a choice found no threshold.
pub(crate) fn unattainable(
    choice: &ThresholdChoice,
    class: &str,
    confidence: f64,
    is_weighted: bool,
) -> String {
    let side = if choice.metric == Metric::Sensitivity { "positive" } else { "negative" };
    let why = match choice.patients < choice.needed {
        true => format!(
            "that needs {} {side} patients, and there are {}",
            count(choice.needed),
            count(choice.patients)
        ),
        false if is_weighted => {
            "too few cases were read in the heavily weighted strata, or too many failed".into()
        }
        false => format!("too many {side} cases failed, or have the most extreme score there is"),
    };
    format!(
        "no threshold for \"{class}\" promises {} with {} confidence: {why}.",
        aim(choice.metric, choice.at_least),
        stated_percent(confidence)
    )
}

/// The warning about the classes that got no threshold.
pub(crate) fn unattained(evaluation: &Evaluation, model: &ModelResult) -> Option<String> {
    let failed: Vec<&ThresholdChoice> =
        model.decided.as_ref()?.choices.iter().filter(|choice| choice.chosen.is_none()).collect();
    let classes: Vec<usize> = failed.iter().map(|choice| choice.class).collect();
    let first = unattainable(
        failed.first()?,
        &evaluation.scope_name(Scope::Class(classes[0])),
        evaluation.protocol.decide.confidence,
        evaluation.is_weighted(),
    );
    Some(format!("The aim was not applied to {}: {first}", evaluation.class_names(&classes)))
}

/// What the summary says.
pub(crate) fn sentences(evaluation: &Evaluation, model: &ModelResult) -> Vec<String> {
    let choices: Vec<&ThresholdChoice> = model.decided.iter().flat_map(Decided::deciding).collect();
    let only = choices.first().filter(|_| choices.len() == 1).and_then(|choice| {
        let (scope, chosen, percent) =
            (Scope::Class(choice.class), choice.chosen.as_ref()?, evaluation.style(Metric::Sensitivity));
        Some(format!(
            "For {}, {} flags {} of the cases. Cross-validated, sensitivity is {} and specificity {}.",
            evaluation.scope_name(scope),
            aim(choice.metric, choice.at_least),
            percent.value(model.estimates.get(scope, Metric::FlaggedShare)?),
            percent.value(&chosen.cross_validated.sensitivity),
            percent.value(&chosen.cross_validated.specificity)
        ))
    });
    let kept = judged_promises(evaluation, model);
    let tally = (!kept.is_empty()).then(|| {
        let met = kept.iter().filter(|promise| promise.verdicts[0] == Verdict::Met).count();
        format!("Here the estimates reach {met} of its {}.", counted(kept.len() as u32, "aim", "aims"))
    });
    only.into_iter()
        .chain(
            standing(evaluation)
                .filter(|_| matches!(evaluation.origin, Some(Origin::ChosenHere | Origin::Confirmation))),
        )
        .chain(tally)
        .collect()
}

struct JudgedPromise {
    class: usize,
    metric: Metric,
    at_least: f64,
    estimate: Estimate,
    /// On the estimate and on the interval.
    verdicts: [Verdict; 2],
}

/// In a confirmation, the aim that set each class's threshold.
fn judged_promises(evaluation: &Evaluation, model: &ModelResult) -> Vec<JudgedPromise> {
    let names: Vec<String> = evaluation.cohort.classes.iter().map(|class| class.name.clone()).collect();
    let lock =
        evaluation.protocol.decide.lock.iter().filter(|_| evaluation.origin == Some(Origin::Confirmation));
    let firsts = lock.flat_map(|lock| lock.aims.chunk_by(|a, b| a.class == b.class)).map(|aims| &aims[0]);
    let judged = firsts.filter_map(|aim| {
        let class = position(aim.class.as_ref()?, &names)?;
        let estimate = model.estimates.get(Scope::Class(class), aim.metric)?.clone();
        let judged = judge(&estimate, Bound::AtLeast, aim.at_least);
        Some(JudgedPromise {
            class,
            metric: aim.metric,
            at_least: aim.at_least,
            estimate,
            verdicts: [judged.on_estimate, judged.on_interval],
        })
    });
    judged.collect()
}

fn promises(evaluation: &Evaluation, model: &ModelResult) -> Table {
    let header =
        ["Class", "Locked for", "Called positive at", "Observed", "On the estimate", "On the interval"];
    let mut table = Table::new(TableTopic::Analysis, "The locked threshold on these cases", header);
    for JudgedPromise { class, metric, at_least, estimate, verdicts } in judged_promises(evaluation, model) {
        let observed = Cell::estimate(evaluation.style(metric).apart_from(at_least, &estimate), &estimate);
        let first = row![
            evaluation.scope_cell(Scope::Class(class)),
            aim(metric, at_least),
            rule_name(model.classes[class].rule),
            observed
        ];
        table.rows.push(
            [
                first,
                verdicts
                    .map(|verdict| Cell::from(verdict_word(verdict)).about(CellSubject::Verdict(verdict)))
                    .into(),
            ]
            .concat(),
        );
    }
    table
}

fn choices(evaluation: &Evaluation, decided: &Decided) -> Table {
    let header = [
        "Class",
        "Chosen for",
        "Threshold",
        "Sensitivity",
        "Specificity",
        "Sensitivity, cross-validated",
        "Specificity, cross-validated",
    ];
    let (mut table, mut footnotes) =
        (Table::new(TableTopic::Analysis, "Chosen thresholds", header), Footnotes::default());
    for (choice, chosen) in
        decided.choices.iter().filter_map(|choice| Some((choice, choice.chosen.as_ref()?)))
    {
        let is_margin = !evaluation.cohort.classes[choice.class].members.is_empty();
        let cut = footnotes.marked(
            Cell::number(threshold(chosen.threshold)),
            is_margin.then_some("the margin by which each member's threshold moved"),
        );
        let rates = [&chosen.apparent, &chosen.cross_validated]
            .into_iter()
            .flat_map(|own| [&own.sensitivity, &own.specificity]);
        let rates =
            rates.map(|rate| footnotes.cell("the rates", evaluation.style(Metric::Sensitivity), Some(rate)));
        table.rows.push(
            row![evaluation.scope_cell(Scope::Class(choice.class)), aim(choice.metric, choice.at_least), cut]
                .into_iter()
                .chain(rates)
                .collect(),
        );
    }
    table.note("Cross-validated figures judge each tenth of the patients at a threshold that was chosen on the others.");
    footnotes.close(table, evaluation)
}

fn workload(evaluation: &Evaluation, model: &ModelResult) -> Table {
    let given = WORKLOAD.into_iter().filter(|&metric| model.estimates.get(Scope::Class(0), metric).is_some());
    let mut columns = Columns::new(evaluation, given.map(Headline::plain).collect(), Scope::Class(0));
    let mut table = columns.table(TableTopic::Analysis, "Workload", &["Class", "Called positive at"]);
    for class in evaluation.classes_in_order(model) {
        let first = row![evaluation.scope_cell(Scope::Class(class)), rule_name(model.classes[class].rule)];
        table.rows.push([first, columns.cells(&model.estimates, Scope::Class(class))].concat());
    }
    columns.close(table)
}

fn zones(evaluation: &Evaluation, decided: &Decided) -> Table {
    let header = ["Class", "Zone", "Cases", "Share of all", "Errors", "Error rate"];
    let (mut table, mut footnotes) =
        (Table::new(TableTopic::Analysis, "Three zones", header), Footnotes::default());
    for own in &decided.zones {
        let names = [
            format!("ruled out: below {}", threshold(own.rule_out)),
            "undecided".into(),
            format!("ruled in: {} or more", threshold(own.rule_in)),
        ];
        for (name, zone) in names.into_iter().zip(&own.zones) {
            let [share, rate] = [&zone.share, &zone.error_rate]
                .map(|rate| footnotes.cell("the shares", evaluation.style(Metric::Prevalence), Some(rate)));
            table.rows.push(row![
                evaluation.scope_cell(Scope::Class(own.class)),
                name,
                zone.cases,
                share,
                zone.errors,
                rate
            ]);
        }
    }
    table.note(
        "Errors are the negative cases that are ruled in, and the positive cases of the other two zones.",
    );
    footnotes.close(with_note(table, evaluation), evaluation)
}

fn lines(evaluation: &Evaluation, decided: &Decided) -> Table {
    let mut table = Table::new(TableTopic::Analysis, "Recalibration", ["Class", "Intercept", "Slope"]);
    let number = |value: f64| Cell::number(evaluation.style(Metric::CalibrationSlope).number(value));
    table.rows.extend(decided.lines.iter().map(|line| {
        row![evaluation.scope_cell(Scope::Class(line.class)), number(line.intercept), number(line.slope)]
    }));
    table.note("The new logit is the intercept plus the slope times the model's. Thresholds apply to the new probability.");
    table
}
