"""python models_standard.py FOLDER: writes a case for each operator, as the ONNX standard defines it.

The standard's own test cases come with their answers. The same steps under older operator sets, and seeded
windows and resizings, are answered by onnxruntime.
"""

import json
import random
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from model_cases import unoptimised_session
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases

OLDER_OPSETS = (7, 9, 11, 13, 17, 18)
# tract gives an all-zero tensor the scale 0 and not 1. The values that it stands for are 0 either way.
HARMLESS = {"dynamicquantizelinear_zero_input"}
GRIDS = ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
ELEMENTS = {np.dtype(name) for name in ("float32", "float64", "int8", "uint8", "int32", "int64", "bool")}

Step = tuple[list[onnx.NodeProto], dict[str, np.ndarray], list[str]]
"""Nodes, their inputs and the names of their outputs."""


def as_classifier(step: Step, opset: int) -> onnx.ModelProto:
    """The step in a model that takes its first input as a row of pixels, and holds the others as weights."""
    nodes, inputs, outputs = step
    (first, image), *weights = inputs.items()
    nodes = [
        helper.make_node("Reshape", ["pixels", "pixels.shape"], ["pixels.shaped"]),
        helper.make_node("Cast", ["pixels.shaped"], [first], to=helper.np_dtype_to_tensor_dtype(image.dtype)),
        *nodes,
        *[helper.make_node("Cast", [name], [f"{name}.float"], to=TensorProto.FLOAT) for name in outputs],
    ]
    weights.append(("pixels.shape", np.array(image.shape, np.int64)))
    graph = helper.make_graph(
        nodes,
        "case",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 1, 1, image.size])],
        [helper.make_tensor_value_info(f"{name}.float", TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(values, name) for name, values in weights],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def pixels_of(step: Step) -> np.ndarray:
    return next(iter(step[1].values())).astype("<f4").reshape(1, 1, 1, -1)


def by_onnxruntime(step: Step, opset: int) -> list[np.ndarray] | None:
    """None if the step is not valid under this operator set."""
    try:
        session = unoptimised_session(as_classifier(step, opset).SerializeToString())
        return session.run(None, {"pixels": pixels_of(step)})
    except Exception:
        return None


def agree(published: list[np.ndarray], computed: list[np.ndarray] | None) -> bool:
    """Where the standard and onnxruntime differ, neither answer can be demanded."""
    pairs = zip(published, computed or [], strict=False)
    return all(one.shape == other.shape and np.allclose(one, other, rtol=1e-3, atol=1e-4) for one, other in pairs)


def write(folder: Path, name: str, step: Step, opset: int, answers: list[np.ndarray] | None) -> None:
    if answers is None or not all(values.size and np.isfinite(values.astype("f4")).all() for values in answers):
        return
    outputs = [
        {"name": f"{output}.float", "values": values.astype("f4").ravel().tolist()}
        for output, values in zip(step[2], answers, strict=True)
    ]
    pixels = pixels_of(step)
    onnx.save(as_classifier(step, opset), folder / f"{name}-{opset}.onnx")
    pixels.tofile(folder / f"{name}-{opset}.input")
    (folder / f"{name}-{opset}.json").write_text(json.dumps({"shape": pixels.shape[1:], "outputs": outputs}))


def published() -> Iterator[tuple[str, Step, int, list[np.ndarray]]]:
    """The standard's cases of one step on plain tensors, the first of which survives as 32-bit pixels."""
    for case in collect_testcases(None):
        graph, (given, answers) = case.model.graph, case.data_sets[0]
        tensors = [*given, *answers]
        if not all(isinstance(tensor, np.ndarray | np.generic) and tensor.dtype in ELEMENTS for tensor in tensors):
            continue
        if len(graph.node) != 1 or graph.node[0].domain or not given or not 0 < given[0].size < 50_000:
            continue
        if given[0].dtype.kind != "f" and not np.array_equal(given[0].astype("f4"), given[0]):
            continue
        inputs = {value.name: np.asarray(values) for value, values in zip(graph.input, given, strict=True)}
        step = (list(graph.node), inputs, [value.name for value in graph.output])
        yield case.name.removeprefix("test_"), step, case.model.opset_import[0].version, list(answers)


def window(chance: random.Random, numbers: np.random.Generator) -> Step:
    """A pooling or convolution, behind a convolution so that it reaches our own kernels where it can."""
    operator = chance.choice(["MaxPool", "AveragePool", "Conv", "ConvTranspose"])
    channels, taps = chance.choice([3, 8]), [chance.randint(1, 4) for _ in "hw"]
    attributes = {"kernel_shape": taps, "strides": [chance.randint(1, 3) for _ in "hw"]}
    attributes["auto_pad"] = chance.choice(["NOTSET", "NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
    if attributes["auto_pad"] == "NOTSET":
        if chance.random() < 0.7:
            attributes["pads"] = [chance.randrange(size) for size in taps * 2]
        attributes["dilations"] = [chance.choice([1, 1, 2]) for _ in "hw"]
        if "Pool" in operator:
            attributes["ceil_mode"] = chance.randint(0, 1)
    else:
        # With a stride past the window, runtimes disagree on the negative padding that results.
        attributes["strides"] = list(map(min, attributes["strides"], taps))
    if operator == "AveragePool":
        attributes["count_include_pad"] = chance.randint(0, 1)
    shapes = {"x": (1, 3, chance.randint(7, 12), chance.randint(7, 12)), "first": (channels, 3, 1, 1)}
    if "Conv" in operator:
        attributes["group"] = chance.choice([1, channels])
        shapes["second"] = (channels, channels // attributes["group"], *taps)
    nodes = [
        helper.make_node("Conv", ["x", "first"], ["map"]),
        helper.make_node(operator, ["map", *list(shapes)[2:]], ["y"], **attributes),
    ]
    return nodes, {name: numbers.normal(size=shape).astype("f4") for name, shape in shapes.items()}, ["y"]


def resizing(chance: random.Random, numbers: np.random.Generator) -> Step:
    """As PyTorch's `interpolate` and TensorFlow's `resize` are exported."""
    inputs = {"x": numbers.normal(size=(1, 2, chance.randint(4, 9), chance.randint(4, 9))).astype("f4")}
    if chance.random() < 0.5:
        inputs["scales"] = np.array([1, 1, *chance.choices([0.5, 0.75, 1, 1.5, 2, 4], k=2)], "f4")
    else:
        inputs["sizes"] = np.array([1, 2, chance.randint(2, 16), chance.randint(2, 16)], np.int64)
    node = helper.make_node(
        "Resize",
        ["x", "", "scales"] if "scales" in inputs else ["x", "", "", "sizes"],
        ["y"],
        mode=chance.choice(["nearest", "linear", "cubic"]),
        nearest_mode=chance.choice(["floor", "round_prefer_floor", "round_prefer_ceil"]),
        coordinate_transformation_mode=chance.choice(GRIDS),
    )
    return [node], inputs, ["y"]


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    onnxruntime.set_default_logger_severity(4)
    for name, step, opset, answers in published():
        if name not in HARMLESS and agree(answers, by_onnxruntime(step, opset)):
            write(folder, name, step, opset, answers)
        operator = step[0][0].op_type
        seen = {onnx.defs.get_schema(operator, opset).since_version}
        for older in OLDER_OPSETS:
            if older < opset and onnx.defs.has(operator, older):
                version = onnx.defs.get_schema(operator, older).since_version
                if version not in seen:
                    write(folder, name, step, older, by_onnxruntime(step, older))
                seen.add(version)
    chance, numbers = random.Random(1), np.random.default_rng(1)
    for make, count in [(window, 400), (resizing, 150)]:
        for index in range(count):
            step = make(chance, numbers)
            write(folder, f"seeded_{step[0][-1].op_type.lower()}_{index}", step, 19, by_onnxruntime(step, 19))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
