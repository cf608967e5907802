//! The end of a graph whose sizes depend on the image, as after `scores[scores < threshold]`.
//!
//! tract needs every size before it sees an image. These steps are taken out of its graph, and computed one at
//! a time from the tensors that they get.

use tract_onnx::tract_hir::internal::*;

use crate::error::{ModelError, Step};
use crate::guard::facts_of;
use crate::limits;

#[derive(Debug)]
pub(crate) struct Tail {
    /// What the outputs of the remaining graph stand for.
    given: Vec<OutletId>,
    steps: Vec<InferenceNode>,
    outputs: Vec<OutletId>,
}

impl Tail {
    /// Cuts off each step that selects by the image's values, and all that follows it. None if there is none.
    pub fn cut_from(graph: &mut InferenceModel) -> TractResult<Option<Self>> {
        let (mut varies, mut is_late) = (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
        let mut steps = Vec::new();
        for id in graph.eval_order()? {
            let (node, name) = (graph.node(id), graph.node(id).op.name());
            let any = |marks: &[bool]| node.inputs.iter().any(|input| marks[input.node]);
            varies[id] = InferenceModel::is_source(&node.op) || (any(&varies) && name != "Shape");
            is_late[id] = any(&is_late) || (varies[id] && matches!(&*name, "NonZero" | "Compress"));
            steps.extend(is_late[id].then(|| node.clone()));
        }
        rule_if!(!steps.is_empty());
        let outputs = graph.outputs.clone();
        let needed = steps.iter().flat_map(|step| &step.inputs).chain(&outputs);
        let mut given: Vec<_> = needed.copied().filter(|outlet| !is_late[outlet.node]).collect();
        given.sort();
        given.dedup();
        graph.select_output_outlets(&given)?;
        Ok(Some(Self { given, steps, outputs }))
    }

    pub fn run(&self, given: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let given = given.into_iter().map(with_integer_sizes).collect::<TractResult<Vec<_>>>()?;
        let mut values: HashMap<_, _> = self.given.iter().copied().zip(given).collect();
        let value = |values: &HashMap<_, TValue>, outlet| values.get(outlet).cloned().context("no result");
        let mut bytes = 0;
        for step in &self.steps {
            let inputs = step.inputs.iter().map(|input| value(&values, input)).collect::<TractResult<_>>()?;
            for (slot, result) in compute(step, inputs).map_err(explain)?.into_iter().enumerate() {
                bytes += result.len() as u64 * result.datum_type().size_of() as u64;
                if bytes > limits::WORKING_BYTES as u64 {
                    bail!(ModelError::too_many_bytes("the memory for one image", limits::WORKING_BYTES));
                }
                values.insert(OutletId::new(step.id, slot), with_integer_sizes(result)?);
            }
        }
        self.outputs.iter().map(|output| value(&values, output)).collect()
    }
}

fn compute(step: &InferenceNode, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
    let (facts, unknown) = (facts_of(&inputs)?, InferenceFact::default());
    // Inferring the result's size is what checks the inputs and the limits.
    let mut op = step.op.clone();
    op.infer_facts(facts.iter().collect(), tvec![&unknown; step.outputs.len()], tvec![])?;
    op.eval_out_of_plan(inputs)?.context("the step keeps a state")
}

/// tract gives sizes a type of their own, which does not mix with the file's integers in every operator.
fn with_integer_sizes(value: TValue) -> TractResult<TValue> {
    Ok(if value.datum_type() == DatumType::TDim {
        value.cast_to::<i64>()?.into_owned().into()
    } else {
        value
    })
}

fn explain(error: TractError) -> TractError {
    match error.downcast_ref::<Step>() {
        Some(step) if !error.is::<ModelError>() => ModelError::Selection { step: step.to_string() }.into(),
        _ => error,
    }
}
