//! Scoring in a real browser, from the bytes of tables to an Evaluation.
#![cfg(target_arch = "wasm32")]

use cxr_cohort::{InputError, Inputs, PredictionSource, Source};
use cxr_evaluation::{Depth, Evaluation, Protocol, Refusal, Study};
use cxr_stats::{Metric, Scope};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

fn evaluate(truth: &str, scores: &str, protocol: &str) -> Result<Evaluation, Refusal> {
    let (truth, scores) =
        (Source::open("truth.csv", truth.as_bytes())?, Source::open("model.csv", scores.as_bytes())?);
    let predictions = vec![PredictionSource { source: &scores, stated: None }];
    let inputs = Inputs { truth: &truth, predictions, training: None, image_index: None };
    Ok(Study::new(&inputs, &Protocol::built_in(protocol).unwrap(), None)?.evaluate(Depth::Full))
}

#[wasm_bindgen_test]
fn covid_nets_counts_give_its_published_figures() {
    let (mut truth, mut scores) = ("id,label\n".to_owned(), "id,probability\n".to_owned());
    for (cell, (count, label, score)) in
        [(191, 1, 0.9), (9, 1, 0.2), (6, 0, 0.8), (194, 0, 0.1)].into_iter().enumerate()
    {
        for case in 0..count {
            truth += &format!("c{cell}-{case},{label}\n");
            scores += &format!("c{cell}-{case},{score}\n");
        }
    }
    let shown = evaluate(&truth, &scores, "covid-net-cxr-2").unwrap().present();
    let values: Vec<&str> = shown.models[0].headlines.iter().map(|figure| figure.value.as_str()).collect();
    assert_eq!(values, ["95.5%", "97.0%", "96.3%"]);
    assert_eq!(shown.models[0].headlines[0].interval.as_deref(), Some("91.7 to 97.6%"));
}

/// The four rows from scikit-learn's documentation of `roc_auc_score` and `average_precision_score`.
#[wasm_bindgen_test]
fn ranking_metrics_equal_scikit_learn() {
    let evaluation =
        evaluate("id,covid\na,0\nb,0\nc,1\nd,1\n", "id,covid\na,0.1\nb,0.4\nc,0.35\nd,0.8\n", "clinical")
            .unwrap();
    let value = |metric| evaluation.models[0].estimates.get(Scope::Class(0), metric).unwrap().value.unwrap();
    assert!((value(Metric::Auroc) - 0.75).abs() < 1e-12);
    assert!((value(Metric::AveragePrecision) - 5.0 / 6.0).abs() < 1e-12);
}

#[wasm_bindgen_test]
fn a_natively_saved_evaluation_opens() {
    let evaluation =
        Evaluation::from_json("saved.json", include_str!("fixtures/saved/v1/evaluation.json")).unwrap();
    // The file was written on another platform, so every number must survive, and be shown.
    let saved: serde_json::Value =
        serde_json::from_str(include_str!("fixtures/saved/v1/evaluation.json")).unwrap();
    let shown = evaluation.present();
    for (at, model) in saved["models"].as_array().unwrap().iter().enumerate() {
        for (key, estimate) in model["estimates"]["mean"].as_object().unwrap() {
            let opened =
                evaluation.models[at].estimates.get(Scope::Macro, Metric::from_key(key).unwrap()).unwrap();
            assert_eq!(
                [opened.value, opened.lower],
                ["value", "lower"].map(|end| estimate[end].as_f64()),
                "{key}"
            );
        }
        let auroc = shown.models[at].headlines.iter().find(|figure| figure.metric == Metric::Auroc).unwrap();
        assert_eq!(
            auroc.value,
            format!("{:.3}", model["estimates"]["mean"]["auroc"]["value"].as_f64().unwrap())
        );
    }
    assert!(shown.models.len() > 1);
}

#[wasm_bindgen_test]
fn tables_with_no_id_in_common_are_refused() {
    let refusal = evaluate("id,covid\na,0\nb,1\n", "id,covid\ny,0.1\nz,0.4\n", "clinical").unwrap_err();
    assert!(
        matches!(refusal, Refusal::Table(InputError { ref file, .. }) if file == "model.csv"),
        "{refusal}"
    );
}
