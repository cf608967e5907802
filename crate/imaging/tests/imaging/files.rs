//! The synthetic files of tests/oracle/pixels.py, compiled in so that a browser has them too.

pub const FILES: &[(&str, &[u8])] = include!("../../../../tests/fixtures/imaging/files.in");

pub fn file(name: &str) -> &'static [u8] {
    FILES.iter().find(|(listed, _)| *listed == name).unwrap_or_else(|| panic!("no fixture {name}")).1
}

pub fn image(name: &str) -> cxr_imaging::Image {
    cxr_imaging::decode(file(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}
