//! DICOM's run-length encoding (PS3.5 annex G): one PackBits segment for each byte of each channel.

use super::{Frame, Samples};
use crate::ImageError;
use crate::ImageFormat::Dicom;

const HEADER_BYTES: usize = 64;

pub(crate) fn decode(data: &[u8], frame: Frame, bits_allocated: u32) -> Result<Samples, ImageError> {
    let damaged = || Dicom.damaged("its run-length data is invalid or ends early");
    let header = data.get(..HEADER_BYTES).ok_or_else(damaged)?.as_chunks().0;
    let numbers: Vec<usize> = header.iter().map(|&number| u32::from_le_bytes(number) as usize).collect();
    let bytes_per_sample = bits_allocated as usize / 8;
    let count = frame.channels * bytes_per_sample;
    if numbers[0] != count {
        return Err(damaged());
    }
    let starts = &numbers[1..=count];
    let ends = starts[1..].iter().copied().chain([data.len()]);
    let mut words = vec![0_u16; frame.samples()];
    for (index, (&start, end)) in starts.iter().zip(ends).enumerate() {
        let bytes = data.get(start..end).and_then(|segment| unpack(segment, frame.width * frame.height));
        // The most significant byte comes first.
        for (pixel, byte) in words.chunks_exact_mut(frame.channels).zip(bytes.ok_or_else(damaged)?) {
            let word = &mut pixel[index / bytes_per_sample];
            *word = *word << 8 | u16::from(byte);
        }
    }
    Ok(Samples { words, bits: bits_allocated, made_rgb: false })
}

/// At least `length` bytes, or `None` if the segment ends first.
fn unpack(mut segment: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length + 128);
    while bytes.len() < length {
        match usize::from(*segment.split_off_first()?) {
            literal @ 0..128 => bytes.extend_from_slice(segment.split_off(..=literal)?),
            128 => {}
            run => bytes.resize(bytes.len() + 257 - run, *segment.split_off_first()?),
        }
    }
    Some(bytes)
}
