//! tract's optimiser, without those of its moves that change a graph's numbers.

use tract_onnx::tract_core::ops::Downsample;
use tract_onnx::tract_core::ops::array::MultiBroadcastTo;
use tract_onnx::tract_core::ops::binary::TypedBinOp;
use tract_onnx::tract_core::ops::cnn::Conv;
use tract_onnx::tract_core::ops::einsum::EinSum;
use tract_onnx::tract_core::ops::math::{Div, Sub};
use tract_onnx::tract_core::ops::quant::DequantizeLinearF32;
use tract_onnx::tract_core::optim::{Optimizer, OptimizerSession, TypedPass};
use tract_onnx::tract_hir::internal::*;

/// tract gives up on a few sound graphs, such as a product that it has reduced to no axis. Those run as they are.
pub(crate) fn optimise(graph: TypedModel) -> TractResult<TypedModel> {
    let mut optimised = graph.clone();
    for mut optimiser in [Optimizer::declutter(), Optimizer::codegen()] {
        // tract keeps the types of its passes private, so they are known only by name.
        let at = optimiser.passes.iter().position(|pass| format!("{pass:?}") == "declutter");
        optimiser.passes[at.context("tract's passes have changed")?] = Box::new(Declutter { next: 0 });
        if optimised.optimize_with_session(&mut optimiser.session()).is_err() {
            return Ok(graph);
        }
    }
    Ok(optimised)
}

/// Lets each operator simplify itself and its neighbours, unless it would do so wrongly.
#[derive(Clone, Debug)]
struct Declutter {
    next: usize,
}

impl TypedPass for Declutter {
    fn reset(&mut self) -> TractResult<()> {
        self.next = 0;
        Ok(())
    }

    fn next(
        &mut self,
        session: &mut OptimizerSession,
        graph: &TypedModel,
    ) -> TractResult<Option<TypedModelPatch>> {
        for node in &graph.nodes[self.next..] {
            // A move that fails has changed nothing.
            if !is_unsound(graph, node)?
                && let Ok(Some(patch)) = node.op.declutter_with_session(session, graph, node)
            {
                self.next = node.id + usize::from(patch.dont_apply_twice.is_some());
                return Ok(Some(patch));
            }
        }
        Ok(None)
    }
}

fn is_unsound(graph: &TypedModel, node: &TypedNode) -> TractResult<bool> {
    // A stride climbs over whatever keeps its axis, even a softmax or a normalisation along it, and loses its
    // offset in a convolution. A dequantisation turns the same operators into a table of single values.
    if node.op_is::<Downsample>() || node.op_is::<DequantizeLinearF32>() {
        return Ok(true);
    }
    // `c - conv(x)` is folded without negating the weights, and `c / conv(x)` by dividing `c` by each weight.
    if node.op_is::<Conv>() {
        let is_ordered = |op: &TypedBinOp| op.0.is::<Sub>() || op.0.is::<Div>();
        let is_misfolded =
            |user: &InletId| user.slot == 1 && graph.node(user.node).op_as().is_some_and(is_ordered);
        return Ok(node.outputs[0].successors.iter().any(is_misfolded));
    }
    // A product drops a broadcast of its input, even along the axis that it sums.
    if node.op_is::<EinSum>() {
        return Ok(node.inputs.iter().any(|input| graph.node(input.node).op_is::<MultiBroadcastTo>()));
    }
    // A constant below 1e-7 is taken for zero, as an epsilon or the scale of a quantised bias may be.
    let is_tiny =
        |value: &Arc<Tensor>| value.cast_to_scalar::<f64>().is_ok_and(|v| v != 0.0 && v.abs() < 1e-6);
    Ok(node.op_is::<TypedBinOp>()
        && graph.node_input_facts(node.id)?.iter().any(|input| input.uniform.as_ref().is_some_and(is_tiny)))
}
