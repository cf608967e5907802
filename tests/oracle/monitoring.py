"""A model over time by NumPy, SciPy, statsmodels and scikit-learn.

Reads a table of `id,date,label,score` with one case for each patient, and prints rows of results as JSON.
"""

import csv
import json
import sys
from collections import defaultdict
from datetime import date

import numpy as np
from scipy import optimize, stats
from sklearn.metrics import average_precision_score, recall_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

BASELINE = 6
# The failure rate, the share flagged and the spread have one share each, and the score level has three.
SHARES = 6


def upper_limit(earlier: list[tuple[int, int]], cases: int) -> float:
    """The share flagged at which the G test against the baseline, half a case nearer to it, reaches the limit."""
    table = np.array([[events, total - events] for events, total in earlier])
    freedom = len(earlier) - 1
    sigma = np.sqrt(max(1, stats.chi2_contingency(table, correction=False).statistic / freedom))
    limit = sigma * stats.t.isf(0.05 / SHARES / 24 / 2 / 2, freedom + 4)
    baseline = table[:BASELINE].sum(axis=0)

    def excess(events: float) -> float:
        both = [baseline, [events, cases - events]]
        return stats.chi2_contingency(both, correction=False, lambda_="log-likelihood").statistic - limit**2

    return (optimize.brentq(excess, cases * baseline[0] / baseline.sum(), cases - 0.5) + 0.5) / cases


def main(path: str) -> None:
    months = defaultdict(list)
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            months[date.fromisoformat(row["date"]).strftime("%Y-%m")].append(row)
    results, earlier = [], []
    for month, rows in sorted(months.items()):
        scored = [row for row in rows if row["score"]]
        scores = np.array([float(row["score"]) for row in scored])
        flagged, failed = int((scores >= 0.5).sum()), len(rows) - len(scored)
        labelled = np.array([bool(row["label"]) for row in scored])
        truth, known = [int(row["label"]) for row in scored if row["label"]], scores[labelled]
        quartiles = np.quantile(scores, [0.25, 0.5, 0.75])
        figures = {
            "failure_rate": [failed / len(rows), *proportion_confint(failed, len(rows), method="wilson")],
            "flagged_share": [flagged / len(scores), *proportion_confint(flagged, len(scores), method="wilson")],
            "score_mean": [scores.mean()],
            "score_lower_quartile": [quartiles[0]],
            "score_median": [quartiles[1]],
            "score_upper_quartile": [quartiles[2]],
            "sensitivity": [recall_score(truth, known >= 0.5)],
            "specificity": [recall_score(truth, known >= 0.5, pos_label=0)],
            "auroc": [roc_auc_score(truth, known)],
            "average_precision": [average_precision_score(truth, known)],
        }
        limit = upper_limit(earlier, len(scores)) if len(earlier) >= BASELINE else None
        results.append({"month": month, "figures": figures, "limit": limit})
        earlier.append((flagged, len(scores)))
    print(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1])
