//! What the commands of a study's steps share: their protocol, reading their files, and writing their results.

use std::path::{Path, PathBuf};

use cxr_cohort::{Guess, MAX_FILE_BYTES, is_junk_name};
use cxr_evaluation::{Block, Protocol, Slot, Step, StepFile};

use crate::failure::Failure;
use crate::format::Format;
use crate::{input, output};

#[derive(clap::Args)]
pub struct StepFlags {
    /// A built-in or saved protocol; flags change it
    #[arg(long, value_name = "NAME|FILE", default_value = "clinical")]
    protocol: PathBuf,
    /// Write the protocol with all flags applied
    #[arg(long, value_name = "FILE")]
    save_protocol: Option<PathBuf>,
    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

/// The paths that a command was given.
pub struct Paths<'a> {
    /// A folder stands for the files in it.
    pub inputs: Vec<(Slot, &'a Path)>,
    /// Where each kind of file that the step makes is to go, if anywhere.
    pub made: Vec<(&'static str, Option<&'a Path>)>,
    /// Where the results go, instead of to standard output.
    pub out: Option<&'a Path>,
}

impl StepFlags {
    pub fn protocol(&self) -> Result<Protocol, Failure> {
        input::protocol(&self.protocol)
    }

    /// Runs a step and writes all of its outputs or none. Gives its alarm, if it raised one.
    pub fn run(&self, step: Step, protocol: &Protocol, paths: Paths) -> Result<Option<String>, Failure> {
        protocol.validate().map_err(|refusal| Failure::Usage(refusal.to_string()))?;
        self.format.check(paths.out)?;
        let mut inputs = Vec::new();
        for (slot, path) in paths.inputs {
            inputs.extend(files_at(path)?.into_iter().map(|file| (slot, file)));
        }
        let named = paths.made.iter().map(|made| made.1).chain([paths.out, self.save_protocol.as_deref()]);
        let named: Vec<&Path> = named.flatten().collect();
        let read = inputs.iter().map(|(_, path)| path.as_path()).chain([self.protocol.as_path()]);
        output::reserve(&named, &Vec::from_iter(read))?;
        if paths.out.is_none() {
            output::reserve_standard_output(&named)?;
        }

        let mut held = 0;
        let files = inputs.iter().map(|(slot, path)| {
            let bytes = input::read_file(path, MAX_FILE_BYTES)?;
            held += bytes.len();
            cxr_table::within_memory(&path.to_string_lossy(), held)?;
            Ok(StepFile { slot: *slot, name: path.to_string_lossy().into(), bytes })
        });
        let outcome = step.run(files.collect::<Result<_, Failure>>()?, protocol)?;
        tell_guesses(&outcome.guesses);
        outcome.remarks.iter().for_each(|remark| output::tell("ledger", remark));
        for block in outcome.document.sections.iter().flat_map(|section| &section.blocks) {
            if let Block::Warnings { lines } = block {
                lines.iter().for_each(output::tell_warning);
            }
        }

        let mut outputs = output::Outputs::default();
        for (kind, path) in paths.made {
            let Some(path) = path else { continue };
            let made = outcome.files.iter().find(|file| file.kind == kind).ok_or_else(|| {
                Failure::Refused(format!("{}: these inputs make no such file. Leave it out.", path.display()))
            })?;
            outputs.add(path, &made.text)?;
        }
        self.save_protocol.iter().try_for_each(|path| outputs.add(path, protocol.to_json()))?;
        outputs.add_or_print(paths.out, &self.format.of_step(&outcome))?;
        outputs.finish()?;
        Ok(outcome.alarm)
    }
}

/// A file, or those below a folder in the order of their names, less hidden ones.
pub fn files_at(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let wanted =
        input::files_below(path)?.into_iter().filter(|below| !is_junk_name(&below.to_string_lossy()));
    let files: Vec<PathBuf> = wanted.map(|below| path.join(below)).collect();
    if files.is_empty() {
        return Err(Failure::Refused(format!("{}: this folder is empty. Check the path.", path.display())));
    }
    Ok(files)
}

pub fn tell_guesses(guesses: &[Guess]) {
    guess_lines(guesses).iter().for_each(|line| output::tell("guess", line));
}

/// Each guess once, however many files it was made of.
pub fn guess_lines(guesses: &[Guess]) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, guess) in guesses.iter().enumerate() {
        let is_alike = |other: &&Guess| other.text == guess.text;
        if guesses[..at].iter().any(|earlier| is_alike(&earlier)) {
            continue;
        }
        let files = match guesses.iter().filter(is_alike).count() - 1 {
            0 => guess.file.clone(),
            others => format!("{} and {others} more", guess.file),
        };
        lines.push(format!("{files}: {}{}", guess.text, input::answers(&guess.choices)));
    }
    lines
}
