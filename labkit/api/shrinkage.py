"""Ridge regression and the lasso: the trace of each, and one model with its penalty chosen."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from labkit import formats
from labkit.api import predictions
from labkit.api.results import Result, documented, table
from labkit.api.tables import noted
from labkit.engine.arrays import Floats
from labkit.errors import LabkitError, ModelError, require_between
from labkit.formula.columns import Values
from labkit.formula.design import Weights, build_design
from labkit.formula.expression import Variable
from labkit.formula.scales import in_own_units
from labkit.habits import explains_keywords
from labkit.regression.resampling import draw_folds, root_with_error
from labkit.regression.shrinkage import Choice, Shrinkage
from labkit.text import summary

MOST_PENALTY = 1e100
Penalties = float | Iterable[float]


def _trace(method: str, formula: str, data: pd.DataFrame, penalties: Penalties, weights: Weights) -> pd.DataFrame:
    given: Any = penalties.tolist() if isinstance(penalties, np.ndarray) else penalties
    several = list(given) if isinstance(given, Iterable) else [given]
    for penalty in several:
        require_between("A penalty", penalty, 0, MOST_PENALTY)
    if not several:
        raise LabkitError("Give at least one penalty, such as 0.01.")
    shrinkage, index = Shrinkage(build_design(formula, data, weights), method), pd.Index(several, float, name="penalty")
    return pd.DataFrame(shrinkage.estimates(index.to_numpy()), index, list(shrinkage.names))


@documented()
def ridge(formula: str, data: pd.DataFrame, penalties: Penalties, weights: Weights = None) -> pd.DataFrame:
    """Ridge regression, which accepts some bias in return for steadier slopes.

    Parameters
    ----------
    $formula_and_data
    penalties : float or list of float
        Each k is added to the diagonal of the predictors' correlation matrix, so 0 is least squares and 0.001 to 1 is
        the usual range. The intercept is not penalised. R's MASS::lm.ridge calls n × k lambda.
    $weights

    Returns
    -------
    pandas.DataFrame
        A row per penalty and a column per coefficient, in the data's own units.

    Examples
    --------
    >>> lk.ridge("y ~ .", cement, [0, 0.01])["x3"].round(2).tolist()
    [0.1, -0.13]
    """
    return _trace("ridge", formula, data, penalties, weights)


@documented()
def lasso(formula: str, data: pd.DataFrame, penalties: Penalties, weights: Weights = None) -> pd.DataFrame:
    """The lasso, which pulls the slopes toward 0 and sets some to exactly 0. So it selects terms as it shrinks them.

    Parameters
    ----------
    $formula_and_data
    penalties : float or list of float
        Each is glmnet's lambda, and is in the units of the response. 0 is least squares. Every slope is 0 once the
        penalty reaches the response's standard deviation times its largest correlation with a column.
    $weights

    Returns
    -------
    pandas.DataFrame
        A row per penalty and a column per coefficient, in the data's own units.

    Examples
    --------
    >>> lk.lasso("y ~ .", cement, 1).round(2).loc[1].to_dict()
    {'Intercept': 74.56, 'x1': 1.31, 'x2': 0.37, 'x3': 0.0, 'x4': -0.23}
    """
    return _trace("lasso", formula, data, penalties, weights)


@explains_keywords
@documented()
def shrink(
    formula: str,
    data: pd.DataFrame,
    method: str = "lasso",
    penalty: float | None = None,
    folds: int = 10,
    seed: int = 0,
    weights: Weights = None,
) -> "Shrunk":
    """One model by the lasso or by ridge regression. It may have more columns than cases.

    Parameters
    ----------
    $formula_and_data
    method : {"lasso", "ridge"}
        Only the lasso sets slopes to 0. It treats each level of a factor as a column of its own.
    penalty : float, optional
        As for `lk.lasso` or `lk.ridge`. By default, the one of 100 that has the least cross-validated error.
    folds : int
        Into how many parts the cases are split, to choose the penalty.
    $seed
    $weights

    Returns
    -------
    Shrunk

    Examples
    --------
    >>> lk.shrink("y ~ .", cement, "lasso", penalty=1).terms
    ('x1', 'x2', 'x4')
    """
    design = build_design(formula, data, weights)
    if penalty is not None:
        require_between("penalty", penalty, 0, MOST_PENALTY)
        shrinkage = Shrinkage(design, method)
        return Shrunk(shrinkage, float(penalty), shrinkage.estimates(np.array([penalty], float))[0], None)
    shrinkage = Shrinkage(design, method, draw_folds(design.n, folds, seed))
    choice = shrinkage.cross_validated()
    return Shrunk(shrinkage, float(choice.penalties[choice.best]), choice.estimates[choice.best], choice)


class Shrunk(Result):
    """A model by the lasso or by ridge regression, as `lk.shrink` gives it.

    Its estimates are biased on purpose, so they have no standard errors or p-values.

    Attributes
    ----------
    method, formula : str
    n : int
    penalty : float
        The one that this model has.
    penalty_1se : float or None
        The largest penalty whose cross-validated error is within one standard error of the least. It gives a simpler
        model that predicts about as well. It is None if you gave the penalty.
    terms : tuple of str
        Those with a slope that is not 0.

    Examples
    --------
    >>> model = lk.shrink("y ~ .", cement)
    >>> model.penalty_1se > model.penalty
    True
    """

    _shrinkage: Shrinkage
    _estimates: Floats
    _choice: Choice | None
    method: str
    formula: str
    n: int
    penalty: float
    penalty_1se: float | None
    terms: tuple[str, ...]

    def __init__(self, shrinkage: Shrinkage, penalty: float, estimates: Floats, choice: Choice | None) -> None:
        design, one_se = shrinkage.design, choice and float(choice.penalties[choice.one_se])
        super().__init__(_shrinkage=shrinkage, _estimates=estimates, _choice=choice, method=shrinkage.method)
        super().__init__(formula=str(design.formula), n=design.n, penalty=penalty, penalty_1se=one_se)
        super().__init__(terms=shrinkage.terms_used(estimates))

    def coefficients(self) -> pd.DataFrame:
        """The estimates, in the data's own units.

        Returns
        -------
        pandas.DataFrame
            A row per coefficient: its estimate. If cross-validation chose the penalty, also estimate_1se, which is the
            estimate at `penalty_1se`.

        Examples
        --------
        >>> lk.shrink("y ~ .", cement, penalty=1).coefficients().estimate.round(2).tolist()
        [74.56, 1.31, 0.37, 0.0, -0.23]
        """
        one_se = {"estimate_1se": self._choice.estimates[self._choice.one_se]} if self._choice else {}
        return table({"estimate": self._estimates} | one_se, self._shrinkage.names)

    def cross_validation(self) -> pd.DataFrame:
        """The error at each penalty that was tried. The least flatters the model a little, since it was picked out.

        Returns
        -------
        pandas.DataFrame
            A row per penalty: rmse, its std_error, and how many slopes are nonzero.

        Examples
        --------
        >>> model = lk.shrink("y ~ .", cement)
        >>> print(model.cross_validation().rmse.idxmin() == model.penalty)
        True
        """
        if (choice := self._choice) is None:
            raise ModelError("You gave the penalty, so nothing was cross-validated. Leave out penalty=.")
        rmse, std_error = root_with_error(choice.mse, choice.std_error)
        columns = {"rmse": rmse, "std_error": std_error, "nonzero": np.count_nonzero(choice.estimates[:, 1:], axis=1)}
        return pd.DataFrame(columns, pd.Index(choice.penalties, name="penalty", copy=True))

    @explains_keywords
    @documented()
    def predict(self, new: predictions.NewCases, scale: str = "model") -> pd.DataFrame:
        """Predict new cases. It warns of an extrapolation, if the data have more cases than columns.

        Parameters
        ----------
        $new
        $scale

        Returns
        -------
        pandas.DataFrame
            A row per new case: its estimate.

        Examples
        --------
        >>> lk.shrink("y ~ x1 + x2", cement, penalty=1).predict({"x1": 7, "x2": 50}).estimate.round(1).tolist()
        [95.9]
        """
        design, new = self._shrinkage.design, predictions.as_table(new)
        note, (values, complete) = predictions.scale_note(design.formula.response, scale), design.at(new)
        rows, estimate = design.matrix(design.columns, values, int(complete.sum())), np.full(len(new), np.nan)
        estimate[complete] = rows @ self._estimates
        if design.n > len(design.columns):
            predictions.warn_of_extrapolation(self._shrinkage.least_squares, new, complete, rows)
        if scale == "original":
            estimate = in_own_units(design.formula.response, estimate)
        return noted(table({"estimate": estimate}, new.index), note)

    @documented()
    def score(self, test: predictions.NewCases, scale: str = "model", weights: Weights = None) -> "pd.Series[float]":
        """How well the model predicts cases that it has not seen.

        $scoring

        Examples
        --------
        >>> train, test = lk.split(cement)
        >>> print(lk.shrink("y ~ .", train, penalty=1).score(test).n)
        4.0
        """
        design = self._shrinkage.design

        def predict(values: Mapping[Variable, Values], cases: "pd.Index[Any]") -> Floats:
            return design.matrix(design.columns, values, len(cases)) @ self._estimates

        return predictions.score(design, predict, test, scale, weights)

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        design, choice = self._shrinkage.design, self._choice
        kept = f"{np.count_nonzero(self._estimates[1:])} of {len(self._estimates) - 1} slopes are not 0"
        footer = [f"n = {self.n:,}, penalty = {formats.number(self.penalty)}. {kept}."]
        if choice:
            best, simpler = (formats.number(choice.mse[at] ** 0.5) for at in (choice.best, choice.one_se))
            footer += [
                f"That penalty has the least cross-validated error in {design.formula.response.name}: RMSE {best}.",
                f"The one-standard-error choice is {formats.number(choice.penalties[choice.one_se])} (RMSE {simpler}). "
                "It shrinks more and predicts about as well, and estimate_1se is its model.",
            ]
        heading = f"{'The lasso' if self.method == 'lasso' else 'Ridge regression'}: {self.formula}"
        return heading, self.coefficients().map(formats.number), [*footer, *summary.left_out(design)]
