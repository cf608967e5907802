//! The cases that the tables name between them, each with its patient.

use cxr_table::{Distinct, InputError, MAX_CASES, quoted, within};

use super::sheets::Sheet;
use crate::link::ids::match_ids;
use crate::link::{Found, patient_in_path};
use crate::notice::Notices;
use crate::reading::{Answer, LeadingZeros, Reading};
use crate::terms::IdMatch;

pub(super) struct Cases {
    pub ids: Vec<String>,
    pub patients: Vec<u32>,
    pub patient_ids: Vec<String>,
    /// `of_row[sheet][row]`, for the rows that take part.
    pub of_row: Vec<Vec<u32>>,
}

impl Cases {
    pub fn gather(sheets: &[Sheet], notices: &mut Notices) -> Result<Self, InputError> {
        let (mut ids, mut patients) = (Vec::<String>::new(), Vec::<(&str, &str)>::new());
        let mut of_row = Vec::new();
        for sheet in sheets {
            let (table, file) = (sheet.table(), sheet.table().file());
            let id = |&row: &usize| {
                sheet
                    .keys
                    .id
                    .map_or_else(|| format!("line {}", table.line(row)), |id| table.cell(row, id).to_owned())
            };
            let named: Vec<String> = sheet.rows.iter().map(id).collect();
            let own = Distinct::new(named.iter().map(String::as_str));
            let found = find_cases(
                file,
                &Vec::from_iter(ids.iter().map(String::as_str)),
                &own.values,
                sheet.columns.reading,
            )?;
            let place = |(found, id): (Option<usize>, &&str)| {
                found.unwrap_or_else(|| {
                    ids.push((*id).to_owned());
                    ids.len() - 1
                })
            };
            let places: Vec<usize> = found.into_iter().zip(&own.values).map(place).collect();
            within(file, ids.len(), MAX_CASES, "cases")?;
            patients.resize(ids.len(), ("", ""));

            let (stated, mut cases) = (sheet.columns.patients(notices)?, vec![0; table.row_count()]);
            for (&row, &own) in sheet.rows.iter().zip(&own.of_row) {
                let case = places[own as usize];
                cases[row] = case as u32;
                match (stated.as_ref().map_or("", |stated| stated[row]), patients[case]) {
                    ("", _) => {}
                    (patient, ("", _)) => patients[case] = (patient, file),
                    (patient, (earlier, place)) if patient != earlier => {
                        let [id, patient, earlier] = [&ids[case], patient, earlier].map(quoted);
                        let problem = format!(
                            "The case {id} has the patient {patient} here, but {earlier} in {place}."
                        );
                        return Err(table.error(problem, "Correct one of them.").at_line(table.line(row)));
                    }
                    _ => {}
                }
            }
            of_row.push(cases);
        }

        let in_path = |case: usize| patient_in_path(&ids[case]).filter(|_| patients[case].0.is_empty());
        if (0..ids.len()).any(|case| in_path(case).is_some()) {
            notices.guess(sheets[0].table().file(), "Patients are taken from the paths.".to_owned());
        }
        let named: Vec<&str> = (0..ids.len()).map(|case| in_path(case).unwrap_or(patients[case].0)).collect();
        let (order, numbers) = in_order(&named, &ids);
        let mut place = vec![0; ids.len()];
        order.iter().zip(0..).for_each(|(&case, at)| place[case] = at);
        of_row.iter_mut().flatten().for_each(|case| *case = place.get(*case as usize).copied().unwrap_or(0));
        Ok(Self {
            patient_ids: order.iter().map(|&case| named[case].to_owned()).collect(),
            ids: order.iter().map(|&case| ids[case].clone()).collect(),
            patients: numbers,
            of_row,
        })
    }
}

/// The cases by patient and then by id, and in that order each one's patient as a number.
pub(super) fn in_order(patients: &[&str], ids: &[String]) -> (Vec<usize>, Vec<u32>) {
    let mut order: Vec<usize> = (0..ids.len()).collect();
    order.sort_unstable_by_key(|&case| (patients[case], &ids[case]));
    let groups = order.chunk_by(|&a, &b| patients[a] == patients[b] && !patients[a].is_empty());
    let numbers = groups.zip(0..).flat_map(|(own, number)| std::iter::repeat_n(number, own.len())).collect();
    (order, numbers)
}

/// The place of each of a file's ids among the known ones, matched as those of predictions are.
pub(super) fn find_cases(
    file: &str,
    known: &[&str],
    ids: &[&str],
    reading: &Reading,
) -> Result<Vec<Option<usize>>, InputError> {
    let place = |(found, id): (Found, &&str)| {
        let pair = |other: u32| {
            format!("The id {} could be {} of another table", quoted(id), quoted(known[other as usize]))
        };
        match (found, reading.leading_zeros) {
            (Found::Nothing, _) | (Found::One(_, IdMatch::LeadingZeros), Some(LeadingZeros::Keep)) => {
                Ok(None)
            }
            (Found::One(other, IdMatch::LeadingZeros), None) => {
                let answers = [
                    (LeadingZeros::Ignore, "They are one case"),
                    (LeadingZeros::Keep, "They are different cases"),
                ];
                let choices = answers.map(|(rule, label)| Answer::LeadingZeros(rule).choice(label));
                let error =
                    InputError::new(file, format!("{}.", pair(other)), "Say whether leading zeros count.");
                Err(error.asking(choices.into()))
            }
            (Found::One(other, _), _) => Ok(Some(other as usize)),
            (Found::Ambiguous(other), _) => {
                let problem = format!("{}, but the match is not one to one.", pair(other));
                Err(InputError::new(file, problem, "Spell the ids alike in all tables."))
            }
        }
    };
    match_ids(known, ids).into_iter().zip(ids).map(place).collect()
}
