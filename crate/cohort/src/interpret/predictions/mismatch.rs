//! The question when no output is named after any class of the truth.

use cxr_sort::Arrange;
use cxr_table::{Choice, Fault, InputError, listed, text_key};

use crate::interpret::predictions::heads::FilePairing;
use crate::interpret::predictions::scores::ScoreOutput;
use crate::interpret::truth::leftovers::all_but_normal;
use crate::reading::Answer;

impl FilePairing<'_> {
    /// `hint` and `similar` are about names that resemble each other.
    pub(super) fn no_class_matches(
        &self,
        outputs: &[ScoreOutput],
        hint: &str,
        similar: Vec<Choice>,
    ) -> InputError {
        let own: Vec<&str> = outputs.iter().map(|output| output.name.as_str()).collect();
        let classes: Vec<&str> = self.classes.iter().map(|class| class.name.as_str()).collect();
        let mut sorted = own.clone();
        sorted.arrange_by_key(|name| text_key(name));
        let mut orders = vec![("as in the predictions", &own), ("alphabetical", &sorted)];
        orders.dedup_by_key(|order| order.1);
        let label = |how: &str, names: &[&str]| format!("The order is {how}: {}", listed(names));
        if self.classes.iter().all(|class| !class.named) && self.classes.len() > 1 {
            let choices = orders.iter().map(|(how, names)| Answer::Classes(names).choice(&label(how, names)));
            let problem = format!(
                "The {} label columns have no names, and the outputs are {}.",
                classes.len(),
                listed(&own)
            );
            return self
                .truth
                .table()
                .error(problem, "Name the classes in the order of these columns.")
                .asking(choices.collect());
        }
        let mut choices = similar;
        if classes.len() == own.len() && classes.iter().all(|name| name.parse::<u32>().is_ok()) {
            let pairs = |names: &[&'_ str]| {
                Answer::ClassPairs(classes.iter().copied().zip(names.iter().copied()).collect()).choice("")
            };
            choices.extend(
                orders.iter().map(|(how, names)| Choice { label: label(how, names), ..pairs(names) }),
            );
        }
        choices.extend(all_but_normal(&self.truth.labels).filter(|_| outputs.len() <= 2));
        let problem = format!(
            "No output is named after a class. The outputs are {}, and the truth has {}.{hint}",
            listed(&own),
            listed(&classes)
        );
        self.columns
            .table
            .error(problem, "Map each class to its output.")
            .of_kind(Fault::NoScores)
            .asking(choices)
    }
}
