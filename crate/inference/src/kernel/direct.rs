//! Convolution as one matrix product, a block of pixels at a time.

use super::activation::Finish;
use super::buffer::Buffer;
use super::geometry::{Shape, Window};
use super::operand::Operand;
use super::padded::PaddedImage;
use super::product::{Weights, block_rows, row_start};
use super::vector::{Simd, Vector};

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
        let stored: Vec<_> = (0..depth).map(|row| row % channels * taps + row / channels).collect();
        let weight = |row: usize, column: usize| filters.weights[column * depth + stored[row]];
        Self { window: filters.window, order, weights: Weights::pack(simd, depth, &filters.bias, weight) }
    }

    pub(super) fn output(&self) -> Shape {
        self.window.output(self.weights.columns)
    }

    pub(super) fn start<'a>(&'a self, operand: &'a Operand<'a>) -> Convolving<'a> {
        let depth = self.weights.depth;
        let most_pixels = block_rows(depth);
        let image = (self.order == Order::Planes).then(|| PaddedImage::pad(operand, self.window));
        Convolving { direct: self, operand, image, most_pixels, packed: Buffer::zeros(most_pixels * depth) }
    }
}

/// A convolution with its input and its work space.
pub(super) struct Convolving<'a> {
    direct: &'a Direct,
    operand: &'a Operand<'a>,
    image: Option<PaddedImage>,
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
            match &mut self.image {
                Some(image) => image.pack::<V>(first, count, weights.depth, &mut self.packed),
                None => self.pack::<V>(first, count),
            }
            weights.multiply::<V>(&self.packed, out, finish.early());
            finish.late::<V>(out, first * weights.columns);
            first += count;
        }
    }

    fn pack<V: Vector>(&mut self, first: usize, count: usize) {
        let (Window { down, across }, depth) = (self.direct.window, self.direct.weights.depth);
        let (operand, packed) = (self.operand, &mut *self.packed);
        let Shape { height, width, channels } = operand.shape;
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
                                operand.copy_pixel::<V>(y * width + x, &mut packed[at..], step);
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
