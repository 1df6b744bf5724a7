"""Keeping work that was done by clicking.

A view starts afresh when its cell is run again. So an answer that comes from a view, directly or through variables, is
written into its own cell as a literal, and a view that nobody has touched gives no answer.
"""

import ast
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Protocol, runtime_checkable

from IPython.core.getipython import get_ipython

from labkit.homework.calls import calls_in, parse
from labkit.session.analysis import Analysis, session_of


@runtime_checkable
class Clickable(Protocol):
    analysis: Analysis

    @property
    def untouched(self) -> bool: ...

    def answers(self) -> dict[str, Any]: ...


def cells_run() -> list[str]:
    """The text of each cell that this kernel has run, ending with the running one. Empty outside IPython."""
    shell = get_ipython()
    return list(shell.history_manager.input_hist_raw) if shell and shell.history_manager else []


def variables() -> dict[str, Any]:
    shell = get_ipython()
    return shell.user_ns if shell else {}


@dataclass
class Run:
    """One run of one cell."""

    history: list[str]
    _pins: dict[ast.expr, str] = field(default_factory=dict)

    @property
    def source(self) -> str | None:
        return self.history[-1] if self.history else None

    def argument(self, question: str) -> ast.expr | None:
        calls = [call for call in calls_in(self.source or "") if call.question == question]
        return calls[0].argument if len(calls) == 1 else None

    def views_behind(self, argument: ast.expr) -> dict[str, Any]:
        """The views and analyses that the argument was worked out from, found by going back through the assignments."""
        known, wanted, found = variables(), _names(argument), dict[str, Any]()
        above = [each for each in parse(self.history[-1]) or () if each.lineno <= argument.lineno]
        earlier = (each for source in reversed(self.history[:-1]) for each in reversed(parse(source) or ()))
        statements = chain(reversed(above), earlier)
        while True:
            found |= {name: known[name] for name in wanted if isinstance(known.get(name), Clickable | Analysis)}
            wanted = {name for name in wanted if name in known and name not in found}
            if not wanted or (statement := next(statements, None)) is None:
                return found
            if assigned := wanted & _names(statement, ast.Store):
                wanted = (wanted - assigned) | _names(statement)

    def pin(self, argument: ast.expr, literal: str) -> None:
        """Rewrite the cell. Jupyter keeps only the last request of a run, so each holds all the pins so far."""
        self._pins[argument] = literal
        lines = self.history[-1].encode().splitlines(keepends=True)
        text = b"".join(lines)
        for node in sorted(self._pins, key=lambda node: (node.lineno, node.col_offset), reverse=True):
            start = len(b"".join(lines[: node.lineno - 1])) + node.col_offset
            end = len(b"".join(lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
            text = text[:start] + self._pins[node].encode() + text[end:]
        # This is what set_next_input sends, but that cannot ask the classic notebook to keep the cell's output.
        request = {"source": "set_next_input", "text": text.decode(), "replace": True, "clear_output": False}
        if (shell := get_ipython()) and shell.payload_manager:
            shell.payload_manager.write_payload(request)


def _names(node: ast.AST, context: type = ast.Load) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def was_clicked(source: Any) -> bool:
    return bool(session_of(getattr(source, "analysis", source)).clicked)


def is_untouched(source: Any) -> bool:
    if isinstance(source, Clickable):
        return source.untouched
    session = session_of(source)
    return session.is_watched and not session.history.past and not session.clicked
