//! A classic code block, bit plane by bit plane (ITU-T T.800 annex D).
//!
//! A stripe is four rows, which are coded column by column. Sixteen columns of it are a word with a bit for each sample
//! in that order, so a pass goes straight from one of its samples to the next.

use super::arithmetic::{Context, Decoder, context};

const FIRST_REFINEMENT: usize = 14;
const RUN: usize = 17;
const UNIFORM: usize = 18;

/// The bits of a word that are in the top row.
const TOP: u64 = 0x1111_1111_1111_1111;

/// By the significance of the nine samples around one, from the top left in the lowest bit: its context, in a band that
/// is high in neither direction or down; across; and both (table D.1).
static ZERO_CONTEXTS: [[u8; 512]; 3] = {
    let (mut contexts, mut around) = ([[0; 512]; 3], 0_usize);
    const fn along(main: u32, other: u32, corners: u32) -> u8 {
        match (main, other, corners) {
            (2, ..) => 8,
            (1, 1.., _) => 7,
            (1, _, 1..) => 6,
            (1, ..) => 5,
            (_, 1.., _) => 2 + other as u8,
            (.., 2..) => 2,
            _ => corners as u8,
        }
    }
    while around < 512 {
        let (across, down) = ((around & 0o050).count_ones(), (around & 0o202).count_ones());
        let corners = (around & 0o505).count_ones();
        contexts[0][around] = along(across, down, corners);
        contexts[1][around] = along(down, across, corners);
        contexts[2][around] = match (corners, across + down) {
            (3.., _) => 8,
            (2, 1..) => 7,
            (_, 2..) => 3 * corners + 2,
            (_, sides) => 3 * corners + sides,
        } as u8;
        around += 1;
    }
    contexts
};

/// By the four nearest samples' significance, each with its sign in the bit below: twice the context of a sign, plus 1 if
/// the coded bit is its opposite (tables D.2 and D.3).
static SIGN_CONTEXTS: [u8; 256] = {
    let (mut contexts, mut near) = ([0; 256], 0);
    const fn vote(two_bits: usize) -> i32 {
        [0, 0, 1, -1][two_bits & 3]
    }
    while near < 256 {
        let (across, down) = (vote(near >> 2) + vote(near >> 4), vote(near) + vote(near >> 6));
        let lean = 3 * across.signum() + down.signum();
        contexts[near] = 2 * (9 + lean.unsigned_abs() as u8) + (lean < 0) as u8;
        near += 1;
    }
    contexts
};

/// The samples of one word.
#[derive(Clone, Copy, Default)]
struct Word {
    present: u64,
    significant: u64,
    /// Those that this plane's first pass has coded.
    visited: u64,
    refined: u64,
}

struct Block {
    contexts: [Context; 32],
    zero_contexts: &'static [u8; 512],
    /// With a border of empty ones all around.
    words: Vec<Word>,
    stride: usize,
    /// For each row, from the one above the first: a bit for each column that is significant, and for each that is negative.
    rows: Vec<[u64; 2]>,
    /// Twice each magnitude, plus 1 if it is negative, in the order of the words and their bits.
    values: Vec<[u32; 64]>,
}

/// Decodes every pass of a block that is at most 64 wide. `out` has rows of a multiple of four values.
pub(super) fn decode(
    bytes: &[u8],
    [width, height]: [usize; 2],
    planes: u32,
    is_high: [bool; 2],
    out: &mut [u32],
) {
    let (across, stripes) = (width.div_ceil(16), height.div_ceil(4));
    let (stride, mut contexts) = (across + 2, [context(0, 0); 32]);
    (contexts[0], contexts[RUN], contexts[UNIFORM]) = (context(4, 0), context(3, 0), context(46, 0));
    let mut block = Block {
        contexts,
        zero_contexts: &ZERO_CONTEXTS[if is_high[0] { 1 + usize::from(is_high[1]) } else { 0 }],
        words: vec![Word::default(); stride * (stripes + 2)],
        stride,
        rows: vec![[0; 2]; 4 * stripes + 2],
        values: vec![[0; 64]; stride * (stripes + 1)],
    };
    let place = |at: usize| Place {
        word: (at / across + 1) * stride + at % across + 1,
        x: at % across * 16,
        y: at / across * 4,
    };
    let places: Vec<Place> = (0..across * stripes).map(place).collect();
    for &Place { word, x, y } in &places {
        block.words[word].present =
            (TOP * ((1 << (height - y).min(4)) - 1)) >> (4 * (16 - (width - x).min(16)));
    }
    let mut decoder = Decoder::new(bytes);
    for plane in (1..=planes).rev() {
        if plane < planes {
            decoder = block.propagate(decoder, &places, 1 << plane);
            decoder = block.refine(decoder, &places, plane);
        }
        decoder = block.clean_up(decoder, &places, 1 << plane);
    }
    for (y, row) in out.chunks_exact_mut(width.next_multiple_of(4)).enumerate() {
        for (row, values) in row.chunks_mut(16).zip(&block.values[(y / 4 + 1) * stride + 1..]) {
            row.iter_mut().zip(values.as_chunks::<4>().0).for_each(|(own, column)| *own = column[y % 4]);
        }
    }
}

/// A word, with its first column and row.
#[derive(Clone, Copy)]
struct Place {
    word: usize,
    x: usize,
    y: usize,
}

/// The samples after one in its word that it touches.
static TOUCHED: [u64; 64] = {
    let (mut touched, mut bit) = ([0; 64], 0);
    while bit < 64 {
        touched[bit] = [0x32, 0x74, 0xE8, 0xC0][bit % 4] << (bit / 4 * 4);
        bit += 1;
    }
    touched
};

/// By column, the bits of a row's three that are inside the block.
static INSIDE: [u64; 64] = {
    let mut inside = [7; 64];
    (inside[0], inside[63]) = (6, 3);
    inside
};

/// The rows around a word's four.
type Window = [[u64; 2]; 6];

/// One kind of bit, for the nine samples around one.
#[inline(always)]
fn nine(rows: &Window, kind: usize, x: usize, y: usize) -> usize {
    let three = |row: usize| rows[y + row][kind].rotate_right((x as u32).wrapping_sub(1)) & INSIDE[x % 64];
    (three(0) | three(1) << 3 | three(2) << 6) as usize
}

/// Decodes the sign of a sample that has become significant, and notes both. Gives 1 if it is negative.
#[inline(always)]
fn sign(
    decoder: &mut Decoder,
    contexts: &mut [Context; 32],
    rows: &mut Window,
    around: usize,
    x: usize,
    y: usize,
) -> u32 {
    let both = SIGN_CONTEXTS[around & 0o252 | (nine(rows, 1, x, y) & 0o252) >> 1];
    let negative = decoder.decode(&mut contexts[usize::from(both >> 1) % 32]) ^ u64::from(both & 1);
    rows[y + 1] = [rows[y + 1][0] | 1 << x, rows[y + 1][1] | negative << x];
    negative as u32
}

impl Block {
    /// The samples of a word that have a significant neighbour.
    #[inline(always)]
    fn near(&self, word: usize) -> u64 {
        let significant = |at: usize| self.words[at].significant;
        let down = |at: usize| {
            let (above, own, below) =
                (significant(at - self.stride), significant(at), significant(at + self.stride));
            own << 1 & !TOP | above >> 3 & TOP | own >> 1 & !(TOP << 3) | below << 3 & TOP << 3
        };
        let column = |at: usize| down(at) | significant(at);
        down(word) | column(word) << 4 | column(word) >> 4 | column(word - 1) >> 60 | column(word + 1) << 60
    }

    #[inline(never)]
    fn propagate<'a>(&mut self, mut decoder: Decoder<'a>, places: &[Place], one: u32) -> Decoder<'a> {
        for place in places {
            let Word { present, mut significant, .. } = self.words[place.word];
            let open = present & !significant;
            if open == 0 {
                continue;
            }
            let (mut due, mut visited) = (self.near(place.word) & open, 0);
            let (Some(rows), values) = (self.rows[place.y..].first_chunk_mut(), &mut self.values[place.word])
            else {
                continue;
            };
            while due != 0 {
                let bit = due.trailing_zeros() as usize;
                (due, visited) = (due & (due - 1), visited | 1 << bit);
                let (x, y) = (place.x + bit / 4, bit % 4);
                let around = nine(rows, 0, x, y);
                if decoder.decode(&mut self.contexts[usize::from(self.zero_contexts[around % 512]) % 32]) == 1
                {
                    values[bit] = one | sign(&mut decoder, &mut self.contexts, rows, around, x, y);
                    (significant, due) = (significant | 1 << bit, due | TOUCHED[bit] & open);
                }
            }
            (self.words[place.word].significant, self.words[place.word].visited) = (significant, visited);
        }
        decoder
    }

    #[inline(never)]
    fn refine<'a>(&mut self, mut decoder: Decoder<'a>, places: &[Place], plane: u32) -> Decoder<'a> {
        for place in places {
            let Word { significant, visited, refined, .. } = self.words[place.word];
            let mut due = significant & !visited;
            let near = if due & !refined == 0 { 0 } else { self.near(place.word) };
            self.words[place.word].refined |= due;
            let (values, beyond_first) = (&mut self.values[place.word], near | refined);
            while due != 0 {
                let bit = due.trailing_zeros() as usize;
                due &= due - 1;
                let context = FIRST_REFINEMENT + ((beyond_first >> bit & 1) + (refined >> bit & 1)) as usize;
                values[bit] |= (decoder.decode(&mut self.contexts[context]) as u32) << plane;
            }
        }
        decoder
    }

    #[inline(never)]
    fn clean_up<'a>(&mut self, mut decoder: Decoder<'a>, places: &[Place], one: u32) -> Decoder<'a> {
        for place in places {
            let visited = std::mem::take(&mut self.words[place.word].visited);
            let Word { present, mut significant, .. } = self.words[place.word];
            let mut due = present & !significant & !visited;
            if due == 0 {
                continue;
            }
            let mut near = self.near(place.word);
            let (Some(rows), values) = (self.rows[place.y..].first_chunk_mut(), &mut self.values[place.word])
            else {
                continue;
            };
            while due != 0 {
                let mut bit = due.trailing_zeros() as usize;
                let (x, column, mut around) = (place.x + bit / 4, 0xF << (bit & !3), 0);
                if due & !near & column == column {
                    // A whole column with nothing near is coded at once, or else by the row of its first sample.
                    if decoder.decode(&mut self.contexts[RUN]) == 0 {
                        due ^= column;
                        continue;
                    }
                    for weight in [2, 1] {
                        bit += weight * decoder.decode(&mut self.contexts[UNIFORM]) as usize;
                    }
                    due &= !1 << bit;
                } else {
                    (due, around) = (due & (due - 1), nine(rows, 0, x, bit % 4));
                    if decoder.decode(&mut self.contexts[usize::from(self.zero_contexts[around % 512]) % 32])
                        == 0
                    {
                        continue;
                    }
                }
                values[bit % 64] = one | sign(&mut decoder, &mut self.contexts, rows, around, x, bit % 4);
                (significant, near) = (significant | 1 << bit, near | TOUCHED[bit % 64]);
            }
            self.words[place.word].significant = significant;
        }
        decoder
    }
}
