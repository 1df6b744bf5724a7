"""Keeping work that was done by clicking.

A view starts afresh when its cell is run again. So an answer taken from a view is written into its own cell as a
literal, and a view that nobody has touched gives no answer.
"""

import ast
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from IPython.core.getipython import get_ipython

from labkit.analysis.analysis import Analysis


@runtime_checkable
class Clickable(Protocol):
    analysis: Analysis

    @property
    def untouched(self) -> bool: ...

    def answers(self) -> dict[str, Any]: ...


@dataclass
class AnswerCell:
    """The running cell, and the place in it of the second argument of `answer(question, ...)`."""

    lines: list[bytes]
    argument: ast.expr
    shell: Any

    @classmethod
    def running(cls, question: str) -> "AnswerCell | None":
        if (shell := get_ipython()) is None or shell.history_manager is None:
            return None
        source = shell.history_manager.input_hist_raw[-1]
        try:
            calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
        except SyntaxError:  # it has a magic command
            return None
        for call in reversed(calls):
            match call:
                case ast.Call(func=ast.Attribute(attr="answer"), args=[ast.Constant(value=name), argument]) if (
                    name == question
                ):
                    return cls(source.encode().splitlines(keepends=True), argument, shell)
        return None

    def uses(self) -> list[object]:
        """The views and analyses that the argument names."""
        named = (self.shell.user_ns.get(node.id) for node in ast.walk(self.argument) if isinstance(node, ast.Name))
        return [each for each in named if isinstance(each, Clickable | Analysis)]

    def pin(self, literal: str) -> None:
        first, last = self.argument.lineno - 1, (self.argument.end_lineno or 0) - 1
        before = b"".join(self.lines[:first]) + self.lines[first][: self.argument.col_offset]
        after = self.lines[last][self.argument.end_col_offset :] + b"".join(self.lines[last + 1 :])
        self.shell.set_next_input(before.decode() + literal + after.decode(), replace=True)


def was_clicked(source: Any) -> bool:
    return bool(getattr(source, "analysis", source).clicked)


def is_untouched(source: Any) -> bool:
    return bool(
        source.untouched
        if isinstance(source, Clickable)
        else source.is_watched and not source.past and not source.clicked
    )
