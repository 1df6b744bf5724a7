"""Reading one variable of a formula, such as `log(Body)` or `I(x^2)`. Nothing here is ever run as Python."""

import ast
import re
import warnings
from dataclasses import dataclass, field

from labkit.errors import FormulaError, suggestion

FUNCTIONS = ("log", "ln", "log2", "log10", "exp", "sqrt", "abs", "I", "C", "factor", "center", "scale", "poly")
_SYNONYMS = {"ln": "log", "factor": "C"}
_RESPELLED = {"^": "**", "&": " and ", "|": " or ", "TRUE": "True", "FALSE": "False", "True": "True", "False": "False"}
_PIECE = re.compile(
    r"""(?P<literal>"[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | `(?P<quoted>(?:[^`\\]|\\.)*)`
      | (?P<word>[\w.]+)(?P<after>\s*(?:\(|=(?!=)))?
      | [\^&|]""",
    re.VERBOSE,
)
_ALLOWED = (
    *(ast.Call, ast.keyword, ast.Name, ast.Load, ast.Constant, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.USub, ast.UAdd, ast.And, ast.Or, ast.cmpop),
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
    raise FormulaError(f"The table has no column {name!r}. {suggestion(name, columns)}")


def column_variable(name: str, columns: tuple[str, ...]) -> Variable:
    column = find_column(name, columns)
    tree = ast.Name(column, ast.Load())
    mistakable = name == "Intercept" or re.search(r"[:\[`]|\w\(", name)
    return Variable(ast.dump(tree), f"`{name}`" if mistakable else name, quote(name), tree, (column,))


def calculated_variable(text: str, columns: tuple[str, ...]) -> Variable:
    sources: list[str] = []

    def as_python(piece: re.Match[str]) -> str:
        if piece["literal"] or piece[0] in _RESPELLED:
            return _RESPELLED.get(piece[0], piece[0])
        if piece["after"] and piece["after"].endswith("("):
            return _function_name(piece["word"]) + "("
        if piece["after"]:
            return piece[0]
        # A column may be named like a keyword, or hold dots, so Python sees only a stand-in.
        sources.append(find_column(piece["word"] or unquote(piece["quoted"]), columns))
        return f" _{len(sources) - 1} "

    python = _PIECE.sub(as_python, text).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(python, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FormulaError(f"Cannot read {text[:80]}. Check its brackets, commas and operators.") from None
    _check(tree, text, sources, depth=0)
    if not sources:
        raise FormulaError(f"{text} uses no column of the table, so it would be the same for every case.")
    return Variable(ast.dump(tree), text, text, tree, tuple(dict.fromkeys(sources)))


def _function_name(word: str) -> str:
    name = word.removeprefix("np.").removeprefix("numpy.")
    if name not in FUNCTIONS:
        raise FormulaError(
            f"A formula cannot call {word}(). {suggestion(name, FUNCTIONS)} "
            "If the brackets are part of a column's name, put the name in `backticks`."
        )
    return _SYNONYMS.get(name, name)


def _check(node: ast.AST, text: str, sources: list[str], depth: int) -> None:
    """Refuse all but the allowed syntax, and put the columns' names back."""
    if depth > MOST_NESTING:
        raise FormulaError(f"{text[:40]}… is nested more than {MOST_NESTING} deep. Work it out as a column first.")
    children = list(ast.iter_child_nodes(node))
    allowed = isinstance(node, _ALLOWED)
    if isinstance(node, ast.Call):
        allowed = isinstance(node.func, ast.Name) and node.func.id in FUNCTIONS
        children.remove(node.func)
    elif isinstance(node, ast.Constant):
        allowed = isinstance(node.value, int | float | str)
    elif isinstance(node, ast.Name) and (allowed := bool(re.fullmatch(r"_\d+", node.id))):
        node.id = sources[int(node.id[1:])]
    if not allowed:
        raise FormulaError(f"{text} may hold only arithmetic, comparisons and {', '.join(FUNCTIONS)}.")
    for child in children:
        _check(child, text, sources, depth + 1)
