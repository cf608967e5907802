//! The columns that say whose row it is: id, patient, model and run. The rest is free for labels or scores.

use std::collections::HashMap;

use cxr_table::{
    Choice, Distinct, IdKind, InputError, Label, MAX_CASES, Name, Table, TextForm, cell, count_numbers,
    counted, flat, is_negative_output, is_ruined, joined_spellings, listed, normalised, quoted, within,
    without_point_zero,
};

use crate::notice::{Caution, Notices};
use crate::read::id_columns::{id_candidates, set_columns};
use crate::reading::{Answer, ColumnRole, DatasetRules, Each, FileAnswer, Reading, RoundedPatients};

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
    /// The reading as it holds for this file.
    pub reading: &'a Reading,
}

impl<'a> Columns<'a> {
    pub fn new(table: &'a Table, side: Side, reading: &'a Reading) -> Result<Self, InputError> {
        let chosen = vec![None; table.width()];

        let mut columns = Self {
            table,
            side,
            reading,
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
                ["redcap_repeat_instrument", "Repeat Instrument"]
                    .iter()
                    .find_map(|name| table.find(name))
                    .map(|_| 0)
            })
            .or_else(|| {
                columns.with_role(ColumnRole::Id).find(|&column| is_patient(&table.column(column).name))
            });
        let (model, run) = (named(Name::is_model), named(Name::is_run));
        columns.patient = patient;
        columns.ids = id_candidates(table, &columns.chosen, patient, side == Side::Both);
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
            let is_descriptive = column.name.is_descriptive() && !self.holds_a_reading(at);
            !(is_taken || is_geometry || is_row_number || is_descriptive || column.hidden)
        })
    }

    /// Whether a column headed "Radiologist" holds what was read, and not who read it.
    fn holds_a_reading(&self, column: usize) -> bool {
        let own = self.table.column(column);

        own.name.is_reader()
            && (own.profile.is_labels() || self.says_normal(column))
            && !self.varies_within_id(column)
    }

    /// Whether a column of text has a word such as "normal" in it, as a column of readings has.
    pub fn says_normal(&self, column: usize) -> bool {
        let says = |cell: &str| cell.len() < 12 && is_negative_output(&flat(cell));
        self.table.column(column).profile.is_text() && self.table.cells(column).any(says)
    }

    pub fn has_boxes(&self) -> bool {
        has_boxes(self.table)
    }

    /// Whether each cell of a column outlines a finding, or says that there is none.
    pub fn holds_outlines(&self, column: usize) -> bool {
        let own = self.table.column(column);
        let is_outline = |cell: &str| count_numbers(cell) >= 4;
        (own.name.is_mask() && self.table.cells(column).any(is_outline))
            || (self.has_boxes() && own.name.is_coordinate())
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
        // Where only findings are listed, an id may well have a single row.
        let lists_findings =
            self.side == Side::Predictions && (self.reading.unlisted.is_some() || self.has_boxes());
        let numbered = || ["class_id", "category_id"].iter().find_map(|name| table.find(name));
        let numbered = || numbered().filter(|&at| table.cells(at).any(|cell| cell != table.cell(0, at)));
        (named.or_else(numbered).filter(|_| lists_findings))
            .or(named.or(only).filter(|&column| self.varies_within_id(column)))
    }

    /// Refuses ids that a spreadsheet has rounded.
    pub fn check_ids(&self, column: usize) -> Result<(), InputError> {
        self.table.check_unique(column)?;
        if self.table.row_count() > MAX_CASES
            && Distinct::up_to(MAX_CASES, self.table.cells(column)).is_none()
        {
            return within(self.table.file(), MAX_CASES + 1, MAX_CASES, "cases");
        }
        let Some(row) = self.table.cells(column).position(is_ruined) else { return Ok(()) };
        let problem = format!(
            "{} is an id that a spreadsheet has rounded, and its last digits are lost.",
            quoted(self.table.cell(row, column))
        );
        let fix = "Export the table again from its source, with this column formatted as text.";
        Err(self.table.cell_error(row, column, problem, fix))
    }

    /// Each row's patient, if a column names them. It is empty where unknown, and spelt in one way.
    pub fn patients(&self, notices: &mut Notices) -> Result<Option<Vec<&'a str>>, InputError> {
        let Some(column) = self.patient else { return Ok(None) };
        match (self.check_ids(column), self.reading.rounded_patients) {
            (Ok(()), _) => {}
            (Err(other), _) if !self.table.cells(column).any(is_ruined) => return Err(other),
            (Err(_), Some(rule)) => {
                notices.warn(Caution::RoundedPatients { rule });
                if rule == RoundedPatients::Ignore {
                    return Ok(Some(vec![""; self.table.row_count()]));
                }
            }
            (Err(rounded), None) => {
                let answers = [
                    (RoundedPatients::Keep, "Use the ids as they are, which can only merge patients"),
                    (RoundedPatients::Ignore, "Treat the cases as independent"),
                ];
                let choices = answers.map(|(rule, label)| Answer::RoundedPatients(rule).choice(label)).into();
                let fix =
                    "Export the table again with this column formatted as text, or say how to go on.".into();
                return Err(InputError { fix, choices, ..rounded });
            }
        }
        let is_missing = |cell: &str| {
            !cell.starts_with(|c: char| c.is_ascii_digit()) && cell::label(cell) == Some(Label::Blank)
        };
        let cells =
            self.table.cells(column).map(|cell| if is_missing(cell) { "" } else { without_point_zero(cell) });
        let is_plain = self.table.cells(column).all(str::is_ascii);
        Ok(Some(if is_plain {
            cells.collect()
        } else {
            joined_spellings(cells, &|cell| normalised(cell).into_owned())
        }))
    }

    /// Refuses predictions in a layout that is not read, or whose rows cannot be told to be cases.
    pub fn check_predictions(&self) -> Result<(), InputError> {
        let table = self.table;
        let has_scores = || self.free().any(|column| table.column(column).profile.has_decimals());
        if let Some(column) =
            table.find("PredictionString").filter(|&column| self.chosen[column].is_none() && !has_scores())
        {
            let problem = "This is a detection submission, with scores and boxes packed into one cell. That layout is not read.";
            return Err(table.cell_error(
                0,
                column,
                problem,
                "Save a row for each box, or a score for each image.",
            ));
        }
        let is_open = |&column: &usize| {
            self.chosen[column] != Some(ColumnRole::Other) && table.column(column).name.flat != "fold"
        };
        let unidentified = self.side == Side::Both && self.ids.is_empty();
        let Some(column) = unidentified.then(|| set_columns(table).find(is_open)).flatten() else {
            return Ok(());
        };
        let name = table.name(column);
        let problem = format!(
            "{} has several values, so a case may have several rows, but no id column was found.",
            quoted(name)
        );
        let ids = self
            .free()
            .filter(|&at| !table.column(at).profile.has_decimals() && !table.column(at).profile.is_labels());
        let mut choices: Vec<Choice> = ids
            .take(10)
            .map(|at| {
                Answer::IdColumn(table.name(at)).choice(&format!("{} is the id", quoted(table.name(at))))
            })
            .collect();
        choices.push(
            FileAnswer::Roles(Each(&[name], ColumnRole::Other)).choice(table, "Each row is another case"),
        );
        Err(table.error(problem, "Choose the id column, or confirm that no case repeats.").asking(choices))
    }

    /// Says what was detected about the table as a whole.
    pub fn announce_guesses(&self, notices: &mut Notices) {
        let table = self.table;
        let mut guess = |text| notices.guess(table.file(), text);
        if let TextForm { encoding: Some(encoding), separator } = table.form() {
            let separator =
                separator.as_ref().map(|separator| format!(", with the separator {}", quoted(separator)));
            guess(format!("Read as text in {encoding}{}.", separator.unwrap_or_default()));
        }
        table.notes().iter().cloned().for_each(&mut guess);
        let hidden = (0..table.width())
            .filter(|&at| table.column(at).hidden && self.chosen[at].is_none() && !self.is_key(at));
        if let names @ [_, ..] = &hidden.map(|at| table.name(at)).collect::<Vec<_>>()[..] {
            guess(format!(
                "Hidden columns give no labels or scores unless they are chosen: {}.",
                listed(names)
            ));
        }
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
    }

    /// Tells all that was guessed, and the roles that the user gave to columns that are not there.
    pub fn announce(&self, notices: &mut Notices) {
        self.announce_guesses(notices);
        let table = self.table;
        let own = self.reading.for_file(table.file()).into_iter().flat_map(|file| file.roles.keys());
        for name in own.filter(|name| table.find(name).is_none()) {
            let text =
                format!("A role is set for the column {}, which this table does not have.", quoted(name));
            notices.guess(table.file(), text);
        }
    }
}

/// Whether a table has columns for the sides of a box.
pub(crate) fn has_boxes(table: &Table) -> bool {
    let names = || (0..table.width()).map(|column| &table.column(column).name);
    names().any(Name::is_box) || names().filter(|name| name.is_coordinate()).count() >= 4
}
