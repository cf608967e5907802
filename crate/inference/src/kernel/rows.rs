//! The steps of a transformer. Each works along the last axis of its tensor.

use std::f32::consts::LOG2_E;

use super::activation::{Activation, Clamp, Finish, power_of_two};
use super::geometry::CHANNEL_STEP;
use super::layout::Layout;
use super::matmul::MatMul;
use super::vector::{Simd, Vector};

/// One pass that makes a tensor of any shape.
pub struct RowStep {
    pub simd: Simd,
    pub shape: Vec<usize>,
    pub work: RowWork,
}

pub enum RowWork {
    /// Writes out what is read, times a scale.
    Rearrange(Layout, f32),
    Product(MatMul, Activation),
    /// The rows must fill whole vectors.
    LayerNorm {
        epsilon: f32,
        scale: Vec<f32>,
        shift: Vec<f32>,
    },
    Softmax,
}

impl RowStep {
    pub fn compute(&self, tensors: &[&[f32]], out: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if self.simd != Simd::PORTABLE {
            return self.compute_with::<super::vector::avx2::Eight>(tensors, out);
        }
        self.compute_with::<wide::f32x4>(tensors, out)
    }

    fn compute_with<V: Vector>(&self, tensors: &[&[f32]], out: &mut [f32]) {
        let (input, width) = (tensors[0], self.shape.last().copied().unwrap_or(1));
        match &self.work {
            RowWork::Rearrange(layout, scale) => layout.gather(input, *scale, out),
            RowWork::Product(product, activation) => {
                let finish = Finish { residual: None, activation: *activation };
                product.compute::<V>(self.simd, input, tensors.get(1).copied(), out, finish);
            }
            RowWork::LayerNorm { epsilon, scale, shift } => {
                layer_norm::<V>(input, *epsilon, scale, shift, out)
            }
            RowWork::Softmax => softmax::<V>(input, width, out),
        }
    }
}

#[inline(always)]
fn across<V: Vector>(vector: V, join: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; CHANNEL_STEP];
    vector.write(&mut lanes);
    lanes[1..V::LANES].iter().fold(lanes[0], |all, &lane| join(all, lane))
}

fn layer_norm<V: Vector>(input: &[f32], epsilon: f32, scale: &[f32], shift: &[f32], out: &mut [f32]) {
    let width = scale.len();
    V::enter(
        #[inline(always)]
        || {
            for (row, out) in input.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
                let (mut sum, mut squares) = (V::splat(0.0), V::splat(0.0));
                for x in row.chunks_exact(V::LANES) {
                    sum = sum + V::read(x);
                }
                let mean = V::splat(across(sum, |a, b| a + b) / width as f32);
                for x in row.chunks_exact(V::LANES) {
                    let gap = V::read(x) - mean;
                    squares = gap.mul_add(gap, squares);
                }
                let factor =
                    V::splat((across(squares, |a, b| a + b) / width as f32 + epsilon).sqrt().recip());
                let affine = scale.chunks_exact(V::LANES).zip(shift.chunks_exact(V::LANES));
                for ((x, out), (scale, shift)) in
                    row.chunks_exact(V::LANES).zip(out.chunks_exact_mut(V::LANES)).zip(affine)
                {
                    ((V::read(x) - mean) * factor).mul_add(V::read(scale), V::read(shift)).write(out);
                }
            }
        },
    );
}

/// No weight falls below 2^-64 of the largest, which keeps the next product clear of slow subnormal numbers.
fn softmax<V: Vector>(input: &[f32], width: usize, out: &mut [f32]) {
    let mut padded = vec![0.0; width.next_multiple_of(V::LANES)];
    V::enter(
        #[inline(always)]
        || {
            for (row, out) in input.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
                padded[..width].copy_from_slice(row);
                padded[width..].fill(f32::NEG_INFINITY);
                let (mut most, mut sum) = (V::splat(f32::NEG_INFINITY), V::splat(0.0));
                for x in padded.chunks_exact(V::LANES) {
                    most = most.max(V::read(x));
                }
                let most = V::splat(across(most, |a, b| if b > a { b } else { a }));
                for x in padded.chunks_exact_mut(V::LANES) {
                    let exponent =
                        Clamp { low: -64.0, high: 0.0 }.apply((V::read(x) - most) * V::splat(LOG2_E));
                    let power = power_of_two(exponent);
                    power.write(x);
                    sum = sum + power;
                }
                let share = across(sum, |a, b| a + b).recip();
                out.iter_mut().zip(&padded).for_each(|(out, power)| *out = power * share);
            }
        },
    );
}
