//! Which sheet of a file serves as the truth, and which as the predictions.

use cxr_table::{ALL_ARRAYS, InputError, Source, Table, TextForm, file_name, listed, quoted, text_key};

use crate::notice::Notices;
use crate::read::columns::Side;
use crate::read::role::sheet_role;
use crate::reading::{Answer, FileAnswer, Reading};
use crate::terms::TableRole;

/// The table of a file that serves a side, with the user's header line. It asks when several could.
pub(crate) fn choose_table(
    source: &Source,
    side: Side,
    reading: &Reading,
    notices: &mut Notices,
) -> Result<Table, InputError> {
    let Reading { encoding, separator, .. } = reading.of_file(source.name());
    let source = source.reopened(&TextForm { encoding, separator })?;
    let table = match source.tables() {
        [table] => table,
        tables => choose_sheet(tables, side, reading, notices)?,
    };
    let header_line = reading.for_file(source.name()).and_then(|file| file.header_line);
    Ok(header_line.map_or_else(|| table.clone(), |line| table.with_header_line(line)))
}

pub(crate) fn find_sheet<'a>(tables: &'a [Table], name: &str) -> Option<&'a Table> {
    let is_named = |table: &&Table| {
        let member = file_name(table.sheet());
        [table.sheet(), member, member.trim_end_matches(".npy")]
            .iter()
            .any(|own| text_key(own) == text_key(name))
    };
    tables.iter().find(|table| table.sheet() == name).or_else(|| tables.iter().find(is_named))
}

fn choose_sheet<'a>(
    tables: &'a [Table],
    side: Side,
    reading: &Reading,
    notices: &mut Notices,
) -> Result<&'a Table, InputError> {
    let file = tables[0].file();
    let for_predictions = side == Side::Predictions;
    let wanted = if for_predictions { TableRole::Predictions } else { TableRole::Truth };
    let in_role =
        |role: TableRole| tables.iter().filter(|table| sheet_role(table) == role).collect::<Vec<_>>();
    let named = |name: &Option<String>| find_sheet(tables, name.as_ref()?);
    if let Some(table) = named(&reading.prediction_sheet).filter(|_| for_predictions) {
        return Ok(table);
    }
    let own = reading.for_file(file).and_then(|file| named(&file.sheet));
    // In a workbook that holds both, the chosen sheet is the truth's.
    let is_the_truths =
        |table| for_predictions && sheet_role(table) == TableRole::Truth && !in_role(wanted).is_empty();
    if let Some(table) = own.or_else(|| named(&reading.sheet)).filter(|&table| !is_the_truths(table)) {
        return Ok(table);
    }
    let mut fitting = [in_role(wanted), in_role(TableRole::Both)].concat();
    if tables[0].sheet() == ALL_ARRAYS {
        fitting = vec![&tables[0]];
    } else if fitting.is_empty() && for_predictions {
        fitting = in_role(TableRole::Truth);
    }
    let what = if for_predictions { "predictions" } else { "truth" };
    let choice = |table: &Table| match for_predictions {
        true => Answer::PredictionSheet(table.sheet()).choice(table.sheet()),
        false => FileAnswer::Sheet(table.sheet()).choice(table, table.sheet()),
    };
    if let [table] = fitting[..] {
        let others = tables.iter().filter(|other| other.sheet() != table.sheet()).map(choice).collect();
        notices.offer(file, format!("The {what} sheet is {}.", quoted(table.sheet())), others);
        return Ok(table);
    }
    let sheets: Vec<&str> = tables.iter().map(Table::sheet).collect();
    let problem = format!("There are several sheets: {}.", listed(&sheets));
    let error = InputError::new(file, problem, format!("Choose the one that holds the {what}."));
    Err(error.asking(tables.iter().map(choice).collect()))
}
