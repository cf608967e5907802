//! The sizes of feature maps, and of the windows that slide over them.

/// The channels of a feature map are a multiple of this, so that they fill whole vectors.
pub const CHANNEL_STEP: usize = 8;

/// The size of a feature map. Its values lie row by row, with the channels of a pixel side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    pub fn pixels(self) -> usize {
        self.height * self.width
    }

    pub fn values(self) -> usize {
        self.pixels() * self.channels
    }
}

/// How a window moves along rows or columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slide {
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    /// Padding before the first value. There is as much after the last as the positions need.
    pub before: usize,
    pub positions: usize,
}

impl Slide {
    /// The distance from the window's first value to its last, inclusive.
    pub fn span(self) -> usize {
        (self.taps - 1) * self.dilation + 1
    }

    /// The length of padded input that the positions cover.
    pub fn reach(self) -> usize {
        (self.positions - 1) * self.stride + self.span()
    }

    /// The input index under a tap. In the padding before the input it wraps, so it is past any end.
    #[inline]
    pub(super) fn index(self, position: usize, tap: usize) -> usize {
        (position * self.stride + tap * self.dilation).wrapping_sub(self.before)
    }
}

/// A window over a feature map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub down: Slide,
    pub across: Slide,
}

impl Window {
    /// One pixel at a time, each once.
    pub fn pointwise(shape: Shape) -> Self {
        let slide = |positions| Slide { taps: 1, stride: 1, dilation: 1, before: 0, positions };
        Self { down: slide(shape.height), across: slide(shape.width) }
    }

    pub fn taps(self) -> usize {
        self.down.taps * self.across.taps
    }

    pub fn output(self, channels: usize) -> Shape {
        Shape { height: self.down.positions, width: self.across.positions, channels }
    }
}
