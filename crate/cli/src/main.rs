//! The cxr-eval command line.

#![forbid(unsafe_code)]

mod agree;
mod monitor;
mod plan;
mod pool;
mod readers;
mod run;
mod sample;
mod split;
mod tensor;

use std::panic;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use cxr_eval::{failure, flag_values, format, input, output, reading_flags, run_record, score, step};

use crate::failure::Failure;

/// Evaluate a chest X-ray classifier on your own cases. Nothing leaves this machine.
#[derive(Parser)]
#[command(name = "cxr-eval", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score predictions against the truth
    Score(Box<score::Args>),
    /// Run an ONNX model over images and write its predictions
    Run(Box<run::Args>),
    /// Write the tensor that a model would get for one image
    Tensor(tensor::Args),
    /// Split a truth table by patient, for training and validation
    Split(Box<split::Args>),
    /// Work out how many cases a study needs
    Plan(Box<plan::Args>),
    /// Choose the cases that readers should read
    Sample(Box<sample::Args>),
    /// Measure agreement among readers, and make the truth from their readings
    Agree(Box<agree::Args>),
    /// Compare readers in two or more arms, such as with and without the model
    Readers(Box<readers::Args>),
    /// Follow a model over time, with or without truth
    Monitor(Box<monitor::Args>),
    /// Pool the results of several hospitals
    Pool(Box<pool::Args>),
    /// Print a protocol as JSON, as a start for your own
    Protocol {
        /// A built-in protocol, or a saved one
        #[arg(value_name = "NAME|FILE", default_value = "clinical")]
        name: PathBuf,
    },
}

impl Command {
    fn execute(self) -> Result<(), Failure> {
        match self {
            Self::Score(args) => score::execute(*args),
            Self::Run(args) => run::execute(*args),
            Self::Tensor(args) => tensor::execute(args),
            Self::Split(args) => split::execute(*args),
            Self::Plan(args) => plan::execute(*args),
            Self::Sample(args) => sample::execute(*args),
            Self::Agree(args) => agree::execute(*args),
            Self::Readers(args) => readers::execute(*args),
            Self::Monitor(args) => monitor::execute(*args),
            Self::Pool(args) => pool::execute(*args),
            Self::Protocol { name } => output::print(&input::protocol(&name)?.to_json()),
        }
    }
}

fn main() -> ExitCode {
    // A panic's own message can quote a file's content.
    panic::set_hook(Box::new(|panic| {
        output::tell("fault", &panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    let done = panic::catch_unwind(|| Cli::parse().command.execute()).unwrap_or_else(|_| {
        Err(Failure::refused("cxr-eval stopped at a fault of its own. Please report the line above."))
    });
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            output::tell("error", &failure.to_string());
            failure.status()
        }
    }
}
