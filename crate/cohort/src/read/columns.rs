//! The columns that say whose row it is: id, patient, model and run. The rest is free for labels or scores.

use std::collections::HashMap;

use cxr_table::{IdKind, InputError, Name, Shape, Table, counted, has_image_extension, is_ruined, quoted};

use crate::notice::Notices;
use crate::reading::{ColumnRole, DatasetRules, Reading};

/// What a table is being read for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Truth,
    Predictions,
    Both,
}

/// Where a table keeps its labels or its scores.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Layout {
    /// A column for each class.
    Wide(Vec<usize>),
    /// One column whose cells name classes, or say yes or no to an unnamed one.
    Single(usize),
    /// A row for each case and class.
    Long { class: usize, value: usize },
}

impl Layout {
    pub fn value_columns(&self) -> &[usize] {
        match self {
            Self::Wide(columns) => columns,
            Self::Single(column) | Self::Long { value: column, .. } => std::slice::from_ref(column),
        }
    }
}

/// A table with its key columns found.
#[derive(Debug, Clone)]
pub(crate) struct Columns<'a> {
    pub table: &'a Table,
    pub side: Side,
    /// The roles that the user, or a benchmark's rules, gave.
    pub chosen: Vec<Option<ColumnRole>>,
    /// The columns that could be the id, the likeliest first.
    pub ids: Vec<(IdKind, usize)>,
    pub patient: Option<usize>,
    pub model: Option<usize>,
    pub run: Option<usize>,
    pub rules: Option<&'a DatasetRules>,
    /// Whether the table lists only what was flagged, so that an id may well have one row in long form.
    lists_flagged: bool,
}

impl<'a> Columns<'a> {
    pub fn new(table: &'a Table, side: Side, reading: &'a Reading) -> Result<Self, InputError> {
        let chosen = vec![None; table.width()];
        let lists_flagged = side == Side::Predictions && reading.unlisted.is_some();
        let mut columns = Self {
            table,
            side,
            lists_flagged,
            chosen,
            ids: Vec::new(),
            patient: None,
            model: None,
            run: None,
            rules: None,
        };
        columns.apply(reading)?;
        let named = |fits: fn(&Name) -> bool| {
            (0..table.width())
                .find(|&column| columns.chosen[column].is_none() && fits(&table.column(column).name))
        };
        let is_patient = |name: &Name| name.id_kind() == Some(IdKind::Patient);
        let patient = (columns.with_role(ColumnRole::Patient).next())
            .or_else(|| {
                table
                    .find(reading.patient_column.as_ref()?)
                    .filter(|&at| columns.chosen[at] == Some(ColumnRole::Id))
            })
            .or_else(|| named(is_patient))
            .or_else(|| {
                columns.with_role(ColumnRole::Id).find(|&column| is_patient(&table.column(column).name))
            });
        let (model, run) = (named(Name::is_model), named(Name::is_run));
        columns.patient = patient;
        columns.ids = columns.id_candidates();
        if side != Side::Truth {
            let splits_cases = |column: &usize| columns.varies_within_id(*column);
            let model = columns.with_role(ColumnRole::Model).next().or(model.filter(splits_cases));
            let run = columns.with_role(ColumnRole::Run).next().or(run.filter(splits_cases));
            (columns.model, columns.run) = (model, run);
        }
        Ok(columns)
    }

    /// Takes the roles from the benchmark's rules, then the reading, then the choices for this file.
    fn apply(&mut self, reading: &'a Reading) -> Result<(), InputError> {
        let table = self.table;
        let has_columns =
            |rules: &&DatasetRules| rules.when_columns.iter().all(|name| table.find(name).is_some());
        self.rules = reading.dataset.as_ref().filter(|_| self.side != Side::Predictions).filter(has_columns);
        if let Some(rules) = self.rules {
            self.choose(table.require(&rules.id_column)?, ColumnRole::Id);
            self.choose(table.require(&rules.patient_column)?, ColumnRole::Patient);
        }
        let mut keys =
            vec![(&reading.patient_column, ColumnRole::Patient), (&reading.id_column, ColumnRole::Id)];
        if self.side != Side::Truth {
            keys.extend([(&reading.model_column, ColumnRole::Model), (&reading.run_column, ColumnRole::Run)]);
            let found: Vec<usize> =
                reading.score_columns.iter().filter_map(|name| table.require(name).ok()).collect();
            if let (Some(name), []) = (reading.score_columns.first(), &found[..]) {
                return Err(table.no_such_column(name));
            }
            found.into_iter().for_each(|column| self.choose(column, ColumnRole::Score));
        }
        for name in
            reading.truth_columns.iter().filter(|_| self.side != Side::Predictions).collect::<Vec<_>>()
        {
            self.choose(table.require(name)?, ColumnRole::Truth);
        }
        let own = reading.for_file(table.file()).into_iter().flat_map(|file| &file.roles);
        let named = keys.into_iter().filter_map(|(name, role)| Some((name.as_ref()?, role)));
        for (name, role) in named.chain(own.map(|(name, role)| (name, *role))) {
            if let Some(column) = table.find(name) {
                self.choose(column, role);
            }
        }
        Ok(())
    }

    fn choose(&mut self, column: usize, role: ColumnRole) {
        if !matches!(role, ColumnRole::Truth | ColumnRole::Score | ColumnRole::Other) {
            self.chosen.iter_mut().filter(|held| **held == Some(role)).for_each(|held| *held = None);
        }
        self.chosen[column] = Some(role);
    }

    fn id_candidates(&self) -> Vec<(IdKind, usize)> {
        let table = self.table;
        let kind_of = |column: usize| match self.patient {
            Some(patient) if patient == column => Some(IdKind::Patient),
            _ => table.column(column).name.id_kind().filter(|&kind| kind != IdKind::Patient),
        };
        if let Some(column) = self.with_role(ColumnRole::Id).next() {
            return vec![(kind_of(column).unwrap_or(IdKind::Unknown), column)];
        }
        let open = (0..table.width()).filter(|&column| {
            matches!(self.chosen[column], None | Some(ColumnRole::Patient))
                && table.column(column).profile.filled() > 0
        });
        let mut ids: Vec<(IdKind, usize)> =
            open.clone().filter_map(|column| Some((kind_of(column)?, column))).collect();
        if ids.iter().all(|&(kind, _)| kind == IdKind::Patient) {
            let unknown = || open.clone().filter(|&column| kind_of(column).is_none());
            let holds_images = |&column: &usize| table.cells(column).any(has_image_extension);
            let texts = unknown().filter(|&column| table.column(column).profile.is_text());
            let best = texts
                .clone()
                .find(holds_images)
                .or_else(|| unknown().find(|&column| self.looks_like_id(column)));
            ids.extend(best.map(|column| (IdKind::Unknown, column)));
        }
        ids.sort();
        ids
    }

    /// For a column whose name says nothing.
    fn looks_like_id(&self, column: usize) -> bool {
        let table = self.table;
        let (name, profile) = (&table.column(column).name, table.column(column).profile);
        let numbered =
            ["id", "nr", "number"].iter().any(|ending| name.flat.ends_with(ending)) && !name.is_finding();
        if table.width() == 1 || name.mark.is_some() || name.label_rank().is_some() || name.is_descriptive() {
            return false;
        }
        let different = || table.distinct(column).values.len();
        if profile.is_text() {
            let is_coded = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
            let coded = 2 * table.cells(column).filter(|cell| is_coded(cell)).count() > table.row_count();
            return numbered
                || (column == 0 && coded && different() > 2)
                || (column <= 1 && different() == table.row_count());
        }
        let is_whole = profile.is_numeric() && !profile.has_decimals() && profile.count(Shape::Integer) > 0;
        let all_whole = (0..table.width()).all(|other| table.column(other).profile.count(Shape::Integer) > 0);
        let counts_rows = || {
            let limit = table.row_count() as f64;
            table.has_header()
                && table.column(column).is_unnamed()
                && table.cells(column).all(|cell| cell.parse().is_ok_and(|n: f64| n <= limit))
        };
        is_whole
            && (numbered || (column == 0 && !all_whole && !counts_rows() && different() == table.row_count()))
    }

    /// The id of a table that is not joined by id. Rows of one patient are then separate cases.
    pub fn own_id(&self) -> Option<usize> {
        let &(kind, column) = self.ids.first()?;
        let repeats_cases = self.model.or(self.run).is_some()
            || self.has_boxes()
            || self.chosen[column] == Some(ColumnRole::Id);
        let is_unique = || self.table.distinct(column).values.len() == self.table.row_count();
        (kind != IdKind::Patient || repeats_cases || is_unique()).then_some(column)
    }

    pub fn with_role(&self, role: ColumnRole) -> impl Iterator<Item = usize> {
        (0..self.chosen.len()).filter(move |&column| self.chosen[column] == Some(role))
    }

    pub fn is_key(&self, column: usize) -> bool {
        self.patient == Some(column)
            || self.ids.iter().any(|id| id.1 == column)
            || (self.chosen[column].is_none() && self.table.column(column).name.id_kind().is_some())
    }

    /// The columns that may be taken for labels or scores unasked.
    pub fn free(&self) -> impl Iterator<Item = usize> + Clone {
        let has_boxes = self.has_boxes();
        (0..self.table.width()).filter(move |&at| {
            let column = self.table.column(at);
            let is_y_of_a_pair = column.name.flat == "y" && at > 0 && self.table.name(at - 1).ends_with("[x");
            let is_row_number = column.is_unnamed() && self.table.has_header();
            let is_taken = self.chosen[at].is_some() || self.is_key(at);
            let is_geometry = is_y_of_a_pair || (has_boxes && column.name.is_coordinate());
            !(is_taken || is_geometry || is_row_number || column.name.is_descriptive())
        })
    }

    pub fn has_boxes(&self) -> bool {
        let names = || (0..self.table.width()).map(|column| &self.table.column(column).name);
        names().any(Name::is_box) || names().filter(|name| name.is_coordinate()).count() >= 4
    }

    /// Whether some id has rows that differ in this column.
    pub fn varies_within_id(&self, column: usize) -> bool {
        let Some(&(_, id)) = self.ids.first() else { return false };
        let mut seen = HashMap::new();
        let mut rows = self.table.cells(id).zip(self.table.cells(column)).filter(|(id, _)| !id.is_empty());
        rows.any(|(id, cell)| *seen.entry(id).or_insert(cell) != cell)
    }

    /// The column that names each row's class, if the table is in long form.
    pub fn class_column(&self, value: usize) -> Option<usize> {
        if let Some(column) = self.with_role(ColumnRole::Class).next() {
            return Some(column);
        }
        let table = self.table;
        let texts = self.free().filter(|&column| column != value && table.column(column).profile.is_text());
        let named = texts.clone().find(|&column| table.column(column).name.label_rank().is_some());
        let only =
            texts.clone().next().filter(|_| self.free().filter(|&column| column != value).count() == 1);
        (named.filter(|_| self.lists_flagged))
            .or(named.or(only).filter(|&column| self.varies_within_id(column)))
    }

    /// Refuses ids that a spreadsheet has rounded.
    pub fn check_ids(&self, column: usize) -> Result<(), InputError> {
        self.table.check_unique(column)?;
        let Some(row) = self.table.cells(column).position(is_ruined) else { return Ok(()) };
        let problem = format!(
            "{} is an id that a spreadsheet has rounded, and its last digits are lost.",
            quoted(self.table.cell(row, column))
        );
        let fix = "Export the table again from its source, with this column formatted as text.";
        Err(self.table.cell_error(row, column, problem, fix))
    }

    /// Says what was detected about the table as a whole.
    pub fn announce(&self, reading: &Reading, notices: &mut Notices) {
        let table = self.table;
        let mut guess = |text| notices.guess(table.file(), text);
        if let lines @ [first, ..] = table.skipped_lines() {
            guess(format!(
                "Skipped {} around the table, the first being line {first}.",
                counted(lines.len(), "line")
            ));
        }
        if !table.has_header() {
            guess("There is no header: the first row is data.".to_owned());
        }
        for (column, what) in [(self.patient, "Patients"), (self.model, "Models"), (self.run, "Runs")] {
            if let Some(column) = column.filter(|&column| self.chosen[column].is_none()) {
                guess(format!("{what} are taken from the column {}.", quoted(table.name(column))));
            }
        }
        let own = reading.for_file(table.file()).into_iter().flat_map(|file| file.roles.keys());
        for name in own.filter(|name| table.find(name).is_none()) {
            guess(format!("A role is set for the column {}, which this table does not have.", quoted(name)));
        }
    }
}
