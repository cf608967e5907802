//! JPEG-LS of one channel, lossless or near-lossless (ITU-T T.87, whose annex A gives the names used here).
//!
//! It is our own because the libraries in Rust take three times as long as CharLS.

use std::hint::black_box;

use crate::ImageError;
use crate::ImageFormat::Dicom;

const PRESETS: u8 = 0xF8;
const RESTART_INTERVAL: u8 = 0xDD;
const START_OF_SCAN: u8 = 0xDA;

/// The logarithm of the run that one bit stands for, by run index.
const J: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];

fn damaged() -> ImageError {
    Dicom.damaged("its JPEG-LS data is invalid or ends early")
}

pub(super) fn unsupported() -> ImageError {
    Dicom.unsupported("JPEG-LS with colour, restart intervals or mapping tables")
}

/// `headers` are the marker segments up to and including that of the scan, and `coded` is what follows it.
pub(super) fn decode(
    headers: &[(u8, &[u8])],
    coded: &[u8],
    [width, height]: [usize; 2],
    bits: u32,
) -> Result<Vec<u16>, ImageError> {
    let (mut presets, mut near) = ([0; 5], None);
    for &header in headers {
        match header {
            (PRESETS, [1, fields @ ..]) if fields.len() == 10 => {
                presets =
                    std::array::from_fn(|at| i32::from(fields[2 * at]) << 8 | i32::from(fields[2 * at + 1]));
            }
            (RESTART_INTERVAL, interval) if interval.iter().all(|&byte| byte == 0) => {}
            (START_OF_SCAN, &[1, _, 0, allowed, _, 0]) => near = Some(allowed.into()),
            (PRESETS | RESTART_INTERVAL | START_OF_SCAN, _) => return Err(unsupported()),
            _ => {}
        }
    }
    let coding = near.and_then(|near| Coding::new(bits, near, presets)).ok_or_else(damaged)?;
    let (windows, length) = unstuff(coded);
    let words = if coding.near == 0 {
        Scan::<true>::new(coding, &windows).decode(width, height, length)
    } else {
        Scan::<false>::new(coding, &windows).decode(width, height, length)
    };
    words.ok_or_else(damaged)
}

/// The parameters of a scan.
#[derive(Clone, Copy)]
struct Coding {
    highest: i32,
    near: i32,
    range: i32,
    /// The bits of an error that is written out in full.
    error_bits: u32,
    limit: u32,
    thresholds: [i32; 3],
    reset: i32,
}

impl Coding {
    /// A preset of 0 stands for its default (C.2.4.1.1).
    fn new(bits: u32, near: i32, [highest, t1, t2, t3, reset]: [i32; 5]) -> Option<Self> {
        let or = |stated: i32, default: i32| if stated == 0 { default } else { stated };
        let highest = or(highest, (1 << bits) - 1);
        let mut floor = near + 1;
        let thresholds =
            [(t1, 3, 2, 3), (t2, 7, 3, 5), (t3, 21, 4, 7)].map(|(stated, basic, least, by_near)| {
                let default = if highest >= 128 {
                    (highest.min(4095) + 128) / 256 * (basic - least) + least + by_near * near
                } else {
                    (basic / (256 / (highest + 1)) + by_near * near).max(least)
                };
                floor = or(stated, if (floor..=highest).contains(&default) { default } else { floor });
                floor
            });
        let range = (highest + 2 * near) / (2 * near + 1) + 1;
        let bits_for = |count: i32| i32::BITS - (count - 1).leading_zeros();
        let depth = bits_for(highest + 1).max(2);
        let (error_bits, limit, reset) = (bits_for(range), 2 * (depth + depth.max(8)), or(reset, 64));
        let is_valid = highest < 1 << bits && near <= highest / 2 && thresholds.is_sorted() && reset >= 3;
        is_valid.then_some(Self { highest, near, range, error_bits, limit, thresholds, reset })
    }

    /// What the line above adds to the kind of each sample's neighbourhood. This part is done in vectors.
    fn look_above(&self, above: &[u16], kinds: &mut [i16]) {
        let [t1, t2, t3] = self.thresholds;
        let [near, t1, t2, t3] = [self.near, t1 - 1, t2 - 1, t3 - 1].map(|most| most.max(self.near) as u16);
        let region = |from: u16, to: u16| {
            let size = to.abs_diff(from);
            let region =
                i16::from(size > near) + i16::from(size > t1) + i16::from(size > t2) + i16::from(size > t3);
            if to < from { -region } else { region }
        };
        for (((kind, &c), &b), &d) in kinds.iter_mut().zip(above).zip(&above[1..]).zip(&above[2..]) {
            *kind = 81 * region(b, d) + 9 * region(c, b);
        }
    }

    /// The region, from -4 to 4, of every difference of two samples. A difference's index is its low 17 bits.
    fn regions(&self) -> Box<[i8; 1 << 17]> {
        let mut regions = Box::new([0; 1 << 17]);
        for size in self.near + 1..=self.highest {
            let region = 1 + self.thresholds.iter().filter(|&&threshold| size >= threshold).count() as i8;
            (regions[size as usize], regions[(1 << 17) - size as usize]) = (region, -region);
        }
        regions
    }
}

/// The coded bits without their stuffing, and how many there are: the byte after 0xFF holds seven, and a marker ends them.
/// Window `i` has the 64 from bit `32 i` on, so that reading needs no branch to refill.
fn unstuff(mut rest: &[u8]) -> (Vec<u64>, u64) {
    let (mut windows, mut held, mut count, mut after_ones) =
        (Vec::with_capacity(rest.len() / 4 + 2), 0, 0, false);
    loop {
        let four = rest.first_chunk().map(|&four| u32::from_be_bytes(four));
        let (bits, length, bytes) = match (four, rest) {
            (Some(word), _) if !after_ones && (!word).wrapping_sub(0x0101_0101) & word & 0x8080_8080 == 0 => {
                (word, 32, 4)
            }
            (_, [] | [0xFF] | [0xFF, 0x80..=0xFF, ..]) => break,
            (_, &[byte, ..]) => (byte.into(), 8 - u32::from(after_ones), 1),
        };
        (after_ones, rest, count) = (rest[0] == 0xFF, &rest[bytes..], count + length);
        held |= u64::from(bits) << (64 - count);
        if count >= 32 {
            windows.push(held >> 32 << 32);
            (held, count) = (held << 32, count - 32);
        }
    }
    let length = 32 * windows.len() as u64 + u64::from(count);
    windows.push(held);
    (1..windows.len()).for_each(|at| windows[at - 1] |= windows[at] >> 32);
    (windows, length)
}

/// A place in the coded bits. After their end there are only zeros.
#[derive(Clone, Copy)]
struct Bits<'a> {
    windows: &'a [u64],
    place: u64,
}

impl Bits<'_> {
    /// At least 32 bits, the next one highest.
    #[inline(always)]
    fn peek(&self) -> u64 {
        self.windows.get((self.place / 32) as usize).map_or(0, |window| window << (self.place % 32))
    }

    /// Up to 32 bits.
    #[inline(always)]
    fn take(&mut self, count: u32) -> u32 {
        let value = self.peek() >> 1 >> (63 - count);
        self.place += u64::from(count);
        value as u32
    }

    /// A Golomb code of at most `limit` bits (A.5.3).
    #[inline(always)]
    fn golomb(&mut self, k: u32, limit: u32, error_bits: u32) -> Option<i32> {
        let (next, escape) = ((self.peek() >> 32) as u32, limit.saturating_sub(error_bits + 1));
        let zeros = next.leading_zeros();
        if zeros + k < escape.min(24) {
            // The code is a 1 and the remainder, after its zeros.
            let length = zeros + 1 + k;
            self.place += u64::from(length);
            return Some((next >> (32 - length)) as i32 + ((zeros as i32 - 1) << k));
        }
        let value;
        (value, self.place) = self.long_golomb(k, escape, error_bits)?;
        Some(value)
    }

    /// Also gives the place after it.
    #[cold]
    #[inline(never)]
    fn long_golomb(mut self, k: u32, escape: u32, error_bits: u32) -> Option<(i32, u64)> {
        let mut zeros = 0;
        while zeros <= escape && self.take(1) == 0 {
            zeros += 1;
        }
        let value = if zeros < escape {
            u64::from(zeros) << k | u64::from(self.take(k))
        } else {
            u64::from(self.take(error_bits)) + 1
        };
        (zeros <= escape && value <= 1 << 17).then_some((value as i32, self.place))
    }
}

/// What has been learnt of the errors in one kind of neighbourhood. After a run, `b` counts the negative ones.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Context {
    a: u32,
    b: i32,
    c: i32,
    n: i32,
    /// Worked out ahead, as the next sample would otherwise wait for it.
    k: u32,
}

/// The least k for which `n << k` reaches `a`.
#[inline(always)]
fn golomb_order(n: i32, a: u32) -> u32 {
    let k = (n as u32).leading_zeros().saturating_sub(a.leading_zeros());
    (k + u32::from((n as u32) << k < a)).min(24)
}

#[derive(Clone, Copy)]
struct Scan<'a, const LOSSLESS: bool> {
    coding: Coding,
    bits: Bits<'a>,
    run_index: usize,
}

impl<'a, const LOSSLESS: bool> Scan<'a, LOSSLESS> {
    fn new(coding: Coding, windows: &'a [u64]) -> Self {
        Self { coding, bits: Bits { windows, place: 0 }, run_index: 0 }
    }

    fn decode(mut self, width: usize, height: usize, length: u64) -> Option<Vec<u16>> {
        let a = ((self.coding.range + 32) / 64).max(2) as u32;
        let fresh = Context { a, b: 0, c: 0, n: 1, k: golomb_order(1, a) };
        let (mut contexts, mut after_runs, regions) = ([fresh; 512], [fresh; 2], self.coding.regions());
        // Each line has a sample more on either side.
        let (mut above, mut line) = (vec![0_u16; width + 2], vec![0_u16; width + 2]);
        let (mut words, mut kinds) = (Vec::with_capacity(width * height), vec![0; width]);
        for _ in 0..height {
            (above[width + 1], line[0]) = (above[width], above[1]);
            self.coding.look_above(&above, &mut kinds);
            let mut x = 0;
            while x < width {
                x += self.stretch(&mut contexts, &regions, &above[x..], &kinds[x..], &mut line[x..])?;
                let left = line[x];
                let run = if x < width { self.run(width - x)? } else { 0 };
                line[x + 1..][..run].fill(left);
                x += run;
                if x < width {
                    x += 1;
                    line[x] = self.interruption(&mut after_runs, left.into(), above[x].into())? as u16;
                }
            }
            if self.bits.place > length {
                return None;
            }
            words.extend_from_slice(&line[1..=width]);
            std::mem::swap(&mut above, &mut line);
        }
        Some(words)
    }

    /// Decodes samples in regular mode up to a run or the line's end, and counts them. `above` and `line` start a sample
    /// before. As a function of its own, and on a copy of the scan, its values mostly stay in registers.
    #[inline(never)]
    fn stretch(
        &mut self,
        contexts: &mut [Context; 512],
        regions: &[i8; 1 << 17],
        above: &[u16],
        kinds: &[i16],
        line: &mut [u16],
    ) -> Option<usize> {
        let (mut own, mut a, mut x) = (*self, i32::from(line[0]), 0);
        let (corners, above, line) =
            (&above[..kinds.len()], &above[1..][..kinds.len()], &mut line[1..][..kinds.len()]);
        while x < kinds.len() {
            let (c, b) = (i32::from(corners[x]), i32::from(above[x]));
            let kind = i32::from(kinds[x]) + i32::from(regions[(c - a) as usize % regions.len()]);
            if kind == 0 {
                break;
            }
            let median = a + b - c.max(a.min(b)).min(a.max(b));
            a = own.regular(&mut contexts[kind.unsigned_abs() as usize % 512], median, kind >> 31)?;
            line[x] = a as u16;
            x += 1;
        }
        self.bits.place = own.bits.place;
        Some(x)
    }

    #[inline(always)]
    fn near(&self) -> i32 {
        if LOSSLESS { 0 } else { self.coding.near }
    }

    #[inline(always)]
    fn reconstruct(&self, predicted: i32, error: i32) -> i32 {
        let (Coding { highest, range, .. }, near) = (self.coding, self.near());
        if LOSSLESS && range & highest == 0 {
            return (predicted + error) & highest;
        }
        let (value, whole) = (predicted + error * (2 * near + 1), range * (2 * near + 1));
        let value =
            value + if value < -near { whole } else { 0 } - if value > highest + near { whole } else { 0 };
        value.max(0).min(highest)
    }

    /// One sample in regular mode. `flip` is all ones where the context is mirrored.
    #[inline(always)]
    fn regular(&mut self, context: &mut Context, median: i32, flip: i32) -> Option<i32> {
        let Context { mut a, mut b, mut c, mut n, k } = *context;
        let Coding { highest, limit, error_bits, reset, .. } = self.coding;
        let mut predicted = median + ((c ^ flip) - flip);
        // What is rare is kept to branches, where the compiler would otherwise make every sample pay for it.
        if predicted as u32 > highest as u32 {
            predicted = black_box(predicted.clamp(0, highest));
        }
        let mapped = self.bits.golomb(k, limit, error_bits)?;
        let mut error = (mapped >> 1) ^ -(mapped & 1);
        if LOSSLESS && k == 0 {
            error = black_box(error ^ -i32::from(2 * b <= -n));
        }

        a = a.saturating_add(error.unsigned_abs());
        b = b.wrapping_add(error.wrapping_mul(2 * self.near() + 1));
        if n == reset {
            (a, b, n) = (a >> 1, b >> 1, black_box(n >> 1));
        }
        n += 1;
        let step = i32::from(b > 0) - i32::from(b <= -n);
        b = (b - step * n).max(1 - n).min(0);
        c += step;
        if c != i32::from(c as i8) {
            c = black_box(c - step);
        }
        *context = Context { a, b, c, n, k: golomb_order(n, a) };
        (error.abs() <= self.coding.range).then(|| self.reconstruct(predicted, (error ^ flip) - flip))
    }

    /// The length of a run, which is `room` only if it reaches the end of the line.
    #[inline(always)]
    fn run(&mut self, room: usize) -> Option<usize> {
        let mut length = 0;
        loop {
            let order = J[self.run_index];
            if self.bits.take(1) == 0 {
                length += self.bits.take(order) as usize;
                return (length < room).then_some(length);
            }
            length += 1 << order;
            if length <= room {
                self.run_index = (self.run_index + 1).min(J.len() - 1);
            }
            if length >= room {
                return Some(room);
            }
        }
    }

    /// The sample that ends a run (A.7.2).
    #[inline(always)]
    fn interruption(&mut self, contexts: &mut [Context; 2], left: i32, above: i32) -> Option<i32> {
        let is_level = (left - above).abs() <= self.near();
        let (context, level) = (&mut contexts[usize::from(is_level)], i32::from(is_level));
        let k = golomb_order(context.n, context.a.saturating_add((level * (context.n >> 1)) as u32));
        let mapped =
            self.bits.golomb(k, self.coding.limit - J[self.run_index] - 1, self.coding.error_bits)?;
        let is_odd = (mapped + level) & 1;
        let size = (mapped + level + is_odd) / 2;
        let error = if (k != 0 || 2 * context.b >= context.n) == (is_odd == 1) { -size } else { size };

        context.b += i32::from(error < 0);
        context.a = context.a.saturating_add((mapped + 1 - level) as u32 >> 1);
        if context.n == self.coding.reset {
            (context.a, context.b, context.n) = (context.a >> 1, context.b >> 1, context.n >> 1);
        }
        context.n += 1;
        self.run_index = self.run_index.saturating_sub(1);
        let (predicted, error) =
            if is_level { (left, error) } else { (above, if left > above { -error } else { error }) };
        (size <= self.coding.range).then(|| self.reconstruct(predicted, error))
    }
}
