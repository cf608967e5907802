//! Display names, and what the report must not show.

use crate::evaluation::{Evaluation, SubgroupColumn, SubgroupLevel};
use crate::protocol::ReportPlan;

impl Evaluation {
    /// Takes new display names and statements. No number changes.
    pub fn annotate(&mut self, plan: ReportPlan) {
        for model in &mut self.models {
            model.name = plan.display_name(&model.source_name).unwrap_or(&model.source_name).to_owned();
        }
        self.protocol.report = plan;
    }

    /// A copy for the report: no file name, no date, and no subgroup that is small or can be had by subtraction.
    pub fn for_report(&self) -> Self {
        let mut report = self.clone();
        let plan = &self.protocol.report;
        for (at, model) in report.models.iter_mut().enumerate() {
            if model.named_after_file && plan.display_name(&model.source_name).is_none() {
                let ensemble = if model.ensemble_of.is_some() { " (ensemble)" } else { "" };
                model.name = format!("Model {}{ensemble}", at + 1);
            }
            model.source_name = model.name.clone();
            model.named_after_file = false;
        }
        report.protocol.report.model_names.clear();
        report.protocol.comparison.reference =
            report.leaderboard.as_ref().map(|board| report.models[board.reference].name.clone());
        let patients = self.cohort.patients.unwrap_or(self.cohort.cases);
        report.subgroups.iter_mut().for_each(|column| hide_small(column, patients, plan.smallest_subgroup));
        report
    }
}

impl ReportPlan {
    fn display_name(&self, source_name: &str) -> Option<&str> {
        self.model_names.get(source_name).map(|name| name.trim()).filter(|name| !name.is_empty())
    }
}

/// Hides the small levels. The whole minus the shown levels gives the hidden ones together, so the next
/// smallest go too, until at least two are hidden and together they are not small.
fn hide_small(column: &mut SubgroupColumn, all_patients: u32, smallest: u32) {
    let levels = &column.levels;
    let mut by_size: Vec<usize> = (0..levels.len()).collect();
    by_size.sort_by_key(|&level| levels[level].patients);
    let patients =
        |chosen: &[usize]| chosen.iter().map(|&level| u64::from(levels[level].patients)).collect::<Vec<_>>();
    let is_safe = |hidden: usize| {
        let (gone, shown) = (patients(&by_size[..hidden]), patients(&by_size[hidden..]));
        // A patient can be in several levels, so the hidden ones are known only to hold at least this many.
        let together =
            gone.last().copied().unwrap_or(0).max(u64::from(all_patients).saturating_sub(shown.iter().sum()));
        let none_small = shown.iter().all(|&count| count >= u64::from(smallest));
        none_small && (hidden == 0 || (hidden >= 2 && together >= u64::from(smallest)))
    };
    let hidden = if identifies(levels) { None } else { (0..levels.len()).find(|&hidden| is_safe(hidden)) };
    let gone = &by_size[..hidden.unwrap_or(levels.len())];

    column.hidden += gone.len() as u32;
    let kept =
        std::mem::take(&mut column.levels).into_iter().enumerate().filter(|(at, _)| !gone.contains(at));
    column.levels = kept.map(|(_, level)| level).collect();
}

/// Whether the values are days, or stand for one patient each.
fn identifies(levels: &[SubgroupLevel]) -> bool {
    levels.iter().all(|level| level.patients <= 1) || levels.iter().any(|level| holds_date(&level.value))
}

/// Such as 2020-03-14, 14/03/20, 20200314 or 14 March 2020. A month or a year alone is not a day.
fn holds_date(text: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let digit_runs =
        |text: &str| text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
    let lower = text.to_lowercase();
    let has_month =
        lower.split(|c: char| !c.is_alphabetic()).any(|word| MONTHS.iter().any(|m| word.starts_with(m)));
    let has_packed_day = text.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() >= 8);
    has_packed_day
        || text.split(' ').any(|word| digit_runs(word) >= 3)
        || (has_month && digit_runs(text) >= 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(sizes: &[u32], all_patients: u32) -> Vec<u32> {
        let level =
            |&patients: &u32| SubgroupLevel { value: "x".into(), cases: patients, patients, models: vec![] };
        let mut column =
            SubgroupColumn { column: "site".into(), levels: sizes.iter().map(level).collect(), hidden: 0 };
        hide_small(&mut column, all_patients, 10);
        assert_eq!(column.hidden as usize + column.levels.len(), sizes.len());
        column.levels.iter().map(|level| level.patients).collect()
    }

    #[test]
    fn no_small_group_can_be_had_by_subtraction() {
        for (name, sizes, all_patients, expected) in [
            ("all large", &[50, 10, 40][..], 100, &[50, 10, 40][..]),
            ("one small takes the next with it", &[50, 3, 20, 27], 100, &[50, 27]),
            ("of two, both go", &[97, 3], 100, &[]),
            ("two small ones that are large together", &[86, 7, 7], 100, &[86]),
            ("two small ones that stay small together", &[60, 2, 3, 35], 100, &[60]),
            ("small ones that may be the same patients", &[60, 7, 7, 35], 100, &[60]),
        ] {
            assert_eq!(shown(sizes, all_patients), expected, "{name}");
        }
    }

    #[test]
    fn days_are_dates_and_months_are_not() {
        for day in ["2020-03-14", "14/03/20", "20200314", "March 14, 2020", "14-Mar-20", "under 20200314"] {
            assert!(holds_date(day), "{day}");
        }
        for other in ["2020-03", "March 2020", "40 to under 65", "0.5 to under 1.5", "PA"] {
            assert!(!holds_date(other), "{other}");
        }
    }
}
