//! Rewrites the convolutions and the transformer's layers of a graph into our own layers, and leaves the rest to tract.
//!
//! One walk goes over the graph in order. A convolution or pooling starts a [`Pending`], which takes in
//! the batch norm, residual and activation that follow it. Steps that only rearrange or adjust a map
//! become a [`View`], which the next layer reads through. Our layers keep channels last; where tract's
//! operators take over, a transposition is added, and tract cancels those that meet. Likewise a turn or slice of any
//! other tensor becomes a [`Strided`], which the next product reads through.

mod layer_op;
mod patterns;
mod pending;
mod pointwise;
mod strided;
mod tokens;
mod windows;

use tract_onnx::tract_hir::internal::*;

use crate::error::ModelError;
use crate::kernel::{Activation, CHANNEL_STEP, Shape, Simd};
use crate::limits;
use pending::{Pending, Rewritten, View};
use strided::Strided;

/// What stands for a tensor of the old graph.
enum Value {
    Constant(Arc<Tensor>),
    /// A tensor of the new graph with the same axes.
    Plain(OutletId),
    View(View),
    Strided(Strided),
    /// Only a tensor with a single use stays a pending layer, and that use takes it.
    Pending(Box<Pending>),
}

struct Rewriter<'a> {
    original: &'a TypedModel,
    rewritten: Rewritten,
    values: HashMap<OutletId, Value>,
    /// Steps that a layer took in ahead of the walk.
    absorbed: Vec<bool>,
    folded_bytes: usize,
}

pub(crate) fn rewrite(original: &TypedModel, simd: Simd) -> TractResult<TypedModel> {
    let mut rewriter = Rewriter {
        original,
        rewritten: Rewritten::new(original, simd),
        values: HashMap::new(),
        absorbed: vec![false; original.nodes().len()],
        folded_bytes: 0,
    };
    for &input in original.input_outlets()? {
        let outlet = rewriter.rewritten.graph.add_source("image", original.outlet_fact(input)?.clone())?;
        rewriter.values.insert(input, Value::Plain(outlet));
        rewriter.absorbed[input.node] = true;
    }
    // Constants come first, so that a rule that looks ahead finds them.
    let order = original.eval_order()?;
    for node in order.iter().map(|&id| original.node(id)) {
        if let Some(constants) = if rewriter.absorbed[node.id] { None } else { rewriter.fold(node)? } {
            rewriter.keep(node, constants);
            rewriter.absorbed[node.id] = true;
        }
    }
    for id in order {
        if !rewriter.absorbed[id] {
            rewriter.visit(original.node(id))?;
        }
    }
    let outputs = original.output_outlets()?.iter().map(|&output| rewriter.plain(output));
    let outputs: Vec<_> = outputs.collect::<TractResult<_>>()?;
    rewriter.rewritten.graph.select_output_outlets(&outputs)?;
    Ok(rewriter.rewritten.graph)
}

impl Rewriter<'_> {
    fn visit(&mut self, node: &TypedNode) -> TractResult<()> {
        for rule in [Self::window_rule, Self::pointwise_rule, Self::strided_rule] {
            if let Some(value) = rule(self, node)? {
                return self.settle(node.id.into(), value);
            }
        }
        if !self.token_rule(node)? {
            let inputs: Vec<_> =
                node.inputs.iter().map(|&input| self.plain(input)).collect::<TractResult<_>>()?;
            let outputs = self.rewritten.wire(node.op.clone(), &inputs)?;
            self.keep(node, outputs.into_iter().map(Value::Plain).collect());
        }
        Ok(())
    }

    fn keep(&mut self, node: &TypedNode, values: Vec<Value>) {
        self.values.extend(
            values.into_iter().enumerate().map(|(slot, value)| (OutletId::new(node.id, slot), value)),
        );
    }

    /// Computes a step whose inputs are all constant. tract would leave large ones, such as the
    /// dequantising of weights, to be done again for every image.
    fn fold(&mut self, node: &TypedNode) -> TractResult<Option<Vec<Value>>> {
        if let Some(known) =
            node.outputs.iter().map(|output| output.fact.konst.clone().map(Value::Constant)).collect()
        {
            return Ok(Some(known));
        }
        let inputs = node.inputs.iter().map(|&input| Some(TValue::from_const(self.constant(input)?.clone())));
        let Some(Ok(Some(results))) =
            inputs.collect::<Option<_>>().map(|inputs| node.op.eval_out_of_plan(inputs))
        else {
            return Ok(None);
        };
        for result in &results {
            self.folded_bytes =
                self.folded_bytes.saturating_add(result.len().saturating_mul(result.datum_type().size_of()));
        }
        if self.folded_bytes > limits::WORKING_BYTES {
            bail!(ModelError::too_many_bytes("the size of the model's constants", limits::WORKING_BYTES));
        }
        Ok(Some(results.into_iter().map(|result| Value::Constant(result.into_arc_tensor())).collect()))
    }

    /// Records a value, first computing it if several steps would otherwise each do so.
    fn settle(&mut self, mut outlet: OutletId, mut value: Value) -> TractResult<()> {
        if let Value::Pending(pending) = &mut value
            && pending.activation == Activation::NONE
            && let Some([sigmoid, product]) = self.silu_after(outlet)
        {
            pending.activation = Activation::Silu;
            (self.absorbed[sigmoid], self.absorbed[product]) = (true, true);
            outlet = product.into();
        }
        let value = match value {
            Value::Pending(pending) if self.uses(outlet) > 1 => Value::View(self.rewritten.finish(*pending)?),
            Value::View(view) if self.uses(outlet) > 1 && view.is_adjusted() => {
                Value::View(self.rewritten.whole(view)?)
            }
            value => value,
        };
        self.values.insert(outlet, value);
        Ok(())
    }

    fn uses(&self, outlet: OutletId) -> usize {
        let as_output = self.original.outputs.iter().filter(|&&output| output == outlet).count();
        self.original.outlet_successors(outlet).len() + as_output
    }

    fn constant(&self, outlet: OutletId) -> Option<&Arc<Tensor>> {
        if let Value::Constant(tensor) = self.values.get(&outlet)? { Some(tensor) } else { None }
    }

    /// The values of a constant. One with infinities or NaNs is left to tract, as we reorder arithmetic.
    fn finite_floats(&self, outlet: OutletId) -> Option<&[f32]> {
        let values = self.constant(outlet)?.as_plain_ram()?.as_slice::<f32>().ok()?;
        values.iter().all(|value| value.is_finite()).then_some(values)
    }

    /// The shape of a tensor of floats that has any.
    fn float_shape(&self, outlet: OutletId) -> Option<Vec<usize>> {
        let fact = self.original.outlet_fact(outlet).ok().filter(|fact| fact.datum_type == DatumType::F32)?;
        fact.shape.as_concrete().filter(|shape| !shape.contains(&0)).map(<[usize]>::to_vec)
    }

    /// The shape of a tensor that is one image of floats, with channels first.
    fn image_shape(&self, outlet: OutletId) -> Option<Shape> {
        let [1, channels, height, width] = self.float_shape(outlet)?[..] else { return None };
        Some(Shape { height, width, channels })
    }

    /// The shape of a tensor that can be a feature map.
    fn map_shape(&self, outlet: OutletId) -> Option<Shape> {
        self.image_shape(outlet).filter(|shape| shape.channels.is_multiple_of(CHANNEL_STEP))
    }

    /// Whether our own layers make this tensor.
    fn is_ours(&self, outlet: OutletId) -> bool {
        matches!(self.values.get(&outlet), Some(Value::View(_) | Value::Pending(_)))
    }

    /// Takes the pending layer that stands for a tensor, if `accept` will have it.
    fn take_pending(
        &mut self,
        outlet: OutletId,
        accept: impl FnOnce(&mut Pending) -> bool,
    ) -> Option<Box<Pending>> {
        let Value::Pending(pending) = self.values.get_mut(&outlet)? else { return None };
        match accept(pending).then(|| self.values.remove(&outlet))?? {
            Value::Pending(pending) => Some(pending),
            _ => None,
        }
    }

    /// A tensor as a feature map.
    fn view(&mut self, outlet: OutletId) -> TractResult<View> {
        if let Some(pending) = self.take_pending(outlet, |_| true) {
            let view = self.rewritten.finish(*pending)?;
            self.values.insert(outlet, Value::View(view));
        }
        if let Some(Value::View(view)) = self.values.get(&outlet) {
            return Ok(view.clone());
        }
        let (plain, shape) = (self.plain(outlet)?, self.map_shape(outlet).context("not a feature map")?);
        Ok(View::of(self.rewritten.wire(AxisOp::Move(1, 3), &[plain])?[0], shape))
    }

    /// A tensor as a feature map that exists in memory.
    fn whole(&mut self, outlet: OutletId) -> TractResult<View> {
        let view = self.view(outlet)?;
        let view = self.rewritten.whole(view)?;
        if self.is_ours(outlet) {
            self.values.insert(outlet, Value::View(view.clone()));
        }
        Ok(view)
    }

    /// A tensor as tract's operators expect it.
    fn plain(&mut self, outlet: OutletId) -> TractResult<OutletId> {
        match self.values.get(&outlet).context("a tensor is used before it is made")? {
            Value::Plain(plain) => Ok(*plain),
            Value::Constant(tensor) => {
                self.rewritten.graph.add_const(self.rewritten.fresh_name(), tensor.clone())
            }
            Value::Strided(strided) => {
                let strided = strided.clone();
                let plain = self.written_out(&strided, &strided.layout.shape())?;
                self.values.insert(outlet, Value::Plain(plain));
                Ok(plain)
            }
            Value::View(_) | Value::Pending(_) => {
                let view = self.whole(outlet)?;
                self.channels_first(&view)
            }
        }
    }

    fn channels_first(&mut self, whole: &View) -> TractResult<OutletId> {
        Ok(self.rewritten.wire(AxisOp::Move(3, 1), &whole.tensors)?[0])
    }
}
