//! What a file's numbers are, and whether its outputs exclude each other.

use cxr_table::{Choice, InputError, Shape, Table, quoted};

use crate::interpret::predictions::codes;
use crate::interpret::predictions::codes::Codes;
use crate::interpret::predictions::heads::Head;
use crate::interpret::predictions::scores::{Records, ScoreOutput, Scores};
use crate::notice::Notices;
use crate::reading::{Answer, FileAnswer, LabelPolicy, Reading, ScoreKind};
use crate::terms::FailureReason;

/// How far single-precision arithmetic may take a probability past 0 or 1.
const ROUNDING: f64 = 1e-6;
/// Logits are negative in at least this share of a file. Fewer negatives are an overshoot of another scale.
const NEGATIVE_LOGITS: f64 = 0.05;

const KINDS: [(ScoreKind, &str); 4] = [
    (ScoreKind::Probability, "probabilities"),
    (ScoreKind::Logit, "logits"),
    (ScoreKind::Score, "scores on their own scale"),
    (ScoreKind::Decision, "yes/no decisions"),
];

#[inline(always)]
fn fits(kind: ScoreKind, value: f64) -> bool {
    match kind {
        _ if value.is_nan() => true,
        ScoreKind::Probability => (-ROUNDING..=1.0 + ROUNDING).contains(&value),
        ScoreKind::Decision => value == 0.0 || value == 1.0,
        ScoreKind::Logit | ScoreKind::Score => true,
    }
}

/// The place of the first value that does not fit.
fn misfit(kind: ScoreKind, values: &[f64]) -> Option<usize> {
    match kind {
        ScoreKind::Probability => values.iter().position(|&value| !fits(ScoreKind::Probability, value)),
        ScoreKind::Decision => values.iter().position(|&value| !fits(ScoreKind::Decision, value)),
        ScoreKind::Logit | ScoreKind::Score => None,
    }
}

fn words(kind: ScoreKind) -> &'static str {
    KINDS[kind as usize].1
}

impl Scores {
    pub fn values_of<'a>(&'a self, outputs: &'a [usize]) -> impl Iterator<Item = f64> + Clone {
        outputs
            .iter()
            .flat_map(|&output| self.outputs[output].values.iter().copied())
            .filter(|value| !value.is_nan())
    }

    fn all_fit(&self, kind: ScoreKind, outputs: &[usize]) -> bool {
        outputs.iter().all(|&output| misfit(kind, &self.outputs[output].values).is_none())
    }

    pub fn evident_kind(&self, outputs: &[usize]) -> ScoreKind {
        let values = self.values_of(outputs);
        let all_fit = |kind| self.all_fit(kind, outputs);
        if outputs.iter().all(|&output| self.outputs[output].says_logit) {
            ScoreKind::Logit
        } else if all_fit(ScoreKind::Decision) {
            ScoreKind::Decision
        } else if all_fit(ScoreKind::Probability) {
            ScoreKind::Probability
        } else if values.clone().filter(|&value| value < 0.0).count() as f64
            >= NEGATIVE_LOGITS * values.count() as f64
        {
            ScoreKind::Logit
        } else {
            ScoreKind::Score
        }
    }

    /// Allows each value the rounding of two decimal places, up to 0.02 in all.
    fn sum_to_one(&self, outputs: &[usize], records: &Records, probability: fn(f64) -> f64) -> bool {
        let tolerance = (0.005 * outputs.len() as f64).min(0.02) + ROUNDING;
        let sum = |record: usize| {
            outputs.iter().map(|&output| probability(self.outputs[output].values[record])).sum::<f64>()
        };
        let mut sums = (0..records.count()).map(sum).filter(|sum| !sum.is_nan()).peekable();
        sums.peek().is_some() && sums.all(|sum| (sum - 1.0).abs() <= tolerance)
    }
}

/// What decides a head's kind besides its numbers.
pub(super) struct KindJudge<'a> {
    pub table: &'a Table,
    pub records: &'a Records,
    pub reading: &'a Reading,
    pub stated: Option<(ScoreKind, bool)>,
    /// Whether the truth gives each case one of several classes.
    pub one_class_each: bool,
}

impl KindJudge<'_> {
    /// Sets the head's kind and exclusiveness, and drops unscored columns that cannot be outputs.
    pub fn settle(
        &self,
        head: &mut Head,
        scores: &mut Scores,
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        let file = self.table.file();
        let scored = head.scored_outputs();
        let given = (self.reading.for_file(file).and_then(|file| file.scores))
            .or(self.stated.map(|stated| stated.0))
            .or(self.reading.scores);
        let own = self.reading.for_file(file);
        let are_logs = self.take_logarithms(head, given, scores, notices)?;
        let given = are_logs.or(given);
        let says_logit = scored.iter().any(|&output| scores.outputs[output].says_logit);
        let are_scores = match given {
            Some(ScoreKind::Score) => own.is_some_and(|own| own.scores.is_some()),
            given => given.map_or(says_logit, |kind| kind == ScoreKind::Logit),
        };
        let are_codes = own.is_some_and(|own| own.failure_codes);
        if are_codes || !(are_scores || self.stated.is_some()) {
            self.decode(&scored, are_codes, scores, notices)?;
            // A code among the outputs that are not scored must not change the kind either.
            self.decode(&head.outputs, true, scores, &mut Notices::default())?;
        }
        head.kind = given.unwrap_or_else(|| match scores.evident_kind(&head.outputs) {
            ScoreKind::Score => scores.evident_kind(&scored),
            of_all => of_all,
        });
        if head.kind == ScoreKind::Decision {
            self.fill_blanks(head, scores, notices);
        }
        scored.iter().try_for_each(|&output| self.check(head.kind, scores, output))?;
        head.outputs.retain(|&output| scored.contains(&output) || scores.all_fit(head.kind, &[output]));
        if head.kind == ScoreKind::Probability {
            for &output in &head.outputs {
                scores.outputs[output].values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
            }
        }
        if given.is_none() {
            let is_possible = |kind| kind != head.kind && scores.all_fit(kind, &scored);
            let choices =
                KINDS.iter().filter(|(kind, _)| is_possible(*kind)).map(|(kind, _)| self.choice(*kind));
            let subject = head
                .model
                .as_ref()
                .map_or("The predictions".to_owned(), |model| format!("The values of {}", quoted(model)));
            notices.offer(file, format!("{subject} are read as {}.", words(head.kind)), choices.collect());
        }
        let is_softmax = (are_logs == Some(ScoreKind::Logit)).then_some(true);
        let given = self.reading.exclusive.or(self.stated.map(|stated| stated.1)).or(is_softmax);
        head.exclusive =
            head.outputs.len() > 1 && given.unwrap_or_else(|| self.seem_exclusive(head, scores, notices));
        Ok(())
    }

    /// Finds log-probabilities. Those of a softmax serve as its logits, and others become probabilities.
    fn take_logarithms(
        &self,
        head: &Head,
        given: Option<ScoreKind>,
        scores: &mut Scores,
        notices: &mut Notices,
    ) -> Result<Option<ScoreKind>, InputError> {
        let (file, values) = (self.table.file(), scores.values_of(&head.outputs));
        let is_told = self.reading.for_file(file).is_some_and(|own| own.log_probabilities);
        let could_be =
            values.clone().all(|value| value <= ROUNDING) && values.clone().any(|value| value.fract() < 0.0);
        if !(is_told || (could_be && self.stated.is_none() && matches!(given, None | Some(ScoreKind::Logit))))
        {
            return Ok(None);
        }
        let as_logits = self.choice(ScoreKind::Logit);
        if head.outputs.len() > 1
            && self.reading.exclusive != Some(false)
            && scores.sum_to_one(&head.outputs, self.records, libm::exp)
        {
            let text = "The exponentials of each row sum to 1, so these are the log-probabilities of exclusive outputs.";
            notices.offer(
                file,
                text.to_owned(),
                vec![Answer::Exclusive(false).choice("Judge each output on its own")],
            );
            return Ok(Some(ScoreKind::Logit));
        }
        let outputs = || head.outputs.iter().map(|&output| &scores.outputs[output]);
        let is_named = outputs().all(|output| self.table.column(output.column).name.says_log());
        if !is_told && (given.is_some() || outputs().any(|output| output.says_logit)) {
            return Ok(None);
        }
        if !is_told && !is_named {
            // Below log(1/2), neither reading calls any case positive.
            if values.clone().all(|value| value < -std::f64::consts::LN_2) {
                return Ok(None);
            }
            let as_logs =
                FileAnswer::LogProbabilities(true).choice(self.table, "They are logarithms of probabilities");
            let problem = "No score is above 0, so these could be logits or logarithms of probabilities.";
            return Err(self.table.error(problem, "Say which they are.").asking(vec![as_logs, as_logits]));
        }
        drop(values);
        for &output in &head.outputs {
            scores.outputs[output].values.iter_mut().for_each(|value| *value = libm::exp(*value));
        }
        notices.offer(
            file,
            "The predictions are read as logarithms of probabilities.".to_owned(),
            vec![as_logits],
        );
        Ok(Some(ScoreKind::Probability))
    }

    /// Among a labeller's decisions, or where the user says so of this file, a blank is no failure.
    fn fill_blanks(&self, head: &Head, scores: &mut Scores, notices: &mut Notices) {
        let told = self.reading.for_file(self.table.file()).and_then(|own| own.blank);
        let usual = self.table.is_labellers().then_some(LabelPolicy::Negative);
        let Some(outcome) = told.or(usual).and_then(LabelPolicy::outcome) else { return };
        let mut has_blanks = false;
        for &output in &head.outputs {
            let ScoreOutput { values, column, .. } = &mut scores.outputs[output];
            for (record, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
                let is_blank =
                    Shape::of(self.table.cell(self.records.row(record as u32), *column)) == Shape::Blank;
                if is_blank && scores.failures[record] != Some(FailureReason::Status) {
                    (*value, has_blanks) = (f64::from(outcome), true);
                }
            }
        }
        if has_blanks && told.is_none() {
            let other =
                FileAnswer::Blank(LabelPolicy::LeaveOut).choice(self.table, "A blank is a missing decision");
            notices.offer(
                self.table.file(),
                "This is a labeller's table, so a blank counts as no.".to_owned(),
                vec![other],
            );
        }
    }

    fn choice(&self, kind: ScoreKind) -> Choice {
        FileAnswer::Scores(kind).choice(self.table, &format!("They are {}", words(kind)))
    }

    /// Replaces codes with what they stand for. `are_codes` settles any doubt.
    fn decode(
        &self,
        outputs: &[usize],
        are_codes: bool,
        scores: &mut Scores,
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        if scores.all_fit(ScoreKind::Probability, outputs) {
            return Ok(());
        }
        let file = self.table.file();
        let told = self.reading.for_file(file).and_then(|own| own.uncertain);
        let is_labellers =
            self.table.is_labellers() && !are_codes && self.reading.uncertain == LabelPolicy::LeaveOut;
        let as_score =
            FileAnswer::Scores(ScoreKind::Score).choice(self.table, "It is a score like the others");
        let (codes, meaning, outcome) = match codes::find(scores.values_of(outputs), |value| {
            fits(ScoreKind::Probability, value)
        }) {
            None => return Ok(()),
            Some(Codes::No | Codes::Uncertain) if is_labellers && told.is_none() => {
                let answers = [
                    (LabelPolicy::Negative, "As no"),
                    (LabelPolicy::Positive, "As yes"),
                    (LabelPolicy::LeaveOut, "As no decision"),
                ];
                let choices =
                    answers.map(|(policy, label)| FileAnswer::Uncertain(policy).choice(self.table, label));
                let problem = "These are a labeller's decisions, in which -1 means uncertain.";
                return Err(self.table.error(problem, "Say how to score that.").asking(choices.into()));
            }
            Some(Codes::No) if told.is_none() => (vec![-1.0], "no", Some(false)),
            Some(Codes::No | Codes::Uncertain) => (vec![-1.0], "uncertain", self.reading.uncertain.outcome()),
            Some(Codes::Doubtful(codes)) if !are_codes => {
                let place = |&output: &usize| {
                    let output = &scores.outputs[output];
                    Some((output.values.iter().position(|value| codes.contains(value))?, output))
                };
                let Some((record, output)) = outputs.iter().find_map(place) else { return Ok(()) };
                let problem =
                    format!("{} could be a score, or a code for a failed study.", output.values[record]);
                let choices =
                    vec![FileAnswer::FailureCodes(true).choice(self.table, "It marks a failure"), as_score];
                let row = self.records.row(record as u32);
                return Err(self
                    .table
                    .cell_error(row, output.column, problem, "Say which it is.")
                    .asking(choices));
            }
            Some(Codes::Failures(codes) | Codes::Doubtful(codes)) => (codes, "a missing score", None),
        };
        for &output in outputs {
            let values = scores.outputs[output].values.iter_mut().zip(&mut scores.failures);
            for (value, failure) in values.filter(|(value, _)| codes.contains(value)) {
                *value = outcome.map_or(f64::NAN, f64::from);
                *failure = (*failure).max(outcome.is_none().then_some(FailureReason::Code));
            }
        }
        for code in codes {
            notices.offer(file, format!("{code} is read as {meaning}."), vec![as_score.clone()]);
        }
        Ok(())
    }

    fn seem_exclusive(&self, head: &Head, scores: &Scores, notices: &mut Notices) -> bool {
        let file = self.table.file();
        let is_bounded = matches!(head.kind, ScoreKind::Probability | ScoreKind::Decision);
        let reason = match head.is_pair {
            _ if is_bounded && scores.sum_to_one(&head.outputs, self.records, |value| value) => {
                "Each row sums to 1"
            }
            true if head.kind != ScoreKind::Decision => "The two outputs are negative and positive",
            _ => {
                if head.kind == ScoreKind::Logit && (self.one_class_each || head.scored_outputs().len() == 1)
                {
                    let text = "Each logit is judged on its own, through a sigmoid.".to_owned();
                    notices.offer(
                        file,
                        text,
                        vec![Answer::Exclusive(true).choice("They belong to one softmax")],
                    );
                }
                return false;
            }
        };
        let text = format!("{reason}, so the outputs are taken as mutually exclusive.");
        notices.offer(file, text, vec![Answer::Exclusive(false).choice("Judge each output on its own")]);
        true
    }

    fn check(&self, kind: ScoreKind, scores: &Scores, output: usize) -> Result<(), InputError> {
        let output = &scores.outputs[output];
        let Some(record) = misfit(kind, &output.values) else { return Ok(()) };
        let expected = if kind == ScoreKind::Decision { "neither 0 nor 1" } else { "outside 0 to 1" };
        let problem = format!(
            "{} is {expected}, but the scores are said to be {}.",
            output.values[record],
            words(kind)
        );
        let row = self.records.row(record as u32);
        let error = self.table.cell_error(row, output.column, problem, "Choose another kind of score.");
        Err(error.asking(vec![self.choice(ScoreKind::Logit), self.choice(ScoreKind::Score)]))
    }
}
