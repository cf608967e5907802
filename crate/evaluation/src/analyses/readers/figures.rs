//! Readers as points on a model's curve, and arms as a forest plot.

use cxr_figure::{Axis, Chart, Colour, Figure, Forest, ForestRow, Notation, Pen, RowKind, Swatch, Symbol};
use cxr_stats::{Metric, Scope};

use super::result::AgainstReaders;
use super::tables::{Words, measure_name, reader_name, style};
use crate::results::Evaluation;

/// Up to this many readers have a pen of their own.
const MOST_PENS: usize = 8;

/// `None` if the readers have no sensitivity and specificity in this class.
pub(super) fn on_curve(evaluation: &Evaluation, against: &AgainstReaders, class: usize) -> Option<Figure> {
    let mut chart = Chart::new(
        Axis::percent("False alarms (1 - specificity)", 0.0, 1.0),
        Axis::percent("Sensitivity", 0.0, 1.0),
    );
    chart.line(vec![(0.0, 0.0), (1.0, 1.0)], Pen::GUIDE);
    for (at, model) in evaluation.models.iter().enumerate() {
        let (curve, pen) = (&model.classes[class].curves.roc, Pen::nth(at));
        chart.line(curve.iter().map(|point| (1.0 - point.specificity, point.sensitivity)).collect(), pen);
        let value = |metric| {
            model.estimates.get(Scope::Class(class), metric).and_then(|own| own.value).unwrap_or(f64::NAN)
        };
        chart.dot((1.0 - value(Metric::Specificity), value(Metric::Sensitivity)), pen);
        chart.key(&model.name, pen, if curve.is_empty() { Swatch::Symbol } else { Swatch::LineAndSymbol });
    }
    let (mut said, is_crowd) = (Vec::new(), against.readers as usize > MOST_PENS);
    for reader in against.readers_of(class, 0) {
        let [up, across] =
            [Metric::Sensitivity, Metric::Specificity].map(|metric| against.figure(class, 0, reader, metric));
        let Some((up, across)) = up.zip(across) else { continue };
        let Some(point) = across.value.map(|value| 1.0 - value).zip(up.value) else { continue };
        let pen = match reader {
            None => Pen { symbol: Symbol::Diamond, ..Pen::solid(Colour::Ink) },
            Some(_) if is_crowd => Pen { symbol: Symbol::Triangle, ..Pen::solid(Colour::Muted) },
            Some(at) => Pen::nth(evaluation.models.len() + at % MOST_PENS),
        };
        if reader.is_none() || !is_crowd {
            up.lower
                .zip(up.upper)
                .iter()
                .for_each(|&(lower, upper)| chart.error_bar((point.0, lower), (point.0, upper), pen));
            across.lower.zip(across.upper).iter().for_each(|&(lower, upper)| {
                chart.error_bar((1.0 - upper, point.1), (1.0 - lower, point.1), pen)
            });
            chart.key(&reader_name(reader), pen, Swatch::Symbol);
        } else if said.is_empty() {
            chart.key("Each reader", pen, Swatch::Symbol);
        }
        chart.dot(point, pen);
        let [up, across] = [up, across].map(|own| style(Metric::Sensitivity).estimate(own));
        said.push(format!("{}: sensitivity {up}, specificity {across}.", reader_name(reader)));
        chart.hint(
            point,
            vec![reader_name(reader), format!("Sensitivity {up}"), format!("Specificity {across}")],
        );
    }
    let title = match &evaluation.cohort.classes[..] {
        [_] => "Readers on the model's ROC curve".to_owned(),
        classes => format!("Readers on the model's ROC curve: {}", classes[class].name),
    };
    let caption = "A reader below the curve is outdone by the model at some threshold. Bars are intervals. The curve is from all scored cases.";
    (!said.is_empty()).then(|| Figure::new("readers-on-curve", &title, caption, &said.join(" "), chart))
}

/// Each reader in each arm, and their averages. `None` if no reader has the metric.
pub(super) fn forest(words: &Words, class: usize, metric: Metric) -> Option<Figure> {
    let mut own: Vec<_> =
        words.against.figures.iter().filter(|own| (own.class, own.metric) == (class, metric)).collect();
    own.sort_by_key(|own| (own.reader.is_none(), own.reader, own.arm));
    let rows = own.iter().map(|own| {
        let arm = words
            .arms
            .get(own.arm)
            .filter(|_| words.arms.len() > 1)
            .map_or(String::new(), |arm| format!(", {arm}"));
        let (estimate, kind) =
            (&own.estimate, if own.reader.is_none() { RowKind::Pooled } else { RowKind::Estimate });
        let row = ForestRow::new(
            &(reader_name(own.reader) + &arm),
            style(metric).estimate(estimate),
            estimate.value,
            estimate.lower.zip(estimate.upper),
        );
        ForestRow { kind, pen: Pen::nth(own.arm), ..row }
    });
    let (name, notation) =
        (measure_name(metric), if metric == Metric::Auroc { Notation::Number } else { Notation::Percent });
    let title = format!("{name} of each reader")
        + &if words.classes.len() > 1 { format!(": {}", words.classes[class]) } else { String::new() };
    let forest = Forest::new(["Reader", "", name], name, notation, rows.collect());
    let caption = "A diamond is the average reader, and is as wide as its interval.";
    (!own.is_empty()).then(|| Figure::new("readers", &title, caption, &format!("{title}."), forest))
}
