//! Rules for steps that only turn, slice or scale a tensor, and so can wait until something reads it.

use tract_onnx::tract_core::ops::array::{Pad, Slice, StridedSlice};
use tract_onnx::tract_core::ops::cast::Cast;
use tract_onnx::tract_core::ops::identity::Identity;
use tract_onnx::tract_core::ops::math::Mul;
use tract_onnx::tract_hir::internal::*;

use super::pending::View;
use super::{Rewriter, Value};
use crate::kernel::{Layout, RowWork};

/// A tensor that need not exist: these values of another, times a scale.
#[derive(Clone)]
pub(super) struct Strided {
    pub tensor: OutletId,
    pub layout: Layout,
    pub scale: f32,
}

impl Strided {
    fn of(tensor: OutletId, shape: &[usize]) -> Self {
        Self { tensor, layout: Layout::dense(shape), scale: 1.0 }
    }

    fn moved(mut self, from: usize, to: usize) -> Self {
        let axis = self.layout.axes.remove(from);
        self.layout.axes.insert(to, axis);
        self
    }
}

impl Rewriter<'_> {
    pub(super) fn strided_rule(&mut self, node: &TypedNode) -> TractResult<Option<Value>> {
        rule_if_some!(shape = self.float_shape(node.id.into()).filter(|_| node.outputs.len() == 1));
        rule_if_some!(&input = node.inputs.first());
        rule_if_some!(before = self.float_shape(input).filter(|_| self.constant(input).is_none()));
        let waits = matches!(self.values.get(&input), Some(Value::Strided(_)));
        let pads_nothing = node.op_as::<Pad>().is_some_and(|pad| pad.pads.iter().all(|&pad| pad == (0, 0)));
        let strided = if node.op_is::<Cast>() || node.op_is::<Identity>() || pads_nothing {
            if let Some(&Value::Plain(same)) = self.values.get(&input) {
                return Ok(Some(Value::Plain(same)));
            }
            self.strided(input)?
        } else if let Some(&AxisOp::Move(from, to)) = node.op_as() {
            self.strided(input)?.moved(from, to)
        } else if node.op_is::<AxisOp>() && waits {
            let own = self.strided(input)?;
            match own.layout.reshaped(&shape) {
                Some(layout) => Strided { layout, ..own },
                None => Strided::of(self.written_out(&own, &shape)?, &shape),
            }
        } else if let Some(firsts) = self.slice_starts(node, &before, &shape) {
            let mut own = self.strided(input)?;
            for ((axis, first), &length) in own.layout.axes.iter_mut().zip(firsts).zip(&shape) {
                own.layout.start += first * axis.1;
                axis.0 = length;
            }
            own
        } else if let Some(scale) =
            self.scalar_beside::<Mul>(node, input).filter(|_| waits && shape == before)
        {
            let own = self.strided(input)?;
            rule_if!((own.scale * scale).is_normal());
            Strided { scale: own.scale * scale, ..own }
        } else {
            return Ok(None);
        };
        Ok(Some(match self.map_shape(node.id.into()) {
            Some(map)
                if map.pixels() > 1
                    && self.lies_as(
                        &strided.clone().moved(1, 3),
                        &[1, map.height, map.width, map.channels],
                    )? =>
            {
                Value::View(View::of(strided.tensor, map))
            }
            _ => Value::Strided(strided),
        }))
    }

    /// Where a slice without strides starts along each axis.
    fn slice_starts(&self, node: &TypedNode, before: &[usize], after: &[usize]) -> Option<Vec<usize>> {
        let mut firsts = vec![0; before.len()];
        if let Some(Slice { axis, start, .. }) = node.op_as() {
            firsts[*axis] = start.to_usize().ok()?;
        } else {
            let slice @ StridedSlice { begin_mask: 0, end_mask: 0, shrink_axis_mask: 0, .. } =
                node.op_as()?
            else {
                return None;
            };
            let list = |input: usize| {
                let numbers = self.constant(node.inputs[input])?.cast_to::<i64>().ok()?;
                Some(numbers.as_plain_ram()?.as_slice::<i64>().ok()?.to_vec())
            };
            let starts = list(1)?;
            let axes =
                slice.optional_axes_input.map_or_else(|| Some((0..).take(starts.len()).collect()), list)?;
            slice
                .optional_steps_input
                .map_or(Some(Vec::new()), list)?
                .iter()
                .all(|&step| step == 1)
                .then_some(())?;
            for (axis, start) in axes.into_iter().zip(starts) {
                let axis = axis.rem_euclid(before.len().max(1) as i64) as usize;
                let length = *before.get(axis)? as i64;
                firsts[axis] =
                    if start < 0 { start.saturating_add(length) } else { start }.clamp(0, length) as usize;
            }
        }
        let fits = |axis: usize| firsts[axis] + after[axis] <= before[axis];
        (after.len() == before.len() && (0..after.len()).all(fits)).then_some(firsts)
    }

    /// Any tensor of floats, where it lies.
    pub(super) fn strided(&mut self, outlet: OutletId) -> TractResult<Strided> {
        let shape = self.float_shape(outlet).context("not a tensor of floats")?;
        if let Some(Value::Strided(strided)) = self.values.get(&outlet) {
            return Ok(strided.clone());
        } else if !self.is_ours(outlet) {
            return Ok(Strided::of(self.plain(outlet)?, &shape));
        }
        Ok(Strided::of(self.whole(outlet)?.tensors[0], &[1, shape[2], shape[3], shape[1]]).moved(3, 1))
    }

    /// Whether its tensor is already what writing it out under this shape would give.
    fn lies_as(&self, strided: &Strided, shape: &[usize]) -> TractResult<bool> {
        let own = self.rewritten.graph.outlet_fact(strided.tensor)?.shape.as_concrete();
        Ok(strided.scale == 1.0 && own == Some(shape) && strided.layout.is_all_of(shape.iter().product()))
    }

    /// Its values in order, as a tensor of this shape.
    pub(super) fn written_out(&mut self, strided: &Strided, shape: &[usize]) -> TractResult<OutletId> {
        if self.lies_as(strided, shape)? {
            return Ok(strided.tensor);
        }
        self.rewritten.rows(
            RowWork::Rearrange(strided.layout.clone(), strided.scale),
            shape,
            &[strided.tensor],
        )
    }
}
