//! What pooling found, what to beware of and how it was done, in plain sentences.

use cxr_cohort::text_key;
use cxr_stats::Metric;
use cxr_stats::pooling::BIVARIATE_SITES;

use super::plan::{Correction, Mismatch};
use super::result::{Difference, PooledClass, PooledFigure, Pooling};
use super::site::{Rule, Site, Span};
use crate::present::lines::WarningLine;
use crate::present::number::{NumberStyle, counted, listed, listed_some, stated_percent};
use crate::present::terms::in_sentence;
use crate::results::warning::Severity;

/// Below this many sites the range for a new one is not to be relied on, and below twice as many it is rough.
pub(super) const ENOUGH_SITES: usize = 5;

fn some(names: &[String]) -> String {
    listed_some(names, names.len(), "others")
}

impl Difference {
    /// Such as "model" or "the threshold of Effusion".
    pub fn subject(&self) -> String {
        match (self.kind, self.class.as_deref()) {
            (Mismatch::Model, _) => "model".into(),
            (Mismatch::Classes, _) => "their findings (classes)".into(),
            (Mismatch::Threshold, None | Some("")) => "threshold".into(),
            (Mismatch::Threshold, Some(class)) => format!("the threshold of {class}"),
            _ => "protocol".into(),
        }
    }

    pub fn sentence(&self) -> String {
        let variants = self.variants.iter().map(|own| format!("{} at {}", own.value, some(&own.sites)));
        format!("The sites differ in {}: {}.", self.subject(), Vec::from_iter(variants).join("; "))
    }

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

impl PooledFigure {
    pub fn style(&self) -> NumberStyle {
        NumberStyle::of(self.metric, false)
    }

    pub fn sentence(&self) -> String {
        let (label, style, sites) = (self.metric.label(), self.style(), self.sites.len());
        let Some(pooled) = &self.pooled else {
            return format!("{label} is not pooled: only one site gives it.");
        };
        let range = |(lower, upper): (f64, f64)| style.range(lower, upper);
        let expected = match pooled.new_site.map(range) {
            None => "Two sites are too few to say what a new hospital can expect.".into(),
            Some(range) if sites < ENOUGH_SITES => {
                format!(
                    "That is too few sites to say what a new hospital can expect: the formula gives {range}."
                )
            }
            Some(range) => format!("A new hospital like these can expect {range}."),
        };
        let (value, interval) = (style.number(pooled.value), range(pooled.interval));
        format!("{label} at a typical site is {value}, plausibly {interval}, from {sites} sites. {expected}")
    }
}

impl PooledClass {
    /// How much the sites differ, in words.
    pub fn heterogeneity(&self) -> Option<String> {
        let of_figure = |figure: &PooledFigure| {
            let share = figure.pooled.as_ref()?.i_squared;
            Some(format!("{:.0}% for {}", 100.0 * share.min(0.99), in_sentence(figure.metric.label())))
        };
        let shares: Vec<String> = self.figures.iter().filter_map(of_figure).collect();
        let start = "The share of the differences between sites that chance does not explain (I²) is";
        (!shares.is_empty()).then(|| format!("{start} {}.", listed(&shares)))
    }

    /// Such as "sensitivity of Effusion".
    fn subject(&self, figure: &PooledFigure) -> String {
        let name = in_sentence(figure.metric.label());
        if self.name.is_empty() { name } else { format!("{name} of {}", self.name) }
    }
}

impl Pooling {
    /// The model, if all sites that name one agree.
    pub fn model(&self) -> Option<&str> {
        let mut names = self.sites.iter().filter_map(|site| site.model.as_deref());
        names.next().filter(|first| names.all(|name| text_key(name) == text_key(first)))
    }

    fn sites_that(&self, test: &dyn Fn(&Site) -> bool) -> Option<String> {
        let names: Vec<String> =
            self.sites.iter().filter(|site| test(site)).map(|site| site.name.clone()).collect();
        (!names.is_empty()).then(|| some(&names))
    }

    fn figures(&self) -> impl Iterator<Item = (&PooledClass, &PooledFigure)> {
        self.classes.iter().flat_map(|class| class.figures.iter().map(move |figure| (class, figure)))
    }

    /// The pooled figures that pass a test: "every figure", or their names.
    fn figures_that(&self, test: &dyn Fn(&PooledFigure) -> bool) -> Option<String> {
        let pooled = || self.figures().filter(|(_, figure)| figure.pooled.is_some());
        let names: Vec<String> =
            pooled().filter(|own| test(own.1)).map(|(class, own)| class.subject(own)).collect();
        let is_all = names.len() > 1 && names.len() == pooled().count();
        (!names.is_empty()).then(|| if is_all { "every figure".into() } else { some(&names) })
    }

    /// The gravest first.
    pub fn warnings(&self) -> Vec<WarningLine> {
        use Severity::{Note, Warning};
        let has_failed = |site: &Site| site.failed_and_left_out.is_some_and(|own| own.ends().0 > 0.0);
        let is_fitted = |site: &Site| site.classes.iter().any(|class| class.rule == Some(Rule::FittedHere));
        let withholds = |site: &Site| {
            let is_partial = |class: &super::site::SiteClass| {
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
                Warning,
                self.figures_that(&|own| (ENOUGH_SITES..2 * ENOUGH_SITES).contains(&own.sites.len())).map(|figures| format!(
                    "Fewer than {} sites give {figures}. If they happen to agree, the range for a new hospital comes \
                     out too narrow, so take it as rough.",
                    2 * ENOUGH_SITES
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
                self.figures_that(&|own| own.sites.iter().any(|site| site.exact().is_none())).map(|figures| format!(
                    "Small counts are hidden for {figures}. The estimates take the middle of what is possible, and the \
                     intervals are widened to cover both ends."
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
                    "A count is below 5 at {sites}. Such counts pull a pooled sensitivity or specificity a little towards 50%."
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

    pub fn methods(&self) -> Vec<String> {
        let has = |test: &dyn Fn(&PooledFigure) -> bool| self.figures().any(|(_, figure)| test(figure));
        let is_bivariate = |figure: &PooledFigure| figure.pooled.as_ref().is_some_and(|own| own.bivariate);
        let level = stated_percent(self.level);
        let where_added = match self.correction {
            Correction::AllSites => "every site",
            Correction::ZeroSites => "that site",
        };
        let methods = [
            Some(format!(
                "The figures of {} were pooled on the logit scale with random effects, the variance between sites \
                 being estimated by restricted maximum likelihood (REML).",
                counted(self.sites.len() as u64, "site", "sites")
            )),
            has(&is_bivariate).then(|| format!(
                "Where {BIVARIATE_SITES} sites or more gave both, sensitivity and specificity were fitted together in \
                 the bivariate model of Reitsma et al. Its {level} intervals use Student's t on k - 1 degrees of \
                 freedom for k sites."
            )),
            has(&|figure| !is_bivariate(figure)).then(|| format!(
                "A figure that was pooled alone has Hartung and Knapp's {level} interval, but never a narrower one \
                 than the normal approximation gives."
            )),
            Some(format!(
                "The range for a new hospital is the {level} prediction interval of Higgins, Thompson and \
                 Spiegelhalter, with t on k - 2 degrees of freedom. It is for that hospital's true figure, if it is \
                 like these sites; a study there adds its own chance error. I² is derived from Cochran's Q."
            )),
            self.classes.iter().any(|class| class.corrected).then(|| format!(
                "Where a site had a count of 0, half a case was added to the four counts of {where_added}."
            )),
            self.sites_that(&|site| site.classes.iter().any(|class| class.design_effects.is_some())).map(|sites| format!(
                "The counts of {sites} were divided by their design effects, to allow for repeated patients and weights."
            )),
            has(&|figure| figure.metric == Metric::Auroc && figure.sites.iter().any(|site| site.rebuilt)).then(|| {
                "Some standard errors of AUROCs were rebuilt from the numbers of positive and negative cases, by \
                 Newcombe's approximation."
                    .into()
            }),
            has(&|figure| figure.sites.iter().any(|site| site.exact().is_none())).then(|| {
                "Where sites gave ranges, the model was fitted with all at their middle, at their worst end and at \
                 their best. The estimate and the heterogeneity are from the first, and each interval spans all three."
                    .into()
            }),
        ];
        methods.into_iter().flatten().collect()
    }
}
