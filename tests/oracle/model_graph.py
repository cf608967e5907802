"""A random graph under construction, which knows the shape of each of its tensors."""

import copy
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

OPSETS = (11, 13, 14, 17, 17, 17, 18, 20, 21)
MOST_VALUES = 20_000
FITTED = set("Celu Elu Erf Gelu HardSigmoid Log LogSoftmax Mish Selu Sigmoid Sin Softplus Tanh".split())
"""Operators whose error does not shrink with their result, in any runtime."""
ROUNDING = {f"QLinear{name}" for name in "Add AveragePool Concat GlobalAveragePool LeakyRelu Mul Sigmoid Where".split()}
"""Quantised operators whose order of arithmetic is left to the runtime."""


class Unsuitable(Exception):
    """The step does not fit its input or the operator set, so another is drawn."""


def require(condition: object) -> None:
    if not condition:
        raise Unsuitable


class Value(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: int = TensorProto.FLOAT

    @property
    def rank(self) -> int:
        return len(self.shape)


Input = Value | None


def with_noise(exact: str, noisy: str, operator: str, seed: int) -> list[onnx.NodeProto]:
    noise = {"mean": float(operator == "Mul"), "scale": 1e-6, "seed": float(seed)}
    return [
        helper.make_node("RandomNormalLike", [exact], [f"{noisy}.noise"], **noise),
        helper.make_node(operator, [exact, f"{noisy}.noise"], [noisy]),
    ]


class Graph:
    def __init__(self, seed: int) -> None:
        self.chance, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.opset = self.pick(*OPSETS)
        self.nodes: list[onnx.NodeProto] = []
        self.elements: dict[str, int] = {}
        self.stored: dict[str, onnx.TensorProto] = {}
        height = self.chance.randint(4, 14)
        self.image = Value("image", (1, self.pick(1, 3, 3, 8), height, self.pick(height, self.chance.randint(4, 14))))
        self.earlier = [self.image]
        """The results of whole steps, which later steps may use again."""

    def pick(self, *options):
        return self.chance.choice(options)

    def flip(self, probability: float = 0.5) -> bool:
        return self.chance.random() < probability

    def axis(self, x: Value) -> int:
        """Any axis but the batch, counted from either end."""
        require(x.rank > 1)
        return self.chance.randrange(1, x.rank) - self.pick(0, x.rank)

    def constant(self, values: object, element: type = np.float32) -> Value:
        tensor = numpy_helper.from_array(np.asarray(values, element), f"c{len(self.stored)}")
        self.stored[tensor.name], self.elements[tensor.name] = tensor, tensor.data_type
        return Value(tensor.name, tuple(tensor.dims), tensor.data_type)

    def integers(self, values: object) -> Value:
        return self.constant(values, np.int64)

    def between(self, low: float, high: float, *shape: int) -> Value:
        return self.constant(self.numbers.uniform(low, high, shape))

    def weights(self, terms: int, *shape: int) -> Value:
        """Weights that keep a sum of that many terms at about the size of each."""
        return self.constant(self.numbers.normal(0, terms**-0.5, shape))

    def unchecked(self, operator: str, inputs: Sequence[Input], results: int = 1, **attributes: object) -> list[str]:
        names = [f"v{len(self.nodes)}.{slot}" for slot in range(results)]
        given = [value.name if value else "" for value in inputs]
        while given and not given[-1]:
            given.pop()
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names

    def like(self, result: Value, operator: str, *inputs: Input, **attributes: object) -> Value:
        """A step whose result ONNX cannot infer, and which is taken to be like `result`."""
        (name,) = self.unchecked(operator, inputs, **attributes)
        self.elements[name] = result.element
        return result._replace(name=name)

    def several(self, results: int, operator: str, *inputs: Input, **attributes: object) -> list[Value]:
        require(onnx.defs.has(operator, self.opset))
        names = self.unchecked(operator, inputs, results, **attributes)
        types = {value.name: helper.make_tensor_type_proto(value.element, value.shape) for value in inputs if value}
        known = {name: self.stored[name] for name in types if name in self.stored}
        try:
            inferred = onnx.shape_inference.infer_node_outputs(
                onnx.defs.get_schema(operator, self.opset), self.nodes[-1], types, known
            )
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            raise Unsuitable from error
        tensors = [inferred[name].tensor_type for name in names]
        shapes = [tuple(size.dim_value for size in tensor.shape.dim) for tensor in tensors]
        require(all(min(shape, default=1) > 0 and np.prod(shape) <= MOST_VALUES for shape in shapes))
        self.elements.update(zip(names, (tensor.elem_type for tensor in tensors), strict=True))
        return [Value(name, shape, self.elements[name]) for name, shape in zip(names, shapes, strict=True)]

    def add(self, operator: str, *inputs: Input, **attributes: object) -> Value:
        return self.several(1, operator, *inputs, **attributes)[0]

    def over_axes(self, operator: str, x: Value, axes: list[int], **attributes: object) -> Value:
        """Lists of axes were attributes, and became inputs in opset 13 or 18."""
        if self.opset < (13 if operator in ("ReduceSum", "Squeeze", "Unsqueeze") else 18):
            return self.add(operator, x, axes=axes, **attributes)
        return self.add(operator, x, self.integers(axes), **attributes)

    def reshape(self, x: Value, *shape: int) -> Value:
        return self.add("Reshape", x, self.integers(shape))

    def scalar(self, operator: str, x: Value, value: float) -> Value:
        return self.add(operator, x, self.constant(value))

    def noisy_nodes(self) -> Iterator[onnx.NodeProto]:
        """The steps, each with new errors in every run that are a few times those of rounding."""
        for seed, node in enumerate(self.nodes):
            step, name = copy.deepcopy(node), node.output[0]
            # A quantised step rounds within itself, so it is its scales that err.
            for at, given in enumerate(node.input):
                if given == "image" or (node.op_type in ROUNDING and self.elements.get(given) == TensorProto.FLOAT):
                    step.input[at] = f"{name}.input{at}"
                    yield from with_noise(given, step.input[at], "Mul", 1000 * (at + 1) + seed)
            if self.elements[name] == TensorProto.FLOAT:
                step.output[0] = f"{name}.exact"
            yield step
            if step.output[0] != name:
                yield from with_noise(step.output[0], name, "Add" if node.op_type in FITTED else "Mul", seed)

    def model(self, outputs: Sequence[Value], noisy: bool = False) -> onnx.ModelProto:
        used = {name for node in self.nodes for name in node.input}
        graph = helper.make_graph(
            list(self.noisy_nodes()) if noisy else self.nodes,
            "random",
            [helper.make_tensor_value_info("image", TensorProto.FLOAT, self.image.shape)],
            [helper.make_tensor_value_info(value.name, TensorProto.FLOAT, None) for value in outputs],
            [tensor for name, tensor in self.stored.items() if name in used],
        )
        sets = [helper.make_opsetid("", self.opset), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=10)
