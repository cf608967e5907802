//! One class's curves, thinned for drawing.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::metrics::calibration::Edges;
use crate::metrics::rank_sums::TARGET_SLACK;
use crate::metrics::ranking::Ranking;
use crate::metrics::task::Task;
use crate::settings::StatsSettings;

/// The most points in a ROC or precision-recall curve.
const MAX_POINTS: usize = 120;

/// The decision curve's thresholds are the multiples of one over this.
const DECISION_STEPS: usize = 100;

/// The curves of one class. One that the scores or the truth cannot give is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Curves {
    /// From calling nothing positive to calling everything.
    pub roc: Vec<RocPoint>,
    /// From recall 0 at precision 1 to calling everything.
    pub precision_recall: Vec<PrPoint>,
    /// The calibration bins that hold a case.
    pub reliability: Vec<ReliabilityBin>,
    /// Net benefit at thresholds from 0.01 to 0.99.
    pub decision: Vec<DecisionPoint>,
    /// The highest threshold with the greatest Youden's index.
    pub youden: Option<RocPoint>,
    /// The highest threshold with the best sensitivity at the stated specificity.
    pub at_specificity: Option<RocPoint>,
    /// The highest threshold that reaches the stated sensitivity.
    pub at_sensitivity: Option<RocPoint>,
}

/// What calling every score from a threshold up gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RocPoint {
    /// `None` where no case is called, or the score is infinite.
    pub threshold: Option<f64>,
    /// The share of positives called.
    pub sensitivity: f64,
    /// The share of negatives not called.
    pub specificity: f64,
}

/// A point of the precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct PrPoint {
    /// `None` where no case is called, or the score is infinite.
    pub threshold: Option<f64>,
    /// The share of positives called.
    pub recall: f64,
    /// The share of calls that are right.
    pub precision: f64,
}

/// A bin of the reliability curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ReliabilityBin {
    /// The lower edge.
    pub from: f64,
    /// The upper edge.
    pub to: f64,
    /// The cases in the bin.
    pub cases: u32,
    /// The positive ones among them.
    pub positives: u32,
    /// Their mean probability.
    pub predicted: f64,
    /// The share that is positive.
    pub observed: f64,
    /// The lower end of the interval on that share: Wilson's, or with weights the posterior one.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
}

/// A point of the decision curve. Acting on nobody has net benefit 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct DecisionPoint {
    /// The probability from which one acts.
    pub threshold: f64,
    /// The net benefit of acting on the model.
    pub model: f64,
    /// The net benefit of acting on everybody.
    pub treat_all: f64,
}

/// A corner of the unthinned curves.
#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub(crate) threshold: f64,
    pub(crate) tp: f64,
    pub(crate) fp: f64,
}

impl Curves {
    /// Moves the thresholds of ROC and precision-recall points from the scale of the ranks to another.
    pub fn map_thresholds(&mut self, to_display: impl Fn(f64) -> f64) {
        let chosen =
            [&mut self.youden, &mut self.at_specificity, &mut self.at_sensitivity].into_iter().flatten();
        let roc = self.roc.iter_mut().chain(chosen).map(|point| &mut point.threshold);
        for threshold in roc.chain(self.precision_recall.iter_mut().map(|point| &mut point.threshold)) {
            *threshold = threshold.map(&to_display).and_then(finite);
        }
    }

    /// The curves that need only the order of the scores.
    pub(crate) fn from_corners(corners: &[Corner], settings: &StatsSettings) -> Curves {
        let (positives, negatives) = corners.last().map_or((0.0, 0.0), |all| (all.tp, all.fp));
        let mut curves = Curves::default();
        if positives == 0.0 {
            return curves;
        }
        let pr_point = |corner: &Corner| PrPoint {
            threshold: finite(corner.threshold),
            recall: corner.tp / positives,
            precision: if corner.tp + corner.fp > 0.0 { corner.tp / (corner.tp + corner.fp) } else { 1.0 },
        };
        curves.precision_recall =
            thin(corners.iter().map(pr_point).collect(), |point| [point.recall, point.precision]);
        if negatives == 0.0 {
            return curves;
        }
        let roc_point = |corner: &Corner| RocPoint {
            threshold: finite(corner.threshold),
            sensitivity: corner.tp / positives,
            specificity: (negatives - corner.fp) / negatives,
        };
        curves.roc =
            thin(corners.iter().map(roc_point).collect(), |point| [point.sensitivity, point.specificity]);

        let first_best = |merit: &dyn Fn(&Corner) -> f64| {
            roc_point(
                corners
                    .iter()
                    .fold(&corners[0], |best, next| if merit(next) > merit(best) { next } else { best }),
            )
        };
        let reaches = |count: f64, total: f64, target: f64| count >= total * target - TARGET_SLACK;
        curves.youden = Some(first_best(&|corner| corner.tp * negatives - corner.fp * positives));
        curves.at_specificity = settings.at_specificity.map(|target| {
            first_best(&|corner| {
                if reaches(negatives - corner.fp, negatives, target) { corner.tp } else { 0.0 }
            })
        });
        curves.at_sensitivity = settings
            .at_sensitivity
            .map(|target| first_best(&|corner| f64::from(reaches(corner.tp, positives, target))));
        curves
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

pub(crate) fn corners(ranking: &Ranking) -> Vec<Corner> {
    let mut at = Corner { threshold: f64::INFINITY, tp: 0.0, fp: 0.0 };
    let mut corners = vec![at];
    for ([above, tied, found], (floor, own)) in ranking.runs.steps_and_rest().zip(ranking.scores()) {
        for (threshold, tp, fp) in [(floor, 0, above.len()), (own, found.len(), tied.len())] {
            if tp + fp > 0 {
                at = Corner { threshold, tp: at.tp + tp as f64, fp: at.fp + fp as f64 };
                corners.push(at);
            }
        }
    }
    corners
}

/// Keeps both ends, then again and again the point furthest from the line through the kept ones. So long
/// straight runs keep their corners, and the points go where the curve bends.
fn thin<Point: Copy>(points: Vec<Point>, place: impl Fn(&Point) -> [f64; 2]) -> Vec<Point> {
    if points.len() <= MAX_POINTS {
        return points;
    }
    let places: Vec<[f64; 2]> = points.iter().map(place).collect();
    // A stretch between two kept points: its ends, its furthest point and that point's squared distance.
    let stretch = |from: usize, to: usize| {
        let [x, y] = places[from];
        let (across, up) = (places[to][0] - x, places[to][1] - y);
        let offset = |index: usize| ((places[index][0] - x) * up - (places[index][1] - y) * across).abs();
        let further = |best: (usize, f64), index: usize| {
            if offset(index) > best.1 { (index, offset(index)) } else { best }
        };
        let (furthest, offset) = (from + 1..to).fold((from, 0.0), further);
        (from, to, furthest, offset * offset / (across * across + up * up).max(f64::MIN_POSITIVE))
    };
    let mut stretches = vec![stretch(0, points.len() - 1)];
    while stretches.len() + 1 < MAX_POINTS {
        let worst =
            (0..stretches.len()).max_by(|&a, &b| stretches[a].3.total_cmp(&stretches[b].3)).unwrap_or(0);
        let (from, to, furthest, _) = stretches[worst];
        if furthest == from {
            break;
        }
        stretches.splice(worst..=worst, [stretch(from, furthest), stretch(furthest, to)]);
    }
    [points[0]].into_iter().chain(stretches.iter().map(|stretch| points[stretch.1])).collect()
}

/// Net benefit at each threshold; a probability at the threshold is acted on.
pub(crate) fn decision_curve(task: Task, weights: Option<&[f64]>) -> Vec<DecisionPoint> {
    let edges = Edges::equal_width(DECISION_STEPS);
    // The negatives and the positives from each step up.
    let mut called = [[0.0; 2]; DECISION_STEPS];
    task.visit_all(|case| {
        let weight = weights.map_or(1.0, |weights| weights[case.index]);
        called[edges.bin(case.probability())][usize::from(case.positive)] += weight;
    });
    for step in (1..DECISION_STEPS).rev() {
        called[step - 1] = [0, 1].map(|side| called[step - 1][side] + called[step][side]);
    }
    let (all, cases) = (called[0], called[0][0] + called[0][1]);
    if cases == 0.0 {
        return Vec::new();
    }
    let point = |step: usize| {
        let odds = step as f64 / (DECISION_STEPS - step) as f64;
        let benefit = |[fp, tp]: [f64; 2]| (tp - fp * odds) / cases;
        DecisionPoint {
            threshold: step as f64 / DECISION_STEPS as f64,
            model: benefit(called[step]),
            treat_all: benefit(all),
        }
    };
    (1..DECISION_STEPS).map(point).collect()
}
