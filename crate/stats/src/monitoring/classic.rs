//! The limits of the textbooks, which judge each period of each chart on its own.

use super::chart::{ControlChart, Design, Episode, Limits};
use super::tally::Tally;
use crate::distribution::mean;

/// The mean range of two normal values, in standard deviations, as the tables give it.
const D2: f64 = 1.128;
/// A moving range this many times the mean is taken for a special cause.
const D4: f64 = 3.267;

pub(super) fn judge(chart: &mut ControlChart, periods: &[Tally], baseline: Tally, design: &Design) {
    let (centre, error) = (baseline.mean(), |period: &Tally| (baseline.variance() / period.count).sqrt());
    let mut sigma = 1.0;
    if design.limits == Limits::Laney && baseline.variance() > 0.0 {
        let own = periods[design.baseline.clone()].iter().filter(|period| !period.is_empty());
        sigma = sigma_z(&own.map(|period| (period.mean() - centre) / error(period)).collect::<Vec<_>>());
        chart.sigma_z = sigma;
    }
    let mut last = None;
    for (at, period) in
        periods.iter().enumerate().skip(design.baseline.start).filter(|(_, own)| !own.is_empty())
    {
        let (half, point) = (3.0 * sigma * error(period), &mut chart.points[at]);
        point.limits = Some(((centre - half).max(0.0), (centre + half).min(1.0)));
        point.alarm = (period.mean() - centre).abs() > half + 1e-12;
        let is_higher = period.mean() > centre;
        match chart.episodes.last_mut() {
            _ if !point.alarm => {}
            Some(open) if Some(open.until) == last && open.is_higher == is_higher => open.until = at,
            _ => chart.episodes.push(Episode::new(at, at, is_higher, false)),
        }
        last = Some(at);
    }
}

/// Laney, Quality Engineering 2002;14:531, with Nelson's screening of the moving ranges.
fn sigma_z(scores: &[f64]) -> f64 {
    let mut ranges: Vec<f64> = scores.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    if ranges.is_empty() {
        return 1.0;
    }
    let most = D4 * mean(&ranges);
    ranges.retain(|&range| range <= most);
    mean(&ranges) / D2
}
