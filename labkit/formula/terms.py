"""From the text `y ~ a * b` to a response and a list of terms."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np
from formulaic.errors import FormulaicError
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.algos import tokenize, tokens_to_ast
from formulaic.parser.types import ASTNode, Token

from labkit.engine.arrays import Bools
from labkit.errors import FormulaError, LabkitError, ModelError, suggestion
from labkit.formula.expression import MOST_NESTING, Variable, calculated_variable, column_variable, quote, unquote

MOST_CHARACTERS = 20_000
MOST_COLUMNS = 1_000

_SIDES = re.compile(r"((?:`(?:[^`\\]|\\.)*`|[^~`])*)~(.*)", re.DOTALL)
_Product = frozenset[Variable]  # the empty product is the intercept
_Sum = dict[_Product, None]  # an ordered set


@dataclass(frozen=True, eq=False)
class Term:
    """One variable, or the interaction of several. It enters and leaves a model whole."""

    variables: tuple[Variable, ...]

    @cached_property
    def name(self) -> str:
        return ":".join(variable.name for variable in self.variables)

    @cached_property
    def code(self) -> str:
        return ":".join(variable.code for variable in self.variables)


@dataclass(frozen=True, eq=False)
class Formula:
    response: Variable
    terms: tuple[Term, ...]
    intercept: bool
    columns: tuple[str, ...] = field(repr=False)  # of the table that it was read against
    swept_in: frozenset[str] = frozenset()  # the columns that only `.` asked for

    def __str__(self) -> str:
        terms = [term.code for term in self.terms]
        return f"{self.response.code} ~ {' + '.join(terms if self.intercept else ['0', *terms]) or '1'}"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    @cached_property
    def predictors(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term.variables))

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The table's columns that the model uses, the response's first."""
        return tuple(dict.fromkeys([*self.response.sources, *self.predictor_sources]))

    @property
    def predictor_sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in self.predictors for name in each.sources))

    @cached_property
    def contains(self) -> Bools:
        """The hierarchy: `contains[i, j]` says that term i is an interaction that includes term j."""
        uses = np.array([[each in term.variables for each in self.predictors] for term in self.terms], float)
        uses = uses.reshape(len(self.terms), len(self.predictors))
        return np.asarray(((1 - uses) @ uses.T == 0) & ~np.eye(len(self.terms), dtype=bool))

    @cached_property
    def has_interactions(self) -> bool:
        return any(len(term.variables) > 1 for term in self.terms)

    def spell(self, models: Bools) -> list[str]:
        """Each row's terms as the right of a formula: "x1 + x2", or "1" where there are none."""
        spelled = np.full(len(models), "", object)
        # Eight terms at a time: there are only 256 ways to spell those, however many models there are.
        for byte, codes in enumerate(np.packbits(models, axis=1, bitorder="little").T):
            spellings = [""]
            for term in self.terms[8 * byte : 8 * byte + 8]:
                spellings += [f"{each} + {term.code}" for each in spellings]
            spelled += np.array(spellings, object)[codes]
        return [each[3:] or "1" for each in spelled]

    def with_terms(self, positions: Iterable[int]) -> "Formula":
        return replace(self, terms=tuple(self.terms[position] for position in positions))

    def position(self, name: str) -> int:
        """Which term a name means, however it is spelled: `Sex:Gastric` finds `Gastric:Sex`."""
        if isinstance(name, str) and name in self.names:
            return self.names.index(name)
        try:
            wanted = list(_Expansion(self.columns, ()).terms(_syntax_tree(str(name))))
        except LabkitError:
            wanted = []
        for position, term in enumerate(self.terms):
            if wanted == [frozenset(term.variables)]:
                return position
        raise ModelError(f"The model has no term {name!r}. {suggestion(name, self.names)}")

    def positions(self, names: str | Iterable[str]) -> tuple[int, ...]:
        several = isinstance(names, Iterable) and not isinstance(names, str)
        return tuple(sorted({self.position(name) for name in (names if several else [str(names)])}))

    def with_contained(self, positions: Iterable[int]) -> Bools:
        """Marks these terms, and those that the hierarchy brings with them."""
        chosen = np.zeros(len(self.terms), bool)
        chosen[list(positions)] = True
        return chosen | np.asarray(self.contains[chosen].any(axis=0))


@lru_cache(maxsize=256)
def parse(text: str, columns: tuple[str, ...], weights: str | None = None, allow_repeats: bool = False) -> Formula:
    """Read a formula against a table's column names. A `.` stands for all but the response and the weights."""
    _refuse_if_huge(text)
    sides = _SIDES.fullmatch(text)
    if not sides or not sides[1].strip() or not sides[2].strip():
        raise FormulaError(
            f'A formula needs a response, then ~, then the terms, as in "y ~ x1 + x2"; got {text[:80]!r}.'
        )
    response, right = _response(sides[1].strip(), columns), _syntax_tree(sides[2].strip())
    dot = tuple(name for name in columns if name not in (*response.sources, weights))
    expansion = _Expansion(columns, dot, allow_repeats)
    products = [product for product in expansion.terms(right) if product]
    if any(response in product for product in products):
        raise FormulaError(f"{response.name} is the response, so it cannot be a predictor too. Remove it after the ~.")
    if not products and not expansion.intercept:
        raise FormulaError("The formula has no terms and no intercept, so there is nothing to fit.")
    # As in R: main effects first, and within a term the variables in order of first mention.
    order = {variable: position for position, variable in enumerate(expansion.mentioned)}
    terms = (Term(tuple(sorted(product, key=order.__getitem__))) for product in sorted(products, key=len))
    swept_in = frozenset(expansion.dot) - expansion.named
    return Formula(response, tuple(terms), expansion.intercept, columns, swept_in)


def _response(text: str, columns: tuple[str, ...]) -> Variable:
    """Left of the ~, + and ^ are arithmetic, so that 1/y and y^0.5 need no I()."""
    if re.fullmatch(r"[^\W\d][\w.]*", text):
        return column_variable(text, columns)
    if quoted := re.fullmatch(r"`((?:[^`\\]|\\.)*)`", text):
        return column_variable(unquote(quoted[1]), columns)
    if text in columns:
        raise FormulaError(f"A name with spaces or symbols goes in backticks: {quote(text)}.")
    return calculated_variable(f"I({text[1:-1]})" if re.fullmatch(r"\{.*\}", text) else text, columns)


def _refuse_if_huge(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise FormulaError(f"The formula has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}.")
    if max(accumulate((letter in "([") - (letter in ")]") for letter in text), default=0) > MOST_NESTING:
        raise FormulaError(f"The formula's brackets are nested more than {MOST_NESTING} deep.")


def _syntax_tree(text: str) -> ASTNode | Token | None:
    _refuse_if_huge(text)
    try:
        return tokens_to_ast(tokenize(text), DefaultOperatorResolver())
    except (FormulaicError, IndexError) as error:
        cause = str(error).splitlines()[0] if isinstance(error, FormulaicError) else "An operator lacks a term."
        if of_table := re.search(r"\w+\$([\w.]+)", text):
            raise FormulaError(
                f"Write just {of_table[1]}, not {of_table[0]}: names are looked up in the table."
            ) from None
        raise FormulaError(
            f"Cannot read the formula {text[:200]!r}. {cause} A name with spaces or symbols goes in `backticks`."
        ) from None


def _variable(token: Token, columns: tuple[str, ...]) -> Variable:
    if token.kind is Token.Kind.NAME:
        return column_variable(unquote(token.token), columns)
    called = (
        token.token.endswith(")") and token.source_start is not None and (token.source or "")[token.source_start] != "{"
    )
    return calculated_variable(token.token if called else f"I({token.token})", columns)


class _Expansion:
    """Multiplies out the right of the ~, and refuses what other tools would pass over in silence."""

    def __init__(self, columns: tuple[str, ...], dot: tuple[str, ...], allow_repeats: bool = False) -> None:
        self.columns, self.dot, self.allow_repeats = columns, dot, allow_repeats
        self.intercept = True
        self.mentioned: dict[Variable, Variable] = {}
        self.named: set[str] = set()
        self._steps = 0

    def terms(self, node: ASTNode | Token | None, adding: bool = True) -> _Sum:
        # A long sum is a deep tree, so walk down its left side with a loop.
        pending = []
        while isinstance(node, ASTNode) and len(operands := list(node.args)) == 2:
            pending.append((node.operator.symbol, operands[1]))
            node = operands[0]
        if isinstance(node, ASTNode):
            pending.append((node.operator.symbol, next(iter(node.args), None)))
        total = self._leaf(node, adding) if isinstance(node, Token) else {}
        for symbol, operand in reversed(pending):
            total = self._combine(total, symbol, operand, adding)
            self._refuse_if(len(total) > MOST_COLUMNS)
        return total

    def _leaf(self, token: Token, adding: bool) -> _Sum:
        if token.kind is not Token.Kind.VALUE:
            variables = [_variable(token, self.columns)]
            self.named.update(variables[0].sources)
        elif token.token == ".":
            self._refuse_if(len(self.dot) > MOST_COLUMNS, work=10 * len(self.dot))
            variables = [column_variable(name, self.columns) for name in self.dot]
        elif token.token in ("0", "1"):
            self.intercept = (token.token == "1") == adding
            return {frozenset(): None}
        elif token.token[0] in "\"'":
            raise FormulaError(f"{token.token} is text. A column's name goes in backticks: {quote(token.token[1:-1])}.")
        else:
            raise FormulaError(f"{token.token} is not a term. Arithmetic goes inside I(), as in I(2 * x).")
        return {frozenset([self.mentioned.setdefault(variable, variable)]): None for variable in variables}

    def _combine(self, left: _Sum, symbol: str, operand: ASTNode | Token | None, adding: bool) -> _Sum:
        if symbol in ("^", "**"):
            return self._power(left, operand)
        right = self.terms(operand, adding != (symbol == "-"))
        if symbol == "+":
            return left | right
        if symbol == "-":
            if (named := [product for product in right if product]) and not left.keys() & named:
                name = ":".join(sorted(variable.name for variable in named[0]))
                raise FormulaError(f"{name} is not in the model, so - cannot remove it. To subtract, use I(a - b).")
            return {product: None for product in left if product not in right}
        if frozenset() in left | right:
            raise FormulaError(f"0 and 1 stand for the intercept, so {symbol} cannot use them. Arithmetic goes in I().")
        if symbol in ("*", ":", "/"):
            self._refuse_repeat(left, symbol, right)
        if symbol in (":", "in"):
            return self._cross(left, right)
        if symbol == "*":
            return left | right | self._cross(left, right)
        if symbol == "/":
            return left | self._cross({frozenset().union(*left): None}, right)
        raise FormulaError(f"{symbol!r} cannot stand there. Join terms with +, -, :, * or /, after a single ~.")

    def _refuse_repeat(self, left: _Sum, symbol: str, right: _Sum) -> None:
        """x*x and x*z*x are meant as squares. (x + z)*x, which asks for x's interactions, is not."""
        first, second = frozenset[Variable]().union(*left), frozenset[Variable]().union(*right)
        if first in left and second in right and first & second and not self.allow_repeats:
            code = min(variable.code for variable in first & second)
            raise FormulaError(f"In a formula, {code}{symbol}{code} is just {code}. For its square, write I({code}^2).")

    def _power(self, base: _Sum, power: ASTNode | Token | None) -> _Sum:
        if not isinstance(power, Token) or not (power.token.isdecimal() and 0 < float(power.token) < 1e6):
            raise FormulaError("(a + b)^2 needs a whole number after the ^. For a power of x, write I(x^0.5).")
        if len(base) == 1:
            code = ":".join(sorted(variable.code for variable in next(iter(base)))) or "x"
            raise FormulaError(f"In a formula, {code}^{power.token} is just {code}. Write I({code}^{power.token}).")
        total = base
        for _ in range(min(int(power.token), len(base)) - 1):
            total = total | self._cross(total, base)
        return total

    def _cross(self, left: _Sum, right: _Sum) -> _Sum:
        products: _Sum = {}
        for first in left:
            products.update((first | second, None) for second in right)
            self._refuse_if(len(products) > MOST_COLUMNS, work=len(right))
        return products

    def _refuse_if(self, too_many: bool, work: int = 0) -> None:
        self._steps += work
        if too_many or self._steps > 200 * MOST_COLUMNS:
            raise FormulaError(f"The formula expands to over {MOST_COLUMNS:,} terms. Name fewer, or use a lower power.")
