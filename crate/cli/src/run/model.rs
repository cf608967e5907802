//! Reading a model and the files that belong to it.

use std::path::{Path, PathBuf};

use cxr_inference::limits::MODEL_BYTES;
use cxr_run::ModelFiles;
use cxr_run::limits::TABLE_BYTES;

use crate::failure::Failure;
use crate::input::read_file;

/// The model's files, and the paths of its weights. A weight file that is absent is named when the model loads.
pub fn read(path: &Path, embeddings: Option<&Path>) -> Result<(ModelFiles, Vec<PathBuf>), Failure> {
    let mut files = ModelFiles::new(&path.display().to_string(), read_file(path, MODEL_BYTES)?)
        .map_err(Failure::refused)?;
    let mut weights = Vec::new();
    let mut room = MODEL_BYTES;
    for name in files.info().weight_files.clone() {
        if let Some(found) = find_weights(path, &name)? {
            let bytes = read_file(&found, room)?;
            room -= bytes.len();
            files.add_weights(&name, bytes);
            weights.push(found);
        }
    }
    if let Some(table) = embeddings {
        files
            .set_embeddings(&table.display().to_string(), &read_file(table, TABLE_BYTES)?)
            .map_err(Failure::refused)?;
    }
    Ok((files, weights))
}

/// A model may name only files within its own folder. Where the model is itself a link, as in Hugging Face's
/// cache, the folder that it leads to is its own as well.
fn find_weights(model: &Path, name: &str) -> Result<Option<PathBuf>, Failure> {
    let folder = model.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let Ok(found) = folder.join(name).canonicalize() else { return Ok(None) };
    let homes = [
        folder.canonicalize().ok(),
        model.canonicalize().ok().and_then(|real| Some(real.parent()?.to_owned())),
    ];
    if found.is_file() && homes.iter().flatten().any(|home| found.starts_with(home)) {
        return Ok(Some(found));
    }
    Err(Failure::Refused(format!(
        "{}: its weight file \"{name}\" is not a file within the model's folder. Copy it there.",
        model.display()
    )))
}
