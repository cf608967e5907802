//! The submissions that were refused, in the document and the results CSV.

use super::result::{RefusedSubmission, SubmissionFault};
use crate::export::rows::Sheet;
use crate::present::document::Section;
use crate::present::number::counted;
use crate::present::table::{Table, TableTopic, row};
use crate::results::Evaluation;

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    evaluation.refused.first()?;
    let mut section = Section::new("refused", "Refused submissions");
    let mut table = Table::new(TableTopic::Analysis, "Not scored and not ranked", ["Submission", "Reason"]);
    for own in &evaluation.refused {
        table.rows.push(row![name(evaluation, own), reason(own)]);
    }
    table.note("Each reason is the first that was found. The whole message, which may quote an id, is shown only on the screen.");
    section.tables([table]);
    Some(section)
}

pub(crate) fn rows(sheet: &mut Sheet, evaluation: &Evaluation) {
    for own in &evaluation.refused {
        let words = [name(evaluation, own), "", "macro", "", "refused"];
        sheet.line(words, [Some(1.0), None, None, None, None], None, &[reason(own)]);
    }
}

pub(crate) fn warning(evaluation: &Evaluation) -> String {
    let refused = counted(evaluation.refused.len() as u32, "submission was", "submissions were");
    format!("{refused} refused and not ranked. Refused submissions gives the reasons.")
}

/// The list as the report shows it: without the names of files.
pub(crate) fn for_report(evaluation: &Evaluation) -> Vec<RefusedSubmission> {
    let protocol = &evaluation.protocol;
    let mut refused = evaluation.refused.clone();
    for (at, own) in refused.iter_mut().enumerate() {
        own.name = match protocol.report.display_name(&own.name) {
            Some(name) => name.to_owned(),
            None if protocol.comparison.public_names => continue,
            None => format!("Submission {}", at + 1),
        };
    }
    refused
}

fn name<'a>(evaluation: &'a Evaluation, own: &'a RefusedSubmission) -> &'a str {
    evaluation.protocol.report.display_name(&own.name).unwrap_or(&own.name)
}

fn reason(own: &RefusedSubmission) -> String {
    let fault = match own.fault {
        SubmissionFault::NotATable => "It cannot be read as a table",
        SubmissionFault::BrokenRow => "A row has the wrong number of cells",
        SubmissionFault::NoIds => "It has no column of ids",
        SubmissionFault::OtherIds => "None of its ids is in the truth",
        SubmissionFault::RepeatedId => "An id is repeated with other scores",
        SubmissionFault::NoScores => "It has no scores for the truth's classes",
        SubmissionFault::NotANumber => "A score is not a finite number",
        SubmissionFault::MissingCases => "Predictions are missing for some cases",
        SubmissionFault::MissingClasses => "It lacks some of the task's classes",
        SubmissionFault::Ambiguous => "It can be read in more than one way",
        SubmissionFault::Other => "It does not fit the truth under this protocol",
    };
    match (own.line, &own.class) {
        (Some(line), Some(class)) => format!("{fault} (line {line}, {class})."),
        (Some(line), None) => format!("{fault} (line {line})."),
        (None, _) => format!("{fault}."),
    }
}
