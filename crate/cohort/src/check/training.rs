//! The training list: how common each class was in it, and what it shares with the cohort.

use std::collections::HashSet;

use cxr_sort::Arrange;
use cxr_table::{IdKind, InputError, Source, has_image_extension, text_key};

use crate::interpret::{Class, Interpreted, Truth, stated_parts};
use crate::link::{Fold, tail, telling_depth};
use crate::notice::{Caution, Notices};
use crate::read::{Columns, OutputNames, Side, choose_table, find_layout};
use crate::reading::{Collapse, HiddenRows, Reading, SplitPart};
use crate::terms::TrainingClass;

/// What a training list holds. A comparison that could not be made is `None`.
#[derive(Default)]
pub(crate) struct Overlap {
    pub cases: Option<u32>,
    pub patients: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub classes: Option<Vec<TrainingClass>>,
}

/// `scored` are cases of the truth, sorted by patient, and `patients` those of all its cases.
pub(crate) fn compare_with_training(
    source: &Source,
    tables: &Interpreted<'_>,
    scored: &[usize],
    patients: &[&str],
    notices: &mut Notices,
) -> Result<Overlap, InputError> {
    let (truth, reading) = (&tables.truth, tables.reading);
    let tested_id = truth.columns.ids.iter().find(|id| Some(id.1) == truth.id_column);
    // What was detected in the list matters less than what was found, so only the latter is shown.
    let unshown = &mut Notices::default();
    let table = choose_table(source, Side::Truth, reading, unshown)?;
    table.check()?;
    let mut own = Reading {
        filters: Vec::new(),
        split: None,
        collapse: reading.collapse.or(Some(Collapse::Any)),
        ..reading.of_file(source.name())
    };
    // A case that was trained on leaks whether or not its row is hidden.
    own.files
        .entry(source.name().to_owned())
        .or_insert_with(|| reading.for_file(source.name()).cloned().unwrap_or_default())
        .hidden_rows
        .get_or_insert(HiddenRows::Take);
    own.truth_columns.retain(|name| table.find(name).is_some());
    let probe = Columns::new(&table, Side::Truth, &own)?;
    let is_divided = probe.rules.is_some_and(|rules| rules.split.is_some())
        || stated_parts(&probe).contains(&Some(SplitPart::Train));
    let reading = &Reading { split: is_divided.then_some(SplitPart::Train), ..own.clone() };
    let columns = Columns::new(&table, Side::Truth, reading)?;
    let alike = tested_id.and_then(|&(kind, column)| {
        columns.ids.iter().find(|id| table.find(truth.table().name(column)) == Some(id.1) || id.0 == kind)
    });
    let bare_list = (table.width() == 1 && columns.ids.is_empty()).then_some(0);
    let id_column =
        alike.or(columns.ids.first()).filter(|id| id.0 != IdKind::Patient).map(|id| id.1).or(bare_list);
    let mut training = Truth::without_labels(&columns, id_column, reading, unshown)?;
    let cases: Vec<usize> =
        (0..training.case_count()).filter(|&case| training.exclusion(case).is_none()).collect();
    let trained: HashSet<String> = cases
        .iter()
        .map(|&case| patient_key(training.patients[case]))
        .filter(|key| !key.is_empty())
        .collect();
    let mut tested: Vec<&str> =
        scored.iter().map(|&case| patients[case]).filter(|own| !own.is_empty()).collect();
    tested.dedup();
    let shared =
        tested.iter().filter(|patient| trained.contains(&patient_key(patient))).map(|&own| own.to_owned());
    let patients = (!trained.is_empty() && !tested.is_empty()).then(|| shared.collect::<Vec<_>>());
    let files = (id_column.is_some() && tested_id.is_some_and(|id| id.0 != IdKind::Patient)).then(|| {
        let tested: Vec<&str> = scored.iter().map(|&case| truth.ids.values[case]).collect();
        shared_files(&tested, &cases.iter().map(|&case| training.ids.values[case]).collect::<Vec<_>>())
    });
    let mut tell = |shared: &Option<Vec<String>>, what: &str, caution: fn(u32) -> Caution| match shared
        .as_deref()
    {
        None => notices
            .guess(table.file(), format!("Shared {what}s could not be checked: one of the tables has none.")),
        Some([]) => notices.guess(table.file(), format!("No {what} is shared with the scored cases.")),
        Some(ids) => notices.warn(caution(ids.len() as u32)),
    };
    tell(&patients, "patient", |count| Caution::SharedPatients { count });
    tell(&files, "file name", |count| Caution::SharedFiles { count });
    let classes = count_classes(&mut training, &cases, &tables.classes, reading).inspect_err(|error| {
        notices.guess(table.file(), format!("Its labels are not used. {}", error.problem))
    });
    let classes = classes.ok().filter(|counts| counts.iter().any(|class| class.labelled > 0));
    Ok(Overlap { cases: Some(cases.len() as u32), patients, files, classes })
}

/// Generous, as a missed overlap is worse than a false alarm: letter case and leading zeros are ignored.
fn patient_key(patient: &str) -> String {
    let patient = text_key(patient);
    let trimmed = patient.trim_start_matches('0');
    if trimmed.is_empty() && !patient.is_empty() { "0" } else { trimmed }.to_owned()
}

/// Compares as much of the paths as it takes to tell files apart, and extensions if both lists have them.
fn shared_files(tested: &[&str], trained: &[&str]) -> Vec<String> {
    let have_extensions = [tested, trained].iter().all(|ids| ids.iter().any(|id| has_image_extension(id)));
    let fold = if have_extensions { Fold::Case } else { Fold::CaseAndExtension };
    let have_folders = [tested, trained].iter().all(|ids| ids.iter().any(|id| id.contains(['/', '\\'])));
    let depth = if have_folders { telling_depth(tested).max(telling_depth(trained)) } else { 1 };
    let trained: HashSet<String> = trained.iter().map(|id| tail(id, depth, fold)).collect();
    let mut shared: Vec<&str> =
        tested.iter().copied().filter(|id| trained.contains(&tail(id, depth, fold))).collect();
    shared.arrange();
    shared.into_iter().map(str::to_owned).collect()
}

fn count_classes(
    training: &mut Truth<'_>,
    cases: &[usize],
    tested: &[Class],
    reading: &Reading,
) -> Result<Vec<TrainingClass>, InputError> {
    let unshown = &mut Notices::default();
    let mut outputs = OutputNames::new([], reading);
    outputs.keys.extend(tested.iter().flat_map(|class| class.keys.iter().cloned()));
    outputs.keys.arrange();
    let layout = find_layout(training.columns, &outputs, reading)?;
    training.read_labels(&layout, &outputs, reading, unshown)?;
    let classes = training.classes(reading, unshown);
    let count = |wanted: &Class| {
        let are_binary = classes.len() == 1 && tested.len() == 1 && !(wanted.named && classes[0].named);
        let Some(class) =
            classes.iter().find(|class| are_binary || class.keys.iter().any(|key| wanted.keys.contains(key)))
        else {
            let was_sought = training.labels.open && wanted.named;
            return Ok(TrainingClass {
                positives: 0,
                labelled: if was_sought { cases.len() as u32 } else { 0 },
            });
        };
        let outcomes = training.outcomes(class, cases, reading)?.0;
        let labelled = outcomes.iter().flatten();
        Ok(TrainingClass {
            positives: labelled.clone().filter(|&&positive| positive).count() as u32,
            labelled: labelled.count() as u32,
        })
    };
    tested.iter().map(count).collect()
}
