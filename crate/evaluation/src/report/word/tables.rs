//! Tables in Word. Each has a header row, which is repeated on every page.

use cxr_figure::{PAPER_WIDTH, escape};

use super::{label, paragraph, run};
use crate::present::lines::HeadlineFigure;
use crate::present::table::{Cell, Table};
use crate::report::paper::{Number, SIGNED, notes_of};
use crate::report::widths;

/// Twentieths of a point in a pixel.
const TWIPS: f64 = 15.0;

/// Up to this many rows, a table is kept on one page.
const SHORT: usize = 10;

/// `rows` hold the paragraphs of their cells, the header first.
fn grid(title: &str, widths: &[f64], rows: &[Vec<String>]) -> String {
    let twips = || widths.iter().map(|width| (width * TWIPS).round());
    let columns: String = twips().map(|width| format!(r#"<w:gridCol w:w="{width}"/>"#)).collect();
    let mut xml = format!(
        r#"<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="5000" w:type="pct"/><w:tblLook w:val="0620" w:firstRow="1"/><w:tblCaption w:val="{}"/></w:tblPr><w:tblGrid>{columns}</w:tblGrid>"#,
        escape(title)
    );
    for (at, row) in rows.iter().enumerate() {
        xml +=
            &format!("<w:tr><w:trPr><w:cantSplit/>{}</w:trPr>", if at == 0 { "<w:tblHeader/>" } else { "" });
        let keeps = at + 1 < rows.len() && (at < 2 || rows.len() <= SHORT + 1);
        for (cell, width) in row.iter().zip(twips()) {
            let cell = if keeps { cell.replace("</w:pPr>", "<w:keepNext/></w:pPr>") } else { cell.clone() };
            xml += &format!(r#"<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{cell}</w:tc>"#);
        }
        xml += "</w:tr>";
    }
    xml + "</w:tbl>"
}

/// A number breaks only before its interval.
fn content(cell: &Cell, is_crowded: bool) -> String {
    let mut runs = run("", &cell.text.replace('\n', " "));
    runs.extend(cell.mark.iter().map(|mark| run("NoteMark", &format!("\u{a0}[{mark}]"))));
    if let Some(ends) = cell.interval.as_ref().map(|ends| ends.replace(' ', "\u{a0}")) {
        runs += &if is_crowded {
            run("StackedInterval", &format!("\n({ends})"))
        } else {
            run("", &format!(" ({ends})"))
        };
    }
    runs
}

pub(super) fn table(number: Number, table: &Table) -> String {
    let is_crowded = widths::is_crowded(table);
    let cell = |column, runs: &str| {
        paragraph(if widths::is_numeric(table, column) { "TableNumber" } else { "TableText" }, runs)
    };
    let mut rows =
        vec![table.header.iter().enumerate().map(|(column, text)| cell(column, &run("", text))).collect()];
    for row in &table.rows {
        rows.push(
            row.iter().enumerate().map(|(column, own)| cell(column, &content(own, is_crowded))).collect(),
        );
    }
    let caption = paragraph("Caption", &(label("Table", number) + &run("", &table.title)));
    // The paragraph of notes, even if it is empty, keeps two tables from becoming one.
    caption.replace("</w:pPr>", r#"<w:keepNext/><w:spacing w:before="140"/></w:pPr>"#)
        + &grid(&table.title, &widths::columns(table), &rows)
        + &paragraph("Note", &run("", &notes_of(table)))
}

pub(super) fn headlines(figures: &[HeadlineFigure]) -> String {
    let body = |own: &HeadlineFigure| {
        let lines = own.interval.iter().chain([&own.basis]).chain(&own.beside).chain(&own.note);
        lines.fold(paragraph("TableText", &run("Headline", &own.value)), |cell, line| {
            cell + &paragraph("TableText", &run("", line))
        })
    };
    let rows = [
        figures.iter().map(|own| paragraph("TableText", &run("", &own.label))).collect(),
        figures.iter().map(body).collect(),
    ];
    grid("Main results", &vec![PAPER_WIDTH / figures.len() as f64; figures.len()], &rows)
}

pub(super) fn signatures() -> String {
    let empty = vec![paragraph("Signature", ""); SIGNED.len()];
    let rows = [SIGNED.map(|name| paragraph("TableText", &run("", name))).into(), empty.clone(), empty];
    grid("Signatures", &[0.3, 0.22, 0.33, 0.15].map(|share| share * PAPER_WIDTH), &rows)
}
