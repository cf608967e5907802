"""Quantises exports of models_torch.py in onnxruntime's operator format (QLinearConv, QLinearAdd and their kin).

Without arguments it takes the miniatures. With `--full` it takes the real architectures, and writes to the folder
`quantised` of the model cache.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from model_cases import CACHE, FIXTURES, synthetic_images, write_case
from onnxruntime import quantization
from onnxruntime.quantization import QuantType


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, shape: tuple[int, int, int]) -> None:
        self.images: Iterator[np.ndarray] = iter(synthetic_images(8, shape, seed=2))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"image": image[None]} for image in self.images), None)


def quantise(original: Path, target: Path, activations: QuantType, per_channel: bool) -> None:
    shape = tuple(json.loads(original.with_suffix(".json").read_text())["shape"])
    quantization.quant_pre_process(original, target, skip_symbolic_shape=True)
    quantization.quantize_static(
        target,
        target,
        Calibration(shape),
        quant_format=quantization.QuantFormat.QOperator,
        activation_type=activations,
        per_channel=per_channel,
        # With all 8 bits, onnxruntime's own sums saturate on some processors.
        reduce_range=True,
    )
    write_case(target, shape)


def main() -> None:
    if "--full" in sys.argv:
        source, folder, names = CACHE, CACHE / "quantised", ["resnet18", "efficientnet-b0", "xrv-densenet121"]
    else:
        source, folder, names = FIXTURES, FIXTURES, ["efficientnet", "densenet", "vit"]
    folder.mkdir(exist_ok=True)
    settings = [(QuantType.QUInt8, True), (QuantType.QInt8, False), (QuantType.QUInt8, False)]
    for name, setting in zip(names, settings, strict=True):
        quantise(source / f"{name}.onnx", folder / f"{name}-qlinear.onnx", *setting)


if __name__ == "__main__":
    main()
