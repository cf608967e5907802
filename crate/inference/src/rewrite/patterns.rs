//! Looking ahead in the original graph for the steps that exporters make of one layer.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use tract_onnx::tract_core::ops::binary::{BinMiniOp, TypedBinOp};
use tract_onnx::tract_core::ops::element_wise::{ElementWiseMiniOp, ElementWiseOp};
use tract_onnx::tract_core::ops::math::{Add, Div, Erf, Mul, Rsqrt, Square, Sub};
use tract_onnx::tract_core::ops::nn::gelu_exact::GeluExact;
use tract_onnx::tract_core::ops::nn::{Reduce, Reducer};
use tract_onnx::tract_hir::internal::*;

use super::Rewriter;

/// Steps of the original graph that one of ours takes the place of. The last gives the result.
pub(super) struct Chain(pub Vec<usize>);

impl Chain {
    pub fn end(&self) -> OutletId {
        self.0[self.0.len() - 1].into()
    }
}

fn is_function<F: ElementWiseMiniOp>(node: &TypedNode) -> bool {
    node.op_as::<ElementWiseOp>().is_some_and(|op| op.0.is::<F>())
}

/// What `x` is joined with by this operator. For `Sub` and `Div`, `x` must come first.
pub(super) fn beside<B: BinMiniOp>(node: &TypedNode, x: OutletId) -> Option<OutletId> {
    let operator = &node.op_as::<TypedBinOp>().filter(|op| op.0.is::<B>())?.0;
    match node.inputs[..] {
        [first, other] if first == x && other != x => Some(other),
        [other, second] if second == x && other != x && (operator.is::<Add>() || operator.is::<Mul>()) => {
            Some(other)
        }
        _ => None,
    }
}

impl<'a> Rewriter<'a> {
    fn users(&self, x: OutletId) -> impl Iterator<Item = &'a TypedNode> + use<'a> {
        let original = self.original;
        original.outlet_successors(x).iter().map(|inlet| original.node(inlet.node))
    }

    /// The one step that uses a tensor, if it keeps its rank.
    pub(super) fn only_user(&self, x: OutletId) -> Option<&'a TypedNode> {
        let rank = |outlet| self.float_shape(outlet).map(|shape| shape.len());
        self.users(x)
            .next()
            .filter(|user| self.uses(x) == 1 && !self.absorbed[user.id] && rank(x) == rank(user.id.into()))
    }

    pub(super) fn scalar_beside<B: BinMiniOp>(&self, node: &TypedNode, x: OutletId) -> Option<f32> {
        if let &[value] = self.finite_floats(beside::<B>(node, x)?)? { Some(value) } else { None }
    }

    fn is_by<B: BinMiniOp>(&self, node: &TypedNode, x: OutletId, wanted: f32) -> bool {
        self.scalar_beside::<B>(node, x).is_some_and(|value| (value - wanted).abs() <= 2e-7 * wanted)
    }

    /// Takes in the next step if it joins a constant that varies along the last axis alone, and gives that for each column.
    pub(super) fn by_column<B: BinMiniOp>(&self, chain: &mut Chain, width: usize) -> Option<Vec<f32>> {
        let next = self.only_user(chain.end())?;
        let other = beside::<B>(next, chain.end())?;
        let values = self.finite_floats(other)?;
        let columns = self.constant(other)?.shape().last().copied().unwrap_or(1);
        (values.len() == columns && [1, width].contains(&columns)).then(|| {
            chain.0.push(next.id);
            values.repeat(width / columns)
        })
    }

    /// The steps of a GELU, if they are the only use of `x`.
    pub(super) fn gelu_after(&self, x: OutletId) -> Option<Vec<usize>> {
        if let Some(whole) = self.only_user(x).filter(|user| is_function::<GeluExact>(user)) {
            return Some(vec![whole.id]);
        }
        let is_scaled = |user: &&TypedNode| {
            self.is_by::<Div>(user, x, SQRT_2) || self.is_by::<Mul>(user, x, FRAC_1_SQRT_2)
        };
        let scaled = self.users(x).find(is_scaled).filter(|_| self.uses(x) == 2)?;
        let erf = self.only_user(scaled.id.into()).filter(|user| is_function::<Erf>(user))?;
        let gate =
            self.only_user(erf.id.into()).filter(|user| self.is_by::<Add>(user, erf.id.into(), 1.0))?;
        // Two products make one of x, the gate and a half, in any order.
        let other = self.users(x).find(|user| user.id != scaled.id)?;
        let next = self.only_user(gate.id.into())?;
        let (gated, is_half) =
            (OutletId::from(gate.id), |node: &TypedNode, of| self.is_by::<Mul>(node, of, 0.5));
        let (first, last) = if next.id == other.id {
            beside::<Mul>(next, x)?;
            (next, self.only_user(next.id.into()).filter(|user| is_half(user, next.id.into()))?)
        } else {
            let (first, last, rest) = if is_half(other, x) { (other, next, gated) } else { (next, other, x) };
            let is_last =
                self.only_user(first.id.into())?.id == last.id && beside::<Mul>(last, rest).is_some();
            (is_last && (is_half(other, x) || is_half(next, gated))).then_some((first, last))?
        };
        Some(vec![scaled.id, erf.id, gate.id, first.id, last.id])
    }

    /// Takes in a mean along the last axis that starts at `node`.
    fn mean_at(&self, node: &TypedNode, chain: &mut Chain) -> Option<()> {
        let (Reduce { axes, reducer }, shape) = (node.op_as()?, self.float_shape(*node.inputs.first()?)?);
        (axes[..] == [shape.len().checked_sub(1)?] && matches!(reducer, Reducer::Sum | Reducer::Mean))
            .then_some(())?;
        chain.0.push(node.id);
        if *reducer == Reducer::Sum {
            let is_count = |user: &&TypedNode| {
                self.scalar_beside::<Div>(user, node.id.into()) == Some(shape[axes[0]] as f32)
            };
            chain.0.push(self.only_user(node.id.into()).filter(is_count)?.id);
        }
        Some(())
    }

    /// The steps and the epsilon of a normalisation along the last axis, whose mean starts at `node`.
    pub(super) fn normalisation_at(&self, node: &TypedNode) -> Option<(Chain, f32)> {
        let mut chain = Chain(Vec::new());
        self.mean_at(node, &mut chain)?;
        let centred =
            self.only_user(chain.end()).filter(|user| beside::<Sub>(user, node.inputs[0]).is_some())?;
        let gap = OutletId::from(centred.id);
        let square =
            self.users(gap).find(|user| is_function::<Square>(user)).filter(|_| self.uses(gap) == 2)?;
        chain.0.extend([centred.id, square.id]);
        self.mean_at(self.only_user(chain.end())?, &mut chain)?;
        let widened = self.only_user(chain.end())?;
        let epsilon = self.scalar_beside::<Add>(widened, chain.end())?;
        let factor = self.only_user(widened.id.into()).filter(|user| is_function::<Rsqrt>(user))?;
        let product = self.only_user(factor.id.into()).filter(|user| beside::<Mul>(user, gap).is_some())?;
        chain.0.extend([widened.id, factor.id, product.id]);
        Some((chain, epsilon))
    }
}
