//! WebAssembly bindings for decoding images and running models.
//!
//! A file is given as a `Uint8Array`, a string or, in a worker, a `Blob`. Errors are thrown as `{ message }`.

#![forbid(unsafe_code)]

mod archive;
mod boundary;
mod film;
mod input;
mod model;
mod picture;
mod recipe;
mod records;
mod room;
mod runner;

use cxr_run::room as reading;
use ts_rs::{Config, TS};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    if cfg!(debug_assertions) {
        console_error_panic_hook::set_once();
    } else {
        // A panic's message can quote a file's content.
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            web_sys::console::error_1(&format!("cxr-eval stopped at {place}").into());
        }));
    }
}

/// The TypeScript declarations of the values that cross the boundary.
#[wasm_bindgen]
pub fn declarations() -> String {
    macro_rules! declare {
        ($($module:ident::{$($name:ident),*}),*) => {
            [$($(<$module::$name as TS>::decl(&Config::default())),*),*]
        };
    }
    declare![
        cxr_imaging::{
            Activation, Centring, ChannelOrder, Colour, Equalise, EqualiseAt, ExifRotation, Framing, GreyConversion, Intensity,
            Laterals, Modalities, NotedRecipe, Precision, Recipe, RecipeOutput, Resampler, Resize, Square, Standardise,
            TensorLayout, Trim, ValueRange
        },
        cxr_inference::{
            CheckObstacle, FinalActivation, InputElement, InputLayout, ModelInfo, ModelInput, ModelOutput, SelfCheck,
            UnsupportedOperator
        },
        cxr_run::{
            ArchiveEntry, FileProblem, Fingerprint, FlaggedImages, Occlusion, OutputKind, ParityCheck, ParityVerdict,
            RunAccount, RunPlan, RunResult, RunTables
        },
        film::{FilmPicture},
        picture::{Pixels},
        reading::{Answers, Arm, CaseAnswers, CaseColumns, CaseImage, CaseList, Scale, Worklist, WorklistCase},
        room::{OpenWorklist},
        records::{FileSize, RecordLine, Resumed},
        runner::{TensorPreview}
    ]
    .map(|declaration| format!("export {declaration}\n"))
    .concat()
}
