//! The words of every warning.

use cxr_stats::Metric;

use super::lines::WarningLine;
use super::number::{count, counted, listed};
use crate::analyses::{comparison, decide, failures, sample, subgroups};
use crate::results::Evaluation;
use crate::results::warning::Concern;

impl Evaluation {
    /// Brings the words that are stored for programs up to date with the values that they stand for.
    pub(crate) fn reword(&mut self) {
        for at in 0..self.warnings.len() {
            self.warnings[at].text = self.warning_text(at);
        }
        if let Some(board) = &mut self.leaderboard {
            board.unranked = comparison::section::unranked(board);
        }
    }

    /// The gravest first, each naming the models it is about.
    pub(super) fn warning_lines(&self) -> Vec<WarningLine> {
        let lines = self.warnings.iter().enumerate().map(|(at, warning)| {
            let text = match &warning.models[..] {
                [] => self.warning_text(at),
                models => format!("{}: {}", self.model_names(models.iter().copied()), self.warning_text(at)),
            };
            WarningLine { severity: warning.severity, text }
        });
        lines.collect()
    }

    fn warning_text(&self, at: usize) -> String {
        let warning = &self.warnings[at];
        warning
            .concern
            .as_ref()
            .and_then(|concern| self.words(concern))
            .unwrap_or_else(|| warning.text.clone())
    }

    /// `None` if it points to something that the evaluation does not hold.
    fn words(&self, concern: &Concern) -> Option<String> {
        let names = |classes: &[usize]| self.class_names(classes);
        let column = |&at: &usize| self.subgroups.get(at).map(|own| &own.column);
        let percent = self.style(Metric::Prevalence);
        Some(match concern {
            Concern::Cohort { cautions } => cautions.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
            Concern::Exploratory => "Exploratory: the threshold was chosen after seeing these cases, which flatters the result. \
                Fix it beforehand and test it on new cases.".into(),
            Concern::ThresholdOrigin => decide::section::origin_warning(self)?,
            Concern::Unattained { model } => decide::section::unattained(self, self.models.get(*model)?)?,
            Concern::NoPatients => "No patient column was found, so independence of all cases was assumed. If some patients have \
                several images, the intervals are too narrow: choose the patient column.".into(),
            Concern::EmptyClasses { classes } => {
                format!("No case is positive for {}. This protocol counts such a class as AP 0, which lowers mAP.", names(classes))
            }
            Concern::ResamplesRaised => format!("Resamples were raised to {}, so that Holm's correction can reject.", count(self.resamples)),
            Concern::DefaultBands { column: at } => format!("\"{}\" was cut into default bands. Set your own in the protocol.", column(at)?),
            Concern::OutsideBands { column: at, cases } => format!(
                "In \"{}\", the cell of {} is no number and fits no band. They form the group \"(no band)\".",
                column(at)?, counted(*cases, "case", "cases")
            ),
            Concern::UnnamedGroups { column: at, groups } => format!(
                "In \"{}\", {} by a number, in alphabetical order: a day, a long number or a value of one or two patients could \
                 identify someone. To name them, add a column such as the month.",
                column(at)?, counted(*groups, "group goes", "groups go")
            ),
            Concern::TrainedUnseen { classes } => {
                format!("Listed as unseen, but with positives in the training table: {}. That is not a zero-shot result.", names(classes))
            }
            Concern::NotInTraining { classes } => format!("Not in the training table, so neither head, medium nor tail: {}.", names(classes)),
            Concern::FrequencyFromTestSet => "Head, medium and tail go by prevalence in the test set, as no training table with labels was given.".into(),
            Concern::AbsentClasses { unseen, names } => {
                let groups = &self.protocol.class_groups;
                let (kind, all) = if *unseen { ("unseen", groups.unseen.len()) } else { ("seen", groups.seen.len()) };
                format!("Absent here are {} of the protocol's {all} {kind} classes: {}.", names.len(), listed(names))
            }
            Concern::Reversed { classes } => format!(
                "AUROC is clearly below 0.5 for {}: the scores may be reversed, or the wrong label may be taken as positive. \
                 Nothing was flipped; check the columns and the order of the outputs.",
                names(classes)
            ),
            Concern::FewCalls { classes, positive } => {
                let (answer, direction) = if *positive { ("positive", "high") } else { ("negative", "low") };
                format!(
                    "The scores rank well for {}, yet nearly no case is called {answer}: the threshold is probably too \
                     {direction}. Ask the model's author for the intended one.",
                    names(classes)
                )
            }
            Concern::RefusedSubmissions => comparison::refused::warning(self),
            Concern::NoThreshold => "The scores are not probabilities and have no threshold, so no case is called positive or \
                negative. Set the threshold to see sensitivity, specificity and the 2 x 2 table.".into(),
            Concern::SharedThreshold => "One threshold is applied to several models, whose scores may be on different scales. \
                Give each model its own.".into(),
            Concern::CallsReplaced { classes } => {
                format!("For {}, the threshold takes the place of the file's own calls. Remove it to judge those.", names(classes))
            }
            Concern::NotProbabilities => "Calibration and net benefit are withheld: the scores are not probabilities.".into(),
            Concern::OnlyDecisions => "The predictions are yes or no, so AUROC, average precision, calibration and net benefit are undefined.".into(),
            Concern::SmallClasses { classes } => format!(
                "Too few patients for {}: with fewer than 5 positive or 5 negative, only proportions get an interval ({}) \
                 and nothing gets a test. Add cases before drawing a conclusion.",
                names(classes),
                if self.is_weighted() { "posterior" } else { "Wilson" }
            ),
            Concern::UnevenPatients { share } => format!(
                "A tenth of the patients hold {} of the cases. With so uneven a spread, intervals can be too narrow: consider \
                 one image for each patient.",
                percent.number(*share)
            ),
            Concern::LostPositives { shares } => {
                let each = shares.iter().map(|&(class, share)| Some(format!("{} ({})", self.cohort.classes.get(class)?.name, percent.number(share))));
                format!("Some resamples held no positive, and kept the full-data value, for {}.", listed(&each.collect::<Option<Vec<_>>>()?))
            }
            Concern::Unread | Concern::Unreadable | Concern::OtherPopulation | Concern::ThinStrata => {
                sample::section::warning(self.sampling.as_ref()?, concern)
            }
            Concern::FailedCases { model } => failures::section::failed_cases(self, self.models.get(*model)?)?,
            Concern::BlankScores { model } => failures::section::blank_scores(self, self.models.get(*model)?)?,
            Concern::MissingClasses { model } => format!(
                "{}. Its figures are for the rest, which may be the easier ones, and it is not ranked against a model with more.",
                failures::section::missing_classes(self.models.get(*model)?)?
            ),
            Concern::VerdictsDependOnFailures { criteria } => format!(
                "{} on the cases without a score: the verdict on all cases is not the one on the processed cases.",
                counted(*criteria, "criterion turns", "criteria turn")
            ),
            Concern::LostImages { cases } => {
                format!("{} scored without one of the study's images, which failed or has no score.", counted(*cases, "case was", "cases were"))
            }
            Concern::ZeroScores { cases } => format!(
                "{} exactly 0 for every finding, which is probably a failure. If so, say that a score of 0 means failed.",
                counted(*cases, "case scores", "cases score")
            ),
            Concern::Unlisted { answers } => format!(
                "{} not listed, and counted as negative. A study that was never processed would look the same.",
                counted(*answers, "answer was", "answers were")
            ),
            Concern::SubgroupGaps { model, gaps } => subgroups::section::gap_warning(self, self.models.get(*model).and(Some(*model))?, *gaps),
        })
    }
}
