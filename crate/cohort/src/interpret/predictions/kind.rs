//! What a file's numbers are, and whether its outputs exclude each other.

use cxr_table::{Choice, InputError, Table, quoted};

use crate::interpret::predictions::codes;
use crate::interpret::predictions::codes::Codes;
use crate::interpret::predictions::heads::Head;
use crate::interpret::predictions::scores::{Records, Scores};
use crate::notice::Notices;
use crate::reading::{Answer, FileAnswer, Reading, ScoreKind};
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

fn fits(kind: ScoreKind, value: f64) -> bool {
    match kind {
        _ if value.is_nan() => true,
        ScoreKind::Probability => (-ROUNDING..=1.0 + ROUNDING).contains(&value),
        ScoreKind::Decision => value == 0.0 || value == 1.0,
        ScoreKind::Logit | ScoreKind::Score => true,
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

    pub fn evident_kind(&self, outputs: &[usize]) -> ScoreKind {
        let values = self.values_of(outputs);
        let all_fit = |kind| values.clone().all(|value| fits(kind, value));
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
    fn sum_to_one(&self, outputs: &[usize], records: &Records) -> bool {
        let tolerance = (0.005 * outputs.len() as f64).min(0.02) + ROUNDING;
        let sum =
            |record: usize| outputs.iter().map(|&output| self.outputs[output].values[record]).sum::<f64>();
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
        head.kind = given.unwrap_or_else(|| {
            match (scores.evident_kind(&head.outputs), scores.evident_kind(&scored)) {
                (ScoreKind::Score, of_scored) => of_scored,
                (of_all, _) => of_all,
            }
        });
        scored.iter().try_for_each(|&output| self.check(head.kind, scores, output))?;
        head.outputs
            .retain(|&output| scores.outputs[output].values.iter().all(|&value| fits(head.kind, value)));
        if head.kind == ScoreKind::Probability {
            for &output in &head.outputs {
                scores.outputs[output].values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
            }
        }
        if given.is_none() {
            let is_possible =
                |kind| kind != head.kind && scores.values_of(&scored).all(|value| fits(kind, value));
            let choices =
                KINDS.iter().filter(|(kind, _)| is_possible(*kind)).map(|(kind, _)| self.choice(*kind));
            let subject = head
                .model
                .as_ref()
                .map_or("The predictions".to_owned(), |model| format!("The values of {}", quoted(model)));
            notices.offer(file, format!("{subject} are read as {}.", words(head.kind)), choices.collect());
        }
        let given = self.reading.exclusive.or(self.stated.map(|stated| stated.1));
        head.exclusive =
            head.outputs.len() > 1 && given.unwrap_or_else(|| self.seem_exclusive(head, scores, notices));
        Ok(())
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
        let file = self.table.file();
        let as_score =
            FileAnswer::Scores(ScoreKind::Score).choice(self.table, "It is a score like the others");
        let (codes, meaning, outcome) = match codes::find(scores.values_of(outputs), |value| {
            fits(ScoreKind::Probability, value)
        }) {
            None => return Ok(()),
            Some(Codes::No) => (vec![-1.0], "no", Some(false)),
            Some(Codes::Uncertain) => (vec![-1.0], "uncertain", self.reading.uncertain.outcome()),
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
            _ if is_bounded && scores.sum_to_one(&head.outputs, self.records) => "Each row sums to 1",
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
        let Some(record) = output.values.iter().position(|&value| !fits(kind, value)) else { return Ok(()) };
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
