//! `cxr-eval score`: truth and predictions to results.

mod analysis_flags;
mod decide_flags;
mod files;
mod reader_flags;
mod sample_flags;
mod site_flags;
mod tables;

use std::path::PathBuf;

use cxr_cohort::Cohort;
use cxr_evaluation::{
    CriterionCheck, Depth, Evaluation, ExportForm, MAX_EVALUATION_BYTES, Presentation, pool,
};
use cxr_stats::Verdict;

use self::analysis_flags::AnalysisFlags;
use self::decide_flags::DecideFlags;
use self::files::Files;
pub use self::tables::{Given, Tables};
use crate::failure::Failure;
use crate::format::Format;
use crate::reading_flags::{PredictionFlags, TruthFlags};
use crate::{input, output, step};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Threads that share the work; results do not depend on it [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    decide: DecideFlags,
    #[command(flatten)]
    truth: TruthFlags,
    #[command(flatten)]
    predictions: PredictionFlags,
}

/// Takes a line for the screen, with a label such as `warning`.
type Tell<'a> = &'a dyn Fn(&str, &str);

/// The terminal, or a program that calls the library.
pub struct Caller<'a> {
    pub given: &'a [Given],
    pub tell: Tell<'a>,
    /// Whether results that have no file go to standard output.
    pub prints: bool,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    evaluate(args, &Caller { given: &[], tell: &output::tell, prints: true }).map(drop)
}

/// Does all that the command does, and returns what it found.
pub fn evaluate(mut args: Args, caller: &Caller) -> Result<Evaluation, Failure> {
    let (mut files, tables, tell) = (args.files, Tables::new(caller.given), caller.tell);
    let mut protocol = input::protocol(&files.protocol)?;
    protocol.comparison.submissions |= files.open_folders(&tables)?;
    let for_one = files.take_settings_for_one(&mut args.truth.file);
    args.truth.apply(&mut protocol.reading)?;
    for (path, setting) in for_one {
        files::set_for_one(&mut protocol.reading, path, &setting)?;
    }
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
    files.protect(&tables)?;

    let (study, submissions, readings) = files.join(&tables, &protocol, tell)?;
    submissions.remarks.iter().for_each(|remark| tell("refused", remark));
    tell_findings(study.cohort(), tell);
    let workers = rayon::ThreadPoolBuilder::new().num_threads(args.workers.map_or(0, usize::from));
    let evaluate = || study.evaluate(Depth::Full);
    // Where no thread may be started, this one does the work.
    let mut evaluation = workers.build().map_or_else(|_| evaluate(), |pool| pool.install(evaluate));
    submissions.list(&mut evaluation);
    if let Some(readings) = readings {
        step::guess_lines(&readings.guesses).iter().for_each(|line| tell("guess", line));
        readings.remarks.iter().for_each(|remark| tell("ledger", remark));
        readings.compare(&study, &mut evaluation);
    }
    if let Some(path) = &files.readers.agreement {
        let bytes = tables.read(path, MAX_EVALUATION_BYTES)?;
        evaluation.add_agreement(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes))?;
    }
    let shown = evaluation.present();
    shown.warnings.iter().for_each(|warning| tell(output::label_of(warning), &warning.text));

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
        summary.remarks.iter().for_each(|remark| tell("site", remark));
        summary.files.iter().try_for_each(|file| outputs.add(path, &file.text))?;
    }
    if caller.prints || files.out.is_some() {
        outputs.add_or_print(files.out.as_deref(), &args.format.of_evaluation(&evaluation))?;
    }
    outputs.finish()?;
    check(protocol.check, evaluation.models.iter().map(|model| model.name.as_str()), &shown, tell)?;
    Ok(evaluation)
}

/// What may name files and patients, and so is for the screen only.
fn tell_findings(cohort: &Cohort, tell: Tell) {
    const MOST_IDS: usize = 20;
    step::guess_lines(&cohort.guesses).iter().for_each(|line| tell("guess", line));
    for (file, table) in cohort.ledger.files.iter().zip(&cohort.ledger.summary.tables) {
        for reason in &table.left_out {
            tell(
                "ledger",
                &format!("{file}: {} of {} rows left out: {}", reason.count, table.total, reason.text),
            );
        }
    }
    for filter in &cohort.ledger.summary.filters {
        let rule =
            filter.column.as_ref().map_or("the split".into(), |column| format!("the filter on {column}"));
        let (cases, positive) = (filter.cases, filter.positive_cases);
        tell("ledger", &format!("cases removed by {rule}: {cases}, {positive} of them positive"));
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
        tell("leakage", &format!("{what}: {}{more}", ids[..ids.len().min(MOST_IDS)].join(", ")));
    }
}

fn check<'a>(
    check: CriterionCheck,
    names: impl Iterator<Item = &'a str>,
    shown: &Presentation,
    tell: Tell,
) -> Result<(), Failure> {
    if check == CriterionCheck::Off {
        return Ok(());
    }
    let mut unmet = 0;
    for (name, model) in names.zip(&shown.models) {
        for line in &model.verdicts {
            tell("criterion", &format!("{name}: {}", line.sentence));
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
