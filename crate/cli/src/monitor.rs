//! `cxr-eval monitor`: a model's exports to control charts and alarms.

use std::path::PathBuf;

use cxr_cohort::dated::{DateOrder, Period, Repeats};
use cxr_evaluation::monitor::MonitorPlan;
use cxr_evaluation::{Protocol, Slot, Step, SubgroupPlan};
use cxr_stats::monitoring::Limits;

use crate::failure::Failure;
use crate::flag_values::{named_numbers, set, set_list, threshold, word};
use crate::reading_flags::{PredictionFlags, TruthFlags};
use crate::step::{Paths, StepFlags};

#[derive(clap::Args)]
pub struct Args {
    /// A table of scores with dates, several exports, or a folder of them
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    predictions: Vec<PathBuf>,
    /// Labels for all cases or some: a table, several, or a folder of them
    #[arg(long, value_name = "FILE", num_args = 1..)]
    truth: Vec<PathBuf>,
    /// The index that `run` wrote, whose months, scanners and views come from DICOM headers
    #[arg(long, value_name = "FILE")]
    image_index: Option<PathBuf>,
    /// Write the results here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// End with status 3 if there is an alarm
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    step: StepFlags,
    #[command(flatten)]
    plan: PlanFlags,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    truth_flags: TruthFlags,
    #[command(flatten)]
    prediction_flags: PredictionFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Periods and alarms")]
struct PlanFlags {
    /// The column with each study's date
    #[arg(long, value_name = "C")]
    date_column: Option<String>,
    /// The order in dates such as 03/04/26, if the column does not settle it
    #[arg(long, value_name = "day-first|month-first|year-first", value_parser = word::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// Leave out cases whose date is blank or cannot be read, instead of refusing
    #[arg(long)]
    skip_undated: bool,
    /// Where two exports differ about one id: keep the first or last by file name, or count both
    #[arg(long, value_name = "first|last|separate", value_parser = word::<Repeats>)]
    repeats: Option<Repeats>,
    /// The length of a period [default: month]
    #[arg(long, value_name = "week|month|quarter", value_parser = word::<Period>)]
    period: Option<Period>,
    /// The date or period at which the baseline starts
    #[arg(long, value_name = "DATE")]
    baseline_from: Option<String>,
    /// The date or period with which it ends [default: after 12 weeks, 6 months or 4 quarters]
    #[arg(long, value_name = "DATE")]
    baseline_until: Option<String>,
    /// The chance of any false alarm in two years [default: 0.05]
    #[arg(long, value_name = "P")]
    false_alarm: Option<f64>,
    /// Textbook limits in place of the adjusted ones
    #[arg(long, value_name = "adjusted|three-sigma|laney", value_parser = word::<Limits>)]
    limits: Option<Limits>,
    /// Let --check heed only an alarm that stands in the latest period
    #[arg(long)]
    latest_only: bool,
    /// With truth, add a risk-adjusted CUSUM for odds that are this multiple of the model's
    #[arg(long, value_name = "R")]
    odds_ratio: Option<f64>,
    /// Where that CUSUM raises an alarm [default: 4.5]
    #[arg(long, value_name = "H")]
    cusum_limit: Option<f64>,
    /// For a table of counts: the column of events
    #[arg(long, value_name = "C")]
    events_column: Option<String>,
    /// For a table of counts: the column of cases
    #[arg(long, value_name = "C")]
    cases_column: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Calls and groups")]
struct CaseFlags {
    /// Scores from here up are flagged: for all classes, or for one; repeat for more
    #[arg(long, value_name = "[CLASS=]X", value_parser = threshold, allow_negative_numbers = true)]
    threshold: Vec<(Option<String>, f64)>,
    /// Follow this column too, besides scanner, site, view, version, age and sex; repeat for more
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// The same for a column of numbers, with the values at which a new band starts
    #[arg(long, value_name = "COLUMN=X,Y,...", value_parser = named_numbers)]
    bands: Vec<(String, Vec<f64>)>,
    /// The fewest patients whose figures are shown [default: 10]
    #[arg(long, value_name = "N")]
    smallest_subgroup: Option<u32>,
}

impl PlanFlags {
    fn apply(self, plan: &mut MonitorPlan) {
        set(&mut plan.date_column, self.date_column);
        set(&mut plan.date_order, self.date_order);
        plan.skip_undated |= self.skip_undated;
        set(&mut plan.repeats, self.repeats);
        set(&mut plan.period, self.period);
        set(&mut plan.baseline_from, self.baseline_from);
        set(&mut plan.baseline_until, self.baseline_until);
        set(&mut plan.false_alarm, self.false_alarm);
        set(&mut plan.limits, self.limits);
        plan.latest_only |= self.latest_only;
        set(&mut plan.odds_ratio, self.odds_ratio);
        set(&mut plan.cusum_limit, self.cusum_limit);
        set(&mut plan.events_column, self.events_column);
        set(&mut plan.cases_column, self.cases_column);
    }
}

impl CaseFlags {
    fn apply(self, protocol: &mut Protocol) {
        for (class, value) in self.threshold {
            match class {
                Some(class) => drop(protocol.decisions.class_thresholds.insert(class, value)),
                None => protocol.decisions.threshold = Some(value),
            }
        }
        for (column, bands) in self.by.into_iter().map(|column| (column, Vec::new())).chain(self.bands) {
            match protocol.subgroups.iter_mut().find(|plan| plan.column == column) {
                Some(plan) => set_list(&mut plan.bands, bands),
                None => protocol.subgroups.push(SubgroupPlan { column, bands }),
            }
        }
        set(&mut protocol.report.smallest_subgroup, self.smallest_subgroup);
    }
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let mut protocol = args.step.protocol()?;
    args.plan.apply(&mut protocol.monitor);
    args.cases.apply(&mut protocol);
    args.truth_flags.apply(&mut protocol.reading)?;
    args.prediction_flags.apply(&mut protocol.reading);
    let slots = [
        (Slot::Predictions, &args.predictions[..]),
        (Slot::Truth, &args.truth),
        (Slot::ImageIndex, args.image_index.as_slice()),
    ];
    let inputs =
        slots.into_iter().flat_map(|(slot, paths)| paths.iter().map(move |path| (slot, path.as_path())));
    let paths = Paths { inputs: inputs.collect(), made: Vec::new(), out: args.out.as_deref() };
    let alarm = args.step.run(Step::Monitor, &protocol, paths)?;
    alarm.filter(|_| args.check).map_or(Ok(()), |alarm| Err(Failure::Criterion(alarm)))
}
