"""HuberExplorer: a point to drag, which least squares follows and Huber's line does not."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.analysis.state import Exclusion, State
from labkit.analysis.study import Study
from labkit.errors import ModelError
from labkit.formula.expression import quote
from labkit.regression.deming import one_predictor
from labkit.regression.huber import HuberFit, fit_huber
from labkit.scene.axes import Axis
from labkit.scene.controls import Button, Control
from labkit.scene.marks import Labels, Mark, straight
from labkit.scene.panels import Cells, Chart, Key, Row, Scene, Table, columns
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.cases import Cases, Groups, kept_cases, largest, with_units


@dataclass(frozen=True, kw_only=True)
class HuberScreen(AnalysisScreen):
    moved: tuple[tuple[int, float, float], ...] = ()  # each dragged case's row, x and y

    title = "Huber regression"
    setting_words: ClassVar[Mapping[str, str]] = {"moved": "where points lie"}

    def started_with(self, arguments: Mapping[str, Any]) -> Self:
        one_predictor(self.analysis.design, "HuberExplorer")
        if self.analysis.design.weights is not None:
            raise ModelError("Huber regression makes its own weights. Give it an Analysis without any.")
        return super().started_with(arguments)

    def controls(self) -> list[list[Control]]:
        return [[Button("moved", "Put the points back", (), tip="Undo all the dragging", enabled=bool(self.moved))]]

    def on_move(self, drag: Mapping[str, Any]) -> Self:
        others = (each for each in self.moved if each[0] != drag["item"])
        return replace(self, moved=(*others, (drag["item"], float(f"{drag['x']:.10g}"), float(f"{drag['y']:.10g}"))))

    def on_screen(self) -> Snapshot:
        if not self.moved:
            return self.analysis
        study, state = self.analysis.study, self.analysis.state
        exclusions = tuple(Exclusion(each.row, each.reason) for each in state.exclusions)
        return Snapshot(study.remembered(_dragged, study, self.moved), State(state.terms, exclusions))

    def draw(self) -> Scene:
        if not self.analysis.state.terms:
            raise ModelError("The model has no predictor. Switch it back on in the linked view.")
        return huber_scene(self.analysis, fit_huber(self.on_screen().fit.design))

    def code(self, language: str) -> str:
        robust = {
            "labkit": "lk.huber({formula}, used)",
            "statsmodels": "smf.rlm({formula}, used).fit().params",
            "r": "MASS::rlm({formula}, data = used)",
        }
        kept = np.flatnonzero(kept_cases(self.analysis)).tolist()
        moved = [(kept.index(row), x, y) for row, x, y in self.moved if row in kept]
        if not moved or not self.analysis.state.terms:
            return self.analysis.code(language, robust)
        python = "moved = pd.DataFrame(dict(x={x}, y={y}))  # the points, with those that you dragged\n"
        python += "".join(f"moved.iloc[{at}] = {x!r}, {y!r}\n" for at, x, y in moved)
        r = "moved <- data.frame(x = {x}, y = {y})  # the points, with those that you dragged\n"
        r += "".join(f"moved[{at + 1}, ] <- c({x!r}, {y!r})\n" for at, x, y in moved)
        dragged = {
            "labkit": python + 'fit = lk.ols("y ~ x", moved)\nlk.huber("y ~ x", moved)',
            "statsmodels": python + 'fit = smf.ols("y ~ x", moved).fit()\nsmf.rlm("y ~ x", moved).fit().params',
            "r": r + "fit <- lm(y ~ x, data = moved)\nMASS::rlm(y ~ x, data = moved)",
        }
        return self.analysis.code(language, dragged)

    def for_report(self) -> tuple[str, Table | None]:
        labels = formats.listing(self.analysis.design.labels[row] for row, _, _ in self.moved)
        warning = f"These are not the data as given: {labels} had been dragged to a new place." if labels else ""
        return warning, self.draw().tables["lines"]


def _dragged(study: Study, moved: tuple[tuple[int, float, float], ...]) -> Study:
    design = study.everyone
    points = np.column_stack([one_predictor(design, ""), design.y])
    for row, x, y in moved:
        points[row] = x, y
    x_name, y_name = design.columns[1].name, design.formula.response.name
    return Study(f"{quote(y_name)} ~ {quote(x_name)}", pd.DataFrame(points, design.cases, [x_name, y_name]))


def huber_scene(analysis: Snapshot, robust: HuberFit) -> Scene:
    """`robust` is fitted to the cases where they have been dragged to; the Analysis holds where they were."""
    design, original = robust.least_squares.design, analysis.fit
    x, y = one_predictor(analysis.design, "This view"), analysis.design.y.copy()
    x_axis = Axis.covering(with_units(analysis, original.names[1]), x, x.max() + 0.4 * np.ptp(x))
    y_axis = Axis.covering(
        with_units(analysis, design.formula.response.name), y, y.max() + 0.4 * np.ptp(y), y.min() - 0.2 * np.ptp(y)
    )
    cases = Cases(analysis, Groups(np.zeros(len(x), np.intp), [], []))
    x[cases.kept], y[cases.kept] = one_predictor(design, ""), design.y
    weight = cases.of_everyone(robust.weights)
    cases.status[weight < 1] = 1
    lightest = largest(-weight, weight < 1, 3)
    fits = {
        "Least squares": robust.least_squares,
        "Huber": robust.reweighted,
        "Least squares, before dragging": original,
    }
    legend = [Key("least squares", "line", "group0"), Key("Huber", "dashed", "group1")]
    legend.append(Key("before dragging", "line", "faint"))
    marks: list[Mark] = []
    for fit, key in zip(fits.values(), legend, strict=True):
        marks.insert(0, straight(x_axis, fit.estimates[0], fit.estimates[1], key.tone, key.symbol == "dashed"))
    marks += [cases.points(x, y), cases.labels(x, y, lightest)]
    data = Chart("data", "Drag any point", x_axis, y_axis, marks, legend, drag="move", width=1.5)
    rows = np.arange(1.0, len(x) + 1)
    marks = [cases.stems(rows, 0, weight), cases.points(rows, weight, 0.8)]
    marks.append(
        Labels(rows[lightest], weight[lightest], [f"{cases.names[row]}: {weight[row]:.2f}" for row in lightest])
    )
    axes = Axis.covering("Row of the table", rows, whole=True), Axis.covering("Weight", [0, 1])
    weights = Chart("weights", "Each case's weight in Huber's fit", *axes, marks, [Key("weight under 1", "flagged")])
    lines: list[Cells] = [[name, *map(formats.number, fit.estimates)] for name, fit in fits.items()]
    table = Table("lines", "", columns("<3 >1 >1"), [["", "Intercept", "Slope"]], lines)
    hint = "Dragging changes only this picture, never your table."
    return Scene([Row(23.5, [data, weights]), Row(7.5, [table])], hint, cases.names, caveat=cases.sampling)
