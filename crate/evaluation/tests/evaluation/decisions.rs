//! How scores become ranks and calls. Every expected value can be counted from the rows.

use cxr_cohort::ScoreKind;
use cxr_evaluation::{CaseQuery, OutcomeCell, Protocol};
use cxr_stats::{Metric, Scope};

use crate::cohorts::{clinical, evaluate, first, study};

const TRUTH: &str = "id,covid\na,1\nb,1\nc,0\nd,0\n";

fn with(change: impl Fn(&mut Protocol)) -> Protocol {
    let mut protocol = clinical();
    change(&mut protocol);
    protocol
}

#[test]
fn calls_follow_the_protocol() {
    let three = "id,covid,normal,pneumonia\na,0.4,0.3,0.3\nb,0.8,0.1,0.1\nc,0.45,0.5,0.05\nd,0.1,0.2,0.7\n";
    let even = "id,covid\na,0.5\nb,0.9\nc,0.5\nd,0.1\n";
    let positive_first = "id,positive,negative\na,0.5,0.5\nb,0.9,0.1\nc,0.5,0.5\nd,0.1,0.9\n";
    let grades = "id,covid\na,4\nb,2\nc,3\nd,5\n";
    let covid_net = Protocol::built_in("covid-net-cxr-2").unwrap();
    for (name, scores, protocol, tp_and_fp) in [
        ("argmax runs over outputs with no truth", three, clinical(), [Some(2.0), Some(0.0)]),
        (
            "a threshold replaces argmax",
            three,
            with(|p| p.decisions.threshold = Some(0.45)),
            [Some(1.0), Some(1.0)],
        ),
        ("at the threshold is positive", even, clinical(), [Some(2.0), Some(1.0)]),
        ("COVID-Net's tie is negative", even, covid_net, [Some(1.0), Some(0.0)]),
        ("a tie of two outputs is negative in any order", positive_first, clinical(), [Some(1.0), Some(0.0)]),
        ("grades have no default threshold", grades, clinical(), [None, None]),
        ("grades with one", grades, with(|p| p.decisions.threshold = Some(3.0)), [Some(1.0), Some(2.0)]),
    ] {
        let evaluation = evaluate(TRUTH, scores, &protocol);
        assert_eq!([Metric::Tp, Metric::Fp].map(|cell| first(&evaluation, cell).value), tp_and_fp, "{name}");
    }
}

#[test]
fn ranking_keeps_what_probabilities_lose() {
    let logits = with(|p| p.reading.scores = Some(ScoreKind::Logit));
    let softmax = with(|p| (p.reading.scores, p.reading.exclusive) = (Some(ScoreKind::Logit), Some(true)));
    for (name, scores, protocol, auroc) in [
        ("large logits", "id,covid\na,900\nb,800\nc,700\nd,50\n", &logits, 1.0),
        ("log-odds, not the own logit", "id,covid,normal\na,1,-5\nb,2,-1\nc,8,7\nd,9,12\n", &softmax, 1.0),
        (
            "probabilities saturated at 1",
            "id,covid,normal\na,1,1e-40\nb,1,1e-30\nc,1,1e-20\nd,0.25,0.75\n",
            &clinical(),
            1.0,
        ),
        (
            "rounding elsewhere breaks no tie",
            "id,covid,x,y\na,0.3,0.5,0.2\nb,0.3,0.6,0.1\nc,0.3,0.4,0.3\nd,0.3,0.35,0.35\n",
            &clinical(),
            0.5,
        ),
    ] {
        assert_eq!(first(&evaluate(TRUTH, scores, protocol), Metric::Auroc).value, Some(auroc), "{name}");
    }
}

#[test]
fn only_cxr_lt_counts_a_class_without_positives() {
    let truth = "id,Edema,Mass\na,1,0\nb,1,0\nc,0,0\nd,0,0\n";
    let scores = "id,Edema,Mass\na,0.9,0.2\nb,0.8,0.3\nc,0.3,0.1\nd,0.2,0.1\n";
    let model = |protocol| evaluate(truth, scores, &Protocol::built_in(protocol).unwrap()).models.remove(0);
    let (benchmark, site) = (model("cxr-lt-2026"), model("clinical"));
    assert_eq!(benchmark.estimates.mean[&Metric::AveragePrecision].value, Some(0.5));
    assert_eq!(benchmark.scorable_mean_ap.unwrap().value, Some(1.0));
    let mean = site.estimates.get(Scope::Macro, Metric::AveragePrecision).unwrap();
    assert_eq!(mean.value, Some(1.0));
    assert!(mean.note.as_ref().unwrap().contains("1 of 2"));
}

#[test]
fn the_most_confident_errors_come_first() {
    let truth = "id,covid\na,1\nb,1\nc,0\nd,0\ne,0\n";
    let study = study(truth, &[("m.csv", "id,covid\na,0.4\nb,0.1\nc,0.6\nd,0.9\ne,0.2\n")], &clinical());
    let query = |threshold| CaseQuery { model: 0, class: 0, threshold };
    let ids = |threshold, cell| {
        study.cases(query(threshold), cell).unwrap().into_iter().map(|row| row.id).collect::<Vec<_>>()
    };
    assert_eq!(ids(None, OutcomeCell::Fn), ["b", "a"]);
    assert_eq!(ids(None, OutcomeCell::Fp), ["d", "c"]);
    assert_eq!(ids(Some(0.15), OutcomeCell::Fp), ["d", "c", "e"]);
    let moved = study.tally(query(Some(0.4))).unwrap();
    assert_eq!((moved.tp, moved.fp, moved.tn), (1, 2, 1));
    assert!(study.tally(CaseQuery { class: 1, ..query(None) }).is_err());
}

#[test]
fn an_ensemble_averages_probabilities_by_output_name() {
    let one = "id,covid,normal\na,0.9,0.1\nb,0.4,0.6\nc,0.6,0.4\nd,0.1,0.9\n";
    let other = "id,normal,covid\na,0.7,0.3\nb,0.2,0.8\nc,0.8,0.2\nd,0.7,0.3\n";
    let protocol = with(|p| p.comparison.ensemble = true);
    let study = study(TRUTH, &[("one.csv", one), ("other.csv", other)], &protocol);
    let found = study.cases(CaseQuery { model: 2, class: 0, threshold: None }, OutcomeCell::Tp).unwrap();
    assert_eq!(found.len(), 2);
    assert!(found.iter().all(|case| (case.score - 0.6).abs() < 1e-15));
}
