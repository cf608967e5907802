//! Zero-shot scoring: an image's embedding against a table of class embeddings.

use cxr_saved::sha256;

use crate::table::NumberTable;
use crate::{RunError, limits};

/// CLIP's temperature at the start of training.
pub const DEFAULT_TEMPERATURE: f64 = 0.07;

const LAYOUT: &str = "Each row is a class name, then optionally \"positive\" or \"negative\", then the values of the embedding.";

/// The embeddings of a class's prompts, each of length 1.
#[derive(Clone)]
struct Class {
    name: String,
    positive: Option<Vec<f64>>,
    negative: Option<Vec<f64>>,
}

/// One embedding per class, or a positive and a negative one for every class.
#[derive(Clone)]
pub struct Embeddings {
    pub sha256: String,
    classes: Vec<Class>,
    width: usize,
}

impl Embeddings {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, RunError> {
        let table = NumberTable::read(name, bytes, LAYOUT)?;
        if table.rows.len() > 2 * limits::CLASSES {
            return Err(RunError::file(
                name,
                format!(
                    "it has more than the limit of {} classes. Keep those that you need.",
                    limits::CLASSES
                ),
            ));
        }
        let mut classes: Vec<Class> = Vec::new();
        for row in &table.rows {
            let refuse = |cause: String| RunError::file(&format!("{name}, line {}", row.line), cause);
            if row.key.is_empty() {
                return Err(refuse(format!("the class has no name. {LAYOUT}")));
            }
            let is_negative = match row.tag.as_deref().map(str::to_lowercase).as_deref() {
                None | Some("positive" | "pos" | "+") => false,
                Some("negative" | "neg" | "-") => true,
                Some(other) => return Err(refuse(format!("\"{other}\" is not a kind of prompt. {LAYOUT}"))),
            };
            let unit = unit_vector(row.values.iter().copied()).ok_or_else(|| {
                refuse("this embedding is all zeros, so it has no direction. Export it again.".into())
            })?;
            let at = classes.iter().position(|class| class.name == row.key).unwrap_or_else(|| {
                classes.push(Class { name: row.key.clone(), positive: None, negative: None });
                classes.len() - 1
            });
            let slot = if is_negative { &mut classes[at].negative } else { &mut classes[at].positive };
            if slot.replace(unit).is_some() {
                return Err(refuse(format!(
                    "\"{}\" already has this kind of embedding. Average its prompts into one row.",
                    row.key
                )));
            }
        }
        let paired = classes.iter().any(|class| class.negative.is_some());
        if let Some(class) =
            classes.iter().find(|class| class.positive.is_none() || class.negative.is_some() != paired)
        {
            let cause = format!(
                "\"{}\" has only one prompt. Give every class a positive and a negative row, or every class one row.",
                class.name
            );
            return Err(RunError::file(name, cause));
        }
        Ok(Self { sha256: sha256(bytes), classes, width: table.columns.len() })
    }

    pub fn classes(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    /// Values in each embedding.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Refuses names that would put one class's name on another's score.
    pub fn check_order(&self, names: &[String]) -> Result<(), String> {
        let misplaced = |(at, name): &(usize, &String)| {
            self.classes.iter().position(|class| class.name == **name).is_some_and(|own| own != *at)
        };
        match names.iter().enumerate().find(misplaced) {
            Some((_, name)) => Err(format!(
                "\"{name}\" has another place in the table of class embeddings. Leave the output names empty, to use the table's."
            )),
            None => Ok(()),
        }
    }

    /// The cosine similarity with the positive prompt, less that with the negative one, over the temperature.
    /// The sigmoid of that difference is the softmax over the pair.
    pub fn logits(&self, image: &[f32], temperature: f64) -> Vec<f32> {
        let Some(image) = unit_vector(image.iter().map(|&value| value.into())) else {
            return vec![f32::NAN; self.classes.len()];
        };
        let cosine = |prompt: &Option<Vec<f64>>| {
            prompt.iter().flatten().zip(&image).map(|(one, other)| one * other).sum::<f64>()
        };
        self.classes
            .iter()
            .map(|class| ((cosine(&class.positive) - cosine(&class.negative)) / temperature) as f32)
            .collect()
    }

    pub fn describe(&self, temperature: f64) -> String {
        let against = match self.classes[0].negative {
            Some(_) => "a positive prompt's, less that with a negative prompt's",
            None => "the class's",
        };
        format!(
            "Each class was scored zero-shot: the cosine similarity of the image's embedding with {against}, divided by a temperature of {temperature}."
        )
    }
}

fn unit_vector(values: impl Iterator<Item = f64> + Clone) -> Option<Vec<f64>> {
    let length = libm::sqrt(values.clone().map(|value| value * value).sum());
    (length > 0.0 && length.is_finite()).then(|| values.map(|value| value / length).collect())
}
