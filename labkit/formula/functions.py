"""The functions that a formula may call, and one standard form for R's, numpy's and patsy's ways to write each."""

import ast
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.errors import FormulaError


@dataclass(frozen=True)
class CaseByCase:
    """A function of each case's own values."""

    numpy: str
    r: str
    arguments: int = 1

    def __call__(self, *values: Any) -> Any:
        return getattr(np, self.numpy)(*values)


CASE_BY_CASE = {
    **{
        name: CaseByCase(name, name)
        for name in ("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign", "floor", "round")
    },
    **{name: CaseByCase(name, name) for name in ("sin", "cos", "tan", "tanh")},
    **{f"a{name}": CaseByCase(f"arc{name}", f"a{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")},
    "ceiling": CaseByCase("ceil", "ceiling"),
    "pmax": CaseByCase("maximum", "pmax", 2),
    "pmin": CaseByCase("minimum", "pmin", 2),
    "ifelse": CaseByCase("where", "ifelse", 3),
}
# One number for the whole column. numpy's std and var divide by n, where R's sd and var divide by n − 1.
SUMMARIES: dict[str, Callable[[Any], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "sd": lambda x: np.std(x, ddof=1) if len(x) > 1 else np.nan,
    "var": lambda x: np.var(x, ddof=1) if len(x) > 1 else np.nan,
    "np.std": np.std,
    "np.var": np.var,
}
CONSTANTS = {
    "pi": math.pi,
    "np.pi": math.pi,
    "math.pi": math.pi,
    "np.e": math.e,
    "math.e": math.e,
    "T": True,
    "F": False,
}
_SYNONYMS = {
    **{each.numpy: name for name, each in CASE_BY_CASE.items()},
    "ln": "log",
    "absolute": "abs",
    "pow": "power",
    "centre": "center",
    "as.double": "as.numeric",
    **dict.fromkeys(("factor", "as.factor", "as.character", "pd.Categorical"), "C"),
}
_POLYNOMIAL = "Splines and smooths are not available. For a curve, write poly(x, 3)."
_ADVICE = {
    **dict.fromkeys(("bs", "ns", "cr", "cc", "te", "s", "lo", "rcs"), _POLYNOMIAL),
    **dict.fromkeys(("cut", "pd.cut", "pd.qcut"), 'Make the groups first: data["band"] = pd.cut(data.x, 3).'),
    **dict.fromkeys(("lag", "diff", "rank"), 'Make it a column first, as in data["before"] = data.x.shift().'),
    **dict.fromkeys(("ordered", "as.ordered"), 'Write C(g, levels=["low", "high"]), which compares with the first.'),
    "offset": "Subtract it from the response, as in y - x ~ z.",
    "cbind": "Fit one response at a time.",
    "interaction": "Write a:b.",
    "logit": "Write log(p / (1 - p)).",
    "std": "Write sd(x), or np.std(x) to divide by n.",
}
Node = ast.expr


def call(function: str, *arguments: Node, **options: Node | None) -> ast.Call:
    keywords = [ast.keyword(name, value) for name, value in options.items() if value is not None]
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), keywords)


def _is(node: Node | None, value: object) -> bool:
    return isinstance(node, ast.Constant) and node.value == value


def _log(x: Node, base: Node | None = None) -> Node:
    if base is None:
        return call("log", x)
    if _is(base, 2) or _is(base, 10):
        return call("log2" if _is(base, 2) else "log10", x)
    return ast.BinOp(call("log", x), ast.Div(), call("log", base))


def _power(x: Node, exponent: Node) -> Node:
    return call("I", ast.BinOp(x, ast.Pow(), exponent))


def _scale(x: Node, center: Node | None = None, scale: Node | None = None) -> Node:
    if (center is not None and not _is(center, True)) or not (scale is None or _is(scale, True) or _is(scale, False)):
        raise TypeError
    return call("center" if _is(scale, False) else "scale", x)


def _factor(
    x: Node,
    contrast: Node | None = None,
    ref: Node | None = None,
    reference: Node | None = None,
    levels: Node | None = None,
) -> Node:
    """The second argument is the reference level, R's list of levels, or patsy's Treatment."""
    match contrast:
        case ast.List():
            levels, contrast = contrast, None
        case ast.Call(func=ast.Name(id="Treatment"), args=arguments):
            return call("C", x, treatment=arguments[0] if arguments else None, levels=levels)
    return call("C", x, ref=ref or reference or contrast, levels=levels)


def _relevel(x: Node, ref: Node) -> Node:
    if isinstance(x, ast.Call) and ast.unparse(x.func) == "C" and not x.keywords:
        x = x.args[0]
    return call("C", x, ref=ref)


def _poly(x: Node, degree: Node, raw: Node | None = None) -> Node:
    return call("poly", x, degree, raw=raw)


# For each function that is not simply looked up: how to bring a call to its standard form, and how to write one.
_REWRITES: dict[str, tuple[Callable[..., Node], str]] = {
    "I": (lambda x: call("I", x), "I(x^2)"),
    "log": (_log, "log(x) or log(x, 2)"),
    "square": (lambda x: _power(x, ast.Constant(2)), "I(x^2)"),
    "power": (_power, "I(x^2)"),
    "as.numeric": (lambda x: call("I", ast.BinOp(x, ast.Mult(), ast.Constant(1))), "as.numeric(x > 3)"),
    "center": (lambda x: call("center", x), "center(x)"),
    "scale": (_scale, "scale(x), center(x), or the arithmetic in I()"),
    "standardize": (lambda x: ast.BinOp(call("center", x), ast.Div(), call("np.std", x)), "standardize(x)"),
    "poly": (_poly, "poly(x, 2)"),
    "C": (_factor, 'C(x), C(x, ref="level") or C(x, levels=["first", "second"])'),
    "relevel": (_relevel, 'relevel(g, ref="level")'),
    "Treatment": (lambda reference=None: call("Treatment", *filter(None, [reference])), 'C(g, Treatment("level"))'),
    "c": (lambda *items: ast.List(list(items), ast.Load()), 'c("first", "second")'),
}
NAMES = (*CASE_BY_CASE, *SUMMARIES, *_REWRITES)


def standard_name(word: str) -> str:
    full = word.replace("numpy.", "np.", 1)
    short = full if full in NAMES else full.removeprefix("np.").removeprefix("math.")
    if (name := _SYNONYMS.get(short, short)) in NAMES:
        return name
    owner, _, method = word.rpartition(".")
    if owner and method in (*SUMMARIES, "std"):
        raise FormulaError(f"A formula cannot call {word}(). Write {method.replace('std', 'sd')}({owner}).")
    advice = _ADVICE.get(short) or _slip_for(short) or "Work it out as a column of the table first."
    raise FormulaError(
        f"A formula cannot call {word}(). {advice} If the brackets are part of a column's name, put it in `backticks`."
    )


def _slip_for(word: str) -> str:
    """Only a slip of the fingers gets a suggestion. A name that is merely alike may well mean something else."""
    if hasattr(np, word) or hasattr(math, word):
        return ""
    for name in (each for each in NAMES if len(each) > 2):
        lacking_a_letter = {name[:place] + name[place + 1 :] for place in range(1, len(name))}
        if word.lower() in lacking_a_letter or sorted(word.lower()) == sorted(name.lower()):
            return f"Did you mean {name!r}?"
    return ""


def standard_call(name: str, arguments: list[Node], options: dict[str, Node], text: str) -> Node:
    if name in _REWRITES:
        rewrite, usage = _REWRITES[name]
        try:
            inspect.signature(rewrite).bind(*arguments, **options)
            return rewrite(*arguments, **options)
        except TypeError:
            raise FormulaError(f"In {text}, write {usage}.") from None
    if name in SUMMARIES:
        options.pop("na_rm", None)  # cases with a missing value are out already
        if name in ("np.std", "np.var") and _is(options.get("ddof"), 1) and options.pop("ddof"):
            name = "sd" if name == "np.std" else "var"
    wanted = CASE_BY_CASE[name].arguments if name in CASE_BY_CASE else 1
    if len(arguments) != wanted or options:
        instead = f" For the {name}imum of two, case by case, write p{name}(a, b)." if name in ("min", "max") else ""
        raise FormulaError(f"In {text}, {name}() takes {('one argument', 'two', 'three')[wanted - 1]}.{instead}")
    return call(name, *arguments)
