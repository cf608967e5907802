//! Stands between a file and each of tract's operators.
//!
//! tract computes constant parts of a graph while it infers shapes, before anyone has seen their
//! size. The guard wraps each operator to refuse a huge result first, and to name the step that fails.

mod arguments;
mod corrections;

use std::sync::LazyLock;

use tract_onnx::Onnx;
use tract_onnx::model::ParsingContext;
use tract_onnx::pb::{ModelProto, NodeProto};
use tract_onnx::tract_hir::internal::*;

pub(crate) use corrections::join_log_softmax;

use crate::error::Step;
use crate::limits;
use arguments::Arguments;

static TRACT: LazyLock<Onnx> = LazyLock::new(tract_onnx::onnx);

/// Builds tract's graph with guarded operators. It ignores the shapes that a file stores for anything
/// but the input, as they still name the symbolic batch that we replace.
pub(crate) fn parse(proto: ModelProto) -> TractResult<InferenceModel> {
    let mut reader = TRACT.clone();
    for (_, builder) in reader.op_register.0.iter_mut().filter(|(name, _)| *name != "Constant") {
        *builder = build;
    }
    reader = reader.with_ignore_output_shapes(true).with_ignore_output_types(true);
    reader.with_ignore_value_info(true).model_for_proto_model(&proto)
}

fn build(context: &ParsingContext, node: &NodeProto) -> TractResult<(Box<dyn InferenceOp>, Vec<String>)> {
    let step = Step(node.doc_string.clone());
    let arguments = Arguments::of(node, context.onnx_operator_set_version).context(step.clone())?;
    let (inner, captured) = match corrections::with_default(node) {
        Some(corrected) => (corrected, Vec::new()),
        None => TRACT.op_register.0[&node.op_type](context, node).context(step.clone())?,
    };
    Ok((Box::new(Guarded { inner, step, arguments: Arc::new(arguments) }), captured))
}

#[derive(Clone, Debug)]
struct Guarded {
    inner: Box<dyn InferenceOp>,
    step: Step,
    arguments: Arc<Arguments>,
}

impl PartialEq for Guarded {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.arguments, &other.arguments)
    }
}

impl Eq for Guarded {}

type Facts = TVec<InferenceFact>;

pub(crate) fn facts_of(values: &[TValue]) -> TractResult<Facts> {
    values.iter().map(|value| value.clone().into_arc_tensor().try_into()).collect()
}

impl Guarded {
    fn check_result(&self, fact: &InferenceFact) -> TractResult<()> {
        let known = fact.shape.dims().filter_map(|size| size.concretize()?.as_i64());
        let sizes: TVec<_> = known.collect();
        ensure!(sizes.iter().all(|&size| size >= 0), "negative size");
        limits::count_values(&sizes, || format!("the result of {}", self.step))?;
        Ok(())
    }

    fn blame<T>(&self, result: TractResult<T>) -> TractResult<T> {
        result.with_context(|| self.step.clone())
    }
}

impl Op for Guarded {
    fn name(&self) -> StaticName {
        self.inner.name()
    }

    not_a_typed_op!();
}

impl EvalOp for Guarded {
    fn eval_out_of_plan(&self, inputs: TVec<TValue>) -> TractResult<Option<TVec<TValue>>> {
        self.blame(match corrections::replacement(&self.arguments, &facts_of(&inputs)?) {
            Some(ours) => ours.eval_out_of_plan(inputs[..1].into()),
            None => self.inner.eval_out_of_plan(inputs),
        })
    }

    fn state(&self, context: &EvalContext) -> TractResult<Option<Box<dyn OpState>>> {
        self.inner.state(context)
    }
}

impl InferenceOp for Guarded {
    fn infer(
        &mut self,
        inputs: TVec<&InferenceFact>,
        outputs: TVec<&InferenceFact>,
        observed: TVec<&InferenceFact>,
    ) -> TractResult<(Facts, Facts, Facts)> {
        let facts = self.infer_facts(inputs.clone(), outputs.clone(), observed.clone())?;
        // Only constants are computed, and only once.
        if !facts.0.iter().all(|input| input.value.is_concrete())
            || outputs.iter().all(|output| output.value.is_concrete())
        {
            return Ok(facts);
        }
        let computed = self.inner.infer(inputs, outputs, observed);
        self.blame(computed)
    }

    fn infer_facts(
        &mut self,
        inputs: TVec<&InferenceFact>,
        outputs: TVec<&InferenceFact>,
        observed: TVec<&InferenceFact>,
    ) -> TractResult<(Facts, Facts, Facts)> {
        self.blame(self.arguments.check(&inputs, &self.step))?;
        if let Some((axes, rank)) = self.arguments.squeezed_axes(&inputs) {
            self.inner = corrections::sorted_squeeze(&axes, rank);
        }
        let facts = self.inner.infer_facts(inputs, outputs, observed);
        let facts = self.blame(facts)?;
        self.blame(facts.1.iter().try_for_each(|fact| self.check_result(fact)))?;
        Ok(facts)
    }

    fn nboutputs(&self) -> TractResult<usize> {
        self.inner.nboutputs()
    }

    fn to_typed(
        &self,
        source: &InferenceModel,
        node: &InferenceNode,
        target: &mut TypedModel,
        mapping: &HashMap<OutletId, OutletId>,
    ) -> TractResult<TVec<OutletId>> {
        // More constants are known by now than while shapes were inferred, so check once more.
        let inputs =
            node.inputs.iter().map(|input| Ok(InferenceFact::from(target.outlet_fact(mapping[input])?)));
        let inputs: Facts = inputs.collect::<TractResult<_>>()?;
        self.blame(self.arguments.check(&inputs.iter().collect::<TVec<_>>(), &self.step))?;
        let wires: TVec<_> = node.inputs.iter().map(|input| mapping[input]).collect();
        if let Some(ours) = corrections::replacement(&self.arguments, &inputs) {
            return target.wire_node(&node.name, ours, &wires[..1]);
        }
        if self.arguments.operator == "BatchNormalization"
            && !inputs[1..].iter().all(|input| input.value.is_concrete())
        {
            return self.blame(corrections::batch_norm(&node.name, target, &wires, self.arguments.epsilon));
        }
        self.blame(self.inner.to_typed(source, node, target, mapping))
    }

    as_op!();
}
