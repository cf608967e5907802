//! Sites and their pooled figures as rows of the results CSV.

use cxr_stats::Metric;

use super::measure::METRICS;
use super::result::{PooledFigure, Pooling, SiteFigure};
use super::sentences::ENOUGH_SITES;
use super::site::{Counts, Site, SiteClass};
use crate::export::RESULTS_HEADER;
use crate::export::rows::Sheet;

/// Writes the rows of one finding, at one site or over all.
struct Rows<'a> {
    sheet: &'a mut Sheet,
    model: &'a str,
    subgroup: String,
    class: &'a str,
}

impl Rows<'_> {
    fn add(
        &mut self,
        key: &str,
        (value, ends): Shown,
        n: Option<u32>,
        method: Option<&str>,
        notes: &[String],
    ) {
        let (lower, upper) = ends.unzip();
        let words = [self.model, &self.subgroup, "class", self.class, key];
        self.sheet.line(words, [value, lower, upper, n.map(f64::from), None], method, notes);
    }

    fn of_site(&mut self, metric: Metric, figure: &SiteFigure) {
        let (least, most) = figure.value;
        let mut notes = Vec::from_iter((least < most).then(|| format!("hidden: from {least} to {most}")));
        notes.extend(figure.rebuilt.then(|| "standard error rebuilt from the numbers of cases".into()));
        let method = if metric == Metric::Auroc { "logit" } else { "wilson" };
        self.add(metric.key(), (figure.exact(), Some(figure.interval)), figure.cases, Some(method), &notes);
    }

    fn counts(&mut self, class: &SiteClass) {
        for (at, key) in Counts::KEYS.into_iter().enumerate() {
            let cell = class.counts.map(|counts| counts.cells()[at]);
            let note = match (cell, class.withheld) {
                (Some(cell), _) => cell.exact().is_none().then(|| format!("hidden: from {}", cell.words())),
                (None, Some(reason)) => Some(format!("withheld: {}", reason.words())),
                (None, None) => return,
            };
            self.add(
                key,
                (cell.and_then(|cell| cell.exact()).map(f64::from), None),
                None,
                None,
                note.as_slice(),
            );
        }
    }

    fn pooled(&mut self, figure: &PooledFigure, mut notes: Vec<String>) {
        let (key, sites) = (figure.metric.key(), Some(figure.sites.len() as u32));
        let Some(pooled) = &figure.pooled else {
            return self.add(key, (None, None), sites, None, &["only one site gives it".into()]);
        };
        let (value, (least, most)) = (pooled.value, pooled.extremes);
        notes.extend((least < most).then(|| format!("hidden counts put it anywhere from {least} to {most}")));
        let [method, normal] =
            if figure.bivariate { ["bivariate_t", "bivariate_wald"] } else { ["hartung_knapp", "reml_wald"] };
        self.add(key, (Some(value), Some(pooled.interval)), sites, Some(method), &notes);
        let mut add = |ending: &str, shown: Shown, method: Option<&str>, note: Option<&str>| {
            self.add(&format!("{key}_{ending}"), shown, sites, method, note.map(str::to_owned).as_slice());
        };
        let few = (figure.sites.len() < ENOUGH_SITES).then_some("too few sites to rely on");
        match pooled.new_site {
            Some(ends) => add("new_site", (Some(value), Some(ends)), Some("prediction_t"), few),
            None => add("new_site", (None, None), None, Some("too few sites: it needs 3")),
        }
        add(
            "wald",
            (Some(value), Some(pooled.normal_interval)),
            Some(normal),
            Some("no allowance for few sites"),
        );
        add("tau", (Some(pooled.tau), None), None, Some("on the logit scale"));
        add("tau2", (Some(pooled.tau * pooled.tau), None), None, Some("on the logit scale"));
        add("i2", (Some(pooled.i_squared), None), None, None);
        add("q", (Some(pooled.q), None), None, None);
        add("q_p", (Some(pooled.q_p), None), None, None);
    }
}

/// An estimate and its interval.
type Shown = (Option<f64>, Option<(f64, f64)>);

impl Site {
    fn rows<'a>(&'a self, sheet: &'a mut Sheet, class: &'a str) -> Rows<'a> {
        Rows {
            sheet,
            model: self.model.as_deref().unwrap_or_default(),
            subgroup: format!("site={}", self.name),
            class,
        }
    }

    /// What the coordinator will see of this site.
    pub fn csv(&self, level: f64) -> String {
        let mut sheet = Sheet::new(RESULTS_HEADER);
        for class in &self.classes {
            let mut rows = self.rows(&mut sheet, &class.name);
            rows.counts(class);
            for (metric, figure) in METRICS.into_iter().zip(self.figures(class, false, level)) {
                figure.iter().for_each(|figure| rows.of_site(metric, figure));
            }
        }
        sheet.finish()
    }
}

impl Pooling {
    /// In a pooled row, `n` is the number of sites.
    pub fn csv(&self) -> String {
        let (mut sheet, model) = (Sheet::new(RESULTS_HEADER), self.model().unwrap_or_default());
        let notes =
            Vec::from_iter(self.differences.iter().map(|own| format!("sites differ in {}", own.subject())));
        for class in &self.classes {
            let mut rows = Rows { sheet: &mut sheet, model, subgroup: String::new(), class: &class.name };
            class.figures.iter().for_each(|figure| rows.pooled(figure, notes.clone()));
            if class.correlation.is_some() {
                let note = "of the logits of sensitivity and specificity between sites".into();
                rows.add("correlation", (class.correlation, None), None, None, &[note]);
            }
            for (site, own) in self.sites.iter().filter_map(|site| Some((site, site.class(&class.name)?))) {
                let mut rows = site.rows(&mut sheet, &class.name);
                rows.counts(own);
                for figure in &class.figures {
                    let own = figure.sites.iter().filter(|own| own.site == site.name);
                    own.for_each(|own| rows.of_site(figure.metric, own));
                }
            }
        }
        sheet.finish()
    }
}
