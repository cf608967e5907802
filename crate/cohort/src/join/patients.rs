//! Whose case each is.

use cxr_table::{Groups, InputError, Table};

use crate::join::joined::Joined;
use crate::link::patient_in_path;
use crate::notice::Notices;

impl<'a> Joined<'a> {
    /// Patients come from the truth; if it has none, from a prediction file; and else from the images.
    pub fn patients(&self, images: &Groups, notices: &mut Notices) -> Result<Vec<&'a str>, InputError> {
        let is_known = |patients: &[&str]| patients.iter().any(|patient| !patient.is_empty());
        let cases = 0..self.tables.truth.case_count();
        let wanted = self.tables.reading.patient_column.as_ref();
        let may_give = |table: &Table| wanted.is_none_or(|name| table.find(name).is_some());
        if is_known(&self.tables.truth.patients) && may_give(self.tables.truth.table()) {
            return Ok(self.tables.truth.patients.clone());
        }
        for (at, file) in
            self.tables.files.iter().enumerate().filter(|(_, file)| may_give(file.columns.table))
        {
            let (named, id) = (file.columns.patients(notices)?, file.id_column());
            let of_row = |row: usize| match &named {
                Some(patients) => Some(patients[row]),
                None => patient_in_path(file.columns.table.cell(row, id?)),
            };
            let of_case = |case| self.rows(at, case).filter_map(of_row).max().unwrap_or("");
            let patients: Vec<&str> = cases.clone().map(of_case).collect();
            if is_known(&patients) {
                return Ok(patients);
            }
        }
        let Some((table, column)) =
            self.tables.index.as_ref().and_then(|index| Some((index.table, index.patient?)))
        else {
            return Ok(vec![""; cases.len()]);
        };
        let of_case = |case| {
            images.of(case).iter().map(|&image| table.cell(image as usize, column)).max().unwrap_or("")
        };
        let patients: Vec<&str> = cases.map(of_case).collect();
        if is_known(&patients) {
            notices.guess(table.file(), "Patients are taken from the images' headers.".to_owned());
        }
        Ok(patients)
    }
}
