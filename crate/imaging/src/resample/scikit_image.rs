//! `skimage.transform.resize`: a Gaussian blur when shrinking, then linear interpolation, as one set of weights.

use super::{Level, Taps, centres};
use crate::plane::{Plane, Region};

/// The level that is 0 in torchxrayvision's range of -1024 to 1024, and so lies beyond its edges.
const MID_GREY: f32 = 127.5;

/// `mode="reflect"`, the default: the image is mirrored about its edge pixels.
pub(super) fn mirrored(from: usize, to: usize) -> Vec<Taps> {
    let period = (2 * from as isize - 2).max(1);
    blurred_linear(from, to, |index| Some(index.rem_euclid(period).min((-index).rem_euclid(period)) as usize))
}

/// `mode="constant"`. The weight that falls outside is left for [`with_grey_border`].
pub(super) fn bordered(from: usize, to: usize) -> Vec<Taps> {
    blurred_linear(from, to, |index| usize::try_from(index).ok().filter(|&index| index < from))
}

/// `locate` gives the source pixel that stands at an index, which may be beyond an edge.
fn blurred_linear(from: usize, to: usize, locate: impl Fn(isize) -> Option<usize>) -> Vec<Taps> {
    let sigma = ((from as f64 / to as f64 - 1.0) / 2.0).max(0.0);
    let radius = (4.0 * sigma + 0.5) as isize;
    let bell = |step: isize| {
        if step == 0 { 1.0 } else { libm::exp(-0.5 * (step as f64 / sigma) * (step as f64 / sigma)) }
    };
    let gaussian: Vec<f64> = (-radius..=radius).map(bell).collect();
    let total: f64 = gaussian.iter().sum();

    let taps = |(before, fraction): (isize, f64)| {
        let mut weighted = Vec::new();
        for (index, share) in [(before, 1.0 - fraction), (before + 1, fraction)] {
            let Some(centre) = locate(index) else { continue };
            let blur = (centre as isize - radius..).zip(&gaussian);
            weighted
                .extend(blur.filter_map(|(index, weight)| Some((locate(index)?, share * weight / total))));
        }
        Taps::gather(weighted)
    };
    centres(from, to).map(taps).collect()
}

/// Adds the border's share to a resampled plane, then clips it as scikit-image does.
pub(super) fn with_grey_border<T: Level>(
    mut plane: Plane<f32>,
    source: Region<T>,
    across: &[Taps],
    down: &[Taps],
) -> Plane<f32> {
    let inside = |taps: &Taps| taps.weights.iter().sum::<f64>();
    let inside_across: Vec<f64> = across.iter().map(inside).collect();
    for (row, inside_down) in plane.data.chunks_exact_mut(plane.width).zip(down.iter().map(inside)) {
        for (level, inside_across) in row.iter_mut().zip(&inside_across) {
            *level += MID_GREY * (1.0 - inside_down * inside_across) as f32;
        }
    }
    // A weighted mean can leave the source's range only when the whole source is on one side of the border.
    let levels = || source.rows().flatten().map(|&level| -> f32 { level.into() });
    if levels().all(|level| level < MID_GREY) || levels().all(|level| level > MID_GREY) {
        let (least, greatest) = (levels().fold(f32::MAX, f32::min), levels().fold(f32::MIN, f32::max));
        plane.data.iter_mut().for_each(|level| *level = level.clamp(least, greatest));
    }
    plane
}
