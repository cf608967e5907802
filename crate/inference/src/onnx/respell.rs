//! Spells in standard operators the steps that tract lacks or misreads.
//!
//! onnxruntime defines each of its quantised operators as the ordinary one between a dequantisation and a
//! quantisation. Convolutions are spelled so too, which brings them to our kernels.

use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{AttributeProto, GraphProto, NodeProto, TensorProto};

use super::nodes::attribute;

/// The quantised operators of onnxruntime's domain that are spelled out here.
pub(super) const QUANTISED: &[&str] = &[
    "QGemm",
    "QLinearAdd",
    "QLinearAveragePool",
    "QLinearConcat",
    "QLinearConv",
    "QLinearGlobalAveragePool",
    "QLinearLeakyRelu",
    "QLinearMul",
    "QLinearSigmoid",
    "QLinearSoftmax",
    "QLinearWhere",
];

pub(super) fn respell(graph: &mut GraphProto) {
    for mut node in std::mem::take(&mut graph.node) {
        let branches = node
            .attribute
            .iter_mut()
            .flat_map(|attribute| attribute.g.iter_mut().chain(&mut attribute.graphs));
        branches.for_each(respell);
        // Errors name the step as the file has it.
        let name = if node.name.is_empty() { &node.output[0] } else { &node.name };
        node.doc_string = format!("step \"{name}\" ({})", node.op_type);
        match &*node.op_type {
            // tract pads with the constant whenever there is one.
            "Pad" if attribute(&node, "mode").is_some_and(|mode| mode.s != b"constant") => {
                node.input.get_mut(2).into_iter().for_each(String::clear);
            }
            // tract cuts these defaults short.
            "Selu" if node.attribute.is_empty() => {
                let float =
                    |(name, f)| AttributeProto { r#type: AttributeType::Float as i32, f, ..integer(name, 0) };
                node.attribute.extend([("alpha", 1.673_263_2), ("gamma", 1.050_701)].map(float));
            }
            // Only weights are still normalised in training mode here, and they are a batch of one.
            "BatchNormalization" if is_training(&node) => {
                node.op_type = "InstanceNormalization".into();
                node.input.truncate(3);
                node.output.truncate(1);
                node.attribute.retain(|attribute| attribute.name == "epsilon");
                node.attribute.push(integer("batch", 1));
            }
            _ => {}
        }
        if !(Spelling { node: &node, steps: &mut graph.node }).write() {
            graph.node.push(node);
        }
    }
}

pub(super) fn is_training(batch_norm: &NodeProto) -> bool {
    batch_norm.output.len() > 1 || attribute(batch_norm, "training_mode").is_some_and(|mode| mode.i != 0)
}

fn integer(name: &str, i: i64) -> AttributeProto {
    AttributeProto { name: name.into(), r#type: AttributeType::Int as i32, i, ..Default::default() }
}

/// Writes the steps that stand for `node`.
struct Spelling<'a> {
    node: &'a NodeProto,
    steps: &'a mut Vec<NodeProto>,
}

impl<'a> Spelling<'a> {
    /// Whether the node is one that is spelled out.
    fn write(&mut self) -> bool {
        let (NodeProto { op_type, input, output, attribute: attributes, .. }, x) = (self.node, self.input(0));
        match &**op_type {
            // tract takes these two exponentials as they come, and overflows from 89 on.
            "Softplus" => {
                let (size, positive) = (self.step("Abs", &[x], vec![]), self.step("Relu", &[x], vec![]));
                let negative = self.step("Neg", &[size], vec![]);
                let rest = self.step("Softplus", &[negative], vec![]);
                self.step("Add", &[positive, rest], vec![]);
            }
            "ReduceLogSumExp" => {
                let others = attributes.iter().filter(|attribute| attribute.name != "keepdims");
                let largest = self.step("ReduceMax", input, others.cloned().collect());
                let below = self.step("Sub", &[x, &largest], vec![]);
                let rest = self.step("ReduceLogSumExp", &[&below, self.input(1)], attributes.clone());
                let largest = self.step("ReduceMax", input, attributes.clone());
                self.step("Add", &[largest, rest], vec![]);
            }
            // Its tanh stops short of -1, which leaves a share of a large negative value.
            "Gelu" if attribute(self.node, "approximate").is_some_and(|kind| kind.s == b"tanh") => {
                let floor = self.float(-10.0);
                let bounded = self.step("Max", &[x, &floor], vec![]);
                self.step("Gelu", &[bounded], attributes.clone());
            }
            name if QUANTISED.contains(&name) || name == "QLinearMatMul" => self.quantised(),
            _ => return false,
        }
        self.steps.last_mut().into_iter().for_each(|last| last.output.clone_from(output));
        true
    }

    fn quantised(&mut self) {
        let operator = self.node.op_type.trim_start_matches("QLinear");
        let mut attributes = self.node.attribute.clone();
        attributes.retain(|attribute| !matches!(&*attribute.name, "channels_last" | "opset"));
        // The operands' places, each followed by a scale and a zero point; then the place of the result's scale.
        let (operands, scale) = match operator {
            "Conv" | "MatMul" | "QGemm" => return self.product(operator, attributes),
            "Add" | "Mul" => (vec![0, 3], 6),
            "Where" => (vec![1, 4], 7),
            "Concat" => ((2..self.node.input.len()).step_by(3).collect(), 0),
            _ => (vec![0], 3),
        };
        let mut inputs = Vec::from_iter((operator == "Where").then(|| self.input(0).to_owned()));
        for at in operands {
            inputs.push(self.step(
                "DequantizeLinear",
                &[at, at + 1, at + 2].map(|at| self.input(at)),
                vec![],
            ));
        }
        if operator == "Softmax" && attribute(self.node, "axis").is_none() {
            attributes.push(integer("axis", -1));
        }
        let result = self.step(operator, &inputs, attributes);
        self.step("QuantizeLinear", &[&result, self.input(scale), self.input(scale + 1)], vec![]);
    }

    /// Sums products of whole numbers and then scales them, as onnxruntime does. Rounding the sums takes
    /// away the small errors of floating point, which could otherwise tip a value to the next level.
    fn product(&mut self, operator: &str, mut attributes: Vec<AttributeProto>) {
        let is_transposed = attribute(self.node, "transB").is_some_and(|flag| flag.i != 0);
        let (operator, weight_axis, result_axis, bias, scale) = match operator {
            "Conv" => ("Conv", 0, 1, 8, 6),
            "MatMul" => ("MatMul", -1, -1, 8, 6),
            _ => ("Gemm", i64::from(!is_transposed), 1, 6, 7),
        };
        let one = self.float(1.0);
        let mut inputs = vec![
            self.step("DequantizeLinear", &[self.input(0), &one, self.input(2)], vec![]),
            self.step(
                "DequantizeLinear",
                &[self.input(3), &one, self.input(5)],
                vec![integer("axis", weight_axis)],
            ),
        ];
        if !self.input(bias).is_empty() {
            inputs.push(self.step("Cast", &[self.input(bias)], vec![integer("to", DataType::Float as i64)]));
        }
        let alpha = attributes.extract_if(.., |attribute| attribute.name == "alpha").last();
        let alpha = self.float(alpha.map_or(1.0, |alpha| alpha.f));
        let sums = self.step(operator, &inputs, attributes);
        let sums = self.step("Round", &[sums], vec![]);
        let sums = self.step("Cast", &[sums], vec![integer("to", DataType::Int32 as i64)]);
        let factor = self.step("Mul", &[&alpha, self.input(1)], vec![]);
        let mut factor = self.step("Mul", &[&factor, self.input(4)], vec![]);
        // Without a scale of its own, the result of a `QGemm` is floating point.
        let is_quantised = !self.input(scale).is_empty();
        if is_quantised {
            factor = self.step("Div", &[&factor, self.input(scale)], vec![]);
        }
        let result = self.step("DequantizeLinear", &[sums, factor], vec![integer("axis", result_axis)]);
        if is_quantised {
            self.step("QuantizeLinear", &[&result, &one, self.input(scale + 1)], vec![]);
        }
    }

    fn input(&self, place: usize) -> &'a str {
        self.node.input.get(place).map_or("", String::as_str)
    }

    fn float(&mut self, value: f32) -> String {
        let tensor =
            TensorProto { data_type: DataType::Float as i32, float_data: vec![value], ..<_>::default() };
        let value =
            AttributeProto { r#type: AttributeType::Tensor as i32, t: Some(tensor), ..integer("value", 0) };
        self.step("Constant", &[""; 0], vec![value])
    }

    fn step(&mut self, operator: &str, inputs: &[impl AsRef<str>], attribute: Vec<AttributeProto>) -> String {
        let result = format!("{}/cxr.{}", self.node.output[0], self.steps.len());
        let mut input: Vec<String> = inputs.iter().map(|name| name.as_ref().into()).collect();
        input.pop_if(|name| name.is_empty());
        let (op_type, doc_string) = (operator.into(), self.node.doc_string.clone());
        let output = vec![result.clone()];
        self.steps.push(NodeProto { op_type, input, output, attribute, doc_string, ..Default::default() });
        result
    }
}
