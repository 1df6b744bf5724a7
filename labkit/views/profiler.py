"""Profiler: the prediction against each predictor in turn, with the others held where they were put."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from labkit import formats
from labkit.analysis.code import verbatim
from labkit.analysis.snapshot import Snapshot
from labkit.api.predictions import design_of
from labkit.engine.arrays import Bools, Floats
from labkit.errors import LabkitError, ModelError, require_between, require_choice
from labkit.formula.columns import Factor, level_name
from labkit.formula.expression import find_column
from labkit.formula.scales import LOGS, can_undo, in_own_units
from labkit.regression.checks import is_extrapolation
from labkit.regression.distributions import t_multiplier
from labkit.regression.least_squares import LeastSquares
from labkit.scene.axes import Axis
from labkit.scene.controls import Control, Menu, Number
from labkit.scene.marks import Line, Mark, Points, Status, band, level, segments, upright
from labkit.scene.panels import Chart, Note, Row, Scene
from labkit.text.extrapolation import extrapolations
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.cases import with_units
from labkit.views.screen import chosen

GRID_POINTS = 50
MOST_PANELS, MOST_IN_A_ROW = 10, 5
MOST_LEVELS = 20  # in a panel
INTERVALS = {"the line": "confidence", "one new case": "prediction"}
Value = float | str


@dataclass(frozen=True)
class Predictor:
    """One of the table's columns that the model uses."""

    name: str
    usual: Value
    levels: tuple[Value, ...] = ()
    low: float = 0.0
    high: float = 0.0
    is_logged: bool = False

    def rounded(self, x: float) -> float:
        """To about a hundredth of the range."""
        return float(f"{x:.3g}") if self.is_logged else round(x, 2 - int(np.log10(self.high - self.low or 1) // 1))

    def sweep(self, now: Value) -> list[Value]:
        if now in self.levels[MOST_LEVELS:]:
            return [*self.levels[: MOST_LEVELS - 1], now]
        if self.levels:
            return [*self.levels[:MOST_LEVELS]]
        spaced = np.geomspace if self.is_logged else np.linspace
        return sorted({*spaced(min(self.low, float(now)), max(self.high, float(now)), GRID_POINTS).tolist()})


def predictors_of(fit: LeastSquares) -> dict[str, Predictor]:
    """A number starts at its median, and a factor at its commonest level."""
    found = {}
    for name in fit.formula.predictor_sources:
        values = fit.design.sources[name]
        uses = {each.function for each in fit.formula.predictors if name in each.sources}
        if isinstance(values, Factor):
            found[name] = Predictor(
                name, values.levels[values.counts().argmax()], values.without_unused_levels().levels
            )
        elif "C" in uses or np.isin(values, (0, 1)).all():
            levels, counts = np.unique(values, return_counts=True)
            found[name] = Predictor(name, float(levels[counts.argmax()]), tuple(levels.tolist()))
        else:
            each = Predictor(name, 0, (), float(values.min()), float(values.max()), uses <= set(LOGS))
            middle = each.rounded(float(np.quantile(values, 0.5, method="lower")))
            found[name] = replace(each, usual=min(max(middle, each.low), each.high))
    return found


@dataclass(frozen=True, kw_only=True)
class ProfilerScreen(AnalysisScreen):
    values: tuple[tuple[str, Value], ...] = ()  # those that have been moved
    interval: str = "confidence"
    typed: str = ""  # the predictor whose value is in the box

    title = "Profiler"
    setting_words: ClassVar[Mapping[str, str]] = {"values": "the predictors' values"}

    @property
    def predictors(self) -> dict[str, Predictor]:
        return self.analysis.study.remembered(predictors_of, self.analysis.fit)

    @property
    def point(self) -> dict[str, Value]:
        """A level that has since been dropped from the data gives way to the usual one."""
        moved = dict(self.values)
        return {
            name: each.usual if each.levels and moved.get(name) not in each.levels else moved.get(name, each.usual)
            for name, each in self.predictors.items()
        }

    def controls(self) -> list[list[Control]]:
        names = tuple(self.predictors)
        name = chosen(self.typed, names) if names else None
        levels, now = (self.predictors[name].levels, self.point[name]) if name else ((), 0.0)
        options = {level_name(each): each for each in levels}
        number = Number("value", "to", 0.0 if levels else now, shown=not levels, enabled=bool(name), style="long")
        menu = Menu("value", "to", now if levels else None, options, shown=bool(levels))
        interval = Menu("interval", "95% band for", self.interval, INTERVALS)
        return [[Menu("typed", "Set", name, names), number, menu, interval]]

    def on_at(self, given: Mapping[str, Any]) -> Self:
        if not isinstance(given, Mapping):
            raise LabkitError(f"Give each predictor's value, as in at={{'x1': 7}}; got {given!r}.")
        moved = dict(self.values)
        for spelling, value in given.items():
            predictor = self.predictors[find_column(str(spelling), tuple(self.predictors))]
            if predictor.levels:
                by_name = {level_name(each): each for each in predictor.levels}
                require_choice(f"level of {predictor.name}", level_name(value), by_name)
                moved[predictor.name] = by_name[level_name(value)]
            else:
                require_between(predictor.name, value, -1e75, 1e75)
                moved[predictor.name] = float(value)
        screen = replace(self, values=tuple(sorted(moved.items())))
        design_of(self.analysis.fit).at(pd.DataFrame([screen.point]))  # it refuses, say, the log of a negative
        return screen

    def on_value(self, value: Value) -> Self:
        return self.on_at({chosen(self.typed, self.predictors): value})

    def on_drag(self, drag: Mapping[str, Any]) -> Self:
        """It stops at the ends of the curve."""
        each, x = self.predictors[drag["along"]], float(drag["x"])
        x = each.rounded(10**x if each.is_logged else x)
        first, *_, last = 2 * each.sweep(self.point[each.name])
        return replace(self.on_at({each.name: min(max(x, float(first)), float(last))}), typed=each.name)

    def on_level(self, item: int) -> Self:
        name, value = self._items()[item]
        return replace(self.on_at({name: value}), typed=name)

    def on_step(self, by: int) -> Self:
        """A clicker moves the predictor that is in the box, by a level or a tenth of its range."""
        if not self.predictors:
            return self
        each = self.predictors[chosen(self.typed, self.predictors)]
        now = self.point[each.name]
        if each.levels:
            return self.on_value(each.levels[min(max(each.levels.index(now) + by, 0), len(each.levels) - 1)])
        low, here, high = map(np.log10 if each.is_logged else float, (each.low, float(now), each.high))
        return self.on_drag({"along": each.name, "x": here + by * (high - low) / 10})

    def _items(self) -> list[tuple[str, Value]]:
        """What the points stand for: each level of a factor, and each numeric predictor."""
        return [(name, value) for name, each in self.predictors.items() for value in each.levels or ("",)]

    def item_names(self) -> list[str]:
        return [name if value == "" else f"{name} = {level_name(value)}" for name, value in self._items()]

    def further_code(self) -> dict[str, str]:
        if not self.predictors or not Profile(self.analysis.fit, [self.point], self.interval).is_estimable.all():
            return {}
        scale = ', scale="original"' if can_undo(self.analysis.fit.formula.response) else ""
        return {"labkit": f'fit.predict({verbatim(self.point)}, "{self.interval}"{scale})'}

    def draw(self) -> Scene:
        if not self.predictors:
            raise ModelError("The model has no predictor to move.")
        fit, point, names = self.analysis.fit, self.point, list(self.predictors)
        first = names.index(chosen(self.typed, names)) // MOST_PANELS * MOST_PANELS
        sweeps = {name: self.predictors[name].sweep(point[name]) for name in names[first : first + MOST_PANELS]}
        moved = [point | {name: value} for name, sweep in sweeps.items() for value in sweep]
        profile = Profile(fit, [point, *moved], self.interval)
        y, ends = _response_axis(self.analysis, profile), np.cumsum([1, *map(len, sweeps.values())])
        charts = [
            self._chart(self.predictors[name], sweep, profile, slice(start, end), y)
            for (name, sweep), start, end in zip(sweeps.items(), ends, ends[1:], strict=False)
        ]
        split = len(charts) if len(charts) < MOST_IN_A_ROW else -(-len(charts) // 2)
        lines = [line for line in (charts[:split], charts[split:]) if line]
        for chart in (chart for line in lines for chart in line[1:]):
            chart.y = replace(y, label="")
        hint = "Drag a triangle" + (", or click a dot" if any(each.levels for each in self.predictors.values()) else "")
        hint += ". If that makes another panel's line steeper or flatter, the two interact."
        hint += " Dashes are an extrapolation."
        caveat = "Choose a predictor under Set to see more." if len(names) > MOST_PANELS else ""
        rows = [Row(26.6 / len(lines), each) for each in lines]
        return Scene([Row(4.4, [_verdict(self.analysis, profile, self.interval)]), *rows], hint, caveat=caveat)

    def _chart(self, each: Predictor, sweep: list[Value], profile: "Profile", own: slice, y: Axis) -> Chart:
        now, label, items = self.point[each.name], with_units(self.analysis, each.name), self._items()
        (middle, low, high), height = profile.heights[:, own], profile.heights[0, 0]
        title, key = f"{each.name} = {now if isinstance(now, str) else f'{now:.10g}'}", f"profile-{each.name}"
        if each.levels:
            x, at = Axis.categories(label, list(map(level_name, sweep))), np.arange(len(sweep))
            places = np.array([items.index((each.name, value)) for value in sweep])
            is_now = [value == now for value in sweep]
            dots = Points(
                at, middle, places, np.where(is_now, 1, 0), np.where(is_now, Status.FLAGGED, Status.PLAIN), 1.4
            )
            marks: list[Mark] = [level(x, height, dashed=True), segments(at, low, at, high, "group0", 3), dots]
            return Chart(key, title, x, y, marks, click="level", small=True)
        *grid, here = np.log10([*sweep, now]) if each.is_logged else np.array([*sweep, now], float)
        x = (Axis.logarithmic if each.is_logged else Axis.covering)(
            f"{label}, log scale" if each.is_logged else label, grid, ticks=4
        )
        marks = [band(grid, low, high, "group0"), level(x, height, "faint"), upright(here, y, "faint")]
        inside = np.where(profile.is_outside[own], np.nan, middle)
        marks += [Line(grid, middle, "group0", True, 1.2), Line(grid, inside, "group0", width=2.5)]
        marks.append(Points([here], [height], np.array([items.index((each.name, ""))]), 1, Status.FLAGGED, 1.4))
        return Chart(key, title, x, y, marks, drag="drag", along=each.name, small=True)


class Profile:
    """Predictions with their intervals. The first case is the one that was chosen."""

    def __init__(self, fit: LeastSquares, cases: list[dict[str, Value]], interval: str) -> None:
        self.table, self.response = pd.DataFrame(cases), fit.formula.response
        self.rows = fit.design.matrix(fit.columns, design_of(fit).at(self.table)[0], len(cases))
        self.is_estimable: Bools = fit.is_estimable(self.rows)
        self.is_outside = is_extrapolation(fit, self.rows)
        estimate, error = np.where(self.is_estimable, fit.linear(self.rows), np.nan)
        reach = t_multiplier(0.95, fit.df_resid) * (np.hypot(error, fit.sigma) if interval == "prediction" else error)
        self.values = self.in_units(np.array([estimate, estimate - reach, estimate + reach]))
        self.heights = self.on_axis(self.values)

    @property
    def is_logged(self) -> bool:
        return can_undo(self.response) and self.response.function in LOGS

    def in_units(self, values: Floats) -> Floats:
        return in_own_units(self.response, values) if can_undo(self.response) else values

    def on_axis(self, values: Floats) -> Floats:
        return np.log10(values.clip(1e-300, 1e300)) if self.is_logged else values


def _response_name(profile: Profile) -> str:
    return profile.response.sources[0] if can_undo(profile.response) else profile.response.name


def _response_axis(analysis: Snapshot, profile: Profile) -> Axis:
    """It covers the data and the chosen case, and so mostly holds still during a drag."""
    y, margin = analysis.design.y, 2 * np.nan_to_num(analysis.fit.sigma)
    reach = np.array([y.min() - margin, y.max() + margin])
    label = with_units(analysis, _response_name(profile))
    observed = profile.on_axis(profile.in_units(reach))
    heights = observed, profile.heights[:, 0]
    return Axis.logarithmic(f"{label}, log scale", *heights) if profile.is_logged else Axis.covering(label, *heights)


def _verdict(analysis: Snapshot, profile: Profile, interval: str) -> Note:
    if not profile.is_estimable[0]:
        lacking = formats.listing(analysis.fit.aliased)
        return Note("verdict", f"No prediction here: the data could not estimate {lacking}.", "warn")
    name, (estimate, low, high) = _response_name(profile), map(formats.number, profile.values[:, 0])
    middle = "median" if can_undo(profile.response) else "mean"
    whose = "one new case" if interval == "prediction" else f"the {middle}"
    text = (
        f"Predicted {middle} {with_units(analysis, name)}: {estimate}. The 95% interval for {whose} is {low} to {high}."
    )
    warning = extrapolations(analysis.fit, profile.table.head(1), profile.rows[:1])
    return Note("verdict", f"{text}\n{warning}".strip(), "warn" if warning else "lead")
