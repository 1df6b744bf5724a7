"""The data with the fit drawn through it, and the added-variable plot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labkit.analysis.snapshot import Snapshot
from labkit.analysis.study import Study
from labkit.engine.arrays import Floats, Ints
from labkit.formats import number
from labkit.formula.columns import Factor, Values
from labkit.formula.expression import Variable
from labkit.regression.least_squares import LeastSquares
from labkit.regression.partial import added_variable
from labkit.scene.axes import Axis
from labkit.scene.marks import Labels, Line, Mark, straight
from labkit.scene.panels import Chart, Key
from labkit.views.common.cases import Cases, groups_of, with_units

CURVE_POINTS = 60


@dataclass(frozen=True)
class Against:
    """What the data panel has along its x axis."""

    kind: str  # "data", "added" or "fitted"
    name: str = ""  # a table's column, or a coefficient


class Backdrop:
    """What depends on the model but not on which cases are dropped, so that a click need not redo it."""

    def __init__(self, all_data_fit: LeastSquares) -> None:
        self.fit, self.design = all_data_fit, all_data_fit.design
        self.groups = groups_of(self.design, self.fit.formula)
        self._sweeps: dict[str, list[tuple[Ints, Floats]]] = {}

    @cached_property
    def matrix(self) -> Floats:
        return self.design.matrix(self.fit.columns, self.design.values, self.design.n)

    @cached_property
    def numeric(self) -> dict[str, list[Variable]]:
        """The numeric predictors, by the table's column that each is made from."""
        by_source: dict[str, list[Variable]] = {}
        for variable in self.fit.formula.predictors:
            source = variable.sources[0]
            both = (self.design.values[variable], self.design.sources[source])
            if len(variable.sources) == 1 and not any(isinstance(each, Factor) for each in both):
                by_source.setdefault(source, []).append(variable)
        return by_source

    @cached_property
    def choices(self) -> dict[str, Against]:
        """By the label that a menu shows. The first is the default."""
        data = {self.along(source)[0]: Against("data", source) for source in self.numeric}
        added = {f"{name}, added-variable": Against("added", name) for name in estimated_slopes(self.fit)}
        fitted = {"Fitted values": Against("fitted")}
        return data | added | fitted if len(data) == 1 else added | data | fitted if data else fitted | added

    def along(self, source: str) -> tuple[str, Floats]:
        """log(Body) if that is the only use of Body; otherwise Body itself."""
        only, *others = self.numeric[source]
        if others or np.ndim(values := np.asarray(self.design.values[only])) > 1:
            return source, np.asarray(self.design.sources[source])
        return only.name, values

    def sweeps(self, source: str) -> list[tuple[Ints, Floats]]:
        """For each group, cases in order along x, and their rows of X with the other predictors held still."""
        if source not in self._sweeps:
            x, sweeps = self.along(source)[1], []
            for group in range(len(self.groups.names)):
                rows = np.flatnonzero(self.groups.codes == group)
                rows = rows[np.argsort(x[rows])]
                targets = np.linspace(x[rows[0]], x[rows[-1]], CURVE_POINTS)
                rows = rows[np.searchsorted(x[rows], targets).clip(max=len(rows) - 1)]
                values = {each: self._held(each, source, rows) for each in self.fit.formula.predictors}
                sweeps.append((rows, self.design.matrix(self.fit.columns, values, len(rows))))
            self._sweeps[source] = sweeps
        return self._sweeps[source]

    def varies(self, variable: Variable, source: str) -> bool:
        return variable.sources == (source,) or variable in self.groups.factors

    def _held(self, variable: Variable, source: str, rows: Ints) -> Values:
        value = self.design.values[variable]
        if self.varies(variable, source):
            return value[rows]
        if isinstance(value, Factor):
            return Factor(np.zeros(len(rows), np.intp), value.levels)
        return np.repeat(value.mean(axis=0, keepdims=True), len(rows), axis=0)


def estimated_slopes(fit: LeastSquares) -> list[str]:
    return [fit.names[each] for each in fit.estimated if fit.columns[each].parts]


def backdrop_of(analysis: Snapshot) -> Backdrop:
    return analysis.study.remembered(_backdrop, analysis.study, analysis.state.terms)


def _backdrop(study: Study, terms: tuple[int, ...]) -> Backdrop:
    return Backdrop(study.fit((), terms))


def data_chart(analysis: Snapshot, backdrop: Backdrop, cases: Cases, against: Against, notable: list[int]) -> Chart:
    if against.kind == "added":
        return added_variable_chart(analysis, backdrop, cases, against.name, notable)
    fit, y, response = analysis.fit, analysis.design.y, analysis.design.formula.response.name
    y_axis = Axis.covering(with_units(analysis, response), y)
    legend = cases.legend()
    if against.kind == "fitted":
        x = fit.linear(backdrop.matrix)[0]
        x_axis = Axis.covering("Fitted value", x, backdrop.fit.fitted)
        title, lines = f"{response} against its fitted values", list[Mark]([straight(x_axis, 0, 1)])
    else:
        name, x = backdrop.along(against.name)
        x_axis = Axis.covering(with_units(analysis, name), x)
        held = not all(backdrop.varies(each, against.name) for each in fit.formula.predictors)
        title = f"{response} against {name}{', other terms held still' if held else ''}"
        lines = _curves(fit, backdrop, cases, against.name)
        if len(cases.dropped):
            legend.append(Key("fit to all cases", "dashed", "muted"))
    marks = [cases.labels(x, y, notable), *lines, cases.points(x, y)]
    return Chart("data", title, x_axis, y_axis, marks, legend + cases.dropped_key(), click="toggle", brush="restrict")


def _curves(fit: LeastSquares, backdrop: Backdrop, cases: Cases, source: str) -> list[Mark]:
    """Each group's line reaches only as far as its remaining cases, so that nothing is extrapolated."""
    x = backdrop.along(source)[1]
    ghosts: list[Mark] = []
    lines: list[Mark] = []
    for group, (rows, matrix) in enumerate(backdrop.sweeps(source)):
        ghosts.append(Line(x[rows], backdrop.fit.linear(matrix)[0], "muted", dashed=True, width=1.2))
        if len(remaining := x[cases.kept & (backdrop.groups.codes == group)]):
            reach = x[rows].clip(remaining.min(), remaining.max())
            heights = np.interp(reach, x[rows], fit.linear(matrix)[0])
            lines.append(Line(reach, heights, f"group{group}"))
            if 1 < len(backdrop.groups.names) <= 4:  # so that colour is not all that tells the lines apart
                lines.append(Labels(reach[-1:], heights[-1:], [backdrop.groups.names[group]], "muted"))
    return ghosts + lines


def added_variable_chart(analysis: Snapshot, backdrop: Backdrop, cases: Cases, name: str, notable: list[int]) -> Chart:
    fit, position = analysis.fit, analysis.fit.names.index(name)
    x, y = added_variable(fit, position, backdrop.matrix, analysis.design.y)
    x_all, y_all = (
        added_variable(backdrop.fit, position, backdrop.matrix, analysis.design.y) if len(cases.dropped) else (x, y)
    )
    x_axis = Axis.covering(f"{name}, less what the others predict", x, x_all)
    y_axis = Axis.covering(f"{fit.formula.response.name}, left over", y, y_all)
    slope, slope_all = fit.estimates[position], backdrop.fit.estimates[position]
    ghost = Line([x_axis.low, x_axis.high], np.multiply([x_axis.low, x_axis.high], slope_all), "muted", True, 1.2)
    marks: list[Mark] = [ghost, straight(x_axis, 0, slope), cases.points(x, y), cases.labels(x, y, notable)]
    legend = [Key(f"slope {number(slope)}")]
    if len(cases.dropped):
        legend.append(Key("all cases", "dashed", "muted"))
    legend += cases.legend() + cases.dropped_key()
    return Chart("data", f"Added-variable plot for {name}", x_axis, y_axis, marks, legend, "toggle")
