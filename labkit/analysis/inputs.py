"""What an Analysis was made from, copied so that it can be saved and written as code."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labkit.engine.arrays import Floats, Ints
from labkit.formula.design import Design, Weights, read_weights
from labkit.formula.expression import find_column


@dataclass(frozen=True, eq=False)
class Inputs:
    formula: str
    names: tuple[Any, ...]  # of all the table's columns, which a `.` in the formula depends on
    table: pd.DataFrame  # every row, but only the columns that are used
    weights: str | Floats | None
    units: dict[str, str]
    read_from: dict[str, Any]  # the file and the options, if read_data made the table

    @classmethod
    def of(cls, formula: str, data: pd.DataFrame, weights: Weights, design: Design) -> "Inputs":
        names = design.formula.columns
        column = find_column(weights, names) if isinstance(weights, str) else None
        used = [place for place, name in enumerate(names) if name in (*design.formula.sources, column)]
        given = column if column is not None or weights is None else read_weights(data, weights)
        units = data.attrs.get("units")
        known = {str(name): str(unit) for name, unit in units.items()} if isinstance(units, dict) else {}
        read_from = data.attrs.get("read_from")
        origin = json.loads(json.dumps(read_from, default=str)) if isinstance(read_from, dict) else {}
        return cls(formula, tuple(data.columns.tolist()), data.take(used, axis=1), given, known, origin)

    @property
    def usable_rows(self) -> Ints:
        """Where the design's cases stand in the table."""
        weights = self.table.rename(columns=str)[self.weights] if isinstance(self.weights, str) else self.weights
        positive = True if weights is None else pd.Series(weights).gt(0).to_numpy(bool, na_value=False)
        return np.flatnonzero(self.table.notna().all(axis=1).to_numpy() & positive)
