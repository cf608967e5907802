//! Meta-analysis.
