"""CollinearityExplorer: why two slopes can each be in doubt, while it is certain that they are not both zero."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.errors import ModelError, require_choice
from labkit.regression.collinearity import SlopePair
from labkit.scene.axes import Axis
from labkit.scene.controls import Control, Menu, Slider
from labkit.scene.marks import Bars, Line, Mark, Points, Status, level, upright
from labkit.scene.panels import Cells, Chart, Key, Note, Row, Scene, Table, columns
from labkit.views.builder import TermsScreen
from labkit.views.common.cases import CLICK_HINT, Cases
from labkit.views.common.fitted import backdrop_of
from labkit.views.common.tables import vif_cell
from labkit.views.partial import plottable_terms

SAMPLES = 150


@dataclass(frozen=True, kw_only=True)
class CollinearityScreen(TermsScreen):
    across: str = ""
    up: str = ""
    overlap: float = 1.0  # the share of the two terms' correlation that is kept

    title = "Collinearity"

    def _pair(self) -> list[str]:
        """Where a wanted term is not in the model, the one that overlaps most takes its place."""
        fit, terms = self.analysis.fit, plottable_terms(self.analysis.fit)
        if len(terms) < 2:
            return []
        roots = fit.covariance_root[[fit.names.index(name) for name in terms]]
        roots = roots / np.linalg.norm(roots, axis=1, keepdims=True)
        overlap = np.abs(roots @ roots.T) - 2 * np.eye(len(terms))
        is_across, is_up = np.array(terms) == self.across, (np.array(terms) == self.up) & (self.up != self.across)
        score = overlap.round(9) + 4 * is_across[:, None] + 2 * is_up - 9 * np.eye(len(terms))
        return [terms[at] for at in np.unravel_index(score.argmax(), score.shape)]

    def controls(self) -> list[list[Control]]:
        terms, (across, up) = tuple(plottable_terms(self.analysis.fit)), self._pair() or (None, None)
        row: list[Control] = [
            Menu("across", "Across", across, terms if across else ()),
            Menu("up", "Up", up, tuple(name for name in terms if name != across) if up else ()),
            Slider("overlap", "What if: share of their overlap", self.overlap, 0, 1, 0.01, stride=-0.1),
        ]
        return [[*super().controls()[0], *self.find_controls()], row]

    def on_pair(self, spellings: Sequence[str]) -> Self:
        fit = self.analysis.fit
        if isinstance(spellings, str) or len(set(spellings)) != 2:
            raise ModelError(f'Give two different terms, as in terms=["x2", "x4"]; got {spellings!r}.')
        across, up = (fit.terms[fit.formula.position(each)] for each in spellings)
        for name in (across, up):
            require_choice("numeric term", name, plottable_terms(fit))
        return replace(self, across=across, up=up)

    def draw(self) -> Scene:
        fit = self.analysis.fit
        if not (names := self._pair()):
            raise ModelError("This view needs two numeric terms in the model.")
        if not fit.sigma > 0:
            raise ModelError("This model leaves no error, so its slopes have no intervals.")
        real = SlopePair.of(fit, [fit.names.index(name) for name in names])
        pair = real.with_correlation(self.overlap * real.correlation)
        cases = Cases(self.analysis, backdrop_of(self.analysis).groups)
        charts = [_scatter(self.analysis, cases, names, real, pair), _ellipse(names, real, pair)]
        verdict = Note("verdict", _verdict(names, pair, is_real=self.overlap == 1), "lead")
        hint = f"Slide the overlap down, and watch the ellipse shrink and grow rounder. {CLICK_HINT}"
        return Scene(
            [Row(3, [verdict]), Row(22.6, charts), Row(5.4, [_table(names, pair)])], hint, caveat=cases.sampling
        )

    def further_code(self) -> dict[str, str]:
        return {"labkit": "fit.vif()", "statsmodels": "fit.cov_params()", "r": "vcov(fit)"}


def _verdict(names: list[str], pair: SlopePair, is_real: bool) -> str:
    low, high = pair.intervals
    doubtful = [name for name, holds_zero in zip(names, (low < 0) & (high > 0), strict=True) if holds_zero]
    lies = f"lies {'outside' if pair.p_value < 0.05 else 'inside'} the ellipse ({formats.p_equals(pair.p_value)})."
    if len(doubtful) == 2 and pair.p_value < 0.05:
        text = f"Each interval holds 0. Yet “both are 0” {lies} At least one matters, but the data cannot say which."
    elif doubtful:
        text = f"The interval holds 0 for {formats.listing(doubtful)}. “Both are 0” {lies}"
    else:
        text = f"Neither interval holds 0. “Both are 0” {lies}"
    return text if is_real else f"What if, and not your data: {text}"


def _scatter(analysis: Snapshot, cases: Cases, names: list[str], real: SlopePair, pair: SlopePair) -> Chart:
    x, y = real.own_parts(backdrop_of(analysis).matrix).T
    # Keep both spreads, and move the points up or down until the correlation is the wanted one.
    along = x * real.spreads[1] / real.spreads[0]
    stretch = np.sqrt((1 - pair.correlation**2) / (1 - real.correlation**2))
    moved = pair.correlation * along + stretch * (y - real.correlation * along)
    rest = ", left over" if len(analysis.fit.terms) > 2 else ", centred"
    axes = Axis.covering(names[0] + rest, x), Axis.covering(names[1] + rest, y, moved)
    marks: list[Mark] = [cases.points(x, moved), cases.labels(x, moved, [])]
    given = ", given the others" if len(analysis.fit.terms) > 2 else ""
    title = f"The two terms{given}: r = {formats.fixed(pair.correlation, 3)}"
    return Chart("scatter", title, *axes, marks, cases.legend() + cases.dropped_key(), click="toggle")


def _ellipse(names: list[str], real: SlopePair, pair: SlopePair) -> Chart:
    outline, (low, high) = pair.ellipse(np.linspace(0, 2 * np.pi, 121)), pair.intervals
    draws = np.random.default_rng(0).standard_normal((2, SAMPLES))
    samples = pair.fresh_slopes(draws)
    # The axes cover the real ellipse, so that they hold still under the slider.
    reach = np.hstack([real.ellipse(np.linspace(0, 2 * np.pi, 121)), real.fresh_slopes(draws), outline, samples])
    x, y = (Axis.covering(f"Slope of {name}", reach[at], 0) for at, name in enumerate(names))
    marks: list[Mark] = [
        Bars([low[0]], [high[0]], [low[1]], [high[1]], "faint"),
        level(x, 0),
        upright(0, y),
        Line(outline[0], outline[1], "group0"),
        Points([0], [0], group=1, status=Status.FLAGGED, size=1.3),
        Points(samples[0], samples[1], group=7, size=0.3),
    ]
    legend = [Key("both are 0", "point", "group1"), Key("intervals", "bar", "faint"), Key("ellipse", "line", "group0")]
    legend.append(Key("slopes that other samples would give", "point", "group7"))
    return Chart("ellipse", "Their two slopes, with 95% confidence", x, y, marks, legend)


def _table(names: list[str], pair: SlopePair) -> Table:
    rows: list[Cells] = [
        [name, formats.number(slope), f"{formats.number(low, 3)} to {formats.number(high, 3)}", vif_cell(vif)]
        for name, slope, low, high, vif in zip(names, pair.slopes, *pair.intervals, pair.vifs, strict=True)
    ]
    head = [["Coefficient", "Estimate", "95% interval", "VIF"]]
    return Table("pair", "", columns("<2 >1 >2 >1"), head, rows, folds="1222")
