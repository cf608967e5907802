//! A layer's input, read in place.
//!
//! A kernel copies its input into a work space anyway. Concatenation, batch norm, ReLU and a
//! squeeze-and-excitation gate all happen during that copy, and cost no pass of their own.

use std::borrow::Cow;

use super::activation::Clamp;
use super::geometry::{CHANNEL_STEP, Shape};
use super::vector::Vector;

/// How a layer reads its input.
#[derive(Clone, Debug)]
pub struct Access {
    pub shape: Shape,
    /// The channels of each of the tensors that, side by side, are the input.
    pub pieces: Vec<usize>,
    pub adjustment: Adjustment,
}

/// What is done to each value as it is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Adjustment {
    None,
    /// A scale and a shift for each channel, then a clamp.
    Affine {
        scale: Vec<f32>,
        shift: Vec<f32>,
        clamp: Clamp,
    },
    /// A scale for each channel, which is the tensor after the pieces.
    Gate,
}

/// An [`Access`] with its tensors.
pub(super) struct Operand<'a> {
    pub shape: Shape,
    pieces: Vec<(&'a [f32], usize)>,
    affine: Option<Affine<'a>>,
}

/// Scale, shift and clamp.
type Affine<'a> = (&'a [f32], Cow<'a, [f32]>, Clamp);

impl Access {
    /// One tensor, as it is.
    pub fn whole(shape: Shape) -> Self {
        Self { shape, pieces: vec![shape.channels], adjustment: Adjustment::None }
    }

    /// Returns the operand, and the tensors that it does not use.
    pub(super) fn bind<'a>(&'a self, tensors: &'a [&'a [f32]]) -> (Operand<'a>, &'a [&'a [f32]]) {
        let (pieces, rest) = tensors.split_at(self.pieces.len());
        let pieces: Vec<_> = pieces.iter().copied().zip(self.pieces.iter().copied()).collect();
        let channels = self.shape.channels;
        let (affine, rest) = match &self.adjustment {
            Adjustment::None => (None, rest),
            Adjustment::Affine { scale, shift, clamp } => {
                (Some((&scale[..], Cow::from(shift), *clamp)), rest)
            }
            Adjustment::Gate => (Some((rest[0], vec![0.0; channels].into(), Clamp::NONE)), &rest[1..]),
        };
        // `copy_pixel` relies on these.
        assert_eq!(self.pieces.iter().sum::<usize>(), channels);
        assert!(pieces.iter().all(|(values, channels)| values.len() == self.shape.pixels() * channels));
        assert!(affine.iter().all(|(scale, shift, _)| scale.len() == channels && shift.len() == channels));
        (Operand { shape: self.shape, pieces, affine }, rest)
    }
}

impl Operand<'_> {
    /// The values of an operand that is one tensor, as it is.
    pub fn whole(&self) -> &[f32] {
        assert!(self.pieces.len() == 1 && self.affine.is_none());
        self.pieces[0].0
    }

    /// Copies the channels of a pixel into `to`, with `step` values from one vector to the next.
    #[inline(always)]
    pub fn copy_pixel<V: Vector>(&self, pixel: usize, to: &mut [f32], step: usize) {
        assert!(
            pixel < self.shape.pixels() && (self.shape.channels / V::LANES - 1) * step + V::LANES <= to.len()
        );
        let (mut to, mut channel) = (to.as_mut_ptr(), 0);
        for &(values, channels) in &self.pieces {
            // SAFETY: `bind` checked the lengths of the tensors, and the assertion those of the arguments.
            unsafe {
                let mut from = values.as_ptr().add(pixel * channels);
                if let Some((scale, shift, clamp)) = &self.affine {
                    let (scale, shift, clamp) = (scale.as_ptr(), shift.as_ptr(), *clamp);
                    for _ in 0..channels / CHANNEL_STEP * (CHANNEL_STEP / V::LANES) {
                        let value =
                            V::load(from).mul_add(V::load(scale.add(channel)), V::load(shift.add(channel)));
                        clamp.apply(value).store(to);
                        (from, to, channel) = (from.add(V::LANES), to.wrapping_add(step), channel + V::LANES);
                    }
                } else {
                    for _ in 0..channels / CHANNEL_STEP * (CHANNEL_STEP / V::LANES) {
                        V::load(from).store(to);
                        (from, to) = (from.add(V::LANES), to.wrapping_add(step));
                    }
                }
            }
        }
    }

    /// Fills `to` with the pixels from `first` on.
    pub fn copy_pixels<V: Vector>(&self, first: usize, to: &mut [f32]) {
        let channels = self.shape.channels;
        if let ([(values, _)], None) = (&self.pieces[..], &self.affine) {
            return to.copy_from_slice(&values[first * channels..][..to.len()]);
        }
        V::enter(
            #[inline(always)]
            || {
                for (index, to) in to.chunks_exact_mut(channels).enumerate() {
                    self.copy_pixel::<V>(first + index, to, V::LANES);
                }
            },
        );
    }

    /// Sums each channel over the whole map. Columns are summed first, which keeps rounding small.
    pub fn sum_pixels<V: Vector>(&self, sums: &mut [f32]) {
        let Shape { height, width, channels } = self.shape;
        let (mut row, mut columns) = (vec![0.0; width * channels], vec![0.0; width * channels]);
        let add =
            |sums: &mut [f32], values: &[f32]| sums.iter_mut().zip(values).for_each(|(sum, x)| *sum += x);
        for y in 0..height {
            self.copy_pixels::<V>(y * width, &mut row);
            add(&mut columns, &row);
        }
        sums.fill(0.0);
        columns.chunks_exact(channels).for_each(|column| add(sums, column));
    }
}
