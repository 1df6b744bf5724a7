"""PartialResidualExplorer: building a partial residual plot, one stage at a time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labkit.analysis.code import verbatim
from labkit.analysis.snapshot import Snapshot
from labkit.errors import ModelError, require_choice
from labkit.formats import listing, number
from labkit.regression.least_squares import LeastSquares
from labkit.regression.partial import smooth
from labkit.scene.axes import Axis, extent
from labkit.scene.controls import Button, Control, Menu
from labkit.scene.marks import Line, Mark, Points, segments, straight
from labkit.scene.panels import Chart, Key, Note, Panel, Row, Scene
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.cases import CLICK_HINT, Cases, largest, with_units
from labkit.views.common.fitted import added_variable_chart, backdrop_of
from labkit.views.screen import chosen

STAGES = ("1. The data", "2. The others' share", "3. Subtract it", "4. Read the plot")
MOST_SMOOTHED = 5_000


@dataclass(frozen=True, kw_only=True)
class PartialScreen(AnalysisScreen):
    term: str = ""

    title = "Partial residuals"

    def pages(self) -> tuple[str, ...]:
        return STAGES

    def _term(self) -> Menu:
        terms = tuple(plottable_terms(self.analysis.fit))
        return Menu("term", "Term", chosen(self.term, terms) if terms else None, terms)

    def controls(self) -> list[list[Control]]:
        back = Button("step", "Back", -1, tip="Go back one stage", enabled=self.page != STAGES[0])
        on = Button("step", "Next", 1, tip="Go to the next stage", enabled=self.page != STAGES[-1], style="primary")
        return [[back, on, self._term(), *self.find_controls()]]

    def draw(self) -> Scene:
        if (term := self._term().value) is None:
            raise ModelError("A partial residual plot needs a numeric term in the model.")
        return partial_scene(self.analysis, term, STAGES.index(self.page))

    def on_first_term(self, spelling: str) -> Self:
        term = self.analysis.fit.terms[self.analysis.fit.formula.position(spelling)]
        require_choice("numeric term", term, self._term().options)
        return replace(self, term=term)

    def further_code(self) -> dict[str, str]:
        if (term := self._term().value) is None:
            return {}
        in_r = 'residuals(fit, type = "partial")  # R centres them'
        return {"labkit": f"fit.partial_residuals({verbatim(term)})", "r": in_r}


def plottable_terms(fit: LeastSquares) -> list[str]:
    """Those that are one estimated numeric column."""
    single = [fit.columns[fit.estimated[group[0]]] for group in fit.groups if len(group) == 1]
    return [column.name for column in single if all(which is None for _, which in column.parts)]


def partial_scene(analysis: Snapshot, term: str, stage: int) -> Scene:
    backdrop = backdrop_of(analysis)
    fit, y, response = analysis.fit, analysis.design.y, analysis.design.formula.response.name
    position = fit.names.index(term)
    x, slope = backdrop.matrix[:, position], fit.estimates[position]
    residual = y - fit.linear(backdrop.matrix)[0]
    partial = residual + slope * x
    share = y - partial
    cases = Cases(analysis, backdrop.groups)
    notable = largest(np.abs(residual), cases.kept & (np.abs(residual) > 2.2 * fit.sigma), 2)
    x_axis = Axis.covering(with_units(analysis, term), x)
    shown = y if stage < 2 else partial
    marks: list[Mark] = []
    legend = cases.legend()
    if stage == 3:
        y_axis = Axis.covering(
            "Partial residual", partial, backdrop.fit.residual + backdrop.fit.estimates[position] * x
        )
        grid = np.linspace(*extent(x[cases.kept]), 40)
        used = np.flatnonzero(cases.kept)[:: -(-fit.n // MOST_SMOOTHED)]
        marks += [straight(x_axis, 0, slope), Line(grid, smooth(x[used], partial[used], grid), "warn", dashed=True)]
        legend += [Key(f"slope {number(slope)}"), Key("smooth", "dashed", "warn")]
    else:
        y_axis = Axis.covering(
            with_units(analysis, response) if stage < 2 else "Partial residual", y, share, partial, 0
        )
        rows = cases.drawn
        foot = np.where(stage == 2, 0.0, share[rows]) if stage else y[rows]
        marks.append(segments(x[rows], foot, x[rows], shown[rows], "faint"))
        if stage == 1:
            marks.append(Points(x[rows], foot, group=7, size=0.5))
            legend.append(Key("the other terms' share", "point", "group7"))
    points = cases.points(x, shown)
    title = f"{response} against {term}" if stage < 2 else f"Partial residual plot for {term}"
    marks = [points, *marks, cases.labels(x, shown, notable)]
    main = Chart("partial", title, x_axis, y_axis, marks, legend + cases.dropped_key(), "toggle")
    beside: Panel = Note("equation", _equations(fit, term, stage), title="The arithmetic")
    if stage == 3:
        beside = added_variable_chart(analysis, backdrop, cases, term, notable)
    layout = [Row(4.6, [Note("stage", _explanation(fit, term, stage), "lead")]), Row(26.4, [main, beside])]
    return Scene(layout, CLICK_HINT, cases.names, caveat=cases.sampling)


def _explanation(fit: LeastSquares, term: str, stage: int) -> str:
    response, slope = fit.formula.response.name, number(fit.estimates[fit.names.index(term)])
    others = listing([name for name in fit.terms if name != term], 3) or "the intercept"
    position = fit.formula.position(term)
    caution = ""
    if fit.formula.contains[:, position].any():
        caution = f" {term} is also in an interaction, so this slope holds only where that is 0."
    return (
        f"This plot mixes two things: what {term} has to do with {response}, "
        f"and what comes along with it from {others}.",
        f"Fit the whole model. For each case, the small grey mark is the share of everything but {term}. "
        "The stem from there to the case's own dot is what is left.",
        "Subtract that part from every case, so that all the stems start at 0. What is left is the partial residual: "
        f"{response} with {others} accounted for.",
        f"Both lines have the model's slope, {slope}. If the smooth bends away from the line, transform {term}. "
        f"The plot on the right takes the others out of {term} too.{caution}",
    )[stage]


def _equations(fit: LeastSquares, term: str, stage: int) -> str:
    def total(names: list[str]) -> str:
        values = [number(fit.estimates[fit.names.index(name)]) for name in names]
        parts = [
            value if name == "Intercept" else f"{value} × {name}" for name, value in zip(names, values, strict=True)
        ]
        return " + ".join([*parts[:6], "…"] if len(parts) > 6 else parts).replace("+ −", "− ") or "0"

    names, response = [fit.names[each] for each in fit.estimated], fit.formula.response.name
    lines = [
        f"The fitted model:\n{response} = {total(names)} + residual",
        f"The other terms' share:\n{total([name for name in names if name != term])}",
        f"The partial residual:\n{response} − the other terms' share\n= {total([term])} + residual",
    ]
    return "\n\n".join(lines[: stage + 1])
