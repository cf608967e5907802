//! Pooling each finding over the sites that have it.

use cxr_cohort::InputError;
use cxr_stats::Metric;
use cxr_stats::pooling::{Pooled, pool_aurocs, pool_shares};

use super::matching::class_names;
use super::plan::Correction;
use super::result::{Difference, PooledClass, PooledFigure, Pooling, SiteFigure};
use super::site::{Site, SiteClass, Span};
use crate::protocol::Protocol;
use crate::refusal::Refusal;

pub(super) const METRICS: [Metric; 3] = [Metric::Sensitivity, Metric::Specificity, Metric::Auroc];

pub(super) fn measure(
    sites: Vec<Site>,
    left_out: Vec<String>,
    differences: Vec<Difference>,
    protocol: &Protocol,
) -> Result<Pooling, Refusal> {
    let classes: Vec<PooledClass> =
        class_names(&sites).into_iter().map(|name| class(name, &sites, protocol)).collect();
    if classes.iter().flat_map(|class| &class.figures).all(|figure| figure.pooled.is_none()) {
        let problem = "No two sites give the same figure for the same finding, so there is nothing to pool.";
        let fix = "Add sites. Those that withheld their small counts need more cases, or a lower minimum.";
        return Err(InputError::new("", problem, fix).into());
    }
    let (level, correction) = (protocol.statistics.level, protocol.pool.correction);
    Ok(Pooling {
        software: env!("CARGO_PKG_VERSION"),
        level,
        correction,
        differences,
        left_out,
        classes,
        sites,
    })
}

fn class(name: String, sites: &[Site], protocol: &Protocol) -> PooledClass {
    let (level, plan) = (protocol.statistics.level, &protocol.pool);
    let own: Vec<(&Site, &SiteClass)> =
        sites.iter().filter_map(|site| Some((site, site.class(&name)?))).collect();
    let shares = Vec::from_iter(own.iter().map(|(site, class)| class.shares(site.weighted)));
    let shares = pool_shares(&shares, plan.correction == Correction::AllSites, level);
    let aurocs =
        own.iter().filter_map(|(site, class)| Some(class.auroc(site.weighted, plan.rebuild_errors)?.0));
    let [sensitivity, specificity] = shares.shares;
    let pooled = [sensitivity, specificity, pool_aurocs(&Vec::from_iter(aurocs), level)];

    let mut by_site: Vec<_> =
        own.iter().map(|(site, class)| site.figures(class, plan.rebuild_errors, level)).collect();
    let figure = |(at, pooled): (usize, Option<Pooled>)| PooledFigure {
        metric: METRICS[at],
        sites: by_site.iter_mut().filter_map(|figures| figures[at].take()).collect(),
        pooled,
        bivariate: shares.bivariate && METRICS[at] != Metric::Auroc,
    };
    let figures =
        pooled.into_iter().enumerate().map(figure).filter(|figure| !figure.sites.is_empty()).collect();
    PooledClass { name, figures, correlation: shares.correlation, corrected: shares.corrected }
}

impl Site {
    /// Follows [`METRICS`].
    pub fn figures(&self, class: &SiteClass, rebuild: bool, level: f64) -> [Option<SiteFigure>; 3] {
        let sum =
            |cells: &[Span<u32>]| cells.iter().try_fold(0, |sum: u32, cell| sum.checked_add(cell.exact()?));
        let (cells, shares) = (class.counts.map(|counts| counts.cells()), class.shares(self.weighted));
        let figure = |value, interval, cases| SiteFigure {
            site: self.name.clone(),
            value,
            interval,
            cases,
            rebuilt: false,
        };
        let [sensitivity, specificity] = [0, 1].map(|side| {
            let share = shares[side]?;
            Some(figure(share.extremes(), share.interval(level), sum(&cells?[2 * side..][..2])))
        });
        let auroc = class.auroc.zip(class.auroc(self.weighted, rebuild)).map(|(value, (auroc, rebuilt))| {
            let cases = cells
                .and_then(|cells| sum(&cells))
                .or(class.sides.and_then(|sides| sum(&sides.map(Span::Exact))));
            let (value, (lower, upper)) = (value.ends(), auroc.interval(level));
            SiteFigure { rebuilt, ..figure(value, (lower.min(value.0), upper.max(value.1)), cases) }
        });
        [sensitivity, specificity, auroc]
    }
}
