"""lk.explore."""

import pandas as pd

from labkit.data.frames import as_pandas
from labkit.formula.design import Weights
from labkit.session.analysis import Analysis
from labkit.widgets.analysis_view import as_analysis
from labkit.widgets.chooser import Chooser
from labkit.widgets.workbench import Workbench


def explore(
    formula: str | Analysis | pd.DataFrame | None = None, data: pd.DataFrame | None = None, *, weights: Weights = None
) -> Workbench | Chooser:
    """Every view in tabs, linked: drop a case or change the model in one, and the others follow.

    Give a formula and a table, or a shared Analysis. With a table alone, or with nothing, it also has a formula box,
    a choice of data, and a button to upload your own.
    """
    formula, data = as_pandas(formula), as_pandas(data)
    if formula is None or (isinstance(formula, pd.DataFrame) and data is None):
        table = data if formula is None else formula
        return Chooser("your table", table, weights) if isinstance(table, pd.DataFrame) else Chooser()
    return Workbench(as_analysis(formula, data, weights))
