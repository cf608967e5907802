//! From dated cases to periods, charts and alarms.

use cxr_cohort::dated::{Dated, Day};
use cxr_cohort::{Caution, Cohort, LabelPolicy, LeftOutReason, ScoreKind};
use cxr_stats::monitoring::{Measure, RiskAdjusted, Stream, StreamClass, Watched, watch};

use super::mix::{self, Followed};
use super::periods::{self, PeriodCases};
use super::result::{Monitoring, RiskChart};
use crate::analyses::decide;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::scoring::models::{Model, gather};
use crate::scoring::scores::ClassScores;

pub(super) fn measure(
    dated: Dated,
    protocol: &Protocol,
    remarks: &mut Vec<String>,
) -> Result<Monitoring, Refusal> {
    let Dated { mut cohort, days, calendar, date_column, .. } = dated;
    let all_zero = count_all_zero(&cohort);
    let model = only_model(&mut cohort, protocol)?;
    let followed = Followed::all(&cohort, &date_column, protocol, remarks)?;
    let (run, smallest, failed_as) =
        (&model.runs[0], protocol.report.smallest_subgroup, protocol.failed_as());
    let scores: Vec<&ClassScores> = run.classes.iter().flatten().map(|own| own.counting(failed_as)).collect();
    let failed: Vec<bool> = run.failures.iter().map(Option::is_some).collect();
    let has_score = |own: &&ClassScores| {
        let mut scored = vec![true; failed.len()];
        own.gaps.iter().for_each(|&case| scored[case] = false);
        scored
    };
    let scored: Vec<Vec<bool>> = scores.iter().map(has_score).collect();
    for (truth, own) in cohort.truth.iter_mut().zip(&scores).filter(|_| failed_as == LabelPolicy::LeaveOut) {
        own.gaps.iter().for_each(|&case| truth[case] = None);
    }

    let mut places: Vec<Option<u32>> = days.iter().map(|day| day.map(|day| calendar.place(day))).collect();
    let periods = PeriodCases::all(&cohort, &places, calendar.count, smallest);
    for period in &periods {
        if !period.is_shown {
            period.cases.iter().for_each(|&case| places[case] = None);
        }
        for truth in cohort.truth.iter_mut().filter(|_| !period.shows_truth) {
            period.cases.iter().for_each(|&case| truth[case] = None);
        }
    }
    let design =
        protocol.monitor.design(&calendar, &periods.iter().map(|own| own.is_shown).collect::<Vec<_>>())?;
    let class = |at: usize| StreamClass {
        sample: scores[at].sample(&cohort.classes[at], &cohort.truth[at]),
        scored: &scored[at],
    };
    let stream = Stream {
        patients: &cohort.patients,
        periods: &places,
        period_count: calendar.count,
        failed: &failed,
        classes: (0..scores.len()).map(class).collect(),
        columns: followed.iter().map(Followed::column).collect(),
    };
    let (mixes, mut charts): (Vec<Watched>, Vec<Watched>) =
        watch(&stream, &design).into_iter().partition(|own| matches!(own.measure, Measure::Mix { .. }));
    charts.iter_mut().for_each(|own| mix::forget_small_causes(&mut own.chart, smallest));

    let mut monitoring = Monitoring::new(&calendar, &design, protocol);
    let name = protocol.report.display_name(&model.name).or((!model.named_after_file).then_some(&model.name));
    let cautions = cohort.warnings.iter().flat_map(|warning| &warning.cautions);
    let measured = periods::Measured { stream: &stream, scores: &scores, model: &model, protocol };
    monitoring = Monitoring {
        model: name.unwrap_or(&monitoring.model).to_owned(),
        patients_known: cohort.patients_known,
        undated: days.iter().filter(|day| day.is_none()).count() as u32,
        unread_images: cohort
            .ledger
            .summary
            .tables
            .iter()
            .map(|own| own.count(LeftOutReason::ImageProblem))
            .sum(),
        all_zero,
        cautions: cautions
            .filter(|own| !matches!(own, Caution::OutputsWithoutTruth { .. }))
            .cloned()
            .collect(),
        classes: cohort.classes.clone(),
        rules: scores.iter().map(|own| own.rule).collect(),
        periods: periods.iter().zip(calendar.names()).map(|(own, name)| measured.period(own, name)).collect(),
        columns: mix::columns(&followed, &mixes, &design.baseline, smallest),
        charts,
        ..monitoring
    };
    if let Some(odds_ratio) = protocol.monitor.odds_ratio {
        let cusum = (RiskAdjusted { odds_ratio }, protocol.monitor.cusum_limit);
        monitoring.risk_charts = risk_charts(&stream, &cohort.ids, &days, &monitoring, cusum)?;
    }
    Ok(monitoring)
}

/// The model with the protocol's thresholds, recalibration and combined classes applied.
fn only_model(cohort: &mut Cohort, protocol: &Protocol) -> Result<Model, Refusal> {
    if !protocol.decide.choose.is_empty()
        || protocol.decide.recalibrate.is_some()
        || protocol.comparison.ensemble
    {
        let problem = "a model is followed as it stands, so nothing is chosen or fitted here.";
        return Err(Refusal::setting(
            "decide",
            problem,
            "Score a validation set, save its protocol, and use that.",
        ));
    }
    let sets = std::mem::take(&mut cohort.predictions);
    if sets.len() > 1 {
        let problem =
            format!("the predictions hold {} models or runs, and one is followed at a time.", sets.len());
        return Err(Refusal::setting(
            "monitor",
            problem,
            "Keep one of them with a filter, or choose its score column.",
        ));
    }
    let members = decide::combined::add_classes(cohort, &protocol.decide)?;
    let mut models = gather(sets, &cohort.classes, protocol)?;
    decide::measure::decide(cohort, &members, &mut models, protocol)?;
    let mut model = models.remove(0);
    if protocol.failed_as() == LabelPolicy::Positive {
        model.runs[0].classes.iter_mut().flatten().for_each(ClassScores::flag_gaps);
    }
    Ok(model)
}

fn count_all_zero(cohort: &Cohort) -> u32 {
    let set = &cohort.predictions[0];
    if set.kind == ScoreKind::Decision || set.outputs.len() < 3 {
        return 0;
    }
    (0..cohort.ids.len()).filter(|&case| set.outputs.iter().all(|output| output.values[case] == 0.0)).count()
        as u32
}

/// Cases go by their day, and within it by their id, numbers in their numerical order.
fn risk_charts(
    stream: &Stream,
    ids: &[String],
    days: &[Option<Day>],
    monitoring: &Monitoring,
    (cusum, limit): (RiskAdjusted, f64),
) -> Result<Vec<RiskChart>, Refusal> {
    let mut order: Vec<(usize, usize)> = stream
        .periods
        .iter()
        .enumerate()
        .filter_map(|(case, period)| Some((case, (*period)? as usize)))
        .collect();
    order.sort_by_key(|&(case, _)| (days[case], ids[case].len(), &ids[case]));
    let chart = |(class, own): (usize, &StreamClass)| {
        let (risks, baseline) = (own.sample.probability?, &monitoring.baseline);
        let scored = order.iter().filter(|(case, _)| own.scored[*case]);
        let early: Vec<f64> = scored
            .clone()
            .filter(|(_, at)| baseline.is_empty() || baseline.contains(at))
            .map(|&(case, _)| risks[case])
            .collect();
        let later = scored.filter(|(_, at)| *at >= baseline.end);
        let later = later.filter_map(|&(case, at)| Some((at, (risks[case], own.sample.truth[case]?))));
        let (mut highest, mut passed_at) = (vec![None::<f64>; stream.period_count], None);
        for ((sum, (at, _)), count) in cusum.path(later.clone().map(|own| own.1)).zip(later).zip(1..) {
            highest[at] = Some(highest[at].map_or(sum, |held| held.max(sum)));
            passed_at = passed_at.or((sum > limit).then_some(count));
        }
        highest.iter().any(Option::is_some).then(|| {
            let run_length = cusum.run_length(&early, limit);
            RiskChart { class, odds_ratio: cusum.odds_ratio, limit, run_length, highest, passed_at }
        })
    };
    let charts: Vec<RiskChart> = stream.classes.iter().enumerate().filter_map(chart).collect();
    if charts.is_empty() {
        let problem = "a risk-adjusted CUSUM needs probabilities, and truth for cases after the baseline.";
        return Err(Refusal::setting("odds_ratio", problem, "Add the truth, or leave this setting out."));
    }
    Ok(charts)
}
