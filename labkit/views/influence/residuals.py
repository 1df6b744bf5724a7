"""What the residual plots add to their points, and the verdicts that go with them."""

from contextlib import suppress

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats
from labkit.errors import ModelError
from labkit.regression.distributions import normal_band, normal_scores
from labkit.regression.partial import smooth
from labkit.scene.marks import Line, band
from labkit.scene.panels import Cell, Cells, Row, Scene, Table, columns
from labkit.text.verdicts import HINT, HOW_JUDGED, PROBLEM, Finding, findings

MOST_SMOOTHED = 1_000
LEAST_DISTINCT = 5  # values of x, for a smooth to mean anything
_TONES = {PROBLEM: "warn", HINT: "strong"}


def smooth_line(x: Floats, y: Floats) -> Line:
    usable = np.flatnonzero(np.isfinite(x + y))
    usable = usable[:: max(-(-len(usable) // MOST_SMOOTHED), 1)]
    if len(np.unique(x[usable].astype(np.float32))) < LEAST_DISTINCT:
        return Line([np.nan], [np.nan])
    grid = np.linspace(x[usable].min(), x[usable].max(), 30)
    return Line(grid, smooth(x[usable], y[usable], grid, span=0.8), "warn", width=1.6)


def normal_range(n: int) -> Line:
    """At a few ranks, which lie closest together in the tails."""
    scores = normal_scores(np.arange(n + 0.0))
    ranks = np.searchsorted(scores, np.linspace(scores[0], scores[-1], 40)).clip(max=n - 1)
    low, high = normal_band(n, ranks + 1.0)
    return band(scores[ranks], low, high, "muted")


def verdicts(analysis: Snapshot) -> dict[str, Finding]:
    """None, for a model that its residuals cannot check."""
    with suppress(ModelError):
        return {each.name: each for each in analysis.study.remembered(findings, analysis.fit)}
    return {}


def checks_table(analysis: Snapshot) -> Table:
    rows: list[Cells] = []
    for each in analysis.study.remembered(findings, analysis.fit):
        p_value = "" if np.isnan(each.test.p_value) else formats.p_value(each.test.p_value)
        words = f"{formats.capital(each.meaning)}. {each.remedy}" if each.meaning else ""
        rows.append([formats.capital(each.name), Cell(each.verdict, _TONES.get(each.verdict, "muted")), p_value, words])
    head = [["Check", "Verdict", "p", "Its size, and what to try"]]
    return Table("checks", "", columns("<2.3 <1.3 >0.8 <7"), head, rows, wrap=True, folds="1112")


def checks_scene(analysis: Snapshot) -> Scene:
    return Scene([Row(31, [checks_table(analysis)])], f"{HOW_JUDGED} Look at the Residuals page too.")
