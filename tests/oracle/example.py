"""Prints the example model's counts and AUROC on the example images in the given folder, as JSON."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
from PIL import Image
from sklearn.metrics import confusion_matrix, roc_auc_score


def log_odds(model: onnxruntime.InferenceSession, path: Path) -> float:
    height, width = model.get_inputs()[0].shape[2:]
    pixels = np.asarray(Image.open(path).resize((width, height), Image.Resampling.BILINEAR), dtype=np.float32)
    normal, opacity = model.run(None, {"image": pixels[None, None] / 255})[0][0]
    return float(opacity - normal)


def main(folder: Path) -> None:
    model = onnxruntime.InferenceSession(folder / "model.onnx")
    labels = pd.read_csv(folder / "labels.csv")
    truth = labels["label"] == "opacity"
    scores = np.array([log_odds(model, folder / "images" / name) for name in labels["image"]])
    tn, fp, fn, tp = confusion_matrix(truth, scores > 0).ravel().tolist()
    print(json.dumps({"tn": tn, "fp": fp, "fn": fn, "tp": tp, "auroc": roc_auc_score(truth, scores)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
