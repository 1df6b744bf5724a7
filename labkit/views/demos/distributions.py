"""Sampling distributions: a histogram of what was simulated, under the curve that theory gives."""

from collections.abc import Callable, Mapping

import numpy as np

from labkit.engine.arrays import Floats
from labkit.formats import fixed
from labkit.scene.axes import Axis
from labkit.scene.marks import Bars, Labels, Line, Mark, upright
from labkit.scene.panels import Chart, Key
from labkit.simulation.sampling import REPLICATES, Estimator

BINS = 60
BARS_AND_CURVES = f"Bars are {REPLICATES:,} simulated samples, and curves are theory."


def histogram(x: Axis, values: Floats, tone: str, bins: int = BINS) -> Bars:
    counts, edges = np.histogram(values, bins, (x.low, x.high))
    return Bars(edges[:-1], edges[1:], 0, counts / (max(len(values), 1) * np.diff(edges)), tone)


def density(x: Axis, cdf: Callable[[Floats], Floats], tone: str, dashed: bool = False) -> Line:
    edges = np.linspace(x.low, x.high, 3 * BINS)
    return Line((edges[1:] + edges[:-1]) / 2, np.diff(cdf(edges)) / np.diff(edges), tone, dashed, 1.6)


def density_axis(*heights: object) -> Axis:
    return Axis("How often", 0, 1.18 * max(float(np.max(np.asarray(each))) for each in heights), ())


def distributions_chart(title: str, x: Axis, estimators: Mapping[str, Estimator]) -> Chart:
    """Two estimators of one truth. The second's curve is dashed."""
    bars, curves, legend = [], [], []
    for index, (name, estimator) in enumerate(estimators.items()):
        bars.append(histogram(x, estimator.draws, f"group{index}"))
        curves.append(density(x, estimator.cdf, f"group{index}", bool(index)))
        legend.append(Key(name, "dashed" if index else "line", f"group{index}"))
    y, truth = density_axis(*(each.y for each in curves)), next(iter(estimators.values())).truth
    marks: list[Mark] = [*bars, *curves, upright(truth, y, "ink"), Labels([truth], [y.high], ["truth"])]
    return Chart("distributions", title, x, y, marks, legend)


def both(theory: float, simulated: object, decimals: int = 3) -> list[str]:
    return [fixed(theory, decimals), fixed(float(np.asarray(simulated)), decimals)]
