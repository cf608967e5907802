//! What a model gets.

use crate::plane::Plane;
use crate::resample::Level;
use crate::{ChannelOrder, Picture, Recipe, Standardise, TensorLayout};

/// One image as a model's input, from [`prepare`](crate::prepare).
#[derive(Debug, Clone, PartialEq)]
pub struct Tensor {
    /// `[1, channels, height, width]` or `[1, height, width, channels]`.
    pub shape: [usize; 4],
    /// The values, last axis fastest.
    pub data: Vec<f32>,
    /// Which of the two shapes it has.
    pub layout: TensorLayout,
    channel_order: ChannelOrder,
    scalings: Vec<Scaling>,
}

/// From a level between 0 and 255 to the value in one channel of the tensor.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Scaling {
    gain: f64,
    offset: f64,
}

impl Scaling {
    fn apply(self, level: f32) -> f32 {
        (f64::from(level) * self.gain + self.offset) as f32
    }

    fn standardised(self, mean: f64, sd: f64) -> Self {
        Self { gain: self.gain / sd, offset: (self.offset - mean) / sd }
    }
}

impl Tensor {
    /// Scales and lays out one grey plane, or red, green and blue, of the recipe's size.
    pub(crate) fn new(planes: &[Plane<f32>], recipe: &Recipe) -> Self {
        let (width, height, channels) = (planes[0].width, planes[0].height, recipe.channels as usize);
        let scalings = scalings(planes, recipe);
        let mut sources: Vec<_> = planes.iter().cycle().take(channels).collect();
        if recipe.channel_order == ChannelOrder::Bgr {
            sources.reverse();
        }
        let mut data = Vec::with_capacity(width * height * channels);
        if let (TensorLayout::Nhwc, [first, second, third]) = (recipe.layout, &sources[..]) {
            let pixels = first.data.iter().zip(&second.data).zip(&third.data);
            let (one, two, three) = (scalings[0], scalings[1], scalings[2]);
            data.extend(pixels.flat_map(|((&a, &b), &c)| [one.apply(a), two.apply(b), three.apply(c)]));
        } else {
            for (source, scaling) in sources.iter().zip(&scalings) {
                data.extend(source.data.iter().map(|&level| scaling.apply(level)));
            }
        }
        let shape = match recipe.layout {
            TensorLayout::Nchw => [1, channels, height, width],
            TensorLayout::Nhwc => [1, height, width, channels],
        };
        Self { shape, data, layout: recipe.layout, channel_order: recipe.channel_order, scalings }
    }

    /// The tensor as a picture, pixel for pixel, with its scaling and channel order undone.
    pub fn picture(&self) -> Picture {
        let channels = self.scalings.len();
        let (width, height, pixel_step, channel_step) = match (self.layout, self.shape) {
            (TensorLayout::Nchw, [_, _, height, width]) => (width, height, 1, width * height),
            (TensorLayout::Nhwc, [_, height, width, _]) => (width, height, channels, 1),
        };
        Picture::new(width, height, |pixel, colour| {
            let channel =
                if self.channel_order == ChannelOrder::Bgr { 2 - colour } else { colour } % channels;
            let Scaling { gain, offset } = self.scalings[channel];
            let value = self.data[pixel * pixel_step + channel * channel_step];
            (((f64::from(value) - offset) / gain) as f32).to_byte()
        })
    }
}

fn scalings(planes: &[Plane<f32>], recipe: &Recipe) -> Vec<Scaling> {
    let channels = recipe.channels as usize;
    let scaled =
        Scaling { gain: (recipe.scale.white - recipe.scale.black) / 255.0, offset: recipe.scale.black };
    match &recipe.standardise {
        Standardise::None => vec![scaled; channels],
        Standardise::MeanSd { mean, sd } => {
            let pairs = mean.iter().cycle().zip(sd.iter().cycle()).take(channels);
            pairs.map(|(&mean, &sd)| scaled.standardised(mean, sd)).collect()
        }
        Standardise::PerImage => {
            let levels = || planes.iter().flat_map(|plane| &plane.data).map(|&level| f64::from(level));
            let count = (planes.len() * planes[0].data.len()) as f64;
            let mean = levels().sum::<f64>() / count;
            let sd = (levels().map(|level| (level - mean) * (level - mean)).sum::<f64>() / count).sqrt();
            // Below this, what varies is the resampler's rounding error and not the image.
            let sd = if sd < 1e-3 { f64::INFINITY } else { sd };
            let gain = scaled.gain.signum() / sd;
            vec![Scaling { gain, offset: -mean * gain }; channels]
        }
    }
}
