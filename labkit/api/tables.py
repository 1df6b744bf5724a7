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


def as_html(heading: str, shown: pd.DataFrame, notes: Sequence[str], words: Sequence[object] = ()) -> str:
    """The columns of `words` are set to the left, and a problem among them stands out."""

    def cell(name: object, text: object) -> str:
        style = "text-align: left" + ("; font-weight: bold; color: #d55e00" if text == "problem" else "")
        return f'<td style="{style}">{escape(str(text))}</td>' if name in words else f"<td>{escape(str(text))}</td>"

    corner = shown.index.name or shown.columns.name or ""
    head = "".join(
        f'<th style="text-align: {"left" if name in words else "right"}">{escape(str(name))}</th>'
        for name in shown.columns
    )
    rows = "".join(
        f"<tr><th>{escape(str(label))}</th>{''.join(map(cell, shown.columns, texts))}</tr>"
        for label, *texts in shown.itertuples(name=None)
    )
    first = f"<th>{escape(str(corner))}</th>" if corner else "<td></td>"
    table = f"<table><thead><tr>{first}{head}</tr></thead><tbody>{rows}</tbody></table>" if rows else ""
    above = f"<p><code>{escape(heading)}</code></p>" if heading else ""
    # The classes keep MathJax from reading a name with $ in it as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{above}{table}<p>{"<br>".join(map(escape, notes))}</p></div>'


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
        if len(self) > MOST_SHOWN:
            return f"{super()._repr_html_()}{as_html('', pd.DataFrame(), self._notes)}"  # type: ignore[misc]
        return as_html("", self._texts(), self._notes, list(self.select_dtypes(exclude="number").columns))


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
