//! Naming the sites that repeat or differ, before anything is pooled.

use std::collections::BTreeMap;

use cxr_cohort::{Choice, Guess, InputError, class_key, text_key};
use serde_json::json;

use super::gather::{Gathered, Given, MOST};
use super::plan::{Mismatch, PoolPlan, choice};
use super::result::{Difference, Variant};
use super::site::{Rule, Site, SiteClass};
use crate::export::rows::key_of;
use crate::names::find_name;
use crate::present::number::{counted, listed};
use crate::refusal::Refusal;

/// Leaves each site once, with one spelling for each finding. Gives the differences that the plan allows, and asks
/// about any other.
pub(super) fn settle(gathered: &mut Gathered, plan: &PoolPlan) -> Result<Vec<Difference>, Refusal> {
    name_classes(gathered, plan)?;
    remove_repeats(gathered, plan)?;
    let sites: Vec<&Site> = gathered.sites.iter().map(|given| &given.site).collect();
    if sites.len() < 2 {
        let problem = format!(
            "Pooling needs two sites or more, and has {}.",
            counted(sites.len() as u64, "site", "sites")
        );
        return Err(InputError::new("", problem, "Add the other sites' summaries.").into());
    }
    let differences = differences(&sites);
    let open: Vec<&Difference> = differences.iter().filter(|own| !plan.allow.contains(&own.kind)).collect();
    if open.is_empty() { Ok(differences) } else { Err(question(&open, &sites, plan).into()) }
}

/// The findings of these sites, in the order in which they first come. It stops just past the limit.
pub(super) fn class_names<'s>(sites: impl IntoIterator<Item = &'s Site>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for class in sites.into_iter().flat_map(|site| &site.classes) {
        if names.len() <= MOST + 1 && !names.contains(&class.name) {
            names.push(class.name.clone());
        }
    }
    names
}

fn name_classes(gathered: &mut Gathered, plan: &PoolPlan) -> Result<(), Refusal> {
    let renamed: BTreeMap<String, &String> =
        plan.same_class.iter().map(|(from, to)| (class_key(from), to)).collect();
    let mut spellings: BTreeMap<String, String> = BTreeMap::new();
    let mut spell = |name: &mut String| {
        let new = renamed.get(&class_key(name)).map_or(&*name, |to| to).clone();
        *name = spellings.entry(class_key(&new)).or_insert(new).clone();
    };
    for class in gathered.sites.iter_mut().flat_map(|given| &mut given.site.classes) {
        spell(&mut class.name);
        class.members.iter_mut().for_each(|member| spell(&mut member.0));
        class.members.sort_by(|a, b| a.0.cmp(&b.0));
    }
    gathered.classes = class_names(gathered.sites.iter().map(|given| &given.site));
    gathered.classes.retain(|name| !name.is_empty());
    let names = &gathered.classes;
    if names.len() > MOST {
        return Err(Refusal::setting("pool", format!("the sites have over {MOST} findings."), "Pool fewer."));
    }
    let find = |name: &String| match names.is_empty() {
        true => Ok(name.clone()),
        false => find_name("pool.classes", "finding", name, names).map(|at| names[at].clone()),
    };
    let asked: Vec<String> = plan.classes.iter().map(find).collect::<Result<_, _>>()?;
    let pooled = if asked.is_empty() { names } else { &asked };
    for Given { site, place, .. } in &mut gathered.sites {
        // A table without a column of findings is about the only one that is pooled.
        if let ([class], [first, others @ ..]) = (&mut site.classes[..], &pooled[..])
            && class.name.is_empty()
        {
            if !others.is_empty() {
                let answer = |name: &String| {
                    choice(name, ("classes", json!([name])), "class", std::slice::from_ref(name))
                };
                let fix = "Add a column \"class\", or pool only the finding that it is about.";
                let error = InputError::new(place, "It does not say which finding it is about.", fix);
                return Err(error.asking(pooled.iter().map(answer).collect()).into());
            }
            class.name.clone_from(first);
            let text = format!("It names no finding, so it is taken to be about {first}.");
            gathered.guesses.push(Guess { file: place.clone(), text, choices: Vec::new() });
        }
        site.classes.retain(|class| asked.is_empty() || asked.contains(&class.name));
        if class_names([&*site]).len() < site.classes.len() {
            return Err(Refusal::saved(
                place,
                "two of its findings have one name.",
                "Keep their names apart.",
            ));
        }
    }
    for given in gathered.sites.extract_if(.., |given| given.site.classes.is_empty()) {
        gathered.remarks.push(format!("{}: left out, as it has none of the findings to pool", given.place));
        gathered.left_out.push(given.site.name);
    }
    Ok(())
}

/// Whether two sites could be the same cases, as an evaluation and its own summary are.
fn look_alike(a: &Site, b: &Site) -> bool {
    let alike = |(own, other): (&SiteClass, &SiteClass)| {
        let cells =
            own.counts.zip(other.counts).map(|(own, other)| own.cells().into_iter().zip(other.cells()));
        let counts = cells.map(|mut cells| cells.all(|(own, other)| own.overlaps(other, 0.0)));
        [counts, own.auroc.zip(other.auroc).map(|(own, other)| own.overlaps(other, 1e-8))]
    };
    let shared = a.classes.iter().filter_map(|own| Some((own, b.class(&own.name)?)));
    let mut compared = shared.flat_map(alike).flatten().peekable();
    (a.cases, a.patients) == (b.cases, b.patients)
        && compared.peek().is_some()
        && compared.all(|is_alike| is_alike)
}

fn allowing(label: &str, kinds: &[Mismatch], plan: &PoolPlan) -> Choice {
    let words = Vec::from_iter(kinds.iter().map(key_of)).join(",");
    choice(label, ("allow", json!([&plan.allow[..], kinds].concat())), "allow", &[words])
}

fn remove_repeats(gathered: &mut Gathered, plan: &PoolPlan) -> Result<(), InputError> {
    let allows = |kind| plan.allow.contains(&kind);
    let mut kept: Vec<(Given, String)> = Vec::new();
    for mut given in std::mem::take(&mut gathered.sites) {
        let (name, key) = (given.site.name.clone(), text_key(&given.site.name));
        // Two small studies in a paper's table may well have the same few figures.
        let is_copy = |(other, its): &&(Given, String)| {
            (*its == key || !(given.is_row && other.is_row)) && look_alike(&given.site, &other.site)
        };
        if let Some((other, _)) = kept.iter().find(is_copy).filter(|_| !allows(Mismatch::Lookalikes)) {
            let (first, place) = (&other.site.name, &other.place);
            if allows(Mismatch::Copies) {
                gathered.remarks.push(format!("{}: left out as a copy of {place}", given.place));
                continue;
            }
            let problem = format!(
                "\"{name}\" has the same figures as \"{first}\" in {place}, so one site seems to appear twice."
            );
            let mut answers = vec![allowing("Count it once", &[Mismatch::Copies], plan)];
            answers.push(allowing("They are different sites", &[Mismatch::Lookalikes], plan));
            return Err(InputError::new(&given.place, problem, "Remove one of the two.").asking(answers));
        }
        let namesakes: Vec<&Given> =
            kept.iter().filter(|(_, its)| *its == key).map(|(other, _)| other).collect();
        if let Some(other) = namesakes.first() {
            if !allows(Mismatch::Names) {
                let problem = format!("The site \"{name}\" appears twice: it is also in {}.", other.place);
                let answer = allowing("They share no patient: number them", &[Mismatch::Names], plan);
                return Err(InputError::new(&given.place, problem, "Keep only its latest figures.")
                    .asking(vec![answer]));
            }
            given.site.name = format!("{name} ({})", namesakes.len() + 1);
            gathered.remarks.push(format!("{}: called \"{}\"", given.place, given.site.name));
        }
        kept.push((given, key));
    }
    gathered.sites = kept.into_iter().map(|(given, _)| given).collect();
    Ok(())
}

/// The sites that state something, by what they state, if they do not all state the same. The commonest comes first.
fn differing(
    sites: &[&Site],
    (kind, class): (Mismatch, Option<&String>),
    stated: &dyn Fn(&Site) -> Option<String>,
) -> Option<Difference> {
    let (mut variants, mut places) = (Vec::new(), BTreeMap::new());
    for (site, value) in sites.iter().filter_map(|site| Some((site.name.clone(), stated(site)?))) {
        let at = *places.entry(text_key(&value)).or_insert_with(|| {
            variants.push(Variant { value, sites: Vec::new() });
            variants.len() - 1
        });
        variants[at].sites.push(site);
    }
    variants.sort_by_key(|variant| std::cmp::Reverse(variant.sites.len()));
    (variants.len() > 1).then(|| Difference { kind, class: class.cloned(), variants })
}

fn differences(sites: &[&Site]) -> Vec<Difference> {
    let short = |digest: &str| digest.chars().take(12).collect::<String>();
    let digest = |what: &str, digest: &Option<String>| Some(format!("{what} {}", short(digest.as_ref()?)));
    let of_model = (Mismatch::Model, None);
    let names = class_names(sites.iter().copied());
    let findings = |site: &Site| {
        let (own, absent): (Vec<&String>, Vec<&String>) =
            names.iter().partition(|name| site.class(name).is_some());
        Some(match absent.len() {
            0 => "all of them".into(),
            lacking if lacking < own.len() => format!("all but {}", listed(&absent)),
            _ => format!("only {}", listed(&own)),
        })
    };
    let protocol = |site: &Site| {
        site.protocol.as_ref().map(|own| format!("{} with digest {}", own.words(), short(&own.sha256)))
    };
    let mut all = vec![
        differing(sites, of_model, &|site| site.model.clone()),
        differing(sites, of_model, &|site| digest("the model file", &site.model_sha256)),
        differing(sites, of_model, &|site| digest("the preprocessing", &site.recipe_sha256)),
        differing(sites, (Mismatch::Classes, None), &findings),
        differing(sites, (Mismatch::Protocol, None), &protocol),
    ];
    for name in &names {
        let rule = |site: &Site| match site.class(name)? {
            SiteClass { rule: Some(Rule::Unset), .. } => None,
            SiteClass { rule: Some(Rule::FittedHere), .. } => {
                Some(format!("one fitted to {}'s cases", site.name))
            }
            class => class.rule_words(),
        };
        let mut difference = differing(sites, (Mismatch::Threshold, Some(name)), &rule);
        // Findings that differ in the same way are named together.
        let is_like =
            |known: &&mut Difference| difference.as_ref().is_some_and(|own| own.variants == known.variants);
        if let Some(known) = all.iter_mut().flatten().find(is_like) {
            known.class.iter_mut().for_each(|classes| *classes += &format!(", {name}"));
            difference = None;
        }
        all.push(difference);
    }
    all.into_iter().flatten().collect()
}

fn question(open: &[&Difference], sites: &[&Site], plan: &PoolPlan) -> InputError {
    let mut kinds: Vec<Mismatch> = open.iter().map(|own| own.kind).collect();
    kinds.dedup();
    let mut answers = Vec::new();
    let names = class_names(sites.iter().copied());
    let has_one_each = names.len() > 1 && sites.iter().all(|site| site.classes.len() == 1);
    let uses = |name: &&String| sites.iter().filter(|site| site.class(name).is_some()).count();
    if let Some(usual) = names.iter().rev().max_by_key(uses).filter(|_| has_one_each) {
        let pairs: BTreeMap<&String, &String> =
            names.iter().filter(|name| *name != usual).map(|name| (name, usual)).collect();
        let flags: Vec<String> = pairs.iter().map(|(from, to)| format!("{from}={to}")).collect();
        answers.push(choice(
            "They are names of one finding",
            ("same_class", json!(pairs)),
            "same-class",
            &flags,
        ));
    }
    let is_unusual =
        |name: &String| open.iter().flat_map(|own| &own.variants[1..]).any(|own| own.sites.contains(name));
    let unusual: Vec<String> = sites.iter().map(|site| site.name.clone()).filter(is_unusual).collect();
    if sites.len() - unusual.len() > 1 {
        let all = json!([&plan.leave_out[..], &unusual].concat());
        answers.push(choice(
            &format!("Leave out {}", listed(&unusual)),
            ("leave_out", all),
            "leave-out",
            &unusual,
        ));
    }
    let label = match kinds[..] {
        [Mismatch::Classes] => "Pool each finding over the sites that have it",
        _ => "Pool them all the same, and say so in the result",
    };
    answers.push(allowing(label, &kinds, plan));
    let problem = Vec::from_iter(open.iter().map(|own| own.sentence())).join(" ");
    InputError::new(
        "",
        problem,
        "Have the sites score the same model under one saved protocol, or choose a way on.",
    )
    .asking(answers)
}
