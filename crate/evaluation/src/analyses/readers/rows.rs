//! Readers in the results CSV.

use cxr_stats::readers::{FTest, Inference};
use cxr_stats::{Estimate, Metric, Verdict, holm};

use super::measure::{MATCHED, non_inferior};
use super::result::{AgainstReaders, ArmsComparison, ReaderStudy};
use super::tables::{inferiority, reader_name};
use crate::export::RESULTS_HEADER;
use crate::export::rows::{Rows, Sheet};

/// The method of every interval that takes readers as a sample too.
const OVER_READERS: &str = "obuchowski_rockette";

/// Writes the rows of one model or reader, on one class.
struct Line<'a> {
    sheet: &'a mut Sheet,
    model: &'a str,
    subgroup: String,
    class: &'a str,
}

impl Line<'_> {
    fn add(&mut self, key: &str, numbers: [Option<f64>; 4], method: Option<&str>, notes: &[String]) {
        let [value, lower, upper, n] = numbers;
        self.sheet.line(
            [self.model, &self.subgroup, "class", self.class, key],
            [value, lower, upper, n, None],
            method,
            notes,
        );
    }

    fn plain(&mut self, key: &str, value: Option<f64>, note: &str) {
        if value.is_some() {
            self.add(
                key,
                [value, None, None, None],
                None,
                &Vec::from_iter((!note.is_empty()).then(|| note.to_owned())),
            );
        }
    }

    /// `method` is that of an estimate that names none.
    fn estimate(&mut self, key: &str, own: &Estimate, method: &str, more: Option<&str>) {
        let method = own.lower.map(|_| own.method.map_or(method, |own| own.key()));
        let notes = Vec::from_iter(own.note.iter().cloned().chain(more.map(String::from)));
        self.add(key, [own.value, own.lower, own.upper, Some(own.n.into())], method, &notes);
    }

    fn inference(&mut self, key: &str, own: &Inference, method: &str, more: Option<&str>) {
        self.estimate(key, &own.estimate, method, more);
        for (ending, value) in [("se", own.estimate.se), ("df", own.freedom), ("p", own.p)] {
            self.plain(&format!("{key}_{ending}"), value, "");
        }
    }

    fn verdict(&mut self, key: &str, verdict: Option<Verdict>) {
        if let Some(verdict) = verdict {
            self.plain(
                &format!("{key}_non_inferior"),
                Some((verdict == Verdict::Met).into()),
                inferiority(verdict),
            );
        }
    }
}

pub(crate) fn rows(rows: &mut Rows) {
    let (evaluation, model) = (rows.evaluation, rows.model());
    let Some(against) = &evaluation.readers else { return };
    for (class, summary) in evaluation.cohort.classes.iter().enumerate() {
        let chosen = evaluation
            .was_chosen(model, class)
            .then_some("optimistic: the threshold was chosen on these cases");
        gaps(rows.sheet, against, (class, &summary.name), (rows.at, &model.name), &[], chosen);
        if rows.at + 1 == evaluation.models.len() {
            figures(rows.sheet, against, (class, &summary.name), &[]);
        }
    }
}

pub(super) fn csv(study: &ReaderStudy) -> String {
    let mut sheet = Sheet::new(RESULTS_HEADER);
    let arms = if study.arms.len() > 1 { &study.arms[..] } else { &[] };
    for (class, name) in study.classes.iter().enumerate() {
        for (at, own) in study.comparisons.iter().filter(|own| own.class == class).enumerate() {
            comparison(
                Line { sheet: &mut sheet, model: &reader_name(None), subgroup: String::new(), class: name },
                study,
                own,
                at == 0,
            );
        }
        figures(&mut sheet, &study.readers, (class, name), arms);
        gaps(&mut sheet, &study.readers, (class, name), (0, "Model"), arms, None);
    }
    sheet.finish()
}

fn subgroup(arms: &[String], arm: usize, reader: Option<usize>) -> String {
    let parts = [
        arms.get(arm).map(|arm| format!("arm={arm}")),
        reader.map(|at| format!("reader={}", at.saturating_add(1))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

/// The average reader's rows come first.
fn figures(sheet: &mut Sheet, against: &AgainstReaders, (at, class): (usize, &str), arms: &[String]) {
    let of = |is_average: bool| {
        against.figures.iter().filter(move |own| own.class == at && own.reader.is_none() == is_average)
    };
    for own in of(true).chain(of(false)) {
        let mut line =
            Line { sheet, model: &reader_name(own.reader), subgroup: subgroup(arms, own.arm, None), class };
        line.estimate(own.metric.key(), &own.estimate, OVER_READERS, None);
        if own.reader.is_none() {
            line.plain(&format!("{}_se", own.metric.key()), own.estimate.se, "");
            line.plain(&format!("{}_df", own.metric.key()), own.freedom, "");
        }
    }
}

/// `chosen` is the note for figures at the model's own threshold.
fn gaps(
    sheet: &mut Sheet,
    against: &AgainstReaders,
    (at, class): (usize, &str),
    (place, model): (usize, &str),
    arms: &[String],
    chosen: Option<&str>,
) {
    for own in against.gaps.iter().filter(|own| (own.class, own.model) == (at, place)) {
        let mut line = Line { sheet, model, subgroup: subgroup(arms, own.arm, own.reader), class };
        let (key, is_matched) = (own.metric.key(), MATCHED.contains(&own.metric));
        let note = chosen.filter(|_| !is_matched && own.metric != Metric::Auroc);
        let method = match own.reader {
            None if own.on_fixed_cases.is_some() => OVER_READERS,
            _ if is_matched => "percentile",
            _ => "paired_t",
        };
        if is_matched {
            line.estimate(&key.replace("_at_", "_at_reader_"), &own.of_model, method, None);
        }
        let key = format!("{key}_minus_reader{}", if own.reader.is_none() { "s" } else { "" });
        line.inference(&key, &own.difference, method, note);
        line.verdict(&key, own.non_inferior);
        if let Some(fixed) = &own.on_fixed_cases {
            line.inference(
                &format!("{key}_cases_fixed"),
                fixed,
                "student_t",
                Some("holds for these very cases only"),
            );
        }
    }
}

/// The keys of the leading metric's tests have no prefix.
fn comparison(mut line: Line, study: &ReaderStudy, own: &ArmsComparison, is_leading: bool) {
    let (key, test, above) = (own.metric.key(), &own.test, study.arms.len() as f64 - 1.0);
    let prefixes = [is_leading.then(String::new), (own.metric != Metric::Auroc).then(|| format!("{key}_"))];
    for prefix in prefixes.into_iter().flatten() {
        let mut plain = |name: &str, value: Option<f64>| {
            line.plain(&format!("{prefix}{name}"), value, &format!("of {key}"))
        };
        for (ending, test) in [("", test.test), ("_cases_fixed", test.cases_fixed)] {
            if let Some(FTest { f, denominator_df, p }) = test {
                for (name, value) in [
                    ("f", Some(f)),
                    ("numerator_df", Some(above)),
                    ("denominator_df", denominator_df),
                    ("p", Some(p)),
                ] {
                    plain(&format!("{name}{ending}"), value);
                }
            }
        }
        plain("chi_square_readers_fixed", test.readers_fixed.map(|own| own.f * above));
        plain("p_readers_fixed", test.readers_fixed.map(|own| own.p));
        for (name, value) in
            ["error_variance", "cov1", "cov2", "cov3"].into_iter().zip(test.errors.into_iter().flatten())
        {
            plain(name, Some(value));
        }
        if test.test.is_none() {
            let why = "the test needs two readers, 5 positive and 5 negative patients, and answers that vary"
                .to_owned();
            line.add(&format!("{prefix}p"), [None; 4], None, &[why]);
        }
    }
    let adjusted = holm(&Vec::from_iter(test.differences.iter().map(|own| own.2.p.unwrap_or(1.0))));
    for ((first, second, difference), adjusted) in test.differences.iter().zip(adjusted) {
        let key = format!("{key}_difference");
        line.subgroup = format!("arms={} minus {}", study.arms[*first], study.arms[*second]);
        line.inference(
            &key,
            difference,
            if study.readers.readers > 1 { OVER_READERS } else { "paired_t" },
            None,
        );
        line.plain(
            &format!("{key}_p_holm"),
            difference.p.filter(|_| study.arms.len() > 2).and(Some(adjusted)),
            "",
        );
        line.verdict(&key, non_inferior(difference, study.margin));
    }
}
