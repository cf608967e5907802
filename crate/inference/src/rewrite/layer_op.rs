//! A kernel's layer as a tract operator.

use std::fmt;

use tract_onnx::tract_hir::internal::*;

use crate::kernel::{LINE, Layer, Order, RowStep, RowWork, Shape, Work};

#[derive(Clone)]
pub(super) enum LayerOp {
    /// Gives one feature map, as a tensor of batch, row, column and channel.
    Map(Arc<Layer>),
    Rows(Arc<RowStep>),
}

impl LayerOp {
    fn shape(&self) -> Vec<usize> {
        match self {
            Self::Map(layer) => {
                let Shape { height, width, channels } = layer.output();
                vec![1, height, width, channels]
            }
            Self::Rows(step) => step.shape.clone(),
        }
    }
}

impl fmt::Debug for LayerOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {:?}", self.name(), self.shape())
    }
}

impl PartialEq for LayerOp {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Map(one), Self::Map(other)) => Arc::ptr_eq(one, other),
            (Self::Rows(one), Self::Rows(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl Eq for LayerOp {}

impl Op for LayerOp {
    fn name(&self) -> StaticName {
        match self {
            Self::Map(layer) => match &layer.work {
                Work::Copy => "cxr.Copy",
                Work::Sum => "cxr.Sum",
                Work::Direct(direct) if direct.order == Order::Planes => "cxr.ImageConvolution",
                Work::Direct(_) => "cxr.Convolution",
                Work::Winograd(_) => "cxr.Winograd",
                Work::Channelwise(_) => "cxr.Channelwise",
                Work::Chain(..) => "cxr.Chain",
                Work::Grouped(_) => "cxr.Grouped",
            },
            Self::Rows(step) => match step.work {
                RowWork::Rearrange(..) => "cxr.Rearrange",
                RowWork::Product(..) => "cxr.Product",
                RowWork::LayerNorm { .. } => "cxr.LayerNorm",
                RowWork::Softmax => "cxr.Softmax",
            },
        }
        .into()
    }

    op_as_typed_op!();
}

impl EvalOp for LayerOp {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let tensors = inputs.iter().map(|input| input.try_as_plain_ram()?.as_slice::<f32>());
        let tensors: Vec<_> = tensors.collect::<TractResult<_>>()?;
        let mut output = Tensor::zero_aligned::<f32>(&self.shape(), LINE * size_of::<f32>())?;
        let mut plain = output.try_as_plain_ram_mut()?;
        match self {
            Self::Map(layer) => layer.compute(&tensors, plain.as_slice_mut()?),
            Self::Rows(step) => step.compute(&tensors, plain.as_slice_mut()?),
        }
        Ok(tvec!(output.into()))
    }
}

impl TypedOp for LayerOp {
    fn output_facts(&self, _: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(f32::fact(&*self.shape())))
    }

    as_op!();
}
