"""The way back from a transformed response, such as log(Brain), to its own units."""

import ast
from collections.abc import Callable

import numpy as np

from labkit.engine.arrays import Floats
from labkit.errors import ModelError
from labkit.formula.expression import Variable

LOGS = ("log", "log2", "log10")
_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.maximum(values, 0) ** 2,
}


def _inverse(response: Variable) -> Callable[[Floats], Floats] | None:
    match response.tree:
        case ast.Call(args=[ast.Name()]):
            return _INVERSES.get(response.function)
        case ast.BinOp(  # the standard form of log(y, base)
            ast.Call(ast.Name("log"), [ast.Name()]),
            ast.Div(),
            ast.Call(ast.Name("log"), [ast.Constant(int() | float() as base)]),
        ) if base > 1:
            return lambda values: float(base) ** values
    return None


def can_undo(response: Variable) -> bool:
    return _inverse(response) is not None


def in_own_units(response: Variable, values: Floats) -> Floats:
    """These keep the values' order, so a mean on the model's scale becomes a median, and an interval stays one."""
    if response.is_column:
        return values
    if not (inverse := _inverse(response)):
        raise ModelError(
            f'labkit can undo a log or a square root, but not {response.name}. Leave out scale="original".'
        )
    with np.errstate(over="ignore"):
        return inverse(values)
