"""Noise columns in a fit, in a search, and in cross-validation."""

import numpy as np
from scipy import special

from labkit.engine.arrays import Floats
from labkit.formats import count, fixed, listing
from labkit.regression.resampling import root_mean_square
from labkit.scene.axes import Axis
from labkit.scene.marks import Bars, Line, Mark, Points, straight
from labkit.scene.panels import Cell, Cells, Chart, Gauge, Key, Note, Row, Scene, Table, columns
from labkit.simulation.garbage import SEARCHES, Searches, pad_with_noise, search_noise, validate
from labkit.views.demos.distributions import density, density_axis, histogram


def padding_scene(added: int, n: int, seed: int) -> Scene:
    padding = pad_with_noise(n, seed)
    steps = np.arange(len(padding.r2))
    at = min(added, len(steps) - 1)
    x = Axis.covering("Noise columns added", steps, whole=True)

    def so_far(values: Floats, group: int) -> list[Mark]:
        shown = np.minimum(steps, at)  # the steps to come sit under the present one, so that the line grows from it
        return [Line(shown, values[shown], f"group{group}"), Points([at], [values[at]], group=group)]

    marks = [Line(steps, padding.expected_r2, "muted", True, 1.2), *so_far(padding.r2, 0), *so_far(padding.adj_r2, 2)]
    legend = [
        Key("R²", "point", "group0"),
        Key("R² on average", "dashed", "muted"),
        Key("adjusted R²", "point", "group2"),
    ]
    fit = Chart("fit", "The fit looks better", x, Axis.covering("", [0, 1], padding.adj_r2), marks, legend)
    press, ss_resid = np.log10(padding.press), np.log10(padding.ss_resid)
    y = Axis.logarithmic("Sum of squares, log scale", press, ss_resid)
    legend = [Key("PRESS: cases left out", "point", "group1"), Key("SSRes: cases fitted", "point", "group0")]
    errors = Chart("press", "The predictions do not", x, y, [*so_far(press, 1), *so_far(ss_resid, 0)], legend)
    text = f"With the one real predictor, R² is {fixed(padding.r2[0])} and PRESS is {fixed(padding.press[0], 1)}."
    if at:
        text += (
            f" With {count(at, 'noise column')} too, R² is {fixed(padding.r2[at])} and PRESS is "
            f"{fixed(padding.press[at], 1)}."
        )
    if added > at:
        text += f" {n} cases leave no error df for more."
    hint = "Each noise column is drawn at random, and has nothing to do with y."
    return Scene([Row(3.2, [Note("verdict", text, "lead")]), Row(27.8, [fit, errors])], hint)


def noise_search_scene(slope: float, n: int, k: int, threshold: float, seed: int) -> Scene:
    result = search_noise(slope, n, k, threshold, seed)
    found = result.significant.sum(axis=1)
    tally = np.bincount(found, minlength=9)
    at = np.arange(len(tally))
    axes = Axis.covering("Noise terms with p < 0.05", at, whole=True), Axis.covering("Samples", tally, [0, 40], ticks=5)
    counts = Chart(
        "found", "“Significant” terms in the chosen model", *axes, [Bars(at - 0.4, at + 0.4, 0, tally, "group1")], []
    )
    x = Axis.covering("t", [-6, 6])
    t = result.t[result.false_terms]
    bars = histogram(x, t.clip(x.low, x.high), "group1", 52)
    curve = density(x, lambda at: special.stdtr(n - 2, at), "ink")
    legend = [Key("noise terms that were chosen", "bar", "group1"), Key("what a p-value assumes")]
    shape = Chart("t", "Their t statistics", x, density_axis(bars.top, curve.y), [bars, curve], legend)
    truth = "x1 is real and the rest are noise" if slope else "Every predictor is noise"
    hint = f"{truth}. Stepwise selection was run on {SEARCHES} fresh samples{', each with n < k' if n < k else ''}."
    return Scene([Row(19, [counts, shape]), Row(12, [_search_table(result, slope, k, threshold)])], hint)


def _search_table(result: Searches, slope: float, k: int, threshold: float) -> Table:
    false_terms = int(result.false_terms.sum())
    covered = f"{1 - result.significant.sum() / false_terms:.0%}" if false_terms else "none chosen"
    expected = "" if slope else f"theory: {1 - (1 - threshold) ** k:.0%}"
    fooled, planned = f"{result.false_terms.any(axis=1).mean():.0%}", f"{result.planned_covers.mean():.0%}"
    missed = f"{1 - result.chosen[:, 0].mean():.0%}" if slope else "–"
    rows: list[Cells] = [
        ["Samples in which some noise was chosen (Type I error)", fooled, expected],
        ["Average R² of the chosen model", fixed(result.r2.mean()), f"truth: {fixed(slope**2 / (1 + slope**2))}"],
        ["95% intervals that hold the truth: noise terms chosen by the search", Cell(covered, "warn"), "promised: 95%"],
        ["95% intervals that hold the truth: noise terms named beforehand", planned, "promised: 95%"],
        ["Samples in which the real x1 was missed (Type II error)", missed, ""],
    ]
    return Table("summary", "", columns("<6 >1.1 >1.5"), [], rows)


_WAYS = {
    "same_cases": "On the cases that chose and fitted the model",
    "selection_outside": "Cross-validated, with the selection outside",
    "selection_inside": "Cross-validated, with the selection inside each fold",
    "no_predictors": "Cross-validated, with no predictors at all",
}


def validation_scene(slope: float, n: int, k: int, seed: int) -> Scene:
    result = validate(slope, n, k, seed)
    y = result.fit.design.y
    held_out = [result.predictions[name] for name in ("selection_outside", "selection_inside")]
    axes = Axis.covering("Predicted, while held out", y, *held_out), Axis.covering("Observed y", y, ticks=5)
    charts = []
    for index, title in enumerate(("Terms chosen once, from all cases", "Terms chosen afresh in each fold")):
        marks: list[Mark] = [straight(axes[0], 0, 1, "muted", True), Points(held_out[index], y, group=index, size=0.8)]
        charts.append(Chart(f"way-{index}", title, *axes, marks))
    errors = {_WAYS[name]: root_mean_square(y - each) for name, each in result.predictions.items()}
    errors["The chosen model's true error on new cases"] = result.true_error
    most = max(2.0, *errors.values())
    rows: list[Cells] = [
        [name, fixed(error), Cell(gauge=Gauge([(0, error / most, "bar")], [result.true_error / most]))]
        for name, error in errors.items()
    ]
    table = Table(
        "errors", "", columns("<4 >0.7 <2.6"), [["Root mean squared error", "", "(the mark is the truth)"]], rows, 2
    )
    truth = "Only x1 is real" if slope else "Every predictor is noise"
    hint = (
        f"{truth}, and σ = 1. Stepwise selection at 0.10 chose {listing(result.fit.terms) or 'no terms'}. "
        "There are 10 folds."
    )
    return Scene([Row(18.5, charts), Row(12.5, [table])], hint)
