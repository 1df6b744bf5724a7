"""Leaving a variable out, and confounding."""

from collections.abc import Callable
from functools import partial

import numpy as np

from labkit.engine.arrays import Floats
from labkit.formats import fixed
from labkit.scene.axes import Axis
from labkit.scene.marks import Labels, Line, Mark, Points, straight, upright
from labkit.scene.panels import Cell, Cells, Chart, Key, Note, Row, Scene, Table, columns
from labkit.simulation.omission import Omission, Pair, Study, confound, omit
from labkit.simulation.sampling import Estimator
from labkit.views.demos.distributions import BARS_AND_CURVES, both, distributions_chart


def _omission_scene(page: str, coefficient: float, correlation: float, n: int, seed: int) -> Scene:
    result = omit(coefficient, correlation, n, seed)
    grid = np.linspace(0, 1, 41)
    if page == "slope":
        pair, x = result.slope, Axis.covering("Estimated slope of x1", [-0.2, 2.5])
        loss = _trade_off("MSE of x1's slope", pair, grid, (correlation * grid) ** 2, coefficient, result.break_even)
    elif page == "prediction":
        pair, x = result.prediction, Axis.covering("Predicted mean of y at x1 = 0, x2 = 1", [-1.2, 2.2])
        loss = _trade_off("MSE of that prediction", pair, grid, grid**2, coefficient, result.break_even)
    else:
        pair, x = result.ms_resid, Axis.covering("MSRes, the estimate of σ²", [0.2, 3])
        curve = 1 + n * (1 - correlation**2) * grid**2 / (n - 2)
        loss = _against_coefficient("Average MSRes", grid, 1, curve, coefficient, Axis.covering("", [0.9, 2.2]))
    shape = distributions_chart("Sampling distributions", x, {"full: x1 + x2": pair[0], "subset: x1": pair[1]})
    hint = f"The truth is y = x1 + β2 x2 + error, with σ = 1. {BARS_AND_CURVES}"
    return Scene([Row(18.5, [shape, loss]), Row(12.5, [_consequences(result)])], hint)


OMISSION_PAGES = {
    "The slope": partial(_omission_scene, "slope"),
    "The estimate of σ²": partial(_omission_scene, "ms_resid"),
    "A prediction": partial(_omission_scene, "prediction"),
}


def _trade_off(title: str, pair: Pair, grid: Floats, squared_bias: Floats, now: float, break_even: float) -> Chart:
    y = Axis.covering("", [0, 3 * pair[0].mse, 1.15 * pair[1].mse], ticks=5)
    chart = _against_coefficient(title, grid, pair[0].mse, pair[1].variance + squared_bias, now, y)
    if squared_bias.any():
        label = Labels([break_even], [y.high], [f"break-even {fixed(break_even)}"], "muted")
        chart.marks += [upright(break_even, y, dashed=True), label]
    return chart


def _against_coefficient(title: str, grid: Floats, full: float, subset: Floats, now: float, y: Axis) -> Chart:
    heights = np.array([full, np.interp(now, grid, subset)])
    marks: list[Mark] = [
        Line([0, 1], [full, full], "group0"),
        Line(grid, subset, "group1", dashed=True),
        Points([now, now], heights, group=[0, 1], size=1.2),
    ]
    legend = [Key("full", "point", "group0"), Key("subset", "point", "group1")]
    return Chart("loss", title, Axis.covering("β2, the true slope of x2", grid), y, marks, legend)


def _consequences(result: Omission) -> Table:
    def row(name: str, pair: Pair, measure: Callable[[Estimator], tuple[float, object]]) -> Cells:
        full, subset = map(measure, pair)
        gap = abs(subset[0]) - abs(full[0])
        verdict = (
            Cell("a tie", "muted") if abs(gap) < 1e-9 else Cell("subset", "warn") if gap < 0 else Cell("full", "accent")
        )
        return [name, *both(*full), *both(*subset), verdict]

    rows = [
        row("1. Bias of x1's slope", result.slope, lambda each: (each.bias, each.draws.mean() - each.truth)),
        row("2. Its variance", result.slope, lambda each: (each.variance, each.draws.var())),
        row("3. Its MSE: bias² + variance", result.slope, lambda each: (each.mse, each.simulated_mse)),
        row("4. Bias of MSRes", result.ms_resid, lambda each: (each.bias, each.draws.mean() - each.truth)),
        row("5. MSE of a prediction", result.prediction, lambda each: (each.mse, each.simulated_mse)),
    ]
    head: list[Cells] = [
        ["", Cell("Full model", span=2), Cell("Subset", span=2), ""],
        ["", "theory", "simulated", "theory", "simulated", "Better"],
    ]
    return Table("consequences", "", columns("<2.6 >1 >1.3 >1 >1.3 >1"), head, rows)


def confounding_scene(effect: float, link: float, n: int, seed: int) -> Scene:
    observed, randomised = confound(effect, link, n, seed), confound(effect, 0, n, seed)
    estimators = {"x observed": observed.slope, "x assigned at random": randomised.slope}
    shape = distributions_chart(
        "The slope of y on x, over many studies", Axis.covering("Slope", [-1.5, 2.5]), estimators
    )
    text = (
        f"Changing x by 1 really changes y by {fixed(effect)}.\n\n"
        f"Where x is only observed, the slope averages {fixed(observed.slope.draws.mean())} "
        f"(theory: {fixed(observed.slope.mean)}).\n\n"
        f"Where x is assigned at random, it averages {fixed(randomised.slope.draws.mean())} (theory: {fixed(effect)})."
    )
    top = [_study("observed", "One observational study", observed), _study("randomised", "One experiment", randomised)]
    hint = f"A hidden variable raises y, and is in neither model. {BARS_AND_CURVES}"
    return Scene([Row(16.5, top), Row(14.5, [shape, Note("verdict", text, "lead")])], hint)


def _study(key: str, title: str, study: Study) -> Chart:
    x = Axis.covering("x", [-3, 3], study.x)
    y = Axis.covering("y", [-5, 5], study.y, ticks=5)
    slope = study.slope.draws[0]
    dots = Points(study.x, study.y, group=np.where(study.hidden > 0, 2, 3), size=0.75)
    legend = [Key("hidden variable high", "point", "group2"), Key("low", "point", "group3")]
    line = straight(x, study.y.mean() - slope * study.x.mean(), slope)
    return Chart(key, f"{title}: slope {fixed(slope)}", x, y, [line, dots], legend)
