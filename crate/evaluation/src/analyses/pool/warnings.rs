//! What to beware of in a pooled result.

use super::plan::Mismatch;
use super::result::{Difference, PooledFigure, Pooling};
use super::sentences::{ENOUGH_SITES, some};
use super::site::{Rule, Site, SiteClass, Span};
use crate::present::lines::WarningLine;
use crate::results::warning::Severity;

impl Difference {
    fn warning(&self) -> WarningLine {
        let (severity, meaning) = match self.kind {
            Mismatch::Model => (Severity::Serious, "The pooled figures describe no single model."),
            Mismatch::Classes => (Severity::Note, "Each finding is pooled over the sites that have it."),
            Mismatch::Threshold => (
                Severity::Serious,
                "The pooled sensitivity and specificity belong to no single threshold. The AUROC needs none.",
            ),
            _ => (Severity::Warning, "They may not have counted the same things."),
        };
        WarningLine { severity, text: format!("{} {meaning}", self.sentence()) }
    }
}

impl Pooling {
    /// The gravest first.
    pub fn warnings(&self) -> Vec<WarningLine> {
        use Severity::{Note, Warning};
        let has_failed = |site: &Site| site.failed_and_left_out.is_some_and(|own| own.ends().0 > 0.0);
        let is_fitted = |site: &Site| site.classes.iter().any(|class| class.rule == Some(Rule::FittedHere));
        let withholds = |site: &Site| {
            let is_partial = |class: &SiteClass| {
                let hides =
                    class.counts.iter().flat_map(|own| own.cells()).any(|cell| cell.exact().is_none());
                class.withheld.is_some()
                    || (hides && (class.auroc.is_none() || class.shares(false).iter().any(Option::is_none)))
            };
            site.classes.iter().any(is_partial)
        };
        let is_checked = self.sites.iter().all(|site| site.model.is_some())
            || self.sites.iter().all(|site| site.model_sha256.is_some());
        let has_few_errors = |site: &Site| {
            let cells = site.classes.iter().filter_map(|class| class.counts).flat_map(|own| own.cells());
            cells.filter_map(Span::exact).any(|count| count < 5)
        };
        let lines = [
            (
                Warning,
                self.figures_that(&|own| own.sites.len() < ENOUGH_SITES).map(|figures| format!(
                    "Too few sites for {figures}: with fewer than {ENOUGH_SITES}, how much hospitals differ is hardly \
                     known. Do not rely on the range for a new hospital; read the sites' own results."
                )),
            ),
            (
                Note,
                self.figures_that(&|own| own.sites.len() >= ENOUGH_SITES).map(|_| {
                    "The range for a new hospital is a guide. If the sites happen to agree it comes out too narrow: in \
                     simulation with 10 sites, a 95% range held about nine new hospitals in ten."
                        .into()
                }),
            ),
            (
                Note,
                self.sites_that(&|site| site.cases.is_some() && site.patients.is_none()).map(|sites| format!(
                    "No patients were stated at {sites}, so each case there counts as independent."
                )),
            ),
            (
                Warning,
                self.sites_that(&withholds).map(|sites| format!(
                    "To protect small counts, some figures were withheld by {sites}. Sites with few errors are the \
                     likeliest to withhold, so the others may understate the model."
                )),
            ),
            (
                Warning,
                self.figures_that(&PooledFigure::has_hidden).map(|figures| format!(
                    "Small counts are hidden for {figures}. The estimates take the middle of what is possible, and the \
                     intervals are widened to cover both ends. How much the sites differ may be understated."
                )),
            ),
            (
                Warning,
                self.sites_that(&is_fitted).map(|sites| format!(
                    "The threshold was fitted to the same cases at {sites}, which flatters sensitivity and specificity."
                )),
            ),
            (
                Warning,
                self.sites_that(&has_failed).map(|sites| format!(
                    "Cases that the model failed on were left out at {sites}. The figures are for processed cases only."
                )),
            ),
            (Note, Some(some(&self.left_out)).filter(|sites| !sites.is_empty()).map(|sites| format!("Given but not pooled: {sites}."))),
            (Note, (!is_checked).then(|| "Not every site names its model, so check yourself that all tested the same one.".into())),
            (
                Note,
                self.sites_that(&|site| site.filtered).map(|sites| format!(
                    "A filter chose the cases at {sites}. A summary does not say which, so check that the sites took the same kind of case."
                )),
            ),
            (
                Note,
                self.sites_that(&has_few_errors).map(|sites| format!(
                    "A count is below 5 at {sites}. Such counts pull a pooled sensitivity or specificity towards 50%."
                )),
            ),
        ];
        let lines =
            lines.into_iter().filter_map(|(severity, text)| Some(WarningLine { severity, text: text? }));
        let mut lines: Vec<WarningLine> =
            self.differences.iter().map(Difference::warning).chain(lines).collect();
        lines.sort_by_key(|line| line.severity);
        lines
    }
}
