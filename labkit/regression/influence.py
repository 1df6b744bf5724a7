"""What each case does to the fit. Every leave-one-out measure has a closed form, so nothing is refitted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labkit.engine.arrays import Bools, Floats
from labkit.engine.qr import spread
from labkit.regression.least_squares import LeastSquares


class Influence:
    """Arrays with an entry for each case. A measure that is undefined for a case is NaN there."""

    def __init__(self, fit: LeastSquares) -> None:
        self._fit, self.residual, self.leverage = fit, fit.weighted_residual, fit.leverage
        self._one_less_h = np.where(self.leverage < 1, 1 - self.leverage, np.nan)
        self._ms_resid = fit.ms_resid or np.nan

    @cached_property
    def deleted_residual(self) -> Floats:
        """e / (1 − h): how far a case lies from the fit to all the others."""
        return self.residual / self._one_less_h

    @property
    def press(self) -> float:
        return float(self.deleted_residual @ self.deleted_residual)

    @cached_property
    def ms_without(self) -> Floats:
        """MSRes of the fit without the case: (SSRes − e² / (1 − h)) / (n − p − 1)."""
        fit = self._fit
        if fit.df_resid < 2 or not fit.ss_resid:
            return np.full(fit.n, np.nan)
        ss_without = fit.ss_resid - self.residual * self.deleted_residual
        # When one wild case holds nearly all of SSRes, that subtraction leaves no digits. So refit, for that case.
        for case in np.flatnonzero(ss_without < 1e-6 * fit.ss_resid):
            others = self.residual + self._hat_row(case) * self.deleted_residual[case]
            ss_without[case] = max(np.sum(np.delete(others, case) ** 2), 1e-32 * fit.ss_resid)
        return ss_without / (fit.df_resid - 1)

    @cached_property
    def standardized(self) -> Floats:
        """r = e / √(MSRes (1 − h)). Some books, such as Montgomery's, call this the studentized residual."""
        return np.asarray(self.residual / np.sqrt(self._ms_resid * self._one_less_h))

    @cached_property
    def studentized(self) -> Floats:
        """t = e / √(MSRes(without the case) (1 − h)). Those books call this R-student."""
        return np.asarray(self.residual / np.sqrt(self.ms_without * self._one_less_h))

    @property
    def cooks_d(self) -> Floats:
        """Cook's D = r² / p × h / (1 − h): how far all the fitted values move when the case is left out.

        r is `standardized`, above, which Montgomery calls the studentized residual.
        """
        p = self._fit.p or np.nan  # a model with no coefficient has no D
        return self.standardized**2 / p * self.leverage / self._one_less_h

    @property
    def dffits(self) -> Floats:
        """DFFITS = t √(h / (1 − h)): how far the case's own fitted value moves, in standard errors."""
        return np.asarray(self.studentized * np.sqrt(self.leverage / self._one_less_h))

    @property
    def covratio(self) -> Floats:
        """COVRATIO = (MSRes(without the case) / MSRes)^p / (1 − h): what the case does to the estimates' precision."""
        with np.errstate(over="ignore"):
            return np.asarray((self.ms_without / self._ms_resid) ** self._fit.p / self._one_less_h)

    def dfbetas(self, coefficients: list[int] | slice = slice(None)) -> Floats:
        """DFBETAS = (b − b without the case) / its standard error, where that change is (X′X)⁻¹x × e / (1 − h)."""
        root = self._fit.covariance_root[coefficients]
        shifts = (root / np.linalg.norm(root, axis=1, keepdims=True) @ self._to_q.T) @ self._fit.design.factored.rows.T
        shifts *= self.deleted_residual / np.sqrt(self.ms_without)
        return np.asarray(shifts.T)

    @property
    def _to_q(self) -> Floats:
        return spread(self._fit.design.factored, self._fit.solution, self._fit.solution.inverse)

    def _hat_row(self, case: np.intp) -> Floats:
        rows = self._fit.design.factored.rows
        return np.asarray(rows @ (self._to_q @ (rows[case] @ self._to_q)))


@dataclass(frozen=True)
class Measure:
    """A measure with its usual cutoff. A flag says "look at this case", never "delete it"."""

    label: str
    rule: str
    cutoff: Callable[[int, int], float]  # of n and p
    centre: float = 0.0
    two_sided: bool = True

    def flags(self, values: Floats, n: int, p: int) -> Bools:
        return np.asarray(np.abs(values - self.centre) > self.cutoff(n, p))


MEASURES = {
    "cooks_d": Measure("Cook's D", "4/n", lambda n, p: 4 / n, two_sided=False),
    "leverage": Measure("Leverage", "2p/n", lambda n, p: 2 * p / n, two_sided=False),
    "studentized": Measure("Studentized residual", "±2", lambda n, p: 2.0),
    "dffits": Measure("DFFITS", "±2√(p/n)", lambda n, p: 2 * (p / n) ** 0.5),
    "dfbetas": Measure("DFBETAS", "±2/√n", lambda n, p: 2 / n**0.5),
    "covratio": Measure("COVRATIO", "1 ± 3p/n", lambda n, p: 3 * p / n, centre=1.0),
}
LARGE_COOKS_D = 1.0  # the usual cutoff for concern. 4/n is only a screen, and flags more


def cook_contour(cooks_d: float, leverage: Floats, p: int) -> Floats:
    """The standardized residual at which a case of this leverage has this Cook's D."""
    return np.sqrt(cooks_d * p * (1 - leverage) / leverage)
