//! The files that `score` names, and the study that they make.

use std::path::{Path, PathBuf};

use cxr_cohort::{Inputs, PredictionSource, Reading, ScoreKind, Source};
use cxr_evaluation::comparison::Submissions;
use cxr_evaluation::readers::Readings;
use cxr_evaluation::{Protocol, Study};

use super::Tell;
use super::reader_flags::ReaderFlags;
use super::sample_flags::SampleFlags;
use super::site_flags::SiteFlags;
use super::tables::{Tables, submissions_in};
use crate::failure::Failure;
use crate::output;
use crate::run_record::{self, SavedRun};

#[derive(clap::Args)]
pub(super) struct Files {
    /// The table of labels, or a folder of images with one folder for each class
    #[arg(long, value_name = "FILE")]
    pub truth: PathBuf,
    /// One table of scores or more, or a folder of submissions
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    pub predictions: Vec<PathBuf>,
    /// clinical, covid-xray-pilot, covid-net-cxr-2, cxr-lt-2026 or a saved protocol; flags change it
    #[arg(long, value_name = "NAME|FILE", default_value = "clinical")]
    pub protocol: PathBuf,
    /// The training list, to check for overlap and to find head, medium and tail classes
    #[arg(long, value_name = "FILE")]
    pub train: Option<PathBuf>,
    /// The image index that `run --index` wrote: DICOM keys, patients, subgroups and pixel hashes
    #[arg(long, value_name = "FILE")]
    pub image_index: Option<PathBuf>,
    /// The record that `run` wrote, for the report to state [default: PREDICTIONS.run.json, if it is there]
    #[arg(long, value_name = "FILE")]
    pub run_record: Option<PathBuf>,
    /// Write the results here instead of to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Write the paired differences between models, as CSV
    #[arg(long, value_name = "FILE")]
    pub comparisons: Option<PathBuf>,
    /// Write every row that was left out, as CSV; it holds ids
    #[arg(long, value_name = "FILE")]
    pub left_out: Option<PathBuf>,
    /// Write what each threshold would find, clear and flag, as CSV
    #[arg(long, value_name = "FILE")]
    pub thresholds: Option<PathBuf>,
    /// Write the protocol with all flags applied, and with what it chose or fitted locked in as numbers
    #[arg(long, value_name = "FILE")]
    pub save_protocol: Option<PathBuf>,
    #[command(flatten)]
    pub sample: SampleFlags,
    #[command(flatten)]
    pub readers: ReaderFlags,
    #[command(flatten)]
    pub site: SiteFlags,
}

impl Files {
    /// Puts each folder's submissions in its place among the predictions, and says whether there was one.
    pub fn open_folders(&mut self, tables: &Tables) -> Result<bool, Failure> {
        let named = std::mem::take(&mut self.predictions);
        let (others, mut files) = (Vec::from_iter(self.inputs().map(PathBuf::as_path)), Vec::new());
        for path in &named {
            files.extend(if tables.is_folder(path) {
                submissions_in(path, &others)?
            } else {
                vec![path.clone()]
            });
        }
        self.predictions = files;
        Ok(named.iter().any(|path| tables.is_folder(path)))
    }

    /// Takes out the `--file` settings that tell a file from others of its name by its folder, each with that file.
    pub fn take_settings_for_one(&self, settings: &mut Vec<String>) -> Vec<(&Path, String)> {
        let mut taken = Vec::new();
        settings.retain(|setting| {
            let named =
                setting.match_indices(':').map(|(at, _)| Path::new(setting[..at].trim_start_matches("./")));
            let is_meant = |path: &&PathBuf| named.clone().any(|name| path.ends_with(name));
            let meant: Vec<&PathBuf> = self.inputs().filter(is_meant).collect();
            let is_namesake =
                |path: &&PathBuf| meant.first().is_some_and(|own| own.file_name() == path.file_name());
            let is_for_all = self.inputs().filter(is_namesake).count() == meant.len();
            taken.extend(meant.iter().filter(|_| !is_for_all).map(|path| (path.as_path(), setting.clone())));
            is_for_all
        });
        taken
    }

    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.truth, &self.protocol]
            .into_iter()
            .chain(&self.predictions)
            .chain(&self.train)
            .chain(&self.image_index)
            .chain(&self.sample.sample)
            .chain(&self.readers.readings)
            .chain(&self.readers.agreement)
    }

    pub fn protect(&self, tables: &Tables) -> Result<(), Failure> {
        let records = self.run_records();
        let inputs = self.inputs().chain(&records).filter(|path| tables.in_memory(path).is_none());
        let named = [
            &self.out,
            &self.comparisons,
            &self.left_out,
            &self.thresholds,
            &self.save_protocol,
            &self.site.site_summary,
        ];
        let outputs: Vec<&Path> = named.into_iter().flatten().map(PathBuf::as_path).collect();
        output::reserve(&outputs, &Vec::from_iter(inputs.map(PathBuf::as_path)))?;
        if self.out.is_none() { output::reserve_standard_output(&outputs) } else { Ok(()) }
    }

    pub fn join(
        &self,
        tables: &Tables,
        protocol: &Protocol,
        tell: Tell,
    ) -> Result<(Study, Submissions, Option<Readings>), Failure> {
        let truth = tables.truth(&self.truth)?;
        let table = |path: &Path| if path == self.truth { Ok(truth.clone()) } else { tables.table(path) };
        let (mut predictions, mut unread) = (Vec::new(), Vec::new());
        let are_submissions = protocol.comparison.submissions;
        for (path, label) in self.predictions.iter().zip(tables.labels(&self.predictions)) {
            match (if are_submissions { tables.submission(path)? } else { Ok(table(path)?) }, label) {
                (Ok(source), Some(label)) => predictions.push(source.labelled(label)),
                (Ok(source), None) => predictions.push(source),
                (Err(error), _) => unread.push(error),
            }
        }
        let training = self.train.as_deref().map(|path| tables.truth(path)).transpose()?;
        let image_index = self.image_index.as_deref().map(|path| tables.table(path)).transpose()?;
        let runs = self.runs(&predictions, are_submissions, tell)?;
        let stated = |run: &Option<SavedRun>| {
            let is_remapped = run.as_ref().is_some_and(|run| run.remapped);
            (is_remapped && protocol.reading.scores.is_none()).then_some((ScoreKind::Score, false))
        };
        let sources = predictions
            .iter()
            .zip(&runs)
            .map(|(source, run)| PredictionSource { source, stated: stated(run) });
        let inputs = Inputs {
            truth: &truth,
            predictions: sources.collect(),
            training: training.as_ref(),
            image_index: image_index.as_ref(),
        };
        // An evaluation has room for one account of a run, which must not be taken for that of another.
        let run =
            <[_; 1]>::try_from(Vec::from_iter(runs.into_iter().flatten())).ok().map(|[saved]| saved.run);
        let run = run.filter(|_| !are_submissions);
        let sample = self.sample.sample.as_deref().map(|path| tables.table(path)).transpose()?;
        let (study, submissions) =
            Submissions::join(&inputs, unread, protocol, &|inputs, protocol| match &sample {
                Some(sample) => Study::of_sample(inputs, sample, protocol, run.clone()),
                None => Study::new(inputs, protocol, run.clone()),
            })?;
        let readings: Vec<Source> =
            self.readers.readings.iter().map(|path| table(path)).collect::<Result<_, _>>()?;
        let readings =
            (!readings.is_empty()).then(|| Readings::join(&study, &truth, &Vec::from_iter(&readings)));
        Ok((study, submissions, readings.transpose()?))
    }

    fn run_records(&self) -> Vec<PathBuf> {
        let usual =
            self.predictions.iter().map(|path| run_record::beside(path)).filter(|path| path.is_file());
        self.run_record.clone().map_or_else(|| usual.collect(), |named| vec![named])
    }

    /// The record of each prediction file that has one.
    fn runs(
        &self,
        predictions: &[Source],
        are_submissions: bool,
        tell: Tell,
    ) -> Result<Vec<Option<SavedRun>>, Failure> {
        let mut runs: Vec<_> = predictions.iter().map(|_| None).collect();
        let paths = self.run_records();
        for path in &paths {
            let saved = match run_record::read(path) {
                Err(failure) if are_submissions => {
                    tell("warning", &format!("{failure} It is passed over."));
                    continue;
                }
                saved => saved?,
            };
            let warn = |text: &str| tell("warning", &format!("{}: {text}", path.display()));
            let is_its =
                |&at: &usize| runs[at].is_none() && predictions[at].sha256() == saved.predictions_sha256;
            let Some(at) = (0..runs.len()).find(is_its) else {
                warn("it is passed over, as the predictions are not those that this run wrote.");
                continue;
            };
            saved.run.warnings.iter().filter(|_| paths.len() > 1).for_each(|warning| warn(warning));
            runs[at] = Some(saved);
        }
        Ok(runs)
    }
}

/// A reading keeps a file's choices under its name, unless it has them under its whole path.
pub(super) fn set_for_one(reading: &mut Reading, path: &Path, setting: &str) -> Result<(), Failure> {
    let [name, path] = [path.file_name().unwrap_or_default(), path.as_os_str()]
        .map(|own| own.to_string_lossy().into_owned());
    let so_far = reading.files.get(&path).or(reading.files.get(&name)).cloned().unwrap_or_default();
    let alone = Reading { files: [(name, so_far)].into(), ..Reading::default() };
    let changed = alone.with_file_setting(setting).map_err(|error| Failure::Usage(error.to_string()))?;
    reading.files.extend(changed.files.into_values().map(|own| (path.clone(), own)));
    Ok(())
}
