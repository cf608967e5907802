//! Agreement in the results CSV.

use cxr_stats::Estimate;
use cxr_stats::agreement::Coefficient;

use super::result::{CaseStages, TruthMaking};
use crate::export::RESULTS_HEADER;
use crate::export::rows::{Rows, Sheet, key_of};

/// The `model` of these rows.
const READERS: &str = "Readers of the truth";

pub(super) fn csv(making: &TruthMaking) -> String {
    let mut sheet = Sheet::new(RESULTS_HEADER);
    write(&mut sheet, making);
    sheet.finish()
}

pub(crate) fn rows(rows: &mut Rows) {
    if let Some(making) =
        rows.evaluation.truth_making.as_ref().filter(|_| rows.at + 1 == rows.evaluation.models.len())
    {
        write(rows.sheet, making);
    }
}

fn write(sheet: &mut Sheet, making: &TruthMaking) {
    let count = |sheet: &mut Sheet, [scope, class]: [&str; 2], key: &str, value: f64, n: u32| {
        sheet.line(
            [READERS, "", scope, class, key],
            [Some(value), None, None, Some(n.into()), None],
            None,
            &[],
        );
    };
    let stages = |sheet: &mut Sheet, place: [&str; 2], own: &CaseStages| {
        for (key, value) in [
            ("unread", own.unread),
            ("unreadable", own.unreadable),
            ("settled", own.settled),
            ("read_once", own.read_once),
            ("disputed", own.disputed),
            ("adjudicated", own.adjudicated),
            ("still_disputed", own.open()),
            ("changed_by_second_look", own.changed),
            ("labelled", own.labelled),
        ] {
            count(sheet, place, key, value.into(), own.listed);
        }
    };
    for finding in &making.findings {
        let place = ["class", finding.name.as_str()];
        let mut add = |subgroup: &str, coefficient: Coefficient, own: &Estimate| {
            let (key, n) = (key_of(&coefficient), Some(own.n.into()));
            let method =
                own.lower.map(|_| if coefficient.is_share() { "wilson" } else { "linearised_fisher_z" });
            let independence = (making.patients.is_none() && method.is_some())
                .then(|| "independence of cases assumed".to_owned());
            let notes = Vec::from_iter(own.note.iter().cloned().chain(independence));
            sheet.line(
                [READERS, subgroup, place[0], place[1], &key],
                [own.value, own.lower, own.upper, n, None],
                method,
                &notes,
            );
            if own.se.is_some() {
                sheet.line(
                    [READERS, subgroup, place[0], place[1], &(key + "_se")],
                    [own.se, None, None, n, None],
                    None,
                    &[],
                );
            }
        };
        finding.coefficients.iter().for_each(|(coefficient, own)| add("", *coefficient, own));
        for (category, own) in &finding.by_category {
            add(&format!("category={category}"), Coefficient::FleissKappa, own);
        }
        finding.fleiss_z.iter().for_each(|&z| {
            count(
                sheet,
                place,
                "fleiss_z",
                z,
                finding.cases.listed - finding.cases.unread.min(finding.cases.listed),
            )
        });
        stages(sheet, place, &finding.cases);
        finding
            .positives
            .iter()
            .for_each(|&own| count(sheet, place, "labelled_positive", own.into(), finding.cases.labelled));
    }
    if making.findings.len() > 1 {
        stages(sheet, ["macro", ""], &making.cases);
    }
}
