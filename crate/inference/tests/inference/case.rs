//! The cases that tests/oracle/model_cases.py writes.

use std::fs;
use std::path::{Path, PathBuf};

use cxr_inference::{Kernels, Model, ModelError, Output, inspect};
use serde::Deserialize;

pub struct Case {
    pub name: String,
    pub onnx: Vec<u8>,
    pub input: Vec<f32>,
    pub shape: [usize; 3],
    pub expected: Vec<Output>,
    folder: PathBuf,
}

#[derive(Deserialize)]
struct Recorded {
    shape: [usize; 3],
    outputs: Vec<RecordedOutput>,
}

#[derive(Deserialize)]
struct RecordedOutput {
    name: String,
    values: Vec<f32>,
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/models")
}

impl Case {
    pub fn fixture(name: &str) -> Self {
        Self::read(&fixtures().join(format!("{name}.onnx")))
    }

    pub fn all_in(folder: &Path) -> impl Iterator<Item = Self> + use<> {
        let files = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        paths.sort();
        paths
            .into_iter()
            .filter(|path| path.extension().is_some_and(|e| e == "onnx"))
            .map(|path| Self::read(&path))
    }

    fn read(path: &Path) -> Self {
        let recorded: Recorded =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let input = fs::read(path.with_extension("input")).unwrap();
        Self {
            name: path.file_stem().unwrap().to_str().unwrap().into(),
            onnx: fs::read(path).unwrap(),
            input: input.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            shape: recorded.shape,
            expected: recorded
                .outputs
                .into_iter()
                .map(|o| Output { name: o.name, values: o.values })
                .collect(),
            folder: path.parent().unwrap().into(),
        }
    }

    pub fn load(&self, kernels: Kernels) -> Result<Model, ModelError> {
        self.with_weights(|files| Model::load_with(kernels, &self.onnx, files, self.shape))
    }

    pub fn with_weights<T>(
        &self,
        load: impl FnOnce(&[(&str, &[u8])]) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let names = inspect(&self.onnx)?.weight_files;
        let contents: Vec<_> = names.iter().map(|name| fs::read(self.folder.join(name)).unwrap()).collect();
        let files: Vec<_> = names.iter().zip(&contents).map(|(name, bytes)| (&**name, &**bytes)).collect();
        load(&files)
    }
}

/// The largest difference in any output, relative to that output's largest value. NaN if one is NaN.
pub fn difference(found: &[Output], expected: &[Output]) -> f32 {
    let outline =
        |outputs: &[Output]| outputs.iter().map(|o| (o.name.clone(), o.values.len())).collect::<Vec<_>>();
    assert_eq!(outline(found), outline(expected));
    let differences = found.iter().zip(expected).flat_map(|(found, expected)| {
        let largest =
            expected.values.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        found.values.iter().zip(&expected.values).map(move |(a, b)| ((a - b) / largest).abs())
    });
    differences.max_by(f32::total_cmp).unwrap()
}
