//! Why a run cannot start or go on.

use std::fmt::Display;

use cxr_imaging::{ImageError, RecipeError};

/// Why a run cannot start or go on. The text gives the cause and the fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RunError {
    /// A model, archive, table or partial run cannot be used.
    #[error("{file}: {cause}")]
    File {
        /// Its name, as the user knows it.
        file: String,
        /// What is wrong and what to do.
        cause: String,
    },
    /// A table cannot be read. The text names the file and the place.
    #[error("{0}")]
    Table(String),
    /// The recipe cannot be followed.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    /// One image gives no tensor.
    #[error(transparent)]
    Image(#[from] ImageError),
    /// The model fails on one image.
    #[error("The model gave no scores for this image: {0}")]
    Inference(String),
    /// A class was asked for that the model does not score.
    #[error("The model has no output named \"{0}\". Give one of its outputs that name.")]
    UnknownClass(String),
}

impl RunError {
    pub(crate) fn file(file: &str, cause: impl Display) -> Self {
        Self::File { file: file.to_owned(), cause: cause.to_string() }
    }
}
