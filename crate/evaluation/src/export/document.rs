//! The document as text, Markdown or LaTeX.

use cxr_sort::Arrange;

use super::markup::Markup;
use crate::present::document::{Block, Document, Section};
use crate::present::methods::DISCLAIMER;

/// In a terminal, warnings go to standard error, and this prose would bury the numbers.
const NOT_IN_A_TERMINAL: [&str; 3] = ["limits", "methods", "record"];

pub(super) fn write(document: &Document, markup: Markup) -> String {
    write_ending_in(document, markup, DISCLAIMER)
}

pub(crate) fn write_ending_in(document: &Document, markup: Markup, disclaimer: &str) -> String {
    let mut sections: Vec<&Section> = document.sections.iter().collect();
    if markup == Markup::Text {
        sections.retain(|section| !NOT_IN_A_TERMINAL.contains(&section.id));
        sections.arrange_by_key(|section| section.id == "cases");
    }
    let mut parts =
        vec![markup.preamble(), markup.heading(1, &document.title), markup.paragraph(&document.byline)];
    for section in sections {
        let blocks: Vec<String> = section.blocks.iter().map(|block| write_block(block, markup)).collect();
        if blocks.iter().any(|block| !block.is_empty()) {
            parts.push(markup.heading(2, &section.title));
            parts.extend(blocks);
        }
    }
    parts.push(markup.paragraph(disclaimer));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn write_block(block: &Block, markup: Markup) -> String {
    match block {
        Block::Heading { text } => markup.heading(3, text),
        Block::Paragraph { text } | Block::Aside { text } => markup.paragraph(text),
        Block::List { items } => markup.list(items),
        Block::Table { table } => markup.table(table),
        Block::Warnings { lines } => {
            markup.list(&lines.iter().map(|line| line.text.clone()).collect::<Vec<_>>())
        }
        Block::Labelled { lines, .. } if markup != Markup::Text => markup
            .list(&lines.iter().map(|line| format!("{}: {}", line.label, line.text)).collect::<Vec<_>>()),
        Block::Labelled { .. }
        | Block::Figures { .. }
        | Block::Drawing { .. }
        | Block::Headlines { .. }
        | Block::Listing { .. }
        | Block::Extract { .. } => String::new(),
    }
}
