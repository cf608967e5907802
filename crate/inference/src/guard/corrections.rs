//! Where tract 0.23.10 departs from the ONNX standard. The `standard` test finds most of these, and the
//! others have a model in `tests/fixtures/models`.

use tract_onnx::pb::NodeProto;
use tract_onnx::tract_core::ops::element_wise::{ElementWiseMiniOp, ElementWiseOp};
use tract_onnx::tract_core::ops::math::{self, Ln};
use tract_onnx::tract_core::ops::nn::{Sigmoid, Softmax, SoftmaxKind};
use tract_onnx::tract_hir::internal::*;
use tract_onnx::tract_hir::ops::array::{ConstantOfShape, Squeeze};
use tract_onnx::tract_hir::ops::binary;

/// The operator for a step whose default tract has wrong: [`FlooredMod`]; its `ConstantOfShape` fills with 64-bit
/// zeros; and before opset 13 its `Squeeze` insists on axes.
pub(crate) fn with_default(node: &NodeProto) -> Option<Box<dyn InferenceOp>> {
    if node.op_type == "Mod" && node.attribute.iter().all(|fmod| fmod.i == 0) {
        return Some(expand(FlooredMod));
    }
    if !node.attribute.is_empty() || node.input.len() != 1 {
        return None;
    }
    match &*node.op_type {
        "ConstantOfShape" => Some(expand(ConstantOfShape::new(rctensor0(0f32)))),
        "Squeeze" => Some(expand(Squeeze::new(None))),
        _ => None,
    }
}

/// The remainder with the divisor's sign. tract gives it the dividend's for sizes, as in `-width % window`.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
struct FlooredMod;

impl Expansion for FlooredMod {
    fn name(&self) -> StaticName {
        "FlooredMod".into()
    }

    fn rules<'r, 'p: 'r, 's: 'r>(
        &'s self,
        solver: &mut Solver<'r>,
        inputs: &'p [TensorProxy],
        outputs: &'p [TensorProxy],
    ) -> InferenceResult {
        binary::rules(solver, inputs, outputs, |a, b| a.common_super_type(b).context("unlike types"))
    }

    fn wire(&self, name: &str, graph: &mut TypedModel, inputs: &[OutletId]) -> TractResult<TVec<OutletId>> {
        let (a, b) = (graph.outlet_fact(inputs[0])?.datum_type, graph.outlet_fact(inputs[1])?.datum_type);
        let element = a.common_super_type(b).filter(|element| !element.is_float()).context("not integers")?;
        let wires = binary::wire_rank_broadcast(name, graph, inputs)?;
        let wires = binary::wire_cast(name, graph, &wires, DatumType::I64)?;
        let mut value = wires[0];
        for (at, operator) in [math::rem(), math::add(), math::rem()].into_iter().enumerate() {
            value = graph.wire_node(format!("{name}.{at}"), operator, &[value, wires[1]])?[0];
        }
        graph.wire_node(name, tract_onnx::tract_core::ops::cast::cast(element), &[value])
    }
}

/// tract's `Squeeze` takes its axes to be in ascending order.
pub(crate) fn sorted_squeeze(axes: &[i64], rank: i64) -> Box<dyn InferenceOp> {
    let mut axes: Vec<_> = axes.iter().map(|axis| axis.rem_euclid(rank) as isize).collect();
    axes.sort_unstable();
    expand(Squeeze::new(Some(axes)))
}

/// Mends the activations that give class scores, where tract would tie scores or make them infinite.
pub(crate) fn mend_activations(graph: &mut TypedModel) -> TractResult<()> {
    for id in graph.eval_order()? {
        let node = graph.node(id);
        let Some(ElementWiseOp(function, _)) = node.op_as() else { continue };
        let (before, fact) = (graph.node(node.inputs[0].node), &node.outputs[0].fact);
        if function.is::<Sigmoid>() && fact.rank() <= 2 && fact.datum_type == DatumType::F32 {
            let exact = ElementWiseOp(Box::new(ExactSigmoid), None);
            TypedModelPatch::replace_single_op(graph, node, &node.inputs, exact)?.apply(graph)?;
        } else if function.is::<Ln>()
            && let Some(softmax @ Softmax { kind: SoftmaxKind::Softmax, quant_output_dt: None, .. }) =
                before.op_as()
        {
            // `LogSoftmax` is spelled as the logarithm of a softmax, which is infinite once logits lie 100 apart.
            let joined = Softmax { kind: SoftmaxKind::LogSoftmax, ..softmax.clone() };
            TypedModelPatch::replace_single_op(graph, node, &before.inputs, joined)?.apply(graph)?;
        }
    }
    Ok(())
}

/// tract's sigmoid is a fit that gives one value for all logits below -14.5, and is not monotonic near there.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ExactSigmoid;

impl ElementWiseMiniOp for ExactSigmoid {
    fn name(&self) -> String {
        "ExactSigmoid".into()
    }

    fn eval_in_place(&self, tensor: &mut Tensor, _: Option<DatumType>) -> TractResult<()> {
        for x in tensor.try_as_plain_ram_mut()?.as_slice_mut::<f32>()? {
            *x = (1.0 + (-f64::from(*x)).exp()).recip() as f32;
        }
        Ok(())
    }
}

/// Our own `QuantizeLinear` for these inputs, if they have one scale for all values.
pub(crate) fn quantiser(inputs: &[InferenceFact]) -> Option<ElementWiseOp> {
    let single = |input: &InferenceFact| input.value.concretize().filter(|value| value.len() == 1);
    let scale = single(inputs.get(1)?)?.cast_to_scalar::<f32>().ok()?.to_bits();
    let zero = inputs.get(2).map_or(Some(rctensor0(0u8)), single)?;
    let quantise = Quantise { scale, zero: zero.cast_to_scalar().ok()?, element: zero.datum_type() };
    let is_usual = matches!(quantise.element, DatumType::U8 | DatumType::I8);
    (is_usual && inputs[0].datum_type.concretize()? == DatumType::F32)
        .then(|| ElementWiseOp(Box::new(quantise), None))
}

/// tract multiplies by the scale's reciprocal, which tips some values to the next level, and wraps huge ones around.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Quantise {
    /// The bits of the scale.
    scale: u32,
    zero: i32,
    element: DatumType,
}

impl ElementWiseMiniOp for Quantise {
    fn name(&self) -> String {
        "Quantise".into()
    }

    fn output_type(&self, _: DatumType) -> Option<DatumType> {
        Some(self.element)
    }

    fn eval_out_of_place(&self, tensor: &Tensor, _: Option<DatumType>) -> TractResult<Tensor> {
        /// Adding this rounds to a whole number, ties to even, and leaves it in the lowest bits.
        const ROUNDER: f32 = 12_582_912.0;
        let (scale, zero) = (f32::from_bits(self.scale), self.zero);
        let low = (if self.element == DatumType::U8 { 0 } else { -128 } - zero) as f32;
        let level = |x: &f32| {
            (((x / scale).clamp(low, low + 255.0) + ROUNDER).to_bits() as u8).wrapping_add(zero as u8)
        };
        let mut levels = Tensor::zero_dt(self.element, tensor.shape())?;
        let values = tensor.try_as_plain_ram()?.as_slice::<f32>()?;
        levels.as_bytes_mut().iter_mut().zip(values).for_each(|(byte, x)| *byte = level(x));
        Ok(levels)
    }
}
