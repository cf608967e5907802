//! Sorting a population into strata by its cheap labels and the model's calls.

use std::collections::BTreeMap;
use std::ops::Range;

use cxr_cohort::Cohort;
use cxr_cohort::drawn::FAILED_STRATUM;
use cxr_stats::sampling::Frame;

use crate::names::position;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::scoring::models::{Run, gather};

/// The chance of a finding that is expected with a positive cheap label, with a negative one, and with none.
const EXPECTED: [f64; 3] = [0.5, 0.03, 0.15];

/// The correlation that is expected between a patient's cases.
const CORRELATION: f64 = 0.3;

/// Strata are as fine as leaves each this many patients, for this share of the readings.
const FEWEST_PATIENTS: f64 = 5.0;
const AFFORDABLE: f64 = 0.6;

/// From this many cases, a patient with a positive label is drawn apart from those with fewer.
const MANY_CASES: usize = 6;

/// How fine the strata are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    /// Each finding's label by its call.
    Findings,
    /// Any finding's label by the call.
    LabelAndCall,
    Label,
    Call,
    /// Only failed studies stand apart.
    None,
}

/// A stratum, with the cases of each of its patients.
pub(super) struct Stratum {
    pub name: String,
    pub units: Vec<Range<usize>>,
    pub frame: Frame,
}

impl Stratum {
    pub fn cases(&self) -> u32 {
        self.frame.sizes.iter().sum()
    }
}

/// The first model's scores, with its calls as the protocol's thresholds make them.
pub(super) fn first_run(cohort: &mut Cohort, protocol: &Protocol) -> Result<Run, Refusal> {
    let mut sets = std::mem::take(&mut cohort.predictions);
    sets.sort_by_key(|set| position(&set.model, &protocol.reading.score_columns));
    sets.truncate(1);
    let mut own = protocol.clone();
    own.comparison.ensemble = false;
    own.decisions.model_thresholds.retain(|name, _| position(name, &[sets[0].model.clone()]).is_some());
    own.decisions.class_thresholds.retain(|name, _| !protocol.decide.any.contains_key(name));
    Ok(gather(sets, &cohort.classes, &own)?.swap_remove(0).runs.swap_remove(0))
}

/// Whether any of these classes is called. `None` if one of them has no calls.
pub(super) fn is_flagged(run: &Run, classes: &[usize], case: usize) -> Option<bool> {
    let mut predicted = classes.iter().filter_map(|&class| run.classes[class].as_ref());
    predicted.try_fold(false, |any, scores| Some(any | scores.decision()?[case]))
}

/// The cases that a sample is drawn from.
pub(super) struct Population<'a> {
    pub cohort: &'a Cohort,
    pub run: &'a Run,
    /// The findings that matter, the one with the fewest positive labels first.
    pub findings: Vec<usize>,
    /// The cases of each patient, or each case alone.
    pub units: Vec<Range<usize>>,
}

impl Population<'_> {
    /// The strata of the first of these details that `size` readings can pay for, or else of the last.
    pub fn stratify(&self, details: &[Detail], size: u32) -> (Detail, Vec<Stratum>) {
        let least =
            |own: &Stratum| f64::from(own.cases()) * (FEWEST_PATIENTS / own.units.len() as f64).min(1.0);
        let is_affordable =
            |strata: &Vec<Stratum>| strata.iter().map(least).sum::<f64>() <= AFFORDABLE * f64::from(size);
        let detail = details[0];
        let bands = [(detail != Detail::None).then_some(MANY_CASES), None].into_iter();
        match bands.map(|many| self.strata(detail, many)).find(is_affordable) {
            Some(strata) => (detail, strata),
            None if details.len() == 1 => (detail, self.strata(detail, None)),
            None => self.stratify(&details[1..], size),
        }
    }

    /// Patients with `many` cases or more get strata of their own, if there are enough of them to draw from.
    fn strata(&self, detail: Detail, many: Option<usize>) -> Vec<Stratum> {
        let keys: Vec<Key> = (0..self.cohort.ids.len()).map(|case| self.key(case, detail)).collect();
        // Each kind of positive label's cases that were not flagged, and those that were.
        let mut usual: BTreeMap<Option<usize>, [usize; 2]> = BTreeMap::new();
        for &key in &keys {
            if let Key::Positive(rank, Some(is_flagged)) = key {
                usual.entry(rank).or_default()[usize::from(is_flagged)] += 1;
            }
        }
        let mut by_key: BTreeMap<Key, Vec<Range<usize>>> = BTreeMap::new();
        for unit in &self.units {
            let own = &keys[unit.clone()];
            let key = match own.iter().copied().min().unwrap_or(Key::All) {
                // A patient with many positive cases has some of each kind, so what counts is whether more were missed than usual.
                Key::Positive(rank, Some(false)) => {
                    let count = |call| {
                        own.iter().filter(|&&key| key == Key::Positive(rank, Some(call))).count() as u64
                    };
                    let [missed, found] = usual[&rank].map(|cases| cases as u64);
                    Key::Positive(rank, Some(count(false) * found < count(true) * missed))
                }
                key => key,
            };
            by_key.entry(key).or_default().push(unit.clone());
        }
        let mut units = Vec::new();
        for (key, all) in by_key {
            let (large, small): (Vec<_>, Vec<_>) =
                all.iter().cloned().partition(|unit| many.is_some_and(|many| unit.len() >= many));
            if large.len().min(small.len()) >= 2 * FEWEST_PATIENTS as usize
                && matches!(key, Key::Positive(..))
            {
                units.push((format!("{}, many cases", self.name(key)), large));
                units.push((format!("{}, few cases", self.name(key)), small));
            } else {
                units.push((self.name(key), all));
            }
        }
        let cases = 0..self.cohort.ids.len();
        let positives: Vec<f64> = self
            .findings
            .iter()
            .map(|&class| cases.clone().map(|case| self.chance(class, case, detail)).sum())
            .collect();
        let stratum = |(name, units): (String, Vec<Range<usize>>)| {
            // The variance of a patient's positives, over the square of all that the finding is expected to have.
            let variance = |unit: &Range<usize>| -> f64 {
                let of_class = |(&class, positives): (&usize, &f64)| {
                    let each =
                        unit.clone().map(|case| self.chance(class, case, detail)).map(|p| p * (1.0 - p));
                    let (alone, together) =
                        each.fold((0.0, 0.0), |(a, b), own: f64| (a + own, b + own.sqrt()));
                    ((1.0 - CORRELATION) * alone + CORRELATION * together * together)
                        / (positives * positives)
                };
                self.findings.iter().zip(&positives).map(of_class).sum()
            };
            let spread = (units.iter().map(variance).sum::<f64>() / units.len() as f64).sqrt();
            let sizes = units.iter().map(|unit| unit.len() as u32).collect();
            Stratum { name, units, frame: Frame { sizes, spread } }
        };
        units.into_iter().map(stratum).collect()
    }

    fn chance(&self, class: usize, case: usize, detail: Detail) -> f64 {
        let hint = match detail {
            Detail::None => None,
            Detail::Call => {
                is_flagged(self.run, &[class], case).filter(|_| self.run.failures[case].is_none())
            }
            _ => self.cohort.truth[class][case],
        };
        EXPECTED[hint.map_or(2, |is_positive| usize::from(!is_positive))]
    }

    fn key(&self, case: usize, detail: Detail) -> Key {
        let label = |class: usize| self.cohort.truth[class][case];
        let call =
            |classes: &[usize]| is_flagged(self.run, classes, case).filter(|_| detail != Detail::Label);
        let mut positives =
            self.findings.iter().enumerate().filter(|&(_, &class)| label(class) == Some(true));
        let cleared = call(&self.findings).map(|is_flagged| !is_flagged);
        match (detail, positives.clone().next()) {
            _ if self.run.failures[case].is_some() => Key::Failed,
            (Detail::None, _) => Key::All,
            (Detail::Call, _) => Key::Call(cleared),
            (Detail::Findings, Some((rank, &class))) => Key::Positive(Some(rank), call(&[class])),
            (_, Some(_)) => {
                Key::Positive(None, positives.try_fold(true, |all, (_, &class)| Some(all & call(&[class])?)))
            }
            _ if self.findings.iter().all(|&class| label(class).is_none()) => Key::Unlabelled(cleared),
            _ => Key::Negative(cleared),
        }
    }

    fn name(&self, key: Key) -> String {
        let (label, is_flagged) = match key {
            Key::Failed => (FAILED_STRATUM.into(), None),
            Key::Positive(Some(rank), call) => {
                (format!("{} label positive", self.cohort.classes[self.findings[rank]]), call)
            }
            Key::Positive(None, call) => ("label positive".into(), call),
            Key::Unlabelled(cleared) => ("no label".into(), cleared.map(|cleared| !cleared)),
            Key::Negative(cleared) => ("label negative".into(), cleared.map(|cleared| !cleared)),
            Key::Call(cleared) => {
                (if cleared == Some(false) { "flagged" } else { "not flagged" }.into(), None)
            }
            Key::All => ("processed".into(), None),
        };
        label + is_flagged.map_or("", |is_flagged| if is_flagged { ", flagged" } else { ", not flagged" })
    }
}

/// A case's stratum. A patient has the first of their cases', so likely errors come before likely right calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Failed,
    /// The finding's place among those that matter, and whether it is flagged.
    Positive(Option<usize>, Option<bool>),
    /// These three say whether the case is cleared.
    Unlabelled(Option<bool>),
    Negative(Option<bool>),
    Call(Option<bool>),
    All,
}
