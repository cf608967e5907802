//! Ways to make files, join them and write the result on one line.

use std::io::{Cursor, Write};

use cxr_cohort::{Cohort, InputError, Inputs, PredictionSource, Reading, Source, assemble};
use zip::write::SimpleFileOptions;

/// The 14 columns of the CheXpert labeller.
pub const LABELLER: &str = "Edema,No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Opacity,Lung Lesion,\
    Consolidation,Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,Support Devices";

pub fn reading(json: &str) -> Reading {
    serde_json::from_str(&format!("{{{json}}}")).unwrap()
}

/// In a test's text, ` / ` ends a line.
pub fn lines(text: &str) -> String {
    text.replace(" / ", "\n") + "\n"
}

pub fn source(name: &str, text: &str) -> Source {
    Source::open(name, lines(text).as_bytes()).unwrap()
}

pub fn inputs<'a>(truth: &'a Source, predictions: &[&'a Source]) -> Inputs<'a> {
    let predictions = predictions.iter().map(|&source| PredictionSource { source, stated: None }).collect();
    Inputs { truth, predictions, training: None, image_index: None }
}

pub fn join_bytes(truth: &[u8], predictions: &[u8], reading: &Reading) -> Result<Cohort, InputError> {
    let truth = Source::open("truth.csv", truth)?;
    let predictions = if predictions.trim_ascii() == b"same" {
        truth.clone()
    } else {
        Source::open("model.csv", predictions)?
    };
    let cohort = assemble(&inputs(&truth, &[&predictions]), reading)?;
    assert_sound(&cohort);
    Ok(cohort)
}

/// Predictions of `same` stand for the truth file itself.
pub fn join(truth: &str, predictions: &str, reading: &Reading) -> Result<Cohort, InputError> {
    join_bytes(lines(truth).as_bytes(), lines(predictions).as_bytes(), reading)
}

/// What holds of every cohort.
pub fn assert_sound(cohort: &Cohort) {
    let mut left_out = 0;
    for table in &cohort.ledger.summary.tables {
        assert_eq!(table.total, table.scored + table.left_out.iter().map(|count| count.count).sum::<u32>());
        left_out += table.total - table.scored;
    }
    assert_eq!(cohort.ledger.left_out.len(), left_out as usize);
    assert!(cohort.patients.windows(2).all(|pair| pair[1] == pair[0] || pair[1] == pair[0] + 1));
    assert_eq!(cohort.patients.last(), Some(&(cohort.patient_ids.len() as u32 - 1)));
    for set in &cohort.predictions {
        assert_eq!(set.class_output.len(), cohort.classes.len());
        assert!(!set.exclusive || set.outputs.len() > 1);
        for output in &set.outputs {
            assert!(
                output.values.iter().zip(&set.present).all(|(value, &present)| present || value.is_nan())
            );
        }
        for (case, &present) in set.present.iter().enumerate() {
            assert_eq!(present, set.outputs.iter().any(|output| !output.values[case].is_nan()));
            assert!(!present || set.failures[case].is_none());
        }
    }
}

/// `class: label=score label=score; ...` for one prediction set, with `?` for a case left out of a class.
pub fn pairs_of(cohort: &Cohort, set: usize) -> String {
    let set = &cohort.predictions[set];
    let class = |(at, name): (usize, &String)| {
        let scores = &set.outputs[set.class_output[at]].values;
        let label = |outcome: &Option<bool>| outcome.map_or("?", |positive| if positive { "1" } else { "0" });
        let pairs: Vec<String> = cohort.truth[at]
            .iter()
            .zip(scores)
            .map(|(truth, score)| format!("{}={score}", label(truth)))
            .collect();
        format!("{name}: {}", pairs.join(" "))
    };
    cohort
        .classes
        .iter()
        .enumerate()
        .filter(|(at, _)| set.has_class[*at])
        .map(class)
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn pairs(result: &Result<Cohort, InputError>) -> String {
    result.as_ref().map_or_else(ToString::to_string, |cohort| pairs_of(cohort, 0))
}

/// Fails with all the differences, so that one run shows every broken row of a table.
pub fn assert_all(results: impl IntoIterator<Item = (impl AsRef<str>, String, impl AsRef<str>)>) {
    let wrong = results.into_iter().filter(|(_, found, expected)| found != expected.as_ref());
    let wrong: Vec<String> = wrong
        .map(|(name, found, expected)| {
            format!("{}\n  found    {found}\n  expected {}", name.as_ref(), expected.as_ref())
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A workbook from each sheet's name and the XML of its rows.
pub fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let each = |write: &dyn Fn(usize) -> String| (0..sheets.len()).map(write).collect::<String>();
    let listed = each(&|at| format!(r#"<sheet name="{}" sheetId="{at}" r:id="r{at}"/>"#, sheets[at].0));
    let related = each(&|at| {
        format!(r#"<Relationship Id="r{at}" Type="{OFFICE}/worksheet" Target="worksheets/{at}.xml"/>"#)
    });
    let root = format!(r#"<Relationship Id="r" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>"#);
    let mut parts = vec![
        ("_rels/.rels".to_owned(), format!("<Relationships>{root}</Relationships>")),
        (
            "xl/workbook.xml".to_owned(),
            format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".to_owned(), format!("<Relationships>{related}</Relationships>")),
    ];
    for (at, (_, rows)) in sheets.iter().enumerate() {
        parts.push((
            format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    zip(&parts.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>())
}

/// The XML of rows of cells. What parses as a number is stored as one.
pub fn sheet(rows: &[Vec<String>]) -> String {
    let cell = |text: &String| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    rows.iter().map(|row| format!("<row>{}</row>", row.iter().map(cell).collect::<String>())).collect()
}

pub fn cells(text: &str) -> Vec<Vec<String>> {
    lines(text).lines().map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

pub fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}
