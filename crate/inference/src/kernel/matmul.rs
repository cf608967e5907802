//! Products of matrices that are read in place: a transformer's linear layers, and its attention.

use super::activation::Finish;
use super::buffer::Buffer;
use super::geometry::CHANNEL_STEP;
use super::layout::{Layout, starts};
use super::product::{Weights, block_rows, row_start};
use super::vector::{Simd, Vector};

/// For each position along the leading axes, a matrix of rows by terms times one of terms by columns.
pub struct MatMul {
    /// Its last axis is the terms.
    left: Layout,
    right: Right,
    columns: usize,
}

enum Right {
    /// One matrix for every row.
    Fixed(Weights),
    /// The second tensor, times a scale. Its last axes are the terms and the columns.
    Given(Layout, f32),
}

/// Packs `weight(term, column)`, filled out with zeros to whole vectors.
fn pack(simd: Simd, terms: usize, bias: &[f32], weight: impl Fn(usize, usize) -> f32) -> Weights {
    let mut padded = bias.to_vec();
    padded.resize(bias.len().next_multiple_of(CHANNEL_STEP), 0.0);
    Weights::pack(
        simd,
        terms,
        &padded,
        |term, column| if column < bias.len() { weight(term, column) } else { 0.0 },
    )
}

impl MatMul {
    /// A linear layer. It takes a residual and an activation only if its columns fill whole vectors.
    pub fn linear(simd: Simd, left: Layout, bias: &[f32], weight: impl Fn(usize, usize) -> f32) -> Self {
        let terms = left.axes[left.axes.len() - 1].0;
        Self { left, right: Right::Fixed(pack(simd, terms, bias, weight)), columns: bias.len() }
    }

    pub fn of_two(left: Layout, right: Layout, scale: f32) -> Self {
        Self { left, columns: right.axes[right.axes.len() - 1].0, right: Right::Given(right, scale) }
    }

    /// `second` is the right matrix if that is given, and otherwise the residual, if any.
    pub(super) fn compute<V: Vector>(
        &self,
        simd: Simd,
        left: &[f32],
        second: Option<&[f32]>,
        out: &mut [f32],
        finish: Finish,
    ) {
        let (&(terms, step), outer) = self.left.axes.split_last().expect("a product has an axis of terms");
        let (rows, depth) = (starts(self.left.start, outer), terms.next_multiple_of(V::LANES));
        let (most, padded) = (block_rows(depth), self.columns.next_multiple_of(CHANNEL_STEP));
        let mut packed = Buffer::zeros(most * depth);
        let mut spare = vec![0.0; if padded == self.columns { 0 } else { most * padded }];
        let mut multiply = |weights: &Weights, rows: &[usize], out: &mut [f32], finish: Finish| {
            let block = rows.len().div_ceil(rows.len().div_ceil(most)).next_multiple_of(V::ROWS);
            for (at, (rows, out)) in rows.chunks(block).zip(out.chunks_mut(block * self.columns)).enumerate()
            {
                pack_rows::<V>(left, rows, (terms, step), &mut packed);
                if spare.is_empty() {
                    weights.multiply::<V>(&packed, out, finish.early());
                    finish.late::<V>(out, at * block * self.columns);
                } else {
                    weights.multiply::<V>(&packed, &mut spare[..rows.len() * padded], finish.early());
                    for (row, wide) in out.chunks_exact_mut(self.columns).zip(spare.chunks_exact(padded)) {
                        row.copy_from_slice(&wide[..self.columns]);
                    }
                }
            }
        };
        match &self.right {
            Right::Fixed(weights) => multiply(weights, &rows, out, Finish { residual: second, ..finish }),
            Right::Given(layout, scale) => {
                let right = second.expect("a product of two tensors is given both");
                let (batches, &[(_, down), (_, across)]) =
                    layout.axes.split_last_chunk().expect("a matrix has two axes");
                let (matrices, no_bias) = (starts(layout.start, batches), vec![0.0; self.columns]);
                let each = rows.len() / matrices.len();
                for ((start, rows), out) in
                    matrices.iter().zip(rows.chunks(each)).zip(out.chunks_mut(each * self.columns))
                {
                    let weight =
                        |term: usize, column: usize| right[start + term * down + column * across] * scale;
                    multiply(&pack(simd, terms, &no_bias, weight), rows, out, finish);
                }
            }
        }
    }
}

fn pack_rows<V: Vector>(left: &[f32], rows: &[usize], (terms, step): (usize, usize), packed: &mut [f32]) {
    let (depth, stride) = (terms.next_multiple_of(V::LANES), V::ROWS * V::LANES);
    let in_vectors = if step == 1 { terms / V::LANES * V::LANES } else { 0 };
    V::enter(
        #[inline(always)]
        || {
            for (row, &start) in rows.iter().enumerate() {
                let to = &mut packed[row_start::<V>(row, depth)..];
                for (vector, from) in left[start..][..in_vectors].chunks_exact(V::LANES).enumerate() {
                    V::read(from).write(&mut to[vector * stride..]);
                }
                for term in in_vectors..terms {
                    to[term / V::LANES * stride + term % V::LANES] = left[start + term * step];
                }
            }
        },
    );
}
