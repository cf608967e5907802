//! DICOM files, with or without a preamble.

mod data_set;
mod depth;
mod header;
mod pixels;
mod presentation;
mod text;

use std::io::Read;

use data_set::{DataSet, Encoding};
use dicom_core::Tag;
use dicom_dictionary_std::{tags, uids};

use crate::ImageFormat::Dicom;
use crate::codec::Frame;
use crate::limits::{MAX_INFLATED_BYTES, MAX_SIDE};
use crate::{Header, Image, ImageError};

const PREAMBLE_BYTES: usize = 128;
const META_GROUP: u16 = 2;
/// The SOP classes of structured reports and of encapsulated documents start so.
const REPORT_CLASSES: [&str; 2] = ["1.2.840.10008.5.1.4.1.1.88.", "1.2.840.10008.5.1.4.1.1.104."];

/// Where the elements start, if this is DICOM.
pub(crate) fn first_element(bytes: &[u8]) -> Option<usize> {
    for magic in [PREAMBLE_BYTES, 0] {
        if bytes.get(magic..magic + 4) == Some(b"DICM") {
            return Some(magic + 4);
        }
    }
    // With no mark, it must open with two short elements, in order, of the groups that come first.
    let (encoding, mut rest) = (Encoding::of(bytes), bytes);
    let first = encoding.header(&mut rest).filter(|header| header.len.0 <= 256)?;
    rest.split_off(..first.len.0 as usize)?;
    let second = encoding.header(&mut rest)?;
    let opens = |tag: Tag| matches!(tag.group(), META_GROUP | 8);
    (opens(first.tag) && opens(second.tag) && first.tag < second.tag).then_some(0)
}

pub(crate) fn read_header(bytes: &[u8]) -> Result<Header, ImageError> {
    with_data_set(bytes, |tag| tag != tags::PIXEL_DATA, |_, data_set| Ok(header::read(data_set)))
}

/// Of a deflated file only the start is unpacked. If its size is not there, it is taken to be the largest.
pub(crate) fn stated_frame(bytes: &[u8]) -> Option<Frame> {
    let stated = |mut elements: &[u8]| {
        let data_set = DataSet::read(&mut elements, |tag| tag <= tags::COLUMNS).ok()?;
        let channels =
            if data_set.code(tags::PHOTOMETRIC_INTERPRETATION).starts_with("MONO") { 1 } else { 3 };
        Some(Frame {
            width: data_set.word(tags::COLUMNS)?.into(),
            height: data_set.word(tags::ROWS)?.into(),
            channels,
        })
    };
    let mut rest = &bytes[first_element(bytes)?..];
    let meta = DataSet::read(&mut rest, |tag| tag.group() == META_GROUP).ok()?;
    if meta.code(tags::TRANSFER_SYNTAX_UID) != uids::DEFLATED_EXPLICIT_VR_LITTLE_ENDIAN {
        return stated(rest);
    }
    let mut start = Vec::new();
    flate2::bufread::DeflateDecoder::new(rest).take(256 << 10).read_to_end(&mut start).ok()?;
    stated(&start).or(Some(Frame { width: MAX_SIDE, height: MAX_SIDE, channels: 1 }))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
    with_data_set(
        bytes,
        |_| true,
        |meta, data_set| {
            if !data_set.has(tags::PIXEL_DATA) && data_set.fragments.is_empty() {
                return Err(why_no_pixels(meta, data_set));
            }
            let image = pixels::decode(data_set, meta.code(tags::TRANSFER_SYNTAX_UID))?;
            Ok(Image {
                header: header::read(data_set),
                issuer: header::issuer(data_set),
                unprocessed: header::is_unprocessed(data_set),
                ..image
            })
        },
    )
}

/// Calls `read` with the file's meta information and its data set, inflated if need be.
fn with_data_set<T>(
    bytes: &[u8],
    wanted: fn(Tag) -> bool,
    read: impl FnOnce(&DataSet, &DataSet) -> Result<T, ImageError>,
) -> Result<T, ImageError> {
    let mut rest = &bytes[first_element(bytes).ok_or(ImageError::NotAnImage)?..];
    let meta = DataSet::read(&mut rest, |tag| tag.group() == META_GROUP)?;
    if meta.code(tags::TRANSFER_SYNTAX_UID) == uids::DEFLATED_EXPLICIT_VR_LITTLE_ENDIAN {
        return read(&meta, &DataSet::read(&mut &inflate(rest)?[..], wanted)?);
    }
    read(&meta, &DataSet::read(&mut rest, wanted)?)
}

/// Measures before it allocates, so that a bomb costs no memory.
fn inflate(deflated: &[u8]) -> Result<Vec<u8>, ImageError> {
    let inflater = || flate2::bufread::DeflateDecoder::new(deflated).take(MAX_INFLATED_BYTES as u64 + 1);
    let damaged = |_| Dicom.damaged("its deflated data is invalid or ends early");
    let length = std::io::copy(&mut inflater(), &mut std::io::sink()).map_err(damaged)? as usize;
    if length > MAX_INFLATED_BYTES {
        return Err(ImageError::PastLimit { limit: MAX_INFLATED_BYTES >> 20, unit: "MB when unpacked" });
    }
    let mut inflated = vec![0; length];
    inflater().read_exact(&mut inflated).map_err(damaged)?;
    Ok(inflated)
}

fn why_no_pixels(meta: &DataSet, data_set: &DataSet) -> ImageError {
    let classes = [meta.code(tags::MEDIA_STORAGE_SOP_CLASS_UID), data_set.code(tags::SOP_CLASS_UID)];
    if classes.contains(&uids::MEDIA_STORAGE_DIRECTORY_STORAGE) {
        ImageError::DicomDirectory
    } else if classes.iter().any(|class| REPORT_CLASSES.iter().any(|start| class.starts_with(start))) {
        ImageError::DicomReport
    } else if data_set.has(tags::FLOAT_PIXEL_DATA) || data_set.has(tags::DOUBLE_FLOAT_PIXEL_DATA) {
        Dicom.unsupported("floating-point pixels")
    } else if data_set.has(tags::ROWS) {
        Dicom.damaged("it ends before its pixels")
    } else {
        ImageError::NoPixels
    }
}
