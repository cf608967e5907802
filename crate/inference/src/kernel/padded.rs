//! The input of a first convolution, whose few channels do not fill a vector.

use super::buffer::LINE;
use super::geometry::{Shape, Window};
use super::operand::Operand;
use super::product::row_start;
use super::vector::Vector;

/// A padded copy of an image with its channels side by side, so that a row of a window is one run of values.
pub(super) struct PaddedImage {
    window: Window,
    shape: Shape,
    values: Vec<f32>,
    /// The distance from a window's corner to each of its runs.
    runs: Vec<usize>,
    run_length: usize,
    /// A block's windows, one after another.
    windows: Vec<f32>,
}

impl PaddedImage {
    /// `operand` must be one plane after another.
    pub fn pad(operand: &Operand, window: Window) -> Self {
        let (Window { down, across }, Shape { height, width, channels }) = (window, operand.shape);
        let shape = Shape {
            height: down.reach().max(down.before + height),
            width: across.reach().max(across.before + width),
            channels,
        };
        // Runs are copied in whole vectors, so the last may be read past its end.
        let mut values = vec![0.0; shape.values() + LINE];
        for (index, row) in operand.whole().chunks_exact(width).enumerate() {
            let first =
                ((down.before + index % height) * shape.width + across.before) * channels + index / height;
            values[first..].chunks_mut(channels).zip(row).for_each(|(pixel, &value)| pixel[0] = value);
        }
        let taps_in_run = if across.dilation == 1 { across.taps } else { 1 };
        let offset = |tap: usize| {
            (tap / across.taps * down.dilation * shape.width + tap % across.taps * across.dilation) * channels
        };
        let runs = (0..window.taps()).step_by(taps_in_run).map(offset).collect();
        Self { window, shape, values, runs, run_length: taps_in_run * channels, windows: Vec::new() }
    }

    /// Packs the windows of `count` output pixels from `first` on, as a left matrix of that `depth`.
    pub fn pack<V: Vector>(&mut self, first: usize, count: usize, depth: usize, packed: &mut [f32]) {
        let (Window { down, across }, Shape { width, channels, .. }) = (self.window, self.shape);
        assert!(
            first + count <= down.positions * across.positions && self.runs.len() * self.run_length <= depth
        );
        assert!(count.next_multiple_of(V::ROWS) * depth <= packed.len() && depth.is_multiple_of(V::LANES));
        self.windows.resize(self.windows.len().max(count * depth + LINE), 0.0);
        let (values, windows, packed) =
            (self.values.as_ptr(), self.windows.as_mut_ptr(), packed.as_mut_ptr());
        let (runs, run_length) = (&self.runs, self.run_length);
        V::enter(
            #[inline(always)]
            // SAFETY: `values` holds every window and `windows` those of the block, each with a line to spare.
            || unsafe {
                let (mut y, mut x) = (first / across.positions, first % across.positions);
                for row in 0..count {
                    let corner = values.add((y * down.stride * width + x * across.stride) * channels);
                    let mut to = windows.add(row * depth);
                    for &run in runs {
                        // What spills past the run's end is overwritten by the next.
                        for at in (0..run_length).step_by(2 * V::LANES) {
                            V::load(corner.add(run + at)).store(to.add(at));
                            V::load(corner.add(run + at + V::LANES)).store(to.add(at + V::LANES));
                        }
                        to = to.add(run_length);
                    }
                    (y, x) = if x + 1 == across.positions { (y + 1, 0) } else { (y, x + 1) };
                }
                for row in 0..count {
                    let (from, to) = (windows.add(row * depth), packed.add(row_start::<V>(row, depth)));
                    for at in (0..depth).step_by(V::LANES) {
                        V::load(from.add(at)).store(to.add(at * V::ROWS));
                    }
                }
            },
        );
    }
}
