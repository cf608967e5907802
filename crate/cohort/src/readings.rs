//! Tables of readings: who said what of which case.
