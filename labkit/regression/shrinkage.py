"""Ridge regression and the lasso. Each pulls the slopes toward 0, and accepts some bias for less variance.

Both scale every predictor to a standard deviation of 1 first, so that its units do not matter. The intercept is free.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from labkit.engine.arrays import Floats, Ints
from labkit.engine.lasso_path import lasso_path
from labkit.engine.moments import Moments
from labkit.errors import ModelError, require_choice
from labkit.formats import listing
from labkit.formula.design import Design
from labkit.regression.least_squares import LeastSquares
from labkit.regression.resampling import over_folds

PENALTIES_TRIED = 100


def ridge(moments: Moments, penalties: Floats) -> Floats:
    """b = (R + kI)⁻¹r, where R holds the predictors' correlations and r their covariances with y."""
    values, vectors = _eigen(moments)  # with R = V D V′, that inverse is V (D + k)⁻¹ V′ for every k
    along = (moments.with_y[:, None] @ vectors) / (values[:, None] + penalties[:, None])
    return np.asarray(along @ vectors.swapaxes(1, 2))


def ridge_vif(moments: Moments, penalty: float) -> Floats:
    """The diagonal of (R + kI)⁻¹ R (R + kI)⁻¹."""
    (values, *_), (vectors, *_) = _eigen(moments)
    return np.asarray(vectors**2 @ (1 / (values + penalty) / (1 + penalty / values)))


def _eigen(moments: Moments) -> tuple[Floats, Floats]:
    """A direction in which the predictors do not vary gets ∞, and so no slope."""
    values, vectors = np.linalg.eigh(moments.correlations)
    return np.where(values > 1e-14 * values.shape[1], values, np.inf), vectors


def lasso(moments: Moments, penalties: Floats) -> Floats:
    """The b that makes SSRes / 2n + penalty × Σ|b| least. It has no formula, and some of its slopes are exactly 0."""
    return lasso_path(moments.correlations, moments.with_y, penalties)


SHRINKERS = {"lasso": lasso, "ridge": ridge}


class Choice(NamedTuple):
    """What cross-validation found, for each penalty from the largest down."""

    penalties: Floats
    mse: Floats
    std_error: Floats
    estimates: Floats  # fitted to all the cases

    @property
    def best(self) -> int:
        return int(self.mse.argmin())

    @property
    def one_se(self) -> int:
        """The largest penalty whose error is within one standard error of the best."""
        return int((self.mse <= self.mse[self.best] + self.std_error[self.best]).argmax())


class Shrinkage:
    def __init__(self, design: Design, method: str, fold: Ints | None = None) -> None:
        require_choice("method", method, SHRINKERS)
        self.design, self.method, self.names = design, method, tuple(column.name for column in design.columns)
        if not design.formula.intercept or len(self.names) < 2:
            raise ModelError("Ridge regression and the lasso need an intercept, and at least one predictor.")
        self.moments = Moments(design.with_response(design.columns), design.weights, fold)
        if np.isinf(self.moments.spreads[0, :-1]).all():
            raise ModelError("Ridge regression and the lasso need a predictor that varies.")

    @cached_property
    def least_squares(self) -> LeastSquares:
        return LeastSquares(self.design)

    @property
    def largest_penalty(self) -> float:
        """For the lasso, the least that makes every slope 0. Ridge's never quite get there."""
        return 1000.0 if self.method == "ridge" else (float(np.abs(self.moments.with_y[0]).max()) or 1.0)

    def _slopes(self, penalties: Floats) -> Floats:
        """By sample, penalty and column, in the data's own units."""
        return np.asarray(SHRINKERS[self.method](self.moments, penalties) / self.moments.spreads[:, None, :-1])

    def _with_intercept(self, slopes: Floats) -> Floats:
        means = self.moments.means[0]
        return np.column_stack([means[-1] - slopes @ means[:-1], slopes]) + 0.0  # adding 0 turns −0 into 0

    def estimates(self, penalties: Floats) -> Floats:
        """A row per penalty. A penalty of 0 is least squares."""
        estimates = self._with_intercept(self._slopes(np.where(penalties, penalties, self.largest_penalty))[0])
        if not penalties.all():
            if aliased := self.least_squares.aliased:
                raise ModelError(f"With a penalty of 0, {listing(aliased)} has no estimate. Start above 0.")
            estimates[penalties == 0] = self.least_squares.estimates
        return estimates

    def standardized(self, estimates: Floats) -> Floats:
        """The slopes, in standard deviations of y for one standard deviation of x."""
        spreads = np.nan_to_num(self.moments.spreads[0], posinf=0)
        return np.asarray(estimates[..., 1:] * spreads[:-1] / spreads[-1])

    def terms_used(self, estimates: Floats) -> tuple[str, ...]:
        used = (column.term for column, estimate in zip(self.design.columns, estimates, strict=True) if estimate)
        return tuple(term.name for term in dict.fromkeys(used) if term)

    def r2(self, estimates: Floats) -> float:
        b, moments = self.standardized(estimates), self.moments
        return float(2 * b @ moments.with_y[0] / moments.spreads[0, -1] - b @ moments.correlations[0] @ b)

    def cross_validated(self) -> Choice:
        """Each fold is predicted from the others, which are scaled and fitted afresh. The lasso's range is glmnet's."""
        reach = 1e-8 if self.method == "ridge" else 1e-4 if self.design.n >= len(self.names) - 1 else 1e-2
        penalties = self.largest_penalty * reach ** np.linspace(0, 1, PENALTIES_TRIED)
        slopes = self._slopes(penalties)
        mse, std_error = over_folds(self.moments.held_out_mse(slopes[1:]), self.moments.fold_weights)
        return Choice(penalties, mse, std_error, self._with_intercept(slopes[0]))
