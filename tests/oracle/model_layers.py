"""Random steps that compute: each adds a layer after `x`, in one of the ways that exporters spell it."""

import math

import numpy as np
from model_graph import Graph, Value, require
from onnx import TensorProto


def window(g: Graph, axes: int, dilated: bool) -> dict[str, object]:
    taps = [g.pick(1, 2, 3, 3, 3, 5)] * axes if g.flip(0.7) else [g.pick(1, 2, 3, 4) for _ in range(axes)]
    strides = [g.pick(1, 1, 2)] * axes if g.flip(0.7) else [g.pick(1, 2, 3) for _ in range(axes)]
    if g.flip(0.15):
        # With a stride past the window, runtimes disagree on the negative padding that results.
        padding = g.pick("SAME_UPPER", "SAME_LOWER", "VALID")
        return {"kernel_shape": taps, "strides": list(map(min, strides, taps)), "auto_pad": padding}
    pads = [g.pick(0, size // 2, size // 2, g.chance.randrange(size)) for size in taps * 2]
    dilations = {"dilations": [g.pick(1, 1, 1, 2) for _ in taps]} if dilated else {}
    return {"kernel_shape": taps, "strides": strides, "pads": pads, **dilations}


def windowed(g: Graph, operator: str, x: Value, *others: Value | None, **attributes) -> Value:
    """ONNX infers a size even for a window that is larger than the padded input."""
    axes = x.rank - 2
    pads, dilations = attributes.get("pads", [0] * 2 * axes), attributes.get("dilations", [1] * axes)
    for at, taps in enumerate(attributes["kernel_shape"]):
        require((taps - 1) * dilations[at] < x.shape[2 + at] + pads[at] + pads[axes + at])
    return g.add(operator, x, *others, **attributes)


def convolution(g: Graph, x: Value) -> Value:
    require(x.rank in (3, 4))
    channels, attributes = x.shape[1], window(g, x.rank - 2, dilated=True)
    group = g.pick(1, 1, 1, channels, 2 - channels % 2)
    count = channels * g.pick(1, 1, 2) if group == channels > 1 else g.pick(channels, 4, 6, 8, 8, 16, 32)
    shape = (count, channels // group, *attributes["kernel_shape"])
    bias = g.between(-0.5, 0.5, count) if g.flip() else None
    return windowed(g, "Conv", x, g.weights(math.prod(shape[1:]), *shape), bias, group=group, **attributes)


def pointwise(g: Graph, x: Value, count: int | None = None) -> Value:
    require(x.rank == 4)
    strides, count = [1 if count else g.pick(1, 1, 2)] * 2, count or g.pick(x.shape[1], 1, 5, 8, 16)
    bias = g.between(-0.5, 0.5, count) if g.flip() else None
    return g.add("Conv", x, g.weights(x.shape[1], count, x.shape[1], 1, 1), bias, strides=strides)


def transposed_convolution(g: Graph, x: Value) -> Value:
    require(x.rank == 4)
    taps, count = g.pick(1, 2, 3), g.pick(3, 8)
    filters, bias = g.weights(x.shape[1], x.shape[1], count, taps, taps), g.between(-0.5, 0.5, count)
    return g.add("ConvTranspose", x, filters, bias, strides=[g.pick(1, 2)] * 2, pads=[g.pick(0, taps // 2)] * 4)


def pool(g: Graph, x: Value) -> Value:
    require(x.rank in (3, 4))
    operator = g.pick("MaxPool", "MaxPool", "AveragePool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool")
    if operator.startswith("Global"):
        return g.add(operator, x)
    attributes = window(g, x.rank - 2, dilated=False)
    if operator == "AveragePool":
        attributes["count_include_pad"] = g.pick(0, 1)
    return windowed(g, operator, x, ceil_mode=int("pads" in attributes and g.flip(0.3)), **attributes)


def linear(g: Graph, x: Value) -> Value:
    require(x.rank > 1)
    terms, count = x.shape[-1], g.pick(x.shape[-1], 1, 5, 8, 12)
    if x.rank == 2 and g.flip():
        flipped, bias = g.pick(0, 1), g.between(-1, 1, *g.pick([count], [1, count], [1]))
        weights = g.weights(terms, *((count, terms) if flipped else (terms, count)))
        return g.add("Gemm", x, weights, bias, transB=flipped, alpha=g.pick(1.0, 0.5), beta=g.pick(1.0, 2.0))
    if g.flip(0.15):
        return g.add("MatMul", g.weights(x.shape[-2], count, x.shape[-2]), x)
    if x.rank == 4 and g.flip(0.2):
        return g.add("Einsum", x, g.weights(x.shape[1], count, x.shape[1]), equation="bchw,oc->bohw")
    y = g.add("MatMul", x, g.weights(terms, terms, count))
    return g.add("Add", g.between(-1, 1, count), y) if g.flip() else y


def attention(g: Graph, x: Value) -> Value:
    require(x.rank == 3)
    (batch, tokens, width), heads, size = x.shape, g.pick(1, 2), g.pick(1, 3, 4)
    joint = g.add("MatMul", x, g.weights(width, width, 3 * heads * size))
    joint = g.add("Transpose", g.reshape(joint, batch, tokens, 3, heads, size), perm=[2, 0, 3, 1, 4])
    query, key, value = (g.add("Gather", joint, g.integers(part), axis=0) for part in range(3))
    logits = g.add("MatMul", g.scalar("Mul", query, size**-0.5), g.add("Transpose", key, perm=[0, 1, 3, 2]))
    if g.flip():
        logits = g.add("Add", logits, g.between(-1, 1, heads, tokens, tokens))
    mixed = g.add("MatMul", g.add("Softmax", logits, axis=-1), value)
    return g.reshape(g.add("Transpose", mixed, perm=[0, 2, 1, 3]), batch, tokens, -1)


def gate(g: Graph, x: Value) -> Value:
    require(x.rank == 4)
    means = g.add("GlobalAveragePool", x) if g.flip() else g.over_axes("ReduceMean", x, [2, 3])
    logits = pointwise(g, activation(g, pointwise(g, means, 4)), x.shape[1])
    return g.add("Mul", *g.chance.sample([x, g.add(g.pick("Sigmoid", "HardSigmoid"), logits)], 2))


def normalisation(g: Graph, x: Value) -> Value:
    require(x.rank > 1)
    channels, epsilon = x.shape[1], g.pick(1e-5, 1e-3)
    scale, shift = g.between(0.5, 1.5, channels), g.between(-0.5, 0.5, channels)
    kind = g.pick("batch", "batch", "instance", "layer", "group", "local", "unit")
    if kind == "batch":
        statistics = g.between(-0.5, 0.5, channels), g.between(0.3, 2, channels)
        return g.add("BatchNormalization", x, scale, shift, *statistics, epsilon=epsilon)
    if kind == "layer":
        axis = g.pick(-1, -1, g.axis(x))
        shift = g.between(-0.5, 0.5, *x.shape[axis:]) if g.flip(0.8) else None
        return g.add("LayerNormalization", x, g.between(0.5, 1.5, *x.shape[axis:]), shift, axis=axis, epsilon=epsilon)
    if kind == "unit":
        return g.add("LpNormalization", x, axis=g.axis(x), p=g.pick(1, 2))
    # PyTorch refuses to normalise a single value, and onnxruntime then gives its rounding errors.
    require(math.prod(x.shape[2:]) > 1)
    if kind == "instance":
        return g.add("InstanceNormalization", x, scale, shift, epsilon=epsilon)
    if kind == "local":
        require(x.rank == 4)
        # onnxruntime keeps a running sum of squares, which a large value spoils for the channels after it.
        return g.add("LRN", g.add("Tanh", x), size=g.pick(3, 5), alpha=0.3)
    groups = g.pick(1, 2 - channels % 2, channels)
    if g.opset >= 21:
        return g.like(x, "GroupNormalization", x, scale, shift, num_groups=groups, epsilon=epsilon)
    neutral = g.constant(np.ones(groups)), g.constant(np.zeros(groups))
    y = g.add("InstanceNormalization", g.reshape(x, 0, groups, -1), *neutral, epsilon=epsilon)
    return g.like(x, "Reshape", y, g.add("Shape", x))


def spelled_normalisation(g: Graph, x: Value) -> Value:
    """Layer, RMS and L2 norms out of reductions, which optimisers recognise and put together again."""
    axes = list({g.axis(x) % x.rank for _ in range(g.pick(1, 1, 2))})
    if g.flip(0.25):
        length = g.add("Clip", g.over_axes("ReduceL2", x, axes), g.constant(1e-12))
        return g.add("Div", x, g.add("Expand", length, g.integers(x.shape)) if g.flip() else length)
    if g.flip(0.7):
        x = g.add("Sub", x, g.over_axes("ReduceMean", x, axes))
    variance = g.over_axes("ReduceMean", g.scalar("Pow", x, 2) if g.flip() else g.add("Mul", x, x), axes)
    return g.add("Div", x, g.add("Sqrt", g.scalar("Add", variance, g.pick(1e-12, 1e-5, 1e-3))))


def activation(g: Graph, x: Value) -> Value:
    if g.flip(0.05):
        x = g.scalar("Mul", x, 100)
    simple = "Elu Selu Celu Sigmoid Tanh HardSwish Softplus Softsign Mish Abs Neg Erf Sin Sign Floor".split()
    match g.pick(*["relu"] * 4, *["simple"] * 4, "leaky", "clip", "silu", "gelu", "tanh gelu", "hard", "positive"):
        case "relu":
            return g.add("Relu", x)
        case "simple":
            return g.add(g.pick(*simple), x)
        case "leaky" if g.flip() or x.rank < 2:
            return g.add("LeakyRelu", x, alpha=g.pick(0.01, 0.2, 1.5))
        case "leaky":
            return g.add("PRelu", x, g.between(-0.5, 1.5, g.pick(1, x.shape[1]), *[1] * (x.rank - 2)))
        case "clip":
            return g.add("Clip", x, g.pick(None, g.constant(0), g.constant(-0.5)), g.pick(None, g.constant(1.2)))
        case "silu":
            return g.add("Mul", x, g.add("Sigmoid", g.scalar("Mul", x, 1.702) if g.flip(0.2) else x))
        case "gelu" | "tanh gelu" if g.opset >= 20:
            return g.add("Gelu", x, approximate=g.pick("none", "tanh"))
        case "gelu":
            share = g.scalar("Add", g.add("Erf", g.scalar("Div", x, math.sqrt(2))), 1)
            return g.scalar("Mul", g.add("Mul", x, share), 0.5)
        case "tanh gelu":
            inner = g.add("Add", x, g.scalar("Mul", g.scalar("Pow", x, 3), 0.044715))
            share = g.scalar("Add", g.add("Tanh", g.scalar("Mul", inner, math.sqrt(2 / math.pi))), 1)
            return g.add("Mul", g.scalar("Mul", x, 0.5), share)
        case "hard":
            return g.add("Mul", x, g.add("HardSigmoid", x, alpha=g.pick(1 / 6, 0.2)))
    # Where the rectifier gives 0, the result hangs on the small constant.
    positive = g.scalar("Add", g.add("Relu", x), g.pick(1e-8, 1e-4, 0.5))
    match g.pick("Sqrt", "Log", "Reciprocal", "Pow", "Exp"):
        case "Pow":
            return g.scalar("Pow", positive, g.pick(0.5, 1 / 3, 2, 3, -1))
        case "Exp":
            return g.add("Exp", g.add("Neg", positive))
        case operator:
            return g.add(operator, positive)


def softmax(g: Graph, x: Value) -> Value:
    if g.flip(0.1):
        x = g.scalar("Mul", x, 30)
    return g.add(g.pick("Softmax", "Softmax", "LogSoftmax"), x, axis=g.axis(x))


def arithmetic(g: Graph, x: Value) -> Value:
    """With a constant on either side, broadcast in any way."""
    by_channel = [size if axis == 1 else 1 for axis, size in enumerate(x.shape)]
    shape = g.pick([], [1], by_channel, by_channel[1:], x.shape[-1:], x.shape, [g.pick(1, size) for size in x.shape])
    operator = g.pick("Add", "Add", "Sub", "Mul", "Mul", "Div", "Max", "Min")
    uniform = g.pick(1, -1, 2, 0.5, 1e-8, 60, 60, *([] if operator == "Div" else [0]))
    constant = g.constant(np.full(shape, uniform)) if g.flip(0.25) else g.between(0.3, 1.7, *shape)
    return g.add(operator, *g.chance.sample([x, constant], 2))


def join(g: Graph, x: Value) -> Value:
    """With any earlier tensor that broadcasts."""
    pairs = [(y, zip(x.shape[::-1], y.shape[::-1], strict=False)) for y in g.earlier]
    other = g.pick(*[y for y, sizes in pairs if all(a == b or 1 in (a, b) for a, b in sizes)])
    operands = g.chance.sample([x, other], 2)
    match g.pick("Add", "Add", "Add", "Sub", "Mul", "Mul", "Div", "Max", "Min", "Sum", "Mean", "Where"):
        case "Sub" if other == x:
            return g.add("Add", x, x)
        case "Div":
            return g.add("Div", operands[0], g.scalar("Add", g.add("Abs", operands[1]), 0.5))
        case "Where":
            mask = g.scalar(g.pick("Less", "Greater", "GreaterOrEqual"), operands[0], 0.123)
            if g.flip(0.3):
                return g.add("Mul", g.add("Cast", mask, to=TensorProto.FLOAT), operands[1])
            return g.add("Where", mask, *g.chance.sample([*operands, g.constant(g.pick(0, -3))], 2))
        case operator:
            return g.add(operator, *operands)


def reduction(g: Graph, x: Value) -> Value:
    if g.flip(0.1):
        return g.add("CumSum", x, g.integers(g.axis(x)), reverse=g.pick(0, 1), exclusive=g.pick(0, 1))
    if g.flip(0.1):
        axis = g.axis(x)
        return g.several(2, "TopK", x, g.integers([g.chance.randint(1, x.shape[axis])]), axis=axis)[0]
    if g.flip(0.1):
        x = g.scalar("Mul", x, 100)
    operator = "Reduce" + g.pick("Mean", "Mean", "Mean", "Sum", "Max", "Min", "L1", "L2", "SumSquare", "LogSumExp")
    axes = list({axis % x.rank: axis for axis in (g.axis(x), g.axis(x))}.values())
    return g.over_axes(operator, x, axes[: g.pick(1, 2)], keepdims=g.pick(0, 1, 1))


def masked_assignment(g: Graph, x: Value) -> Value:
    """`y[mask] = f(x[mask])`, where the mask may select nothing or everything."""
    require(math.prod(x.shape) < 500)
    mask = g.scalar("Less", x, g.pick(0.123, 0.123, -1e3, 1e3))
    open_size = Value("", (1,), TensorProto.INT64)
    places = g.like(open_size, "Transpose", g.like(open_size, "NonZero", mask), perm=[1, 0])
    chosen, limits = (g.like(x, "GatherND", y, places) for y in (x, g.between(0.5, 1, *x.shape)))
    values = g.like(x, "Sub", g.constant(1), g.like(x, "Div", chosen, limits))
    if g.flip():
        count = g.like(open_size, "Gather", g.like(open_size, "Shape", places), g.integers([0]))
        values = g.like(x, "Slice", g.like(x, "Reshape", values, g.integers([-1])), g.integers([0]), count)
    return g.like(x, "ScatterND", g.pick(x, g.constant(np.full(x.shape, 0.5))), places, values)


def quantised(g: Graph, x: Value) -> Value:
    """One operator of onnxruntime's quantiser, between a quantisation and a dequantisation."""
    require(g.opset >= 13 and x.rank > 1)
    element, lowest = g.pick((np.uint8, 0), (np.int8, -128))

    def levels() -> list[Value]:
        return [g.between(0.02, 0.05), g.constant(lowest + g.chance.randint(90, 160), element)]

    def quantise(y: Value) -> list[Value]:
        parameters = levels()
        return [g.add("QuantizeLinear", y, *parameters), *parameters]

    def weights(count: int, *shape: int) -> list[Value]:
        # Larger weights would saturate onnxruntime's sums on some processors.
        scale = g.between(0.005, 0.01, *g.pick([], [count]))
        stored = g.constant(g.numbers.integers(-60, 60, shape), np.int8)
        return [stored, scale, g.constant(np.zeros(scale.shape), np.int8)]

    first, result, domain = quantise(x), levels(), {"domain": "com.microsoft"}
    y, count = first[0], g.pick(5, 8)
    bias = g.constant(g.numbers.integers(-999, 999, count), np.int32)
    match g.pick("", "Conv", "Conv", "MatMul", "Gemm", "Add", "Mul", "Sigmoid", "LeakyRelu", "Concat", "Pool", "Where"):
        case "":
            result = first[1:]
        case "Conv":
            require(x.rank == 4)
            attributes = window(g, 2, dilated=False)
            filters = weights(count, count, x.shape[1], *attributes["kernel_shape"])
            y = windowed(g, "QLinearConv", *first, *filters, *result, g.pick(bias, None), **attributes)
        case "MatMul":
            y = g.add("QLinearMatMul", *first, *weights(count, x.shape[-1], count), *result)
        case "Gemm":
            y, flipped = g.add("Flatten", y, axis=-1), g.pick(0, 1)
            matrix = weights(count, *((count, y.shape[1]) if flipped else (y.shape[1], count)))
            inputs = [y, *first[1:], *matrix, bias, *result]
            y = y._replace(shape=(y.shape[0], count))
            y = g.like(y, "QGemm", *inputs, transB=flipped, alpha=g.pick(1.0, 0.5), **domain)
        case "Add" | "Mul" as name:
            other = g.between(-2, 2, *g.pick(x.shape, x.shape[-1:]))
            y = g.like(y, f"QLinear{name}", *first, *quantise(other), *result, **domain)
        case "Sigmoid" | "LeakyRelu" as name:
            y = g.like(y, f"QLinear{name}", *first, *result, **domain)
        case "Concat":
            y = y._replace(shape=(x.shape[0], 2 * x.shape[1], *x.shape[2:]))
            y = g.like(y, "QLinearConcat", *result, *first, *quantise(g.add("Neg", x)), axis=1, **domain)
        case "Where":
            mask = g.constant(g.numbers.random(x.shape) < 0.5, np.bool_)
            y = g.like(y, "QLinearWhere", mask, *first, *quantise(g.add("Neg", x)), *result, **domain)
        case "Pool" if x.rank != 4:
            result = [g.constant(1 / 256), g.constant(lowest, element)]
            y = g.like(y, "QLinearSoftmax", *first, *result, axis=g.axis(x), opset=g.opset, **domain)
        case "Pool" if g.flip():
            y = g.like(y._replace(shape=(*x.shape[:2], 1, 1)), "QLinearGlobalAveragePool", *first, *result, **domain)
        case "Pool":
            attributes = window(g, 2, dilated=False)
            y = y._replace(shape=windowed(g, "AveragePool", x, **attributes).shape)
            y = g.like(y, "QLinearAveragePool", *first, *result, **attributes, **domain)
    return g.add("DequantizeLinear", y, *result)
