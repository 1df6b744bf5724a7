"""Tables of coefficients that several views share."""

import math
from dataclasses import dataclass

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats
from labkit.regression.collinearity import MODERATE_VIF, SERIOUS_VIF, se_inflation, vif
from labkit.regression.least_squares import LeastSquares
from labkit.scene.panels import Cell, Cells, Gauge, Table, columns
from labkit.views.common.cases import MOST_NAMED, without_whom

NAN = float("nan")


@dataclass
class Estimate:
    value: float = NAN
    std_error: float = NAN
    p_value: float = NAN
    low: float = NAN
    high: float = NAN
    vif: float = NAN  # for a term of several columns, se_inflation squared, to which the usual thresholds apply


def term_vifs(fit: LeastSquares) -> Floats:
    return se_inflation(fit, vif(fit)) ** 2


def estimates(fit: LeastSquares) -> dict[str, Estimate]:
    inference = fit.t_test(fit.estimates, fit.std_errors)
    vifs = dict(zip(fit.terms, term_vifs(fit).tolist(), strict=True))
    of_column = [vifs[column.term.name] if column.term else NAN for column in fit.columns]
    fields = (inference[name].tolist() for name in ("estimate", "std_error", "p_value", "ci_low", "ci_high"))
    return dict(zip(fit.names, map(Estimate, *fields, of_column), strict=True))


def vif_heading(fit: LeastSquares) -> str:
    return "VIF" if all(len(group) <= 1 for group in fit.groups) else "GVIF^(1/df)"


def vif_cell(vif: float, tone: str = "") -> Cell:
    return Cell("" if math.isnan(vif) else formats.fixed(vif), tone or ("warn" if vif > SERIOUS_VIF else ""))


def vif_gauge(vif: float, most: float, before: float = NAN, large: bool = False) -> Cell:
    """A bar on a log scale from 1 to `most`, marked at 5 and 10."""

    def place(value: float) -> float:
        return min(max(math.log(value) / math.log(most), 0.01), 1)

    bar, ghost = (0 if math.isnan(each) else place(each) for each in (vif, before))
    gauge = Gauge([(0, bar, "bar"), (0, ghost, "ghost")], [place(MODERATE_VIF), place(SERIOUS_VIF)], large=large)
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


def with_and_without(analysis: Snapshot) -> Table:
    everyone, fit, dropping = analysis.all_data_fit, analysis.fit, bool(analysis.state.exclusions)
    before = estimates(everyone)
    after = estimates(fit) if dropping else {}
    rows: list[Cells] = []
    for name, old in before.items():
        new = after.get(name)
        rows.append([name, *_numbers(old, old), *([*_numbers(new, old), _change(new, old)] if new else [""] * 5)])
    left = Cell(f"All {everyone.n:,} cases: {_quality(everyone)}", "strong", span=4)
    right = Cell("Drop a case to compare", span=5)
    if dropping:
        who = without_whom(analysis)
        kept = f" ({fit.n:,} kept)" if len(analysis.state.exclusions) > MOST_NAMED else ""
        right = Cell(f"W{who[1:]}{kept}: {_quality(fit)}", "accent", span=5)
    heads = ["Estimate", "SE", "p", vif_heading(fit)]
    head: list[Cells] = [["", left, right], ["Coefficient", *heads, *heads, "Moves by"]]
    return Table("with-and-without", "", columns("<2.6 >1.1 >1 >1 >0.9 >1.5 >1 >1 >0.9 >1.9"), head, rows)


def _quality(fit: LeastSquares) -> str:
    r2 = fit.ss_model / (fit.ss_model + fit.ss_resid)
    return f"σ = {formats.number(fit.sigma, 3)}, R² = {formats.fixed(r2)}"


def _numbers(estimate: Estimate, compared: Estimate) -> Cells:
    crossed = (estimate.p_value - 0.05) * (compared.p_value - 0.05) < 0
    return [
        formats.number(estimate.value),
        formats.number(estimate.std_error, 3),
        Cell(formats.p_value(estimate.p_value), "warn" if crossed else ""),
        vif_cell(estimate.vif),
    ]


def _change(new: Estimate, old: Estimate) -> Cell:
    if not old.std_error > 0 or math.isnan(new.value):
        return Cell()
    shift = (new.value - old.value) / old.std_error
    text = f"{'+' if shift >= 0.05 else ''}{formats.fixed(shift, 1)} SE"
    return Cell(f"flips, {text}", "warn") if flipped(new, old) else Cell(text, "warn" if abs(shift) >= 1 else "")
