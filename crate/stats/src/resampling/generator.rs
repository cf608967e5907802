//! The random numbers behind resamples. Changing anything here changes every saved result's intervals.

use std::array;

use wide::u32x4;

/// Blackman and Vigna's xoshiro128++, started by SplitMix64.
pub(crate) struct Generator([u32; 4]);

impl Generator {
    /// Each `stream` of a seed is a sequence of its own, so resamples can be drawn in any order.
    pub(crate) fn new(seed: u32, stream: u32) -> Generator {
        let mut counter = u64::from(seed) << 32 | u64::from(stream);
        let mut mix = || {
            counter = counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let bits = (counter ^ (counter >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            bits ^ (bits >> 31)
        };
        let (first, second) = (mix(), mix());
        Generator([first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32])
    }

    #[inline]
    fn draw(&mut self) -> u32 {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9), (d ^ b).rotate_left(11)];
        a.wrapping_add(d).rotate_left(7).wrapping_add(a)
    }

    /// A uniform number between 0 and 1, and neither.
    pub(crate) fn fraction(&mut self) -> f64 {
        (f64::from(self.draw()) + 0.5) / 4_294_967_296.0
    }

    /// Fisher and Yates's shuffle.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }

    /// The numbers below `count`, in a random order.
    pub(crate) fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..count).collect();
        self.shuffle(&mut numbers);
        numbers
    }

    /// A uniform number below `bound`, by Lemire's multiplication with rejection.
    #[inline]
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        loop {
            let product = u64::from(self.draw()) * u64::from(bound);
            let fraction = product as u32;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }
}

/// Counts how often each of four streams, from `first` on, draws each place in as many draws as there are places. The
/// streams run in the lanes of one vector, and draw what [`Generator::below`] does.
pub(crate) fn count_four_draws(seed: u32, first: u32, counts: &mut [[u8; 4]]) {
    const BATCH: usize = 256;
    let bound = counts.len() as u32;
    let streams = [0, 1, 2, 3].map(|lane| Generator::new(seed, first + lane).0);
    let mut state: [u32x4; 4] = array::from_fn(|word| u32x4::from_array(streams.map(|own| own[word])));
    let [bounds, least] = [bound, bound.wrapping_neg() % bound.max(1)].map(u32x4::splat);
    let rotate = |bits: u32x4, by: u32| (bits << by) | (bits >> (32 - by));
    let (mut places, mut rejected) = ([u32x4::ZERO; BATCH], u32x4::ZERO);
    for done in (0..counts.len()).step_by(BATCH) {
        let places = &mut places[..BATCH.min(counts.len() - done)];
        for place in places.iter_mut() {
            let [a, b, c, d] = state;
            state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9), rotate(d ^ b, 11)];
            let (fraction, whole) = (rotate(a + d, 7) + a).mul_keep_low_high(bounds);
            // All ones, which is -1 and no place.
            let is_rejected = fraction.simd_lt(least);
            (*place, rejected) = (whole | is_rejected, rejected - is_rejected);
        }
        for four in places.iter() {
            for (lane, &place) in four.as_array().iter().enumerate() {
                if let Some(own) = counts.get_mut(place as usize) {
                    own[lane] = own[lane].wrapping_add(1);
                }
            }
        }
    }
    for (lane, &again) in rejected.as_array().iter().enumerate() {
        let mut generator = Generator(state.map(|word| word.as_array()[lane]));
        for _ in 0..again {
            let count = &mut counts[generator.below(bound) as usize][lane];
            *count = count.wrapping_add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_streams_together_draw_what_each_does_alone() {
        // The last size rejects about 220 draws in each stream.
        for places in [1, 2, 255, 257, 1_000_003] {
            let (mut together, mut alone) = (vec![[0; 4]; places], vec![[0; 4]; places]);
            count_four_draws(42, 8, &mut together);
            for (lane, stream) in (8..12).enumerate() {
                let mut generator = Generator::new(42, stream);
                (0..places).for_each(|_| alone[generator.below(places as u32) as usize][lane] += 1);
            }
            assert!(together == alone, "{places} places");
        }
    }
}
