"""How Python and R spell the few things that generated code needs. Users' text appears only inside string literals."""

import ast
import keyword
import re
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

_ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "&", ast.Or: "|"}
_COMPARISONS: dict[type, str] = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


class Python:
    operators: ClassVar[dict[type, str]] = {**_ARITHMETIC, **_COMPARISONS, ast.Pow: "**"}
    gets, functions = "=", "np."

    def literal(self, value: object) -> str:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        text = repr(value)
        return f'"{text[1:-1]}"' if isinstance(value, str) and not {'"', "'"} & set(value) else text

    def several(self, values: Iterable[object]) -> str:
        return f"[{', '.join(map(self.literal, values))}]"

    def column(self, name: object) -> str:
        return f"used[{self.literal(name)}]"

    def as_number(self, code: str) -> str:
        return f"{code}.astype(float)"

    def as_text(self, code: str) -> str:
        return f"{code}.astype(str)"

    def as_truth(self, code: str) -> str:
        return f'({code}.astype(str) == "True")'

    def factor(self, code: str, levels: Iterable[object]) -> str:
        return f"pd.Categorical({code}, {self.several(levels)})"

    def keep(self, condition: str) -> str:
        return f"used = used[{condition}]"

    def drop_missing(self, names: Iterable[object]) -> str:
        return f"used = used.dropna(subset={self.several(names)})"

    def drop_rows(self, rows: list[int]) -> str:
        return f"used = used[~np.isin(np.arange(len(used)), {self.several(rows)})]"


class R(Python):
    operators: ClassVar[dict[type, str]] = {**_ARITHMETIC, **_COMPARISONS, ast.Pow: "^"}
    gets, functions = "<-", ""

    def literal(self, value: object) -> str:
        if isinstance(value, bool | np.bool_):
            return "TRUE" if value else "FALSE"
        if not isinstance(value, str):
            return super().literal(value).replace("nan", "NA").replace("inf", "Inf")
        letters = (
            f"\\{each}" if each in '"\\' else each if each.isprintable() else f"\\U{{{ord(each):x}}}" for each in value
        )
        return f'"{"".join(letters)}"'

    def several(self, values: Iterable[object]) -> str:
        return f"c({super().several(values)[1:-1]})"

    def column(self, name: object) -> str:
        name = str(name)
        return f"used${name}" if is_plain(name) else f"used[[{self.literal(name)}]]"

    def as_number(self, code: str) -> str:
        return f"as.numeric({code})"

    def as_text(self, code: str) -> str:
        return code

    def as_truth(self, code: str) -> str:
        return f"as.logical({code})"

    def factor(self, code: str, levels: Iterable[object]) -> str:
        return f"factor({code}, levels = {self.several(levels)})"

    def keep(self, condition: str) -> str:
        return f"used <- used[{condition}, , drop = FALSE]"

    def drop_missing(self, names: Iterable[object]) -> str:
        return self.keep(f"complete.cases(used[{self.several(map(str, names))}])")

    def drop_rows(self, rows: list[int]) -> str:
        return self.keep(f"-{self.several(row + 1 for row in rows)}")


_R_WORDS = r"if|else|repeat|while|function|for|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w+_"
_RESERVED = re.compile("|".join([_R_WORDS, *keyword.kwlist, "C|I|Q|np|Intercept"]))


def is_plain(name: str) -> bool:
    """Whether a name can stand bare in a formula, in both languages."""
    return name.isascii() and name.isidentifier() and name[0] != "_" and not _RESERVED.fullmatch(name)
