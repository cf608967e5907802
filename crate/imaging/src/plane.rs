//! One channel of an image. Grey stays a single plane until the tensor is written.

use crate::ImageError;
use crate::limits::{MAX_PIXELS, MAX_SIDE};

/// Rows of one channel, top first. Neither side is zero.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Plane<T> {
    pub width: usize,
    pub height: usize,
    pub data: Vec<T>,
}

/// A part of a plane, borrowed, so that cropping copies nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Region<'a, T> {
    pub width: usize,
    pub height: usize,
    stride: usize,
    data: &'a [T],
}

/// Refuses a size past the limits, before anything of that size is allocated.
pub(crate) fn check_size(width: usize, height: usize) -> Result<(), ImageError> {
    if width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_PIXELS {
        return Err(ImageError::TooManyPixels { width, height });
    }
    Ok(())
}

impl<T: Copy + Default> Plane<T> {
    pub fn whole(&self) -> Region<'_, T> {
        Region { width: self.width, height: self.height, stride: self.width, data: &self.data }
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Plane<U> {
        let data = self.data.iter().map(|&value| convert(value)).collect();
        Plane { width: self.width, height: self.height, data }
    }
}

impl<'a, T: Copy + Default> Region<'a, T> {
    pub fn row(&self, y: usize) -> &'a [T] {
        &self.data[y * self.stride..][..self.width]
    }

    pub fn rows(self) -> impl Iterator<Item = &'a [T]> {
        (0..self.height).map(move |y| self.row(y))
    }

    pub fn crop(self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self { width, height, stride: self.stride, data: &self.data[top * self.stride + left..] }
    }

    /// Turns and mirrors the region as an EXIF orientation from 1 to 8 asks.
    pub fn oriented(self, orientation: u8) -> Plane<T> {
        let transposes = orientation >= 5;
        let from_right = matches!(orientation, 2 | 3 | 7 | 8);
        let from_bottom = matches!(orientation, 3 | 4 | 6 | 7);
        let (width, height) = if transposes { (self.height, self.width) } else { (self.width, self.height) };
        let mut data = Vec::with_capacity(width * height);
        for row in 0..height {
            data.extend((0..width).map(|column| {
                let (x, y) = if transposes { (row, column) } else { (column, row) };
                let x = if from_right { self.width - 1 - x } else { x };
                let y = if from_bottom { self.height - 1 - y } else { y };
                self.data[y * self.stride + x]
            }));
        }
        Plane { width, height, data }
    }

    /// Centres the region on a black plane that is at least as large. An odd pixel goes right or below.
    pub fn padded(self, width: usize, height: usize) -> Plane<T> {
        self.placed((width - self.width) / 2, (height - self.height) / 2, width, height)
    }

    /// Puts the region at this place on a black plane that holds it.
    pub fn placed(self, left: usize, top: usize, width: usize, height: usize) -> Plane<T> {
        let mut data = vec![T::default(); width * height];
        for (padded, row) in data.chunks_exact_mut(width).skip(top).zip(self.rows()) {
            padded[left..][..self.width].copy_from_slice(row);
        }
        Plane { width, height, data }
    }
}

/// Splits interleaved rows into planes. Alpha is dropped, and there is one plane until a pixel has colour.
pub(crate) struct PlaneSplitter<T> {
    width: usize,
    channels: usize,
    planes: Vec<Vec<T>>,
}

impl<T: Copy + PartialEq> PlaneSplitter<T> {
    /// `channels` is 1 to 4: grey, grey and alpha, RGB or RGBA.
    pub fn new(width: usize, height: usize, channels: usize) -> Self {
        Self { width, channels, planes: vec![Vec::with_capacity(width * height)] }
    }

    pub fn push_row(&mut self, row: &[T]) {
        match self.channels {
            1 => self.planes[0].extend_from_slice(row),
            2 => self.push_pixels::<2>(row),
            3 => self.push_pixels::<3>(row),
            _ => self.push_pixels::<4>(row),
        }
    }

    fn push_pixels<const CHANNELS: usize>(&mut self, row: &[T]) {
        let (pixels, _) = row.as_chunks::<CHANNELS>();
        let has_colour = |any, pixel: &[T; CHANNELS]| any | (pixel[0] != pixel[1]) | (pixel[0] != pixel[2]);
        if CHANNELS >= 3 && self.planes.len() == 1 && pixels.iter().fold(false, has_colour) {
            for _ in 0..2 {
                let mut copy = Vec::with_capacity(self.planes[0].capacity());
                copy.extend_from_slice(&self.planes[0]);
                self.planes.push(copy);
            }
        }
        self.planes[0].extend(pixels.iter().map(|pixel| pixel[0]));
        if let [_, green, blue] = &mut self.planes[..] {
            green.extend(pixels.iter().map(|pixel| pixel[1]));
            blue.extend(pixels.iter().map(|pixel| pixel[2]));
        }
    }

    pub fn finish(self) -> Vec<Plane<T>> {
        let width = self.width;
        self.planes.into_iter().map(|data| Plane { width, height: data.len() / width, data }).collect()
    }

    /// Splits a whole image. Grey data is moved, not copied.
    pub fn split(data: Vec<T>, width: usize, channels: usize) -> Vec<Plane<T>> {
        let height = data.len() / (width * channels);
        if channels == 1 {
            return vec![Plane { width, height, data }];
        }
        let mut splitter = Self::new(width, height, channels);
        data.chunks_exact(width * channels).for_each(|row| splitter.push_row(row));
        splitter.finish()
    }
}
