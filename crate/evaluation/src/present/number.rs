//! Numbers as people read them.

use cxr_stats::{Difference, Estimate, Metric, MetricBasis, MetricUnit};

/// A whole number with thousands separated: 22,433.
pub(crate) fn count(n: impl Into<u64>) -> String {
    let digits = n.into().to_string();
    let mut text = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 case" or "2 cases".
pub(crate) fn counted(n: impl Into<u64>, one: &str, many: &str) -> String {
    let n = n.into();
    format!("{} {}", count(n), if n == 1 { one } else { many })
}

/// "a", "a and b", "a, b and c".
pub(crate) fn listed<S: AsRef<str>>(items: &[S]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} and {last}", before.join(", ")),
        _ => items.concat(),
    }
}

/// The first few of `all` things, of which `items` may themselves be only some: "a, b and 3 others".
pub(crate) fn listed_some(items: &[String], all: usize, others: &str) -> String {
    const MOST: usize = 8;
    let named = if items.len() > MOST + 1 { MOST } else { items.len() };
    let rest = (all > named).then(|| format!("{} {others}", all - named));
    listed(&items[..named].iter().cloned().chain(rest).collect::<Vec<_>>())
}

/// A stated fraction with no needless digits: 95%, 2.5%.
pub(crate) fn stated_percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1e8).round() / 1e6)
}

/// A threshold, which may be far smaller than a thousandth.
pub fn threshold(value: f64) -> String {
    let short = value.to_string();
    if short.len() <= 7 {
        return short;
    }
    let nearest_end = value.abs().min((1.0 - value).abs());
    let decimals = (3.0 - libm::floor(libm::log10(nearest_end))).clamp(3.0, 16.0);
    fixed(value, decimals as usize)
}

pub(crate) fn p_value(p: Option<f64>) -> String {
    match p {
        Some(p) if p < 0.001 => "<0.001".into(),
        Some(p) => fixed(p, 3),
        None => "none".into(),
    }
}

/// "p = 0.020" or "p < 0.001".
pub(crate) fn p_equals(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {}", p_value(Some(p))) }
}

/// Rounds halves away from zero, as papers do: 96.25 is 96.3. The nudge undoes binary representation error.
fn fixed(value: f64, decimals: usize) -> String {
    let scale = libm::pow(10.0, decimals as f64);
    let rounded = (value * scale * (1.0 + 4.0 * f64::EPSILON)).round() / scale;
    format!("{:.decimals$}", rounded + 0.0)
}

/// How one metric's numbers are written.
#[derive(Clone, Copy)]
pub struct NumberStyle {
    unit: MetricUnit,
    percent: bool,
    decimals: usize,
    complement: bool,
}

impl NumberStyle {
    /// `indices_in_percent` is [`ReportPlan::percent`](crate::ReportPlan).
    pub fn of(metric: Metric, indices_in_percent: bool) -> Self {
        let unit = metric.unit();
        let percent = unit == MetricUnit::Fraction
            || (indices_in_percent
                && unit == MetricUnit::Index
                && metric.bounds() == (0.0, 1.0)
                && metric.basis() != MetricBasis::Probabilities);
        let decimals = match unit {
            _ if percent => 1,
            MetricUnit::Index => 3,
            MetricUnit::Ratio => 2,
            _ => 1,
        };
        Self { unit, percent, decimals, complement: false }
    }

    /// Whether values are written as percentages, and so differences as points.
    pub fn is_percent(self) -> bool {
        self.percent
    }

    /// Writes one minus each value.
    pub fn complemented(self, complement: bool) -> Self {
        Self { complement, ..self }
    }

    /// Adds decimals until no number of the estimate reads as the target without being it.
    pub fn apart_from(mut self, target: f64, estimate: &Estimate) -> Self {
        let numbers = [estimate.value, estimate.lower, estimate.upper];
        let confused = |style: Self| {
            numbers.iter().flatten().any(|&x| x != target && style.bare(x) == style.bare(target))
        };
        while self.decimals < 6 && confused(self) {
            self.decimals += 1;
        }
        self
    }

    /// Adds decimals until no number of an estimate with an interval rounds onto 0 or 1, and its ends differ.
    fn fine_enough(mut self, estimate: &Estimate) -> Self {
        let (Some(value), Some(lower), Some(upper)) = (estimate.value, estimate.lower, estimate.upper) else {
            return self;
        };
        let most = self.decimals + 4;
        let is_coarse = |style: Self| {
            [value, lower, upper].iter().any(|&x| style.rounds_onto_end(x).is_some())
                || style.bare(lower) == style.bare(upper)
        };
        while self.decimals < most && is_coarse(self) {
            self.decimals += 1;
        }
        self
    }

    /// Whether a value would read as 1, or else as 0, without being it.
    fn rounds_onto_end(self, value: f64) -> Option<bool> {
        let value = if self.complement { 1.0 - value } else { value };
        let reads_as =
            |end: f64| fixed(self.scaled(value), self.decimals) == fixed(self.scaled(end), self.decimals);
        let bounded = matches!(self.unit, MetricUnit::Fraction | MetricUnit::Index);
        (bounded && value < 1.0 && reads_as(1.0))
            .then_some(true)
            .or((value > 0.0 && reads_as(0.0)).then_some(false))
    }

    fn scaled(self, value: f64) -> f64 {
        if self.percent { value * 100.0 } else { value }
    }

    fn sign(self) -> &'static str {
        if self.percent { "%" } else { "" }
    }

    /// Never rounds a value onto 0 or 1: "100.0%" means that there was no error at all.
    fn bare(self, value: f64) -> String {
        let (end, value) = (self.rounds_onto_end(value), if self.complement { 1.0 - value } else { value });
        let step = libm::pow(10.0, -(self.decimals as f64));
        match end {
            _ if self.unit == MetricUnit::Count && value.fract() == 0.0 => count(value as u64),
            Some(true) => format!(">{}", fixed(self.scaled(1.0) - step, self.decimals)),
            Some(false) => format!("<{}", fixed(step, self.decimals)),
            None => fixed(self.scaled(value), self.decimals),
        }
    }

    pub fn number(self, value: f64) -> String {
        self.bare(value) + self.sign()
    }

    /// A value that the user stated, with no needless digits.
    pub fn stated(self, value: f64) -> String {
        if self.percent { stated_percent(value) } else { value.to_string() }
    }

    pub fn value(self, estimate: &Estimate) -> String {
        estimate.value.map_or_else(|| "undefined".into(), |value| self.fine_enough(estimate).number(value))
    }

    /// "91.7 to 97.6%".
    pub fn range(self, lower: f64, upper: f64) -> String {
        let (from, to) = if self.complement { (upper, lower) } else { (lower, upper) };
        format!("{} to {}", self.bare(from), self.number(to))
    }

    pub fn interval(self, estimate: &Estimate) -> Option<String> {
        Some(self.fine_enough(estimate).range(estimate.lower?, estimate.upper?))
    }

    /// "95.5% (91.7 to 97.6%)".
    pub fn estimate(self, estimate: &Estimate) -> String {
        self.value(estimate) + &self.interval(estimate).map(|ends| format!(" ({ends})")).unwrap_or_default()
    }

    /// "95.5%, plausibly 91.7 to 97.6%".
    pub fn plausibly(self, estimate: &Estimate) -> String {
        self.value(estimate)
            + &self.interval(estimate).map(|ends| format!(", plausibly {ends}")).unwrap_or_default()
    }

    /// A standard deviation or other distance: percentages differ by points.
    pub fn distance(self, value: f64) -> String {
        fixed(self.scaled(value), self.decimals) + if self.percent { " points" } else { "" }
    }

    /// "+1.5 points" and "-0.3 to +3.2".
    pub fn difference(self, difference: &Difference) -> (String, Option<String>) {
        let plus = |value: f64| if value > 0.0 { "+" } else { "" };
        let signed = |value: f64| format!("{}{}", plus(value), fixed(self.scaled(value), self.decimals));
        let Some(value) = difference.value else { return ("undefined".into(), None) };
        let ends = difference.lower.zip(difference.upper);
        let interval = ends.map(|(lower, upper)| format!("{} to {}", signed(lower), signed(upper)));
        (format!("{}{}", plus(value), self.distance(value)), interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_papers_print_them() {
        for (name, metric, value, expected) in [
            ("COVID-Net's accuracy", Metric::Accuracy, 385.0 / 400.0, "96.3%"),
            ("nearly perfect", Metric::Specificity, 0.9999, ">99.9%"),
            ("perfect", Metric::Specificity, 1.0, "100.0%"),
            ("rare", Metric::Prevalence, 0.0001, "<0.1%"),
            ("no negative zero", Metric::Mcc, -0.0001, "0.000"),
            ("count", Metric::Tp, 1234567.0, "1,234,567"),
            ("mean count", Metric::Tp, 193.4, "193.4"),
        ] {
            assert_eq!(NumberStyle::of(metric, false).number(value), expected, "{name}");
        }
    }

    #[test]
    fn an_interval_gets_the_digits_that_it_needs() {
        for (metric, [value, lower, upper], expected) in [
            (Metric::Specificity, [0.9998, 0.9995, 0.99993], "99.98% (99.95 to 99.99%)"),
            (Metric::NetBenefit, [0.0002, -0.0001, 0.0004], "0.0002 (-0.0001 to 0.0004)"),
            (Metric::Specificity, [1.0, 0.9, 1.0], "100.0% (90.0 to 100.0%)"),
        ] {
            let estimate = Estimate {
                value: Some(value),
                lower: Some(lower),
                upper: Some(upper),
                ..Estimate::default()
            };
            assert_eq!(NumberStyle::of(metric, false).estimate(&estimate), expected);
        }
    }

    #[test]
    fn a_near_miss_does_not_read_as_the_target() {
        let estimate = Estimate { value: Some(0.9496), ..Estimate::default() };
        let style = NumberStyle::of(Metric::Sensitivity, false).apart_from(0.95, &estimate);
        assert_eq!(style.value(&estimate), "94.96%");
    }

    #[test]
    fn a_complement_swaps_the_ends() {
        assert_eq!(
            NumberStyle::of(Metric::Ece, false).complemented(true).range(0.01, 0.03),
            "0.970 to 0.990"
        );
    }
}
