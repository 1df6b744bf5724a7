"""When least squares will not do: Box-Cox, Huber and Deming regression."""

import numpy as np
import pandas as pd

from labkit import formats
from labkit.api.results import Result, documented, table
from labkit.api.tables import numbers
from labkit.errors import ModelError, require_between
from labkit.formula.design import Weights, build_design
from labkit.regression.box_cox import BoxCox
from labkit.regression.deming import deming_slope, one_predictor
from labkit.regression.huber import HUBER_CUTOFF, HuberFit, fit_huber
from labkit.regression.least_squares import LeastSquares
from labkit.text import summary


@documented()
def box_cox(formula: str, data: pd.DataFrame, weights: Weights = None) -> "pd.Series[float]":
    """The power of the response that makes the model most likely.

    1 means no transformation, 0.5 the square root, and 0 the log. Choose a simple power inside the interval. Powers
    from −3 to 3 are tried, so an answer at either end means "that or beyond".

    Parameters
    ----------
    $formula_and_data
    $weights

    Returns
    -------
    pandas.Series
        estimate, ci_low and ci_high, at 95%.

    Examples
    --------
    >>> lk.box_cox("Volume ~ Diameter + Height", lk.load_dataset("cherry_trees")).round(2).tolist()
    [0.31, 0.12, 0.49]
    """
    best = BoxCox(LeastSquares(build_design(formula, data, weights))).best
    return numbers(pd.Series(best, ["estimate", "ci_low", "ci_high"]))


@documented()
def huber(formula: str, data: pd.DataFrame, cutoff: float = HUBER_CUTOFF) -> "Huber":
    """Robust regression, which gives less weight to cases that lie far from the fit.

    It resists wild responses, but not cases of high leverage. The numbers are those of R's MASS::rlm, at convergence.

    Parameters
    ----------
    $formula_and_data
    cutoff : float
        How many scale units from the fit a case may lie before its weight falls.

    Returns
    -------
    Huber

    Examples
    --------
    >>> print(lk.huber("Loss ~ .", lk.load_dataset("stack_loss")).weights().idxmin())
    21
    """
    require_between("cutoff", cutoff, 0.1, 100)
    fit = fit_huber(build_design(formula, data), cutoff)
    return Huber(_fit=fit, scale=fit.scale)


class Huber(Result):
    """A robust fit, as `lk.huber` gives it.

    Attributes
    ----------
    scale : float
        The median absolute residual, scaled to estimate σ.

    Examples
    --------
    >>> round(lk.huber("Loss ~ .", lk.load_dataset("stack_loss")).scale, 2)
    2.44
    """

    _fit: HuberFit
    scale: float

    def weights(self) -> "pd.Series[float]":
        """Each case's weight.

        Returns
        -------
        pandas.Series
            From 1, for a case near the fit, down towards 0.

        Examples
        --------
        >>> print(lk.huber("Loss ~ .", lk.load_dataset("stack_loss")).weights()[21].round(2))
        0.37
        """
        return pd.Series(self._fit.weights, self._fit.reweighted.design.cases.copy(), name="weight", copy=True)

    def coefficients(self) -> pd.DataFrame:
        """The robust estimates, beside those of least squares.

        Returns
        -------
        pandas.DataFrame
            A row per coefficient: estimate, Huber's large-sample std_error, and least_squares.

        Examples
        --------
        >>> lk.huber("Loss ~ .", lk.load_dataset("stack_loss")).coefficients().loc["Air"].round(2).tolist()
        [0.83, 0.11, 0.72]
        """
        fit, plain = self._fit, self._fit.least_squares
        columns = {"estimate": fit.reweighted.estimates, "std_error": fit.std_errors, "least_squares": plain.estimates}
        return table(columns, plain.names)

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        weights, plain = self.weights().sort_values(kind="stable"), self._fit.least_squares
        lowest = formats.listing(f"{case} ({weight:.2f})" for case, weight in weights[weights < 1].items())
        footer = f"n = {len(weights):,}, scale = {formats.number(self.scale)}. Weights under 1: {lowest or 'none'}."
        shown = self.coefficients().map(formats.number)
        return f"Huber regression: {plain.formula}", shown, [footer, *summary.notes(plain)]


@documented()
def deming(formula: str, data: pd.DataFrame, variance_ratio: float = 1.0) -> "pd.Series[float]":
    """A line whose one predictor is measured with error too.

    Parameters
    ----------
    $formula_and_data
    variance_ratio : float
        The variance of the errors in y over that of the errors in x. The data cannot estimate it: it has to come from
        outside, such as repeated measurements. The default of 1 suits two like instruments.

    Returns
    -------
    pandas.Series
        The intercept and the slope.

    Examples
    --------
    >>> print(lk.deming("y ~ x4", cement)["x4"].round(2))
    -0.88
    """
    require_between("variance_ratio", variance_ratio, 1e-100, 1e100)
    fit = LeastSquares(build_design(formula, data))
    x, y = one_predictor(fit.design, "Deming regression"), fit.design.y
    if not np.isfinite(slope := float(deming_slope(x, y, variance_ratio))) or fit.aliased:
        raise ModelError(f"{fit.names[1]} and {fit.formula.response.name} are uncorrelated, so the line has no slope.")
    return numbers(pd.Series([y.mean() - slope * x.mean(), slope], list(fit.names)))
