//! Average precision against prevalence, a dot for each class.

use cxr_figure::{Axis, Chart, Figure, Mark, Notation, Pen, Point, Swatch};
use cxr_stats::Metric;

use super::{Series, rate, written};
use crate::present::number::counted;
use crate::results::Evaluation;

const BANDS: [&str; 3] = ["head", "medium", "tail"];

pub(super) fn figure(evaluation: &Evaluation, model: usize) -> Option<Figure> {
    let (name, classes, metric) =
        (&evaluation.models.get(model)?.name, &evaluation.cohort.classes, Metric::AveragePrecision);
    let (mut dots, mut top): (Vec<(Point, Series)>, f64) = (Vec::new(), 0.0);
    for class in 0..classes.len() {
        let series = Series { evaluation, model, class };
        if let Some(at) =
            series.value(Metric::Prevalence).filter(|&share| share > 0.0).zip(series.value(metric))
        {
            dots.insert(dots.partition_point(|(other, _)| other.0 <= at.0), (at, series));
            top = top.max(series.estimate(metric)?.upper.unwrap_or(at.1));
        }
    }
    let [(rarest, _), _, .., (commonest, _)] = dots[..] else { return None };
    let (low, high) = (rarest.0 / 1.5, (1.8 * commonest.0).min(1.0));
    let notation = if evaluation.style(metric).is_percent() { Notation::Percent } else { Notation::Number };
    let mut chart = Chart::wide(
        Axis { logarithmic: true, ..Axis::percent("Prevalence (logarithmic)", low, high) },
        Axis::new("Average precision", 0.0, (0.05 + top.max(high)).min(1.0), notation),
        if dots.len() > 20 { 420.0 } else { 300.0 },
    );
    let chance = (0..=40).map(|step| low * libm::pow(high / low, f64::from(step) / 40.0));
    chart.line(chance.map(|share| (share, share)).collect(), Pen::GUIDE);

    let mut pens = vec![Pen::nth(model); classes.len()];
    for (index, band) in BANDS.iter().enumerate() {
        for group in evaluation.groups.iter().filter(|group| group.name == *band && !group.classes.is_empty())
        {
            group.classes.iter().for_each(|&class| pens[class] = Pen::nth(index));
            chart.key(&format!("{band} classes"), Pen::nth(index), Swatch::Symbol);
        }
    }
    if chart.legend.is_empty() {
        chart.key(name, Pen::nth(model), Swatch::Symbol);
    }
    chart.key("Guessing", Pen::GUIDE, Swatch::Line);
    for &((x, _), series) in &dots {
        let estimate = series.estimate(metric)?;
        if let Some((lower, upper)) = estimate.lower.zip(estimate.upper) {
            chart.error_bar((x, lower), (x, upper), pens[series.class]);
        }
    }
    let mut names = Vec::new();
    for &(at, series) in &dots {
        chart.dot(at, pens[series.class]);
        let lines = vec![
            series.class_name().to_owned(),
            format!("AP {}", written(evaluation, metric, series.estimate(metric))),
            rate("Prevalence", at.0),
            counted(classes[series.class].positives, "positive case", "positive cases"),
        ];
        chart.hint(at, lines);
        names.push((at, series.class_name().to_owned()));
    }
    chart.marks.push(Mark::Names(names));

    let mut caption = format!(
        "Each class with its {} interval. Rare classes score lower even when ranked equally well, so judge each by its \
         height above the guessing line.{}",
        evaluation.level(),
        if dots.len() > 10 { " Dots in a crowd go unnamed." } else { "" }
    );
    if dots.len() < classes.len() {
        let absent = counted((classes.len() - dots.len()) as u32, "class", "classes");
        caption += &format!(" Not shown: {absent} without positives or without a value.");
    }
    let description = format!("Average precision of {name} against prevalence, for {} classes.", dots.len());
    Some(Figure::new("long-tail", "Average precision against prevalence", &caption, &description, chart))
}
