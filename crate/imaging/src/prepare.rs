//! Following a recipe from a decoded image to a tensor.

use std::borrow::Cow;

use crate::equalise::equalise;
use crate::image::{Planes, look_up};
use crate::plane::{Plane, Region, check_size};
use crate::resample::{Level, resample};
use crate::tone::Tone;
use crate::{
    Centring, Colour, EqualiseAt, ExifRotation, GreyConversion, Image, ImageError, ImageWarning, Intensity,
    Precision, Recipe, Resize, Square, Target, Tensor, Trim,
};

/// The tensor that a model gets for this image: the recipe, [fitted](Recipe::fit_to) to the model, followed.
pub fn prepare(image: &Image, recipe: &Recipe, target: &Target) -> Result<Tensor, ImageError> {
    let recipe = &recipe.fit_to(target)?.recipe;
    let tone =
        Tone { by_high_byte: image.tone.by_high_byte || image.by_high_byte(recipe), ..image.tone.clone() };
    let brightness = tone.brightness(recipe.intensity, &image.used);
    let is_unbounded = (recipe.intensity, recipe.precision) == (Intensity::FromZero, Precision::Float);
    let levels =
        brightness.iter().map(|&shade| if is_unbounded { shade } else { shade.clamp(0.0, 1.0) } * 255.0);
    let orientation = if recipe.exif_rotation == ExifRotation::Apply { image.orientation } else { 1 };
    let unchanged = levels.clone().enumerate().all(|(code, level)| level as f32 == code as f32);
    let mut planes = match (&image.planes, recipe.precision) {
        (Planes::Bytes(planes), Precision::EightBit) if unchanged => {
            to_tensor_size(planes, orientation, recipe)
        }
        // Nothing rounds on this path, so there is no need to widen the whole image first.
        (Planes::Bytes(planes), _) if unchanged && planes.len() == 1 && recipe.resampler.never_rounds() => {
            to_tensor_size(planes, orientation, recipe)
        }
        (_, Precision::EightBit) => {
            let table: Vec<u8> = levels.map(|level| (level + 0.5) as u8).collect();
            to_tensor_size(&look_up(image, &table), orientation, recipe)
        }
        (_, Precision::Float) => {
            let table: Vec<f32> = levels.map(|level| level as f32).collect();
            to_tensor_size(&look_up(image, &table), orientation, recipe)
        }
    }?;
    if target.uint8 {
        planes = planes.iter().map(|plane| plane.map(|level| level.to_byte().into())).collect();
    }
    Ok(Tensor::new(&planes, recipe))
}

impl Image {
    /// Those of the warnings that hold under this recipe.
    pub fn warnings_under(&self, recipe: &Recipe) -> Vec<ImageWarning> {
        let holds =
            |warning: &ImageWarning| *warning != ImageWarning::SixteenBitGrey || !self.by_high_byte(recipe);
        self.warnings.iter().copied().filter(holds).collect()
    }

    /// Whether the recipe reads this image as `cv2.imread` reads 16-bit grey.
    fn by_high_byte(&self, recipe: &Recipe) -> bool {
        (recipe.grey, recipe.precision) == (GreyConversion::Opencv, Precision::EightBit)
            && recipe.intensity != Intensity::MinMax
            && self.warnings.contains(&ImageWarning::SixteenBitGrey)
            && !self.tone.signed
    }
}

fn to_tensor_size<T: Level>(
    planes: &[Plane<T>],
    orientation: u8,
    recipe: &Recipe,
) -> Result<Vec<Plane<f32>>, ImageError> {
    let planes = match planes {
        [red, green, blue] if recipe.channels == 1 || recipe.colour == Colour::Grey => {
            Cow::Owned(vec![to_grey([red, green, blue], recipe.grey)])
        }
        _ => Cow::Borrowed(planes),
    };
    let shape = |plane: &Plane<T>| {
        let turned = (orientation != 1).then(|| plane.whole().oriented(orientation));
        let plane = turned.as_ref().unwrap_or(plane);
        Ok(match recipe.equalise_at {
            EqualiseAt::FullSize => {
                cut_and_resize(equalise(plane, recipe.equalise).as_ref().unwrap_or(plane), recipe)?
            }
            EqualiseAt::TensorSize => {
                let resized = cut_and_resize(plane, recipe)?;
                equalise(&resized, recipe.equalise).unwrap_or(resized)
            }
        })
    };
    planes.iter().map(shape).collect()
}

fn to_grey<T: Level>([red, green, blue]: [&Plane<T>; 3], conversion: GreyConversion) -> Plane<T> {
    // The weights are in 65,536ths.
    let weights = match conversion {
        GreyConversion::Pillow => [19_595, 38_470, 7_471],
        GreyConversion::Opencv => [19_596, 38_470, 7_470],
        GreyConversion::FirstChannel => [65_536, 0, 0],
        GreyConversion::Mean => [21_845, 21_846, 21_845],
    };
    let pixels = red.data.iter().zip(&green.data).zip(&blue.data);
    let data = pixels.map(|((&red, &green), &blue)| T::mix([red, green, blue], weights)).collect();
    Plane { width: red.width, height: red.height, data }
}

fn cut_and_resize<T: Level>(plane: &Plane<T>, recipe: &Recipe) -> Result<Plane<f32>, ImageError> {
    let trimmed = trim(plane.whole(), recipe.trim);
    let padded;
    let region = match recipe.square {
        Square::None => trimmed,
        Square::Crop => {
            let side = trimmed.width.min(trimmed.height);
            crop_centre(trimmed, side, side, recipe.centring)
        }
        Square::Pad => {
            let side = trimmed.width.max(trimmed.height);
            check_size(side, side).or(Err(ImageError::TooThin))?;
            padded = trimmed.padded(side, side);
            padded.whole()
        }
    };

    let (width, height) = (recipe.width as usize, recipe.height as usize);
    let (resized_width, resized_height) = match recipe.resize {
        Resize::Stretch => return Ok(resample(region, width, height, recipe.resampler)),
        Resize::StretchAndCrop { width, height } => (width as usize, height as usize),
        Resize::ShorterSide { pixels } => {
            // The longer side is rounded down, as in torchvision and Hugging Face.
            let shorter = region.width.min(region.height);
            let scaled = |side: usize| side * pixels as usize / shorter;
            (scaled(region.width), scaled(region.height))
        }
        Resize::Fit => {
            let scaled = |side: usize, to: usize, from: usize| {
                ((side as f64 / from as f64 * to as f64).round_ties_even() as usize).max(1)
            };
            if region.width * height > region.height * width {
                (width, scaled(region.height, width, region.width))
            } else {
                (scaled(region.width, height, region.height), height)
            }
        }
    };
    check_size(resized_width, resized_height).or(Err(ImageError::TooThin))?;
    let resized = resample(region, resized_width, resized_height, recipe.resampler);
    let kept = crop_centre(resized.whole(), width, height, recipe.centring);
    // A crop larger than the image starts before it, and rounding that start down leaves the odd pixel first.
    let odd_first = usize::from(recipe.centring == Centring::Floor && recipe.resize != Resize::Fit);
    let before = |side: usize, kept: usize| (side - kept + odd_first) / 2;
    Ok(kept.placed(before(width, kept.width), before(height, kept.height), width, height))
}

fn trim<T: Level>(region: Region<T>, trim: Trim) -> Region<T> {
    let share = |side: usize, fraction: f64| (side as f64 * fraction) as usize;
    let (left, right) = (share(region.width, trim.left), share(region.width, trim.right));
    let (top, bottom) = (share(region.height, trim.top), share(region.height, trim.bottom));
    region.crop(left, top, region.width - left - right, region.height - top - bottom)
}

/// The centre of the region, at most this large.
fn crop_centre<T: Level>(region: Region<T>, width: usize, height: usize, centring: Centring) -> Region<T> {
    let (width, height) = (width.min(region.width), height.min(region.height));
    let start = |side: usize, kept: usize| match centring {
        Centring::Floor => (side - kept) / 2,
        Centring::Torchvision => ((side - kept) as f64 / 2.0).round_ties_even() as usize,
        Centring::Torchxrayvision => side / 2 - kept / 2,
    };
    region.crop(start(region.width, width), start(region.height, height), width, height)
}
