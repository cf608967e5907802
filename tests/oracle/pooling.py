"""Prints seeded synthetic sites, and what SciPy and statsmodels make of them, as JSON."""

import json

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, stats
from scipy.special import expit, logit
from statsmodels.stats.meta_analysis import combine_effects

Array = NDArray[np.float64]


def restricted(y: Array, design: Array, covariance: Array) -> tuple[float, Array, Array]:
    """Minus twice the restricted log-likelihood, the means and their covariance, with full matrices."""
    weights = linalg.inv(covariance)
    spread = linalg.inv(design.T @ weights @ design)
    means = spread @ design.T @ weights @ y
    rest = y - design @ means
    return np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(spread)[1] + rest @ weights @ rest, means, spread


def ends(mean: float, half_width: float) -> list[float]:
    return list(expit([mean, mean - half_width, mean + half_width]))


def figure(y: Array, v: Array, mean: float, error: float, between: float) -> dict[str, object]:
    plain = combine_effects(y, v)
    return {
        "pooled": ends(mean, stats.t.isf(0.025, len(y) - 1) * error),
        "new_site": ends(mean, stats.t.isf(0.025, len(y) - 2) * np.sqrt(between + error**2)),
        "tau2": between,
        "q": plain.q,
        "q_p": plain.test_homogeneity().pvalue,
        "i2": max(plain.i2, 0),
    }


def alone(y: Array, v: Array) -> dict[str, object]:
    k = len(y)

    def fit(between: float) -> tuple[float, Array, Array]:
        return restricted(y, np.ones((k, 1)), np.diag(v + between))

    between = optimize.minimize_scalar(lambda own: fit(own)[0], bounds=(0, 5), options={"xatol": 1e-10}).x
    # Given the total variances, statsmodels' fixed-effect fit with an estimated scale is Hartung and Knapp's.
    known = combine_effects(y, v + between)
    floor = known.sd_eff_w_fe * stats.norm.isf(0.025) / stats.t.isf(0.025, k - 1)
    return figure(y, v, known.mean_effect_fe, max(known.sd_eff_w_fe_hksj, floor), between)


def together(y: Array, v: Array) -> list[dict[str, object]]:
    """Rows are sites and columns the two logits. NaN is one that a site lacks."""
    seen = ~np.isnan(y.ravel())

    def fit(own: Array) -> tuple[float, Array, Array]:
        between = np.outer(own[:2], own[:2]) * [[1, np.sin(own[2])], [np.sin(own[2]), 1]]
        covariance = np.kron(np.eye(len(y)), between) + np.diag(np.nan_to_num(v.ravel()))
        return restricted(y.ravel()[seen], np.tile(np.eye(2), (len(y), 1))[seen], covariance[seen][:, seen])

    starts = [[spread, spread, angle] for spread in (0.1, 0.6) for angle in (-1, 1)]
    peaks = [optimize.minimize(lambda own: fit(own)[0], start, jac="3-point", tol=1e-8) for start in starts]
    best = min(peaks, key=lambda peak: peak.fun).x
    _, means, spread = fit(best)
    has = ~np.isnan(y)
    return [
        figure(y[has[:, at], at], v[has[:, at], at], means[at], np.sqrt(spread[at, at]), best[at] ** 2) for at in (0, 1)
    ]


def study(seed: int, sites: int, tau: float) -> dict[str, object]:
    """With an odd seed, the first site has no negative cases."""
    random = np.random.default_rng(seed)
    sizes = random.integers(60, 400, (sites, 2))
    right = random.binomial(sizes, expit(1.3 + tau * random.standard_normal((sites, 2))))
    wrong = sizes - right
    y, v = np.log(right / wrong), 1 / right + 1 / wrong
    if seed % 2:
        right[0, 1], wrong[0, 1], y[0, 1], v[0, 1] = 0, 0, np.nan, np.nan
    error = random.uniform(0.01, 0.04, sites).round(4)
    auroc = expit(1.7 + tau * random.standard_normal(sites) + 5 * error * random.standard_normal(sites)).round(4)
    shares = together(y, v) if sites - seed % 2 >= 5 else [alone(y[:, at], v[:, at]) for at in (0, 1)]
    columns = zip(right[:, 0], wrong[:, 0], wrong[:, 1], right[:, 1], auroc, error, strict=True)
    rows = [f"S{at}," + ",".join(map(str, row)) for at, row in enumerate(columns)]
    return {
        "table": "\n".join(["site,tp,fn,fp,tn,auroc,se", *rows]),
        "expected": {
            "sensitivity": shares[0],
            "specificity": shares[1],
            "auroc": alone(logit(auroc), (error / (auroc * (1 - auroc))) ** 2),
        },
    }


if __name__ == "__main__":
    designs = [(0, 3, 0.5), (2, 4, 0.0), (4, 5, 0.4), (6, 8, 0.05), (7, 9, 0.6), (8, 20, 0.3)]
    print(json.dumps([study(*design) for design in designs]))
