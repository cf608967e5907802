//! From files to a cohort: the stages in their order, and the cohort that their results make.

mod describe;
pub(crate) mod predicted;
mod values;

use cxr_table::{InputError, Label, MAX_SCORES, within};

use crate::check::Checked;
use crate::cohort::{Cohort, PredictionSet};
use crate::interpret::Interpreted;
use crate::join::{Cases, Joined, Kept};
use crate::link::Linked;
use crate::notice::{Caution, Notices};
use crate::read::{Inputs, Tables};
use crate::reading::Reading;

/// What a case's ids take in a cohort at the least, with their lists.
const BYTES_OF_IDS: usize = 112;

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
    let mut notices = Notices::default();
    let tables = Tables::choose(inputs, reading, &mut notices)?;
    let (truth, predictions) = tables.columns(inputs, &mut notices)?;
    let linked = Linked::new(&tables, &truth, &predictions, reading, &mut notices)?;
    let joined = Joined::new(Interpreted::new(linked, inputs, &mut notices)?)?;
    let cases = joined.cases(kept, &mut notices)?;
    let ledger = joined.ledger(&cases, kept, &mut notices)?;
    let previews = joined.previews(inputs);
    let attributes = joined.attributes(&cases, &previews);
    let checked = Checked::new(&joined, &cases, &attributes, inputs.training, &mut notices)?;
    warn_of_gaps(&joined.tables, &cases, kept, &mut notices);

    let (order, tables) = (&cases.order, &joined.tables);
    let outputs: usize =
        joined.sets.iter().map(|set| tables.files[set.file].heads[set.head].outputs.len()).sum();
    within(tables.files[0].columns.table.file(), outputs.saturating_mul(order.len()), MAX_SCORES, "scores")?;
    make_room(order.len() * BYTES_OF_IDS);
    let ids: Vec<String> = order.iter().map(|&case| tables.truth.id(case)).collect();
    let (patients, patient_ids) = number_patients(&cases, &ids);
    let truth = tables.outcomes(order)?.0;
    let has_one_class = |case: usize| truth.iter().filter(|class| class[case] == Some(true)).count() == 1;
    Ok(Cohort {
        ids,
        prediction_ids: joined.prediction_ids(order),
        image_ids: joined.image_ids(&cases),
        patients,
        patient_ids,
        patients_known: order.iter().any(|&case| !cases.patients[case].is_empty()),
        classes: tables.classes.iter().map(|class| class.name.clone()).collect(),
        unpredicted_classes: tables.unpredicted.clone(),
        unpredicted_are_headings: !tables.truth.labels.open,
        single_label: truth.len() > 1 && (0..order.len()).all(has_one_class),
        truth,
        predictions: finish_sets(joined, order),
        label_counts: cases.label_counts,
        training: checked.training,
        leakage: checked.leakage,
        leaked_ids: checked.leaked_ids,
        ledger,
        guesses: notices.guesses,
        warnings: notices.warnings,
        previews,
        attributes,
    })
}

/// Has WebAssembly's memory grow once for many small texts. It would grow 64 kB at a time, and each step can cost the
/// browser a garbage collection.
fn make_room(bytes: usize) {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(bytes)));
}

fn finish_sets(Joined { tables, sets, .. }: Joined<'_>, order: &[usize]) -> Vec<PredictionSet> {
    let of_file = |at: usize| sets.iter().filter(|set| set.file == at).collect::<Vec<_>>();
    let files = tables.files.into_iter().enumerate();
    files.flat_map(|(at, file)| file.finish(&of_file(at), order)).collect()
}

/// Each case's patient, and each patient's id.
fn number_patients(cases: &Cases<'_>, ids: &[String]) -> (Vec<u32>, Vec<String>) {
    let (mut numbers, mut patients, mut last) = (Vec::new(), Vec::new(), "");
    for (patient, id) in cases.order.iter().map(|&case| cases.patients[case]).zip(ids) {
        if patient.is_empty() || patient != last {
            patients.push(if patient.is_empty() { id } else { patient }.to_owned());
        }
        numbers.push(patients.len() as u32 - 1);
        last = patient;
    }
    (numbers, patients)
}

/// Warns of classes without an output, unclear labels and unknown patients.
fn warn_of_gaps(tables: &Interpreted<'_>, cases: &Cases<'_>, kept: Kept, notices: &mut Notices) {
    if let count @ 1.. = tables.unpredicted.len() as u32 {
        let mut caution = Caution::ClassesWithoutOutput { count, names: tables.unpredicted.clone() };
        // Names taken from cells could be free text about a patient, which a report must not hold.
        if tables.truth.labels.open {
            notices.guess(tables.truth.table().file(), caution.to_string());
            caution = Caution::ClassesWithoutOutput { count, names: Vec::new() };
        }
        if kept == Kept::Scored {
            notices.warn(caution);
        }
    }
    let counts = &cases.label_counts;
    let uncertain = (Label::Uncertain, counts.iter().map(|own| own.uncertain).sum(), counts[0].uncertain_as);
    let blank = (Label::Blank, counts.iter().map(|own| own.blank).sum(), counts[0].blank_as);
    for (label, count, counted_as) in [uncertain, blank].into_iter().filter(|&(_, count, _)| count > 0) {
        notices.warn(Caution::UnclearLabels { label, count, counted_as });
    }
    let blank = cases.order.iter().filter(|&&case| cases.patients[case].is_empty()).count();
    if blank > 0 && blank < cases.order.len() {
        notices.warn(Caution::BlankPatients { cases: blank as u32 });
    }
}
