"""InfluenceExplorer."""

from typing import Any

import ipywidgets
import pandas as pd

from labkit.analysis.analysis import Analysis
from labkit.charts.influence import PAGES, influence_scene, measure_choices
from labkit.charts.reasons import MOST_LISTED, reasons_scene
from labkit.charts.scene import Scene
from labkit.errors import DataError, require_choice
from labkit.formats import listing
from labkit.regression.design import Weights
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.view import show_if

REASONS = "Reasons"
UNEXPLAINED = -1


class InfluenceExplorer(AnalysisView):
    """Click points to drop them, and watch the fit, the p-values and the VIFs move.

    Give a formula and a table, or a shared Analysis. `against` is an entry of the "Plot against" menu, and `measure`
    one of cooks_d, leverage, studentized, dffits, covratio, or "dfbetas" followed by a coefficient's name.
    """

    def __init__(
        self,
        source: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        against: str | None = None,
        measure: str = "cooks_d",
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(as_analysis(source, data, weights), [*PAGES, REASONS], page)
        choices, measures = self.backdrop.choices, measure_choices(self.fit)
        require_choice("plot", against or next(iter(choices)), choices)
        require_choice("measure", measure, measures.values())
        self._against = self.menu("Plot against", choices, value=choices.get(against or ""))
        self._measure = self.menu("Measure", measures, value=measure)
        self._whom = self.menu("Reason for", {})
        self._words = ipywidgets.Text(
            description="in your words", placeholder="type, then press Enter", continuous_update=False
        )
        self.wire(self._words, self.on_reason)
        self._restore = self.button("Restore all", "Bring back every dropped case", self.analysis.restore)
        self.lay_out([self._against, self._measure, self._whom, self._words, self._restore])

    def scene(self) -> Scene:
        if self.pages.value == REASONS:
            return reasons_scene(self.analysis)
        against = self.offer(self._against, self.backdrop.choices)
        measure = self.offer(self._measure, measure_choices(self.fit))
        return influence_scene(self.analysis, self.backdrop, self.pages.value, against, measure)

    def sync_controls(self) -> None:
        super().sync_controls()
        panels = PAGES.get(self.pages.value, ())
        show_if(self._against, "data" in panels)
        show_if(self._measure, "measure" in panels)
        show_if(self._whom, not panels)
        show_if(self._words, not panels)
        self._words.value = ""
        self._restore.disabled = not self.analysis.state.exclusions
        if not panels:
            labels, rows = self.analysis.design.labels, self.analysis.state.dropped_rows[:MOST_LISTED]
            self.offer(self._whom, {"those without one": UNEXPLAINED} | {labels[row]: row for row in rows})

    def on_toggle(self, row: int) -> str:
        said = super().on_toggle(row)
        return said + " Say why it goes on the Reasons page." * (row in self.analysis.state.dropped_rows)

    def on_reason(self, reason: str) -> str:
        exclusions, whom = self.analysis.state.exclusions, self._whom.value
        rows = [each.row for each in exclusions if each.row == whom or (whom == UNEXPLAINED and not each.reason)]
        if not rows:
            raise DataError("Choose a case under “Reason for”." if exclusions else "Drop a case first, then say why.")
        self.analysis.drop(self.analysis.design.cases[rows], reason)
        return f"Recorded for {listing(self.analysis.design.labels[row] for row in rows)}."

    def on_restrict(self, brush: dict[str, Any]) -> str:
        column = self._against.value.name
        return self.restrict_to_brush(brush, column, self.backdrop.along(column)[1])

    def on_no_range(self, _: dict[str, Any]) -> None:
        raise DataError("This axis is not a measured quantity. To restrict a range, choose one under “Plot against”.")
