//! Where tract 0.23.10 departs from the ONNX standard. The `standard` test finds most of these, and the
//! others have a model in `tests/fixtures/models`.

use tract_onnx::pb::NodeProto;
use tract_onnx::tract_core::ops::element_wise::{ElementWiseMiniOp, ElementWiseOp};
use tract_onnx::tract_core::ops::math::{self, Ln};
use tract_onnx::tract_core::ops::nn::{Softmax, SoftmaxKind};
use tract_onnx::tract_hir::internal::*;
use tract_onnx::tract_hir::ops::array::{ConstantOfShape, Squeeze};
use tract_onnx::tract_hir::ops::binary;

use super::arguments::Arguments;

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

/// A batch norm whose statistics are computed, as the dynamo exporter standardises weights. tract needs them stored.
pub(super) fn batch_norm(
    name: &str,
    graph: &mut TypedModel,
    inputs: &[OutletId],
    epsilon: f32,
) -> TractResult<TVec<OutletId>> {
    let &[x, scale, shift, mean, variance] = inputs else { bail!("not five inputs") };
    let fact = graph.outlet_fact(x)?.without_value();
    let epsilon = graph.add_const(format!("{name}.epsilon"), tensor1(&[epsilon]))?;
    let spread = graph.wire_node(format!("{name}.variance"), math::add(), &[variance, epsilon])?;
    let spread = graph.wire_node(format!("{name}.spread"), math::sqrt(), &spread)?[0];
    let mut by_channel = tvec![1.to_dim(); fact.rank()];
    by_channel[1] = fact.shape[1].clone();
    let reshape = AxisOp::Reshape(0, tvec![fact.shape[1].clone()], by_channel);
    let steps = [(math::sub(), mean), (math::div(), spread), (math::mul(), scale), (math::add(), shift)];
    steps.into_iter().enumerate().try_fold(tvec![x], |value, (at, (operator, operand))| {
        let operand = graph.wire_node(format!("{name}.operand{at}"), reshape.clone(), &[operand])?;
        graph.wire_node(format!("{name}.{at}"), operator, &[value[0], operand[0]])
    })
}

/// tract's `Squeeze` takes its axes to be in ascending order.
pub(crate) fn sorted_squeeze(axes: &[i64], rank: i64) -> Box<dyn InferenceOp> {
    let mut axes: Vec<_> = axes.iter().map(|axis| axis.rem_euclid(rank) as isize).collect();
    axes.sort_unstable();
    expand(Squeeze::new(Some(axes)))
}

/// The logarithm of a softmax is infinite once two logits lie 100 apart, unless they are computed as one.
pub(crate) fn join_log_softmax(graph: &mut TypedModel) -> TractResult<()> {
    for id in graph.eval_order()? {
        let node = graph.node(id);
        if node.op_as::<ElementWiseOp>().is_some_and(|op| op.0.is::<Ln>())
            && let before = graph.node(node.inputs[0].node)
            && let Some(softmax @ Softmax { kind: SoftmaxKind::Softmax, quant_output_dt: None, .. }) =
                before.op_as()
        {
            let joined = Softmax { kind: SoftmaxKind::LogSoftmax, ..softmax.clone() };
            TypedModelPatch::replace_single_op(graph, node, &before.inputs, joined)?.apply(graph)?;
        }
    }
    Ok(())
}

/// The operator that stands for a step with these inputs, if tract's will not do. It takes only the first.
pub(super) fn replacement(arguments: &Arguments, inputs: &[InferenceFact]) -> Option<Box<dyn TypedOp>> {
    let first = inputs.first().filter(|first| first.datum_type.concretize() == Some(DatumType::F32))?;
    let rank = first.shape.rank().concretize()?;
    Some(match &*arguments.operator {
        "Sigmoid" if rank <= 2 => Box::new(ElementWiseOp(Box::new(ExactSigmoid), None)),
        "QuantizeLinear" => Box::new(ElementWiseOp(Box::new(Quantise::of(inputs)?), None)),
        // tract takes the logarithm of a softmax.
        "LogSoftmax" => {
            let axes = arguments.softmax_axes(rank)?;
            Box::new(Softmax { axes, kind: SoftmaxKind::LogSoftmax, ..Softmax::default() })
        }
        _ => return None,
    })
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

/// tract multiplies by the scale's reciprocal, which tips some values to the next level, and wraps huge ones around.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Quantise {
    /// The bits of the scale.
    scale: u32,
    zero: i32,
    element: DatumType,
}

impl Quantise {
    /// None unless one scale turns all values into bytes.
    fn of(inputs: &[InferenceFact]) -> Option<Self> {
        let single = |input: &InferenceFact| input.value.concretize().filter(|value| value.len() == 1);
        let scale = single(inputs.get(1)?)?.cast_to_scalar::<f32>().ok()?.to_bits();
        let zero = inputs.get(2).map_or(Some(rctensor0(0u8)), single)?;
        let element =
            Some(zero.datum_type()).filter(|element| matches!(element, DatumType::U8 | DatumType::I8))?;
        Some(Self { scale, zero: zero.cast_to_scalar().ok()?, element })
    }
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
