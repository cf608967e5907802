//! The tables of a model over time.

use cxr_stats::{Estimate, Metric};

use super::alarms::{capitalised, percent};
use super::periods::{FLAGGED_ANY, QUARTILES};
use super::result::{MixColumn, Monitoring, PeriodResult};
use crate::present::number::{NumberStyle, stated_percent};
use crate::present::table::{Cell, Table, TableTopic, row};
use crate::protocol::Protocol;

/// So many classes or levels fit across a page.
const ACROSS: usize = 7;

/// A period's figure for a class, as it is written.
type ClassFigure<'a> = &'a dyn Fn(&PeriodResult, usize) -> Option<String>;

fn estimate(metric: Metric, estimate: Option<&Estimate>) -> Cell {
    estimate.map_or(Cell::or_none(None), |own| Cell::estimate(NumberStyle::of(metric, false), own))
}

fn score(period: &PeriodResult, class: usize, key: &str) -> Option<String> {
    period.figure(Some(class), key)?.value.map(|value| cxr_figure::short(value, 3))
}

impl Monitoring {
    fn table(&self, title: impl Into<String>, columns: impl IntoIterator<Item = impl Into<String>>) -> Table {
        Table::new(
            TableTopic::Analysis,
            title,
            [capitalised(self.word())].into_iter().chain(columns.into_iter().map(Into::into)),
        )
    }

    fn judged(&self) -> impl Iterator<Item = (usize, &PeriodResult)> {
        self.periods.iter().enumerate().filter(|(_, period)| period.is_judged())
    }

    fn interval_note(&self) -> String {
        format!("In brackets, {} intervals.", stated_percent(self.level))
    }

    /// What became of a period, in a word or two.
    pub(super) fn status(&self, at: usize, class: Option<usize>) -> &'static str {
        match self.periods[at].patients {
            Some(0) => "no cases",
            None => "too few patients",
            _ if self.is_in_alarm(at, class) => "alarm",
            _ if at < self.baseline.start => "before the baseline",
            _ if at < self.baseline.end => "baseline",
            _ => "no alarm",
        }
    }

    pub(super) fn period_table(&self) -> Table {
        let is_one = self.classes.len() == 1;
        let flagged = if self.is_counts {
            "Share"
        } else if is_one {
            "Flagged"
        } else {
            "Flagged for anything"
        };
        let mut table = self.table(
            "Cases and alarms",
            ["Cases", "Patients", "Failed", flagged, "Median score (quartiles)", "Status"],
        );
        let flagged = |period| match is_one {
            true => PeriodResult::figure(period, Some(0), Metric::FlaggedShare.key()),
            false => PeriodResult::figure(period, None, FLAGGED_ANY),
        };
        for (at, period) in self.periods.iter().enumerate() {
            let [lower, median, upper] = QUARTILES.map(|key| score(period, 0, key));
            table.rows.push(row![
                period.name.as_str(),
                period.cases,
                period.patients.map_or(Cell::number(format!("<{}", self.smallest_group)), Cell::from),
                estimate(Metric::FailureRate, period.figure(None, Metric::FailureRate.key())),
                estimate(Metric::FlaggedShare, flagged(period)),
                Cell {
                    interval: lower.zip(upper).map(|(lower, upper)| format!("{lower} to {upper}")),
                    ..Cell::or_none(median)
                },
                self.status(at, None),
            ]);
        }
        let has_scores = is_one && self.periods.iter().any(|period| score(period, 0, QUARTILES[1]).is_some());
        let has_calls = self.periods.iter().any(|period| flagged(period).is_some());
        table.keep_columns(|column| {
            [true, true, self.patients_known, !self.is_counts, has_calls, has_scores, true][column]
        });
        if !self.is_counts {
            table.note(format!("Beside a share, its {} Wilson interval.", stated_percent(self.level)));
        }
        table
    }

    /// With several classes, the share flagged and the median score of each.
    pub(super) fn class_tables(&self) -> Vec<Table> {
        let flagged = |period: &PeriodResult, class: usize| {
            period.figure(Some(class), Metric::FlaggedShare.key())?.value.map(percent)
        };
        let median = |period: &PeriodResult, class: usize| score(period, class, QUARTILES[1]);
        let kinds: [(&str, ClassFigure); 2] = [("Share flagged", &flagged), ("Median score", &median)];
        let (classes, mut tables) = (Vec::from_iter(0..self.classes.len()), Vec::new());
        for (title, text) in kinds
            .into_iter()
            .filter(|(_, text)| classes.len() > 1 && self.judged().any(|(_, own)| text(own, 0).is_some()))
        {
            for some in classes.chunks(ACROSS) {
                let title = if some[0] == 0 {
                    title.to_owned()
                } else {
                    format!("{title}, continued from class {}", some[0] + 1)
                };
                let mut table = self.table(title, some.iter().map(|&class| &self.classes[class]));
                for (at, period) in self.judged() {
                    let mark = |class: usize| self.is_in_alarm(at, Some(class)).then(|| "!".to_owned());
                    let cells = some
                        .iter()
                        .map(|&class| Cell { mark: mark(class), ..Cell::or_none(text(period, class)) });
                    table.rows.push(row![period.name.as_str()].into_iter().chain(cells).collect());
                }
                if table.rows.iter().flatten().any(|cell| cell.mark.is_some()) {
                    table.note("A cell with ! is in a period of alarm for its class.");
                }
                tables.push(table);
            }
        }
        tables
    }

    pub(super) fn alarm_table(&self) -> Table {
        let header = ["In what", "Since", "In alarm", "Baseline", "During", "Raised by", "Accounted for by"];
        let mut table = Table::new(TableTopic::Analysis, "Alarms on the charts", header);
        let share = |value: Option<f64>| Cell::or_none(value.map(percent));
        for (own, episode) in self.episodes() {
            table.rows.push(row![
                capitalised(&self.subject(own.measure, own.class.as_slice())),
                self.periods[episode.since].name.as_str(),
                self.span(episode.raised, episode.until),
                share(own.chart.centre),
                share(Some(episode.level)),
                if episode.by_cusum { "CUSUM" } else { "limit" },
                episode.causes.iter().map(|cause| self.group(cause)).collect::<Vec<_>>().join(" or "),
            ]);
        }
        for (column, shift) in
            self.columns.iter().flat_map(|column| column.shifts.iter().map(move |shift| (column, shift)))
        {
            table.rows.push(row![
                format!("Share of {} \"{}\"", column.name, column.levels[shift.level]),
                self.periods[shift.since].name.as_str(),
                self.span(shift.raised, shift.until),
                share(shift.shares.map(|shares| shares[0])),
                share(shift.shares.map(|shares| shares[1])),
                "case mix",
                "",
            ]);
        }
        table.keep_columns(|column| column < 6 || !self.columns.is_empty());
        table
    }

    /// Of many levels, those that changed and then the commonest.
    pub(super) fn mix_table(&self, column: &MixColumn) -> Table {
        let size = |level: usize| {
            column
                .shares
                .iter()
                .filter_map(|(patients, own)| Some(own[level]? * f64::from(*patients)))
                .sum::<f64>() as u64
        };
        let mut levels = Vec::from_iter(0..column.levels.len());
        levels.sort_by_key(|&level| {
            std::cmp::Reverse((column.shifts.iter().any(|own| own.level == level), size(level)))
        });
        levels.truncate(ACROSS);
        levels.sort_unstable();
        let mut table = self.table(
            format!("Share of patients by {}", column.name),
            levels.iter().map(|&level| &column.levels[level]),
        );
        for (at, period) in self.judged().filter(|(at, _)| column.shares[*at].0 > 0) {
            let cells = levels
                .iter()
                .map(|&level| Cell::number(column.shares[at].1[level].map_or("hidden".to_owned(), percent)));
            table.rows.push(row![period.name.as_str()].into_iter().chain(cells).collect());
        }
        if table.rows.iter().flatten().any(|cell| cell.text == "hidden") {
            table.note(format!(
                "A share is hidden if it is of fewer than {} patients, or would give such a one away.",
                self.smallest_group
            ));
        }
        if levels.len() < column.levels.len() {
            table.note(format!("The results CSV has all {} values.", column.levels.len()));
        }
        table
    }

    /// The leading metrics: of all classes together, and of each that is one of few or has an alarm.
    pub(super) fn truth_tables(&self, protocol: &Protocol) -> Vec<Table> {
        let metrics: Vec<Metric> =
            protocol.leading_metrics().iter().map(|headline| headline.metric).collect();
        let is_shown = |class: &usize| {
            self.classes.len() <= 3 || (0..self.periods.len()).any(|at| self.is_in_alarm(at, Some(*class)))
        };
        let of_scope = |class: Option<usize>| {
            let title = class.map_or("Mean over classes", |class| &self.classes[class]);
            let mut table = self.table(
                title,
                ["Labelled cases"].into_iter().chain(metrics.iter().map(|metric| metric.label())),
            );
            for (_, period) in
                self.judged().filter(|(_, own)| own.figure(class, Metric::Prevalence.key()).is_some())
            {
                let cells =
                    metrics.iter().map(|&metric| estimate(metric, period.figure(class, metric.key())));
                table
                    .rows
                    .push(row![period.name.as_str(), period.labelled].into_iter().chain(cells).collect());
            }
            table.note(format!(
                "{} These describe the labelled cases, which stand for all only if they were picked at random. A {} with fewer than {} labelled patients is left out.",
                if class.is_some() { self.interval_note() } else { "The results CSV has each class.".to_owned() },
                self.word(),
                self.smallest_group
            ));
            table
        };
        [None].into_iter().chain((0..self.classes.len()).filter(is_shown).map(Some)).map(of_scope).collect()
    }
}
