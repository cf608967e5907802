//! "Any of these findings" as a class of its own.

use cxr_cohort::{Cohort, LabelCounts, TrainingClass};
use cxr_sort::Arrange;

use super::plan::DecidePlan;
use crate::names::{find_name, position};
use crate::refusal::Refusal;
use crate::results::DecisionRule;
use crate::scoring::models::Run;
use crate::scoring::scores::ClassScores;

/// Appends the combined classes to the cohort, and gives every class's members: none for an ordinary one.
pub(crate) fn add_classes(cohort: &mut Cohort, plan: &DecidePlan) -> Result<Vec<Vec<usize>>, Refusal> {
    let findings = cohort.classes.clone();
    let mut all = vec![Vec::new(); findings.len()];
    for (name, listed) in &plan.any {
        let mut members: Vec<usize> = listed
            .iter()
            .map(|class| find_name("any", "class", class, &findings))
            .collect::<Result<_, _>>()?;
        members.arrange();
        members.dedup();
        if members.len() < 2 || position(name, &cohort.classes).is_some() {
            let problem = format!("\"{name}\" is the name of another class, or has fewer than two members.");
            return Err(Refusal::setting(
                "any",
                problem,
                "Give it a name of its own, and two findings or more.",
            ));
        }
        let label = |case: usize| {
            let labels = || members.iter().map(|&member| cohort.truth[member][case]);
            if labels().any(|label| label == Some(true)) {
                Some(true)
            } else {
                labels().all(|label| label.is_some()).then_some(false)
            }
        };
        let labels = (0..cohort.ids.len()).map(label).collect();
        cohort.truth.push(labels);
        cohort.classes.push(name.clone());
        cohort.label_counts.push(LabelCounts { uncertain: 0, blank: 0, ..cohort.label_counts[0] });
        cohort
            .training
            .iter_mut()
            .for_each(|training| training.push(TrainingClass { positives: 0, labelled: 0 }));
        all.push(members);
    }
    Ok(all)
}

/// A combined class's scores, from its members' as they now stand. `None` if the run predicts no member.
pub(super) fn scores(run: &Run, members: &[usize]) -> Option<ClassScores> {
    let members: Vec<&ClassScores> =
        members.iter().filter_map(|&member| run.classes[member].as_ref()).collect();
    let cases = members.first()?.shown().len();
    let margins = members
        .iter()
        .map(|member| member.margins())
        .reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())?;
    let calls: Option<Vec<&[bool]>> = members.iter().map(|member| member.decision()).collect();
    let decision = calls.map(|calls| (0..cases).map(|case| calls.iter().any(|own| own[case])).collect());
    let rule = match members.iter().find(|member| !matches!(member.rule, DecisionRule::Threshold { .. })) {
        _ if decision.is_none() => DecisionRule::Unset,
        Some(other) => other.rule,
        None => DecisionRule::Threshold { value: 0.0 },
    };
    let gaps = members[0]
        .gaps
        .iter()
        .copied()
        .filter(|case| members.iter().all(|member| member.gaps.binary_search(case).is_ok()));
    Some(ClassScores::combined(members[0].rank().map(|_| margins), decision, rule, gaps.collect()))
}
