//! Which operators can be run, and what to do about the others.

use std::collections::BTreeMap;

use tract_onnx::Onnx;
use tract_onnx::pb::{GraphProto, ModelProto, NodeProto};

use super::{is_standard, nodes};
use crate::corrections::is_miscomputed;
use crate::description::UnsupportedOperator;

const FUNCTION: &str =
    "It is a function that the file defines for itself. Expand it with onnx.inliner.inline_local_functions.";
const OPTIMISED: &str =
    "It comes from onnxruntime's optimiser or quantiser. Use the model from before that step.";
const CUSTOM: &str =
    "It is custom code, not part of ONNX. Ask the authors for an export with standard operators.";
const TRAINING: &str = "It was exported in training mode. Call model.eval() and export again.";
const RANDOM: &str = "It draws random numbers, so scores would change from run to run. Export the model \
                      without it; in PyTorch, call model.eval() first.";
const LISTS: &str = "It is a loop, or works on lists of tensors. Export by tracing, with a fixed input size.";
const LABELS: &str = "It works on text or dictionaries. Export the model so that it returns plain scores.";
const DECODER: &str =
    "It decodes image files. Export the network alone: the preprocessing does the decoding.";
const DETECTION: &str = "It belongs to detection or segmentation networks. Export only the part that gives \
                         class scores.";
const NEWER: &str = "It is not implemented here. Export with opset 17, which spells newer operators out in \
                     simpler ones, or replace that layer.";
const MISCOMPUTED: &str = "It would give wrong numbers here. Ask the authors to replace that layer.";
const OLDER: &str =
    "It is from an old operator set. Convert the model to opset 17 with onnx.version_converter.";

/// Operators of onnxruntime's domain that tract implements. It goes by name alone, so others must be stopped.
const ONNXRUNTIME: &[&str] = &[
    "BiasGelu",
    "FastGelu",
    "Gelu",
    "QuickGelu",
    "SkipLayerNormalization",
    "QuantizeLinear",
    "DequantizeLinear",
];

pub(super) fn unsupported(model: &ModelProto, graph: &GraphProto) -> Vec<UnsupportedOperator> {
    let tract = tract_onnx::onnx();
    let mut found = BTreeMap::new();
    for node in nodes(graph) {
        if let Some(advice) = obstacle(&tract, model, node) {
            let operator = match is_standard(&node.domain) {
                true => node.op_type.clone(),
                false => format!("{}.{}", node.domain, node.op_type),
            };
            found.entry(operator).or_insert((0, advice)).0 += 1;
        }
    }
    let describe = |(operator, (count, advice)): (_, (_, &str))| UnsupportedOperator {
        operator,
        count,
        advice: advice.into(),
    };
    found.into_iter().map(describe).collect()
}

fn obstacle(tract: &Onnx, model: &ModelProto, node: &NodeProto) -> Option<&'static str> {
    let (domain, name) = (&*node.domain, &*node.op_type);
    if model.functions.iter().any(|f| f.name.as_deref() == Some(name) && f.domain.as_deref() == Some(domain))
    {
        return Some(FUNCTION);
    }
    if domain.starts_with("com.m") {
        return (domain != "com.microsoft" || !ONNXRUNTIME.contains(&name)).then_some(OPTIMISED);
    }
    if !is_standard(domain) && domain != "ai.onnx.ml" {
        return Some(CUSTOM);
    }
    let is_training =
        node.attribute.iter().any(|attribute| attribute.name == "training_mode" && attribute.i != 0);
    match name {
        "BatchNormalization" if is_training || node.output.len() > 1 => Some(TRAINING),
        "Multinomial" | "Bernoulli" => Some(RANDOM),
        _ if name.starts_with("Random") => Some(RANDOM),
        _ if is_miscomputed(node) => Some(MISCOMPUTED),
        _ if tract.op_register.0.contains_key(name) => None,
        _ if name == "Loop" || name.contains("Sequence") || name.starts_with("Optional") => Some(LISTS),
        "ZipMap" | "LabelEncoder" | "DictVectorizer" | "StringNormalizer" => Some(LABELS),
        "ImageDecoder" => Some(DECODER),
        "RoiAlign" | "MaxRoiPool" | "MaxUnpool" | "DeformConv" => Some(DETECTION),
        "Upsample" | "ImageScaler" | "Crop" | "Affine" => Some(OLDER),
        "ATen" | "PythonOp" => Some(CUSTOM),
        _ => Some(NEWER),
    }
}

pub(super) fn warnings(graph: &GraphProto) -> Vec<String> {
    let is_quantised = nodes(graph).any(|node| {
        matches!(&*node.op_type, "QuantizeLinear" | "DynamicQuantizeLinear" | "QLinearConv" | "QLinearMatMul")
    });
    let warning = "The model is quantised. Runtimes round its whole-number arithmetic differently, which can \
                   move a logit by 0.1, and it runs more slowly here than the original. Use the original if \
                   you can, or compare a few scores with the authors' own.";
    is_quantised.then(|| warning.into()).into_iter().collect()
}
