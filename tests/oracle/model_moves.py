"""Random steps that only move, repeat or drop the values of `x`."""

import math

from model_graph import Graph, Value, require
from onnx import TensorProto

END = 2**63 - 1


def slicing(g: Graph, x: Value) -> Value:
    axes, bounds = list({axis % x.rank: axis for axis in (g.axis(x), g.axis(x))}.values())[: g.pick(1, 2)], []
    for axis in axes:
        size, step = x.shape[axis], g.pick(1, 1, 1, 2, 2, 3, -1, -2)
        first, last = g.pick(0, 0, 1, g.chance.randrange(-size, size)), g.pick(END, END, -1, g.chance.randint(1, size))
        bounds.append((first, last, step) if step > 0 else (g.pick(-1, size // 2), g.pick(-END, 0), step))
    starts, ends, steps = map(g.integers, zip(*bounds, strict=True))
    return g.add("Slice", x, starts, ends, g.integers(axes), steps)


def gathering(g: Graph, x: Value) -> Value:
    axis = g.axis(x)
    indices = g.numbers.integers(-x.shape[axis], x.shape[axis], g.pick((), (), (1,), (3,), (2, 2)))
    return g.add("Gather", x, g.integers(indices), axis=axis)


def splitting(g: Graph, x: Value) -> Value:
    axis = g.axis(x)
    require(x.shape[axis] > 1)
    first = g.pick(x.shape[axis] // 2, g.chance.randrange(1, x.shape[axis]))
    sizes = [first, x.shape[axis] - first]
    if g.opset < 13:
        parts = g.several(2, "Split", x, axis=axis, split=sizes)
    else:
        parts = g.several(2, "Split", x, g.integers(sizes), axis=axis)
    g.earlier += parts
    return g.add("Concat", *parts[::-1], axis=axis) if g.flip(0.3) else g.pick(*parts)


def concatenation(g: Graph, x: Value) -> Value:
    axis = g.pick(1, g.axis(x)) % x.rank
    rest = x.shape[:axis] + x.shape[axis + 1 :]
    others = [y for y in g.earlier if y.rank == x.rank and y.shape[:axis] + y.shape[axis + 1 :] == rest]
    token = g.between(-1, 1, *x.shape[:axis], 1, *x.shape[axis + 1 :])
    parts = [x, *g.chance.choices([*others, *others, token], k=g.pick(1, 1, 2))]
    return g.add("Concat", *g.chance.sample(parts, len(parts)), axis=axis)


def padding(g: Graph, x: Value) -> Value:
    mode, value = g.pick("constant", "constant", "reflect", "edge"), g.pick(None, g.constant(0), g.constant(0.7))
    axes = list(range(2, x.rank)) if x.rank > 2 and g.flip(0.7) else [g.axis(x) % x.rank]
    most = {axis: min(2, x.shape[axis] - 1) if mode == "reflect" else 2 for axis in axes}
    if g.opset >= 18 and g.flip(0.3):
        pads = [g.chance.randint(0, most[axis]) for axis in axes * 2]
        return g.add("Pad", x, g.integers(pads), value, g.integers(axes), mode=mode)
    pads = [g.chance.randint(0, most.get(axis, 0)) for axis in [*range(x.rank)] * 2]
    return g.add("Pad", x, g.integers(pads), value, mode=mode)


def transposition(g: Graph, x: Value) -> Value:
    require(x.rank > 1)
    first = g.pick(0, 1, 1, 1, 1)
    return g.add("Transpose", x, perm=[*range(first), *g.chance.sample(range(first, x.rank), x.rank - first)])


def reshaping(g: Graph, x: Value) -> Value:
    axis, shape = g.axis(x) % x.rank, x.shape
    match g.pick("tokens", "tokens", "merge", "part", "part", "flatten", "squeeze", "unsqueeze", "computed", "any"):
        case "tokens":
            return g.add("Transpose", g.reshape(x, 0, shape[1], -1), perm=[0, 2, 1])
        case "merge":
            return g.reshape(x, *shape[: axis - 1], -1, *shape[axis + 1 :])
        case "part":
            return g.reshape(x, *shape[:axis], g.pick(*divisors(shape[axis])), -1, *shape[axis + 1 :])
        case "flatten":
            return g.add("Flatten", x, axis=g.pick(1, axis))
        case "squeeze":
            require(shape[axis] == 1)
            return g.over_axes("Squeeze", x, [axis])
        case "unsqueeze":
            return g.over_axes("Unsqueeze", x, [g.pick(axis, -1)])
        case "computed":
            leading = g.add("Gather", g.add("Shape", x), g.integers(range(axis)))
            result = Value("", (*shape[:axis], math.prod(shape[axis:])))
            return g.like(result, "Reshape", x, g.add("Concat", leading, g.integers([-1]), axis=0))
    channels = g.pick(*divisors(math.prod(shape)))
    return g.reshape(x, 1, channels, g.pick(*divisors(math.prod(shape) // channels)), -1)


def divisors(number: int) -> list[int]:
    return [divisor for divisor in range(1, 33) if number % divisor == 0]


def shuffling(g: Graph, x: Value) -> Value:
    require(x.rank == 4)
    batch, channels, height, width = x.shape
    match g.pick("channels", "windows", "SpaceToDepth", "DepthToSpace"):
        case "channels":
            groups = g.reshape(x, batch, g.pick(*divisors(channels)), -1, height, width)
            return g.reshape(g.add("Transpose", groups, perm=[0, 2, 1, 3, 4]), *x.shape)
        case "windows":
            require(height % 2 == width % 2 == 0)
            tiles = g.reshape(x, batch, channels, height // 2, 2, width // 2, 2)
            return g.reshape(g.add("Transpose", tiles, perm=[0, 2, 4, 3, 5, 1]), -1, 4, channels)
        case "SpaceToDepth":
            require(height % 2 == width % 2 == 0)
            return g.add("SpaceToDepth", x, blocksize=2)
    require(channels % 4 == 0)
    return g.add("DepthToSpace", x, blocksize=2, mode=g.pick("DCR", "CRD"))


def repetition(g: Graph, x: Value) -> Value:
    if g.flip():
        return g.add("Expand", x, g.integers([g.pick(1, 3) if size == 1 else g.pick(1, size) for size in x.shape]))
    return g.add("Tile", x, g.integers([g.pick(1, 1, 2) for _ in x.shape]))


def resizing(g: Graph, x: Value) -> Value:
    require(x.rank == 4 and g.opset >= 13)
    if g.flip():
        target = [g.constant([1, 1, *[g.pick(0.5, 1.5, 2, 2)] * 2])]
    else:
        target = [None, g.integers([*x.shape[:2], g.chance.randint(2, 12), g.chance.randint(2, 12)])]
    mode, grid = g.pick(
        ("nearest", "asymmetric"),
        ("linear", "half_pixel"),
        ("linear", "pytorch_half_pixel"),
        ("linear", "align_corners"),
        ("cubic", "half_pixel"),
    )
    return g.add("Resize", x, None, *target, mode=mode, coordinate_transformation_mode=grid, nearest_mode="floor")


def nothing(g: Graph, x: Value) -> Value:
    if g.flip(0.3):
        return g.add("Cast", g.add("Cast", x, to=TensorProto.DOUBLE), to=TensorProto.FLOAT)
    return g.add(g.pick("Identity", "Dropout"), x)
