"""A formula applied to a table: the cases, the columns of X, and the one QR factorisation that all models share."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.data.frames import as_pandas
from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.qr import Columns
from labkit.engine.space import Space
from labkit.errors import DataError, FormulaError, suggestion
from labkit.formats import listing
from labkit.formula.coding import Column, code
from labkit.formula.columns import Factor, Values, column_names, is_missing, read_column, read_columns, read_named
from labkit.formula.disguises import refuse_labels_swept_in
from labkit.formula.evaluation import Evaluator, truths_as_numbers
from labkit.formula.expression import Variable, find_column
from labkit.formula.terms import Formula, parse

Weights: TypeAlias = "str | ArrayLike | None"
Cases: TypeAlias = Hashable | Iterable[Hashable]

MOST_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Design:
    formula: Formula
    cases: "pd.Index[Any]"
    sources: Mapping[str, Values]  # the table's own columns
    values: Mapping[Variable, Values]  # the response and the predictors, worked out
    weights: Floats | None
    columns: tuple[Column, ...]
    constants: dict[str, list[float]]
    left_out: Mapping[str, "pd.Index[Any]"] = field(default_factory=dict)  # cause -> labels

    def __post_init__(self) -> None:
        for variable, value in self.values.items():
            if isinstance(value, Factor) and not (counts := value.counts()).all():
                raise DataError(
                    f"That would leave no case with {variable.name} = {value.levels[counts.argmin()]}, "
                    "and a group cannot be estimated from no cases. Keep at least one."
                )
        if not self.n:
            raise DataError("That would leave no cases to fit.")
        if not np.count_nonzero(self.y != self.y[0]) and (self.formula.intercept or not self.y[0]):
            raise DataError(
                f"{self.formula.response.name} is {self.y[0]:g} in every case: there is nothing to explain."
            )

    @property
    def n(self) -> int:
        return len(self.cases)

    @property
    def y(self) -> Floats:
        return np.asarray(self.values[self.formula.response])

    @property
    def has_factors(self) -> bool:
        return any(isinstance(value, Factor) for value in self.values.values())

    def matrix(self, columns: tuple[Column, ...], values: Mapping[Variable, Values], n: int) -> Floats:
        """These columns of X, worked out from the `values` of n cases."""
        matrix = np.empty((n, len(columns)), order="F")
        with np.errstate(over="ignore", invalid="ignore"):
            for position, column in enumerate(columns):
                column.fill(matrix[:, position], values)
        return matrix

    @cached_property
    def factored(self) -> Columns:
        return self.factor(self.columns)

    def with_response(self, columns: tuple[Column, ...]) -> Floats:
        """[X y], as a fresh array."""
        return self.matrix((*columns, Column("y", ((self.formula.response, None),), None)), self.values, self.n)

    def factor(self, columns: tuple[Column, ...]) -> Columns:
        names = [*(column.name for column in columns), self.formula.response.name]
        return Columns.of(self.with_response(columns), self.weights, self.formula.intercept, names)

    def code(self, terms: Iterable[int]) -> tuple[Column, ...]:
        """The columns that `ols` would give a formula of these terms alone."""
        return code((self.formula.terms[term] for term in terms), self.formula.intercept, self.values)

    @cached_property
    def space(self) -> Space:
        """For a search. Each term has the columns that it needs when the model holds only the terms it contains."""
        formula, columns = self.formula, self.columns
        if self.has_factors:
            columns = self.code([])
            for position, term in enumerate(formula.terms):
                alone = self.code([*np.flatnonzero(formula.contains[position]), position])
                columns += tuple(column for column in alone if column.term is term)
        position_of = {term: position for position, term in enumerate(formula.terms)}
        owner = np.array([position_of[column.term] if column.term else -1 for column in columns], np.intp)
        factored = self.factored if columns == self.columns else self.factor(columns)
        return Space(factored, owner, formula.contains, tuple(column.name for column in columns))

    def of_terms(self, terms: Sequence[int]) -> tuple["Design", Formula, list[int]]:
        """A design that has the columns for some of the terms, their formula, and the places of those columns."""
        if len(terms) == len(self.formula.terms):
            return self, self.formula, list(range(len(self.columns)))
        formula, columns = self.formula.with_terms(terms), self.code(terms)
        place = {column: place for place, column in enumerate(self.columns)}
        if all(column in place for column in columns):
            return self, formula, [place[column] for column in columns]
        # In `y ~ 0 + A + B`, losing A gives B a column that the full design does not have.
        return replace(self, formula=formula, columns=columns), formula, list(range(len(columns)))

    def without(self, rows: Ints) -> "Design":
        """The same columns on fewer cases."""
        keep = np.ones(self.n, bool)
        keep[rows] = False
        dropped = self.cases[~keep]
        if "dropped" in self.left_out:
            dropped = self.left_out["dropped"].append(dropped)
        return replace(
            self,
            cases=self.cases[keep],
            sources=_Taken(self.sources, keep),
            values={variable: value[keep] for variable, value in self.values.items()},
            weights=None if self.weights is None else self.weights[keep],
            left_out={**self.left_out, "dropped": dropped} if len(dropped) else self.left_out,
        )

    def rows(self, cases: Cases) -> Ints:
        """The positions of cases, given by label. 31 and "31" are the same label."""
        one = isinstance(cases, str) or not isinstance(cases, Iterable) or self._is_label(cases)
        return np.array([self._row(label) for label in ([cases] if one else cases)], np.intp)  # type: ignore[union-attr]

    def _is_label(self, cases: object) -> bool:
        is_plain = isinstance(cases, tuple) and all(isinstance(part, Hashable) for part in cases)
        return is_plain and cases in self._rows_by_label

    @cached_property
    def _rows_by_label(self) -> dict[Hashable, int]:
        return {
            spelling: -1 if repeated else row
            for spellings in (self.cases.map(str), self.labels, self.cases)
            for row, (spelling, repeated) in enumerate(zip(spellings, self.cases.duplicated(keep=False), strict=True))
        }

    @cached_property
    def labels(self) -> list[str]:
        """Each case's label as text."""
        return list(map(str, self.cases.astype(str) if isinstance(self.cases, pd.DatetimeIndex) else self.cases))

    def _row(self, label: object) -> int:
        if isinstance(label, bool | np.bool_) or not isinstance(label, Hashable):
            raise DataError("Name cases by their labels. From a condition, get the labels with data.index[condition].")
        row = self._rows_by_label.get(label)
        if row == -1:
            raise DataError(f"Several cases have the label {label!r}. Number them afresh: data.reset_index(drop=True).")
        if row is not None:
            return row
        for cause, labels in self.left_out.items():
            if str(label) in labels.map(str):
                raise DataError(f"Case {label} is not in the fit: it was left out ({cause}).")
        hint = suggestion(label, self.labels) if isinstance(label, str) else f"The labels are {listing(self.labels)}."
        raise DataError(f"No case has the label {label!r}. {hint}")

    def at(self, table: pd.DataFrame, with_response: bool = False) -> tuple[dict[Variable, Values], Bools]:
        """The predictors worked out on new cases, and which of those cases are complete."""
        predictors, response = self.formula.predictors, [self.formula.response] if with_response else []
        sources = {name: read_named(table, name) for each in [*response, *predictors] for name in each.sources}
        complete = _complete(sources.values(), len(table))
        evaluator = Evaluator(_Taken(sources, complete), table.index[complete], self.constants)
        values = {each: _response(each, evaluator) for each in response}
        return values | {each: self._like_known(each, evaluator) for each in predictors}, complete

    def _like_known(self, variable: Variable, evaluator: Evaluator) -> Values:
        known = self.values[variable]
        new = evaluator.factor(variable) if isinstance(known, Factor) else evaluator.value(variable)
        if not isinstance(new, Factor):
            return new
        if not isinstance(known, Factor):
            raise DataError(f"{variable.name} is a number in the model, but the new data has {new.levels[0]!r}.")
        if unseen := [level for level in new.without_unused_levels().levels if level not in known.levels]:
            raise DataError(
                f"The model never saw {variable.name} = {unseen[0]!r}. {suggestion(unseen[0], known.levels)}"
            )
        return new.with_levels(known.levels)


class _Taken(Mapping[str, Values]):
    """Some rows of each column, copied only when they are asked for."""

    def __init__(self, columns: Mapping[str, Values], rows: Bools) -> None:
        self._columns, self._rows = columns, rows

    def __getitem__(self, name: str) -> Values:
        return self._columns[name][self._rows]

    def __iter__(self) -> Any:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def build_design(formula: str, data: pd.DataFrame, weights: Weights = None) -> Design:
    """Cases with a missing value in any variable are left out here, once, so that all sub-models see the same cases."""
    data = as_pandas(data)
    if not isinstance(formula, str) or not isinstance(data, pd.DataFrame):
        raise FormulaError(
            'Give the formula first and then a pandas table, as in ("y ~ x", data); '
            f"got a {type(formula).__name__} and then a {type(data).__name__}."
        )
    names = column_names(data)
    model = parse(formula, names, find_column(weights, names) if isinstance(weights, str) else None)
    sources: Mapping[str, Values] = read_columns(data, model.sources, names)
    refuse_labels_swept_in(model, sources)
    cases, left_out = data.index.view(), {}
    precision = None if weights is None else read_weights(data, weights)
    if isinstance(weights, pd.Series):
        _refuse_renumbered(weights.index, cases, _complete(sources.values(), len(cases)))
    usable = _complete([*sources.values(), *([] if precision is None else [precision])], len(cases))
    if np.count_nonzero(usable) < len(cases):
        left_out["missing values"] = cases[~usable]
    if precision is not None and (weightless := usable & (precision == 0)).any():
        left_out["weight 0"], usable = cases[weightless], usable & ~weightless
    if not np.count_nonzero(usable):
        gaps = [name for name, column in sources.items() if is_missing(column).any()]
        cause = (
            f"every row lacks a value of {listing(gaps)}" if gaps else "the table has no rows with a positive weight"
        )
        raise DataError(f"There are no cases to fit: {cause if len(cases) else 'the table has no rows'}.")
    if left_out:
        cases, sources = cases[usable], {name: column[usable] for name, column in sources.items()}
        precision = None if precision is None else precision[usable]
    evaluator = Evaluator(sources, cases, {})
    values = {model.response: _response(model.response, evaluator)}
    values |= {variable: _predictor(variable, evaluator) for variable in model.predictors}
    columns = code(model.terms, model.intercept, values)
    if len(columns) * len(cases) > MOST_CELLS:
        raise DataError(
            f"{len(cases):,} cases by {len(columns):,} columns is over the limit of {MOST_CELLS:,} numbers."
        )
    return Design(model, cases, sources, values, precision, columns, evaluator.constants, left_out)


def _complete(columns: Iterable[Values], n: int) -> Bools:
    return ~reduce(np.logical_or, map(is_missing, columns), np.zeros(n, bool))


def read_weights(data: pd.DataFrame, weights: Any) -> Floats:
    if isinstance(weights, str):
        values = read_named(data, weights)
    elif np.ndim(weights) != 1 or (len(weights) != len(data) and not isinstance(weights, pd.Series)):
        raise DataError(
            f"weights must be a column's name, one number for each of the {len(data)} rows, or a pandas Series that "
            "has the cases' labels."
        )
    else:
        if isinstance(weights, pd.Series) and not weights.index.equals(data.index):
            # Weights that come from an earlier fit have no label for the rows that it left out.
            is_within = weights.index.isin(data.index).all() or data.index.isin(weights.index).all()
            if not (weights.index.is_unique and is_within):
                by_position = " To go by position, use .to_numpy()." if len(weights) == len(data) else ""
                raise DataError(f"The weights' labels do not match the table's.{by_position}")
            weights = weights.reindex(data.index)
        values = read_column(pd.DataFrame({"weights": weights}), 0)
    if isinstance(values, Factor):
        raise DataError(f"Weights must be numbers, not {values.levels[0]!r}.")
    if (bad := (values < 0) | np.isinf(values)).any():
        row = int(bad.argmax())
        raise DataError(f"Case {data.index[row]} has weight {values[row]:g}. Weights must be finite and not negative.")
    return values


def _refuse_renumbered(weighted: "pd.Index[Any]", cases: "pd.Index[Any]", complete: Bools) -> None:
    """One weight for each complete case, but numbered afresh, would fall on the wrong cases."""
    is_fresh = len(weighted) == complete.sum() < len(cases) and weighted.equals(pd.RangeIndex(len(weighted)))
    if is_fresh and not cases[complete].isin(weighted).all():
        raise DataError("The weights are numbered from 0, and so have lost the cases' labels. Keep the fit's index.")


def _response(variable: Variable, evaluator: Evaluator) -> Values:
    value: Values = truths_as_numbers(evaluator.value(variable))
    if isinstance(value, Factor) or value.ndim > 1:
        raise FormulaError(f"The response, left of the ~, must be one number for each case; {variable.name} is not.")
    return value


def _predictor(variable: Variable, evaluator: Evaluator) -> Values:
    value = evaluator.value(variable)
    if isinstance(value, Factor) and len((value := value.without_unused_levels()).levels) < 2:
        raise DataError(f"{variable.name} is {value.levels[0]!r} in every case. Remove it from the formula.")
    return value
