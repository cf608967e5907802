"""Writes synthetic readings into a folder, and prints as JSON what statsmodels, scikit-learn and SciPy make of them.

usage: readers.py FOLDER

Every jackknife here really leaves each patient out.
"""

import json
import sys
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics
from statsmodels.stats import inter_rater
from statsmodels.stats.proportion import proportion_confint

CASES, READERS, ARMS = 60, 4, 3


def auroc(truth: np.ndarray, ratings: np.ndarray) -> float:
    ill, well = ratings[truth == 1], ratings[truth == 0]
    return (np.sign(ill[:, None] - well).mean() + 1) / 2


def jackknife(patients: np.ndarray, figures: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The covariance of some figures, which are a function of the cases that are kept."""
    without = np.array([figures(patients != own).ravel() for own in np.unique(patients)])
    return np.cov(without.T, bias=True) * (len(without) - 1)


def agreement(ratings: np.ndarray) -> dict[str, float]:
    first, second = ratings[0], ratings[1]
    table = pd.crosstab(first, second).to_numpy()
    calls = ratings >= 3
    lower, upper = proportion_confint((calls[0] == calls[1]).sum(), CASES, method="wilson")
    return {
        "cohen_kappa": metrics.cohen_kappa_score(first, second),
        "cohen_kappa_linear": metrics.cohen_kappa_score(first, second, weights="linear"),
        "cohen_kappa_quadratic": metrics.cohen_kappa_score(first, second, weights="quadratic"),
        "cohen_kappa_se": inter_rater.cohens_kappa(table).std_kappa,
        "cohen_kappa_quadratic_se": inter_rater.cohens_kappa(table, wt="quadratic").std_kappa,
        "fleiss_kappa": inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings.T)[0]),
        "positive_agreement": metrics.f1_score(calls[0], calls[1]),
        "negative_agreement": metrics.f1_score(~calls[0], ~calls[1]),
        "percent_lower": lower,
        "percent_upper": upper,
    }


def arms(truth: np.ndarray, patients: np.ndarray, ratings: np.ndarray) -> dict[str, float]:
    """Obuchowski and Rockette's test, as Hillis (2007) writes it."""
    values = np.array([[metrics.roc_auc_score(truth, own) for own in arm] for arm in ratings])
    covariance = jackknife(
        patients, lambda kept: np.array([[auroc(truth[kept], own[kept]) for own in arm] for arm in ratings])
    )
    arm, reader = np.divmod(np.arange(ARMS * READERS), READERS)
    same_arm, same_reader = arm[:, None] == arm, reader[:, None] == reader
    cov1, cov2, cov3 = (
        covariance[own].mean() for own in (~same_arm & same_reader, same_arm & ~same_reader, ~same_arm & ~same_reader)
    )
    between = READERS * values.mean(axis=1).var(ddof=1)
    residuals = values - values.mean(axis=0) - values.mean(axis=1, keepdims=True) + values.mean()
    freedom = (ARMS - 1) * (READERS - 1)
    interaction = (residuals**2).sum() / freedom
    error = interaction + READERS * max(cov2 - cov3, 0)
    below = freedom * (error / interaction) ** 2
    fixed = (ARMS - 1) * between / (np.diag(covariance).mean() - cov1 + (READERS - 1) * max(cov2 - cov3, 0))
    half = stats.t.ppf(0.975, below) * np.sqrt(2 * error / READERS)
    return {
        "f": between / error,
        "denominator_df": below,
        "p": stats.f.sf(between / error, ARMS - 1, below),
        "p_readers_fixed": stats.chi2.sf(fixed, ARMS - 1),
        "p_cases_fixed": stats.f.sf(between / interaction, ARMS - 1, freedom),
        "cov1": cov1,
        "cov2": cov2,
        "cov3": cov3,
        "last_lower": values[1].mean() - values[2].mean() - half,
    }


def against(truth: np.ndarray, patients: np.ndarray, scores: np.ndarray, ratings: np.ndarray) -> dict[str, object]:
    def gaps(kept: np.ndarray) -> np.ndarray:
        return np.array([auroc(truth[kept], scores[kept]) - auroc(truth[kept], own[kept]) for own in ratings])

    values, covariance = gaps(np.full(CASES, True)), jackknife(patients, gaps)
    error = values.var(ddof=1) + READERS * max(
        np.mean([covariance[pair] for pair in combinations(range(READERS), 2)]), 0
    )
    half = stats.t.ppf(0.975, (READERS - 1) * (error / values.var(ddof=1)) ** 2) * np.sqrt(error / READERS)

    def at_point(cases: np.ndarray, calls: np.ndarray) -> tuple[float, float, float]:
        false_alarms, found, _ = metrics.roc_curve(truth[cases], scores[cases], drop_intermediate=False)
        own_false_alarms, own_found = (calls[cases][truth[cases] == side].mean() for side in (0, 1))
        sensitivity = found[false_alarms <= own_false_alarms + 1e-12].max()
        return sensitivity, 1 - false_alarms[found >= own_found - 1e-12].min(), sensitivity - own_found

    groups, random = [np.flatnonzero(patients == own) for own in np.unique(patients)], np.random.default_rng(1)
    draws = (np.concatenate([groups[at] for at in random.integers(len(groups), size=len(groups))]) for _ in range(1000))
    return {
        "auroc_minus_readers": [values.mean(), values.mean() - half, values.mean() + half],
        "matched": [at_point(np.arange(CASES), own >= 3) for own in ratings],
        "first_interval": np.quantile(
            [at_point(cases, ratings[0] >= 3)[2] for cases in draws], [0.025, 0.975]
        ).tolist(),
    }


def main() -> None:
    folder, random = Path(sys.argv[1]), np.random.default_rng(7)
    ids, patients = [f"c{case}" for case in range(CASES)], np.sort(random.integers(40, size=CASES))
    truth = (random.random(CASES) < 0.45).astype(int)
    signal = 1.3 * truth + random.normal(size=40)[patients] * 0.5 + random.normal(size=CASES) * 0.5
    noise = random.normal(size=(ARMS, READERS, CASES)) * np.array([0.6, 0.8, 1.1])[:, None, None]
    ratings = np.digitize(signal + noise, [-0.3, 0.6, 1.2, 1.9]) + 1
    scores = np.round(stats.norm.cdf(signal + random.normal(size=CASES) * 0.6 - 0.6), 2)

    pd.DataFrame({"id": ids, "patient": patients, "Edema": truth}).to_csv(folder / "truth.csv", index=False)
    pd.DataFrame({"id": ids, "Edema": scores}).to_csv(folder / "model.csv", index=False)
    rows = [(ids[case], f"r{reader + 1}", "abc"[arm], own) for (arm, reader, case), own in np.ndenumerate(ratings)]
    pd.DataFrame(rows, columns=["id", "reader", "arm", "Edema"]).to_csv(folder / "readings.csv", index=False)
    results = {
        "agreement": agreement(ratings[0]),
        "arms": arms(truth, patients, ratings),
        "against": against(truth, patients, scores, ratings[0]),
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
