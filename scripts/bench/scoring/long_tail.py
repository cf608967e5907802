"""FOLDER NAME CASES CLASSES: writes a synthetic long-tailed cohort as NAME-truth.csv and NAME-predictions.csv.

There is no patient column, so every case is resampled on its own, which is the most work. A name that starts with
"sites" adds a column of 100 sites.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

SITES = 100


def main(folder: Path, name: str, cases: int, classes: int) -> None:
    random = np.random.default_rng(1)
    prevalence = np.geomspace(0.3, 0.001, classes)
    truth = (random.random((cases, classes)) < prevalence).astype(int)
    probability = expit(logit(prevalence) + 1.4 * (random.normal(size=truth.shape) + 1.4 * truth - 0.7))
    ids = pd.Index([f"{case:08}.png" for case in random.permutation(cases)], name="ImageID")
    columns = [f"finding {index + 1}" for index in range(classes)]
    labels = pd.DataFrame(truth, ids, columns)
    if name.startswith("sites"):
        labels["site"] = [f"site {site}" for site in random.integers(SITES, size=cases)]
    labels.to_csv(folder / f"{name}-truth.csv")
    row = "%s" + ",%.6g" * classes + "\n"
    with (folder / f"{name}-predictions.csv").open("w") as file:
        file.write(",".join([ids.name, *columns]) + "\n")
        file.writelines(row % (case, *own.tolist()) for case, own in zip(ids, probability, strict=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
