"""The panels of the influence view."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats, Ints
from labkit.regression.distributions import normal_scores
from labkit.regression.influence import LARGE_COOKS_D, MEASURES, Influence, cook_contour
from labkit.regression.least_squares import LeastSquares
from labkit.scene.axes import Axis
from labkit.scene.marks import Labels, Line, Mark, level, segments, straight, upright
from labkit.scene.panels import Chart, Key, Row, Scene
from labkit.views.common.cases import CLICK_HINT, Cases, kept_cases, largest
from labkit.views.common.fitted import Against, backdrop_of, data_chart
from labkit.views.common.tables import room_for, with_and_without

PAGES = {
    "Fit and leverage": ("data", "leverage"),
    "Case by case": ("data", "measure"),
    "Residuals": ("residuals", "normal"),
    "All panels": ("data", "leverage", "measure", "residuals", "normal"),
}


def influence_scene(
    analysis: Snapshot, page: str, against: Against, measure: str, asked: int | None = None, above: Sequence[Row] = ()
) -> Scene:
    """`asked` is a case to name in every panel."""
    panels = _Panels(analysis, against, measure, crowded=len(PAGES[page]) > 2)
    panels.notable = panels.notable if asked is None else [asked]
    charts: list[Chart] = [getattr(panels, name)() for name in PAGES[page]]
    below = Row(room_for(table := with_and_without(analysis)), [table])
    room = 31 - sum(row.height for row in [*above, below])
    if panels.crowded:
        charts = [replace(chart, legend=None) for chart in charts]
        rows = [Row(room / 2, charts[:2]), Row(room / 2, charts[2:]), below]
    else:
        rows = [Row(room, charts), below]
    hint = CLICK_HINT
    if "data" in PAGES[page] and not above:
        hint += " Pointing shows, in pale, the fit that a click would give."
    if against.kind == "data" and "data" in PAGES[page]:
        hint += " Drag across the data to keep only that range."
    return Scene([*above, *rows], hint, analysis.design.labels, panels.details(), panels.cases.sampling)


class _Panels:
    """A dropped case has no measures of its own, so it stays where the fit to all cases put it."""

    def __init__(self, analysis: Snapshot, against: Against, measure: str, crowded: bool) -> None:
        self.analysis, self.backdrop, self.against, self.crowded = analysis, backdrop_of(analysis), against, crowded
        self.standardized_label = "Std. res." if crowded else "Standardized residual"
        self.fit, self.kept = analysis.fit, kept_cases(analysis)
        self.kind, _, self.coefficient = measure.partition(" ")
        self.cooks_d = self._measured("cooks_d")[0]
        flagged = MEASURES["cooks_d"].flags(self.cooks_d, self.fit.n, self.fit.p)
        self.cases = Cases(analysis, self.backdrop.groups, flagged)

    def _both(self, measure: Callable[[LeastSquares], Floats]) -> tuple[Floats, Floats]:
        """As drawn now, and with all cases. An axis that covers both holds still while cases come and go."""
        everyone = measure(self.backdrop.fit)
        if self.kept.all():
            return everyone, everyone
        now = everyone.copy()
        now[self.kept] = measure(self.fit)
        return now, everyone

    def _measured(self, name: str) -> tuple[Floats, Floats]:
        return self._both(lambda fit: getattr(Influence(fit), name))

    @cached_property
    def standardized(self) -> tuple[Floats, Floats]:
        return self._measured("standardized")

    @cached_property
    def notable(self) -> list[int]:
        size = np.abs(self.standardized[0])
        return [*largest(self.cooks_d, self.cases.flagged, 2), *largest(size, self.kept & (size > 2.2), 2)]

    def _chart(
        self, key: str, title: str, axes: tuple[Axis, Axis], x: Floats, y: Floats, behind: list[Mark], legend: list[Key]
    ) -> Chart:
        marks = [self.cases.labels(x, y, self.notable), *behind, self.cases.points(x, y)]
        return Chart(key, title, *axes, marks, legend, click="toggle")

    def details(self) -> tuple[Ints, dict[str, ArrayLike]]:
        rows, names = self.cases.drawn, ("studentized", "leverage", "cooks_d")
        return rows, {MEASURES[name].label: self._measured(name)[0][rows] for name in names}

    def data(self) -> Chart:
        chart = data_chart(self.analysis, self.backdrop, self.cases, self.against, self.notable)
        chart.previews = True
        short = replace(chart.y, label=self.fit.formula.response.name)
        return replace(chart, y=short) if self.crowded else chart

    def leverage(self) -> Chart:
        (x, x_all), (y, y_all) = self._measured("leverage"), self.standardized
        n, p = self.fit.n, self.fit.p
        high = MEASURES["leverage"].cutoff(n, p)
        x_axis = Axis.covering("Leverage", x, x_all, [0, min(high, 1)])
        y_axis = Axis.covering(self.standardized_label, y, y_all, [-2.5, 2.5])
        behind: list[Mark] = [level(x_axis, 0, "faint"), upright(high, y_axis, "faint")]
        reach = min(x_axis.high, 1.0)
        grid = reach * np.linspace(0.03, 1, 40) ** 2
        for cooks_d, tone in ((MEASURES["cooks_d"].cutoff(n, p), "muted"), (LARGE_COOKS_D, "warn")):
            contour = cook_contour(cooks_d, grid, p)
            behind.append(Line([*grid, np.nan, *grid], [*contour, np.nan, *-contour], tone, tone == "muted", 1))
        behind.append(Labels([high], [y_axis.low], ["2p/n"], "muted"))
        legend = [Key("Cook's D = 4/n", "dashed", "muted"), Key("D = 1", "line", "warn"), Key("D over 4/n", "flagged")]
        return self._chart("leverage", "Residual against leverage", (x_axis, y_axis), x, y, behind, legend)

    def measure(self) -> Chart:
        measure, label = MEASURES[self.kind], MEASURES[self.kind].label
        if self.kind == "dfbetas":
            column = [self.fit.names.index(self.coefficient)]
            y, y_all = self._both(lambda fit: Influence(fit).dfbetas(column)[:, 0])
        else:
            y, y_all = self._measured(self.kind)
        cutoff = measure.cutoff(self.fit.n, self.fit.p)
        limits = [measure.centre + cutoff, measure.centre - cutoff] if measure.two_sided else [measure.centre + cutoff]
        cases = Cases(self.analysis, self.backdrop.groups, measure.flags(y, self.fit.n, self.fit.p))
        x = np.arange(1.0, len(y) + 1)
        x_axis = Axis.covering("Row of the table", x, whole=True)
        y_axis = Axis.covering("" if self.crowded else label, y, y_all, limits, measure.centre)
        stems = cases.drawn if len(y) <= 300 else cases.drawn[:0]
        marks: list[Mark] = [segments(x[stems], measure.centre, x[stems], y[stems], "faint"), cases.points(x, y)]
        marks.append(cases.labels(x, y, largest(np.abs(y - measure.centre), cases.flagged, 4)))
        marks += [level(x_axis, limit, "warn", dashed=True) for limit in limits]
        shown = " and ".join(formats.number(limit, 3) for limit in sorted(limits))
        legend = [Key(f"cutoff {measure.rule}: {shown}", "dashed", "warn"), Key("beyond it", "flagged")]
        title = f"{label} for {self.coefficient}" if self.coefficient else f"{label} by case"
        return Chart("measure", title, x_axis, y_axis, marks, legend, click="toggle")

    def residuals(self) -> Chart:
        x, x_all = self._both(lambda fit: fit.fitted)
        y, y_all = self._both(lambda fit: fit.weighted_residual)
        label = "Residual" if self.fit.design.weights is None else "Weighted residual"
        axes = Axis.covering("Fitted value", x, x_all), Axis.covering(label, y, y_all)
        legend = self.cases.legend() + self.cases.dropped_key()
        return self._chart("residuals", "Residual against fitted", axes, x, y, [level(axes[0], 0)], legend)

    def normal(self) -> Chart:
        (x, x_all), (y, y_all) = self._both(lambda fit: normal_scores(Influence(fit).standardized)), self.standardized
        axes = Axis.covering("Normal quantile", x_all), Axis.covering(self.standardized_label, y, y_all, [-2.5, 2.5])
        legend = [Key("where normal errors would lie", "dashed", "muted")]
        return self._chart("normal", "Normal QQ plot", axes, x, y, [straight(axes[0], 0, 1, "muted", True)], legend)


def measure_choices(fit: LeastSquares) -> dict[str, str]:
    """From a menu's label to a measure's name. DFBETAS has one for each coefficient."""
    simple = {measure.label: name for name, measure in MEASURES.items() if name != "dfbetas"}
    return simple | {f"DFBETAS {fit.names[each]}": f"dfbetas {fit.names[each]}" for each in fit.estimated}
