//! The root package exists to own the browser tests in `tests/*.rs`.
