"""Tests of the model's assumptions. Each gives a size too, since a large n makes harmless departures significant."""

from typing import NamedTuple

import numpy as np
from scipy import special

from labkit.engine.arrays import Bools, Floats
from labkit.engine.qr import basis, new_directions
from labkit.regression.distributions import durbin_watson_p_value, f_p_value, normal_scores, t_p_value
from labkit.regression.influence import Influence
from labkit.regression.least_squares import LeastSquares


class Test(NamedTuple):
    size: float = np.nan
    statistic: float = np.nan
    p_value: float = np.nan


class Checks:
    """A test that cannot be made gives NaN."""

    def __init__(self, fit: LeastSquares) -> None:
        self.fit, self.residual, self.influence = fit, fit.weighted_residual, Influence(fit)
        self.q = basis(fit.design.factored, fit.solution)  # X = QR
        self.root_weights = np.ones(fit.n) if fit.design.weights is None else np.sqrt(fit.design.weights)

    def bend(self, x: Floats, powers: list[int]) -> Test:
        """The extra-sum-of-squares F for adding powers of x. Its size is the share of SSRes that they explain.

        With x² it is the test of car's residualPlots. With the fitted values' squares and cubes it is Ramsey's RESET.
        """
        x = x - x.mean() if self.fit.formula.intercept else x
        x = x / (np.abs(x).max() or 1)
        added = new_directions(self.q, np.column_stack([self.root_weights * x**power for power in powers]))
        extra_ss, df = float(np.sum((self.residual @ added) ** 2)), added.shape[1]
        if not 0 < df < self.fit.df_resid:
            return Test()
        ms_error = max(self.fit.ss_resid - extra_ss, 1e-15 * self.fit.ss_resid) / (self.fit.df_resid - df)
        f = extra_ss / df / ms_error
        return Test(extra_ss / self.fit.ss_resid, f, float(f_p_value(f, df, self.fit.df_resid - df)))

    def spread(self) -> Test:
        """Breusch and Pagan's test, in Koenker's form: n × the R² of the squared residuals on the predictors.

        Its size compares the residuals in the third of the cases where that regression is highest, and the lowest.
        """
        n, squares = self.fit.n, self.residual**2
        predictors = new_directions(np.full((n, 1), n**-0.5), self.q / self.root_weights[:, None])
        if not predictors.shape[1] or not np.ptp(squares) > 1e-9 * squares.max():
            return Test()
        explained = predictors @ (squares @ predictors)
        statistic = float(explained @ explained / squares.var())
        low, *_, high = (third.mean() for third in np.array_split(squares[np.argsort(explained, kind="stable")], 3))
        ratio = np.sqrt(high / low) if low else np.inf
        return Test(ratio, statistic, float(special.chdtrc(predictors.shape[1], statistic)))

    def normality(self) -> Test:
        """Shapiro and Francia's W′ is the squared correlation of the normal plot. Its p-value is Royston's (1993)."""
        r = self.influence.standardized[~np.isnan(self.influence.standardized)]
        if len(r) < 5 or not np.ptp(r):
            return Test()
        w, u = np.corrcoef(r, normal_scores(r, offset=3 / 8))[0, 1] ** 2, np.log(len(r))
        mean, sd = -1.2725 + 1.0521 * (np.log(u) - u), 1.0308 - 0.26758 * (np.log(u) + 2 / u)
        return Test(w, w, float(special.ndtr((mean - np.log(max(1 - w, 1e-300))) / sd)))

    def order(self) -> Test:
        """Durbin and Watson's d = Σ(e − the e before)² / Σe². It is small where neighbouring residuals are alike."""
        e = self.residual
        d = float(np.sum(np.diff(e) ** 2) / (e @ e))
        return Test(float(e[1:] @ e[:-1] / (e @ e)), d, durbin_watson_p_value(d, self.q))

    def outlier(self) -> tuple[int, Test]:
        """The largest studentized residual, and its case. Bonferroni multiplies its p by the number looked at."""
        t = self.influence.studentized
        case = int(np.nan_to_num(np.abs(t)).argmax())
        p_value = np.count_nonzero(~np.isnan(t)) * t_p_value(t[case], self.fit.df_resid - 1)
        return case, Test(abs(t[case]), t[case], float(np.minimum(p_value, 1)))


def is_extrapolation(fit: LeastSquares, rows: Floats) -> Bools:
    """Whether each new row of X has more leverage, x′(X′X)⁻¹x, than any case of the data."""
    largest = (fit.leverage if fit.design.weights is None else fit.leverage / fit.design.weights).max()
    return np.asarray(np.sum((fit.centred(rows) @ fit.solution.inverse) ** 2, axis=1) > largest * (1 + 1e-7))
