//! Sizing each goal of a study.

use cxr_stats::{
    ExpectedAuroc, FloorTest, LogOdds, Metric, buderer_size, observed_expected_size, powered_size,
    wilson_size,
};

use super::pilot::{Pilot, PilotResults};
use super::request::{Aim, PlanRequest};
use super::result::{PilotUse, PlanGoal, PlanMethod, PlanTarget, StudyPlan};
use crate::present::number::count;
use crate::refusal::Refusal;

/// The width that Riley et al. suggest for both intervals of calibration.
const CALIBRATION_WIDTH: f64 = 0.2;

/// Above this, log-odds that are normal would be too spread out to mean anything.
const MOST_AUROC_FOR_SLOPE: f64 = 0.99;

const MOST_CASES: f64 = 1e9;

impl StudyPlan {
    /// Sizes a study. A pilot fills in what the request leaves out.
    pub fn new(request: &PlanRequest, pilot: Option<Pilot>) -> Result<Self, Refusal> {
        let pilot = pilot.map(PilotResults::new).transpose()?;
        let (inputs, used) = match &pilot {
            Some(pilot) => {
                let ((inputs, sentence), (model, class)) = (pilot.fill(*request)?, pilot.names());
                (inputs, Some(PilotUse { model, class, sentence }))
            }
            None => (*request, None),
        };
        inputs.validate()?;
        let prevalence = inputs.prevalence.ok_or_else(|| {
            Refusal::setting(
                "prevalence",
                "it is missing.",
                "Give the share of the cases that will be positive, or a pilot.",
            )
        })?;
        let pilot = pilot.filter(|_| request.cases_per_patient.or(request.correlation).is_none());
        let mut sizing = Sizing { inputs, prevalence, pilot, goals: Vec::new() };
        for aim in inputs.aims() {
            if aim.metric == Metric::Auroc { sizing.auroc(aim) } else { sizing.proportion(aim) }?;
        }
        sizing.calibration()?;

        let most = |size: fn(&PlanGoal) -> u32| {
            sizing.goals.iter().filter(|goal| goal.counts).map(size).max().unwrap_or(0)
        };
        let (cases, positives) = (most(|goal| goal.cases), most(|goal| goal.positives));
        let patients = whole(f64::from(cases) / inputs.cases_per_patient.unwrap_or(1.0));
        Ok(Self { inputs, pilot: used, cases, positives, patients, goals: sizing.goals })
    }
}

/// Rounds up, but not for the dust of a division: 35 / 0.35 is 100.
fn whole(size: f64) -> u32 {
    libm::ceil(size * (1.0 - 1e-12)) as u32
}

fn too_many(metric: Metric) -> Refusal {
    let fix = "Allow a wider interval, or a floor further below the expected value.";
    Refusal::setting(metric.key(), "this goal needs millions of cases.", fix)
}

struct Sizing<'a> {
    inputs: PlanRequest,
    prevalence: f64,
    /// The pilot, if the design effects are to come from it.
    pilot: Option<PilotResults<'a>>,
    goals: Vec<PlanGoal>,
}

impl Sizing<'_> {
    fn design_effect(&self, metric: Metric) -> f64 {
        let like = match metric {
            Metric::CalibrationIntercept => Metric::Prevalence,
            Metric::CalibrationSlope => Metric::Auroc,
            other => other,
        };
        let (size, correlation) =
            (self.inputs.cases_per_patient.unwrap_or(1.0), self.inputs.correlation.unwrap_or(1.0));
        self.pilot
            .as_ref()
            .and_then(|pilot| pilot.design_effect(like))
            .unwrap_or(1.0 + (size - 1.0) * correlation)
    }

    /// Adds a goal that needs this many independent cases.
    fn add(
        &mut self,
        (metric, target): (Metric, PlanTarget),
        method: PlanMethod,
        cases: f64,
    ) -> Result<&mut PlanGoal, Refusal> {
        let design_effect = self.design_effect(metric);
        let cases = cases * design_effect;
        if cases.is_nan() || cases > MOST_CASES {
            return Err(too_many(metric));
        }
        let counts = match (metric, method) {
            (Metric::CalibrationIntercept | Metric::CalibrationSlope, _) => self.inputs.checks_calibration(),
            (_, method) => {
                matches!(method, PlanMethod::Wilson | PlanMethod::ExactBinomial | PlanMethod::NewcombeLogit)
            }
        };
        let (cases, positives) = (whole(cases), whole(cases * self.prevalence));
        self.goals.push(PlanGoal {
            metric,
            target,
            method,
            counts,
            design_effect,
            cases,
            positives,
            note: None,
        });
        Ok(self.goals.last_mut().expect("one was just added"))
    }

    fn proportion(&mut self, Aim { metric, expected, floor }: Aim) -> Result<(), Refusal> {
        let (level, power) = (self.inputs.level(), self.inputs.power());
        let (side, share) = match metric {
            Metric::Sensitivity => ("positive", self.prevalence),
            _ => ("negative", 1.0 - self.prevalence),
        };
        if let Some(half_width) = self.inputs.half_width() {
            let goal = (metric, PlanTarget::HalfWidth(half_width));
            self.add(goal, PlanMethod::Wilson, libm::ceil(wilson_size(expected, half_width, level)) / share)?;
            self.add(goal, PlanMethod::Buderer, buderer_size(expected, half_width, level) / share)?;
        }
        let Some(floor) = floor else { return Ok(()) };
        for (test, method) in
            [(FloorTest::Wilson, PlanMethod::Wilson), (FloorTest::Exact, PlanMethod::ExactBinomial)]
        {
            let size = powered_size(expected, floor, test, level, power).ok_or_else(|| too_many(metric))?;
            let goal =
                self.add((metric, PlanTarget::Above(floor)), method, f64::from(size.steady) / share)?;
            let mut note = format!(
                "at least {} of {} independent {side} cases must be called right",
                count(size.right),
                count(size.steady)
            );
            if size.first < size.steady {
                note += &format!("; the power is first reached at {}, but dips again", count(size.first));
            }
            goal.note = Some(note);
        }
        Ok(())
    }

    fn auroc(&mut self, Aim { metric, expected: auroc, floor }: Aim) -> Result<(), Refusal> {
        let expected = ExpectedAuroc { auroc, prevalence: self.prevalence };
        let (level, power) = (self.inputs.level(), self.inputs.power());
        // With fewer than 5 patients on a side there is no interval at all.
        let fewest = 5.0 / self.prevalence.min(1.0 - self.prevalence);
        if let Some(half_width) = self.inputs.half_width() {
            let goal = (metric, PlanTarget::HalfWidth(half_width));
            self.add(goal, PlanMethod::NewcombeLogit, expected.logit_size(half_width, level).max(fewest))?;
            self.add(goal, PlanMethod::Riley, expected.wald_size(half_width, level))?;
        }
        if let Some(floor) = floor {
            let goal = (metric, PlanTarget::Above(floor));
            self.add(
                goal,
                PlanMethod::NewcombeLogit,
                expected.logit_powered_size(floor, level, power).max(fewest),
            )?;
            self.add(goal, PlanMethod::Obuchowski, expected.obuchowski_size(floor, level, power))?;
        }
        Ok(())
    }

    /// Shown wherever its inputs are there, so that nobody learns too late how many cases it takes.
    fn calibration(&mut self) -> Result<(), Refusal> {
        let (inputs, prevalence) = (self.inputs, self.prevalence);
        let implied = || {
            inputs
                .auroc
                .filter(|&auroc| auroc <= MOST_AUROC_FOR_SLOPE)
                .map(|auroc| LogOdds::giving(ExpectedAuroc { auroc, prevalence }))
        };
        let Some(log_odds) = inputs.log_odds.map(|[mean, sd]| LogOdds { mean, sd }).or_else(implied) else {
            let fix = format!(
                "Give an expected AUROC of at most {MOST_AUROC_FOR_SLOPE}, or the log-odds' mean and SD."
            );
            let refusal = Refusal::setting(
                "calibration",
                "the slope's size depends on how far the model's scores spread.",
                fix,
            );
            return if inputs.checks_calibration() { Err(refusal) } else { Ok(()) };
        };
        let width = inputs.observed_expected_width.unwrap_or(CALIBRATION_WIDTH);
        let goal = (Metric::CalibrationIntercept, PlanTarget::HalfWidth(width / 2.0));
        self.add(goal, PlanMethod::Riley, observed_expected_size(prevalence, width, inputs.level()))?;
        let width = inputs.slope_width.unwrap_or(CALIBRATION_WIDTH);
        let goal = (Metric::CalibrationSlope, PlanTarget::HalfWidth(width / 2.0));
        self.add(goal, PlanMethod::Riley, log_odds.slope_size(width, inputs.level()))?.note =
            Some(format!("for normal log-odds with mean {:.2} and SD {:.2}", log_odds.mean, log_odds.sd));
        Ok(())
    }
}
