"""What the views of an Analysis share: its snapshot, dropping cases, and the model on screen."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from labkit.analysis.code import LANGUAGES
from labkit.analysis.snapshot import Snapshot
from labkit.api.fit import Fit
from labkit.engine.arrays import Floats
from labkit.errors import DataError, LabkitError, suggestion
from labkit.formats import count, listing
from labkit.scene.controls import Button, Control, Text
from labkit.scene.marks import Labels, Points, level, upright
from labkit.scene.panels import Scene, Table
from labkit.text.summary import cautions
from labkit.views.common.cases import Cases, groups_of, without_whom
from labkit.views.screen import Screen

MOST_UNSEARCHED = 40
QUICK_NUMBERS = 500_000  # in the design


@dataclass(frozen=True, kw_only=True)
class AnalysisScreen(Screen):
    """A `Screen` of data. It has `fit`, the model on screen, and the action "toggle", which drops or restores a case.

    Parameters
    ----------
    analysis : Snapshot
        `lk.View` supplies it.
    found : int, optional
        The row of the case that has been looked up by name.
    page, said : str
        As for `Screen`.

    Examples
    --------
    >>> from labkit.scene import Note, Row, Scene
    >>> class Count(lk.AnalysisScreen):
    ...     def draw(self):
    ...         return Scene([Row(1, [Note("n", f"{self.fit.n} cases")])])
    >>> study.drop(3); lk.View(Count, study).current_scene().rows[0].panels[0].text
    '12 cases'
    """

    analysis: Snapshot
    found: int | None = None  # the row that was looked up by name

    languages: ClassVar[Mapping[str, str]] = LANGUAGES
    shows_earlier_model: ClassVar[bool] = False
    code_hint = "Give your table the name data first. This code then leaves the model on screen in fit."

    def with_analysis(self, analysis: Snapshot) -> Self:
        """Every change of the analysis comes through here, whichever view or cell made it."""
        return replace(self, analysis=analysis)

    def on_screen(self) -> Snapshot:
        """The analysis whose adopted model is the one on screen. The code, the report and `fit` all come from it."""
        return self.analysis

    @property
    def fit(self) -> Fit:
        return Fit(self.on_screen().fit)

    @property
    def dropped(self) -> tuple[Any, ...]:
        return self.analysis.dropped

    def points(self, x: Floats, y: Floats, flagged: Any = None) -> Points:
        """From values for the cases in the fit, a mark whose points can be clicked. Dropped cases are not drawn."""
        cases = Cases(self.analysis, groups_of(self.analysis.design, self.analysis.fit.formula))
        cases.status[cases.kept] = 0 if flagged is None else flagged
        return cases.points(cases.of_everyone(x), cases.of_everyone(y))

    def answers(self) -> dict[str, Any]:
        """What is on screen as plain values, by the kind of homework question that each can answer."""
        return {"cases": list(self.analysis.dropped), "terms": list(self.on_screen().fit.terms)}

    def further_code(self) -> dict[str, str]:
        """By language, the lines that follow the fit and give the rest of what this view shows."""
        return {}

    def code(self, language: str) -> str:
        return self.on_screen().code(language, self.further_code())

    def for_report(self) -> tuple[str, Table | None]:
        """What a report of the least-squares fit must add, to be true to this screen."""
        return "", None

    def is_slow(self) -> bool:
        return self.analysis.design.factored.rows.size > QUICK_NUMBERS

    def without_history(self) -> Self:
        state = self.analysis.state
        in_order = state.exclusions_by_row
        compared = state.compared if self.shows_earlier_model else None
        if (in_order, compared) == (state.exclusions, state.compared):
            return self
        return replace(self, analysis=self.analysis.with_state(exclusions=in_order, compared=compared))

    def item_names(self) -> Sequence[str]:
        return self.analysis.design.labels

    def notes(self, scene: Scene) -> list[str]:
        left_out = self.analysis.design.left_out
        notes = [f"{count(len(labels), 'row')} left out ({cause})." for cause, labels in left_out.items()]
        notes = [*super().notes(scene), *notes]
        if self.analysis.state.exclusions and all(chart.click != "toggle" for chart in scene.charts.values()):
            notes.insert(0, f"This is {without_whom(self.analysis)}.")  # no cross shows it
        with suppress(LabkitError):
            notes = [*cautions(self.on_screen().fit), *notes]
        return notes

    def on_toggle(self, row: int) -> Self:
        analysis = self.analysis
        case, label = [analysis.design.cases[row]], analysis.design.labels[row]
        if row in analysis.state.dropped_rows:
            return self.with_analysis(analysis.restore(case)).saying(f"Restored {label}.")
        return self.with_analysis(analysis.drop(case)).saying(f"Dropped {label}. Click its cross to restore it.")

    def find_controls(self, wanted: bool = True) -> list[Control]:
        """A few numbered cases are easier to point at than to type."""
        design, is_out = self.analysis.design, self.found in self.analysis.state.dropped_rows
        needed = design.n > MOST_UNSEARCHED or design.cases.dtype.kind not in "iu"
        find = Text("find", "Find", "", "a case's name", "Go", shown=wanted and needed, style="narrow")
        words = f"{'Restore' if is_out else 'Drop'} {design.labels[self.found or 0][:24]}"
        return [find, Button("toggle", words, self.found, shown=wanted and self.found is not None)]

    def on_find(self, typed: str) -> Self:
        labels, wanted = self.analysis.design.labels, typed.strip().casefold()
        rows = [row for row, label in enumerate(labels) if wanted in label.casefold()]
        if not rows:
            raise DataError(f"No case is called {typed.strip()!r}. {suggestion(typed, labels)}")
        exact = [row for row in rows if labels[row].casefold() == wanted]
        best, *tied = exact or [row for row in rows if labels[row].casefold().startswith(wanted)] or rows
        if tied:
            raise DataError(f"Several cases have that in their names: {listing(labels[row] for row in rows)}.")
        others = "" if exact else listing(labels[row] for row in rows if row != best)
        return replace(self, found=best).saying(
            f"Found {labels[best]}." + (f" There is also {others}." if others else "")
        )

    def finished(self, scene: Scene) -> Scene:
        """Marks and names the case that was found, in each chart that draws it."""
        for chart in scene.charts.values() if self.found is not None else ():
            for mark in [each for each in chart.marks if isinstance(each, Points) and each.items is not None]:
                if chart.click == "toggle" and (here := np.flatnonzero(mark.items == self.found)).size:
                    x, y = np.asarray(mark.x)[here], np.asarray(mark.y)[here]
                    label = Labels(x, y, [self.analysis.design.labels[self.found or 0]], "accent")
                    cross = [level(chart.x, y[0], "accent", dashed=True), upright(x[0], chart.y, "accent", dashed=True)]
                    chart.marks = [label, *chart.marks, *cross]
        return scene

    def on_select(self, options: Mapping[str, Any]) -> Self:
        return self.with_analysis(self.analysis.select(**options))

    def restricted(self, brush: Mapping[str, Any], column: str, along: Floats) -> Self:
        """Keep the cases under a brush. `along` is each case's place on the chart's x axis."""
        inside = (along >= brush["from"]) & (along <= brush["to"])
        if not inside.any():
            raise DataError("No case lies in that range. Drag across the cases that you want to keep.")
        values = np.asarray(self.analysis.design.sources[column])
        low, high = float(values[inside].min()), float(values[inside].max())
        ends = low if low > values.min() else None, high if high < values.max() else None
        outside = count(int(((values < low) | (values > high)).sum()), "case")
        screen = self.with_analysis(self.analysis.restrict(column, *ends))
        return screen.saying(f"Keeping {column} from {low:.10g} to {high:.10g}, which drops {outside}.")

    def adopting(self, positions: Iterable[int]) -> Self:
        names = self.analysis.design.formula.names
        screen = self.with_analysis(self.analysis.use([names[term] for term in positions]))
        return screen.saying(f"The model is now {screen.analysis.fit.formula}, here and in every linked view.")
