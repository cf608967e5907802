//! Alarms in words: since when, in what, and what accounts for each.

use cxr_stats::Metric;
use cxr_stats::monitoring::{Cause, CauseKind, Episode, Measure, Watched};

use super::result::{MixColumn, MixShift, Monitoring, RiskChart};
use crate::present::number::{NumberStyle, count, listed, listed_some};

/// A measure's key in the results CSV, and its name.
pub(super) fn names(measure: Measure) -> (&'static str, &'static str) {
    match measure {
        Measure::FailureRate => ("failure_rate", "failure rate"),
        Measure::BlankRate => ("blank_rate", "share of blank scores"),
        Measure::Sensitivity => ("sensitivity", "sensitivity"),
        Measure::Specificity => ("specificity", "specificity"),
        Measure::FlaggedShare => ("flagged_share", "share flagged"),
        Measure::ScorePercentile => ("score_percentile", "score level"),
        Measure::PositivePercentile => ("positive_score_percentile", "score level of positive cases"),
        Measure::ScoreSpread => ("score_spread", "spread of scores"),
        Measure::Mix { .. } => ("share", "share"),
    }
}

pub(super) fn percent(share: f64) -> String {
    NumberStyle::of(Metric::FlaggedShare, false).number(share)
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// An episode with its chart.
pub(super) type Raised<'a> = (&'a Watched, &'a Episode);

/// Whether an episode is part of the change that leads a group: within its time, and of one of its classes or
/// with the same start and cause.
fn belongs((own, episode): Raised, group: &[Raised]) -> bool {
    let (lead, first) = group[0];
    let cause = |episode: &Episode| episode.causes.first().map(|cause| (cause.column, cause.level));
    let is_of_class = group.iter().any(|other| other.0.class == own.class);
    let is_twin = episode.since.abs_diff(first.since) <= 1 && cause(episode) == cause(first);
    (first.since..=first.until).contains(&episode.until)
        && own.class.is_some() == lead.class.is_some()
        && (is_of_class || is_twin)
}

/// An alarm as a sentence or two.
pub(super) struct Finding {
    pub until: usize,
    pub text: String,
}

impl Monitoring {
    /// Every episode, the furthest from its baseline first.
    pub(super) fn episodes(&self) -> Vec<Raised<'_>> {
        let mut all: Vec<Raised> =
            self.charts.iter().flat_map(|own| own.chart.episodes.iter().map(move |one| (own, one))).collect();
        all.sort_by(|a, b| b.1.distance.abs().total_cmp(&a.1.distance.abs()));
        all
    }

    /// Such as "share flagged for Effusion".
    pub(super) fn subject(&self, measure: Measure, classes: &[usize]) -> String {
        let classes: Vec<String> = classes.iter().map(|&class| self.classes[class].clone()).collect();
        match &classes[..] {
            [events] if self.is_counts => format!("share of {events}"),
            [] => names(measure).1.to_owned(),
            [only] if self.classes.len() == 1 && only == "positive" => names(measure).1.to_owned(),
            _ => {
                format!("{} for {}", names(measure).1, listed_some(&classes, classes.len(), "other classes"))
            }
        }
    }

    /// One change shows on several charts of a class and in several classes, and is said once.
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut groups: Vec<Vec<Raised>> = Vec::new();
        for raised in self.episodes() {
            match groups.iter_mut().find(|group| belongs(raised, group)) {
                Some(group) => group.push(raised),
                None => groups.push(vec![raised]),
            }
        }
        let of_group = |group: &Vec<Raised>| Finding { until: group[0].1.until, text: self.change(group) };
        let mut findings: Vec<Finding> = groups.iter().map(of_group).collect();
        findings.extend(self.risk_charts.iter().filter_map(|own| self.risk_finding(own)));
        for column in &self.columns {
            // Where one share rises others fall, which says nothing more.
            let explains = |fall: &MixShift, rise: &MixShift| {
                rise.is_higher && rise.since <= fall.until && fall.until <= rise.until
            };
            let said = column
                .shifts
                .iter()
                .filter(|own| own.is_higher || !column.shifts.iter().any(|other| explains(own, other)));
            findings.extend(
                said.map(|shift| Finding { until: shift.until, text: self.mix_change(column, shift) }),
            );
        }
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.until));
        findings
    }

    /// Why `--check` should fail, if it should.
    pub(super) fn alarm(&self, latest_only: bool) -> Option<String> {
        let mut findings = self.findings();
        findings.retain(|finding| !latest_only || Some(finding.until) == self.latest());
        let more = if findings.len() > 1 {
            format!(" The results list {} more.", findings.len() - 1)
        } else {
            String::new()
        };
        Some(format!("Alarm. {}{more}", findings.first()?.text))
    }

    /// How a sentence on some periods starts, and its verb.
    fn when(&self, since: usize, until: usize) -> (String, &'static str) {
        let word = if self.period.is_none() { "period " } else { "" };
        match (since == until, Some(until) == self.latest()) {
            (_, true) => (format!("Since {word}{}", self.periods[since].name), "has been"),
            (true, false) => (format!("In {word}{}", self.span(since, until)), "was"),
            (false, false) => (format!("From {word}{}", self.span(since, until)), "was"),
        }
    }

    fn change(&self, group: &[Raised]) -> String {
        let (own, episode) = group[0];
        let is_alike =
            |other: &&Raised| other.0.measure == own.measure && other.1.is_higher == episode.is_higher;
        let has = |class: &usize, test: &dyn Fn(&&Raised) -> bool| {
            group.iter().filter(test).any(|other| other.0.class == Some(*class))
        };
        let (classes, further): (Vec<usize>, Vec<usize>) = (0..self.classes.len())
            .filter(|class| has(class, &|_| true))
            .partition(|class| has(class, &is_alike));
        let ((when, verb), side) =
            (self.when(episode.since, episode.until), if episode.is_higher { "higher" } else { "lower" });
        let example =
            own.class.filter(|_| classes.len() > 1).map(|class| format!("for {}, ", self.classes[class]));
        let scale = match own.measure {
            Measure::ScorePercentile | Measure::PositivePercentile => "a mean percentile of ",
            _ => "",
        };
        let mut text = format!(
            "{when}, the {} {verb} {side} than in the baseline: {}{scale}{} against {}.",
            self.subject(own.measure, &classes),
            example.unwrap_or_default(),
            percent(episode.level),
            percent(own.chart.centre.unwrap_or_default())
        );
        let mut others: Vec<Measure> =
            group.iter().filter(|other| !is_alike(other)).map(|other| other.0.measure).collect();
        others.sort();
        others.dedup();
        if !others.is_empty() {
            let others: Vec<&str> = others.iter().map(|&other| names(other).1).collect();
            let further: Vec<String> = further.iter().map(|&class| self.classes[class].clone()).collect();
            let also = (!further.is_empty())
                .then(|| format!(", also for {}", listed_some(&further, further.len(), "other classes")));
            text += &format!(" With it came changes in the {}{}.", listed(&others), also.unwrap_or_default());
        }
        match &episode.causes[..] {
            [] if self.columns.is_empty() => {}
            [] => {
                let columns: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
                text += &format!(" No one value of {} accounts for it.", columns.join(" or "));
            }
            [best, others @ ..] => {
                text += &format!(" {}", self.cause(best));
                if !others.is_empty() {
                    text += &format!(
                        " So could {}.",
                        others.iter().map(|other| self.group(other)).collect::<Vec<_>>().join(" or ")
                    );
                }
            }
        }
        text
    }

    /// Such as `scanner "Room C"`.
    pub(super) fn group(&self, cause: &Cause) -> String {
        let column = &self.columns[cause.column];
        format!("{} \"{}\"", column.name, column.levels[cause.level])
    }

    fn cause(&self, cause: &Cause) -> String {
        let (group, [before, during]) = (self.group(cause), cause.shares.map(percent));
        let share = format!("its share of patients went from {before} to {during}");
        match (cause.kind, cause.without) {
            (CauseKind::Group, Some(without)) => format!(
                "The cases of {group} account for it: {} there, and {} in the others.",
                percent(cause.within),
                percent(without)
            ),
            (CauseKind::Group, None) => format!("The cases of {group} account for it."),
            (CauseKind::Mix, _) => {
                format!("More cases of {group} account for it: they are much as before, but {share}.")
            }
            (CauseKind::Replacement, _) => {
                format!("It came with {group}, which may account for it: {share}.")
            }
        }
    }

    fn mix_change(&self, column: &MixColumn, shift: &MixShift) -> String {
        let ((when, verb), side) =
            (self.when(shift.since, shift.until), if shift.is_higher { "higher" } else { "lower" });
        let shares =
            shift.shares.map(|[before, during]| format!(": {} against {}", percent(during), percent(before)));
        format!(
            "{when}, the share of patients with {} \"{}\" {verb} {side} than in the baseline{}.",
            column.name,
            column.levels[shift.level],
            shares.unwrap_or_default()
        )
    }

    fn risk_finding(&self, own: &RiskChart) -> Option<Finding> {
        let raised = || (0..self.periods.len()).filter(|&at| own.is_raised(at));
        let text = format!(
            "In {}, after {} labelled cases, the risk-adjusted CUSUM for {} passed its limit of {}: the finding was {} than the model said.",
            self.periods[raised().next()?].name,
            count(own.passed_at?),
            self.classes[own.class],
            own.limit,
            if own.odds_ratio > 1.0 { "commoner" } else { "rarer" }
        );
        Some(Finding { until: raised().next_back()?, text })
    }
}
