"""Box-Cox, Huber and ridge regression on a user's own table."""

import numpy as np

from labkit import formats
from labkit.analysis.session import Session
from labkit.charts.axes import Axis
from labkit.charts.cases import Cases, Groups, groups_of, largest, with_units
from labkit.charts.scene import (
    GROUPS,
    Bars,
    Cell,
    Cells,
    Chart,
    Key,
    Labels,
    Line,
    Mark,
    Note,
    Points,
    Row,
    Scene,
    Table,
    columns,
    level,
    segments,
    straight,
    upright,
)
from labkit.charts.tables import vif_cell
from labkit.engine.arrays import Floats
from labkit.regression.box_cox import BoxCox
from labkit.regression.deming import one_predictor
from labkit.regression.distributions import normal_scores
from labkit.regression.huber import HuberFit
from labkit.regression.influence import Influence
from labkit.regression.ridge import Ridge

_NAMED_POWERS = {
    -1.0: "the reciprocal",
    0.0: "the log",
    0.5: "the square root",
    1.0: "no transformation",
    2.0: "the square",
}
PENALTIES = [0.0, *(lead * 10.0**power for power in range(-4, 0) for lead in (1, 2, 5)), 1.0]


def box_cox_scene(analysis: Session, family: BoxCox, power: float) -> Scene:
    fit, cases = family.refit(power), Cases(analysis, groups_of(analysis.design, analysis.fit.formula))
    fitted, residual = np.full((2, analysis.design.n), np.nan)
    fitted[cases.kept], residual[cases.kept] = fit.fitted, Influence(fit).standardized
    up = Axis.covering("Standardized residual", residual, [-3, 3])
    across = Axis("Fitted value", *_padded(fit.fitted), ())
    marks: list[Mark] = [level(across, 0), cases.points(fitted, residual)]
    spread = Chart("residuals", "Residual against fitted", across, up, marks, cases.legend())
    scores = normal_scores(residual)
    across = Axis.covering("Normal quantile", scores)
    normal = Chart(
        "normal",
        "Normal QQ plot",
        across,
        up,
        [straight(across, 0, 1, "muted", True), cases.points(scores, residual)],
        [],
    )
    (best, low, high), (powers, heights) = family.best, family.profile
    top, shown = family.log_likelihood(best), np.abs(powers) <= 2.001
    x, y = Axis.covering("Power", [-2, 2]), Axis.covering("Log-likelihood, less its peak", heights[shown] - top, 0)
    marks = [Bars([low], [high], [y.low], [y.high], "faint"), Line(powers, heights - top, "group0")]
    marks.append(Points([power], [family.log_likelihood(power) - top], size=1.2))
    profile = Chart("profile", "Which power suits the data?", x, y, marks, [Key("95% interval", "bar", "faint")])
    name = f" is {_NAMED_POWERS[power]}, and" if power in _NAMED_POWERS else ""
    text = (
        f"The power {formats.fixed(power)}{name} lies {'inside' if low <= power <= high else 'outside'} the "
        "95% interval, "
        f"{formats.fixed(low)} to {formats.fixed(high)}. The most likely power of {fit.formula.response.name} "
        f"is {formats.fixed(best)}."
    )
    hint = (
        "Look for a level band of even width, and a straight QQ plot. The slider does not change the model "
        "in other views."
    )
    return Scene(
        [Row(3.2, [Note("verdict", text, "lead")]), Row(27.8, [profile, spread, normal])],
        hint + cases.sampling,
        cases.names,
    )


def _padded(values: Floats) -> tuple[float, float]:
    margin = 0.06 * float(np.ptp(values)) or 1.0
    return float(values.min()) - margin, float(values.max()) + margin


def huber_scene(analysis: Session, robust: HuberFit) -> Scene:
    """`robust` is fitted to the cases where they have been dragged to; the Analysis holds where they were."""
    design, original = robust.least_squares.design, analysis.fit
    x, y, weight = np.full((3, analysis.design.n), np.nan)
    x[:], y[:] = one_predictor(analysis.design, "This view"), analysis.design.y
    x_axis = Axis.covering(with_units(analysis, original.names[1]), x, x.max() + 0.4 * np.ptp(x))
    y_axis = Axis.covering(
        with_units(analysis, design.formula.response.name), y, y.max() + 0.4 * np.ptp(y), y.min() - 0.2 * np.ptp(y)
    )
    cases = Cases(analysis, Groups(np.zeros(len(x), np.intp), [], []))
    x[cases.kept], y[cases.kept], weight[cases.kept] = one_predictor(design, ""), design.y, robust.weights
    cases.status[weight < 1] = 1
    lightest = largest(-weight, weight < 1, 3)
    fits = {
        "Least squares": robust.least_squares,
        "Huber": robust.reweighted,
        "Least squares, before dragging": original,
    }
    styles = (("group0", False), ("group1", True), ("faint", False))
    marks: list[Mark] = []
    for fit, (tone, dashed) in zip(fits.values(), styles, strict=True):
        marks.insert(0, straight(x_axis, fit.estimates[0], fit.estimates[1], tone, dashed))
    marks += [cases.points(x, y), cases.labels(x, y, lightest)]
    legend = [
        Key("least squares", "line", "group0"),
        Key("Huber", "dashed", "group1"),
        Key("before dragging", "line", "faint"),
    ]
    data = Chart("data", "Drag any point", x_axis, y_axis, marks, legend, drag="move", width=1.5)
    rows = np.arange(1.0, len(x) + 1)
    stems = cases.drawn[: 300 * (len(x) <= 300)]
    marks = [segments(rows[stems], 0, rows[stems], weight[stems], "faint"), cases.points(rows, weight, 0.8)]
    marks.append(
        Labels(rows[lightest], weight[lightest], [f"{cases.names[row]}: {weight[row]:.2f}" for row in lightest])
    )
    axes = Axis.covering("Row of the table", rows, whole=True), Axis.covering("Weight", [0, 1])
    weights = Chart("weights", "Each case's weight in Huber's fit", *axes, marks, [Key("weight under 1", "flagged")])
    lines: list[Cells] = [[name, *map(formats.number, fit.estimates)] for name, fit in fits.items()]
    table = Table("lines", "", columns("<3 >1 >1"), [["", "Intercept", "Slope"]], lines)
    hint = "Dragging changes only this picture, never your table." + cases.sampling
    return Scene([Row(23.5, [data, weights]), Row(7.5, [table])], hint, cases.names)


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
