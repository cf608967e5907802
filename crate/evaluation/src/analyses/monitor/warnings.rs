//! What limits the conclusions from following a model.

use cxr_stats::monitoring::{Limits, Measure};

use super::result::{MixColumn, Monitoring, PeriodResult};
use crate::present::lines::WarningLine;
use crate::present::number::{counted, listed_some};
use crate::results::DecisionRule;
use crate::results::warning::Severity;

/// With fewer periods, how much they vary can hardly be measured.
const FEWEST_PERIODS: usize = 4;
const WIDE_SIGMA: f64 = 3.0;
/// A share that moves this far within the baseline marks a new scanner, site or version.
const TURNOVER: f64 = 0.7;

impl Monitoring {
    pub(super) fn warnings(&self) -> Vec<WarningLine> {
        let serious = [self.nothing_judged(), self.unwatched_classes(), self.all_zero()];
        let warnings = self.gaps().into_iter().chain([
            self.undated(),
            self.unread_images(),
            self.weak_baseline(),
            self.turnover(),
            self.no_threshold(),
            self.textbook(),
        ]);
        let cautions = self.cautions.iter().map(|caution| Some(caution.to_string()));
        let lines = (serious.into_iter().map(|text| (Severity::Serious, text)))
            .chain(warnings.chain(cautions).map(|text| (Severity::Warning, text)))
            .chain([self.default_baseline(), self.independence()].map(|text| (Severity::Note, text)));
        lines.filter_map(|(severity, text)| Some(WarningLine { severity, text: text? })).collect()
    }

    fn those(&self, test: &dyn Fn(&PeriodResult) -> bool) -> Option<String> {
        let names: Vec<String> =
            self.periods.iter().filter(|own| test(own)).map(|own| own.name.clone()).collect();
        (!names.is_empty()).then(|| listed_some(&names, names.len(), "others"))
    }

    fn baseline_sizes(&self) -> Vec<u32> {
        self.periods[self.baseline.clone()]
            .iter()
            .filter(|own| own.is_judged())
            .map(|own| own.cases)
            .collect()
    }

    fn gaps(&self) -> [Option<String>; 3] {
        let mut sizes = self.baseline_sizes();
        sizes.sort_unstable();
        let (usual, word) = (sizes.get(sizes.len() / 2).copied().unwrap_or(0), self.word());
        [
            self.those(&|own| own.cases == 0).map(|names| {
                format!("There is no case in {names}, so nothing is judged there. If an export is missing, add it; if a date is wrong, correct it.")
            }),
            self.those(&|own| own.patients.is_none()).map(|names| {
                format!(
                    "There are fewer than {} patients in {names}, so nothing is shown or judged there. Choose longer periods, or lower the report's smallest group.",
                    self.smallest_group
                )
            }),
            self.those(&|own| own.is_judged() && own.cases < usual / 2).map(|names| {
                format!("There are less than half the cases of a usual {word} in {names}. Check that the export is complete.")
            }),
        ]
    }

    fn nothing_judged(&self) -> Option<String> {
        if self.baseline.is_empty() && !self.risk_charts.is_empty() {
            return Some(
                "The baseline is empty, so only the risk-adjusted CUSUM can raise an alarm.".to_owned(),
            );
        }
        let has_later = self.latest().is_some_and(|latest| latest >= self.baseline.end);
        (!has_later && self.limits == Limits::Adjusted).then(|| {
            format!("No {} with enough cases follows the baseline, so no alarm could be raised. Add later exports, or end the baseline sooner.", self.word())
        })
    }

    fn unwatched_classes(&self) -> Option<String> {
        let is_watched = |class: usize| {
            let centre = |measure| self.chart(measure, Some(class))?.chart.centre;
            centre(Measure::FlaggedShare).or(centre(Measure::ScorePercentile)).is_some()
        };
        let names: Vec<String> = (0..self.classes.len())
            .filter(|&class| !is_watched(class))
            .map(|class| self.classes[class].clone())
            .collect();
        (!names.is_empty() && !self.baseline.is_empty()).then(|| {
            format!(
                "The baseline has no score for {}, so a change there would not be seen. If a column was renamed, give it one name in all exports; if it is new, choose a later baseline.",
                listed_some(&names, names.len(), "other classes")
            )
        })
    }

    fn all_zero(&self) -> Option<String> {
        (self.all_zero > 0).then(|| {
            format!("{} a score of exactly 0 for every finding, which is probably a failure. Say which status marks one.", counted(self.all_zero, "case has", "cases have"))
        })
    }

    fn undated(&self) -> Option<String> {
        let (one, many) = if self.is_counts { ("row was", "rows were") } else { ("case was", "cases were") };
        (self.undated > 0)
            .then(|| format!("{} left out for want of a date.", counted(self.undated, one, many)))
    }

    fn unread_images(&self) -> Option<String> {
        (self.unread_images > 0).then(|| {
            format!(
                "{} could not be read. Having no prediction, they are in no period, and not in the failure rate.",
                counted(self.unread_images, "image", "images")
            )
        })
    }

    fn weak_baseline(&self) -> Option<String> {
        let (periods, word) = (self.baseline_sizes().len(), self.word());
        if (1..FEWEST_PERIODS).contains(&periods) && self.limits != Limits::ThreeSigma {
            return Some(format!(
                "The baseline is too short to show how much one {word} differs from the next, so false alarms may be commoner than stated. Give it at least {FEWEST_PERIODS} periods, shorter ones if need be."
            ));
        }
        let widest = self.charts.iter().max_by(|a, b| a.chart.sigma_z.total_cmp(&b.chart.sigma_z))?;
        (widest.chart.sigma_z > WIDE_SIGMA && self.limits != Limits::ThreeSigma).then(|| {
            format!(
                "Within the baseline, the {} varies {:.1} times as much as chance explains, so the limits are wide. If something changed in that time, choose a steadier baseline.",
                self.subject(widest.measure, widest.class.as_slice()),
                widest.chart.sigma_z
            )
        })
    }

    fn turnover(&self) -> Option<String> {
        let turns_over = |column: &&MixColumn| {
            (0..column.levels.len()).any(|level| {
                let shares = || column.shares[self.baseline.clone()].iter().filter_map(|(_, own)| own[level]);
                shares().fold(0.0, f64::max) - shares().fold(1.0, f64::min) > TURNOVER
            })
        };
        self.columns.iter().find(turns_over).map(|column| {
            format!(
                "Within the baseline, one {} took the place of another. Start the baseline after that.",
                column.name
            )
        })
    }

    fn no_threshold(&self) -> Option<String> {
        let text = "These scores are no probabilities and have no threshold, so the share flagged is not followed. Give the threshold that is in use.";
        self.rules.contains(&DecisionRule::Unset).then(|| text.to_owned())
    }

    fn textbook(&self) -> Option<String> {
        let text = "Three-sigma limits allow neither for the baseline's own error nor for the number of charts. With many classes, most unchanged models raise an alarm.";
        (self.limits != Limits::Adjusted && self.charts.len() > 1).then(|| text.to_owned())
    }

    fn default_baseline(&self) -> Option<String> {
        (self.is_default_baseline && !self.baseline.is_empty()).then(|| {
            let span = self.span(self.baseline.start, self.baseline.end - 1);
            format!("No baseline was set, so it is {span}. Set one in which the model was known to work.")
        })
    }

    fn independence(&self) -> Option<String> {
        let text = "No column names the patients, so each case counts as one. If patients have several films, add such a column: changes are then found sooner.";
        (!self.patients_known && !self.is_counts).then(|| text.to_owned())
    }
}
