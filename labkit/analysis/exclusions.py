"""Which cases stay out when the formula changes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from labkit.analysis.state import Exclusion, Range, State
from labkit.formula.columns import read_named
from labkit.formula.design import Design


def carried_over(
    earlier: Sequence[tuple[Design, State]], design: Design, table: pd.DataFrame
) -> tuple[tuple[Exclusion, ...], tuple[Range, ...]]:
    """For each case and each column, the latest analysis that had it has the last word.

    Formulas differ in which cases are complete. So a case that the latest analysis lacked is judged by the ranges.
    """
    reasons: dict[int, str] = {}
    ranges: dict[str, Range] = {}
    by_range: set[str] = set()
    for other, state in earlier:
        rows = design.cases.get_indexer(other.cases)
        known = set(rows.tolist())
        reasons = {row: reason for row, reason in reasons.items() if row not in known}
        reasons |= {int(rows[each.row]): each.reason for each in state.exclusions if rows[each.row] >= 0}
        ranges = {column: each for column, each in ranges.items() if column not in other.formula.sources}
        ranges |= {each.column: each for each in state.ranges}
        by_range |= {each.reason for each in state.ranges}
    is_new = ~design.cases.isin(earlier[-1][0].cases)
    reasons = {row: reason for row, reason in reasons.items() if not (is_new[row] and reason in by_range)}
    for each in ranges.values():
        values = np.asarray(read_named(table, each.column))[table.index.isin(design.cases)]
        for row in np.flatnonzero(each.puts_out(values) & is_new).tolist():
            reasons.setdefault(row, each.reason)
    own = tuple(each for each in ranges.values() if each.column in design.formula.sources)
    column_of = {each.reason: each.column for each in own}
    return tuple(Exclusion(row, reason, column_of.get(reason, "")) for row, reason in reasons.items()), own
