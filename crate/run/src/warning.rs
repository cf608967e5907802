//! What a run warns of, and its words. None names a file, so all may go into a report.

use cxr_imaging::Activation;
use cxr_inference::SelfCheck;

/// Something about a run that should be known before its result is trusted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RunWarning {
    /// The check on loading did not end in agreement.
    #[error("{0}")]
    SelfCheck(SelfCheck),
    /// The scores are cosine similarities.
    #[error(
        "Zero-shot scores are not calibrated. Trust their ranking (AUROC, average precision) before any \
         threshold."
    )]
    ZeroShot,
    /// This activation is applied to what the graph's own has made.
    #[error(
        "The model already gives probabilities, and a {0} is applied to them again. Set the \
         activation to none."
    )]
    SecondActivation(Activation),
    /// The graph remaps its probabilities.
    #[error(
        "The model remaps its scores after its own sigmoid or softmax, as torchxrayvision does to put each \
         operating point at 0.5. They are not probabilities, and their calibration means nothing."
    )]
    Remapped,
    /// All images got nearly the same scores.
    #[error(
        "The model gave nearly the same scores to all {images} images. That usually means that the \
         preprocessing is not the one it was trained with: check the scaling, mean and SD with its author."
    )]
    NearConstant { images: usize },
    /// An activation is applied to outputs that all lie between 0 and 1.
    #[error(
        "Every output of the model lies between 0 and 1 before the activation. If they are already \
         probabilities, set the activation to none."
    )]
    AlreadyFractions,
    /// Scores came from a partial run that holds no hashes of its files.
    #[error(
        "{images} of the images were scored in an older partial run, which cannot be checked against the \
         whole of each file. To be sure, start the run again."
    )]
    Unverified { images: usize },
    /// Some of the scored images share a warning, which their records hold as text.
    #[error("{images} of {scored} images: {text}")]
    Images { text: String, images: usize, scored: usize },
}
