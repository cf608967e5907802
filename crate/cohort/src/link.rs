//! The second stage: which case of the truth, and which image, each row of the predictions is about.

pub(crate) mod ids;
pub(crate) mod image_index;
pub(crate) mod keys;

use cxr_table::{InputError, MAX_CASES, Table, within};

pub(crate) use crate::link::ids::{Fold, Found, patient_in_path, stem, tail, telling_depth};
pub(crate) use crate::link::image_index::ImageIndex;
pub(crate) use crate::link::keys::{Link, by_id};
use crate::link::keys::{keys_of, matching_ids};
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
    pub link: Pairs,
}

/// How the rows of a prediction file find their cases.
pub(crate) enum Pairs {
    ById(Link),
    /// By their order, which must agree with the ids where those match.
    ByOrder(Option<Link>),
    /// The file is its own truth.
    WithinFile,
}

impl<'a> Linked<'a> {
    pub fn new(
        tables: &'a Tables,
        truth: &'a Columns<'a>,
        columns: &'a [Columns<'a>],
        reading: &'a Reading,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        for own in [truth].into_iter().chain(columns).filter(|own| own.table.row_count() > MAX_CASES) {
            own.ids.iter().try_for_each(|id| own.check_ids(id.1))?;
            within(
                own.table.file(),
                if own.ids.is_empty() { own.table.row_count() } else { 0 },
                MAX_CASES,
                "cases",
            )?;
        }
        let earlier: Vec<&Table> = [&tables.truth].into_iter().chain(&tables.predictions).collect();
        let index =
            tables.image_index.as_ref().map(|table| ImageIndex::new(table, reading, &earlier)).transpose()?;
        let candidates: Vec<Candidates> = columns.iter().map(Candidates::find).collect();
        let outputs = OutputNames::new(candidates.iter().map(|file| &file.outputs), truth.reading);
        let truth_layout = find_layout(truth, &outputs, truth.reading)?;
        let is_long = matches!(truth_layout, Layout::Long { .. });
        let own_id = truth.own_id().or(truth.patient.filter(|_| is_long));
        let mut id_column = own_id.filter(|_| truth.side == Side::Both);
        let (mut files, is_alone) = (Vec::new(), columns.len() == 1);
        for (columns, candidates) in columns.iter().zip(candidates) {
            let images = index.as_ref().map_or(Vec::new(), |index| index.images_of(columns));
            let by_order = columns.reading.join_by_order && columns.side != Side::Both;
            let matching = by_order.then(|| matching_ids(truth, id_column, columns)).flatten();
            // Said of several files at once, "by order" is meant for those whose ids do not match.
            let is_meant = is_alone
                || reading.for_file(columns.table.file()).is_some_and(|own| own.join_by_order.is_some());
            let link = if columns.side == Side::Both {
                Pairs::WithinFile
            } else if by_order && (is_meant || matching.is_none()) {
                Pairs::ByOrder(matching)
            } else {
                let mut keys = keys_of(columns.table, &columns.ids);
                if let Some((index, id)) = index.as_ref().zip(columns.ids.first()) {
                    keys.extend(index.header_keys(id.1, &images));
                }
                Pairs::ById(by_id(truth, id_column, columns, &keys, notices)?)
            };
            if let Pairs::ById(link) | Pairs::ByOrder(Some(link)) = &link {
                id_column = link.truth_column;
            }
            files.push(LinkedFile { columns, candidates, images, link });
        }
        Ok(Self { truth, truth_layout, id_column: id_column.or(own_id), outputs, files, index })
    }
}
