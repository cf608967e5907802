//! A kernel's layer as a tract operator.

use std::fmt;

use tract_onnx::tract_hir::internal::*;

use crate::kernel::{LINE, Layer, Order, Shape, Work};

/// Gives one feature map, as a tensor of batch, row, column and channel.
#[derive(Clone)]
pub(super) struct LayerOp(pub Arc<Layer>);

impl LayerOp {
    fn shape(&self) -> [usize; 4] {
        let Shape { height, width, channels } = self.0.output();
        [1, height, width, channels]
    }
}

impl fmt::Debug for LayerOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {:?}", self.name(), self.shape())
    }
}

impl PartialEq for LayerOp {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for LayerOp {}

impl Op for LayerOp {
    fn name(&self) -> StaticName {
        match &self.0.work {
            Work::Copy => "cxr.Copy",
            Work::Sum => "cxr.Sum",
            Work::Direct(direct) if direct.order == Order::Planes => "cxr.ImageConvolution",
            Work::Direct(_) => "cxr.Convolution",
            Work::Winograd(_) => "cxr.Winograd",
            Work::Channelwise(_) => "cxr.Channelwise",
            Work::Chain(..) => "cxr.Chain",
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
        self.0.compute(&tensors, output.try_as_plain_ram_mut()?.as_slice_mut()?);
        Ok(tvec!(output.into()))
    }
}

impl TypedOp for LayerOp {
    fn output_facts(&self, _: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(f32::fact(self.shape())))
    }

    as_op!();
}
