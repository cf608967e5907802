//! What a path says: its file's name, and whether that is an image or a system's own file.

const EXTENSIONS: [&str; 16] = [
    "png", "jpg", "jpeg", "dcm", "dicom", "dic", "ima", "tif", "tiff", "bmp", "gif", "webp", "jp2", "j2k",
    "nii", "npy",
];

pub fn has_image_extension(id: &str) -> bool {
    without_extension(id).len() < id.len()
}

pub fn without_extension(id: &str) -> &str {
    match id.strip_suffix(".gz").unwrap_or(id).rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) => {
            stem
        }
        _ => id,
    }
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether a path, or a folder in it, is what an operating system or an office program leaves beside files.
///
/// ```
/// # use cxr_table::is_junk_name;
/// assert!(is_junk_name("__MACOSX/a.csv") && is_junk_name("x/~$truth.xlsx") && !is_junk_name("./x/a.png"));
/// ```
pub fn is_junk_name(path: &str) -> bool {
    path.split(['/', '\\']).any(|part| {
        ["._", "~$", ".~lock."].iter().any(|start| part.starts_with(start))
            || ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(part))
    })
}
