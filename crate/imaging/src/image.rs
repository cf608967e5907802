//! A decoded image: its values as stored, and what they mean.

use std::ops::RangeInclusive;

use xxhash_rust::xxh3::Xxh3;

use crate::plane::Plane;
use crate::tone::{Tone, extent};
use crate::{Header, ImageFormat, Intensity};

/// One plane for grey, whatever the file's own form, or three for colour.
#[derive(Debug, Clone)]
pub(crate) enum Planes {
    Bytes(Vec<Plane<u8>>),
    Words(Vec<Plane<u16>>),
}

/// Evaluates an expression that is generic over the planes' sample type.
macro_rules! with_planes {
    ($planes:expr, $name:ident => $body:expr) => {
        match $planes {
            $crate::image::Planes::Bytes($name) => $body,
            $crate::image::Planes::Words($name) => $body,
        }
    };
}
pub(crate) use with_planes;

/// A decoded image, from [`decode`](crate::decode).
#[derive(Debug, Clone)]
pub struct Image {
    pub(crate) format: ImageFormat,
    pub(crate) planes: Planes,
    /// The codes from the least to the greatest in the planes.
    pub(crate) used: RangeInclusive<usize>,
    /// Whether the file holds three channels, even if they are equal.
    pub(crate) stored_as_colour: bool,
    pub(crate) tone: Tone,
    /// The EXIF orientation. 1 is upright.
    pub(crate) orientation: u8,
    pub(crate) header: Header,
    pub(crate) issuer: Option<String>,
    /// Whether its DICOM header marks it as for processing.
    pub(crate) unprocessed: bool,
    pub(crate) warnings: Vec<ImageWarning>,
}

/// Something about an image that may make its tensor differ from what the model's author had.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum ImageWarning {
    /// A PNG or TIFF with 16 bits of grey.
    #[error(
        "16-bit grey is scaled from black to white. Pillow would clip it to white, so check what the \
         model's author did."
    )]
    SixteenBitGrey,
    /// A deep image that spans less than a quarter of the brightness range.
    #[error(
        "Only the low bits, or a narrow band of values, are in use, so the image is dark or flat unless \
         the recipe's intensity is min-max."
    )]
    LowBitsOnly,
    /// The DICOM window or VOI LUT is invalid.
    #[error(
        "The DICOM window or VOI lookup table is invalid and was passed over. Look at the image's contrast."
    )]
    UnusableWindow,
    /// A lookup table's entries pass its stated depth, or stay under a quarter of it.
    #[error(
        "A DICOM lookup table states a depth that does not fit its entries, so their own depth was used."
    )]
    MisstatedTableDepth,
    /// Photometric Interpretation and Presentation LUT Shape disagree.
    #[error(
        "The DICOM header disagrees with itself on whether low values are white. The image was inverted \
         once: check that bone is white."
    )]
    ConflictingPolarity,
    /// Bits outside Bits Stored are set.
    #[error(
        "Some pixels have bits set outside the DICOM header's Bits Stored, and those bits were dropped. \
         Look at the image."
    )]
    UnusedBitsSet,
    /// The values of a JPEG 2000 or JPEG-LS stream need more bits than Bits Stored.
    #[error(
        "The compressed pixels need more bits than the DICOM header's Bits Stored. They were kept whole, and \
         the depth that they need was used. Look at the image."
    )]
    DeeperThanStated,
    /// The values lie in the low bits, though High Bit puts them higher.
    #[error(
        "The DICOM header's High Bit does not fit the pixels, which lie in the low bits and were read from \
         there. Look at the image."
    )]
    MisstatedHighBit,
}

/// The decoded values before any lookup table. Alpha is dropped, and a palette, CMYK or YBR has become RGB.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stored {
    /// Rows and columns, and then 3 if the file is in colour.
    pub shape: Vec<usize>,
    /// Row by row, with the channels of a pixel together.
    pub values: Vec<i32>,
}

impl Image {
    pub(crate) fn new(format: ImageFormat, planes: Planes, stored_as_colour: bool, mut tone: Tone) -> Self {
        let used = with_planes!(&planes, planes => used_codes(planes));
        let mut warnings = Vec::new();
        if format != ImageFormat::Dicom && tone.bits == 16 {
            tone.by_high_byte = stored_as_colour;
            warnings.extend((!stored_as_colour).then_some(ImageWarning::SixteenBitGrey));
        }
        if tone.bits > 8 {
            let brightness = tone.brightness(Intensity::Viewer, &used);
            let (darkest, brightest) = extent(brightness[used.clone()].iter().map(|b| b.clamp(0.0, 1.0)));
            if brightest - darkest < 0.25 {
                warnings.push(ImageWarning::LowBitsOnly);
            }
        }
        Self {
            format,
            planes,
            used,
            stored_as_colour,
            tone,
            orientation: 1,
            header: Header::default(),
            issuer: None,
            unprocessed: false,
            warnings,
        }
    }

    /// The format of the file.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The number of columns, as stored.
    pub fn width(&self) -> usize {
        with_planes!(&self.planes, planes => planes[0].width)
    }

    /// The number of rows, as stored.
    pub fn height(&self) -> usize {
        with_planes!(&self.planes, planes => planes[0].height)
    }

    /// The DICOM header. It is empty for other formats.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// What the user should know about this image.
    pub fn warnings(&self) -> &[ImageWarning] {
        &self.warnings
    }

    /// Who gave out the DICOM patient id, which is unique only among those of one issuer.
    pub fn issuer(&self) -> Option<&str> {
        self.issuer.as_deref()
    }

    /// The decoded values before any lookup table.
    pub fn stored(&self) -> Stored {
        let mut shape = vec![self.height(), self.width()];
        let channels = if self.stored_as_colour { 3 } else { 1 };
        if self.stored_as_colour {
            shape.push(channels);
        }
        let lowest = self.tone.lowest();
        let mut values = vec![0; shape.iter().product()];
        with_planes!(&self.planes, planes => {
            for (channel, plane) in planes.iter().cycle().take(channels).enumerate() {
                for (pixel, &code) in values.chunks_exact_mut(channels).zip(&plane.data) {
                    pixel[channel] = i32::from(code) + lowest;
                }
            }
        });
        Stored { shape, values }
    }

    /// 32 hexadecimal digits that two images share when their size and stored pixels are the same.
    ///
    /// The file's format and header play no part, and grey saved as RGB equals grey.
    pub fn pixel_hash(&self) -> String {
        let mut hasher = Xxh3::new();
        for number in [self.width() as i32, self.height() as i32, self.tone.lowest()] {
            hasher.update(&number.to_le_bytes());
        }
        match &self.planes {
            Planes::Bytes(planes) => planes.iter().for_each(|plane| hasher.update(&plane.data)),
            Planes::Words(planes) => {
                let mut bytes = Vec::new();
                for row in planes.iter().flat_map(|plane| plane.whole().rows()) {
                    bytes.clear();
                    bytes.extend(row.iter().flat_map(|word| word.to_le_bytes()));
                    hasher.update(&bytes);
                }
            }
        }
        format!("{:032x}", hasher.digest128())
    }
}

fn used_codes<T: Copy + Ord + Into<usize>>(planes: &[Plane<T>]) -> RangeInclusive<usize> {
    let (mut least, mut greatest) = (planes[0].data[0], planes[0].data[0]);
    for plane in planes {
        for &code in &plane.data {
            least = least.min(code);
            greatest = greatest.max(code);
        }
    }
    least.into()..=greatest.into()
}

/// The image's planes through a table with an entry for each code in use.
pub(crate) fn look_up<T: Copy>(image: &Image, table: &[T]) -> Vec<Plane<T>> {
    with_planes!(&image.planes, planes => {
        planes.iter().map(|plane| plane.map(|code| table[usize::from(code)])).collect()
    })
}
