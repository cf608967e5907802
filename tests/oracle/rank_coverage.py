"""How often rank intervals hold the true rank: python rank_coverage.py PROGRAM COHORTS [FIELD...]

Eight binormal models with known AUROCs are scored on 200 cases, a third of them positive. For each field this prints
the coverage over all models, that of the model which came first, and the mean number of ranks in an interval: for
cxr-eval, and for the percentiles of the resampled ranks.
"""

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import norm, rankdata

MODELS, CASES, RESAMPLES = 8, 200, 300
# The step in AUROC from each model to the next.
FIELDS = {"level": 0.0005, "close": 0.01, "apart": 0.04}
LABELS = np.arange(CASES) % 3 == 0


def ours(program: str, scores: NDArray[np.float64], folder: Path) -> NDArray[np.float64]:
    """Each model's rank, and the ends of its interval."""
    file, names = folder / "cases.csv", [f"m{at}" for at in range(MODELS)]
    pd.DataFrame(scores, columns=names).assign(label=LABELS.astype(int)).to_csv(file, index=False)
    flags = f"--scores score --rank-by auroc --resamples {RESAMPLES} --format csv".split()
    flags += [f"--score-column={name}" for name in names]
    done = subprocess.run([program, "score", "--truth", file, "--predictions", file, *flags], capture_output=True)
    done.check_returncode()
    rows = pd.read_csv(io.BytesIO(done.stdout)).query("metric == 'rank'").set_index("model")
    return rows.loc[names, ["estimate", "lower", "upper"]].to_numpy().T


def percentiles(scores: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.float64]:
    drawn = random.integers(CASES, size=(RESAMPLES, CASES))
    rank_sums = (rankdata(scores[drawn], axis=1) * LABELS[drawn][..., None]).sum(axis=1)
    return np.quantile(rankdata(-rank_sums, "min", axis=1), [0.025, 0.975], axis=0, method="inverted_cdf")


def simulate(program: str, step: float, cohorts: int, folder: Path) -> dict[str, list[float]]:
    random, true_ranks = np.random.default_rng(1), np.arange(1, MODELS + 1)
    shifts = np.sqrt(2) * norm.ppf(0.9 - step * np.arange(MODELS))
    tallies: dict[str, list[list[float]]] = {"cxr-eval": [], "percentiles": []}
    for _ in range(cohorts):
        noise = (random.normal(size=(CASES, 1)) + random.normal(size=(CASES, MODELS))) / np.sqrt(2)
        scores = LABELS[:, None] * shifts + noise
        ranks, *ends = ours(program, scores, folder)
        for name, (lower, upper) in zip(tallies, [ends, percentiles(scores, random)], strict=True):
            holds = (lower <= true_ranks) & (true_ranks <= upper)
            tallies[name].append([holds.mean(), holds[ranks.argmin()], (upper - lower + 1).mean()])
    return {name: np.mean(rows, axis=0).round(3).tolist() for name, rows in tallies.items()}


if __name__ == "__main__":
    program, cohorts, *fields = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        found = {name: simulate(program, FIELDS[name], int(cohorts), Path(folder)) for name in fields or FIELDS}
    print(json.dumps(found))
