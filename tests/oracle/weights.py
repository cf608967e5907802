"""Prints, as JSON, what scikit-learn, statsmodels and NumPy make of weighted cases.

usage: weights.py TABLE, with the columns label, score, old, weight, stratum and site
"""

import json
import sys

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import logit
from sklearn import metrics


def estimates(cases: pd.DataFrame, column: str = "score") -> dict[str, float]:
    y, p, w = (cases[name].to_numpy() for name in ["label", column, "weight"])
    call, by = p >= 0.5, {"sample_weight": w}
    tn, fp, fn, tp = metrics.confusion_matrix(y, call, **by).ravel()
    precision, recall, _ = metrics.precision_recall_curve(y, p, **by)
    # scikit-learn standardises a partial area as McClish does.
    partial = 0.005 + (2 * metrics.roc_auc_score(y, p, max_fpr=0.1, **by) - 1) * (0.1 - 0.005)
    binomial = {"family": sm.families.Binomial(), "freq_weights": w}
    return {
        "tp_population": tp,
        "fp_population": fp,
        "tn_population": tn,
        "fn_population": fn,
        "prevalence": np.average(y, weights=w),
        "sensitivity": metrics.recall_score(y, call, **by),
        "specificity": metrics.recall_score(y, call, pos_label=0, **by),
        "ppv": metrics.precision_score(y, call, **by),
        "npv": metrics.precision_score(y, call, pos_label=0, **by),
        "accuracy": metrics.accuracy_score(y, call, **by),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, call, **by),
        "f1": metrics.f1_score(y, call, **by),
        "mcc": metrics.matthews_corrcoef(y, call, **by),
        "flagged_share": np.average(call, weights=w),
        "auroc": metrics.roc_auc_score(y, p, **by),
        "partial_auroc": partial,
        "average_precision": metrics.average_precision_score(y, p, **by),
        "pr_auc_trapezoid": metrics.auc(recall, precision),
        "brier": metrics.brier_score_loss(y, p, **by),
        "calibration_slope": sm.GLM(y, sm.add_constant(logit(p)), **binomial).fit(tol=1e-13).params[1],
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), offset=logit(p), **binomial).fit(tol=1e-13).params[0],
    }


def posterior(cases: pd.DataFrame, numerator: list[int], others: list[int]) -> list[float]:
    """Draws the strata's shares, and the cells within each, from Dirichlet distributions. Cells are tn, fp, fn, tp."""
    random, draws = np.random.default_rng(1), 200_000
    cases = cases.assign(cell=2 * cases["label"] + (cases["score"] >= 0.5))
    counts = pd.crosstab(cases["stratum"], cases["cell"]).reindex(columns=range(4), fill_value=0).astype(float)
    for cell in numerator + others:
        alike = cases[cases["cell"] % 2 == cell % 2]
        counts.loc[alike.loc[alike["weight"].idxmax(), "stratum"], cell] += 0.5
    cells = np.zeros((draws, 4))
    for stratum, size in cases.groupby("stratum")["weight"].sum().items():
        own = random.gamma(counts.loc[stratum].to_numpy(), size=(draws, 4))
        cells += random.gamma(size, size=(draws, 1)) * own / own.sum(axis=1, keepdims=True)
    share = cells[:, numerator].sum(axis=1) / cells[:, numerator + others].sum(axis=1)
    return list(np.quantile(share, [0.025, 0.975]))


def auroc_error(cases: pd.DataFrame) -> float:
    """By the jackknife within strata."""
    variance = 0.0
    for _, stratum in cases.groupby("stratum"):
        size, values = len(stratum), []
        for left_out in stratum.index:
            weights = cases["weight"] * np.where(cases.index.isin(stratum.index), size / (size - 1), 1)
            weights[left_out] = 0
            values.append(metrics.roc_auc_score(cases["label"], cases["score"], sample_weight=weights))
        variance += (size - 1) * np.var(values)
    return variance**0.5


def main() -> None:
    cases = pd.read_csv(sys.argv[1], float_precision="round_trip")
    low = cases[cases["score"] < 0.2]
    answers = {
        "all": estimates(cases),
        "old": estimates(cases, "old"),
        "sites": {site: estimates(own) for site, own in cases.groupby("site")},
        "intervals": {
            "sensitivity": posterior(cases, [3], [2]),
            "specificity": posterior(cases, [0], [1]),
            "ppv": posterior(cases, [3], [1]),
            "npv": posterior(cases, [0], [2]),
        },
        "auroc_error": auroc_error(cases),
        "ruled_out": [
            len(low),
            low["weight"].sum() / cases["weight"].sum(),
            np.average(low["label"], weights=low["weight"]),
        ],
    }
    print(json.dumps(answers))


if __name__ == "__main__":
    main()
