//! Where tract 0.23.10 departs from the ONNX standard. The `standard` test finds most of these, and the
//! others have a model in `tests/fixtures/models`.

use tract_onnx::pb::NodeProto;
use tract_onnx::tract_core::ops::element_wise::ElementWiseOp;
use tract_onnx::tract_core::ops::math::{self, Ln};
use tract_onnx::tract_core::ops::nn::{Softmax, SoftmaxKind};
use tract_onnx::tract_hir::internal::*;
use tract_onnx::tract_hir::ops::array::{ConstantOfShape, Squeeze};
use tract_onnx::tract_hir::ops::binary;

/// Whether tract would accept a step and give other numbers than the standard. Classifiers hardly use these.
pub(crate) fn is_miscomputed(node: &NodeProto) -> bool {
    let attribute = |name: &str| node.attribute.iter().find(|attribute| attribute.name == name);
    match &*node.op_type {
        "BitShift" | "GlobalLpPool" | "OneHot" => true,
        "GRU" | "LSTM" | "RNN" => attribute("direction").is_some_and(|direction| direction.s == b"reverse"),
        "MeanVarianceNormalization" => attribute("epsilon").is_some(),
        "SpaceToDepth" => attribute("mode").is_some_and(|mode| mode.s != b"DCR"),
        _ => false,
    }
}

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

/// tract spells `LogSoftmax` as the logarithm of a softmax, which is infinite once two logits lie 100 apart.
pub(crate) fn join_log_softmax(graph: &mut TypedModel) -> TractResult<()> {
    for id in graph.eval_order()? {
        let node = graph.node(id);
        if !node.op_as::<ElementWiseOp>().is_some_and(|op| op.0.is::<Ln>()) {
            continue;
        }
        let before = graph.node(node.inputs[0].node);
        if let Some(softmax @ Softmax { kind: SoftmaxKind::Softmax, quant_output_dt: None, .. }) =
            before.op_as()
        {
            let joined = Softmax { kind: SoftmaxKind::LogSoftmax, ..softmax.clone() };
            TypedModelPatch::replace_single_op(graph, node, &before.inputs, joined)?.apply(graph)?;
        }
    }
    Ok(())
}
