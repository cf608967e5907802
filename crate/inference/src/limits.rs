//! Sizes past which a model is refused, before the memory is asked for.

use crate::error::{ModelError, shape_text};

/// Bytes in a model file, and in all its weights together once they are widened to 32 bits.
pub const MODEL_BYTES: usize = 1 << 30;
/// Operators in a graph, counting those of nested graphs.
pub const OPERATORS: usize = 50_000;
/// Names, attributes and other records in a model file.
pub const RECORDS: usize = 1_000_000;
/// Graphs within graphs.
pub const NESTING: usize = 16;
/// Axes of one tensor.
pub const AXES: usize = 12;
/// Values in one tensor, stored or computed.
pub const TENSOR_VALUES: usize = 1 << 27;
/// Bytes of computed tensors that are alive at one time.
pub const WORKING_BYTES: usize = 1 << 31;
/// Images in a batch whose size the model fixes.
pub const BATCH: usize = 256;

/// The number of values in a tensor of these sizes, if it is within the limits. `what` names the tensor.
pub(crate) fn count_values(sizes: &[i64], what: impl Fn() -> String) -> Result<usize, ModelError> {
    if sizes.len() > AXES {
        return Err(ModelError::TooLarge { what: what(), limit: format!("{AXES} axes") });
    }
    // An empty axis does not excuse the others: strides are still their product.
    let span = sizes.iter().fold(1u64, |span, &size| span.saturating_mul(size.max(1) as u64));
    if span > TENSOR_VALUES as u64 {
        let what = format!("{} ({})", what(), shape_text(sizes));
        return Err(ModelError::TooLarge { what, limit: format!("{TENSOR_VALUES} values") });
    }
    Ok(if sizes.contains(&0) { 0 } else { span as usize })
}
