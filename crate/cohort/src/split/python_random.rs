//! CPython's `random.Random(seed).shuffle`, so that published splits come out row for row.
//!
//! The generator is MT19937 (Matsumoto and Nishimura, 1998), seeded from an array of one word.

const WORDS: usize = 624;
const SHIFT: usize = 397;

pub(crate) struct PythonRandom {
    state: [u32; WORDS],
    at: usize,
}

impl PythonRandom {
    pub fn new(seed: u32) -> Self {
        let spread = |word: u32, factor: u32| (word ^ (word >> 30)).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for at in 1..WORDS {
            state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        for (step, at) in (1..WORDS).cycle().take(2 * WORDS - 1).enumerate() {
            state[at] = if step < WORDS {
                (state[at] ^ spread(state[at - 1], 1_664_525)).wrapping_add(seed)
            } else {
                (state[at] ^ spread(state[at - 1], 1_566_083_941)).wrapping_sub(at as u32)
            };
            state[0] = if at == WORDS - 1 { state[at] } else { state[0] };
        }
        state[0] = 1 << 31;
        Self { state, at: 0 }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }

    /// Draws as many top bits as the bound has, until they fall below it.
    fn below(&mut self, bound: u32) -> u32 {
        loop {
            let draw = self.next_word() >> bound.leading_zeros();
            if draw < bound {
                return draw;
            }
        }
    }

    fn next_word(&mut self) -> u32 {
        let (at, next) = (self.at, (self.at + 1) % WORDS);
        let joined = (self.state[at] & 0x8000_0000) | (self.state[next] & 0x7fff_ffff);
        let mut word = self.state[(at + SHIFT) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        self.state[at] = word;
        self.at = next;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }
}
