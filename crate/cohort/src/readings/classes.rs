//! Readings carried over to the cases and classes of a truth table.

use cxr_table::{InputError, are_synonyms, class_key, is_negative_output, listed, quoted};

use super::cases::find_cases;
use super::{Answer, AnswerScale, Finding, Panel};
use crate::read::keyed;
use crate::reading::{self, Each, Reading};

impl Panel {
    /// Makes the cases those of a truth, in its order, and says how many of the readers' are not among them.
    pub fn take_cases(
        &mut self,
        ids: &[String],
        patients: &[u32],
        reading: &Reading,
    ) -> Result<usize, InputError> {
        let (known, own) = (
            Vec::from_iter(ids.iter().map(String::as_str)),
            Vec::from_iter(self.ids.iter().map(String::as_str)),
        );
        let file = self.sessions.first().map_or("", |session| &session.file);
        let places = find_cases(file, &known, &own, reading)?;
        if places.iter().all(Option::is_none) {
            let [own, known] = [&own, &known].map(|ids| listed(&ids[..ids.len().min(3)]));
            let problem = format!(
                "No case of the readings is in the truth: they have ids such as {own}, and it has {known}."
            );
            return Err(InputError::new(
                file,
                problem,
                "Check that they belong together, or choose the id column.",
            ));
        }
        for answers in self.findings.iter_mut().flat_map(|finding| &mut finding.answers) {
            let mut moved = vec![Answer::Missing; ids.len()];
            places
                .iter()
                .zip(&*answers)
                .filter_map(|(place, own)| place.zip(Some(own)))
                .for_each(|(at, &own)| moved[at] = own);
            *answers = moved;
        }
        (self.ids, self.patients, self.patient_ids) =
            (ids.to_vec(), patients.to_vec(), vec![String::new(); ids.len()]);
        Ok(places.iter().filter(|place| place.is_none()).count())
    }

    /// The answers on each class of a truth, as yes or no or as ratings. `None` for a class that was not read.
    pub fn of_classes(
        &mut self,
        classes: &[String],
        reading: &Reading,
    ) -> Result<Vec<Option<Finding>>, InputError> {
        let mapped = |key: &str| {
            reading.class_map.iter().find(|(from, _)| class_key(from) == key).map(|(_, to)| class_key(to))
        };
        let of_class = |class: &String| {
            let key = class_key(class);
            let fits = |own: &str| {
                own == key
                    || mapped(own).is_some_and(|to| to == key)
                    || mapped(&key).is_some_and(|to| to == own)
            };
            let named = self.findings.iter().filter_map(|finding| match finding.scale {
                AnswerScale::Categories => finding.naming(&|word| fits(&keyed(word).0)),
                _ => fits(&finding.key).then(|| finding.clone()),
            });
            Finding::any(named).or_else(|| match (&self.findings[..], classes.len()) {
                ([only], 1) if only.scale == AnswerScale::Categories => {
                    let is_normal = |word: &str| is_negative_output(&class_key(word));
                    only.naming(&|word| !is_normal(word))
                        .filter(|_| only.words.len() == 2 && only.words.iter().any(|word| is_normal(word)))
                }
                ([only], 1)
                    if only.key.is_empty()
                        || (key == "positive" && !is_negative_output(&only.key))
                        || are_synonyms(&only.key, &key) =>
                {
                    Some(only.clone())
                }
                _ => None,
            })
        };
        let found: Vec<Option<Finding>> = classes.iter().map(of_class).collect();
        let file = self.sessions.first().map_or("", |session| &session.file);
        let names = self.findings.iter().flat_map(|own| {
            if own.scale == AnswerScale::Categories {
                &own.words[..]
            } else {
                std::slice::from_ref(&own.name)
            }
        });
        let names: Vec<&String> = names.collect();
        if found.iter().all(Option::is_none) {
            let problem = format!(
                "The readings are about {}, but the truth is about {}.",
                listed(&names),
                listed(classes)
            );
            let choice = |name: &&String| {
                reading::Answer::ClassMap(Each(&[name.as_str()], classes[0].as_str())).choice(&format!(
                    "{} is {}",
                    quoted(name),
                    quoted(&classes[0])
                ))
            };
            let choices = names.iter().filter(|_| classes.len() == 1).take(20).map(choice).collect();
            return Err(InputError::new(
                file,
                problem,
                "Give the columns the same names, or map one to the other.",
            )
            .asking(choices));
        }
        let unread: Vec<&String> =
            classes.iter().zip(&found).filter(|(_, own)| own.is_none()).map(|(name, _)| name).collect();
        if !unread.is_empty() {
            self.remarks.push(format!(
                "The readings have nothing on {}. They are about {}.",
                listed(&unread),
                listed(&names)
            ));
        }
        Ok(found)
    }
}

impl Finding {
    /// Yes where the category is one of some, if there is such a category.
    fn naming(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Self> {
        let wanted: Vec<bool> = self.words.iter().map(|word| is_wanted(word)).collect();
        let call = |answer: &Answer| {
            answer.value().map_or(*answer, |place| Answer::Given(wanted[place as usize].into()))
        };
        wanted.contains(&true).then(|| Self {
            answers: self.answers.iter().map(|own| own.iter().map(call).collect()).collect(),
            scale: AnswerScale::YesNo,
            words: Vec::new(),
            ..self.clone()
        })
    }

    /// "Any of these findings": the highest answer. One that is not given leaves it open, unless another is yes.
    /// `None` without findings, or if their scales differ.
    pub fn any(mut findings: impl Iterator<Item = Self>) -> Option<Self> {
        let first = findings.next()?;
        findings.try_fold(first, |mut all, next| {
            let is_yes = |answer: Answer| next.scale == AnswerScale::YesNo && answer == Answer::YES;
            for (held, &own) in all.answers.iter_mut().flatten().zip(next.answers.iter().flatten()) {
                *held = match (*held, own) {
                    (Answer::Given(a), Answer::Given(b)) => Answer::Given(a.max(b)),
                    (a, b) if is_yes(a) || is_yes(b) => Answer::YES,
                    (Answer::Given(_), open) | (open, _) => open,
                };
            }
            (all.scale == next.scale).then_some(all)
        })
    }
}
