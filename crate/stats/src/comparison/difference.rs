//! Differences between two models on the same cases, and between two groups of cases.

use std::slice;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::analysis::{Analysis, Quantity};
use crate::comparison::sign_flip::sign_flip_p;
use crate::distribution::{normal_tails, student_for_normal, student_tails};
use crate::estimate::{Ends, Estimate, IntervalMethod, showable};
use crate::intervals::bootstrap::Replicates;
use crate::intervals::delong::Placements;
use crate::intervals::proportion::Bracket;
use crate::intervals::rules::Rules;
use crate::metrics::ranking::Ranking;
use crate::metrics::registry::{Metric, MetricUnit};
use crate::metrics::summary::{Source, Summary};
use crate::metrics::tally::{Cells, cells_by_patient};
use crate::metrics::task::{Task, TopLabel};
use crate::note::{Note, Reason, worded};
use crate::sample::{Sample, Scope};
use crate::settings::StatsSettings;

/// How a difference was tested and its interval made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TestMethod {
    /// DeLong's paired test, with its Wald interval.
    Delong,
    /// The same with Obuchowski's variance, for patients with several cases.
    Obuchowski,
    /// McNemar's exact test, with the percentile interval.
    Mcnemar,
    /// The exact sign-flip test on patients, with the percentile interval.
    SignFlip,
    /// The percentile bootstrap, for both.
    Bootstrap,
    /// The two groups' own intervals combined, with no test.
    Newcombe,
    /// Student's test on the leave-one-patient-out jackknife, for AUROCs on uneven patients.
    Jackknife,
    /// The percentile bootstrap, widened for uneven patients.
    BootstrapWidened,
}

impl TestMethod {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Delong => ("delong", "paired DeLong test"),
            Self::Obuchowski => ("obuchowski", "Obuchowski's clustered paired DeLong test"),
            Self::Mcnemar => ("mcnemar", "exact McNemar test"),
            Self::SignFlip => ("sign_flip", "exact sign-flip test on patients"),
            Self::Bootstrap => ("bootstrap", "percentile bootstrap of the difference"),
            Self::Newcombe => ("newcombe", "Newcombe's combination of two intervals"),
            Self::Jackknife => ("jackknife", "paired t test on the patient jackknife"),
            Self::BootstrapWidened => ("bootstrap_widened", "widened percentile bootstrap of the difference"),
        }
    }

    /// The name in the comparisons CSV.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    /// The name in a sentence.
    pub fn label(self) -> &'static str {
        self.names().1
    }
}

/// The first value minus the second. No number in it is NaN or infinite, and no interval has zero width.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Difference {
    /// `None` when either value is undefined; the note then says why.
    pub value: Option<f64>,
    /// The interval's lower end.
    pub lower: Option<f64>,
    /// The interval's upper end.
    pub upper: Option<f64>,
    /// The two-sided p-value, not adjusted for other tests.
    pub p: Option<f64>,
    /// DeLong's Z, or the jackknife's t.
    pub statistic: Option<f64>,
    /// `None` when there is neither a test nor an interval.
    pub method: Option<TestMethod>,
    /// Why something is missing, or what to beware of. Empty in files that hold only `note`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Note>>", optional)]
    pub notes: Vec<Note>,
    /// The same in words.
    pub note: Option<String>,
}

impl Difference {
    /// Adds a note.
    pub fn remark(&mut self, note: Note) {
        self.notes.push(note);
        self.note = worded(&self.notes);
    }

    /// A value with neither interval nor test, and why.
    pub fn untested(value: Option<f64>, reason: Reason) -> Difference {
        let mut difference = Difference { value, ..Difference::default() };
        difference.remark(Note::Because(reason));
        difference
    }

    pub(crate) fn undefined(reason: Reason) -> Difference {
        Difference::untested(None, reason)
    }

    fn between(a: &Quantity, b: &Quantity) -> Result<Difference, Reason> {
        let mut difference = Difference { value: Some(a.value()? - b.value()?), ..Difference::default() };
        if matches!((a, b), (Quantity::Mean(a), Quantity::Mean(b)) if a.differs_in_classes(b)) {
            difference.remark(Note::DifferentClasses);
        }
        Ok(difference)
    }

    pub(crate) fn set_interval(&mut self, method: TestMethod, ends: Result<Ends, Reason>) {
        match ends.and_then(showable) {
            Ok((lower, upper)) => {
                (self.lower, self.upper, self.method) = (Some(lower), Some(upper), Some(method))
            }
            Err(reason) => self.remark(Note::NoInterval(reason)),
        }
    }

    fn set_test(&mut self, method: TestMethod, p: f64) {
        (self.p, self.method) = (Some(p), Some(method));
    }

    /// Where nothing varies, only the absence of any difference can be tested.
    fn can_be_tested(&self) -> bool {
        self.lower.is_some() || self.value == Some(0.0)
    }

    fn bootstrap(&mut self, a: &Quantity, b: &Quantity, metric: Metric, rules: &Rules) {
        let widening = rules.widening(a.widening().max(b.widening()));
        let method = if widening.is_some() { TestMethod::BootstrapWidened } else { TestMethod::Bootstrap };
        // Spreading the resamples, rather than the ends, keeps the p-value in step with the interval.
        let (spread, (least, most)) = (widening.zip(self.value), metric.bounds());
        let gap =
            |(a, b): (f64, f64)| spread.map_or(a - b, |(factor, value)| value + factor * (a - b - value));
        let paired = || Ok(a.replicates(metric)?.into_iter().zip(b.replicates(metric)?).map(gap).collect());
        match paired().and_then(Replicates::new) {
            Ok(mut replicates) => {
                let (lower, upper) = replicates.percentile(rules.level);
                let possible = |end: f64| end.clamp(least - most, most - least);
                self.set_interval(method, Ok((possible(lower), possible(upper))));
                if self.can_be_tested() {
                    self.set_test(method, replicates.p_value());
                }
                if let Some(caveat) = replicates.caveat(rules.level) {
                    self.remark(caveat);
                }
            }
            Err(reason) => self.set_interval(method, Err(reason)),
        }
    }

    fn delong(&mut self, sides: [(Task, &Summary); 2], rules: &Rules) {
        let [a, b] = sides.map(|(task, summary)| {
            Placements::new(&Ranking::new(task).runs, &summary.tally, summary.full.auroc, task.patient_count)
        });
        let (first, second) = (sides[0].1, sides[1].1);
        let (value, error) = (first.full.auroc - second.full.auroc, a.minus(&b).standard_error(&first.tally));
        let freedom = first.tally.uneven_freedom();
        let (method, critical) = match freedom {
            Some(freedom) => (TestMethod::Jackknife, student_for_normal(rules.z, freedom)),
            None if first.tally.is_clustered() => (TestMethod::Obuchowski, rules.z),
            None => (TestMethod::Delong, rules.z),
        };
        self.set_interval(
            method,
            Ok(((value - critical * error).max(-1.0), (value + critical * error).min(1.0))),
        );
        if self.can_be_tested() {
            let z = if value == 0.0 { 0.0 } else { value / error };
            self.statistic = Some(z);
            let p = freedom.map_or_else(|| normal_tails(z), |freedom| student_tails(z, freedom));
            self.set_test(method, p.max(f64::MIN_POSITIVE));
        }
        if [first, second].iter().any(|summary| [0.0, 1.0].contains(&summary.full.auroc)) {
            self.remark(Note::PerfectAuroc);
        }
    }

    fn sign_flip(&mut self, [(a, summary), (b, _)]: [(Task, &Summary); 2], right: fn(Cells) -> u32) {
        let pairs = cells_by_patient(a).into_iter().zip(cells_by_patient(b));
        let differences: Vec<i32> = pairs.map(|(a, b)| right(a) as i32 - right(b) as i32).collect();
        let method = if summary.tally.is_clustered() { TestMethod::SignFlip } else { TestMethod::Mcnemar };
        self.set_test(method, sign_flip_p(&differences));
    }
}

/// For a metric that counts right answers over a denominator fixed by the truth, those answers.
fn right_answers(metric: Metric) -> Option<fn(Cells) -> u32> {
    match metric {
        Metric::Sensitivity | Metric::MissesPer1000 | Metric::Tp | Metric::Fn => Some(|[_, _, _, tp]| tp),
        Metric::Specificity | Metric::FalseAlarmsPer1000 | Metric::Tn | Metric::Fp => {
            Some(|[tn, _, _, _]| tn)
        }
        Metric::Accuracy => Some(|[tn, _, _, tp]| tn + tp),
        _ => None,
    }
}

/// Calls `visit` with the task that a summary was made of.
fn with_task(sample: &Sample, summary: &Summary, settings: &StatsSettings, visit: impl FnOnce(Task)) {
    match summary.source {
        Source::Class(class) => visit(Task::new(sample, slice::from_ref(&sample.classes[class]))),
        Source::Pooled => visit(Task::new(sample, &settings.together(sample).classes)),
        Source::TopLabel => {
            if let Ok(top) = TopLabel::new(&settings.together(sample), None) {
                visit(Task::new(sample, &[top.model()]));
            }
        }
    }
}

/// Whether two summaries are of the same cases with the same truth.
fn same_cases(
    (a, first): (&Sample, &Summary),
    (b, second): (&Sample, &Summary),
    settings: &StatsSettings,
) -> bool {
    match (first.source, second.source) {
        (Source::Class(own), Source::Class(other)) => a.classes[own].truth == b.classes[other].truth,
        (own, other) => {
            let [a, b] = [a, b].map(|sample| settings.together(sample));
            own == other && a.classes.iter().map(|c| c.truth).eq(b.classes.iter().map(|c| c.truth))
        }
    }
}

/// Model `a` minus model `b`, each analysed on the same patients with the same settings. `None` when the
/// metric does not apply.
pub fn compare(
    a: (&Sample, &Analysis),
    b: (&Sample, &Analysis),
    scope: Scope,
    metric: Metric,
    settings: &StatsSettings,
) -> Option<Difference> {
    let (first, second) = (a.1.quantity(scope, metric)?, b.1.quantity(scope, metric)?);
    let mut difference = match Difference::between(&first, &second) {
        Ok(difference) => difference,
        Err(reason) => return Some(Difference::undefined(reason)),
    };
    if a.1.is_weighted() && metric.unit() == MetricUnit::Count {
        return Some(Difference::untested(difference.value, Reason::CountsRead));
    }
    // The exact tests count cases, so with weights every difference is resampled.
    let paired = first.task(metric).zip(second.task(metric)).filter(|((own, _), _)| !own.is_weighted());
    let paired =
        paired.filter(|&((own, _), (other, _))| !own.small && same_cases((a.0, own), (b.0, other), settings));
    if !matches!(paired, Some(((_, Metric::Auroc), _))) {
        difference.bootstrap(&first, &second, metric, &a.1.rules);
    }
    if let Some(((own, task_metric), (other, _))) = paired.filter(|_| metric != Metric::TopLabelBaseline) {
        with_task(a.0, own, settings, |own_task| {
            with_task(b.0, other, settings, |other_task| {
                let sides = [(own_task, own), (other_task, other)];
                if let Some(right) = right_answers(task_metric) {
                    difference.sign_flip(sides, right);
                } else if task_metric == Metric::Auroc {
                    difference.delong(sides, &a.1.rules);
                }
            });
        });
    }
    Some(difference)
}

/// A subgroup minus the rest, both analysed on the same patients with the same settings. `None` when the
/// metric does not apply or is a count. Means are over the classes that both sides define.
pub fn contrast(subgroup: &Analysis, rest: &Analysis, scope: Scope, metric: Metric) -> Option<Difference> {
    let (mut first, mut second) = (subgroup.quantity(scope, metric)?, rest.quantity(scope, metric)?);
    if metric.unit() == MetricUnit::Count {
        return None;
    }
    if matches!(metric, Metric::Ece | Metric::TopLabelEce) {
        return Some(Difference::undefined(Reason::EceGrows));
    }
    let shared = match (&mut first, &mut second) {
        (Quantity::Mean(own), Quantity::Mean(other)) => own.keep_shared(other),
        _ => None,
    };
    let mut difference = match Difference::between(&first, &second) {
        Ok(difference) => difference,
        Err(reason) => return Some(Difference::undefined(reason)),
    };
    if let Some(count) = shared {
        difference.remark(Note::SharedClasses { count });
    }
    let own = subgroup.estimate_of(&first);
    let bracket = |estimate: &Estimate| Some(Bracket { value: estimate.value?, ends: estimate.ends()? });
    let is_resampled = || first.replicates(metric).is_ok_and(|values| !values.is_empty());
    let by_wilson = matches!(
        own.method,
        Some(IntervalMethod::Wilson | IntervalMethod::WilsonJackknife | IntervalMethod::WilsonMover)
            | Some(IntervalMethod::Posterior | IntervalMethod::PosteriorMover)
    );
    match bracket(&own).and_then(|own| Some((own, bracket(&rest.estimate_of(&second))?))) {
        // Resamples of 20 out of 20 never vary, whereas Wilson's interval knows that the next 20 could.
        Some((own, other)) if by_wilson || !is_resampled() => {
            difference.set_interval(TestMethod::Newcombe, Ok(own.minus(other)));
        }
        Some(_) => difference.bootstrap(&first, &second, metric, &subgroup.rules),
        None => difference.set_interval(TestMethod::Bootstrap, Err(Reason::OneHasNone)),
    }
    Some(difference)
}
