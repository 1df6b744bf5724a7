"""How far the predictors repeat one another."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from labkit.engine.arrays import Floats
from labkit.engine.qr import triangle
from labkit.errors import ModelError
from labkit.regression.distributions import f_p_value
from labkit.regression.least_squares import LeastSquares

MODERATE_VIF, SERIOUS_VIF = 5.0, 10.0


def vif(fit: LeastSquares) -> Floats:
    """Each term's variance inflation factor: VIF = 1 / (1 − R²), where R² is from regressing it on the other terms.

    That regression's total sum of squares is the column's own, and its SSRes is 1 over the column's entry on the
    diagonal of (X′X)⁻¹. So VIFⱼ = Σ(xⱼ − x̄ⱼ)² × [(X′X)⁻¹]ⱼⱼ, and no regression has to be run.

    The fit holds X′X as T′T, where T is a small triangular matrix. Below T's first row, which is the intercept's, the
    squares in its column j add up to Σ(xⱼ − x̄ⱼ)². The squares in row j of T⁻¹ add up to [(X′X)⁻¹]ⱼⱼ.
    """
    t_below = fit.solution.triangle[1:, :] if fit.formula.intercept else fit.solution.triangle
    t_inverse = fit.solution.inverse
    ss_total_x, ss_resid_x = (t_below**2).sum(axis=0), 1 / (t_inverse**2).sum(axis=1)
    of_x = ss_total_x / ss_resid_x  # that is 1 / (1 − R²), since 1 − R² = SSRes / SSTotal
    # `own` lists a term's columns. A numeric x has just one, and a factor may have several.
    of_term = [of_x[own[0]] if len(own) == 1 else _generalised(t_below[:, own], t_inverse[own]) for own in fit.groups]
    return np.maximum(of_term, 1.0)  # only rounding could put it below 1


def _generalised(columns: Floats, rows: Floats) -> float:
    """Fox and Monette's VIF for a term of several columns. It has a squared volume in place of each sum of squares."""
    volumes = triangle(columns).diagonal() * triangle(rows.T).diagonal() if len(rows) else np.inf
    with np.errstate(over="ignore"):
        return float(np.prod(volumes**2))


def se_inflation(fit: LeastSquares, vifs: Floats) -> Floats:
    """How many times larger the overlap makes a standard error: √VIF, or GVIF^(1 / (2 df))."""
    return np.asarray(vifs ** (0.5 / np.array([max(len(group), 1) for group in fit.groups])))


def comparable_vif(fit: LeastSquares) -> Floats:
    """VIF, or GVIF^(1 / df). The usual thresholds apply to this, however many columns a term has."""
    return se_inflation(fit, vif(fit)) ** 2


def correlations(columns: Floats) -> Floats:
    """Between columns that are already centred. NaN for a constant."""
    lengths = np.linalg.norm(columns, axis=0)
    unit = columns / np.where(lengths > 0, lengths, np.nan)
    return np.asarray(np.clip(unit.T @ unit, -1, 1))


@dataclass(frozen=True, eq=False)
class SlopePair:
    """Two slopes of a fit, taken together. Everything about their precision follows from the two columns' own parts,
    which are what the other columns leave of them: how far each spreads, and how they are correlated."""

    fit: LeastSquares
    positions: list[int]  # among the fit's coefficients
    spreads: Floats  # the root of each own part's sum of squares
    correlation: float

    @classmethod
    def of(cls, fit: LeastSquares, positions: list[int]) -> Self:
        """The own parts' sums of squares and products are the inverse of the pair's block of (X′X)⁻¹."""
        roots = fit.covariance_root[positions]
        lengths = np.linalg.norm(roots, axis=1)
        r = -float(roots[0] @ roots[1] / lengths.prod())
        if 1 - r**2 < 1e-14:
            raise ModelError("These two terms are so alike that their ellipse is a line.")
        return cls(fit, positions, 1 / (lengths * np.sqrt(1 - r**2)), r)

    def with_correlation(self, correlation: float) -> Self:
        return replace(self, correlation=correlation)

    @property
    def slopes(self) -> Floats:
        return self.fit.estimates[self.positions]

    @property
    def std_errors(self) -> Floats:
        """σ / (spread × √(1 − r²))"""
        return np.asarray(self.fit.sigma / (self.spreads * np.sqrt(1 - self.correlation**2)))

    @property
    def intervals(self) -> tuple[Floats, Floats]:
        test = self.fit.t_test(self.slopes, self.std_errors)
        return test["ci_low"], test["ci_high"]

    @property
    def vifs(self) -> Floats:
        """A VIF is in proportion to its slope's variance."""
        terms = [self.fit.terms.index(self.fit.names[each]) for each in self.positions]
        return np.asarray(vif(self.fit)[terms] * (self.std_errors / self.fit.std_errors[self.positions]) ** 2)

    @property
    def p_value(self) -> float:
        """Of the F test that both slopes are 0."""
        first, second = self.slopes * self.spreads
        extra_ss = first**2 + 2 * self.correlation * first * second + second**2
        return float(f_p_value(extra_ss / 2 / self.fit.sigma**2, 2, self.fit.df_resid))

    def fresh_slopes(self, normals: Floats) -> Floats:
        """Turns two rows of standard normal draws into the slopes of new samples, were these slopes the true ones.

        The two estimates are correlated as the two own parts are, but with the opposite sign.
        """
        r = -self.correlation
        errors = np.array([normals[0], r * normals[0] + np.sqrt(1 - r**2) * normals[1]])
        return np.asarray(self.slopes[:, None] + self.std_errors[:, None] * errors)

    def ellipse(self, angles: Floats) -> Floats:
        """The edge of the joint 95% confidence region: a circle of radius √(2F), stretched as those draws are."""
        radius = np.sqrt(2 * special.fdtri(2, self.fit.df_resid, 0.95))
        return self.fresh_slopes(radius * np.array([np.cos(angles), np.sin(angles)]))

    def own_parts(self, rows: Floats) -> Floats:
        """For these rows of X, a column for each of the two."""
        roots = self.fit.covariance_root[self.positions] * self.spreads[:, None]  # so that units cost no digits
        return np.asarray(self.fit.centred(rows) @ self.fit.solution.inverse @ np.linalg.pinv(roots) * self.spreads)
