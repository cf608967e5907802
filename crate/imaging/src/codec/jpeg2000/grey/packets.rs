//! From a tile's bytes to those of each code block (ITU-T T.800 annex B).

use std::borrow::Cow;
use std::ops::Range;

use super::{Area, MAX_PLANES, Style};

#[derive(Clone, Default)]
pub(super) struct CodeBlock<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub passes: u32,
    /// The bit planes above its first.
    pub empty_planes: u32,
    /// What its lengths take beyond three bits.
    length_bits: u32,
}

pub(super) struct Band<'a> {
    pub area: Area,
    /// Whether it is the high half across, and down.
    pub is_high: [bool; 2],
    /// Its place among the header's steps.
    pub index: usize,
    /// The logarithms of its blocks' sides.
    pub block: [u32; 2],
    /// Row by row.
    pub blocks: Vec<CodeBlock<'a>>,
}

/// The cells of a grid with this logarithm of a side that a span touches.
pub(super) fn cells(span: &Range<usize>, side: u32) -> Range<usize> {
    if span.is_empty() { 0..0 } else { span.start >> side..span.end.div_ceil(1 << side) }
}

/// One band's blocks within one precinct.
struct Share {
    band: usize,
    /// By their places in the band.
    blocks: Area,
    first_layers: TagTree,
    empty_planes: TagTree,
}

/// The bands of a tile from the coarsest on, each with its code blocks.
pub(super) fn read<'a>(style: &Style, tile: &Area, mut parts: Vec<&'a [u8]>) -> Option<Vec<Band<'a>>> {
    let (mut bands, mut precincts, mut packets) = (Vec::<Band>::new(), Vec::new(), Vec::new());
    for (resolution, &precinct) in style.precincts.iter().enumerate() {
        let shrink = style.levels - resolution;
        let area = tile.clone().map(|span| span.start.div_ceil(1 << shrink)..span.end.div_ceil(1 << shrink));
        let (first, halved) = (bands.len(), u32::from(resolution > 0));
        let kinds: &[[bool; 2]] =
            if resolution == 0 { &[[false; 2]] } else { &[[true, false], [false, true], [true; 2]] };
        for &is_high in kinds {
            let end =
                |axis: usize, end: usize| (end + halved as usize - usize::from(is_high[axis])) >> halved;
            let area = [0, 1].map(|axis| end(axis, area[axis].start)..end(axis, area[axis].end));
            let block = [0, 1].map(|axis| style.block[axis].min(precinct[axis] - halved));
            let count = cells(&area[0], block[0]).len() * cells(&area[1], block[1]).len();
            bands.push(Band {
                area,
                is_high,
                index: bands.len(),
                block,
                blocks: vec![CodeBlock::default(); count],
            });
        }
        for y in cells(&area[1], precinct[1]) {
            for x in cells(&area[0], precinct[0]) {
                let share = |band: &Band| Share::new(band, [x, y], precinct.map(|side| side - halved));
                let corner = |axis: usize, at: usize| (at << precinct[axis] << shrink).max(tile[axis].start);
                let (left, top) = (corner(0, x), corner(1, y));
                packets.extend((0..style.layers).map(|layer| {
                    let key = match style.order {
                        0 => [layer, resolution, top, left],
                        1 => [resolution, layer, top, left],
                        2 => [resolution, top, left, layer],
                        _ => [top, left, resolution, layer],
                    };
                    (key, precincts.len(), layer as u32)
                }));
                precincts.push(bands[first..].iter().map(share).collect::<Vec<_>>());
            }
        }
    }
    packets.sort_unstable();
    parts.retain(|part| !part.is_empty());
    let (mut parts, mut rest) = (parts.into_iter(), &[][..]);
    for (_, precinct, layer) in packets {
        rest = read_packet(
            if rest.is_empty() { parts.next()? } else { rest },
            layer,
            &mut precincts[precinct],
            &mut bands,
        )?;
    }
    // Some writers reach an even length with a zero.
    (matches!(rest, [] | [0]) && parts.next().is_none()).then_some(bands)
}

impl Share {
    fn new(band: &Band, precinct: [usize; 2], sides: [u32; 2]) -> Self {
        let blocks = [0, 1].map(|axis| {
            let (all, step) = (cells(&band.area[axis], band.block[axis]), sides[axis] - band.block[axis]);
            let place = |precinct: usize| (precinct << step).clamp(all.start, all.end) - all.start;
            place(precinct[axis])..place(precinct[axis] + 1)
        });
        let tree = || TagTree::new([blocks[0].len(), blocks[1].len()]);
        Self { band: band.index, first_layers: tree(), empty_planes: tree(), blocks }
    }
}

/// Gives what follows the packet.
fn read_packet<'a>(
    bytes: &'a [u8],
    layer: u32,
    shares: &mut [Share],
    bands: &mut [Band<'a>],
) -> Option<&'a [u8]> {
    let rest = if bytes.starts_with(&[0xFF, 0x91]) { bytes.get(6..)? } else { bytes };
    let (mut bits, mut lengths) = (Bits { rest, byte: 0, left: 0 }, Vec::new());
    let shares = if bits.take(1)? == 1 { shares } else { &mut [] };
    for Share { band, blocks, first_layers, empty_planes } in shares {
        let across = cells(&bands[*band].area[0], bands[*band].block[0]).len();
        for (y, row) in blocks[1].clone().enumerate() {
            for (x, column) in blocks[0].clone().enumerate() {
                let at = row * across + column;
                let block = &mut bands[*band].blocks[at];
                if block.passes > 0 {
                    if bits.take(1)? == 0 {
                        continue;
                    }
                } else if first_layers.least([x, y], layer + 1, &mut bits)? > layer {
                    continue;
                } else {
                    block.empty_planes = empty_planes.least([x, y], MAX_PLANES + 1, &mut bits)?;
                }
                let passes = bits.passes()?;
                while block.length_bits < 20 && bits.take(1)? == 1 {
                    block.length_bits += 1;
                }
                block.passes += passes;
                lengths.push((*band, at, bits.take(3 + block.length_bits + passes.ilog2())?));
            }
        }
    }
    let rest = bits.rest.get(usize::from(bits.byte == 0xFF)..)?;
    let mut rest = rest.strip_prefix(&[0xFF, 0x92]).unwrap_or(rest);
    for (band, at, length) in lengths {
        let own;
        (own, rest) = rest.split_at_checked(length as usize)?;
        match &mut bands[band].blocks[at].bytes {
            held if held.is_empty() => *held = own.into(),
            held => held.to_mut().extend(own),
        }
    }
    Some(rest)
}

/// A packet's header. The byte after 0xFF holds seven bits.
struct Bits<'a> {
    rest: &'a [u8],
    byte: u8,
    left: u32,
}

impl Bits<'_> {
    fn take(&mut self, count: u32) -> Option<u32> {
        (0..count).try_fold(0, |value, _| {
            if self.left == 0 {
                self.left = 8 - u32::from(self.byte == 0xFF);
                self.byte = *self.rest.split_off_first()?;
            }
            self.left -= 1;
            Some(value << 1 | u32::from(self.byte >> self.left & 1))
        })
    }

    /// Each field that is all ones is followed by the next (table B.4).
    fn passes(&mut self) -> Option<u32> {
        let mut passes = 1;
        for width in [1, 1, 2, 5, 7] {
            let field = self.take(width)?;
            passes += field;
            if field + 1 < 1 << width {
                break;
            }
        }
        Some(passes)
    }
}

/// A number for each block, coded through the least of ever smaller squares.
struct TagTree {
    size: [usize; 2],
    /// From the root down: what each node is known to reach, and whether that is its value.
    nodes: Vec<(u32, bool)>,
}

impl TagTree {
    fn new(size: [usize; 2]) -> Self {
        Self {
            size,
            nodes: vec![(0, false); Self::levels(size).map(|(_, [across, down])| across * down).sum()],
        }
    }

    fn levels(size: [usize; 2]) -> impl Iterator<Item = (u32, [usize; 2])> {
        let deepest = size[0].max(size[1]).next_power_of_two().ilog2();
        (0..=deepest).rev().map(move |level| (level, size.map(|side| side.div_ceil(1 << level))))
    }

    /// A block's number, or `limit` if it is no less.
    fn least(&mut self, [x, y]: [usize; 2], limit: u32, bits: &mut Bits) -> Option<u32> {
        let (mut start, mut floor) = (0, 0);
        for (level, [across, down]) in Self::levels(self.size) {
            let (value, is_known) = &mut self.nodes[start + (y >> level) * across + (x >> level)];
            *value = floor.max(*value);
            while *value < limit && !*is_known {
                *is_known = bits.take(1)? == 1;
                *value += u32::from(!*is_known);
            }
            (start, floor) = (start + across * down, *value);
        }
        Some(floor)
    }
}
