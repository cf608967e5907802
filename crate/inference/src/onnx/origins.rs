//! Where each value of a graph comes from: the weights alone, the image, or a final activation.

use std::collections::HashMap;

use tract_onnx::pb::{GraphProto, NodeProto};

use super::nodes::branches;
use crate::description::FinalActivation::{self, LogSoftmax, Sigmoid, Softmax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// It is the same for every image.
    Fixed,
    /// It only chooses among other values: a mask or a position.
    Choice,
    /// It comes from the network's layers.
    Layers,
    /// It is the result of this activation.
    Activation(FinalActivation),
    /// It was computed from the results of this activation and from constants, by no further layer.
    Remapped(FinalActivation),
}

/// The origins of a graph's own values. Those of nested graphs count as [`Origin::Layers`].
pub(super) struct Origins<'a>(HashMap<&'a str, Origin>);

impl<'a> Origins<'a> {
    pub fn trace(graph: &'a GraphProto) -> Self {
        let stored = graph.initializer.iter().map(|tensor| &*tensor.name);
        let mut origins = Self(stored.chain([""]).map(|name| (name, Origin::Fixed)).collect());
        for node in &graph.node {
            let origin = origins.after(node);
            origins
                .0
                .extend(node.output.iter().filter(|name| !name.is_empty()).map(|name| (&**name, origin)));
        }
        origins
    }

    pub fn of(&self, name: &str) -> Origin {
        self.0.get(name).copied().unwrap_or(Origin::Layers)
    }

    fn after(&self, node: &NodeProto) -> Origin {
        use Origin::*;
        let inputs: Vec<_> = node.input.iter().map(|name| self.of(name)).collect();
        if branches(node).next().is_some() {
            return Layers;
        }
        if inputs.iter().all(|&input| input == Fixed) {
            return Fixed;
        }
        let operator = node.op_type.trim_start_matches("QLinear");
        let activation = inputs.iter().find_map(|input| match input {
            Activation(activation) | Remapped(activation) => Some(*activation),
            _ => None,
        });
        match (operator, inputs[0]) {
            ("Sigmoid", _) => Activation(Sigmoid),
            ("Softmax", _) | ("Exp", Activation(LogSoftmax)) => Activation(Softmax),
            ("LogSoftmax", _) | ("Log", Activation(Softmax)) => Activation(LogSoftmax),
            (
                "Identity" | "Cast" | "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze" | "Dropout"
                | "QuantizeLinear" | "DequantizeLinear",
                first,
            ) => first,
            // Independent probabilities stay so when some are picked out or put together.
            ("Gather" | "Slice" | "Split" | "Transpose" | "Concat", Activation(Sigmoid))
                if operator != "Concat" || inputs.iter().all(|&input| input == inputs[0]) =>
            {
                inputs[0]
            }
            ("Shape" | "Size" | "NonZero" | "ArgMax" | "ArgMin", _) => Choice,
            ("Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual" | "Equal" | "IsNaN", _) => {
                activation.map_or(Choice, Remapped)
            }
            _ if inputs.contains(&Layers) => Layers,
            _ if ["Conv", "Gemm", "MatMul", "Einsum"].iter().any(|layer| operator.contains(layer)) => Layers,
            _ => activation.map_or(Choice, Remapped),
        }
    }
}
