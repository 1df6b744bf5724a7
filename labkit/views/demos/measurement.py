"""Weights, error in x, and what moves a correlation."""

import numpy as np

from labkit.formats import fixed
from labkit.scene.axes import Axis
from labkit.scene.marks import Line, Mark, Points, level, straight
from labkit.scene.panels import Cells, Chart, Key, Note, Row, Scene, Table, columns
from labkit.simulation.measurement import blur, narrow, narrowed_correlation, weigh
from labkit.simulation.sampling import slopes
from labkit.views.demos.distributions import BARS_AND_CURVES, both, distributions_chart


def weights_scene(growth: float, power: float, seed: int) -> Scene:
    fits = {"least squares": weigh(growth, 0, seed), "weighted": weigh(growth, power, seed)}
    plain, weighted = fits.values()
    x, y = Axis.covering("x", plain.x), Axis.covering("y", [-3, 18], plain.y)
    marks: list[Mark] = [straight(x, 0, 1, "faint"), straight(x, plain.line[0], plain.line[1], "group0")]
    marks += [
        straight(x, weighted.line[0], weighted.line[1], "group1", True),
        Points(plain.x, plain.y, group=7, size=0.8),
    ]
    legend = [
        Key("truth", "line", "faint"),
        Key("least squares", "line", "group0"),
        Key("weighted", "dashed", "group1"),
    ]
    estimators = {name: each.slope for name, each in fits.items()}
    shape = distributions_chart("The slope, over many samples", Axis.covering("Slope", [0.55, 1.45]), estimators)
    rows: list[Cells] = []
    for name, each in fits.items():
        average, errors = fixed(each.slope.draws.mean(), 3), both(each.slope.variance**0.5, each.slope.draws.std())
        rows.append([name.capitalize(), average, *errors, fixed(each.reported_error, 3), f"{each.coverage:.0%}"])
    head = [["The slope's", "average", "true SE: theory", "simulated", "SE as reported", "95% intervals that cover"]]
    table = Table("summary", "", columns("<1.4 >0.9 >1.5 >1 >1.5 >2.3"), head, rows, folds="122233")
    hint = f"A weight should be 1 over the error's variance. {BARS_AND_CURVES}"
    return Scene([Row(24, [Chart("sample", "One sample", x, y, marks, legend), shape]), Row(7, [table])], hint)


def blur_scene(error: float, seed: int) -> Scene:
    result = blur(error, seed)
    x, y = Axis.covering("x, as measured", [-5, 5], result.x), Axis.covering("y", [-3.5, 3.5], result.y)
    marks: list[Mark] = [straight(x, 0, 1, "faint"), Points(result.x, result.y, group=7, size=0.65)]
    for group, slope in enumerate((result.least_squares.draws[0], result.deming[0])):
        marks.append(straight(x, result.y.mean() - slope * result.x.mean(), slope, f"group{group}", bool(group)))
    legend = [Key("truth", "line", "faint"), Key("least squares", "line", "group0"), Key("Deming", "dashed", "group1")]
    grid, typical = np.linspace(0, 1.5, 40), [result.least_squares.draws.mean(), float(np.median(result.deming))]
    across = Axis.covering("Standard deviation of the error in x", grid)
    curve: list[Mark] = [level(across, 1, "faint"), Line(grid, 1 / (1 + grid**2), "group0")]
    curve.append(Points([error, error], typical, group=[0, 1], size=1.2))
    keys = [Key("theory", "line", "group0"), Key("least squares", "point", "group0"), Key("Deming", "point", "group1")]
    charts = [
        Chart("sample", "One sample", x, y, marks, legend),
        Chart("slopes", "The typical slope, over many samples", across, Axis.covering("Slope", [0, 1.1]), curve, keys),
    ]
    text = (
        f"The true slope is 1. Least squares averages {fixed(typical[0])} (theory: "
        f"{fixed(result.least_squares.mean)}). "
        f"Deming regression, which is told how large the errors are, has a median of {fixed(typical[1])}."
    )
    hint = "The true values of x have a standard deviation of 1. Only their measurement gets worse."
    return Scene([Row(3.2, [Note("verdict", text, "lead")]), Row(27.8, charts)], hint)


def range_scene(share: float, error: float, seed: int) -> Scene:
    x, y, kept = narrow(share, error, seed)
    r, slope = np.corrcoef(x[kept], y[kept])[0, 1], float(slopes(x[kept], y[kept]))
    ends = x[kept][[0, -1]]
    marks: list[Mark] = [Points(x, np.where(kept, y, np.nan), size=0.7), Points(x, y, group=7, size=0.25)]
    marks.append(Line(ends, y[kept].mean() + slope * ends))
    legend = [Key("studied", "point", "group0"), Key("outside the range", "point", "group7")]
    sample = Chart(
        "sample", "One sample", Axis.covering("x", x), Axis.covering("y, as measured", [-4.5, 4.5], y), marks, legend
    )
    grid = np.linspace(0, 1, 40)
    curves: list[Mark] = [Line(grid, narrowed_correlation(grid, 0), "muted", True, 1.2)]
    curves += [Line(grid, narrowed_correlation(grid, error), "group0"), Points([share], [r], size=1.2)]
    keys = [Key("theory", "line", "group0"), Key("with no error", "dashed", "muted"), Key("sample", "point", "group0")]
    axes = Axis.covering("Share of the range studied", grid), Axis.covering("r", [min(r, 0), 1])
    text = (
        f"In these {kept.sum()} cases r = {fixed(r)}, and the slope is {fixed(slope)}. The true slope is 1 throughout."
    )
    charts = [sample, Chart("correlation", "The correlation", *axes, curves, keys)]
    return Scene(
        [Row(2.4, [Note("verdict", text, "lead")]), Row(28.6, charts)], "Neither slider changes how y depends on x."
    )
