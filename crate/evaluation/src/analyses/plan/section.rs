//! A plan in words.

use cxr_stats::Metric;

use super::result::{PlanGoal, PlanMethod, PlanTarget, StudyPlan};
use crate::present::document::{Block, Document, Section};
use crate::present::number::{NumberStyle, count, counted, listed, stated_percent};
use crate::present::table::{Cell, Footnote, Footnotes, Table, TableTopic, row};
use crate::present::terms::in_sentence;

impl PlanMethod {
    fn label(self) -> &'static str {
        match self {
            Self::Wilson => "Wilson's interval",
            Self::Buderer => "Buderer's formula",
            Self::ExactBinomial => "exact binomial test",
            Self::NewcombeLogit => "interval on the logit scale",
            Self::Riley => "Riley's criterion",
            Self::Obuchowski => "Obuchowski's formula",
        }
    }
}

/// A typed value keeps its digits, and a pilot's is rounded.
fn written(metric: Metric, value: f64) -> String {
    let style = NumberStyle::of(metric, false);
    if value.to_string().len() <= 6 { style.stated(value) } else { style.number(value) }
}

impl PlanGoal {
    /// Such as "Sensitivity above 80%".
    pub(super) fn words(&self) -> String {
        let name = match self.metric {
            Metric::CalibrationIntercept => "Observed over expected positives",
            other => other.label(),
        };
        match self.target {
            PlanTarget::HalfWidth(half) => {
                format!("{name} to within ±{}", written(self.metric, half).replace('%', " points"))
            }
            PlanTarget::Above(floor) => format!("{name} shown to be above {}", written(self.metric, floor)),
        }
    }
}

impl StudyPlan {
    /// The answer in words, each goal's size, and what was assumed.
    pub fn document(&self) -> Document {
        let mut answer = Section::new("plan", "How many cases");
        answer.paragraphs([self.answer()]);
        answer.tables([
            self.table("What each goal needs", true),
            self.table("For comparison, and not counted above", false),
        ]);
        let mut assumed = Section::new("assumptions", "What this assumes");
        assumed.blocks.push(Block::List { items: self.assumptions() });
        Document {
            title: "Study plan".into(),
            byline: format!("cxr-eval {}", env!("CARGO_PKG_VERSION")),
            sections: vec![answer, assumed],
        }
    }

    fn answer(&self) -> String {
        let patients = match self.patients < self.cases {
            true => format!(" from about {}", counted(self.patients, "patient", "patients")),
            false => ", one for each patient".into(),
        };
        let hardest = self.goals.iter().find(|goal| goal.counts && goal.cases == self.cases);
        format!(
            "Plan for {}{patients}. About {} will be positive. The goal that needs the most: {}.",
            counted(self.cases, "case", "cases"),
            count(self.positives),
            in_sentence(&hardest.map(PlanGoal::words).unwrap_or_default()),
        )
    }

    fn table(&self, title: &str, counts: bool) -> Table {
        let mut table = Table::new(
            TableTopic::Analysis,
            title,
            ["Goal", "Method", "Design effect", "Positives", "Cases"],
        );
        let mut marks = Footnotes::default();
        for goal in self.goals.iter().filter(|goal| goal.counts == counts) {
            let method = marks.marked(goal.method.label().into(), goal.note.as_deref());
            let effect = Cell::number(format!("{:.2}", goal.design_effect));
            let footnote = method.mark.clone().zip(goal.note.as_ref());
            let footnote = footnote
                .filter(|(mark, _)| table.notes.iter().all(|known| known.mark.as_ref() != Some(mark)));
            table
                .notes
                .extend(footnote.map(|(mark, note)| Footnote { mark: Some(mark), text: format!("{note}.") }));
            table.rows.push(row![goal.words(), method, effect, goal.positives, goal.cases]);
        }
        table.keep_columns(|column| column != 2 || self.patients < self.cases);
        table
    }

    fn assumptions(&self) -> Vec<String> {
        let inputs = &self.inputs;
        let aims = inputs.aims();
        let expected = inputs.prevalence.map(|value| (Metric::Prevalence, value)).into_iter();
        let expected: Vec<String> = (expected.chain(aims.iter().map(|aim| (aim.metric, aim.expected))))
            .map(|(metric, value)| format!("{} {}", in_sentence(metric.label()), written(metric, value)))
            .collect();
        let mut items = vec![format!(
            "Expected: {}. Intervals are at {}.",
            listed(&expected),
            stated_percent(inputs.level())
        )];
        items.extend(self.pilot.iter().map(|pilot| pilot.sentence.clone()));
        if aims.iter().any(|aim| aim.floor.is_some()) {
            items.push(format!(
                "If those values are true, each interval lies above its floor in {} of studies (the power). Clearing \
                 several floors at once is less likely.",
                stated_percent(inputs.power())
            ));
        }
        if inputs.half_width().is_some() && !aims.is_empty() {
            items.push("A width is that of an interval around the expected value. About half of studies get a wider one.".into());
        }
        if self.patients < self.cases {
            items.push(
                "A patient's cases resemble each other, so each size was multiplied by its design effect. If a few \
                 patients hold many of the cases, only a pilot shows how large that is."
                    .into(),
            );
        }
        items.push(
            "The number of positives varies by chance: collect until you have both the cases and the positives. Add \
             more for cases that will fail or be left out, and plan for each subgroup that needs its own answer."
                .into(),
        );
        items
    }
}
