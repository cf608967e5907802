//! The table of thresholds: what each would find, clear and flag.

use cxr_cohort::{Cohort, spreadsheet_safe};
use cxr_stats::sampling::Design;
use cxr_stats::two_by_two_weighted;

use crate::protocol::Protocol;
use crate::scoring::measurement::labels;
use crate::scoring::models::Model;
use crate::scoring::scores::calls;

const HEADER: &str = "model,class,threshold,tp,fp,tn,fn,sensitivity,sensitivity_lower,sensitivity_upper,specificity,\
    specificity_lower,specificity_upper,ppv,npv,positive_likelihood_ratio,negative_likelihood_ratio,flagged_share\n";

/// The most thresholds taken from the scores of each side.
const MOST_OF_A_SIDE: usize = 100;

/// As CSV. A model with several runs gives its first. With weights, the four counts are of the cases read.
pub(crate) fn thresholds(
    cohort: &Cohort,
    design: Option<&Design>,
    models: &[Model],
    protocol: &Protocol,
) -> String {
    let mut sheet = csv::Writer::from_writer(HEADER.as_bytes().to_vec());
    for (model, class) in
        models.iter().flat_map(|model| (0..cohort.classes.len()).map(move |class| (model, class)))
    {
        let Some(scores) = model.runs[0].classes[class].as_ref().filter(|own| own.rank().is_some()) else {
            continue;
        };
        let (truth, values) = (
            labels(cohort, &model.runs[0], class, protocol.failed_as()),
            scores.for_cutting(protocol.failed_as()),
        );
        let of_side = |side: bool| {
            let own = distinct(
                (0..truth.len()).filter(|&case| truth[case] == Some(side)).map(|case| values[case]).collect(),
            );
            let step = own.len().div_ceil(MOST_OF_A_SIDE).max(1);
            own.into_iter().step_by(step)
        };
        for threshold in distinct(of_side(true).chain(of_side(false)).collect()) {
            let table = two_by_two_weighted(
                &truth,
                &calls(&values, threshold),
                &cohort.patients,
                protocol.statistics.level,
                design,
            );
            let read = [table.tn, table.fp, table.fn_, table.tp].map(f64::from);
            let [tn, fp, missed, tp] = table.population.unwrap_or(read);
            let (positives, negatives) = (tp + missed, tn + fp);
            let rates = [&table.sensitivity, &table.specificity]
                .into_iter()
                .flat_map(|rate| [rate.value, rate.lower, rate.upper]);
            let ratios = [
                tp * negatives / (fp * positives),
                missed * negatives / (tn * positives),
                (tp + fp) / (positives + negatives),
            ];
            let numbers = [threshold, read[3], read[1], read[0], read[2]]
                .map(Some)
                .into_iter()
                .chain(rates)
                .chain([table.ppv.value, table.npv.value])
                .chain(ratios.map(Some));
            let numbers = numbers.map(|number| {
                number.filter(|value| value.is_finite()).map(|value| value.to_string()).unwrap_or_default()
            });
            let shown = protocol.report.display_name(&model.name).unwrap_or(&model.name);
            let names = [shown, &cohort.classes[class]].map(|name| spreadsheet_safe(name).into_owned());
            sheet.write_record(names.into_iter().chain(numbers)).expect("memory takes any write");
        }
    }
    String::from_utf8(sheet.into_inner().expect("memory takes any write")).expect("every cell was text")
}

fn distinct(mut values: Vec<f64>) -> Vec<f64> {
    values.retain(|value| value.is_finite());
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values
}
