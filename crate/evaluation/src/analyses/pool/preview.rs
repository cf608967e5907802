//! A site's summary in words: all that its file holds, and what the hidden counts cost.

use cxr_cohort::LabelPolicy;
use cxr_stats::Metric;

use super::site::{Counting, Measured, Rule, Site, SiteClass, Span, Withheld};
use crate::present::document::{Block, Document, Section};
use crate::present::number::{NumberStyle, count, listed};
use crate::present::table::{Cell, Table, TableTopic, row};
use crate::present::terms::in_sentence;

impl Span<u32> {
    /// "1,234" or "0 to 9".
    pub fn words(self) -> String {
        match self {
            Self::Exact(value) => count(value),
            Self::Between { from, to } => format!("{} to {}", count(from), count(to)),
        }
    }
}

impl Rule {
    pub fn words(self) -> String {
        match self {
            Self::Threshold(value) => value.to_string(),
            Self::FittedHere => "fitted to the site's own cases".into(),
            Self::Argmax => "the highest score".into(),
            Self::Given => "the model's own calls".into(),
            Self::Unset => "none".into(),
        }
    }
}

impl Withheld {
    pub fn words(self) -> &'static str {
        match self {
            Self::FewPatients => "too few patients are positive, or too few negative",
            Self::SmallTable => "a count is small, and no other is large enough to hide it",
            Self::FittedThreshold => {
                "a count is small, and a threshold fitted to these cases would give it away"
            }
            Self::Weighted => "a count is small, and the weighted estimates would give it away",
            Self::Linked => "it adds up with other findings, and a count among them is small",
        }
    }
}

impl Counting {
    /// Such as "clinical (failed cases left out, uncertain labels as negative)".
    pub fn words(&self) -> String {
        let [failed, uncertain] = [self.failed, self.uncertain].map(|policy| match policy {
            LabelPolicy::LeaveOut => "left out",
            LabelPolicy::Negative => "as negative",
            LabelPolicy::Positive => "as positive",
        });
        format!("{} (failed cases {failed}, uncertain labels {uncertain})", self.name)
    }
}

impl SiteClass {
    /// Its threshold, and those of its members.
    pub fn rule_words(&self) -> Option<String> {
        let members: Vec<String> =
            self.members.iter().map(|(name, rule)| format!("{name} at {}", rule.words())).collect();
        let own = self.rule?.words();
        Some(if members.is_empty() { own } else { format!("{own} (any of {})", listed(&members)) })
    }

    /// What the coordinator will not learn of it.
    fn cost(&self) -> Option<String> {
        let auroc = match self.auroc {
            Some(_) => "the AUROC is given to a hundredth",
            None => "no AUROC is given",
        };
        if let Some(reason) = self.withheld {
            let lost = "This site will be missing from its pooled sensitivity and specificity";
            return Some(format!(
                "{}: no counts are given, as {}. {lost}, and {auroc}.",
                self.name,
                reason.words()
            ));
        }
        self.counts?.cells().iter().find(|cell| cell.exact().is_none())?;
        let known = [Metric::Sensitivity, Metric::Specificity].into_iter().zip(self.shares(false));
        let known = known.filter_map(|(metric, share)| {
            let name = in_sentence(metric.label());
            let Some(share) = share else { return Some(format!("{name} is unknown")) };
            let (least, most) = share.extremes();
            (least < most).then(|| {
                format!("{name} may be anywhere from {}", NumberStyle::of(metric, false).range(least, most))
            })
        });
        let known = listed(&Vec::from_iter(known));
        Some(format!("{}: a count is hidden, so for the coordinator {known}; {auroc}.", self.name))
    }
}

impl Site {
    /// What hiding small counts costs the pooling, a sentence for each finding and then one for all.
    pub fn costs(&self) -> Vec<String> {
        let mut costs: Vec<String> = self.classes.iter().filter_map(SiteClass::cost).collect();
        if self.classes.iter().any(|class| class.withheld == Some(Withheld::Linked)) {
            costs.push("To give another finding's counts instead, send that finding alone.".into());
        }
        if !costs.is_empty() {
            costs.push(format!(
                "Counts below {} are hidden, which widens the pooled intervals. More cases, or a lower minimum if \
                 your hospital allows one, would narrow them.",
                self.minimum
            ));
        }
        costs
    }

    pub fn document(&self) -> Document {
        let mut holds = Section::new("site-summary", "All that the file holds");
        holds.paragraphs([
            "The file holds what is shown here, the name and version of its format, and a checksum of its own text. It \
             holds no id, date, score, curve or file name, and of the tables' text only the names of the findings.",
        ]);
        holds.tables([self.facts(), self.counts(), self.estimates()]);
        let (mut hidden, costs) =
            (Section::new("site-costs", "What hiding small counts costs"), self.costs());
        hidden.blocks.push(match costs.is_empty() {
            true => Block::Paragraph { text: "Nothing: every finding is given in full.".into() },
            false => Block::List { items: costs },
        });
        let byline = "To be read before it is sent for pooling.".into();
        Document { title: "Site summary".into(), byline, sections: vec![holds, hidden] }
    }

    fn facts(&self) -> Table {
        let yes = |is_so: bool| Some(if is_so { "yes" } else { "no" }.to_owned());
        let facts = [
            ("Site", Some(self.name.clone()).filter(|name| !name.is_empty())),
            ("Version of cxr-eval", self.software.clone()),
            ("Model", self.model.clone()),
            ("Model's SHA-256", self.model_sha256.clone()),
            ("Preprocessing's SHA-256", self.recipe_sha256.clone()),
            ("Protocol", self.protocol.as_ref().map(Counting::words)),
            ("Protocol's SHA-256", self.protocol.as_ref().map(|own| own.sha256.clone())),
            ("Counts are hidden below", Some(count(self.minimum))),
            ("Cases", self.cases.map(Span::words)),
            ("Patients", self.patients.map(Span::words)),
            ("Failed cases that were left out", self.failed_and_left_out.map(Span::words)),
            ("A weighted sample", yes(self.weighted)),
            ("Cases chosen by a filter", yes(self.filtered)),
        ];
        let mut table = Table::new(TableTopic::Analysis, "The site", ["Item", "Value"]);
        table.rows = facts.map(|(item, value)| row![item, value.unwrap_or("not stated".into())]).into();
        table
    }

    fn counts(&self) -> Table {
        let header = [
            "Finding",
            "Threshold",
            "Found",
            "Missed",
            "False alarms",
            "Rightly cleared",
            "Positive",
            "Negative",
        ];
        let mut table = Table::new(TableTopic::Analysis, "Counts of cases", header);
        for class in &self.classes {
            let cells = (0..4).map(|at| class.counts.map(|counts| counts.cells()[at].words()));
            let sides = (0..2).map(|side| class.sides.map(|sides| count(sides[side])));
            let mut row = row![&*class.name, class.rule_words().unwrap_or_default()];
            row.extend(cells.chain(sides).map(Cell::or_none));
            table.rows.push(row);
        }
        table.keep_columns(|column| column < 6 || self.classes.iter().any(|class| class.sides.is_some()));
        if self
            .classes
            .iter()
            .filter_map(|class| class.counts)
            .flat_map(|own| own.cells())
            .any(|cell| cell.exact().is_none())
        {
            table.note("Beside a small count one large count is a range too, or subtraction would give the small one back.");
        }
        table
    }

    fn estimates(&self) -> Table {
        let header = ["Finding", "Sensitivity", "Specificity", "AUROC", "Design effects"];
        let mut table = Table::new(TableTopic::Analysis, "Estimates", header);
        let measured = |own: Option<Measured>| own.map(|own| format!("{} (SE {})", own.estimate, own.se));
        for class in &self.classes {
            let error = class.auroc_se.map(|error| format!(" (SE {error})")).unwrap_or_default();
            let auroc = class.auroc.map(|auroc| match auroc {
                Span::Exact(value) => format!("{value}{error}"),
                Span::Between { from, to } => format!("{from:.2} to {to:.2}{error}"),
            });
            let effects =
                class.design_effects.map(|[positive, negative]| format!("{positive} and {negative}"));
            let mut row = row![&*class.name];
            row.extend(
                [measured(class.sensitivity), measured(class.specificity), auroc, effects].map(Cell::or_none),
            );
            table.rows.push(row);
        }
        let has_effects = self.classes.iter().any(|class| class.design_effects.is_some());
        table.keep_columns(|column| column < 4 || has_effects);
        table.note("SE is the standard error.");
        if has_effects {
            table.note(
                "The design effects say how many positive cases, and how many negative ones, are worth one independent \
                 case, given repeated patients and weights.",
            );
        }
        table
    }
}
