"""Every view of one Analysis, in tabs."""

import os
from typing import TYPE_CHECKING, Any

import ipywidgets

from labkit.api.fit import Fit
from labkit.charts.scene import Scene
from labkit.session.analysis import Analysis, session_of
from labkit.widgets.analysis_view import AnalysisView
from labkit.widgets.builder import ModelBuilder
from labkit.widgets.cell_output import CellOutput
from labkit.widgets.influence import InfluenceExplorer
from labkit.widgets.partial import PartialResidualExplorer
from labkit.widgets.picture import Picture
from labkit.widgets.scatter import ScatterMatrix
from labkit.widgets.stepper import SelectionStepper
from labkit.widgets.subsets import SubsetExplorer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABS: dict[str, Any] = {
    "Data": ScatterMatrix,
    "Terms": ModelBuilder,
    "Selection": SelectionStepper,
    "Subsets": SubsetExplorer,
    "Influence": InfluenceExplorer,
    "Partial residuals": PartialResidualExplorer,
}


class Workbench(CellOutput):
    """A view is built when its tab is first opened, and is updated only while it is the open one."""

    def __init__(self, analysis: Analysis, tab: str | None = None, picture: Picture | None = None) -> None:
        super().__init__("the open view", "labkit-workbench")
        self.analysis, self.picture = analysis, picture or self.picture
        tabs = {view.__name__: name for name, view in TABS.items()}
        if session_of(analysis).was_loaded and tab is None:
            tab = next((tabs[view] for view in reversed(session_of(analysis).screen) if view in tabs), None)
        self.tabs = ipywidgets.ToggleButtons(
            options=list(TABS), value=tab or next(iter(TABS)), _dom_classes=["labkit-tabs"]
        )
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
        return session_of(self.analysis).dropped

    @property
    def untouched(self) -> bool:
        return all(view.untouched for view in self.views.values())

    def answers(self) -> dict[str, Any]:
        return self.view.answers()

    def figure(self, chart: str | int | None = None) -> "Figure":
        return self.view.figure(chart)

    def save_figure(self, file: str | os.PathLike[str], chart: str | int | None = None) -> None:
        self.view.save_figure(file, chart)

    def code(self, language: str = "labkit") -> str:
        return self.view.code(language)

    def _open(self) -> None:
        name = self.tabs.value
        if name not in self.views:
            self.views[name] = TABS[name](self.analysis)
            self.view.picture = self.picture
        self.view.set_showing(True)
        self.view.note_screen()
        for view in self.views.values():
            if view is not self.view:
                view.set_showing(False)
        self.children = [self.tabs, *self.views.values()]

    def __repr__(self) -> str:
        return f"Linked views of {session_of(self.analysis).design.formula}: run this cell in JupyterLab to use them"

    def current_scene(self) -> Scene:
        return self.view.current_scene()
