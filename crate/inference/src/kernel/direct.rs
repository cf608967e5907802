//! Convolution as one matrix product, a block of pixels at a time.

use super::activation::Finish;
use super::buffer::Buffer;
use super::geometry::{Shape, Window};
use super::product::{MOST_ROWS, Weights, row_start};
use super::source::Source;
use super::vector::{Simd, Vector};

/// The most pixels in a block. More would push the block's output out of the first-level cache.
const BLOCK_PIXELS: usize = 60;
/// The most packed values in a block, unless its windows are very large: half of a second-level cache.
const BLOCK_VALUES: usize = 1 << 16;

/// A convolution's filters as ONNX stores them: by output channel, input channel, row and column.
pub struct Filters {
    pub window: Window,
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Filters {
    /// The weights of one output channel.
    pub fn depth(&self) -> usize {
        self.weights.len() / self.bias.len()
    }

    pub fn output(&self) -> Shape {
        self.window.output(self.bias.len())
    }
}

/// How a convolution's input lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// A feature map.
    Pixels,
    /// One plane after another, in any number: the image itself.
    Planes,
}

pub struct Direct {
    window: Window,
    pub order: Order,
    weights: Weights,
}

impl Direct {
    pub fn new(simd: Simd, filters: &Filters, order: Order) -> Self {
        let (depth, taps) = (filters.depth(), filters.window.taps());
        let channels = depth / taps;
        let stored: Vec<_> = match order {
            Order::Pixels => (0..depth).map(|row| row % channels * taps + row / channels).collect(),
            Order::Planes => (0..depth).collect(),
        };
        let weight = |row: usize, column: usize| filters.weights[column * depth + stored[row]];
        Self { window: filters.window, order, weights: Weights::pack(simd, depth, &filters.bias, weight) }
    }

    pub(super) fn output(&self) -> Shape {
        self.window.output(self.weights.columns)
    }

    pub(super) fn start<'a>(&'a self, source: &'a Source<'a>) -> Convolving<'a> {
        let depth = self.weights.depth;
        let most_pixels = (BLOCK_VALUES / depth).clamp(24, BLOCK_PIXELS) / 12 * 12;
        let planes = (self.order == Order::Planes).then(|| Planes::pad(source, self.window));
        Convolving { direct: self, source, planes, most_pixels, packed: Buffer::zeros(most_pixels * depth) }
    }
}

/// A convolution with its input and its work space.
pub(super) struct Convolving<'a> {
    direct: &'a Direct,
    source: &'a Source<'a>,
    planes: Option<Planes>,
    most_pixels: usize,
    packed: Buffer,
}

impl Convolving<'_> {
    /// Fills `out` with the output pixels from `first` on.
    pub fn compute<V: Vector>(&mut self, mut first: usize, out: &mut [f32], finish: Finish) {
        let weights = &self.direct.weights;
        let pixels = out.len() / weights.columns;
        let block = pixels.div_ceil(pixels.div_ceil(self.most_pixels)).next_multiple_of(V::ROWS);
        for out in out.chunks_mut(block * weights.columns) {
            let count = out.len() / weights.columns;
            match &self.planes {
                Some(planes) => planes.pack::<V>(first, count, weights.depth, &mut self.packed),
                None => self.pack::<V>(first, count),
            }
            weights.multiply::<V>(&self.packed, out, finish.early());
            finish.late::<V>(out, first * weights.columns);
            first += count;
        }
    }

    fn pack<V: Vector>(&mut self, first: usize, count: usize) {
        let (Window { down, across }, depth) = (self.direct.window, self.direct.weights.depth);
        let (source, packed) = (self.source, &mut *self.packed);
        let Shape { height, width, channels } = source.shape;
        let step = V::ROWS * V::LANES;
        V::enter(
            #[inline(always)]
            || {
                let (mut y, mut x) = (first / across.positions, first % across.positions);
                for row in 0..count {
                    let mut at = row_start::<V>(row, depth);
                    for tap_y in 0..down.taps {
                        for tap_x in 0..across.taps {
                            let (y, x) = (down.index(y, tap_y), across.index(x, tap_x));
                            if y < height && x < width {
                                source.copy_pixel::<V>(y * width + x, &mut packed[at..], step);
                            } else {
                                for vector in 0..channels / V::LANES {
                                    V::splat(0.0).write(&mut packed[at + vector * step..]);
                                }
                            }
                            at += channels * V::ROWS;
                        }
                    }
                    (y, x) = if x + 1 == across.positions { (y + 1, 0) } else { (y, x + 1) };
                }
            },
        );
    }
}

/// A padded copy of an image, with the distance from a window's corner to each of its values.
struct Planes {
    window: Window,
    values: Vec<f32>,
    width: usize,
    offsets: Vec<usize>,
}

impl Planes {
    fn pad(source: &Source, window: Window) -> Self {
        let (Window { down, across }, shape) = (window, source.shape);
        let height = down.reach().max(down.before + shape.height);
        let width = across.reach().max(across.before + shape.width);
        let mut values = vec![0.0; shape.channels * height * width];
        for (index, row) in source.whole().chunks_exact(shape.width).enumerate() {
            let y = index / shape.height * height + down.before + index % shape.height;
            values[y * width + across.before..][..shape.width].copy_from_slice(row);
        }
        let offset = |index: usize| {
            let (plane, tap) = (index / window.taps(), index % window.taps());
            (plane * height + tap / across.taps * down.dilation) * width + tap % across.taps * across.dilation
        };
        Self { window, values, width, offsets: (0..shape.channels * window.taps()).map(offset).collect() }
    }

    fn pack<V: Vector>(&self, first: usize, count: usize, depth: usize, packed: &mut [f32]) {
        let Window { down, across } = self.window;
        assert!(first + count <= down.positions * across.positions && self.offsets.len() <= depth);
        let groups = packed.chunks_exact_mut(V::ROWS * depth).take(count.div_ceil(V::ROWS));
        for (group, packed) in groups.enumerate() {
            let mut corners = [0; MOST_ROWS];
            for (row, corner) in corners[..V::ROWS].iter_mut().enumerate() {
                let pixel = first + (group * V::ROWS + row).min(count - 1);
                *corner = pixel / across.positions * down.stride * self.width
                    + pixel % across.positions * across.stride;
            }
            for (packed, offsets) in
                packed.chunks_exact_mut(V::ROWS * V::LANES).zip(self.offsets.chunks(V::LANES))
            {
                for (lane, offset) in offsets.iter().enumerate() {
                    for (row, corner) in corners[..V::ROWS].iter().enumerate() {
                        // SAFETY: the planes were padded to hold every window, and `lane` is below `LANES`.
                        unsafe {
                            *packed.get_unchecked_mut(row * V::LANES + lane) =
                                *self.values.get_unchecked(corner + offset);
                        }
                    }
                }
            }
        }
    }
}
