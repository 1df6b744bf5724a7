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
from labkit.scene.marks import Labels, Line, Mark, level, straight, upright
from labkit.scene.panels import Chart, Key, Row, Scene
from labkit.text.verdicts import numeric_terms
from labkit.views.common.cases import CLICK_HINT, Cases, kept_cases, largest
from labkit.views.common.fitted import Against, backdrop_of, data_chart
from labkit.views.common.tables import room_for, with_and_without
from labkit.views.influence.residuals import normal_range, smooth_line, verdicts

RESIDUALS, ALL_PANELS, FITTED = "Residuals", "All panels", "Fitted value"
PAGES = {
    "Fit and leverage": ("data", "leverage"),
    "Case by case": ("data", "measure"),
    RESIDUALS: ("residuals", "normal", "spread", "order"),
    ALL_PANELS: ("data", "leverage", "measure", "residuals", "normal"),
}
LEAST_FOR_TWO_ROWS = 20


def influence_scene(
    analysis: Snapshot,
    page: str,
    against: Against,
    measure: str = "cooks_d",
    asked: int | None = None,
    above: Sequence[Row] = (),
    residuals_against: str = FITTED,
) -> Scene:
    """`asked` is a case to name in every panel."""
    table = with_and_without(analysis)
    below = [] if page == RESIDUALS else [Row(room_for(table), [table])]
    room = 31 - sum(row.height for row in [*above, *below])
    panels = _Panels(analysis, against, measure, residuals_against, page, len(PAGES[page]) <= 2 and room >= 18)
    panels.notable = panels.notable if asked is None else [asked]
    charts: list[Chart] = [getattr(panels, name)() for name in PAGES[page]]
    if page == ALL_PANELS:
        charts = [replace(chart, legend=None, small=True) for chart in charts]
        charts[0].legend = panels.cases.legend() or None
    two_rows = len(charts) > 2 and room >= LEAST_FOR_TWO_ROWS
    rows = [Row(room / 2, charts[:2]), Row(room / 2, charts[2:]), *below] if two_rows else [Row(room, charts), *below]
    hint = CLICK_HINT
    if "data" in PAGES[page] and not above:
        hint += " Pointing shows, in pale, the fit that a click would give."
    if page == RESIDUALS:
        hint += " The orange lines should be flat, and the QQ plot mostly in its band. A ring marks Cook's D over 4/n."
    if against.kind == "data" and "data" in PAGES[page]:
        hint += " Drag across the data to keep only that range."
    return Scene([*above, *rows], hint, analysis.design.labels, panels.details(), panels.cases.sampling)


class _Panels:
    """A dropped case has no measures of its own, so it stays where the fit to all cases put it."""

    def __init__(
        self, analysis: Snapshot, against: Against, measure: str, residuals_against: str, page: str, is_roomy: bool
    ) -> None:
        self.analysis, self.backdrop, self.against = analysis, backdrop_of(analysis), against
        self.crowded, self.residuals_against = page == ALL_PANELS, residuals_against
        self.verdicts = verdicts(analysis) if page == RESIDUALS else {}
        self.standardized_label = "Standardized residual" if is_roomy else "Std. residual"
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
        self,
        key: str,
        title: str,
        axes: tuple[Axis, Axis],
        x: Floats,
        y: Floats,
        behind: list[Mark],
        legend: list[Key] | None,
    ) -> Chart:
        marks = [self.cases.labels(x, y, self.notable), *behind, self.cases.points(x, y)]
        return Chart(key, title, *axes, marks, legend, click="toggle")

    def details(self) -> tuple[Ints, dict[str, ArrayLike]]:
        rows, names = self.cases.drawn, ("studentized", "leverage", "cooks_d")
        measures = {MEASURES[name].label: self._measured(name)[0][rows] for name in names}
        return rows, {"Standardized residual": self.standardized[0][rows], **measures}

    def data(self) -> Chart:
        chart = data_chart(self.analysis, self.backdrop, self.cases, self.against, self.notable)
        chart.previews = True
        short = replace(chart.y, label=self.fit.formula.response.name)
        title = "Added-variable plot" if self.against.kind == "added" else chart.title  # the x axis names the term
        return replace(chart, y=short, title=title) if self.crowded else chart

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
        marks: list[Mark] = [cases.stems(x, measure.centre, y), cases.points(x, y)]
        marks.append(cases.labels(x, y, largest(np.abs(y - measure.centre), cases.flagged, 4)))
        marks += [level(x_axis, limit, "warn", dashed=True) for limit in limits]
        shown = " and ".join(formats.number(limit, 3) for limit in sorted(limits))
        legend = [Key(f"cutoff {measure.rule}: {shown}", "dashed", "warn"), Key("beyond it", "flagged")]
        title = f"{label} for {self.coefficient}" if self.coefficient else f"{label} by case"
        return Chart("measure", title, x_axis, y_axis, marks, legend, click="toggle")

    def _judged(self, title: str, question: str, check: str) -> str:
        found = self.verdicts.get(check)
        return f"{title}. {question}: {found.verdict}" if found else title

    def _smooth(self, x: Floats, y: Floats) -> list[Mark]:
        return [] if self.crowded else [smooth_line(x[self.kept], y[self.kept])]

    def residuals(self) -> Chart:
        (x, x_all), name, check = self._both(lambda fit: fit.fitted), "fitted", "curvature"
        if self.residuals_against != FITTED:
            name, check = self.residuals_against, f"curvature in {self.residuals_against}"
            x = x_all = numeric_terms(self.backdrop.fit)[name]
        y, y_all = self._both(lambda fit: fit.weighted_residual)
        label = "Residual" if self.fit.design.weights is None else "Weighted residual"
        axes = Axis.covering(self.residuals_against, x, x_all), Axis.covering(label, y, y_all)
        title = self._judged(f"Residual against {name}", "Curvature", check)
        behind = [level(axes[0], 0), *self._smooth(x, y)]
        return self._chart("residuals", title, axes, x, y, behind, self.cases.legend() or None)

    def normal(self) -> Chart:
        (x, x_all), (y, y_all) = self._both(lambda fit: normal_scores(Influence(fit).standardized)), self.standardized
        axes = Axis.covering("Normal quantile", x_all), Axis.covering(self.standardized_label, y, y_all, [-2.5, 2.5])
        behind: list[Mark] = [normal_range(self.fit.n), straight(axes[0], 0, 1, "muted", True)]
        title = self._judged("Normal QQ plot", "Normality", "normality")
        return self._chart("normal", title, axes, x, y, behind, [] if self.cases.legend() else None)

    def spread(self) -> Chart:
        (x, x_all), (y, y_all) = self._both(lambda fit: fit.fitted), np.sqrt(np.abs(self.standardized))
        axes = Axis.covering(FITTED, x, x_all), Axis.covering("√|std. residual|", y, y_all, [0, 1.6])
        title = self._judged("Scale against location", "Spread", "spread")
        return self._chart("spread", title, axes, x, y, self._smooth(x, y), None)

    def order(self) -> Chart:
        x, (y, y_all) = np.arange(1.0, len(self.kept) + 1), self.standardized
        axes = Axis.covering("Row of the table", x, whole=True), Axis.covering(self.standardized_label, y, y_all)
        joined = self.kept if len(x) <= 300 else slice(0, 1)
        behind = [level(axes[0], 0), Line(x[joined], y[joined], "faint", width=1), *self._smooth(x, y)]
        return self._chart("order", self._judged("Residuals in order", "Dependence", "order"), axes, x, y, behind, None)


def measure_choices(fit: LeastSquares) -> dict[str, str]:
    """From a menu's label to a measure's name. DFBETAS has one for each coefficient."""
    simple = {measure.label: name for name, measure in MEASURES.items() if name != "dfbetas"}
    return simple | {f"DFBETAS {fit.names[each]}": f"dfbetas {fit.names[each]}" for each in fit.estimated}
