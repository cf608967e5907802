//! Limits on input size. Each is checked before the memory that it guards is allocated.

/// The largest image file.
pub const MAX_FILE_BYTES: usize = 512 << 20;
/// The most pixels in an image. The largest detectors give about 20 million.
pub const MAX_PIXELS: usize = 64_000_000;
/// The longest side of an image, which is also the most that DICOM and JPEG can state.
pub const MAX_SIDE: usize = 65_535;
/// The most that a deflated DICOM file may unpack to.
pub const MAX_INFLATED_BYTES: usize = 256 << 20;
/// The deepest nesting of DICOM sequences.
pub const MAX_DICOM_DEPTH: usize = 64;
/// The most elements, items and fragments in a DICOM file.
pub const MAX_DICOM_ELEMENTS: usize = 1_000_000;
/// The most scans in a progressive JPEG. Encoders write about ten.
pub const MAX_JPEG_SCANS: usize = 100;
/// The most code blocks and packets, together, that a JPEG 2000 header may call for.
pub const MAX_JPEG2000_PARTS: usize = 2_000_000;
/// The longest side of a tensor.
pub const MAX_TENSOR_SIDE: u32 = 4096;
/// The largest recipe or Hugging Face configuration.
pub const MAX_RECIPE_BYTES: usize = 8 << 20;
