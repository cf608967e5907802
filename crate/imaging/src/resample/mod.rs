//! Resamplers that match Pillow, OpenCV and scikit-image.
//!
//! Each is separable, so each library's module only says which source pixels an output pixel weighs, along one
//! axis. Sums run in a fixed order with no fused multiply-add, so every machine gets the same bits.

mod opencv;
mod pillow;
mod scikit_image;

use crate::Resampler;
use crate::plane::{Plane, Region};

/// Brightness from 0 to 255: whole levels in `u8`, or unrounded in `f32`.
pub(crate) trait Level: Copy + Default + PartialOrd + From<u8> + Into<f32> {
    /// The nearest whole level.
    fn to_byte(self) -> u8;
    /// The weighted sum of three levels, with weights in 65,536ths.
    fn mix(levels: [Self; 3], weights: [u32; 3]) -> Self;
    /// The same region, if its levels are whole.
    fn whole_levels(region: Region<Self>) -> Option<Region<u8>>;
}

impl Level for u8 {
    fn to_byte(self) -> u8 {
        self
    }

    fn mix([a, b, c]: [u8; 3], weights: [u32; 3]) -> u8 {
        ((u32::from(a) * weights[0] + u32::from(b) * weights[1] + u32::from(c) * weights[2] + 0x8000) >> 16)
            as u8
    }

    fn whole_levels(region: Region<u8>) -> Option<Region<u8>> {
        Some(region)
    }
}

impl Level for f32 {
    fn to_byte(self) -> u8 {
        (self + 0.5) as u8
    }

    fn mix([a, b, c]: [f32; 3], weights: [u32; 3]) -> f32 {
        (a * weights[0] as f32 + b * weights[1] as f32 + c * weights[2] as f32) / 65_536.0
    }

    fn whole_levels(_: Region<f32>) -> Option<Region<u8>> {
        None
    }
}

/// The weights that one output pixel gives to a run of source pixels.
struct Taps {
    start: usize,
    weights: Vec<f64>,
}

impl Taps {
    /// Gathers weights given by source index, in any order and with repeats. There must be at least one.
    fn gather(weighted: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let weighted: Vec<_> = weighted.into_iter().collect();
        let indices = || weighted.iter().map(|&(index, _)| index);
        let start = indices().min().unwrap_or(0);
        let mut weights = vec![0.0; indices().max().unwrap_or(0) + 1 - start];
        for (index, weight) in weighted {
            weights[index - start] += weight;
        }
        Self { start, weights }
    }
}

impl Resampler {
    /// Whether whole levels and floating-point ones give the same result.
    pub(crate) fn never_rounds(self) -> bool {
        matches!(self, Self::ScikitImage | Self::Torchxrayvision)
    }
}

/// Resizes a region. Whole levels stay whole wherever the matched library keeps them so.
pub(crate) fn resample<T: Level>(
    source: Region<T>,
    width: usize,
    height: usize,
    resampler: Resampler,
) -> Plane<f32> {
    let enlarges = width > source.width || height > source.height;
    let axis = |from: usize, to: usize| match resampler {
        Resampler::PillowNearest => pillow::nearest(from, to),
        Resampler::PillowBilinear => pillow::bilinear(from, to),
        Resampler::PillowBicubic => pillow::bicubic(from, to),
        Resampler::PillowLanczos => pillow::lanczos(from, to),
        Resampler::OpencvLinear => opencv::linear(from, to),
        Resampler::OpencvArea if enlarges => opencv::area_enlarging(from, to),
        Resampler::OpencvArea => opencv::area(from, to),
        Resampler::OpencvCubic => opencv::cubic(from, to),
        Resampler::ScikitImage => scikit_image::mirrored(from, to),
        Resampler::Torchxrayvision => scikit_image::bordered(from, to),
    };
    let (across, down) = (axis(source.width, width), axis(source.height, height));
    match (resampler, T::whole_levels(source)) {
        (Resampler::Torchxrayvision, _) => {
            scikit_image::with_grey_border(convolve(source, &across, &down), source, &across, &down)
        }
        (Resampler::ScikitImage, _) | (_, None) => convolve(source, &across, &down),
        (Resampler::OpencvLinear, Some(bytes)) => opencv::linear_bytes(bytes, width, height),
        (Resampler::OpencvArea | Resampler::OpencvCubic, Some(_)) => {
            convolve(source, &across, &down).map(|level| level.to_byte().into())
        }
        (_, Some(bytes)) => pillow::convolve_bytes(bytes, &across, &down).map(f32::from),
    }
}

/// Sums down first, since whole rows vectorise, and then across the one row that results.
fn convolve<T: Level>(source: Region<T>, across: &[Taps], down: &[Taps]) -> Plane<f32> {
    let narrowed = |taps: &Taps| taps.weights.iter().map(|&weight| weight as f32).collect::<Vec<_>>();
    let across: Vec<_> = across.iter().map(|taps| (taps.start, narrowed(taps))).collect();
    let mut data = Vec::with_capacity(across.len() * down.len());
    let mut sums = vec![0.0_f32; source.width];
    for taps in down {
        sums.fill(0.0);
        for (y, weight) in (taps.start..).zip(narrowed(taps)) {
            for (sum, &level) in sums.iter_mut().zip(source.row(y)) {
                *sum += weight * level.into();
            }
        }
        data.extend(across.iter().map(|(start, weights)| {
            sums[*start..].iter().zip(weights).map(|(sum, weight)| sum * weight).sum::<f32>()
        }));
    }
    Plane { width: across.len(), height: down.len(), data }
}

/// The cubic convolution kernel of Keys (1981). Libraries differ in its parameter `a`.
fn keys_cubic(distance: f64, a: f64) -> f64 {
    match distance.abs() {
        x if x < 1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x if x < 2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * a,
        _ => 0.0,
    }
}

/// For each output pixel, the source pixel whose centre is at or before its own, and how far past that it is.
fn centres(from: usize, to: usize) -> impl Iterator<Item = (isize, f64)> {
    let scale = from as f64 / to as f64;
    (0..to).map(move |index| {
        let centre = (index as f64 + 0.5) * scale - 0.5;
        (centre.floor() as isize, centre - centre.floor())
    })
}
