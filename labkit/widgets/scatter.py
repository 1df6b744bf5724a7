"""ScatterMatrix."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from labkit.charts.first_look import MOST_PREDICTORS, boxplot_scene, factors, matrix_scene, numeric_columns, plotted
from labkit.charts.scene import Scene
from labkit.errors import DataError, require_choice
from labkit.formula.design import Weights
from labkit.session.analysis import Analysis, session_of
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.controls import show_if

PAIRS, BOXES = "Scatterplots", "By group"


class ScatterMatrix(AnalysisView):
    """Every pair of the formula's numeric columns, with a log switch for each; and boxplots, if it has factors.

    Give a formula and a table, or a shared Analysis. `log` names the columns that start on a log scale; by default,
    those that the formula takes the log of.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        log: str | Iterable[str] | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        analysis = as_analysis(formula, data, weights)
        design = session_of(analysis).design
        names, groupings = numeric_columns(design), list(factors(design))
        super().__init__(analysis, [PAIRS] * (len(names) > 1 or not groupings) + [BOXES] * bool(groupings), page)
        self._logged: set[str] = set()
        if log is None:
            variables = (design.formula.response, *design.formula.predictors)
            log = [
                each.sources[0] for each in variables if each.function.startswith("log") and each.sources[0] in names
            ]
        for name in [log] if isinstance(log, str) else log:
            require_choice("numeric column", name, names)
            self._set_log(name, True)
        batches = [names[start : start + MOST_PREDICTORS] for start in range(1, len(names), MOST_PREDICTORS)] or [[]]
        self._columns = self.menu("Show", {", ".join(batch): (*names[:1], *batch) for batch in batches})
        self._by = self.menu("Group by", groupings)
        self._switches = [
            self.switch("", partial(self._switch, place)) for place in range(min(len(names), MOST_PREDICTORS + 1))
        ]
        self.lay_out([*self._switches, self._columns, self._by])
        self.remember(
            columns=self._columns, by=self._by, **{f"log{place}": each for place, each in enumerate(self._switches)}
        )

    def answers(self) -> dict[str, Any]:
        return {"cases": list(self.dropped)}

    def scene(self) -> Scene:
        if self.pages.value == BOXES:
            return boxplot_scene(self.session, self._columns.value, self._logged, self._by.value)
        return matrix_scene(self.session, self._columns.value, self._logged)

    def sync_controls(self) -> None:
        super().sync_controls()
        names = self._columns.value
        show_if(self._columns, len(self._columns.options) > 1)
        show_if(self._by, self.pages.value == BOXES)
        for place, switch in enumerate(self._switches):
            show_if(switch, place < len(names))
            if place < len(names):
                switch.description, switch.value = f"log {names[place]}", names[place] in self._logged

    def _switch(self, place: int, on: bool) -> None:
        self._set_log(self._columns.value[place], on)

    def _set_log(self, name: str, on: bool) -> None:
        values = np.asarray(self.session.design.sources[name])
        if on and values.min() <= 0:
            case = self.session.design.labels[values.argmin()]
            raise DataError(f"{name} is {values.min():g} for case {case}, and only positive numbers have a log.")
        self._logged = self._logged | {name} if on else self._logged - {name}

    def on_restrict(self, brush: dict[str, Any]) -> str:
        column = self._columns.value[1 + int(brush["chart"].split("-")[1])]
        return self.restrict_to_brush(brush, column, plotted(self.session.design, column, self._logged))
