//! Floats that start on a cache line, so that no vector straddles two.

use std::ops::{Deref, DerefMut};

/// Floats in a cache line.
pub const LINE: usize = 16;

pub(super) struct Buffer {
    floats: Vec<f32>,
    start: usize,
}

impl Buffer {
    pub fn filled(value: f32, length: usize) -> Self {
        let mut floats = vec![value; length + LINE];
        let start = LINE - floats.as_ptr().addr() / size_of::<f32>() % LINE;
        floats.truncate(start + length);
        Self { floats, start }
    }

    pub fn zeros(length: usize) -> Self {
        Self::filled(0.0, length)
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.floats[self.start..]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.floats[self.start..]
    }
}
