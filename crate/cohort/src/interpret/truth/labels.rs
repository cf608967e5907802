//! The labels of every case, from any layout.

use cxr_sort::Arrange;
use cxr_table::{
    Distinct, InputError, Label, MAX_CELLS, MAX_CLASSES, Mark, Shape, cell, class_key, count_numbers,
    counted, is_negative_output, is_no_finding, listed, quoted, tick_box, within,
};

use crate::interpret::truth::merge::Merge;
use crate::notice::Notices;
use crate::read::{Columns, Items, LabelWords, Layout, OutputNames, keyed};
use crate::reading::{Answer, Reading, Unmatched};
use crate::terms::TableLayout;

/// The name of the one class of a table that says only yes or no.
const UNNAMED_CLASS: &str = "positive";

/// The classes of a truth table.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    pub classes: Vec<TruthClass>,
    pub layout: Option<TableLayout>,
    /// Whether cells name the classes, so that a class without positives does not appear at all.
    pub open: bool,
    /// The keys of all the values of a column that names classes.
    pub vocabulary: Vec<String>,
    /// The key and name of each value of a column in which some values are told from all others.
    pub values: Vec<(String, String)>,
}

#[derive(Debug)]
pub(crate) struct TruthClass {
    pub name: String,
    pub key: String,
    /// Whether the name says which finding this is.
    pub named: bool,
    pub column: usize,
    /// A label for each case. A fault counts only if the class is scored.
    pub labels: Result<Vec<Label>, InputError>,
}

impl TruthClass {
    fn new(name: Option<&str>, column: usize, labels: Result<Vec<Label>, InputError>) -> Self {
        let (key, own) = keyed(name.unwrap_or(UNNAMED_CLASS));
        Self { name: own, key, named: name.is_some(), column, labels }
    }
}

pub(super) struct LabelReader<'a> {
    pub columns: &'a Columns<'a>,
    pub merge: &'a Merge<'a>,
    pub outputs: &'a OutputNames,
    pub reading: &'a Reading,
    pub notices: &'a mut Notices,
}

impl<'a> LabelReader<'a> {
    pub fn read(&mut self, layout: &Layout) -> Result<Labels, InputError> {
        match *layout {
            Layout::Wide(ref columns) => self.wide(columns),
            Layout::Long { class, value } => self.long(class, value),
            Layout::Single(column) => {
                self.columns.table.check_unique(column)?;
                self.single(column)
            }
        }
    }

    fn words(&self) -> LabelWords<'a> {
        LabelWords::of_truth(self.reading)
    }

    fn guess(&mut self, text: String) {
        self.notices.guess(self.columns.table.file(), text);
    }

    fn check_size(&self, classes: usize) -> Result<(), InputError> {
        let file = self.columns.table.file();
        within(file, classes, MAX_CLASSES, "classes")?;
        within(file, classes.saturating_mul(self.merge.rows.count()), MAX_CELLS, "labels")
    }

    fn yes_or_no(&self, column: usize) -> Result<Vec<Label>, InputError> {
        self.yes_or_no_of(column, &self.columns.table.single_bytes(&[column])[0])
    }

    /// `bytes` are the column's cells of one byte, whose meaning is looked up once.
    fn yes_or_no_of(&self, column: usize, bytes: &[u8]) -> Result<Vec<Label>, InputError> {
        let (table, words) = (self.columns.table, self.words());
        table.check_unique(column)?;
        let mut meanings = [None; 256];
        for flag in ["0", "1"] {
            meanings[usize::from(flag.as_bytes()[0])] = words.meaning(flag);
        }
        let known: Vec<Option<Label>> = bytes.iter().map(|&byte| meanings[usize::from(byte)]).collect();
        self.merge.labels_knowing(column, &known, &|row| words.read(table, row, column).map(Some))
    }

    /// Refuses a positive value that no cell holds, since every case would be negative.
    fn check_positive(&self, columns: &[usize]) -> Result<(), InputError> {
        let (table, words) = (self.columns.table, self.words());
        let cells = || columns.iter().flat_map(|&column| table.cells(column));
        if let Some(negative) = &self.reading.negative {
            let problem = match &self.reading.positive {
                Some(_) => "Both the positive and the negative label are named.".to_owned(),
                None if cells().any(|cell| words.meaning(cell) == Some(Label::Negative)) => return Ok(()),
                None => format!("No row has the label {}.", quoted(negative)),
            };
            let fix = format!("Name one label among {}.", listed(&table.distinct(columns[0]).sorted()));
            return Err(table.error(problem, fix).in_column(table.name(columns[0])).of_unmet(negative));
        }
        let Some(positive) = &self.reading.positive else { return Ok(()) };
        let is_flags = cell::label(positive).is_some() && cells().all(|cell| cell::label(cell).is_some());
        if is_flags || cells().any(|cell| words.meaning(cell) == Some(Label::Positive)) {
            return Ok(());
        }
        Err(self.which_is_positive(columns[0], positive, &table.distinct(columns[0]).sorted()))
    }

    fn which_is_positive(&self, column: usize, wanted: &str, values: &[&str]) -> InputError {
        let table = self.columns.table;
        let choices = values.iter().filter(|value| !value.is_empty()).take(20);
        let fix = format!("Choose the positive label among {}.", listed(values));
        (table.error(format!("No row has the label {}.", quoted(wanted)), fix))
            .of_unmet(wanted)
            .in_column(table.name(column))
            .asking(choices.map(|value| Answer::Positive(value).choice(value)).collect())
    }

    fn wide(&mut self, columns: &[usize]) -> Result<Labels, InputError> {
        let table = self.columns.table;
        self.check_size(columns.len())?;
        self.check_positive(columns)?;
        let given = Some(&self.reading.classes).filter(|names| names.len() == columns.len());
        let bytes = table.single_bytes(columns);
        let class = |(at, &column): (usize, &usize)| {
            let own = &table.column(column).name;
            let has_prefix = own.mark == Some(Mark::Truth) || tick_box(table.name(column)).is_some();
            let spelt = if has_prefix && !own.class.is_empty() { &own.class } else { table.name(column) };
            let labels = self.yes_or_no_of(column, &bytes[at]);
            let is_numbered = given.is_some() && own.key.parse() == Ok(at);
            match (table.column(column).is_unnamed() || is_numbered, given) {
                (false, _) => TruthClass::new(Some(spelt), column, labels),
                (true, Some(names)) => TruthClass::new(Some(&names[at]), column, labels),
                (true, None) => TruthClass {
                    named: false,
                    ..TruthClass::new(Some(&format!("class {at}")), column, labels)
                },
            }
        };
        let classes: Vec<TruthClass> = columns.iter().enumerate().map(class).collect();
        if self.reading.truth_columns.is_empty() {
            let names: Vec<&str> = columns.iter().map(|&column| table.name(column)).collect();
            self.guess(format!("The truth is in {}: {}.", counted(names.len(), "column"), listed(&names)));
        }
        let values = self.whole_cells(columns);
        Ok(Labels { classes, layout: Some(TableLayout::ColumnPerClass), values, ..Labels::default() })
    }

    /// The values of some columns, if the user has told one of them from all others.
    fn whole_cells(&self, columns: &[usize]) -> Vec<(String, String)> {
        let is_told = self.reading.positive.is_some() || self.reading.negative.is_some();
        let cells = columns.iter().filter(|_| is_told).flat_map(|&column| self.columns.table.cells(column));
        let cells = Distinct::up_to(MAX_CLASSES, cells).unwrap_or_default();
        cells.sorted().into_iter().filter(|cell| !cell.is_empty()).map(keyed).collect()
    }

    fn long(&mut self, class_column: usize, value: usize) -> Result<Labels, InputError> {
        let (table, words) = (self.columns.table, self.words());
        let (names, class_of_row) = classes_of_rows(self.columns, class_column, &|_| false)?;
        self.check_size(names.len())?;
        let work = names.len().saturating_mul(table.row_count());
        within(table.file(), work, 10 * MAX_CELLS, "rows times classes")?;
        self.check_positive(&[value])?;
        let class = |(name, at): (&String, u16)| {
            let label_of =
                |row: usize| (class_of_row[row] == at).then(|| words.read(table, row, value)).transpose();
            TruthClass::new(Some(name), value, self.merge.labels(value, &label_of))
        };
        let (classes, values) = (names.iter().zip(0..).map(class).collect(), self.whole_cells(&[value]));
        let (class, value) = (quoted(table.name(class_column)), quoted(table.name(value)));
        self.guess(format!(
            "The truth has a row for each case and class: the class is in {class}, its label in {value}."
        ));
        Ok(Labels { classes, layout: Some(TableLayout::Long), values, ..Labels::default() })
    }

    /// An image with a mask or a box is positive. Only -1 or an empty list says that there is none.
    fn outlined(&self, column: usize) -> Result<Vec<Label>, InputError> {
        let table = self.columns.table;
        let is_box = table.column(column).name.is_coordinate();
        self.merge.labels(column, &|row| match table.cell(row, column) {
            "-1" | "[]" => Ok(Some(Label::Negative)),
            cell if count_numbers(cell) > 1 || (is_box && cell::number(cell).is_some()) => {
                Ok(Some(Label::Positive))
            }
            _ => self.words().read(table, row, column).map(Some),
        })
    }

    fn single(&mut self, column: usize) -> Result<Labels, InputError> {
        let table = self.columns.table;
        let heading = quoted(table.name(column));
        let binary = |name, labels, vocabulary| Labels {
            classes: vec![TruthClass::new(name, column, labels)],
            layout: Some(TableLayout::LabelColumn),
            vocabulary,
            ..Labels::default()
        };
        if let Some(rules) =
            self.columns.rules.filter(|rules| table.find(&rules.truth_column) == Some(column))
        {
            let finding = rules.positive_contains.as_str();
            let label = |row| {
                if table.cell(row, column).contains(finding) { Label::Positive } else { Label::Negative }
            };
            let rule = format!("a case is positive when {heading} contains {}", quoted(finding));
            self.guess(format!("The benchmark's rules apply: {rule}."));
            let labels = self.merge.labels(column, &|row| Ok(Some(label(row))));
            return Ok(binary(Some(finding), labels, Vec::new()));
        }
        if self.columns.holds_outlines(column) {
            let is_mapped = self.reading.class_map.keys().any(|from| table.find(from) == Some(column));
            self.guess(format!("A case is positive when {heading} has a mask or a box for it."));
            return Ok(binary(is_mapped.then(|| table.name(column)), self.outlined(column), Vec::new()));
        }
        if let Some(negative) = &self.reading.negative {
            self.check_positive(&[column])?;
            self.guess(format!("In {heading}, everything but {} is positive.", quoted(negative)));
            let name = &table.column(column).name;
            let own = Some(name.class.as_str()).filter(|_| name.is_finding());
            return Ok(Labels {
                values: self.whole_cells(&[column]),
                ..binary(own, self.yes_or_no(column), Vec::new())
            });
        }
        let items = Items::new(table, column, self.outputs)?;
        let values = items.classes.clone();
        let vocabulary: Vec<String> = items.classes.iter().map(|(key, _)| key.clone()).collect();
        let own = &table.column(column).name;
        let own_name = Some(own.class.as_str()).filter(|_| !own.is_generic());
        if self.reading.truth_columns.is_empty() {
            self.guess(format!("The truth is in the column {heading}."));
        }
        let positive = self.reading.positive.as_deref();
        if positive.map_or_else(|| self.says_yes_or_no(column, &items), |value| cell::label(value).is_some())
        {
            self.check_positive(&[column])?;
            let is_reversed = positive.is_some_and(|value| cell::label(value) != Some(Label::Positive));
            let vocabulary = if is_reversed { vocabulary } else { Vec::new() };
            let values = positive.map_or(Vec::new(), |_| {
                values.into_iter().filter(|(_, name)| cell::label(name).is_none()).collect()
            });
            return Ok(Labels { values, ..binary(own_name, self.yes_or_no(column), vocabulary) });
        }

        let protocols = self.reading.target.iter().map(|name| class_key(name));
        let mut targets: Vec<String> = match positive {
            Some(positive) => vec![keyed(positive).0],
            None => protocols.chain(self.abnormal_one(&items)).collect(),
        };
        let named = items.classes.iter().find(|(key, _)| targets.contains(key));
        if named.is_some() {
            let is_mapped = |(key, name): &&(String, String)| {
                let mut mapping = self.reading.class_map.iter();
                mapping.any(|(from, to)| keyed(from).0 == *key && targets.contains(&keyed(to).0))
                    || LabelWords::new(self.reading).mapped(name) == Some(Label::Positive)
            };
            targets.extend(
                items.classes.iter().filter(is_mapped).map(|(key, _)| key.clone()).collect::<Vec<_>>(),
            );
        }
        let others = items.classes.iter().filter(|(key, _)| !targets.contains(key));
        let others: Vec<&str> = others.map(|(_, name)| name.as_str()).collect();
        match (named, positive) {
            (Some((_, name)), _) => {
                let (own, others) = (quoted(name), listed(&others));
                self.guess(format!("In {heading}, {own} is positive; negative: {others}."));
                let labels = self.naming(column, &items, &|key| targets.iter().any(|target| target == key));
                let mut labels = binary(Some(name), labels, vocabulary);
                labels.classes[0].named = cell::number(name).is_none();
                Ok(Labels { values, ..labels })
            }
            // The value may be a whole cell that was taken for a list.
            (None, Some(positive)) => match self.check_positive(&[column]) {
                Ok(()) => Ok(binary(Some(positive), self.yes_or_no(column), vocabulary)),
                Err(_) => Err(self.which_is_positive(column, positive, &others)),
            },
            (None, None) => Ok(Labels { vocabulary, values, ..self.open(column, &items)? }),
        }
    }

    /// Of two labels, one of which says "normal", the other is positive, unless only "normal" has an output.
    fn abnormal_one(&self, items: &Items<'_>) -> Option<String> {
        let keys: Vec<&str> =
            items.classes.iter().map(|(key, _)| key.as_str()).filter(|&key| key != "uncertain").collect();
        let [first, second] = keys[..] else { return None };
        let negates = |own: &str, other: &str| {
            is_negative_output(own)
                || own.strip_suffix(other).is_some_and(|start| ["no", "non", "not"].contains(&start))
        };
        let (normal, abnormal) = match (negates(first, second), negates(second, first)) {
            (true, false) => (first, second),
            (false, true) => (second, first),
            _ => return None,
        };
        let is_binary = !items.is_list && cell::number(normal).is_none();
        (is_binary && (self.outputs.has(abnormal) || !self.outputs.has(normal))).then(|| abnormal.to_owned())
    }

    /// Tells 0 and 1 with a stray 2 from classes numbered 0, 1 and 2, and yes and no from class names.
    fn says_yes_or_no(&self, column: usize, items: &Items<'_>) -> bool {
        let profile = self.columns.table.column(column).profile;
        if profile.is_numeric() {
            let last =
                items.classes.iter().filter_map(|(key, _)| key.parse::<usize>().ok()).max().unwrap_or(0);
            let outputs = self.reading.classes.len().max(self.outputs.unnamed);
            let has_no_outputs =
                self.outputs.keys.len() == self.reading.target.len() && self.outputs.unnamed == 0;
            let is_numbered = outputs > last
                || (self.outputs.keys.len() == last + 1 && items.classes.len() == last + 1)
                || self.outputs.has(&last.to_string())
                || (has_no_outputs && !profile.is_labels());
            return last < 2 || !is_numbered || profile.count(Shape::Decimal) > 0;
        }
        let words = LabelWords::new(self.reading);
        let is_class = |cell: &&str| cell::label(cell).is_none() && self.outputs.has(&class_key(cell));
        let cells = || items.cells.values.iter();
        cells().any(|cell| words.mapped(cell) == Some(Label::Positive))
            || (profile.is_labels() && !cells().any(is_class))
    }

    fn naming(
        &self,
        column: usize,
        items: &Items<'_>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Label>, InputError> {
        let labels = items.labels(LabelWords::new(self.reading), wanted);
        self.merge.labels(column, &|row| Ok(Some(labels[items.cells.of_row[row] as usize])))
    }

    fn open(&self, column: usize, items: &Items<'_>) -> Result<Labels, InputError> {
        let (reading, words) = (self.reading, LabelWords::new(self.reading));
        let is_class = |(key, name): &&(String, String)| {
            let is_mapped = reading.class_map.keys().any(|from| class_key(from) == *key);
            is_mapped
                || !(is_no_finding(key)
                    || words.mapped(name).is_some()
                    || cell::label(name) == Some(Label::Uncertain))
        };
        let mut classes: Vec<(String, String)> = items.classes.iter().filter(is_class).cloned().collect();
        for (key, name) in &mut classes {
            if let Some(given) = key.parse().ok().and_then(|at: usize| reading.classes.get(at)) {
                name.clone_from(given);
            }
        }
        let absent = reading.unmatched.iter().filter(|(_, rule)| **rule == Unmatched::Absent);
        let absent = absent.map(|(name, _)| keyed(name));
        classes.extend(absent.filter(|(key, _)| items.classes.iter().all(|(own, _)| own != key)));
        self.check_size(classes.len())?;
        let class = |(key, name): &(String, String)| {
            TruthClass::new(Some(name), column, self.naming(column, items, &|own| own == key))
        };
        let layout = if items.is_list { TableLayout::List } else { TableLayout::LabelColumn };
        let classes = classes.iter().map(class).collect();
        Ok(Labels { classes, layout: Some(layout), open: true, ..Labels::default() })
    }
}

/// The classes of a long table, sorted by key, and each row's index among them. A row that may be blank
/// and is has a class without a name.
pub(crate) fn classes_of_rows(
    columns: &Columns<'_>,
    column: usize,
    may_be_blank: &dyn Fn(usize) -> bool,
) -> Result<(Vec<String>, Vec<u16>), InputError> {
    let table = columns.table;
    let cells = table.distinct(column);
    within(table.file(), cells.values.len(), MAX_CLASSES, "classes")?;
    if let Some(row) = (0..table.row_count()).find(|&row| cells.value(row).is_empty() && !may_be_blank(row)) {
        let fix = "Fill in the class or remove the row.";
        return Err(table.cell_error(row, column, "This row names no class.", fix));
    }
    let spellings: Vec<(String, String)> = cells.values.iter().map(|cell| keyed(cell)).collect();
    let mut classes = spellings.clone();
    classes.arrange();
    classes.dedup_by(|later, first| later.0 == first.0);
    let class_of: Vec<u16> =
        spellings.iter().map(|own| classes.partition_point(|class| class.0 < own.0) as u16).collect();
    let rows = cells.of_row.iter().map(|&spelling| class_of[spelling as usize]).collect();
    Ok((classes.into_iter().map(|(_, name)| name).collect(), rows))
}
