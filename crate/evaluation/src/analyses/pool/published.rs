//! A plain table of published sites: a row for each site, or for each site and finding.

use cxr_cohort::{Guess, InputError, Source, Table, text_key};
use cxr_stats::pooling::SiteAuroc;
use cxr_table::cell::is_grouped;

use super::gather::{Gathered, Given, MOST, MOST_RESULTS};
use super::plan::{LONGEST_NAME, is_name};
use super::site::{Counts, Rule, Site, SiteClass, Span};
use crate::present::number::listed;

/// The names that each column goes by, as letters and digits alone. An earlier one is preferred.
const SITE: &str =
    "site sitename hospital centre center study studyname studyid author authors names name dataset id";
const CLASS: &str = "class finding";
const MODEL: &str = "model product";
const THRESHOLD: &str = "threshold cutoff";
const CELLS: [&str; 4] = [
    "tp truepositives truepositive",
    "fn falsenegatives falsenegative",
    "fp falsepositives falsepositive",
    "tn truenegatives truenegative",
];
const AUROC: &str = "auroc auc rocauc aucroc cstatistic cindex c";
const ERROR: &str = "aurocse aucse cse seauroc seauc standarderror stderr se";
const ENDS: [&str; 2] = [
    "auroclower auclower clower cilower lowerci cilow lower lcl",
    "aurocupper aucupper cupper ciupper upperci cihigh upper ucl",
];
const POSITIVES: &str = "positives events";
const NEGATIVES: &str = "negatives nonevents";
const ALL: &str = "n total";

const BLANKS: [&str; 7] = ["", "na", "n/a", "nr", "nan", "-", "\u{2013}"];
const TOTALS: [&str; 8] = ["total", "totals", "sum", "all", "all sites", "overall", "pooled", "combined"];
const LAYOUTS: &str = "A table of sites has the columns site,tp,fp,fn,tn or site,auroc,se.";

struct Sheet<'t>(&'t Table);

pub(super) fn read(source: &Source, gathered: &mut Gathered) -> Result<(), InputError> {
    let fitting: Vec<&Table> = source.tables().iter().filter(|table| Sheet(table).has_figures()).collect();
    let table = match fitting[..] {
        [table] => table,
        [] => {
            source.tables()[0].check()?;
            let problem = "This is no site summary, saved evaluation or table of sites.";
            return Err(InputError::new(source.name(), problem, LAYOUTS));
        }
        _ => {
            let sheets = listed(&Vec::from_iter(fitting.iter().map(|table| table.sheet())));
            let problem = format!("Several of its sheets hold sites: {sheets}.");
            return Err(InputError::new(
                source.name(),
                problem,
                "Save the one to pool as a file of its own.",
            ));
        }
    };
    let sheet = Sheet(table);
    let mut notes = sheet.check()?;
    let first = gathered.sites.len();
    for row in 0..table.row_count() {
        let (site, line) = (sheet.site(row)?, table.line(row));
        let is_its = |given: &&mut Given| {
            let is_new = |class: &SiteClass| class.name != site.classes[0].name;
            (&given.site.name, &given.site.model) == (&site.name, &site.model)
                && given.site.classes.iter().all(is_new)
        };
        if gathered.sites.len() > MOST {
            break;
        } else if TOTALS.contains(&site.name.to_lowercase().as_str()) {
            notes.push(format!("Line {line}, \"{}\", is taken for a total and passed over.", site.name));
        } else if let Some(given) = gathered.sites[first..].iter_mut().find(is_its) {
            given.site.classes.extend(site.classes);
        } else {
            gathered.sites.push(Given {
                site,
                place: format!("{}, line {line}", table.file()),
                is_row: true,
            });
        }
    }
    let guess = |text| Guess { file: table.file().to_owned(), text, choices: Vec::new() };
    gathered.guesses.extend(notes.into_iter().map(guess));
    Ok(())
}

impl Sheet<'_> {
    fn column(&self, names: &str) -> Option<usize> {
        let find = |name: &str| (0..self.0.width()).find(|&column| self.0.column(column).name.flat == name);
        // Beside "sp", "se" is a sensitivity.
        let is_meant = |name: &&str| *name != "se" || find("sp").is_none();
        names.split(' ').filter(is_meant).find_map(find)
    }

    fn has_figures(&self) -> bool {
        CELLS.iter().chain([&AUROC]).any(|names| self.column(names).is_some())
    }

    /// Refuses a table that cannot be read, and says how this one is.
    fn check(&self) -> Result<Vec<String>, InputError> {
        let table = self.0;
        table.check()?;
        if table.row_count() > MOST_RESULTS {
            return Err(table.error(
                format!("It has over {MOST_RESULTS} rows."),
                "Give one row for each site and finding.",
            ));
        }
        let has_counts = CELLS.iter().any(|names| self.column(names).is_some());
        let needed = CELLS.iter().filter(|_| has_counts).chain([&SITE]);
        if let Some(names) = needed.into_iter().find(|names| self.column(names).is_none()) {
            let name = names.split(' ').next().unwrap_or(names);
            return Err(table.error(format!("There is no column \"{name}\"."), LAYOUTS));
        }
        let of_auroc = [AUROC, ERROR, ENDS[0], ENDS[1], POSITIVES, NEGATIVES, ALL];
        let of_auroc = of_auroc.into_iter().filter(|_| self.column(AUROC).is_some());
        let mut renamed = Vec::new();
        for names in [SITE, CLASS, MODEL, THRESHOLD].into_iter().chain(CELLS).chain(of_auroc) {
            let Some(column) = self.column(names) else { continue };
            table.check_unique(column)?;
            let usual = if names == ERROR { "se" } else { names.split(' ').next().unwrap_or(names) };
            if table.column(column).name.flat != usual {
                let usual = usual
                    .replace("auroclower", "the AUROC's lower 95% limit")
                    .replace("aurocupper", "its upper one");
                renamed.push(format!("\"{}\" as {usual}", table.name(column)));
            }
        }
        let mut notes = table.notes().to_vec();
        notes.extend((!renamed.is_empty()).then(|| format!("Columns are read so: {}.", listed(&renamed))));
        let skipped: Vec<String> = table.skipped_lines().iter().map(u32::to_string).collect();
        notes.extend(
            (!skipped.is_empty())
                .then(|| format!("Passed over as titles, notes or totals: line {}.", listed(&skipped))),
        );
        match table.hidden_rows().next() {
            Some(row) => Err(table
                .error("The workbook hides this row.", "Show it, or delete it.")
                .at_line(table.line(row))),
            None => Ok(notes),
        }
    }

    /// The column, if the row has something in it.
    fn filled(&self, row: usize, names: &str) -> Option<usize> {
        self.column(names).filter(|&column| !BLANKS.contains(&&*text_key(self.0.cell(row, column))))
    }

    fn name(&self, row: usize, names: &str) -> Result<Option<String>, InputError> {
        let Some(column) = self.column(names) else { return Ok(None) };
        let name = self.0.cell(row, column).split_whitespace().collect::<Vec<_>>().join(" ");
        if name.is_empty() || !is_name(&name) {
            let fix = format!("Give a name of at most {LONGEST_NAME} characters.");
            return Err(self.0.cell_error(
                row,
                column,
                "The name is missing, too long, or not plain text.",
                &fix,
            ));
        }
        Ok(Some(name))
    }

    fn fraction(&self, row: usize, names: &str, most: f64) -> Result<Option<f64>, InputError> {
        let Some(column) = self.filled(row, names) else { return Ok(None) };
        let value = self.0.number(row, column)?;
        if !(0.0..=most).contains(&value) {
            let problem = format!("{value} is not between 0 and {most}.");
            return Err(self.0.cell_error(row, column, problem, "Write a fraction, such as 0.87 for 87%."));
        }
        Ok(Some(value))
    }

    /// A whole number, or a hidden one such as `<5`.
    fn count(&self, row: usize, names: &str) -> Result<Option<Span<u32>>, InputError> {
        let Some(column) = self.filled(row, names) else { return Ok(None) };
        let (table, cell) = (self.0, self.0.cell(row, column));
        let refuse = |problem: &str| {
            table.cell_error(row, column, problem, "Write the number of cases in digits alone.")
        };
        if let Some(limit) = cell.strip_prefix('<') {
            let to = limit.trim().parse::<u32>().ok().and_then(|limit| limit.checked_sub(1));
            return to
                .map(|to| Some(Span::Between { from: 0, to }))
                .ok_or_else(|| refuse("This is not a count."));
        }
        let has_zeros = |cell: &str| cell.ends_with(".000") || cell.ends_with(",000");
        if has_zeros(cell)
            && table.cells(column).filter(|other| has_zeros(other)).count() > table.row_count() / 2
        {
            return Err(refuse("The three zeros could be thousands or decimals."));
        }
        // A count has no decimals, so groups of three digits are thousands.
        let marks = [',', '.', ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'];
        let whole = cell.replace(marks, "").parse::<u32>().ok().filter(|_| is_grouped(cell, &marks));
        let value = whole.map_or_else(|| table.number(row, column), |whole| Ok(whole.into()))?;
        if value.fract() != 0.0 || !(0.0..=1e9).contains(&value) || cell.ends_with('%') {
            return Err(refuse("This is not a count."));
        }
        Ok(Some(Span::Exact(value as u32)))
    }

    fn counts(&self, row: usize) -> Result<Option<Counts>, InputError> {
        let cells = CELLS.iter().map(|names| self.count(row, names)).collect::<Result<Vec<_>, _>>()?;
        match cells[..] {
            [Some(tp), Some(missed), Some(fp), Some(tn)] => Ok(Some(Counts::of([tp, missed, fp, tn]))),
            [None, None, None, None] => Ok(None),
            _ => Err(self.row_error(
                row,
                "Some of its four counts are missing.",
                "Give all four, with 0 for none.",
            )),
        }
    }

    fn sides(&self, row: usize) -> Result<Option<[u32; 2]>, InputError> {
        let exact = |names| Ok::<_, InputError>(self.count(row, names)?.and_then(Span::exact));
        let Some(positives) = exact(POSITIVES)? else { return Ok(None) };
        let negatives = exact(NEGATIVES)?.or(exact(ALL)?.map(|all| all.saturating_sub(positives)));
        if positives == 0 || negatives == Some(0) {
            return Err(self.row_error(
                row,
                "An AUROC needs both positive and negative cases.",
                "Correct their numbers.",
            ));
        }
        Ok(negatives.map(|negatives| [positives, negatives]))
    }

    /// The standard error that is given, or else the one that the interval implies.
    fn error(&self, row: usize, auroc: f64) -> Result<Option<f64>, InputError> {
        let ends = self.fraction(row, ENDS[0], 1.0)?.zip(self.fraction(row, ENDS[1], 1.0)?);
        if ends.is_some_and(|(lower, upper)| !(lower..=upper).contains(&auroc)) {
            return Err(self.row_error(
                row,
                "The AUROC lies outside its interval.",
                "Correct the three numbers.",
            ));
        }
        let implied =
            ends.map(|ends| SiteAuroc::error_from_interval(auroc, ends)).filter(|error| *error <= 0.5);
        Ok(self.fraction(row, ERROR, 0.5)?.filter(|error| *error > 0.0).or(implied))
    }

    fn site(&self, row: usize) -> Result<Site, InputError> {
        let threshold = self.filled(row, THRESHOLD).map(|column| self.0.number(row, column)).transpose()?;
        let name = self.name(row, SITE)?.unwrap_or_default();
        let mut class = SiteClass {
            name: self.name(row, CLASS)?.unwrap_or_default(),
            rule: threshold.map(Rule::Threshold),
            counts: self.counts(row)?,
            ..SiteClass::default()
        };
        if let Some(auroc) = self.fraction(row, AUROC, 1.0)? {
            (class.auroc, class.auroc_se) = (Some(Span::Exact(auroc)), self.error(row, auroc)?);
            class.sides = self.sides(row)?;
            if class.auroc(false, false).is_none() {
                let fix = "Give its standard error (se), its 95% interval (lower, upper), or the numbers of cases \
                           (positives, negatives). An AUROC of 1 needs those numbers.";
                return Err(self.row_error(row, "Nothing says how precise this AUROC is.", fix));
            }
        } else if class.shares(false).iter().all(Option::is_none) {
            return Err(self.row_error(
                row,
                "This row has no cases and no AUROC.",
                "Fill it in, or delete it.",
            ));
        }
        Ok(Site { name, model: self.name(row, MODEL)?, classes: vec![class], ..Site::default() })
    }

    fn row_error(&self, row: usize, problem: &str, fix: &str) -> InputError {
        self.0.error(problem, fix).at_line(self.0.line(row))
    }
}
