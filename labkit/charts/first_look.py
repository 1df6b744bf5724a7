"""The first look at the data: a scatterplot matrix, and boxplots by group."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from labkit import formats
from labkit.analysis.session import Session
from labkit.charts.axes import Axis
from labkit.charts.cases import CLICK_HINT, MOST_DRAWN, Cases, groups_of, with_units
from labkit.charts.scene import Bars, Chart, Mark, Note, Panel, Row, Scene, segments
from labkit.engine.arrays import Floats
from labkit.formula.columns import Factor
from labkit.formula.design import Design
from labkit.regression.collinearity import correlations

MOST_PREDICTORS = 4  # on one page of the matrix
MOST_BOXES = 12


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


def _axis(analysis: Session, name: str, logged: Collection[str], ticks: int) -> Axis:
    values = plotted(analysis.design, name, logged)
    if name in logged:
        return Axis.logarithmic(f"{name}, log", values, ticks=ticks)
    return Axis.covering(name if ticks < 5 else with_units(analysis, name), values, ticks=ticks)


def matrix_scene(analysis: Session, names: Sequence[str], logged: Collection[str]) -> Scene:
    """The lower triangle, with the response (the first name) up the side of the bottom row."""
    design, names = analysis.design, [*names[1:], *names[:1]]
    size = len(names) - 1
    if size < 1:
        return Scene([Row(31, [Note("none", "A scatterplot needs two numeric columns.", "muted")])])
    cases = Cases(analysis, groups_of(design, design.formula), most=MOST_DRAWN if size < 3 else MOST_DRAWN // 2)
    values = [plotted(design, name, logged) for name in names]
    axes = [_axis(analysis, name, logged, 7 if size == 1 else 4) for name in names]
    kept = np.column_stack(values)[cases.kept]
    r = correlations(kept - kept.mean(axis=0))
    rows = []
    for up in range(1, size + 1):
        panels: list[Panel] = []
        for across in range(up):
            x, y = values[across], values[up]
            marks: list[Mark] = [cases.points(x, y, 1 if size < 3 else 0.8)]
            x_axis = axes[across] if up == size else replace(axes[across], label="")
            y_axis = axes[up] if across == 0 else replace(axes[up], label="")
            legend = cases.legend() + cases.dropped_key() if size == 1 else None
            title = f"r = {formats.fixed(r[up, across])}"
            panels.append(
                Chart(
                    f"pair-{across}-{up}", title, x_axis, y_axis, marks, legend, "toggle", "restrict", in_grid=size > 1
                )
            )
        if up < size:
            units = [with_units(analysis, name) for name in names if name in analysis.units]
            key = [f"{shape} {name}" for shape, name in zip("●▲■◆▼⬟▶⬢", cases.groups.names, strict=False) if name]
            text = "\n".join(filter(None, ["   ".join(key), *units])) if up == 1 else ""
            panels += [Note(f"beside-{up}-{each}", text * (each == size - 1), "muted") for each in range(up, size)]
        rows.append(Row(31 / size + 1.4 * (up == size), panels))
    hint = "Click a point to drop or restore it. Drag to keep only a range. The log switches do not change the model."
    return Scene(rows, hint + cases.sampling, cases.names)


def boxplot_scene(analysis: Session, names: Sequence[str], logged: Collection[str], by: str) -> Scene:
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
        panels.append(
            Chart(
                f"box-{len(panels)}",
                f"{name} by {by}",
                x_axis,
                _axis(analysis, name, logged, 7),
                marks,
                cases.legend(),
                click="toggle",
            )
        )
    hint = f"A box holds the middle half of a group, and its line is the median. {CLICK_HINT}"
    return Scene([Row(31, panels)], hint + cases.sampling, cases.names)


def five_numbers(values: Floats) -> list[float]:
    """The quartiles, and whiskers to the furthest values within 1.5 box lengths."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[(values >= first - 1.5 * (third - first)) & (values <= third + 1.5 * (third - first))]
    return [min(inside.min(), first), first, median, third, max(inside.max(), third)]
