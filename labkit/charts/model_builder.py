"""The pages of the model builder."""

import math

import numpy as np

from labkit import formats
from labkit.analysis.session import Session
from labkit.charts.scene import Cell, Cells, Gauge, Note, Row, Scene, Table, columns
from labkit.charts.tables import Estimate, estimates, flipped, vif_cell, vif_gauge, vif_heading
from labkit.regression.collinearity import SERIOUS_VIF, correlations
from labkit.regression.criteria import CRITERIA, criteria_of
from labkit.regression.least_squares import LeastSquares
from labkit.regression.partial import partial_correlations

MOST_CORRELATED = 14


def coefficients_scene(analysis: Session) -> Scene:
    fit, before = analysis.fit, _previous_fit(analysis)
    now, old = estimates(fit), estimates(before) if before else {}
    bottom = [_criteria(analysis, before), _partial_correlations(analysis)]
    rows = [Row(3, [_news(fit, before, now, old)]), Row(15.4, [_intervals(analysis, now, old)]), Row(12.6, bottom)]
    hint = "Switch terms on and off. The thin grey interval is from before the change. VIF bars are marked at 5 and 10."
    return Scene(rows, hint)


def correlations_scene(analysis: Session) -> Scene:
    design, in_model = analysis.fit.candidates, set(analysis.fit.names)
    slopes = [position for position, column in enumerate(design.columns) if column.parts]
    shown = sorted(sorted(slopes, key=lambda each: design.columns[each].name not in in_model)[:MOST_CORRELATED])
    names = [*(design.columns[each].name for each in shown), design.formula.response.name]
    matrix = correlations(design.factored.triangle[:, [*shown, -1]])
    active = [name in in_model for name in names[:-1]] + [True]
    rows: list[Cells] = [
        [
            Cell(name, "" if active[row] else "muted"),
            *(
                Cell(formats.fixed(r), shade=r if r == r else 0)
                if active[row] and active[column]
                else Cell(formats.fixed(r), "muted")
                for column, r in enumerate(matrix[row, :row].tolist())
            ),
        ]
        for row, name in enumerate(names)
    ]
    kind = "Correlations" if design.formula.intercept else "Uncentred correlations"
    heading = kind + (f" of {len(shown)} of the {len(slopes)} columns" if len(shown) < len(slopes) else "")
    table = Table("correlations", heading, columns("<2" + " >1" * len(shown)), [["", *names[:-1]]], rows[1:])
    hint = "Pairs in the model are shaded. A VIF measures overlap with all the others, so it can be large when no r is."
    return Scene([Row(31, [table])], hint)


PAGES = {"Coefficients": coefficients_scene, "Correlations": correlations_scene}


def _previous_fit(analysis: Session) -> LeastSquares | None:
    """The model before the last change of terms, on today's cases, so that only the terms differ."""
    state = analysis.state
    terms = next((each.terms for each in reversed(analysis.past) if each.terms != state.terms), None)
    return None if terms is None else analysis.results.fit(state.dropped_rows, terms)


def _news(fit: LeastSquares, before: LeastSquares | None, now: dict[str, Estimate], old: dict[str, Estimate]) -> Note:
    if before is None:
        return Note("news", f"{fit.formula}, on {fit.n:,} cases.", "lead")
    moves = [
        f"{verb} {formats.listing(names, 3)}"
        for verb, names in (
            ("added", [term for term in fit.terms if term not in before.terms]),
            ("removed", [term for term in before.terms if term not in fit.terms]),
        )
        if names
    ]
    text = f"You {' and '.join(moves)}."
    shared = [name for name in now if name in old and name != "Intercept"]
    if flips := [name for name in shared if flipped(now[name], old[name])]:
        changes = (
            f"{name} went from {formats.number(old[name].value)} to {formats.number(now[name].value)}" for name in flips
        )
        return Note("news", f"{text} Sign flip: {formats.listing(changes, 3)}.", "warn")
    if ratios := {
        name: now[name].std_error / old[name].std_error
        for name in shared
        if old[name].std_error * now[name].std_error > 0
    }:
        name = max(ratios, key=lambda each: abs(math.log(ratios[each])))
        text += (
            f" The standard error of {name} went from {formats.number(old[name].std_error, 3)} to "
            f"{formats.number(now[name].std_error, 3)}, and its VIF from {formats.fixed(old[name].vif)} to "
            f"{formats.fixed(now[name].vif)}."
        )
    return Note("news", text, "lead")


def _intervals(analysis: Session, now: dict[str, Estimate], old: dict[str, Estimate]) -> Table:
    full = estimates(analysis.full_fit)
    most_vif = max([2 * SERIOUS_VIF, *(each.vif for each in full.values() if math.isfinite(each.vif))])
    rows: list[Cells] = []
    for name in full | now:
        was = old.get(name, Estimate())
        before = Cell(formats.number(was.value) if name in old else "", "muted")
        if (new := now.get(name)) is None:
            rows.append([Cell(name, "muted"), Cell("out", "muted"), before, *[""] * 5])
            continue
        tone = "warn" if flipped(new, was) else ""
        interval = f"{formats.number(new.low, 3)} to {formats.number(new.high, 3)}" if new.low == new.low else ""
        gauge = Cell(tone=tone, gauge=_interval_gauge(new, was, full.get(name, new)))
        estimate = Cell(f"{'flips ' if tone else ''}{formats.number(new.value)}", tone)
        rows.append(
            [
                name,
                estimate,
                before,
                interval,
                gauge,
                formats.p_value(new.p_value),
                vif_cell(new.vif),
                vif_gauge(new.vif, most_vif),
            ]
        )
    head = [
        ["Coefficient", "Estimate", "before", "95% interval", "(the mark is 0)", "p", vif_heading(analysis.fit), ""]
    ]
    return Table("intervals", "", columns("<2.4 >1.4 >1.1 >2.5 <2.6 >1.05 >1 <2.1"), head, rows)


def _interval_gauge(new: Estimate, old: Estimate, full: Estimate) -> Gauge:
    """Each coefficient has its own units, and so its own scale. Zero is in the middle."""
    ends = [abs(end) for each in (new, old, full) for end in (each.low, each.high, each.value) if math.isfinite(end)]
    reach = 2 * max(ends, default=0) or 1
    spans = [
        (0.5 + each.low / reach, 0.5 + each.high / reach, style)
        for each, style in ((new, "interval"), (old, "ghost"))
        if math.isfinite(each.low)
    ]
    return Gauge(spans, [0.5], 0.5 + new.value / reach if math.isfinite(new.value) else None)


def _criteria(analysis: Session, before: LeastSquares | None) -> Table:
    now = criteria_of(analysis.fit, analysis.full_fit)
    old = criteria_of(before, analysis.full_fit) if before else {}
    rows: list[Cells] = []
    for name, criterion in CRITERIA.items():
        gain = (now[name] - old.get(name, np.nan)) * (1 if criterion.larger_is_better else -1)
        verdict = Cell("better", "accent") if gain > 0 else Cell("worse" if gain < 0 else "", "muted")
        rows.append(
            [
                criterion.label,
                criterion.show(now[name]),
                Cell(criterion.show(old[name]) if old else "", "muted"),
                verdict,
            ]
        )
    return Table("criteria", "", columns("<1.4 >1 >1 >0.9"), [["Criterion", "Now", "before", ""]], rows)


def _partial_correlations(analysis: Session) -> Table:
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
    return Table("partial-r", "", columns("<2.6 >0.8 >0.9 <1.9"), head, rows, width=1.45)
