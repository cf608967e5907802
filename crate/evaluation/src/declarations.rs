//! TypeScript declarations of the values that cross to JavaScript.

use ts_rs::{Config, TS};

#[doc(hidden)]
pub fn declaration<T: TS>() -> String {
    format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::default()))
}

/// The declarations of these types as one text. Each is named, because ts-rs walks a type's fields in a random
/// order, so that no two builds would give the same bytes. `npm run lint` finds a type that is missing.
#[doc(hidden)]
#[macro_export]
macro_rules! declare {
    ($($name:ty),* $(,)?) => {
        [$($crate::declaration::<$name>()),*].concat()
    };
}
