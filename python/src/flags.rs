//! Keyword arguments as the flags of `cxr-eval score`, which the command line's own parser then reads.

use clap::{Args as _, Command, FromArgMatches};
use cxr_eval::score::Args;
use pyo3::prelude::*;

/// The value of a keyword argument.
#[derive(FromPyObject)]
pub enum Setting {
    Switch(bool),
    Words(Vec<String>),
}

/// A refusal is the parser's message, without its advice on usage.
pub fn parse(flags: Vec<(String, Setting)>) -> Result<Args, String> {
    let mut command = Args::augment_args(Command::new("score").no_binary_name(true).disable_help_flag(true));
    command.build();
    let mut words = Vec::new();
    for (keyword, setting) in flags {
        let long = keyword.replace('_', "-");
        let flag = command.get_arguments().find(|flag| flag.get_long() == Some(&long));
        let counts = flag.and_then(|flag| flag.get_num_args()).unwrap_or_default();
        let repeats = flag.is_some_and(|flag| matches!(flag.get_action(), clap::ArgAction::Append));
        match setting {
            Setting::Switch(true) if counts.min_values() == 0 => words.push(format!("--{long}")),
            Setting::Switch(false) if flag.is_some() && (!counts.takes_values() || long == "check") => {}
            Setting::Switch(value) => words.push(format!("--{long}={value}")),
            Setting::Words(values) if repeats => {
                words.extend(values.iter().map(|own| format!("--{long}={own}")))
            }
            Setting::Words(values) => words.push(format!("--{long}={}", values.join(","))),
        }
    }
    command.try_get_matches_from(words).and_then(|found| Args::from_arg_matches(&found)).map_err(|error| {
        let message = error.to_string();
        message
            .trim_start_matches("error: ")
            .split("\nUsage:")
            .next()
            .unwrap_or_default()
            .trim_end()
            .to_owned()
    })
}
