//! Who read, in which arm, and from which worklist.

use std::collections::{BTreeMap, HashMap};

use cxr_table::{InputError, flat, quoted, value_key, within};

use super::cases::Cases;
use super::sheets::Sheet;
use super::{Form, MAX_ARMS, MAX_READERS, Purpose, Session, readers_choice};

/// A reader and an arm as one table spells them.
type Spelling<'a> = (usize, &'a str, &'a str);

pub(super) struct Sessions<'a> {
    pub all: Vec<Session>,
    places: HashMap<Spelling<'a>, usize>,
}

impl<'a> Sessions<'a> {
    pub fn gather(sheets: &'a [Sheet], form: &Form) -> Result<Self, InputError> {
        // The sheet, the keys of reader and arm, and their spellings: sorted, so that row order changes nothing.
        let mut named = Vec::new();
        for (at, sheet) in sheets.iter().enumerate() {
            let headings = sheet.places.headings();
            let mut spellings = BTreeMap::new();
            for (&row, heading) in
                sheet.rows.iter().flat_map(|row| headings.iter().map(move |own| (row, own)))
            {
                spellings.entry(spelling(at, sheet, row, *heading)).or_insert(row);
                within(sheet.table().file(), spellings.len(), MAX_READERS * MAX_ARMS, "readers times arms")?;
            }
            for ((_, reader, arm), row) in spellings {
                for (column, cell, what) in
                    [(sheet.keys.reader, reader, "reader"), (sheet.keys.arm, arm, "arm")]
                {
                    if let Some(column) = column.filter(|_| cell.is_empty() && !sheet.file.is_adjudication) {
                        return Err(sheet.table().cell_error(
                            row,
                            column,
                            format!("This row names no {what}."),
                            "Fill it in, or remove the row.",
                        ));
                    }
                }
                let is_named = sheet.keys.reader.is_some() || sheet.places.names_readers();
                let person = if is_named { in_counting_order(reader) } else { format!("\0{at}") };
                let purpose = match purpose(arm) {
                    Purpose::Plain | Purpose::Assisted if sheet.file.is_adjudication => Purpose::Adjudication,
                    own => own,
                };
                let arm_name = if purpose == Purpose::Adjudication { "adjudication" } else { arm };
                named.push((at, person, in_counting_order(arm_name), (reader, arm), arm_name, purpose));
            }
        }
        named.sort_by(|a, b| (a.0, &a.1, &a.2, a.3).cmp(&(b.0, &b.1, &b.2, b.3)));

        let (mut people, mut arms, mut sessions) = (HashMap::new(), HashMap::new(), BTreeMap::new());
        for (at, person, arm_key, (name, _), arm, purpose) in &named {
            let (count, file) = (people.len(), sheets[*at].file);
            let reader = *people.entry(person).or_insert(count);
            let arm = String::from(*arms.entry(arm_key).or_insert(*arm));
            within(file.source.name(), people.len(), MAX_READERS, "readers")?;
            within(file.source.name(), arms.len(), MAX_ARMS, "arms")?;
            let (name, sha256) = ((*name).to_owned(), file.source.sha256().to_owned());
            let file = file.source.name().to_owned();
            sessions.entry((arm_key, reader)).or_insert(Session {
                reader,
                name,
                arm,
                purpose: *purpose,
                file,
                sha256,
            });
        }
        let keys: Vec<_> = sessions.keys().copied().collect();
        let places = named.iter().map(|(at, person, arm_key, (reader, arm), ..)| {
            ((*at, *reader, *arm), keys.partition_point(|key| *key < (arm_key, people[person])))
        });
        let sessions = Self { places: places.collect(), all: sessions.into_values().collect() };
        if !form.mixed_worklists {
            sessions.check_worklists(sheets)?;
        }
        Ok(sessions)
    }

    /// `heading` is the reader that the column names, if it names one.
    pub fn of(&self, at: usize, sheet: &Sheet, row: usize, heading: Option<&str>) -> usize {
        self.places[&spelling(at, sheet, row, heading)]
    }

    /// Refuses an adjudication or a second look at a case that was given to no reader.
    pub fn check_second_opinions(&self, sheets: &[Sheet], cases: &Cases) -> Result<(), InputError> {
        let (mut listed, mut later) = (vec![false; cases.ids.len()], Vec::new());
        for (at, sheet) in sheets.iter().enumerate() {
            for &row in &sheet.rows {
                let case = cases.of_row[at][row] as usize;
                match self.all[self.of(at, sheet, row, sheet.places.headings()[0])].is_first_reading() {
                    true => listed[case] = true,
                    false => later.push((sheet.table(), row, case)),
                }
            }
        }
        // A filter may have removed the first readings alone.
        let is_whole = listed.contains(&true) && sheets[0].columns.reading.filters.is_empty();
        match later.into_iter().find(|&(.., case)| is_whole && !listed[case]) {
            Some((table, row, case)) => {
                let problem =
                    format!("The case {} is in none of the first readings.", quoted(&cases.ids[case]));
                let fix = "Check that this file belongs to these readings, and that none of them is missing.";
                Err(table.error(problem, fix).at_line(table.line(row)))
            }
            None => Ok(()),
        }
    }

    /// Readers of one arm are to have had the same cases, findings and instructions.
    fn check_worklists(&self, sheets: &[Sheet]) -> Result<(), InputError> {
        let mut firsts = HashMap::new();
        for (at, sheet) in sheets.iter().enumerate().filter(|(_, sheet)| !sheet.places.names_readers()) {
            let (table, Some(column)) = (sheet.table(), sheet.keys.worklist) else { continue };
            for &row in &sheet.rows {
                let (session, own) = (&self.all[self.of(at, sheet, row, None)], table.cell(row, column));
                if own.is_empty() || !session.is_first_reading() {
                    continue;
                }
                let (first, file) = *firsts.entry(&session.arm).or_insert((own, table.file()));
                if own != first {
                    let problem = format!(
                        "This was read from the worklist {}, but {file} from {}, so their cases, findings or instructions differ.",
                        quoted(own),
                        quoted(first)
                    );
                    let fix = "Give the readings of one worklist, or confirm that these belong together.";
                    let choice = readers_choice("They belong together", "mixed_worklists", true);
                    return Err(table.cell_error(row, column, problem, fix).asking(vec![choice]));
                }
            }
        }
        Ok(())
    }
}

/// A table that names no reader is one reader's, who goes by its name.
fn spelling<'a>(at: usize, sheet: &'a Sheet, row: usize, heading: Option<&'a str>) -> Spelling<'a> {
    let cell = |column: Option<usize>| Some(sheet.table().cell(row, column?));
    (at, heading.or(cell(sheet.keys.reader)).unwrap_or(&sheet.file.name), cell(sheet.keys.arm).unwrap_or(""))
}

pub(crate) fn purpose(arm: &str) -> Purpose {
    match flat(arm).as_str() {
        "assisted" | "aided" | "withai" | "aiassisted" | "withmodel" | "withcad" => Purpose::Assisted,
        "adjudication" => Purpose::Adjudication,
        "secondlook" => Purpose::SecondLook,
        _ => Purpose::Plain,
    }
}

/// A key that is equal for two spellings of a name, and puts `reader 2` before `reader 10`.
pub(super) fn in_counting_order(name: &str) -> String {
    let letters: Vec<char> = value_key(name).chars().collect();
    let parts = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|part| {
        let digits = if part[0].is_ascii_digit() { format!("{:03}", part.len()) } else { String::new() };
        digits + &String::from_iter(part)
    });
    parts.collect()
}
