//! What limits a comparison with readers.

use cxr_cohort::readings::{Answer, Finding};
use cxr_stats::readers::in_truth;

use super::measure::Setting;
use super::tables::reader_names;
use crate::present::lines::WarningLine;
use crate::present::number::{count, counted};
use crate::results::Evaluation;
use crate::results::warning::{ResultWarning, Severity};

/// With fewer, the spread between readers is poorly known.
const FEW_READERS: usize = 4;

pub(super) fn warning(severity: Severity, text: impl Into<String>) -> WarningLine {
    WarningLine { severity, text: text.into() }
}

/// `findings` follow the classes, and `settings` are of one arm each.
pub(super) fn of_readings(
    findings: &[Option<Finding>],
    truth: &[Vec<Option<bool>>],
    settings: &[Setting],
    readers: usize,
) -> Vec<WarningLine> {
    let mut lines = Vec::new();
    let suspected = suspects(settings, readers);
    if !suspected.is_empty() {
        let text = format!(
            "The labels of {} seem to be part of the truth: they are never wrong, or never wrong together, which independent readers would be. That flatters them. Compare with readers who had no hand in the truth.",
            reader_names(&suspected)
        );
        lines.push(warning(Severity::Serious, text));
    }

    let (mut all, mut missing, mut declined) = (0u32, 0u32, 0u32);
    for (finding, truth) in
        findings.iter().zip(truth).filter_map(|(finding, truth)| Some((finding.as_ref()?, truth)))
    {
        for (answer, _) in
            finding.answers.iter().flat_map(|own| own.iter().zip(truth)).filter(|own| own.1.is_some())
        {
            all += 1;
            missing += u32::from(*answer == Answer::Missing);
            declined += u32::from(
                *answer == Answer::Unreadable
                    || (*answer == Answer::Unsure && settings.iter().all(Setting::leaves_out_unsure)),
            );
        }
    }
    let answers = counted(all, "answer", "answers");
    if missing > 0 {
        let text = format!(
            "Readings are missing: {} of {answers}. Each reader is measured, and compared, on the cases that they answered.",
            count(missing)
        );
        lines.push(warning(Severity::Warning, text));
    }
    if declined > 0 {
        let text = format!(
            "Left out as unsure or unreadable: {} of the readers' {answers}. These are the hard cases, so that flatters their figures.",
            count(declined)
        );
        lines.push(warning(Severity::Warning, text));
    }
    match readers {
        1 => lines.push(warning(
            Severity::Warning,
            "There is one reader, so the result holds for that reader and says nothing of others.",
        )),
        ..FEW_READERS => {
            let text = format!(
                "With {readers} readers, little is known of how readers differ, so intervals for the average reader are rough."
            );
            lines.push(warning(Severity::Note, text));
        }
        _ => {}
    }
    lines
}

impl Setting<'_> {
    fn leaves_out_unsure(&self) -> bool {
        self.protocol.reading.uncertain == cxr_cohort::LabelPolicy::LeaveOut
    }
}

/// The readers whose calls seem to be part of the truth, in any arm.
fn suspects(settings: &[Setting], readers: usize) -> Vec<usize> {
    let arms = settings.iter().map(|own| own.arm + 1).max().unwrap_or(0);
    let of_arm = |arm: usize| {
        let classes = settings.iter().filter(|own| own.arm == arm).map(|setting| {
            let calls = |reader: usize| {
                setting.readers.iter().find(|own| own.0 == reader).and_then(|own| own.1.calls.clone())
            };
            let calls =
                (0..readers).map(|reader| calls(reader).unwrap_or_else(|| vec![None; setting.truth.len()]));
            (&setting.truth[..], calls.collect())
        });
        in_truth(&Vec::from_iter(classes))
    };
    let suspected: Vec<usize> = (0..arms).flat_map(of_arm).collect();
    (0..readers).filter(|reader| suspected.contains(reader)).collect()
}

impl Evaluation {
    /// Adds a warning after the others that are as grave.
    pub(crate) fn warn_of_readers(&mut self, WarningLine { severity, text }: WarningLine) {
        if self.warnings.iter().all(|own| own.text != text) {
            let at = self.warnings.partition_point(|own| own.severity <= severity);
            self.warnings.insert(at, ResultWarning { severity, models: Vec::new(), concern: None, text });
        }
    }
}
