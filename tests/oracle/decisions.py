"""Prints, as JSON, what SciPy, statsmodels and scikit-learn decide on a truth table and one model's scores.

usage: decisions.py TRUTH PREDICTIONS
"""

import json
import sys

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics


def order(n: int, target: float, confidence: float) -> int:
    return max(k for k in range(n + 1) if stats.binom.cdf(k - 1, n, 1 - target) <= 1 - confidence)


def lowest_kept(scores: np.ndarray, target: float, confidence: float = 0.95) -> float:
    return np.sort(scores)[order(len(scores), target, confidence) - 1]


def main() -> None:
    truth, scores = (pd.read_csv(path, index_col=0, float_precision="round_trip") for path in sys.argv[1:3])
    y, p = truth["Edema"].to_numpy(), scores["Edema"].to_numpy()
    rule_out, highest_cleared = lowest_kept(p[y == 1], 0.9), -lowest_kept(-p[y == 0], 0.95)
    zone = (p >= rule_out).astype(int) + (p > highest_cleared)
    either = truth[["Edema", "Mass"]].max(axis=1).to_numpy()
    margins = np.maximum(logit(p) - logit(0.3), logit(scores["Mass"].to_numpy()))
    margin = lowest_kept(margins[either == 1], 0.9)
    binomial = sm.families.Binomial()
    line = sm.GLM(y, sm.add_constant(logit(p)), binomial).fit(tol=1e-13).params
    answers = {
        "rule_out": rule_out,
        "at_80": lowest_kept(p[y == 1], 0.9, 0.8),
        "highest_cleared": highest_cleared,
        "sensitivity": metrics.recall_score(y, p >= rule_out),
        "flagged": np.mean(p >= rule_out),
        "zones": [[int(np.sum(zone == at)), np.mean(y[zone == at] != (at == 2))] for at in range(3)],
        "any_auroc": metrics.roc_auc_score(either, margins),
        "any_sensitivity": metrics.recall_score(either, margins >= 0),
        "margin": margin,
        "moved": [expit(logit(0.3) + margin), expit(margin)],
        "any_flagged": np.mean(margins >= margin),
        "line": list(line),
        "level": sm.GLM(y, np.ones(len(y)), binomial, offset=logit(p)).fit(tol=1e-13).params[0],
        "brier": np.mean((y - p) ** 2),
        "brier_refitted": np.mean((y - expit(line[0] + line[1] * logit(p))) ** 2),
    }
    print(json.dumps(answers))


if __name__ == "__main__":
    main()
