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


def normal_scores(values: Floats) -> Floats:
    """Where each value's rank falls in a standard normal sample of this size, as in R's qqnorm()."""
    n = int(np.count_nonzero(~np.isnan(values)))
    offset = 3 / 8 if n <= 10 else 1 / 2
    scores = np.full(len(values), np.nan)
    scores[np.argsort(values, kind="stable")[:n]] = special.ndtri((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
    return scores
