//! The random numbers behind resamples. Changing anything here changes every saved result's intervals.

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
