//! Rules for steps that work value by value, and for concatenation.

use tract_onnx::tract_core::ops::array::{Pad, TypedConcat};
use tract_onnx::tract_core::ops::binary::TypedBinOp;
use tract_onnx::tract_core::ops::element_wise::ElementWiseOp;
use tract_onnx::tract_core::ops::identity::Identity;
use tract_onnx::tract_core::ops::math::{Add, Div, Max, Min, Mul, Sub};
use tract_onnx::tract_core::ops::nn::{HardSwish, Sigmoid};
use tract_onnx::tract_hir::internal::*;

use super::pending::{Affine, Pending, View};
use super::{Rewriter, Value};
use crate::kernel::{Access, Activation, Adjustment, Clamp, Shape};

impl Rewriter<'_> {
    pub(super) fn pointwise_rule(&mut self, node: &TypedNode) -> TractResult<Option<Value>> {
        rule_if!(node.inputs.iter().any(|&input| self.is_ours(input)));
        rule_if_some!(shape = self.map_shape(node.id.into()));
        let pads_nothing = node.op_as::<Pad>().is_some_and(|pad| pad.pads.iter().all(|&pad| pad == (0, 0)));
        if node.op_is::<Identity>() || pads_nothing {
            return self.adjust(node.inputs[0], |_| true, |_| true).map(Some);
        }
        if node.op_as::<ElementWiseOp>().is_some_and(|op| op.0.is::<HardSwish>()) {
            let is_free = |pending: &mut Pending| pending.activation == Activation::NONE;
            let activated = |pending: Box<Pending>| Pending { activation: Activation::HardSwish, ..*pending };
            return Ok(self
                .take_pending(node.inputs[0], is_free)
                .map(|pending| Value::Pending(activated(pending).into())));
        }
        if let Some(TypedConcat { axis: 1 }) = node.op_as() {
            return self.concatenate(&node.inputs, shape);
        }
        rule_if_some!(TypedBinOp(operator, _) = node.op_as::<TypedBinOp>());
        for (side, map, other) in [(0, node.inputs[0], node.inputs[1]), (1, node.inputs[1], node.inputs[0])] {
            if !self.is_ours(map) || self.map_shape(map) != Some(shape) {
                continue;
            }
            if let Some(values) = self.channel_constants(other, shape) {
                let negated = || values.iter().map(|value| -value).collect();
                let is_uniform = values.iter().all(|&value| value == values[0]);
                return match side {
                    _ if operator.is::<Add>() => self.affine(map, Affine::shifting(1.0, values)),
                    _ if operator.is::<Mul>() => self.affine(map, Affine::scaling(values)),
                    0 if operator.is::<Sub>() => self.affine(map, Affine::shifting(1.0, negated())),
                    1 if operator.is::<Sub>() => self.affine(map, Affine::shifting(-1.0, values)),
                    0 if operator.is::<Div>() && values.iter().all(|value| value.is_normal()) => {
                        self.affine(map, Affine::scaling(values.iter().map(|value| value.recip()).collect()))
                    }
                    _ if operator.is::<Max>() && is_uniform => {
                        self.clamp(map, Clamp { low: values[0], ..Clamp::NONE })
                    }
                    _ if operator.is::<Min>() && is_uniform => {
                        self.clamp(map, Clamp { high: values[0], ..Clamp::NONE })
                    }
                    _ => Ok(None),
                };
            }
            if operator.is::<Mul>() && self.map_shape(other) == Some(Shape { height: 1, width: 1, ..shape }) {
                return self.gate(map, other).map(Some);
            }
            if operator.is::<Add>()
                && self.map_shape(other) == Some(shape)
                && let Some(mut pending) = self.take_pending(map, |pending| pending.is_open())
            {
                pending.residual = Some(self.whole(other)?.tensors[0]);
                return Ok(Some(Value::Pending(pending)));
            }
        }
        Ok(None)
    }

    /// The sigmoid and the product, if the only uses of `x` are to make `x * sigmoid(x)`.
    pub(super) fn silu_after(&self, x: OutletId) -> Option<[usize; 2]> {
        let users = || self.original.outlet_successors(x).iter().map(|inlet| self.original.node(inlet.node));
        let sigmoid =
            users().find(|node| node.op_as::<ElementWiseOp>().is_some_and(|op| op.0.is::<Sigmoid>()))?;
        let product = users().find(|node| node.op_as::<TypedBinOp>().is_some_and(|op| op.0.is::<Mul>()))?;
        let gate = sigmoid.id.into();
        (self.uses(x) == 2 && self.uses(gate) == 1 && product.inputs.contains(&gate))
            .then_some([sigmoid.id, product.id])
    }

    /// A constant that varies by channel at most, with a value for each.
    fn channel_constants(&self, outlet: OutletId, shape: Shape) -> Option<Vec<f32>> {
        let &[1, channels, 1, 1] = self.constant(outlet)?.shape() else { return None };
        Some(self.finite_floats(outlet)?.repeat(shape.channels.checked_div(channels)?))
    }

    fn affine(&mut self, map: OutletId, affine: Affine) -> TractResult<Option<Value>> {
        self.adjust(map, |pending| pending.absorb_affine(&affine), |view| view.absorb_affine(&affine))
            .map(Some)
    }

    fn clamp(&mut self, map: OutletId, clamp: Clamp) -> TractResult<Option<Value>> {
        self.adjust(map, |pending| pending.absorb_clamp(clamp), |view| view.absorb_clamp(clamp)).map(Some)
    }

    fn gate(&mut self, map: OutletId, gate: OutletId) -> TractResult<Value> {
        let gate = self.plain(gate)?;
        let absorb = |view: &mut View| {
            let is_free = !view.is_adjusted();
            if is_free {
                view.access.adjustment = Adjustment::Gate;
                view.tensors.push(gate);
            }
            is_free
        };
        self.adjust(map, |_| false, absorb)
    }

    /// Offers a step to the pending layer of a map, then to its view, and last to a view of the map written out,
    /// which takes any step.
    fn adjust(
        &mut self,
        map: OutletId,
        to_pending: impl FnOnce(&mut Pending) -> bool,
        to_view: impl Fn(&mut View) -> bool,
    ) -> TractResult<Value> {
        if let Some(pending) = self.take_pending(map, to_pending) {
            return Ok(Value::Pending(pending));
        }
        let mut view = self.view(map)?;
        if !to_view(&mut view) {
            view = self.whole(map)?;
            ensure!(to_view(&mut view));
        }
        Ok(Value::View(view))
    }

    fn concatenate(&mut self, inputs: &[OutletId], shape: Shape) -> TractResult<Option<Value>> {
        rule_if!(inputs.iter().all(|&input| self.map_shape(input).is_some()));
        let access = Access { shape, pieces: Vec::new(), adjustment: Adjustment::None };
        let mut all = View { access, tensors: Vec::new() };
        for &input in inputs {
            let mut view = self.view(input)?;
            if view.is_adjusted() {
                view = self.whole(input)?;
            }
            all.access.pieces.extend(view.access.pieces);
            all.tensors.extend(view.tensors);
        }
        Ok(Some(Value::View(all)))
    }
}
