"""Bootstraps AP and AUROC of the CheXNet file by patient, as a statistician would in Python.

Usage: peers.py loop|numpy CHEXNET_FOLDER CACHE_FOLDER SEED. Prints JSON. The resamples are the product's own, so
that the intervals can be compared; drawing them is not timed. `peers.py large TRUTH PREDICTIONS` runs the loop on the
long-tailed cohort, with resamples of NumPy's own.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn.metrics import average_precision_score, roc_auc_score

RESAMPLES = 1000
# The loop takes minutes, and each turn of it the same time: this many are timed, and scaled up.
TIMED_IN_LOOP = 20
TIMED_IN_LARGE = 2


def read(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    predictions = pd.read_csv(folder / "preds.csv", float_precision="round_trip")
    table = pd.read_csv(folder / "truth.csv", dtype=str).merge(predictions, on="Image Index")
    columns = predictions.columns[1:]
    truth = table["Finding Labels"].str.get_dummies("|")[columns.str.removeprefix("prob_")]
    _, patient = np.unique(table["Patient ID"].to_numpy(str), return_inverse=True)
    return truth.to_numpy().T, table[columns].to_numpy().T, patient


def patient_weights(patients: int, seed: int, cache: Path) -> np.ndarray:
    """A row of ones for the estimate, then a row for each resample."""
    path = cache / f"weights-{patients}-{seed}.npy"
    if not path.exists():
        sys.path.append(str(Path(__file__).resolve().parents[3] / "tests" / "oracle"))
        from stats_intervals import resample_weights

        np.save(path, np.array([np.ones(patients), *resample_weights(patients, RESAMPLES, seed)], np.uint8))
    return np.load(path)


def loop(truth: np.ndarray, score: np.ndarray, patient: np.ndarray, weights: np.ndarray) -> np.ndarray:
    found = []
    for weight in weights:
        rows = np.repeat(np.arange(len(patient)), weight[patient])
        classes = [(y[rows], s[rows]) for y, s in zip(truth, score, strict=True)]
        found.append(np.mean([[average_precision_score(*pair), roc_auc_score(*pair)] for pair in classes], axis=0))
    return np.array(found)


def running_sum(weights: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(weights) + 1, weights.shape[1]), np.int32)
    for row, weight in enumerate(weights):  # Several times faster than cumsum down the rows.
        np.add(sums[row], weight, out=sums[row + 1])
    return sums


def sort_once(truth: np.ndarray, score: np.ndarray, patient: np.ndarray, weights: np.ndarray) -> np.ndarray:
    found, by_patient = [], np.ascontiguousarray(weights.T)
    for y, s in zip(truth, -score, strict=True):
        order = np.argsort(s)
        negative, positive = order[y[order] == 0], order[y[order] == 1]
        negatives, positives = running_sum(by_patient[patient[negative]]), running_sum(by_patient[patient[positive]])
        thresholds = np.unique(s[positive])
        tp = positives[np.searchsorted(s[positive], thresholds, "right")]
        above, fp = (negatives[np.searchsorted(s[negative], thresholds, side)] for side in ("left", "right"))
        gained = np.diff(tp, axis=0, prepend=0)
        precisions = (gained * tp / np.maximum(tp + fp, 1)).sum(axis=0)
        misordered = (gained * (above + fp) / 2).sum(axis=0)
        found.append([precisions / tp[-1], 1 - misordered / tp[-1] / negatives[-1]])
    return np.mean(found, axis=0).T


def read_large(truth: str, predictions: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    labels, scores = (pd.read_csv(path, index_col=0, float_precision="round_trip") for path in (truth, predictions))
    return labels.to_numpy().T, scores.loc[labels.index, labels.columns].to_numpy().T, np.arange(len(labels))


def main() -> None:
    peer, *values = sys.argv[1:]
    start = time.perf_counter()
    truth, score, patient = read_large(*values) if peer == "large" else read(Path(values[0]))
    reading, patients = time.perf_counter() - start, patient.max() + 1
    if peer == "large":
        drawn = np.random.default_rng(1).integers(patients, size=(TIMED_IN_LARGE, patients))
        timed = np.array([np.ones(patients, int), *(np.bincount(own, minlength=patients) for own in drawn)])
    else:
        weights = patient_weights(patients, int(values[2]), Path(values[1]))
        timed = weights[: TIMED_IN_LOOP + 1] if peer == "loop" else weights
    start = time.perf_counter()
    means = (sort_once if peer == "numpy" else loop)(truth, score, patient, timed)
    seconds = reading + (time.perf_counter() - start) * (RESAMPLES + 1) / len(timed)
    result = {"means": means.tolist(), "ends": np.quantile(means[1:], [0.025, 0.975], axis=0).tolist()}
    versions = {"scikit-learn": sklearn.__version__, "NumPy": np.__version__}
    print(json.dumps({"ms": 1000 * seconds, "result": result | {"versions": versions}}))


if __name__ == "__main__":
    main()
