//! Meta-analysis of sites: random effects on the logit scale, and the range to expect at a new site.
//!
//! A site may give a count only as a range. The estimate then takes the middle of each range, and the intervals
//! span those of three fits: every range at its worst end, at its middle, and at its best end.

mod bivariate;
mod effects;
mod random_effects;
mod simplex;

use serde::Serialize;

use self::effects::Guess;
pub use self::effects::{SiteAuroc, SiteShare, effective_size};
use self::random_effects::Fit;
use crate::readers::chi_square_tail;
use crate::scale::sigmoid;

/// The sites with both sensitivity and specificity that the bivariate model's five parameters need.
pub const BIVARIATE_SITES: usize = 5;

/// One figure over several sites. Shares and AUROCs are on their own scale.
#[derive(Clone, Debug, Serialize)]
pub struct Pooled {
    /// The figure at the median site.
    pub value: f64,
    /// Its interval, with Student's t on one degree of freedom fewer than there are sites.
    pub interval: (f64, f64),
    /// The same with the normal distribution and no allowance for few sites, as many papers give it.
    pub normal_interval: (f64, f64),
    /// Where a new site's true figure should lie. It needs three sites.
    pub new_site: Option<(f64, f64)>,
    /// The figure with every range at its worst end, and at its best.
    pub extremes: (f64, f64),
    /// The standard deviation of the sites' true logits.
    pub tau: f64,
    /// Cochran's Q, and the chance of one as large if the sites did not differ.
    pub q: f64,
    pub q_p: f64,
    /// Higgins and Thompson's share of the variation that chance does not explain.
    pub i_squared: f64,
    /// The sites that have the figure.
    pub sites: usize,
}

/// Sensitivity and specificity over several sites. Each needs two sites that have it.
#[derive(Clone, Debug)]
pub struct PooledShares {
    pub shares: [Option<Pooled>; 2],
    /// Whether they were fitted together.
    pub bivariate: bool,
    /// Of the two logits between sites, if they were, and if both vary.
    pub correlation: Option<f64>,
    /// Whether half a case was added anywhere.
    pub corrected: bool,
}

/// Pools sensitivity and specificity. Where a site has a count of 0, half a case is added to each of its four
/// counts, and with `correct_all` to those of every site.
pub fn pool_shares(sites: &[[Option<SiteShare>; 2]], correct_all: bool, level: f64) -> PooledShares {
    let bivariate = sites.iter().filter(|site| site.iter().all(Option::is_some)).count() >= BIVARIATE_SITES;
    let fit = |guess: Guess| {
        let has_zero = |site: &[Option<SiteShare>; 2]| site.iter().flatten().any(|own| own.has_zero(guess));
        let corrected = sites.iter().any(has_zero);
        let logits = |site: &[Option<SiteShare>; 2]| {
            let added = if has_zero(site) || (correct_all && corrected) { 0.5 } else { 0.0 };
            site.map(|share| share.map(|share| share.effect(guess, added)))
        };
        let effects: Vec<_> = sites.iter().map(logits).collect();
        let alone =
            |side: usize| random_effects::fit(&Vec::from_iter(effects.iter().filter_map(|own| own[side])));
        let (fits, correlation) = match [alone(0), alone(1)] {
            [Some(first), Some(second)] if bivariate => {
                let (fits, correlation) = bivariate::fit(&effects, [first, second]);
                (fits.map(Some), correlation)
            }
            fits => (fits, None),
        };
        (fits, correlation, corrected)
    };
    let (middle, correlation, corrected) = fit(Guess::Middle);
    let is_exact = sites.iter().flatten().flatten().all(SiteShare::is_exact);
    let [worst, best] = [Guess::Worst, Guess::Best].map(|guess| if is_exact { middle } else { fit(guess).0 });
    let shares = [0, 1].map(|side| Some(spanning([worst[side]?, middle[side]?, best[side]?], level)));
    PooledShares { shares, bivariate, correlation, corrected }
}

/// Pools AUROCs. `None` with fewer than two.
pub fn pool_aurocs(sites: &[SiteAuroc], level: f64) -> Option<Pooled> {
    let fit = |guess| random_effects::fit(&Vec::from_iter(sites.iter().map(|site| site.effect(guess))));
    Some(spanning([fit(Guess::Worst)?, fit(Guess::Middle)?, fit(Guess::Best)?], level))
}

fn spanning(fits: [Fit; 3], level: f64) -> Pooled {
    let span = |half_width: &dyn Fn(&Fit) -> f64| {
        let ends =
            fits.map(|fit| (fit.mean, half_width(&fit))).map(|(mean, half)| (mean - half, mean + half));
        let (lower, upper) = ends.iter().fold(ends[1], |all, own| (all.0.min(own.0), all.1.max(own.1)));
        (sigmoid(lower), sigmoid(upper))
    };
    let Fit { mean, between, q, sites, .. } = fits[1];
    let freedom = (sites - 1) as f64;
    Pooled {
        value: sigmoid(mean),
        interval: span(&|fit| fit.half_width(level)),
        normal_interval: span(&|fit| fit.normal_half_width(level)),
        new_site: (sites > 2).then(|| span(&|fit| fit.new_site_half_width(level))),
        extremes: span(&|_| 0.0),
        tau: between.sqrt(),
        q,
        q_p: chi_square_tail(q, sites - 1),
        i_squared: if q > freedom { 1.0 - freedom / q } else { 0.0 },
        sites,
    }
}
