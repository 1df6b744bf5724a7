"""What the views of an Analysis share: history buttons, dropping cases, and following changes made elsewhere."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import pandas as pd

from labkit.analysis.analysis import Analysis
from labkit.analysis.state import State
from labkit.charts.fitted import Backdrop
from labkit.charts.scene import Scene
from labkit.errors import DataError, LabkitError
from labkit.formats import count
from labkit.regression.arrays import Floats
from labkit.regression.design import Weights
from labkit.regression.fit import Fit
from labkit.regression.summary import cautions
from labkit.widgets.view import Handler, View, show_if


def as_analysis(source: str | Analysis, data: pd.DataFrame | None, weights: Weights) -> Analysis:
    if not isinstance(source, Analysis):
        return Analysis(source, data, weights)  # type: ignore[arg-type]  # it explains a missing table
    if data is not None or weights is not None:
        raise LabkitError("An Analysis has its data and weights already. Give either it, or a formula and a table.")
    return source


class AnalysisView(View):
    def __init__(self, analysis: Analysis, pages: Sequence[str], page: str | None = None) -> None:
        self.analysis = analysis
        self._first_state = analysis.state
        self._seen: tuple[State, int] | None = None
        self._backdrop: Backdrop | None = None
        super().__init__(pages, page)
        self._undo = self.button("Undo", "Take back the last change", analysis.undo)
        self._redo = self.button("Redo", "Make the change again", analysis.redo)
        self._reset = self.button("Reset", "Go back to the start; Undo takes that back too", analysis.reset)

    @property
    def fit(self) -> Fit:
        """The model on screen."""
        return self.analysis.fit

    @property
    def dropped(self) -> tuple[Any, ...]:
        return self.analysis.dropped

    @property
    def untouched(self) -> bool:
        return self.analysis.state == self._first_state and not self.analysis.clicked

    def answers(self) -> dict[str, Any]:
        """What is on screen as plain values, by the kind of homework question that each can answer."""
        return {"cases": list(self.dropped), "terms": list(self.fit.terms)}

    def act(self, *handlers: Handler) -> None:
        with self.guard():
            before = self.analysis.state
            super().act(*handlers)
            self.analysis.clicked |= self.analysis.state != before

    @property
    def backdrop(self) -> Backdrop:
        fit = self.analysis.all_data_fit
        if self._backdrop is None or self._backdrop.fit.term_positions != fit.term_positions:
            self._backdrop = Backdrop(fit)
        return self._backdrop

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {self.analysis.design.formula}: run this cell in JupyterLab to use it"

    def guard(self) -> AbstractContextManager[Any]:
        return self.analysis.batch()

    def lay_out(self, *bars: Sequence[Any], corner: Sequence[Any] = (), history: bool = True) -> None:
        for button in (self._undo, self._redo, self._reset):
            show_if(button, history)
        super().lay_out(*bars, corner=[*corner, self._undo, self._redo, self._reset])
        self.analysis.watch(self._follow)

    def refresh(self, message: str = "", tone: str = "ink") -> None:
        with self.analysis.lock:
            self._seen = self.analysis.state, len(self.analysis.past)
            super().refresh(message, tone)

    def _follow(self) -> None:
        now = self.analysis.state, len(self.analysis.past)
        if self.comm is not None and now != self._seen:
            self._seen = now
            self.outdate()

    def sync_controls(self) -> None:
        self._undo.disabled, self._redo.disabled = not self.analysis.past, not self.analysis.future

    def status(self, scene: Scene) -> tuple[str, str]:
        try:
            fit = self.fit
        except LabkitError:
            return super().status(scene)
        left_out = [
            f"{count(len(labels), 'row')} left out ({cause})."
            for cause, labels in self.analysis.design.left_out.items()
        ]
        return " ".join([*cautions(fit), scene.hint, *left_out]), "muted"

    def on_toggle(self, row: int) -> str:
        label = [self.analysis.design.cases[row]]
        if row in self.analysis.state.dropped_rows:
            self.analysis.restore(label)
            return f"Restored {self.analysis.design.labels[row]}."
        self.analysis.drop(label)
        return f"Dropped {self.analysis.design.labels[row]}. Click its cross to restore it."

    def restrict_to_brush(self, brush: dict[str, Any], column: str, along: Floats) -> str:
        """Keep the cases under a brush. `along` is each case's place on the chart's x axis."""
        axis = self._drawn.charts[brush["chart"]].x
        inside = (along >= axis.from_unit(brush["from"])) & (along <= axis.from_unit(brush["to"]))
        if not inside.any():
            raise DataError("No case lies in that range. Drag across the cases that you want to keep.")
        values = np.asarray(self.analysis.design.sources[column])
        low, high = float(values[inside].min()), float(values[inside].max())
        self.analysis.restrict(column, low if low > values.min() else None, high if high < values.max() else None)
        outside = int(((values < low) | (values > high)).sum())
        return f"Keeping {column} from {low:.10g} to {high:.10g}, which drops {count(outside, 'case')}."
