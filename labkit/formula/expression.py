"""Reading one variable of a formula, such as `log(Body)` or `I(x^2)`. Nothing here is ever run as Python."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

from labkit.errors import FormulaError, suggestion
from labkit.formula.functions import CONSTANTS, NAMES, standard_call, standard_name

_RESPELLED = {"^": "**", "&": " and ", "|": " or ", "TRUE": "True", "FALSE": "False", "True": "True", "False": "False"}
_R_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "%%": "%", "%/%": "//", "%in%": " in "}
_OTHER_CODINGS = re.compile(r"Sum|Poly|Helmert|Diff|contr\.(?!treatment)\w+")
_PIECE = re.compile(
    r"""\bQ\(\s*(?:"(?P<in_q>[^"]*)"|'(?P<in_q_too>[^']*)')\s*\)
      | (?P<literal>"[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | `(?P<quoted>(?:[^`\\]|\\.)*)`
      | (?P<word>[\w.]+)(?P<after>\s*(?:\(|=(?!=)))?
      | && | \|\| | !(?!=) | %(?:/|in)?% | [\^&|]""",
    re.VERBOSE,
)
_ALLOWED = (
    *(ast.Load, ast.List, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.cmpop, ast.And, ast.Or, ast.Not),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.Mod, ast.FloorDiv, ast.USub, ast.UAdd),
)
MOST_NESTING = 50


@dataclass(frozen=True)
class Variable:
    """Two spellings of one calculation, such as `I(x^2)` and `I(x**2)`, are equal."""

    key: str
    name: str = field(compare=False)  # as shown in tables
    code: str = field(compare=False)  # as written in a formula
    tree: ast.expr = field(compare=False)  # each `Name` outside a call's head is a column
    sources: tuple[str, ...] = field(compare=False)

    @property
    def is_column(self) -> bool:
        return isinstance(self.tree, ast.Name)

    @property
    def function(self) -> str:
        """The function that this variable applies directly to a column, as in `log(x)`; otherwise ""."""
        match self.tree:
            case ast.Call(func=ast.Name(id=name), args=[ast.Name(), *_]):
                return name
        return ""


def quote(column: str) -> str:
    """A column's name as a formula needs it."""
    if re.fullmatch(r"[^\W\d][\w.]*", column) and column not in _RESPELLED:
        return column
    return "`" + column.replace("\\", "\\\\").replace("`", "\\`") + "`"


def unquote(text: str) -> str:
    return re.sub(r"\\([`\\])", r"\1", text)


def find_column(name: str, columns: tuple[str, ...]) -> str:
    """The column that a name means. Letter case and outer spaces matter only where they tell two columns apart."""
    if name in columns:
        return name
    alike = [column for column in columns if column.strip().casefold() == name.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if "$" in name and (column := name.partition("$")[2]) in columns:
        raise FormulaError(f"Write just {column}, not {name}: the formula's names are looked up in the table.")
    raise FormulaError(f"The table has no column {name!r}. {suggestion(name, columns)}")


def column_variable(name: str, columns: tuple[str, ...]) -> Variable:
    column = find_column(name, columns)
    tree = ast.Name(column, ast.Load())
    mistakable = name == "Intercept" or re.search(r"[:\[`]|\w\(", name)
    return Variable(ast.dump(tree), f"`{name}`" if mistakable else name, quote(name), tree, (column,))


def calculated_variable(text: str, columns: tuple[str, ...]) -> Variable:
    if of_table := re.search(r"""^[^"'`]*?\b\w+(?:\$|\[["'])([\w. ]+)""", text):
        raise FormulaError(f"In {text}, write just {quote(of_table[1].strip())}: names are looked up in the table.")
    reader = _Reader(text, columns)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.parse(_PIECE.sub(reader.as_python, text).strip(), mode="eval").body
    except FormulaError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FormulaError(
            f"Cannot read {text[:80]}. Check its brackets, commas and operators. "
            "A name with spaces goes in `backticks`."
        ) from None
    tree = reader.standard(parsed, depth=0)
    if not reader.sources:
        raise FormulaError(f"{text} uses no column of the table, so it would be the same for every case.")
    if isinstance(tree, ast.Name):
        return column_variable(tree.id, columns)
    return Variable(ast.dump(tree), text, text, tree, tuple(dict.fromkeys(reader.sources)))


class _Reader:
    """A column may be named like a keyword, and a function may hold dots, so Python sees only stand-ins for them."""

    def __init__(self, text: str, columns: tuple[str, ...]) -> None:
        self.text, self.columns = text, columns
        self.sources: list[str] = []
        self._stand_ins: dict[str, str] = {}

    def as_python(self, piece: re.Match[str]) -> str:
        word, after = piece["word"], piece["after"]
        if piece["literal"] or piece[0] in _RESPELLED | _R_OPERATORS:
            return (_RESPELLED | _R_OPERATORS).get(piece[0], piece[0])
        if word and _OTHER_CODINGS.fullmatch(word) and word not in self.columns:
            raise FormulaError(f'labkit has no {word} coding. It compares levels with a reference: C(g, ref="level").')
        if after:
            return f"{self._stand_in(standard_name(word))}(" if after.endswith("(") else piece[0].replace(".", "_")
        if not word:
            return self._column(next(filter(None, piece.group("in_q", "in_q_too")), unquote(piece["quoted"] or "")))
        is_option = bool(re.search(r"[^=<>!]=\s*$", self.text[: piece.start()]))
        is_column = word.casefold() in (column.casefold() for column in self.columns)
        if word in CONSTANTS and (is_option or not is_column):
            return repr(CONSTANTS[word])
        if word in ("Treatment", "contr.treatment") and (
            not is_column or re.search(r",\s*$", self.text[: piece.start()])
        ):
            return f"{self._stand_in('Treatment')}()"
        return self._column(word)

    def _column(self, name: str) -> str:
        self.sources.append(find_column(name, self.columns))
        return f" {self._stand_in(self.sources[-1])} "

    def _stand_in(self, name: str) -> str:
        self._stand_ins[stand_in := f"_{len(self._stand_ins)}"] = name
        return stand_in

    def standard(self, node: Any, depth: int) -> Any:
        """The tree with the names put back and each call in its standard form. All other syntax is refused."""
        if depth > MOST_NESTING:
            raise FormulaError(
                f"{self.text[:40]}… is nested more than {MOST_NESTING} deep. Work it out as a column first."
            )
        match node:
            case list():
                return [self.standard(each, depth) for each in node]
            case ast.Constant(value=int() | float() | str()):
                return node
            case ast.Name(id=stand_in) if stand_in in self._stand_ins:
                return ast.Name(self._stand_ins[stand_in], ast.Load())
            case ast.Call(func=ast.Name(id=stand_in)) if self._stand_ins.get(stand_in) in NAMES:
                options = {str(each.arg): self.standard(each.value, depth + 1) for each in node.keywords}
                return standard_call(self._stand_ins[stand_in], self.standard(node.args, depth + 1), options, self.text)
            case _ if isinstance(node, _ALLOWED):
                return type(node)(**{name: self.standard(part, depth + 1) for name, part in ast.iter_fields(node)})
        raise FormulaError(f"{self.text} may hold only arithmetic, comparisons, and functions such as log and sqrt.")
