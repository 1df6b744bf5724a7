"""What the experiments share: noise that holds still while a slider moves, and sampling distributions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from labkit.engine.arrays import Floats

REPLICATES = 2_000


@lru_cache(maxsize=8)
def noise(seed: int, *shape: int) -> Floats:
    """Standard normal draws. An experiment asks for its largest size and uses a corner, so samples grow by adding."""
    draws = np.random.default_rng(seed).standard_normal(shape)
    draws.flags.writeable = False
    return draws


@dataclass(frozen=True, eq=False)
class Estimator:
    """Its value in each simulated sample, and its mean, variance and distribution function in theory."""

    draws: Floats
    truth: float
    mean: float
    variance: float
    cdf: Callable[[Floats], Floats]

    @classmethod
    def normal(cls, draws: Floats, truth: float, mean: float, variance: float) -> "Estimator":
        return cls(draws, truth, mean, variance, lambda at: special.ndtr((at - mean) / np.sqrt(variance)))

    @classmethod
    def slope(cls, draws: Floats, truth: float, mean: float, ratio: float, n: int) -> "Estimator":
        """Of a line through n normal pairs, where `ratio` is the error's variance over that of x. It follows a t."""
        scale = np.sqrt(ratio / (n - 1))
        return cls(draws, truth, mean, ratio / (n - 3), lambda at: special.stdtr(n - 1, (at - mean) / scale))

    @property
    def bias(self) -> float:
        return self.mean - self.truth

    @property
    def mse(self) -> float:
        return self.bias**2 + self.variance

    @property
    def simulated_mse(self) -> float:
        return float(np.mean((self.draws - self.truth) ** 2))


def fit_each(x: Floats, responses: Floats) -> tuple[Floats, Floats, Floats]:
    """One X and a row of responses per sample. Gives each sample's estimates and MSRes, and the map from y to b."""
    q, r = np.linalg.qr(x)
    effects = responses @ q
    residual = responses - effects @ q.T
    inverse = np.linalg.inv(r)
    return effects @ inverse.T, np.vecdot(residual, residual) / (x.shape[0] - x.shape[1]), inverse @ q.T


def slopes(x: Floats, y: Floats) -> Floats:
    """Of a least-squares line through each row."""
    x = x - x.mean(axis=-1, keepdims=True)
    return np.asarray(np.vecdot(x, y) / np.vecdot(x, x))
