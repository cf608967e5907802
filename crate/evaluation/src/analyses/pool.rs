//! Site summaries, and pooling them.
//!
//! At a site, `summary` takes an evaluation's figures, `disclosure` hides the small counts, and `preview` shows
//! what is left. At the coordinator, `gather` and `published` read the files as `site`s, `matching` names where
//! those differ, and `measure` pools them.

mod disclosure;
mod gather;
mod matching;
mod measure;
mod plan;
mod preview;
mod published;
mod result;
mod rows;
mod section;
mod sentences;
mod site;
mod summary;
mod warnings;

pub use self::plan::{Correction, Mismatch, PoolPlan};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::Evaluation;
use crate::step::{MadeFile, Slot, StepFiles, StepOutcome};

pub(crate) fn run(mut files: StepFiles, protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    let mut gathered = gather::gather(files.take(Slot::Sites), &protocol.pool)?;
    let differences = matching::settle(&mut gathered, &protocol.pool)?;
    let sites = gathered.sites.into_iter().map(|given| given.site).collect();
    let pooling = measure::measure(sites, gathered.left_out, differences, protocol)?;
    let outcome = StepOutcome::new(pooling.document(), pooling.csv(), result::POOLED.write(&pooling));
    Ok(StepOutcome {
        guesses: gathered.guesses,
        remarks: gathered.remarks,
        columns: gathered.classes,
        ..outcome
    })
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![PoolPlan, Mismatch, Correction]
}

/// What a site sends to be pooled: the document shows all that the file, of kind `site_summary`, holds.
pub fn site_summary(evaluation: &Evaluation, plan: &PoolPlan) -> Result<StepOutcome, Refusal> {
    plan.validate()?;
    let minimum = plan.minimum.unwrap_or(evaluation.protocol.report.smallest_subgroup);
    let site = summary::summarise(evaluation, plan, minimum)?;
    let (text, level) = (site.to_json(), evaluation.protocol.statistics.level);
    let file = MadeFile {
        kind: "site_summary",
        label: "Site summary (JSON)".into(),
        name: "site-summary.json".into(),
        text: text.clone(),
        holds_ids: false,
    };
    Ok(StepOutcome {
        files: vec![file],
        remarks: site.costs(),
        columns: evaluation.cohort.classes.iter().map(|class| class.name.clone()).collect(),
        ..StepOutcome::new(site.document(), site.csv(level), text)
    })
}
