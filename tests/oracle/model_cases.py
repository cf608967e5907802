"""Writes a model's test case: an input, and the outputs that onnxruntime gives for it.

A case is `NAME.onnx`, `NAME.input` (little-endian float32) and `NAME.json` in one folder.
"""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "models"
CACHE = Path(os.environ.get("CXR_EVAL_MODELS", Path.home() / ".cache" / "cxr-eval" / "models"))
ELEMENTS = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
    "tensor(uint8)": np.uint8,
}


def synthetic_images(count: int, shape: tuple[int, ...], seed: int) -> np.ndarray:
    """Slow waves plus noise, of about unit size: neighbours correlate, as they do in a radiograph."""
    random = np.random.default_rng(seed)
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, size) for size in shape], indexing="ij"), axis=-1)
    waves = [np.sin(grid @ random.normal(0, 8, (len(shape), 6)) + random.normal(0, 3, 6)) for _ in range(count)]
    return (np.sum(waves, axis=-1) / 2 + random.normal(0, 0.3, (count, *shape))).astype(np.float32)


def unoptimised_session(model: str | bytes) -> onnxruntime.InferenceSession:
    """Unoptimised, onnxruntime computes each operator as the ONNX standard defines it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options)


def write_case(model: Path, shape: tuple[int, int, int], reference: bytes | None = None) -> None:
    """Runs `model`, or a `reference` that it should equal, on one synthetic image of `shape`."""
    session = unoptimised_session(reference or str(model))
    stated = session.get_inputs()[0]
    image = synthetic_images(1, shape, seed=1)
    if stated.type == "tensor(uint8)":
        image = np.clip(image * 60 + 128, 0, 255).round()
    batch = stated.shape[0] if len(stated.shape) == 4 and isinstance(stated.shape[0], int) else 1
    tensor = np.repeat(image, batch, axis=0) if len(stated.shape) == 4 else image[0]
    results = session.run(None, {stated.name: tensor.astype(ELEMENTS[stated.type])})
    outputs = [
        {"name": output.name, "values": values.reshape(batch, -1)[0].astype(float).tolist()}
        for output, values in zip(session.get_outputs(), results, strict=True)
    ]
    image.astype("<f4").tofile(model.with_suffix(".input"))
    model.with_suffix(".json").write_text(json.dumps({"shape": shape, "outputs": outputs}) + "\n")
    print(f"wrote {model.name}", flush=True)
