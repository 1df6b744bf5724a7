"""RidgeExplorer: each slope as the penalty grows, by ridge regression and by the lasso."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats
from labkit.errors import LabkitError, require_between
from labkit.formats import listing
from labkit.regression.least_squares import LeastSquares
from labkit.regression.shrinkage import Shrinkage, ridge_vif
from labkit.scene.axes import Axis
from labkit.scene.controls import Control, Scale
from labkit.scene.marks import GROUPS, Labels, Line, Mark, Points, level, upright
from labkit.scene.panels import Cell, Cells, Chart, Note, Row, Scene, Table, columns
from labkit.text.narration import METHOD_NAMES
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.tables import vif_cell
from labkit.views.stepper.pictures import across_steps

RIDGE, LASSO = "Ridge regression", "Lasso"
PENALTIES = [0.0, *(round(lead * 10.0**power, 9) for power in range(-4, 0) for lead in (1, 2, 5)), 1.0]
LASSO_DECADES = 3  # that its slider covers, below the penalty that makes every slope 0


@dataclass(frozen=True, kw_only=True)
class RidgeScreen(AnalysisScreen):
    penalty: float = 0.0
    lasso: float | None = None  # its penalty; by default the least on the slider

    title = RIDGE
    code_hint = "Give your table the name data first. The code puts least squares in fit, and then shrinks its slopes."
    setting_words: ClassVar[Mapping[str, str]] = {"penalty": "the penalty", "lasso": "the penalty"}

    def pages(self) -> tuple[str, ...]:
        return RIDGE, LASSO

    def started_with(self, arguments: Mapping[str, Any]) -> Self:
        if arguments.get("page") != LASSO or (penalty := arguments.get("penalty")) is None:
            return super().started_with(arguments)
        require_between("penalty", penalty, 0, 1e100)
        return replace(self, page=LASSO, lasso=float(penalty))

    def _shrinkage(self, method: str) -> Shrinkage:
        return self.analysis.study.remembered(_shrinkage, self.analysis.fit, method)

    def _lasso_scale(self) -> Scale:
        stops = [1.0]
        with suppress(LabkitError):
            stops = _round_stops(self._shrinkage("lasso").largest_penalty)
        now = stops[0] if self.lasso is None else self.lasso
        return Scale("lasso", "Penalty", now, _labelled([*stops, now]), shown=self.page == LASSO)

    def controls(self) -> list[list[Control]]:
        ridge = Scale("penalty", "Penalty k", self.penalty, _labelled([*PENALTIES, self.penalty]))
        return [[replace(ridge, shown=self.page == RIDGE), self._lasso_scale()]]

    def draw(self) -> Scene:
        if self.page == LASSO:
            return lasso_scene(self.analysis, self._shrinkage("lasso"), self._lasso_scale().value)
        return ridge_scene(self._shrinkage("ridge"), self.penalty)

    def further_code(self) -> dict[str, str]:
        fit, penalty = self.analysis.fit, self._lasso_scale().value if self.page == LASSO else self.penalty
        if not penalty or fit.p < 2 or not fit.formula.intercept:
            return {}  # that is least squares, or there is nothing to shrink
        code = {"labkit": f"lk.{'lasso' if self.page == LASSO else 'ridge'}({{formula}}, used, {penalty}{{weights}})"}
        if len(fit.names) > 2 and self.page == LASSO:  # neither glmnet nor lm.ridge takes a single predictor
            x = "model.matrix({with_aliased}, used)[, -1]"
            options = f"weights = weights(fit), lambda = {penalty}, thresh = 1e-14"
            code["r"] = f"coef(glmnet::glmnet({x}, model.response(model.frame(fit)), {options}))"
        elif len(fit.names) > 2 and fit.design.weights is None:
            code["r"] = f"MASS::lm.ridge({{with_aliased}}, data = used, lambda = nrow(used) * {penalty})"
        return code

    def for_report(self) -> tuple[str, Table | None]:
        return "", self.draw().tables["slopes"] if self.penalty or self.page == LASSO else None


def _shrinkage(fit: LeastSquares, method: str) -> Shrinkage:
    return Shrinkage(replace(fit.design, formula=fit.formula, columns=fit.columns), method)


def _labelled(stops: list[float]) -> dict[str, float]:
    return {f"{each:.10g}": each for each in sorted(set(stops))}


def _round_stops(largest: float) -> list[float]:
    """They end with the first that is past `largest`."""
    top = math.floor(math.log10(largest))
    stops = [float(f"{lead}e{power}") for power in range(top - LASSO_DECADES, top + 2) for lead in (1, 1.5, 2, 3, 5, 7)]
    past = next(place for place, stop in enumerate(stops) if stop >= largest)
    return stops[past - 6 * LASSO_DECADES : past + 1]


def _trace(x: Axis, y: Axis, grid: Floats, paths: Floats, at: float, now: Floats, names: tuple[str, ...]) -> list[Mark]:
    """Only the slopes that are not 0 are named."""
    marks: list[Mark] = [level(x, 0, "faint"), upright(at, y, "faint")]
    marks += [Line(grid, path, f"group{index % GROUPS}") for index, path in enumerate(paths.T)]
    named, across = np.argsort(-np.abs(now))[: np.count_nonzero(now)], np.full(len(now), at)
    labels = Labels(across[named], now[named], [names[place] for place in named])
    return [*marks, Points(across, now, group=np.arange(len(now)) % GROUPS), labels]


def ridge_scene(trace: Shrinkage, penalty: float) -> Scene:
    names, grid, at = trace.names[1:], np.linspace(-4, 0, 41), np.log10(penalty) if penalty else -4.4
    estimates = trace.estimates(np.array([*10**grid, penalty]))
    slopes = trace.standardized(estimates)
    x = Axis("Penalty k, log scale", -4.6, 0.1, ((-4.4, "0"), *((power, f"{10.0**power:g}") for power in range(-3, 1))))
    y = Axis.covering("Standardized slope", slopes, 0)
    chart = Chart("trace", "Ridge trace", x, y, _trace(x, y, grid, slopes[:-1], at, slopes[-1], names), width=1.35)
    rows: list[Cells] = [
        [name, formats.number(estimate), Cell(formats.number(plain), "muted"), vif_cell(vif)]
        for name, estimate, plain, vif in zip(
            names, estimates[-1, 1:], trace.least_squares.estimates[1:], ridge_vif(trace.moments, penalty), strict=True
        )
    ]
    heading = f"At k = {penalty:g}, R² = {formats.fixed(trace.r2(estimates[-1]), 4)}"
    table = Table("slopes", heading, columns("<1.4 >1.1 >1.1 >1"), [["Coefficient", "Ridge", "at k = 0", "VIF"]], rows)
    hint = "A penalty accepts some bias in return for steadier slopes. Look for the least k at which they settle."
    return Scene([Row(31, [chart, table])], hint)


def lasso_scene(analysis: Snapshot, trace: Shrinkage, penalty: float) -> Scene:
    stops, names = _round_stops(trace.largest_penalty), trace.names[1:]
    grid = np.linspace(math.log10(stops[0]), math.log10(stops[-1]), 80)
    estimates = trace.estimates(np.array([*10**grid, penalty]))
    slopes, at = trace.standardized(estimates), float(np.clip(math.log10(penalty or stops[0]), grid[0], grid[-1]))
    path, steps = analysis.path, across_steps(analysis.path, analysis.path.last, names)[0]
    x = Axis.logarithmic("Penalty, log scale", grid)
    y = Axis.covering("Standardized slope", slopes, 0, *(mark.y for mark in steps.marks if isinstance(mark, Points)))
    chart = Chart("trace", "The lasso", x, y, _trace(x, y, grid, slopes[:-1], at, slopes[-1], names), width=1.3)
    steps = Chart("steps", METHOD_NAMES[path.rule.method], steps.x, replace(y, label=""), steps.marks[1:])
    chosen = dict(zip(path.fit.names, path.fit.estimates, strict=True))
    rows: list[Cells] = []
    for place, (name, estimate) in enumerate(zip(names, estimates[-1, 1:], strict=True)):
        by_search = formats.number(chosen[name]) if name in chosen else Cell("out", "muted")
        rows.append([Cell.naming(place, name), formats.number(estimate) if estimate else Cell("0", "muted"), by_search])
    heading = f"At {penalty:g}, R² = {formats.fixed(trace.r2(estimates[-1]), 4)}"
    table = Table("slopes", heading, columns("<1.4 >1 >1"), [["Coefficient", "Lasso", "Search"]], rows, width=1.35)
    text = (
        f"The lasso keeps {listing(trace.terms_used(estimates[-1]), 8) or 'no terms'}. "
        f"The search ends with {listing(path.terms, 8) or 'no terms'}."
    )
    hint = "Raise the penalty. The lasso slides each slope to exactly 0, where a search moves a term in one jump."
    return Scene([Row(3, [Note("verdict", text, "lead")]), Row(28, [chart, steps, table])], hint)
