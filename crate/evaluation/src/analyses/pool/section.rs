//! Pooled sites as a document, with a forest plot for each figure.

use cxr_figure::{Figure, Forest, ForestRow, Notation, RowKind};
use cxr_stats::Metric;

use super::result::{PooledClass, PooledFigure, Pooling, SiteFigure};
use super::sentences::ENOUGH_SITES;
use super::site::{Site, Span};
use crate::present::document::{Block, Document, Section};
use crate::present::number::{NumberStyle, count, counted, stated_percent};
use crate::present::table::{Cell, Footnote, Table, TableTopic, row};

/// A forest plot of more sites than this shows only what was pooled.
const MOST_DRAWN: usize = 60;

fn cell(style: NumberStyle, (least, most): (f64, f64), (lower, upper): (f64, f64)) -> Cell {
    let value = if least < most { style.range(least, most) } else { style.number(least) };
    Cell { interval: Some(style.range(lower, upper)), ..Cell::number(value) }
}

impl Pooling {
    pub fn document(&self) -> Document {
        let mut summary = Section::new("pooled", "What the sites show together");
        match &self.classes[..] {
            [class] => {
                summary.title = class.titled(&summary.title);
                summary.paragraphs(class.sentences());
            }
            _ => summary.paragraphs([
                "The pooled figure is that of a typical site. Hospitals differ, so the next one should go by the range \
                 for a new hospital, which is wider.",
            ]),
        }
        let lines = self.warnings();
        summary.blocks.extend((!lines.is_empty()).then_some(Block::Warnings { lines }));
        summary.tables([self.overview()]);

        let mut by_site = Section::new("pooled-sites", "Site by site");
        by_site.tables(self.sites.iter().any(|site| site.cases.is_some()).then(|| self.cohorts()));
        for class in &self.classes {
            if self.classes.len() > 1 {
                by_site.blocks.push(Block::Heading { text: class.name.clone() });
                by_site.paragraphs(class.sentences());
            }
            by_site.drawings(class.figures.iter().map(|figure| self.forest(class, figure)));
            by_site.tables([self.by_site(class)]);
        }

        let mut methods = Section::new("methods", "Methods of pooling");
        methods.paragraphs(self.methods());
        let title = self.model().map_or("Pooled sites".into(), |model| format!("Pooled sites: {model}"));
        let sites = counted(self.sites.len() as u64, "site", "sites");
        Document {
            title,
            byline: format!("{sites}. cxr-eval {}.", self.software),
            sections: vec![summary, by_site, methods],
        }
    }

    fn overview(&self) -> Table {
        let header = ["Finding", "Figure", "Sites", "Pooled", "At a new hospital", "I²", "Tau"];
        let mut table = Table::new(TableTopic::Analysis, "Pooled figures", header);
        for (class, figure) in
            self.classes.iter().flat_map(|class| class.figures.iter().map(move |own| (class, own)))
        {
            let pooled = figure.pooled.as_ref();
            table.rows.push(row![
                &*class.name,
                figure.metric.label(),
                figure.sites.len() as u32,
                Cell {
                    mark: figure.has_hidden().then(|| "a".into()),
                    ..figure.pooled_cell().unwrap_or(Cell::or_none(None))
                },
                Cell::number(figure.new_site_words()),
                Cell::or_none(pooled.map(|own| format!("{:.0}%", 100.0 * own.i_squared.min(0.99)))),
                Cell::or_none(pooled.map(|own| format!("{:.2}", own.tau))),
            ]);
        }
        table.keep_columns(|column| column > 0 || self.classes.iter().any(|class| !class.name.is_empty()));
        table.note(format!(
            "In brackets, {} intervals. I² is the share of the differences between sites that chance does not explain. \
             Tau is the standard deviation of the sites' true figures, on the logit scale.",
            stated_percent(self.level)
        ));
        if table.rows.iter().flatten().any(|cell| cell.mark.is_some()) {
            let text =
                "Rough, as a site hid a small count. Go by the interval, which allows for that.".into();
            table.notes.push(Footnote { mark: Some("a".into()), text });
        }
        table
    }

    fn cohorts(&self) -> Table {
        let header =
            ["Site", "Cases", "Patients", "Failed and left out", "Counts hidden below", "Weighted sample"];
        let mut table = Table::new(TableTopic::Analysis, "The sites that were scored with cxr-eval", header);
        let of_site = |site: &Site| {
            let [cases, patients, failed] = [site.cases, site.patients, site.failed_and_left_out]
                .map(|own| Cell::or_none(own.map(Span::words)));
            let minimum = Cell::or_none((site.minimum > 1).then(|| count(site.minimum)));
            row![&*site.name, cases, patients, failed, minimum, if site.weighted { "yes" } else { "no" }]
        };
        table.rows = self.sites.iter().filter(|site| site.cases.is_some()).map(of_site).collect();
        table.keep_columns(|column| column < 5 || self.sites.iter().any(|site| site.weighted));
        table
    }

    fn by_site(&self, class: &PooledClass) -> Table {
        let header = ["Site", "Found", "Missed", "False alarms", "Rightly cleared"];
        let header = header.into_iter().chain(class.figures.iter().map(|figure| figure.metric.label()));
        let mut table = Table::new(TableTopic::Analysis, class.titled("Each site's results"), header);
        let (mut has_counts, mut has_ranges) = (false, false);
        for (site, own) in self.sites.iter().filter_map(|site| Some((site, site.class(&class.name)?))) {
            let mut row = row![&*site.name];
            row.extend((0..4).map(|at| Cell::or_none(own.counts.map(|counts| counts.cells()[at].words()))));
            for figure in &class.figures {
                let own = figure.sites.iter().find(|own| own.site == site.name);
                has_ranges |= own.is_some_and(|own| own.exact().is_none());
                row.push(
                    own.map_or(Cell::or_none(None), |own| cell(figure.style(), own.value, own.interval)),
                );
            }
            has_counts |= own.counts.is_some();
            table.rows.push(row);
            own.withheld
                .iter()
                .for_each(|reason| table.note(format!("{} gives no counts: {}.", site.name, reason.words())));
        }
        table.keep_columns(|column| has_counts || !(1..5).contains(&column));
        let ranges =
            if has_ranges { " A range before them is all that a site's hidden counts allow." } else { "" };
        table.note(format!("In brackets, {} intervals.{ranges}", stated_percent(self.level)));
        table
    }

    fn forest(&self, class: &PooledClass, figure: &PooledFigure) -> Figure {
        let (label, style) = (figure.metric.label(), figure.style());
        let of_site = |own: &SiteFigure| {
            let shown = cell(style, own.value, own.interval).to_string();
            let row = ForestRow::new(&own.site, shown, own.exact(), Some(own.interval));
            ForestRow { count: own.cases.map(count).unwrap_or_default(), ..row }
        };
        let mut rows: Vec<ForestRow> =
            figure.sites.iter().filter(|_| figure.sites.len() <= MOST_DRAWN).map(of_site).collect();
        if let Some((pooled, shown)) = figure.pooled.as_ref().zip(figure.pooled_cell()) {
            let diamond =
                ForestRow::new("Pooled", shown.to_string(), Some(pooled.value), Some(pooled.interval));
            let range = ForestRow::new("A new hospital", figure.new_site_words(), None, pooled.new_site);
            rows.extend([
                ForestRow { kind: RowKind::Pooled, ..diamond },
                ForestRow { kind: RowKind::Range, ..range },
            ]);
        }
        let (name, counted, notation) = match figure.metric {
            Metric::Sensitivity => ("pooled-sensitivity", "Positives", Notation::Percent),
            Metric::Specificity => ("pooled-specificity", "Negatives", Notation::Percent),
            _ => ("pooled-auroc", "Cases", Notation::Number),
        };
        let counted = if rows.iter().all(|row| row.count.is_empty()) { "" } else { counted };
        let caption = format!(
            "Each site with its {} interval. The diamond is the pooled figure, and the bar is the range to expect at a \
             new hospital.{}",
            stated_percent(self.level),
            if figure.sites.iter().all(|own| own.exact().is_some()) {
                ""
            } else {
                " A site without a point gave only a range."
            }
        );
        let forest = Forest::new(["Site", counted, label], label, notation, rows);
        Figure::new(name, &class.titled(&format!("{label} by site")), &caption, &figure.sentence(), forest)
    }
}

impl PooledClass {
    fn titled(&self, title: &str) -> String {
        if self.name.is_empty() { title.to_owned() } else { format!("{title}: {}", self.name) }
    }

    fn sentences(&self) -> Vec<String> {
        let none = self.figures.is_empty().then(|| "No site gives a figure for it.".to_owned());
        self.figures.iter().map(PooledFigure::sentence).chain(self.heterogeneity()).chain(none).collect()
    }
}

impl PooledFigure {
    fn pooled_cell(&self) -> Option<Cell> {
        self.pooled.as_ref().map(|own| cell(self.style(), (own.value, own.value), own.interval))
    }

    fn new_site_words(&self) -> String {
        match self.pooled.as_ref().and_then(|own| own.new_site).map(|ends| self.style().range(ends.0, ends.1))
        {
            Some(range) if self.sites.len() < ENOUGH_SITES => format!("{range} (too few sites)"),
            Some(range) => range,
            None => "too few sites".into(),
        }
    }
}
