//! The document with its figures drawn, as HTML and Word.

use cxr_figure::{Drawing, DrawnFigure, Hint, Live, LiveKind};

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![Drawing, DrawnFigure, Hint, Live, LiveKind]
}
