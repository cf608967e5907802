//! Where the report answers the items of STARD-AI (Sounderajah et al., Nature Medicine 2025) and of TRIPOD+AI
//! (Collins et al., BMJ 2024). An item is claimed only if this report holds something for it.

use crate::present::document::Section;
use crate::present::table::{Table, TableTopic, row};
use crate::results::{DecisionRule, Evaluation};

pub(super) fn table(evaluation: &Evaluation, sections: &[Section]) -> Table {
    let Evaluation { protocol, models, .. } = evaluation;
    let stated = |text: &str| !text.trim().is_empty();
    let (plan, statistics) = (&protocol.report, &protocol.statistics);
    let has_truth = stated(&plan.reference_standard) || evaluation.truth_making.is_some();
    let has_sampling = stated(&plan.sampling) || evaluation.sampling.is_some();
    let has_calls =
        models.iter().flat_map(|model| &model.classes).any(|class| class.rule != DecisionRule::Unset);
    let has_origin = has_calls && (stated(&plan.threshold_origin) || evaluation.origin.is_some());
    let has_groups = evaluation.subgroups.iter().any(|column| !column.levels.is_empty());
    let has_prevalence = statistics.prevalence.is_some() || !statistics.class_prevalences.is_empty();
    let is_updated = models.iter().flat_map(|model| &model.decided).any(|decided| !decided.lines.is_empty());
    let has_run = evaluation.run.is_some();
    let items: [(_, _, _, _, &[&str]); 16] = [
        ("Intended use", "3", "3b", stated(&plan.purpose), &["cases"]),
        ("How the cases were chosen", "10", "", has_sampling, &["cases", "sampling"]),
        ("Preprocessing, and how predictions were made", "14", "7, 12g", has_run, &["methods", "record"]),
        ("The threshold and its origin", "15c", "15", has_origin, &["cases", "decision", "methods"]),
        ("Reference standard", "16a", "8a", has_truth, &["cases", "truth"]),
        ("Blinding of those who set the truth", "17b", "8c", stated(&plan.blinding), &["cases"]),
        ("Statistical methods", "18", "12e", true, &["methods"]),
        ("Indeterminate and missing results", "19, 20", "11", true, &["cases", "failures", "methods"]),
        ("Subgroups and fairness", "21, 23", "14", has_groups, &["subgroups", "methods"]),
        ("Flow and numbers of cases", "24", "20a, 21", true, &["cases"]),
        ("Prevalence here and in intended use", "28", "", has_prevalence, &["cases", "results"]),
        ("Calls against the truth", "30", "", has_calls, &["results"]),
        ("Estimates with intervals", "31", "23a", true, &["results", "figures"]),
        ("Recalibration", "", "12f, 24", is_updated, &["decision"]),
        ("Limits", "33", "26", true, &["limits"]),
        ("The protocol of the analysis", "37", "18c", true, &["record"]),
    ];
    let header = ["Topic", "STARD-AI", "TRIPOD+AI", "Where"];
    let mut table = Table::new(TableTopic::Analysis, "Items of STARD-AI and TRIPOD+AI", header);
    for (topic, stard, tripod, is_answered, ids) in items {
        let places = (1..).zip(sections).filter(|(_, section)| ids.contains(&section.id));
        let places: Vec<String> =
            places.map(|(number, section)| format!("{number}.\u{a0}{}", section.title)).collect();
        let item = |numbers: &'static str| if numbers.is_empty() { "none" } else { numbers };
        let place = if is_answered { places.join("; ") } else { "Not in this report".into() };
        table.rows.push(row![topic, item(stard), item(tripod), place]);
    }
    table.note(
        "The report gives what the analysis knows, which may be only part of an item. Every other item is the authors' \
         to answer, among them ethics, eligibility, setting and dates, the model's development, sample size and funding. \
         STARD-AI: Sounderajah et al., Nature Medicine 2025. TRIPOD+AI: Collins et al., BMJ 2024.",
    );
    table
}
