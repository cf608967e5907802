//! A model over time in the results CSV.

use cxr_stats::Estimate;
use cxr_stats::monitoring::{Limits, Watched};

use super::alarms::names;
use super::result::Monitoring;
use crate::export::RESULTS_HEADER;
use crate::export::rows::{Sheet, key_of};

/// Writes the rows of one period, or those of none.
struct Lines<'a> {
    sheet: &'a mut Sheet,
    monitoring: &'a Monitoring,
    subgroup: String,
}

impl Lines<'_> {
    fn add(
        &mut self,
        class: Option<usize>,
        key: &str,
        numbers: [Option<f64>; 4],
        method: Option<&str>,
        note: &str,
    ) {
        let (scope, class) = class.map_or(("macro", ""), |class| ("class", &self.monitoring.classes[class]));
        let [value, lower, upper, count] = numbers;
        let words = [&self.monitoring.model, &self.subgroup, scope, class, key];
        self.sheet.line(words, [value, lower, upper, count, None], method, &[note.to_owned()]);
    }

    fn plain(&mut self, class: Option<usize>, key: &str, value: Option<f64>, count: u32, note: &str) {
        self.add(class, key, [value, None, None, Some(count.into())], None, note);
    }

    fn estimate(&mut self, class: Option<usize>, key: &str, own: &Estimate) {
        let numbers = [own.value, own.lower, own.upper, Some(own.n.into())];
        self.add(
            class,
            key,
            numbers,
            own.method.map(|method| method.key()),
            own.note.as_deref().unwrap_or(""),
        );
    }

    fn chart(&mut self, Watched { measure, class, chart }: &Watched, at: usize) {
        let (point, key) = (chart.points[at], names(*measure).0);
        if point.value.is_none() {
            return;
        }
        self.plain(*class, &format!("{key}_charted"), point.value, point.patients, "");
        if let Some((lower, upper)) = point.limits {
            let numbers = [chart.centre, Some(lower), Some(upper), Some(point.patients.into())];
            let method = format!("{}_limits", key_of(&self.monitoring.limits));
            self.add(*class, &format!("{key}_expected"), numbers, Some(&method), "");
        }
        if point.cusum.is_some() {
            self.plain(*class, &format!("{key}_cusum"), point.cusum, point.patients, "");
        }
    }

    fn period(&mut self, at: usize) {
        let (all, period) = (self.monitoring, &self.monitoring.periods[at]);
        self.plain(None, "cases", Some(period.cases.into()), period.cases, "");
        if all.patients_known {
            let note = if period.patients.is_none() { all.status(at, None) } else { "" };
            self.plain(None, "patients", period.patients.map(f64::from), period.cases, note);
        }
        for class in [None].into_iter().chain((0..all.classes.len()).map(Some)) {
            self.plain(
                class,
                "alarm",
                Some(all.is_in_alarm(at, class).into()),
                period.cases,
                &all.alarm_note(at, class),
            );
            for figure in period.figures.iter().filter(|figure| figure.class == class) {
                self.estimate(class, &figure.key, &figure.estimate);
            }
            all.charts.iter().filter(|own| own.class == class).for_each(|own| self.chart(own, at));
        }
        for own in all.risk_charts.iter().filter(|own| own.highest[at].is_some()) {
            self.plain(Some(own.class), "risk_adjusted_cusum", own.highest[at], period.labelled, "");
        }
        for column in all.columns.iter().filter(|column| column.shares[at].0 > 0) {
            let (patients, shares) = &column.shares[at];
            for (level, share) in column.levels.iter().zip(shares) {
                let note = if share.is_none() { "hidden for a small group" } else { "" };
                self.plain(None, &format!("share:{}={level}", column.name), *share, *patients, note);
            }
        }
    }
}

impl Monitoring {
    pub(super) fn csv(&self) -> String {
        let mut sheet = Sheet::new(RESULTS_HEADER);
        let mut whole = Lines { sheet: &mut sheet, monitoring: self, subgroup: String::new() };
        if self.limits == Limits::Adjusted {
            let note = format!("at most, on any chart in {} periods without a change", self.horizon);
            whole.plain(
                None,
                "false_alarm_rate",
                Some(self.false_alarm),
                (self.charts.len() + self.columns.len()) as u32,
                &note,
            );
        }
        for Watched { measure, class, chart } in self.charts.iter().filter(|own| own.chart.centre.is_some()) {
            let periods =
                chart.points[self.baseline.clone()].iter().filter(|point| point.value.is_some()).count();
            whole.plain(
                *class,
                &format!("{}_sigma_z", names(*measure).0),
                Some(chart.sigma_z),
                periods as u32,
                "",
            );
        }
        for own in &self.risk_charts {
            let note = if own.run_length.is_none() { "the sum moves too slowly to tell" } else { "" };
            whole.add(
                Some(own.class),
                "risk_adjusted_run_length",
                [own.run_length, None, None, None],
                None,
                note,
            );
        }
        for (at, period) in self.periods.iter().enumerate() {
            Lines { sheet: &mut sheet, monitoring: self, subgroup: format!("period={}", period.name) }
                .period(at);
        }
        sheet.finish()
    }

    /// In what a period is in alarm, since when and with which group, or else why it is not judged.
    fn alarm_note(&self, at: usize, class: Option<usize>) -> String {
        match self.status(at, class) {
            "alarm" => {}
            "no alarm" => return String::new(),
            other => return other.to_owned(),
        }
        let words = |subject: String, is_higher: bool, since: usize| {
            format!(
                "{subject} {} since {}",
                if is_higher { "higher" } else { "lower" },
                self.periods[since].name
            )
        };
        let is_meant = |own: Option<usize>| class.is_none() || own == class;
        let mut notes = Vec::new();
        for (own, episode) in self
            .episodes()
            .into_iter()
            .filter(|(own, one)| is_meant(own.class) && (one.raised..=one.until).contains(&at))
        {
            let cause = episode.causes.first().map(|cause| format!(", with {}", self.group(cause)));
            notes.push(
                words(self.subject(own.measure, own.class.as_slice()), episode.is_higher, episode.since)
                    + &cause.unwrap_or_default(),
            );
        }
        notes.truncate(5);
        let risks = self.risk_charts.iter().filter(|own| is_meant(Some(own.class)) && own.is_raised(at));
        notes.extend(
            risks.map(|own| format!("risk-adjusted CUSUM for {} past its limit", self.classes[own.class])),
        );
        for column in self.columns.iter().filter(|_| class.is_none()) {
            for shift in column.shifts.iter().filter(|shift| (shift.raised..=shift.until).contains(&at)) {
                notes.push(words(
                    format!("share of {} \"{}\"", column.name, column.levels[shift.level]),
                    shift.is_higher,
                    shift.since,
                ));
            }
        }
        notes.join("; ")
    }
}
