"""How Python and R spell the few things that generated code needs. Users' text appears only inside string literals."""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from labkit.formula.functions import CASE_BY_CASE

NOT_THE_TABLE = "data is not the table that labkit had: see the first comment"
NOT_THE_FIT = "This is not labkit's fit, so data differs: see the first comment"
_IN_BOTH: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "&", ast.Or: "|"}
_IN_BOTH |= {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


class Python:
    operators = _IN_BOTH | {ast.Pow: "**", ast.Mod: "%", ast.FloorDiv: "//"}
    gets, negation = "=", "~"
    # Each of these wraps a piece of code.
    as_number = as_numbered_groups = "{}.astype(float)".format
    as_text = "{}.astype(str)".format
    as_truth = '({}.astype(str) == "True")'.format
    keep = "used = used[{}]".format

    def call(self, function: str, *arguments: str) -> str:
        return f"np.{CASE_BY_CASE[function].numpy}({', '.join(arguments)})"

    def how_to_get_data(self, read_from: Mapping[str, object]) -> list[str]:
        """Comments, in which any text of the user's is escaped."""
        if not read_from:
            return ["# data is the table that labkit was given. For a loaded analysis, that is its .data."]
        arguments = [self.literal(read_from.get("file"))]
        arguments += [f"{name}={value!r}" for name, value in read_from.items() if name != "file" and is_plain(name)]
        return [
            "# data is the table that labkit was given, which began as:",
            f"# data = lk.read_data({', '.join(arguments)})",
        ]

    def take_data(self, names: list[str], numbers: list[str], texts: list[str], is_from_file: bool) -> list[str]:
        if all(map(is_plain, names)):
            return ["used = data.copy()"]
        return ["used = data.rename(columns=str)"]

    def require_table(self, rows: int, names: Sequence[str]) -> str:
        return self.require([f"len(used) == {rows}", f"set(used) >= {{{self.several(names)[1:-1]}}}"], NOT_THE_TABLE)

    def require(self, conditions: Sequence[str], otherwise: str = NOT_THE_FIT) -> str:
        return f"assert {' and '.join(conditions)}, {self.literal(otherwise)}"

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

    def factor(self, code: str, levels: Iterable[object]) -> str:
        return f"pd.Categorical({code}, {self.several(levels)})"

    def drop_missing(self, names: Iterable[object]) -> str:
        return f"used = used.dropna(subset={self.several(names)})"

    def drop_rows(self, rows: list[int]) -> str:
        return f"used = used[~np.isin(np.arange(len(used)), {self.several(rows)})]"


class R(Python):
    operators = _IN_BOTH | {ast.Pow: "^", ast.Mod: "%%", ast.FloorDiv: "%/%"}
    gets, negation = "<-", "!"
    as_number = "as.numeric({})".format
    as_numbered_groups = "as.numeric(as.character({}))".format
    as_text = "{}".format
    as_truth = "as.logical({})".format
    keep = "used <- used[{}, , drop = FALSE]".format

    def call(self, function: str, *arguments: str) -> str:
        return f"{CASE_BY_CASE[function].r}({', '.join(arguments)})"

    def how_to_get_data(self, read_from: Mapping[str, object]) -> list[str]:
        return [
            '# data is the table that labkit was given. In Python run data.to_csv("table.csv", index=False), then:',
            '# data <- read.csv("table.csv", check.names = FALSE, na.strings = "", encoding = "UTF-8")',
        ]

    def take_data(self, names: list[str], numbers: list[str], texts: list[str], is_from_file: bool) -> list[str]:
        """R may have read the user's own file, and so have kept what labkit tidies away."""
        lines = ["used <- as.data.frame(data)"]
        if odd := [name for name in names if not is_plain(name)]:
            lines.append(
                f"for (name in setdiff({self.several(odd)}, names(used))) "
                "names(used)[names(used) == make.names(name)] <- name  # read.csv changes such names"
            )
        if is_from_file:
            lines.append('used <- used[rowSums(!is.na(used) & used != "") > 0, , drop = FALSE]  # without empty rows')
        for group, tidied in ((numbers, "suppressWarnings(as.numeric(as.character(x)))"), (texts, "trimws(x)")):
            if is_from_file and group:
                lines.append(
                    f"for (name in intersect({self.several(group)}, names(used))) {{ x <- used[[name]]; "
                    f"if (is.character(x) || is.factor(x)) used[[name]] <- {tidied} }}"
                )
        return lines

    def require_table(self, rows: int, names: Sequence[str]) -> str:
        return self.require([f"nrow(used) == {rows}", f"all({self.several(names)} %in% names(used))"], NOT_THE_TABLE)

    def require(self, conditions: Sequence[str], otherwise: str = NOT_THE_FIT) -> str:
        return f"if (!isTRUE({' && '.join(conditions)})) stop({self.literal(otherwise)})"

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

    def factor(self, code: str, levels: Iterable[object]) -> str:
        return f"factor({code}, levels = {self.several(levels)})"

    def drop_missing(self, names: Iterable[object]) -> str:
        return self.keep(f"complete.cases(used[{self.several(map(str, names))}])")

    def drop_rows(self, rows: list[int]) -> str:
        return self.keep(f"-{self.several(row + 1 for row in rows)}")


_R_WORDS = r"if|else|repeat|while|function|for|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w+_"
_RESERVED = re.compile("|".join([_R_WORDS, *keyword.kwlist, "C|I|Q|np|Intercept"]))


def is_plain(name: str) -> bool:
    """Whether a name can stand bare in a formula, in both languages."""
    return name.isascii() and name.isidentifier() and name[0] != "_" and not _RESERVED.fullmatch(name)
