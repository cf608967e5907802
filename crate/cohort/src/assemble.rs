//! From files to a cohort: choose the tables, join them, settle the cases, and account for the rest.

mod accounts;
mod cases;
mod describe;
mod failures;

use crate::cohort::{Cohort, LabelCounts};
use crate::columns::{Columns, Layout, Side};
use crate::distinct::{Distinct, Groups};
use crate::error::{InputError, counted, listed, quoted};
use crate::image_index::ImageIndex;
use crate::join;
use crate::limits::{MAX_CELLS, within};
use crate::names::is_no_finding;
use crate::notice::{CohortWarningKind, Notices};
use crate::prediction::{Candidates, Draft, Predictions, Unread, name_sets};
use crate::reading::{Reading, ScoreKind};
use crate::role::{choose_table, find_sheet};
use crate::source::Source;
use crate::table::Table;
use crate::training::Tested;
use crate::truth::{self, Class, Outputs, Truth};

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

/// Everything that was read, before the cases are settled.
struct Joined<'a> {
    reading: &'a Reading,
    truth: Truth<'a>,
    truth_layout: Layout,
    files: Vec<Predictions<'a>>,
    drafts: Vec<Draft>,
    index: Option<ImageIndex<'a>>,
    /// The images of each case of the truth, whether or not they have a prediction.
    images: Groups,
}

/// The cases that a cohort holds.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    Scored,
    EveryCase,
}

/// Joins truth and predictions into a cohort of the cases that any model scored.
pub fn assemble(inputs: &Inputs<'_>, reading: &Reading) -> Result<Cohort, InputError> {
    assemble_keeping(inputs, reading, Kept::Scored)
}

/// As [`assemble`], but with every case of the truth that passes the filters and has a label. The
/// warnings on failures and on classes without an output are left to the caller, who can count them by model.
pub fn assemble_every_case(inputs: &Inputs<'_>, reading: &Reading) -> Result<Cohort, InputError> {
    assemble_keeping(inputs, reading, Kept::EveryCase)
}

fn assemble_keeping(inputs: &Inputs<'_>, reading: &Reading, kept: Kept) -> Result<Cohort, InputError> {
    let notices = &mut Notices::default();
    if inputs.predictions.is_empty() {
        return Err(InputError::new("", "There are no predictions.", "Add a prediction file."));
    }
    let truth_table = choose_table(inputs.truth, Side::Truth, reading, notices)?;
    let tables =
        inputs.predictions.iter().map(|file| choose_table(file.source, Side::Predictions, reading, notices));
    let tables = tables.collect::<Result<Vec<_>, _>>()?;
    let earlier: Vec<&Table> = [&truth_table].into_iter().chain(&tables).collect();
    earlier.iter().try_for_each(|table| table.check())?;
    let index = inputs
        .image_index
        .map(|source| ImageIndex::new(&source.tables()[0], reading, &earlier))
        .transpose()?;
    check_names(inputs, &earlier, index.as_ref(), reading)?;

    let mut columns = Vec::new();
    for (file, table) in inputs.predictions.iter().zip(&tables) {
        let is_copy = file.source.sha256() == inputs.truth.sha256() && table.sheet() == truth_table.sheet();
        let both = is_copy.then(|| Columns::new(table, Side::Both, reading)).transpose()?;
        // A copy of the labels under another name, with no scores in it, is a set of perfect decisions.
        let both = both
            .filter(|both| table.file() == truth_table.file() || Candidates::find(both).are_evident(both));
        columns.push(both.map_or_else(|| Columns::new(table, Side::Predictions, reading), Ok)?);
    }
    let is_shared = columns.iter().any(|columns| columns.side == Side::Both);
    let truth_columns =
        Columns::new(&truth_table, if is_shared { Side::Both } else { Side::Truth }, reading)?;
    [&truth_columns].into_iter().chain(&columns).for_each(|columns| columns.announce(reading, notices));

    let (joined, classes) = Joined::read(inputs, &truth_columns, &columns, index, reading, notices)?;
    let mut cohort = joined.into_cohort(inputs, &classes, kept, notices)?;
    cohort.guesses = std::mem::take(&mut notices.guesses);
    cohort.warnings = std::mem::take(&mut notices.warnings);
    Ok(cohort)
}

/// Refuses a column or sheet that the reading names and no file has. `tables` starts with the truth.
fn check_names(
    inputs: &Inputs<'_>,
    tables: &[&Table],
    index: Option<&ImageIndex<'_>>,
    reading: &Reading,
) -> Result<(), InputError> {
    let with_index: Vec<&Table> = tables.iter().copied().chain(index.map(|index| index.table)).collect();
    let anywhere = reading.filters.iter().map(|filter| &filter.column).chain(&reading.patient_column);
    let in_predictions = reading.model_column.iter().chain(&reading.run_column);
    let named = (anywhere.map(|name| (name, &with_index[..])))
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
            return Err(InputError::new(
                source.name(),
                problem,
                format!("Choose one of {}.", listed(&sheets)),
            ));
        }
    }
    Ok(())
}

impl<'a> Joined<'a> {
    fn read(
        inputs: &Inputs<'_>,
        truth_columns: &'a Columns<'a>,
        columns: &'a [Columns<'a>],
        index: Option<ImageIndex<'a>>,
        reading: &'a Reading,
        notices: &mut Notices,
    ) -> Result<(Self, Vec<Class>), InputError> {
        let candidates: Vec<Candidates> = columns.iter().map(Candidates::find).collect();
        let outputs = Outputs::new(candidates.iter(), reading);
        let truth_layout = truth::find_layout(truth_columns, &outputs, reading)?;
        let joins_by_position = truth_columns.side == Side::Both || reading.join_by_order;
        let is_long = matches!(truth_layout, Layout::Long { .. });
        let own_id = truth_columns.own_id().or(truth_columns.patient.filter(|_| is_long));
        let mut id_column = own_id.filter(|_| joins_by_position);
        let mut unread = Vec::new();
        for ((columns, candidates), file) in columns.iter().zip(candidates).zip(&inputs.predictions) {
            let images = index.as_ref().map_or(Vec::new(), |index| index.images_of(columns));
            let mut link = None;
            if columns.side != Side::Both && !reading.join_by_order {
                let mut keys = join::keys_of(columns.table, &columns.ids);
                if let Some((index, id)) = index.as_ref().zip(columns.ids.first()) {
                    keys.extend(index.header_keys(id.1, &images));
                }
                id_column = link
                    .insert(join::by_id(truth_columns, id_column, columns, &keys, reading, notices)?)
                    .truth_column;
            }
            unread.push(Unread { columns, candidates, stated: file.stated, images, link });
        }
        let truth = Truth::read(truth_columns, id_column, &truth_layout, &outputs, reading, notices)?;
        let classes = truth.classes(reading, notices);
        let (mut files, mut drafts) = (Vec::new(), Vec::new());
        for (at, file) in unread.into_iter().enumerate() {
            let mut file = file.read(&truth, &classes, index.as_ref(), reading, notices)?;
            drafts.extend(file.drafts(at, &truth, reading)?);
            files.push(file);
        }
        name_sets(
            &mut drafts,
            &columns.iter().map(|columns| columns.table.file()).collect::<Vec<_>>(),
            reading,
        );
        let images = index.as_ref().map_or_else(
            || Groups::new(truth.case_count(), Vec::new()),
            |index| index.images_of_cases(&truth),
        );
        Ok((Self { reading, truth, truth_layout, files, drafts, index, images }, classes))
    }

    /// The classes that any model predicts, as indices, and the names of the others.
    fn predicted_classes(
        &self,
        classes: &[Class],
        kept: Kept,
        notices: &mut Notices,
    ) -> (Vec<usize>, Vec<String>) {
        let heads = || self.files.iter().flat_map(|file| file.heads.iter().map(move |head| (file, head)));
        let (predicted, lonely): (Vec<usize>, Vec<usize>) = (0..classes.len())
            .partition(|&class| heads().any(|(_, head)| head.class_output[class].is_some()));
        let spare = heads().filter(|(_, head)| !head.exclusive).flat_map(|(file, head)| {
            let unscored = head.outputs.iter().filter(|&&output| !head.class_output.contains(&Some(output)));
            unscored.map(|&output| file.scores.outputs[output].name.as_str()).filter(|_| !file.scores.open)
        });
        if let names @ [_, ..] = &Distinct::new(spare).sorted()[..] {
            let text = format!("Outputs without truth are not scored: {}.", listed(names));
            notices.warn(CohortWarningKind::UnscoredClasses, text);
        }
        let lonely =
            lonely.into_iter().map(|class| &classes[class]).filter(|class| !is_no_finding(&class.keys[0]));
        let lonely: Vec<String> = lonely.map(|class| class.name.clone()).collect();
        if !lonely.is_empty() {
            // Names taken from cells could be free text about a patient, which a report must not hold.
            let mut text =
                format!("Classes of the truth without an output are not scored: {}.", listed(&lonely));
            if self.truth.labels.open {
                notices.guess(self.truth.table().file(), text);
                text = format!(
                    "The truth names {} for which there is no output.",
                    counted(lonely.len(), "other class")
                );
            }
            if kept == Kept::Scored {
                notices.warn(CohortWarningKind::UnscoredClasses, text);
            }
        }
        (predicted, lonely)
    }

    fn into_cohort(
        mut self,
        inputs: &Inputs<'_>,
        all_classes: &[Class],
        kept: Kept,
        notices: &mut Notices,
    ) -> Result<Cohort, InputError> {
        let (common, unpredicted_classes) = self.predicted_classes(all_classes, kept, notices);
        let classes: Vec<Class> = common.iter().map(|&class| all_classes[class].clone()).collect();
        let cases = self.settle_cases(&classes, &common, kept, notices)?;
        let values = self
            .drafts
            .iter()
            .map(|draft| self.files[draft.file].heads[draft.head].outputs.len())
            .sum::<usize>();
        within(
            self.files[0].columns.table.file(),
            values.saturating_mul(cases.order.len()),
            MAX_CELLS,
            "scores",
        )?;
        let outcomes = classes.iter().map(|class| self.truth.outcomes(class, &cases.order, self.reading));
        let (truth, _): (Vec<_>, Vec<_>) = outcomes.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        LabelCounts::warn(&cases.label_counts, notices);
        let has_one_class = |case: usize| {
            truth.iter().filter(|class: &&Vec<Option<bool>>| class[case] == Some(true)).count() == 1
        };
        let previews = self.previews(inputs, &classes);
        let mut cohort = Cohort {
            ids: cases.order.iter().map(|&case| self.truth.id(case)).collect(),
            prediction_ids: self.prediction_ids(cases.order.len()),
            image_ids: self.image_ids(&cases),
            patients: Vec::new(),
            patient_ids: Vec::new(),
            patients_known: false,
            classes: classes.iter().map(|class| class.name.clone()).collect(),
            unpredicted_classes,
            unpredicted_are_headings: !self.truth.labels.open,
            single_label: classes.len() > 1 && (0..cases.order.len()).all(has_one_class),
            truth,
            label_counts: cases.label_counts.clone(),
            predictions: Vec::new(),
            training: None,
            leakage: Default::default(),
            leaked_ids: Default::default(),
            ledger: self.ledger(&cases, &classes, kept, notices)?,
            guesses: Vec::new(),
            warnings: Vec::new(),
            attributes: self.attributes(&cases, &previews),
            previews,
        };
        cases.number_patients(&mut cohort, notices);
        for (at, file) in self.files.iter_mut().enumerate() {
            let drafts: Vec<&Draft> = self.drafts.iter().filter(|draft| draft.file == at).collect();
            cohort.predictions.extend(file.finish(&drafts, &common, self.reading.reduce));
        }
        cohort.find_shortcuts(&cases.scored, notices);
        cohort.find_duplicate_images(&self.pixel_hashes(&cases), notices);
        if let Some(training) = inputs.training {
            let id = self.truth.columns.ids.iter().find(|id| Some(id.1) == self.truth.id_column);
            let scored = || (0..cases.order.len()).filter(|&at| cases.scored[at]);
            let mut patients: Vec<&str> =
                scored().map(|at| cases.patients[at]).filter(|patient| !patient.is_empty()).collect();
            let ids = scored().map(|at| self.truth.ids.values[cases.order[at]]).collect();
            patients.dedup();
            let id_column = id.map(|&(kind, column)| (self.truth.table().name(column), kind));
            cohort.compare_with_training(
                training,
                &Tested { classes: &classes, id_column, ids, patients },
                self.reading,
                notices,
            )?;
        }
        Ok(cohort)
    }
}
