//! The control charts, drawn.

use cxr_figure::{Axis, Chart, Figure, Notation, Pen, Swatch};
use cxr_stats::monitoring::{ChartPoint, Limits, Measure, Watched};

use super::alarms::{capitalised, names, percent};
use super::result::{Monitoring, RiskChart};
use crate::present::number::count;

const HEIGHT: f64 = 170.0;
const MOST_CHARTS: usize = 9;
/// With up to this many classes, each has its charts drawn even without an alarm.
const FEW_CLASSES: usize = 3;

impl Monitoring {
    /// The charts in alarm, the furthest first, then the usual ones, and the volume.
    pub(super) fn figures(&self) -> Vec<Figure> {
        let is_usual = |own: &&Watched| match (own.measure, own.class) {
            (Measure::FailureRate, _) => own.chart.points.iter().any(|point| point.value > Some(0.0)),
            (Measure::FlaggedShare | Measure::ScorePercentile | Measure::Sensitivity, _) => {
                self.classes.len() <= FEW_CLASSES
            }
            _ => false,
        };
        let raised = self.episodes().into_iter().map(|raised| raised.0);
        let nearest = self.charts.iter().max_by(|a, b| furthest_sum(a).total_cmp(&furthest_sum(b)));
        let mut chosen: Vec<&Watched> = Vec::new();
        for own in raised.chain(self.charts.iter().filter(is_usual)).chain(nearest) {
            if chosen.len() < MOST_CHARTS && !chosen.iter().any(|known| std::ptr::eq(*known, own)) {
                chosen.push(own);
            }
        }
        let mut figures: Vec<Figure> = chosen.iter().map(|own| self.control_chart(own)).collect();
        figures.extend(self.cusum_chart());
        figures.extend(self.risk_charts.iter().take(MOST_CHARTS).map(|own| self.risk_chart(own)));
        figures.push(self.volume());
        figures
    }

    /// A chart of some values by period, with the end of the baseline marked.
    fn over_time(
        &self,
        y: Axis,
        values: &[f64],
        is_raised: &dyn Fn(usize) -> bool,
        hint: &dyn Fn(usize) -> Vec<String>,
    ) -> Chart {
        let names = self.periods.iter().map(|period| period.name.clone()).collect();
        let mut chart = Chart::wide(Axis::named(&capitalised(self.word()), names), y, HEIGHT);
        if (1..self.periods.len()).contains(&self.baseline.end) {
            chart.rule_x(self.baseline.end as f64 - 0.5, Pen::THRESHOLD);
            chart.key("End of baseline", Pen::THRESHOLD, Swatch::Line);
        }
        let points: Vec<(f64, f64)> =
            values.iter().enumerate().map(|(at, &value)| (at as f64, value)).collect();
        chart.line(points.clone(), Pen::nth(0));
        for (at, &point) in points.iter().enumerate().filter(|(_, point)| !point.1.is_nan()) {
            chart.dot(point, Pen::nth(0));
            chart.hint(point, [self.periods[at].name.clone()].into_iter().chain(hint(at)).collect());
            if is_raised(at) {
                chart.flag(point);
            }
        }
        if (0..values.len()).any(is_raised) {
            chart.key("Alarm", Pen::ALARM, Swatch::Ring);
        }
        chart
    }

    fn control_chart(&self, Watched { measure, class, chart: own }: &Watched) -> Figure {
        let series = |value: fn(&ChartPoint) -> Option<f64>| {
            own.points.iter().map(|point| value(point).unwrap_or(f64::NAN)).collect::<Vec<_>>()
        };
        let values = series(|point| point.value);
        let limits = [series(|point| Some(point.limits?.0)), series(|point| Some(point.limits?.1))];
        let hint = |at: usize| {
            let range = format!("Limits {} to {}", percent(limits[0][at]), percent(limits[1][at]));
            let lines = [percent(values[at]), format!("n = {}", count(own.points[at].patients))];
            lines.into_iter().chain(own.points[at].limits.map(|_| range)).collect()
        };
        let name = if self.is_counts { "Share".to_owned() } else { capitalised(names(*measure).1) };
        let y = Axis::around(&name, &[&values[..], &limits[0], &limits[1]].concat(), Notation::Percent);
        let mut chart = self.over_time(y, &values, &|at| own.points[at].alarm, &hint);
        limits.iter().for_each(|levels| chart.steps(levels, Pen::GUIDE));
        chart.key("Limits", Pen::GUIDE, Swatch::Line);
        let centre = Pen::solid(Pen::GUIDE.colour);
        chart.rule_y(own.centre.unwrap_or(f64::NAN), centre);
        chart.key("Baseline", centre, Swatch::Line);

        let spans: Vec<String> =
            own.episodes.iter().map(|episode| self.span(episode.raised, episode.until)).collect();
        let description =
            if spans.is_empty() { "No alarm.".to_owned() } else { format!("Alarm in {}.", spans.join(", ")) };
        let is_within = |point: &ChartPoint| {
            point.alarm
                && point
                    .limits
                    .zip(point.value)
                    .is_some_and(|(ends, value)| (ends.0..=ends.1).contains(&value))
        };
        let caption = [
            Some(description.as_str()),
            matches!(measure, Measure::ScorePercentile | Measure::PositivePercentile)
                .then_some("The level is the scores' mean percentile among the baseline's."),
            self.patients_known.then_some("Each patient counts once in a period."),
            own.points
                .iter()
                .any(is_within)
                .then_some("A ring within the limits is an alarm from the CUSUM, or one that still stands."),
        ];
        let title = capitalised(&self.subject(*measure, class.as_slice()));
        Figure::new(
            "control-chart",
            &title,
            &caption.into_iter().flatten().collect::<Vec<_>>().join(" "),
            &description,
            chart,
        )
    }

    /// In each period, the sum of whichever chart is furthest.
    fn cusum_chart(&self) -> Option<Figure> {
        let furthest = |at: usize| {
            let sums = self.charts.iter().filter_map(|own| Some((own.chart.points[at].cusum?.abs(), own)));
            sums.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let sums: Vec<Option<(f64, &Watched)>> = (0..self.periods.len()).map(furthest).collect();
        if self.limits != Limits::Adjusted || sums.iter().all(Option::is_none) {
            return None;
        }
        let values: Vec<f64> = sums.iter().map(|own| own.map_or(f64::NAN, |own| own.0)).collect();
        let hint =
            |at: usize| {
                Vec::from_iter(sums[at].map(|(sum, own)| {
                    format!("{sum:.2}: {}", self.subject(own.measure, own.class.as_slice()))
                }))
            };
        let chart = self.sum_chart("Multiple of the limit", &values, 1.0, &hint);
        let caption = "Small differences add up over a run of periods. Each point is the chart whose sum is then nearest its limit, or furthest past it.";
        let description = if values.iter().any(|&sum| sum > 1.0) {
            "A sum passes its limit."
        } else {
            "Every sum stays below its limit."
        };
        Some(Figure::new("cusum", "Slow drift (CUSUM)", caption, description, chart))
    }

    fn sum_chart(&self, title: &str, sums: &[f64], limit: f64, hint: &dyn Fn(usize) -> Vec<String>) -> Chart {
        let y = Axis::number(title, 0.0, 1.1 * sums.iter().copied().fold(limit, f64::max));
        let mut chart = self.over_time(y, sums, &|at| sums[at] > limit, hint);
        chart.rule_y(limit, Pen::GUIDE);
        chart.key("Limit", Pen::GUIDE, Swatch::Line);
        chart
    }

    fn risk_chart(&self, own: &RiskChart) -> Figure {
        let sums: Vec<f64> = own.highest.iter().map(|sum| sum.unwrap_or(f64::NAN)).collect();
        let chart = self.sum_chart("Highest sum", &sums, own.limit, &|at| vec![format!("{:.2}", sums[at])]);
        let caption =
            format!("The evidence that the odds are {} times those that the model states.", own.odds_ratio);
        let description = if own.passed_at.is_some() {
            "The sum passes its limit."
        } else {
            "The sum stays below its limit."
        };
        Figure::new(
            "risk-adjusted-cusum",
            &format!("Risk-adjusted CUSUM for {}", self.classes[own.class]),
            &caption,
            description,
            chart,
        )
    }

    fn volume(&self) -> Figure {
        let cases: Vec<f64> = self.periods.iter().map(|period| period.cases.into()).collect();
        let sizes = || self.periods.iter().map(|period| period.cases);
        let (fewest, most) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
        let y = Axis::number("Cases", 0.0, 1.1 * f64::from(most));
        let chart = self.over_time(y, &cases, &|_| false, &|at| vec![count(self.periods[at].cases)]);
        let description = format!("From {} to {} cases a {}.", count(fewest), count(most), self.word());
        Figure::new("volume", "Volume", "The number of cases raises no alarm.", &description, chart)
    }
}

fn furthest_sum(own: &Watched) -> f64 {
    own.chart.points.iter().filter_map(|point| point.cusum).fold(0.0, |most, sum| sum.abs().max(most))
}
