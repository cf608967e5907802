//! What agreement and the comparisons share: which readings count, and what the screen says of them.

use cxr_cohort::readings::{Answer, AnswerScale, Finding, Panel, Purpose, Session, readers_choice};
use cxr_cohort::{Guess, InputError, text_key, value_key};

use super::plan::ReadersPlan;
use super::tables::reader_name;
use crate::present::number::{count, counted, listed_some};

/// The names under which a model is listed among readers.
const MODELS: [&str; 4] = ["cad", "ai", "model", "algorithm"];

fn first_readings(panel: &Panel) -> impl Iterator<Item = &Session> + Clone {
    panel.sessions.iter().filter(|session| session.is_first_reading())
}

/// The names of the arms of first readings, in their order.
pub(super) fn arms(panel: &Panel) -> Vec<String> {
    let mut arms: Vec<String> = first_readings(panel).map(|session| session.arm.clone()).collect();
    arms.dedup();
    arms
}

/// The first readers, in the order in which they are numbered.
pub(super) fn readers(panel: &Panel) -> Vec<usize> {
    let mut readers: Vec<usize> = first_readings(panel).map(|session| session.reader).collect();
    readers.sort_unstable();
    readers.dedup();
    readers
}

fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("{:?}", name.as_ref())).collect();
    listed_some(&names, names.len(), "more")
}

/// Refuses a panel without first readings, and keeps only the arm that the plan names, if it names one.
pub(super) fn keep_named_arm(panel: &mut Panel, plan: &ReadersPlan) -> Result<(), InputError> {
    let (arms, file) = (arms(panel), panel.sessions.first().map_or("", |session| &session.file));
    if arms.is_empty() {
        let problem = "There are no first readings, only adjudications or second looks.";
        return Err(InputError::new(
            file,
            problem,
            "Add the first readers' files, or the truth table that was looked at again.",
        ));
    }
    let Some(wanted) = plan.arm.as_deref().map(value_key) else { return Ok(()) };
    if arms.iter().all(|arm| value_key(arm) != wanted) {
        let choices =
            arms.iter().filter(|arm| !arm.is_empty()).map(|arm| readers_choice(arm, "arm", arm)).collect();
        let problem = format!("There is no arm {}.", quoted(&plan.arm));
        return Err(
            InputError::new(file, problem, format!("Choose among {}.", quoted(&arms))).asking(choices)
        );
    }
    panel.keep(|session| !session.is_first_reading() || value_key(&session.arm) == wanted);
    Ok(())
}

/// Leaves each reader with one first reading of a case: the unaided one, unless the plan says otherwise.
pub(crate) fn choose_arm(panel: &mut Panel, plan: &ReadersPlan) -> Result<(), InputError> {
    keep_named_arm(panel, plan)?;
    if first_readings(panel).count() == readers(panel).len() {
        return Ok(());
    }
    let (arms, file) = (arms(panel), panel.sessions[0].file.clone());
    let choice = |arm: &String| readers_choice(&format!("Use the arm {arm:?}"), "arm", arm);
    let plain =
        |arm: &&String| first_readings(panel).any(|own| own.arm == **arm && own.purpose == Purpose::Plain);
    let [unaided] = &Vec::from_iter(arms.iter().filter(plain))[..] else {
        let problem = format!("Readers read in several arms: {}.", quoted(&arms));
        return Err(InputError::new(&file, problem, "Choose one.").asking(arms.iter().map(choice).collect()));
    };
    let choices = arms.iter().filter(|arm| arm != unaided).map(choice).collect();
    panel.guesses.push(Guess {
        file,
        text: "Readings made with the model's call shown are set aside.".into(),
        choices,
    });
    panel.keep(|session| session.purpose != Purpose::Assisted);
    Ok(())
}

/// Takes the reader that is a model out of a panel, and gives a panel of that one alone.
pub(super) fn split_off_model(panel: &mut Panel, plan: &ReadersPlan) -> Result<Option<Panel>, InputError> {
    let is_it = |session: &&Session| match plan.model_reader.as_deref() {
        Some(name) => value_key(name) == value_key(&session.name),
        None => MODELS.contains(&text_key(&session.name).as_str()) && readers(panel).len() > 1,
    };
    let found = first_readings(panel).find(is_it).cloned();
    let file = panel.sessions[0].file.clone();
    let model = match (found, plan.model_reader.as_deref()) {
        (None, None | Some("")) => return Ok(None),
        (Some(model), _) if readers(panel).len() > 1 => model,
        _ => {
            let problem = format!("There is no reader {} beside other readers.", quoted(&plan.model_reader));
            return Err(InputError::new(
                &file,
                problem,
                format!("The readers are {}.", quoted(first_readings(panel).map(|own| &own.name))),
            ));
        }
    };
    if plan.model_reader.is_none() {
        let text = format!("The reader {:?} is a model, and no part of the average reader.", model.name);
        panel.guesses.push(Guess {
            file,
            text,
            choices: vec![readers_choice("It is a person", "model_reader", "")],
        });
    }
    let mut alone = panel.clone();
    alone.keep(|session| (session.reader, &session.arm) == (model.reader, &model.arm));
    panel.keep(|session| session.reader != model.reader);
    Ok(Some(alone))
}

/// Says who has which number, and which of their readings are missing.
pub(crate) fn name_readers(panel: &mut Panel) {
    let (numbered, has_arms) = (readers(panel), arms(panel).len() > 1);
    let mut sessions: Vec<(usize, &Session)> =
        panel.sessions.iter().enumerate().filter(|own| own.1.is_first_reading()).collect();
    sessions.sort_by_key(|own| own.1.reader);
    let mut remarks = Vec::new();
    for own in sessions.chunk_by(|a, b| a.1.reader == b.1.reader) {
        let (name, number) = (&own[0].1.name, numbered.binary_search(&own[0].1.reader).ok());
        let mut remark = format!("{} is {name:?}.", reader_name(number));
        for &(at, session) in own {
            let lacks = |&case: &usize| {
                panel.findings.iter().any(|finding| finding.answers[at][case] == Answer::Missing)
            };
            let lacking: Vec<usize> = (0..panel.ids.len()).filter(lacks).collect();
            if !lacking.is_empty() {
                let arm = if has_arms { format!(" in the arm {:?}", session.arm) } else { String::new() };
                let first = quoted(lacking.iter().take(3).map(|&case| &panel.ids[case]));
                let [some, all] =
                    [count(lacking.len() as u32), counted(panel.ids.len() as u32, "case", "cases")];
                remark +=
                    &format!(" Their readings are missing{arm} for {some} of {all}, starting with {first}.");
            }
        }
        remarks.extend((remark != format!("Reader {name} is {name:?}.")).then_some(remark));
    }
    panel.remarks.extend(remarks);
}

/// Offers each rating as the one from which an answer is yes, or refuses one that cuts nothing. `without` says what
/// follows from having none.
pub(crate) fn offer_cuts(panel: &mut Panel, from: Option<f64>, without: &str) -> Result<(), InputError> {
    let ratings = |own: &Finding| {
        own.values().into_iter().map(|value| value + f64::from(!own.words.is_empty())).collect::<Vec<_>>()
    };
    let mut values: Vec<f64> =
        panel.findings.iter().filter(|own| own.scale == AnswerScale::Ratings).flat_map(ratings).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let [lowest, .., highest] = values[..] else { return Ok(()) };
    let file = panel.sessions[0].file.clone();
    let choice = |value: &f64| readers_choice(&format!("Yes from {value}"), "positive_from", value);
    let choices = if values.len() <= 10 { values[1..].iter().map(choice).collect() } else { Vec::new() };
    match from {
        None => panel.guesses.push(Guess {
            file,
            text: format!("{without} To have yes or no, say from which rating an answer is yes."),
            choices,
        }),
        Some(from) if from <= lowest || from > highest => {
            let problem = format!(
                "The ratings run from {lowest} to {highest}, so yes from {from} would make all answers alike."
            );
            return Err(InputError::new(&file, problem, "Choose a rating above the lowest.").asking(choices));
        }
        Some(_) => {}
    }
    Ok(())
}
