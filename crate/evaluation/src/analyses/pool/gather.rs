//! From the coordinator's files to named sites, in the order of their names.

use cxr_cohort::{Guess, InputError, Source, text_key};
use cxr_saved::{Format, SavedFault, saved_format};
use serde::de::DeserializeOwned;

use super::plan::PoolPlan;
use super::result::{POOLED, SavedSites};
use super::site::{SITE_SUMMARY, Site};
use super::{published, summary};
use crate::present::number::counted;
use crate::refusal::Refusal;
use crate::results::Evaluation;
use crate::saved::EVALUATION;
use crate::step::StepFile;

/// The most sites in one pooling, and the most findings.
pub(super) const MOST: usize = 1000;
/// The most findings of all sites together.
pub(super) const MOST_RESULTS: usize = 30_000;

/// A site, and where it was found.
pub(super) struct Given {
    pub site: Site,
    /// The file, and in a table the line. For messages.
    pub place: String,
    pub is_row: bool,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub sites: Vec<Given>,
    /// The names of the sites that the plan leaves out.
    pub left_out: Vec<String>,
    /// The findings that the plan can name.
    pub classes: Vec<String>,
    pub guesses: Vec<Guess>,
    pub remarks: Vec<String>,
}

pub(super) fn gather(mut files: Vec<StepFile>, plan: &PoolPlan) -> Result<Gathered, Refusal> {
    let mut gathered = Gathered::default();
    files.sort_by(|a, b| order(&a.name).cmp(&order(&b.name)));
    for file in files {
        let before = gathered.sites.len();
        match saved_sites(&file, plan)? {
            Some(sites) => {
                let given = |site| Given { site, place: file.name.clone(), is_row: false };
                gathered.sites.extend(sites.into_iter().map(given));
            }
            None => published::read(&Source::open(&file.name, &file.bytes)?, &mut gathered)?,
        }
        let results: usize = gathered.sites.iter().map(|given| given.site.classes.len()).sum();
        if gathered.sites.len() > MOST || results > MOST_RESULTS {
            let problem =
                format!("with it there are over {MOST} sites, or over {MOST_RESULTS} findings of sites.");
            return Err(Refusal::saved(&file.name, problem, "Pool fewer."));
        }
        let sites = counted((gathered.sites.len() - before) as u64, "site", "sites");
        gathered.remarks.push(format!("{}: {sites}", file.name));
    }
    gathered.name_the_unnamed();
    for name in &plan.leave_out {
        let is_it = |given: &mut Given| text_key(&given.site.name) == text_key(name);
        let gone: Vec<Given> = gathered.sites.extract_if(.., is_it).collect();
        match gone.into_iter().next() {
            Some(given) => gathered.left_out.push(given.site.name),
            None => gathered.remarks.push(format!("There is no site \"{name}\" to leave out.")),
        }
    }
    gathered.sites.sort_by(|a, b| order(&a.site.name).cmp(&order(&b.site.name)));
    Ok(gathered)
}

impl Gathered {
    /// A file's name must not reach the results, so such a site gets a number.
    fn name_the_unnamed(&mut self) {
        let taken: Vec<String> = self.sites.iter().map(|given| text_key(&given.site.name)).collect();
        let free =
            (1..).map(|number| format!("Site {number}")).filter(|name| !taken.contains(&text_key(name)));
        for (given, name) in self.sites.iter_mut().filter(|given| given.site.name.is_empty()).zip(free) {
            let text = format!("It names no site, so it is called \"{name}\".");
            self.guesses.push(Guess { file: given.place.clone(), text, choices: Vec::new() });
            given.site.name = name;
        }
    }
}

/// Puts "Site 2" before "Site 10".
fn order(name: &str) -> (String, Option<u64>, &str) {
    let (words, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next();
    (words.to_lowercase(), digits.and_then(|digits| digits.parse().ok()), name)
}

/// `None` for a file that cxr-eval did not save.
fn saved_sites(file: &StepFile, plan: &PoolPlan) -> Result<Option<Vec<Site>>, Refusal> {
    let (name, text) = (&file.name, String::from_utf8_lossy(&file.bytes));
    // A file that was cut short is no JSON, but still says what it was.
    let stated = saved_format(&text);
    let is = |format: Format| {
        stated
            .as_ref()
            .map_or_else(|| text.contains(&format!("\"{}\"", format.name)), |own| own == format.name)
    };
    let sites = if is(SITE_SUMMARY) {
        vec![open(SITE_SUMMARY, name, &text)?]
    } else if is(POOLED) {
        open::<SavedSites>(POOLED, name, &text)?.sites
    } else if is(EVALUATION) {
        let evaluation = Evaluation::from_json(name, &text)?;
        let own = &evaluation.protocol.pool;
        let plan = PoolPlan { model: own.model.or(plan.model), classes: Vec::new(), ..own.clone() };
        // Whoever holds the evaluation has its counts already.
        vec![summary::summarise(&evaluation, &plan, 0).map_err(|refusal| match refusal {
            Refusal::Table(error) => InputError { file: name.clone(), ..error }.into(),
            other => other.in_file(name),
        })?]
    } else if stated.is_some() {
        let fix = "Give site summaries, saved evaluations, or a table of published sites.";
        return Err(Refusal::saved(name, "cxr-eval saved it, but it holds no site's results.", fix));
    } else {
        return Ok(None);
    };
    if !sites.iter().all(Site::is_possible) {
        return Err(Refusal::saved(name, "it holds a number or a name that cannot be right.", ASK_AGAIN));
    }
    Ok(Some(sites))
}

const ASK_AGAIN: &str = "Ask for the file again, as it was saved. It cannot be mended by hand.";

fn open<T: DeserializeOwned>(format: Format, file: &str, text: &str) -> Result<T, Refusal> {
    format.read(text).map_err(|error| match (error.problem_and_fix(), &error.fault) {
        ((problem, fix), SavedFault::Newer(_)) => Refusal::saved(file, problem, fix),
        ((problem, _), _) => {
            Refusal::saved(file, format!("this {} is damaged: {problem}", format.noun), ASK_AGAIN)
        }
    })
}
