//! A document's sections as parts, with their figures drawn and their tables and figures numbered.

use cxr_cohort::ScoreKind;
use cxr_figure::{Figure, LegendEntry, Pen, Plot, Swatch};

use super::paper::{Caption, Number, Part, Picture};
use super::{Report, checklist, widths};
use crate::present::document::{Block, Document, FigurePlan};
use crate::present::number::counted;
use crate::present::table::Table;
use crate::results::{DecisionRule, Evaluation};

/// Up to this many classes get full-size figures. More get a row of miniatures each.
const FULL_SIZE_CLASSES: usize = 3;
const MINIATURE_WIDTH: f64 = 132.0;

#[derive(Default)]
struct Sheet<'a> {
    evaluation: Option<&'a Evaluation>,
    parts: Vec<Part>,
    sections: usize,
    tables: usize,
    figures: usize,
    /// Whether the last row of pictures has room for another.
    is_open: bool,
}

pub(super) fn lay_out(report: &Report) -> Vec<Part> {
    let mut sheet = Sheet { evaluation: report.evaluation.as_ref(), ..Sheet::default() };
    let (summary, sections) = report.document.sections.split_at(usize::from(report.evaluation.is_some()));
    for section in sections {
        sheet.section(&section.title);
        // What the summary says of an only model, the first page has no room for in full.
        let sentences =
            summary.iter().flat_map(|summary| &summary.blocks).filter(|_| section.id == "results");
        sheet.blocks(sentences.filter(|block| matches!(block, Block::List { .. })).chain(&section.blocks), 2);
    }
    if let Some(evaluation) = &report.evaluation {
        sheet.parts.push(Part::Heading(2, "Reporting checklists".into()));
        sheet.table(&checklist::table(evaluation, sections));
    }
    sheet.evaluation = None;
    for Document { title, byline, sections } in &report.steps {
        sheet.section(title);
        sheet.parts.push(Part::Note(byline.clone()));
        for section in sections {
            sheet.parts.push(Part::Heading(2, section.title.clone()));
            sheet.blocks(&section.blocks, 3);
        }
    }
    sheet.parts.extend(report.evaluation.is_none().then(|| Part::Note(report.disclaimer().into())));
    sheet.parts
}

/// One line for each field of a JSON object. Copied out, they are still valid JSON.
fn listing(json: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in json.trim().lines() {
        let goes_on = line.starts_with("   ") || line.starts_with("  }") || line.starts_with("  ]");
        match lines.last_mut().filter(|_| goes_on) {
            Some(last) => last.extend([" ", line.trim()]),
            None => lines.push(line.trim().into()),
        }
    }
    lines
}

impl Sheet<'_> {
    fn section(&mut self, title: &str) {
        self.sections += 1;
        self.parts.push(Part::Heading(1, format!("{}. {title}", self.sections)));
    }

    /// `level` is that of the headings among them.
    fn blocks<'b>(&mut self, blocks: impl IntoIterator<Item = &'b Block>, level: usize) {
        for block in blocks {
            match block.clone() {
                Block::Heading { text } => self.parts.push(Part::Heading(level, text)),
                Block::Paragraph { text } => self.parts.push(Part::Paragraph(text)),
                Block::Aside { text } => self.parts.push(Part::Note(text)),
                Block::List { items } => self.parts.extend((!items.is_empty()).then_some(Part::List(items))),
                Block::Warnings { lines } => {
                    self.parts.extend((!lines.is_empty()).then_some(Part::Warnings(lines)))
                }
                Block::Headlines { figures } => {
                    self.parts.extend(figures.chunks(6).map(|row| Part::Headlines(row.into())));
                }
                Block::Labelled { name, lines } => self.parts.push(Part::Labelled(name, lines)),
                Block::Listing { title, json } => {
                    self.parts.extend([Part::Heading(level, title), Part::Listing(listing(&json))]);
                }
                Block::Table { table } => self.table(&table),
                Block::Drawing { figure } => self.figure(figure, ""),
                Block::Figures { figures } => figures.into_iter().for_each(|plan| self.plan(plan)),
                Block::Extract { .. } => {}
            }
        }
    }

    fn table(&mut self, table: &Table) {
        self.tables += 1;
        for (at, part) in widths::fitted(table).into_iter().enumerate() {
            let number = if at == 0 { Number::New(self.tables) } else { Number::Continued(self.tables) };
            self.parts.push(Part::Table(number, part));
        }
    }

    fn caption(&mut self, title: String, text: String) -> Caption {
        self.figures += 1;
        Caption { number: Number::New(self.figures), title, text }
    }

    /// `about` follows the title. Square figures stand two abreast.
    fn figure(&mut self, figure: Figure, about: &str) {
        let (scene, is_wide) = (figure.on_paper(), figure.is_wide());
        let title = if about.is_empty() { figure.title } else { format!("{}: {about}", figure.title) };
        let picture = Picture { scene, caption: self.caption(title, figure.caption) };
        match self.parts.last_mut() {
            Some(Part::Pictures(row)) if self.is_open && !is_wide => {
                row.push(picture);
                self.is_open = false;
            }
            _ => {
                self.parts.push(Part::Pictures(vec![picture]));
                self.is_open = !is_wide;
            }
        }
    }

    fn plan(&mut self, plan: FigurePlan) {
        let Some(evaluation) = self.evaluation else { return };
        let about = match plan {
            FigurePlan::Classes { model } if evaluation.cohort.classes.len() > FULL_SIZE_CLASSES => {
                return self.miniatures(evaluation, model);
            }
            FigurePlan::Classes { model } => return self.full_size(evaluation, model),
            FigurePlan::ClassForest { model, .. }
            | FigurePlan::LongTail { model }
            | FigurePlan::Subgroups { model, .. }
                if evaluation.models.len() > 1 =>
            {
                &evaluation.models[model].name
            }
            _ => "",
        };
        evaluation.figures(plan).into_iter().for_each(|figure| self.figure(figure, about));
    }

    fn full_size(&mut self, evaluation: &Evaluation, leader: usize) {
        let has_one_model = |figure: &Figure| ["calibration", "scores"].contains(&figure.name);
        for (class, summary) in evaluation.cohort.classes.iter().enumerate() {
            let name = (!evaluation.is_binary()).then_some(summary.name.as_str());
            let mut shared =
                evaluation.class_figures(leader, class).into_iter().filter(|own| !has_one_model(own));
            self.is_open = false;
            // A model's calibration and scores stand side by side, which an odd number of shared figures would upset.
            shared.by_ref().take(2).for_each(|figure| self.figure(figure, name.unwrap_or_default()));
            for (model, result) in evaluation.models.iter().enumerate() {
                let about =
                    name.into_iter().chain((evaluation.models.len() > 1).then_some(result.name.as_str()));
                let about = Vec::from_iter(about).join(", ");
                let own = evaluation.class_figures(model, class).into_iter().filter(has_one_model);
                own.for_each(|figure| self.figure(figure, &about));
            }
            shared.for_each(|figure| self.figure(figure, name.unwrap_or_default()));
        }
    }

    fn miniatures(&mut self, evaluation: &Evaluation, model: usize) {
        let is_several = evaluation.models.len() > 1;
        let mut text = String::from(
            "A symbol marks the decisions in force, and an upright dotted line the threshold. Dashed grey lines show \
             guessing, perfect calibration, and acting on everyone. Scores of positive cases point up, and those of \
             negative cases down.",
        );
        if is_several {
            text += &format!(" Calibration and scores are those of {}.", evaluation.models[model].name);
        }
        if evaluation.models.iter().any(|model| model.runs > 1) {
            text += " Of a model with several runs, the first run is drawn.";
        }
        let caption = self.caption("Each class".into(), text);
        self.parts.push(Part::Key(caption, is_several.then(|| key(evaluation).on_paper())));
        for (class, summary) in evaluation.cohort.classes.iter().enumerate() {
            let positives = counted(summary.positives, "positive", "positives");
            let counts = format!("{positives}, {}", counted(summary.negatives, "negative", "negatives"));
            let drawn = |figure: &Figure| (figure.title.clone(), figure.draw(MINIATURE_WIDTH));
            let scenes = evaluation.class_figures(model, class).iter().map(drawn).collect();
            self.parts.push(Part::Miniatures(summary.name.clone(), counts, scenes));
        }
    }
}

/// The models' lines and symbols.
fn key(evaluation: &Evaluation) -> Figure {
    let entries = evaluation.models.iter().enumerate().map(|(at, model)| {
        let swatch = match model.kind {
            ScoreKind::Decision => Swatch::Symbol,
            _ if model.classes.iter().all(|class| class.rule == DecisionRule::Unset) => Swatch::Line,
            _ => Swatch::LineAndSymbol,
        };
        LegendEntry::new(&model.name, Pen::nth(at), swatch)
    });
    let description = format!("Key to the models: {}.", evaluation.model_names(0..evaluation.models.len()));
    Figure::new("key", "Key", "", &description, Plot::Key(entries.collect()))
}
