//! Histogram equalisation.

use crate::Equalise;
use crate::plane::Plane;
use crate::resample::Level;

/// The plane equalised over 256 levels, or `None` where the method leaves it as it is.
pub(crate) fn equalise<T: Level>(plane: &Plane<T>, method: Equalise) -> Option<Plane<T>> {
    let make_table = match method {
        Equalise::None => return None,
        Equalise::Pillow => pillow_table,
        Equalise::Opencv => opencv_table,
    };
    let mut counts = [0; 256];
    plane.data.iter().for_each(|level| counts[usize::from(level.to_byte())] += 1);
    let table = make_table(&counts, plane.data.len())?;
    Some(plane.map(|level| T::from(table[usize::from(level.to_byte())])))
}

fn pillow_table(counts: &[usize; 256], total: usize) -> Option<[u8; 256]> {
    let brightest = counts.iter().rfind(|&&count| count > 0)?;
    let step = Some((total - brightest) / 255).filter(|&step| step > 0)?;
    let mut below = step / 2;
    Some(counts.map(|count| {
        let level = (below / step).min(255) as u8;
        below += count;
        level
    }))
}

fn opencv_table(counts: &[usize; 256], total: usize) -> Option<[u8; 256]> {
    let darkest = *counts.iter().find(|&&count| count > 0 && count < total)?;
    let scale = 255.0 / (total - darkest) as f32;
    let mut up_to = 0;
    Some(counts.map(|count| {
        up_to += count;
        (up_to.saturating_sub(darkest) as f32 * scale).round_ties_even() as u8
    }))
}
