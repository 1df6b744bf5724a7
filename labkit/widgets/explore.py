"""lk.explore."""

import pandas as pd

from labkit.analysis.analysis import Analysis
from labkit.regression.design import Weights
from labkit.widgets.analysis_view import as_analysis
from labkit.widgets.chooser import Chooser
from labkit.widgets.workbench import Workbench


def explore(
    source: str | Analysis | pd.DataFrame | None = None, data: pd.DataFrame | None = None, *, weights: Weights = None
) -> Workbench | Chooser:
    """Every view in tabs, linked: drop a case or change the model in one, and the others follow.

    Give a formula and a table, or a shared Analysis. With a table alone, or with nothing, it also has a formula box,
    a choice of data, and a button to upload your own.
    """
    if source is None or (isinstance(source, pd.DataFrame) and data is None):
        table = data if source is None else source
        return Chooser("your table", table, weights) if isinstance(table, pd.DataFrame) else Chooser()
    return Workbench(as_analysis(source, data, weights))  # type: ignore[arg-type]  # it explains the wrong order
