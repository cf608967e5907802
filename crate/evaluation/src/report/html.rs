//! The report as one HTML file.

use cxr_figure::{Ground, Scene, escape};

use super::paper::{Caption, DECISIONS, FOOTER, Number, Paper, Part, SIGNED, notes_of, severity_word};
use super::widths::{is_crowded, is_numeric};
use crate::present::lines::{HeadlineFigure, LabelledText};
use crate::present::table::{Cell, Table};

/// Whatever becomes of the file, it can run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// Up to this many rows, a table is kept on one page.
const SHORT: usize = 10;

pub(super) fn write(paper: &Paper) -> String {
    let (title, styles) = (escape(&paper.title), include_str!("report.css").replace("FOOTER", FOOTER));
    let mut top = format!("<h1>{title}</h1>\n{}", tag("p class=\"byline\"", &paper.byline));
    if let Some(parts) = &paper.first_page {
        top = format!(
            "<section class=\"summary\" aria-label=\"Summary\">{top}\n{}</section>\n<h1>Appendix</h1>",
            each(parts, part)
        );
    }
    format!(
        "<!doctype html>\n<html lang=\"en\" translate=\"no\">\n<head><meta charset=\"utf-8\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta name=\"google\" content=\"notranslate\"><title>{title}</title><style>{styles}</style></head>\n\
         <body><main>\n{top}\n{}</main></body>\n</html>\n",
        each(&paper.parts, part)
    )
}

/// An element around markup. `opening` is its name, and then any attributes.
fn around(opening: &str, markup: &str) -> String {
    format!("<{opening}>{markup}</{}>", opening.split(' ').next().unwrap_or(opening))
}

/// An element around text.
fn tag(opening: &str, text: &str) -> String {
    around(opening, &escape(text))
}

fn each<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect()
}

fn drawing(scene: &Scene) -> String {
    around("div class=\"drawing\"", &scene.svg(Ground::Paper))
}

fn caption(Caption { number, title, text }: &Caption) -> String {
    format!("{} {}", tag("strong", &format!("{}{title}.", number.label("Figure"))), escape(text))
}

fn part(part: &Part) -> String {
    let markup = match part {
        Part::Heading(level, text) => tag(&format!("h{}", level + 1), text),
        Part::Paragraph(text) => tag("p", text),
        Part::Note(text) => tag("p class=\"note\"", text),
        Part::List(items) => around("ul", &each(items, |item| tag("li", item))),
        Part::Warnings(lines) => {
            let items = each(lines, |line| {
                let word = severity_word(line.severity);
                let opening = format!("li class=\"{}\"", word.to_lowercase());
                around(&opening, &format!("<strong>{word}.</strong> {}", escape(&line.text)))
            });
            around("ul class=\"warnings\"", &items)
        }
        Part::Headlines(figures) => around("dl class=\"headlines\"", &each(figures, headline)),
        Part::Labelled(name, lines) => {
            let opening = format!("table class=\"labelled\" aria-label=\"{}\"", escape(name));
            around(&opening, &around("tbody", &each(lines, labelled)))
        }
        Part::Table(number, own) => table(*number, own),
        Part::Listing(lines) => around("div class=\"listing\"", &each(lines, |line| tag("code", line))),
        Part::Pictures(row) => {
            let figures = each(row, |own| {
                around("figure", &(drawing(&own.scene) + &around("figcaption", &caption(&own.caption))))
            });
            around("div class=\"figures\"", &figures)
        }
        Part::Key(own, scene) => {
            let key = around("p class=\"note\"", &caption(own)) + &each(scene.as_slice(), drawing);
            around("div class=\"miniatures-key\"", &key)
        }
        Part::Miniatures(name, counts, scenes) => {
            let heading = around("h3", &format!("{} {}", escape(name), tag("span class=\"note\"", counts)));
            let figures = each(scenes, |(title, scene)| {
                around("figure", &(tag("figcaption", title) + &drawing(scene)))
            });
            around("div class=\"miniatures\"", &(heading + &around("div class=\"figures\"", &figures)))
        }
        Part::Signatures => {
            let places = around("div class=\"places\"", &each(&SIGNED, |name| tag("span", name)));
            let decisions =
                format!("<p><strong>Decision</strong>\u{2003}{}</p>", DECISIONS[0]) + &tag("p", DECISIONS[1]);
            around("div class=\"signatures\"", &(decisions + &places))
        }
    };
    markup + "\n"
}

fn headline(figure: &HeadlineFigure) -> String {
    let notes = [&figure.basis].into_iter().chain(&figure.beside).chain(&figure.note);
    let parts = [
        tag("dt", &figure.label),
        tag("dd class=\"value\"", &figure.value),
        each(figure.interval.as_slice(), |ends| tag("dd", ends)),
        notes.map(|note| tag("dd class=\"note\"", note)).collect(),
    ];
    around("div class=\"headline\"", &parts.concat())
}

fn labelled(LabelledText { label, text }: &LabelledText) -> String {
    let is_digest = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let text =
        if is_digest { tag("code", text) } else { Vec::from_iter(text.lines().map(escape)).join("<br>") };
    around("tr", &(tag("th scope=\"row\"", label) + &around("td", &text)))
}

/// A number breaks only before its interval.
fn content(cell: &Cell, is_crowded: bool) -> String {
    let mark = each(cell.mark.as_slice(), |mark| tag("sup", &format!(" [{mark}]")));
    let interval = each(cell.interval.as_slice(), |ends| {
        format!(
            "{}{}",
            if is_crowded { "<br>" } else { " " },
            tag("span class=\"interval\"", &format!("({ends})"))
        )
    });
    around("span", &(escape(&cell.text) + &mark)) + &interval
}

/// As a journal sets it: its title above, its notes below.
fn table(number: Number, table: &Table) -> String {
    let is_crowded = is_crowded(table);
    let kind = |column: usize| if is_numeric(table, column) { " class=\"number\"" } else { "" };
    let header = table
        .header
        .iter()
        .enumerate()
        .map(|(column, text)| tag(&format!("th scope=\"col\"{}", kind(column)), text));
    let rows = each(&table.rows, |row| {
        let opening =
            |column| if column == 0 { "th scope=\"row\"".into() } else { format!("td{}", kind(column)) };
        let cells =
            row.iter().enumerate().map(|(column, cell)| around(&opening(column), &content(cell, is_crowded)));
        around("tr", &cells.collect::<String>())
    });
    let inner = [
        tag("caption", &(number.label("Table") + &table.title)),
        around("thead", &around("tr", &header.collect::<String>())),
        around("tbody", &rows),
    ];
    let mut markup = around(if is_crowded { "table class=\"crowded\"" } else { "table" }, &inner.concat());
    markup.extend((!table.notes.is_empty()).then(|| tag("p class=\"note\"", &notes_of(table))));
    around(
        if table.rows.len() > SHORT { "div class=\"table\"" } else { "div class=\"table whole\"" },
        &markup,
    )
}
