"""python models_random.py FOLDER FIRST COUNT: writes a random graph for each seed, with onnxruntime's outputs.

A graph is a few steps of the kinds that image classifiers use, in any order, with branches and up to two outputs.
"""

import json
import sys
from pathlib import Path

import model_layers as layers
import model_moves as moves
import numpy as np
import onnx
import onnxruntime
from model_cases import unoptimised_session
from model_graph import Graph, Unsuitable, Value, require

STEPS = {
    layers.convolution: 8,
    layers.pointwise: 6,
    layers.transposed_convolution: 1,
    layers.pool: 4,
    layers.linear: 5,
    layers.attention: 4,
    layers.gate: 1,
    layers.normalisation: 6,
    layers.spelled_normalisation: 2,
    layers.activation: 7,
    layers.softmax: 2,
    layers.arithmetic: 6,
    layers.join: 5,
    layers.reduction: 3,
    layers.masked_assignment: 1,
    layers.quantised: 3,
    moves.slicing: 6,
    moves.gathering: 2,
    moves.splitting: 2,
    moves.concatenation: 3,
    moves.padding: 3,
    moves.transposition: 4,
    moves.reshaping: 6,
    moves.shuffling: 2,
    moves.repetition: 1,
    moves.resizing: 1,
    moves.nothing: 1,
}
ATTEMPTS = 100


def grow(g: Graph) -> list[Value]:
    """Adds the steps, and returns the outputs."""
    x, remaining = g.image, g.chance.randint(2, 9)
    # Faults lie where two kinds of step meet, which they do more often in a graph of few kinds.
    kinds = g.chance.choices(list(STEPS), list(STEPS.values()), k=g.pick(3, 5, 50))
    while remaining:
        step = g.pick(*kinds, g.pick(layers.activation, moves.slicing))
        nodes, earlier = len(g.nodes), len(g.earlier)
        try:
            result = step(g, g.pick(*g.earlier) if g.flip(0.1) else x)
            require(0 < result.rank <= 6)
        except Unsuitable:
            del g.nodes[nodes:], g.earlier[earlier:]
            continue
        x, remaining = result, remaining - 1
        g.earlier.append(x)
    return list(dict.fromkeys([x, g.pick(*g.earlier[1:])] if g.flip(0.3) else [x]))


def is_steady(noisy: onnx.ModelProto, image: np.ndarray, answers: list[np.ndarray]) -> bool:
    """Whether the answers follow the image, and do not hang on rounding as at a pole, a jump or a cancellation."""
    if not all(values.size and np.isfinite(values).all() for values in answers):
        return False
    session = unoptimised_session(noisy.SerializeToString())

    def changes(given: np.ndarray) -> list[float]:
        pairs = zip(answers, session.run(None, {"image": given}), strict=True)
        return [np.abs(moved - values).max() / max(np.abs(values).max(), 1e-20) for values, moved in pairs]

    follows = all(change > 1e-2 for change in changes(0.3 - image))
    return follows and all(change <= 1e-4 for _ in range(10) for change in changes(image))


def write(folder: Path, seed: int) -> None:
    for attempt in range(ATTEMPTS):
        g = Graph(seed * ATTEMPTS + attempt)
        outputs = grow(g)
        model, image = g.model(outputs).SerializeToString(), g.numbers.normal(size=g.image.shape).astype("<f4")
        try:
            answers = unoptimised_session(model).run(None, {"image": image})
        except Exception:  # onnxruntime lacks a few combinations, and its errors have no common class.
            continue
        if is_steady(g.model(outputs, noisy=True), image, answers):
            pairs = zip(outputs, answers, strict=True)
            recorded = [{"name": output.name, "values": values.ravel().tolist()} for output, values in pairs]
            (folder / f"{seed}.onnx").write_bytes(model)
            (folder / f"{seed}.json").write_text(json.dumps({"shape": image.shape[1:], "outputs": recorded}))
            image.tofile(folder / f"{seed}.input")
            return
    raise RuntimeError(f"no graph of seed {seed} runs")


if __name__ == "__main__":
    onnxruntime.set_default_logger_severity(4)
    first, count = int(sys.argv[2]), int(sys.argv[3])
    for number in range(first, first + count):
        write(Path(sys.argv[1]), number)
