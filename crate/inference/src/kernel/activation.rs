//! What is applied to values while they are still in cache.

use std::f32::consts::{LN_2, LOG2_E};

use super::vector::Vector;

/// Bounds on a value: ReLU, ReLU6 and their like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clamp {
    pub low: f32,
    pub high: f32,
}

impl Clamp {
    pub const NONE: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY };

    /// The clamp that equals this one followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self { low: self.low.max(next.low).min(next.high), high: self.high.max(next.low).min(next.high) }
    }

    #[inline(always)]
    pub(super) fn apply<V: Vector>(self, value: V) -> V {
        value.max(V::splat(self.low)).min(V::splat(self.high))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Clamp(Clamp),
    /// `x * sigmoid(x)`.
    Silu,
    /// `x` times the normal distribution's function at `x`.
    Gelu,
    /// `x * clamp(x / 6 + 0.5, 0, 1)`.
    HardSwish,
}

impl Activation {
    pub const NONE: Self = Self::Clamp(Clamp::NONE);
}

/// The end of a layer: a residual map is added, then the activation applied.
#[derive(Clone, Copy)]
pub(super) struct Finish<'a> {
    pub residual: Option<&'a [f32]>,
    pub activation: Activation,
}

impl Finish<'_> {
    /// The part that a kernel applies in its registers.
    pub fn early(&self) -> Clamp {
        match (self.residual, self.activation) {
            (None, Activation::Clamp(clamp)) => clamp,
            _ => Clamp::NONE,
        }
    }

    /// Applies the rest to `values`, which lie at `offset` in the layer's output.
    pub fn late<V: Vector>(&self, values: &mut [f32], offset: usize) {
        V::enter(
            #[inline(always)]
            || {
                if let Some(residual) = self.residual {
                    let clamp =
                        if let Activation::Clamp(clamp) = self.activation { clamp } else { Clamp::NONE };
                    let addends = residual[offset..][..values.len()].chunks_exact(V::LANES);
                    for (value, addend) in values.chunks_exact_mut(V::LANES).zip(addends) {
                        clamp.apply(V::read(value) + V::read(addend)).write(value);
                    }
                }
                match self.activation {
                    Activation::Clamp(_) => {}
                    Activation::Silu => silu::<V>(values),
                    Activation::Gelu => gelu::<V>(values),
                    Activation::HardSwish => hard_swish::<V>(values),
                }
            },
        );
    }
}

/// `2^t` for `t` from -126 to 127, as a whole power and the fraction of `t` that is left.
#[inline(always)]
fn split_exponent<V: Vector>(t: V) -> (V, V) {
    /// Adding this leaves the nearest whole number, plus the exponent's bias, in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let rounded = t + V::splat(ROUNDER);
    (rounded.mantissa_to_exponent(), t - (rounded - V::splat(ROUNDER)))
}

/// `2^f` on -0.5..0.5, interpolated at Chebyshev points. It errs by 2e-7.
#[inline(always)]
fn power_of_fraction<V: Vector>(f: V) -> V {
    const POWER: [f32; 6] = [0.001_339_086_3, 0.009_676_032, 0.055_503_57, 0.240_221_07, LN_2, 1.000_000_1];
    let high = f.mul_add(V::splat(POWER[0]), V::splat(POWER[1]));
    let middle = f.mul_add(V::splat(POWER[2]), V::splat(POWER[3]));
    let low = f.mul_add(V::splat(POWER[4]), V::splat(POWER[5]));
    high.mul_add(f * f, middle).mul_add(f * f, low)
}

#[inline(always)]
pub(super) fn power_of_two<V: Vector>(t: V) -> V {
    let (whole, fraction) = split_exponent(t);
    whole * power_of_fraction(fraction)
}

/// `x / (1 + 2^t)` with `t = -x log2(e)`.
#[inline(always)]
fn silu<V: Vector>(values: &mut [f32]) {
    // In one loop the chain of dependent steps is too long for the processor to overlap with the next.
    let mut parts = [(V::splat(0.0), V::splat(0.0)); 32];
    for values in values.chunks_mut(parts.len() * V::LANES) {
        for (x, parts) in values.chunks_exact(V::LANES).zip(&mut parts) {
            // The bounds keep the quotient clear of subnormal numbers, which are slow.
            *parts = split_exponent(Clamp { low: -64.0, high: 64.0 }.apply(V::read(x) * V::splat(-LOG2_E)));
        }
        for (x, &(whole, fraction)) in values.chunks_exact_mut(V::LANES).zip(&parts) {
            (V::read(x) / power_of_fraction(fraction).mul_add(whole, V::splat(1.0))).write(x);
        }
    }
}

/// The normal tail is half a polynomial to the power -16, within 1.5e-7 (Abramowitz and Stegun, 26.2.19).
#[inline(always)]
fn gelu<V: Vector>(values: &mut [f32]) {
    const TERMS: [f32; 6] =
        [5.383e-6, 4.889_06e-5, 3.800_36e-5, 0.003_277_626_3, 0.021_141_006, 0.049_867_347];
    for x in values.chunks_exact_mut(V::LANES) {
        let (value, zero) = (V::read(x), V::splat(0.0));
        let size = value.max(zero - value).min(V::splat(8.0));
        let mut power = V::splat(TERMS[0]);
        for &term in &TERMS[1..] {
            power = power.mul_add(size, V::splat(term));
        }
        power = power.mul_add(size, V::splat(1.0));
        for _ in 0..4 {
            power = power * power;
        }
        (value.max(zero) - size / (power + power)).write(x);
    }
}

#[inline(always)]
fn hard_swish<V: Vector>(values: &mut [f32]) {
    for x in values.chunks_exact_mut(V::LANES) {
        let gate = V::read(x).mul_add(V::splat(1.0 / 6.0), V::splat(0.5));
        (V::read(x) * Clamp { low: 0.0, high: 1.0 }.apply(gate)).write(x);
    }
}
