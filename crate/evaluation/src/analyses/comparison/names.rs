//! What a model is called when its table does not say: after its file or, among files of one name, its folder.

use cxr_cohort::{Inputs, PredictionSet, file_stem};

use crate::protocol::Protocol;

/// The cohort has called each set after its file alone.
pub(crate) fn name_models(sets: &mut [PredictionSet], inputs: &Inputs, protocol: &Protocol) {
    let paths: Vec<&str> = inputs.predictions.iter().map(|file| file.source.name()).collect();
    let are_runs = protocol.reading.runs && paths.len() > 1;
    for (file, name) in names(&paths).iter().enumerate().filter(|_| !are_runs) {
        let label = inputs.predictions[file].source.label();
        let has_namesake = paths.iter().filter(|path| file_stem(path) == file_stem(paths[file])).count() > 1;
        let mut own = sets.iter().filter(|set| set.file == file).map(|set| &set.model);
        let has_several = own.next().is_some_and(|first| own.any(|model| model != first));
        for set in sets.iter_mut().filter(|set| set.file == file) {
            set.model = match label {
                Some(_) if protocol.reading.model_column.is_some() && !set.named_after_file => continue,
                Some(label) if has_several => {
                    format!("{label}: {}", set.model.trim_end_matches(&format!(" ({})", file + 1)))
                }
                Some(label) => label.to_owned(),
                None if set.named_after_file && has_namesake => name.clone(),
                None => continue,
            };
            set.named_after_file = true;
        }
    }
    sets.iter_mut().for_each(|set| set.named_after_file &= !protocol.comparison.public_names);
}

/// A different name for each path.
pub(super) fn names(paths: &[&str]) -> Vec<String> {
    let (folders, stems) = (folders(paths), Vec::from_iter(paths.iter().map(|path| file_stem(path))));
    let short = |at: usize| {
        let namesakes =
            || (0..paths.len()).filter(|&other| stems[other] == stems[at]).map(|other| &folders[other]);
        let own = &folders[at];
        if own.is_empty() || namesakes().all(|other| other == own) {
            return stems[at].to_owned();
        }
        // As in `team/output/predictions.csv`.
        let ends_alike = |&count: &usize| {
            namesakes().all(|other| other[1.min(other.len())..].ends_with(&own[own.len() - count..]))
        };
        own[..own.len() - (1..own.len()).take_while(ends_alike).count()].join("/")
    };
    let short: Vec<String> = (0..paths.len()).map(short).collect();
    let mut names: Vec<String> = Vec::new();
    for (at, name) in short.iter().enumerate() {
        let is_shared = (0..paths.len()).any(|other| short[other] == *name && stems[other] != stems[at]);
        let name =
            if is_shared && name != stems[at] { format!("{name}/{}", stems[at]) } else { name.clone() };
        names.push(if names.contains(&name) { format!("{name} ({})", at + 1) } else { name });
    }
    names
}

/// The folders of each path, below the one that holds them all.
pub(super) fn folders<'a>(paths: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut folders: Vec<Vec<&str>> = Vec::new();
    for path in paths {
        let above = path.rsplit_once(['/', '\\']).map_or("", |(above, _)| above);
        folders.push(above.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect());
    }
    let first = folders.first().cloned().unwrap_or_default();
    let shared = (1..=first.len())
        .take_while(|&count| folders.iter().all(|own| own.starts_with(&first[..count])))
        .count();
    folders.iter_mut().for_each(|own| drop(own.drain(..shared)));
    folders
}
