"""What assignments and lessons share in setting a question: the file, the code for its answer, and the key."""

import ast
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import labkit
from labkit.errors import LabkitError
from labkit.questions.kinds import Question
from labkit.validation import Settings, checked


def read_toml(path: Path, newest_format: int) -> dict[str, Any]:
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise LabkitError(f"{path.name} is not TOML in UTF-8: {error}.") from None
    if isinstance(given.get("format"), int) and given["format"] > newest_format:
        raise LabkitError(f"{path.name} is for a newer labkit. Upgrade labkit to use it.")
    return given


def require_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z]\w*", name):
        raise LabkitError(f"A question's name is one word of letters, digits and _; got {name!r}.")


class _Mistake(Settings):
    answer: str
    hint: str


class SnippetError(LabkitError):
    """An author's code failed."""

    def __init__(self, where: str, cause: str) -> None:
        super().__init__(where, cause)
        self.where, self.cause = where, cause

    def __str__(self) -> str:
        return f"{self.where} failed: {self.cause}"


class Snippet:
    """Lines of Python that end in an expression."""

    def __init__(self, code: object, where: str) -> None:
        self.where = where
        try:
            *statements, last = ast.parse(str(code).strip()).body
        except (SyntaxError, ValueError) as error:
            raise LabkitError(f"{where} is not Python: {error}.") from None
        if not isinstance(last, ast.Expr):
            raise LabkitError(f"{where} must end with a line that gives its value, not with an assignment.")
        self.working = "\n".join(str(code).strip().split("\n")[: last.lineno - 1])
        self.result = ast.get_source_segment(str(code).strip(), last) or ""
        self.is_literal = not statements and isinstance(last.value, ast.Constant)
        self._statements = compile(ast.Module(statements, []), where, "exec")
        self._expression = compile(ast.Expression(last.value), where, "eval")

    def value(self, names: dict[str, Any], convert: Callable[[Any], Any] = lambda value: value) -> Any:
        try:
            exec(self._statements, names)
            return convert(eval(self._expression, names))
        except Exception as error:
            raise SnippetError(self.where, f"{type(error).__name__}: {error}") from None

    def run(self, names: dict[str, Any], question: Question | None = None) -> Any:
        """Its value as an answer to the question; without one, as a truth."""
        return self.value(names, lambda value: question.read(value, names["data"]) if question else bool(value))


def usual_mistakes(given: list[Any], question: str) -> list[tuple[Snippet, str]]:
    """Each with its hint."""
    where = f"A mistake of {question}"
    return [(Snippet(each.answer, where), each.hint) for each in (checked(_Mistake, one, where) for one in given)]


def namespace(data: pd.DataFrame) -> dict[str, Any]:
    return {"lk": labkit, "np": np, "pd": pd, "data": data.copy()}


@dataclass(frozen=True)
class Key:
    """One question's answer, for one table."""

    answer: Any
    mistakes: list[tuple[Any, str]]  # each with its hint
    also: list[Any] = field(default_factory=list)  # other answers that earn the mark

    def accepts(self, question: Question, given: Any, data: pd.DataFrame) -> bool:
        return any(question.matches(given, right, data) for right in (self.answer, *self.also))

    def recognise(self, question: Question, given: Any, data: pd.DataFrame) -> str:
        """The hint for the usual mistake or the near miss that leads to this wrong answer, if one does."""
        usual = (hint for wrong, hint in self.mistakes if question.matches(given, wrong, data))
        return next(usual, "") or question.near_miss(given, self.answer, data)
