//! Hiding a site's small counts, so that nothing else in its summary gives them back.
//!
//! A small count becomes the range from 0 to just below the minimum. The number of cases is known, so one large
//! count takes up the same range. Both follow from the sum of the two alone, so every value fits. Nothing else that
//! depends on the hidden count is given, except the AUROC in a band that several of its values fit.

use super::site::{Counts, Measured, Rule, SiteClass, Span, Withheld};

/// The values of each hidden count that must still fit once the AUROC is known.
const FITTING_VALUES: u32 = 3;
/// An AUROC beside hidden counts is given in hundredths, and a standard error in halves of those.
const AUROC_STEPS: f64 = 100.0;

/// All that an evaluation knows of one finding. Pairs are for the positive cases and the negative ones.
pub(super) struct Finding {
    pub name: String,
    pub rule: Rule,
    pub members: Vec<(String, Rule)>,
    /// Follows [`Counts::KEYS`].
    pub cells: Option<[u32; 4]>,
    pub sides: [u32; 2],
    pub patients: [u32; 2],
    /// Sensitivity and specificity, each with its design effect.
    pub shares: [Option<(Measured, f64)>; 2],
    /// Cautious design effects that do not depend on the model's calls.
    pub truth_effects: [f64; 2],
    pub auroc: Option<f64>,
    pub auroc_se: Option<f64>,
}

fn is_small(count: u32, minimum: u32) -> bool {
    count < minimum && minimum > 1
}

pub(super) fn hidden_if_small(count: u32, minimum: u32) -> Span<u32> {
    if is_small(count, minimum) { Span::Between { from: 0, to: minimum - 1 } } else { Span::Exact(count) }
}

/// Of findings that add up, and have a small count among them, only one keeps its counts: a combined one if there
/// is one, else the first.
pub(super) fn disclose(
    findings: &[Finding],
    minimum: u32,
    weighted: bool,
    exclusive: bool,
) -> Vec<SiteClass> {
    let plain = || findings.iter().filter(|finding| finding.members.is_empty());
    let positives: u64 = plain().map(|finding| u64::from(finding.sides[0])).sum();
    let is_one_label = exclusive || plain().any(|finding| finding.cases() == positives);
    let is_linked = |finding: &&Finding| {
        let is_member = |other: &Finding| other.members.iter().any(|member| member.0 == finding.name);
        let is_opposite = |other: &Finding| {
            other.name != finding.name && other.sides == [finding.sides[1], finding.sides[0]]
        };
        is_one_label
            || !finding.members.is_empty()
            || findings.iter().any(|other| is_member(other) || is_opposite(other))
    };
    let linked: Vec<&Finding> = findings.iter().filter(is_linked).collect();
    let has_small = linked.iter().any(|finding| finding.has_small(minimum));
    let leader = linked.iter().find(|finding| !finding.members.is_empty()).or(linked.first());
    let disclosed = |finding: &Finding| match leader.filter(|_| has_small && is_linked(&finding)) {
        Some(leader) if leader.name != finding.name => {
            let class = finding.without_counts(Withheld::Linked, minimum);
            // A finding that mirrors the leader would give away the leader's standard error.
            let mirrors =
                finding.auroc.zip(leader.auroc).is_some_and(|(own, other)| (own - other).abs() < 1e-9);
            if mirrors { SiteClass { auroc: None, auroc_se: None, ..class } } else { class }
        }
        _ if finding.has_small(minimum) => finding
            .in_ranges(minimum, weighted)
            .unwrap_or_else(|reason| finding.without_counts(reason, minimum)),
        _ => finding.in_full(),
    };
    findings.iter().map(disclosed).collect()
}

impl Finding {
    fn cases(&self) -> u64 {
        self.sides.iter().copied().map(u64::from).sum()
    }

    fn has_small(&self, minimum: u32) -> bool {
        self.cells.iter().flatten().chain(&self.patients).any(|&count| is_small(count, minimum))
    }

    fn named(&self) -> SiteClass {
        let (name, members) = (self.name.clone(), self.members.clone());
        SiteClass { name, rule: Some(self.rule), members, ..SiteClass::default() }
    }

    fn in_full(&self) -> SiteClass {
        let rounded = |value: f64, steps: f64| (value * steps).round() / steps;
        let [sensitivity, specificity] = self.shares.map(|share| {
            share.map(|(own, _)| Measured { estimate: rounded(own.estimate, 1e6), se: rounded(own.se, 1e6) })
        });
        let effect = |side: usize| self.shares[side].map_or(self.truth_effects[side], |share| share.1);
        SiteClass {
            counts: self.cells.map(|cells| Counts::of(cells.map(Span::Exact))),
            sides: Some(self.sides).filter(|sides| self.cells.is_none() && !sides.contains(&0)),
            design_effects: unless_one([0, 1].map(|side| rounded(effect(side), 1e3).max(1e-3))),
            sensitivity,
            specificity,
            auroc: self.auroc.map(|auroc| Span::Exact(rounded(auroc, 1e8))),
            auroc_se: self.auroc_se.map(|error| rounded(error, 1e8)),
            ..self.named()
        }
    }

    fn in_ranges(&self, minimum: u32, weighted: bool) -> Result<SiteClass, Withheld> {
        let cells = self.cells.ok_or(Withheld::FewPatients)?;
        let is_shown = |side: usize| cells[2 * side..][..2].iter().any(|&count| count >= minimum);
        if (0..2).any(|side| is_shown(side) && self.patients[side] < minimum) {
            return Err(Withheld::FewPatients);
        } else if self.rule == Rule::FittedHere {
            return Err(Withheld::FittedThreshold);
        } else if weighted {
            return Err(Withheld::Weighted);
        }
        let (spans, partner) = ranges(cells, minimum).ok_or(Withheld::SmallTable)?;
        let effect = |side: usize| match self.shares[side] {
            Some((_, effect)) if cells[2 * side..][..2].iter().all(|&count| count >= minimum) => effect,
            _ => self.truth_effects[side],
        };
        // The AUROC's own standard error would say how far down the misses lie, and so whether there are any.
        let auroc =
            self.auroc_band().filter(|band| (0..2).all(is_shown) && leaves_open(spans, partner, *band));
        Ok(SiteClass {
            counts: Some(Counts::of(spans)),
            design_effects: unless_one([0, 1].map(|side| coarse(effect(side)))),
            auroc,
            ..self.named()
        })
    }

    /// Without counts nothing says where the threshold lies on the curve, so the AUROC may have its standard error.
    fn without_counts(&self, reason: Withheld, minimum: u32) -> SiteClass {
        let error = self.auroc_se.filter(|_| self.patients.iter().all(|&count| count >= minimum));
        let (auroc, error) = self.auroc_band().zip(error).unzip();
        let auroc_se = error.map(|error| (error * 2.0 * AUROC_STEPS).ceil() / (2.0 * AUROC_STEPS));
        SiteClass { auroc, auroc_se, withheld: Some(reason), ..self.named() }
    }

    /// `None` also where the AUROC is only the mean of sensitivity and specificity, as with scores of two values.
    fn auroc_band(&self) -> Option<Span<f64>> {
        let mean: f64 = self.shares.iter().flatten().map(|share| share.0.estimate / 2.0).sum();
        let auroc = self.auroc.filter(|auroc| (auroc - mean).abs() > 1e-9)?;
        let step = (auroc * AUROC_STEPS).floor().min(AUROC_STEPS - 1.0);
        Some(Span::Between { from: step / AUROC_STEPS, to: (step + 1.0) / AUROC_STEPS })
    }
}

fn unless_one(effects: [f64; 2]) -> Option<[f64; 2]> {
    Some(effects).filter(|&effects| effects != [1.0; 2])
}

/// Rounded up to a quarter below 2, and else to a whole number.
fn coarse(effect: f64) -> f64 {
    let steps = if effect < 2.0 { 4.0 } else { 1.0 };
    ((effect - 1e-6) * steps).ceil().max(steps) / steps
}

/// The counts as they may be shown, and the place of the one that takes up the range of the small ones. That is the
/// first of tn, tp, fp and fn that is not small: choosing the largest would itself tell something.
fn ranges(cells: [u32; 4], minimum: u32) -> Option<([Span<u32>; 4], usize)> {
    let partner = [3, 0, 2, 1].into_iter().find(|&at| cells[at] >= minimum)?;
    let small = cells.iter().filter(|&&count| count < minimum);
    let to = small.clone().try_fold(cells[partner], |sum, &count| sum.checked_add(count))?;
    let from =
        to.checked_sub((minimum - 1).checked_mul(small.count() as u32)?).filter(|&from| from >= minimum)?;
    let mut spans = cells.map(|count| hidden_if_small(count, minimum));
    spans[partner] = Span::Between { from, to };
    Some((spans, partner))
}

/// Whether several values of each hidden count fit an AUROC in this band. The curve passes through the table's
/// point, so it encloses at least the rectangle below that point and at most all but the one above it.
fn leaves_open(spans: [Span<u32>; 4], partner: usize, band: Span<f64>) -> bool {
    let (least, most) = band.ends();
    let hidden: Vec<usize> = (0..4).filter(|&at| at != partner && spans[at].exact().is_none()).collect();
    let values = |at: usize| spans[at].ends().1 as u32 + 1;
    let fits = |chosen: &[(usize, u32)]| {
        let mut cells = spans.map(|span| span.ends().1);
        for &(at, value) in chosen {
            cells[at] = f64::from(value);
            cells[partner] -= f64::from(value);
        }
        let [tp, missed, fp, tn] = cells;
        let pairs = (tp + missed) * (fp + tn);
        // Both bounds are whole numbers of pairs, and ties make halves, so the band must hold one of those.
        let lowest = ((least * pairs * 2.0).floor() / 2.0 + 0.5).max(tp * tn);
        lowest < most * pairs && lowest <= pairs - missed * fp
    };
    hidden.iter().all(|&at| {
        let fitting = (0..values(at)).filter(|&value| match hidden.iter().find(|&&other| other != at) {
            Some(&other) => (0..values(other).min(1000)).any(|second| fits(&[(at, value), (other, second)])),
            None => fits(&[(at, value)]),
        });
        let needed = FITTING_VALUES.min(values(at)) as usize;
        fitting.take(needed).count() == needed
    })
}
