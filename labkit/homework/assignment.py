"""An instructor's assignment file. Its snippets are the instructor's own Python, and are run as a notebook would."""

import ast
import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import labkit
from labkit.data.datasets import DATASETS, load_dataset
from labkit.data.folders import ASSIGNMENTS
from labkit.errors import LabkitError, require_between, require_choice, require_whole, suggestion
from labkit.homework.handout import Handout, Key
from labkit.homework.kinds import KINDS, Question
from labkit.homework.variants import Recipe, digest, fingerprint, make_recipe

BUILT_IN = {path.stem: path for path in sorted(ASSIGNMENTS.glob("*.toml"))}
GRADEBOOK_COLUMNS = ("student", "score", "max_score", "status")
FORMAT = 1
_NUMBER = (int, float)
# Each setting's type, and its default. None marks one that is required.
_SETTINGS: dict[str, tuple[Any, Any]] = {
    "format": (int, FORMAT),
    "name": (str, ""),
    "title": (str, None),
    "introduction": (str, ""),
    "data": (str, None),
    "source": (str, ""),
    "model": (str, None),
    "resemblance": (_NUMBER, 0.7),
    "jitter": (_NUMBER, 0.03),
    "interchangeable": (list, []),
    "require": (list, []),
    "variants": (int, 300),
    "question": (list, None),
}
_QUESTION_SETTINGS: dict[str, tuple[Any, Any]] = {
    "name": (str, None),
    "kind": (str, None),
    "prompt": (str, None),
    "points": (_NUMBER, 1),
    "tolerance": (_NUMBER, 0),
    "choices": (list, []),
    "view": (str, ""),
    "solution": (str, ""),
    "rubric": (str, ""),
    "mistakes": (list, []),
}


class SnippetError(LabkitError):
    """An instructor's code failed on one variant."""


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
        self._statements = compile(ast.Module(statements, []), where, "exec")
        self._expression = compile(ast.Expression(last.value), where, "eval")

    def run(self, names: dict[str, Any], question: Question | None = None) -> Any:
        try:
            exec(self._statements, names)
            value = eval(self._expression, names)
            return question.read(value, names["data"]) if question else bool(value)
        except Exception as error:
            raise SnippetError(f"{self.where} failed: {type(error).__name__}: {error}") from None


@dataclass
class Task:
    """A question, with what only the instructor knows."""

    question: Question
    view: str
    solution: Snippet | None
    mistakes: list[tuple[Snippet, str]]
    rubric: str


class Assignment:
    def __init__(self, name_or_file: str | Path) -> None:
        self.path = BUILT_IN.get(str(name_or_file), Path(name_or_file))
        if not self.path.is_file():
            raise LabkitError(
                f"{name_or_file} is neither a file nor a built-in assignment. {suggestion(name_or_file, BUILT_IN)}"
            )
        try:
            settings = _checked(tomllib.loads(self.path.read_text("utf-8-sig")), _SETTINGS, self.path.name)
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise LabkitError(f"{self.path.name} is not TOML in UTF-8: {error}.") from None
        self.name, self.title, self.introduction = (
            settings["name"] or self.path.stem,
            settings["title"],
            settings["introduction"],
        )
        if not re.fullmatch(r"\w[\w .-]{0,79}", self.name):
            raise LabkitError(f"The name {self.name!r} becomes a file's name. Use letters, digits, - and _.")
        require_between("resemblance", settings["resemblance"], 0, 0.99)
        require_between("jitter", settings["jitter"], 0, 0.15)
        require_whole("variants", settings["variants"], 1, 10_000)
        self.variants, self._settings = settings["variants"], settings
        self.requirements = [Snippet(code, f"require[{place}]") for place, code in enumerate(settings["require"], 1)]
        self.tasks = [_task(each, place) for place, each in enumerate(settings["question"], 1)]
        self.questions = [task.question for task in self.tasks]
        names = [*GRADEBOOK_COLUMNS, *(question.name for question in self.questions)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise LabkitError(
                f"The name {repeated[0]!r} is taken, by another question or by the gradebook. Choose another."
            )
        if not self.tasks:
            raise LabkitError(f"{self.path.name} has no [[question]].")
        built_in = settings["data"] in DATASETS
        self.data = (
            load_dataset(settings["data"]) if built_in else labkit.read_data(self.path.parent / settings["data"])
        )

    @property
    def most_points(self) -> float:
        return sum(question.points for question in self.questions)

    def recipe(self) -> Recipe:
        settings = self._settings
        source = settings["source"] or self.data.attrs.get("source") or "the study"
        return make_recipe(
            self.data,
            settings["model"],
            settings["resemblance"],
            settings["jitter"],
            settings["interchangeable"],
            source,
        )

    @cached_property
    def _secret(self) -> str:
        """A student has the simulated data, but not the real data that this is made from."""
        return fingerprint(self.data)

    @cached_property
    def edition(self) -> str:
        """It covers what students are asked, so points, tolerances, solutions and hints can be mended for a regrade."""
        asked = [(each.name, each.kind, each.prompt.split(), each.choices) for each in self.questions]
        return digest("edition", self.name, self._secret, asked)

    def seal(self, handout: Handout) -> str:
        return digest("seal", self._secret, handout.contents)

    def namespace(self, data: pd.DataFrame) -> dict[str, Any]:
        return {"lk": labkit, "np": np, "pd": pd, "data": data.copy()}

    def solve(self, data: pd.DataFrame, with_mistakes: bool = True) -> dict[str, Key]:
        """The solutions run in order, and share their variables. A mistake sees them, but cannot change them."""
        names, keys = self.namespace(data), {}
        for task in self.tasks:
            if task.solution:
                answer = task.solution.run(names, task.question)
                mistakes = [
                    (snippet.run(dict(names), task.question), hint) for snippet, hint in task.mistakes * with_mistakes
                ]
                keys[task.question.name] = Key(answer, mistakes)
        return keys


def _checked(given: object, settings: dict[str, tuple[Any, Any]], where: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise LabkitError(f"{where} must be a table of settings.")
    if isinstance(given.get("format"), int) and given["format"] > FORMAT:
        raise LabkitError(f"{where} is for a newer labkit (format {given['format']}). Upgrade labkit to use it.")
    for name, value in given.items():
        if name not in settings:
            raise LabkitError(f"{where} has an unknown setting {name!r}. {suggestion(name, settings)}")
        if not isinstance(value, settings[name][0]) or isinstance(value, bool):
            wanted = {str: "text in quotes", list: "a list in brackets", int: "a whole number"}.get(
                settings[name][0], "a number"
            )
            raise LabkitError(f"In {where}, {name} must be {wanted}; got {value!r}.")
    if missing := [name for name, (_, default) in settings.items() if default is None and name not in given]:
        raise LabkitError(f"{where} needs a setting named {missing[0]}.")
    return {name: default for name, (_, default) in settings.items()} | given


def _task(given: object, place: int) -> Task:
    settings = _checked(given, _QUESTION_SETTINGS, f"Question {place}")
    name, kind = settings["name"], settings["kind"]
    require_choice("kind of question", kind, KINDS)
    if not re.fullmatch(r"[A-Za-z]\w*", name):
        raise LabkitError(f"A question's name is one word of letters, digits and _; got {name!r}.")
    require_between(f"The points of {name}", settings["points"], 0, 1000)
    for needed in KINDS[kind].needs:
        if not settings[needed] or (needed == "tolerance" and not settings[needed] > 0):
            raise LabkitError(f"{name} is a {kind} question, so it needs a setting named {needed}.")
    choices = tuple(map(str, settings["choices"]))
    question = Question(
        name, kind, settings["prompt"].strip(), float(settings["points"]), float(settings["tolerance"]), choices
    )
    KINDS[kind].check(question)
    solution = None if question.is_written else Snippet(settings["solution"], f"The solution of {name}")
    mistakes = [
        _checked(each, {"answer": (str, None), "hint": (str, None)}, f"A mistake of {name}")
        for each in settings["mistakes"]
    ]
    snippets = [(Snippet(each["answer"], f"A mistake of {name}"), each["hint"]) for each in mistakes]
    return Task(question, settings["view"].strip(), solution, snippets, settings["rubric"].strip())
