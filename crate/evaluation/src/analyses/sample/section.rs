//! A sample's design in words and tables.

use cxr_stats::{Metric, Scope};

use super::result::{Sampling, SamplingKind};
use crate::present::document::Section;
use crate::present::number::{count, counted};
use crate::present::table::{Cell, Table, TableTopic, row};
use crate::results::Evaluation;
use crate::results::warning::Concern;

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let (sampling, mut section) =
        (evaluation.sampling.as_ref()?, Section::new("sampling", "Sample and weights"));
    section.paragraphs([design(sampling), method(sampling).into()]);
    section.tables([flow(evaluation, sampling), strata(sampling)]);
    for (at, tables) in sampling.tables.iter().enumerate().take(evaluation.models.len()) {
        let header =
            ["Class"].into_iter().chain([Metric::Tp, Metric::Fn, Metric::Fp, Metric::Tn].map(Metric::label));
        let mut table = Table::new(TableTopic::Analysis, "2 x 2 counts estimated for the population", header);
        for (class, cells) in tables.iter().enumerate().take(evaluation.cohort.classes.len()) {
            let &Some([tn, fp, fn_, tp]) = cells else { continue };
            table.rows.push(row![
                evaluation.scope_cell(Scope::Class(class)),
                whole(tp),
                whole(fn_),
                whole(fp),
                whole(tn)
            ]);
        }
        section.tables([table.about(evaluation, at)]);
    }
    Some(section)
}

fn whole(cases: f64) -> Cell {
    Cell::number(count(libm::round(cases) as u64))
}

/// Such as "a population of 22,433 cases".
pub(crate) fn population(sampling: &Sampling) -> String {
    match sampling.relative {
        true => "a population of unknown size".into(),
        false => format!("a population of {} cases", whole(sampling.population).text),
    }
}

/// How the cases were chosen, in one or two sentences.
pub(crate) fn design(sampling: &Sampling) -> String {
    let (cases, population) = (counted(sampling.sampled, "case", "cases"), population(sampling));
    let strata = match sampling.strata.len() as u32 {
        ..2 => String::new(),
        strata => format!(", in {} strata", count(strata)),
    };
    match sampling.kind {
        SamplingKind::Drawn => format!("A sample of {cases} was drawn from {population}{strata}."),
        SamplingKind::Column => {
            format!("The weights in the tables let {cases} stand for {population}{strata}.")
        }
        SamplingKind::Verification => format!(
            "Of {population}, {cases} had a truth. They were weighted by the model's call{strata} (Begg and Greenes), \
             which is right only if nothing else decided who was verified."
        ),
    }
}

fn method(sampling: &Sampling) -> &'static str {
    match sampling.simple {
        true => "All cases weigh the same, so estimates and intervals are the usual ones.",
        false => {
            "Every estimate, curve and histogram is weighted, and so describes the population. Counts and each n are \
             of the cases read. Resamples stay within strata. The interval of a share allows for errors that a \
             heavily weighted stratum may hold although none was read."
        }
    }
}

fn flow(evaluation: &Evaluation, sampling: &Sampling) -> Table {
    let mut table = Table::new(TableTopic::Analysis, "From population to result", ["Step", "Cases"]);
    table.rows.extend((!sampling.relative).then(|| row!["Population", whole(sampling.population)]));
    let steps = [
        (if sampling.kind == SamplingKind::Verification { "Verified" } else { "Sampled" }, sampling.sampled),
        ("Not read", sampling.unread),
        ("Without a clear label", sampling.unreadable),
        ("Removed by a filter", sampling.filtered),
        ("Read", sampling.read),
        ("Scored", evaluation.cohort.cases),
    ];
    table.rows.extend(steps.into_iter().filter(|step| step.1 > 0).map(|(step, cases)| row![step, cases]));
    table
}

fn strata(sampling: &Sampling) -> Table {
    const MOST_ROWS: usize = 50;
    let mut table = Table::new(
        TableTopic::Analysis,
        "Strata",
        ["Stratum", "Population", "Sampled", "Read", "Mean weight"],
    );
    for (own, number) in
        sampling.strata.iter().zip(1u32..).take(MOST_ROWS).filter(|_| sampling.strata.len() > 1)
    {
        let name = if own.name.is_empty() { format!("Stratum {number}") } else { own.name.clone() };
        table.rows.push(row![name, whole(own.population), own.sampled, own.read, weight(own.weight)]);
    }
    if sampling.strata.len() > MOST_ROWS {
        table.note("These are the first 50.");
    }
    table.keep_columns(|column| column != 1 || !sampling.relative);
    table
}

pub(super) fn weight(weight: f64) -> Cell {
    Cell::number(crate::NumberStyle::of(Metric::PositiveLikelihoodRatio, false).number(weight))
}

/// Says below a table of counts and estimates which are weighted.
pub(crate) fn with_note(mut table: Table, evaluation: &Evaluation) -> Table {
    if evaluation.is_weighted() {
        table.note("Counts are of the cases read, and estimates are weighted to the population.");
    }
    table
}

/// The words of a concern about the sample.
pub(crate) fn warning(sampling: &Sampling, concern: &Concern) -> String {
    let of_all = |cases: u32| format!("{} of the {} sampled cases", count(cases), count(sampling.sampled));
    match concern {
        Concern::Unread => format!(
            "Nobody read {}. The others of their strata took their weight, which is right only if chance \
             decided who was not read.",
            of_all(sampling.unread)
        ),
        Concern::Unreadable => format!(
            "There is no clear label for {}. The results describe the part of the population that can be read.",
            of_all(sampling.unreadable)
        ),
        Concern::OtherPopulation => format!(
            "The weights stand for {}, but the predictions hold {}. The sample may be incomplete, or drawn from \
             other predictions.",
            population(sampling),
            count(sampling.predicted.unwrap_or(0))
        ),
        _ => format!(
            "In {}, fewer than 5 patients stand for others, so intervals may be too narrow. Read more cases, or use fewer strata.",
            counted(sampling.thin_strata(), "stratum", "strata")
        ),
    }
}
