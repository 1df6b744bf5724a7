"""What a step does to each coefficient and its VIF, and why the next term moves."""

import math
from dataclasses import replace

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.regression.collinearity import SERIOUS_VIF
from labkit.regression.path import Selection
from labkit.scene.axes import Axis
from labkit.scene.marks import GROUPS, Line, Mark, Points, level, upright
from labkit.scene.panels import Cell, Cells, Chart, Key, Note, Panel, Table, columns
from labkit.views.common.cases import Cases
from labkit.views.common.fitted import added_variable_chart, backdrop_of
from labkit.views.common.tables import (
    Estimate,
    estimate_cell,
    estimates,
    interval_gauge,
    vif_cell,
    vif_gauge,
    vif_heading,
)

MOST_WAITING = 5  # coefficients. With more, those that are out of the model get no row
MOST_LARGE = 5  # rows that have room for large marks
NEAR_STEPS = 8  # the scales cover this many steps each way, so that they hold still while the marks move


def _slopes(path: Selection, step: int) -> dict[str, Estimate]:
    return {name: each for name, each in estimates(path.fit_at(step)).items() if name != "Intercept"}


def moving_table(path: Selection, step: int) -> Table:
    """Each coefficient keeps its row from step to step, so that its marks glide."""
    near = {at: _slopes(path, at) for at in range(max(step - NEAR_STEPS, 0), min(step + NEAR_STEPS, path.last) + 1)}
    now, before = near[step], near.get(step - 1, {})
    names = [column.name for column in path.design.columns if column.parts]
    names = list(dict.fromkeys([*(name for name in names if len(names) <= MOST_WAITING or name in before | now), *now]))
    vifs = [each.vif for slopes in near.values() for each in slopes.values() if math.isfinite(each.vif)]
    most_vif, large = max([2 * SERIOUS_VIF, *vifs]), len(names) <= MOST_LARGE
    rows: list[Cells] = []
    for name in names:
        new, old = now.get(name, Estimate()), before.get(name, Estimate())
        interval = interval_gauge(new, old, [slopes[name] for slopes in near.values() if name in slopes], large)
        value = estimate_cell(new, old) if name in now else Cell("out", "muted")
        was = Cell(formats.number(old.value) if name in before else "", "muted")
        vif = [vif_gauge(new.vif, most_vif, old.vif, large), vif_cell(new.vif), vif_cell(old.vif, "muted")]
        tone = "warn" if new.low < 0 < new.high else ""
        rows.append([Cell(name, "" if name in now else "muted"), value, was, Cell(tone=tone, gauge=interval), *vif])
    fit = path.fit_at(step)
    interval_head = "95% interval (mark:\u00a00)"
    head: list[Cells] = [["Coefficient", "Estimate", "before", interval_head, "VIF bar", vif_heading(fit), "before"]]
    layout = columns(f"<{name_width(path)} >1.7 >1 <4.4 <2 >1.35 >0.8")
    return Table("coefficients", f"Now: {fit.formula}", layout, head, rows, folds="12-222-")


def name_width(path: Selection) -> float:
    return min(max(max(len(column.name) for column in path.design.columns) / 4, 1.25), 5)


def why_chart(analysis: Snapshot, wanted: str) -> Panel:
    """The added-variable plot of a candidate: by default of the one that moves next, or else the nearest to moving."""
    decision = analysis.path.decision(analysis.step)
    tested = [each for each in decision.candidates if each.eligible and not math.isnan(each.f)]
    nearest = sorted(tested, key=lambda each: (each.action != "add", -each.f if each.action == "add" else each.f))
    candidate = next((each for each in tested if each.term == wanted), decision.chosen or next(iter(nearest), None))
    if candidate is None:
        return Note("no-plot", "No term can move.", "muted")
    larger = analysis.with_state(terms=tuple(sorted({*analysis.path.models[analysis.step], candidate.position})))
    fit = larger.fit
    own = fit.groups[fit.terms.index(candidate.term)]
    if len(own) != 1:
        return Note("no-plot", f"{candidate.term} is not one coefficient, so no one plot can show it.", "muted")
    backdrop = backdrop_of(larger)
    cases = Cases(larger, backdrop.groups)
    chart = added_variable_chart(larger, backdrop, cases, fit.names[fit.estimated[own[0]]], [])
    chart.follows = "why"
    chart.title, chart.legend = f"What {candidate.term} adds to the rest", cases.legend() or None
    chart.x = replace(chart.x, label=f"{candidate.term}, left over")
    chart.y = replace(chart.y, label="Left over")
    return chart


def across_steps(path: Selection, step: int, first: tuple[str, ...] = ()) -> list[Chart]:
    """Slopes are in standard deviations of y for each one of x, so that they can share an axis.

    The `first` names take the first colours, whether or not they ever enter.
    """
    design, steps = path.design, np.arange(path.last + 1.0)
    slopes = [_slopes(path, at) for at in range(path.last + 1)]
    spread = np.linalg.norm(design.factored.triangle[int(design.formula.intercept) :], axis=0)
    units = {column.name: spread[at] / spread[-1] for at, column in enumerate(design.columns)}
    entering = (name for name in units if any(name in each for each in slopes))
    names = list(dict.fromkeys([*first, *entering]))
    found = [[each.get(name, Estimate()) for each in slopes] for name in names]
    values = [[each.value * units.get(name, math.nan) for each in row] for name, row in zip(names, found, strict=True)]
    vifs = [[math.log10(each.vif) for each in row] for row in found]
    x = Axis.covering("Step", [0, max(path.last, 1)], whole=True)
    charts = []
    legend = [Key(name, "point", f"group{index % GROUPS}") for index, name in enumerate(names)]
    for key, title, y, heights, rule in (
        ("slopes", "Each standardized slope", Axis.covering("", *values, 0), values, 0.0),
        ("vifs", "Each VIF, log scale", Axis.logarithmic("", *vifs, [0, 1.1]), vifs, math.log10(SERIOUS_VIF)),
    ):
        marks: list[Mark] = [upright(step, y, "faint", width=4), level(x, rule, dashed=key == "vifs")]
        for index, row in enumerate(heights):
            group = index % GROUPS
            marks += [Line(steps, row, f"group{group}"), Points(steps, row, group=group)]
        charts.append(Chart(key, title, x, y, marks, legend))
    return charts
