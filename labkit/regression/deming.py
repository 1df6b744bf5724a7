"""Deming regression: a line for when x is measured with error too."""

import numpy as np

from labkit.engine.arrays import Floats
from labkit.errors import ModelError
from labkit.formula.design import Design


def one_predictor(design: Design, what: str) -> Floats:
    if not design.formula.intercept or len(design.columns) != 2 or design.has_factors:
        raise ModelError(f'{what} takes an intercept and one numeric predictor, as in "y ~ x".')
    return design.matrix(design.columns, design.values, design.n)[:, 1]


def deming_slope(x: Floats, y: Floats, variance_ratio: float) -> Floats:
    """Along the last axis. Of the root's two forms, each is used where it has no cancellation."""
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    gap, cross = np.vecdot(y, y) - variance_ratio * np.vecdot(x, x), 2 * np.vecdot(x, y)
    root = np.hypot(gap, np.sqrt(variance_ratio) * cross)
    with np.errstate(all="ignore"):
        return np.asarray(np.where(gap > 0, (gap + root) / cross, variance_ratio * cross / (root - gap)))
