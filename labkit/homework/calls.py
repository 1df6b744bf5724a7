"""Finding `hw.answer(name, value)` in the text of a cell. The text is parsed, and never run."""

import ast
import re
import warnings
from dataclasses import dataclass
from enum import Enum

MOST_CHARACTERS = 200_000  # of a cell that is parsed
CALL_START = re.compile(r"""^[ \t]*hw\.answer\(\s*["'](\w+)["']\s*,?""", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)


class NoLiteral(Enum):
    COMPUTED = "only running it gives its value"
    BROKEN = "it is not Python, or not one value"


@dataclass(frozen=True)
class Call:
    question: str
    code: str  # the answer as it was typed
    value: object  # the literal, or why there is none
    argument: ast.expr | None = None


def parse(source: str) -> list[ast.stmt] | None:
    """A cell's statements, apart from its % and ! commands. None if it is not Python."""
    if len(source) > MOST_CHARACTERS:
        return None
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            with warnings.catch_warnings(action="ignore"):  # about backslashes in an essay
                return ast.parse(text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def calls_in(source: str) -> list[Call]:
    if ".answer" not in source:
        return []
    if (statements := parse(source)) is None:
        return _salvage(source)
    calls: list[Call] = []
    literals: dict[str, object] = {}  # names that the lines just above set to a literal
    for statement in statements:
        nodes = [node for node in ast.walk(statement) if _question_of(node)]
        # Inside an `if`, a loop or a function, only a run shows whether a call is made.
        is_plain = isinstance(statement, ast.Expr | ast.Assign)
        calls += [_call(node, source, literals, is_plain) for node in nodes if isinstance(node, ast.Call)]
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if not nodes:
                literals[name] = _literal(value, literals)
            case _ if not nodes:
                literals.clear()
    return calls


def only_states(source: str) -> bool:
    """Whether a cell works nothing out: it holds comments, literals, or words that are not Python."""
    return all(
        isinstance(each, ast.Expr) and _literal(each.value, {}) is not NoLiteral.COMPUTED
        for each in parse(source) or ()
    )


def runs_alike(source: str, other: str, question: str) -> bool:
    """Whether two texts of a cell work out this question's answer by the same code, whatever the layout."""
    return source.strip() == other.strip() or _working(source, question) == _working(other, question)


def _working(source: str, question: str) -> list[str] | str:
    """The statements up to the question's last call, without the calls that answer other questions."""
    if (statements := parse(source)) is None:
        return source
    working, end = [], None
    for statement in statements:
        answered = {name for node in ast.walk(statement) if (name := _question_of(node))}
        if question in answered or not answered:
            try:
                working.append(ast.dump(statement))
            except RecursionError:
                return source
        if question in answered:
            end = len(working)
    return working[:end]


def _question_of(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(), attr="answer"), args=arguments, keywords=options):
            names = [*arguments[:1], *(option.value for option in options if option.arg == "name")]
            if names and isinstance(names[0], ast.Constant) and isinstance(names[0].value, str):
                return names[0].value
    return ""


def _call(node: ast.Call, source: str, literals: dict[str, object], is_plain: bool) -> Call:
    given = [*node.args[1:], *(option.value for option in node.keywords if option.arg != "name")]
    code = ", ".join(ast.get_source_segment(source, each) or "" for each in given)
    if not given:
        return Call(_question_of(node), "", ...)
    if len(given) > 1:  # as in 2,5 for a decimal, or two labels without brackets
        return Call(_question_of(node), code, NoLiteral.BROKEN)
    return Call(_question_of(node), code, _literal(given[0], literals) if is_plain else NoLiteral.COMPUTED, given[0])


def _literal(node: ast.expr, literals: dict[str, object]) -> object:
    if isinstance(node, ast.Name):
        return literals.get(node.id, NoLiteral.COMPUTED)
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        return NoLiteral.COMPUTED


def _salvage(source: str) -> list[Call]:
    """A slip in one line of a cell must not hide the answers in it."""
    starts, calls = list(CALL_START.finditer(source))[:100], []
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(source)], strict=False):
        piece = source[start.start() : end].strip()
        if whole := next((text for text in (piece, piece.partition("\n")[0]) if parse(text)), None):
            calls += calls_in(whole)
        else:
            calls.append(Call(start[1], source[start.end() : end].strip().removesuffix(")"), NoLiteral.BROKEN))
    return calls
