//! `cxr-eval run`: images and a model to predictions.

mod images;
mod journal;
mod memory;
mod model;
pub mod recipe;
mod zips;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use cxr_imaging::{Activation, Recipe};
use cxr_run::{
    FlaggedImages, ImageRecord, ModelFiles, ParityCheck, ParityVerdict, Predictions, Records,
    ReferenceScores, RunResult, Runner, image_index, limits,
};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use self::images::{ImageFile, Images};
use self::journal::Journal;
use crate::failure::Failure;
use crate::input::read_file;
use crate::output::{self, Outputs, place, tell, write_file};
use crate::run_record::{self, SavedRun};

/// More files that were not scored than this are only counted.
const PROBLEMS_SHOWN: usize = 20;
/// A warning about images names this many of them.
const FLAGGED_SHOWN: usize = 5;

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
    #[arg(long, requires = "model", value_parser = activation_names())]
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
    /// First compare the images in this table with the author's scores, and stop if they differ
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

fn activation_names() -> impl TypedValueParser<Value = Activation> {
    PossibleValuesParser::new(["softmax", "sigmoid", "none"])
        .try_map(|name| serde_json::from_value(name.into()))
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
        let config = self.recipe.as_deref().and_then(recipe::config_beside);
        let named = [&self.model, &self.recipe, &config, &self.embeddings, &self.parity];
        let inputs = named.into_iter().flatten().chain(weights).chain([&self.images]);
        let inputs: Vec<&Path> = inputs.map(PathBuf::as_path).collect();
        Images::list(&self.images, &inputs, &output::reserve(outputs, &inputs)?)
    }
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
    partial.as_deref().map(journal::reserve).transpose()?;
    let (runner, fingerprint) = rayon::join(|| load(&files, &recipe, &images), || files.fingerprint());
    let runner = runner?;
    runner.admit(images.files.len()).map_err(Failure::refused)?;
    drop(files);

    let plan = runner.plan();
    plan.guesses.iter().for_each(|guess| tell("guess", guess));
    plan.warnings.iter().for_each(|warning| tell("warning", warning));
    let parity = args.parity.as_ref().map(|table| check_parity(table, &runner, &images)).transpose()?;
    let (parity, compared) = parity.unzip();

    let (journal, mut records) =
        Journal::open(partial.as_deref(), args.restart, &fingerprint, &runner, &images)?;
    for (id, record) in compared.unwrap_or_default() {
        journal.append(&record)?;
        records.insert(id, record);
    }
    let pending: Vec<_> = images.files.iter().filter(|file| !records.contains_key(&file.id)).collect();
    let records = work(
        &images,
        &pending,
        records,
        |id, bytes| runner.record(id, bytes),
        |record| journal.append(record),
    )?;
    let had_scores = journal.had_scores;
    drop((journal, images));

    let RunResult { tables, record: run, flagged } =
        RunResult::new(plan, &fingerprint, &records, parity.as_ref());
    list_problems(&records, args.index.is_some() && tables.scored > 0);
    // One that cannot be removed does no harm: it only resumes.
    let remove_partial =
        || partial.iter().filter(|_| args.partial.is_none()).for_each(|path| _ = fs::remove_file(path));
    if tables.scored == 0 {
        if !had_scores {
            remove_partial();
        }
        return Err(Failure::Refused(format!(
            "{}: none of its files could be scored, for the reasons above.",
            args.images.display()
        )));
    }

    let csv = if args.raw { &tables.raw } else { &tables.predictions };
    let saved =
        SavedRun { predictions_sha256: cxr_saved::sha256(csv.as_bytes()), remapped: plan.remapped, run };
    let mut outputs = Outputs::default();
    args.index.iter().try_for_each(|index| outputs.add(index, &tables.index))?;
    record.iter().try_for_each(|record| outputs.add(record, run_record::SAVED.write(&saved)))?;
    outputs.add(out, csv)?;
    outputs.finish()?;
    remove_partial();

    if record.is_none() {
        tell(
            "note",
            "No record of this run was written. For `score` to state it, give both commands --run-record FILE.",
        );
    }
    tell_warnings(&tables.warnings, &flagged);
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
fn load(files: &ModelFiles, recipe: &Recipe, images: &Images) -> Result<Runner, Failure> {
    let check =
        |bytes: &[u8]| files.takes(recipe, bytes)?.then(|| Runner::checked(files, recipe, bytes)).transpose();
    for file in &images.files {
        if let Some(runner) = images.with(file, check)?.unwrap_or(Ok(None)).map_err(Failure::refused)? {
            return Ok(runner);
        }
    }
    Runner::new(files, recipe).map_err(Failure::refused)
}

fn index_only(args: &Args, index: &Path) -> Result<(), Failure> {
    let images = args.list_images(&[index], &[])?;
    let records = work(
        &images,
        &images.files.iter().collect::<Vec<_>>(),
        Records::new(),
        ImageRecord::indexed,
        |_| Ok(()),
    )?;
    list_problems(&records, true);
    write_file(index, image_index(&records).as_bytes())
}

/// Gives the check, and the records that were made for it.
fn check_parity(path: &Path, runner: &Runner, images: &Images) -> Result<(ParityCheck, Records), Failure> {
    let name = path.display().to_string();
    let reference =
        ReferenceScores::read(&name, &read_file(path, limits::TABLE_BYTES)?).map_err(Failure::refused)?;
    let chosen =
        reference.choose(images.files.iter().map(|file| file.id.as_str())).map_err(Failure::refused)?;
    let chosen = HashSet::<&str>::from_iter(chosen);
    let files: Vec<_> = images.files.iter().filter(|file| chosen.contains(file.id.as_str())).collect();
    let records = work(images, &files, Records::new(), |id, bytes| runner.record(id, bytes), |_| Ok(()))?;
    let check = reference.compare(runner.plan(), &records).map_err(Failure::refused)?;
    match check.verdict {
        ParityVerdict::Same => tell("parity", &check.summary),
        ParityVerdict::Close => tell("warning", &check.summary),
        ParityVerdict::Different => {
            return Err(Failure::Refused(format!("{name}: {} The largest: {}", check.summary, check.worst)));
        }
    }
    Ok((check, records))
}

/// Adds the record of each file to `records`, on all workers, and hands each to `keep` as soon as it is made.
fn work(
    images: &Images,
    files: &[&ImageFile],
    records: Records,
    record: impl Fn(&str, &[u8]) -> ImageRecord + Sync,
    keep: impl Fn(&ImageRecord) -> Result<(), Failure> + Sync,
) -> Result<Records, Failure> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len}, {eta} left")
        .expect("a valid template");
    let bar = ProgressBar::new(files.len() as u64).with_style(style);
    let records = Mutex::new(records);
    let done = files.iter().par_bridge().try_for_each(|file| {
        let made = images
            .with(file, |bytes| record(&file.id, bytes))?
            .unwrap_or_else(|problem| ImageRecord::failed(&file.id, problem));
        keep(&made)?;
        bar.inc(1);
        records.lock().unwrap_or_else(PoisonError::into_inner).insert(file.id.clone(), made);
        Ok(())
    });
    bar.finish_and_clear();
    done.map(|()| records.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn tell_warnings(warnings: &[String], flagged: &[FlaggedImages]) {
    for warning in warnings {
        let ids = flagged.iter().find(|images| images.text == *warning).map_or(&[][..], |images| &images.ids);
        let named = match ids.split_at_checked(FLAGGED_SHOWN) {
            _ if ids.is_empty() => String::new(),
            Some((first, rest @ [_, ..])) => format!(" ({} and {} more)", first.join(", "), rest.len()),
            _ => format!(" ({})", ids.join(", ")),
        };
        tell("warning", &format!("{warning}{named}"));
    }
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
