//! Windows that keep channels apart: depthwise convolution, average pooling and max pooling.
//!
//! Only the few input rows under the window exist at a time, in a ring. A convolution can write
//! straight into that ring, so that its output, the largest map in most networks, never reaches memory.

use super::activation::{Clamp, Finish};
use super::buffer::Buffer;
use super::direct::Filters;
use super::geometry::{Shape, Slide, Window};
use super::vector::Vector;

/// Output pixels that share each load of a weight.
const ABREAST: usize = 4;

pub struct Channelwise {
    window: Window,
    channels: usize,
    /// The biases, then the weights of each tap. Without them the window's maximum is taken.
    weights: Option<Buffer>,
}

impl Channelwise {
    /// `filters` must have one input channel each.
    pub fn depthwise(filters: &Filters) -> Self {
        let (channels, taps) = (filters.bias.len(), filters.window.taps());
        let mut weights = Buffer::zeros((taps + 1) * channels);
        weights[..channels].copy_from_slice(&filters.bias);
        for (index, weight) in weights[channels..].iter_mut().enumerate() {
            *weight = filters.weights[index % channels * taps + index / channels];
        }
        Self { window: filters.window, channels, weights: Some(weights) }
    }

    pub fn maximum(window: Window, channels: usize) -> Self {
        Self { window, channels, weights: None }
    }

    pub(super) fn output(&self) -> Shape {
        self.window.output(self.channels)
    }

    /// `fill(first, row)` must write the row of the input that starts at pixel `first`.
    pub(super) fn compute<V: Vector>(
        &self,
        input: Shape,
        fill: &mut dyn FnMut(usize, &mut [f32]),
        out: &mut [f32],
        finish: Finish,
    ) {
        let (Window { down, across }, channels) = (self.window, self.channels);
        assert!(channels.is_multiple_of(V::LANES));
        let length = across.reach().max(across.before + input.width) * channels;
        let padding = if self.weights.is_some() { 0.0 } else { f32::NEG_INFINITY };
        // One more row stays all padding.
        let slots = down.span().min(input.height);
        let mut ring = Buffer::filled(padding, (slots + 1) * length);
        let (mut held, mut starts) = (vec![usize::MAX; slots], vec![0; down.taps]);
        for (position, out) in out.chunks_exact_mut(across.positions * channels).enumerate() {
            for (tap, start) in starts.iter_mut().enumerate() {
                let y = down.index(position, tap);
                let slot = if y < input.height { y % slots } else { slots };
                *start = slot * length;
                if slot < slots && std::mem::replace(&mut held[slot], y) != y {
                    fill(
                        y * input.width,
                        &mut ring[*start + across.before * channels..][..input.width * channels],
                    );
                }
            }
            let row = Row { ring: &ring, starts: &starts, channels, clamp: finish.early() };
            // SAFETY: each start is followed by a row that reaches past the last window. `out` is one whole row,
            // and the weights were made for this window.
            unsafe { row.dispatch::<V>(across, self.weights.as_deref(), out) };
            finish.late::<V>(out, position * out.len());
        }
    }
}

/// The input rows of one output row.
#[derive(Clone, Copy)]
struct Row<'a> {
    ring: &'a [f32],
    starts: &'a [usize],
    channels: usize,
    clamp: Clamp,
}

impl Row<'_> {
    /// Gives the usual windows their own copy of the loop, in which neighbours share their loads.
    ///
    /// # Safety
    /// The rows must cover the reach of `across`, `weights` all taps, and `out` all positions.
    unsafe fn dispatch<V: Vector>(self, across: Slide, weights: Option<&[f32]>, out: &mut [f32]) {
        macro_rules! slide {
            ($abreast:expr, $maximum:expr, $across:expr) => {
                V::enter(
                    #[inline(always)]
                    // SAFETY: the caller vouches for the lengths, and the match for `$abreast` positions.
                    || unsafe {
                        self.slide::<V, $abreast, $maximum>($across, weights.unwrap_or_default(), out)
                    },
                )
            };
        }
        match (weights, across.taps, across.stride, across.dilation) {
            (None, ..) if across.positions < ABREAST => slide!(1, true, across),
            _ if across.positions < ABREAST => slide!(1, false, across),
            (None, 3, 2, 1) => slide!(ABREAST, true, Slide { taps: 3, stride: 2, dilation: 1, ..across }),
            (None, ..) => slide!(ABREAST, true, across),
            (_, 3, 1, 1) => slide!(ABREAST, false, Slide { taps: 3, stride: 1, dilation: 1, ..across }),
            (_, 3, 2, 1) => slide!(ABREAST, false, Slide { taps: 3, stride: 2, dilation: 1, ..across }),
            (_, 5, 1, 1) => slide!(ABREAST, false, Slide { taps: 5, stride: 1, dilation: 1, ..across }),
            (_, 7, 1, 1) => slide!(ABREAST, false, Slide { taps: 7, stride: 1, dilation: 1, ..across }),
            _ => slide!(ABREAST, false, across),
        }
    }

    /// # Safety
    /// As for `dispatch`, with at least `PIXELS` positions and channels that fill whole vectors.
    #[inline(always)]
    unsafe fn slide<V: Vector, const PIXELS: usize, const MAXIMUM: bool>(
        self,
        across: Slide,
        weights: &[f32],
        out: &mut [f32],
    ) {
        let Self { ring, starts, channels, clamp } = self;
        for x in (0..across.positions).step_by(PIXELS) {
            // The last group steps back and computes some pixels twice.
            let x = x.min(across.positions - PIXELS);
            for channel in (0..channels).step_by(V::LANES) {
                // SAFETY: `x + pixel` is a position, and `channel` starts a whole vector. A maximum loads no weight.
                unsafe {
                    let mut weight = weights.as_ptr().wrapping_add(channel);
                    let mut sums =
                        [if MAXIMUM { V::splat(f32::NEG_INFINITY) } else { V::load(weight) }; PIXELS];
                    let corner = ring.as_ptr().add(x * across.stride * channels + channel);
                    for &start in starts {
                        let row = corner.add(start);
                        for tap in 0..across.taps {
                            weight = weight.wrapping_add(channels);
                            for (pixel, sum) in sums.iter_mut().enumerate() {
                                let value = V::load(
                                    row.add((pixel * across.stride + tap * across.dilation) * channels),
                                );
                                *sum = if MAXIMUM {
                                    value.max(*sum)
                                } else {
                                    value.mul_add(V::load(weight), *sum)
                                };
                            }
                        }
                    }
                    for (pixel, sum) in sums.into_iter().enumerate() {
                        clamp.apply(sum).store(out.as_mut_ptr().add((x + pixel) * channels + channel));
                    }
                }
            }
        }
    }
}
