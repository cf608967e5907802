//! Saving an Evaluation, and making sure that a reopened one hangs together.

use cxr_stats::Scope;

use super::judged::{CriterionVerdict, OtherCount};
use super::scoped::Scoped;
use super::{Evaluation, ModelResult};
use crate::analyses::comparison::result::Leaderboard;
use crate::analyses::subgroups::result::SubgroupResult;
use crate::refusal::Refusal;
use crate::saved;

impl Evaluation {
    /// The evaluation as a file that [`Evaluation::from_json`] opens.
    pub fn to_json(&self) -> String {
        saved::EVALUATION.write(self)
    }

    /// Opens a saved evaluation. `file` is for messages.
    pub fn from_json(file: &str, text: &str) -> Result<Self, Refusal> {
        let evaluation: Self = saved::open(&saved::EVALUATION, file, text)?;
        evaluation.protocol.validate().map_err(|refusal| refusal.in_file(file))?;
        match evaluation.misfit() {
            Some(part) => Err(Refusal::saved(
                file,
                format!("its {part} do not fit the rest, so it was changed after it was saved."),
                "Use the original file, or score the tables again.",
            )),
            None => Ok(evaluation),
        }
    }

    /// The first part whose lengths or indices disagree with the others.
    fn misfit(&self) -> Option<&'static str> {
        let (classes, models) = (self.cohort.classes.len(), self.models.len());
        let mut levels = self.subgroups.iter().flat_map(|column| &column.levels);
        [
            ("classes", classes > 0),
            ("groups", self.groups.iter().flat_map(|group| &group.classes).all(|&class| class < classes)),
            ("models", models > 0 && self.models.iter().all(|model| self.fits_model(model))),
            (
                "warnings",
                self.warnings.iter().flat_map(|warning| &warning.models).all(|&model| model < models),
            ),
            ("comparisons", self.leaderboard.iter().all(|board| self.fits_leaderboard(board))),
            (
                "subgroups",
                levels.all(|level| {
                    level.models.len() == models && level.models.iter().all(|own| self.fits_subgroup(own))
                }),
            ),
        ]
        .into_iter()
        .find_map(|(part, fits)| (!fits).then_some(part))
    }

    fn fits<T>(&self, scoped: &Scoped<T>) -> bool {
        scoped.classes.len() == self.cohort.classes.len() && scoped.groups.len() == self.groups.len()
    }

    fn has_scope(&self, scope: Scope) -> bool {
        match scope {
            Scope::Class(class) => class < self.cohort.classes.len(),
            Scope::Group(group) => group < self.groups.len(),
            Scope::Macro | Scope::Micro => true,
        }
    }

    fn fits_model(&self, model: &ModelResult) -> bool {
        self.fits(&model.estimates)
            && model.classes.len() == self.cohort.classes.len()
            && self.fits_judged(&model.beside, &model.verdicts)
            && model.decided.iter().all(|own| {
                let classes = own
                    .choices
                    .iter()
                    .map(|choice| choice.class)
                    .chain(own.zones.iter().map(|zones| zones.class));
                classes
                    .chain(own.lines.iter().map(|line| line.class))
                    .all(|class| class < model.classes.len())
            })
            && model.defined_means.iter().all(|means| self.fits(means))
            && model.failures.iter().all(|failures| failures.classes.len() == model.classes.len())
    }

    fn fits_subgroup(&self, own: &SubgroupResult) -> bool {
        let mut classes = own.gaps.iter().map(|gap| gap.class).chain(own.too_small.iter().copied());
        self.fits(&own.estimates)
            && self.fits(&own.from_rest)
            && self.fits_judged(&own.beside, &own.verdicts)
            && classes.all(|class| self.has_scope(Scope::Class(class)))
    }

    fn fits_judged(&self, beside: &[OtherCount], verdicts: &[CriterionVerdict]) -> bool {
        beside.iter().all(|other| self.fits(&other.estimates))
            && verdicts.iter().all(|verdict| self.has_scope(verdict.scope))
    }

    fn fits_leaderboard(&self, board: &Leaderboard) -> bool {
        let exists = |model: usize| model < self.models.len();
        exists(board.reference)
            && self.has_scope(board.scope)
            && board.standings.iter().all(|standing| exists(standing.model))
            && board.comparisons.iter().all(|row| exists(row.model) && self.has_scope(row.scope))
            && board.incomplete.iter().all(|&model| exists(model))
            && board.changes.iter().all(|row| exists(row.model) && self.has_scope(Scope::Class(row.class)))
            && board.run_ranks.iter().all(|runs| {
                runs.models.iter().all(|&model| exists(model))
                    && runs.ranks.iter().all(|run| run.len() == runs.models.len())
            })
    }
}
