//! `cxr-eval run`: images and a model to predictions.

mod images;
mod journal;
mod model;
pub mod recipe;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use cxr_imaging::{Activation, Recipe};
use cxr_run::{
    ImageRecord, ModelFiles, ParityCheck, ParityVerdict, Predictions, Records, ReferenceScores, RunError,
    RunResult, Runner, image_index, limits,
};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use self::images::{ImageFile, Images};
use self::journal::Journal;
use crate::failure::Failure;
use crate::input::read_file;
use crate::output::{protect_inputs, tell, write_file};
use crate::run_record::{self, SavedRun};

/// More files that were not scored than this are only counted.
const PROBLEMS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The ONNX model. Without one, only the image index is written
    #[arg(long, value_name = "FILE", required_unless_present = "index", requires_all = ["recipe", "out"])]
    model: Option<PathBuf>,
    /// A folder of images, searched at every depth, or a zip archive
    #[arg(long, value_name = "DIR")]
    images: PathBuf,
    #[arg(long, value_name = "NAME|FILE", requires = "model", help = recipe::HELP)]
    recipe: Option<PathBuf>,
    /// Where to write the predictions, as CSV
    #[arg(long, value_name = "FILE", requires = "model")]
    out: Option<PathBuf>,
    /// Where to write the image index: each file's problem, pixel hash and DICOM keys
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// Where to write the model's hash, the recipe and the warnings, for `score` [default: OUT.run.json]
    #[arg(long, value_name = "FILE", requires = "model")]
    run_record: Option<PathBuf>,
    /// The name of each output, in the model's order. One left blank is passed over
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', requires = "model")]
    classes: Vec<String>,
    /// What turns outputs into probabilities [default: the recipe's, else a shown guess]
    #[arg(long, requires = "model", value_parser = PossibleValuesParser::new(["softmax", "sigmoid", "none"]).try_map(|name| serde_json::from_value::<Activation>(name.into())))]
    activation: Option<Activation>,
    /// Write the outputs before any activation
    #[arg(long, requires = "model")]
    raw: bool,
    /// The output tensor to read, for a model with several
    #[arg(long, value_name = "NAME", requires = "model")]
    output_tensor: Option<String>,
    /// Score zero-shot: the model is an image encoder, and this table holds the class embeddings
    #[arg(long, value_name = "FILE", requires = "model")]
    embeddings: Option<PathBuf>,
    /// What zero-shot cosine similarities are divided by [default: 0.07]
    #[arg(long, value_name = "T", requires = "embeddings")]
    temperature: Option<f64>,
    /// First compare a few images with this table of the author's scores, and stop if they differ
    #[arg(long, value_name = "FILE", requires = "model")]
    parity: Option<PathBuf>,
    /// Where the run is saved as it goes, and resumed from [default: OUT.partial, removed at the end]
    #[arg(long, value_name = "FILE", requires = "model")]
    partial: Option<PathBuf>,
    /// Discard the partial run instead of resuming it
    #[arg(long, requires = "model")]
    restart: bool,
    /// Images worked on at once [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,
}

impl Args {
    /// The recipe, with what the flags say about the outputs.
    fn recipe(&self, name: &Path) -> Result<Recipe, Failure> {
        let mut recipe = recipe::read(name)?;
        let output = &mut recipe.output;
        if !self.classes.is_empty() {
            output.classes = self.classes.iter().map(|class| class.trim().to_owned()).collect();
        }
        output.activation = self.activation.or(output.activation);
        output.tensor = self.output_tensor.clone().or(output.tensor.take());
        output.temperature = self.temperature.or(output.temperature);
        recipe.validate().map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(recipe)
    }

    /// Lists the images, and makes sure before any work that every output can be written and is no input.
    fn list_images(&self, outputs: &[&Path], weights: &[PathBuf]) -> Result<Images, Failure> {
        let named = [&self.model, &self.recipe, &self.embeddings, &self.parity];
        let inputs: Vec<&Path> = named.into_iter().flatten().chain(weights).map(PathBuf::as_path).collect();
        let places = outputs.iter().map(|out| place(out)).collect::<Result<Vec<_>, _>>()?;
        for (at, out) in outputs.iter().enumerate() {
            if places[..at].contains(&places[at]) {
                return Err(Failure::Usage(format!(
                    "{} is named for two outputs. Give each its own file.",
                    out.display()
                )));
            }
            protect_inputs(out, inputs.iter().chain([&self.images.as_path()]))?;
        }
        Images::list(&self.images, &inputs, &places)
    }
}

/// The real path of an output, which need not exist yet.
fn place(out: &Path) -> Result<PathBuf, Failure> {
    if out.is_dir() {
        return Err(Failure::Refused(format!("{}: this is a folder. Name a file to write.", out.display())));
    }
    let folder = out.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let in_folder = || Ok(folder.canonicalize()?.join(out.file_name().unwrap_or_default()));
    out.canonicalize().or_else(|_| in_folder()).map_err(|error| Failure::unwritable(out.display(), &error))
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let workers = rayon::ThreadPoolBuilder::new().num_threads(args.workers.map_or(0, usize::from));
    workers.build().map_err(Failure::refused)?.install(|| {
        match (&args.model, &args.recipe, &args.out, &args.index) {
            (Some(model), Some(recipe), Some(out), _) => predict(&args, model, recipe, out),
            (.., Some(index)) => index_only(&args, index),
            _ => Err(Failure::Usage("Give --model, --recipe and --out, or else --index.".into())),
        }
    })
}

fn predict(args: &Args, model: &Path, recipe: &Path, out: &Path) -> Result<(), Failure> {
    let recipe = args.recipe(recipe)?;
    let (files, weights) = model::read(model, args.embeddings.as_deref())?;
    let partial = args.partial.clone().or_else(|| journal::beside(out));
    // A record left among the images would be one of the files of the next run.
    let is_among_images = place(out)?.starts_with(args.images.canonicalize().unwrap_or(args.images.clone()));
    let usual = journal::beside(out).filter(|_| !is_among_images).map(|_| run_record::beside(out));
    let record = args.run_record.clone().or(usual);
    let outputs: Vec<&Path> = [Some(out), args.index.as_deref(), partial.as_deref(), record.as_deref()]
        .into_iter()
        .flatten()
        .collect();
    let images = args.list_images(&outputs, &weights)?;
    let (runner, fingerprint) = rayon::join(|| load(&files, &recipe, &images), || files.fingerprint());
    let runner = runner.map_err(Failure::refused)?;
    drop(files);

    let plan = runner.plan();
    plan.guesses.iter().for_each(|guess| tell("guess", guess));
    plan.warnings.iter().for_each(|warning| tell("warning", warning));
    let parity = args.parity.as_ref().map(|table| check_parity(table, &runner, &images)).transpose()?;

    let (journal, mut records) =
        Journal::open(partial.as_deref(), args.restart, &fingerprint, &runner, &images)?;
    let pending: Vec<_> = images.files.iter().filter(|file| !records.contains_key(&file.id)).collect();
    records.extend(work(
        &images,
        &pending,
        |id, bytes| runner.record(id, bytes),
        |record| journal.append(record),
    )?);
    drop(journal);

    list_problems(&records, args.index.is_some());
    let RunResult { tables, record: run } = RunResult::new(plan, &fingerprint, &records, parity.as_ref());
    args.index.iter().try_for_each(|index| write_file(index, tables.index.as_bytes()))?;
    if tables.scored > 0 {
        let csv = if args.raw { &tables.raw } else { &tables.predictions }.as_bytes();
        let saved = SavedRun { predictions_sha256: cxr_saved::sha256(csv), remapped: plan.remapped, run };
        write_file(out, csv)?;
        match &record {
            Some(path) => write_file(path, run_record::SAVED.write(&saved).as_bytes())?,
            None => tell(
                "note",
                "No record of this run was written. For `score` to state it, give both commands --run-record FILE.",
            ),
        }
    }
    if let (Some(partial), None) = (&partial, &args.partial) {
        std::fs::remove_file(partial).map_err(|error| Failure::unwritable(partial.display(), &error))?;
    }
    if tables.scored == 0 {
        return Err(Failure::Refused(format!(
            "{}: none of its files could be scored, for the reasons above.",
            args.images.display()
        )));
    }
    tables.warnings.iter().for_each(|warning| tell("warning", warning));
    if !args.raw && Predictions::new(plan, &records).saturates() {
        tell(
            "warning",
            "Several probabilities are exactly 1, so their order is lost. To keep it, write --raw and score with --scores logit.",
        );
    }
    tell("done", &format!("{} of {} files scored.", tables.scored, records.len()));
    Ok(())
}

/// Loads the model, and checks it on the first image that it takes.
fn load(files: &ModelFiles, recipe: &Recipe, images: &Images) -> Result<Runner, RunError> {
    for bytes in images.files.iter().filter_map(|file| images.read(file).ok()) {
        if files.takes(recipe, &bytes)? {
            return Runner::checked(files, recipe, &bytes);
        }
    }
    Runner::new(files, recipe)
}

fn index_only(args: &Args, index: &Path) -> Result<(), Failure> {
    let images = args.list_images(&[index], &[])?;
    let records = work(&images, &images.files.iter().collect::<Vec<_>>(), ImageRecord::indexed, |_| Ok(()))?;
    list_problems(&records, true);
    write_file(index, image_index(&records).as_bytes())
}

fn check_parity(path: &Path, runner: &Runner, images: &Images) -> Result<ParityCheck, Failure> {
    let name = path.display().to_string();
    let reference =
        ReferenceScores::read(&name, &read_file(path, limits::TABLE_BYTES)?).map_err(Failure::refused)?;
    let chosen =
        reference.choose(images.files.iter().map(|file| file.id.as_str())).map_err(Failure::refused)?;
    let files: Vec<_> = images.files.iter().filter(|file| chosen.contains(&file.id.as_str())).collect();
    let records = work(images, &files, |id, bytes| runner.record(id, bytes), |_| Ok(()))?;
    let check = reference.compare(runner.plan(), &records).map_err(Failure::refused)?;
    match check.verdict {
        ParityVerdict::Same => tell("parity", &check.summary),
        ParityVerdict::Close => tell("warning", &check.summary),
        ParityVerdict::Different => {
            return Err(Failure::Refused(format!("{name}: {} The largest: {}", check.summary, check.worst)));
        }
    }
    Ok(check)
}

/// Makes the record of each file, on all workers, and hands each to `keep` as soon as it is made.
fn work(
    images: &Images,
    files: &[&ImageFile],
    record: impl Fn(&str, &[u8]) -> ImageRecord + Sync,
    keep: impl Fn(&ImageRecord) -> Result<(), Failure> + Sync,
) -> Result<Records, Failure> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len}, {eta} left")
        .expect("a valid template");
    let bar = ProgressBar::new(files.len() as u64).with_style(style);
    let records = files.iter().par_bridge().map(|file| {
        let made = images
            .read(file)
            .map_or_else(|problem| ImageRecord::failed(&file.id, problem), |bytes| record(&file.id, &bytes));
        keep(&made)?;
        bar.inc(1);
        Ok((file.id.clone(), made))
    });
    let records = records.collect();
    bar.finish_and_clear();
    records
}

fn list_problems(records: &Records, indexed: bool) {
    let mut problems = records.values().filter_map(|record| Some((&record.id, record.problem.as_ref()?)));
    for (id, problem) in problems.by_ref().take(PROBLEMS_SHOWN) {
        tell("left out", &format!("{id}: {problem}"));
    }
    match (problems.count(), indexed) {
        (0, _) => {}
        (more, true) => tell("left out", &format!("{more} more, listed in the image index.")),
        (more, false) => tell("left out", &format!("{more} more. --index FILE lists them all.")),
    }
}
