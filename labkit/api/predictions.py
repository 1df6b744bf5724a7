"""What least squares and the shrunken models share: reading new cases, and scoring the predictions for them."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from labkit.api.tables import numbers
from labkit.data.frames import as_pandas
from labkit.engine.arrays import Bools, Floats
from labkit.errors import DataError, ExtrapolationWarning, require_choice
from labkit.formula.design import Design, Weights, read_weights
from labkit.formula.expression import Variable
from labkit.formula.scales import can_undo, in_own_units
from labkit.regression.least_squares import LeastSquares
from labkit.regression.validation import scores
from labkit.text.extrapolation import extrapolations

NewCases: TypeAlias = pd.DataFrame | Mapping[str, Any]
SCALES = ("model", "original")


def as_table(new: object) -> pd.DataFrame:
    if isinstance(table := new if isinstance(new, Mapping) else as_pandas(new), pd.DataFrame):
        return table
    try:
        if isinstance(new, Mapping | pd.Series):
            return pd.DataFrame(dict(new), index=None if any(np.ndim(each) for each in dict(new).values()) else [0])
    except ValueError:
        raise DataError("The new cases need equally many values for each predictor.") from None
    raise DataError("Give the new cases as a table, or as in {'x1': [7, 11], 'x2': [26, 31]}.")


def scale_note(response: Variable, scale: str) -> str:
    require_choice("scale", scale, SCALES)
    if response.is_column:
        return f"On the scale of {response.name}."
    if scale == "original":
        return f"In the units of {response.sources[0]}. This is its median, and not its mean."
    way_back = f' For the units of {response.sources[0]}, give scale="original".' if can_undo(response) else ""
    return f"On the scale of {response.name}.{way_back}"


def warn_of_extrapolation(fit: LeastSquares, new: pd.DataFrame, complete: Bools, rows: Floats) -> None:
    """A warning, since a note on the table would be lost by the first thing that is done to it."""
    if said := extrapolations(fit, new[complete], rows):
        warnings.warn(said, ExtrapolationWarning, stacklevel=4)


def score(
    design: Design, predict: Callable[..., Floats], test: NewCases, scale: str, weights: Weights
) -> "pd.Series[float]":
    """`predict` is given the values of the predictors, and the labels of those cases."""
    response, test = design.formula.response, as_table(test)
    note = scale_note(response, scale)
    values, complete = design.at(test, with_response=True)
    y, predicted = np.asarray(values[response]), predict(values, test.index[complete])
    precision = np.ones(len(test)) if weights is None else read_weights(test, weights)
    if not (used := precision[complete] > 0).any():
        raise DataError("The test table has no complete case to score.")
    if scale == "original":
        y, predicted = in_own_units(response, y), in_own_units(response, predicted)
    name = response.sources[0] if scale == "original" else response.name
    return numbers(scores(y[used], predicted[used], precision[complete][used]), note, name=name)


def design_of(fit: LeastSquares) -> Design:
    """With only the fit's own terms, so that new cases need no other columns."""
    return replace(fit.design, formula=fit.formula)
