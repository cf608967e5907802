//! From labels to yes or no: merged classes, and the policies for uncertain and blank cells.

use cxr_sort::Arrange;
use cxr_table::{InputError, Label, class_key, quoted};

use crate::interpret::truth::cases::Truth;
use crate::interpret::truth::labels::TruthClass;
use crate::notice::{Caution, Notices};
use crate::read::keyed;
use crate::reading::{Answer, Each, LabelPolicy, Reading};
use crate::readings::{BLANK_BECAUSE, MADE_WITH, Purpose, purpose};
use crate::terms::LabelCounts;

/// Above this share of a class, blanks are too many to leave out unasked.
const MOST_BLANKS: f64 = 0.05;

/// Yes or no for each case; `None` leaves it out.
pub(crate) type Outcomes = Vec<Option<bool>>;

/// One or more classes of the truth that are scored as one.
#[derive(Debug, Clone)]
pub(crate) struct Class {
    pub name: String,
    /// The keys of the outputs that it accepts, the preferred one first.
    pub keys: Vec<String>,
    pub named: bool,
    /// Indices into the truth's classes.
    pub members: Vec<usize>,
}

impl Truth<'_> {
    /// The classes after the user's mapping, sorted by name; only the protocol's target if it is there.
    pub fn classes(&self, reading: &Reading, notices: &mut Notices) -> Vec<Class> {
        self.check_independence(notices);
        let mapping: Vec<(String, &String)> =
            reading.class_map.iter().map(|(from, to)| (class_key(from), to)).collect();
        let mut classes: Vec<Class> = Vec::new();
        for (at, own) in self.labels.classes.iter().enumerate() {
            let output = mapping.iter().find(|(from, _)| *from == own.key).map(|(_, to)| *to);
            let key = output.map_or_else(|| own.key.clone(), |output| class_key(output));
            match classes.iter_mut().find(|class| class.keys[0] == key) {
                Some(class) => {
                    class.members.push(at);
                    if let Some((_, shared)) = mapping.iter().find(|(_, to)| class_key(to) == key) {
                        class.name.clone_from(shared);
                    }
                    class.keys.truncate(1);
                }
                None => {
                    let (name, keys) = (own.name.clone(), vec![key, own.key.clone()]);
                    classes.push(Class { name, keys, named: own.named, members: vec![at] });
                }
            }
        }
        let keys = || self.labels.classes.iter().map(|own| &own.key).chain(&self.labels.vocabulary);
        let is_known = |from: &str| keys().any(|key| *key == class_key(from));
        for from in reading.class_map.keys().filter(|from| !is_known(from)) {
            let text = format!("A mapping names the class {}, which the truth does not have.", quoted(from));
            notices.guess(self.table().file(), text);
        }
        let targets: Vec<String> = reading.target.iter().map(|name| class_key(name)).collect();
        let is_target = |class: &Class| class.keys.iter().any(|key| targets.contains(key));
        if let Some(at) =
            classes.iter().position(is_target).or((classes.len() == 1 && !classes[0].named).then_some(0))
        {
            classes = vec![classes.swap_remove(at)];
            classes[0].keys.extend(targets);
        }
        if let ([class], Some(positive)) = (&mut classes[..], &reading.positive) {
            class.keys.push(keyed(positive).0);
        }
        classes.arrange_by_cached_key(|class| {
            let key = class_key(&class.name);
            (key.parse::<u32>().ok(), key)
        });
        classes
    }

    /// A class's outcome for each of the given cases.
    pub fn outcomes(
        &self,
        class: &Class,
        cases: &[usize],
        reading: &Reading,
    ) -> Result<(Outcomes, LabelCounts), InputError> {
        let usual = if self.table().is_labellers() { LabelPolicy::Negative } else { LabelPolicy::LeaveOut };
        let blank_as = if self.is_agreed() { LabelPolicy::LeaveOut } else { reading.blank.unwrap_or(usual) };
        let mut counts = LabelCounts { uncertain: 0, uncertain_as: reading.uncertain, blank: 0, blank_as };
        let members = class
            .members
            .iter()
            .map(|&member| self.labels.classes[member].labels.as_ref().map_err(Clone::clone));
        let members = members.collect::<Result<Vec<_>, _>>()?;
        // A case has the gravest of its members' labels.
        let gravity = |label: Label| match label {
            Label::Negative => 0,
            Label::Blank => 1,
            Label::Uncertain => 2,
            Label::Positive => 3,
        };
        let mut gravest = vec![0u8; cases.len()];
        for labels in members.into_iter().map(Vec::as_slice) {
            for (own, &case) in gravest.iter_mut().zip(cases) {
                *own = gravity(labels[case]).max(*own);
            }
        }
        let meanings = [Some(false), blank_as.outcome(), reading.uncertain.outcome(), Some(true)];
        let mut outcomes = vec![None; cases.len()];
        for (outcome, &own) in outcomes.iter_mut().zip(&gravest) {
            *outcome = meanings[usize::from(own)];
            counts.blank += u32::from(own == gravity(Label::Blank));
            counts.uncertain += u32::from(own == gravity(Label::Uncertain));
        }
        Ok((outcomes, counts))
    }

    /// Warns if the table is the reading room's or `agree`'s, and says that the model had a hand in its labels.
    fn check_independence(&self, notices: &mut Notices) {
        let table = self.table();
        let arm = table.find("arm").filter(|_| table.find("worklist").is_some());
        let arms =
            table.find(MADE_WITH).or(arm).map(|column| table.distinct(column).values).unwrap_or_default();
        for (wanted, second_look) in [(Purpose::Assisted, false), (Purpose::SecondLook, true)] {
            if arms.iter().any(|arm| purpose(arm) == wanted) {
                notices.warn(Caution::FlatteringTruth { second_look });
            }
        }
    }

    /// Whether readers made the table, and left blank what they could not settle.
    fn is_agreed(&self) -> bool {
        self.table().find(BLANK_BECAUSE).is_some()
    }

    /// Reports a fault in a class's labels, and asks what -1 means in a table that has only 1 and -1: left
    /// out, it would leave no negative case.
    pub fn check_labels(&self, classes: &[Class], reading: &Reading) -> Result<(), InputError> {
        let members =
            || classes.iter().flat_map(|class| &class.members).map(|&member| &self.labels.classes[member]);
        if let Some(fault) = members().find_map(|own| own.labels.as_ref().err()) {
            return Err(fault.clone());
        }
        let is_signs = |own: &TruthClass| {
            let is_sign = |label: &Label| matches!(label, Label::Positive | Label::Uncertain);
            self.table().is_numeric(own.column)
                && own.labels.as_ref().is_ok_and(|labels| {
                    labels
                        .iter()
                        .enumerate()
                        .all(|(case, label)| is_sign(label) || self.exclusion(case).is_some())
                })
        };
        let first = |own: &TruthClass| {
            let labels = own.labels.as_ref().ok()?;
            let is_uncertain =
                |&case: &usize| labels[case] == Label::Uncertain && self.exclusion(case).is_none();
            Some(((0..labels.len()).find(is_uncertain)?, own.column))
        };
        let is_open = reading.uncertain == LabelPolicy::LeaveOut && reading.labels.is_empty();
        let Some((case, column)) =
            (is_open && members().all(is_signs)).then(|| members().find_map(first)).flatten()
        else {
            return Ok(());
        };
        let choices = vec![
            Answer::Uncertain(LabelPolicy::Negative).choice("-1 means negative"),
            Answer::Labels(Each(&["-1"], Label::Uncertain)).choice("-1 means uncertain"),
        ];
        let problem = "The labels are only 1 and -1, so -1 could mean negative or uncertain.".to_owned();
        let row = self.first_row(case);
        Err(self.table().cell_error(row, column, problem, "Say which it means.").asking(choices))
    }

    /// Asks what blanks mean when they pass 5% of a class and nothing says.
    pub fn check_blanks(
        &self,
        class: &Class,
        cases: &[usize],
        counts: LabelCounts,
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        let (reading, file) = (self.columns.reading, self.table().file());
        if counts.blank > 0 && reading.blank.is_none() && counts.blank_as == LabelPolicy::Negative {
            let other = Answer::Blank(LabelPolicy::LeaveOut).choice("Leave those cases out for that class");
            notices.offer(
                file,
                "This is a labeller's table, so a blank counts as negative.".to_owned(),
                vec![other],
            );
        }
        if counts.uncertain > 0 && reading.uncertain == LabelPolicy::LeaveOut {
            let others =
                [(LabelPolicy::Negative, "They are negative"), (LabelPolicy::Positive, "They are positive")];
            let choices = others.map(|(policy, label)| Answer::Uncertain(policy).choice(label));
            notices.offer(file, "Uncertain labels are left out for their class.".to_owned(), choices.into());
        }
        if counts.blank > 0 && self.is_agreed() {
            let text = format!(
                "There is a column {}, so a blank is left out and never negative.",
                quoted(BLANK_BECAUSE)
            );
            notices.guess(file, text);
            return Ok(());
        }
        let is_settled = reading.blank.is_some() || counts.blank_as != LabelPolicy::LeaveOut;
        if is_settled || f64::from(counts.blank) <= MOST_BLANKS * cases.len() as f64 {
            return Ok(());
        }
        let blanks = class.members.iter().map(|&member| &self.labels.classes[member]).flat_map(|own| {
            let is_blank =
                move |case: &&usize| own.labels.as_ref().is_ok_and(|labels| labels[**case] == Label::Blank);
            cases.iter().filter(is_blank).map(|&case| (self.first_row(case), own.column))
        });
        let (row, column) = blanks.min().unwrap_or_default();
        let problem =
            format!("{} of the {} labels for {} are blank.", counts.blank, cases.len(), quoted(&class.name));
        let choices = vec![
            Answer::Blank(LabelPolicy::Negative).choice("Blank means the finding is absent"),
            Answer::Blank(LabelPolicy::LeaveOut)
                .choice("Blank means not assessed: leave those cases out for that class"),
            Answer::Blank(LabelPolicy::Positive).choice("Blank means the finding is present"),
        ];
        Err(self.table().cell_error(row, column, problem, "Say what a blank means.").asking(choices))
    }
}
