use cxr_evaluation::{ExportForm, Protocol};

use crate::cohorts::{Tables, by, clinical, evaluate};

#[test]
fn the_report_names_no_case_patient_or_file() {
    let mut protocol = Protocol { subgroups: vec![by("site")], ..clinical() };
    protocol.comparison.reference = Some("b-MARKER".into());
    protocol.report.model_names.insert("a-MARKER".into(), "Vendor".into());
    protocol.reading.filters.push("patient!=MARKER7".parse().unwrap());
    let evaluation = Tables::draw(0, 1).evaluate(&protocol);

    let report = evaluation.for_report();
    assert_eq!(report.models.iter().map(|model| &model.name).collect::<Vec<_>>(), ["Vendor", "Model 2"]);
    let view = serde_json::to_string(&report.view()).unwrap();
    for text in
        [view, evaluation.export(ExportForm::ReportMarkdown), evaluation.export(ExportForm::ReportLatex)]
    {
        assert!(!text.to_uppercase().contains("MARKER"));
        assert!(
            text.contains("north")
                && text.contains("south")
                && !text.contains("east")
                && !text.contains("\"west")
        );
    }
    assert!(!evaluation.to_json().replace("-MARKER", "").contains("MARKER"), "an evaluation holds no id");
}

#[test]
fn formulas_and_markup_stay_text() {
    let header = "id,=1+1,<b>x</b>";
    let truth = format!("{header}\na,1,0\nb,0,1\n");
    let evaluation = evaluate(&truth, &format!("{header}\na,0.9,0.3\nb,0.2,0.6\n"), &clinical());
    let results = evaluation.export(ExportForm::ResultsCsv);
    let cells: Vec<_> =
        csv::Reader::from_reader(results.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(cells.iter().any(|row| row[3].ends_with("=1+1")));
    assert!(cells.iter().flatten().all(|cell| !cell.starts_with('=')));
    let markdown = evaluation.export(ExportForm::Markdown);
    assert!(markdown.contains("&lt;b&gt;x") && !markdown.contains("<b>"));
}
