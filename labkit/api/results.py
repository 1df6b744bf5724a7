"""What every result shares: it never changes, and it shows as a small table with a few lines of words."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from string import Template
from typing import Any, NoReturn, TypeVar

import numpy as np
import pandas as pd

from labkit.api.tables import Table, as_html, as_text
from labkit.engine.arrays import Floats

Documented = TypeVar("Documented")


class Result:
    def __init__(self, **parts: object) -> None:
        self.__dict__.update(parts)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"A result never changes, so its {name} cannot. Keep your value in a variable of its own.")

    __delattr__ = __setattr__

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        """A heading, a table of texts, and the lines below it."""
        raise NotImplementedError

    def _copyable(self) -> tuple[str, pd.DataFrame, list[str]]:
        """Python cannot read a typeset minus that has been pasted into a cell."""
        heading, shown, footer = self._summary()
        return heading, shown.replace(r"^−(?=\d)", "-", regex=True), footer

    def __repr__(self) -> str:
        return as_text(*self._copyable())

    def _repr_html_(self) -> str:
        return as_html(*self._copyable())


def frozen(values: Floats) -> Floats:
    """A copy that cannot be written to."""
    return np.frombuffer(values.tobytes())


def table(
    columns: Mapping[str, Any] | Floats, rows: "pd.Index[Any] | tuple[str, ...]", names: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Of numbers. pandas takes longer to make an index than a small fit takes, so those are kept."""
    if isinstance(columns, Mapping):
        names, columns = tuple(columns), np.array(list(columns.values()), float).T
    index = _index(rows) if isinstance(rows, tuple) else rows
    return Table(columns, index.view(), _index(names).view(), copy=False)


@lru_cache(maxsize=256)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names, dtype=object)


_PARAMETERS = {
    "formula_and_data": """formula : str
        The response, then ~, then the terms, as in "y ~ x1 + x2". A `.` stands for every other column.
    data : pandas.DataFrame
        A row for each case. Cases with a missing value in any of the formula's columns are left out.""",
    "formula_or_analysis": """formula : str or Analysis
        As in "y ~ x1 + x2". Views that are given the same Analysis follow one another.
    data : pandas.DataFrame, optional
        The table, unless an Analysis is given.""",
    "page": """page : str, optional
        The name of the page to open at.""",
    "weights": """weights : str or array, optional
        A column's name, or one number for each row. A case with twice the weight has half the error variance.""",
    "keep": """keep : str or list of str, optional
        Terms that are in every model.""",
    "method": """method : {"stepwise", "forward", "backward"}
        The search.""",
    "criterion": """criterion : {"p", "f", "aic", "bic", "adj_r2", "cp", "press"}
        By "p" or "f", a term moves if its partial F test passes a threshold. By any other, each step makes the single
        move that improves the criterion most.
    enter, remove : float, optional
        The thresholds. By "p", a term enters below `enter` and leaves above `remove`; both are 0.15 by default. By "f"
        they are F-in and F-out, and 4 by default.""",
    "max_steps": """max_steps : int, optional
        Stop after so many moves.""",
    "seed": """seed : int
        The same seed gives the same random draws.""",
    "new": """new : pandas.DataFrame or dict
            The predictors' values. A row with a missing one gets NaN.""",
    "scale": """scale : {"model", "original"}
            "original" undoes a log or a square root of the response. That gives its median, and not its mean.""",
    "scoring": """Parameters
        ----------
        test : pandas.DataFrame
            Cases that played no part in choosing or fitting the model. Those with a missing value are left out.
        scale : {"model", "original"}
            "original" undoes a log or a square root of the response. Only errors on one scale can be compared.
        weights : str or array, optional
            For the test cases. By default they count equally, even if the fit had weights.

        Returns
        -------
        pandas.Series
            n, rmse (the root mean squared error), mae (the mean absolute error) and r2. That is negative if the test
            cases' own mean would have done better. The Series is named after the scale of its errors.""",
    "level": """level : float
            The confidence level of the interval.""",
}


def documented(**more: str) -> Callable[[Documented], Documented]:
    """Fills each $name of a docstring, so that Shift-Tab shows a shared parameter in full wherever it is used."""

    def fill(target: Documented) -> Documented:
        target.__doc__ = target.__doc__ and Template(Template(target.__doc__).safe_substitute(more)).substitute(
            _PARAMETERS
        )
        return target

    return fill
