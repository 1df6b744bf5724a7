"""InfluenceExplorer."""

from dataclasses import replace
from typing import Any

import pandas as pd

from labkit.charts.influence import PAGES, influence_scene, measure_choices
from labkit.charts.reasons import MOST_LISTED, reasons_scene
from labkit.charts.scene import Scene
from labkit.charts.slope_question import SlopeQuestion, explain_move, question_rows
from labkit.errors import DataError, require_choice
from labkit.formats import listing
from labkit.formula.design import Weights
from labkit.session.analysis import Analysis
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.controls import show_if

REASONS = "Reasons"
UNEXPLAINED = -1


class InfluenceExplorer(AnalysisView):
    """Click points to drop them, and watch the fit, the p-values and the VIFs move.

    Give a formula and a table, or a shared Analysis. `against` is an entry of the "Plot against" menu, and `measure`
    one of cooks_d, leverage, studentized, dffits, covratio, or "dfbetas" followed by a coefficient's name.
    With `predict`, a click first asks which way a slope will move.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        against: str | None = None,
        measure: str = "cooks_d",
        weights: Weights = None,
        page: str | None = None,
        predict: bool = False,
    ) -> None:
        super().__init__(as_analysis(formula, data, weights), [*PAGES, REASONS], page)
        choices, measures = self.backdrop.choices, measure_choices(self.model)
        require_choice("plot", against or next(iter(choices)), choices)
        require_choice("measure", measure, measures.values())
        self._against = self.menu("Plot against", choices, value=choices.get(against or ""))
        self._measure = self.menu("Measure", measures, value=measure)
        self._whom = self.menu("Reason for", {})
        self._words = self.text("in your words", "type, then press Enter", self.on_reason)
        self._restore = self.button("Restore all", "Bring back every dropped case", self.session.restore)
        self._question: SlopeQuestion | None = None
        self._asked_in = self.session.state
        self.predict = self.switch(
            "Predict", self._forget_question, predict, "Guess what a case does before it is dropped"
        )
        self._slope = self.menu("Slope", {}, self._forget_question)
        self.lay_out([self._against, self._measure, self._whom, self._words, self._restore, self.predict, self._slope])
        self.remember(against=self._against, measure=self._measure, predict=self.predict, slope=self._slope)

    def scene(self) -> Scene:
        if self.pages.value == REASONS:
            return reasons_scene(self.session)
        against = self.offer(self._against, self.backdrop.choices)
        measure = self.offer(self._measure, measure_choices(self.model))
        if self.session.state != self._asked_in:
            self._question = None
        asked = self._question.row if self._question else None
        scene = influence_scene(self.session, self.backdrop, self.pages.value, against, measure, asked)
        if self.predict.value:
            slopes = [self.model.names[each] for each in self.model.estimated if self.model.columns[each].parts]
            slope = self.offer(
                self._slope, {name: name for name in sorted(slopes, key=lambda name: name != against.name)}
            )
            scene.rows[0].height -= 3
            for chart in scene.charts.values():
                chart.y = replace(chart.y, label=chart.y.label.split(" (")[0])
            scene.rows = [*question_rows(self.session, slope, self._question), *scene.rows]
        return scene

    def further_code(self) -> dict[str, str]:
        return {"labkit": "fit.influence()", "statsmodels": "fit.summary()", "r": "influence.measures(fit)"} | (
            {"statsmodels": "fit.get_influence().summary_frame()"} if self.session.design.weights is None else {}
        )

    def sync_controls(self) -> None:
        super().sync_controls()
        panels = PAGES.get(self.pages.value, ())
        show_if(self._against, "data" in panels)
        show_if(self._measure, "measure" in panels)
        show_if(self._whom, not panels)
        show_if(self._words, not panels)
        show_if(self.predict, bool(panels))
        show_if(self._slope, bool(panels) and self.predict.value and len(self._slope.options) > 1)
        self._words.value = ""
        self._restore.disabled = not self.session.state.exclusions
        if not panels:
            labels, rows = self.session.design.labels, self.session.state.dropped_rows[:MOST_LISTED]
            self.offer(self._whom, {"those without one": UNEXPLAINED} | {labels[row]: row for row in rows})

    def on_toggle(self, row: int) -> str:
        if self.predict.value and self._slope.value and row not in self.session.state.dropped_rows:
            self._question, self._asked_in = SlopeQuestion(row), self.session.state
            return "Choose an answer, or press Page Down to reveal it."
        said = super().on_toggle(row)
        return said + " Record your reason on the Reasons page." * (row in self.session.state.dropped_rows)

    def on_guess(self, guess: str | None) -> None:
        if (question := self._question) and not question.explanation:
            before, self._question = self.model, None
            super().on_toggle(question.row)
            question.explanation = explain_move(
                before, self.model, self.backdrop, question.row, self._slope.value, guess
            )
            self._question, self._asked_in = question, self.session.state

    def on_step(self, by: int) -> None:
        if by > 0 and self._question and not self._question.explanation:
            self.on_guess(None)
        else:
            super().on_step(by)

    def _forget_question(self, _: object) -> None:
        self._question = None

    def on_reason(self, reason: str) -> str:
        exclusions, whom = self.session.state.exclusions, self._whom.value
        rows = [each.row for each in exclusions if each.row == whom or (whom == UNEXPLAINED and not each.reason)]
        if not rows:
            raise DataError("Choose a case under “Reason for”." if exclusions else "Drop a case first, then say why.")
        self.session.drop(self.session.design.cases[rows], reason)
        return f"Recorded for {listing(self.session.design.labels[row] for row in rows)}."

    def on_restrict(self, brush: dict[str, Any]) -> str:
        column = self._against.value.name
        return self.restrict_to_brush(brush, column, self.backdrop.along(column)[1])

    def on_no_range(self, _: dict[str, Any]) -> None:
        raise DataError("This axis is not a measured quantity. To restrict a range, choose one under “Plot against”.")
