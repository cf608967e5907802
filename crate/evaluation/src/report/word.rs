//! The report as a Word document. Its look is all in named styles, so that a hospital's template can replace it.

mod package;
mod tables;

use cxr_figure::{Scene, escape};

use self::package::Package;
use super::paper::{Caption, DECISIONS, Number, Paper, Part, printed_size, severity_word};

/// English metric units in a pixel.
const EMU: f64 = 9525.0;

pub(super) fn write(paper: &Paper) -> Vec<u8> {
    let mut package = Package::default();
    let mut body =
        paragraph("Title", &run("", &paper.title)) + &paragraph("Subtitle", &run("", &paper.byline));
    if let Some(parts) = &paper.first_page {
        body.extend(parts.iter().map(|own| part(own, &mut package)));
        body += &paragraph("AppendixTitle", &run("", "Appendix"));
    }
    body.extend(paper.parts.iter().map(|own| part(own, &mut package)));
    package.finish(&paper.title, &body)
}

fn paragraph(style: &str, runs: &str) -> String {
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>"#)
}

/// Text in a character style, or with "" in that of its paragraph.
fn run(style: &str, text: &str) -> String {
    let style = match style {
        "" => String::new(),
        // Only direct formatting takes away a paragraph's bold, whatever the template.
        "CaptionText" => r#"<w:rPr><w:rStyle w:val="CaptionText"/><w:b w:val="0"/></w:rPr>"#.into(),
        _ => format!(r#"<w:rPr><w:rStyle w:val="{style}"/></w:rPr>"#),
    };
    let lines = text.lines().map(|line| format!(r#"<w:t xml:space="preserve">{}</w:t>"#, escape(line)));
    format!("<w:r>{style}{}</w:r>", Vec::from_iter(lines).join("<w:br/>"))
}

/// Such as "Table 3. ", as the field that Word renumbers and lists.
fn label(noun: &str, number: Number) -> String {
    let (switch, value, end) = match number {
        Number::None => return String::new(),
        Number::New(value) => ("", value, ". "),
        Number::Continued(value) => (r"\c ", value, ", continued. "),
    };
    run("", &format!("{noun} "))
        + &field(&format!(r"SEQ {noun} {switch}\* ARABIC"), &value.to_string())
        + &run("", end)
}

fn field(instruction: &str, value: &str) -> String {
    let mark = |kind: &str| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let instruction =
        format!(r#"<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>"#);
    [mark("begin"), instruction, mark("separate"), run("", value), mark("end")].concat()
}

/// `side` says which of two pictures is meant.
fn caption(Caption { number, title, text }: &Caption, side: &str) -> String {
    paragraph(
        "Caption",
        &(label("Figure", *number) + &run("", &format!("{title}{side}. ")) + &run("CaptionText", text)),
    )
}

/// A PNG, and the SVG that newer versions of Word show in its place.
fn picture(title: &str, scene: &Scene, package: &mut Package) -> String {
    let (id, (width, height)) = (package.add_picture(scene), printed_size(scene));
    let size = format!(r#"cx="{}" cy="{}""#, (width * EMU).round(), (height * EMU).round());
    let names = format!(
        r#"id="{id}" name="Picture {id}" descr="{}" title="{}""#,
        escape(&scene.description),
        escape(title)
    );
    format!(
        concat!(
            r#"<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {size}/><wp:docPr {names}/>"#,
            r#"<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr><a:graphic>"#,
            r#"<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic><pic:nvPicPr>"#,
            r#"<pic:cNvPr id="{id}" name="Picture {id}"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="png{id}">"#,
            r#"<a:extLst><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}"><asvg:svgBlip "#,
            r#"xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="svg{id}"/></a:ext></a:extLst>"#,
            r#"</a:blip><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/>"#,
            r#"<a:ext {size}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic>"#,
            "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        ),
        size = size,
        names = names,
        id = id
    )
}

fn part(part: &Part, package: &mut Package) -> String {
    let each =
        |style: &str, texts: &[String]| texts.iter().map(|text| paragraph(style, &run("", text))).collect();
    let labelled = |label: &str, text: &str| {
        paragraph("Labelled", &(run("Strong", label) + "<w:r><w:tab/></w:r>" + &run("", text)))
    };
    match part {
        Part::Heading(level, text) => paragraph(&format!("Heading{level}"), &run("", text)),
        Part::Paragraph(text) => paragraph("BodyText", &run("", text)),
        Part::Note(text) => paragraph("Note", &run("", text)),
        Part::List(items) => each("ListBullet", items),
        Part::Listing(lines) => each("Listing", lines),
        Part::Warnings(lines) => (lines.iter())
            .map(|line| run("Strong", &format!("{}. ", severity_word(line.severity))) + &run("", &line.text))
            .map(|runs| paragraph("Warning", &runs))
            .collect(),
        Part::Labelled(_, lines) => lines.iter().map(|line| labelled(&line.label, &line.text)).collect(),
        Part::Headlines(figures) => tables::headlines(figures),
        Part::Table(number, table) => tables::table(*number, table),
        Part::Pictures(row) => {
            let pictures =
                Vec::from_iter(row.iter().map(|own| picture(&own.caption.title, &own.scene, package)));
            let sides: &[&str] = if row.len() > 1 { &[" (left)", " (right)"] } else { &[""] };
            let captions: String =
                row.iter().zip(sides).map(|(own, side)| caption(&own.caption, side)).collect();
            paragraph("Figure", &pictures.join(&run("", "\u{2003}"))) + &captions
        }
        Part::Key(own, scene) => {
            let key = scene.as_ref().map(|scene| paragraph("Figure", &picture("Key", scene, package)));
            caption(own, "") + &key.unwrap_or_default()
        }
        Part::Miniatures(name, counts, scenes) => {
            let pictures: String =
                scenes.iter().map(|(title, scene)| picture(title, scene, package)).collect();
            let titles = Vec::from_iter(scenes.iter().map(|(title, _)| title.as_str())).join(" · ");
            paragraph("Heading3", &(run("", name) + &run("CaptionText", &format!(" {counts}"))))
                + &paragraph("Figure", &pictures)
                + &paragraph("Note", &run("", &titles))
        }
        Part::Signatures => {
            paragraph("Decision", &(run("Strong", "Decision\u{2003}") + &run("", &DECISIONS.join("\n"))))
                + &tables::signatures()
        }
    }
}
