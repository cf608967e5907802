//! What a run will do with a model's outputs, and what was guessed.

use cxr_imaging::{Activation, NotedRecipe, Recipe};
use cxr_inference::{FinalActivation, Model, ModelInfo, ModelOutput, SelfCheck};
use serde::Serialize;
use ts_rs::TS;

use crate::zero_shot::{DEFAULT_TEMPERATURE, Embeddings};
use crate::{RunError, RunWarning, limits};

/// Every choice in a run, settled.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct RunPlan {
    /// The recipe as it is followed for this model, with the guesses filled in.
    pub recipe: Recipe,
    /// The activation, as in the recipe.
    pub activation: Activation,
    /// Whether the activation or the graph makes the classes mutually exclusive.
    pub exclusive: bool,
    /// Whether the graph remaps its own probabilities, so that its outputs are only scores.
    pub remapped: bool,
    /// Whether the classes have only numbers for names.
    pub unnamed: bool,
    /// The model's output tensors, any of which the recipe may name.
    pub outputs: Vec<ModelOutput>,
    /// What was guessed or taken from the model. Show these.
    pub guesses: Vec<String>,
    /// What is probably wrong.
    pub warnings: Vec<String>,
    /// The steps from file to score, for a report.
    pub description: Vec<String>,
}

impl RunPlan {
    /// The name of each output, in order. It is blank for one that is passed over.
    pub fn classes(&self) -> &[String] {
        &self.recipe.output.classes
    }

    /// The outputs that have a name, each with its place.
    pub(crate) fn named(&self) -> impl Iterator<Item = (usize, &String)> {
        self.classes().iter().enumerate().filter(|(_, name)| !name.trim().is_empty())
    }
}

/// All that a runner holds whatever its recipe.
pub(crate) struct Loaded {
    pub name: String,
    pub info: ModelInfo,
    pub model: Model,
    pub check: Option<SelfCheck>,
    pub embeddings: Option<Embeddings>,
}

impl Loaded {
    /// Settles the plan and says which output it reads.
    pub fn plan(&self, fitted: NotedRecipe) -> Result<(RunPlan, usize), RunError> {
        self.settle(fitted).map_err(|cause| RunError::file(&self.name, cause))
    }

    fn settle(&self, fitted: NotedRecipe) -> Result<(RunPlan, usize), String> {
        let (outputs, embeddings) = (self.model.outputs(), self.embeddings.as_ref());
        let NotedRecipe { mut recipe, notes: mut guesses } = fitted;
        let mut doubts = Vec::new();
        let mut description = vec![recipe.describe()];
        let wanted = &mut recipe.output;

        let chosen = choose_output(wanted.tensor.as_deref(), outputs, embeddings)?;
        let output = &outputs[chosen];
        if outputs.len() > 1 && wanted.tensor.is_none() {
            guesses.push(format!(
                "Of the model's {} output tensors, \"{}\" is read.",
                outputs.len(),
                output.name
            ));
        }
        wanted.tensor = Some(output.name.clone());
        let remaps = embeddings.is_none() && self.model.remapped(chosen).is_some();
        let fallback = wanted.fallback.take();

        let (count, guess) = if let Some(embeddings) = embeddings {
            if wanted.temperature.is_none() {
                guesses.push(format!(
                    "No temperature was given, so {DEFAULT_TEMPERATURE} is used. It changes the probabilities, and \
                     under a sigmoid not their order."
                ));
            }
            description.push(embeddings.describe(*wanted.temperature.get_or_insert(DEFAULT_TEMPERATURE)));
            doubts.push(RunWarning::ZeroShot);
            if wanted.classes.is_empty() {
                wanted.classes = embeddings.classes();
            }
            embeddings.check_order(&wanted.classes)?;
            (embeddings.classes().len(), (Activation::Sigmoid, "each zero-shot class stands alone"))
        } else {
            wanted.temperature = None;
            (length(output), guess_activation(output, remaps, fallback))
        };
        if count > limits::CLASSES || count == 0 {
            return Err(format!(
                "its output \"{}\" has {count} values, and a classifier has from 1 to {}. Choose another output \
                 tensor, or export the model with its classifier.",
                output.name,
                limits::CLASSES
            ));
        }

        let activation = *wanted.activation.get_or_insert_with(|| {
            guesses.push(format!("The activation is taken to be {}, because {}.", guess.0, guess.1));
            guess.0
        });
        if activation == Activation::Softmax && count == 1 {
            return Err("it has one output, and the softmax of one value is always 1. Choose sigmoid.".into());
        }
        let ends_in = output.ends_in.filter(|_| embeddings.is_none());
        if activation != Activation::None
            && (remaps || matches!(ends_in, Some(FinalActivation::Softmax | FinalActivation::Sigmoid)))
        {
            doubts.push(RunWarning::SecondActivation(activation));
        }
        description.push(describe_activation(activation, count));
        let remapped = remaps && activation == Activation::None;
        doubts.extend(remapped.then_some(RunWarning::Remapped));
        description.extend(self.check.as_ref().map(SelfCheck::to_string));
        doubts.extend(
            self.check.filter(|check| !matches!(check, SelfCheck::Agreed { .. })).map(RunWarning::SelfCheck),
        );
        let warnings =
            self.info.warnings.iter().cloned().chain(doubts.iter().map(RunWarning::to_string)).collect();

        let unnamed = wanted.classes.is_empty() && count > 2;
        if wanted.classes.is_empty() {
            let (classes, guess) = guess_classes(count);
            wanted.classes = classes;
            guesses.push(guess);
        }
        if wanted.classes.len() != count {
            return Err(format!(
                "it gives {count} scores, but {} classes are named. Name every output, in the model's order.",
                wanted.classes.len()
            ));
        }
        let blank = wanted.classes.iter().filter(|class| class.trim().is_empty()).count();
        if blank > 0 {
            guesses.push(format!("Outputs without a name are passed over: {blank} of {count}."));
        }
        if wanted.classes.iter().any(|class| class.eq_ignore_ascii_case("id")) {
            return Err(
                "an output is named \"id\", like the column of image ids. Give it another name.".into()
            );
        }

        let exclusive = activation == Activation::Softmax
            || (activation == Activation::None && ends_in == Some(FinalActivation::Softmax));
        let outputs = outputs.to_vec();
        let plan = RunPlan {
            recipe,
            activation,
            exclusive,
            remapped,
            unnamed,
            outputs,
            guesses,
            warnings,
            description,
        };
        Ok((plan, chosen))
    }
}

fn length(output: &ModelOutput) -> usize {
    output.length.unwrap_or(0) as usize
}

/// The named output; else the one most like class scores, or like an embedding of the right length.
fn choose_output(
    named: Option<&str>,
    outputs: &[ModelOutput],
    embeddings: Option<&Embeddings>,
) -> Result<usize, String> {
    let listed = || {
        let entries: Vec<_> =
            outputs.iter().map(|output| format!("\"{}\" ({} values)", output.name, length(output))).collect();
        entries.join(", ")
    };
    let mut candidates: Vec<_> = outputs.iter().enumerate().collect();
    if let Some(named) = named {
        candidates.retain(|(_, output)| output.name == named);
        if candidates.is_empty() {
            return Err(format!("it has no output tensor \"{named}\". Choose from {}.", listed()));
        }
    }
    let mut words = ["logit", "prob", "score", "pred"].as_slice();
    if let Some(embeddings) = embeddings {
        words = &["embed"];
        candidates.retain(|(_, output)| length(output) == embeddings.width());
        if candidates.is_empty() {
            return Err(format!(
                "the class embeddings have {} values each, but the model gives {}. Use the embeddings that were \
                 made for this encoder.",
                embeddings.width(),
                listed()
            ));
        }
    }
    let unlikeliness = |output: &ModelOutput| {
        let name = output.name.to_lowercase();
        let word = words.iter().position(|word| name.contains(word));
        // A single value beside longer outputs is usually the index of the winning class.
        (
            length(output) == 1 && word != Some(0) && output.ends_in.is_none(),
            word.unwrap_or(words.len()),
            length(output),
        )
    };
    let best = candidates.into_iter().min_by_key(|(_, output)| unlikeliness(output));
    best.map(|(at, _)| at).ok_or_else(|| "it has no output. Export it again.".into())
}

fn guess_activation(
    output: &ModelOutput,
    remaps: bool,
    fallback: Option<Activation>,
) -> (Activation, &'static str) {
    match (output.ends_in, length(output)) {
        (Some(FinalActivation::Softmax), _) => (Activation::None, "the model ends in a softmax of its own"),
        (Some(FinalActivation::Sigmoid), _) => (Activation::None, "the model ends in a sigmoid of its own"),
        (Some(FinalActivation::LogSoftmax), _) => (Activation::Softmax, "the model ends in a log-softmax"),
        _ if remaps => (Activation::None, "the model remaps the result of a sigmoid or softmax of its own"),
        _ if let Some(usual) = fallback => {
            (usual, "the pipeline of transformers takes that for this config.json")
        }
        (None, 1) => (Activation::Sigmoid, "the model has one output"),
        (None, 2 | 3) => (Activation::Softmax, "two or three outputs usually exclude each other"),
        (None, _) => (Activation::Sigmoid, "four or more outputs are usually separate findings"),
    }
}

fn guess_classes(count: usize) -> (Vec<String>, String) {
    match count {
        1 => (vec!["positive".into()], "The one output has no name, and is taken to mean positive.".into()),
        2 => (
            vec!["negative".into(), "positive".into()],
            "The two outputs have no names, and are taken to be negative, positive.".into(),
        ),
        _ => (
            (1..=count).map(|place| format!("output_{place}")).collect(),
            format!(
                "The outputs have no names, so they are called output_1 to output_{count}. Name them to match the truth table."
            ),
        ),
    }
}

fn describe_activation(activation: Activation, count: usize) -> String {
    match activation {
        Activation::Softmax => format!("A softmax over the {count} outputs gave the probabilities."),
        Activation::Sigmoid => "A sigmoid turned each output into a probability.".into(),
        Activation::None => "The model's outputs were used as they are.".into(),
    }
}
