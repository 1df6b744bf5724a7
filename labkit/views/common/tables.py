"""Tables of coefficients that several views share."""

import math
from dataclasses import dataclass

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.regression.collinearity import MODERATE_VIF, SERIOUS_VIF, comparable_vif
from labkit.regression.least_squares import LeastSquares
from labkit.scene.panels import Cell, Cells, Gauge, Table, columns
from labkit.views.common.cases import MOST_NAMED, without_whom

NAN = float("nan")
MOST_LETTERS = 24  # in a name. Longer ones leave no room for R², or for SEs and shifts, which the intervals show


@dataclass
class Estimate:
    value: float = NAN
    std_error: float = NAN
    p_value: float = NAN
    low: float = NAN
    high: float = NAN
    vif: float = NAN


def estimates(fit: LeastSquares) -> dict[str, Estimate]:
    inference = fit.t_test(fit.estimates, fit.std_errors)
    vifs = dict(zip(fit.terms, comparable_vif(fit).tolist(), strict=True))
    of_column = [vifs[column.term.name] if column.term else NAN for column in fit.columns]
    fields = (inference[name].tolist() for name in ("estimate", "std_error", "p_value", "ci_low", "ci_high"))
    return dict(zip(fit.names, map(Estimate, *fields, of_column), strict=True))


def vif_heading(fit: LeastSquares) -> Cell:
    if all(len(group) <= 1 for group in fit.groups):
        return Cell("VIF")
    return Cell(
        "VIF*", name="For a term of several columns, such as a factor, this is GVIF^(1/df). It reads like a VIF."
    )


def vif_cell(vif: float, tone: str = "") -> Cell:
    return Cell("" if math.isnan(vif) else formats.fixed(vif), tone or ("warn" if vif > SERIOUS_VIF else ""))


def vif_gauge(vif: float, most: float, before: float = NAN, large: bool = False) -> Cell:
    """A bar on a log scale from 1 to `most`, marked at 5 and 10."""

    def place(value: float) -> float:
        return min(max(math.log(value) / math.log(most), 0.01), 1)

    bar, ghost = (0 if math.isnan(each) else place(each) for each in (vif, before))
    marks = [place(MODERATE_VIF), place(SERIOUS_VIF)] if bar or ghost else []
    gauge = Gauge([(0, bar, "bar"), (0, ghost, "ghost")], marks, large=large)
    return Cell(tone="warn" if vif > SERIOUS_VIF else "", gauge=gauge)


def interval_gauge(now: Estimate, before: Estimate, others: list[Estimate], large: bool = False) -> Gauge:
    """Each coefficient has its own units, and so its own scale, which covers `others` too. Zero is in the middle."""
    ends = [abs(end) for each in (now, before, *others) for end in (each.low, each.high, each.value)]
    reach = 2 * max(filter(math.isfinite, ends), default=0) or 1

    def place(value: float) -> float:
        return 0.5 + value / reach if math.isfinite(value) else 0.5

    spans = [(place(each.low), place(each.high), style) for each, style in ((now, "interval"), (before, "ghost"))]
    return Gauge(spans, [0.5], place(now.value) if math.isfinite(now.value) else None, large)


def flipped(now: Estimate, before: Estimate) -> bool:
    """Whether a slope changed its sign. The intercept, which has no VIF, is not worth calling out."""
    return now.value * before.value < 0 and not math.isnan(now.vif)


def estimate_cell(now: Estimate, before: Estimate) -> Cell:
    text = formats.number(now.value)
    return Cell(f"flips {text}", "warn") if flipped(now, before) else Cell(text)


def with_and_without(analysis: Snapshot, with_intervals: bool = True) -> Table:
    everyone, fit, dropping = analysis.all_data_fit, analysis.fit, bool(analysis.state.exclusions)
    before = estimates(everyone)
    after = estimates(fit) if dropping else {}
    with_se = max(map(len, before)) <= MOST_LETTERS
    heads: Cells = ["Estimate", *(["SE"] if with_se else []), "p", vif_heading(fit)]
    shift_head = ["Moves by"] if with_se else []
    rows: list[Cells] = []
    for name, old in before.items():
        new = after.get(name)
        without: Cells = [""] * (len(heads) + len(shift_head))
        if new:
            without = [*_numbers(new, old, with_se), *([_change(new, old)] if with_se else [])]
        interval = interval_gauge(new, old, []) if new else interval_gauge(old, Estimate(), [])
        rows.append([name, *_numbers(old, old, with_se), *without, Cell(gauge=interval)])
    left = Cell(f"All {everyone.n:,} cases: {_quality(everyone, with_se)}", "strong", span=len(heads))
    right = Cell("Drop a case to compare", span=len(heads) + len(shift_head) + 1)
    if dropping:
        who = formats.capital(without_whom(analysis))
        kept = f" ({fit.n:,} kept)" if len(analysis.state.exclusions) > MOST_NAMED else ""
        right = Cell(f"{who}{kept}: {_quality(fit, with_se)}", "accent", span=right.span)
    interval_head = Cell("95% interval", name="The upright mark is 0. A thin grey line is the interval with all cases.")
    head: list[Cells] = [["", left, right], ["Coefficient", *heads, *heads, *shift_head, interval_head]]
    if not with_intervals:
        head[1], rows, right.span = head[1][:-1], [row[:-1] for row in rows], right.span - 1
    # On a phone, room that short estimates do not need keeps them apart from "<0.001".
    are_long = max(len(formats.number(each.value)) for each in [*before.values(), *after.values()]) > 7
    estimate, p_value = (">1.5", ">1.05") if are_long else (">1.3", ">1.25")
    numbers, folds = (f"{estimate} >1 {p_value} >0.9", "2-22") if with_se else (f"{estimate} {p_value} >0.9", "222")
    layout = f"<2.6 {numbers} {numbers} {'>1.5' if with_se else ''} <2.4"
    folds = f"1{folds}{folds}{'1' if with_se else ''}3"
    return Table("with-and-without", "", columns(layout), head, rows, folds=folds)


def room_for(table: Table) -> float:
    """The height of a row that holds this table below charts. Past eight coefficients it scrolls."""
    return max(1.5 * (len(table.head) + min(len(table.rows), 8)) + 0.8, 9)


def _quality(fit: LeastSquares, with_r2: bool) -> str:
    r2 = fit.ss_model / (fit.ss_model + fit.ss_resid)
    sigma = f"σ\u00a0=\u00a0{formats.number(fit.sigma, 3)}"
    return f"{sigma}, R²\u00a0=\u00a0{formats.fixed(r2)}" if with_r2 else sigma


def _numbers(estimate: Estimate, compared: Estimate, with_se: bool) -> Cells:
    crossed = (estimate.p_value - 0.05) * (compared.p_value - 0.05) < 0
    return [
        Cell(formats.number(estimate.value), "warn" if flipped(estimate, compared) else ""),
        *([formats.number(estimate.std_error, 3)] if with_se else []),
        Cell(formats.p_value(estimate.p_value), "warn" if crossed else ""),
        vif_cell(estimate.vif),
    ]


def _change(new: Estimate, old: Estimate) -> Cell:
    if not old.std_error > 0 or math.isnan(new.value):
        return Cell()
    shift = (new.value - old.value) / old.std_error
    text = f"{'+' if shift >= 0.05 else ''}{formats.fixed(shift, 1)} SE"
    return Cell(f"flips, {text}", "warn") if flipped(new, old) else Cell(text, "warn" if abs(shift) >= 1 else "")
