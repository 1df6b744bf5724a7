"""A test set, and every method's cross-validated error side by side."""

import numpy as np
import pandas as pd

from labkit.api.results import documented
from labkit.api.tables import noted
from labkit.data.frames import as_pandas
from labkit.errors import DataError, ModelError
from labkit.formula.design import Weights, build_design
from labkit.progress import progress
from labkit.regression import resampling
from labkit.regression.validation import COMPARED, held_out
from labkit.text import summary


@documented()
def split(data: pd.DataFrame, test: float = 0.3, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set some cases aside at random. Choose and fit a model without them, and only then score it on them.

    Parameters
    ----------
    data : pandas.DataFrame
    test : float
        The share of the rows to set aside.
    $seed

    Returns
    -------
    pandas.DataFrame, pandas.DataFrame
        The training table and the test table. Each keeps its rows' labels and order.

    Examples
    --------
    >>> train, test = lk.split(mammals)
    >>> len(train), len(test)
    (67, 29)
    """
    if not isinstance(data := as_pandas(data), pd.DataFrame):
        raise DataError(f"split takes a table, and no formula; got a {type(data).__name__}.")
    is_test = held_out(len(data), test, seed)
    return data[~is_test].copy(), data[is_test].copy()


@documented()
def compare_methods(
    formula: str, data: pd.DataFrame, folds: int = 10, seed: int = 0, weights: Weights = None
) -> pd.DataFrame:
    """How well each way of building a model predicts new cases, by cross-validation.

    Every method has the same folds, and makes all of its choices again in each. The three searches use p = 0.15, best
    subset takes the least Cp, and ridge and the lasso choose their penalties by a cross-validation of their own.

    Parameters
    ----------
    $formula_and_data
    folds : int
        Into how many parts the cases are split. Each is predicted from the others.
    $seed
    $weights

    Returns
    -------
    pandas.DataFrame
        A row for each of mean, full, forward, backward, stepwise, best_subset, ridge and lasso. The columns are rmse,
        its std_error, and the median number of terms. A method that cannot be used has NaN, and a note says why.

    Examples
    --------
    >>> print(lk.compare_methods("y ~ .", cement).rmse.idxmax())
    mean
    """
    design = build_design(formula, data, weights)
    fold = resampling.draw_folds(design.n, folds, seed)
    mse, terms = np.full((2, folds, len(COMPARED)), np.nan)
    refused: dict[str, str] = {}
    with progress("Comparing") as advance:
        for number, each in enumerate(resampling.each_fold(design, fold)):
            for place, (name, method) in enumerate(COMPARED.items()):
                try:
                    if name not in refused:
                        predicted, terms[number, place] = method(each, seed)
                        mse[number, place] = each.mse(predicted)
                except ModelError as error:
                    refused[name] = f"No error for {name}. {error}"
            advance(1 / folds)
    rmse, std_error = resampling.root_with_error(*resampling.over_folds(mse, np.bincount(fold, design.weights)))
    columns = {"rmse": rmse, "std_error": std_error, "terms": np.median(terms, axis=0)}
    scale = (
        f"Errors in {design.formula.response.name}, from {folds} folds. A gap of under a standard error may be luck."
    )
    table = pd.DataFrame(columns, pd.Index(list(COMPARED), name="method"))
    return noted(table, scale, *refused.values(), *summary.left_out(design))
