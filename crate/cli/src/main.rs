//! The cxr-eval command line.

mod failure;
mod flag_values;
mod input;
mod output;
mod reading_flags;
mod run;
mod score;
mod split;
mod tensor;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Print a protocol as JSON, as a start for your own
    Protocol {
        /// A built-in protocol, or a saved one
        #[arg(value_name = "NAME|FILE", default_value = "clinical")]
        name: PathBuf,
    },
}

fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::Score(args) => score::execute(*args),
        Command::Run(args) => run::execute(*args),
        Command::Tensor(args) => tensor::execute(args),
        Command::Split(args) => split::execute(*args),
        Command::Protocol { name } => {
            input::protocol(&name).and_then(|protocol| output::print(&protocol.to_json()))
        }
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            output::tell("error", &failure.to_string());
            failure.status()
        }
    }
}
