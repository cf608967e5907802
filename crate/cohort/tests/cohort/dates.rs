//! Dates as people write them, and exports as they pile up.

use cxr_cohort::dated::{DateOrder, Dated, Dating, Period, Repeats, assemble_dated};
use cxr_cohort::{InputError, Reading};

use crate::files::source;

fn read(files: &[(&str, &str)], dating: &Dating) -> Result<Dated, InputError> {
    let exports = files.iter().map(|(name, text)| source(name, text)).collect();
    assemble_dated(exports, Vec::new(), None, &Reading::default(), dating)
}

/// The period of each of some dates, which `|` parts.
fn periods(dates: &str, dating: &Dating) -> Result<String, InputError> {
    let rows = dates.split('|').zip('a'..).map(|(date, id)| format!(" / {id};{date};0.5"));
    let dated = read(&[("log.csv", &format!("id;date;Edema{}", rows.collect::<String>()))], dating)?;
    let names = dated.calendar.names();
    let name = |day: &Option<_>| day.map_or("none", |day| &names[dated.calendar.place(day) as usize]);
    Ok(dated.days.iter().map(name).collect::<Vec<_>>().join(" "))
}

fn by(period: Period) -> Dating {
    Dating { period, ..Dating::default() }
}

#[test]
fn every_spelling_of_a_day_is_that_day() {
    // Tuesday 31 March 2026 is in week 14, by Python's `isocalendar`. It is day 46112 of a spreadsheet.
    let spellings = "2026-03-31|2026/3/31|2026.03.31|20260331|20260331.0|20260331235959.123456+0100|202603312359|\
        2026-03-31T23:59:59Z|2026-03-31 23:59:59.5-05:00|2026:03:31 10:00:00|31/03/2026|3/31/2026 11:59 PM|31.03.2026 14.30|\
        31032026|03312026|31-Mar-26|31MAR2026:10:00:00|31 March 2026|March 31st, 2026|Tue, 31 Mar 2026 10:00:00 GMT|\
        Tue Mar 31 10:00:00 2026|31. März 2026|31 de marzo de 2026|2026年3月31日|２０２６/０３/３１|46112|46112.99|46112,5|\
        1774951200|1774951200000|1774951200000000000";
    for spelling in spellings.split('|') {
        assert_eq!(periods(spelling, &by(Period::Week)).as_deref(), Ok("2026-W14"), "{spelling}");
        assert_eq!(periods(spelling, &by(Period::Month)).as_deref(), Ok("2026-03"), "{spelling}");
    }
    for month in ["2026-03", "202603", "03/2026", "March 2026"] {
        assert_eq!(periods(month, &by(Period::Quarter)).as_deref(), Ok("2026-Q1"), "{month}");
        assert_eq!(periods(month, &by(Period::Week)).unwrap_err().choices[0].flag, "--period month");
    }
}

#[test]
fn a_week_belongs_to_the_year_of_its_thursday() {
    let weeks = periods("2024-12-29|2024-12-30|2027-01-03|2027-01-04", &by(Period::Week));
    assert_eq!(weeks.unwrap(), "2024-W52 2025-W01 2026-W53 2027-W01");
}

#[test]
fn the_whole_column_settles_day_and_month() {
    for (dates, expected) in [
        ("03/04/2026|13/04/2026", "2026-04 2026-04"),
        ("03/04/2026|04/13/2026", "2026-03 2026-04"),
        ("03/03/2026|04/04/2026", "2026-03 2026-04"),
        ("01/04/26|30/04/26", "2026-04 2026-04"),
        ("26-04-01|26-04-30", "2026-04 2026-04"),
        ("2026-05-20|03/04/2026|13/04/2026", "2026-05 2026-04 2026-04"),
    ] {
        assert_eq!(periods(dates, &Dating::default()).as_deref(), Ok(expected), "{dates}");
    }
    let question = periods("03/03/2026|03/04/2026", &Dating::default()).unwrap_err();
    let flags: Vec<&str> = question.choices.iter().map(|choice| &*choice.flag).collect();
    assert_eq!((question.line, flags), (Some(3), vec!["--date-order day-first", "--date-order month-first"]));
    assert!(question.problem.contains("3 April 2026 or 4 March 2026"));
    let told = Dating { date_order: Some(DateOrder::MonthFirst), ..Dating::default() };
    assert_eq!(periods("03/03/2026|03/04/2026", &told).unwrap(), "2026-03 2026-03");
}

#[test]
fn a_bad_date_is_refused_at_its_line() {
    let swapped = format!("{}|13/04/2026", ["2026-01-04"; 20].join("|"));
    for (dates, line, words) in [
        ("2026-03-01|2026-03-02|2026-02-30", 4, "is not a date"),
        ("2026-03-01|2026-03-02|yesterday", 4, "is not a date"),
        ("2026-03-01|2026-03-02|Mar-26", 4, "is not a date"),
        ("2026-03-01|2026-03-02|03/04 10:30", 4, "is not a date"),
        ("2026-03-01|2026-03-02|10:30:15", 4, "is not a date"),
        ("2026-03-01|2026-03-02|1900-01-01", 4, "is not a date"),
        ("2026-03-01||2026-03-02", 3, "is blank"),
        ("13/04/2026|04/13/2026", 3, "another order than \"13/04/2026\" on line 2"),
        ("1972-01-01|2026-03-01", 2, "the limit is 600"),
        (&swapped, 2, "swapped day and month"),
    ] {
        let error = periods(dates, &Dating::default()).unwrap_err();
        assert!(error.line == Some(line) && error.problem.contains(words), "{dates}: {error}");
    }
    let skipping = Dating { skip_undated: true, ..Dating::default() };
    assert_eq!(periods("2026-03-01|?|2026-04-01", &skipping).unwrap(), "2026-03 none 2026-04");
}

#[test]
fn columns_come_and_go_and_repeated_rows_count_once() {
    let files = [
        ("b.csv", "Mass;ID;Date;Edema;scanner / 0,7;x2;28.02.2026;0,20;new / 0,8;x3;15.03.2026;0,3;new"),
        ("a.csv", "id,date,Edema / x1,2026-01-20,0.1 / x2,2026-02-28,0.2"),
    ];
    let Dated { cohort, calendar, .. } = read(&files, &Dating::default()).unwrap();
    assert_eq!(cohort.ids, ["x1", "x2", "x3"]);
    assert_eq!(calendar.names(), ["2026-01", "2026-02", "2026-03"]);
    assert_eq!(cohort.column("scanner").unwrap(), ["", "new", "new"]);
    let outputs = &cohort.predictions[0].outputs;
    assert_eq!(outputs[0].values, [0.1, 0.2, 0.3]);
    assert!(outputs[1].values[0].is_nan() && outputs[1].values[1..] == [0.7, 0.8]);
}

#[test]
fn exports_that_differ_are_a_question() {
    let files = [
        ("a.csv", "id,date,Edema / x,2026-01-20,0.1"),
        ("b.csv", "id,date,Edema / y,2026-02-01,0.5 / x,2026-01-20,0.9"),
    ];
    let question = read(&files, &Dating::default()).unwrap_err();
    assert_eq!((&*question.file, question.line, question.choices.len()), ("b.csv", Some(3), 3));
    assert!(question.problem.contains("line 2 of a.csv"));
    for (rule, scores) in [
        (Repeats::First, &[0.1, 0.5][..]),
        (Repeats::Last, &[0.9, 0.5]),
        (Repeats::Separate, &[0.1, 0.9, 0.5]),
    ] {
        let dated = read(&files, &Dating { repeats: Some(rule), ..Dating::default() }).unwrap();
        assert_eq!(dated.cohort.predictions[0].outputs[0].values, scores, "{rule:?}");
    }
}

#[test]
fn a_patient_who_returns_is_no_repeat() {
    let files = [
        ("a.csv", "patient,date,Edema / 7,2026-01-20,0.1"),
        ("b.csv", "patient,date,Edema / 7,2026-02-01,0.5"),
    ];
    assert_eq!(read(&files, &Dating::default()).unwrap().cohort.patients, [0, 0]);
}

#[test]
fn a_fault_names_its_own_export() {
    let first = ("a.csv", "id,date,Edema / w,2026-01-20,0.1 / x,13/01/2026,0.2");
    for (second, line, words) in [
        (
            "Export of February / id,date,Edema / y,2026-02-01,0.5 / z,2026-02-02,high",
            Some(4),
            "not a finite number",
        ),
        ("id,date,Edema / y,2026-02-01,0.5 / z,soon,0.5", Some(3), "not a date"),
        ("id,date,Edema / y,02/13/2026,0.5", Some(2), "on line 3 of a.csv"),
        ("id,when,Edema / y,2026-02-01,0.5", None, "no column \"date\""),
        ("accession,date,Edema / y,2026-02-01,0.5", None, "no column \"id\""),
    ] {
        let error = read(&[first, ("b.csv", second)], &Dating::default()).unwrap_err();
        assert!(error.file == "b.csv" && error.line == line && error.problem.contains(words), "{error}");
    }
}
