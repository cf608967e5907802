"""MODEL FOLDER: prints each image's probabilities, from Pillow or pydicom, and onnxruntime on all cores."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import PIL
import pydicom
from PIL import Image


def opened(path: Path) -> Image.Image:
    if path.suffix != ".dcm":
        return Image.open(path)
    film = pydicom.dcmread(path)
    levels = np.arange(2**film.BitsStored) / (2**film.BitsStored - 1) * 255
    return Image.fromarray((levels + 0.5).astype(np.uint8)[film.pixel_array])


def main(model: str, folder: str) -> None:
    session = onnxruntime.InferenceSession(model)
    image_input = session.get_inputs()[0]
    height, width = image_input.shape[2:]
    scores = {}
    for path in sorted(Path(folder).iterdir()):
        grey = opened(path).convert("L").resize((width, height), Image.BILINEAR)
        tensor = np.asarray(grey, dtype=np.float32)[None, None] / 255
        logits = session.run(None, {image_input.name: tensor})[0][0].astype(np.float64)
        scores[path.name] = (1 / (1 + np.exp(-logits))).tolist()
    versions = {"Pillow": PIL.__version__, "pydicom": pydicom.__version__, "onnxruntime": onnxruntime.__version__}
    json.dump({"scores": scores, "versions": versions}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
