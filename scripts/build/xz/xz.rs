//! `xz FROM TO`: Node.js has no xz, and the system's differs from one machine to the next.

use std::fs::File;
use std::{env, io};

use lzma_rust2::{CheckType, XzOptions, XzWriter};

fn main() -> io::Result<()> {
    let paths: Vec<_> = env::args_os().skip(1).collect();
    let [from, to] = &paths[..] else { return Err(io::Error::other("give the file and where it goes")) };
    let mut options = XzOptions::with_preset(7);
    options.set_check_sum_type(CheckType::Crc32);
    // WebAssembly is not aligned to anything.
    options.lzma_options.pb = 0;
    let mut writer = XzWriter::new(File::create(to)?, options)?;
    io::copy(&mut File::open(from)?, &mut writer)?;
    writer.finish().map(drop)
}
