//! The ROC and precision-recall curves, for every model. A yes/no file is a point.

use cxr_figure::{Axis, Chart, Figure, LegendEntry, LiveKind, Mark, Pen, Point, Style, Swatch};
use cxr_stats::Metric;

use super::{Series, percent, rate, runs_caveat, written};
use crate::present::number::threshold;

/// The length to which `cxr_stats` thins a curve. A shorter one has every corner.
const THINNED_POINTS: usize = 120;

/// A point, with the threshold that leads there.
type Place = (Point, Option<f64>);

pub(super) fn roc(focused: Series) -> Option<Figure> {
    let x =
        Axis { brief: "1 − specificity", ..Axis::percent("False alarms (1 − specificity)", 0.0, 1.0) };
    let mut chart = Chart::new(x, Axis::percent("Sensitivity", 0.0, 1.0));
    chart.line(vec![(0.0, 0.0), (1.0, 1.0)], Pen::GUIDE);
    let caption = "Every threshold's trade between finding positives and raising false alarms; nearer the top left \
        is better. A symbol marks the decisions in force.";
    figure(LiveKind::Roc, ["ROC curve", caption], chart, focused)
}

pub(super) fn precision_recall(focused: Series) -> Option<Figure> {
    let prevalence = focused.value(Metric::Prevalence)?;
    let mut chart = Chart::new(
        Axis { brief: "Sensitivity", ..Axis::percent("Sensitivity (recall)", 0.0, 1.0) },
        Axis { brief: "PPV", ..Axis::percent("PPV (precision)", 0.0, 1.0) },
    );
    chart.rule_y(prevalence, Pen::GUIDE);
    let caption = format!(
        "How often a positive call is right as more positives are found; higher is better. Guessing scores the \
         prevalence, here {}.",
        percent(prevalence)
    );
    figure(LiveKind::PrecisionRecall, ["Precision-recall curve", &caption], chart, focused)
}

fn curve(is_roc: bool, series: Series) -> Vec<Place> {
    let curves = &series.detail().curves;
    if is_roc {
        curves.roc.iter().map(|at| ((1.0 - at.specificity, at.sensitivity), at.threshold)).collect()
    } else {
        curves.precision_recall.iter().map(|at| ((at.recall, at.precision), at.threshold)).collect()
    }
}

fn operating_point(is_roc: bool, series: Series) -> Option<Point> {
    let found = series.value(Metric::Sensitivity)?;
    Some(if is_roc {
        (1.0 - series.value(Metric::Specificity)?, found)
    } else {
        (found, series.value(Metric::Ppv)?)
    })
}

/// Precision falls in steps, whose area is AP. But thinning keeps the points that straight lines should join, and
/// steps between those would lie too low.
fn corners(is_roc: bool, curve: &[Place]) -> Vec<Point> {
    let mut corners: Vec<Point> = Vec::new();
    for &(at, _) in curve {
        if let Some(&(x, _)) = corners.last().filter(|_| !is_roc && curve.len() < THINNED_POINTS) {
            corners.push((x, at.1));
        }
        corners.push(at);
    }
    corners
}

fn hint(is_roc: bool, chart: &mut Chart, heading: String, ((x, y), cut): Place) {
    let mut lines = vec![heading];
    lines.extend(cut.map(|cut| format!("Threshold {}", threshold(cut))));
    lines.push(rate("Sensitivity", if is_roc { y } else { x }));
    lines.push(if is_roc { rate("Specificity", 1.0 - x) } else { rate("PPV", y) });
    chart.hint((x, y), lines);
}

fn figure(kind: LiveKind, [title, caption]: [&str; 2], mut chart: Chart, focused: Series) -> Option<Figure> {
    let is_roc = kind == LiveKind::Roc;
    let (name, metric, label) = if is_roc {
        ("roc", Metric::Auroc, "AUROC")
    } else {
        ("precision-recall", Metric::AveragePrecision, "AP")
    };
    let mut description = format!("{title} for {}.", focused.class_name());
    let mut on_top = Vec::new();
    for series in focused.all() {
        let (curve, point, pen) = (curve(is_roc, series), operating_point(is_roc, series), series.pen());
        let summary = || format!("{label} {}", written(series.evaluation, metric, series.estimate(metric)));
        let (detail, swatch) = match (curve.is_empty(), point) {
            (true, None) => continue,
            (true, Some(_)) => ("yes or no".into(), Swatch::Symbol),
            (false, None) => (summary(), Swatch::Line),
            (false, Some(_)) => (summary(), Swatch::LineAndSymbol),
        };
        description += &format!(" {}: {detail}.", series.name());
        chart.legend.push(LegendEntry { detail, ..LegendEntry::new(series.name(), pen, swatch) });
        if series.model == focused.model {
            on_top.insert(0, Mark::Line(corners(is_roc, &curve), Style::stroke(pen, 2.0)));
            chart.operating_point(kind, pen, point.unwrap_or((f64::NAN, f64::NAN)));
        } else {
            chart.marks.push(Mark::Line(corners(is_roc, &curve), Style::stroke(pen, 1.25)));
            on_top.extend(point.map(|at| Mark::Dot(at, pen, 1.25)));
        }
        if let Some(at) = point {
            hint(is_roc, &mut chart, format!("{}, operating point", series.name()), (at, series.threshold()));
        }
        for place in curve {
            hint(is_roc, &mut chart, series.name().into(), place);
        }
    }
    chart.legend.first()?;
    chart.marks.append(&mut on_top);
    chart.key("Guessing", Pen::GUIDE, Swatch::Line);
    Some(Figure::new(name, title, &format!("{caption}{}", runs_caveat(&focused.all())), &description, chart))
}
