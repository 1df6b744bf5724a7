"""Working out a formula's variables from the table's columns."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from labkit.engine.arrays import Floats
from labkit.errors import DataError, FormulaError, suggestion
from labkit.formats import count
from labkit.formula.columns import TRUTH_LEVELS, Factor, Values, is_truth, level_name
from labkit.formula.disguises import refuse_numbers_as_text
from labkit.formula.expression import Variable
from labkit.formula.functions import CASE_BY_CASE, SUMMARIES

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.FloorDiv: np.floor_divide,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
MOST_DEGREE = 20


@dataclass
class Evaluator:
    """`constants` remembers what mean, scale, poly and the like found in the first table, for every later one."""

    columns: Mapping[str, Values]
    cases: "pd.Index[Any]"
    constants: dict[str, list[float]]

    def value(self, variable: Variable) -> Values:
        self._variable = variable
        if variable.is_column:
            value = self.columns[variable.sources[0]]
        else:
            with np.errstate(all="ignore"):
                value = self._evaluate(variable.tree)
        if isinstance(value, str):
            raise self._error("a name in quotes is text. A column's name goes in `backticks`")
        if not isinstance(value, Factor):
            return self._finite(np.full(len(self.cases), value) if isinstance(value, float) else value)
        refuse_numbers_as_text(variable.sources[0], value, self.cases)
        return value

    def factor(self, variable: Variable) -> Factor:
        """A variable that is known to name groups, even where its values look like numbers."""
        self._variable = variable
        with np.errstate(all="ignore"):
            return self._as_factor(variable.tree)

    def _finite(self, values: Any) -> Floats:
        if np.count_nonzero(finite := np.isfinite(values)) < finite.size:
            rows = np.flatnonzero(~(finite.all(axis=1) if finite.ndim > 1 else finite))
            inputs = ((name, self.columns[name]) for name in self._variable.sources)
            where = " and ".join(
                f"{name} is {each[rows[0]]:g}" for name, each in inputs if not isinstance(each, Factor)
            )
            others = f" (and {count(len(rows) - 1, 'other')})" if len(rows) > 1 else ""
            remedy = "Correct it" if self._variable.is_column else "Use another transformation"
            raise DataError(
                f"{self._variable.name} has no finite value for case {self.cases[rows[0]]}{others}, where {where}. "
                f"{remedy}, or take such cases out of the table."
            )
        return np.asarray(values, float)

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=column):
                return self.columns[column]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._truth(self._number(operand) == 0)
            case ast.UnaryOp(op=operator, operand=operand):
                return _OPERATORS[type(operator)](self._number(operand))
            case ast.BinOp(left=left, op=operator, right=right):
                return _OPERATORS[type(operator)](self._number(left), self._number(right))
            case ast.BoolOp(op=operator, values=values):
                return self._truth(reduce(_OPERATORS[type(operator)], map(self._number, values)))
            case ast.Compare(left=left, ops=[ast.In()], comparators=[ast.List(elts=[_, *_] as items)]):
                return self._truth(np.any([self._compare(left, ast.Eq, item).codes for item in items], axis=0))
            case ast.Compare(left=left, ops=[operator], comparators=[right]) if type(operator) in _OPERATORS:
                return self._compare(left, type(operator), right)
            case ast.Call(func=ast.Name(id=function)) if function != "Treatment":
                return self._call(function, node)
            case ast.Call() | ast.List():
                raise self._error("a list of levels, or Treatment, belongs in C()")
        raise self._error("compare two things at a time, as in I(x > 1 & x < 3)")

    def _number(self, node: ast.expr, finite: bool = True) -> Floats:
        value = truths_as_numbers(self._evaluate(node))
        if isinstance(value, Factor) and isinstance(node, ast.Name):
            refuse_numbers_as_text(node.id, value, self.cases)
        if isinstance(value, Factor | str) or np.ndim(value) > 1:
            raise self._error("arithmetic needs numbers, not text, a factor or poly()")
        if isinstance(value, int) and abs(value) > 1e300:
            raise self._error("a number in it is too large")
        return self._finite(value) if finite else np.asarray(value, float)

    def _column(self, node: ast.expr) -> Floats:
        values = self._number(node)
        return values if values.ndim else np.full(len(self.cases), values)

    def _truth(self, values: Any) -> Factor:
        return Factor(np.broadcast_to(values, len(self.cases)).astype(np.intp), TRUTH_LEVELS)

    def _compare(self, left: ast.expr, operator: type, right: ast.expr) -> Factor:
        if not (compared := factor_and_level(left, operator, right, self.columns)):
            return self._truth(_OPERATORS[operator](self._number(left), self._number(right)))
        factor, key = self._evaluate(compared[0]), "".join(map(ast.dump, compared))
        level = self._level(compared[1].value, factor, key)
        return self._truth(_OPERATORS[operator](factor.with_levels([level]).codes, 0))

    def _level(self, value: object, factor: Factor, key: str) -> str:
        """A level named in the formula. New data need not hold it, once the first table has."""
        if key not in self.constants and level_name(value) not in factor.levels:
            raise self._error(f"there is no level {value!r}. {suggestion(value, factor.levels)}")
        self.constants[key] = []
        return level_name(value)

    def _call(self, function: str, call: ast.Call) -> Any:
        if function == "I":
            return self._evaluate(call.args[0])
        if function == "ifelse":  # the branch that a case does not take need not be finite for it
            test, *branches = call.args
            return np.where(self._column(test) != 0, *(self._number(each, finite=False) for each in branches))
        if function in CASE_BY_CASE:
            return CASE_BY_CASE[function](*map(self._column, call.args))
        key, options = ast.dump(call), {str(each.arg): each.value for each in call.keywords}
        if function == "C":
            return self._factor(key, call.args[0], **options)
        if function == "poly":
            return self._poly(key, *call.args, **options)
        x = self._column(call.args[0])
        if function in SUMMARIES:
            if key not in self.constants:
                self.constants[key] = [float(SUMMARIES[function](x))]
            return self.constants[key][0]
        if key not in self.constants:
            self.constants[key] = [x.mean(), x.std(ddof=1) if function == "scale" and len(x) > 1 else 1.0]
        mean, spread = self.constants[key]
        if not spread > 1e-14 * abs(mean) and function == "scale":
            raise self._error("a constant cannot be scaled")
        return (x - mean) / spread

    def _as_factor(self, x: ast.expr) -> Factor:
        if isinstance(values := self._evaluate(x), Factor):
            return Factor(values.codes, values.levels)
        distinct, codes = np.unique(self._column(x), return_inverse=True)
        return Factor(codes, tuple(level_name(value) for value in distinct.tolist()))

    def _factor(
        self,
        key: str,
        x: ast.expr,
        ref: ast.expr | None = None,
        treatment: ast.expr | None = None,
        levels: ast.expr | None = None,
    ) -> Factor:
        factor = self._as_factor(x)
        if levels is not None:
            if not isinstance(levels, ast.List):
                raise self._error('the levels go in a list, as in levels=["low", "high"]')
            order = list(dict.fromkeys(level_name(self._constant(each)) for each in levels.elts))
            if unlisted := [level for level in factor.without_unused_levels().levels if level not in order]:
                raise self._error(f"the list of levels lacks {unlisted[0]!r}")
            factor = factor.with_levels(order)
        if (chosen := ref or treatment) is None:
            return factor
        value = self._constant(chosen)
        # patsy takes a number that is not a level as a position among the levels.
        is_position = treatment and level_name(value) not in factor.levels and key not in self.constants
        if is_position and value in range(-len(factor.levels), len(factor.levels)):
            value = factor.levels[int(value)]
        first = self._level(value, factor, key)
        return factor.with_levels([first, *(level for level in factor.levels if level != first)])

    def _constant(self, node: ast.expr) -> Any:
        if isinstance(value := self._evaluate(node), Factor) or np.ndim(value):
            raise self._error('a level goes in quotes, as in C(Sex, ref="Male")')
        return np.asarray(value).item()

    def _poly(self, key: str, x: ast.expr, degree: ast.expr, raw: ast.expr | None = None) -> Floats:
        values, most = self._column(x), self._evaluate(degree)
        if not isinstance(most, int) or not 1 <= most <= MOST_DEGREE:
            raise self._error(f"the degree must be a whole number from 1 to {MOST_DEGREE}")
        if raw is not None and self._number(raw).all():
            return np.asarray(values[:, None] ** np.arange(1, most + 1))
        if key not in self.constants and len(np.unique(values)) <= most:
            raise self._error(f"degree {most} needs at least {most + 1} distinct values")
        return orthogonal_polynomials(values, most, self.constants.setdefault(key, []))

    def _error(self, cause: str) -> FormulaError:
        return FormulaError(f"In {self._variable.name}, {cause}{'' if cause[-1] in '.?…' else '.'}")


def factor_and_level(
    left: ast.expr, operator: type, right: ast.expr, columns: Mapping[str, Values]
) -> tuple[ast.Name, ast.Constant] | None:
    """The two sides of a comparison such as Sex == "Male", whichever way round it was written."""
    name, level = (right, left) if isinstance(left, ast.Constant) else (left, right)
    if operator in (ast.Eq, ast.NotEq) and isinstance(name, ast.Name) and isinstance(level, ast.Constant):
        return (name, level) if isinstance(columns[name.id], Factor) else None
    return None


def truths_as_numbers(value: Any) -> Any:
    """False is 0, and True is 1. Anything else stays as it is."""
    return value.with_levels(TRUTH_LEVELS).codes.astype(float) if is_truth(value) else value


def orthogonal_polynomials(x: Floats, degree: int, constants: list[float]) -> Floats:
    """R's poly(), by the three-term recurrence. An empty `constants` is filled: a norm, then (centre, norm) pairs."""
    learning = not constants
    if learning:
        constants.append(float(np.sqrt(len(x))))
    previous, current, columns = np.zeros(len(x)), np.full(len(x), 1 / constants[0]), []
    for order in range(degree):
        if learning:
            constants.append(float(x @ current**2))
        following = (x - constants[2 * order + 1]) * current - constants[2 * order] * previous
        if learning:
            constants.append(float(np.linalg.norm(following)))
        previous, current = current, following / constants[2 * order + 2]
        columns.append(current)
    return np.column_stack(columns)
