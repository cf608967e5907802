//! Agreement and the making of the truth, in words.

use cxr_cohort::LabelPolicy;
use cxr_cohort::readings::AnswerScale;
use cxr_stats::Metric;
use cxr_stats::agreement::Coefficient;

use super::result::{FindingAgreement, TruthMaking};
use super::{ConsensusRule, flow, warnings};
use crate::analyses::readers::reader_name;
use crate::present::document::{Block, Document, Section};
use crate::present::number::{NumberStyle, count, counted, stated_percent};
use crate::present::table::{Cell, Footnotes, Table, TableTopic, row};
use crate::results::Evaluation;

const METHODS: &str = "Agreement is among the first readers, before any adjudication, on the cases with two answers or \
    more. Positive agreement is the chance that a second reader says yes where one did, and negative agreement \
    likewise. The kappas, AC1 and alpha are 0 for agreement by chance and 1 for full agreement. Kappa is low for a \
    rare finding even when readers seldom differ, and AC1 is then high even when they never agree on a positive, so \
    read both beside positive agreement. Intervals treat patients, and not readers, as the sample: Wilson's on the \
    effective size for shares, and else the linearised variance on Fisher's z scale, widened to Wilson's reach where \
    few patients are disputed or agreed to be positive.";

pub(super) fn document(making: &TruthMaking) -> Document {
    let mut summary = Section::new("summary", "Summary");
    summary.paragraphs([making.sentence()]);
    let mut limits = Section::new("limits", "Warnings and limits");
    let mut lines = [warnings::of_truth(making), warnings::of_readings(making)].concat();
    lines.sort_by_key(|line| line.severity);
    limits.blocks.extend((!lines.is_empty()).then_some(Block::Warnings { lines }));
    let mut methods = Section::new("methods", "Methods");
    methods.paragraphs([METHODS]);
    let mut sections = vec![summary, making.section(None), limits, methods];
    sections.retain(|section| !section.blocks.is_empty());
    Document {
        title: "Agreement among readers".into(),
        byline: format!("cxr-eval {}", making.software),
        sections,
    }
}

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let making = evaluation.truth_making.as_ref()?;
    let mut section = making.section(Some(evaluation));
    section.blocks.insert(0, Block::Paragraph { text: making.sentence() });
    section.blocks.extend((making.readers.len() > 1).then(|| Block::Aside { text: METHODS.into() }));
    Some(section)
}

fn label(coefficient: Coefficient) -> &'static str {
    match coefficient {
        Coefficient::PercentAgreement => "Agreement",
        Coefficient::PositiveAgreement => "Positive agreement",
        Coefficient::NegativeAgreement => "Negative agreement",
        Coefficient::CohenKappa => "Cohen's kappa",
        Coefficient::CohenKappaLinear => "Cohen's kappa, linear weights",
        Coefficient::CohenKappaQuadratic => "Cohen's kappa, quadratic weights",
        Coefficient::FleissKappa => "Fleiss's kappa",
        Coefficient::GwetAc1 => "Gwet's AC1",
        Coefficient::KrippendorffAlpha => "Krippendorff's alpha",
        Coefficient::KrippendorffAlphaOrdinal => "Krippendorff's alpha, ordinal",
        Coefficient::KrippendorffAlphaInterval => "Krippendorff's alpha, interval",
        Coefficient::KrippendorffAlphaRatio => "Krippendorff's alpha, ratio",
    }
}

fn style(coefficient: Coefficient) -> NumberStyle {
    NumberStyle::of(if coefficient.is_share() { Metric::Accuracy } else { Metric::Mcc }, false)
}

impl TruthMaking {
    /// How the truth was made, for a first page.
    pub fn sentence(&self) -> String {
        let (stages, assisted) = (&self.cases, self.readers.iter().any(|own| own.assisted));
        let rule = match self.plan.rule {
            _ if self.readers.len() == 1 => "",
            ConsensusRule::Majority => ", by their majority",
            ConsensusRule::Unanimous => ", where they were unanimous",
            ConsensusRule::Any => ", by whether any said yes",
            ConsensusRule::All => ", by whether all said yes",
        };
        let aid = if assisted { " with the model's call shown" } else { "" };
        let mut text = format!(
            "The truth was made by {}{aid}{rule}",
            counted(self.readers.len() as u32, "reader", "readers")
        );
        if stages.disputed > 0 {
            let [disputed, listed, adjudicated] =
                [stages.disputed, stages.listed, stages.adjudicated].map(count);
            text += &format!("; disputed cases: {disputed} of {listed}, of which {adjudicated} adjudicated");
        }
        if stages.changed > 0 {
            text += &format!("; a second look at discordant cases changed {}", count(stages.changed));
        }
        text + "."
    }

    fn section(&self, evaluation: Option<&Evaluation>) -> Section {
        let mut section = Section::new("truth", "How the truth was made");
        section.paragraphs([self.rule()]);
        section.drawings([flow::figure(self, evaluation)]);
        section.tables([self.stages(), self.agreement()]);
        section.tables(self.findings.iter().map(|finding| self.categories(finding)));
        section.tables([self.answers()]);
        section
    }

    fn rule(&self) -> String {
        let is_rated = self.findings.iter().any(|own| own.scale == AnswerScale::Ratings);
        let rule = match (self.plan.rule, is_rated) {
            (ConsensusRule::Majority, false) => {
                "A label is the answer of more than half of those who read the case."
            }
            (ConsensusRule::Majority, true) => "A label is the median of the answers, if they have just one.",
            (ConsensusRule::Unanimous, _) => "A label is the answer of all who read the case.",
            (ConsensusRule::Any, false) => "A label is yes if any reader said yes, and no if all said no.",
            (ConsensusRule::All, false) => "A label is yes if all readers said yes, and no if any said no.",
            (ConsensusRule::Any, true) => "A label is the highest answer.",
            (ConsensusRule::All, true) => "A label is the lowest answer.",
        };
        let adjudicators = counted(self.adjudicators, "adjudicator", "adjudicators");
        let parts = [
            self.positive_from.map(|from| format!("A rating of {from} or more counts as yes.")),
            (self.unsure_as != LabelPolicy::LeaveOut).then(|| {
                format!(
                    "Unsure counts as {}.",
                    if self.unsure_as == LabelPolicy::Positive { "yes" } else { "no" }
                )
            }),
            Some(rule.to_owned()),
            self.plan
                .min_readers
                .filter(|&least| least > 1)
                .map(|least| format!("It needs {least} readers.")),
            Some(match self.adjudicators {
                0 => "Anything else is disputed, and has no label.".to_owned(),
                _ => format!("Anything else is disputed, and went to {adjudicators}."),
            }),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    }

    fn stages(&self) -> Table {
        let header = [
            "Finding",
            "Cases",
            "Not read",
            "Unreadable",
            "Settled",
            "Disputed",
            "Adjudicated",
            "Changed",
            "Labelled",
            "Positive",
        ];
        let mut table = Table::new(TableTopic::Analysis, "What became of the cases", header);
        for FindingAgreement { name, cases: own, positives, .. } in &self.findings {
            let positives = Cell::or_none(positives.map(count));
            table.rows.push(row![
                name.as_str(),
                own.listed,
                own.unread,
                own.unreadable,
                own.settled,
                own.disputed,
                own.adjudicated,
                own.changed,
                own.labelled,
                positives
            ]);
        }
        let any = |of: fn(&FindingAgreement) -> bool| self.findings.iter().any(of);
        table.keep_columns(|column| match column {
            2 => any(|own| own.cases.unread > 0),
            3 => any(|own| own.cases.unreadable > 0),
            6 => self.adjudicators > 0,
            7 => self.cases.looked_again > 0,
            9 => any(|own| own.positives.is_some()),
            _ => true,
        });
        table
    }

    /// Every coefficient of an only finding, or the leading ones of each of several.
    fn agreement(&self) -> Table {
        use Coefficient::*;
        let mut notes = Footnotes::default();
        let mut cell =
            |finding: &FindingAgreement, own| notes.cell(label(own), style(own), finding.coefficient(own));
        let table = if let [only] = &self.findings[..] {
            let mut table = Table::new(TableTopic::Analysis, "Agreement", ["Measure", "Estimate", "Cases"]);
            table.rows = only
                .coefficients
                .iter()
                .map(|(own, estimate)| row![label(*own), cell(only, *own), estimate.n])
                .collect();
            table
        } else {
            let pair = self.readers.len() == 2;
            let shown =
                [PercentAgreement, PositiveAgreement, if pair { CohenKappa } else { FleissKappa }, GwetAc1];
            let shown =
                shown.into_iter().chain([if pair { CohenKappaQuadratic } else { KrippendorffAlphaOrdinal }]);
            let shown: Vec<_> = shown
                .filter(|&own| self.findings.iter().any(|finding| finding.coefficient(own).is_some()))
                .collect();
            let mut table = Table::new(
                TableTopic::Analysis,
                "Agreement",
                ["Finding"].into_iter().chain(shown.iter().copied().map(label)),
            );
            for finding in self.findings.iter().filter(|own| !own.coefficients.is_empty()) {
                table.rows.push(
                    [finding.name.as_str().into()]
                        .into_iter()
                        .chain(shown.iter().map(|&own| cell(finding, own)))
                        .collect(),
                );
            }
            table
        };
        self.with_notes(table, notes)
    }

    fn categories(&self, finding: &FindingAgreement) -> Table {
        let title = if self.findings.len() > 1 {
            format!("Each category against the rest: {}", finding.name)
        } else {
            "Each category against the rest".into()
        };
        let (kappa, mut notes) = (Coefficient::FleissKappa, Footnotes::default());
        let mut table = Table::new(TableTopic::Analysis, title, ["Category", label(kappa)]);
        table.rows = finding
            .by_category
            .iter()
            .map(|(name, own)| row![name.as_str(), notes.cell(label(kappa), style(kappa), Some(own))])
            .collect();
        self.with_notes(table, notes)
    }

    fn with_notes(&self, mut table: Table, notes: Footnotes) -> Table {
        table.note(format!("In brackets, {} intervals by patient.", stated_percent(self.level)));
        notes.close_at(table, self.level)
    }

    fn answers(&self) -> Table {
        let mut table = Table::new(
            TableTopic::Analysis,
            "Each reader's answers",
            ["Reader", "Answered", "Unsure", "Unreadable", "Missing"],
        );
        for (at, own) in self.readers.iter().enumerate() {
            let name = reader_name(Some(at)) + if own.assisted { " (assisted)" } else { "" };
            table.rows.push(row![name, own.given, own.unsure, own.unreadable, own.missing]);
        }
        table
    }
}
