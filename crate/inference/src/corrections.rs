//! Where tract 0.23.10 departs from the ONNX standard. Each has a model in `tests/fixtures/models`.

use tract_onnx::pb::NodeProto;
use tract_onnx::tract_core::ops::binary::TypedBinOp;
use tract_onnx::tract_core::ops::cnn::Conv;
use tract_onnx::tract_core::ops::math::{self, Div, Sub};
use tract_onnx::tract_hir::internal::*;
use tract_onnx::tract_hir::ops::array::{ConstantOfShape, Squeeze};

/// The operator for a step whose default tract has wrong: its `ConstantOfShape` fills with 64-bit
/// zeros, and before opset 13 its `Squeeze` insists on axes.
pub(crate) fn with_default(node: &NodeProto) -> Option<Box<dyn InferenceOp>> {
    if !node.attribute.is_empty() || node.input.len() != 1 {
        return None;
    }
    match &*node.op_type {
        "ConstantOfShape" => Some(expand(ConstantOfShape::new(rctensor0(0f32)))),
        "Squeeze" => Some(expand(Squeeze::new(None))),
        _ => None,
    }
}

/// tract's `Squeeze` takes its axes to be in ascending order.
pub(crate) fn sorted_squeeze(axes: &[i64], rank: i64) -> Box<dyn InferenceOp> {
    let mut axes: Vec<_> = axes.iter().map(|axis| axis.rem_euclid(rank) as isize).collect();
    axes.sort_unstable();
    expand(Squeeze::new(Some(axes)))
}

/// When `c` has one value per channel, tract's optimiser folds `c - conv(x)` into the convolution
/// without negating its weights, and `c / conv(x)` by dividing `c` by each weight.
///
/// This respells them as `c + (-y)` and `c * (1 / y)`. The optimiser may yet bring a convolution
/// next to them, so it is done wherever one comes earlier.
pub(crate) fn respell(graph: &mut TypedModel) -> TractResult<()> {
    let mut follows_convolution = vec![false; graph.nodes().len()];
    let mut patches = Vec::new();
    for id in graph.eval_order()? {
        let node = graph.node(id);
        follows_convolution[id] =
            node.op_is::<Conv>() || node.inputs.iter().any(|i| follows_convolution[i.node]);
        let (inverse, operator) = match node.op_as() {
            Some(TypedBinOp(op, _)) if op.is::<Sub>() => (math::neg(), math::add()),
            Some(TypedBinOp(op, _)) if op.is::<Div>() => (math::recip(), math::mul()),
            _ => continue,
        };
        let facts = graph.node_input_facts(id)?;
        let is_per_channel = facts[0].shape.iter().filter(|size| !size.is_one()).count() <= 1;
        if is_per_channel && facts[1].datum_type.is_float() && follows_convolution[node.inputs[1].node] {
            patches.push((id, inverse, operator));
        }
    }
    for (id, inverse, operator) in patches {
        let (node, mut patch) = (graph.node(id), TypedModelPatch::default());
        let inputs = patch.taps(graph, &node.inputs)?;
        let inverted = patch.wire_node(format!("{}.inverse", node.name), inverse, &inputs[1..])?[0];
        let result = patch.wire_node(&node.name, operator, &[inputs[0], inverted])?[0];
        patch.shunt_outside(graph, id.into(), result)?;
        patch.apply(graph)?;
    }
    Ok(())
}
