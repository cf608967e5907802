//! `cxr-eval score`: truth and predictions to results.

mod analysis_flags;
mod decide_flags;
mod reader_flags;
mod sample_flags;
mod site_flags;

use std::path::{Path, PathBuf};

use cxr_cohort::{Cohort, Inputs, PredictionSource, ScoreKind, Source};
use cxr_evaluation::readers::Readings;
use cxr_evaluation::{
    CriterionCheck, Depth, ExportForm, MAX_EVALUATION_BYTES, Presentation, Protocol, Study, pool,
};
use cxr_stats::Verdict;

use self::analysis_flags::AnalysisFlags;
use self::decide_flags::DecideFlags;
use self::reader_flags::ReaderFlags;
use self::sample_flags::SampleFlags;
use self::site_flags::SiteFlags;
use crate::failure::Failure;
use crate::format::Format;
use crate::reading_flags::{PredictionFlags, TruthFlags};
use crate::run_record::{self, SavedRun};
use crate::{input, output, step};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    decide: DecideFlags,
    #[command(flatten)]
    truth: TruthFlags,
    #[command(flatten)]
    predictions: PredictionFlags,
}

#[derive(clap::Args)]
struct Files {
    /// The table of labels, or a folder of images with one folder for each class
    #[arg(long, value_name = "FILE")]
    truth: PathBuf,
    /// One table of scores or more
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    predictions: Vec<PathBuf>,
    /// clinical, covid-xray-pilot, covid-net-cxr-2, cxr-lt-2026 or a saved protocol; flags change it
    #[arg(long, value_name = "NAME|FILE", default_value = "clinical")]
    protocol: PathBuf,
    /// The training list, to check for overlap and to find head, medium and tail classes
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// The image index that `run --index` wrote: DICOM keys, patients, subgroups and pixel hashes
    #[arg(long, value_name = "FILE")]
    image_index: Option<PathBuf>,
    /// The record that `run` wrote, for the report to state [default: PREDICTIONS.run.json, if it is there]
    #[arg(long, value_name = "FILE")]
    run_record: Option<PathBuf>,
    /// Write the results here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the paired differences between models, as CSV
    #[arg(long, value_name = "FILE")]
    comparisons: Option<PathBuf>,
    /// Write every row that was left out, as CSV; it holds ids
    #[arg(long, value_name = "FILE")]
    left_out: Option<PathBuf>,
    /// Write what each threshold would find, clear and flag, as CSV
    #[arg(long, value_name = "FILE")]
    thresholds: Option<PathBuf>,
    /// Write the protocol with all flags applied, and with what it chose or fitted locked in as numbers
    #[arg(long, value_name = "FILE")]
    save_protocol: Option<PathBuf>,
    #[command(flatten)]
    sample: SampleFlags,
    #[command(flatten)]
    readers: ReaderFlags,
    #[command(flatten)]
    site: SiteFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let files = args.files;
    let mut protocol = input::protocol(&files.protocol)?;
    args.truth.apply(&mut protocol.reading)?;
    args.predictions.apply(&mut protocol.reading);
    args.analysis.apply(&mut protocol);
    args.decide.apply(&mut protocol);
    files.sample.apply(&mut protocol);
    files.readers.apply(&mut protocol);
    files.site.apply(&mut protocol);
    args.format.check(files.out.as_deref())?;
    protocol.validate().map_err(|refusal| Failure::Usage(refusal.to_string()))?;
    if protocol.check != CriterionCheck::Off && protocol.criteria.is_empty() {
        return Err(Failure::Usage(
            "--check has no criterion to judge. Add one, such as --criterion 'sensitivity>=0.95'.".into(),
        ));
    }
    files.protect()?;

    let (study, readings) = files.join(&protocol)?;
    tell_findings(study.cohort());
    let mut evaluation = study.evaluate(Depth::Full);
    if let Some(readings) = readings {
        step::tell_guesses(&readings.guesses);
        readings.remarks.iter().for_each(|remark| output::tell("ledger", remark));
        readings.compare(&study, &mut evaluation);
    }
    if let Some(path) = &files.readers.agreement {
        let bytes = input::read_file(path, MAX_EVALUATION_BYTES)?;
        evaluation.add_agreement(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes))?;
    }
    let shown = evaluation.present();
    shown.warnings.iter().for_each(output::tell_warning);

    let mut outputs = output::Outputs::default();
    let mut write = |path: &Option<PathBuf>, text: &dyn Fn() -> String| {
        path.iter().try_for_each(|path| outputs.add(path, text()))
    };
    write(&files.comparisons, &|| evaluation.export(ExportForm::ComparisonsCsv))?;
    write(&files.left_out, &|| study.cohort().ledger.left_out_csv())?;
    write(&files.save_protocol, &|| study.locked_protocol().to_json())?;
    write(&files.thresholds, &|| study.threshold_table())?;
    if let Some(path) = &files.site.site_summary {
        let summary = pool::site_summary(&evaluation, &protocol.pool)?;
        summary.remarks.iter().for_each(|remark| output::tell("site", remark));
        summary.files.iter().try_for_each(|file| outputs.add(path, &file.text))?;
    }
    outputs.add_or_print(files.out.as_deref(), &args.format.of_evaluation(&evaluation))?;
    outputs.finish()?;
    check(protocol.check, evaluation.models.iter().map(|model| model.name.as_str()), &shown)
}

impl Files {
    fn protect(&self) -> Result<(), Failure> {
        let records = self.run_records();
        let inputs = [&self.truth, &self.protocol]
            .into_iter()
            .chain(&self.predictions)
            .chain(&self.train)
            .chain(&self.image_index)
            .chain(&self.sample.sample)
            .chain(&self.readers.readings)
            .chain(&self.readers.agreement)
            .chain(&records);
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

    fn join(&self, protocol: &Protocol) -> Result<(Study, Option<Readings>), Failure> {
        let truth = input::truth(&self.truth)?;
        let table = |path: &Path| if path == self.truth { Ok(truth.clone()) } else { input::table(path) };
        let predictions: Vec<Source> =
            self.predictions.iter().map(|path| table(path)).collect::<Result<_, _>>()?;
        let training = self.train.as_deref().map(input::truth).transpose()?;
        let image_index = self.image_index.as_deref().map(input::table).transpose()?;
        let runs = self.runs(&predictions)?;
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
        let study = match &self.sample.sample {
            Some(sample) => Study::of_sample(&inputs, &input::table(sample)?, protocol, run)?,
            None => Study::new(&inputs, protocol, run)?,
        };
        let readings: Vec<Source> =
            self.readers.readings.iter().map(|path| table(path)).collect::<Result<_, _>>()?;
        let readings =
            (!readings.is_empty()).then(|| Readings::join(&study, &truth, &Vec::from_iter(&readings)));
        Ok((study, readings.transpose()?))
    }

    fn run_records(&self) -> Vec<PathBuf> {
        let usual =
            self.predictions.iter().map(|path| run_record::beside(path)).filter(|path| path.is_file());
        self.run_record.clone().map_or_else(|| usual.collect(), |named| vec![named])
    }

    /// The record of each prediction file that has one.
    fn runs(&self, predictions: &[Source]) -> Result<Vec<Option<SavedRun>>, Failure> {
        let mut runs: Vec<_> = predictions.iter().map(|_| None).collect();
        let paths = self.run_records();
        for path in &paths {
            let saved = run_record::read(path)?;
            let warn = |text: &str| output::tell("warning", &format!("{}: {text}", path.display()));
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

/// What may name files and patients, and so is for the screen only.
fn tell_findings(cohort: &Cohort) {
    const MOST_IDS: usize = 20;
    step::tell_guesses(&cohort.guesses);
    for (file, table) in cohort.ledger.files.iter().zip(&cohort.ledger.summary.tables) {
        for reason in &table.left_out {
            output::tell(
                "ledger",
                &format!("{file}: {} of {} rows left out: {}", reason.count, table.total, reason.text),
            );
        }
    }
    for filter in &cohort.ledger.summary.filters {
        let rule =
            filter.column.as_ref().map_or("the split".into(), |column| format!("the filter on {column}"));
        let (cases, positive) = (filter.cases, filter.positive_cases);
        output::tell("ledger", &format!("cases removed by {rule}: {cases}, {positive} of them positive"));
    }
    let leaked = &cohort.leaked_ids;
    let duplicates: Vec<String> = leaked.duplicate_images.iter().map(|same| same.join(" = ")).collect();
    let lists = [
        ("patients also in training", &leaked.patients),
        ("files also in training", &leaked.files),
        ("the same pixels", &duplicates),
    ];
    for (what, ids) in lists.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        let more =
            if ids.len() > MOST_IDS { format!(" and {} more", ids.len() - MOST_IDS) } else { String::new() };
        output::tell("leakage", &format!("{what}: {}{more}", ids[..ids.len().min(MOST_IDS)].join(", ")));
    }
}

fn check<'a>(
    check: CriterionCheck,
    names: impl Iterator<Item = &'a str>,
    shown: &Presentation,
) -> Result<(), Failure> {
    if check == CriterionCheck::Off {
        return Ok(());
    }
    let mut unmet = 0;
    for (name, model) in names.zip(&shown.models) {
        for line in &model.verdicts {
            output::tell("criterion", &format!("{name}: {}", line.sentence));
            let verdict = if check == CriterionCheck::Interval { line.on_interval } else { line.on_estimate };
            unmet += usize::from(verdict != Verdict::Met);
        }
    }
    match unmet {
        0 => Ok(()),
        1 => Err(Failure::Criterion("1 criterion is not met.".into())),
        _ => Err(Failure::Criterion(format!("{unmet} criteria are not met."))),
    }
}
