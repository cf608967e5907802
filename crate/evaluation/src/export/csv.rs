//! The results CSV and the comparisons CSV.

use cxr_cohort::spreadsheet_safe;
use cxr_stats::{Estimate, Metric, MetricBasis, Scope};

use crate::evaluation::{DecisionRule, Evaluation, ModelResult, RunSpread, Scoped};
use crate::present::headlines::bound_words;
use crate::present::terms::verdict_word;

const RESULTS_HEADER: &str = "model,subgroup,scope,class,metric,estimate,lower,upper,n,sd,method,note";
const COMPARISONS_HEADER: &str =
    "model,reference,scope,class,metric,difference,lower,upper,p,p_holm,method,note";

/// Rows of text that no spreadsheet will run, and numbers that read back to the same bits.
struct Sheet(::csv::Writer<Vec<u8>>);

impl Sheet {
    fn new(header: &str) -> Self {
        Self(::csv::Writer::from_writer(format!("{header}\n").into_bytes()))
    }

    fn row(&mut self, labels: [&str; 5], numbers: [Option<f64>; 5], method: Option<&str>, notes: &[String]) {
        let note = notes.join("; ");
        let text = |cell: &str| spreadsheet_safe(cell).into_owned();
        let numbers = numbers.map(|number| number.map(|value| (value + 0.0).to_string()).unwrap_or_default());
        let cells =
            labels.map(text).into_iter().chain(numbers).chain([method.unwrap_or_default(), &note].map(text));
        self.0.write_record(cells).expect("rows have one length, and memory takes any write");
    }

    fn finish(self) -> String {
        String::from_utf8(self.0.into_inner().expect("memory takes any write")).expect("every cell was text")
    }
}

fn scope_cells(evaluation: &Evaluation, scope: Scope) -> (&'static str, &str) {
    match scope {
        Scope::Class(class) => ("class", &evaluation.cohort.classes[class].name),
        Scope::Macro => ("macro", ""),
        Scope::Micro => ("micro", ""),
        Scope::Group(group) => ("group", &evaluation.groups[group].name),
    }
}

pub(super) fn results(evaluation: &Evaluation) -> String {
    let mut sheet = Sheet::new(RESULTS_HEADER);
    for (at, model) in evaluation.models.iter().enumerate() {
        let mut rows = Rows { sheet: &mut sheet, evaluation, model, subgroup: String::new() };
        rows.estimates(&model.estimates, model.spread.as_ref());
        rows.other_means();
        rows.thresholds();
        rows.standing(at);
        for column in &evaluation.subgroups {
            for level in &column.levels {
                let own = &level.models[at];
                rows.subgroup = format!("{}={}", column.column, level.value);
                rows.estimates(&own.estimates, own.spread.as_ref());
                for (scope, metric, difference) in own.from_rest.iter() {
                    let n = own.estimates.get(scope, metric).map(|estimate| f64::from(estimate.n));
                    let numbers = [difference.value, difference.lower, difference.upper, n, None];
                    let notes: Vec<String> =
                        difference.note.iter().cloned().chain(["exploratory".into()]).collect();
                    let key = format!("{}_minus_rest", metric.key());
                    rows.add(scope, &key, numbers, difference.method.map(|method| method.key()), &notes);
                }
            }
        }
    }
    sheet.finish()
}

/// Writes the rows of one model, on all cases or on one subgroup.
struct Rows<'a> {
    sheet: &'a mut Sheet,
    evaluation: &'a Evaluation,
    model: &'a ModelResult,
    subgroup: String,
}

impl Rows<'_> {
    fn add(
        &mut self,
        scope: Scope,
        key: &str,
        numbers: [Option<f64>; 5],
        method: Option<&str>,
        notes: &[String],
    ) {
        let (scope, class) = scope_cells(self.evaluation, scope);
        self.sheet.row([&self.model.name, &self.subgroup, scope, class, key], numbers, method, notes);
    }

    fn estimate(&mut self, scope: Scope, key: &str, estimate: &Estimate, sd: Option<f64>, more: Vec<String>) {
        let numbers = [estimate.value, estimate.lower, estimate.upper, Some(estimate.n.into()), sd];
        let notes: Vec<String> = estimate.note.iter().cloned().chain(more).collect();
        self.add(scope, key, numbers, estimate.method.map(|method| method.key()), &notes);
    }

    fn estimates(&mut self, estimates: &Scoped<Estimate>, spread: Option<&Scoped<RunSpread>>) {
        for (scope, metric, estimate) in estimates.iter() {
            let spread = spread.and_then(|spread| spread.get(scope, metric));
            let range = spread.map(|runs| format!("runs range from {} to {}", runs.lowest, runs.highest));
            let notes = range.into_iter().chain(self.remarks(scope, metric, estimate)).collect();
            self.estimate(scope, metric.key(), estimate, spread.and_then(|runs| runs.sd), notes);
        }
    }

    /// What the protocol makes of an estimate.
    fn remarks(&self, scope: Scope, metric: Metric, estimate: &Estimate) -> Vec<String> {
        let Evaluation { protocol, cohort, .. } = self.evaluation;
        let uses_threshold = metric.basis() == MetricBasis::Decisions || metric == Metric::NetBenefit;
        let mut remarks = Vec::new();
        let exploratory = metric.is_exploratory() || (protocol.decisions.exploratory && uses_threshold);
        if exploratory && !estimate.note.as_ref().is_some_and(|note| note.contains("exploratory")) {
            remarks.push("exploratory".to_owned());
        }
        if cohort.patients.is_none() && estimate.method.is_some() {
            remarks.push("independence of cases assumed".to_owned());
        }
        let verdicts = self.model.verdicts.iter().filter(|_| self.subgroup.is_empty());
        remarks.extend(
            verdicts.filter(|verdict| (verdict.scope, verdict.criterion.metric) == (scope, metric)).map(
                |verdict| {
                    format!(
                        "criterion {} {}: {} on the estimate and {} on the interval",
                        bound_words(verdict.criterion.bound),
                        verdict.criterion.value,
                        verdict_word(verdict.on_estimate),
                        verdict_word(verdict.on_interval)
                    )
                },
            ),
        );
        remarks
    }

    fn other_means(&mut self) {
        let model = self.model;
        let means = [
            ("average_precision_scorable", &model.scorable_mean_ap),
            ("average_precision_recommended", &model.recommended_mean_ap),
        ];
        for (key, estimate) in means {
            estimate.iter().for_each(|estimate| self.estimate(Scope::Macro, key, estimate, None, Vec::new()));
        }
    }

    /// A number that was set or counted, and so has no interval.
    fn plain(&mut self, scope: Scope, key: &str, value: Option<f64>, n: u32, note: &str) {
        self.add(scope, key, [value, None, None, Some(n.into()), None], None, &[note.to_owned()]);
    }

    fn thresholds(&mut self) {
        let (model, evaluation) = (self.model, self.evaluation);
        let chosen = if model.runs > 1 { "exploratory; from the first run" } else { "exploratory" };
        for (class, (detail, summary)) in model.classes.iter().zip(&evaluation.cohort.classes).enumerate() {
            let (scope, n) = (Scope::Class(class), summary.positives.saturating_add(summary.negatives));
            if let DecisionRule::Threshold { value } = detail.rule {
                self.plain(scope, "threshold", Some(value), n, "a setting: scores from here up are positive");
            }
            let points = [
                ("youden_threshold", detail.curves.youden),
                ("threshold_at_specificity", detail.curves.at_specificity),
                ("threshold_at_sensitivity", detail.curves.at_sensitivity),
            ];
            for (key, point) in points {
                point
                    .and_then(|point| point.threshold)
                    .into_iter()
                    .for_each(|value| self.plain(scope, key, Some(value), n, chosen));
            }
        }
    }

    fn standing(&mut self, model: usize) {
        let evaluation = self.evaluation;
        let Some(board) = &evaluation.leaderboard else { return };
        let by = format!("by {}", board.metric.key());
        for standing in board.standings.iter().filter(|standing| standing.model == model) {
            let note = match (&board.unranked, standing.rank) {
                (Some(reason), _) => format!("no ranking is claimed: {reason}"),
                (None, None) => format!("not ranked: {} is undefined", board.metric.key()),
                (None, Some(_)) => by.clone(),
            };
            self.plain(
                board.scope,
                "rank",
                standing.rank.map(f64::from),
                board.standings.len() as u32,
                &note,
            );
            if standing.first_share.is_some() {
                self.plain(board.scope, "first_rank_share", standing.first_share, evaluation.resamples, &by);
            }
        }
        if let Some(runs) = board.run_ranks.as_ref().filter(|runs| runs.models.contains(&model)) {
            let all = runs.ranks.len() as u32;
            let note = format!("share of runs whose order of models {by} differs from that of the means");
            self.plain(
                board.scope,
                "ranking_change_share",
                Some(f64::from(runs.changed) / f64::from(all.max(1))),
                all,
                &note,
            );
        }
    }
}

pub(super) fn comparisons(evaluation: &Evaluation) -> String {
    let mut sheet = Sheet::new(COMPARISONS_HEADER);
    let Some(board) = &evaluation.leaderboard else { return sheet.finish() };
    let reference = &evaluation.models[board.reference].name;
    for row in &board.comparisons {
        let (difference, (scope, class)) = (&row.difference, scope_cells(evaluation, row.scope));
        let notes: Vec<String> =
            difference.note.iter().cloned().chain((!row.primary).then(|| "exploratory".into())).collect();
        sheet.row(
            [&evaluation.models[row.model].name, reference, scope, class, row.metric.key()],
            [difference.value, difference.lower, difference.upper, difference.p, row.p_holm],
            difference.method.map(|method| method.key()),
            &notes,
        );
    }
    sheet.finish()
}
