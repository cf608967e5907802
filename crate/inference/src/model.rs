//! A model made ready for one image shape.

use tract_onnx::tract_hir::internal::*;

use crate::check::{CheckObstacle, GraphForm, SelfCheck};
use crate::description::{FinalActivation, ModelInfo, ModelOutput};
use crate::error::{ModelError, explain};
use crate::graph::{Ends, Graph};
use crate::kernel::Simd;
use crate::onnx::OnnxFile;
use crate::optimiser::optimise;
use crate::rewrite::rewrite;

/// Describes a model without loading it, and without needing its weight files.
pub fn inspect(bytes: &[u8]) -> Result<ModelInfo, ModelError> {
    Ok(OnnxFile::read(bytes)?.info)
}

/// A model made ready for images of one shape. It is `Send + Sync`: threads share one copy.
#[derive(Debug)]
pub struct Model {
    plan: Arc<TypedSimplePlan>,
    ends: Ends,
}

/// The values of one output for one image.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// The name of the output tensor.
    pub name: String,
    /// Its values, flattened.
    pub values: Vec<f32>,
}

/// Whose code computes convolutions and pooling. The choices differ only in speed and rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernels {
    /// Ours, with the widest vectors that the processor has. The default.
    #[default]
    Fastest,
    /// Ours, with the 128-bit vectors that a browser uses.
    Portable,
    /// tract's own, against which ours are tested.
    Tract,
}

/// The most by which the optimised graph may differ from the plain one, as a share of the largest output.
const TOLERANCE: f32 = 1e-4;
/// In a quantised model the last digit can tip a value to the next level, and later layers spread that.
const QUANTISED_TOLERANCE: f32 = 5e-2;

impl Model {
    /// Loads a model for tensors of `shape`: one image without a batch axis, in the model's own
    /// order (`[channels, height, width]` or `[height, width, channels]`).
    /// `weight_files` holds the name and bytes of each of [`ModelInfo::weight_files`].
    pub fn load(bytes: &[u8], weight_files: &[(&str, &[u8])], shape: [usize; 3]) -> Result<Self, ModelError> {
        Self::load_with(Kernels::default(), bytes, weight_files, shape)
    }

    /// As [`load`](Self::load), with a choice of kernels.
    pub fn load_with(
        kernels: Kernels,
        bytes: &[u8],
        weight_files: &[(&str, &[u8])],
        shape: [usize; 3],
    ) -> Result<Self, ModelError> {
        Self::optimised(Graph::read(bytes, weight_files, shape)?, kernels)
    }

    /// As [`load`](Self::load), in the form that an earlier [`SelfCheck`] chose.
    pub fn load_as(
        form: GraphForm,
        bytes: &[u8],
        weight_files: &[(&str, &[u8])],
        shape: [usize; 3],
    ) -> Result<Self, ModelError> {
        match form {
            GraphForm::Optimised => Self::load(bytes, weight_files, shape),
            GraphForm::Plain => Self::plain(Graph::read(bytes, weight_files, shape)?),
        }
    }

    /// As [`load`](Self::load), but runs `tensor` through both forms of the graph, and gives the plain one
    /// if they differ. A flat image would hide most faults.
    pub fn load_checked(
        bytes: &[u8],
        weight_files: &[(&str, &[u8])],
        shape: [usize; 3],
        tensor: &[f32],
    ) -> Result<(Self, SelfCheck), ModelError> {
        let graph = Graph::read(bytes, weight_files, shape)?;
        graph.ends.check_input(tensor)?;
        let tolerance = if graph.is_quantised { QUANTISED_TOLERANCE } else { TOLERANCE };
        let plain = match graph.fits_in_plain_form() {
            true => Self::plain(graph.clone())
                .and_then(|plain| Ok((plain.run(tensor)?, plain)))
                .map_err(|_| CheckObstacle::PlainFailed),
            false => Err(CheckObstacle::TooLarge),
        };
        let optimised = Self::optimised(graph, Kernels::default());
        let (expected, plain) = match plain {
            Ok(plain) => plain,
            Err(cause) => return Ok((optimised?, SelfCheck::Unchecked { cause })),
        };
        let Ok((found, optimised)) = optimised.and_then(|model| Ok((model.run(tensor)?, model))) else {
            return Ok((plain, SelfCheck::NotOptimised));
        };
        let check =
            SelfCheck::of(expected.iter().zip(&found).map(|(a, b)| [&*a.values, &b.values]), tolerance);
        Ok((if check.form() == GraphForm::Plain { plain } else { optimised }, check))
    }

    fn optimised(mut graph: Graph, kernels: Kernels) -> Result<Self, ModelError> {
        let explain = |error| explain(error, graph.ends.shape);
        match kernels {
            Kernels::Fastest => graph.typed = rewrite(&graph.typed, Simd::widest()).map_err(explain)?,
            Kernels::Portable => graph.typed = rewrite(&graph.typed, Simd::PORTABLE).map_err(explain)?,
            Kernels::Tract => {}
        }
        graph.typed = optimise(graph.typed).map_err(explain)?;
        Self::plain(graph)
    }

    /// Makes the graph ready to run as it stands.
    fn plain(Graph { typed, ends, .. }: Graph) -> Result<Self, ModelError> {
        let plan = SimplePlan::new(typed).map_err(|error| explain(error, ends.shape))?;
        let mut model = Self { plan, ends };
        if model.ends.tail.is_some() {
            // Only a run shows these lengths. If a blank image is one that fails, the file must state them.
            match model.compute(&vec![0.0; model.ends.shape.iter().product()]) {
                Ok(results) => {
                    let outputs = model.ends.outputs.iter_mut().zip(results);
                    outputs.for_each(|(output, result)| output.length = Some(result.values.len() as u32));
                }
                Err(_) if model.outputs().iter().all(|output| output.length.is_some()) => {}
                Err(error) => return Err(explain(error, model.ends.shape)),
            }
        }
        Ok(model)
    }

    /// The outputs that [`run`](Self::run) returns, each with its length.
    pub fn outputs(&self) -> &[ModelOutput] {
        &self.ends.outputs
    }

    /// The sigmoid or softmax whose results the graph goes on to remap into one of its [`outputs`](Self::outputs),
    /// as around an operating point. Such scores need no activation, and are not probabilities.
    pub fn remapped(&self, output: usize) -> Option<FinalActivation> {
        *self.ends.remapped.get(output)?
    }

    /// The operators that a run goes through, in order. The names of our own start with `cxr.`.
    pub fn steps(&self) -> Vec<String> {
        let name = |&id: &usize| self.plan.model().node(id).op.name().into_owned();
        self.plan.order_without_consts().iter().map(name).collect()
    }

    /// Runs one image, given as a tensor of the shape that the model was loaded for.
    pub fn run(&self, tensor: &[f32]) -> Result<Vec<Output>, ModelError> {
        self.ends.check_input(tensor)?;
        let results = self.compute(tensor).map_err(|error| explain(error, self.ends.shape))?;
        let is_off =
            |(output, result): &(&ModelOutput, &Output)| output.length != Some(result.values.len() as u32);
        match self.outputs().iter().zip(&results).find(is_off) {
            Some((output, _)) => {
                Err(ModelError::bad_output(&output.name, "has a length that depends on the image"))
            }
            None => Ok(results),
        }
    }

    fn compute(&self, tensor: &[f32]) -> TractResult<Vec<Output>> {
        let Ends { tensor_shape, batch, element, tail, outputs, .. } = &self.ends;
        let mut input = match *batch {
            1 => Tensor::from_shape(tensor_shape, tensor)?,
            copies => Tensor::from_shape(tensor_shape, &tensor.repeat(copies))?,
        };
        if *element != DatumType::F32 {
            input = input.cast_to_dt(*element)?.into_owned();
        }
        let mut results = self.plan.run(tvec!(input.into()))?;
        if let Some(tail) = tail {
            results = tail.run(results)?;
        }
        let first_image = |(output, result): (&ModelOutput, TValue)| {
            if *batch > 1 && result.shape().first() != Some(batch) {
                bail!(ModelError::bad_output(&output.name, "does not have a row per image"));
            }
            let result = result.cast_to::<f32>()?;
            let values = result.try_as_plain_ram()?.as_slice::<f32>()?;
            Ok(Output { name: output.name.clone(), values: values[..values.len() / batch].to_vec() })
        };
        outputs.iter().zip(results).map(first_image).collect()
    }
}
