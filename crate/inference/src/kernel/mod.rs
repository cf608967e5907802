//! The layers of convolutional networks and transformers, over plain slices. Nothing here knows of tract or ONNX.
//!
//! All the crate's unsafe code is here, to load and store vectors without a bounds check for each. The lengths that
//! a block relies on are asserted before its loop, so a wrong argument panics.

mod activation;
mod buffer;
mod channelwise;
mod direct;
mod geometry;
mod grouped;
mod layout;
mod matmul;
mod operand;
mod padded;
mod product;
mod rows;
mod vector;
mod winograd;

pub use activation::{Activation, Clamp};
pub use buffer::LINE;
pub use channelwise::Channelwise;
pub use direct::{Direct, Filters, Order};
pub use geometry::{CHANNEL_STEP, Shape, Slide, Window};
pub use grouped::Grouped;
pub use layout::Layout;
pub use matmul::MatMul;
pub use operand::{Access, Adjustment};
pub use rows::{RowStep, RowWork};
pub use vector::Simd;
pub use winograd::Winograd;

use activation::Finish;
use vector::Vector;

/// One pass over a feature map: read it, do the work, add a residual, apply an activation.
pub struct Layer {
    pub simd: Simd,
    pub access: Access,
    pub work: Work,
    pub activation: Activation,
}

pub enum Work {
    /// Writes out what is read. It takes no residual or activation.
    Copy,
    /// Sums each channel over the map. It takes no residual or activation.
    Sum,
    Direct(Direct),
    Winograd(Winograd),
    /// Its input must be one tensor, as it is.
    Grouped(Grouped),
    Channelwise(Channelwise),
    /// A convolution and its activation, whose rows go straight into a channelwise window.
    Chain(Direct, Activation, Channelwise),
}

impl Layer {
    pub fn output(&self) -> Shape {
        match &self.work {
            Work::Copy => self.access.shape,
            Work::Sum => Shape { height: 1, width: 1, ..self.access.shape },
            Work::Direct(direct) => direct.output(),
            Work::Winograd(winograd) => winograd.output(),
            Work::Grouped(grouped) => grouped.output(),
            Work::Channelwise(last) | Work::Chain(.., last) => last.output(),
        }
    }

    /// `tensors` are those of the access, and then the residual if there is one.
    pub fn compute(&self, tensors: &[&[f32]], out: &mut [f32]) {
        assert_eq!(out.len(), self.output().values());
        #[cfg(target_arch = "x86_64")]
        if self.simd != Simd::PORTABLE {
            return self.compute_with::<vector::avx2::Eight>(tensors, out);
        }
        debug_assert_eq!(self.simd, Simd::PORTABLE);
        self.compute_with::<wide::f32x4>(tensors, out)
    }

    fn compute_with<V: Vector>(&self, tensors: &[&[f32]], out: &mut [f32]) {
        let (operand, rest) = self.access.bind(tensors);
        let finish = Finish { residual: rest.first().copied(), activation: self.activation };
        match &self.work {
            Work::Copy => operand.copy_pixels::<V>(0, out),
            Work::Sum => operand.sum_pixels::<V>(out),
            Work::Direct(direct) => direct.start(&operand).compute::<V>(0, out, finish),
            Work::Winograd(winograd) => winograd.compute::<V>(&operand, out, finish),
            Work::Grouped(grouped) => grouped.compute::<V>(operand.whole(), out, finish),
            Work::Channelwise(channelwise) => {
                let fill = &mut |first, row: &mut [f32]| operand.copy_pixels::<V>(first, row);
                channelwise.compute::<V>(operand.shape, fill, out, finish);
            }
            Work::Chain(direct, activation, channelwise) => {
                let (mut convolving, between) =
                    (direct.start(&operand), Finish { residual: None, activation: *activation });
                let fill = &mut |first, row: &mut [f32]| convolving.compute::<V>(first, row, between);
                channelwise.compute::<V>(direct.output(), fill, out, finish);
            }
        }
    }
}
