"""A table's columns as numbers or as factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.errors import DataError
from labkit.formula.expression import find_column


@dataclass(frozen=True, eq=False)
class Factor:
    """A variable that names groups. The first level is the reference, and the code -1 is a missing value."""

    codes: Ints
    levels: tuple[str, ...]
    may_be_numbers: bool = False  # read from text, so a typing slip could have hidden a column of numbers

    def __getitem__(self, rows: Bools | Ints) -> "Factor":
        return Factor(self.codes[rows], self.levels, self.may_be_numbers)

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    def with_levels(self, levels: Sequence[str]) -> "Factor":
        """The same values under other codes. A value that is not among `levels` becomes missing."""
        new_code = {level: code for code, level in enumerate(levels)}
        recode = np.array([*(new_code.get(level, -1) for level in self.levels), -1])
        return Factor(recode[self.codes], tuple(levels), self.may_be_numbers)

    def without_unused_levels(self) -> "Factor":
        used = [level for level, count in zip(self.levels, self.counts().tolist(), strict=True) if count]
        return self if len(used) == len(self.levels) else self.with_levels(used)


Values: TypeAlias = Floats | Factor
TRUTH_LEVELS = ("False", "True")


def level_name(value: object) -> str:
    """3 and 3.0 are the same level."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def is_missing(values: Values) -> Bools:
    return values.codes < 0 if isinstance(values, Factor) else np.isnan(values)


def is_truth(values: object) -> bool:
    return isinstance(values, Factor) and set(values.levels) <= set(TRUTH_LEVELS)


def column_names(table: pd.DataFrame) -> tuple[str, ...]:
    return tuple(map(str, table.columns.to_numpy(object)))


def read_named(table: pd.DataFrame, spelling: str) -> Values:
    names = column_names(table)
    return read_column(table, names.index(find_column(spelling, names)))


def read_columns(table: pd.DataFrame, wanted: Sequence[str], names: Sequence[str]) -> dict[str, Values]:
    """pandas takes as long to hand over one column as a whole small table, so such a table is taken whole."""
    size = len(table) * len(names)
    if len(names) != len(set(names)) or len(names) > 2 * len(wanted) or size > 100_000:
        return {name: read_column(table, names.index(name)) for name in wanted}
    dtypes = dict(zip(names, table.dtypes.values, strict=True))
    if all(map(_is_plain_number, dtypes.values())):
        columns = dict(zip(names, np.ascontiguousarray(table.to_numpy(float, copy=True).T), strict=True))
        return {name: columns[name] for name in wanted}
    cells = dict(zip(names, table.to_numpy(object).T, strict=True)) if size <= 2_000 else {}
    is_plain = {name: isinstance(dtypes[name], np.dtype | pd.StringDtype) and name in cells for name in wanted}
    return {
        name: _values(cells[name], dtypes[name], name) if is_plain[name] else read_column(table, names.index(name))
        for name in wanted
    }


def read_column(table: pd.DataFrame, position: int) -> Values:
    """A private copy of a column, so that later changes to the table change no result."""
    name = str(label := table.columns[position])
    column: pd.Series[Any] = table[label]
    if isinstance(column, pd.DataFrame):
        raise DataError(f"The table has {column.shape[1]} columns named {name!r}. Rename or remove all but one.")
    if hasattr(getattr(column.dtype, "pyarrow_dtype", None), "index_type"):  # a dictionary is Arrow's factor
        column = column.array.__arrow_array__().to_pandas()
    if isinstance(dtype := column.dtype, pd.CategoricalDtype):
        return _factor(column.cat.codes.to_numpy(), dtype.categories, sort=False)
    return _values(column.values, dtype, name)


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _values(cells: Any, dtype: object, name: str) -> Values:
    if _is_plain_number(dtype):
        return np.array(cells, float)
    kind = infer_dtype(cells, skipna=True)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return np.array(pd.Series(cells).to_numpy(float, na_value=np.nan))
    if kind.startswith(("date", "time", "period")):
        raise DataError(
            f"{name} holds dates or times. Make a number of it first, such as "
            f"data['days'] = (data[{name!r}] - data[{name!r}].min()).dt.days"
        )
    try:
        if kind in ("string", "boolean", "mixed", "mixed-integer"):
            codes, distinct = pd.factorize(cells)
            return _factor(codes, distinct, sort=True)
    except TypeError:
        kind = "nested"
    raise DataError(f"{name} holds {kind} values. A model needs plain numbers or text.")


def _factor(codes: Any, distinct: Any, sort: bool) -> Factor:
    names = tuple(level_name(value) for value in distinct.tolist())
    levels = (
        sorted(set(names), key=lambda level: (level.casefold(), level.swapcase())) if sort else dict.fromkeys(names)
    )
    return Factor(np.asarray(codes, np.intp), names, may_be_numbers=sort).with_levels(list(levels))
