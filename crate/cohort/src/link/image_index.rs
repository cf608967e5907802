//! The list of images that a model run writes, with what their DICOM headers say.

use cxr_table::{IdKind, InputError, Table};

use crate::link::ids::match_ids;
use crate::link::keys::{Key, best_attempt, keys_of};
use crate::read::{Columns, Conditions};
use crate::reading::Reading;
use crate::terms::{IdMatch, LeftOutReason};

const HEADER_KEYS: [(IdKind, &str, &str); 5] = [
    (IdKind::Image, "sop_uid", "SOP Instance UID"),
    (IdKind::Series, "series_uid", "Series Instance UID"),
    (IdKind::Study, "study_uid", "Study Instance UID"),
    (IdKind::Accession, "accession", "accession number"),
    (IdKind::Patient, "patient", "patient id"),
];

/// One row for each image file.
pub(crate) struct ImageIndex<'a> {
    pub table: &'a Table,
    id: usize,
    problem: usize,
    pub pixel_hash: usize,
    pub patient: Option<usize>,
    filtered: Vec<Option<LeftOutReason>>,
    pub conditions: Conditions<'a>,
}

impl<'a> ImageIndex<'a> {
    /// Filters on columns that none of the `earlier` tables has apply here.
    pub fn new(table: &'a Table, reading: &'a Reading, earlier: &[&Table]) -> Result<Self, InputError> {
        let conditions = Conditions::new(table, &reading.filters, earlier)?;
        let mut filtered = vec![None; table.row_count()];
        conditions.exclude(&mut filtered, LeftOutReason::Filtered)?;
        let chosen = reading.patient_column.as_ref().and_then(|name| table.find(name));
        Ok(Self {
            table,
            id: table.require("id")?,
            problem: table.require("problem")?,
            pixel_hash: table.require("pixel_hash")?,
            patient: chosen.or_else(|| table.find("patient")),
            filtered,
            conditions,
        })
    }

    pub fn id(&self, image: u32) -> &'a str {
        self.table.cell(image as usize, self.id)
    }

    pub fn problem(&self, image: u32) -> Option<&'a str> {
        Some(self.table.cell(image as usize, self.problem)).filter(|problem| !problem.is_empty())
    }

    pub fn is_filtered(&self, image: u32) -> bool {
        self.filtered[image as usize].is_some()
    }

    /// The columns that describe an image without identifying it.
    pub fn descriptive_columns(&self) -> Vec<usize> {
        let is_key = |column: usize| {
            self.table.column(column).name.id_kind().is_some() || Some(column) == self.patient
        };
        (0..self.table.width())
            .filter(|&column| !is_key(column) && ![self.problem, self.pixel_hash].contains(&column))
            .collect()
    }

    /// The image of each row of a prediction file.
    pub fn images_of(&self, columns: &Columns<'_>) -> Vec<Option<u32>> {
        let Some(&(_, column)) = columns.ids.first() else { return Vec::new() };
        let (own, ids) = (self.table.distinct(self.id), columns.table.distinct(column));
        let mut row_of = vec![0; own.values.len()];
        own.of_row.iter().zip(0..).for_each(|(&id, row)| row_of[id as usize] = row);
        let found = match_ids(&own.values, &ids.values);
        ids.of_row.iter().map(|&id| found[id as usize].sure().map(|image| row_of[image as usize])).collect()
    }

    /// The header fields of each row's image, as ways to join. `column` is where the rows name their image.
    pub fn header_keys<'k>(&self, column: usize, images: &'k [Option<u32>]) -> Vec<Key<'k>>
    where
        'a: 'k,
    {
        let table = self.table;
        let key = |&(kind, name, words): &(IdKind, &str, &str)| {
            let field = table.find(name).filter(|&field| table.column(field).profile.filled() > 0)?;
            let cell =
                Box::new(move |row: usize| images[row].map_or("", |image| table.cell(image as usize, field)));
            Some(Key {
                kind,
                column,
                description: format!("the {words} in each image's header"),
                by: Some(IdMatch::Header),
                cell,
            })
        };
        HEADER_KEYS.iter().filter_map(key).collect()
    }

    /// Each case of the truth with each of its images, also those that have no prediction.
    pub fn images_of_cases(&self, truth: &Columns<'_>, id_column: Option<usize>) -> Vec<(u32, u32)> {
        let rows: Vec<Option<u32>> = (0..self.table.row_count() as u32).map(Some).collect();
        let mut keys = keys_of(self.table, &[(IdKind::Image, self.id)]);
        keys.extend(self.header_keys(self.id, &rows));
        let ids: Vec<(IdKind, usize)> =
            truth.ids.iter().copied().filter(|id| Some(id.1) == id_column).collect();
        let found = best_attempt(truth.table, &ids, self.table, &keys)
            .map_or(Vec::new(), |attempt| attempt.link.found);
        found.iter().zip(0..).filter_map(|(found, image)| Some((found.sure()?, image))).collect()
    }
}
