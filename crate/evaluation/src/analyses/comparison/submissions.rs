//! Many submissions joined to one truth, where one that is refused stops no other.

use cxr_cohort::{Fault, InputError, Inputs, PredictionSource, Source, file_stem};

use super::names::{folders, names};
use super::result::{RefusedSubmission, SubmissionFault};
use crate::protocol::{ClassGroups, Protocol};
use crate::refusal::Refusal;
use crate::results::Evaluation;
use crate::results::warning::{Concern, ResultWarning, Severity};
use crate::scoring::study::Study;

/// Makes a study of tables, as [`Study::new`] does.
pub type Join<'a> = &'a dyn Fn(&Inputs, &Protocol) -> Result<Study, Refusal>;

/// The submissions that a study leaves out.
#[derive(Debug, Default)]
pub struct Submissions {
    refused: Vec<RefusedSubmission>,
    /// Why each was refused, in full. These quote files and ids, so they are for the screen only.
    pub remarks: Vec<String>,
}

/// A file that was refused.
struct Turned {
    path: String,
    refusal: Refusal,
    was_read: bool,
}

impl Submissions {
    /// Joins the predictions that can be scored. `unread` are the errors of the files that could not be opened.
    /// Unless the protocol says that they are submissions, any refusal is that of all; so it is if none is left.
    pub fn join(
        inputs: &Inputs,
        unread: Vec<InputError>,
        protocol: &Protocol,
        join: Join,
    ) -> Result<(Study, Self), Refusal> {
        let mut turned: Vec<Turned> = unread
            .into_iter()
            .map(|error| Turned { path: error.file.clone(), refusal: error.into(), was_read: false })
            .collect();
        if !protocol.comparison.submissions || protocol.reading.runs {
            return match turned.into_iter().next() {
                Some(first) => Err(first.refusal),
                None => Ok((join(inputs, protocol)?, Self::default())),
            };
        }
        protocol.validate()?;
        let (screening, mut accepted) = (for_one_alone(protocol), Vec::new());
        let turn = |file: PredictionSource, refusal| Turned {
            path: file.source.name().into(),
            refusal,
            was_read: true,
        };
        for &file in &inputs.predictions {
            match join(&Inputs { predictions: vec![file], ..*inputs }, &screening) {
                Ok(_) => accepted.push(file),
                Err(refusal) => turned.push(turn(file, refusal)),
            }
        }
        loop {
            turned.sort_by(|a, b| a.path.cmp(&b.path));
            if accepted.is_empty() && !turned.is_empty() {
                return Err(commonest(turned));
            }
            let mut names = call(&accepted, &turned);
            let of_turned = names.split_off(accepted.len());
            let labelled = |(file, name): (&PredictionSource, &String)| {
                file.source.clone().labelled(file.source.label().unwrap_or(name))
            };
            let sources: Vec<Source> = accepted.iter().zip(&names).map(labelled).collect();
            let predictions =
                accepted.iter().zip(&sources).map(|(file, source)| PredictionSource { source, ..*file });
            let refusal = match join(&Inputs { predictions: predictions.collect(), ..*inputs }, protocol) {
                Ok(study) => {
                    let listed = |(own, name): (&Turned, String)| own.listed(name, &study.cohort.classes);
                    let refused = turned.iter().zip(of_turned).map(listed).collect();
                    return Ok((
                        study,
                        Self { refused, remarks: turned.iter().map(Turned::remark).collect() },
                    ));
                }
                Err(refusal) => refusal,
            };
            // A few faults show only beside other files.
            let is_blamed = |file: &PredictionSource| matches!(&refusal, Refusal::Table(error) if error.file == file.source.name());
            let Some(at) = accepted.iter().position(is_blamed) else { return Err(refusal) };
            turned.push(turn(accepted.remove(at), refusal));
        }
    }

    /// Lists the refused ones in the study's evaluation.
    pub fn list(&self, evaluation: &mut Evaluation) {
        if self.refused.is_empty() {
            return;
        }
        evaluation.refused.clone_from(&self.refused);
        let (severity, concern) = (Severity::Warning, Some(Concern::RefusedSubmissions));
        let at = evaluation.warnings.partition_point(|warning| warning.severity < severity);
        evaluation
            .warnings
            .insert(at, ResultWarning { severity, models: Vec::new(), concern, text: String::new() });
        evaluation.reword();
    }
}

/// What a submission must pass by itself: none of the settings that may name another's model or classes.
fn for_one_alone(protocol: &Protocol) -> Protocol {
    Protocol {
        reading: protocol.reading.clone(),
        sample: protocol.sample.clone(),
        class_groups: ClassGroups { custom: Default::default(), ..protocol.class_groups.clone() },
        ..Protocol::default()
    }
}

/// The names of the accepted, then of the refused. A stray file, such as a team's notes, changes no team's name.
fn call(accepted: &[PredictionSource], turned: &[Turned]) -> Vec<String> {
    let good = accepted.iter().map(|file| file.source.name());
    let paths: Vec<&str> = good.clone().chain(turned.iter().map(|own| own.path.as_str())).collect();
    let has_namesake = |path: &&str| good.clone().any(|other| file_stem(other) == file_stem(path));
    let mut usual = names(&Vec::from_iter(paths.iter().copied().filter(has_namesake))).into_iter();
    let mut called: Vec<String> = Vec::new();
    for (path, folders) in paths.iter().zip(folders(&paths)) {
        let name = has_namesake(path).then(|| usual.next()).flatten();
        let name = name.unwrap_or_else(|| [&folders[..], &[file_stem(path)]].concat().join("/"));
        called.push(if called.contains(&name) { format!("{name} ({})", called.len() + 1) } else { name });
    }
    called
}

/// When all are refused, the fault that most share is likely to lie in the truth or the settings.
fn commonest(mut turned: Vec<Turned>) -> Refusal {
    let share =
        |own: &Turned| turned.iter().filter(|other| other.was_read && other.fault() == own.fault()).count();
    let at = (0..turned.len()).rev().max_by_key(|&at| share(&turned[at])).unwrap_or(0);
    turned.swap_remove(at).refusal
}

impl Turned {
    /// The error, if it is about this file.
    fn own_error(&self) -> Option<&InputError> {
        if let Refusal::Table(error) = &self.refusal {
            Some(error).filter(|own| own.file == self.path)
        } else {
            None
        }
    }

    fn fault(&self) -> SubmissionFault {
        let Some(error) = self.own_error() else { return SubmissionFault::Other };
        match error.fault {
            Fault::NotATable | Fault::NoRows => SubmissionFault::NotATable,
            Fault::BrokenRow => SubmissionFault::BrokenRow,
            Fault::NotANumber => SubmissionFault::NotANumber,
            Fault::NoIds => SubmissionFault::NoIds,
            Fault::OtherIds => SubmissionFault::OtherIds,
            Fault::RepeatedId => SubmissionFault::RepeatedId,
            Fault::NoScores => SubmissionFault::NoScores,
            Fault::MissingCases => SubmissionFault::MissingCases,
            Fault::MissingClasses => SubmissionFault::MissingClasses,
            _ if !self.was_read => SubmissionFault::NotATable,
            _ if !error.choices.is_empty() => SubmissionFault::Ambiguous,
            _ => SubmissionFault::Other,
        }
    }

    /// No word of the message is kept, since any could be an id.
    fn listed(&self, name: String, classes: &[String]) -> RefusedSubmission {
        let column = self.own_error().and_then(|error| error.column.as_deref());
        RefusedSubmission {
            name,
            fault: self.fault(),
            line: self.own_error().and_then(|error| error.line),
            class: classes.iter().find(|class| Some(class.as_str()) == column).cloned(),
        }
    }

    fn remark(&self) -> String {
        let (path, refusal) = (&self.path, &self.refusal);
        if self.own_error().is_some() { refusal.to_string() } else { format!("{path}: {refusal}") }
    }
}
