//! What a cohort keeps of its tables besides labels and scores: previews, ids and other columns.

use super::cases::Cases;
use super::{Inputs, Joined};
use crate::attributes::{Attributes, CaseRows};
use crate::columns::{Columns, Layout, Side};
use crate::distinct::{Distinct, Groups};
use crate::preview::Preview;
use crate::reading::ColumnRole;
use crate::truth::Class;

impl<'a> Joined<'a> {
    pub(super) fn previews(&self, inputs: &Inputs<'_>, classes: &[Class]) -> Vec<Preview> {
        let truth = &self.truth;
        let scored = classes
            .iter()
            .flat_map(|class| &class.members)
            .map(|&member| truth.labels.classes[member].column);
        let truth_layout = match &self.truth_layout {
            Layout::Wide(_) => &Layout::Wide(scored.collect()),
            layout => layout,
        };
        let mut own = Preview::new(inputs.truth, truth.columns, truth.id_column);
        own.layout = truth.labels.layout;
        own.show(truth_layout, ColumnRole::Truth);
        own.classes = truth.labels.classes.iter().map(|class| class.name.clone()).collect();
        let mut previews = Vec::new();
        for (file, input) in self.files.iter().zip(&inputs.predictions) {
            let is_shared = file.columns.side == Side::Both;
            let mut preview = if is_shared {
                own.clone()
            } else {
                Preview::new(input.source, file.columns, file.link.column)
            };
            preview.show(&file.layout, ColumnRole::Score);
            preview.scores = file.heads.first().map(|head| head.kind);
            preview.outputs = file.scores.outputs.iter().map(|output| output.name.clone()).collect();
            if is_shared {
                own = preview.clone();
            }
            previews.push(preview.with_values(file.columns.table));
        }
        previews.insert(0, own.with_values(truth.table()));
        previews
    }

    /// The rows of a prediction file behind each of the cohort's cases.
    fn prediction_rows(&self, at: usize, count: usize) -> Groups {
        let mut pairs = Vec::new();
        for draft in self.drafts.iter().filter(|draft| draft.file == at) {
            for case in 0..count {
                pairs.extend(
                    draft
                        .records
                        .of(case)
                        .iter()
                        .map(|&record| (case as u32, self.files[at].records.row(record) as u32)),
                );
            }
        }
        Groups::new(count, pairs)
    }

    pub(super) fn prediction_ids(&self, count: usize) -> Vec<Vec<String>> {
        let mut ids = vec![Vec::new(); count];
        for (at, file) in self.files.iter().enumerate().filter(|(_, file)| file.id_column().is_some()) {
            let rows = self.prediction_rows(at, count);
            for (case, ids) in ids.iter_mut().enumerate().filter(|(_, ids)| ids.is_empty()) {
                *ids = sorted_ids(rows.of(case), &|row| file.id(row as usize));
            }
        }
        ids
    }

    pub(super) fn image_ids(&self, cases: &Cases<'_>) -> Vec<Vec<String>> {
        let id = |image| self.index.as_ref().map_or("", |index| index.id(image));
        (0..cases.order.len()).map(|case| sorted_ids(cases.images.of(case), &id)).collect()
    }

    pub(super) fn pixel_hashes(&self, cases: &Cases<'_>) -> Vec<(&'a str, usize)> {
        let Some(index) = &self.index else { return Vec::new() };
        let images = (0..cases.order.len())
            .filter(|&case| cases.scored[case])
            .flat_map(|case| cases.images.of(case).iter().map(move |&image| (image, case)));
        let hashes = images.map(|(image, case)| (index.table.cell(image as usize, index.pixel_hash), case));
        hashes.filter(|(hash, _)| !hash.is_empty()).collect()
    }

    pub(super) fn attributes(&self, cases: &Cases<'_>, previews: &[Preview]) -> Attributes {
        let mut truth = case_rows(self.truth.columns, &previews[0], self.truth.rows.select(&cases.order));
        let own = self.truth.table();
        let has_boxes = self.truth.columns.has_boxes();
        let is_wide = self.truth_layout.value_columns().len() > 2;
        let restates_label = |column: usize| {
            let name = &own.column(column).name;
            let is_class =
                name.is_finding() || (is_wide && self.truth_layout.value_columns().contains(&column));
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
        for (at, file) in self.files.iter().enumerate().filter(|(_, file)| file.columns.side != Side::Both) {
            tables.push(case_rows(
                file.columns,
                &previews[at + 1],
                self.prediction_rows(at, cases.order.len()),
            ));
        }
        if let Some(index) = &self.index {
            let offered = index.descriptive_columns();
            let private = (0..index.table.width()).filter(|column| !offered.contains(column)).collect();
            let suspects = offered
                .iter()
                .copied()
                .filter(|&column| own.find(index.table.name(column)).is_none())
                .collect();
            tables.push(CaseRows {
                table: index.table.clone(),
                rows: cases.images.clone(),
                offered,
                private,
                suspects,
            });
        }
        Attributes(tables)
    }
}

fn case_rows(columns: &Columns<'_>, preview: &Preview, rows: Groups) -> CaseRows {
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

fn sorted_ids<'a>(rows: &[u32], id: &dyn Fn(u32) -> &'a str) -> Vec<String> {
    match rows {
        [] => Vec::new(),
        &[row] => vec![id(row).to_owned()],
        _ => Distinct::new(rows.iter().map(|&row| id(row))).sorted().into_iter().map(str::to_owned).collect(),
    }
}
