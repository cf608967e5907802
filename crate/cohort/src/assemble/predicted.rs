//! A cohort of every case that a model was given, whether or not it has a truth.

use cxr_table::{Groups, InputError, MAX_CASES, MAX_SCORES, Source, is_negative_output, within};

use crate::assemble::describe::case_rows;
use crate::assemble::{finish_sets, number_patients};
use crate::attributes::Attributes;
use crate::check::leakage::{Leakage, LeakedIds};
use crate::cohort::Cohort;
use crate::interpret::predictions::Pairing;
use crate::interpret::{Class, Interpreted, Outcomes, Predictions, Truth};
use crate::join::{Cases, Joined};
use crate::ledger::{Fate, Ledger};
use crate::link::{Found, ImageIndex, Link, Linked, LinkedFile, Pairs};
use crate::notice::Notices;
use crate::preview::Preview;
use crate::read::{Candidates, Columns, Conditions, Inputs, Layout, PredictionSource, Side, Tables};
use crate::reading::{ColumnRole, Reading, Reduce};
use crate::terms::{LabelCounts, LeftOutReason, TableRole};

/// The files of a model in use.
#[derive(Debug, Clone, Copy)]
pub struct Predicted<'a> {
    /// The predictions. Their own ids make the cases.
    pub predictions: &'a Source,
    /// Labels for all of the cases, or some. It may be the same file.
    pub truth: Option<&'a Source>,
    /// The images, with what their headers say.
    pub image_index: Option<&'a Source>,
}

/// A truth table beside the predictions that make the cases.
struct Labelled<'a> {
    truth: Truth<'a>,
    layout: Layout,
    /// The truth's case of each row of the predictions.
    found: Vec<Found>,
}

/// Reads predictions into a cohort that keeps every case that passes the filters, failed ones included.
///
/// The classes are those of the truth that are predicted, and then the other outputs. [`Cohort::truth`] is `None`
/// wherever there is no label, [`Cohort::ids`] are the predictions' own, and nothing is checked for leakage.
/// The ledger lists the truth only if there is one.
///
/// ```
/// use cxr_cohort::{Predicted, Reading, Source, assemble_predicted};
///
/// let predictions = Source::open("model.csv", b"image,Edema\nb.png,0.9\na.png,Not processed\nc.png,0.2\n")?;
/// let truth = Source::open("truth.csv", b"image,Edema\nb.png,1\n")?;
/// let files = Predicted { predictions: &predictions, truth: Some(&truth), image_index: None };
/// let cohort = assemble_predicted(files, &Reading::default())?;
///
/// assert_eq!(cohort.truth, [[None, Some(true), None]]);
/// assert_eq!(cohort.predictions[0].present, [false, true, true]);
/// # Ok::<(), cxr_cohort::InputError>(())
/// ```
pub fn assemble_predicted(files: Predicted<'_>, reading: &Reading) -> Result<Cohort, InputError> {
    let Predicted { predictions: source, truth, image_index } = files;
    let predictions = vec![PredictionSource { source, stated: None }];
    let inputs = Inputs { truth: truth.unwrap_or(source), predictions, training: None, image_index };
    let mut notices = Notices::default();
    let tables = Tables::choose(&inputs, reading, &mut notices)?;
    let mut own = reading.of_file(source.name());
    if truth.is_none() {
        if crate::read::columns::has_boxes(&tables.predictions[0]) {
            own.reduce.get_or_insert(Reduce::Max);
        }
        let columns = Columns::new(&tables.predictions[0], Side::Predictions, &own)?;
        columns.check_predictions()?;
        columns.announce(&mut notices);
        let joined = Joined::new(without_truth(&tables, &columns, reading, &mut notices)?)?;
        return finish(joined, None, files, notices);
    }
    let (truth, columns) = tables.columns(&inputs, &mut notices)?;
    let linked = Linked::new(&tables, &truth, &columns, reading, &mut notices)?;
    let mut interpreted = Interpreted::new(linked, &inputs, &mut notices)?;
    interpreted.truth.check_labels(&interpreted.classes, reading)?;
    own.split = None;
    let labelled = take_truth(&mut interpreted, &own, &mut notices)?;
    finish(Joined::new(interpreted)?, Some(labelled), files, notices)
}

/// The cases that a prediction file's own ids make.
fn own_cases<'a>(
    columns: &'a Columns<'a>,
    is_long: bool,
    reading: &Reading,
    notices: &mut Notices,
) -> Result<Truth<'a>, InputError> {
    let (table, id) = (columns.table, columns.own_id().or(columns.patient.filter(|_| is_long)));
    within(table.file(), if id.is_none() { table.row_count() } else { 0 }, MAX_CASES, "cases")?;
    Truth::without_labels(columns, id, reading, notices)
}

fn images_of(index: Option<&ImageIndex<'_>>, cases: &Truth<'_>) -> Groups {
    let pairs = index.map_or(Vec::new(), |index| index.images_of_cases(cases.columns, cases.id_column));
    Groups::new(cases.case_count(), pairs)
}

fn without_truth<'a>(
    tables: &'a Tables,
    columns: &'a Columns<'a>,
    reading: &'a Reading,
    notices: &mut Notices,
) -> Result<Interpreted<'a>, InputError> {
    let index = tables.image_index.as_ref().map(|table| ImageIndex::new(table, reading, &[columns.table]));
    let index = index.transpose()?;
    let candidates = Candidates::find(columns).unlike_measurements(columns);
    let truth = own_cases(columns, candidates.long.is_some(), columns.reading, notices)?;
    let images = index.as_ref().map_or(Vec::new(), |index| index.images_of(columns));
    let file = LinkedFile { columns, candidates, images, link: Pairs::WithinFile };
    let pairing = Pairing { truth: &truth, classes: None, is_alone: true };
    let mut file = Predictions::read(file, None, pairing, index.as_ref(), notices)?;
    let classes = file.heads[0].scored_outputs().into_iter().map(|output| class_of(&file, output)).collect();
    file.leave_out(&truth.excluded);
    Ok(Interpreted {
        reading,
        images: images_of(index.as_ref(), &truth),
        truth,
        truth_layout: Layout::Wide(Vec::new()),
        classes,
        unpredicted: Vec::new(),
        files: vec![file],
        index,
    })
}

fn class_of(file: &Predictions<'_>, output: usize) -> Class {
    let (own, is_alone) = (&file.scores.outputs[output], file.heads[0].scored_outputs().len() == 1);
    let name = if own.named || !is_alone { &own.name } else { "positive" };
    Class { name: name.to_owned(), keys: vec![own.key.clone()], named: own.named, members: Vec::new() }
}

/// Puts the predictions' own cases in the place of the truth's, and makes classes of the outputs without labels.
fn take_truth<'a>(
    tables: &mut Interpreted<'a>,
    reading: &Reading,
    notices: &mut Notices,
) -> Result<(Labelled<'a>, Vec<Class>), InputError> {
    let file = &mut tables.files[0];
    let mut cases = own_cases(file.columns, matches!(file.layout, Layout::Long { .. }), reading, notices)?;
    let found = std::mem::replace(&mut file.link, Link::within(&cases)).found;
    // A filter that only the truth can answer keeps no case that the truth lacks.
    let filters = Conditions::new(tables.truth.table(), &reading.filters, &[cases.table()])?;
    if !filters.is_empty() || tables.reading.split.is_some() {
        for (excluded, found) in cases.excluded.iter_mut().zip(&found) {
            *excluded = excluded.or(match *found {
                Found::One(case, _) => tables.truth.exclusion(case as usize),
                _ => Some(LeftOutReason::NoTruth),
            });
        }
    }
    file.leave_out(&cases.excluded);
    let labelled = tables.classes.clone();
    tables.classes.iter_mut().for_each(|class| class.members.clear());
    if let [head] = &file.heads[..]
        && !(head.is_pair || (head.exclusive && head.outputs.len() == 2))
    {
        let is_finding = |output: &usize| {
            let own = &file.scores.outputs[*output];
            own.named && !is_negative_output(&own.key)
        };
        for output in head.unscored_outputs().filter(is_finding).collect::<Vec<_>>() {
            file.heads[0].class_output.push(Some(output));
            tables.classes.push(class_of(file, output));
        }
    }
    tables.images = images_of(tables.index.as_ref(), &cases);
    let truth = std::mem::replace(&mut tables.truth, cases);
    Ok((Labelled { truth, layout: tables.truth_layout.clone(), found }, labelled))
}

impl Predictions<'_> {
    fn leave_out(&mut self, rows: &[Option<LeftOutReason>]) {
        self.records.excluded.iter_mut().zip(rows).for_each(|(own, reason)| *own = reason.or(*own));
    }
}

fn finish<'a>(
    joined: Joined<'a>,
    labelled: Option<(Labelled<'a>, Vec<Class>)>,
    files: Predicted<'_>,
    mut notices: Notices,
) -> Result<Cohort, InputError> {
    let Interpreted { truth: own, classes, reading, index, .. } = &joined.tables;
    let (labelled, labelled_classes) = labelled.unzip();
    let labelled = labelled.as_ref();
    let truth_case = |case: usize| {
        let (Labelled { truth, found, .. }, row) = (labelled?, own.first_row(case));
        let Found::One(case, _) = found[row] else { return None };
        truth.exclusion(case as usize).is_none().then_some(case as usize)
    };
    let patient = |case: usize| Some(labelled?.truth.patients[truth_case(case)?]);
    let cases = joined.predicted_cases(&patient, &mut notices)?;
    let (file, order) = (&joined.tables.files[0], &cases.order);
    let outputs: usize = joined.sets.iter().map(|set| file.heads[set.head].outputs.len()).sum();
    within(own.table().file(), outputs.saturating_mul(order.len()), MAX_SCORES, "scores")?;

    // The places in the cohort that have a case in the truth, and those cases.
    let (places, truth_cases): (Vec<usize>, Vec<usize>) =
        order.iter().enumerate().filter_map(|(place, &case)| Some((place, truth_case(case)?))).unzip();
    let mut truth: Vec<Outcomes> = vec![vec![None; order.len()]; classes.len()];
    let mut label_counts: Vec<LabelCounts> = joined.tables.outcomes(&[])?.1;
    let mut preview = Preview::new(files.predictions, file.columns, own.id_column);
    preview.show(&file.layout, ColumnRole::Score);
    let (mut ledger, mut previews, mut tables) = (Ledger::default(), Vec::new(), Vec::new());
    if let Some((labelled, source)) = labelled.zip(files.truth) {
        for (at, class) in labelled_classes.iter().flatten().enumerate() {
            let outcomes;
            (outcomes, label_counts[at]) = labelled.truth.outcomes(class, &truth_cases, reading)?;
            places.iter().zip(outcomes).for_each(|(&place, outcome)| truth[at][place] = outcome);
        }
        if file.columns.side == Side::Both {
            preview.show(&labelled.layout, ColumnRole::Truth);
        } else {
            let mut preview = Preview::new(source, labelled.truth.columns, labelled.truth.id_column);
            preview.show(&labelled.layout, ColumnRole::Truth);
            let rows = places.iter().zip(&truth_cases).flat_map(|(&place, &case)| {
                labelled.truth.rows.of(case).iter().map(move |&row| (place as u32, row))
            });
            let rows = Groups::new(order.len(), rows.collect());
            tables.push(case_rows(labelled.truth.columns, &preview, rows));
            previews.push(preview);
            labelled.enter(&mut ledger, &truth_cases);
        }
    }
    joined.enter_predicted(&mut ledger, &cases)?;
    tables.insert(0, case_rows(file.columns, &preview, own.rows.select(order)));
    tables.splice(1..1, index.as_ref().map(|index| index.case_rows(&cases, own.table())));
    previews.push(preview);

    let Cases { order, patients, .. } = &cases;
    let ids: Vec<String> = order.iter().map(|&case| own.id(case)).collect();
    let (numbers, patient_ids) = number_patients(&cases, &ids);
    let has_one_class = |&place: &usize| truth.iter().filter(|class| class[place] == Some(true)).count() == 1;
    Ok(Cohort {
        prediction_ids: vec![Vec::new(); ids.len()],
        ids,
        image_ids: joined.image_ids(&cases),
        patients: numbers,
        patient_ids,
        patients_known: order.iter().any(|&case| !patients[case].is_empty()),
        classes: classes.iter().map(|class| class.name.clone()).collect(),
        unpredicted_classes: joined.tables.unpredicted.clone(),
        unpredicted_are_headings: labelled.is_none_or(|labelled| !labelled.truth.labels.open),
        single_label: truth.len() > 1 && !places.is_empty() && places.iter().all(has_one_class),
        truth,
        label_counts,
        predictions: finish_sets(joined, order),
        training: None,
        leakage: Leakage::default(),
        leaked_ids: LeakedIds::default(),
        ledger,
        guesses: notices.guesses,
        warnings: notices.warnings,
        previews,
        attributes: Attributes(tables),
    })
}

impl Labelled<'_> {
    /// Accounts for the truth's rows, of which those of the `used` cases found a prediction.
    fn enter(&self, ledger: &mut Ledger, used: &[usize]) {
        let truth = &self.truth;
        let mut is_used = vec![false; truth.case_count()];
        used.iter().for_each(|&case| is_used[case] = true);
        ledger.enter(truth.table(), TableRole::Truth, &|row| {
            let case = truth.ids.of_row[row] as usize;
            let repeated =
                (!truth.merges_rows && truth.first_row(case) != row).then_some(LeftOutReason::Repeated);
            match truth.excluded[row].or(repeated).or((!is_used[case]).then_some(LeftOutReason::NoPrediction))
            {
                Some(reason) => Fate::LeftOut(reason, truth.ids.values[case], None),
                None => Fate::Scored(None),
            }
        });
    }
}
