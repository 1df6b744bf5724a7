"""Which columns of X stand for each term: indicators for factors, and products for interactions."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, product

from labkit.engine.arrays import Floats
from labkit.errors import FormulaError
from labkit.formula.columns import Factor, Values
from labkit.formula.expression import Variable
from labkit.formula.terms import MOST_COLUMNS, Term

Width = tuple[str, ...] | int  # a factor's levels, or the degree of poly()


@dataclass(frozen=True)
class Column:
    """A product of parts. A part's number picks a factor's level or one column of poly()."""

    name: str
    parts: tuple[tuple[Variable, int | None], ...]
    term: Term | None = field(compare=False)

    def __hash__(self) -> int:
        return hash(self.name)

    def fill(self, out: Floats, values: Mapping[Variable, Values]) -> None:
        if not self.parts:
            out[:] = 1
        for position, (variable, which) in enumerate(self.parts):
            value = values[variable]
            part = value.codes == which if isinstance(value, Factor) else value if which is None else value[:, which]
            out[:] = out * part if position else part


INTERCEPT = Column("Intercept", (), None)


def code(terms: Iterable[Term], intercept: bool, values: Mapping[Variable, Values]) -> tuple[Column, ...]:
    """The columns of a model. A factor loses its reference level only where an earlier term stands in for it."""
    wide = tuple((variable, width) for variable, value in values.items() if (width := _width(value)))
    return _code(tuple(terms), intercept, wide)


def _width(value: Values) -> Width | None:
    if isinstance(value, Factor):
        return value.levels
    return value.shape[1] if value.ndim == 2 else None


@lru_cache(maxsize=256)
def _code(terms: tuple[Term, ...], intercept: bool, wide: tuple[tuple[Variable, Width], ...]) -> tuple[Column, ...]:
    widths = dict(wide)
    columns = [INTERCEPT] if intercept else []
    spanned: set[frozenset[Variable]] = {frozenset()} if intercept else set()
    for term in terms:
        for with_reference in _new_blocks(term, spanned, widths):
            choices = [_choices(variable, widths.get(variable), whole) for variable, whole in with_reference.items()]
            _refuse_if_wide(len(columns) + math.prod(map(len, choices)), term)
            for choice in product(*choices):
                columns.append(Column(":".join(name for name, _ in choice), tuple(part for _, part in choice), term))
    return tuple(columns)


def _new_blocks(
    term: Term, spanned: set[frozenset[Variable]], widths: Mapping[Variable, Width]
) -> list[dict[Variable, bool]]:
    """What a term adds to the model. Each block says, for its variables, whether all levels get a column.

    x:A:B spans the pieces x, x:A, x:B and x:A:B, each without reference levels. Pieces that the model has already
    are left out, and two that differ by one factor join into a block with all of that factor's levels.
    """
    factors = [variable for variable in term.variables if isinstance(widths.get(variable), tuple)]
    _refuse_if_wide(2 ** len(factors), term)
    blocks = []
    for size in range(len(factors), -1, -1):
        for left_out in combinations(factors, size):
            piece = [variable for variable in term.variables if variable not in left_out]
            if frozenset(piece) not in spanned:
                spanned.add(frozenset(piece))
                blocks.append(dict.fromkeys(piece, False))
    for factor in factors:
        for block in [block for block in blocks if factor in block]:
            if (smaller := {variable: whole for variable, whole in block.items() if variable != factor}) in blocks:
                blocks.remove(smaller)
                block[factor] = True
    return blocks


def _choices(variable: Variable, width: Width | None, whole: bool) -> list[tuple[str, tuple[Variable, int | None]]]:
    if isinstance(width, tuple):
        levels = list(enumerate(width))[0 if whole else 1 :]
        return [(f"{variable.name}[{level}]", (variable, which)) for which, level in levels]
    if width:
        return [(f"{variable.name}[{which + 1}]", (variable, which)) for which in range(width)]
    return [(variable.name, (variable, None))]


def coefficient_spellings(columns: Sequence[Column], values: Mapping[Variable, Values]) -> dict[str, int | None]:
    """Each coefficient's position, by labkit's, statsmodels' and R's name for it. A reference level has None."""
    positions = {column.parts: position for position, column in enumerate(columns)}
    spellings: dict[str, int | None] = {"(Intercept)": 0} if INTERCEPT in columns else {}
    for term in dict.fromkeys(column.term for column in columns if column.term):
        levels = [value.levels if isinstance(value := values[each], Factor) else None for each in term.variables]
        choices = (_choices(each, own, whole=True) for each, own in zip(term.variables, levels, strict=True))
        for choice in product(*choices) if any(levels) else ():
            name, position = ":".join(name for name, _ in choice), positions.get(tuple(part for _, part in choice))
            spellings |= dict.fromkeys((name, name.replace("[", "[T."), re.sub(r"[][]", "", name)), position)
    return spellings | {column.name: position for position, column in enumerate(columns)}


def _refuse_if_wide(columns: int, term: Term) -> None:
    if columns > MOST_COLUMNS + 1:
        raise FormulaError(f"{term.name} takes the model past {MOST_COLUMNS:,} columns. Use fewer terms or levels.")
