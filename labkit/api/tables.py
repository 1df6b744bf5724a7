"""A pandas table that shows as a textbook would print it. Its numbers keep every digit."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from labkit import formats

MOST_SHOWN = 60  # rows. A longer table shows as pandas shows it


def _whole(value: float) -> str:
    return f"{value:.12g}"


_STYLES: dict[object, Callable[[float], str]] = {
    "p_value": formats.p_value,
    **dict.fromkeys(("df", "df_resid", "n", "p", "terms"), _whole),
    **dict.fromkeys(("t", "f", "vif", "se_inflation", "cp", "aic", "bic"), formats.fixed),
}


def written(name: object, value: Any) -> str:
    """A value of the column or entry of this name. Python cannot read a typeset minus that is pasted into a cell."""
    if not isinstance(value, float | np.floating):
        return str(value)
    if name not in _STYLES and 1000 <= abs(float(value)) < 1e7:  # so that sums of squares still add up
        return f"{value:.1f}"
    return "" if np.isnan(value) else _STYLES.get(name, formats.number)(float(value)).replace("−", "-")


def as_text(heading: str, shown: pd.DataFrame, notes: Sequence[str]) -> str:
    return "\n".join(filter(None, [heading, shown.to_string() if len(shown) else "", *notes]))


def as_html(heading: str, shown: pd.DataFrame, notes: Sequence[str]) -> str:
    above = f"<p><code>{escape(heading)}</code></p>" if heading else ""
    with pd.option_context("display.max_colwidth", None):
        body = shown.to_html(border=0) if len(shown) else ""
    # The classes keep MathJax from reading a name with $ in it as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{above}{body}<p>{"<br>".join(map(escape, notes))}</p></div>'


class Table(pd.DataFrame):
    """Whatever is worked out from it is a plain DataFrame, to which its notes may no longer apply."""

    _metadata = ["_notes", "_unshown"]  # noqa: RUF012  (pandas reads it)
    _notes: Sequence[str] = ()
    _unshown: Sequence[str] = ()

    def _texts(self) -> pd.DataFrame:
        shown = pd.DataFrame(self).drop(columns=list(self._unshown), errors="ignore").astype(object)
        for place, name in enumerate(shown.columns):
            shown.iloc[:, place] = [written(name, value) for value in shown.iloc[:, place]]
        return shown

    def __repr__(self) -> str:
        if len(self) > MOST_SHOWN:
            return "\n".join([super().__repr__(), *self._notes])
        return as_text("", self._texts(), self._notes)

    def _repr_html_(self) -> str | None:
        return as_html("", self._texts(), self._notes) if len(self) <= MOST_SHOWN else None


def noted(table: pd.DataFrame, *notes: str, unshown: Sequence[str] = ()) -> pd.DataFrame:
    shown = Table(table)
    shown._notes, shown._unshown = tuple(filter(None, notes)), unshown
    return shown


class Numbers(pd.Series):
    """A Series that shows as one row, or as the table that it was given."""

    _metadata = ["_name", "_notes", "_table"]  # noqa: RUF012  (pandas reads it)
    _notes: Sequence[str] = ()
    _table: Callable[["pd.Series[float]"], pd.DataFrame] | None = None

    def _shown(self) -> pd.DataFrame:
        return noted(self._table(self) if self._table else self.to_frame(self.name or "").T, *self._notes)

    def __repr__(self) -> str:
        return repr(self._shown())

    def _repr_html_(self) -> str | None:
        return Table._repr_html_(self._shown())  # type: ignore[arg-type]


def numbers(
    values: Any, *notes: str, name: str | None = None, table: Callable[["pd.Series[float]"], pd.DataFrame] | None = None
) -> "pd.Series[float]":
    shown = Numbers(values, dtype=float, name=name)
    shown._notes, shown._table = notes, table
    return shown
