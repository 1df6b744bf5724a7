"""lk.explore: every view of one Analysis, in tabs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import ipywidgets
import pandas as pd
from IPython.display import display

from labkit.analysis.analysis import Analysis
from labkit.regression.design import Weights
from labkit.regression.fit import Fit
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.builder import ModelBuilder
from labkit.widgets.influence import InfluenceExplorer
from labkit.widgets.partial import PartialResidualExplorer
from labkit.widgets.picture import Picture
from labkit.widgets.scatter import ScatterMatrix
from labkit.widgets.stepper import SelectionStepper
from labkit.widgets.subsets import SubsetExplorer
from labkit.widgets.view import close_all

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABS: dict[str, Callable[[Analysis], AnalysisView]] = {
    "Data": ScatterMatrix,
    "Terms": ModelBuilder,
    "Selection": SelectionStepper,
    "Subsets": SubsetExplorer,
    "Influence": InfluenceExplorer,
    "Partial residuals": PartialResidualExplorer,
}


class Workbench(ipywidgets.VBox):
    """A view is built when its tab is first opened, and is updated only while it is the open one."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(_dom_classes=["labkit-workbench"])
        self.analysis = analysis
        self.picture = Picture("A picture of the open view")
        self.tabs = ipywidgets.ToggleButtons(options=list(TABS), _dom_classes=["labkit-tabs"])
        self.views: dict[str, AnalysisView] = {}
        self.tabs.observe(lambda _: self._open(), "value")
        self._open()

    @property
    def view(self) -> AnalysisView:
        """The open view."""
        return self.views[self.tabs.value]

    @property
    def fit(self) -> Fit:
        return self.view.fit

    @property
    def dropped(self) -> tuple[Any, ...]:
        return self.analysis.dropped

    @property
    def untouched(self) -> bool:
        return all(view.untouched for view in self.views.values())

    def answers(self) -> dict[str, Any]:
        return self.view.answers()

    def figure(self) -> "Figure":
        return self.view.figure()

    def _open(self) -> None:
        name = self.tabs.value
        if name not in self.views:
            self.views[name] = TABS[name](self.analysis)
            self.view.picture = self.picture
        self.view.set_showing(True)
        for view in self.views.values():
            if view is not self.view:
                view.set_showing(False)
        self.children = [self.tabs, *self.views.values()]

    def __repr__(self) -> str:
        return f"Linked views of {self.analysis.design.formula}: run this cell in JupyterLab to use them"

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_() | {"text/plain": repr(self)}, raw=True)
        self.picture.show(self.view.current_scene())

    def close(self) -> None:
        close_all(self.children)
        super().close()


def explore(source: str | Analysis, data: pd.DataFrame | None = None, *, weights: Weights = None) -> Workbench:
    """Every view in tabs, linked: drop a case or change the model in one, and the others follow.

    Give a formula and a table, or a shared Analysis.
    """
    return Workbench(as_analysis(source, data, weights))
