"""Varies the miniature ResNet of models_torch.py in each way that a model file can differ.

It also records what the real covid3-cnn model gives for a pattern of stripes.
"""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from model_cases import FIXTURES, write_case
from model_graph import Graph, Value
from model_layers import masked_assignment
from models_quantised import Calibration
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization

SHAPE = (1, 32, 32)


def base(batch: int | str = "batch", size: int | str = 32) -> onnx.ModelProto:
    model = onnx.load(FIXTURES / "resnet.onnx")
    restate(model.graph.input[0], TensorProto.FLOAT, [batch, 1, size, size])
    restate(model.graph.output[0], TensorProto.FLOAT, [batch, 5])
    return model


def restate(value: onnx.ValueInfoProto, element: int, shape: list[int | str]) -> None:
    value.CopyFrom(helper.make_tensor_value_info(value.name, element, shape))


def add_constant(model: onnx.ModelProto, name: str, values: np.ndarray) -> None:
    model.graph.initializer.append(numpy_helper.from_array(values, name))


def prefixed(element: int, shape: list[int | str], nodes: list[onnx.NodeProto]) -> onnx.ModelProto:
    """The base model behind steps that lead from a new input, `pixels`, to its own."""
    model = base()
    model.graph.input[0].name = "pixels"
    restate(model.graph.input[0], element, shape)
    for node in reversed(nodes):
        model.graph.node.insert(0, node)
    return model


def batch_in_reshape() -> onnx.ModelProto:
    """With one image in place of two, this reshape would succeed and be wrong."""
    steps = [
        helper.make_node("Reshape", ["pixels", "rows"], ["flat"]),
        helper.make_node("MeanVarianceNormalization", ["flat"], ["normal"], axes=[1]),
        helper.make_node("Reshape", ["normal", "images"], ["image"]),
    ]
    model = prefixed(TensorProto.FLOAT, [2, *SHAPE], steps)
    add_constant(model, "rows", np.array([2, -1]))
    add_constant(model, "images", np.array([-1, *SHAPE]))
    return model


def grey_levels() -> onnx.ModelProto:
    steps = [
        helper.make_node("Cast", ["pixels"], ["levels"], to=TensorProto.FLOAT),
        helper.make_node("Div", ["levels", "white"], ["scaled"]),
        helper.make_node("Transpose", ["scaled"], ["image"], perm=[0, 3, 1, 2]),
    ]
    model = prefixed(TensorProto.UINT8, ["batch", 32, 32, 1], steps)
    add_constant(model, "white", np.array(255, np.float32))
    return model


def no_batch_axis() -> onnx.ModelProto:
    steps = [
        helper.make_node("Cast", ["pixels"], ["narrow"], to=TensorProto.FLOAT),
        helper.make_node("Unsqueeze", ["narrow", "first"], ["image"]),
    ]
    model = prefixed(TensorProto.DOUBLE, list(SHAPE), steps)
    add_constant(model, "first", np.array([0]))
    return model


def several_outputs() -> onnx.ModelProto:
    model = base()
    for operator, name in [("Softmax", "exclusive"), ("Sigmoid", "independent"), ("LogSoftmax", "logarithms")]:
        model.graph.node.append(helper.make_node(operator, ["scores"], [name]))
        model.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", 5]))
    model.graph.node.append(helper.make_node("ArgMax", ["scores"], ["label"], axis=1, keepdims=0))
    model.graph.output.append(helper.make_tensor_value_info("label", TensorProto.INT64, ["batch"]))
    return model


def constant_on_the_left() -> onnx.ModelProto:
    """`c - conv(x)` and `c / conv(x)`, which tract's optimiser gets wrong if it is shown them."""
    steps = [
        helper.make_node("Conv", ["pixels", "faint", "offset"], ["first"]),
        helper.make_node("Div", ["one", "first"], ["quotient"]),
        helper.make_node("Conv", ["quotient", "strong", "offset"], ["second"]),
        helper.make_node("Sub", ["one", "second"], ["image"]),
    ]
    model = prefixed(TensorProto.FLOAT, ["batch", *SHAPE], steps)
    for name, value in [("faint", 0.1), ("strong", 9), ("one", 1)]:
        add_constant(model, name, np.full((1, 1, 1, 1), value, np.float32))
    add_constant(model, "offset", np.ones(1, np.float32))
    return model


def defaults_and_unsorted_axes() -> onnx.ModelProto:
    """A fill and a squeeze without arguments, and a squeeze of descending axes, which tract misreads."""
    steps = [
        helper.make_node("Unsqueeze", ["pixels", "last"], ["longer"]),
        helper.make_node("Squeeze", ["longer", "last"], ["shorter"]),
        helper.make_node("ConstantOfShape", ["sizes"], ["zeros"]),
        helper.make_node("Squeeze", ["zeros"], ["row"]),
        helper.make_node("Add", ["shorter", "row"], ["image"]),
    ]
    model = prefixed(TensorProto.FLOAT, ["batch", *SHAPE], steps)
    add_constant(model, "last", np.array([-1, -2]))
    add_constant(model, "sizes", np.array([1, 32, 1]))
    return model


def pitfalls() -> onnx.ModelProto:
    """An output for each kind of step that tract, left to itself, gets wrong or refuses."""
    g = Graph(0)
    g.opset, g.image = 20, Value("image", (1, 3, 9, 9))
    x, pads = g.image, g.integers([0, 0, 2, 1, 0, 0, 1, 2])
    odd = [g.integers([value] * 2) for value in (1, 9)] + [g.integers([2, 3]), g.integers([2, 2])]
    levels, shares = [g.constant(0.03), g.constant(128, np.uint8)], [g.constant(1 / 256), g.constant(0, np.uint8)]
    normal = g.add("InstanceNormalization", x, g.between(1, 2, 3), g.between(0, 1, 3))
    rounded = g.add("DequantizeLinear", g.add("QuantizeLinear", x, *levels), *levels)
    grey = g.over_axes("ReduceMax", x, [1])
    statistics = [g.over_axes(name, x, [0, 2, 3], keepdims=0) for name in ("ReduceMean", "ReduceL1")]
    large, huge = g.scalar("Mul", x, 100), g.scalar("Mul", x, 1e12)
    outputs = [
        *[g.add("Pad", x, pads, g.constant(0), mode=mode) for mode in ("reflect", "edge")],
        g.add("Slice", g.add("Conv", x, g.weights(27, 5, 3, 3, 3), pads=[1] * 4), *odd),
        g.add("Slice", g.add("Softmax", x, axis=-1), *odd),
        g.add("Conv", normal, g.weights(3, 5, 3, 1, 1), strides=[2, 2]),
        g.add("Log", g.scalar("Add", g.add("Relu", x), 1e-8)),
        g.scalar("Mul", g.add("Abs", x), 1e-8),
        g.add("DequantizeLinear", g.add("QuantizeLinear", g.add("Softmax", rounded, axis=1), *shares), *shares),
        g.add("DequantizeLinear", g.add("QuantizeLinear", huge, *levels), *levels),
        g.add("Conv", g.add("Expand", grey, g.integers(x.shape)), g.weights(3, 5, 3, 1, 1)),
        g.add("LogSoftmax", masked_assignment(g, large), axis=-1),
        g.add("Softplus", large),
        g.over_axes("ReduceLogSumExp", large, [2, 3], keepdims=0),
        g.add("Tanh", g.add("Gelu", huge, approximate="tanh")),
        g.add("BatchNormalization", x, g.between(1, 2, 3), g.between(0, 1, 3), *statistics, epsilon=0.1),
    ]
    return g.model(outputs)


def with_weights_as(*types: type) -> onnx.ModelProto:
    model = base()
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor)
        for element in types:
            values = values.astype(element)
        tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    return model


def write_float16() -> None:
    """The expected outputs are those of the same weights in 32-bit arithmetic."""
    model = with_weights_as(np.float16)
    restate(model.graph.input[0], TensorProto.FLOAT16, ["batch", *SHAPE])
    restate(model.graph.output[0], TensorProto.FLOAT16, ["batch", 5])
    onnx.save(model, FIXTURES / "float16.onnx")
    write_case(FIXTURES / "float16.onnx", SHAPE, with_weights_as(np.float16, np.float32).SerializeToString())


def write_separate_weights() -> None:
    (FIXTURES / "separate.weights").unlink(missing_ok=True)
    onnx.save(base(), FIXTURES / "separate.onnx", save_as_external_data=True, location="separate.weights")
    write_case(FIXTURES / "separate.onnx", SHAPE)


def write_quantised() -> None:
    dynamic, static = FIXTURES / "quantised-dynamic.onnx", FIXTURES / "quantised-static.onnx"
    quantization.quantize_dynamic(base(), dynamic, weight_type=quantization.QuantType.QUInt8)
    quantization.quantize_static(base(), static, Calibration(SHAPE), per_channel=True)
    write_case(dynamic, SHAPE)
    write_case(static, SHAPE)


def write_real_model_outputs() -> None:
    data = Path(os.environ.get("CXR_EVAL_DATA", FIXTURES.parents[3] / "shared" / "data"))
    session = onnxruntime.InferenceSession(data / "covid3-cnn" / "model.onnx")
    stripes = (np.arange(3 * 128 * 128) % 251 / 251).astype(np.float32).reshape(1, 3, 128, 128)
    (logits,) = session.run(None, {session.get_inputs()[0].name: stripes})
    (FIXTURES / "covid3-cnn-stripes.json").write_text(json.dumps(logits[0].tolist()) + "\n")


def main() -> None:
    variants = {
        "fixed-batch": (base(batch=3), SHAPE),
        "batch-in-reshape": (batch_in_reshape(), SHAPE),
        "open-size": (base(size="size"), (1, 37, 37)),
        "uint8": (grey_levels(), (32, 32, 1)),
        "no-batch-axis": (no_batch_axis(), SHAPE),
        "constant-on-the-left": (constant_on_the_left(), SHAPE),
        "defaults": (defaults_and_unsorted_axes(), SHAPE),
        "pitfalls": (pitfalls(), (3, 9, 9)),
        "several-outputs": (several_outputs(), SHAPE),
    }
    for name, (model, shape) in variants.items():
        onnx.save(model, FIXTURES / f"{name}.onnx")
        write_case(FIXTURES / f"{name}.onnx", shape)
    write_float16()
    write_separate_weights()
    write_quantised()
    write_real_model_outputs()


if __name__ == "__main__":
    main()
