//! A file from JavaScript, read in slices.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

use crate::boundary::Thrown;

/// Each read of a `Blob` is a round trip to another process, so small reads are served from a window this large.
const WINDOW_BYTES: u64 = 256 << 10;

#[wasm_bindgen]
extern "C" {
    /// A file's content. Only a worker can read a `Blob`.
    #[wasm_bindgen(typescript_type = "Blob | Uint8Array | string")]
    pub type Input;
}

enum Content {
    Blob(Blob),
    Bytes(Uint8Array),
}

/// Reads an [`Input`] without holding more than a window of it.
pub struct Reader {
    content: Content,
    length: u64,
    position: u64,
    window: Vec<u8>,
    window_start: u64,
}

impl Input {
    pub fn reader(&self) -> Result<Reader, Thrown> {
        let (content, length) = if let Some(bytes) = self.dyn_ref::<Uint8Array>() {
            (Content::Bytes(bytes.clone()), bytes.length().into())
        } else if let Some(text) = self.as_string() {
            (Content::Bytes(text.as_bytes().into()), text.len() as u64)
        } else if let Some(blob) = self.dyn_ref::<Blob>() {
            (Content::Blob(blob.clone()), blob.size() as u64)
        } else {
            return Err(Thrown::new("A file must be given as a Uint8Array, a string or a Blob."));
        };
        Ok(Reader { content, length, position: 0, window: Vec::new(), window_start: 0 })
    }

    /// The whole file, unless it has more than `limit` bytes.
    pub fn bytes(&self, limit: usize) -> Result<Vec<u8>, Thrown> {
        let reader = self.reader()?;
        if reader.length > limit as u64 {
            return Err(Thrown::new(format!("The file is larger than the limit of {} MB.", limit >> 20)));
        }
        Ok(reader.slice(0, reader.length)?)
    }

    /// As [`bytes`](Self::bytes), with the file's name in any error.
    pub fn named_bytes(&self, name: &str, limit: usize) -> Result<Vec<u8>, Thrown> {
        self.bytes(limit).map_err(|thrown| Thrown::of_file(name, thrown.message))
    }
}

impl Reader {
    fn slice(&self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes.subarray(start as u32, end as u32).to_vec()),
            Content::Blob(blob) => FileReaderSync::new()
                .and_then(|reader| {
                    reader.read_as_array_buffer(&blob.slice_with_f64_and_f64(start as f64, end as f64)?)
                })
                .map(|buffer| Uint8Array::new(&buffer).to_vec())
                .map_err(|_| {
                    io::Error::other(
                        "The file cannot be read: it may have been moved or changed. Add it again.",
                    )
                }),
        }
    }
}

impl BufRead for Reader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position >= self.length {
            return Ok(&[]);
        }
        if !(self.window_start..self.window_start + self.window.len() as u64).contains(&self.position) {
            self.window = self.slice(self.position, self.length.min(self.position + WINDOW_BYTES))?;
            self.window_start = self.position;
        }
        Ok(&self.window[(self.position - self.window_start) as usize..])
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
