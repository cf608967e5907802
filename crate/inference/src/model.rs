//! A model made ready for one image shape.

use tract_onnx::pb::ModelProto;
use tract_onnx::tract_core::model::order::build_flush_list;
use tract_onnx::tract_hir::internal::*;

use crate::corrections::{join_log_softmax, respell};
use crate::description::{ModelInfo, ModelOutput};
use crate::error::{ModelError, shape_text};
use crate::guard::{self, Step};
use crate::kernel::Simd;
use crate::limits;
use crate::onnx::OnnxFile;
use crate::rewrite::rewrite;

/// Describes a model without loading it, and without needing its weight files.
pub fn inspect(bytes: &[u8]) -> Result<ModelInfo, ModelError> {
    Ok(OnnxFile::read(bytes)?.info)
}

/// A model made ready for images of one shape. It is `Send + Sync`: threads share one copy.
#[derive(Debug)]
pub struct Model {
    plan: Arc<TypedSimplePlan>,
    shape: [usize; 3],
    /// The whole input. It holds `batch` copies of the image if the graph takes no fewer.
    tensor_shape: Vec<usize>,
    batch: usize,
    element: DatumType,
    outputs: Vec<ModelOutput>,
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
    /// tract's own: the plain graph, against which ours are tested.
    Tract,
}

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
        let file = OnnxFile::read(bytes)?;
        let (signature, mut outputs) = (file.signature.clone(), file.info.outputs.clone());
        let (element, mut batch) = (signature.element, signature.batch());
        let (single, whole) = (signature.tensor_shape(1, shape)?, signature.tensor_shape(batch, shape)?);
        let explain = |error| explain(error, shape);
        let parsed = parse(file.into_proto(weight_files)?).map_err(explain)?;

        // A fixed batch is often only a label on the input, and then one image will do.
        let alone = (batch > 1).then(|| infer_shapes(parsed.clone(), element, &single).ok()).flatten();
        let (graph, tensor_shape) = match alone.filter(keeps_images_apart) {
            Some(graph) => {
                batch = 1;
                drop(parsed);
                (graph, single)
            }
            None => (infer_shapes(parsed, element, &whole).map_err(explain)?, whole),
        };
        let plan = plan(graph, kernels).map_err(explain)?;
        for (index, output) in outputs.iter_mut().enumerate() {
            let fact = plan.model().output_fact(index).map_err(explain)?;
            output.length = Some(length_per_image(&output.name, fact, batch)?);
        }
        Ok(Self { plan, shape, tensor_shape, batch, element, outputs })
    }

    /// The outputs that [`run`](Self::run) returns, each with its length.
    pub fn outputs(&self) -> &[ModelOutput] {
        &self.outputs
    }

    /// The operators that a run goes through, in order. The names of our own start with `cxr.`.
    pub fn steps(&self) -> Vec<String> {
        let name = |&id: &usize| self.plan.model().node(id).op.name().into_owned();
        self.plan.order_without_consts().iter().map(name).collect()
    }

    /// Runs one image, given as a tensor of the shape that the model was loaded for.
    pub fn run(&self, tensor: &[f32]) -> Result<Vec<Output>, ModelError> {
        if tensor.len() != self.shape.iter().product::<usize>() {
            let found = format!("{} values", tensor.len());
            return Err(ModelError::WrongShape { expected: shape_text(&self.shape), found });
        }
        let is_grey_level = |&value: &f32| f32::from(value as u8) == value;
        if self.element == DatumType::U8 && !tensor.iter().all(is_grey_level) {
            return Err(ModelError::NotGreyLevels);
        }
        self.compute(tensor).map_err(|error| explain(error, self.shape))
    }

    fn compute(&self, tensor: &[f32]) -> TractResult<Vec<Output>> {
        let mut input = match self.batch {
            1 => Tensor::from_shape(&self.tensor_shape, tensor)?,
            copies => Tensor::from_shape(&self.tensor_shape, &tensor.repeat(copies))?,
        };
        if self.element != DatumType::F32 {
            input = input.cast_to_dt(self.element)?.into_owned();
        }
        let results = self.plan.run(tvec!(input.into()))?;
        let first_image = |(output, result): (&ModelOutput, TValue)| {
            let result = result.cast_to::<f32>()?;
            let values = result.try_as_plain_ram()?.as_slice::<f32>()?;
            Ok(Output { name: output.name.clone(), values: values[..values.len() / self.batch].to_vec() })
        };
        self.outputs.iter().zip(results).map(first_image).collect()
    }
}

/// Replaces tract's account of an error with ours.
fn explain(error: TractError, shape: [usize; 3]) -> ModelError {
    error.downcast_ref::<ModelError>().cloned().unwrap_or_else(|| ModelError::Step {
        step: error.downcast_ref::<Step>().map_or("the model".into(), Step::to_string),
        shape: shape_text(&shape),
    })
}

fn parse(proto: ModelProto) -> TractResult<InferenceModel> {
    guard::reader().model_for_proto_model(&proto)
}

fn infer_shapes(mut graph: InferenceModel, element: DatumType, shape: &[usize]) -> TractResult<TypedModel> {
    graph.set_input_fact(0, InferenceFact::dt_shape(element, shape))?;
    graph.into_typed()
}

/// Whether every computed tensor still has the one image as its first axis. A reshape with the
/// batch size written into it would break that, and could otherwise scramble values unnoticed.
fn keeps_images_apart(graph: &TypedModel) -> bool {
    let mut is_computed = vec![false; graph.nodes().len()];
    graph.eval_order().is_ok_and(|order| {
        order.into_iter().map(|id| graph.node(id)).all(|node| {
            is_computed[node.id] =
                TypedModel::is_source(&node.op) || node.inputs.iter().any(|input| is_computed[input.node]);
            !is_computed[node.id] || node.outputs.iter().all(|o| o.fact.shape.first() == Some(&TDim::Val(1)))
        })
    })
}

fn plan(mut graph: TypedModel, kernels: Kernels) -> TractResult<Arc<TypedSimplePlan>> {
    check_memory(&graph)?;
    match kernels {
        Kernels::Fastest => graph = rewrite(&graph, Simd::widest())?,
        Kernels::Portable => graph = rewrite(&graph, Simd::PORTABLE)?,
        Kernels::Tract => {}
    }
    respell(&mut graph)?;
    join_log_softmax(&mut graph)?;
    SimplePlan::new(graph.into_optimized()?)
}

/// Adds up the tensors that are alive at each step of the graph.
fn check_memory(graph: &TypedModel) -> TractResult<()> {
    let bytes = |id: usize| -> TractResult<u64> {
        let computed = graph.node(id).outputs.iter().filter(|output| output.fact.konst.is_none());
        computed.map(|output| &output.fact).try_fold(0, |bytes, fact| {
            let sizes: Vec<_> = fact.shape.iter().filter_map(TDim::as_i64).collect();
            let count = limits::count_values(&sizes, || "a computed tensor".into())?;
            Ok(bytes + count as u64 * fact.datum_type.size_of() as u64)
        })
    };
    let order = graph.eval_order()?;
    let finished = build_flush_list(graph, &order, graph.output_outlets()?, |_| true);
    let mut alive = 0;
    for (&id, finished) in order.iter().zip(finished) {
        alive += bytes(id)?;
        if alive > limits::WORKING_BYTES as u64 {
            bail!(ModelError::too_many_bytes("the memory for one image", limits::WORKING_BYTES));
        }
        alive = finished
            .iter()
            .try_fold(alive, |alive, &id| TractResult::Ok(alive.saturating_sub(bytes(id)?)))?;
    }
    Ok(())
}

fn length_per_image(name: &str, fact: &TypedFact, batch: usize) -> Result<u32, ModelError> {
    let refuse = |fault| Err(ModelError::NotAClassifier { cause: format!("the output \"{name}\" {fault}") });
    match fact.shape.as_concrete() {
        _ if fact.datum_type == DatumType::String => refuse("is text"),
        None => refuse("has a length that depends on the image"),
        Some(shape) if shape.contains(&0) => refuse("is empty"),
        Some(shape) if batch > 1 && shape.first() != Some(&batch) => refuse("does not have a row per image"),
        Some(shape) => Ok((shape.iter().product::<usize>() / batch) as u32),
    }
}
