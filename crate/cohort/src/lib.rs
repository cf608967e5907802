//! Tables to cases: reading, label formats, join, ledger and splits.
