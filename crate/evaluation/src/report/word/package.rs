//! The files of a `.docx`, and the archive around them.

use std::io::{Cursor, Write};

use cxr_figure::{Ground, Scene, escape};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::{field, paragraph, run};
use crate::report::paper::{FOOTER, printed_size};

/// A picture's pixels for each of the screen's: 288 dots per inch.
const SHARPNESS: f64 = 3.0;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const WORD_TYPE: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml";

/// A4, with the margins of the HTML report.
const PAGE: &str = concat!(
    r#"<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="907" "#,
    r#"w:right="964" w:bottom="1020" w:left="964" w:header="454" w:footer="454" w:gutter="0"/></w:sectPr>"#
);
const BULLETS: &str = concat!(
    r#"<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="bullet"/>"#,
    r#"<w:pStyle w:val="ListBullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="284" w:hanging="284"/></w:pPr></w:lvl>"#,
    r#"</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"#
);
/// Without it Word opens the file in compatibility mode, and shows no SVG.
const SETTINGS: &str = r#"<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;

#[derive(Default)]
pub(super) struct Package {
    /// Each as PNG and as SVG.
    pictures: Vec<[Vec<u8>; 2]>,
}

fn xml(root: &str, attributes: &str, content: &str) -> Vec<u8> {
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n<{root} {attributes}>{content}</{root}>").into()
}

fn word_xml(root: &str, content: &str) -> Vec<u8> {
    let namespaces = [
        ("w", "wordprocessingml/2006/main"),
        ("r", "officeDocument/2006/relationships"),
        ("wp", "drawingml/2006/wordprocessingDrawing"),
        ("a", "drawingml/2006/main"),
        ("pic", "drawingml/2006/picture"),
    ];
    xml(
        root,
        &namespaces.map(|(prefix, path)| format!(r#"xmlns:{prefix}="{SCHEMAS}/{path}""#)).join(" "),
        content,
    )
}

fn relationship(id: &str, kind: &str, target: &str) -> String {
    let path = if kind == "core-properties" {
        "package/2006/relationships/metadata"
    } else {
        "officeDocument/2006/relationships"
    };
    format!(r#"<Relationship Id="{id}" Type="{SCHEMAS}/{path}/{kind}" Target="{target}"/>"#)
}

impl Package {
    /// Gives the number in its relationships, `png1` and `svg1` for the first.
    pub fn add_picture(&mut self, scene: &Scene) -> usize {
        let pixels = (SHARPNESS * printed_size(scene).0).round() as usize;
        self.pictures.push([scene.png(pixels), scene.svg(Ground::Paper).into()]);
        self.pictures.len()
    }

    pub fn finish(self, title: &str, body: &str) -> Vec<u8> {
        let pages = [run("", "Page "), field("PAGE", "1"), run("", " of "), field("NUMPAGES", "1")].concat();
        let footer = paragraph("Footer", &(run("", FOOTER) + "<w:r><w:tab/></w:r>" + &pages));
        let parts = [
            ("styles", word_xml("w:styles", include_str!("styles.xml"))),
            ("numbering", word_xml("w:numbering", BULLETS)),
            ("settings", word_xml("w:settings", SETTINGS)),
            ("footer", word_xml("w:ftr", &footer)),
        ];
        let mut types = format!(
            concat!(
                r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#,
                r#"<Default Extension="xml" ContentType="application/xml"/><Default Extension="png" ContentType="image/png"/>"#,
                r#"<Default Extension="svg" ContentType="image/svg+xml"/><Override PartName="/docProps/core.xml" "#,
                r#"ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>"#,
                r#"<Override PartName="/word/document.xml" ContentType="{}.document.main+xml"/>"#
            ),
            WORD_TYPE
        );
        let (mut links, mut files) = (String::new(), Vec::new());
        for (name, bytes) in parts {
            types +=
                &format!(r#"<Override PartName="/word/{name}.xml" ContentType="{WORD_TYPE}.{name}+xml"/>"#);
            links += &relationship(name, name, &format!("{name}.xml"));
            files.push((format!("word/{name}.xml"), bytes));
        }
        for (number, forms) in (1..).zip(self.pictures) {
            for (form, bytes) in ["png", "svg"].into_iter().zip(forms) {
                links += &relationship(
                    &format!("{form}{number}"),
                    "image",
                    &format!("media/image{number}.{form}"),
                );
                files.push((format!("word/media/image{number}.{form}"), bytes));
            }
        }
        let in_package = |path: &str| format!(r#"xmlns="{SCHEMAS}/package/2006/{path}""#);
        let roots = relationship("document", "officeDocument", "word/document.xml")
            + &relationship("core", "core-properties", "docProps/core.xml");
        let properties = format!(
            r#"xmlns:cp="{SCHEMAS}/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/""#
        );
        let first = [
            ("[Content_Types].xml", xml("Types", &in_package("content-types"), &types)),
            ("_rels/.rels", xml("Relationships", &in_package("relationships"), &roots)),
            (
                "docProps/core.xml",
                xml("cp:coreProperties", &properties, &format!("<dc:title>{}</dc:title>", escape(title))),
            ),
            ("word/document.xml", word_xml("w:document", &format!("<w:body>{body}{PAGE}</w:body>"))),
            ("word/_rels/document.xml.rels", xml("Relationships", &in_package("relationships"), &links)),
        ];
        files.splice(..0, first.map(|(name, bytes)| (name.to_owned(), bytes)));
        archive(&files).expect("an archive can be written to memory")
    }
}

/// It states no time and no system of its own, so that its bytes are the same everywhere.
fn archive(files: &[(String, Vec<u8>)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).system(System::Dos);
    for (name, bytes) in files {
        let method =
            if name.ends_with(".png") { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        archive.start_file(name, options.compression_method(method))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
