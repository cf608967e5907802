//! The first stage: each file's table, and the columns that say whose row it is.

pub(crate) mod columns;
pub(crate) mod conditions;
pub(crate) mod id_columns;
pub(crate) mod role;
pub(crate) mod score_columns;
pub(crate) mod sheet;
pub(crate) mod truth_columns;
pub(crate) mod words;

use cxr_table::{InputError, Source, Table, listed, quoted};

use crate::notice::Notices;
use crate::read::columns::has_boxes;
pub(crate) use crate::read::columns::{Columns, Layout, Side};
pub(crate) use crate::read::conditions::{Conditions, meeting_any, visible_rows};
pub(crate) use crate::read::score_columns::{Candidates, preference};
pub(crate) use crate::read::sheet::choose_table;
use crate::read::sheet::find_sheet;
pub(crate) use crate::read::truth_columns::find_layout;
pub(crate) use crate::read::words::{Items, LabelWords, OutputNames, keyed};
use crate::reading::{Reading, Reduce, ScoreKind};

/// The files of one evaluation.
#[derive(Debug, Clone)]
pub struct Inputs<'a> {
    /// The labels. The same file may also be among the predictions.
    pub truth: &'a Source,
    /// One or more prediction files.
    pub predictions: Vec<PredictionSource<'a>>,
    /// The cases that the models were trained on.
    pub training: Option<&'a Source>,
    /// The images, with what their headers say.
    pub image_index: Option<&'a Source>,
}

/// A prediction file.
#[derive(Debug, Clone, Copy)]
pub struct PredictionSource<'a> {
    /// The file.
    pub source: &'a Source,
    /// The kind of its scores and whether they are exclusive, when a model run made the file.
    pub stated: Option<(ScoreKind, bool)>,
}

/// The chosen table of each file.
pub(crate) struct Tables {
    pub truth: Table,
    pub predictions: Vec<Table>,
    pub image_index: Option<Table>,
    /// The reading as it holds for the truth, and then for each prediction file.
    readings: Vec<Reading>,
}

impl Tables {
    pub fn choose(inputs: &Inputs<'_>, reading: &Reading, notices: &mut Notices) -> Result<Self, InputError> {
        if inputs.predictions.is_empty() {
            return Err(InputError::new("", "There are no predictions.", "Add a prediction file."));
        }
        reading.check_values()?;
        let truth = choose_table(inputs.truth, Side::Truth, reading, notices)?;
        let predictions = inputs
            .predictions
            .iter()
            .map(|file| choose_table(file.source, Side::Predictions, reading, notices));
        let predictions: Vec<Table> = predictions.collect::<Result<_, _>>()?;
        let mut readings: Vec<Reading> =
            [&truth].into_iter().chain(&predictions).map(|table| reading.of_file(table.file())).collect();
        for (table, own) in predictions.iter().zip(&mut readings[1..]) {
            if own.reduce.is_none() && has_boxes(table) {
                own.reduce = Some(Reduce::Max);
                notices.guess(
                    table.file(),
                    "There is a row for each box. An image's score is that of its highest.".to_owned(),
                );
            }
        }
        let image_index = inputs.image_index.map(|source| source.tables()[0].clone());
        let tables = Self { truth, predictions, image_index, readings };
        let all: Vec<&Table> =
            [&tables.truth].into_iter().chain(&tables.predictions).chain(&tables.image_index).collect();
        all.iter().try_for_each(|table| table.check())?;
        check_names(inputs, &all, reading)?;
        Ok(tables)
    }

    /// The key columns of the truth, and of each prediction file.
    pub fn columns<'a>(
        &'a self,
        inputs: &Inputs<'_>,

        notices: &mut Notices,
    ) -> Result<(Columns<'a>, Vec<Columns<'a>>), InputError> {
        let mut columns = Vec::new();
        for ((file, table), reading) in
            inputs.predictions.iter().zip(&self.predictions).zip(&self.readings[1..])
        {
            let is_copy =
                file.source.sha256() == inputs.truth.sha256() && table.sheet() == self.truth.sheet();
            let both = is_copy.then(|| Columns::new(table, Side::Both, reading)).transpose()?;
            // A copy of the labels under another name, with no scores in it, is a set of perfect decisions.
            let both = both
                .filter(|both| table.file() == self.truth.file() || Candidates::find(both).are_evident(both));
            columns.push(both.map_or_else(|| Columns::new(table, Side::Predictions, reading), Ok)?);
        }
        let is_shared = columns.iter().any(|columns| columns.side == Side::Both);
        let truth =
            Columns::new(&self.truth, if is_shared { Side::Both } else { Side::Truth }, &self.readings[0])?;
        columns.iter().try_for_each(Columns::check_predictions)?;
        [&truth].into_iter().chain(&columns).for_each(|columns| columns.announce(notices));
        Ok((truth, columns))
    }
}

/// Refuses a column or sheet that the reading names and no file has. The truth comes first, and any index last.
fn check_names(inputs: &Inputs<'_>, with_index: &[&Table], reading: &Reading) -> Result<(), InputError> {
    let tables = &with_index[..=inputs.predictions.len()];
    let anywhere = reading.filters.iter().map(|filter| &filter.column).chain(&reading.patient_column);
    let in_predictions = reading.model_column.iter().chain(&reading.run_column);
    let named = (anywhere.map(|name| (name, with_index)))
        .chain(
            reading
                .failed_when
                .iter()
                .map(|filter| &filter.column)
                .chain(&reading.id_column)
                .map(|name| (name, tables)),
        )
        .chain(in_predictions.map(|name| (name, &tables[1..])));
    for (name, tables) in named {
        if tables.iter().all(|table| table.find(name).is_none()) {
            return Err(tables[0].no_such_column(name));
        }
    }
    if let Some(name) =
        reading.score_columns.iter().find(|name| tables[1..].iter().all(|table| table.require(name).is_err()))
    {
        return Err(tables[1].no_such_column(name));
    }
    let sources: Vec<&Source> =
        [inputs.truth].into_iter().chain(inputs.predictions.iter().map(|file| file.source)).collect();
    let own_sheets = sources.iter().filter_map(|source| reading.for_file(source.name())?.sheet.as_ref());
    for name in reading.sheet.iter().chain(&reading.prediction_sheet).chain(own_sheets) {
        if let Some(source) = sources.iter().find(|source| !source.tables()[0].sheet().is_empty())
            && sources.iter().all(|source| find_sheet(source.tables(), name).is_none())
        {
            let sheets: Vec<&str> = source.tables().iter().map(Table::sheet).collect();
            let problem = format!("There is no sheet {} with a table on it.", quoted(name));
            let fix = format!("Choose one of {}.", listed(&sheets));
            return Err(InputError::new(source.name(), problem, fix).of_unmet(name));
        }
    }
    Ok(())
}
