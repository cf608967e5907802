//! Where a model looks: how a class's score falls when each part of the tensor is hidden.

use cxr_imaging::{Activation, Tensor, TensorLayout};
use serde::Serialize;
use ts_rs::TS;

use crate::activation::{activate, is_fraction, log_odds};
use crate::{RunError, Runner};

/// Cells along each side of the tensor.
const CELLS: usize = 8;
/// Probabilities in 32 bits say nothing nearer than this to 0 or 1.
const NEAREST: f64 = 1e-7;

/// The effect of hiding each cell of a grid over the tensor.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Occlusion {
    /// Cells from left to right.
    pub columns: u32,
    /// Cells from top to bottom.
    pub rows: u32,
    /// Row by row, the fall in log-odds when a cell is hidden; negative where hiding it raises the score.
    /// For scores that are not probabilities, the fall in the score.
    pub effects: Vec<f64>,
    /// The score with nothing hidden.
    pub score: f64,
    /// The share of the absolute effect that lies in the outer ring of cells. Undefined when nothing has an effect.
    pub border_share: Option<f64>,
    /// The share of the cells that this ring holds, for comparison.
    pub border_area: f64,
}

impl Runner {
    /// Replaces each cell in turn by the mean of its channel, and runs the model. `progress` gets a fraction.
    pub fn occlusion(
        &self,
        tensor: &Tensor,
        class: &str,
        mut progress: impl FnMut(f64),
    ) -> Result<Occlusion, RunError> {
        let plan = self.plan();
        let (class, _) = plan
            .named()
            .find(|(_, name)| *name == class)
            .ok_or_else(|| RunError::UnknownClass(class.into()))?;
        let [width, height, channels] =
            [plan.recipe.width, plan.recipe.height, plan.recipe.channels].map(|size| size as usize);
        let place = |channel: usize, pixel: usize| match plan.recipe.layout {
            TensorLayout::Nchw => channel * width * height + pixel,
            TensorLayout::Nhwc => pixel * channels + channel,
        };
        let mean = |channel| {
            let total: f64 =
                (0..width * height).map(|pixel| f64::from(tensor.data[place(channel, pixel)])).sum();
            let mean = total / (width * height) as f64;
            (if self.takes_whole_numbers() { mean.round() } else { mean }) as f32
        };
        let fill: Vec<f32> = (0..channels).map(mean).collect();

        let (columns, rows) = (CELLS.min(width), CELLS.min(height));
        let whole = self.outputs(&tensor.data)?;
        let mut measures = vec![log_odds(plan.activation, &whole, class)];
        for cell in 0..columns * rows {
            let (row, column) = (cell / columns, cell % columns);
            let mut hidden = tensor.data.clone();
            for y in row * height / rows..(row + 1) * height / rows {
                for x in column * width / columns..(column + 1) * width / columns {
                    for (channel, &value) in fill.iter().enumerate() {
                        hidden[place(channel, y * width + x)] = value;
                    }
                }
            }
            measures.push(log_odds(plan.activation, &self.outputs(&hidden)?, class));
            progress((cell + 1) as f64 / (columns * rows) as f64);
        }
        if plan.activation == Activation::None
            && !plan.remapped
            && measures.iter().all(|&measure| is_fraction(measure))
        {
            for measure in &mut measures {
                let probability = measure.clamp(NEAREST, 1.0 - NEAREST);
                *measure = libm::log(probability / (1.0 - probability));
            }
        }

        let effects: Vec<f64> = measures[1..].iter().map(|hidden| measures[0] - hidden).collect();
        let border = (0..effects.len()).filter(|cell| {
            [0, rows - 1].contains(&(cell / columns)) || [0, columns - 1].contains(&(cell % columns))
        });
        let total: f64 = effects.iter().map(|effect| effect.abs()).sum();
        Ok(Occlusion {
            columns: columns as u32,
            rows: rows as u32,
            score: activate(plan.activation, &whole)[class],
            border_share: (total > 0.0)
                .then(|| border.clone().map(|cell| effects[cell].abs()).sum::<f64>() / total),
            border_area: border.count() as f64 / effects.len() as f64,
            effects,
        })
    }
}
