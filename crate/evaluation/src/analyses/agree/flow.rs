//! The flow of cases from reading to scoring, as STARD asks for it.

use cxr_figure::{Figure, Flow, FlowSource};

use super::result::TruthMaking;
use crate::present::number::{count, counted};
use crate::results::Evaluation;

fn cases(n: u32) -> String {
    counted(n, "case", "cases")
}

/// A heading with the sum, and then each reason that applies. Empty if none does.
fn left_out(heading: &str, reasons: &[(u32, &str)]) -> Vec<String> {
    let sum: u64 = reasons.iter().map(|own| u64::from(own.0)).sum();
    let each = reasons.iter().filter(|own| own.0 > 0).map(|(n, why)| format!("{} {why}", count(*n)));
    if sum == 0 {
        Vec::new()
    } else {
        [format!("{} {heading}", count(sum))].into_iter().chain(each).collect()
    }
}

pub(super) fn figure(making: &TruthMaking, evaluation: Option<&Evaluation>) -> Figure {
    let stages = &making.cases;
    let readers = counted(making.readers.len() as u32, "reader", "readers");
    let unsettled =
        [(stages.unread, "not read"), (stages.unreadable, "unreadable"), (stages.disputed, "disputed")];
    let sampling = evaluation.and_then(|evaluation| evaluation.sampling.as_ref()).filter(|own| !own.relative);
    let sample = sampling.map(|own| {
        format!("of {} sampled from {}", count(own.sampled), count(own.population.round() as u64))
    });
    let mut sources = vec![FlowSource {
        source: [format!("Given to {readers}"), cases(stages.listed)].into_iter().chain(sample).collect(),
        left_out: left_out("not settled", &unsettled),
        used: format!("{} settled", count(stages.settled)),
        hint: Vec::new(),
    }];
    sources.extend((stages.disputed > 0).then(|| FlowSource {
        source: vec!["Disputed".into(), cases(stages.disputed)],
        left_out: left_out("still disputed", &[(stages.open(), "without a label for the disputed findings")]),
        used: format!("{} adjudicated", count(stages.adjudicated)),
        hint: Vec::new(),
    }));
    let mut outcome = vec!["Truth".to_owned(), format!("{} with a label", cases(stages.labelled))];
    outcome.extend((stages.looked_again > 0).then(|| {
        format!("{} changed by a second look at {}", count(stages.changed), count(stages.looked_again))
    }));
    outcome.extend(evaluation.map(|evaluation| format!("{} scored", count(evaluation.cohort.cases))));

    let boxes =
        sources.iter().map(|own| [&own.source[..], &own.left_out, std::slice::from_ref(&own.used)].concat());
    let description =
        Vec::from_iter(boxes.chain([outcome.clone()]).map(|lines| lines.join(", "))).join(". ") + ".";
    let caption = "A case is disputed if any of its findings is. It keeps the labels of its other findings.";
    let caption =
        if making.findings.len() > 1 { caption } else { "A case that is not settled gets no label." };
    Figure::new("truth-flow", "From readings to the truth", caption, &description, Flow { sources, outcome })
}
