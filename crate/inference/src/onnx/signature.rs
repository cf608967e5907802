//! What a graph takes and what it gives.

use std::collections::HashSet;

use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::dimension;
use tract_onnx::pb::{GraphProto, ValueInfoProto, type_proto};
use tract_onnx::prelude::DatumType;

use super::origins::{Origin, Origins};
use crate::description::{InputElement, InputLayout, ModelInput, ModelOutput};
use crate::error::{ModelError, shape_text};
use crate::limits;

/// The image input as the file states it. A size of `None` is left open.
pub(crate) struct Signature {
    name: String,
    /// The type that the graph takes once it is widened.
    pub element: DatumType,
    batch: Batch,
    image: [Option<usize>; 3],
}

#[derive(Clone, Copy, PartialEq)]
enum Batch {
    NoAxis,
    Open,
    Fixed(usize),
}

impl Signature {
    pub(super) fn read(graph: &GraphProto) -> Result<Self, ModelError> {
        let refuse = |cause| Err(ModelError::NotAClassifier { cause });
        let stored: HashSet<_> = graph.initializer.iter().map(|tensor| &tensor.name).collect();
        let inputs: Vec<_> = graph.input.iter().filter(|input| !stored.contains(&input.name)).collect();
        let &[input] = &inputs[..] else {
            let names: Vec<_> = inputs.iter().take(8).map(|input| format!(" \"{}\"", input.name)).collect();
            return refuse(format!("the model takes {} inputs{}", inputs.len(), names.join(",")));
        };
        let element = match tensor_type(input).map(|tensor| DataType::try_from(tensor.elem_type)) {
            Some(Ok(DataType::Float | DataType::Float16 | DataType::Bfloat16)) => DatumType::F32,
            Some(Ok(DataType::Double)) => DatumType::F64,
            Some(Ok(DataType::Uint8)) => DatumType::U8,
            _ => return refuse(format!("the input \"{}\" is neither floating point nor uint8", input.name)),
        };
        let sizes = stated_sizes(input).unwrap_or(vec![None; 4]);
        let least: Vec<_> = sizes.iter().map(|size| size.unwrap_or(1)).collect();
        limits::count_values(&least, || "the model's input".into())?;
        let sizes: Vec<_> = sizes.iter().map(|size| size.map(|size| size as usize)).collect();
        let (batch, image) = match sizes[..] {
            [batch, a, b, c] => (batch.map_or(Batch::Open, Batch::Fixed), [a, b, c]),
            // An open first axis before two long ones counts grey images.
            [None, Some(height), Some(width)] if width > 4 => {
                (Batch::NoAxis, [Some(1), Some(height), Some(width)])
            }
            [a, b, c] => (Batch::NoAxis, [a, b, c]),
            _ => {
                return refuse(format!(
                    "the input \"{}\" has {} axes, not an image's",
                    input.name,
                    sizes.len()
                ));
            }
        };
        let signature = Self { name: input.name.clone(), element, batch, image };
        if signature.batch() > limits::BATCH {
            return Err(ModelError::TooLarge {
                what: "the fixed batch".into(),
                limit: limits::BATCH.to_string(),
            });
        }
        Ok(signature)
    }

    /// How many images the file says go through at once.
    pub fn batch(&self) -> usize {
        if let Batch::Fixed(size) = self.batch { size } else { 1 }
    }

    /// The shape of the input tensor for `batch` images of `shape`, if the model takes those.
    pub fn tensor_shape(&self, batch: usize, shape: [usize; 3]) -> Result<Vec<usize>, ModelError> {
        if self.image.iter().zip(shape).any(|(stated, size)| size == 0 || stated.is_some_and(|s| s != size)) {
            let stated = self.image.map(|size| size.map_or("any".into(), |size| size.to_string()));
            return Err(ModelError::WrongShape { expected: shape_text(&stated), found: shape_text(&shape) });
        }
        let whole: Vec<_> = (self.batch != Batch::NoAxis).then_some(batch).into_iter().chain(shape).collect();
        let sizes: Vec<_> = whole.iter().map(|&size| i64::try_from(size).unwrap_or(i64::MAX)).collect();
        limits::count_values(&sizes, || "the model's input".into())?;
        Ok(whole)
    }

    pub(super) fn describe(&self) -> ModelInput {
        let [a, b, c] = self.image.map(|size| size.map(|size| size as u32));
        let (layout, channels, height, width) = match (a, b, c) {
            (Some(1..=4), ..) | (None, Some(_), Some(5..)) => (Some(InputLayout::Nchw), a, b, c),
            (.., Some(1..=4)) | (Some(_), Some(_), None) => (Some(InputLayout::Nhwc), c, a, b),
            _ => (None, None, None, None),
        };
        let element = if self.element == DatumType::U8 { InputElement::Uint8 } else { InputElement::Float };
        ModelInput { name: self.name.clone(), layout, channels, height, width, element }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let batch = self.batch();
        let warning = format!(
            "The model was exported for batches of exactly {batch} images, which can make a run {batch} times \
             slower. An export with a dynamic batch avoids that."
        );
        (batch > 1).then_some(warning).into_iter().collect()
    }
}

fn tensor_type(value: &ValueInfoProto) -> Option<&type_proto::Tensor> {
    let type_proto::Value::TensorType(tensor) = value.r#type.as_ref()?.value.as_ref()?;
    Some(tensor)
}

/// Exporters write an open size as a name, as nothing, as 0 or as -1.
fn stated_sizes(value: &ValueInfoProto) -> Option<Vec<Option<i64>>> {
    let sizes = tensor_type(value)?.shape.as_ref()?.dim.iter().map(|axis| match axis.value {
        Some(dimension::Value::DimValue(size)) if size > 0 => Some(size),
        _ => None,
    });
    Some(sizes.collect())
}

pub(super) fn outputs(graph: &GraphProto, origins: &Origins) -> Result<Vec<ModelOutput>, ModelError> {
    if graph.output.is_empty() {
        return Err(ModelError::NotAClassifier { cause: "the model has no output".into() });
    }
    let describe = |output: &ValueInfoProto| ModelOutput {
        name: output.name.clone(),
        length: stated_sizes(output).and_then(|sizes| length(&sizes)),
        ends_in: match origins.of(&output.name) {
            Origin::Activation(activation) => Some(activation),
            _ => None,
        },
    };
    Ok(graph.output.iter().map(describe).collect())
}

/// A lone axis may count images or classes, so only a longer shape tells the length.
fn length(sizes: &[Option<i64>]) -> Option<u32> {
    let per_image = sizes.get(1..).filter(|rest| !rest.is_empty())?;
    per_image.iter().try_fold(1u32, |length, &size| length.checked_mul(size?.try_into().ok()?))
}
