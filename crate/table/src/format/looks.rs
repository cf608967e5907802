//! How a sheet looks to its user: merged cells, hidden rows and columns. calamine keeps to the values, so
//! this is read from the workbook itself. Rows and columns count from 0.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::limits::MAX_SHEETS;

/// Rows and columns.
pub(super) type Area = (Range<u32>, Range<u32>);
/// An element that opens, with its local name, or `None` for text.
type Step<'a> = Option<(&'a str, &'a BytesStart<'a>)>;

#[derive(Debug, Default)]
pub(super) struct Looks {
    pub merged: Vec<Area>,
    pub hidden_rows: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    /// Whether some formula has no stored result.
    pub lacks_results: bool,
    /// In an .ods, the row and column just past each such formula.
    pub uncalculated: Vec<(u32, u32)>,
    /// Whether the writer asks for all formulas to be calculated on opening.
    pub is_stale: bool,
    /// The rows and columns up to the last value, where they are all to be held in memory.
    pub extent: (u32, u32),
}

/// The looks of each sheet, by its name or, in an .xls, by its position.
pub(super) type Sheets = Vec<(String, Looks)>;

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = element.attributes().flatten().find(|own| own.key.local_name().as_ref() == name)?;
    found.normalized_value(XmlVersion::Implicit1_0).ok().map(String::from)
}

fn count(element: &BytesStart<'_>, name: &str) -> Option<u32> {
    attribute(element, name)?.parse().ok()
}

fn is_on(element: &BytesStart<'_>, name: &str) -> bool {
    matches!(attribute(element, name).as_deref(), Some("1" | "true"))
}

fn walk(xml: impl BufRead, visit: &mut dyn FnMut(Step<'_>)) -> Option<()> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(xml), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(element) | Event::Empty(element) => {
                visit(Some((element.local_name().as_ref(), &element)))
            }
            Event::Text(_) => visit(None),
            Event::Eof => return Some(()),
            _ => {}
        }
        buffer.clear();
    }
}

pub(super) fn of_xlsx(bytes: &[u8]) -> Option<Sheets> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let (mut sheets, mut targets, mut is_stale) = (Vec::new(), HashMap::new(), false);
    for part in ["xl/workbook.xml", "xl/_rels/workbook.xml.rels"] {
        walk(BufReader::new(zip.by_name(part).ok()?), &mut |element| match element {
            Some(("sheet", sheet)) => sheets.extend(attribute(sheet, "name").zip(attribute(sheet, "id"))),
            Some(("Relationship", link)) => {
                targets.extend(attribute(link, "Id").zip(attribute(link, "Target")))
            }
            Some(("calcPr", settings)) => is_stale = is_on(settings, "fullCalcOnLoad"),
            _ => {}
        })?;
    }
    let looks = |(name, id): (String, String)| {
        let path = format!("xl/{}", targets.get(&id)?.trim_start_matches('/').trim_start_matches("xl/"));
        Some((name, Looks { is_stale, ..of_worksheet(BufReader::new(zip.by_name(&path).ok()?))? }))
    };
    Some(sheets.into_iter().take(MAX_SHEETS).filter_map(looks).collect())
}

fn of_worksheet(xml: impl BufRead) -> Option<Looks> {
    let mut looks = Looks::default();
    // A result of empty text is stored as an empty value of type `str`.
    let (mut row, mut is_text, mut awaits_result, mut in_value) = (0u32, false, false, false);
    walk(xml, &mut |element| {
        let Some((name, element)) = element else { return awaits_result &= !in_value };
        in_value = name == "v";
        match name {
            "row" => {
                row = count(element, "r").unwrap_or(row.saturating_add(1));
                looks.hidden_rows.extend(is_on(element, "hidden").then(|| row.saturating_sub(1)..row));
            }
            "col" if is_on(element, "hidden") => {
                let columns = count(element, "min").zip(count(element, "max"));
                looks.hidden_columns.extend(columns.map(|(first, last)| first.saturating_sub(1)..last));
            }
            "c" => {
                looks.lacks_results |= std::mem::take(&mut awaits_result);
                is_text = attribute(element, "t").as_deref() == Some("str");
            }
            "f" if row > 0 => awaits_result = true,
            "v" | "is" => awaits_result &= !is_text && name == "v",
            "mergeCell" => looks.merged.extend(attribute(element, "ref").as_deref().and_then(area)),
            _ => {}
        }
    })?;
    looks.lacks_results |= awaits_result;
    Some(looks)
}

/// The rows and columns of `A2:B7`.
fn area(reference: &str) -> Option<Area> {
    let place = |cell: &str| {
        let (letters, row) =
            cell.split_at(cell.find(|c: char| c.is_ascii_digit()).filter(|at| (1..4).contains(at))?);
        Some((
            row.parse::<u32>().ok()?,
            letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter & 31)),
        ))
    };
    let (first, last) = reference.split_once(':')?;
    let ((top, left), (bottom, right)) = (place(first)?, place(last)?);
    Some((top.checked_sub(1)?..bottom, left.checked_sub(1)?..right))
}

pub(super) fn of_ods(bytes: &[u8]) -> Option<Sheets> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let (mut sheets, mut rows, mut column) = (Sheets::new(), 0..0, 0u32);
    walk(BufReader::new(zip.by_name("content.xml").ok()?), &mut |element| {
        let Some((name, element)) = element else { return };
        if name == "table" {
            sheets.push((attribute(element, "name").unwrap_or_default(), Looks::default()));
            (rows, column) = (0..0, 0);
        }
        let Some((_, looks)) = sheets.last_mut() else { return };
        let from = |start: u32, name| start..start.saturating_add(count(element, name).unwrap_or(1));
        let is_hidden = || attribute(element, "visibility").is_some_and(|value| value != "visible");
        match name {
            "table-row" => {
                (rows, column) = (from(rows.end, "number-rows-repeated"), 0);
                looks.hidden_rows.extend(is_hidden().then(|| rows.clone()));
            }
            // A formula whose result is empty text has no type, but it has a paragraph.
            "p" if looks.uncalculated.last() == Some(&(rows.end, column)) => drop(looks.uncalculated.pop()),
            "table-column" | "table-cell" | "covered-table-cell" => {
                let columns = from(column, "number-columns-repeated");
                let spanned =
                    (from(rows.start, "number-rows-spanned"), from(column, "number-columns-spanned"));
                looks.merged.extend((spanned.0.len() > 1 || spanned.1.len() > 1).then_some(spanned));
                if [
                    "value-type",
                    "value",
                    "string-value",
                    "date-value",
                    "time-value",
                    "boolean-value",
                    "formula",
                ]
                .iter()
                .any(|name| attribute(element, name).is_some())
                {
                    looks.extent = (rows.end, looks.extent.1.max(columns.end));
                }
                let lacks_result =
                    attribute(element, "formula").is_some() && attribute(element, "value-type").is_none();
                looks.uncalculated.extend(lacks_result.then_some((rows.end, columns.end)));
                column = columns.end;
                looks.hidden_columns.extend(is_hidden().then_some(columns));
            }
            _ => {}
        }
    })?;
    Some(sheets)
}

/// Walks the records of the `Workbook` stream ([MS-XLS] 2.3), in which each sheet follows the one before.
pub(super) fn of_xls(bytes: &[u8]) -> Option<Sheets> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let mut stream = Vec::new();
    let name = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name))?;
    file.open_stream(name).ok()?.take(bytes.len() as u64).read_to_end(&mut stream).ok()?;
    let (mut sheets, mut depth, mut rest) = (Sheets::new(), 0, &stream[..]);
    while let Some((&[a, b, c, d], after)) = rest.split_first_chunk() {
        let Some((data, next)) = after.split_at_checked(usize::from(u16::from_le_bytes([c, d]))) else {
            break;
        };
        let word = |at: usize| {
            data.get(at..at + 2).map_or(0, |word| u32::from(u16::from_le_bytes([word[0], word[1]])))
        };
        let kind = u16::from_le_bytes([a, b]);
        if kind == BEGIN && depth == 0 {
            sheets.push(Default::default());
        }
        depth += i32::from(kind == BEGIN) - i32::from(kind == END);
        let looks = &mut sheets.last_mut()?.1;
        match kind {
            ROW if word(12) & 0x20 != 0 => looks.hidden_rows.push(word(0)..word(0) + 1),
            COLUMNS if word(8) & 1 != 0 => looks.hidden_columns.push(word(0)..word(2) + 1),
            MERGED => {
                let areas = (2..data.len()).step_by(8);
                looks
                    .merged
                    .extend(areas.map(|at| (word(at)..word(at + 2) + 1, word(at + 4)..word(at + 6) + 1)));
            }
            _ if VALUES.contains(&kind) => {
                let last = if kind == VALUES[0] { word(data.len().saturating_sub(2)) } else { word(2) };
                looks.extent = (looks.extent.0.max(word(0) + 1), looks.extent.1.max(last + 1));
            }
            _ => {}
        }
        rest = next;
    }
    // The first part is about the workbook as a whole.
    Some(sheets.into_iter().skip(1).collect())
}

const BEGIN: u16 = 0x809;
const END: u16 = 0x0a;
const ROW: u16 = 0x208;
const COLUMNS: u16 = 0x7d;
const MERGED: u16 = 0xe5;
/// The first holds a run of numbers, and ends with its last column.
const VALUES: [u16; 7] = [0xbd, 0x06, 0xfd, 0x203, 0x204, 0x205, 0x27e];
