//! The elements of a DICOM data set, borrowed from the file.
//!
//! dicom-rs reads each element's header. The walk over them is ours, because it must bound depth and count, and
//! must not allocate for the length that an element claims.

use std::collections::BTreeMap;

use dicom_core::dictionary::stub::StubDataDictionary;
use dicom_core::header::DataElementHeader;
use dicom_core::{Tag, VR};
use dicom_dictionary_std::tags;
use dicom_encoding::Decode;
use dicom_encoding::decode::explicit_be::ExplicitVRBigEndianDecoder;
use dicom_encoding::decode::explicit_le::ExplicitVRLittleEndianDecoder;
use dicom_encoding::decode::implicit_le::ImplicitVRLittleEndianDecoder;

use crate::ImageError;
use crate::ImageFormat::Dicom;
use crate::limits::{MAX_DICOM_DEPTH, MAX_DICOM_ELEMENTS};

const ITEM: Tag = Tag(0xFFFE, 0xE000);
const ITEM_END: Tag = Tag(0xFFFE, 0xE00D);
const SEQUENCE_END: Tag = Tag(0xFFFE, 0xE0DD);
/// The sequences whose first item is kept. Others are stepped over.
const WANTED: [Tag; 4] = [
    tags::ISSUER_OF_PATIENT_ID_QUALIFIERS_SEQUENCE,
    tags::MODALITY_LUT_SEQUENCE,
    tags::VOILUT_SEQUENCE,
    tags::VIEW_CODE_SEQUENCE,
];

/// How element headers and numbers are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    #[default]
    Implicit,
    Explicit,
    BigEndian,
}

impl Encoding {
    /// Told from the first element, since files may lack a transfer syntax or state the wrong one.
    pub fn of(elements: &[u8]) -> Self {
        match *elements {
            [low, high, _, _, a, b, ..] if VR::from_binary([a, b]).is_some() => {
                if low == 0 && high != 0 {
                    Self::BigEndian
                } else {
                    Self::Explicit
                }
            }
            _ => Self::Implicit,
        }
    }

    fn next_tag(self, rest: &[u8]) -> Option<Tag> {
        let word = if self == Self::BigEndian { u16::from_be_bytes } else { u16::from_le_bytes };
        rest.first_chunk().map(|&[a, b, c, d]| Tag(word([a, b]), word([c, d])))
    }

    /// Reads one header from the front of `rest`.
    pub fn header(self, rest: &mut &[u8]) -> Option<DataElementHeader> {
        let decoded = match self {
            Self::Implicit => {
                ImplicitVRLittleEndianDecoder::with_dict(StubDataDictionary).decode_header(rest)
            }
            Self::Explicit => ExplicitVRLittleEndianDecoder::default().decode_header(rest),
            Self::BigEndian => ExplicitVRBigEndianDecoder::default().decode_header(rest),
        };
        decoded.ok().map(|(header, _)| header)
    }
}

#[derive(Default)]
pub(super) struct DataSet<'a> {
    pub encoding: Encoding,
    values: BTreeMap<Tag, (VR, &'a [u8])>,
    first_items: BTreeMap<Tag, DataSet<'a>>,
    /// Encapsulated pixel data: the offset table and then the fragments.
    pub fragments: Vec<&'a [u8]>,
}

impl<'a> DataSet<'a> {
    /// Reads elements from the front of `rest`, up to the first whose tag is not `wanted`.
    pub fn read(rest: &mut &'a [u8], wanted: impl Fn(Tag) -> bool) -> Result<Self, ImageError> {
        let mut data_set = Self { encoding: Encoding::of(rest), ..Self::default() };
        let mut walk = Walk { count: 0 };
        // What follows the pixels is never needed, and is often padding that is no element at all.
        while !rest.is_empty() && data_set.fragments.is_empty() && !data_set.has(tags::PIXEL_DATA) {
            if data_set.encoding.next_tag(rest).is_some_and(|tag| !wanted(tag)) {
                break;
            }
            let header = walk.header(rest, data_set.encoding)?;
            walk.element(&mut data_set, header, rest, 0)?;
        }
        Ok(data_set)
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.values.contains_key(&tag)
    }

    pub fn vr(&self, tag: Tag) -> Option<VR> {
        self.values.get(&tag).map(|&(vr, _)| vr)
    }

    /// The value's bytes, which are none if the element is absent.
    pub fn bytes(&self, tag: Tag) -> &'a [u8] {
        self.values.get(&tag).map_or(&[], |&(_, bytes)| bytes)
    }

    pub fn first_item(&self, tag: Tag) -> Option<&Self> {
        self.first_items.get(&tag)
    }

    pub fn words(&self, tag: Tag) -> impl Iterator<Item = u16> + use<'a> {
        let swapped = self.encoding == Encoding::BigEndian;
        let word = move |&pair| if swapped { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) };
        self.bytes(tag).as_chunks().0.iter().map(word)
    }

    pub fn word(&self, tag: Tag) -> Option<u16> {
        self.words(tag).next()
    }

    /// The first value of an ASCII element, without padding. It is empty if there is none.
    pub fn code(&self, tag: Tag) -> &'a str {
        let first = self.bytes(tag).split(|&byte| byte == b'\\').next().unwrap_or_default();
        str::from_utf8(first).unwrap_or("?").trim_matches([' ', '\0'])
    }
}

fn cut_short() -> ImageError {
    Dicom.damaged("it ends in the middle of an element")
}

fn take<'a>(rest: &mut &'a [u8], length: u32) -> Result<&'a [u8], ImageError> {
    rest.split_off(..length as usize).ok_or_else(cut_short)
}

struct Walk {
    count: usize,
}

impl Walk {
    fn header(&mut self, rest: &mut &[u8], encoding: Encoding) -> Result<DataElementHeader, ImageError> {
        self.count += 1;
        if self.count > MAX_DICOM_ELEMENTS {
            return Err(ImageError::PastLimit { limit: MAX_DICOM_ELEMENTS, unit: "DICOM elements" });
        }
        encoding.header(rest).ok_or_else(cut_short)
    }

    /// Reads the value that follows a header into `data_set`.
    fn element<'a>(
        &mut self,
        data_set: &mut DataSet<'a>,
        DataElementHeader { tag, vr, len }: DataElementHeader,
        rest: &mut &'a [u8],
        depth: usize,
    ) -> Result<(), ImageError> {
        // A sequence of unknown VR is always implicit inside (PS3.5 6.2.2).
        let inside = if vr == VR::UN { Encoding::Implicit } else { data_set.encoding };
        let first_item = match len.get() {
            None if tag == tags::PIXEL_DATA => {
                data_set.fragments = self.fragments(rest, data_set.encoding)?;
                return Ok(());
            }
            None => self.sequence(rest, inside, depth + 1, true)?,
            Some(length) if WANTED.contains(&tag) => {
                self.sequence(&mut take(rest, length)?, inside, depth + 1, false)?
            }
            Some(length) => {
                data_set.values.insert(tag, (vr, take(rest, length)?));
                return Ok(());
            }
        };
        data_set.first_items.extend(first_item.filter(|_| WANTED.contains(&tag)).map(|item| (tag, item)));
        Ok(())
    }

    /// Reads a sequence to its delimiter, or else to the end of `rest`, and returns its first item.
    fn sequence<'a>(
        &mut self,
        rest: &mut &'a [u8],
        encoding: Encoding,
        depth: usize,
        delimited: bool,
    ) -> Result<Option<DataSet<'a>>, ImageError> {
        if depth > MAX_DICOM_DEPTH {
            return Err(ImageError::PastLimit { limit: MAX_DICOM_DEPTH, unit: "levels of DICOM nesting" });
        }
        let mut first = None;
        while delimited || !rest.is_empty() {
            let header = self.header(rest, encoding)?;
            let item = match (header.tag, header.len.get()) {
                (SEQUENCE_END, _) => break,
                (ITEM, None) => self.item(rest, encoding, depth, true)?,
                (ITEM, Some(length)) => self.item(&mut take(rest, length)?, encoding, depth, false)?,
                _ => return Err(Dicom.damaged("a sequence holds something other than items")),
            };
            first.get_or_insert(item);
        }
        Ok(first)
    }

    fn item<'a>(
        &mut self,
        rest: &mut &'a [u8],
        encoding: Encoding,
        depth: usize,
        delimited: bool,
    ) -> Result<DataSet<'a>, ImageError> {
        let mut item = DataSet { encoding, ..DataSet::default() };
        while delimited || !rest.is_empty() {
            match self.header(rest, encoding)? {
                header if header.tag == ITEM_END => break,
                header => self.element(&mut item, header, rest, depth)?,
            }
        }
        Ok(item)
    }

    fn fragments<'a>(
        &mut self,
        rest: &mut &'a [u8],
        encoding: Encoding,
    ) -> Result<Vec<&'a [u8]>, ImageError> {
        let mut fragments = Vec::new();
        loop {
            let header = self.header(rest, encoding)?;
            match header.tag {
                ITEM => fragments.push(take(rest, header.len.0)?),
                SEQUENCE_END => return Ok(fragments),
                _ => return Err(Dicom.damaged("its pixel data holds something other than fragments")),
            }
        }
    }
}
