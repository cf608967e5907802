//! A prediction file as records of scores, each joined to a case of the truth.

mod calls;
mod candidates;
mod codes;
mod heads;
mod kind;
mod scores;
mod sets;

pub(crate) use self::candidates::Candidates;
use self::heads::{Head, Pairing};
use self::kind::KindJudge;
pub(crate) use self::scores::{Records, Scores};
pub(crate) use self::sets::{Draft, Outcome, name_sets};
use crate::columns::{Columns, Layout, Side};
use crate::error::{Choice, InputError};
use crate::filter::Conditions;
use crate::image_index::ImageIndex;
use crate::join::{self, Link};
use crate::ledger::LeftOutReason;
use crate::notice::Notices;
use crate::preview::TableLayout;
use crate::reading::{Reading, ScoreKind};
use crate::truth::{Class, Truth};

/// A prediction file before the truth has been read.
pub(crate) struct Unread<'a> {
    pub columns: &'a Columns<'a>,
    pub candidates: Candidates,
    pub stated: Option<(ScoreKind, bool)>,
    /// Each row's row in the image index.
    pub images: Vec<Option<u32>>,
    /// `None` when rows are joined by their order.
    pub link: Option<Link>,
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
    /// Why a record was dropped from a set, if it was.
    pub dropped: Vec<Option<LeftOutReason>>,
}

impl<'a> Unread<'a> {
    pub fn read(
        self,
        truth: &Truth<'_>,
        classes: &[Class],
        index: Option<&ImageIndex<'_>>,
        reading: &'a Reading,
        notices: &mut Notices,
    ) -> Result<Predictions<'a>, InputError> {
        let Self { columns, candidates, stated, images, link } = self;
        let table = columns.table;
        let is_shared = columns.side == Side::Both;
        let mut excluded = if is_shared { truth.excluded.clone() } else { vec![None; table.row_count()] };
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
            Some(link) => link,
            None if is_shared => Link::within_file(truth),
            None => join::by_order(truth, columns, &records, notices)?,
        };
        let mut scores = Scores::read(columns, &layout, &records, &truth.labels, reading, notices)?;
        let mut heads = Pairing { columns, truth, classes, reading }.heads(&mut scores, notices)?;
        let one_class_each = truth.labels.layout == Some(TableLayout::LabelColumn);
        let judge = KindJudge { table, records: &records, reading, stated, one_class_each };
        heads.iter_mut().try_for_each(|head| judge.settle(head, &mut scores, notices))?;
        calls::read(columns, &layout, &records, truth, &mut scores, reading, notices);
        if reading.unlisted.is_some() {
            for output in heads.iter().filter(|head| !head.exclusive).flat_map(|head| &head.outputs) {
                let values = scores.outputs[*output].values.iter_mut().zip(&scores.failures);
                let blanks = values.filter(|(value, failure)| value.is_nan() && failure.is_none());
                blanks.for_each(|(value, _)| *value = f64::NEG_INFINITY);
            }
        }
        let dropped = vec![None; records.count()];
        Ok(Predictions { columns, conditions, layout, records, scores, heads, images, link, dropped })
    }
}

impl Predictions<'_> {
    /// The column that tells this file's images apart, which need not be the one that joins.
    pub fn id_column(&self) -> Option<usize> {
        self.columns.ids.first().map(|id| id.1)
    }

    pub fn id(&self, row: usize) -> &str {
        self.id_column().map_or("", |column| self.columns.table.cell(row, column))
    }
}

fn reduce_choices() -> Vec<Choice> {
    vec![
        Choice::word("Take the highest score", "reduce", "max"),
        Choice::word("Take the mean score", "reduce", "mean"),
    ]
}
