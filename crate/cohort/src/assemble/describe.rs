//! What a cohort keeps of its tables besides labels and scores: previews, ids and other columns.

use cxr_table::{Groups, Table};

use crate::attributes::{Attributes, CaseRows};
use crate::interpret::Class;
use crate::join::{Cases, Joined};
use crate::link::ImageIndex;
use crate::preview::Preview;
use crate::read::{Columns, Inputs, Layout, Side};
use crate::reading::ColumnRole;

impl Joined<'_> {
    pub(super) fn previews(&self, inputs: &Inputs<'_>) -> Vec<Preview> {
        let truth = &self.tables.truth;
        let scored = self
            .tables
            .classes
            .iter()
            .flat_map(|class| &class.members)
            .map(|&member| truth.labels.classes[member].column);
        let truth_layout = match &self.tables.truth_layout {
            Layout::Wide(_) => &Layout::Wide(scored.collect()),
            layout => layout,
        };
        let mut own = Preview::new(inputs.truth, truth.columns, truth.id_column);
        own.layout = truth.labels.layout;
        own.show(truth_layout, ColumnRole::Truth);
        own.classes = truth.labels.classes.iter().map(|class| class.name.clone()).collect();
        let mut previews = Vec::new();
        for (file, input) in self.tables.files.iter().zip(&inputs.predictions) {
            let is_shared = file.columns.side == Side::Both;
            let mut preview = if is_shared {
                own.clone()
            } else {
                Preview::new(input.source, file.columns, file.link.column)
            };
            preview.show(&file.layout, ColumnRole::Score);
            preview.scores = file.heads.first().map(|head| head.kind);
            preview.outputs = file.scores.outputs.iter().map(|output| output.name.clone()).collect();
            let scored = self
                .tables
                .classes
                .iter()
                .zip(file.heads.first().into_iter().flat_map(|head| &head.class_output));
            let pair = |(class, output): (&Class, &Option<usize>)| {
                Some((class.name.clone(), preview.outputs[(*output)?].clone()))
            };
            preview.scored_outputs = scored.filter_map(pair).collect();
            if is_shared {
                own = preview.clone();
            }
            previews.push(preview.with_values(file.columns.table));
        }
        previews.insert(0, own.with_values(truth.table()));
        previews
    }

    /// The rows of a prediction file behind each of the cohort's cases.
    fn prediction_rows(&self, at: usize, order: &[usize]) -> Groups {
        let pairs = order
            .iter()
            .zip(0..)
            .flat_map(|(&case, place)| self.rows(at, case).map(move |row| (place, row as u32)));
        Groups::new(order.len(), pairs.collect())
    }

    pub(super) fn prediction_ids(&self, order: &[usize]) -> Vec<Vec<String>> {
        let files = || self.tables.files.iter().enumerate().filter(|(_, file)| file.id_column().is_some());
        let ids = |&case: &usize| {
            let mut of_files =
                files().map(|(at, file)| sorted_ids(self.rows(at, case).map(|row| file.id(row))));
            of_files.find(|ids| !ids.is_empty()).unwrap_or_default()
        };
        order.iter().map(ids).collect()
    }

    pub(super) fn image_ids(&self, cases: &Cases<'_>) -> Vec<Vec<String>> {
        let id = |&image: &u32| self.tables.index.as_ref().map_or("", |index| index.id(image));
        cases.order.iter().map(|&case| sorted_ids(cases.images.of(case).iter().map(id))).collect()
    }

    pub(super) fn attributes(&self, cases: &Cases<'_>, previews: &[Preview]) -> Attributes {
        let mut truth =
            case_rows(self.tables.truth.columns, &previews[0], self.tables.truth.rows.select(&cases.order));
        let own = self.tables.truth.table();
        let has_boxes = self.tables.truth.columns.has_boxes();
        let is_wide = self.tables.truth_layout.value_columns().len() > 2;
        let restates_label = |column: usize| {
            let name = &own.column(column).name;
            let is_class =
                name.is_finding() || (is_wide && self.tables.truth_layout.value_columns().contains(&column));
            let is_box = has_boxes && name.is_coordinate();
            is_class
                || is_box
                || name.mark.is_some()
                || name.is_generic()
                || name.flat == "classid"
                || name.flat.contains("finding")
        };
        truth.suspects = truth
            .offered
            .iter()
            .copied()
            .filter(|&column| own.column(column).is_unnamed() || !restates_label(column))
            .collect();
        let mut tables = vec![truth];
        for (at, file) in
            self.tables.files.iter().enumerate().filter(|(_, file)| file.columns.side != Side::Both)
        {
            tables.push(case_rows(file.columns, &previews[at + 1], self.prediction_rows(at, &cases.order)));
        }
        tables.extend(self.tables.index.as_ref().map(|index| index.case_rows(cases, own)));
        Attributes(tables)
    }
}

impl ImageIndex<'_> {
    /// Its columns that the `truth` lacks could be shortcuts.
    pub(super) fn case_rows(&self, cases: &Cases<'_>, truth: &Table) -> CaseRows {
        let offered = self.descriptive_columns();
        let private = (0..self.table.width()).filter(|column| !offered.contains(column)).collect();
        let is_new = |column: &usize| truth.find(self.table.name(*column)).is_none();
        let suspects = offered.iter().copied().filter(is_new).collect();
        CaseRows {
            table: self.table.clone(),
            rows: cases.images.select(&cases.order),
            offered,
            private,
            suspects,
        }
    }
}

pub(super) fn case_rows(columns: &Columns<'_>, preview: &Preview, rows: Groups) -> CaseRows {
    let table = columns.table;
    let is_private = |column: usize| {
        columns.is_key(column)
            || table.column(column).name.flat.contains("birth")
            || table.column(column).name.flat == "patientname"
    };
    let (private, open): (Vec<usize>, Vec<usize>) =
        (0..table.width()).partition(|&column| is_private(column));
    let is_other = |&column: &usize| {
        let is_row_number = table.has_header() && table.column(column).is_unnamed();
        preview.columns[column].role == ColumnRole::Other && !is_row_number
    };
    CaseRows {
        table: table.clone(),
        rows,
        offered: open.into_iter().filter(is_other).collect(),
        private,
        suspects: Vec::new(),
    }
}

fn sorted_ids<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut ids: Vec<&str> = ids.collect();
    ids.sort_unstable();
    ids.dedup();
    ids.iter().map(|&id| id.to_owned()).collect()
}
