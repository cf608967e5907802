//! `cxr-eval tensor`: what a model would get for one image, as a NumPy file.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_imaging::{ImageError, Target, decode, prepare};

use crate::failure::Failure;
use crate::input::read_file;
use crate::output::{reserve, tell, write_file};
use crate::run::recipe;

#[derive(clap::Args)]
pub struct Args {
    /// A DICOM, PNG, JPEG, TIFF or BMP file
    image: PathBuf,
    #[arg(long, value_name = "NAME|FILE", required_unless_present = "stored", help = recipe::HELP)]
    recipe: Option<PathBuf>,
    /// The model's number of channels [default: the recipe's, which is 3 for those built in]
    #[arg(long, conflicts_with = "stored", value_parser = PossibleValuesParser::new(["1", "3"]).try_map(|text| text.parse::<u32>()))]
    channels: Option<u32>,
    /// Write the decoded values, before any lookup table, as 32-bit integers
    #[arg(long, conflicts_with = "recipe")]
    stored: bool,
    /// Where to write the array
    #[arg(long, value_name = "FILE.npy")]
    out: PathBuf,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let config = args.recipe.as_deref().and_then(recipe::config_beside);
    let inputs = [Some(args.image.as_path()), args.recipe.as_deref(), config.as_deref()];
    reserve(&[&args.out], &Vec::from_iter(inputs.into_iter().flatten()))?;
    let refuse = |error: ImageError| Failure::Refused(format!("{}: {error}", args.image.display()));
    let image = decode(&read_file(&args.image, MAX_FILE_BYTES)?).map_err(refuse)?;
    let Some(recipe) = &args.recipe else {
        let stored = image.stored();
        return write_file(
            &args.out,
            &npy("<i4", &stored.shape, stored.values.iter().map(|value| value.to_le_bytes())),
        );
    };
    let target = Target { channels: args.channels, ..Target::default() };
    let fitted = recipe::read(recipe)?.fit_to(&target).map_err(Failure::refused)?;
    fitted.notes.iter().for_each(|note| tell("guess", note));
    image.warnings_under(&fitted.recipe).iter().for_each(|warning| tell("warning", &warning.to_string()));
    if let Err(reason) = fitted.recipe.admit_image(&image) {
        tell("warning", &format!("A run would leave this image out. {reason}"));
    }
    let tensor = prepare(&image, &fitted.recipe, &target).map_err(refuse)?;
    write_file(&args.out, &npy("<f4", &tensor.shape, tensor.data.iter().map(|value| value.to_le_bytes())))
}

/// Version 1.0 of NumPy's format, for an array of at least two axes.
///
/// The file is NumPy's own byte for byte, so that `cmp` can compare the two. The libraries spell the header otherwise.
fn npy(element: &str, shape: &[usize], values: impl Iterator<Item = [u8; 4]>) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let sizes: Vec<_> = shape.iter().map(usize::to_string).collect();
    let header =
        format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({}), }}", sizes.join(", "));
    // The values start at a multiple of 64 bytes, after the header's length, the header and a line feed.
    let before = MAGIC.len() + 2;
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    let mut bytes =
        [MAGIC, &(length as u16).to_le_bytes(), format!("{header:<0$}\n", length - 1).as_bytes()].concat();
    bytes.extend(values.flatten());
    bytes
}
