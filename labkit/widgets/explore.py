"""lk.explore."""

import pandas as pd

from labkit.api.results import documented
from labkit.data.frames import as_pandas
from labkit.formula.design import Weights
from labkit.session.analysis import Analysis
from labkit.views.tabs import TabsScreen
from labkit.widgets.chooser import Chooser, Workbench
from labkit.widgets.sources import Source


@documented()
def explore(
    formula: str | Analysis | pd.DataFrame | None = None, data: pd.DataFrame | None = None, *, weights: Weights = None
) -> Workbench | Chooser:
    """Every view in tabs, linked: drop a case or change the model in one, and the others follow.

    With a table alone, or with nothing, it also has a formula box, a choice of data, and a button to upload your own.

    Parameters
    ----------
    $formula_or_analysis
    $weights

    Examples
    --------
    >>> lk.explore("y ~ x1 + x2", cement)
    Linked views of y ~ x1 + x2: run this cell in JupyterLab to use them
    """
    formula, data = as_pandas(formula), as_pandas(data)
    if formula is None or (isinstance(formula, pd.DataFrame) and data is None):
        table = data if formula is None else formula
        return Chooser("your table", Source(table.copy(), weights)) if isinstance(table, pd.DataFrame) else Chooser()
    return Workbench(TabsScreen, formula, data, weights=weights)
