"""Writes tests/fixtures/stats/planning.json: sample sizes by SciPy and statsmodels, found by plain search."""

import numpy as np
from scipy import integrate, optimize, stats
from scipy.special import expit
from stats import write
from statsmodels.stats.proportion import proportion_confint, samplesize_confint_proportion


def precision(expected: float, half_width: float, level: float) -> list[float]:
    sizes = np.arange(1, 50_000)
    lower, upper = proportion_confint(expected * sizes, sizes, 1 - level, "wilson")
    return [samplesize_confint_proportion(expected, half_width, 1 - level), sizes[upper - lower <= 2 * half_width][0]]


def powered(expected: float, floor: float, level: float, power: float, method: str) -> list[int]:
    """The first size with the power, the size from which all have it, and the right answers needed there."""
    sizes = np.arange(1, 4000)
    # The least count whose interval lies above the floor, by bisection for all sizes at once.
    low, high = np.zeros_like(sizes), sizes + 1
    for _ in range(13):
        middle = (low + high) // 2
        clears = proportion_confint(middle, sizes, 1 - level, method)[0] >= floor
        low, high = np.where(clears, low, middle), np.where(clears, middle, high)
    has_power = stats.binom.sf(high - 1, sizes, expected) >= power
    steady = sizes[~has_power][-1] + 1
    return [sizes[has_power][0], steady, high[steady - 1]]


def log_odds(mean: float, sd: float) -> list[float]:
    """The prevalence and the AUROC of a calibrated model."""
    x = np.linspace(mean - 9 * sd, mean + 9 * sd, 200_001)
    positive, negative = (stats.norm.pdf(x, mean, sd) * expit(sign * x) for sign in (1, -1))
    prevalence = integrate.simpson(positive, x=x)
    ordered = integrate.simpson(positive * integrate.cumulative_trapezoid(negative, x, initial=0), x=x)
    return [prevalence, ordered / (prevalence * (1 - prevalence))]


def settling_size(share: float, target: float) -> float:
    """The size at which the score test has a power of 80%, by the normal approximation."""

    def power(size: float) -> float:
        needed = stats.norm.isf(0.025, 0, np.sqrt(target * (1 - target) / size))
        return stats.norm.sf(needed, abs(share - target), np.sqrt(share * (1 - share) / size))

    return optimize.brentq(lambda size: power(size) - 0.8, 1, 1e7)


def main() -> None:
    widths = [(0.9, 0.1, 0.95), (0.85, 0.1, 0.95), (0.98, 0.03, 0.95), (0.5, 0.01, 0.99), (0.2, 0.05, 0.9)]
    floors = [
        (0.9, 0.8, 0.95, 0.8),
        (0.95, 0.9, 0.95, 0.9),
        (0.995, 0.98, 0.9, 0.8),
        (0.3, 0.05, 0.99, 0.5),
        (0.6, 0.55, 0.999, 0.95),
    ]
    content = {
        "precision": [[case, precision(*case)] for case in widths],
        "power": [[case, powered(*case, "wilson"), powered(*case, "beta")] for case in floors],
        "log_odds": [[case, log_odds(*case)] for case in [(-5, 2.5), (-1.75, 1.47), (0.5, 0.4), (-8, 6)]],
        "settling": [[191, 200, target, settling_size(191 / 200, target)] for target in (0.95, 0.93, 0.97)],
    }
    write("planning", content)


if __name__ == "__main__":
    main()
