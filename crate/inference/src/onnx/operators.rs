//! Which operators can be run, and what to do about the others.

use std::collections::{BTreeMap, HashSet};

use tract_onnx::Onnx;
use tract_onnx::pb::{GraphProto, ModelProto, NodeProto};

use super::nodes::{attribute, graphs, is_standard, nodes};
use super::origins::{Origin, Origins};
use super::respell::{QUANTISED, is_training};
use crate::description::UnsupportedOperator;

const FUNCTION: &str =
    "It is a function that the file defines for itself. Expand it with onnx.inliner.inline_local_functions.";
const OPTIMISED: &str = "It comes from onnxruntime's optimiser. Use the model from before that step.";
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

pub(super) fn unsupported(
    model: &ModelProto,
    graph: &GraphProto,
    origins: &Origins,
) -> Vec<UnsupportedOperator> {
    let outputs = graphs(graph).into_iter().flat_map(|graph| &graph.output).map(|output| &output.name);
    let used: HashSet<_> =
        nodes(graph).flat_map(|node| &node.input).chain(outputs).filter(|n| !n.is_empty()).collect();
    // timm standardises weights with a batch norm in training mode. Its statistics go nowhere.
    let standardises_weights = |node: &NodeProto| {
        origins.of(&node.output[0]) == Origin::Fixed
            && !node.output[1..].iter().any(|name| used.contains(name))
    };
    let tract = tract_onnx::onnx();
    let mut found = BTreeMap::new();
    for node in nodes(graph) {
        if let Some(advice) =
            obstacle(&tract, model, node).filter(|&advice| advice != TRAINING || !standardises_weights(node))
        {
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
        let is_known =
            domain == "com.microsoft" && (ONNXRUNTIME.contains(&name) || QUANTISED.contains(&name));
        return (!is_known || attribute(node, "channels_last").is_some_and(|flag| flag.i != 0))
            .then_some(OPTIMISED);
    }
    if !is_standard(domain) && domain != "ai.onnx.ml" {
        return Some(CUSTOM);
    }
    match name {
        "BatchNormalization" if is_training(node) => Some(TRAINING),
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

/// Whether tract would accept a step and give other numbers than the standard. Classifiers hardly use these.
fn is_miscomputed(node: &NodeProto) -> bool {
    match &*node.op_type {
        "BitShift" | "GlobalLpPool" | "OneHot" => true,
        "GRU" | "LSTM" | "RNN" => attribute(node, "direction").is_some_and(|way| way.s == b"reverse"),
        "MeanVarianceNormalization" => attribute(node, "epsilon").is_some(),
        "QuantizeLinear" => {
            node.input.len() < 3 && attribute(node, "output_dtype").is_some_and(|to| to.i > 2)
        }
        "SpaceToDepth" => attribute(node, "mode").is_some_and(|mode| mode.s != b"DCR"),
        _ => false,
    }
}

pub(super) fn is_quantised(graph: &GraphProto) -> bool {
    nodes(graph).any(|node| node.op_type.ends_with("QuantizeLinear") || node.op_type.starts_with("QLinear"))
}

pub(super) fn warnings(graph: &GraphProto) -> Vec<String> {
    let warning = "The model is quantised. Runtimes round its whole-number arithmetic differently, which can \
                   move a logit by 0.1, and it runs more slowly here than the original. Use the original if \
                   you can, or compare a few scores with the authors' own.";
    is_quantised(graph).then(|| warning.into()).into_iter().collect()
}
