"""Stata's .dta files."""

import io
import re
import warnings
from typing import Any

import pandas as pd

from labkit.data.grid import Cell, Grid, filled_rows, refuse_too_many_cells
from labkit.errors import DataError


def is_stata(content: bytes) -> bool:
    """Before Stata 13, a file starts with its version, its byte order, and a 1."""
    return bool(re.match(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", content))


def read_stata(content: bytes) -> Grid:
    try:
        with warnings.catch_warnings(action="ignore"):  # about old encodings
            stored = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
            labelled = pd.read_stata(io.BytesIO(content))
    except Exception as error:  # a damaged file fails in many ways
        raise DataError(f"This is not a readable Stata file ({str(error).strip()[:80]}). Export it as CSV.") from None
    refuse_too_many_cells(stored.size)
    # A measurement with a label on only a few values, such as 99 for "or more", is still a measurement.
    levels = {
        str(name): list(column.cat.categories)
        for name, column in labelled.items()
        if column.dtype == "category" and all(isinstance(level, str) for level in column.cat.categories)
    }
    columns = [_cells((labelled if name in levels else stored)[name]) for name in stored.columns]
    rows: list[list[Cell]] = [list(stored.columns), *map(list, zip(*columns, strict=True))]
    return Grid(filled_rows(enumerate(rows, 1)), levels=levels)


def _cells(column: "pd.Series[Any]") -> list[Cell]:
    convert = float if column.dtype.kind in "iuf" else lambda value: str(value).strip()
    return ["" if gap else convert(value) for value, gap in zip(column.tolist(), column.isna().tolist(), strict=True)]
