"""Leaving a variable out: on purpose, or because nobody measured it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from labkit.engine.arrays import Floats
from labkit.simulation.sampling import REPLICATES, Estimator, fit_each, noise, slopes

MOST_CASES = 100
Pair = tuple[Estimator, Estimator]


@dataclass(frozen=True)
class Omission:
    """Each pair is the full model's estimator and then the subset model's."""

    slope: Pair
    ms_resid: Pair
    prediction: Pair  # of the mean response at x1 = 0 and x2 = 1
    break_even: float  # the standard error of b2. While |β2| is under it, the subset model has the smaller MSE.


def omit(coefficient: float, correlation: float, n: int, seed: int) -> Omission:
    """y = x1 + coefficient × x2 + error, with σ = 1. The predictors are fixed, with mean 0 and variance 1."""
    draws = noise(seed, REPLICATES + 2, MOST_CASES)[:, :n]
    _, x1, apart = np.sqrt(n) * np.linalg.qr(np.column_stack([np.ones(n), draws[0], draws[1]]))[0].T
    own = 1 - correlation**2
    x = np.column_stack([np.ones(n), x1, correlation * x1 + np.sqrt(own) * apart])
    y = x1 + coefficient * x[:, 2] + draws[2:]
    (full, ms_full, _), (subset, ms_subset, _) = fit_each(x, y), fit_each(x[:, :2], y)

    def ms_resid(values: Floats, df: int, missed: float) -> Estimator:
        variance = 2 * (df + 2 * missed) / df**2
        return Estimator(values, 1, 1 + missed / df, variance, lambda at: special.chndtr(at.clip(0) * df, df, missed))

    return Omission(
        slope=(
            Estimator.normal(full[:, 1], 1, 1, 1 / (n * own)),
            Estimator.normal(subset[:, 1], 1, 1 + correlation * coefficient, 1 / n),
        ),
        ms_resid=(ms_resid(ms_full, n - 3, 0), ms_resid(ms_subset, n - 2, n * own * coefficient**2)),
        prediction=(
            Estimator.normal(full[:, 0] + full[:, 2], coefficient, coefficient, 1 / n + 1 / (n * own)),
            Estimator.normal(subset[:, 0], coefficient, 0, 1 / n),
        ),
        break_even=float(1 / np.sqrt(n * own)),
    )


@dataclass(frozen=True, eq=False)
class Study:
    x: Floats  # the first sample
    y: Floats
    hidden: Floats
    slope: Estimator


def confound(effect: float, link: float, n: int, seed: int) -> Study:
    """y = effect × x + hidden + error, and y is regressed on x alone.

    `link` is the correlation of x with the hidden variable. Assigning x at random makes it 0.
    """
    hidden, chance, error = noise(seed, 3, REPLICATES, MOST_CASES)[:, :, :n]
    x = link * hidden + np.sqrt(1 - link**2) * chance
    y = effect * x + hidden + error
    return Study(x[0], y[0], hidden[0], Estimator.slope(slopes(x, y), effect, effect + link, 2 - link**2, n))
