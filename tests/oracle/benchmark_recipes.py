"""Prints, as JSON, degenerate runs and what scikit-learn makes of them with 0 for undefined."""

import itertools
import json
import warnings

import numpy as np
from sklearn import metrics

TRUTHS = {"mixed": [1, 1, 1, 0, 0, 0], "all positive": [1] * 6, "all negative": [0] * 6}
SCORES = {
    "ordinary": [0.9, 0.8, 0.3, 0.7, 0.2, 0.1],
    "always called": [0.9, 0.6, 0.7, 0.8, 0.6, 0.55],
    "never called": [0.4, 0.1, 0.3, 0.2, 0.1, 0.45],
    "constant": [0.25] * 6,
}


def recipe(truth: list[int], scores: list[float]) -> dict[str, float | None]:
    calls = np.array(scores) > 0.5
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    return {
        "accuracy": metrics.accuracy_score(truth, calls),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, calls),
        "binary_macro_f1": metrics.f1_score(truth, calls, average="macro"),
        "f1": metrics.f1_score(truth, calls, zero_division=0),
        "ppv": metrics.precision_score(truth, calls, zero_division=0),
        "sensitivity": metrics.recall_score(truth, calls, zero_division=0),
        "specificity": metrics.recall_score(truth, calls, pos_label=0, zero_division=0),
        "mcc": metrics.matthews_corrcoef(truth, calls),
        "average_precision": metrics.average_precision_score(truth, scores),
        # These two have no 0 to fall back on, and are left out of a mean.
        "auroc": metrics.roc_auc_score(truth, scores) if len(set(truth)) == 2 else None,
        "pr_auc_trapezoid": metrics.auc(recall, precision) if any(truth) else None,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pairs = itertools.product(TRUTHS.values(), SCORES.values())
    print(json.dumps([{"truth": truth, "scores": scores, "values": recipe(truth, scores)} for truth, scores in pairs]))
