use cxr_evaluation::{Depth, ExportForm, Protocol};

use crate::cohorts::{Tables, by, clinical, study};

#[test]
fn the_order_of_rows_changes_no_byte() {
    let protocol = Protocol { subgroups: vec![by("site")], ..clinical() };
    for seed in 0..3 {
        let mut tables = Tables::draw(seed, 2);
        let before = tables.evaluate(&protocol);
        let mut random = fastrand::Rng::with_seed(seed);
        tables.0.iter_mut().for_each(|rows| random.shuffle(&mut rows[1..]));
        let after = tables.evaluate(&protocol);
        for form in [ExportForm::ResultsCsv, ExportForm::ComparisonsCsv, ExportForm::Text] {
            assert_eq!(after.export(form), before.export(form));
        }
    }
}

#[test]
fn neither_threads_nor_earlier_point_estimates_change_a_result() {
    let mut protocol = Protocol { subgroups: vec![by("site")], ..clinical() };
    // Five blocks of resamples, the last of them short.
    protocol.statistics.resamples = 1_101;
    for images in [1, 3] {
        let [truth, a, b] = Tables::draw(4, images).0.map(|rows| rows.join("\n"));
        let study = study(&truth, &[("a.csv", &a), ("b.csv", &b)], &protocol);
        let alone = study.evaluate(Depth::Full);
        for threads in [2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| study.evaluate(Depth::Full)) == alone, "{threads} threads");
        }
        let points = study.evaluate(Depth::Points);
        assert!(study.evaluate(Depth::Points) == points && study.evaluate(Depth::Full) == alone);
    }
}

#[test]
fn repeating_each_patients_row_narrows_no_interval() {
    for protocol in Protocol::built_ins() {
        let [once, five_times] = [1, 5].map(|images| Tables::draw(1, images).evaluate(&protocol));
        let mut compared = 0;
        for (scope, metric, single) in once.models[0].estimates.iter() {
            let repeated = five_times.models[0].estimates.get(scope, metric).unwrap();
            if let (Some(lower), Some(upper)) = (single.lower, single.upper) {
                let width = repeated.upper.unwrap() - repeated.lower.unwrap();
                assert!(
                    width >= upper - lower - 1e-6,
                    "{} {scope:?} {metric:?}: {single:?} {repeated:?}",
                    protocol.name
                );
                compared += 1;
            }
        }
        assert!(compared > 40);
    }
}
