//! The second stage: which case of the truth, and which image, each row of the predictions is about.

pub(crate) mod ids;
pub(crate) mod image_index;
pub(crate) mod keys;

use cxr_table::{InputError, Table};

pub(crate) use crate::link::ids::{
    Fold, Found, match_ids, patient_in_path, stem, tail, telling_depth, without_point_zero,
};
pub(crate) use crate::link::image_index::ImageIndex;
pub(crate) use crate::link::keys::Link;
use crate::link::keys::{by_id, keys_of};
use crate::notice::Notices;
use crate::read::{Candidates, Columns, Layout, OutputNames, Side, Tables, find_layout};
use crate::reading::Reading;

/// The tables with their ids matched.
pub(crate) struct Linked<'a> {
    pub truth: &'a Columns<'a>,
    pub truth_layout: Layout,
    /// The truth's column of ids. Without one, each row is a case.
    pub id_column: Option<usize>,
    pub outputs: OutputNames,
    pub files: Vec<LinkedFile<'a>>,
    pub index: Option<ImageIndex<'a>>,
}

/// A prediction file with its ids matched.
pub(crate) struct LinkedFile<'a> {
    pub columns: &'a Columns<'a>,
    pub candidates: Candidates,
    /// Each row's row in the image index.
    pub images: Vec<Option<u32>>,
    /// `None` when rows are joined by their position.
    pub link: Option<Link>,
}

impl<'a> Linked<'a> {
    pub fn new(
        tables: &'a Tables,
        truth: &'a Columns<'a>,
        columns: &'a [Columns<'a>],
        reading: &'a Reading,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let earlier: Vec<&Table> = [&tables.truth].into_iter().chain(&tables.predictions).collect();
        let index =
            tables.image_index.as_ref().map(|table| ImageIndex::new(table, reading, &earlier)).transpose()?;
        let candidates: Vec<Candidates> = columns.iter().map(Candidates::find).collect();
        let outputs = OutputNames::new(candidates.iter().map(|file| &file.outputs), reading);
        let truth_layout = find_layout(truth, &outputs, reading)?;
        let is_long = matches!(truth_layout, Layout::Long { .. });
        let own_id = truth.own_id().or(truth.patient.filter(|_| is_long));
        let mut id_column = own_id.filter(|_| truth.side == Side::Both || reading.join_by_order);
        let mut files = Vec::new();
        for (columns, candidates) in columns.iter().zip(candidates) {
            let images = index.as_ref().map_or(Vec::new(), |index| index.images_of(columns));
            let mut link = None;
            if columns.side != Side::Both && !reading.join_by_order {
                let mut keys = keys_of(columns.table, &columns.ids);
                if let Some((index, id)) = index.as_ref().zip(columns.ids.first()) {
                    keys.extend(index.header_keys(id.1, &images));
                }
                id_column =
                    link.insert(by_id(truth, id_column, columns, &keys, reading, notices)?).truth_column;
            }
            files.push(LinkedFile { columns, candidates, images, link });
        }
        Ok(Self { truth, truth_layout, id_column, outputs, files, index })
    }
}
