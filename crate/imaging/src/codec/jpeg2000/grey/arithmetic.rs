//! The MQ decoder (ITU-T T.800 annex C), without a branch on what it decodes.

use std::hint::select_unpredictable;

/// Table C.2: the rarer symbol's share, and the next state after the likelier and after the rarer symbol.
#[rustfmt::skip]
const ESTIMATES: [(u64, u64, u64); 47] = [
    (0x5601, 1, 1), (0x3401, 2, 6), (0x1801, 3, 9), (0x0AC1, 4, 12), (0x0521, 5, 29), (0x0221, 38, 33),
    (0x5601, 7, 6), (0x5401, 8, 14), (0x4801, 9, 14), (0x3801, 10, 14), (0x3001, 11, 17), (0x2401, 12, 18),
    (0x1C01, 13, 20), (0x1601, 29, 21), (0x5601, 15, 14), (0x5401, 16, 14), (0x5101, 17, 15), (0x4801, 18, 16),
    (0x3801, 19, 17), (0x3401, 20, 18), (0x3001, 21, 19), (0x2801, 22, 19), (0x2401, 23, 20), (0x2201, 24, 21),
    (0x1C01, 25, 22), (0x1801, 26, 23), (0x1601, 27, 24), (0x1401, 28, 25), (0x1201, 29, 26), (0x1101, 30, 27),
    (0x0AC1, 31, 28), (0x09C1, 32, 29), (0x08A1, 33, 30), (0x0521, 34, 31), (0x0441, 35, 32), (0x02A1, 36, 33),
    (0x0221, 37, 34), (0x0141, 38, 35), (0x0111, 39, 36), (0x0085, 40, 37), (0x0049, 41, 38), (0x0025, 42, 39),
    (0x0015, 43, 40), (0x0009, 44, 41), (0x0005, 45, 42), (0x0001, 45, 43), (0x5601, 46, 46),
];

/// A context: the rarer symbol's share in the top 16 bits, and at the bottom its state and the likelier symbol.
pub(super) type Context = u64;

pub(super) const fn context(state: u64, likelier: u64) -> Context {
    ESTIMATES[state as usize].0 << 48 | state << 1 | likelier
}

/// By a context's low bits, the next one after the likelier and after the rarer symbol.
static NEXT: [[Context; 2]; 128] = {
    let (mut next, mut at) = ([[0; 2]; 128], 0);
    while at < 2 * ESTIMATES.len() {
        let ((_, after_likelier, after_rarer), likelier) = (ESTIMATES[at / 2], at as u64 % 2);
        let swaps = matches!(at / 2, 0 | 6 | 14) as u64;
        next[at] = [context(after_likelier, likelier), context(after_rarer, likelier ^ swaps)];
        at += 1;
    }
    next
};

/// The interval and the code are held in the top 16 bits, with the code's next bits below.
#[derive(Clone, Copy)]
pub(super) struct Decoder<'a> {
    interval: u64,
    code: u64,
    /// The bits at the bottom of the code that are not yet read.
    unfilled: u32,
    /// From the last byte read on.
    rest: &'a [u8],
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let first = bytes.first().map_or(0xFF, |&byte| u64::from(byte));
        Self { interval: 1 << 63, code: first << 55, unfilled: 55, rest: bytes }
    }

    /// The byte after 0xFF overlaps it by a bit. After a marker or the end there are only ones.
    #[inline(always)]
    fn fill(&mut self) {
        while self.unfilled >= 8 {
            let (byte, bits, read) = match *self.rest {
                [0xFF, byte @ ..0x90, ..] => (byte, 7, 1),
                [..0xFF, byte, ..] => (byte, 8, 1),
                _ => (0xFF, 8, 0),
            };
            (self.unfilled, self.rest) = (self.unfilled - bits, &self.rest[read..]);
            self.code = self.code.wrapping_add(u64::from(byte) << self.unfilled);
        }
    }

    /// 0 or 1.
    #[inline(always)]
    pub fn decode(&mut self, context: &mut Context) -> u64 {
        if self.unfilled > 48 {
            self.fill();
        }
        let own = *context;
        let (share, next) = (own & 0xFFFF << 48, NEXT[own as usize % NEXT.len()]);
        let (rest, is_below) = (self.interval - share, self.code < share);
        let is_rarer = is_below ^ (rest < share);
        let interval = select_unpredictable(is_below, share, rest);
        let shift = interval.leading_zeros();
        self.code = select_unpredictable(is_below, self.code, self.code.wrapping_sub(share)) << shift;
        (self.interval, self.unfilled) = (interval << shift, self.unfilled + shift);
        *context =
            select_unpredictable(is_rarer, next[1], select_unpredictable((rest as i64) < 0, own, next[0]));
        own & 1 ^ u64::from(is_rarer)
    }
}
