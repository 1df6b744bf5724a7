"""When least squares will not do: Box-Cox, Huber, Deming and ridge regression."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from labkit import formats
from labkit.errors import DataError, LabkitError, ModelError, require_between
from labkit.regression import summary
from labkit.regression.arrays import Floats
from labkit.regression.design import Design, Weights, build_design
from labkit.regression.fit import Fit, ols

MOST_POWER = 3.0
HUBER_CUTOFF = 1.345  # gives 95% of least squares' precision when the errors are normal


def box_cox(formula: str, data: pd.DataFrame, weights: Weights = None) -> "pd.Series[float]":
    """The power of the response that makes the model most likely: estimate, ci_low and ci_high (95%).

    1 means no transformation, 0.5 the square root, and 0 the log. Choose a simple power inside the interval. Powers
    from −3 to 3 are tried, so an answer at either end means "that or beyond".
    """
    return pd.Series(BoxCox(ols(formula, data, weights)).best, ["estimate", "ci_low", "ci_high"])


class BoxCox:
    def __init__(self, fit: Fit) -> None:
        design, name = fit.design, fit.model.response.name
        if (y := design.y).min() <= 0:
            case = design.labels[y.argmin()]
            raise DataError(f"Box-Cox needs a positive response, but {name} is {y.min():g} for case {case}.")
        if not fit.model.intercept or not fit.df_resid:
            raise ModelError("Box-Cox needs a model with an intercept, and more cases than coefficients.")
        self.fit, self._logs = fit, np.log(y) - np.log(y).mean()
        self._basis = design.factored.rows[:, fit.solution.kept] @ fit.solution.inverse
        self._roots = 1.0 if design.weights is None else np.sqrt(design.weights)

    def log_likelihood(self, power: float) -> float:
        """Up to a constant. Dividing y by its geometric mean puts every power's SSRes on one scale."""
        with np.errstate(all="ignore"):
            z = self._roots * self._logs * special.exprel(power * self._logs)
            residual = z - self._basis @ (z @ self._basis)
            return float(
                np.nan_to_num(-self.fit.n / 2 * np.log(residual @ residual + 1e-300), nan=-1e300, neginf=-1e300)
            )

    @cached_property
    def profile(self) -> tuple[Floats, Floats]:
        powers = np.linspace(-MOST_POWER, MOST_POWER, 61)
        return powers, np.array([self.log_likelihood(power) for power in powers])

    @cached_property
    def best(self) -> tuple[float, float, float]:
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

    def refit(self, power: float) -> Fit:
        """The same model for (y^power − 1) / power, with y in units of its geometric mean."""
        design = self.fit.candidates
        values = {**design.values, design.formula.response: self._logs * special.exprel(power * self._logs)}
        return Fit(replace(design, values=values), self.fit.term_positions)


def huber(formula: str, data: pd.DataFrame, cutoff: float = HUBER_CUTOFF) -> "Huber":
    """Robust regression, which gives less weight to cases more than `cutoff` scale units from the fit.

    It resists wild responses, but not cases of high leverage. The numbers are those of R's MASS::rlm, at convergence.
    """
    require_between("cutoff", cutoff, 0.1, 100)
    return fit_huber(build_design(formula, data), cutoff)


@dataclass(frozen=True, eq=False, repr=False)
class Huber:
    least_squares: Fit
    reweighted: Fit
    scale: float  # the median absolute residual, scaled to estimate σ
    cutoff: float

    def weights(self) -> "pd.Series[float]":
        """Each case's weight, from 1 down towards 0."""
        design = self.reweighted.design
        return pd.Series(design.weights, design.cases.copy(), name="weight", copy=True)

    def coefficients(self) -> pd.DataFrame:
        """A row per coefficient: estimate, Huber's large-sample std_error, and the least_squares estimate."""
        plain, residual = self.least_squares, self.reweighted.residual
        limit = self.cutoff * self.scale
        inside = float(np.mean(np.abs(residual) <= limit))
        correction = 1 + plain.p * (1 - inside) / ((plain.n - 1) * inside) if inside else np.nan
        sigma = np.sqrt(np.sum(residual.clip(-limit, limit) ** 2) / plain.df_resid) * correction / (inside or np.nan)
        errors = sigma * np.linalg.norm(plain.covariance_root, axis=1)
        table = {"estimate": self.reweighted.estimates, "std_error": errors, "least_squares": plain.estimates}
        return pd.DataFrame(table, list(plain.names))

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        weights = self.weights().sort_values(kind="stable")
        lowest = formats.listing(f"{case} ({weight:.2f})" for case, weight in weights[weights < 1].items())
        footer = f"n = {len(weights):,}, scale = {formats.number(self.scale)}. Weights under 1: {lowest or 'none'}."
        heading = f"Huber regression: {self.least_squares.formula}"
        return heading, self.coefficients().map(formats.number), [footer, *summary.notes(self.least_squares)]

    def __repr__(self) -> str:
        return summary.as_text(*self._summary())

    def _repr_html_(self) -> str:
        return summary.as_html(*self._summary())


def fit_huber(design: Design, cutoff: float = HUBER_CUTOFF) -> Huber:
    """Weighted least squares, over and over, with the weights taken from the last fit's residuals."""
    fit = plain = Fit(design)
    residual, rounding = plain.residual, 1e-12 * np.abs(design.y).max()
    for _ in range(1000):
        if (scale := float(np.median(np.abs(residual))) / 0.6745) <= rounding:
            raise ModelError("Half of the cases lie exactly on the fit, so Huber's method has no scale to judge by.")
        fit = Fit(replace(design, weights=cutoff / np.maximum(np.abs(residual) / scale, cutoff)))
        before, residual = residual, fit.residual
        if np.abs(residual - before).max() <= max(1e-8 * scale, 1e-3 * rounding):
            return Huber(plain, fit, scale, cutoff)
    raise ModelError("Huber's weights did not settle. Try a larger cutoff.")


def deming(formula: str, data: pd.DataFrame, variance_ratio: float = 1.0) -> "pd.Series[float]":
    """The intercept and slope of a line whose one predictor is measured with error too.

    `variance_ratio` is the variance of the errors in y over that of the errors in x. The data cannot estimate it: it
    has to come from outside, such as repeated measurements. The default of 1 suits two like instruments.
    """
    require_between("variance_ratio", variance_ratio, 1e-100, 1e100)
    fit = ols(formula, data)
    x, y = one_predictor(fit.design, "Deming regression"), fit.design.y
    if not np.isfinite(slope := float(deming_slope(x, y, variance_ratio))) or fit.aliased:
        raise ModelError(f"{fit.names[1]} and {fit.model.response.name} are uncorrelated, so the line has no slope.")
    return pd.Series([y.mean() - slope * x.mean(), slope], list(fit.names))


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


def ridge(
    formula: str, data: pd.DataFrame, penalties: float | Iterable[float], weights: Weights = None
) -> pd.DataFrame:
    """Ridge regression: a row per penalty k and a column per coefficient, in the data's own units.

    k is added to the diagonal of the predictors' correlation matrix, so 0 is least squares and 0.001 to 1 is the
    usual range. The intercept is not penalised. R's MASS::lm.ridge calls n × k lambda.
    """
    several = (
        list(penalties)
        if isinstance(penalties, Iterable) and getattr(penalties, "shape", None) != ()
        else [np.asarray(penalties).item()]
    )
    for penalty in several:
        require_between("A penalty", penalty, 0, 1e12)
    if not several:
        raise LabkitError("Give at least one penalty, such as 0.01.")
    trace = Ridge(ols(formula, data, weights))
    estimates = [trace.estimates(penalty) for penalty in several]
    return pd.DataFrame(estimates, pd.Index(several, dtype=float, name="penalty"), list(trace.fit.names))


class Ridge:
    """From the singular values of the predictors, centred and scaled to length 1."""

    def __init__(self, fit: Fit) -> None:
        if not fit.model.intercept or fit.p < 2:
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
            raise ModelError(
                f"With a penalty of 0, {formats.listing(self.fit.aliased)} has no estimate. Start above 0."
            )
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
