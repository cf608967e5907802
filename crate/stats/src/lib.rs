//! Numbers to numbers: tally, metrics, curves, intervals and resampling.
