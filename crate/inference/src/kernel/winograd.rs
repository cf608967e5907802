//! 3 x 3 convolution with fewer multiplications (Lavin and Gray's use of Winograd's algorithm).
//!
//! A tile of 6 x 6 inputs is transformed so that 36 products per channel pair give 4 x 4 outputs,
//! where the direct way takes 144. Small maps use 4 x 4 tiles: 16 products in place of 36.
//! The large tile interpolates at 0, ±√½, ±√2 and infinity, which rounds less than whole numbers do.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::activation::{Clamp, Finish};
use super::buffer::{Buffer, LINE};
use super::direct::Filters;
use super::geometry::{Shape, Slide, Window};
use super::operand::Operand;
use super::product::{Weights, row_start};
use super::vector::{Simd, Vector};

const SMALL: usize = 4;
const LARGE: usize = 6;
/// Tiles that are transformed and multiplied together.
const BLOCK_TILES: usize = 24;

pub struct Winograd {
    window: Window,
    /// The side of an input tile.
    side: usize,
    /// A matrix for each place in the tile, row by row.
    weights: Vec<Weights>,
    bias: Vec<f32>,
}

impl Winograd {
    /// The side of the input tile that is fastest for these filters, unless the direct way is faster.
    pub fn best_side(filters: &Filters) -> Option<usize> {
        /// With fewer rows than this, a product waits for its weights to come from memory.
        const FEWEST_ROWS: usize = 5;
        /// What transforming one value costs, in multiplications.
        const TRANSFORM: u64 = 6;
        let fits = |slide: Slide| (slide.taps, slide.stride, slide.dilation) == (3, 1, 1);
        if !fits(filters.window.down) || !fits(filters.window.across) {
            return None;
        }
        let output = filters.output();
        let (inputs, outputs) = (filters.depth() as u64 / 9, output.channels as u64);
        let products = |rows: usize| rows.max(FEWEST_ROWS) as u64 * inputs * outputs;
        let cost = |&side: &usize| {
            let tiles = output.height.div_ceil(side - 2) * output.width.div_ceil(side - 2);
            (side * side) as u64 * (products(tiles) + tiles as u64 * TRANSFORM * (inputs + outputs))
        };
        [SMALL, LARGE].into_iter().min_by_key(cost).filter(|side| cost(side) < 9 * products(output.pixels()))
    }

    pub fn new(simd: Simd, filters: &Filters, side: usize) -> Self {
        let (depth, no_bias) = (filters.depth(), vec![0.0; filters.bias.len()]);
        let tap = |tap: usize| {
            Weights::pack(simd, depth / 9, &no_bias, |row, column| {
                filters.weights[column * depth + row * 9 + tap]
            })
        };
        let columns: [_; 3] = std::array::from_fn(|x| [tap(x), tap(3 + x), tap(6 + x)]);
        let factors = filter_transform(side);
        let mut weights = Vec::new();
        for &down in &factors {
            let row = columns.each_ref().map(|column| Weights::combine(column, down));
            weights.extend(factors.iter().map(|&across| Weights::combine(&row, across)));
        }
        Self { window: filters.window, side, weights, bias: filters.bias.clone() }
    }

    pub(super) fn output(&self) -> Shape {
        self.window.output(self.bias.len())
    }

    pub(super) fn compute<V: Vector>(&self, operand: &Operand, out: &mut [f32], finish: Finish) {
        match self.side {
            SMALL => self.compute_tiles::<V, SMALL>(operand, out, finish),
            _ => self.compute_tiles::<V, LARGE>(operand, out, finish),
        }
    }

    fn compute_tiles<V: Vector, const SIDE: usize>(
        &self,
        operand: &Operand,
        out: &mut [f32],
        finish: Finish,
    ) {
        let (inputs, output) = (operand.shape.channels, self.output());
        assert!(inputs == self.weights[0].depth && out.len() == output.values());
        assert!(inputs.is_multiple_of(V::LANES) && output.channels.is_multiple_of(V::LANES));
        let across = output.width.div_ceil(SIDE - 2);
        let tiles = output.height.div_ceil(SIDE - 2) * across;
        let corner = |tile: usize| (tile / across * (SIDE - 2), tile % across * (SIDE - 2));
        let block = tiles.div_ceil(tiles.div_ceil(BLOCK_TILES)).next_multiple_of(V::ROWS);
        // The extra line keeps the places of a tile from falling into one cache set.
        let (left_size, product_size) = (block * inputs + LINE, block * output.channels + LINE);
        let (mut left, mut products) =
            (Buffer::zeros(SIDE * SIDE * left_size), Buffer::zeros(SIDE * SIDE * product_size));
        let (zeros, mut spare) = (Buffer::zeros(inputs), Buffer::zeros(output.channels));
        let mut finished = 0;
        for first in (0..tiles).step_by(block) {
            let count = block.min(tiles - first);
            for row in 0..count {
                let to = &mut left[row_start::<V>(row, inputs)..];
                self.spread::<V, SIDE>(operand, corner(first + row), &zeros, to, left_size);
            }
            let places = left.chunks_exact(left_size).zip(products.chunks_exact_mut(product_size));
            for (weights, (left, product)) in self.weights.iter().zip(places) {
                weights.multiply::<V>(left, &mut product[..count * output.channels], Clamp::NONE);
            }
            for row in 0..count {
                let from = &products[row * output.channels..];
                self.collect::<V, SIDE>(
                    from,
                    product_size,
                    corner(first + row),
                    out,
                    &mut spare,
                    finish.early(),
                );
            }
            let whole_rows = corner(first + count).0.min(output.height);
            let end = whole_rows * output.width * output.channels;
            finish.late::<V>(&mut out[finished..end], finished);
            finished = end;
        }
    }

    /// Transforms the input tile for the outputs at `corner` into one row of each place's left matrix.
    fn spread<V: Vector, const SIDE: usize>(
        &self,
        operand: &Operand,
        corner: (usize, usize),
        zeros: &[f32],
        to: &mut [f32],
        place_size: usize,
    ) {
        let (Shape { height, width, channels }, values) = (operand.shape, operand.whole());
        let mut pixels = [[zeros[..channels].as_ptr(); SIDE]; SIDE];
        for (column, pixels) in pixels.iter_mut().enumerate() {
            for (row, pixel) in pixels.iter_mut().enumerate() {
                let y = (corner.0 + row).wrapping_sub(self.window.down.before);
                let x = (corner.1 + column).wrapping_sub(self.window.across.before);
                if y < height && x < width {
                    *pixel = values[(y * width + x) * channels..][..channels].as_ptr();
                }
            }
        }
        let to =
            to[..(SIDE * SIDE - 1) * place_size + (channels - V::LANES) * V::ROWS + V::LANES].as_mut_ptr();
        V::enter(
            #[inline(always)]
            || {
                let mut rows = [[V::splat(0.0); LARGE]; LARGE];
                for channel in (0..channels).step_by(V::LANES) {
                    for (column, pixels) in pixels.iter().enumerate() {
                        let mut line = [V::splat(0.0); LARGE];
                        for (value, pixel) in line.iter_mut().zip(pixels) {
                            // SAFETY: each pointer came from a slice of `channels` values.
                            *value = unsafe { V::load(pixel.add(channel)) };
                        }
                        for (row, value) in rows[..SIDE].iter_mut().zip(input_transform::<V, SIDE>(line)) {
                            row[column] = value;
                        }
                    }
                    let mut at = channel * V::ROWS;
                    for row in &rows[..SIDE] {
                        for value in &input_transform::<V, SIDE>(*row)[..SIDE] {
                            // SAFETY: `to` came from a slice that ends after the last of these.
                            unsafe { value.store(to.add(at)) };
                            at += place_size;
                        }
                    }
                }
            },
        );
    }

    /// Transforms one row of each place's product into the outputs at `corner`. Those that fall
    /// outside the map go to `spare`.
    fn collect<V: Vector, const SIDE: usize>(
        &self,
        from: &[f32],
        place_size: usize,
        corner: (usize, usize),
        out: &mut [f32],
        spare: &mut [f32],
        clamp: Clamp,
    ) {
        let Shape { height, width, channels } = self.output();
        let from = from[..(SIDE * SIDE - 1) * place_size + channels].as_ptr();
        let out = out[..height * width * channels].as_mut_ptr();
        let mut pixels = [[spare[..channels].as_mut_ptr(); LARGE - 2]; LARGE - 2];
        for y in corner.0..height.min(corner.0 + SIDE - 2) {
            for x in corner.1..width.min(corner.1 + SIDE - 2) {
                pixels[y - corner.0][x - corner.1] = out.wrapping_add((y * width + x) * channels);
            }
        }
        V::enter(
            #[inline(always)]
            || {
                let mut rows = [[V::splat(0.0); LARGE]; LARGE - 2];
                for (index, bias) in self.bias.chunks_exact(V::LANES).enumerate() {
                    let (channel, bias) = (index * V::LANES, V::read(bias));
                    for column in 0..SIDE {
                        let mut line = [V::splat(0.0); LARGE];
                        for (row, value) in line[..SIDE].iter_mut().enumerate() {
                            // SAFETY: `from` came from a slice that ends after the last of these.
                            *value =
                                unsafe { V::load(from.add((row * SIDE + column) * place_size + channel)) };
                        }
                        for (row, value) in rows[..SIDE - 2].iter_mut().zip(output_transform::<V, SIDE>(line))
                        {
                            row[column] = value;
                        }
                    }
                    for (row, pixels) in rows[..SIDE - 2].iter().zip(&pixels) {
                        for (pixel, value) in pixels[..SIDE - 2].iter().zip(output_transform::<V, SIDE>(*row))
                        {
                            // SAFETY: each pointer is a pixel of the output, or `spare`.
                            unsafe { clamp.apply(value + bias).store(pixel.add(channel)) };
                        }
                    }
                }
            },
        );
    }
}

/// For each interpolation point `p`: 1, `p` and `p²`, over the product of its distances to the others.
fn filter_transform(side: usize) -> Vec<[f32; 3]> {
    let root = std::f64::consts::SQRT_2;
    let points: &[f64] =
        if side == SMALL { &[0.0, 1.0, -1.0] } else { &[0.0, 1.0 / root, -1.0 / root, root, -root] };
    let finite = points.iter().map(|&point| {
        let distances: f64 =
            points.iter().filter(|&&other| other != point).map(|other| point - other).product();
        [1.0, point, point * point].map(|power| (power / distances) as f32)
    });
    finite.chain([[0.0, 0.0, 1.0]]).collect()
}

/// For each point, the polynomial that vanishes at the others, with the inputs in place of powers.
#[inline(always)]
fn input_transform<V: Vector, const SIDE: usize>([d0, d1, d2, d3, d4, d5]: [V; LARGE]) -> [V; LARGE] {
    if SIDE == SMALL {
        return [d2 - d0, d2 + d1, d2 - d1, d3 - d1, d4, d5];
    }
    let (half, two, both) = (V::splat(-0.5), V::splat(-2.0), V::splat(-2.5));
    let (near_even, near_odd) = (d2.mul_add(two, d4), d1.mul_add(two, d3) * V::splat(FRAC_1_SQRT_2));
    let (far_even, far_odd) = (d2.mul_add(half, d4), d1.mul_add(half, d3) * V::splat(SQRT_2));
    let (first, last) = (d2.mul_add(both, d0 + d4), d3.mul_add(both, d1 + d5));
    [first, near_even + near_odd, near_even - near_odd, far_even + far_odd, far_even - far_odd, last]
}

/// Output `i` is the sum of each point's product times the point to the power `i`.
#[inline(always)]
fn output_transform<V: Vector, const SIDE: usize>([m0, m1, m2, m3, m4, m5]: [V; LARGE]) -> [V; LARGE - 2] {
    if SIDE == SMALL {
        return [m0 + m1 + m2, m1 - m2 + m3, m4, m5];
    }
    let (half, two) = (V::splat(0.5), V::splat(2.0));
    let (near_even, near_odd) = (m1 + m2, (m1 - m2) * V::splat(FRAC_1_SQRT_2));
    let (far_even, far_odd) = (m3 + m4, (m3 - m4) * V::splat(SQRT_2));
    [
        m0 + near_even + far_even,
        near_odd + far_odd,
        near_even.mul_add(half, far_even * two),
        near_odd.mul_add(half, far_odd.mul_add(two, m5)),
    ]
}
