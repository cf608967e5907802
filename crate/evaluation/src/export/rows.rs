//! Writing rows of the results CSV and the comparisons CSV.

use cxr_cohort::{LabelPolicy, spreadsheet_safe};
use cxr_stats::{Estimate, Metric, MetricBasis, Scope};
use serde::Serialize;

use crate::present::terms::{bound_words, counting_name, verdict_word};
use crate::results::judged::{CriterionVerdict, OtherCount, RunSpread};
use crate::results::scoped::Scoped;
use crate::results::{Evaluation, ModelResult};

/// Rows of text that no spreadsheet will run, and numbers that read back to the same bits.
pub(crate) struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    pub fn new(header: &str) -> Self {
        Self(csv::Writer::from_writer(format!("{header}\n").into_bytes()))
    }

    pub fn row(
        &mut self,
        evaluation: &Evaluation,
        ([first, second], scope, key): ([&str; 2], Scope, &str),
        numbers: [Option<f64>; 5],
        method: Option<&str>,
        notes: &[String],
    ) {
        let (scope, class) = match scope {
            Scope::Class(class) => ("class", &*evaluation.cohort.classes[class].name),
            Scope::Macro => ("macro", ""),
            Scope::Micro => ("micro", ""),
            Scope::Group(group) => ("group", &*evaluation.groups[group].name),
        };
        self.line([first, second, scope, class, key], numbers, method, notes);
    }

    /// `words` are model, subgroup, scope, class and key; `numbers` are estimate, lower, upper, n and sd.
    pub fn line(
        &mut self,
        words: [&str; 5],
        numbers: [Option<f64>; 5],
        method: Option<&str>,
        notes: &[String],
    ) {
        let (note, text) = (notes.join("; "), |cell: &str| spreadsheet_safe(cell).into_owned());
        let numbers = numbers.map(|number| number.map(|value| (value + 0.0).to_string()).unwrap_or_default());
        let cells = words.map(text).into_iter().chain(numbers);
        self.0
            .write_record(cells.chain([method.unwrap_or_default(), &note].map(text)))
            .expect("rows have one length, and memory takes any write");
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.0.into_inner().expect("memory takes any write")).expect("every cell was text")
    }
}

/// The word that an enum's variant is saved as.
pub(crate) fn key_of(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

/// Writes the results of one model, on all cases or on one subgroup.
pub(crate) struct Rows<'a, 'e> {
    pub sheet: &'a mut Sheet,
    pub evaluation: &'e Evaluation,
    /// The model's place.
    pub at: usize,
    pub subgroup: String,
}

impl<'e> Rows<'_, 'e> {
    pub fn model(&self) -> &'e ModelResult {
        &self.evaluation.models[self.at]
    }

    pub fn of_subgroup(&mut self, subgroup: String) -> Rows<'_, 'e> {
        Rows { sheet: self.sheet, subgroup, evaluation: self.evaluation, at: self.at }
    }

    pub fn add(
        &mut self,
        scope: Scope,
        key: &str,
        numbers: [Option<f64>; 5],
        method: Option<&str>,
        notes: &[String],
    ) {
        self.sheet.row(
            self.evaluation,
            ([&self.model().name, &self.subgroup], scope, key),
            numbers,
            method,
            notes,
        );
    }

    /// A number that was set or counted, and so has no interval.
    pub fn plain(&mut self, scope: Scope, key: &str, value: Option<f64>, n: u32, note: &str) {
        self.add(scope, key, [value, None, None, Some(n.into()), None], None, &[note.to_owned()]);
    }

    pub fn estimate(&mut self, scope: Scope, key: &str, estimate: &Estimate) {
        self.noted(scope, key, estimate, None, Vec::new());
    }

    fn noted(&mut self, scope: Scope, key: &str, estimate: &Estimate, sd: Option<f64>, more: Vec<String>) {
        let numbers = [estimate.value, estimate.lower, estimate.upper, Some(estimate.n.into()), sd];
        let notes: Vec<String> = estimate.note.iter().cloned().chain(more).collect();
        self.add(scope, key, numbers, estimate.method.map(|method| method.key()), &notes);
    }

    /// Every estimate, then the same with failed cases counted in the other ways.
    pub fn figures(
        &mut self,
        estimates: &Scoped<Estimate>,
        spread: Option<&Scoped<RunSpread>>,
        beside: &[OtherCount],
        verdicts: &[CriterionVerdict],
    ) {
        for (scope, metric, estimate) in estimates.iter() {
            let spread = spread.and_then(|spread| spread.get(scope, metric));
            let mut notes = Vec::from_iter(
                spread.map(|runs| format!("runs range from {} to {}", runs.lowest, runs.highest)),
            );
            notes.extend(self.remarks(scope, metric, estimate));
            for verdict in
                verdicts.iter().filter(|verdict| (verdict.scope, verdict.criterion.metric) == (scope, metric))
            {
                let (bound, value) = (bound_words(verdict.criterion.bound), verdict.criterion.value);
                let [on_estimate, on_interval] = [verdict.on_estimate, verdict.on_interval].map(verdict_word);
                notes.push(format!("criterion {bound} {value}: {on_estimate} on the estimate and {on_interval} on the interval"));
                let others = verdict.beside.iter().zip(beside).filter(|_| verdict.depends_on_failures());
                notes.extend(others.map(|(judged, other)| {
                    format!("{} on {}", verdict_word(judged.on_estimate), counting_name(other.failed_as))
                }));
            }
            self.noted(scope, metric.key(), estimate, spread.and_then(|runs| runs.sd), notes);
        }
        for other in beside {
            let ending = if other.failed_as == LabelPolicy::LeaveOut { "processed" } else { "all_cases" };
            for (scope, metric, estimate) in other.estimates.iter() {
                self.noted(
                    scope,
                    &format!("{}_{ending}", metric.key()),
                    estimate,
                    None,
                    vec![counting_name(other.failed_as).into()],
                );
            }
        }
    }

    /// What the protocol makes of an estimate.
    fn remarks(
        &self,
        scope: Scope,
        metric: Metric,
        estimate: &Estimate,
    ) -> impl Iterator<Item = String> + use<> {
        let Evaluation { protocol, cohort, .. } = self.evaluation;
        let uses_threshold = metric.basis() == MetricBasis::Decisions || metric == Metric::NetBenefit;
        // Where an exploratory metric has a value, its own note says so.
        let is_exploratory = (metric.is_exploratory() && estimate.value.is_none())
            || (protocol.decisions.exploratory && uses_threshold);
        let is_its = |class: usize| !matches!(scope, Scope::Class(own) if own != class);
        let is_optimistic = uses_threshold
            && (0..cohort.classes.len())
                .any(|class| is_its(class) && self.evaluation.was_chosen(self.model(), class));
        let assumes_independence = cohort.patients.is_none() && estimate.method.is_some();
        [
            is_exploratory.then_some("exploratory"),
            is_optimistic.then_some("optimistic: the threshold was chosen on these cases"),
            assumes_independence.then_some("independence of cases assumed"),
        ]
        .into_iter()
        .flatten()
        .map(str::to_owned)
    }
}
