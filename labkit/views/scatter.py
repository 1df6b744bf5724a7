"""ScatterMatrix, the first look at the data: a scatterplot matrix, and boxplots by group."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats
from labkit.errors import DataError, require_choice
from labkit.formula.columns import Factor
from labkit.formula.design import Design
from labkit.formula.scales import LOGS
from labkit.regression.collinearity import correlations
from labkit.scene.axes import Axis
from labkit.scene.controls import Control, Menu, Switch
from labkit.scene.marks import Bars, Mark, segments
from labkit.scene.panels import Cell, Chart, Panel, Row, Scene, Strip, only_words
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.cases import CLICK_HINT, MOST_DRAWN, Cases, groups_of, with_units
from labkit.views.screen import chosen

MOST_PREDICTORS = 4  # on one page of the matrix
MOST_BOXES = 12
PAIRS, BOXES = "Scatterplots", "By group"
ALL_PAIRS = "no panel"


@dataclass(frozen=True, kw_only=True)
class ScatterScreen(AnalysisScreen):
    logged: tuple[str, ...] | None = None  # by default, the columns that the formula takes the log of
    columns: str = ""  # which batch of them is shown
    by: str = ""
    enlarged: str = ""  # the one pair that is shown, if not all

    title = "Data"
    setting_words: ClassVar[Mapping[str, str]] = {"logged": "the log scales"}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.logged is None:
            design = self.analysis.design
            variables = (design.formula.response, *design.formula.predictors)
            logged = {each.sources[0] for each in variables if each.function in LOGS}
            object.__setattr__(self, "logged", tuple(name for name in numeric_columns(design) if name in logged))

    def pages(self) -> tuple[str, ...]:
        if not factors(self.analysis.design):
            return (PAIRS,)
        return (PAIRS, BOXES) if len(numeric_columns(self.analysis.design)) > 1 else (BOXES,)

    @property
    def names(self) -> tuple[str, ...]:
        batches = column_batches(self.analysis.design)
        return batches[chosen(self.columns, batches)]

    def _pairs(self) -> dict[str, tuple[str, ...]]:
        response, *predictors = self.names or ("",)
        pairs = [*((response, x) for x in predictors), *((y, x) for x, y in combinations(predictors, 2))]
        return {ALL_PAIRS: self.names} | {f"{y} against {x}": (y, x) for y, x in pairs}

    def controls(self) -> list[list[Control]]:
        batches, groupings = tuple(column_batches(self.analysis.design)), tuple(factors(self.analysis.design))
        switches = [Switch("switch_log", f"log {name}", name in (self.logged or ()), name) for name in self.names]
        pairs, several = tuple(self._pairs()), self.page == PAIRS and len(self.names) > 2
        enlarge = Menu("enlarged", "Enlarge", chosen(self.enlarged, pairs), pairs, shown=several, style="narrow")
        show = Menu("columns", "Show", chosen(self.columns, batches), batches, shown=len(batches) > 1)
        by = Menu("by", "Group by", chosen(self.by, groupings), groupings, shown=self.page == BOXES)
        return [[show, by, *switches, enlarge, *self.find_controls()]]

    def draw(self) -> Scene:
        if self.page == PAIRS:
            names = self._pairs()[chosen(self.enlarged, self._pairs())]
            return matrix_scene(self.analysis, names, self.logged or ())
        by = chosen(self.by, factors(self.analysis.design))
        return boxplot_scene(self.analysis, self.names, self.logged or (), by)

    def on_log(self, names: str | Iterable[str]) -> Self:
        design, names = self.analysis.design, [names] if isinstance(names, str) else list(names)
        for name in names:
            require_choice("numeric column", name, numeric_columns(design))
            if (values := np.asarray(design.sources[name])).min() <= 0:
                case = design.labels[values.argmin()]
                raise DataError(f"{name} is {values.min():g} for case {case}, and only positive numbers have a log.")
        return replace(self, logged=tuple(name for name in numeric_columns(design) if name in names))

    def on_switch_log(self, name: str) -> Self:
        return self.on_log(set(self.logged or ()) ^ {name})

    def on_restrict(self, brush: Mapping[str, Any]) -> Self:
        column = brush["along"]
        return self.restricted(brush, column, plotted(self.analysis.design, column, self.logged or ()))

    def answers(self) -> dict[str, Any]:
        return {"cases": list(self.analysis.dropped)}


def column_batches(design: Design) -> dict[str, tuple[str, ...]]:
    """The response with a page's worth of predictors, by the label that a menu shows."""
    names = numeric_columns(design)
    batches = [names[start : start + MOST_PREDICTORS] for start in range(1, len(names), MOST_PREDICTORS)] or [[]]
    return {", ".join(batch): (*names[:1], *batch) for batch in batches}


def numeric_columns(design: Design) -> list[str]:
    """The response's first."""
    grouping = {each.sources[0] for each in design.formula.predictors if each.function == "C"}
    return [
        name for name in design.formula.sources if not isinstance(design.sources[name], Factor) and name not in grouping
    ]


def factors(design: Design) -> dict[str, Factor]:
    values = ((variable.name, design.values[variable]) for variable in design.formula.predictors)
    return {name: value for name, value in values if isinstance(value, Factor) and len(value.levels) <= MOST_BOXES}


def plotted(design: Design, name: str, logged: Collection[str]) -> Floats:
    values = np.asarray(design.sources[name])
    return np.log10(values) if name in logged else values


def _axis(analysis: Snapshot, name: str, logged: Collection[str], ticks: int) -> Axis:
    values = plotted(analysis.design, name, logged)
    if name in logged:
        return Axis.logarithmic(f"{name}, log", values, ticks=ticks)
    return Axis.covering(name if ticks < 5 else with_units(analysis, name), values, ticks=ticks)


def matrix_scene(analysis: Snapshot, names: Sequence[str], logged: Collection[str]) -> Scene:
    """Each pair once. The bottom row has the response (the first name) up the side, and the top row has the rest."""
    design, size = analysis.design, len(names) - 1
    if size < 1:
        return only_words("A scatterplot needs two numeric columns.")
    names = [*names[1:], names[0]]
    cases = Cases(analysis, groups_of(design, design.formula), most=MOST_DRAWN if size < 3 else MOST_DRAWN // 2)
    values = [plotted(design, name, logged) for name in names]
    axes = [_axis(analysis, name, logged, 7 if size == 1 else 4) for name in names]
    kept = np.column_stack(values)[cases.kept]
    r = correlations(kept - kept.mean(axis=0))

    def chart(across: int, up: int) -> Chart:
        marks: list[Mark] = [cases.points(values[across], values[up], 1 if size < 3 else 0.8)]
        legend = cases.legend() + cases.dropped_key() if size == 1 else None
        key, title = f"pair-{across}-{up}", f"r = {formats.fixed(r[up, across])}"
        x, y = axes[across], axes[up]
        return Chart(key, title, x, y, marks, legend, "toggle", "restrict", along=names[across], small=size > 1)

    top, bottom = [chart(*pair) for pair in combinations(range(size), 2)], [chart(at, size) for at in range(size)]
    rows = [Row(14, top), Row(15.5, bottom)] if size > 2 else [Row(29.5, [*bottom, *top])]
    key = [Cell.naming(group, name) for group, name in enumerate(cases.groups.names) if name]
    key += [Cell(with_units(analysis, name), "muted") for name in names if name in analysis.units]
    if size > 1 and key:
        rows.append(
            Row(1.7 if sum(len(cell.text) + 3 for cell in key) < 110 else 3.3, [Strip("key", "", key, wrap=True)])
        )
    hint = "Click a point to drop or restore it. Drag to keep only a range. The log switches do not change the model."
    return Scene(rows, hint, cases.names, caveat=cases.sampling)


def boxplot_scene(analysis: Snapshot, names: Sequence[str], logged: Collection[str], by: str) -> Scene:
    factor = factors(analysis.design)[by]
    cases = Cases(analysis, groups_of(analysis.design, analysis.design.formula))
    x_axis = Axis.categories(by, factor.levels)
    # Spread the points sideways, by a fixed pattern, so that equal values do not hide one another.
    x = factor.codes + 0.36 * (np.arange(len(factor.codes)) * 0.618 % 1 - 0.5)
    panels: list[Panel] = []
    for name in names[:3]:
        y = plotted(analysis.design, name, logged)
        summaries = np.array(
            [five_numbers(y[cases.kept & (factor.codes == code)]) for code in range(len(factor.levels))]
        )
        low, first, median, third, high = summaries.T
        at = np.arange(len(factor.levels))
        marks: list[Mark] = [
            Bars(at - 0.3, at + 0.3, first, third, "faint"),
            segments([at, at], [low, third], [at, at], [first, high]),
            segments(at - 0.3, median, at + 0.3, median, "ink", 2),
            cases.points(x, y),
            cases.labels(x, y, []),
        ]
        axes = x_axis, _axis(analysis, name, logged, 7)
        panels.append(Chart(f"box-{len(panels)}", f"{name} by {by}", *axes, marks, cases.legend(), click="toggle"))
    hint = f"A box holds the middle half of a group, and its line is the median. {CLICK_HINT}"
    return Scene([Row(31, panels)], hint, cases.names, caveat=cases.sampling)


def five_numbers(values: Floats) -> list[float]:
    """The quartiles, and whiskers to the furthest values within 1.5 box lengths."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[(values >= first - 1.5 * (third - first)) & (values <= third + 1.5 * (third - first))]
    return [min(inside.min(), first), first, median, third, max(inside.max(), third)]
