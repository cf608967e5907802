//! The one page that a committee acts on. It gives up detail, step by step, until it fits a Letter sheet.

use cxr_figure::{PAPER_WIDTH, wrapped};
use cxr_stats::Metric;

use super::findings::{Finding, Findings};
use super::paper::{Caption, Number, Part, Picture, notes_of};
use super::{Report, widths};
use crate::present::document::Block;
use crate::present::lines::{HeadlineFigure, LabelledText};
use crate::present::methods::DISCLAIMER;
use crate::present::number::{counted, listed};
use crate::present::summary;
use crate::present::table::{Table, TableTopic};
use crate::present::terms::in_sentence;
use crate::results::Evaluation;
use crate::results::warning::Severity;

/// In pixels, with a margin for fonts that differ. The heights below follow `report.css`, and Word's are smaller.
const HEIGHT: f64 = 905.0;
const MOST_HEADLINES: usize = 6;
const LABEL_WIDTH: f64 = 112.0;
const LIMITS: &str = "The truth is taken as correct, and the intervals show chance alone. Other patients, equipment or \
    prevalence may give other results.";

/// How much the page may say.
#[derive(Clone, Copy)]
struct Allowance {
    /// In each line.
    letters: usize,
    rows: usize,
    criteria: usize,
    warnings: usize,
}

const ALLOWANCES: [Allowance; 9] = [
    Allowance { letters: 520, rows: 16, criteria: 8, warnings: 4 },
    Allowance { letters: 340, rows: 16, criteria: 8, warnings: 3 },
    Allowance { letters: 340, rows: 10, criteria: 6, warnings: 2 },
    Allowance { letters: 260, rows: 6, criteria: 6, warnings: 2 },
    Allowance { letters: 260, rows: 4, criteria: 4, warnings: 1 },
    Allowance { letters: 160, rows: 4, criteria: 4, warnings: 1 },
    Allowance { letters: 160, rows: 4, criteria: 0, warnings: 1 },
    Allowance { letters: 100, rows: 2, criteria: 0, warnings: 1 },
    Allowance { letters: 40, rows: 1, criteria: 0, warnings: 1 },
];

pub(super) fn lay_out(report: &Report, evaluation: &Evaluation) -> Vec<Part> {
    let shown = evaluation.present();
    let page =
        Page { report, findings: Findings { evaluation, shown: &shown, at: evaluation.leading_model() } };
    let top = 26.0 * lines(&report.document.title, PAPER_WIDTH, 23.5)
        + 16.0 * lines(&report.document.byline, PAPER_WIDTH, 12.0)
        + 6.0;
    let (mut parts, mut room) = (Vec::new(), 0.0);
    for allowance in ALLOWANCES {
        parts = page.parts(allowance);
        room = HEIGHT - top - parts.iter().map(height).sum::<f64>();
        if room >= 0.0 {
            break;
        }
    }
    // The decision and the disclaimer stay at the foot.
    let foot = parts.len() - 2;
    parts.splice(foot..foot, page.pictures(room - 32.0).map(Part::Pictures));
    parts
}

struct Page<'a> {
    report: &'a Report,
    findings: Findings<'a>,
}

/// The start of `text`, to the end of a word.
fn clipped(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => {
            format!("{} …", text[..end].rsplit_once(' ').map_or(&text[..end], |(words, _)| words))
        }
        None => text.into(),
    }
}

impl Finding {
    /// As many whole sentences as are allowed, and where to find the rest.
    fn within(&self, letters: usize) -> LabelledText {
        let (mut text, mut is_cut) = (String::new(), false);
        for sentence in &self.sentences {
            // The first is seldom broken off, as its end may qualify its start.
            let most = if text.is_empty() { letters.max((2 * letters).min(340)) } else { letters };
            is_cut = text.chars().count() + sentence.chars().count() > most;
            if text.is_empty() {
                text = clipped(sentence, most);
            } else if !is_cut {
                text.extend([" ", sentence]);
            }
            if is_cut {
                break;
            }
        }
        text.extend(is_cut.then(|| format!(" More in {}.", self.section)));
        LabelledText { label: self.label.into(), text }
    }
}

/// What the headlines must not be read without.
fn beside(figures: &[HeadlineFigure], level: &str) -> Finding {
    let mut sentences = vec![format!("Under each estimate is its {level} interval, if it has one.")];
    for (at, figure) in figures.iter().enumerate() {
        if let Some(note) =
            figure.note.as_ref().filter(|_| figures[..at].iter().all(|other| other.note != figure.note))
        {
            let labels: Vec<&str> =
                figures.iter().filter(|other| other.note == figure.note).map(|other| &*other.label).collect();
            sentences.push(format!("{}: {}.", listed(&labels), note.trim_end_matches('.')));
        }
        if !figure.beside.is_empty() {
            sentences.push(format!("Beside {}. {}.", in_sentence(&figure.label), figure.beside.join(". ")));
        }
    }
    Finding { label: "", sentences, section: "Results" }
}

impl Page<'_> {
    /// What the document's summary repeats from later sections.
    fn extract(&self) -> impl Iterator<Item = &Block> {
        let blocks = self.report.document.sections.iter().take(1).flat_map(|summary| &summary.blocks);
        blocks.flat_map(|block| if let Block::Extract { blocks } = block { &blocks[..] } else { &[] })
    }

    fn parts(&self, Allowance { letters, rows, criteria, warnings }: Allowance) -> Vec<Part> {
        let (findings, evaluation) = (&self.findings, self.findings.evaluation);
        let labelled = |name: &str, lines: Vec<Finding>| {
            Part::Labelled(name.into(), lines.iter().map(|line| line.within(letters)).collect())
        };
        let line = |label, text: String| Finding { label, sentences: vec![text], section: "the appendix" };
        let mut parts = vec![Part::Heading(1, "Summary".into()), labelled("The study", findings.study())];
        // The figures at the expected prevalence and the failure rate have lines of their own.
        let mut figures = findings.shown.models[findings.at].opening.clone();
        figures.retain(|own| !own.metric.needs_prevalence() && own.metric != Metric::FailureRate);
        figures.truncate(if evaluation.leaderboard.is_none() { MOST_HEADLINES } else { 0 });
        if !figures.is_empty() {
            let note = beside(&figures, &evaluation.level()).within(letters).text;
            for figure in &mut figures {
                (figure.beside, figure.note) = (Vec::new(), None);
                figure.basis.truncate(figure.basis.find(';').unwrap_or(figure.basis.len()));
            }
            parts.extend([Part::Headlines(figures), Part::Note(note)]);
        }
        for block in self.extract() {
            if let Block::Table { table } = block
                && table.topic != TableTopic::Criteria
            {
                parts.push(shortened(table, rows, letters));
            }
        }
        let mut below = findings.consequences();
        match summary::criteria(evaluation, criteria) {
            Some(Block::Table { mut table }) => {
                // How many more patients would settle a criterion is left to the appendix.
                table.keep_columns(|column| column < 4);
                table.notes.truncate(1);
                parts.push(Part::Table(Number::None, table));
            }
            Some(Block::Paragraph { text }) => below.insert(0, line("Criteria", text)),
            _ => below
                .insert(0, line("Criteria", "None was set, so the result is judged against nothing.".into())),
        }
        let readers = self.report.document.sections.iter().filter(|section| section.id == "readers");
        for section in readers {
            let paragraphs = section.blocks.iter().filter_map(|block| {
                if let Block::Paragraph { text } = block { Some(text.clone()) } else { None }
            });
            let sentences: Vec<String> = paragraphs.collect();
            below.extend((!sentences.is_empty()).then_some(Finding {
                label: "Readers",
                sentences,
                section: "Against readers",
            }));
        }
        let titles: Vec<&str> = self.report.steps.iter().map(|step| &*step.title).collect();
        below.extend((!titles.is_empty()).then(|| line("Also appended", titles.join("; ") + ".")));
        below.push(line("Limits", LIMITS.into()));
        let said = below.iter().flat_map(|finding| &finding.sentences).cloned().collect::<Vec<_>>();
        parts.push(labelled("What follows", below));
        if evaluation.models.len() > 1 {
            let name = clipped(&evaluation.models[findings.at].name, 60);
            parts.push(Part::Note(format!("Threshold, practice, failures and subgroup are those of {name}. The appendix has every model's.")));
        }

        let mut lines = findings.shown.warnings.clone();
        lines.retain(|line| line.severity != Severity::Note && !said.contains(&line.text));
        let more = lines.len().saturating_sub(warnings) as u32;
        lines.truncate(warnings);
        lines.extend(self.report.set_aside.clone());
        lines.iter_mut().for_each(|line| line.text = clipped(&line.text, 2 * letters));
        parts.extend((!lines.is_empty()).then_some(Part::Warnings(lines)));
        let pointer = format!("{}: see Warnings and limits.", counted(more, "more warning", "more warnings"));
        parts.extend((more > 0).then_some(Part::Note(pointer)));
        parts.extend([Part::Signatures, Part::Note(DISCLAIMER.into())]);
        parts
    }

    /// The summary's figures, if they can be drawn in `room`.
    fn pictures(&self, room: f64) -> Option<Vec<Picture>> {
        let plans = self
            .extract()
            .flat_map(|block| if let Block::Figures { figures } = block { &figures[..] } else { &[] });
        let figures: Vec<_> = plans.flat_map(|&plan| self.findings.evaluation.figures(plan)).collect();
        let widths: &[f64] =
            if figures.first()?.is_wide() { &[PAPER_WIDTH] } else { &[318.0, 280.0, 240.0, 190.0, 160.0] };
        widths.iter().find_map(|&width| {
            let picture = |figure: &cxr_figure::Figure| {
                let caption =
                    Caption { number: Number::None, title: figure.title.clone(), text: String::new() };
                // Several models cannot be told apart in a miniature, which has no legend.
                let is_clear = width > 200.0 || self.findings.evaluation.models.len() == 1;
                Some(Picture { scene: figure.draw(width), caption })
                    .filter(|own| is_clear && own.scene.height <= room)
            };
            figures.iter().map(picture).collect()
        })
    }
}

/// The first rows, and the columns that fit.
fn shortened(table: &Table, rows: usize, letters: usize) -> Part {
    let mut short = table.clone();
    short.rows.truncate(rows);
    short.rows.iter_mut().flatten().for_each(|cell| cell.text = clipped(&cell.text, letters));
    let mut short = widths::fitted(&short).swap_remove(0);
    short
        .notes
        .retain(|note| note.mark.is_none() || short.rows.iter().flatten().any(|cell| cell.mark == note.mark));
    if short.rows.len() < table.rows.len() {
        short.title += &format!(": the first {}", short.rows.len());
    }
    if notes_of(&short).chars().count() > letters {
        short.notes.clear();
        short.note("The appendix has this table in full, with its notes.");
    }
    Part::Table(Number::None, short)
}

/// How many lines `text` takes in type of `size` pixels.
fn lines(text: &str, width: f64, size: f64) -> f64 {
    wrapped(text, width * 12.0 / size).len() as f64
}

fn height(part: &Part) -> f64 {
    match part {
        Part::Heading(..) => 42.0,
        Part::Note(text) => 4.0 + 14.0 * lines(text, PAPER_WIDTH, 11.0),
        Part::Labelled(_, rows) => {
            6.0 + rows
                .iter()
                .map(|row| 5.0 + 16.0 * lines(&row.text, PAPER_WIDTH - LABEL_WIDTH, 12.0))
                .sum::<f64>()
        }
        Part::Warnings(rows) => rows
            .iter()
            .map(|row| 4.0 + 16.0 * lines(&format!("Warning.. {}", row.text), PAPER_WIDTH - 12.0, 12.0))
            .sum(),
        Part::Headlines(figures) => {
            let width = PAPER_WIDTH / figures.len() as f64 - 12.0;
            let of = |own: &HeadlineFigure| {
                lines(&own.label, width, 12.5)
                    + lines(own.interval.as_deref().unwrap_or_default(), width, 12.0)
            };
            58.0 + 16.0 * figures.iter().map(of).fold(0.0, f64::max)
        }
        Part::Table(_, table) => {
            let (columns, is_crowded) = (widths::columns(table), widths::is_crowded(table));
            let row = |cells: Vec<(String, bool)>, size: f64| {
                let of = |((text, is_stacked), width): ((String, bool), &f64)| {
                    if is_stacked { 2.0 } else { lines(&text, width - widths::PADDING + 2.0, size) }
                };
                5.0 + 14.5 * cells.into_iter().zip(&columns).map(of).fold(1.0, f64::max)
            };
            let body = table.rows.iter().map(|cells| {
                row(
                    cells
                        .iter()
                        .map(|cell| (cell.to_string(), is_crowded && cell.interval.is_some()))
                        .collect(),
                    11.0,
                )
            });
            let head = row(table.header.iter().map(|name| (name.clone(), false)).collect(), 11.5);
            40.0 + head + body.sum::<f64>() + 14.0 * lines(&notes_of(table), PAPER_WIDTH, 11.0)
        }
        Part::Signatures => 116.0,
        _ => 0.0,
    }
}
