//! A model over time, as a document.

use cxr_stats::monitoring::{LONGEST_RUN, Limits};

use super::result::Monitoring;
use crate::present::document::{Block, Document, Section};
use crate::present::number::{count, counted, stated_percent, threshold};
use crate::protocol::Protocol;
use crate::results::DecisionRule;

const MOST_FINDINGS: usize = 10;

impl Monitoring {
    pub(super) fn document(&self, protocol: &Protocol) -> Document {
        let mut charts = Section::new("charts", "Control charts");
        charts.drawings(self.figures());
        let mut alarms = Section::new("alarms", "Every alarm");
        alarms.tables([self.alarm_table()]);
        let mut periods = Section::new("periods", format!("By {}", self.word()));
        periods.tables([self.period_table()].into_iter().chain(self.class_tables()));
        let mut mix = Section::new("mix", "Case mix");
        mix.tables(self.columns.iter().map(|column| self.mix_table(column)));
        let mut truth = Section::new("truth", "Against the truth");
        truth.tables(self.truth_tables(protocol));
        let mut methods = Section::new("methods", "Methods");
        methods.paragraphs(self.methods());
        let digests = self.inputs.iter().map(|input| format!("{}: SHA-256 {}", input.role, input.sha256));
        methods.blocks.push(Block::List { items: digests.collect() });

        let sections = [self.summary(), charts, alarms, periods, mix, truth, methods];
        let title = Some(protocol.report.title.trim()).filter(|title| !title.is_empty());
        Document {
            title: title.unwrap_or("The model over time").to_owned(),
            byline: format!("cxr-eval {}", self.software),
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
        }
    }

    fn summary(&self) -> Section {
        let mut section = Section::new("summary", "Summary");
        let (mut findings, word) = (self.findings(), self.word());
        let latest =
            self.latest().filter(|&latest| latest >= self.baseline.end || self.limits != Limits::Adjusted);
        section.paragraphs([match (latest.map(|latest| (&self.periods[latest].name, latest)), findings.first()) {
            (None, _) => "Nothing could be judged yet.".to_owned(),
            (Some((name, _)), None) => format!("No alarm up to {name}: no {word} differs from the baseline by more than the limits allow."),
            (Some((name, at)), Some(first)) if first.until == at => format!("Alarm in the latest {word}, {name}."),
            (Some((name, _)), Some(_)) => format!("There was an alarm, but there is none in the latest {word}, {name}."),
        }]);
        let more = findings.split_off(findings.len().min(MOST_FINDINGS)).len() as u32;
        let more = (more > 0)
            .then(|| format!("{} in the table of every alarm.", counted(more, "more stands", "more stand")));
        if !findings.is_empty() {
            section
                .blocks
                .push(Block::List { items: findings.into_iter().map(|own| own.text).chain(more).collect() });
        }
        section.paragraphs([self.scope()]);
        if let lines @ [_, ..] = &self.warnings()[..] {
            section.blocks.push(Block::Warnings { lines: lines.to_vec() });
        }
        section
    }

    fn scope(&self) -> String {
        let cases: u64 = self.periods.iter().map(|period| u64::from(period.cases)).sum();
        let mut text =
            format!("{} in {}.", counted(cases, "case", "cases"), self.span(0, self.periods.len() - 1));
        if self.baseline.is_empty() {
            return text;
        }
        text += &format!(" The baseline is {}.", self.span(self.baseline.start, self.baseline.end - 1));
        if self.limits == Limits::Adjusted {
            let charts = match self.charts.len() + self.columns.len() {
                1 => String::new(),
                count => format!(" on any of the {count} charts"),
            };
            text += &format!(
                " The limits are set so that, if nothing changes, the chance of a false alarm{charts} in {} {}s is at most {}.",
                self.horizon,
                self.word(),
                stated_percent(self.false_alarm)
            );
        }
        if !self.is_counts && self.periods.iter().all(|period| period.labelled == 0) {
            text += " Without truth, this shows whether the model's behaviour changed, and not whether it is right.";
        }
        text
    }

    fn methods(&self) -> Vec<String> {
        let word = self.word();
        let limits = match self.limits {
            Limits::Adjusted => format!(
                "Each {word} is compared with the baseline by a quasi-binomial likelihood ratio, which allows for the baseline's own error. \
                 Limits are widened by sigma z, the amount by which the earlier quiet periods varied beyond chance (after Laney), and by Student's t for its uncertainty. \
                 A standardised cumulative sum (CUSUM) tests every run of 2 to {LONGEST_RUN} periods in the same way, for slow drift. \
                 The chance of a false alarm is divided among charts, periods and runs. An alarm stands until the values are back at the baseline."
            ),
            Limits::ThreeSigma => "Limits lie three standard errors from the baseline's mean. On one chart, about 0.3% of unchanged periods pass them.".to_owned(),
            Limits::Laney => "Limits lie three standard errors from the baseline's mean, times Laney's sigma z from the baseline's moving ranges.".to_owned(),
        };
        let cases = "On the charts a patient counts once in a period, with the mean of their cases; the tables count every case. \
            The score level is the mean percentile of a period's scores among the baseline's, and their spread is twice the mean distance of that percentile from 50%. \
            A group accounts for an alarm if most of the change goes when the group is taken out, and chance does not explain that. This is a lead, and no proof of a cause.";
        let risks = self.risk_charts.iter().map(|own| {
            let run = own.run_length.map(|cases| format!(" With true probabilities, it would pass that once in {} cases.", count(cases as u64)));
            format!(
                "The risk-adjusted CUSUM (Steiner) for {} tests an odds ratio of {} with a limit of {}, outside the stated chance of a false alarm.{}",
                self.classes[own.class],
                own.odds_ratio,
                own.limit,
                run.unwrap_or_default()
            )
        });
        let of_cases = [cases.to_owned(), self.thresholds()].into_iter().filter(|_| !self.is_counts);
        [limits].into_iter().chain(of_cases).chain(risks).collect()
    }

    fn thresholds(&self) -> String {
        let words = |rule: &DecisionRule| match *rule {
            DecisionRule::Threshold { value } => format!("a score of {} or more", threshold(value)),
            DecisionRule::Argmax => "the highest of the outputs".to_owned(),
            DecisionRule::Given => "the model's own call".to_owned(),
            DecisionRule::Unset => "no rule".to_owned(),
        };
        let each =
            self.classes.iter().zip(&self.rules).map(|(class, rule)| format!("{class}, {}", words(rule)));
        let is_shared = self.rules.iter().all(|rule| *rule == self.rules[0]);
        format!(
            "A case is flagged by: {}.",
            if is_shared { words(&self.rules[0]) } else { each.collect::<Vec<_>>().join("; ") }
        )
    }
}
