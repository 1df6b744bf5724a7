"""ModelBuilder: terms to switch on and off."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.regression.collinearity import SERIOUS_VIF, correlations
from labkit.regression.criteria import CRITERIA, criteria_of
from labkit.regression.least_squares import LeastSquares
from labkit.regression.partial import partial_correlations
from labkit.scene.controls import Control, Switch
from labkit.scene.panels import Cell, Cells, Gauge, Note, Row, Scene, Table, columns
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.tables import (
    Estimate,
    estimate_cell,
    estimates,
    flipped,
    interval_gauge,
    vif_cell,
    vif_gauge,
    vif_heading,
)

MOST_CORRELATED = 14


class TermsScreen(AnalysisScreen):
    """A screen with a switch for each term."""

    def controls(self) -> list[list[Control]]:
        terms = self.analysis.fit.terms
        return [[Switch("switch", term, term in terms, term) for term in self.analysis.design.formula.names]]

    def on_terms(self, terms: str | Iterable[str]) -> Self:
        return self.with_analysis(self.analysis.use(terms))

    def on_switch(self, term: str) -> Self:
        screen = self.with_analysis(self.analysis.switch(term))
        before, after = self.analysis.fit.terms, screen.analysis.fit.terms
        if others := [name for name in before + after if (name in before) != (name in after) and name != term]:
            return screen.saying(
                f"{formats.listing(others)} {'came in' if term in after else 'went out'} too. An interaction needs "
                "the terms it contains: without them, the fit would depend on where each variable has its zero."
            )
        return screen


class BuilderScreen(TermsScreen):
    title = "Terms"
    shows_earlier_model = True

    def pages(self) -> tuple[str, ...]:
        return "Coefficients", "Correlations"

    def draw(self) -> Scene:
        return coefficients_scene(self.analysis) if self.page == "Coefficients" else correlations_scene(self.analysis)

    def further_code(self) -> dict[str, str]:
        fit = self.analysis.fit
        vif = "\ncar::vif(fit)" if len(fit.terms) > 1 and fit.formula.intercept else ""
        return {"labkit": "fit.coefficients(), fit.vif()", "statsmodels": "fit.summary()", "r": f"summary(fit){vif}"}


def coefficients_scene(analysis: Snapshot) -> Scene:
    fit, state = analysis.fit, analysis.state
    # The other model is fitted to today's cases, so that only the terms differ.
    before = None if state.compared is None else analysis.study.fit(state.dropped_rows, state.compared)
    now, old = estimates(fit), estimates(before) if before else {}
    bottom = [_criteria(analysis, before), _partial_correlations(analysis)]
    rows = [Row(3, [_news(fit, before, now, old)]), Row(15.4, [_intervals(analysis, now, old)]), Row(12.6, bottom)]
    hint = "Switch terms on and off. The thin grey interval is the other model's. VIF bars are marked at 5 and 10."
    return Scene(rows, hint)


def correlations_scene(analysis: Snapshot) -> Scene:
    design, in_model = analysis.fit.candidates, set(analysis.fit.names)
    slopes = [position for position, column in enumerate(design.columns) if column.parts]
    shown = sorted(sorted(slopes, key=lambda each: design.columns[each].name not in in_model)[:MOST_CORRELATED])
    names = [*(design.columns[each].name for each in shown), design.formula.response.name]
    matrix = correlations(design.factored.triangle[:, [*shown, -1]])
    active = [name in in_model for name in names[:-1]] + [True]
    rows: list[Cells] = []
    for row, name in enumerate(names):
        cells = [Cell(name, "" if active[row] else "muted")]
        for column, r in enumerate(matrix[row, :row].tolist()):
            is_shaded = active[row] and active[column] and not math.isnan(r)
            cells.append(Cell(formats.fixed(r), shade=r) if is_shaded else Cell(formats.fixed(r), "muted"))
        rows.append(cells)
    kind = "Correlations" if design.formula.intercept else "Uncentred correlations"
    heading = kind + (f" of {len(shown)} of the {len(slopes)} columns" if len(shown) < len(slopes) else "")
    table = Table("correlations", heading, columns("<2" + " >1" * len(shown)), [["", *names[:-1]]], rows[1:])
    table.folds = "1" * len(table.columns)  # a grid scrolls sideways instead
    hint = "Pairs in the model are shaded. A VIF measures overlap with all the others, so it can be large when no r is."
    return Scene([Row(31, [table])], hint)


def _short(fit: LeastSquares) -> str:
    if len(fit.terms) > 3:
        return f"the model of {len(fit.terms)} terms"
    return f"the model with {formats.listing(fit.terms) or 'no terms'}"


def _news(fit: LeastSquares, before: LeastSquares | None, now: dict[str, Estimate], old: dict[str, Estimate]) -> Note:
    if before is None:
        return Note("news", f"{fit.formula}, on {fit.n:,} cases.", "lead")
    added = [term for term in fit.terms if term not in before.terms]
    removed = [term for term in before.terms if term not in fit.terms]
    moves = [f"{verb} {formats.listing(each, 3)}" for verb, each in (("adds", added), ("leaves out", removed)) if each]
    text = f"Compared with {_short(before)}, this model {' and '.join(moves)}."
    shared = [name for name in now if name in old and name != "Intercept"]
    if flips := [name for name in shared if flipped(now[name], old[name])]:
        changes = (
            f"{name} goes from {formats.number(old[name].value)} to {formats.number(now[name].value)}" for name in flips
        )
        return Note("news", f"{text} Sign flip: {formats.listing(changes, 3)}.", "warn")
    if estimated := [name for name in shared if old[name].std_error * now[name].std_error > 0]:
        name = max(estimated, key=lambda each: abs(math.log(now[each].std_error / old[each].std_error)))
        text += (
            f" The standard error of {name} goes from {formats.number(old[name].std_error, 3)} to "
            f"{formats.number(now[name].std_error, 3)}, and its VIF from {formats.fixed(old[name].vif)} to "
            f"{formats.fixed(now[name].vif)}."
        )
    return Note("news", text, "lead")


def _intervals(analysis: Snapshot, now: dict[str, Estimate], old: dict[str, Estimate]) -> Table:
    full = estimates(analysis.full_fit)
    most_vif = max([2 * SERIOUS_VIF, *(each.vif for each in full.values() if math.isfinite(each.vif))])
    rows: list[Cells] = []
    for name in full | now:
        was = old.get(name, Estimate())
        before = Cell(formats.number(was.value) if name in old else "", "muted")
        if (new := now.get(name)) is None:
            rows.append([Cell(name, "muted"), Cell("out", "muted"), before, *[""] * 5])
            continue
        estimate = estimate_cell(new, was)
        interval = f"{formats.number(new.low, 3)} to {formats.number(new.high, 3)}" if new.low == new.low else ""
        gauge = Cell(tone=estimate.tone, gauge=interval_gauge(new, was, [full.get(name, new)]))
        vif = [vif_cell(new.vif), vif_gauge(new.vif, most_vif)]
        rows.append([name, estimate, before, interval, gauge, formats.p_value(new.p_value), *vif])
    interval_head = Cell("95% interval (mark: 0)", span=2)
    head: list[Cells] = [["Coefficient", "Estimate", "other model", interval_head, "p", vif_heading(analysis.fit), ""]]
    return Table("intervals", "", columns("<2.4 >1.4 >1.1 >2.5 <2.6 >1.05 >1.4 <1.7"), head, rows, folds="12--2222")


def _criteria(analysis: Snapshot, before: LeastSquares | None) -> Table:
    now = criteria_of(analysis.fit, analysis.full_fit)
    old = criteria_of(before, analysis.full_fit) if before else {}
    rows: list[Cells] = []
    for name, criterion in CRITERIA.items():
        gain = criterion.as_loss(old.get(name, np.nan)) - criterion.as_loss(now[name])
        verdict = Cell("better", "accent") if gain > 0 else Cell("worse" if gain < 0 else "", "muted")
        other = Cell(criterion.show(old[name]) if old else "", "muted")
        rows.append([criterion.label, criterion.show(now[name]), other, verdict])
    return Table("criteria", "", columns("<1.4 >1 >1 >0.9"), [["Criterion", "This model", "other", ""]], rows)


def _partial_correlations(analysis: Snapshot) -> Table:
    fit = analysis.fit
    alone, given = partial_correlations(fit.candidates, ()), partial_correlations(fit.candidates, fit.term_positions)
    rows: list[Cells] = []
    for position, name in enumerate(fit.candidates.formula.names):
        tone, r = "" if position in fit.term_positions else "muted", float(given[position])
        gauge = Gauge([(0.5 + min(r, 0) / 2, 0.5 + max(r, 0) / 2, "bar")], [0.5]) if r == r else None
        cells = [Cell(text, tone) for text in (name, formats.fixed(alone[position]), formats.fixed(r))]
        rows.append([*cells, Cell(tone=tone, gauge=gauge)])
    head: list[Cells] = [
        [f"Correlation with {fit.formula.response.name}", "alone", Cell("given the model's other terms", span=2)]
    ]
    return Table("partial-r", "", columns("<2.6 >0.8 >0.9 <1.9"), head, rows, width=1.45, folds="1222")
