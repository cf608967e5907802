//! A file's first rows, with what was made of each column.

use std::collections::BTreeMap;

use cxr_table::{Distinct, Source, Table, file_name};
use serde::Serialize;
use ts_rs::TS;

use crate::interpret::{Labels, Records, Scores, Truth};
use crate::notice::Notices;
use crate::read::{Candidates, Columns, Layout, OutputNames, Side, choose_table, find_layout};
use crate::reading::{ColumnRole, Reading, ScoreKind};
use crate::terms::{TableLayout, TableRole};

const ROWS: usize = 8;
const LONGEST_CELL: usize = 80;
const MOST_VALUES: usize = 20;

/// What the page shows of a file. It holds identifiers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Preview {
    /// The file's key in [`Reading::files`].
    pub file: String,
    /// The sheets or zip members to choose from; empty for a plain file.
    pub sheets: Vec<String>,
    /// The sheet that is shown.
    pub sheet: Option<String>,
    /// The line of the column names, or 0 when there is none.
    pub header_line: u32,
    /// The encoding in which a file of text was read.
    pub encoding: Option<String>,
    /// What separates the cells of delimited text: a character, `tab`, `space` or `none`.
    pub separator: Option<String>,
    /// The columns.
    pub columns: Vec<PreviewColumn>,
    /// The first rows, with long cells cut short.
    pub rows: Vec<Vec<String>>,
    /// The number of rows of data.
    pub row_count: u32,
    /// How the labels, or else the scores, are laid out, if any were found.
    pub layout: Option<TableLayout>,
    /// What the scores are, in a file that has them.
    pub scores: Option<ScoreKind>,
    /// The classes that the labels name.
    pub classes: Vec<String>,
    /// The outputs that the scores name.
    pub outputs: Vec<String>,
    /// In a joined prediction file, the output that was scored for each class.
    pub scored_outputs: BTreeMap<String, String>,
}

/// A column and its role.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PreviewColumn {
    /// The column's name.
    pub name: String,
    /// What it is used for. [`Reading::with_column_role`] changes it.
    pub role: ColumnRole,
    /// Whether the user chose the role.
    pub chosen: bool,
    /// The column's different values, when there are at most 20: for filters and the positive label.
    pub values: Vec<String>,
}

/// Describes a file in a role. It never fails: what cannot be detected is left empty.
///
/// This looks at the one file. Once a cohort is assembled, [`Cohort::previews`](crate::Cohort::previews)
/// gives the roles that were really used.
pub fn preview(source: &Source, role: TableRole, reading: &Reading) -> Preview {
    let side = match role {
        TableRole::Predictions => Side::Predictions,
        TableRole::Both => Side::Both,
        _ => Side::Truth,
    };
    let (notices, reading) = (&mut Notices::default(), &reading.of_file(source.name()));
    let table = choose_table(source, side, reading, notices).unwrap_or_else(|_| source.tables()[0].clone());
    let unset = Reading::default();
    let Ok(columns) = Columns::new(&table, side, reading).or_else(|_| Columns::new(&table, side, &unset))
    else {
        return Preview::default();
    };
    let mut preview = Preview::new(source, &columns, columns.ids.first().map(|id| id.1));
    let candidates = (side != Side::Truth).then(|| Candidates::find(&columns));
    let outputs = OutputNames::new(candidates.iter().map(|file| &file.outputs), reading);
    let mut labels = Labels::default();
    if side != Side::Predictions
        && !matches!(role, TableRole::ImageIndex | TableRole::Unknown)
        && let Ok(layout) = find_layout(&columns, &outputs, reading)
    {
        preview.show(&layout, ColumnRole::Truth);
        if let Ok(truth) = Truth::read(&columns, columns.own_id(), &layout, &outputs, reading, notices) {
            labels = truth.labels;
            preview.layout = labels.layout;
            preview.classes = labels.classes.iter().map(|class| class.name.clone()).collect();
        }
    }
    if let Some(Ok(layout)) =
        candidates.map(|candidates| candidates.select(&columns, &labels, reading, notices))
    {
        preview.show(&layout, ColumnRole::Score);
        let records = Records::new(&columns, &layout, vec![None; table.row_count()]);
        if let Ok(scores) = Scores::read(&columns, &layout, &records, &labels, reading, notices) {
            let all: Vec<usize> = (0..scores.outputs.len()).collect();
            preview.scores =
                Some(reading.scores_of(table.file()).unwrap_or_else(|| scores.evident_kind(&all)));
            preview.outputs = scores.outputs.into_iter().map(|output| output.name).collect();
        }
    }
    preview.with_values(&table)
}

impl Preview {
    /// A table with the roles of its id, patient, model and run columns.
    pub(crate) fn new(source: &Source, columns: &Columns<'_>, id_column: Option<usize>) -> Self {
        let table = columns.table;
        let several = source.tables().len() > 1;
        let keys = [
            (id_column, ColumnRole::Id),
            (columns.patient, ColumnRole::Patient),
            (columns.model, ColumnRole::Model),
            (columns.run, ColumnRole::Run),
        ];
        let describe = |column: usize| PreviewColumn {
            name: table.name(column).to_owned(),
            role: (keys.iter().find(|key| key.0 == Some(column)).map(|key| key.1))
                .or(columns.chosen[column])
                .unwrap_or(ColumnRole::Other),
            chosen: columns.chosen[column].is_some(),
            values: Vec::new(),
        };
        let shorten = |cell: &str| match cell.char_indices().nth(LONGEST_CELL) {
            Some((at, _)) => format!("{}…", &cell[..at]),
            None => cell.to_owned(),
        };
        let cells = |row| (0..table.width()).map(|column| shorten(table.cell(row, column))).collect();
        Self {
            file: file_name(table.file()).to_owned(),
            sheets: source
                .tables()
                .iter()
                .filter(|_| several)
                .map(|table| table.sheet().to_owned())
                .collect(),
            sheet: several.then(|| table.sheet().to_owned()),
            header_line: table.header_line(),
            encoding: table.form().encoding.clone(),
            separator: table.form().separator.clone(),
            columns: (0..table.width()).map(describe).collect(),
            rows: (0..table.row_count().min(ROWS)).map(cells).collect(),
            row_count: table.row_count() as u32,
            ..Self::default()
        }
    }

    /// Gives the columns of a layout the role of truth or score.
    pub(crate) fn show(&mut self, layout: &Layout, role: ColumnRole) {
        layout.value_columns().iter().for_each(|&column| self.columns[column].role = role);
        if let Layout::Long { class, .. } = layout {
            self.columns[*class].role = ColumnRole::Class;
        }
        self.layout.get_or_insert(match layout {
            Layout::Wide(_) => TableLayout::ColumnPerClass,
            Layout::Single(_) => TableLayout::LabelColumn,
            Layout::Long { .. } => TableLayout::Long,
        });
    }

    pub(crate) fn with_values(mut self, table: &Table) -> Self {
        let is_wide = self.columns.iter().filter(|column| column.role == ColumnRole::Truth).count() > 1;
        for (at, column) in self.columns.iter_mut().enumerate() {
            if column.role != ColumnRole::Score && !(is_wide && column.role == ColumnRole::Truth) {
                let values = Distinct::up_to(MOST_VALUES, table.cells(at)).unwrap_or_default().sorted();
                column.values =
                    values.into_iter().filter(|value| !value.is_empty()).map(str::to_owned).collect();
            }
        }
        self
    }
}
