//! What pooling found and how it was done, in plain sentences.

use cxr_cohort::text_key;
use cxr_stats::Metric;
use cxr_stats::pooling::BIVARIATE_SITES;

use super::plan::{Correction, Mismatch};
use super::result::{Difference, PooledClass, PooledFigure, Pooling};
use super::site::Site;
use crate::present::number::{NumberStyle, counted, listed, listed_some, stated_percent};
use crate::present::terms::in_sentence;

/// Below this many sites the range for a new one is too wide to be of use, or else rests on luck.
pub(super) const ENOUGH_SITES: usize = 5;

/// Sites by name. Papers often only number them.
pub(super) fn some(names: &[String]) -> String {
    let noun = match names {
        _ if names.iter().any(|name| name.contains(char::is_alphabetic)) => "",
        [] => "",
        [_] => "site ",
        _ => "sites ",
    };
    format!("{noun}{}", listed_some(names, names.len(), "others"))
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
}

impl PooledFigure {
    pub fn style(&self) -> NumberStyle {
        NumberStyle::of(self.metric, false)
    }

    /// Whether a site hid a count that it rests on. An AUROC is only rounded.
    pub fn has_hidden(&self) -> bool {
        self.metric != Metric::Auroc && self.sites.iter().any(|site| site.exact().is_none())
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
        let (mut value, interval) = (style.number(pooled.value), range(pooled.interval));
        if self.has_hidden() {
            value = format!("about {value} (hidden counts allow {})", range(pooled.extremes));
        }
        format!("{label} at a typical site is {value}, plausibly {interval}, from {sites} sites. {expected}")
    }
}

impl PooledClass {
    /// How much the sites differ, where enough of them give their counts to tell.
    pub fn heterogeneity(&self) -> Option<String> {
        let of_figure = |figure: &PooledFigure| {
            let is_known = figure.sites.len() >= ENOUGH_SITES && !figure.has_hidden();
            let share = figure.pooled.as_ref().filter(|_| is_known)?.i_squared;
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

    pub fn sites_that(&self, test: &dyn Fn(&Site) -> bool) -> Option<String> {
        let names: Vec<String> =
            self.sites.iter().filter(|site| test(site)).map(|site| site.name.clone()).collect();
        (!names.is_empty()).then(|| some(&names))
    }

    pub fn figures(&self) -> impl Iterator<Item = (&PooledClass, &PooledFigure)> {
        self.classes.iter().flat_map(|class| class.figures.iter().map(move |figure| (class, figure)))
    }

    /// The pooled figures that pass a test: "every figure", or their names.
    pub fn figures_that(&self, test: &dyn Fn(&PooledFigure) -> bool) -> Option<String> {
        let pooled = || self.figures().filter(|(_, figure)| figure.pooled.is_some());
        let names: Vec<String> =
            pooled().filter(|own| test(own.1)).map(|(class, own)| class.subject(own)).collect();
        let is_all = names.len() > 1 && names.len() == pooled().count();
        (!names.is_empty()).then(|| if is_all { "every figure".into() } else { some(&names) })
    }

    pub fn methods(&self) -> Vec<String> {
        let has = |test: &dyn Fn(&PooledFigure) -> bool| self.figures().any(|(_, figure)| test(figure));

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
            has(&|figure| figure.bivariate).then(|| format!(
                "Where {BIVARIATE_SITES} sites or more gave both, sensitivity and specificity were fitted together in \
                 the bivariate model of Reitsma et al. Its {level} intervals use Student's t on k - 1 degrees of \
                 freedom for k sites."
            )),
            has(&|figure| figure.pooled.is_some() && !figure.bivariate).then(|| format!(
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
