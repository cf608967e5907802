//! A file's graph with its sizes worked out for one image shape, before anything optimises it.

use tract_onnx::tract_core::model::order::build_flush_list;
use tract_onnx::tract_core::ops::cnn::Conv;
use tract_onnx::tract_hir::internal::*;

use crate::description::{FinalActivation, ModelOutput};
use crate::error::{ModelError, explain, shape_text};
use crate::guard::{self, join_log_softmax};
use crate::limits;
use crate::onnx::{self, OnnxFile};
use crate::tail::Tail;

#[derive(Clone)]
pub(crate) struct Graph {
    pub typed: TypedModel,
    pub ends: Ends,
    pub is_quantised: bool,
}

/// How an image enters a graph and its outputs leave it.
#[derive(Clone, Debug)]
pub(crate) struct Ends {
    pub shape: [usize; 3],
    /// The whole input. It holds `batch` copies of the image if the graph takes no fewer.
    pub tensor_shape: Vec<usize>,
    pub batch: usize,
    pub element: DatumType,
    pub tail: Option<Arc<Tail>>,
    pub outputs: Vec<ModelOutput>,
    pub remapped: Vec<Option<FinalActivation>>,
}

impl Graph {
    pub fn read(bytes: &[u8], weight_files: &[(&str, &[u8])], shape: [usize; 3]) -> Result<Self, ModelError> {
        let OnnxFile { proto, signature, info, remapped, is_quantised } = OnnxFile::read(bytes)?;
        let (element, mut batch) = (signature.element, signature.batch());
        let (single, whole) = (signature.tensor_shape(1, shape)?, signature.tensor_shape(batch, shape)?);
        let explain = |error| explain(error, shape);
        let mut parsed = guard::parse(onnx::prepare(proto, &info, weight_files)?).map_err(explain)?;
        let tail = Tail::cut_from(&mut parsed).map_err(explain)?.map(Arc::new);

        // A fixed batch is often only a label on the input, and then one image will do.
        let alone =
            (batch > 1 && tail.is_none()).then(|| infer_shapes(parsed.clone(), element, &single).ok());
        let (mut typed, tensor_shape) = match alone.flatten().filter(keeps_images_apart) {
            Some(typed) => {
                batch = 1;
                drop(parsed);
                (typed, single)
            }
            None => (infer_shapes(parsed, element, &whole).map_err(explain)?, whole),
        };
        check_memory(&typed).and_then(|()| join_log_softmax(&mut typed)).map_err(explain)?;
        let mut outputs = info.outputs;
        for (index, output) in outputs.iter_mut().enumerate().filter(|_| tail.is_none()) {
            let fact = typed.output_fact(index).map_err(explain)?;
            output.length = Some(length_per_image(&output.name, fact, batch)?);
        }
        let ends = Ends { shape, tensor_shape, batch, element, tail, outputs, remapped };
        Ok(Self { typed, ends, is_quantised })
    }

    /// In the plain form a convolution lays out all its windows side by side.
    pub fn fits_in_plain_form(&self) -> bool {
        self.typed.nodes.iter().all(|node| {
            let Some(Conv { pool_spec, .. }) = node.op_as() else { return true };
            let pixels =
                node.outputs[0].fact.shape.volume().as_i64().unwrap_or(0) / pool_spec.output_channels as i64;
            let window = pool_spec.input_channels * pool_spec.kernel_shape.iter().product::<usize>();
            pixels.saturating_mul(window as i64) <= limits::TENSOR_VALUES as i64
        })
    }
}

impl Ends {
    pub fn check_input(&self, tensor: &[f32]) -> Result<(), ModelError> {
        if tensor.len() != self.shape.iter().product::<usize>() {
            let found = format!("{} values", tensor.len());
            return Err(ModelError::WrongShape { expected: shape_text(&self.shape), found });
        }
        let is_grey_level = |&value: &f32| f32::from(value as u8) == value;
        if self.element == DatumType::U8 && !tensor.iter().all(is_grey_level) {
            return Err(ModelError::NotGreyLevels);
        }
        Ok(())
    }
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
    let refuse = |fault| Err(ModelError::bad_output(name, fault));
    match fact.shape.as_concrete() {
        _ if fact.datum_type == DatumType::String => refuse("is text"),
        None => refuse("has a length that depends on the image"),
        Some(shape) if shape.contains(&0) => refuse("is empty"),
        Some(shape) if batch > 1 && shape.first() != Some(&batch) => refuse("does not have a row per image"),
        Some(shape) => Ok((shape.iter().product::<usize>() / batch) as u32),
    }
}
