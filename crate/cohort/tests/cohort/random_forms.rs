//! Random cohorts, written in random forms, must read back as they were made.

use cxr_cohort::Reading;
use fastrand::Rng;

use crate::files::{gzip, join_bytes, sheet, workbook, zip};

/// Sorted, as a cohort's are.
const CLASSES: [&str; 4] = ["Edema", "Hernia", "Mass", "Pleural Thickening"];

type Rows = Vec<Vec<String>>;

pub struct Made {
    /// `[class][case]`, with scores in thousandths.
    truth: Vec<Vec<bool>>,
    scores: Vec<Vec<u32>>,
}

fn pick<T: Copy>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())]
}

fn texts(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.to_owned()).collect()
}

fn id(case: usize) -> String {
    format!("img{case:03}")
}

impl Made {
    pub fn new(random: &mut Rng) -> Self {
        let (classes, cases) = (random.usize(2..=CLASSES.len()), random.usize(4..30));
        let truth = (0..classes)
            .map(|class| (0..cases).map(|case| case == class || random.u8(..3) == 0).collect())
            .collect();
        Self {
            truth,
            scores: (0..classes).map(|_| (0..cases).map(|_| random.u32(0..=1000)).collect()).collect(),
        }
    }

    /// A row for each case, or for each case and class.
    fn table(
        &self,
        random: &mut Rng,
        keys: &[&str],
        key_cells: &dyn Fn(usize) -> Vec<String>,
        names: [&dyn Fn(&str) -> String; 2],
        cell: &dyn Fn(usize, usize) -> String,
    ) -> Rows {
        let mut classes: Vec<usize> = (0..self.truth.len()).collect();
        random.shuffle(&mut classes);
        let cases = 0..self.truth[0].len();
        if random.u8(..4) == 0 {
            let header =
                [texts(keys), vec![pick(random, &["class", "finding"]).to_owned(), names[1]("")]].concat();
            let rows = cases.flat_map(|case| {
                classes.iter().map(move |&class| {
                    [key_cells(case), vec![CLASSES[class].to_owned(), cell(class, case)]].concat()
                })
            });
            return [header].into_iter().chain(rows).collect();
        }
        let header = [texts(keys), classes.iter().map(|&class| names[0](CLASSES[class])).collect()].concat();
        let rows = cases
            .map(|case| [key_cells(case), classes.iter().map(|&class| cell(class, case)).collect()].concat());
        [header].into_iter().chain(rows).collect()
    }

    fn truth_rows(&self, random: &mut Rng) -> Rows {
        let keys = [
            pick(random, &["id", "Image Index", "filename"]),
            pick(random, &["patient", "Patient ID"]),
            "site",
        ];
        let key_cells =
            |case: usize| vec![id(case) + ".png", format!("P{:02}", case / 2), "Zürich; Süd".to_owned()];
        if random.u8(..4) > 0 {
            let words = pick(
                random,
                &[
                    ["0", "1"],
                    ["0.0", "1.0"],
                    ["FALSE", "TRUE"],
                    ["no", "Yes"],
                    ["absent", "present"],
                    ["negative", "positive"],
                ],
            );
            let cell = |class: usize, case: usize| words[usize::from(self.truth[class][case])].to_owned();
            return self.table(random, &keys, &key_cells, [&str::to_owned, &|_| "value".to_owned()], &cell);
        }
        let separator = pick(random, &["|", "; ", ", ", "', '"]);
        let list = |case: usize| {
            let found: Vec<&str> = (0..self.truth.len())
                .filter(|&class| self.truth[class][case])
                .map(|class| CLASSES[class])
                .collect();
            match (separator, found.is_empty()) {
                ("', '", true) => "[]".to_owned(),
                ("', '", false) => format!("['{}']", found.join(separator)),
                (_, true) => "No Finding".to_owned(),
                (_, false) => found.join(separator),
            }
        };
        let rows = (0..self.truth[0].len()).map(|case| [key_cells(case), vec![list(case)]].concat());
        [[texts(&keys), texts(&["Finding Labels"])].concat()].into_iter().chain(rows).collect()
    }

    fn score_rows(&self, random: &mut Rng) -> Rows {
        let (folder, extension) =
            (pick(random, &["", "data/test/", r"D:\scans\"]), pick(random, &[".png", ".JPG", ""]));
        let (before, after) = pick(random, &[("", ""), ("prob_", ""), ("", " score"), ("P(", ")")]);
        let (style, mark) = (random.u8(..3), pick(random, &[".", ","]));
        let cell = |class: usize, case: usize| {
            let score = self.scores[class][case];
            let text = match style {
                0 => format!("{}.{:03}", score / 1000, score % 1000),
                1 => format!("{}.{}%", score / 10, score % 10),
                _ => format!("{:e}", f64::from(score) / 1000.0),
            };
            text.replace('.', mark)
        };
        let name = |class: &str| format!("{before}{}{after}", class.to_uppercase().replace(' ', "_"));
        let keys = [pick(random, &["image", "path", "ImageID"])];
        self.table(
            random,
            &keys,
            &|case| vec![format!("{folder}{}{extension}", id(case))],
            [&name, &|_| "score".to_owned()],
            &cell,
        )
    }

    pub fn files(&self, random: &mut Rng) -> [Vec<u8>; 2] {
        [self.truth_rows(random), self.score_rows(random)].map(|rows| write(random, rows))
    }
}

fn write(random: &mut Rng, mut rows: Rows) -> Vec<u8> {
    random.shuffle(&mut rows[1..]);
    let format = random.u8(..6);
    let bytes = if format == 0 {
        let record = |row: &Vec<String>| {
            rows[0].iter().cloned().zip(row.iter().cloned()).collect::<serde_json::Value>().to_string()
        };
        let records: Vec<String> = rows[1..].iter().map(record).collect();
        let text = if random.bool() { records.join("\n") } else { format!("[{}]", records.join(",\n")) };
        encode(random, &text)
    } else {
        clutter(random, &mut rows);
        if format == 1 {
            workbook(&[("Sheet1", sheet(&rows))])
        } else {
            let text = delimit(random, &rows);
            encode(random, &text)
        }
    };
    match random.u8(..6) {
        0 => gzip(&bytes),
        1 => zip(&[("table", &bytes)]),
        _ => bytes,
    }
}

/// An index column, an empty column, an empty row and a title.
fn clutter(random: &mut Rng, rows: &mut Rows) {
    if random.bool() {
        rows.iter_mut().enumerate().for_each(|(at, row)| {
            row.insert(0, at.checked_sub(1).map_or(String::new(), |index| index.to_string()))
        });
    }
    if random.bool() {
        let at = random.usize(..=rows[0].len());
        rows.iter_mut().for_each(|row| row.insert(at, String::new()));
    }
    if random.bool() {
        rows.insert(random.usize(1..rows.len()), Vec::new());
    }
    if random.bool() {
        rows.splice(
            ..0,
            [texts(&["Synthetic audit, spring 2024"]), Vec::new()].into_iter().take(random.usize(1..=2)),
        );
    }
}

fn delimit(random: &mut Rng, rows: &Rows) -> String {
    let (delimiter, end) = (pick(random, &[",", ";", "\t", "|", " "]), pick(random, &["\n", "\r\n", "\r"]));
    let (always_quote, padding) = (random.u8(..4) == 0, pick(random, &["", "", " "]));
    let cell = |text: &String| match always_quote
        || text.contains(delimiter)
        || (delimiter == " " && text.is_empty())
    {
        true => format!("{padding}\"{text}\""),
        false => format!("{padding}{text}{padding}"),
    };
    let stated = if random.u8(..8) == 0 { format!("sep={delimiter}{end}") } else { String::new() };
    rows.iter()
        .fold(stated, |text, row| text + &row.iter().map(cell).collect::<Vec<_>>().join(delimiter) + end)
}

fn encode(random: &mut Rng, text: &str) -> Vec<u8> {
    match random.u8(..5) {
        0 => format!("\u{feff}{text}").into_bytes(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => text.chars().map(|c| c as u8).collect(),
        _ => text.as_bytes().to_vec(),
    }
}

#[test]
fn every_form_reads_back() {
    let mut failures = Vec::new();
    for seed in 0..1000 {
        let random = &mut Rng::with_seed(seed);
        let made = Made::new(random);
        let [truth, scores] = made.files(random);
        let cohort = match join_bytes(&truth, &scores, &Reading::default()) {
            Ok(cohort) => cohort,
            Err(error) => {
                failures.push(format!("seed {seed}: {error}"));
                continue;
            }
        };
        let set = &cohort.predictions[0];
        let cases = made.truth[0].len();
        assert_eq!(cohort.classes, CLASSES[..made.truth.len()], "seed {seed}");
        assert_eq!(
            cohort.patients,
            (0..cases as u32).map(|case| case / 2).collect::<Vec<_>>(),
            "seed {seed}"
        );
        assert_eq!(cohort.column("site").unwrap(), vec!["Zürich; Süd"; cases], "seed {seed}");
        for (class, &output) in set.class_output.iter().enumerate() {
            let scores: Vec<f64> =
                made.scores[class].iter().map(|&score| f64::from(score) / 1000.0).collect();
            assert_eq!(set.outputs[output].values, scores, "seed {seed}");
            assert_eq!(
                cohort.truth[class],
                made.truth[class].iter().copied().map(Some).collect::<Vec<_>>(),
                "seed {seed}"
            );
        }
    }
    assert!(
        failures.is_empty(),
        "{} refused:\n{}",
        failures.len(),
        failures[..failures.len().min(20)].join("\n")
    );
}
