//! The order of models, and how far chance could move it.

use cxr_sort::Arrange;
use cxr_stats::Metric;

/// Values that differ by no more than this differ by rounding.
const ROUNDING: f64 = 1e-12;

/// One model's value of one metric, turned so that higher is better.
pub(super) struct Merit {
    value: f64,
    /// Empty without resamples.
    resampled: Vec<f64>,
}

/// A model's merits: that of the ranking metric, then those that break ties.
pub(super) type Entrant = Vec<Merit>;

impl Merit {
    /// An undefined value loses to any other.
    pub fn new(metric: Metric, value: Option<f64>, mut resampled: Vec<f64>) -> Self {
        let sign = if metric.higher_is_better() == Some(false) { -1.0 } else { 1.0 };
        resampled.iter_mut().for_each(|value| *value *= sign);
        Self { value: value.map_or(f64::NEG_INFINITY, |value| sign * value), resampled }
    }

    /// Its value in one resample, or on the cases as they are.
    fn at(&self, resample: Option<usize>) -> f64 {
        *resample.and_then(|at| self.resampled.get(at)).unwrap_or(&self.value)
    }
}

/// The first merit in which two models differ, and whether `own` is the better in it.
fn decider(own: &Entrant, other: &Entrant, resample: Option<usize>) -> Option<(usize, bool)> {
    let leads = own.iter().zip(other).map(|(own, other)| own.at(resample) - other.at(resample));
    leads.enumerate().find(|(_, lead)| lead.abs() > ROUNDING).map(|(merit, lead)| (merit, lead > 0.0))
}

fn beats(own: &Entrant, other: &Entrant, resample: Option<usize>) -> bool {
    decider(own, other, resample).is_some_and(|(_, is_better)| is_better)
}

/// From 1, the best first. Models that are equal in every merit share a rank.
pub(super) fn ranks(field: &[Entrant]) -> Vec<u32> {
    field.iter().map(|own| 1 + field.iter().filter(|other| beats(other, own, None)).count() as u32).collect()
}

/// The last merit that it took to part a model from another.
pub(super) fn last_decider(field: &[Entrant], own: &Entrant) -> usize {
    field.iter().filter_map(|other| Some(decider(own, other, None)?.0)).max().unwrap_or(0)
}

/// The resamples in which every model has a value of the ranking metric. `None` with none, or only one model.
pub(super) fn contests(field: &[Entrant]) -> Option<Vec<usize>> {
    let drawn = field.iter().map(|own| own[0].resampled.len()).min()?;
    let is_contest = |&at: &usize| field.iter().all(|own| !own[0].resampled[at].is_nan());
    Some(Vec::from_iter((0..drawn).filter(is_contest))).filter(|all| !all.is_empty() && field.len() > 1)
}

/// For each model, the share of the resamples in which it is first. A tie that nothing breaks is split.
pub(super) fn first_shares(field: &[Entrant], contests: &[usize]) -> Vec<f64> {
    let mut wins = vec![0.0; field.len()];
    for &at in contests {
        let best =
            field.iter().fold(&field[0], |best, own| if beats(own, best, Some(at)) { own } else { best });
        let is_first = |&model: &usize| !beats(best, &field[model], Some(at));
        let firsts = (0..field.len()).filter(is_first).count() as f64;
        (0..field.len()).filter(is_first).for_each(|model| wins[model] += 1.0 / firsts);
    }
    wins.iter().map(|won| won / contests.len() as f64).collect()
}

/// The ranks that a model could truly have: those left when its differences from all others are judged at once
/// (Mogstad et al., doi:10.1093/restud/rdad006). Percentiles of resampled ranks are too narrow among near ties.
pub(super) fn rank_interval(field: &[Entrant], own: &Entrant, contests: &[usize], level: f64) -> [u32; 2] {
    let (mut largest, mut leads) = (vec![0.0_f64; contests.len()], Vec::new());
    for other in field {
        // A tie-break counts only between models that no resample parts.
        let is_resampled =
            |(own, other): &(&Merit, &Merit)| !own.resampled.is_empty() && !other.resampled.is_empty();
        for (own, other) in own.iter().zip(other).take_while(is_resampled) {
            let lead = own.value - other.value;
            // A resample in which a tie-break is undefined adds no error.
            let error = |at: usize| (own.at(Some(at)) - other.at(Some(at)) - lead).abs().max(0.0);
            let squares: f64 = contests.iter().map(|&at| error(at) * error(at)).sum();
            let spread = libm::sqrt(squares / contests.len() as f64);
            if spread > ROUNDING {
                largest.iter_mut().zip(contests).for_each(|(most, &at)| *most = most.max(error(at) / spread));
            }
            if spread > ROUNDING || lead.abs() > ROUNDING {
                leads.push((lead, spread));
                break;
            }
        }
    }
    largest.arrange_by(f64::total_cmp);
    let critical = largest[(libm::ceil(level * largest.len() as f64) as usize).clamp(1, largest.len()) - 1];
    let clear =
        |sign: f64| leads.iter().filter(|(lead, spread)| sign * lead > critical * spread + ROUNDING).count();
    [1 + clear(-1.0), field.len() - clear(1.0)].map(|rank| rank as u32)
}
