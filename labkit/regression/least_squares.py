"""Least squares: the b that makes SSRes = Σ(y − Xb)² least, and what follows from it.

A textbook writes b = (X′X)⁻¹X′y. Forming X′X loses half of the digits, so the engine writes X = QR instead, and then
(X′X)⁻¹ = R⁻¹R⁻ᵀ. It also centres the columns, and multiplies each row by the root of its weight.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from labkit.engine import qr
from labkit.engine.arrays import Bools, Floats
from labkit.errors import ModelError
from labkit.formula.columns import Values
from labkit.formula.design import Design
from labkit.formula.expression import Variable
from labkit.regression.distributions import t_multiplier, t_p_value


class LeastSquares:
    def __init__(self, candidates: Design, terms: Iterable[int] | None = None) -> None:
        """Fit some of a design's terms, by default all."""
        self.candidates = candidates
        self.term_positions = tuple(range(len(candidates.formula.terms)) if terms is None else sorted(terms))
        self.design, self.formula, self.chosen = candidates.of_terms(self.term_positions)
        self.columns = tuple(self.design.columns[place] for place in self.chosen)
        self.names, self.terms = tuple(column.name for column in self.columns), self.formula.names
        self.solution = qr.solve(self.design.factored, self.chosen)
        # A column that the others determine is aliased, and gets no estimate.
        self.estimated = [place for place, column in enumerate(self.chosen) if column not in self.solution.aliased]
        self.n, self.p = self.design.n, len(self.estimated)
        self.ss_resid, self.df_resid = self.solution.ss_resid, self.n - self.p
        self.ms_resid = self.ss_resid / self.df_resid if self.df_resid else np.nan
        self.sigma = self.ms_resid**0.5

    def with_terms(self, terms: Iterable[int]) -> "LeastSquares":
        return LeastSquares(self.candidates, terms)

    @cached_property
    def estimates(self) -> Floats:
        """b. The fit passes through the means, which gives the intercept."""
        means, slopes = self.design.factored.means, self.solution.slopes
        b = self._by_coefficient(slopes)
        if self.formula.intercept:
            b[0] += means[-1] - means[self.solution.kept] @ slopes
        return b

    def _by_coefficient(self, rows: Floats) -> Floats:
        """A copy, with a row of NaN for each aliased coefficient."""
        if not self.solution.aliased:
            return rows.copy()
        padded = np.full((len(self.names), *rows.shape[1:]), np.nan)
        padded[self.estimated] = rows
        return padded

    @cached_property
    def weighted_residual(self) -> Floats:
        """e = y − Xb, times the root of each weight."""
        factored = self.design.factored
        if self.ss_resid == 0:
            return np.zeros(self.n)
        return factored.rows[:, -1] - factored.rows @ qr.spread(factored, self.solution, self.solution.slopes)

    @property
    def residual(self) -> Floats:
        weights = self.design.weights
        return self.weighted_residual if weights is None else self.weighted_residual / np.sqrt(weights)

    @property
    def fitted(self) -> Floats:
        return self.design.y - self.residual

    @cached_property
    def leverage(self) -> Floats:
        """h, the diagonal of the hat matrix X(X′X)⁻¹X′."""
        return qr.leverages(self.design.factored, self.solution)

    @property
    def ss_model(self) -> float:
        """The squares of Q′y are the sequential sums of squares."""
        return float(np.sum(self.solution.effects[int(self.formula.intercept) :] ** 2))

    @property
    def ss_total(self) -> float:
        return self.ss_model + self.ss_resid

    @cached_property
    def covariance_root(self) -> Floats:
        """A row per coefficient. Times its own transpose it is (X′X)⁻¹, and times σ² that is the covariance of b."""
        root = self._by_coefficient(self.solution.inverse)
        if self.formula.intercept:  # undo the centring
            root[0] -= self.design.factored.means[self.solution.kept] @ self.solution.inverse
        return root

    @property
    def std_errors(self) -> Floats:
        return np.asarray(self.sigma * np.sqrt(np.vecdot(self.covariance_root, self.covariance_root)))

    def t_test(self, estimate: Floats, std_error: Floats, level: float = 0.95) -> dict[str, Floats]:
        """Each estimate's test against 0, and its confidence interval."""
        t = estimate / np.where(std_error > 0, std_error, np.nan)
        reach = t_multiplier(level, self.df_resid) * std_error
        test = {"estimate": estimate, "std_error": std_error, "t": t, "p_value": t_p_value(t, self.df_resid)}
        return test | {"ci_low": estimate - reach, "ci_high": estimate + reach}

    def centred(self, rows: Floats) -> Floats:
        """Rows of X as the engine has them: less the means, and without the aliased columns."""
        return (rows - rows[:, :1] * self.design.factored.means[self.chosen])[:, self.estimated]

    def linear(self, rows: Floats) -> tuple[Floats, Floats]:
        """For each row x, the estimate x′b and its standard error σ√(x′(X′X)⁻¹x)."""
        x = self.centred(rows)
        estimate = x @ self.solution.slopes + rows[:, :1].sum(axis=1) * self.design.factored.means[-1]
        return estimate, self.sigma * np.linalg.norm(x @ self.solution.inverse, axis=1)

    def ratio(self, top: Floats, bottom: Floats) -> tuple[Floats, Floats]:
        """top′b / bottom′b, and its standard error by the delta method."""
        (above, below), _ = self.linear(np.array([top, bottom]))
        if below == 0:
            raise ModelError("The denominator is 0, so there is no ratio.")
        gradient = (top - above / below * bottom) / below
        return np.array([above / below]), self.linear(gradient[None])[1]

    def at(self, values: Mapping[Variable, Values], cases: "pd.Index[str]") -> tuple[Floats, Floats]:
        """The mean response and its standard error, for cases with these values of the predictors."""
        rows = self.design.matrix(self.columns, values, len(cases))
        if not (estimable := self.is_estimable(rows)).all():
            case, aliased = cases[int(estimable.argmin())], ", ".join(self.aliased)
            raise ModelError(f"Case {case} cannot be predicted: it needs {aliased}, which the data could not estimate.")
        return self.linear(rows)

    def is_estimable(self, rows: Floats) -> Bools:
        return qr.obeys_relations(self.design.factored, self.solution, self.chosen, rows)

    @property
    def aliased(self) -> dict[str, list[str]]:
        """The coefficients that have no estimate, each with those whose columns add up to its own."""
        design, solution = self.design, self.solution
        makeups = {
            each: qr.makeup(design.factored, solution, each, self.formula.intercept) for each in solution.aliased
        }
        return {
            design.columns[each].name: [design.columns[part].name for part in makeups[each]] for each in sorted(makeups)
        }

    @cached_property
    def groups(self) -> list[list[int]]:
        """For each term, its places among the estimated coefficients."""
        groups: dict[object, list[int]] = {term: [] for term in (None, *self.formula.terms)}
        for place, column in enumerate(self.estimated):
            groups[self.columns[column].term].append(place)
        return list(groups.values())[1:]
