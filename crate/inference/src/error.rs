//! Why a model cannot be read or run.

use tract_onnx::prelude::TractError;

use crate::description::UnsupportedOperator;

/// Why a model cannot be read or run. The text gives the cause and the fix; the caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The bytes are some other kind of file.
    #[error("this is {kind}, not an ONNX model. {advice}")]
    OtherFormat {
        /// What the file looks like.
        kind: &'static str,
        /// How to get an ONNX file instead.
        advice: &'static str,
    },
    /// The file is cut short, corrupt or contradicts itself.
    #[error("this is not a readable ONNX model: {cause}. Copy or export the file again.")]
    Damaged {
        /// What is wrong.
        cause: String,
    },
    /// Something is past one of the [`limits`](crate::limits).
    #[error("{what} is past the limit of {limit}. Use a smaller model or a smaller image size.")]
    TooLarge {
        /// What is too large.
        what: String,
        /// The limit, with its unit.
        limit: String,
    },
    /// The graph uses operators that cannot be run.
    #[error("the model uses operators that cannot be run here.{}", list(.0))]
    Unsupported(Vec<UnsupportedOperator>),
    /// The weights are stored in a form that cannot be computed with.
    #[error("the model stores weights as {name}, which cannot be run here. Export it in float32.")]
    NumberType {
        /// The form, such as `int4`.
        name: String,
    },
    /// The model does not take exactly one image, or gives no numbers.
    #[error("{cause}. Export a model that takes one image tensor and returns class scores.")]
    NotAClassifier {
        /// How its inputs or outputs differ.
        cause: String,
    },
    /// Weight files that the model names were not supplied.
    #[error("the model keeps its weights in {}. Add that beside the model.", .0.join(" and "))]
    MissingWeights(Vec<String>),
    /// A weight file cannot be the one that the model means.
    #[error("the weight file \"{file}\" {cause}. Export the model again, with its weights beside it.")]
    BadWeights {
        /// The name that the model gives.
        file: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The recipe makes a tensor that the model does not take.
    #[error(
        "the model takes a tensor of {expected}, but the preprocessing makes {found}. \
         Change the size, channels or layout of the preprocessing."
    )]
    WrongShape {
        /// The model's shape.
        expected: String,
        /// The shape offered.
        found: String,
    },
    /// A model that takes grey levels was given scaled values.
    #[error(
        "the model takes whole grey levels from 0 to 255 and scales them itself, but the preprocessing \
         gives other values. Turn off its scaling, mean and SD."
    )]
    NotGreyLevels,
    /// A step of the graph cannot be computed.
    #[error(
        "{step} cannot be computed for an input of {shape}. Check that this is the image size that the \
         model was made for; if it is, export the model again with a fixed input size and opset 17."
    )]
    Step {
        /// The step, or "the model" where it is not known.
        step: String,
        /// The shape of the input.
        shape: String,
    },
    /// A step that gets as many values as pass some test was exported for another number of them.
    #[error(
        "{step} cannot be computed for this image. It works on the values that a mask selects, and the export \
         fits only as many as the example image gave. Export the model with PyTorch's dynamo exporter, or \
         replace the masked assignment with torch.where."
    )]
    Selection {
        /// The step.
        step: String,
    },
}

impl ModelError {
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged { cause: cause.into() }
    }

    pub(crate) fn bad_output(name: &str, fault: &str) -> Self {
        Self::NotAClassifier { cause: format!("the output \"{name}\" {fault}") }
    }

    pub(crate) fn too_many_bytes(what: &str, limit: usize) -> Self {
        Self::TooLarge { what: what.into(), limit: format!("{} MiB", limit >> 20) }
    }
}

/// The step at which an error arose, attached to tract's error as context.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Step(pub String);

/// Replaces tract's account of an error with ours.
pub(crate) fn explain(error: TractError, shape: [usize; 3]) -> ModelError {
    error.downcast_ref::<ModelError>().cloned().unwrap_or_else(|| ModelError::Step {
        step: error.downcast_ref::<Step>().map_or("the model".into(), Step::to_string),
        shape: shape_text(&shape),
    })
}

pub(crate) fn shape_text(sizes: &[impl ToString]) -> String {
    sizes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" x ")
}

fn list(operators: &[UnsupportedOperator]) -> String {
    operators.iter().map(|entry| format!(" {}: {}", entry.operator, entry.advice)).collect()
}
