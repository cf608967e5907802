use std::io::{Cursor, Write};

use cxr_run::Archive;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{damaged, fixture};

/// Where a field lies in an entry of the central directory.
const FLAGS: usize = 8;
const PACKED_SIZE: usize = 20;
const SIZE: usize = 24;

fn open(bytes: Vec<u8>) -> Result<Archive<Cursor<Vec<u8>>>, String> {
    Archive::open("a.zip", Cursor::new(bytes)).map_err(|error| error.to_string())
}

/// An archive of a megabyte of zeros under each name.
fn zeros(names: &[&str]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(&vec![0; 1 << 20]).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn claiming(field: usize, value: &[u8]) -> Vec<u8> {
    let mut bytes = zeros(&["zeros"]);
    let entry = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    bytes[entry + field..][..value.len()].copy_from_slice(value);
    bytes
}

#[test]
fn false_claims_are_refused() {
    for (archive, said) in [
        (claiming(SIZE, &1000u32.to_le_bytes()), "cannot be unpacked"),
        (claiming(SIZE, &(2u32 << 20).to_le_bytes()), "cannot be unpacked"),
        (claiming(SIZE, &(3u32 << 30).to_le_bytes()), "more than the limit of 512 MB"),
        (claiming(PACKED_SIZE, &(1u32 << 30).to_le_bytes()), "a.zip: this zip archive"),
        (claiming(FLAGS, &[1]), "protected by a password"),
        (zeros(&["a/b", "a\\b"]), "two files of the same name"),
    ] {
        let error = open(archive).and_then(|mut archive| archive.read(0)).map(drop).unwrap_err();
        assert!(error.contains(said), "{error}");
    }
}

/// A Zip64 archive whose directory lists one empty file `count` times, each with a comment of `comment` bytes.
fn listing(count: u64, comment: u16) -> Vec<u8> {
    let entry =
        [&b"PK\x01\x02"[..], &[0; 24], &[1, 0, 0, 0], &comment.to_le_bytes(), &[0; 12], b"a"].concat();
    let file = [&b"PK\x03\x04"[..], &[0; 22], &[1, 0, 0, 0], b"a"].concat();
    let directory = [entry, vec![b' '; comment.into()]].concat().repeat(count as usize);
    let (start, length) = (file.len() as u64, directory.len() as u64);
    let totals = [count, count, length, start].map(u64::to_le_bytes).concat();
    let end64 = [&b"PK\x06\x06"[..], &44u64.to_le_bytes(), &[45, 0, 45, 0], &[0; 8], &totals].concat();
    let locator = [&b"PK\x06\x07"[..], &[0; 4], &(start + length).to_le_bytes(), &[1, 0, 0, 0]].concat();
    let end = [&b"PK\x05\x06"[..], &[0; 4], &[0xff; 12], &[0; 2]].concat();
    [file, directory, end64, locator, end].concat()
}

#[test]
fn a_directory_past_the_limits_is_refused() {
    assert_eq!(open(listing(1, 10)).unwrap().entries()[0].path, "a");
    let error = open(listing(4200, u16::MAX)).map(drop).unwrap_err();
    assert!(error.contains("lists more than the limit"), "{error}");
}

#[test]
fn damage_gives_an_error_but_never_other_bytes() {
    let zip = fixture("runs/images.zip");
    let mut whole = open(zip.clone()).unwrap();
    assert_eq!(whole.entries().len(), 24);
    assert_eq!(whole.read(0).unwrap(), fixture("runs/images/case-01.png"));
    assert_eq!(whole.head(0, 4), b"\x89PNG");
    for mut archive in damaged(&zip, 400).filter_map(|copy| open(copy).ok()) {
        for entry in archive.entries().to_vec() {
            if let Ok(bytes) = archive.read(entry.index) {
                assert_eq!(Ok(bytes), whole.read(entry.index), "{}", entry.path);
            }
        }
    }
}
