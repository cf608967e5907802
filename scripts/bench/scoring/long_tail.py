"""Writes a synthetic long-tailed cohort of 145,000 cases by 36 classes, and its first tenth, into a folder.

There is no patient column, so every case is resampled on its own, which is the most work.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

CASES, CLASSES = 145_000, 36


def main() -> None:
    random = np.random.default_rng(1)
    prevalence = np.geomspace(0.3, 0.001, CLASSES)
    truth = (random.random((CASES, CLASSES)) < prevalence).astype(int)
    probability = expit(logit(prevalence) + 1.4 * (random.normal(size=truth.shape) + 1.4 * truth - 0.7))
    ids = pd.Index([f"{case:08}.png" for case in random.permutation(CASES)], name="ImageID")
    for name, values in (("truth", truth), ("predictions", probability)):
        table = pd.DataFrame(values, ids, [f"finding {index + 1}" for index in range(CLASSES)])
        for size, rows in (("tenth", CASES // 10), ("whole", CASES)):
            table[:rows].to_csv(Path(sys.argv[1]) / f"{size}-{name}.csv", float_format="%.6g")


if __name__ == "__main__":
    main()
