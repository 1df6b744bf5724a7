"""Ridge regression: b = (X′X + kI)⁻¹X′y, with the predictors centred and scaled to length 1."""

import numpy as np

from labkit.engine.arrays import Floats
from labkit.errors import ModelError
from labkit.formats import listing
from labkit.regression.least_squares import LeastSquares


class Ridge:
    """With X = UDV′, that is V D / (D² + k) U′y, so one decomposition serves every k."""

    def __init__(self, fit: LeastSquares) -> None:
        if not fit.formula.intercept or fit.p < 2:
            raise ModelError("Ridge regression needs an intercept and at least one predictor that varies.")
        columns, slopes = fit.design.factored, fit.chosen[1:]
        self.fit, self._means, self._y = fit, columns.means[[*slopes, -1]], columns.triangle[:, -1]
        self._lengths = np.linalg.norm(columns.triangle[:, slopes], axis=0)
        if (constant := self._lengths <= columns.noise[slopes]).any():
            raise ModelError(f"{fit.names[1 + constant.argmax()]} is constant. Take it out of the formula.")
        self._unit = columns.triangle[:, slopes] / self._lengths
        self._left, self._values, self._right = np.linalg.svd(self._unit, full_matrices=False)

    def _shrunk_inverse(self, penalty: float) -> Floats:
        if not penalty and self.fit.aliased:
            raise ModelError(f"With a penalty of 0, {listing(self.fit.aliased)} has no estimate. Start above 0.")
        return np.asarray(self._right.T * (self._values / (self._values**2 + penalty)))

    def _unit_slopes(self, penalty: float) -> Floats:
        return np.asarray(self._shrunk_inverse(penalty) @ (self._y @ self._left))

    def standardized(self, penalty: float) -> Floats:
        """In standard deviations of y for one standard deviation of x."""
        return self._unit_slopes(penalty) / np.linalg.norm(self._y)

    def estimates(self, penalty: float) -> Floats:
        slopes = self._unit_slopes(penalty) / self._lengths
        return np.array([self._means[-1] - self._means[:-1] @ slopes, *slopes])

    def vif(self, penalty: float) -> Floats:
        return np.asarray((self._shrunk_inverse(penalty) ** 2).sum(axis=1))

    def r2(self, penalty: float) -> float:
        residual = self._y - self._unit @ self._unit_slopes(penalty)
        return float(1 - residual @ residual / (self._y @ self._y))
