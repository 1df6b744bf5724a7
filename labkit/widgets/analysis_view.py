"""What the views of an Analysis share: history buttons, dropping cases, and following changes made elsewhere."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

import numpy as np
import pandas as pd
from traitlets import TraitError

from labkit.analysis.code import LANGUAGES, write_code
from labkit.api.fit import Fit
from labkit.charts.fitted import Backdrop
from labkit.charts.scene import Scene
from labkit.engine.arrays import Floats
from labkit.errors import DataError, LabkitError
from labkit.formats import count
from labkit.formula.design import Weights
from labkit.regression.least_squares import LeastSquares
from labkit.session.analysis import Analysis, session_of
from labkit.text.summary import cautions
from labkit.widgets.controls import Handler, show_if
from labkit.widgets.tools import Tools
from labkit.widgets.view import View


def as_analysis(formula: str | Analysis, data: pd.DataFrame | None, weights: Weights) -> Analysis:
    if not isinstance(formula, Analysis):
        return Analysis(formula, data, weights)  # type: ignore[arg-type]  # it explains a missing table
    if data is not None or weights is not None:
        raise LabkitError("An Analysis has its data and weights already. Give either it, or a formula and a table.")
    return formula


class AnalysisView(View):
    languages = LANGUAGES
    code_hint = "First name your table data, as in data = cement. This code then leaves the model on screen in fit."

    def __init__(self, analysis: Analysis, pages: Sequence[str], page: str | None = None) -> None:
        self.analysis, self.session = analysis, session_of(analysis)
        self._first_state = session_of(analysis).state
        self._seen: object = None
        self._settings: dict[str, Any] = {}
        self._backdrop: Backdrop | None = None
        super().__init__(pages, page)
        self._undo = self.button("Undo", "Take back the last change", analysis.undo)
        self._redo = self.button("Redo", "Make the change again", analysis.redo)
        self._reset = self.button("Reset", "Go back to the start; Undo takes that back too", analysis.reset)

    @property
    def fit(self) -> Fit:
        """The model on screen."""
        return Fit(self.model)

    @property
    def model(self) -> LeastSquares:
        return self.session.fit

    @property
    def dropped(self) -> tuple[Any, ...]:
        return self.session.dropped

    @property
    def untouched(self) -> bool:
        return self.session.state == self._first_state and not self.session.clicked

    def answers(self) -> dict[str, Any]:
        """What is on screen as plain values, by the kind of homework question that each can answer."""
        return {"cases": list(self.dropped), "terms": list(self.model.terms)}

    def act(self, *handlers: Handler) -> None:
        with self.guard():
            before = self.session.state
            super().act(*handlers)
            self.session.clicked |= self.session.state != before
            self.note_screen()

    def note_screen(self) -> None:
        """Record how this view is set, as the last of the Analysis's screens, so that a saved file opens here."""
        self.session.screen.pop(type(self).__name__, None)
        self.session.screen[type(self).__name__] = {
            name: getattr(each, "label", each.value) for name, each in self._settings.items()
        }

    def remember(self, **controls: Any) -> None:
        """Name the controls whose settings are saved. A loaded Analysis sets those that no argument has set."""
        self._settings = {"page": self.pages, **controls}
        saved = self.session.screen.get(type(self).__name__, {}) if self.session.was_loaded else {}
        for name, control in self._settings.items():
            if name in saved and not getattr(control, "index", 0):
                with suppress(TraitError):
                    setattr(control, "label" if hasattr(control, "label") else "value", saved[name])
        if not self.session.was_loaded:
            self.note_screen()

    def further_code(self) -> dict[str, str]:
        """By language, the lines that follow the fit and give what this view shows."""
        return {}

    def code(self, language: str = "labkit") -> str:
        """Code for the model on screen, in "labkit", "statsmodels" or "r"."""
        analysis = self.analysis
        with session_of(analysis).lock:
            return write_code(
                language,
                session_of(analysis).inputs,
                session_of(analysis).design,
                session_of(analysis).state,
                self.model,
                self.further_code(),
            )

    def make_tools(self) -> Tools:
        tools, analysis = super().make_tools(), self.analysis
        self._name = self.text("Bookmark this as", "a name, then Enter", self._add_bookmark)
        files = {
            "Save analysis": ("analysis.json", analysis.save),
            "Report": ("report.html", analysis.report),
            "Path page": ("path.html", analysis.export_path),
        }
        tools.bars.append(self.bar([self._name, *(tools.saver(text, *file) for text, file in files.items())]))
        return tools

    def _add_bookmark(self, name: str) -> str:
        with self.syncing():
            self._name.value = ""
        self.session.bookmark(name)
        self._open_tools(False)
        return f"Bookmarked as “{name.strip()}”. The Jump to menu comes back here."

    @property
    def backdrop(self) -> Backdrop:
        fit = self.session.all_data_fit
        if self._backdrop is None or self._backdrop.fit.term_positions != fit.term_positions:
            self._backdrop = Backdrop(fit)
        return self._backdrop

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {self.session.design.formula}: run this cell in JupyterLab to use it"

    def guard(self) -> AbstractContextManager[Any]:
        return self.session.batch()

    def lay_out(self, *bars: Sequence[Any], corner: Sequence[Any] = ()) -> None:
        self._jump = self.menu("Jump to", {}, lambda name: self.session.jump(name) if name else None)
        bars = (*bars[:-1], [*(bars[-1] if bars else ()), self._jump])
        super().lay_out(*bars, corner=[*corner, self._undo, self._redo, self._reset])
        self.session.watch(self._follow)

    def refresh(self, message: str = "", tone: str = "ink") -> None:
        with self.session.lock:
            self._seen = self._now()
            super().refresh(message, tone)

    def _now(self) -> object:
        return self.session.state, len(self.session.past), self.session.bookmarks

    def _follow(self) -> None:
        now = self._now()
        if self.comm is not None and now != self._seen:
            self._seen = now
            self.outdate()

    def sync_controls(self) -> None:
        self._undo.disabled, self._redo.disabled = not self.session.past, not self.session.future
        self.offer(self._jump, {"a bookmark…": ""} | {name: name for name in self.session.bookmarks})
        self._jump.value = ""
        show_if(self._jump, bool(self.session.bookmarks))

    def status(self, scene: Scene) -> tuple[str, str]:
        try:
            fit = self.model
        except LabkitError:
            return super().status(scene)
        left_out = [
            f"{count(len(labels), 'row')} left out ({cause})." for cause, labels in self.session.design.left_out.items()
        ]
        return " ".join([*cautions(fit), scene.hint, *left_out]), "muted"

    def on_toggle(self, row: int) -> str:
        label = [self.session.design.cases[row]]
        if row in self.session.state.dropped_rows:
            self.session.restore(label)
            return f"Restored {self.session.design.labels[row]}."
        self.session.drop(label)
        return f"Dropped {self.session.design.labels[row]}. Click its cross to restore it."

    def restrict_to_brush(self, brush: dict[str, Any], column: str, along: Floats) -> str:
        """Keep the cases under a brush. `along` is each case's place on the chart's x axis."""
        axis = self._drawn.charts[brush["chart"]].x
        inside = (along >= axis.from_unit(brush["from"])) & (along <= axis.from_unit(brush["to"]))
        if not inside.any():
            raise DataError("No case lies in that range. Drag across the cases that you want to keep.")
        values = np.asarray(self.session.design.sources[column])
        low, high = float(values[inside].min()), float(values[inside].max())
        self.session.restrict(column, low if low > values.min() else None, high if high < values.max() else None)
        outside = int(((values < low) | (values > high)).sum())
        return f"Keeping {column} from {low:.10g} to {high:.10g}, which drops {count(outside, 'case')}."
