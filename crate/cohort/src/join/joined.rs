//! The records of every model and run, beside the cases of the truth.

use cxr_table::InputError;

use crate::interpret::Interpreted;
use crate::join::absences::settle_absences;
use crate::join::sets::{SetRecords, name_sets};
use crate::link::Found;

/// The sets of all files. Their cases are numbered as the truth's are.
pub(crate) struct Joined<'a> {
    pub tables: Interpreted<'a>,
    pub sets: Vec<SetRecords>,
    /// The filtered column of the predictions or images that removed each case, if one did.
    pub filtered_by: Vec<Option<&'a str>>,
    /// The cases that pass all filters.
    pub wanted: Vec<usize>,
}

impl<'a> Joined<'a> {
    pub fn new(tables: Interpreted<'a>) -> Result<Self, InputError> {
        let mut sets = Vec::new();
        for (at, file) in tables.files.iter().enumerate() {
            sets.extend(file.sets(at, &tables.truth, file.columns.reading)?);
        }
        let names: Vec<&str> = tables.files.iter().map(|file| file.columns.table.file()).collect();
        name_sets(&mut sets, &names, tables.reading);
        let filtered_by = filtered_by(&tables);
        let is_wanted = |&case: &usize| tables.truth.exclusion(case).is_none() && filtered_by[case].is_none();
        let wanted: Vec<usize> = (0..filtered_by.len()).filter(is_wanted).collect();
        settle_absences(&tables, &mut sets, &wanted);
        Ok(Self { tables, sets, filtered_by, wanted })
    }

    pub fn is_scored(&self, case: usize) -> bool {
        self.sets.iter().any(|set| set.coverage[case].is_scored())
    }

    /// The rows of a prediction file behind a case, in all its sets.
    pub fn rows(&self, file: usize, case: usize) -> impl Iterator<Item = usize> {
        let records =
            self.sets.iter().filter(move |set| set.file == file).flat_map(move |set| set.records.of(case));
        records.map(move |&record| self.tables.files[file].records.row(record))
    }
}

/// A case stays if any filtered file keeps a row of it: it is then a failure of the others.
fn filtered_by<'a>(tables: &Interpreted<'a>) -> Vec<Option<&'a str>> {
    let count = tables.truth.case_count();
    let (mut columns, mut is_kept, mut has_row) = (vec![None; count], vec![false; count], vec![false; count]);
    let mut names_image = vec![false; count];
    let index = tables.index.as_ref().filter(|index| !index.conditions.is_empty());
    for file in &tables.files {
        for (row, found) in file.link.found.iter().enumerate() {
            let Found::One(case, _) = *found else { continue };
            let (case, image) = (case as usize, index.zip(file.images.get(row).copied().flatten()));
            let by_image =
                || image.and_then(|(index, image)| index.conditions.failed_by(Some(image as usize)));
            let column = file.conditions.failed_by(Some(row)).or_else(by_image);
            columns[case] = column.max(columns[case]);
            names_image[case] |= column.is_none() && image.is_some();
            is_kept[case] |= names_image[case] || (column.is_none() && !file.conditions.is_empty());
            has_row[case] = true;
        }
    }
    let column = |case: usize| {
        let by_images = || match tables.images.of(case) {
            _ if names_image[case] || tables.wanted_images(case).next().is_some() => None,
            [] => index?.conditions.failed_by(None).filter(|_| has_row[case]),
            [image, ..] => index?.conditions.failed_by(Some(*image as usize)),
        };
        columns[case].filter(|_| !is_kept[case]).or_else(by_images)
    };
    (0..count).map(column).collect()
}
