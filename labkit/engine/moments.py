"""Means, spreads and correlations: for all the cases, and without each fold. Ridge and the lasso need no more.

This is the one place that forms X′X. A penalty steadies the equations, so the digits that this loses are not missed.
Each fold's rows are read once. Any training sample's sums are then the total less that fold's.
"""

import numpy as np

from labkit.engine.arrays import Floats, Ints
from labkit.engine.qr import ROUNDING
from labkit.errors import DataError

MOST_SUMS = 20_000_000
LOST = 1e-12  # a variance this small, beside the one that it was subtracted from, is rounding error


class Moments:
    """Arrays have a row for each sample. Sample 0 is all the cases, and sample f + 1 is those outside fold f."""

    def __init__(self, matrix: Floats, weights: Floats | None, fold: Ints | None) -> None:
        """Takes over `matrix`, which is [1 X y], and changes it in place."""
        folds, width = 0 if fold is None else int(fold.max()) + 1, matrix.shape[1]
        if folds * width**2 > MOST_SUMS:
            raise DataError(f"With {width - 2:,} columns, use at most {MOST_SUMS // width**2:,} folds.")
        with np.errstate(all="ignore"):
            self._centre = np.average(matrix, axis=0, weights=weights) * (np.arange(width) > 0)
            matrix -= self._centre
            if weights is not None:
                matrix *= np.sqrt(weights)[:, None]
            parts = [matrix.T] if fold is None else (matrix.T.take(np.flatnonzero(fold == f), 1) for f in range(folds))
            self._sums = np.array([part @ part.T for part in parts])
        if not np.isfinite(total := self._sums.sum(axis=0)).all():
            raise DataError("Some values are too large to be squared. Change their units.")
        sums = np.concatenate([total[None], total - self._sums[:folds]])
        sums /= sums[:, :1, :1].copy()
        offsets = sums[:, 0, 1:]
        covariances = sums[:, 1:, 1:] - offsets[:, :, None] * offsets[:, None]
        variances = covariances.diagonal(axis1=1, axis2=2)
        self.means = self._centre[1:] + offsets
        varies = variances > np.maximum(LOST * variances[0], (ROUNDING * self.means) ** 2)
        self.spreads = np.sqrt(np.where(varies, variances, np.inf))  # dividing by it turns a constant column to zeros
        self.correlations = covariances[:, :-1, :-1] / (self.spreads[:, :-1, None] * self.spreads[:, None, :-1])
        self.with_y = covariances[:, :-1, -1] / self.spreads[:, :-1]  # each scaled column's covariance with y

    @property
    def fold_weights(self) -> Floats:
        return self._sums[:, 0, 0]

    def held_out_mse(self, slopes: Floats) -> Floats:
        """Each fold's mean squared error, from the slopes (by fold, model and column) that were fitted without it."""
        means = self.means[1:] - self._centre[1:]
        intercepts = means[:, -1:, None] - slopes @ means[:, :-1, None]
        to_error = np.concatenate([intercepts, slopes, -np.ones_like(intercepts)], axis=2)
        return np.asarray(np.vecdot(to_error @ self._sums, to_error).clip(min=0) / self.fold_weights[:, None])
