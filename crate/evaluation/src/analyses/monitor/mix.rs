//! The columns that describe the cases: which are followed, and what may be shown of them.

use std::ops::Range;

use cxr_cohort::{Cohort, class_key};
use cxr_stats::monitoring::{Column, ControlChart, Episode, Measure, Watched};

use super::result::{MixColumn, MixShift};
use crate::analyses::subgroups::levels::Levels;
use crate::present::number::listed;
use crate::protocol::{Protocol, SubgroupPlan};
use crate::refusal::Refusal;

/// Parts of the headings that are followed unasked. Another column could name staff or patients.
const TELLING: &str = "scanner device detector machine equipment manufacturer vendor station room modality site hospital \
    institution centre center facility department view projection position version software firmware release model gender";
/// The same for whole words, which occur within others.
const TELLING_WORDS: &str = "age patientage ageband agegroup sex patientsex ward unit";
/// Parts of headings that tell of staff, or of what the model said.
const UNTELLING: &str = "operator techn radiograph radiolog reader physician doctor clinician user review \
    score prob pred flag call alert result output decision status confidence";
const MOST_LEVELS: usize = 40;
const OTHER: &str = "(other)";

/// A column whose levels each have enough patients.
pub(super) struct Followed {
    name: String,
    levels: Vec<String>,
    of_case: Vec<usize>,
}

impl Followed {
    /// The protocol's subgroup columns, and those whose headings tell of scanners, sites, views, versions, age or sex.
    pub fn all(
        cohort: &Cohort,
        date_column: &str,
        protocol: &Protocol,
        remarks: &mut Vec<String>,
    ) -> Result<Vec<Self>, Refusal> {
        let is_asked =
            |name: &str| protocol.subgroups.iter().any(|plan| class_key(&plan.column) == class_key(name));
        let is_call =
            |name: &str| cohort.classes.iter().any(|class| class_key(name).contains(&class_key(class)));
        let mut others = cohort.column_names();
        others.retain(|name| class_key(name) != class_key(date_column) && !is_asked(name) && !is_call(name));
        others.sort_by_key(|name| name.to_lowercase());
        let read = |plan: &SubgroupPlan| {
            let alone = Protocol { subgroups: vec![plan.clone()], ..Protocol::default() };
            Ok::<_, Refusal>(Levels::all(cohort, &alone)?.remove(0))
        };
        let mut all: Vec<Levels> = protocol.subgroups.iter().map(read).collect::<Result<_, _>>()?;
        others.retain(|name| {
            let plan = SubgroupPlan { column: name.clone(), bands: Vec::new() };
            let levels = is_telling(name)
                .then(|| read(&plan).ok())
                .flatten()
                .filter(|own| own.values.len() <= MOST_LEVELS);
            levels.map(|own| all.push(own)).is_none()
        });
        if !others.is_empty() {
            remarks.push(format!(
                "Columns that are not followed unless chosen as subgroups: {}.",
                listed(&others)
            ));
        }
        for levels in &all {
            remarks.extend(legend(cohort, levels));
        }
        let all = all
            .into_iter()
            .map(|levels| Self::new(levels, &cohort.patients, protocol.report.smallest_subgroup));
        Ok(all.filter(|own| own.levels.len() > 1).collect())
    }

    /// Small levels become one, and blanks none.
    fn new(Levels { column, values, mut of_case, .. }: Levels, patients: &[u32], smallest: u32) -> Self {
        let (mut counts, mut last) = (vec![0; values.len()], vec![None; values.len()]);
        for (&level, &patient) in of_case.iter().zip(patients) {
            counts[level] += u32::from(last[level].replace(patient) != Some(patient));
        }
        let is_blank = |level: usize| values[level] == "(blank)";
        let kept: Vec<usize> =
            (0..values.len()).filter(|&level| !is_blank(level) && counts[level] >= smallest).collect();
        let place = |level: usize| {
            if is_blank(level) { usize::MAX } else { kept.binary_search(&level).unwrap_or(kept.len()) }
        };
        let places: Vec<usize> = (0..values.len()).map(place).collect();
        of_case.iter_mut().for_each(|level| *level = places[*level]);
        let levels = kept.iter().map(|&level| values[level].clone());
        Self {
            name: column,
            levels: levels.chain(places.contains(&kept.len()).then(|| OTHER.to_owned())).collect(),
            of_case,
        }
    }

    pub fn column(&self) -> Column<'_> {
        Column { levels: self.levels.len(), of_case: &self.of_case }
    }
}

fn is_telling(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let mut words = heading.split(|c: char| !c.is_alphabetic());
    let holds = |parts: &str| parts.split_whitespace().any(|part| heading.contains(part));
    !holds(UNTELLING) && (holds(TELLING) || words.any(|word| TELLING_WORDS.split(' ').any(|own| own == word)))
}

/// Which values go by a number in the results, since they could identify someone. It is for the screen only.
fn legend(cohort: &Cohort, levels: &Levels) -> Option<String> {
    let numbered: Vec<usize> =
        (0..levels.values.len()).filter(|&at| levels.values[at].starts_with("(group ")).collect();
    let cells = numbered.first().and_then(|_| cohort.column(&levels.column).ok())?;
    let pair = |&at: &usize| {
        Some(format!(
            "{} is \"{}\"",
            levels.values[at],
            cells[levels.of_case.iter().position(|&own| own == at)?]
        ))
    };
    Some(format!("In {}, {}.", levels.column, listed(&numbered.iter().filter_map(pair).collect::<Vec<_>>())))
}

/// Each column's shares and alarms, from the charts of its levels.
pub(super) fn columns(
    followed: &[Followed],
    charts: &[Watched],
    baseline: &Range<usize>,
    smallest: u32,
) -> Vec<MixColumn> {
    let column = |(at, own): (usize, &Followed)| {
        let is_its = |chart: &&Watched| matches!(chart.measure, Measure::Mix { column, .. } if column == at);
        let charts: Vec<&ControlChart> = charts.iter().filter(is_its).map(|own| &own.chart).collect();
        let of_period = |period: usize| {
            let patients = charts[0].points[period].patients;
            (
                patients,
                without_small(
                    charts.iter().map(|chart| chart.points[period].value).collect(),
                    patients,
                    smallest,
                ),
            )
        };
        let shares: Vec<(u32, Vec<Option<f64>>)> = (0..charts[0].points.len()).map(of_period).collect();
        let shift = |level: usize, episode: &Episode| {
            let Episode { since, raised, until, is_higher, .. } = *episode;
            let is_open = baseline
                .clone()
                .chain(since..=until)
                .all(|at| shares[at].0 == 0 || shares[at].1[level].is_some());
            let shares = charts[level].centre.filter(|_| is_open).map(|centre| [centre, episode.level]);
            MixShift { level, since, raised, until, is_higher, shares }
        };
        let episodes = charts
            .iter()
            .enumerate()
            .flat_map(|(level, chart)| chart.episodes.iter().map(move |own| (level, own)));
        let shifts = episodes.map(|(level, episode)| shift(level, episode)).collect();
        MixColumn { name: own.name.clone(), levels: own.levels.clone(), shares, shifts }
    };
    followed.iter().enumerate().map(column).collect()
}

/// Hides the shares of few patients, and then the next smallest until none can be had by subtraction.
fn without_small(mut shares: Vec<Option<f64>>, patients: u32, smallest: u32) -> Vec<Option<f64>> {
    let mut by_size: Vec<(f64, usize)> = shares
        .iter()
        .zip(0..)
        .filter_map(|(share, at)| Some(((*share)? * f64::from(patients), at)))
        .collect();
    by_size.retain(|own| own.0 > 0.0);
    by_size.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (smallest, mut together) = (f64::from(smallest) - 1e-6, 0.0);
    for (hidden, (count, at)) in by_size.into_iter().enumerate() {
        if count < smallest || hidden == 1 || (hidden > 0 && together < smallest) {
            (shares[at], together) = (None, together + count);
        } else {
            break;
        }
    }
    shares
}

/// A cause gives the mean of a group and that of the others, so neither may be few.
pub(super) fn forget_small_causes(chart: &mut ControlChart, smallest: u32) {
    for episode in &mut chart.episodes {
        let patients: f64 =
            chart.points[episode.since..=episode.until].iter().map(|point| f64::from(point.patients)).sum();
        let is_few = |share: f64| share * patients < f64::from(smallest) - 1e-6;
        episode.causes.retain(|cause| !is_few(cause.shares[1]));
        episode.causes.iter_mut().filter(|cause| is_few(1.0 - cause.shares[1])).for_each(|cause| {
            (cause.within, cause.without) = (episode.level, None);
        });
    }
}
