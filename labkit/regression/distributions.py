"""Tail areas and quantiles. They come from scipy.special, which imports in a fraction of scipy.stats's time."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from labkit.engine.arrays import Floats
from labkit.errors import LabkitError


def t_p_value(t: ArrayLike, df: ArrayLike) -> Floats:
    return np.asarray(2 * special.stdtr(np.asarray(df, float), -np.abs(np.asarray(t, float))))


def t_multiplier(level: float, df: float) -> float:
    """How many standard errors a confidence interval reaches on each side."""
    if not isinstance(level, float) or not 0 < level < 1:
        raise LabkitError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
    return _t_quantile((1 + level) / 2, float(df))


@lru_cache(maxsize=256)
def _t_quantile(probability: float, df: float) -> float:
    return float(special.stdtrit(df, probability))


def f_p_value(f: ArrayLike, df: ArrayLike, df_resid: ArrayLike) -> Floats:
    return np.asarray(special.fdtrc(np.asarray(df, float), np.asarray(df_resid, float), np.asarray(f, float)))


def f_log_p_value(f: Floats, df: Floats, df_resid: Floats) -> Floats:
    """log p, which still tells terms apart where p itself has underflowed to 0."""
    with np.errstate(all="ignore"):
        log_p = np.log(f_p_value(f, df, df_resid))
        if (far := log_p < -600).any():
            # The leading terms of the incomplete beta function's continued fraction.
            a, b = df_resid[far] / 2, df[far] / 2
            x = a / (a + b * f[far])
            log_p[far] = a * np.log(x) + b * np.log1p(-x) - special.betaln(a, b) - np.log(a - a * (a + b) * x / (a + 1))
    return np.asarray(log_p)


def normal_scores(values: Floats, offset: float | None = None) -> Floats:
    """Where each value's rank falls in a standard normal sample of this size, as in R's qqnorm()."""
    n = int(np.count_nonzero(~np.isnan(values)))
    offset = offset or (3 / 8 if n <= 10 else 1 / 2)
    scores = np.full(len(values), np.nan)
    scores[np.argsort(values, kind="stable")[:n]] = special.ndtri((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
    return scores


def normal_band(n: int, ranks: Floats) -> Floats:
    """Two rows, between which the value of each rank falls in 95% of standard normal samples of n."""
    return np.asarray(special.ndtri(special.betaincinv(ranks, n + 1 - ranks, [[0.025], [0.975]])))


def durbin_watson_p_value(d: float, q: Floats) -> float:
    """The chance of so small a d, given X = QR. As in R's dwtest, it is exact below 100 cases, and then normal."""
    (n, p), steps = q.shape, np.diff(q, axis=0)
    if n >= 100:
        trace, bends = 2 * (n - 1) - np.sum(steps**2), np.diff(steps, axis=0, prepend=0, append=0)
        trace_of_square = 2 * (3 * n - 4) - 2 * np.sum(bends**2) + np.sum((steps.T @ steps) ** 2)
        variance = 2 * (trace_of_square - trace**2 / (n - p)) / ((n - p) * (n - p + 2))
        return float(special.ndtr((d - trace / (n - p)) / np.sqrt(variance)))
    # d is below its value when Σ (λ − d) z² is below 0, for independent normal z. This is Imhof's (1961) integral.
    gaps = np.linalg.svd(np.diff(np.eye(n) - q @ q.T, axis=0), compute_uv=False) ** 2
    gaps = np.append(gaps, 0)[: n - p] - d
    products = np.exp(np.arange(-32, 32, 0.1))[:, None] * gaps
    heights = np.sin(np.arctan(products).sum(axis=1) / 2) * np.exp(-np.log1p(products**2).sum(axis=1) / 4)
    return float(np.clip(0.5 - 0.1 * heights.sum() / np.pi, 0, 1))
