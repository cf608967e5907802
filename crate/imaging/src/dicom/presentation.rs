//! The elements that say how stored values are shown (PS3.3 C.11).

use dicom_core::Tag;
use dicom_dictionary_std::tags;

use super::data_set::DataSet;
use crate::ImageFormat::Dicom;
use crate::tone::{Lut, Modality, Tone, Voi};
use crate::{ImageError, ImageWarning};

/// An element is there, but makes no sense.
struct Invalid;

/// Adds a grey image's modality transform, window and polarity to its bits and sign.
pub(super) fn read(
    data_set: &DataSet,
    mut tone: Tone,
    warnings: &mut Vec<ImageWarning>,
) -> Result<Tone, ImageError> {
    tone.modality =
        modality(data_set, tone.signed).or(Err(Dicom.damaged("its rescale or modality LUT is invalid")))?;

    let mut warn = |Invalid| warnings.push(ImageWarning::UnusableWindow);
    let signed_input = tone.modality_range().0 < 0.0;
    tone.voi = match lut(data_set, tags::VOILUT_SEQUENCE, signed_input).map_err(&mut warn) {
        Ok(Some(table)) => Voi::Table(table),
        _ => window(data_set).map_err(warn).unwrap_or(Voi::None),
    };
    warnings.dedup();

    // A modality table's depth only matters when no window follows it.
    if let (_, Voi::Table(table)) | (Modality::Table(table), Voi::None) = (&mut tone.modality, &mut tone.voi)
    {
        let needed = table.entries.iter().map(|entry| u16::BITS - entry.leading_zeros()).fold(1, u32::max);
        // Writers often state 16 bits for a table of 10 or 12, which would give a blank image.
        if needed > table.bits || needed + 1 < table.bits {
            table.bits = needed;
            warnings.push(ImageWarning::MisstatedTableDepth);
        }
    }

    // INVERSE restates MONOCHROME1; it is not a second inversion (PS3.3 C.7.6.1).
    let monochrome1 = data_set.code(tags::PHOTOMETRIC_INTERPRETATION) == "MONOCHROME1";
    let shape = data_set.code(tags::PRESENTATION_LUT_SHAPE);
    tone.inverted = monochrome1 || shape == "INVERSE";
    if shape == if monochrome1 { "IDENTITY" } else { "INVERSE" } {
        warnings.push(ImageWarning::ConflictingPolarity);
    }
    Ok(tone)
}

/// Replaces each code by its red, green and blue (PS3.3 C.7.6.3.1.5). Gives the bits of those.
pub(super) fn apply_palette(
    data_set: &DataSet,
    tone: &Tone,
    codes: &mut Vec<u16>,
    warnings: &mut Vec<ImageWarning>,
) -> Result<u32, ImageError> {
    if data_set.has(tags::SEGMENTED_RED_PALETTE_COLOR_LOOKUP_TABLE_DATA) {
        return Err(Dicom.unsupported("a segmented palette"));
    }
    let parts = [
        (tags::RED_PALETTE_COLOR_LOOKUP_TABLE_DESCRIPTOR, tags::RED_PALETTE_COLOR_LOOKUP_TABLE_DATA),
        (tags::GREEN_PALETTE_COLOR_LOOKUP_TABLE_DESCRIPTOR, tags::GREEN_PALETTE_COLOR_LOOKUP_TABLE_DATA),
        (tags::BLUE_PALETTE_COLOR_LOOKUP_TABLE_DESCRIPTOR, tags::BLUE_PALETTE_COLOR_LOOKUP_TABLE_DATA),
    ];
    let [Ok(red), Ok(green), Ok(blue)] =
        parts.map(|(descriptor, data)| table(data_set, descriptor, data, tone.signed))
    else {
        return Err(Dicom.damaged("its palette is missing or invalid"));
    };
    let tables = [red, green, blue];
    let bits = if tables.iter().flat_map(|table| &table.entries).any(|&entry| entry > 255) { 16 } else { 8 };
    if bits != tables[0].bits {
        warnings.push(ImageWarning::MisstatedTableDepth);
    }
    let colour = |code: u16| {
        tables.each_ref().map(|table| table.apply((i32::from(code) + tone.lowest()).into()) as u16)
    };
    *codes = codes.iter().flat_map(|&code| colour(code)).collect();
    Ok(bits)
}

/// The first value of a decimal string. Some writers use their locale's decimal comma.
fn decimal(data_set: &DataSet, tag: Tag) -> Result<Option<f64>, Invalid> {
    match data_set.code(tag) {
        "" => Ok(None),
        text => text.replace(',', ".").parse().ok().filter(|n: &f64| n.abs() < 1e30).map(Some).ok_or(Invalid),
    }
}

fn modality(data_set: &DataSet, signed: bool) -> Result<Modality, Invalid> {
    if let Some(table) = lut(data_set, tags::MODALITY_LUT_SEQUENCE, signed)? {
        return Ok(Modality::Table(table));
    }
    let slope = decimal(data_set, tags::RESCALE_SLOPE)?.unwrap_or(1.0);
    let intercept = decimal(data_set, tags::RESCALE_INTERCEPT)?.unwrap_or(0.0);
    if slope == 0.0 { Err(Invalid) } else { Ok(Modality::Rescale { slope, intercept }) }
}

fn window(data_set: &DataSet) -> Result<Voi, Invalid> {
    let (centre, width) =
        match (decimal(data_set, tags::WINDOW_CENTER)?, decimal(data_set, tags::WINDOW_WIDTH)?) {
            (None, None) => return Ok(Voi::None),
            (Some(centre), Some(width)) if width > 1e-30 => (centre, width),
            _ => return Err(Invalid),
        };
    match data_set.code(tags::VOILUT_FUNCTION).to_ascii_uppercase().as_str() {
        "" | "LINEAR" if width >= 1.0 => Ok(Voi::Linear { centre: centre - 0.5, width: width - 1.0 }),
        "LINEAR_EXACT" => Ok(Voi::Linear { centre, width }),
        "SIGMOID" => Ok(Voi::Sigmoid { centre, width }),
        _ => Err(Invalid),
    }
}

/// The first table of a sequence. Its first input is signed when its inputs can be, whatever the VR says.
fn lut(data_set: &DataSet, sequence: Tag, signed_input: bool) -> Result<Option<Lut>, Invalid> {
    let item = data_set.first_item(sequence).filter(|item| !item.bytes(tags::LUT_DATA).is_empty());
    item.map(|item| table(item, tags::LUT_DESCRIPTOR, tags::LUT_DATA, signed_input)).transpose()
}

fn table(item: &DataSet, descriptor: Tag, data: Tag, signed_input: bool) -> Result<Lut, Invalid> {
    let [count, first, bits @ 8..=16] = item.words(descriptor).take(4).collect::<Vec<_>>()[..] else {
        return Err(Invalid);
    };
    let count = if count == 0 { 1 << 16 } else { usize::from(count) };
    let mut entries: Vec<u16> = item.words(data).take(count).collect();
    if bits == 8 && entries.len() < count {
        // Entries of 8 bits may be packed two to a word.
        entries = entries.iter().flat_map(|word| word.to_le_bytes()).map(u16::from).take(count).collect();
    }
    if entries.len() < count {
        return Err(Invalid);
    }
    let first_input = if signed_input { (first as i16).into() } else { first.into() };
    Ok(Lut { first_input, bits: bits.into(), entries })
}
