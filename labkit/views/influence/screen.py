"""The influence view's settings, controls and actions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from labkit.analysis.snapshot import Snapshot
from labkit.errors import DataError
from labkit.formats import listing
from labkit.regression.influence import Influence
from labkit.scene.controls import Button, Control, Menu, Switch, Text
from labkit.scene.panels import Scene
from labkit.text.verdicts import numeric_terms
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.fitted import Against, backdrop_of, estimated_slopes
from labkit.views.influence.panels import FITTED, PAGES, RESIDUALS, influence_scene, measure_choices
from labkit.views.influence.question import question_rows
from labkit.views.influence.reasons import MOST_LISTED, reasons_scene
from labkit.views.influence.residuals import checks_scene, verdicts
from labkit.views.screen import chosen

CHECKS, REASONS = "Checks", "Reasons"
UNEXPLAINED, EVERYONE = -1, -2


@dataclass(frozen=True, kw_only=True)
class InfluenceScreen(AnalysisScreen):
    against: str = ""
    measure: str = "cooks_d"
    residuals_against: str = FITTED
    whom: int = UNEXPLAINED  # the row that a reason is for
    predict: bool = False
    slope: str = ""  # the one that Predict asks about
    asked: int | None = None  # the row that it asks about. The answer shows once that is dropped
    guess: str | None = None

    title = "Influence"

    def pages(self) -> tuple[str, ...]:
        return (*PAGES, CHECKS, REASONS)

    def with_analysis(self, analysis: Snapshot) -> Self:
        return replace(self, analysis=analysis, asked=None, guess=None)

    def _against(self) -> Menu:
        options = tuple(backdrop_of(self.analysis).choices)
        shown = "data" in PAGES.get(self.page, ())
        return Menu("against", "Plot against", chosen(self.against, options), options, shown=shown)

    @property
    def _plotted(self) -> Against:
        return backdrop_of(self.analysis).choices[self._against().value]

    def _residuals_against(self) -> Menu:
        options, shown = (FITTED, *numeric_terms(self.analysis.fit)), self.page == RESIDUALS
        return Menu(
            "residuals_against", "Residuals against", chosen(self.residuals_against, options), options, shown=shown
        )

    def _measure(self) -> Menu:
        options, shown = measure_choices(self.analysis.fit), "measure" in PAGES.get(self.page, ())
        return Menu("measure", "Measure", chosen(self.measure, options.values()), options, shown=shown)

    def _slope(self) -> Menu:
        plotted = self._plotted.name
        options = tuple(sorted(estimated_slopes(self.analysis.fit), key=lambda name: name != plotted))
        shown = self.predict and self.page in PAGES and len(options) > 1
        return Menu("slope", "Slope", chosen(self.slope, options) if options else None, options, shown=shown)

    def _whom(self) -> Menu:
        exclusions, labels = self.analysis.state.exclusions, self.analysis.design.labels
        options = {labels[row]: row for row in self.analysis.state.dropped_rows[:MOST_LISTED]}
        reasons = {each.reason for each in exclusions}
        if not reasons or "" in reasons:
            options = {"those without one": UNEXPLAINED} | options
        elif len(reasons) == 1 and len(exclusions) > 1:
            options = {"every dropped case": EVERYONE} | options
        return Menu("whom", "Reason for", chosen(self.whom, options.values()), options, shown=self.page == REASONS)

    def controls(self) -> list[list[Control]]:
        exclusions, whom, reasons = self.analysis.state.exclusions, self._whom(), self.page == REASONS
        reason = next((each.reason for each in exclusions if whom.value in (each.row, EVERYONE)), "")
        words = Text("reason", "in your words", reason, "why?", "Record", shown=reasons, enabled=bool(exclusions))
        words = replace(words, style="wide")
        restore = Button("restore", "Restore all", tip="Bring back every dropped case", enabled=bool(exclusions))
        predict = Switch(
            "predict", "Predict", self.predict, tip="Guess what a case does first", shown=self.page in PAGES
        )
        find = self.find_controls(wanted=self.page in PAGES)
        menus = [self._against(), self._residuals_against(), self._measure(), whom]
        return [[restore, *menus, words, predict, self._slope(), *find]]

    def draw(self) -> Scene:
        if self.page == REASONS:
            return reasons_scene(self.analysis)
        if self.page == CHECKS:
            return checks_scene(self.analysis)
        measure, residuals_against = self._measure().value, self._residuals_against().value
        above = question_rows(self.analysis, self._slope().value, self.asked, self.guess) if self.predict else []
        return influence_scene(self.analysis, self.page, self._plotted, measure, self.asked, above, residuals_against)

    @property
    def is_asking(self) -> bool:
        return self.asked is not None and self.asked not in self.analysis.state.dropped_rows

    def on_toggle(self, row: int) -> Self:
        if row in self.analysis.state.dropped_rows:
            return super().on_toggle(row)
        if self.predict and self._slope().value:
            return replace(self, asked=row, guess=None).saying("Choose an answer, or press Page Down to reveal it.")
        screen = super().on_toggle(row)
        return screen.saying(f"{screen.said} Record your reason on the Reasons page.")

    def on_guess(self, guess: str | None) -> Self:
        if self.asked is None or not self.is_asking:
            return self
        return replace(super().on_toggle(self.asked), asked=self.asked, guess=guess, said="")

    def on_step(self, by: int) -> Self:
        """Under Predict, a clicker asks about the most influential case, and then reveals."""
        if by > 0 and self.is_asking:
            return self.on_guess(None)
        if by > 0 and self.predict and self.page in PAGES and self._slope().value and not self.dropped:
            return self.on_toggle(int(np.nan_to_num(Influence(self.analysis.fit).cooks_d).argmax()))
        return self.turned(by)

    def on_predict(self, on: bool) -> Self:
        return replace(self, predict=bool(on), asked=None, guess=None)

    def on_slope(self, slope: str) -> Self:
        return replace(self, slope=slope, asked=self.asked if self.is_asking else None, guess=None)

    def on_restore(self, _: None) -> Self:
        return self.with_analysis(self.analysis.restore()).saying("Every case is back. Undo drops them again.")

    def on_reason(self, reason: str) -> Self:
        design, whom = self.analysis.design, self._whom().value
        exclusions = self.analysis.state.exclusions
        if whom == UNEXPLAINED:
            rows = [each.row for each in exclusions if not each.reason]
        else:
            rows = [each.row for each in exclusions if whom in (each.row, EVERYONE)]
        if not rows:
            raise DataError("Drop a case first, then say why.")
        screen = self.with_analysis(self.analysis.drop(design.cases[rows], reason))
        return screen.saying(f"Recorded for {listing(design.labels[row] for row in rows)}.")

    def on_restrict(self, brush: Mapping[str, Any]) -> Self:
        if (against := self._plotted).kind != "data":
            raise DataError("This axis is not a column of the table. To keep a range, choose one under “Plot against”.")
        return self.restricted(brush, against.name, backdrop_of(self.analysis).along(against.name)[1])

    def further_code(self) -> dict[str, str]:
        if self.page in (RESIDUALS, CHECKS) and verdicts(self.analysis):
            return {"labkit": "fit.check()", "statsmodels": "fit.summary()", "r": "plot(fit)"}
        weighted = self.analysis.design.weights is not None
        in_statsmodels = "fit.summary()" if weighted else "fit.get_influence().summary_frame()"
        return {"labkit": "fit.influence()", "statsmodels": in_statsmodels, "r": "influence.measures(fit)"}
