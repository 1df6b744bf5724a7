"""Data that are measured unevenly, roughly, or over too short a range."""

from dataclasses import dataclass

import numpy as np

from labkit.engine.arrays import Bools, Floats
from labkit.regression.deming import deming_slope
from labkit.regression.distributions import t_multiplier
from labkit.simulation.sampling import REPLICATES, Estimator, fit_each, noise, slopes

SCATTER = 0.5  # the standard deviation of y about the true line, before any error of measurement


@dataclass(frozen=True, eq=False)
class Weighted:
    x: Floats
    y: Floats  # the first sample
    line: Floats  # its intercept and slope
    slope: Estimator
    reported_error: float  # the standard error that the fit gives, on average
    coverage: float  # of its 95% interval


def weigh(growth: float, power: float, seed: int, n: int = 40) -> Weighted:
    """y = x + error, where the error's standard deviation grows as x^growth and the weights are 1 / x^power."""
    x = np.linspace(1, 10, n)
    spread, roots = x**growth, x ** (-power / 2)
    spread *= 2 / np.sqrt(np.mean(spread**2))
    y = x + spread * noise(seed, REPLICATES, n)
    estimates, ms_resid, from_y = fit_each(np.column_stack([roots, roots * x]), roots * y)
    errors = np.sqrt(ms_resid * np.sum(from_y[1] ** 2))
    slope = Estimator.normal(estimates[:, 1], 1, 1, float(np.sum((from_y[1] * roots * spread) ** 2)))
    covered = np.abs(slope.draws - 1) < t_multiplier(0.95, n - 2) * errors
    return Weighted(x, y[0], estimates[0], slope, float(errors.mean()), float(covered.mean()))


@dataclass(frozen=True, eq=False)
class Blurred:
    x: Floats  # the first sample, as measured
    y: Floats
    least_squares: Estimator
    deming: Floats


def blur(error: float, seed: int, n: int = 100) -> Blurred:
    """y = x + scatter, where x has variance 1 and is measured with an error of this standard deviation."""
    true_x, slip, scatter = noise(seed, 3, REPLICATES // 2, n)
    x, y, reliability = true_x + error * slip, true_x + SCATTER * scatter, 1 / (1 + error**2)
    plain = Estimator.slope(slopes(x, y), 1, reliability, (1 + SCATTER**2 - reliability) * reliability, n)
    return Blurred(x[0], y[0], plain, deming_slope(x, y, (SCATTER / max(error, 1e-9)) ** 2))


def narrow(share: float, error: float, seed: int, n: int = 300) -> tuple[Floats, Floats, Bools]:
    """x is spread evenly with variance 1, and y = x + scatter + error. Marks the middle `share` of x's range."""
    x = np.sqrt(3) * (2 * (np.arange(n) + 0.5) / n - 1)
    scatter, slip = noise(seed, 2, n)
    return x, x + SCATTER * scatter + error * slip, np.abs(x) <= np.sqrt(3) * share


def narrowed_correlation(share: Floats, error: float) -> Floats:
    return np.asarray(share / np.sqrt(share**2 + SCATTER**2 + error**2))
