//! The ONNX file: recognised, decoded, checked and described before tract builds a graph from it.

mod format;
mod nodes;
mod operators;
mod origins;
mod respell;
mod signature;
mod weights;
mod wire;

use std::collections::HashSet;

use tract_onnx::pb::{GraphProto, ModelProto};
use tract_onnx::prelude::Framework;

use crate::description::{FinalActivation, ModelInfo};
use crate::error::ModelError;
use crate::limits;
use nodes::{branches, is_standard};
use origins::{Origin, Origins};
use signature::Signature;

/// A decoded file whose tensors and wiring are consistent and within the limits.
pub(crate) struct OnnxFile {
    pub proto: ModelProto,
    pub signature: Signature,
    pub info: ModelInfo,
    /// For each output, the activation whose results the graph remaps into it.
    pub remapped: Vec<Option<FinalActivation>>,
    pub is_quantised: bool,
}

impl OnnxFile {
    pub fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        if bytes.len() > limits::MODEL_BYTES {
            return Err(ModelError::too_many_bytes("the model file", limits::MODEL_BYTES));
        }
        let unreadable = |error| format::recognise(bytes).unwrap_or(error);
        wire::check(bytes).map_err(unreadable)?;
        let proto = tract_onnx::Onnx::default()
            .proto_model_for_read(&mut &*bytes)
            .map_err(|_| unreadable(wire::malformed()))?;
        let graph =
            proto.graph.as_ref().ok_or_else(|| unreadable(ModelError::damaged("it holds no graph")))?;
        if !proto.opset_import.iter().any(|set| is_standard(&set.domain) && set.version > 0) {
            return Err(ModelError::damaged("it does not state its operator set"));
        }
        check_wiring(graph, &mut Vec::new())?;
        let weights = weights::survey(graph)?;
        let signature = Signature::read(graph)?;
        let input = signature.describe();
        let pixels = u64::from(input.height.unwrap_or(512)).saturating_mul(input.width.unwrap_or(512).into());
        let origins = Origins::trace(graph);
        let remapped = graph.output.iter().map(|output| match origins.of(&output.name) {
            Origin::Remapped(activation) if activation != FinalActivation::LogSoftmax => Some(activation),
            _ => None,
        });
        let (remapped, is_quantised) = (remapped.collect(), operators::is_quantised(graph));
        let info = ModelInfo {
            outputs: signature::outputs(graph, &origins)?,
            unsupported: operators::unsupported(&proto, graph, &origins),
            warnings: [operators::warnings(graph), weights.warnings(), signature.warnings()].concat(),
            memory_mib: weights.memory_mib(pixels.saturating_mul(signature.batch() as u64)),
            weight_files: weights.files,
            input,
        };
        Ok(Self { proto, signature, info, remapped, is_quantised })
    }
}

/// The model as tract should see it: weights in place and 32 bits wide, and steps respelled.
pub(crate) fn prepare(
    mut proto: ModelProto,
    info: &ModelInfo,
    files: &[(&str, &[u8])],
) -> Result<ModelProto, ModelError> {
    if !info.unsupported.is_empty() {
        return Err(ModelError::Unsupported(info.unsupported.clone()));
    }
    let mut missing = info.weight_files.clone();
    missing.retain(|needed| files.iter().all(|(name, _)| name != needed));
    if !missing.is_empty() {
        return Err(ModelError::MissingWeights(missing));
    }
    if let Some(graph) = &mut proto.graph {
        weights::resolve(graph, files)?;
        respell::respell(graph);
    }
    Ok(proto)
}

/// Each value must be made once, before it is used. That also rules out cycles.
fn check_wiring<'a>(graph: &'a GraphProto, scopes: &mut Vec<HashSet<&'a str>>) -> Result<(), ModelError> {
    let given =
        graph.input.iter().map(|input| &*input.name).chain(graph.initializer.iter().map(|t| &*t.name));
    scopes.push(given.collect());
    let own = scopes.len() - 1;
    let missing = |name: &str| ModelError::damaged(format!("\"{name}\" is used before anything makes it"));
    for node in &graph.node {
        let is_known = |name: &str| name.is_empty() || scopes.iter().any(|scope| scope.contains(name));
        if let Some(name) = node.input.iter().find(|name| !is_known(name)) {
            return Err(missing(name));
        }
        branches(node).try_for_each(|branch| check_wiring(branch, scopes))?;
        if node.output.iter().all(String::is_empty) {
            return Err(ModelError::damaged("one of its steps has no result"));
        }
        if let Some(name) = node.output.iter().find(|name| !name.is_empty() && !scopes[own].insert(name)) {
            return Err(ModelError::damaged(format!("\"{name}\" is made twice")));
        }
    }
    let made = scopes.pop().unwrap_or_default();
    match graph.output.iter().find(|output| !made.contains(&*output.name)) {
        Some(output) => Err(missing(&output.name)),
        None => Ok(()),
    }
}
