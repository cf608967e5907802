//! Fits a table to LaTeX's narrowest usual page, which would otherwise cut off the columns on the right.

use crate::present::table::Cell;

/// Characters in a line of the `article` class at `\footnotesize`.
const LINE: usize = 86;
/// What the space between two columns takes of that.
const GAP: usize = 2;
/// A longer word does not widen its column further.
const LONGEST_WORD: usize = 30;

/// A column of the table, by its index, and its share of the line. With no share it needs no line breaks.
pub(super) type Fitted = (usize, Option<f64>);

/// The characters that a column needs with and without line breaks.
struct Column {
    index: usize,
    least: usize,
    most: usize,
}

/// The table in parts that each fit the line, and start with its first column.
pub(super) fn fit(rows: &[&Vec<Cell>]) -> Vec<Vec<Fitted>> {
    let measure = |index: usize| {
        let widest = |width: fn(&Cell) -> usize| rows.iter().map(|row| width(&row[index])).max().unwrap_or(0);
        Column {
            index,
            least: GAP + widest(unbreakable),
            most: GAP + widest(|cell| cell.to_string().chars().count()),
        }
    };
    let mut parts = vec![vec![measure(0)]];
    for column in (1..rows[0].len()).map(measure) {
        match parts.last_mut() {
            Some(part) if part.iter().map(|known| known.least).sum::<usize>() + column.least <= LINE => {
                part.push(column);
            }
            _ => parts.push(vec![measure(0), column]),
        }
    }
    parts.iter().map(|part| share_out(part)).collect()
}

/// The longest word, or an interval in brackets, which reads best on one line.
fn unbreakable(cell: &Cell) -> usize {
    cell.text
        .split(' ')
        .chain(cell.interval.as_deref())
        .map(|piece| piece.chars().count())
        .max()
        .unwrap_or(0)
        .min(LONGEST_WORD)
}

fn share_out(columns: &[Column]) -> Vec<Fitted> {
    let least: usize = columns.iter().map(|column| column.least).sum();
    let most: usize = columns.iter().map(|column| column.most).sum();
    let share = |column: &Column| {
        let extra = LINE.saturating_sub(least) * (column.most - column.least);
        (column.least as f64 + extra as f64 / (most - least) as f64) / (LINE + 1) as f64
    };
    columns.iter().map(|column| (column.index, (most > LINE).then(|| share(column)))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wide_table_continues_and_loses_no_column() {
        let mut row =
            vec![super::Cell { interval: Some("0.338 to 0.384".into()), ..super::Cell::number("0.360") }; 10];
        row[0] = "Pleural thickening".into();
        let parts = super::fit(&[&row]);
        assert!(parts.len() > 1 && parts.iter().all(|part| part[0].0 == 0));
        assert!(parts.iter().flat_map(|part| &part[1..]).map(|column| column.0).eq(1..10));
        assert!(parts.iter().all(|part| part.iter().filter_map(|column| column.1).sum::<f64>() < 1.001));
    }
}
