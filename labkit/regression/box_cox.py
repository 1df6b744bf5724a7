"""Box-Cox: which power of the response makes the model most likely?"""

from functools import cached_property

import numpy as np
from scipy import special

from labkit.engine.arrays import Floats
from labkit.engine.qr import basis
from labkit.errors import DataError, ModelError
from labkit.regression.least_squares import LeastSquares

MOST_POWER = 3.0


class BoxCox:
    def __init__(self, fit: LeastSquares) -> None:
        design, name = fit.design, fit.formula.response.name
        if (y := design.y).min() <= 0:
            case = design.labels[y.argmin()]
            raise DataError(f"Box-Cox needs a positive response, but {name} is {y.min():g} for case {case}.")
        if not fit.formula.intercept or not fit.df_resid:
            raise ModelError("Box-Cox needs a model with an intercept, and more cases than coefficients.")
        self.fit, self._logs = fit, np.log(y) - np.log(y).mean()
        self._q = basis(design.factored, fit.solution)
        self._roots = 1.0 if design.weights is None else np.sqrt(design.weights)

    def transformed(self, power: float) -> Floats:
        """(y^power − 1) / power, which tends to log y at 0. y is in units of its geometric mean."""
        return np.asarray(self._logs * special.exprel(power * self._logs))

    def log_likelihood(self, power: float) -> float:
        """−n/2 × log SSRes, up to a constant. Those units put every power's SSRes on one scale."""
        with np.errstate(all="ignore"):
            z = self._roots * self.transformed(power)
            residual = z - self._q @ (z @ self._q)
            height = -self.fit.n / 2 * np.log(residual @ residual + 1e-300)
        return float(height) if np.isfinite(height) else -1e300

    @cached_property
    def profile(self) -> tuple[Floats, Floats]:
        powers = np.linspace(-MOST_POWER, MOST_POWER, 61)
        return powers, np.array([self.log_likelihood(power) for power in powers])

    @cached_property
    def best(self) -> tuple[float, float, float]:
        """The most likely power, and the ends of its 95% interval: where the log-likelihood has fallen by χ²/2."""
        from scipy import optimize  # slow to import

        powers, heights = self.profile
        around = powers[max(heights.argmax() - 1, 0) : heights.argmax() + 2]
        peak = optimize.minimize_scalar(
            lambda power: -self.log_likelihood(power), bounds=(around[0], around[-1]), options={"xatol": 1e-8}
        )
        floor = -peak.fun - special.chdtri(1, 0.05) / 2

        def end(limit: float) -> float:
            if self.log_likelihood(limit) >= floor:
                return limit
            return float(optimize.brentq(lambda power: self.log_likelihood(power) - floor, peak.x, limit))

        return float(peak.x), end(-MOST_POWER), end(MOST_POWER)
