//! Display names, and what the report must not show.

use cxr_sort::Arrange;
use cxr_stats::Verdict;

use super::Evaluation;
use crate::analyses::comparison;
use crate::analyses::subgroups::labels::has_few_digits;
use crate::analyses::subgroups::result::SubgroupColumn;
use crate::names::position;
use crate::protocol::ReportPlan;

impl Evaluation {
    /// Takes new display names and statements. No number changes.
    pub fn annotate(&mut self, plan: ReportPlan) {
        for model in &mut self.models {
            model.name = plan.display_name(&model.source_name).unwrap_or(&model.source_name).to_owned();
        }
        self.protocol.report = plan;
        self.reword();
    }

    /// A copy for the report: no file name, and no subgroup that is small or can be had by subtraction.
    pub fn for_report(&self) -> Self {
        let mut report = self.clone();
        let plan = &self.protocol.report;
        let mut thresholds = std::mem::take(&mut report.protocol.decisions.model_thresholds);
        let mut numbered = (1..).map(|number| format!("Model {number}"));
        for model in &mut report.models {
            let free =
                numbered.find(|name| self.models.iter().all(|other| other.name != *name)).unwrap_or_default();
            let is_its =
                |name: &String| position(name, &[model.source_name.clone(), model.name.clone()]).is_some();
            let plan_of = &mut report.protocol.decide;
            let named = plan_of
                .lines
                .iter_mut()
                .map(|line| &mut line.model)
                .chain(plan_of.zones.iter_mut().map(|zone| &mut zone.model));
            let mentions: Vec<&mut String> = named.flatten().filter(|name| is_its(name)).collect();
            let own = thresholds
                .keys()
                .find(|name| is_its(name))
                .cloned()
                .and_then(|name| thresholds.remove(&name));
            if model.named_after_file && plan.display_name(&model.source_name).is_none() {
                model.name = free + if model.ensemble_of.is_some() { " (ensemble)" } else { "" };
            }
            mentions.into_iter().for_each(|name| name.clone_from(&model.name));
            report.protocol.decisions.model_thresholds.extend(own.map(|own| (model.name.clone(), own)));
            model.source_name = model.name.clone();
            model.named_after_file = false;
        }
        report.refused = comparison::refused::for_report(self);
        report.protocol.report.model_names.clear();
        report.protocol.comparison.reference =
            report.leaderboard.as_ref().map(|board| report.models[board.reference].name.clone());
        let patients = self.cohort.patients.unwrap_or(self.cohort.cases);
        for column in &mut report.subgroups {
            // A crossed column's hidden cells are a row of another column less the cells that are shown.
            let parts =
                |name: &str| name.split('+').map(|part| part.trim().to_lowercase()).collect::<Vec<_>>();
            let own = parts(&column.column);
            let overlaps = |other: &SubgroupColumn| {
                other.column != column.column && parts(&other.column).iter().any(|part| own.contains(part))
            };
            let is_linked = own.len() > 1 && self.subgroups.iter().any(overlaps);
            let has_small = column.levels.iter().any(|level| level.patients < plan.smallest_subgroup);
            let is_plain = || {
                column.levels.iter().any(|level| level.patients > 1)
                    && column.levels.iter().all(|level| has_few_digits(&column.column, &level.value))
            };
            let hides_all = (is_linked && has_small) || (self.is_unchecked() && !is_plain());
            hide_small(column, patients, if hides_all { u32::MAX } else { plan.smallest_subgroup });
        }
        report.reword();
        report
    }
}

impl ReportPlan {
    pub(crate) fn display_name(&self, source_name: &str) -> Option<&str> {
        self.model_names.get(source_name).map(|name| name.trim()).filter(|name| !name.is_empty())
    }
}

/// Hides the small levels. The whole minus the shown levels gives the hidden ones together, so the next
/// smallest go too, until at least two are hidden and together they are not small.
fn hide_small(column: &mut SubgroupColumn, all_patients: u32, smallest: u32) {
    let levels = &column.levels;
    let mut by_size: Vec<usize> = (0..levels.len()).collect();
    by_size.arrange_by_key(|&level| levels[level].patients);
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
    let hidden = (0..levels.len()).find(|&hidden| is_safe(hidden));
    let gone = &by_size[..hidden.unwrap_or(levels.len())];

    column.hidden += gone.len() as u32;
    for models in gone.iter().map(|&level| &levels[level].models) {
        column.hidden_unmet.resize(models.len(), 0);
        for (unmet, model) in column.hidden_unmet.iter_mut().zip(models) {
            *unmet +=
                model.verdicts.iter().filter(|verdict| verdict.on_estimate != Verdict::Met).count() as u32;
        }
    }
    let kept =
        std::mem::take(&mut column.levels).into_iter().enumerate().filter(|(at, _)| !gone.contains(at));
    column.levels = kept.map(|(_, level)| level).collect();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyses::subgroups::result::SubgroupLevel;

    fn shown(sizes: &[u32], all_patients: u32) -> Vec<u32> {
        let level =
            |&patients: &u32| SubgroupLevel { value: "x".into(), cases: patients, patients, models: vec![] };
        let mut column = SubgroupColumn {
            column: "site".into(),
            levels: sizes.iter().map(level).collect(),
            hidden: 0,
            hidden_unmet: vec![],
        };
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
}
