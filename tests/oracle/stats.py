"""Writes tests/fixtures/stats/: seeded synthetic cohorts, and what other libraries compute on them."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import stats_intervals as intervals
from scipy import stats
from scipy.special import expit, softmax
from sklearn import metrics
from stats_metrics import (
    Settings,
    Task,
    average_precision,
    bin_gaps,
    decision_curve,
    inner_edges,
    ratio,
    recalibration,
    resampled_metrics,
)
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "stats"
COUNTS = ("tp", "fp", "tn", "fn")
DEFAULTS: Settings = {
    "level": 0.95,
    "resamples": 0,
    "seed": 7,
    "bins": 15,
    "binning": "equal_width",
    "prevalence": 0.05,
    "at_specificity": 0.9,
    "at_sensitivity": 0.8,
}
WIDENED = ("percentile", "bootstrap", "bin_gap", "robust")
# What an interval is widened between, where that is not 0 and 1.
SCALES = (
    {"mcc": (-1, 1), "net_benefit": (-np.inf, 1), "partial_auroc": (0, 0.1)}
    | dict.fromkeys(["positive_likelihood_ratio", "negative_likelihood_ratio"], (0, np.inf))
    | dict.fromkeys(["misses_per_1000", "false_alarms_per_1000"], (0, 1000))
    | dict.fromkeys(["ece", "calibration_slope", "calibration_intercept"], (-np.inf, np.inf))
)
Json = dict[str, Any]


@dataclass
class Cohort:
    """Truth and probabilities as cases by classes; a truth of -1 is not scored."""

    patients: np.ndarray
    truth: np.ndarray
    probability: np.ndarray
    threshold: float = 0.5
    settings: Settings = field(default_factory=DEFAULTS.copy)
    exclusive: bool = False

    def task(self, columns: slice) -> Task:
        rows, classes = np.nonzero(self.truth[:, columns] >= 0)
        truth, probability = self.truth[:, columns][rows, classes], self.probability[:, columns][rows, classes]
        return Task(self.patients[rows], truth, probability, self.threshold)

    def classes(self) -> list[Task]:
        return [self.task(slice(column, column + 1)) for column in range(self.truth.shape[1])]

    def scopes(self) -> dict[str, Task]:
        return {str(index): task for index, task in enumerate(self.classes())} | {"micro": self.task(slice(None))}

    def sides(self, scope: str) -> list[np.ndarray]:
        """Each patient's number of positive cases, and of negative ones."""
        truth = self.truth if scope == "micro" else self.truth[:, [int(scope)]]
        return [intervals.sizes_of(self.patients[(truth == side).any(axis=1)]) for side in (1, 0)]

    def freedom(self, scope: str) -> float | None:
        sides = self.sides(scope)
        return max(min(map(intervals.kish, sides)) - 1, 1) if any(map(np.ptp, sides)) else None

    def widening(self, scope: str) -> float:
        if scope != "macro":
            return max(intervals.widening(sizes, self.settings["level"]) for sizes in self.sides(scope))
        large = [scope for scope in map(str, range(self.truth.shape[1])) if min(map(len, self.sides(scope))) >= 5]
        return np.mean([self.widening(scope) for scope in large])

    def inputs(self) -> Json:
        truth = [[None if label < 0 else bool(label) for label in column] for column in self.truth.T]
        return vars(self) | {"truth": truth, "probability": self.probability.T}


def simulate(seed: int, patients: int, most_cases: int, prevalences: list[float], digits: int) -> Cohort:
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), random.integers(1, most_cases + 1, patients))

    def noise() -> np.ndarray:
        shared = random.normal(size=(patients, len(prevalences)))[patient]
        return (shared + random.normal(size=shared.shape)) / np.sqrt(2)

    truth = (noise() < stats.norm.ppf(prevalences)).astype(int)
    return Cohort(patient, truth, expit(2.5 * truth - 1.5 + 1.8 * noise()).round(digits))


def rival(cohort: Cohort, seed: int) -> Cohort:
    """Another, slightly worse model on the same cases."""
    noise = np.random.default_rng(seed).normal(0, 0.2, cohort.truth.shape)
    return Cohort(cohort.patients, cohort.truth, (cohort.probability + noise).clip(0.01, 0.99).round(2))


def cohorts() -> dict[str, Cohort]:
    independent = simulate(1, 230, 1, [0.4, 0.1], 6)
    independent.settings["resamples"] = 70
    clustered = simulate(2, 90, 4, [0.3, 0.15, 0.006], 2)
    clustered.truth[::11, 1] = -1
    clustered.threshold = 0.3
    clustered.settings |= {"resamples": 70, "level": 0.9, "binning": "equal_count", "bins": 6}

    even = simulate(9, 120, 1, [0.3], 2)
    views = np.c_[even.probability, rival(even, 10).probability]
    even = Cohort(even.patients.repeat(2), even.truth.repeat(2, axis=0), views.reshape(-1, 1))
    even.truth, even.probability = np.c_[even.truth, even.truth[::-1]], np.c_[even.probability, even.probability[::-1]]
    even.settings["resamples"] = 30

    degenerate = simulate(4, 40, 2, [0.5] * 7, 1)
    degenerate.truth[:, 0], degenerate.truth[:, 1] = 0, 1
    degenerate.probability[:, 2], degenerate.probability[:, 3] = 0.3, 0.5
    degenerate.probability[:, 4] = 0.2 + 0.7 * degenerate.truth[:, 4]
    degenerate.probability[:, 5] = 0.8 - 0.7 * degenerate.truth[:, 5]
    degenerate.truth[:, 6], degenerate.probability[:, 6] = 0, 0.1

    ties = simulate(3, 150, 2, [0.5, 0.2, 0.05], 1)
    ties.settings |= {"bins": 10, "partial_auroc": [0.55, 0.85]}

    random = np.random.default_rng(5)
    labels = np.eye(3, dtype=int)[random.choice(3, 120, p=[0.2, 0.5, 0.3])]
    probability = softmax(1.5 * labels + random.normal(size=labels.shape), axis=1).round(8)
    return {
        "independent": independent,
        "even": even,
        "clustered": clustered,
        "ties": ties,
        "degenerate": degenerate,
        "exclusive": Cohort(np.arange(120), labels, probability, exclusive=True),
        "four_cases": Cohort(np.arange(4), np.array([[1], [0], [1], [0]]), np.array([[0.9], [0.6], [0.4], [0.2]])),
    }


def values(cohort: Cohort) -> dict[str, dict[str, float]]:
    found = {}
    for scope, task in cohort.scopes().items():
        fitted = {metric: value for metric, (value, _) in recalibration(task).items()}
        found[scope] = resampled_metrics(task, cohort.settings, inner_edges(task, cohort.settings)) | fitted
    found["macro"] = {}
    for metric in found["0"]:
        each = np.array([found[str(index)][metric] for index in range(cohort.truth.shape[1])])
        each = each[np.isfinite(each)]
        found["macro"][metric] = each.sum() if metric in COUNTS else ratio(each.sum(), len(each))
    if cohort.exclusive:
        label, top = cohort.truth.argmax(axis=1), cohort.probability.argmax(axis=1)
        task = Task(cohort.patients, (label == top).astype(int), cohort.probability.max(axis=1), 0.5)
        found["macro"] |= {
            "top_label_accuracy": metrics.accuracy_score(label, top),
            "top_label_baseline": np.bincount(label).max() / len(label),
            "top_label_ece": np.abs(bin_gaps(task, inner_edges(task, cohort.settings))).sum(),
        }
    return found


def replicates(cohort: Cohort, full: dict[str, dict[str, float]]) -> dict[str, dict[str, np.ndarray]]:
    """Each metric in each resample, and under `gap_change` what ECE's bound is made of."""
    settings, found = cohort.settings, {}
    weights = intervals.resample_weights(cohort.patients.max() + 1, settings["resamples"], settings["seed"])
    for scope, task in cohort.scopes().items():
        edges = inner_edges(task, settings)
        rows = [
            resampled_metrics(drawn, settings, edges)
            | {"gap_change": np.abs(bin_gaps(drawn, edges) - bin_gaps(task, edges)).sum()}
            for drawn in map(task.repeated, weights)
        ]
        found[scope] = {metric: np.array([row[metric] for row in rows], float) for metric in rows[0]}
    found["macro"] = {}
    for metric in found["0"]:
        members = []
        for scope in map(str, range(cohort.truth.shape[1])):
            value, drawn = full[scope].get(metric, 0), found[scope]
            kept = np.isnan(drawn[metric]) | (metric.endswith("f1") & (drawn["prevalence"] == 0))
            members += [np.where(kept, value, drawn[metric])] if np.isfinite(value) else []
        found["macro"][metric] = np.mean(members, axis=0)
    return found


def wilson_intervals(task: Task, settings: Settings) -> tuple[Json, Json]:
    """Those that hold under every choice of intervals, and those that are only recommended."""
    truth, decision, ill = task.truth == 1, task.decision == 1, settings["prevalence"]
    everyone, right = np.ones_like(truth), truth == decision
    shares = {
        "sensitivity": (truth, right),
        "specificity": (~truth, right),
        "ppv": (decision, right),
        "npv": (~decision, right),
        "accuracy": (everyone, right),
        "prevalence": (everyone, truth),
        "flagged_share": (everyone, decision),
        "cleared_share": (everyone, ~decision),
        "misses_among_cleared": (~decision, truth),
    }
    keys, ends = {}, {}
    for metric, (among, success) in shares.items():
        keys[metric], *found = intervals.wilson(task.patient[among], success[among], settings["level"])
        ends[metric] = np.array(found)
    keys |= {
        "misses_per_1000": keys["sensitivity"],
        "false_alarms_per_1000": keys["specificity"],
        "majority_baseline": keys["prevalence"],
    }
    missed, alarmed = 1 - ends["sensitivity"][::-1], 1 - ends["specificity"][::-1]
    majority = ends["prevalence"] if truth.mean() > 0.5 else 1 - ends["prevalence"][::-1]
    ends |= {
        "misses_per_1000": 1000 * ill * missed,
        "false_alarms_per_1000": 1000 * (1 - ill) * alarmed,
        "majority_baseline": majority.clip(0.5),
    }
    sensitivity, specificity = right[truth].mean(), right[~truth].mean()
    positive = np.array(intervals.mover_ratio(sensitivity, ends["sensitivity"], 1 - specificity, alarmed))
    negative = np.array(intervals.mover_ratio(1 - sensitivity, missed, specificity, ends["specificity"]))
    reach = np.hypot(ill * (ends["sensitivity"] - sensitivity), (1 - ill) * (alarmed - (1 - specificity)))
    flagged = ill * sensitivity + (1 - ill) * (1 - specificity) + reach * [-1, 1]
    ratios = {
        "flagged_share_at_prevalence": flagged,
        "cleared_share_at_prevalence": 1 - flagged[::-1],
        "positive_likelihood_ratio": positive,
        "negative_likelihood_ratio": negative,
        "ppv_at_prevalence": ill * positive / (ill * positive + 1 - ill),
        "npv_at_prevalence": (1 - ill) / (ill * negative[::-1] + 1 - ill),
    }
    return {m: [keys[m], *e] for m, e in ends.items()}, {m: ["wilson_mover", *e] for m, e in ratios.items()}


def mean_ap_span(cohort: Cohort, value: float, drawn: np.ndarray) -> intervals.Ends:
    left_out = []
    for task in cohort.classes():
        weights = intervals.jackknife_weights(cohort.patients.max() + 1, cohort.settings["seed"])
        each = [average_precision(task.repeated(weight)) for weight in weights]
        left_out.append(np.nan_to_num(each, nan=average_precision(task)))
    level = cohort.settings["level"]
    ends = [*intervals.jackknife(value, np.mean(left_out, axis=0), level), *intervals.percentile(drawn, level)]
    return max(min(ends), 0), min(max(ends), 1)


def all_intervals(cohort: Cohort, full: dict[str, dict[str, float]]) -> Json:
    """`[method, lower, upper]` by choice of intervals, scope and metric. What is not listed has none."""
    level, tasks = cohort.settings["level"], cohort.scopes()
    found: Json = {"percentile": {}, "recommended": {}}
    for scope, drawn in replicates(cohort, full).items():
        value, task = full[scope], tasks.get(scope)
        resampled = [metric for metric in drawn if metric in value and metric not in COUNTS]
        plain = {metric: ["percentile", *intervals.percentile(drawn[metric], level)] for metric in resampled}
        bound = np.quantile(drawn["gap_change"], (1 + level) / 2)
        better = {"ece": ["bin_gap_bound", max(value["ece"] - bound, 0), value["ece"] + bound]}
        ap, aps = value["average_precision"], drawn["average_precision"]
        if task is None:
            better["average_precision"] = ["percentile_jackknife", *mean_ap_span(cohort, ap, aps)]
        elif (positive_patients := len(np.unique(task.patient[task.truth == 1]))) < 5:
            plain, better = {}, {}
        else:
            plain |= {m: ["robust_wald", *intervals.wald(*fit, level)] for m, fit in recalibration(task).items()}
            name = "delong" if len(np.unique(task.patient)) == len(task.patient) else "obuchowski"
            error = np.sqrt(intervals.obuchowski_covariance(task, task))
            if freedom := cohort.freedom(scope):
                name, error = "jackknife", intervals.jackknife_error(intervals.aurocs_without_each(task))
            ends = intervals.on_logit_scale(value["auroc"], error, level, freedom or np.inf)
            better["auroc"] = [f"{name}_logit", *ends]
            if positive_patients >= 50:
                better["average_precision"] = ["bootstrap_logit", *intervals.on_logit_scale(ap, aps.std(ddof=1), level)]
        if scope.isdigit():
            always, recommended = wilson_intervals(task, cohort.settings)
            plain, better = plain | always, better | recommended
        for choice, listed in (("percentile", plain), ("recommended", plain | better)):
            found[choice][scope] = {m: row for m, row in listed.items() if 1e-13 < row[2] - row[1] < np.inf}
        factor = cohort.widening(scope)
        for metric, (method, *ends) in found["recommended"][scope].items():
            if factor > 1 and method.startswith(WIDENED):
                wider = intervals.widened(ends, value[metric], factor, SCALES.get(metric, (0, 1)))
                wider = np.clip(wider, 0, 1) if metric == "ece" else wider
                key = method if method == "percentile_jackknife" else f"{method}_widened"
                found["recommended"][scope][metric] = [key, *wider]
    return found


def curves(task: Task, settings: Settings) -> Json:
    fpr, tpr, thresholds = metrics.roc_curve(task.truth, task.probability, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(task.truth, task.probability)
    bins = np.digitize(task.probability, inner_edges(task, settings))
    members = [bins == index for index in np.unique(bins)]
    return {
        "roc": np.c_[thresholds, tpr, 1 - fpr],
        "precision_recall": np.c_[thresholds, recall[::-1], precision[::-1]],
        "reliability": [[m.sum(), task.probability[m].mean(), task.truth[m].mean()] for m in members],
        "decision": decision_curve(task, [step / 100 for step in range(1, 100)]),
        "histogram": [np.histogram(task.probability[task.truth == side], 8, (0, 1))[0] for side in (0, 1)],
    }


def paired(first: Cohort, seed: int) -> Json:
    """A rival model, and for the first class or the macro mean `[difference, lower, upper, p]`."""
    second = rival(first, seed)
    second.threshold, second.settings = first.threshold, first.settings
    level, a, b = first.settings["level"], first.classes()[0], second.classes()[0]
    full = [values(cohort) for cohort in (first, second)]
    drawn = [replicates(cohort, own) for cohort, own in zip((first, second), full, strict=True)]

    def bootstrap(scope: str, metric: str) -> list[float]:
        gap = full[0][scope][metric] - full[1][scope][metric]
        differences = drawn[0][scope][metric] - drawn[1][scope][metric]
        if (factor := first.widening(scope)) > 1:
            differences = gap + factor * (differences - gap)
        rarer = min((differences <= 0).sum(), (differences >= 0).sum())
        p = min(1, 2 * (rarer + 1) / (len(differences) + 1))
        return [gap, *intervals.percentile(differences, level), p]

    found = {
        "0": {metric: bootstrap("0", metric) for metric in ("f1", "sensitivity", "specificity", "accuracy")},
        "macro": {metric: bootstrap("macro", metric) for metric in ("auroc", "average_precision")},
    }
    for metric, among in (("sensitivity", a.truth == 1), ("specificity", a.truth == 0), ("accuracy", a.truth >= 0)):
        gains = ((a.decision == a.truth).astype(int) - (b.decision == b.truth))[among]
        by_patient = np.bincount(a.patient[among], gains)
        if len(np.unique(a.patient)) == len(a.patient):
            found["0"][metric][3] = mcnemar([[0, (gains > 0).sum()], [(gains < 0).sum(), 0]], exact=True).pvalue
        elif np.count_nonzero(by_patient) <= 20:
            flips = {"permutation_type": "samples", "n_resamples": np.inf}
            found["0"][metric][3] = stats.permutation_test([by_patient[by_patient != 0]], np.sum, **flips).pvalue
        else:
            del found["0"][metric]  # SciPy would have to list every way to flip the signs.
    covariance = intervals.obuchowski_covariance
    error = np.sqrt(covariance(a, a) + covariance(b, b) - 2 * covariance(a, b))
    gap = full[0]["0"]["auroc"] - full[1]["0"]["auroc"]
    freedom = first.freedom("0") or np.inf
    if freedom < np.inf:
        error = intervals.jackknife_error(intervals.aurocs_without_each(a) - intervals.aurocs_without_each(b))
    found["0"]["auroc"] = [gap, *intervals.wald(gap, error, level, freedom), 2 * stats.t.sf(abs(gap) / error, freedom)]
    leads = drawn[0]["0"]["accuracy"] - drawn[1]["0"]["accuracy"]
    return {"rival": second.inputs(), "differences": found, "first_in_accuracy": (np.sign(leads).mean() + 1) / 2}


def without_cases() -> Json:
    random = np.random.default_rng(6)
    p = [0.01, 0.04, 0.03, 0.005, 0.7, 0.04]
    runs = [random.normal(0.7, 0.01, count).round(4) for count in (2, 3, 4, 5, 30, 201)]
    splits = [(3, 9), (0, 6), (7, 7), (40, 75), (5000, 5300), (100, 600)]
    groups = [(20, 20, 180, 200), (7, 19, 33, 41), (0, 8, 3, 9)]
    return {
        "holm": [p, multipletests(p, method="holm")[1]],
        "runs": [[r, [r.mean(), r.std(ddof=1), *stats.ttest_1samp(r, 0).confidence_interval(0.95)]] for r in runs],
        "mcnemar": [[*split, stats.binomtest(split[0], sum(split)).pvalue] for split in splits],
        "newcombe": [[*group, *confint_proportions_2indep(*group, method="newcomb")] for group in groups],
    }


def plain(value: object) -> object:
    """Turns arrays into lists, and what is undefined or infinite into null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def write(name: str, content: Json) -> None:
    (FIXTURES / f"{name}.json").write_text(json.dumps(plain(content), separators=(",", ":")) + "\n")


def main() -> None:
    FIXTURES.mkdir(parents=True, exist_ok=True)
    write("without_cases", without_cases())
    for name, cohort in cohorts().items():
        full = values(cohort)
        content = {"cohort": cohort.inputs(), "values": full}
        if cohort.settings["resamples"]:
            content["intervals"] = all_intervals(cohort, full)
            content["paired"] = paired(cohort, 8)
            content["curves"] = curves(cohort.classes()[0], cohort.settings)
        write(name, content)


if __name__ == "__main__":
    main()
