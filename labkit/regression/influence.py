"""What each case does to the fit. Every leave-one-out measure has a closed form, so nothing is refitted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labkit.regression.arrays import Bools, Floats
from labkit.regression.solution import BLOCK_ROWS, Columns, Solution

LEVERAGE_ONE = 1 - 1e-10


class Influence:
    """Arrays with an entry for each case. A measure that is undefined for a case is NaN there."""

    def __init__(self, columns: Columns, solution: Solution) -> None:
        self._rows, self._solution = columns.rows, solution
        self.n, self.p = len(columns.rows), len(solution.kept)
        self._df = self.n - self.p

    def _padded(self, by_kept: Floats) -> Floats:
        """With zeros for the columns outside the model, which saves copying the others out of X."""
        padded = np.zeros((self._rows.shape[1], *by_kept.shape[1:]))
        padded[self._solution.kept] = by_kept
        return padded

    @cached_property
    def weighted_residual(self) -> Floats:
        if self._solution.ss_resid == 0:
            return np.zeros(self.n)
        return self._rows[:, -1] - self._rows @ self._padded(self._solution.slopes)

    @cached_property
    def leverage(self) -> Floats:
        """h: the squared length of a case's row of Q = XR⁻¹."""
        inverse, leverage = self._padded(self._solution.inverse).T, np.empty(self.n)
        for start in range(0, self.n, BLOCK_ROWS):
            q = inverse @ self._rows[start : start + BLOCK_ROWS].T
            np.einsum("ji,ji->i", q, q, out=leverage[start : start + BLOCK_ROWS])
        leverage[leverage > LEVERAGE_ONE] = 1
        return leverage

    @property
    def _slack(self) -> Floats:
        return np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @property
    def press(self) -> float:
        deleted = self.weighted_residual / self._slack
        return float(deleted @ deleted)

    @property
    def _ms_resid(self) -> float:
        return self._solution.ss_resid / self._df if self._df and self._solution.ss_resid else np.nan

    @cached_property
    def _ms_without(self) -> Floats:
        """MSRes of the fit without each case."""
        if self._df < 2 or not self._solution.ss_resid:
            return np.full(self.n, np.nan)
        residual, slack = self.weighted_residual, self._slack
        ss = self._solution.ss_resid - residual**2 / slack
        # When one wild case holds nearly all of SSRes, that subtraction leaves no digits. Add up the rest instead.
        for case in np.flatnonzero(ss < 1e-6 * self._solution.ss_resid):
            inverse = self._padded(self._solution.inverse)
            others = residual + self._rows @ (inverse @ (self._rows[case] @ inverse)) * residual[case] / slack[case]
            others[case] = 0
            ss[case] = max(others @ others, 1e-32 * self._solution.ss_resid)
        return ss / (self._df - 1)

    @property
    def standardized(self) -> Floats:
        return np.asarray(self.weighted_residual / np.sqrt(self._ms_resid * self._slack))

    @property
    def studentized(self) -> Floats:
        return np.asarray(self.weighted_residual / np.sqrt(self._ms_without * self._slack))

    @property
    def cooks_d(self) -> Floats:
        return self.standardized**2 * self.leverage / (self._slack * (self.p or np.nan))

    @property
    def dffits(self) -> Floats:
        return np.asarray(self.studentized * np.sqrt(self.leverage / self._slack))

    @property
    def covratio(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray((self._ms_without / self._ms_resid) ** self.p / self._slack)

    def dfbetas(self, covariance_root: Floats) -> Floats:
        """How far each case moves each estimate, in standard errors. The root has a row for each estimate."""
        directions = covariance_root / np.linalg.norm(covariance_root, axis=1, keepdims=True)
        shifts = (directions @ self._padded(self._solution.inverse).T) @ self._rows.T
        shifts *= self.weighted_residual / (self._slack * np.sqrt(self._ms_without))
        return np.asarray(shifts.T)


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
LARGE_COOKS_D = 1.0


def cook_contour(cooks_d: float, leverage: Floats, p: int) -> Floats:
    """The standardized residual at which a case of this leverage has this Cook's D."""
    return np.sqrt(cooks_d * p * (1 - leverage) / leverage)
