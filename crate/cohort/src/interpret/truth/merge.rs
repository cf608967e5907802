//! Several rows to one case: repeats must agree, and boxes and readers collapse by a rule.

use cxr_sort::Arrange;
use cxr_table::{Choice, Fault, Groups, InputError, Label, Table, quoted};

use crate::notice::Notices;
use crate::read::Columns;
use crate::reading::{Answer, Collapse, Reading};

/// What a row says of one class; `None` when the row is about another.
pub(super) type RowLabel<'a> = &'a dyn Fn(usize) -> Result<Option<Label>, InputError>;

pub(super) struct Merge<'a> {
    table: &'a Table,
    pub rows: &'a Groups,
    only_rows: Vec<u32>,
    removed: Groups,
    id_column: Option<usize>,
    pub collapse: Option<Collapse>,
    reader: Option<usize>,
    has_boxes: bool,
}

fn collapse_choices() -> Vec<Choice> {
    let rules = [
        (Collapse::Any, "any row says so"),
        (Collapse::Majority, "most say so"),
        (Collapse::All, "all say so"),
    ];
    rules.map(|(rule, when)| Answer::Collapse(rule).choice(&format!("Positive when {when}"))).into()
}

impl<'a> Merge<'a> {
    pub fn new(
        columns: &Columns<'a>,
        rows: &'a Groups,
        removed: Groups,
        id_column: Option<usize>,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Self {
        let table = columns.table;
        let reader = (0..table.width()).find(|&column| table.column(column).name.is_reader());
        let has_boxes =
            columns.has_boxes() || (0..table.width()).any(|column| table.column(column).name.is_mask());
        let repeats = (0..rows.count()).any(|case| rows.of(case).len() > 1);
        let mut collapse = reading.collapse;
        if collapse.is_none()
            && repeats
            && (has_boxes || reader.is_some_and(|reader| columns.varies_within_id(reader)))
        {
            collapse = Some(Collapse::Any);
            let text = "There is a row for each box or reader. A case is positive when any of its rows is.";
            notices.offer(table.file(), text.to_owned(), collapse_choices().split_off(1));
        }
        Self { table, rows, only_rows: rows.only_members(), removed, id_column, collapse, reader, has_boxes }
    }

    /// Each case's label for one class, whose cells are in `column`.
    pub fn labels(&self, column: usize, label_of: RowLabel<'_>) -> Result<Vec<Label>, InputError> {
        self.labels_knowing(column, &[], label_of)
    }

    /// The same, without asking about the rows whose label is `known`.
    pub fn labels_knowing(
        &self,
        column: usize,
        known: &[Option<Label>],
        label_of: RowLabel<'_>,
    ) -> Result<Vec<Label>, InputError> {
        let mut labels = vec![Label::Blank; self.rows.count()];
        for (case, (label, &only)) in labels.iter_mut().zip(&self.only_rows).enumerate() {
            if let Some(&Some(own)) = known.get(only as usize) {
                *label = own;
                continue;
            }
            *label = match (self.rows.of(case), self.collapse) {
                // Removed cases are only counted, so nothing in them is refused.
                ([], rule) => {
                    let readable = |row| Ok(label_of(row).unwrap_or_default());
                    self.collapsed(self.removed.of(case), rule.unwrap_or(Collapse::Any), &readable)?
                }
                (&[row], _) => label_of(row as usize)?.unwrap_or(Label::Blank),
                (rows, None) => self.agreed(rows, column, label_of)?,
                (rows, Some(rule)) => self.collapsed(rows, rule, label_of)?,
            };
        }
        Ok(labels)
    }

    fn agreed(&self, rows: &[u32], column: usize, label_of: RowLabel<'_>) -> Result<Label, InputError> {
        let mut first = None;
        for row in rows.iter().map(|&row| row as usize) {
            let Some(label) = label_of(row)? else { continue };
            let (first_row, first_label) = *first.get_or_insert((row, label));
            if label != first_label {
                let fix = "Correct one of them, or say how several rows become one label.";
                return Err(disagreement(self.table, self.id_column, [first_row, row], column, fix)
                    .asking(collapse_choices()));
            }
        }
        Ok(first.map_or(Label::Blank, |(_, label)| label))
    }

    /// Each reader has one vote, however many boxes they drew. Without readers or boxes, each row has one.
    fn collapsed(&self, rows: &[u32], rule: Collapse, label_of: RowLabel<'_>) -> Result<Label, InputError> {
        let mut votes: Vec<(&str, Label)> = Vec::new();
        for row in rows.iter().map(|&row| row as usize) {
            let reader = self.reader.map_or("", |reader| self.table.cell(row, reader));
            votes.extend(label_of(row)?.filter(|&label| label != Label::Blank).map(|label| (reader, label)));
        }
        if self.reader.is_some() || self.has_boxes {
            votes.arrange_by_key(|&(reader, label)| {
                (reader, label != Label::Positive, label != Label::Uncertain)
            });
            votes.dedup_by_key(|vote| vote.0);
        }
        let count = |wanted| votes.iter().filter(|vote| vote.1 == wanted).count();
        let needed = match rule {
            Collapse::Any => 1,
            Collapse::Majority => votes.len() / 2 + 1,
            Collapse::All => votes.len(),
        };
        Ok(match (count(Label::Positive), count(Label::Uncertain)) {
            _ if votes.is_empty() => Label::Blank,
            (positive, _) if positive >= needed => Label::Positive,
            (positive, uncertain) if positive + uncertain >= needed => Label::Uncertain,
            _ => Label::Negative,
        })
    }
}

/// The error for two rows of one id that differ in a column. It names both lines.
pub(crate) fn disagreement(
    table: &Table,
    id_column: Option<usize>,
    [first, second]: [usize; 2],
    column: usize,
    fix: &str,
) -> InputError {
    let problem = format!(
        "{} has {} here, but {} on {}.",
        id_column
            .map_or("The same case".to_owned(), |id| format!("The id {}", quoted(table.cell(second, id)))),
        quoted(table.cell(second, column)),
        quoted(table.cell(first, column)),
        table.cite(first, second)
    );
    table.cell_error(second, column, problem, fix).of_kind(Fault::RepeatedId)
}
