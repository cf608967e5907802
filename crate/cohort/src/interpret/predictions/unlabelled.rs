//! Which columns are scores, and of which classes, when no truth says so.

use cxr_table::{InputError, Table, cell, counted, is_negative_output, listed};

use crate::interpret::predictions::heads::Head;
use crate::interpret::predictions::scores::{ScoreOutput, Scores};
use crate::notice::Notices;
use crate::read::{Candidates, Columns};
use crate::reading::Answer;

/// The rows that are looked at to tell fractions from measurements.
const LOOKED_AT: usize = 2_000;
const FEWEST_NAMINGS: usize = 3;

impl Candidates {
    /// Drops columns such as a dose or an exposure time that stand beside plainer scores: those named after
    /// findings or as scores, or those that hold fractions. Words are predictions only under a heading that says so.
    pub fn unlike_measurements(mut self, columns: &Columns<'_>) -> Self {
        let table = columns.table;
        let holds_fractions = |at: usize| {
            let step = table.row_count().div_ceil(LOOKED_AT).max(1);
            let numbers = table.cells(at).step_by(step).filter_map(cell::number);
            let outside =
                numbers.clone().filter(|value| !(0.0..=1.0).contains(value) && value.fract() != 0.0);
            table.column(at).profile.has_decimals() && 100 * outside.count() <= numbers.count()
        };
        let is_named = |at: usize| table.column(at).name.is_score() || table.column(at).name.is_finding();
        let is_whole = |at: usize| !table.column(at).profile.has_decimals();
        let named: Vec<usize> = self.values.iter().copied().filter(|&at| is_named(at)).collect();
        let keeps: Box<dyn Fn(usize) -> bool> = match &named[..] {
            [_, ..] if named.iter().all(|&at| is_whole(at) && !table.column(at).profile.is_labels()) => {
                Box::new(|at| is_whole(at) && !table.column(at).profile.is_labels())
            }
            [] if self.values.iter().any(|&at| holds_fractions(at)) => Box::new(holds_fractions),
            [_, ..] if named.iter().any(|&at| holds_fractions(at)) => Box::new(holds_fractions),
            _ => Box::new(|_| true),
        };
        self.values.retain(|&at| columns.chosen[at].is_some() || is_named(at) || keeps(at));
        let says_so =
            |at: usize| table.column(at).name.is_score() || table.column(at).name.label_rank().is_some();
        self.names = self.names.filter(|&at| columns.chosen[at].is_some() || says_so(at));
        self
    }
}

impl Head {
    /// Every output is a class, apart from one that stands for the absence of the others.
    pub(super) fn unlabelled(
        table: &Table,
        scores: &Scores,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let outputs = &scores.outputs;
        // A rare cell could be free text about a patient, and must not become the name of a class.
        let is_common = |at: &usize| {
            !scores.open
                || outputs[*at].values.iter().filter(|&&value| value == 1.0).count() >= FEWEST_NAMINGS
        };
        let all: Vec<usize> = (0..outputs.len()).collect();
        let common: Vec<usize> = all.iter().copied().filter(is_common).collect();
        if common.is_empty() {
            let fix = format!(
                "Check that the model scored some cases, or choose the score column among {}.",
                listed(table.names())
            );
            return Err(table.error("No score was found.", fix));
        }
        if common.len() < all.len() {
            let rare = counted(all.len() - common.len(), "finding");
            notices.guess(
                table.file(),
                format!("Passed over {rare} that fewer than {FEWEST_NAMINGS} cases name."),
            );
        }
        let is_unnamed = |output: &ScoreOutput| !output.named && table.column(output.column).is_unnamed();
        if outputs.len() == 2 && outputs.iter().all(is_unnamed) {
            let text = "The two columns have no names, and are taken as negative, then positive.";
            let reversed = Answer::Classes(&["positive", "negative"]).choice("Positive comes first");
            notices.offer(table.file(), text.to_owned(), vec![reversed]);
            return Ok(Self { is_pair: true, ..Self::new(all, vec![Some(1)]) });
        }
        let is_numbered = outputs.len() > 2 && outputs.iter().all(|output| output.key.parse::<u32>().is_ok());
        let is_class =
            |at: &usize| outputs.len() == 1 || is_numbered || !is_negative_output(&outputs[*at].key);
        let mut classes: Vec<usize> = common.iter().copied().filter(is_class).collect();
        if classes.is_empty() {
            classes = common;
        }
        classes.sort_by_key(|&at| (outputs[at].key.parse::<u32>().ok(), &outputs[at].key));
        let is_answer =
            |output: &ScoreOutput| ["negative", "positive", "0", "1"].contains(&output.key.as_str());
        let is_pair = outputs.len() == 2 && outputs.iter().all(is_answer);
        Ok(Self { is_pair, ..Self::new(all, classes.into_iter().map(Some).collect()) })
    }
}
