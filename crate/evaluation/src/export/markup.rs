//! Headings, lists and tables in plain text, Markdown and LaTeX. Whatever a user's text holds, it stays text.

use super::paper::{self, Fitted};
use crate::present::table::{Cell, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Text,
    Markdown,
    Latex,
}

impl Markup {
    pub fn preamble(self) -> String {
        if self == Self::Latex {
            "% Needs \\usepackage{array,booktabs,longtable}".into()
        } else {
            String::new()
        }
    }

    pub fn heading(self, level: usize, text: &str) -> String {
        let text = self.escape(text);
        match self {
            Self::Text => {
                format!("{text}\n{}", (if level == 1 { "=" } else { "-" }).repeat(text.chars().count()))
            }
            Self::Markdown => format!("{} {text}", "#".repeat(level)),
            Self::Latex => format!("\\{}section*{{{text}}}", "sub".repeat(level - 1)),
        }
    }

    pub fn paragraph(self, text: &str) -> String {
        let text = self.escape(text);
        if self != Self::Markdown {
            return text;
        }
        // At the start of a line, these would open a list or a rule.
        let text = text.trim_start();
        let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let opens_block =
            text[digits..].starts_with(if digits == 0 { &['-', '+', '='][..] } else { &['.', ')'] });
        if opens_block { format!("{}\\{}", &text[..digits], &text[digits..]) } else { text.to_owned() }
    }

    pub fn list(self, items: &[String]) -> String {
        let lines = |bullet: &str| {
            items
                .iter()
                .map(|item| format!("{bullet} {}", self.paragraph(item)))
                .collect::<Vec<_>>()
                .join("\n")
        };
        match self {
            Self::Latex if !items.is_empty() => {
                format!("\\begin{{itemize}}\\small\\raggedright\n{}\n\\end{{itemize}}", lines("\\item"))
            }
            _ => lines("-"),
        }
    }

    pub fn table(self, table: &Table) -> String {
        let header: Vec<Cell> = table.header.iter().map(|name| name.as_str().into()).collect();
        let plain: Vec<&Vec<Cell>> = [&header].into_iter().chain(&table.rows).collect();
        let rows: Vec<Vec<String>> =
            plain.iter().map(|row| row.iter().map(|cell| self.cell(cell)).collect()).collect();
        let notes = table.notes.iter().map(|note| self.paragraph(&note.to_string()));
        let blocks: Vec<String> = match self {
            Self::Text => {
                return [self.escape(&table.title), aligned(&rows)]
                    .into_iter()
                    .chain(notes.map(|note| format!("  {note}")))
                    .collect::<Vec<_>>()
                    .join("\n");
            }
            Self::Markdown => {
                [self.heading(3, &table.title), piped(&rows)].into_iter().chain(notes).collect()
            }
            Self::Latex => paper::fit(&plain)
                .iter()
                .enumerate()
                .map(|(at, columns)| longtable(&self.escape(&table.title), at > 0, &rows, columns))
                .chain(notes.map(|note| format!("{{\\footnotesize {note}\\par}}")))
                .collect(),
        };
        blocks.join("\n\n")
    }

    /// In LaTeX, a cell may break before its interval and not inside it.
    fn cell(self, cell: &Cell) -> String {
        let interval = cell
            .interval
            .as_ref()
            .map(|ends| if self == Self::Latex { ends.replace(' ', "\u{a0}") } else { ends.clone() });
        self.escape(&Cell { interval, ..cell.clone() }.to_string())
    }

    fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            // GitHub's Markdown makes a link of a bare address.
            let links = (c == ':' && text[at..].starts_with("://"))
                || (c == '.' && at >= 3 && text.as_bytes()[at - 3..at].eq_ignore_ascii_case(b"www"));
            match (self, c) {
                (_, c) if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => escaped.push(' '),
                (Self::Markdown, '<') => escaped.push_str("&lt;"),
                (Self::Markdown, '>') => escaped.push_str("&gt;"),
                (Self::Markdown, '&') => escaped.push_str("&amp;"),
                (Self::Markdown, c) if links || "\\`*_[]|#~$!@".contains(c) => escaped.extend(['\\', c]),
                (Self::Latex, '\\') => escaped.push_str("\\textbackslash{}"),
                (Self::Latex, '\u{a0}') => escaped.push('~'),
                (Self::Latex, '·') => escaped.push_str("\\textperiodcentered{}"),
                (Self::Latex, '~') => escaped.push_str("\\textasciitilde{}"),
                (Self::Latex, '^') => escaped.push_str("\\textasciicircum{}"),
                (Self::Latex, '<') => escaped.push_str("\\textless{}"),
                (Self::Latex, '>') => escaped.push_str("\\textgreater{}"),
                (Self::Latex, '|') => escaped.push_str("\\textbar{}"),
                (Self::Latex, '[' | ']' | '*') => escaped.extend(['{', c, '}']),
                (Self::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
        escaped
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let pad = |(cell, width): (&String, &usize)| {
            format!("  {cell}{}", " ".repeat(width - cell.chars().count()))
        };
        row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn piped(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<String> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    lines.insert(1, "|---".repeat(rows[0].len()) + "|");
    lines.join("\n")
}

fn longtable(title: &str, continues: bool, rows: &[Vec<String>], columns: &[Fitted]) -> String {
    let line = |row: &Vec<String>| {
        let cells: Vec<&str> = columns.iter().map(|&(at, _)| &*row[at]).collect();
        cells.join(" & ") + " \\\\\n"
    };
    let layout = |&(_, share): &Fitted| match share {
        Some(share) => {
            format!(">{{\\raggedright\\arraybackslash}}p{{\\dimexpr{share:.3}\\linewidth-2\\tabcolsep}}")
        }
        None => "l".into(),
    };
    let layout: String = columns.iter().map(layout).collect();
    let caption =
        if continues { format!("\\caption*{{{title}, continued}}") } else { format!("\\caption{{{title}}}") };
    let (header, body) = (line(&rows[0]), rows[1..].iter().map(line).collect::<String>());
    // Every longtable takes a number, even one whose caption does not show it.
    let renumber = if continues { "\\addtocounter{table}{-1}" } else { "" };
    format!(
        "{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}{renumber}\n\\begin{{longtable}}{{{layout}}}\n{caption} \\\\\n\
         \\toprule\n{header}\\midrule\n\\endhead\n{body}\\bottomrule\n\\end{{longtable}}}}"
    )
}

#[cfg(test)]
mod tests {
    use super::Markup::{Latex, Markdown, Text};

    #[test]
    fn text_stays_text() {
        for (markup, text, expected) in [
            (Markdown, "<img src=x> a|b", "&lt;img src=x&gt; a\\|b"),
            (Markdown, "![x](http://y)", "\\!\\[x\\](http\\://y)"),
            (Markdown, "- item\n# heading", "\\- item \\# heading"),
            (Markdown, "1. first", "1\\. first"),
            (Latex, "\\input{x} 5% a_b", "\\textbackslash{}input\\{x\\} 5\\% a\\_b"),
            (Text, "red\u{1b}[31m", "red [31m"),
        ] {
            assert_eq!(markup.paragraph(text), expected);
        }
    }
}
