//! Groups of classes: head, medium and tail; seen and unseen; the user's own.

use cxr_sort::Arrange;

use crate::names::{find_name, position};
use crate::present::number::stated_percent;
use crate::protocol::{ClassGroups, FrequencyBands};
use crate::refusal::Refusal;
use crate::results::{ClassGroup, ClassSummary};

/// The groups that have a class in this cohort. A binary task has none.
pub(crate) fn resolve(
    plan: &ClassGroups,
    classes: &[ClassSummary],
    prevalences: &[Option<f64>],
) -> Result<Vec<ClassGroup>, Refusal> {
    let names: Vec<String> = classes.iter().map(|class| class.name.clone()).collect();
    let bands = plan.frequency.or_else(|| frequency_from_training(classes).then(FrequencyBands::default));
    let mut groups = bands.map(|bands| by_frequency(bands, classes, prevalences)).unwrap_or_default();
    for (name, listed) in [("seen", &plan.seen), ("unseen", &plan.unseen)] {
        let members = listed.iter().filter_map(|class| position(class, &names)).collect();
        groups.push(group(name, members, format!("on the protocol's list of {name} classes")));
    }
    for (name, listed) in &plan.custom {
        if groups.iter().any(|group| group.name == *name && !group.classes.is_empty()) {
            let problem = format!("the protocol already has a group \"{name}\".");
            return Err(Refusal::setting("class_groups", problem, "Give yours another name."));
        }
        let members = listed.iter().map(|class| find_name("class_groups", "class", class, &names));
        groups.push(group(name, members.collect::<Result<_, _>>()?, "chosen by the user".into()));
    }
    groups.retain(|group| classes.len() > 1 && !group.classes.is_empty());
    Ok(groups)
}

fn group(name: &str, mut classes: Vec<usize>, basis: String) -> ClassGroup {
    classes.arrange();
    classes.dedup();
    ClassGroup { name: name.to_owned(), classes, basis }
}

/// Whether head, medium and tail go by the training table.
pub(crate) fn frequency_from_training(classes: &[ClassSummary]) -> bool {
    classes.iter().any(|class| class.training_prevalence.is_some())
}

fn by_frequency(
    bands: FrequencyBands,
    classes: &[ClassSummary],
    prevalences: &[Option<f64>],
) -> Vec<ClassGroup> {
    let from_training = frequency_from_training(classes);
    let prevalence =
        |class: usize| if from_training { classes[class].training_prevalence } else { prevalences[class] };
    let source = if from_training { "the training table" } else { "the scored cases" };
    let (head, tail) = (stated_percent(bands.head_above), stated_percent(bands.tail_below));
    let band = |name: &str, range: String, holds: &dyn Fn(f64) -> bool| {
        let members = (0..classes.len()).filter(|&class| prevalence(class).is_some_and(holds));
        group(name, members.collect(), format!("prevalence {range} in {source}"))
    };
    vec![
        band("head", format!("above {head}"), &|share| share > bands.head_above),
        band("medium", format!("from {tail} to {head}"), &|share| {
            (bands.tail_below..=bands.head_above).contains(&share)
        }),
        band("tail", format!("below {tail}"), &|share| share < bands.tail_below),
    ]
}
