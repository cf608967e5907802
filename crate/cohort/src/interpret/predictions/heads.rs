//! Which output answers for which class. Named classes match by name, never by position.

use cxr_table::{
    Choice, InputError, class_key, counted, is_negative_output, is_no_finding, is_positive_output, is_slip,
    listed, quoted, resembles,
};

use crate::interpret::predictions::scores::{ScoreOutput, Scores};
use crate::interpret::truth::cases::Truth;
use crate::interpret::truth::classes::Class;
use crate::interpret::truth::labels::Labels;
use crate::interpret::truth::leftovers::all_but_normal;
use crate::notice::Notices;
use crate::read::Columns;
use crate::reading::{Answer, ColumnRole, Each, Reading, ScoreKind, Unmatched};

pub(super) const MOST_CHOICES: usize = 20;

/// The outputs of one model within a file. A file has several heads when each column is a model.
#[derive(Debug)]
pub(crate) struct Head {
    /// The column's name, when that names the model.
    pub model: Option<String>,
    pub outputs: Vec<usize>,
    /// Each class's output, if it has one.
    pub class_output: Vec<Option<usize>>,
    /// Whether the outputs are just "negative" and "positive".
    pub is_pair: bool,
    pub kind: ScoreKind,
    pub exclusive: bool,
}

impl Head {
    pub(super) fn new(outputs: Vec<usize>, class_output: Vec<Option<usize>>) -> Self {
        Self { model: None, outputs, class_output, is_pair: false, kind: ScoreKind::Score, exclusive: false }
    }

    pub fn scored_outputs(&self) -> Vec<usize> {
        self.class_output.iter().flatten().copied().collect()
    }

    pub fn unscored_outputs(&self) -> impl Iterator<Item = usize> {
        self.outputs.iter().copied().filter(|&output| !self.class_output.contains(&Some(output)))
    }

    /// The outputs on which the scores of its classes depend.
    pub fn needed_outputs(&self) -> Vec<usize> {
        if self.exclusive { self.outputs.clone() } else { self.scored_outputs() }
    }
}

pub(super) struct FilePairing<'a> {
    pub is_alone: bool,
    pub columns: &'a Columns<'a>,
    pub truth: &'a Truth<'a>,
    pub classes: &'a [Class],
    pub reading: &'a Reading,
}

impl FilePairing<'_> {
    pub fn heads(&self, scores: &mut Scores, notices: &mut Notices) -> Result<Vec<Head>, InputError> {
        self.number_outputs(scores, notices);
        let outputs = &scores.outputs;
        for (at, output) in outputs.iter().enumerate().filter(|(_, output)| output.named) {
            if let Some(twin) =
                outputs[..at].iter().find(|other| other.key == output.key && other.values != output.values)
                && self.classes.len() > 1
            {
                let names = [twin, output].map(|output| self.columns.table.name(output.column));
                let problem = format!(
                    "Two columns hold scores for the class {}: {}.",
                    quoted(&output.name),
                    listed(&names)
                );
                return Err(self.columns.table.error(problem, "Choose the score columns."));
            }
        }
        let names_findings = outputs.iter().any(|output| {
            output.named && !is_positive_output(&output.key) && !is_negative_output(&output.key)
        });
        match self.classes {
            [class] if !self.truth.labels.open || !names_findings => self.binary(class, outputs, notices),
            _ => Ok(vec![self.by_name(outputs, notices)?]),
        }
    }

    /// Where the truth's classes are only numbers, column k is class k.
    fn number_outputs(&self, scores: &mut Scores, notices: &mut Notices) {
        let count = scores.outputs.len();
        let is_index = |class: &Class| class.keys[0].parse().is_ok_and(|index: usize| index < count);
        let fits = self.classes.len() > 1
            && self.classes.iter().all(is_index)
            && (self.truth.labels.open || self.classes.len() == count);
        if fits && scores.outputs.iter().all(|output| !output.named) {
            scores.outputs.iter_mut().enumerate().for_each(|(at, output)| output.rename(&at.to_string()));
            let text = "Neither file names its classes, so the score columns are classes 0, 1 and so on.";
            notices.guess(self.columns.table.file(), text.to_owned());
        }
    }

    fn binary(
        &self,
        class: &Class,
        outputs: &[ScoreOutput],
        notices: &mut Notices,
    ) -> Result<Vec<Head>, InputError> {
        let table = self.columns.table;
        let those = |test: &dyn Fn(&ScoreOutput) -> bool| {
            (0..outputs.len()).filter(|&at| test(&outputs[at])).collect::<Vec<_>>()
        };
        let own =
            class.keys.iter().map(|key| those(&|output| output.key == *key)).find(|found| !found.is_empty());
        // With the positive label reversed, "positive" and "1" no longer say which output is meant.
        let is_plain =
            self.reading.positive.as_ref().is_none_or(|value| !is_negative_output(&class_key(value)));
        let positive = own.unwrap_or_else(|| {
            those(&|output| is_plain && outputs.len() <= 2 && is_positive_output(&output.key))
        });
        let negative =
            those(&|output| is_plain && is_negative_output(&output.key) && !class.keys.contains(&output.key));
        let are_chosen =
            outputs.iter().all(|output| self.columns.chosen[output.column] == Some(ColumnRole::Score));
        let is_one_model = outputs.len() == 1
            || positive.len() == 1
            || !negative.is_empty()
            || self.reading.exclusive == Some(true)
            || !self.reading.classes.is_empty();
        if are_chosen && !is_one_model && outputs.iter().any(|output| output.column != outputs[0].column) {
            let head = |at: usize| Head {
                model: Some(table.name(outputs[at].column).to_owned()),
                ..Head::new(vec![at], vec![Some(at)])
            };
            return Ok((0..outputs.len()).map(head).collect());
        }
        let is_open = !class.named || are_chosen;
        let unnamed = outputs.iter().all(|output| !output.named && table.column(output.column).is_unnamed());
        let (output, is_guess) = match (outputs, &positive[..], &negative[..]) {
            (_, &[output], _) => (output, false),
            ([only], _, [])
                if is_open
                    || !only.named
                    || self.reading.truth_columns.len() == 1
                        && !only.key.is_empty()
                        && !self.is_other_finding(only) =>
            {
                (0, only.named && !are_chosen)
            }
            ([_, _], [], &[other]) if is_open => (1 - other, true),
            ([_, _], [], [])
                if is_plain && (unnamed || (!class.named && self.reading.classes.len() == 2)) =>
            {
                (1, true)
            }
            _ => return Err(self.which_output(class, outputs)),
        };
        if is_guess {
            let text = match unnamed {
                true => "The two columns have no names, and are taken as negative, then positive.".to_owned(),
                false => format!(
                    "The output {} is taken as the score of the positive class.",
                    quoted(&outputs[output].name)
                ),
            };
            let reversed = Answer::Classes(&["positive", "negative"]).choice("Positive comes first");
            notices.offer(table.file(), text, unnamed.then_some(reversed).into_iter().collect());
        }
        let is_answer =
            |output: &ScoreOutput| ["negative", "positive", "0", "1"].contains(&output.key.as_str());
        let is_pair = outputs.len() == 2 && (unnamed || !table.has_header() || outputs.iter().all(is_answer));
        Ok(vec![Head { is_pair, ..Head::new((0..outputs.len()).collect(), vec![Some(output)]) }])
    }

    /// Whether an output is named after a finding, or after another column of the truth.
    fn is_other_finding(&self, output: &ScoreOutput) -> bool {
        let truth = self.truth.table();
        let is_shared = std::ptr::eq(truth, self.columns.table);
        self.columns.table.column(output.column).name.is_finding()
            || (!is_shared && truth.find(&output.name).is_some())
    }

    fn which_output(&self, class: &Class, outputs: &[ScoreOutput]) -> InputError {
        let table = self.columns.table;
        let names: Vec<&str> = outputs.iter().map(|output| output.name.as_str()).collect();
        if outputs.iter().all(|output| table.column(output.column).is_unnamed() && !output.named) {
            return self.unnamed_outputs(outputs.len(), Vec::new());
        }
        let is_label = |output: &ScoreOutput| self.truth.labels.vocabulary.contains(&output.key);
        let is_plain = self.reading.positive.is_none();
        let choice = |output: &ScoreOutput| match output.named {
            // Mapping the finding to a score for its absence would reverse every result.
            true if is_label(output) || (is_plain && is_negative_output(&output.key)) => {
                let label = format!("Count {} as the positive class", quoted(&output.name));
                Answer::Positive(if is_label(output) { &output.name } else { "0" }).choice(&label)
            }
            true => Answer::ClassMap(Each(&[&class.name], &output.name)).choice(&output.name),
            false => Answer::ScoreColumns(&[&output.name]).choice(&output.name),
        };
        let mut choices: Vec<Choice> = outputs.iter().take(MOST_CHOICES).map(choice).collect();
        let columns: Vec<&str> = outputs.iter().map(|output| table.name(output.column)).collect();
        if columns.iter().any(|name| *name != columns[0]) {
            choices.push(Answer::ScoreColumns(&columns).choice("Each column is a model"));
        }
        let problem = format!(
            "No one output is named after the class {}: the outputs are {}.",
            quoted(&class.name),
            listed(&names)
        );
        table.error(problem, "Map the class to its output, or choose the score column.").asking(choices)
    }

    fn unnamed_outputs(&self, count: usize, choices: Vec<Choice>) -> InputError {
        let names: Vec<&str> = self.classes.iter().map(|class| class.name.as_str()).collect();
        let fix = format!("Name the classes in the order of the columns. The truth has {}.", listed(&names));
        self.columns.table.error(format!("The {count} score columns have no names."), fix).asking(choices)
    }

    fn by_name(&self, outputs: &[ScoreOutput], notices: &mut Notices) -> Result<Head, InputError> {
        let table = self.columns.table;
        let output_of = |class: &Class| {
            class.keys.iter().find_map(|key| outputs.iter().position(|output| output.key == *key))
        };
        let class_output: Vec<Option<usize>> = self.classes.iter().map(output_of).collect();
        let is_answer =
            |output: &ScoreOutput| !output.named || ["negative", "positive"].contains(&output.key.as_str());
        if class_output.iter().all(Option::is_none) && outputs.iter().all(is_answer) {
            return Err(self.which_class(outputs.len()));
        }
        let is_skipped =
            |output: &ScoreOutput| self.reading.unmatched.keys().any(|name| class_key(name) == output.key);
        let spare = (0..outputs.len()).filter(|at| !class_output.contains(&Some(*at))).map(|at| &outputs[at]);
        let spare: Vec<&ScoreOutput> =
            spare.filter(|output| !is_skipped(output) && !is_no_finding(&output.key)).collect();
        let lonely: Vec<&Class> = self.classes.iter().filter(|class| output_of(class).is_none()).collect();
        self.check_spelling(&lonely, outputs)?;
        let mut suggestions = Vec::new();
        for output in spare.iter().take(MOST_CHOICES) {
            let unscored =
                self.truth.labels.vocabulary.iter().any(|key| is_no_finding(key)).then_some("No Finding");
            let similar = lonely
                .iter()
                .map(|class| class.name.as_str())
                .chain(unscored)
                .filter(|name| resembles(&class_key(name), &output.key));
            suggestions.extend(similar.take(3).map(|name| {
                Answer::ClassMap(Each(&[name], &output.name)).choice(&format!(
                    "{} is {}",
                    quoted(&output.name),
                    quoted(name)
                ))
            }));
        }
        let names: Vec<&str> = spare.iter().map(|output| output.name.as_str()).collect();
        let likely: Vec<&str> = suggestions.iter().take(3).map(|choice| choice.label.as_str()).collect();
        let hint =
            if likely.is_empty() { String::new() } else { format!(" Perhaps {}.", likely.join(", or ")) };
        if class_output.iter().all(Option::is_none) {
            return Err(self.no_class_matches(outputs, &hint, suggestions));
        }
        if let Some(first) = spare.first().filter(|_| self.truth.labels.open) {
            let problem = format!(
                "The truth never names {}, which may be spelt differently there.{hint}",
                listed(&names)
            );
            suggestions
                .push(Answer::Unmatched(Each(&names, Unmatched::Skip)).choice("Do not score these outputs"));
            suggestions.push(
                Answer::Unmatched(Each(&names, Unmatched::Absent)).choice("No case has these findings"),
            );
            suggestions.extend(all_but_normal(&self.truth.labels).filter(|_| outputs.len() <= 2));
            let fix = "Map it to a class of the truth, leave it unscored, or confirm that no case has it.";
            let error = table.error(problem, fix).in_column(table.name(first.column)).asking(suggestions);
            return Err(InputError { line: Some(table.header_line()).filter(|&line| line > 0), ..error });
        }
        let matched = counted(class_output.iter().flatten().count(), "class");
        let unscored = if names.is_empty() {
            String::new()
        } else {
            format!(" Without truth, and not scored: {}.{hint}", listed(&names))
        };
        notices.offer(table.file(), format!("{matched} matched by name.{unscored}"), suggestions);
        Ok(Head::new((0..outputs.len()).collect(), class_output))
    }

    /// A finding misspelt in some rows of the truth would silently make those cases negative.
    fn check_spelling(&self, lonely: &[&Class], outputs: &[ScoreOutput]) -> Result<(), InputError> {
        let is_settled =
            |class: &Class| self.reading.unmatched.keys().any(|name| class_key(name) == class.keys[0]);
        let is_scored = |output: &&ScoreOutput| self.classes.iter().any(|class| class.keys[0] == output.key);
        for class in lonely.iter().filter(|class| self.truth.labels.open && !is_settled(class)) {
            let slips = outputs.iter().filter(|output| is_slip(&class.keys[0], &output.key));
            let Some(output) = slips.into_iter().find(is_scored) else { continue };
            let (own, other) = (quoted(&class.name), quoted(&output.name));
            let choices = vec![
                Answer::ClassMap(Each(&[&class.name], &output.name)).choice(&format!("{own} is {other}")),
                Answer::Unmatched(Each(&[&class.name], Unmatched::Skip))
                    .choice("They are different findings"),
            ];
            let (table, column) = (self.truth.table(), self.truth.labels.classes[class.members[0]].column);
            let row = table.cells(column).position(|cell| cell.contains(&class.name)).unwrap_or(0);
            let problem = format!("{own} may be a misspelling of {other}.");
            return Err(table
                .cell_error(row, column, problem, "Say whether they are the same finding.")
                .asking(choices));
        }
        Ok(())
    }

    /// The scores name no class, and the truth has several.
    fn which_class(&self, outputs: usize) -> InputError {
        let table = self.truth.table();
        let members = self.classes.iter().map(|class| &self.truth.labels.classes[class.members[0]]);
        let one_column = members.clone().all(|class| class.column == self.truth.labels.classes[0].column);
        let choice = |(name, column): (&str, &str)| match self.truth.labels.open {
            true => Answer::Positive(name).choice(&format!("{} is positive", quoted(name))),
            false => Answer::TruthColumns(&[column]).choice(&format!("The truth is {}", quoted(column))),
        };
        let offered =
            members.filter(|_| outputs <= 2 && (self.truth.labels.open || !one_column)).take(MOST_CHOICES);
        let rest = all_but_normal(&self.truth.labels).filter(|_| outputs <= 2);
        let choices = rest
            .into_iter()
            .chain(offered.map(|class| choice((&class.name, table.name(class.column)))))
            .collect();
        if outputs > 1 && !self.columns.table.has_header() {
            return self.unnamed_outputs(outputs, choices);
        }
        let names: Vec<&str> = self.classes.iter().map(|class| class.name.as_str()).collect();
        let Labels { open, classes, .. } = &self.truth.labels;
        let fix = if *open { "Choose the label that is positive." } else { "Choose the truth column." };
        let problem = "The scores do not say which class they are for";
        let problem = format!("{problem}, and the truth has {}.", listed(&names));
        // The truth may well suit the other files.
        if !self.is_alone {
            return self.columns.table.error(problem, fix).asking(choices);
        }
        let error = table.error(problem, fix);
        let column = classes.first().filter(|_| one_column).map(|class| table.name(class.column).into());
        InputError { column, ..error.asking(choices) }
    }
}
