"""RidgeExplorer: each slope as the penalty grows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from labkit import formats
from labkit.regression.ridge import Ridge
from labkit.scene.axes import Axis
from labkit.scene.controls import Control, Scale
from labkit.scene.marks import GROUPS, Labels, Line, Mark, Points, level, upright
from labkit.scene.panels import Cell, Cells, Chart, Row, Scene, Table, columns
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.tables import vif_cell

PENALTIES = [0.0, *(round(lead * 10.0**power, 9) for power in range(-4, 0) for lead in (1, 2, 5)), 1.0]


@dataclass(frozen=True, kw_only=True)
class RidgeScreen(AnalysisScreen):
    penalty: float = 0.0

    title = "Ridge regression"
    setting_words: ClassVar[Mapping[str, str]] = {"penalty": "the penalty"}

    def controls(self) -> list[list[Control]]:
        stops = {f"{each:.10g}": each for each in sorted({*PENALTIES, self.penalty})}
        return [[Scale("penalty", "Penalty k", self.penalty, stops)]]

    def draw(self) -> Scene:
        return ridge_scene(Ridge(self.analysis.fit), self.penalty)

    def further_code(self) -> dict[str, str]:
        fit = self.analysis.fit
        if not self.penalty or fit.p < 2 or not fit.formula.intercept:
            return {}  # that is least squares, or there is nothing to shrink
        code = {"labkit": f"lk.ridge({{formula}}, used, {self.penalty}{{weights}})"}
        if fit.design.weights is None and len(fit.names) > 2:  # lm.ridge fails on one predictor
            code["r"] = f"MASS::lm.ridge({{with_aliased}}, data = used, lambda = nrow(used) * {self.penalty})"
        return code

    def for_report(self) -> tuple[str, Table | None]:
        return "", self.draw().tables["slopes"] if self.penalty else None


def ridge_scene(trace: Ridge, penalty: float) -> Scene:
    names = trace.fit.names[1:]
    grid = np.linspace(-4, 0, 41)
    at = np.log10(penalty) if penalty else -4.4
    paths, now = np.array([trace.standardized(10**power) for power in grid]), trace.standardized(penalty)
    x = Axis("Penalty k, log scale", -4.6, 0.1, ((-4.4, "0"), *((power, f"{10.0**power:g}") for power in range(-3, 1))))
    y = Axis.covering("Standardized slope", paths, now, 0)
    marks: list[Mark] = [level(x, 0, "faint"), upright(at, y, "faint")]
    marks += [Line(grid, path, f"group{index % GROUPS}") for index, path in enumerate(paths.T)]
    marks += [
        Points(np.full(len(now), at), now, group=np.arange(len(now)) % GROUPS),
        Labels(np.full(len(now), at), now, names),
    ]
    rows: list[Cells] = [
        [name, formats.number(estimate), Cell(formats.number(plain), "muted"), vif_cell(vif)]
        for name, estimate, plain, vif in zip(
            names, trace.estimates(penalty)[1:], trace.fit.estimates[1:], trace.vif(penalty), strict=True
        )
    ]
    heading = f"At k = {penalty:g}, R² = {formats.fixed(trace.r2(penalty), 4)}"
    table = Table("slopes", heading, columns("<1.4 >1.1 >1.1 >1"), [["Coefficient", "Ridge", "at k = 0", "VIF"]], rows)
    hint = "A penalty accepts some bias in return for steadier slopes. Look for the least k at which they settle."
    return Scene([Row(31, [Chart("trace", "Ridge trace", x, y, marks, width=1.35), table])], hint)
