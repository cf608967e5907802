//! Rules for the layers of a transformer: products, layer norm and softmax.

use tract_onnx::tract_core::ops::einsum::EinSum;
use tract_onnx::tract_core::ops::math::{Add, Mul};
use tract_onnx::tract_core::ops::nn::{Softmax, SoftmaxKind};
use tract_onnx::tract_hir::internal::*;

use super::patterns::{Chain, beside};
use super::{Rewriter, Value};
use crate::kernel::{Activation, CHANNEL_STEP, Layout, MatMul, RowWork};

/// Our step, its inputs, and the steps that it takes the place of.
type Found = Option<(RowWork, Vec<OutletId>, Chain)>;

/// The axis of one input that each axis of a matrix product takes, if any.
type Taken = Vec<Option<usize>>;

impl Rewriter<'_> {
    /// Whether a layer of ours took the place of `node`, and perhaps of steps after it.
    pub(super) fn token_rule(&mut self, node: &TypedNode) -> TractResult<bool> {
        let Some(shape) = node.inputs.first().and_then(|&input| self.float_shape(input)) else {
            return Ok(false);
        };
        // tract is as fast on a single row, and a classifier's last softmax keeps its smallest probabilities.
        if shape.iter().rev().skip(1).product::<usize>() == 1 || self.constant(node.inputs[0]).is_some() {
            return Ok(false);
        }
        let found = if let Some(einsum) = node.op_as() {
            self.product(node, einsum)?
        } else if let Some(Softmax { axes, quant_output_dt: None, kind: SoftmaxKind::Softmax }) = node.op_as()
        {
            let is_attention = axes[..] == [shape.len() - 1]
                && shape.len() > 2
                && !self.original.outputs.contains(&node.id.into());
            if is_attention {
                Some((RowWork::Softmax, vec![self.plain(node.inputs[0])?], Chain(vec![node.id])))
            } else {
                None
            }
        } else {
            self.layer_norm(node, shape[shape.len() - 1])?
        };
        let Some((work, inputs, chain)) = found else { return Ok(false) };
        let shape = self.float_shape(chain.end()).context("not a tensor of floats")?;
        let made = self.rewritten.rows(work, &shape, &inputs)?;
        self.values.insert(chain.end(), Value::Plain(made));
        chain.0.into_iter().for_each(|id| self.absorbed[id] = true);
        Ok(true)
    }

    fn layer_norm(&mut self, node: &TypedNode, width: usize) -> TractResult<Found> {
        rule_if_some!((mut chain, epsilon) = self.normalisation_at(node).filter(|_| width.is_multiple_of(CHANNEL_STEP)));
        let scale = self.by_column::<Mul>(&mut chain, width).unwrap_or_else(|| vec![1.0; width]);
        let shift = self.by_column::<Add>(&mut chain, width).unwrap_or_else(|| vec![0.0; width]);
        Ok(Some((RowWork::LayerNorm { epsilon, scale, shift }, vec![self.plain(node.inputs[0])?], chain)))
    }

    fn product(&mut self, node: &TypedNode, einsum: &EinSum) -> TractResult<Found> {
        rule_if!(einsum.q_params.is_none() && einsum.operating_dt == DatumType::F32);
        let &[a, b] = &node.inputs[..] else { return Ok(None) };
        let [Some(of_a), Some(of_b), Some(shape)] =
            [a, b, node.id.into()].map(|outlet| self.float_shape(outlet))
        else {
            return Ok(None);
        };
        rule_if_some!([from_a, from_b] = as_matrix_product(einsum, [&of_a, &of_b], &shape));
        let (rank, terms) = (shape.len(), from_a[shape.len() - 1].map_or(1, |axis| of_a[axis]));
        let columns = shape[rank - 1];
        let [left_shape, right_shape] =
            [[shape[rank - 2], terms], [terms, columns]].map(|last| [&shape[..rank - 2], &last].concat());
        let mut chain = Chain(vec![node.id]);
        let left = self.strided(a)?;
        let layout = arranged(&left.layout, &from_a, &left_shape);

        if self.constant(b).is_none() || of_b.iter().product::<usize>() != terms * columns {
            let right = self.strided(b)?;
            let product = MatMul::of_two(
                layout,
                arranged(&right.layout, &from_b, &right_shape),
                left.scale * right.scale,
            );
            return Ok(Some((
                RowWork::Product(product, Activation::NONE),
                vec![left.tensor, right.tensor],
                chain,
            )));
        }
        let bias = self.by_column::<Add>(&mut chain, columns).unwrap_or_else(|| vec![0.0; columns]);
        rule_if_some!(weights = self.finite_floats(b));
        let steps = arranged(&Layout::dense(&of_b), &from_b, &right_shape).axes;
        let weight = |term: usize, column: usize| {
            weights[term * steps[rank - 2].1 + column * steps[rank - 1].1] * left.scale
        };
        let product = MatMul::linear(self.rewritten.simd, layout, &bias, weight);

        let (mut inputs, mut activation) = (vec![left.tensor], Activation::NONE);
        if columns.is_multiple_of(CHANNEL_STEP) {
            if let Some(sum) = self.only_user(chain.end())
                && let Some(other) = beside::<Add>(sum, chain.end())
                && self.values.contains_key(&other)
                && self.float_shape(other).as_ref() == Some(&shape)
            {
                inputs.push(self.plain(other)?);
                chain.0.push(sum.id);
            }
            if let Some(gelu) = self.gelu_after(chain.end()) {
                activation = Activation::Gelu;
                chain.0.extend(gelu);
            }
        }
        Ok(Some((RowWork::Product(product, activation), inputs, chain)))
    }
}

/// If an einsum sums one axis that both inputs have, and the output ends in one that each has alone: each input's
/// axes as the leading ones, then rows and terms, or terms and columns.
fn as_matrix_product(einsum: &EinSum, inputs: [&[usize]; 2], output: &[usize]) -> Option<[Taken; 2]> {
    let rank = Some(output.len()).filter(|&rank| rank >= 2)?;
    let mut taken = [vec![None; rank], vec![None; rank]];
    for axis in einsum.axes.iter_all_axes() {
        let places = match (&axis.inputs[0][..], &axis.inputs[1][..], &axis.outputs[0][..]) {
            (&[a], &[b], []) if inputs[0][a] == inputs[1][b] && taken[0][rank - 1].is_none() => {
                [rank - 1, rank - 2]
            }
            ([_], [], &[row]) if row == rank - 2 => [row; 2],
            ([], [_], &[column]) if column == rank - 1 => [column; 2],
            ([] | [_], [] | [_], &[leading]) if leading < rank - 2 => [leading; 2],
            _ => return None,
        };
        (0..2).for_each(|side| {
            taken[side][places[side]] = axis.inputs[side].first().copied().or(taken[side][places[side]])
        });
    }
    taken.iter().all(|own| own[rank - 2..].iter().all(Option::is_some)).then_some(taken)
}

/// A layout with its axes in the order that they are taken. One that it lacks, or has once, is repeated.
fn arranged(layout: &Layout, taken: &Taken, shape: &[usize]) -> Layout {
    let step = |axis: &Option<usize>| {
        axis.map(|axis| layout.axes[axis]).filter(|own| own.0 > 1).map_or(0, |own| own.1)
    };
    Layout { start: layout.start, axes: shape.iter().copied().zip(taken.iter().map(step)).collect() }
}
