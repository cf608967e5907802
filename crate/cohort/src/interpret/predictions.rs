//! A prediction file as records of scores, each joined to a case of the truth.

pub(crate) mod calls;
pub(crate) mod codes;
pub(crate) mod heads;
pub(crate) mod kind;
mod mismatch;
pub(crate) mod numbers;
pub(crate) mod scores;
mod selection;
mod unlabelled;

use cxr_table::InputError;

use crate::interpret::order::by_order;
use crate::interpret::predictions::calls::offer_statuses;
use crate::interpret::predictions::heads::{FilePairing, Head};
use crate::interpret::predictions::kind::KindJudge;
use crate::interpret::predictions::scores::{Records, Scores};
use crate::interpret::truth::cases::Truth;
use crate::interpret::truth::classes::Class;
use crate::link::{Found, ImageIndex, Link, LinkedFile, Pairs};
use crate::notice::Notices;
use crate::read::{Columns, Conditions, Layout, Side, visible_rows};
use crate::reading::ScoreKind;
use crate::terms::{IdMatch, LeftOutReason, TableLayout};

const FEWEST_FOR_CONSTANT: usize = 5;

/// The truth to which the outputs of every file are paired.
#[derive(Clone, Copy)]
pub(crate) struct Pairing<'a> {
    pub truth: &'a Truth<'a>,
    /// `None` where there are no labels, so that the outputs are the classes.
    pub classes: Option<&'a [Class]>,
    /// Whether there is only one prediction file.
    pub is_alone: bool,
}

/// A prediction file with its scores read and its outputs matched to classes.
pub(crate) struct Predictions<'a> {
    pub columns: &'a Columns<'a>,
    pub layout: Layout,
    pub records: Records,
    pub scores: Scores,
    pub heads: Vec<Head>,
    pub images: Vec<Option<u32>>,
    pub link: Link,
    pub conditions: Conditions<'a>,
}

impl Link {
    /// The link of a table to the cases that it makes itself.
    pub fn within(cases: &Truth<'_>) -> Self {
        let found = cases.ids.of_row.iter().map(|&case| Found::One(case, IdMatch::Exact)).collect();
        Self { found, truth_column: cases.id_column, column: cases.id_column, is_indirect: false }
    }
}

impl<'a> Predictions<'a> {
    pub fn read(
        file: LinkedFile<'a>,
        stated: Option<(ScoreKind, bool)>,
        pairing: Pairing<'_>,
        index: Option<&ImageIndex<'_>>,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let LinkedFile { columns, candidates, images, link } = file;
        let (truth, reading) = (pairing.truth, columns.reading);
        let table = columns.table;
        let is_shared = columns.side == Side::Both;
        let mut excluded = if is_shared { truth.excluded.clone() } else { visible_rows(table, reading)? };
        let conditions = Conditions::new(table, &reading.filters, &[truth.table()])?;
        conditions.exclude(&mut excluded, LeftOutReason::Filtered)?;
        for (excluded, image) in excluded.iter_mut().zip(&images) {
            if index.zip(*image).is_some_and(|(index, image)| index.is_filtered(image)) {
                excluded.get_or_insert(LeftOutReason::Filtered);
            }
        }
        let layout = candidates.select(columns, &truth.labels, reading, notices)?;
        let records = Records::new(columns, &layout, excluded);
        let link = match link {
            Pairs::ById(link) => link,
            Pairs::WithinFile => Link::within(truth),
            Pairs::ByOrder(by_id) => by_order(truth, columns, &records, by_id, notices)?,
        };
        let mut scores = Scores::read(columns, &layout, &records, &truth.labels, reading, notices)?;
        let one_class_each = truth.labels.layout == Some(TableLayout::LabelColumn);
        if one_class_each && reading.unlisted.is_none() && scores.keep_top_labels() {
            notices.guess(
                table.file(),
                "Each case has a score for one label only, so that label is its decision.".to_owned(),
            );
        }
        let mut heads = match pairing.classes {
            Some(classes) => FilePairing { columns, reading, truth, classes, is_alone: pairing.is_alone }
                .heads(&mut scores, notices)?,
            None => vec![Head::unlabelled(table, &scores, notices)?],
        };
        let judge = KindJudge { table, records: &records, reading, stated, one_class_each };
        heads.iter_mut().try_for_each(|head| judge.settle(head, &mut scores, notices))?;
        calls::read(columns, &layout, &records, truth, &mut scores, reading, notices);
        offer_statuses(columns, &layout, &records, &scores, notices);
        if reading.unlisted.is_some() {
            for output in heads.iter().filter(|head| !head.exclusive).flat_map(|head| &head.outputs) {
                let values = scores.outputs[*output].values.iter_mut().zip(&scores.failures);
                let blanks = values.filter(|(value, failure)| value.is_nan() && failure.is_none());
                blanks.for_each(|(value, _)| *value = f64::NEG_INFINITY);
            }
        }
        Ok(Self { columns, conditions, layout, records, scores, heads, images, link })
    }

    /// Whether a model of this file gives many cases one and the same score for a class.
    pub fn is_constant(&self, class: usize) -> bool {
        let heads = self.heads.iter().filter(|head| head.kind != ScoreKind::Decision);
        heads.filter_map(|head| head.class_output[class]).any(|output| {
            let values = &self.scores.outputs[output].values;
            let values = || values.iter().filter(|value| !value.is_nan());
            values().nth(FEWEST_FOR_CONSTANT - 1).is_some_and(|one| values().all(|other| other == one))
        })
    }

    /// The column that tells this file's images apart, which need not be the one that joins.
    pub fn id_column(&self) -> Option<usize> {
        self.columns.ids.first().map(|id| id.1)
    }

    pub fn id(&self, row: usize) -> &str {
        self.id_column().map_or("", |column| self.columns.table.cell(row, column))
    }
}
