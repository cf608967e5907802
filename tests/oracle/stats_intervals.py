"""Intervals from their definitions, the slow way: rows are really repeated and every pair is compared.

Only the generator is shared with the product, so that both draw the same patients. Used by stats.py.
"""

import numpy as np
from scipy import optimize, stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from stats_metrics import Task
from statsmodels.stats.proportion import proportion_confint

Ends = tuple[float, float]
WORD = 2**32


class Generator:
    """xoshiro128++ started by SplitMix64, with Lemire's bounded draws."""

    def __init__(self, seed: int, stream: int) -> None:
        self.state: list[int] = []
        for step in (1, 2):
            bits = (seed * WORD + stream + step * 0x9E3779B97F4A7C15) % WORD**2
            bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD**2
            bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD**2
            self.state += reversed(divmod(bits ^ bits >> 31, WORD))

    def draw(self) -> int:
        def rotate(word: int, by: int) -> int:
            return (word << by | word >> (32 - by)) % WORD

        s = self.state
        result = (rotate((s[0] + s[3]) % WORD, 7) + s[0]) % WORD
        shifted = (s[1] << 9) % WORD
        for to, source in ((2, 0), (3, 1), (1, 2), (0, 3)):
            s[to] ^= s[source]
        s[2] ^= shifted
        s[3] = rotate(s[3], 11)
        return result

    def below(self, bound: int) -> int:
        while True:
            whole, fraction = divmod(self.draw() * bound, WORD)
            if fraction >= WORD % bound:
                return whole


def resample_weights(patients: int, resamples: int, seed: int) -> list[np.ndarray]:
    generators = (Generator(seed, resample) for resample in range(resamples))
    return [np.bincount([g.below(patients) for _ in range(patients)], minlength=patients) for g in generators]


def jackknife_weights(patients: int, seed: int) -> list[np.ndarray]:
    order, generator = list(range(patients)), Generator(seed, WORD - 1)
    for last in range(patients - 1, 0, -1):
        other = generator.below(last + 1)
        order[last], order[other] = order[other], order[last]
    groups = min(patients, 200)
    return [1 - np.bincount(order[group::groups], minlength=patients) for group in range(groups)]


def wald(value: float, error: float, level: float, freedom: float = np.inf) -> Ends:
    return stats.t.interval(level, freedom, value, error)


def on_logit_scale(value: float, error: float, level: float, freedom: float = np.inf) -> Ends:
    return tuple(expit(wald(logit(value), error / (value * (1 - value)), level, freedom)))


def percentile(values: np.ndarray, level: float) -> Ends:
    with np.errstate(invalid="ignore"):
        return tuple(np.quantile(values[~np.isnan(values)], [(1 - level) / 2, (1 + level) / 2]))


def jackknife(value: float, left_out: np.ndarray, level: float) -> Ends:
    pseudo_values = len(left_out) * value - (len(left_out) - 1) * left_out
    return stats.t.interval(level, len(left_out) - 1, pseudo_values.mean(), stats.sem(pseudo_values))


def sizes_of(patient: np.ndarray) -> np.ndarray:
    return np.unique(patient, return_counts=True)[1]


def kish(sizes: np.ndarray) -> float:
    return sizes.sum() ** 2 / (sizes**2).sum()


def widening(sizes: np.ndarray, level: float) -> float:
    if np.ptp(sizes) == 0:
        return 1.0
    return stats.t.interval(level, max(kish(sizes) - 1, 1))[1] / stats.t.interval(level, len(sizes) - 1)[1]


def widened(ends: Ends, value: float, factor: float, bounds: Ends) -> Ends:
    """On the logit scale between two bounds, on the log scale above one, and else, or at a bound, as it is."""
    least, most = bounds

    def widen(end: float) -> float:
        pair = np.array([value, end])
        mix = np.array([1 - factor, factor])
        if least == -np.inf or pair.min() <= least or pair.max() >= most:
            return np.clip(mix @ pair, least, most)
        return (
            np.exp(mix @ np.log(pair))
            if most == np.inf
            else least + (most - least) * expit(mix @ logit((pair - least) / (most - least)))
        )

    return min(widen(ends[0]), ends[0]), max(widen(ends[1]), ends[1])


def wilson(patient: np.ndarray, success: np.ndarray, level: float) -> tuple[str, float, float]:
    """statsmodels' Wilson interval on the effective size, with the method's key."""
    sizes, p = sizes_of(patient), success.mean()
    size = count = len(sizes)
    if np.ptp(sizes) == 0 and sizes[0] == 1:
        return "wilson", *proportion_confint(success.sum(), count, 1 - level, "wilson")
    if 0 < p < 1:
        changes = np.array([success[patient != own].mean() - p for own in np.unique(patient)])
        variance = ((count - 1) / count) ** 2 * (changes @ changes)
        size = min(p * (1 - p) / max(variance, 1e-300), len(success) / sizes.min())
    size = max(min(size, size**0.75 * kish(sizes) ** 0.25) / widening(sizes, level) ** 2, 1)
    return "wilson_jackknife" if np.ptp(sizes) else "wilson", *proportion_confint(p * size, size, 1 - level, "wilson")


def aurocs_without_each(task: Task) -> np.ndarray:
    kept = (task.patient != own for own in np.unique(task.patient))
    return np.array([roc_auc_score(task.truth[rows], task.probability[rows]) for rows in kept])


def jackknife_error(left_out: np.ndarray) -> float:
    return np.sqrt((len(left_out) - 1) * left_out.var())


def mover_ratio(above: float, above_ends: Ends, below: float, below_ends: Ends) -> Ends:
    """The ratios r at which the recovered interval for above - r * below just reaches 0."""

    def end(r: float, side: int) -> float:
        reach = np.hypot(above - above_ends[side], r * (below - below_ends[1 - side]))
        return above - r * below + (reach if side else -reach)

    lower = optimize.brentq(end, 0, above / below, (0,), xtol=1e-15) if above > 0 else 0.0
    return lower, optimize.brentq(end, above / below, 1e9, (1,), xtol=1e-15)


def obuchowski_covariance(first: Task, second: Task) -> float:
    """The covariance of two AUROCs on the same cases, in the notation of Obuchowski (1997)."""
    patients = first.patient.max() + 1
    of_positive, of_negative = first.patient[first.truth == 1], first.patient[first.truth == 0]
    m, n = np.bincount(of_positive, minlength=patients), np.bincount(of_negative, minlength=patients)

    def components(task: Task) -> tuple[np.ndarray, np.ndarray]:
        psi = (np.sign(task.probability[task.truth == 1, None] - task.probability[task.truth == 0]) + 1) / 2
        v10 = np.bincount(of_positive, psi.mean(axis=1), patients)
        v01 = np.bincount(of_negative, psi.mean(axis=0), patients)
        return v10 - m * psi.mean(), v01 - n * psi.mean()

    (x1, y1), (x2, y2) = components(first), components(second)
    i10, i01, i = (m > 0).sum(), (n > 0).sum(), (m + n > 0).sum()
    s10 = i10 / ((i10 - 1) * m.sum()) * (x1 @ x2)
    s01 = i01 / ((i01 - 1) * n.sum()) * (y1 @ y2)
    return s10 / m.sum() + s01 / n.sum() + i / (i - 1) * (x1 @ y2 + x2 @ y1) / (m.sum() * n.sum())
