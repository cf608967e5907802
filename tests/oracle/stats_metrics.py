"""Every metric of one binary task by scikit-learn, statsmodels, dcurves and NumPy. Used by stats.py."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from dcurves import dca
from scipy.special import logit
from sklearn import metrics

NAN = float("nan")
Settings = dict[str, Any]


@dataclass
class Task:
    """The scored cases of one class, or of all classes pooled."""

    patient: np.ndarray
    truth: np.ndarray
    probability: np.ndarray
    threshold: float

    @property
    def decision(self) -> np.ndarray:
        return (self.probability >= self.threshold).astype(int)

    @property
    def two_sided(self) -> bool:
        return 0 < self.truth.sum() < len(self.truth)

    def repeated(self, weights: np.ndarray) -> "Task":
        """Each patient's rows, as many times as the patient's weight."""
        rows = np.repeat(np.arange(len(self.truth)), weights[self.patient])
        return Task(self.patient[rows], self.truth[rows], self.probability[rows], self.threshold)


def ratio(above: float, below: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.float64(above) / below)


def decision_metrics(task: Task, settings: Settings) -> dict[str, float]:
    truth, decision = task.truth, task.decision
    tn, fp, fn, tp = metrics.confusion_matrix(truth, decision, labels=[0, 1]).ravel()
    (npv, ppv), (specificity, sensitivity), f1, _ = metrics.precision_recall_fscore_support(
        truth, decision, labels=[0, 1], zero_division=np.nan
    )
    ill = settings["prevalence"]
    found, missed = ill * sensitivity, ill * (1 - sensitivity)
    cleared, alarmed = (1 - ill) * specificity, (1 - ill) * (1 - specificity)
    both_called = 0 < decision.sum() < len(decision)
    odds = task.threshold / (1 - task.threshold)
    return {
        "tp": tp,
        "fp": fp,
        "tn": tn,
        "fn": fn,
        "prevalence": truth.mean(),
        "accuracy": metrics.accuracy_score(truth, decision),
        "majority_baseline": np.bincount(truth).max() / len(truth),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, decision) if task.two_sided else NAN,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": ppv,
        "npv": npv,
        "f1": f1[1],
        "binary_macro_f1": f1.mean(),
        "mcc": metrics.matthews_corrcoef(truth, decision) if task.two_sided and both_called else NAN,
        "positive_likelihood_ratio": ratio(sensitivity, 1 - specificity),
        "negative_likelihood_ratio": ratio(1 - sensitivity, specificity),
        "flagged_share": decision.mean(),
        "cleared_share": 1 - decision.mean(),
        "misses_among_cleared": 1 - npv,
        "flagged_share_at_prevalence": found + alarmed,
        "cleared_share_at_prevalence": cleared + missed,
        "ppv_at_prevalence": ratio(found, found + alarmed),
        "npv_at_prevalence": ratio(cleared, cleared + missed),
        "misses_per_1000": 1000 * missed,
        "false_alarms_per_1000": 1000 * alarmed,
        "net_benefit": (tp - fp * odds) / len(truth),
    }


def average_precision(task: Task) -> float:
    return metrics.average_precision_score(task.truth, task.probability) if task.truth.any() else NAN


def area_up_to(task: Task, fpr: float) -> float:
    """scikit-learn's partial area, with McClish's correction undone."""
    if fpr == 0:
        return 0.0
    corrected = metrics.roc_auc_score(task.truth, task.probability, max_fpr=fpr)
    return fpr**2 / 2 + (2 * corrected - 1) * (fpr - fpr**2 / 2)


def ranking_metrics(task: Task, settings: Settings) -> dict[str, float]:
    keys = ["pr_auc_trapezoid", "auroc", "sensitivity_at_specificity", "specificity_at_sensitivity"]
    values = dict.fromkeys([*keys, "youden_index", "partial_auroc"], NAN)
    values["average_precision"] = average_precision(task)
    if task.truth.any():
        precision, recall, _ = metrics.precision_recall_curve(task.truth, task.probability)
        values["pr_auc_trapezoid"] = metrics.auc(recall, precision)
    if task.two_sided:
        fpr, tpr, _ = metrics.roc_curve(task.truth, task.probability, drop_intermediate=False)
        values["auroc"] = metrics.roc_auc_score(task.truth, task.probability)
        values["sensitivity_at_specificity"] = tpr[1 - fpr >= settings["at_specificity"] - 1e-12].max()
        values["specificity_at_sensitivity"] = 1 - fpr[tpr >= settings["at_sensitivity"] - 1e-12].min()
        least, most = settings.get("partial_auroc", (0.9, 1))
        values["partial_auroc"] = area_up_to(task, 1 - least) - area_up_to(task, 1 - most)
        values["youden_index"] = (tpr - fpr).max()
    return values


def inner_edges(task: Task, settings: Settings) -> np.ndarray:
    bins = settings["bins"]
    if settings["binning"] == "equal_width":
        return np.arange(1, bins) / bins
    return np.sort(task.probability)[np.arange(1, bins) * len(task.truth) // bins]


def bin_gaps(task: Task, edges: np.ndarray) -> np.ndarray:
    bins = np.digitize(task.probability, edges)
    return np.bincount(bins, task.truth - task.probability, len(edges) + 1) / len(task.truth)


def resampled_metrics(task: Task, settings: Settings, edges: np.ndarray) -> dict[str, float]:
    """Every metric that is computed afresh in each resample."""
    with warnings.catch_warnings(action="ignore"):
        calibration = {
            "ece": np.abs(bin_gaps(task, edges)).sum(),
            "brier": metrics.mean_squared_error(task.truth, task.probability),
        }
        return decision_metrics(task, settings) | ranking_metrics(task, settings) | calibration


def recalibration(task: Task) -> dict[str, tuple[float, float]]:
    """The calibration slope and intercept, each with its cluster-robust standard error."""
    fits = dict.fromkeys(["calibration_slope", "calibration_intercept"], (NAN, NAN))
    if not task.two_sided:
        return fits
    x = logit(task.probability)
    x = np.clip(x, x[np.isfinite(x)].min(), x[np.isfinite(x)].max())
    patients = len(np.unique(task.patient))

    def last_coefficient(design: np.ndarray, offset: np.ndarray | None) -> tuple[float, float]:
        model = sm.GLM(task.truth, design, sm.families.Binomial(), offset=offset)
        options = {"groups": task.patient, "use_correction": False}
        fit = model.fit(tol=1e-13, tol_criterion="params", cov_type="cluster", cov_kwds=options)
        return fit.params[-1], fit.bse[-1] * np.sqrt(patients / (patients - 1))

    fits["calibration_intercept"] = last_coefficient(np.ones((len(x), 1)), x)
    positive, negative = x[task.truth == 1], x[task.truth == 0]
    if positive.min() < negative.max() and negative.min() < positive.max():
        fits["calibration_slope"] = last_coefficient(sm.add_constant(x), None)
    return fits


def decision_curve(task: Task, thresholds: list[float]) -> dict[str, list[float]]:
    table = pd.DataFrame({"truth": task.truth, "model": task.probability})
    curves = dca(data=table, outcome="truth", modelnames=["model"], thresholds=thresholds)
    return {name: curves[curves["model"] == name]["net_benefit"].tolist() for name in ("model", "all")}
