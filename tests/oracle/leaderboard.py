"""scikit-learn's numbers for submissions, as JSON: python leaderboard.py TRUTH NAME=FILE...

The truth has an id, `centre` and a column for each class.
"""

import json
import sys

import pandas as pd
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score


def measure(truth: pd.DataFrame, scores: pd.DataFrame) -> dict[str, object]:
    labels = truth[scores.columns]
    return {
        "key": [
            average_precision_score(labels, scores),
            roc_auc_score(labels, scores),
            f1_score(labels, scores >= 0.5, average="macro", zero_division=0),
        ],
        "classes": {name: average_precision_score(labels[name], scores[name]) for name in scores},
        "centres": {
            centre: average_precision_score(rows, scores.loc[rows.index])
            for centre, rows in labels.groupby(truth["centre"])
        },
    }


if __name__ == "__main__":
    truth = pd.read_csv(sys.argv[1], index_col=0)
    files = dict(argument.split("=", 1) for argument in sys.argv[2:])
    tables = {name: pd.read_csv(file, index_col=0).loc[truth.index] for name, file in files.items()}
    print(json.dumps({name: measure(truth, scores) for name, scores in tables.items()}))
