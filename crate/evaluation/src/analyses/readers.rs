//! The model against readers, and readers with and without it.

mod against;
mod figures;
mod measure;
mod panel;
mod plan;
mod result;
mod rows;
mod section;
mod study;
mod tables;
mod warnings;

pub use self::against::Readings;
pub(crate) use self::panel::{choose_arm, name_readers, offer_cuts};
pub use self::plan::ReadersPlan;
pub use self::result::{AgainstReaders, ArmsComparison, ModelGap, ReaderFigure, ReaderStudy};
pub(crate) use self::rows::rows;
pub(crate) use self::section::section;
pub(crate) use self::study::run;
pub(crate) use self::tables::{reader_name, reader_names};

#[doc(hidden)]
pub fn declarations() -> String {
    use cxr_cohort::readings::{AnswerColumns, AnswerScale};
    use cxr_stats::readers::{Covariance, Inference};
    crate::declare![
        ReadersPlan,
        AnswerColumns,
        AnswerScale,
        Covariance,
        AgainstReaders,
        ReaderFigure,
        ModelGap,
        Inference
    ]
}
