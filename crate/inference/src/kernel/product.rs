//! The matrix product that every convolution comes down to.
//!
//! The left matrix has a row for each pixel. It is packed in groups of `ROWS` rows; within a group,
//! one vector from each row follows in turn. The right matrix holds the weights, packed once in
//! panels of two vectors' width. The inner loop thus reads both straight through.

use super::activation::Clamp;
use super::buffer::Buffer;
use super::geometry::CHANNEL_STEP;
use super::vector::{Simd, Vector};

/// The most rows in a group, for any vector.
const MOST_ROWS: usize = 6;

/// The most rows in a block. More would push the block's output out of the first-level cache.
const BLOCK_ROWS: usize = 60;
/// The most packed values in a block, unless its rows are very long: half of a second-level cache.
const BLOCK_VALUES: usize = 1 << 16;

/// How many rows of this length to multiply at a time: whole groups, for any vector.
pub(super) fn block_rows(depth: usize) -> usize {
    (BLOCK_VALUES / depth).clamp(24, BLOCK_ROWS) / 12 * 12
}

/// Where a row of a packed left matrix begins. Its vectors are `V::ROWS * V::LANES` apart.
#[inline(always)]
pub(super) fn row_start<V: Vector>(row: usize, depth: usize) -> usize {
    row / V::ROWS * V::ROWS * depth + row % V::ROWS * V::LANES
}

/// The right matrix. Each panel starts with a row of biases.
pub(super) struct Weights {
    panels: Buffer,
    lanes: usize,
    rows: usize,
    /// The length of a row of the left matrix: `rows`, rounded up to whole vectors.
    pub depth: usize,
    pub columns: usize,
}

impl Weights {
    /// Packs `weight(row, column)`, with a column for each bias.
    pub fn pack(simd: Simd, rows: usize, bias: &[f32], weight: impl Fn(usize, usize) -> f32) -> Self {
        let (lanes, columns) = (simd.lanes(), bias.len());
        assert!(rows > 0 && columns.is_multiple_of(CHANNEL_STEP));
        let depth = rows.next_multiple_of(lanes);
        let mut panels = Buffer::zeros((rows + 1) * columns);
        for (index, panel) in panels.chunks_mut((rows + 1) * 2 * lanes).enumerate() {
            let (first, width) = (index * 2 * lanes, panel.len() / (rows + 1));
            panel[..width].copy_from_slice(&bias[first..][..width]);
            for (row, values) in panel.chunks_exact_mut(width).skip(1).enumerate() {
                values.iter_mut().zip(first..).for_each(|(value, column)| *value = weight(row, column));
            }
        }
        Self { panels, lanes, rows, depth, columns }
    }

    /// The sum of matrices of one size, each times its factor.
    pub fn combine(terms: &[Self], factors: [f32; 3]) -> Self {
        let mut panels = Buffer::zeros(terms[0].panels.len());
        let values = terms[0].panels.iter().zip(&*terms[1].panels).zip(&*terms[2].panels);
        for (sum, ((a, b), c)) in panels.iter_mut().zip(values) {
            *sum = a * factors[0] + b * factors[1] + c * factors[2];
        }
        Self { panels, ..terms[0] }
    }

    /// Fills `out`, row by row, with the clamped product of a packed `left` and these weights.
    pub fn multiply<V: Vector>(&self, left: &[f32], out: &mut [f32], clamp: Clamp) {
        let rows = out.len() / self.columns;
        assert!(self.lanes == V::LANES && left.len() >= rows.next_multiple_of(V::ROWS) * self.depth);
        assert!(left.as_ptr().addr().is_multiple_of(16));
        for (index, panel) in self.panels.chunks((self.rows + 1) * 2 * V::LANES).enumerate() {
            let mut strip = Strip {
                left: left.as_ptr(),
                panel: panel.as_ptr(),
                out: out[index * 2 * V::LANES..].as_mut_ptr(),
                terms: self.rows,
                depth: self.depth,
                columns: self.columns,
                clamp,
            };
            // SAFETY: the assertion covers `left`; `out` has `rows` rows, and the panel's columns within them.
            unsafe {
                if V::LANES == CHANNEL_STEP && panel.len() == (self.rows + 1) * V::LANES {
                    strip.compute::<V, 1>(rows);
                } else {
                    strip.compute::<V, 2>(rows);
                }
            }
        }
    }
}

/// Steps a pointer that is on a vector's boundary to another such boundary.
///
/// The mask changes nothing. It hides the step from LLVM's loop optimiser, which would otherwise
/// compute each load's address apart, where WebAssembly can add a constant offset for free.
#[inline(always)]
fn advance<T>(pointer: *const T, count: usize) -> *const T {
    pointer.map_addr(|address| address.wrapping_add(count * size_of::<T>()) & !15)
}

/// The rows that are still to be multiplied by one panel.
struct Strip {
    left: *const f32,
    panel: *const f32,
    out: *mut f32,
    terms: usize,
    depth: usize,
    columns: usize,
    clamp: Clamp,
}

impl Strip {
    /// # Safety
    /// The pointers must have room for `rows` rows, and the panel be `VECTORS` wide.
    #[inline(always)]
    unsafe fn compute<V: Vector, const VECTORS: usize>(&mut self, rows: usize) {
        // SAFETY: the groups add up to `rows`.
        unsafe {
            match V::ROWS {
                MOST_ROWS => self.groups::<V, MOST_ROWS, VECTORS>(rows / V::ROWS),
                _ => self.groups::<V, 4, VECTORS>(rows / V::ROWS),
            }
            match rows % V::ROWS {
                1 => self.groups::<V, 1, VECTORS>(1),
                2 => self.groups::<V, 2, VECTORS>(1),
                3 => self.groups::<V, 3, VECTORS>(1),
                4 => self.groups::<V, 4, VECTORS>(1),
                5 => self.groups::<V, 5, VECTORS>(1),
                _ => {}
            }
        }
    }

    /// Computes the first `ROWS` rows of each of the next `count` groups.
    ///
    /// # Safety
    /// As for `compute`, with room for those rows.
    #[inline(always)]
    unsafe fn groups<V: Vector, const ROWS: usize, const VECTORS: usize>(&mut self, count: usize) {
        V::enter(
            #[inline(always)]
            // SAFETY: a panel starts on a cache line and has `terms + 1` rows of whole vectors, so `right` is
            // aligned and stops at its last. `terms <= depth` keeps `values` within its group.
            || unsafe {
                let Self { mut left, panel, mut out, terms, depth, columns, clamp } = *self;
                for _ in 0..count {
                    let biases = panel.cast::<[V; VECTORS]>();
                    let (mut sums, mut right) = ([*biases; ROWS], biases.add(1));
                    let (mut values, mut remaining) = (left, terms);
                    'sum: loop {
                        for lane in 0..V::LANES {
                            let (weights, values) = (*right.add(lane), values.add(lane));
                            for (row, sums) in sums.iter_mut().enumerate() {
                                let value = V::splat(*values.add(row * V::LANES));
                                for (sum, weight) in sums.iter_mut().zip(weights) {
                                    *sum = value.mul_add(weight, *sum);
                                }
                            }
                            // A branch after each term also stops compilers from hoisting the loads of
                            // all four, which would spill the sums.
                            if remaining == lane + 1 {
                                break 'sum;
                            }
                        }
                        remaining -= V::LANES;
                        values = advance(values, V::ROWS * V::LANES);
                        right = advance(right, V::LANES);
                    }
                    left = left.add(depth * V::ROWS);
                    for sums in sums {
                        for (vector, sum) in sums.into_iter().enumerate() {
                            clamp.apply(sum).store(out.add(vector * V::LANES));
                        }
                        out = out.wrapping_add(columns);
                    }
                }
                (self.left, self.out) = (left, out);
            },
        );
    }
}
