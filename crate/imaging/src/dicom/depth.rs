//! Which bits of a sample are its value. Where the header and the pixels disagree, the pixels are kept.

use crate::ImageWarning;
use crate::codec::Samples;

/// What the header says of each sample.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    pub allocated: u32,
    pub stored: u32,
    /// How far above bit 0 High Bit puts the stored bits. Only old files have them anywhere else.
    pub shift: u32,
    pub signed: bool,
}

/// What a transfer syntax does to the samples.
#[derive(Clone, Copy, Default)]
pub(super) struct Compression {
    pub lossy: bool,
    /// JPEG 2000 and JPEG-LS, whose every bit is part of the value.
    pub has_own_depth: bool,
}

impl Depth {
    /// Turns samples into codes counted from the lowest stored value. Gives the bits of those, and any doubt.
    pub fn make_codes(self, samples: &mut Samples, compression: Compression) -> (u32, Option<ImageWarning>) {
        let Samples { words, bits, .. } = samples;
        let (mut shift, mut kept, mut stored, mut doubt) = (0, *bits, self.stored, None);
        if compression.has_own_depth && *bits > stored {
            let reach = self.reach(words, *bits);
            // Lossy compression can overshoot the stored range a little, which must clamp and not deepen the image.
            let overshoot = if compression.lossy { 1 << stored >> 3 } else { 0 };
            if reach >= (1 << stored) + overshoot {
                (stored, doubt) = (u32::BITS - reach.leading_zeros(), Some(ImageWarning::DeeperThanStated));
            }
        } else if !compression.has_own_depth {
            shift = if *bits == self.allocated { self.shift } else { 0 };
            let strays =
                |shift| words.iter().fold(0, |found, &word| found | self.stray_bits(word, *bits, shift));
            if stored < *bits && strays(shift) != 0 {
                if shift > 0 && strays(0) == 0 {
                    (shift, doubt) = (0, Some(ImageWarning::MisstatedHighBit));
                } else if !compression.lossy {
                    doubt = Some(ImageWarning::UnusedBitsSet);
                }
            }
            kept = if compression.lossy { *bits - shift } else { stored.min(*bits) };
        }

        let (up, down) = (16 - kept - shift, 16 - kept);
        let highest = u16::MAX >> (16 - stored);
        if self.signed {
            let half = (highest / 2) as i16;
            for word in words {
                let value = ((*word << up) as i16 >> down).clamp(-half - 1, half);
                *word = (value as u16).wrapping_add(half as u16 + 1);
            }
        } else {
            words.iter_mut().for_each(|word| *word = (*word << up >> down).min(highest));
        }
        (stored, doubt)
    }

    /// An unsigned number that needs as many bits as the furthest value does.
    fn reach(self, words: &[u16], bits: u32) -> u32 {
        let unused = 16 - bits;
        if !self.signed {
            return words.iter().fold(0, |most, &word| most.max(word << unused >> unused)).into();
        }
        let values = words.iter().map(|&word| (word << unused) as i16 >> unused);
        2 * values.fold(0, |most, value| most.max(value.max(!value))) as u32 + 1
    }

    /// The bits of a word that are set outside the stored ones, other than to extend a sign.
    fn stray_bits(self, word: u16, bits: u32, shift: u32) -> u16 {
        let (word, top) = (u32::from(word), self.stored + shift);
        let (below, above) = (word & ((1 << shift) - 1), word >> top);
        let extends_sign = self.signed && word >> (top - 1) == (1 << (bits + 1 - top)) - 1;
        (below | if extends_sign { 0 } else { above }) as u16
    }
}
