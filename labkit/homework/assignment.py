"""An instructor's assignment file. Its snippets are the instructor's own Python, and are run as a notebook would."""

import ast
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import labkit
from labkit.data.datasets import DATASETS, load_dataset
from labkit.data.folders import ASSIGNMENTS
from labkit.errors import LabkitError, require_between, require_choice, require_whole, suggestion
from labkit.homework import handout
from labkit.homework.handout import Key
from labkit.homework.kinds import KINDS, Question
from labkit.homework.variants import RealTable, Recipe, digest, fingerprint, make_recipe

BUILT_IN = {path.stem: path for path in sorted(ASSIGNMENTS.glob("*.toml"))}
GRADEBOOK_COLUMNS = ("student", "score", "max_score", "status")
FORMAT = 2
JITTER_OF_FORMAT_1 = 0.03  # the default, when handouts of that format were made
_NUMBER = (int, float)
# Each setting's type, and its default. None marks one that is required.
_SETTINGS: dict[str, tuple[Any, Any]] = {
    "format": (int, FORMAT),
    "name": (str, ""),
    "title": (str, None),
    "introduction": (str, ""),
    "data": (str, None),
    "source": (str, ""),
    "model": (str, ""),
    "resemblance": (_NUMBER, 0.7),
    "jitter": (_NUMBER, 0),
    "interchangeable": (list, []),
    "require": (list, []),
    "keep_findings": (bool, True),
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
    "hint": (str, ""),
    "also": (list, []),
    "earlier": (list, []),
}
_WORDING = ("prompt", "choices", "solution", "also", "mistakes", "hint", "rubric")  # what `earlier` may set
_SIMULATION = ("resemblance", "jitter", "interchangeable", "variants")  # what needs a model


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
    hint: str
    also: list[Snippet]
    earlier: list["Task"] = field(default_factory=list)  # as it was worded in handouts that are still graded


class Assignment:
    def __init__(self, name_or_file: str | Path, data_file: Path | None = None) -> None:
        """`data_file` stands in for the file that the assignment names, where the two were copied elsewhere."""
        self.path = BUILT_IN.get(str(name_or_file), Path(name_or_file))
        if not self.path.is_file():
            raise LabkitError(
                f"{name_or_file} is neither a file nor a built-in assignment. {suggestion(name_or_file, BUILT_IN)}"
            )
        try:
            self._given = tomllib.loads(self.path.read_text("utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise LabkitError(f"{self.path.name} is not TOML in UTF-8: {error}.") from None
        settings = _checked(self._given, _SETTINGS, self.path.name)
        self.name = settings["name"] or self.path.stem
        self.title, self.introduction, self.model = settings["title"], settings["introduction"], settings["model"]
        if not self.model and (idle := [name for name in _SIMULATION if name in self._given]):
            raise LabkitError(f"{self.path.name} sets {idle[0]}, but has no model to simulate from. Add one.")
        if not re.fullmatch(r"\w[\w .-]{0,79}", self.name):
            raise LabkitError(f"The name {self.name!r} becomes a file's name. Use letters, digits, - and _.")
        require_between("resemblance", settings["resemblance"], 0, 0.99)
        require_between("jitter", settings["jitter"], 0, 0.15)
        require_whole("variants", settings["variants"], 1, 10_000)
        self.variants, self._settings = settings["variants"] if self.model else 1, settings
        self.keeps_findings = settings["keep_findings"]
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
        self.data_file = None if settings["data"] in DATASETS else data_file or self.path.parent / settings["data"]
        self.data = labkit.read_data(self.data_file) if self.data_file else load_dataset(settings["data"])

    @property
    def most_points(self) -> float:
        return sum(question.points for question in self.questions)

    def recipe(self, handout_format: int = handout.FORMAT) -> Recipe | RealTable:
        settings = self._settings
        source = settings["source"] or self.data.attrs.get("source") or "the study"
        if not self.model:
            return RealTable.of(self.data, source)
        is_old = handout_format == 1
        jitter = self._given.get("jitter", JITTER_OF_FORMAT_1) if is_old else settings["jitter"]
        data, alike = self._table(handout_format), settings["interchangeable"]
        return make_recipe(data, self.model, settings["resemblance"], jitter, alike, source, keeps_row_numbers=is_old)

    def _table(self, handout_format: int) -> pd.DataFrame:
        """When handouts of format 1 were made, NA in a column of text was read as a level."""
        if handout_format > 1 or not self.data_file:
            return self.data
        return labkit.read_data(self.data_file, text=self.data.select_dtypes(exclude="number").columns)

    def edition(self, questions: Sequence[Question], handout_format: int = handout.FORMAT) -> str:
        """It covers what students are given, so points, tolerances, solutions and hints can be mended for a regrade."""
        parts = ["edition", self.name, fingerprint(self._table(handout_format)), list(map(_asked, questions))]
        if handout_format > 1:
            settings = self._settings
            numbers = [float(settings[name]) for name in ("resemblance", "jitter", "variants")]
            parts += ["".join(self.model.split()), numbers, settings["interchangeable"]]
        return digest(*parts)

    def as_worded_in(self, questions: Sequence[Question]) -> list[Task] | None:
        """The tasks in the words, present or earlier, that a handout has. None if it asks something else."""
        if len(questions) != len(self.tasks):
            return None
        tasks = []
        for question, task in zip(questions, self.tasks, strict=True):
            tasks += [each for each in (task, *task.earlier) if _asked(each.question) == _asked(question)][:1]
        return tasks if len(tasks) == len(self.tasks) else None


def namespace(data: pd.DataFrame) -> dict[str, Any]:
    return {"lk": labkit, "np": np, "pd": pd, "data": data.copy()}


def solve(tasks: Sequence[Task], data: pd.DataFrame, answers_only: bool = False) -> dict[str, Key]:
    """The solutions run in order, and share their variables. The other snippets see those, but cannot change them."""
    names, keys = namespace(data), {}
    for task in tasks:
        if task.solution:
            keys[task.question.name] = key = Key(task.solution.run(names, task.question), [])
            if not answers_only:
                key.mistakes.extend((each.run(dict(names), task.question), hint) for each, hint in task.mistakes)
                key.also.extend(each.run(dict(names), task.question) for each in task.also)
    return keys


def _checked(given: object, settings: dict[str, tuple[Any, Any]], where: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise LabkitError(f"{where} must be a table of settings.")
    if isinstance(given.get("format"), int) and given["format"] > FORMAT:
        raise LabkitError(f"{where} is for a newer labkit (format {given['format']}). Upgrade labkit to use it.")
    for name, value in given.items():
        if name not in settings:
            raise LabkitError(f"{where} has an unknown setting {name!r}. {suggestion(name, settings)}")
        if not isinstance(value, settings[name][0]) or isinstance(value, bool) != (settings[name][0] is bool):
            names = {str: "text in quotes", list: "a list in brackets", int: "a whole number", bool: "true or false"}
            wanted = names.get(settings[name][0], "a number")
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
    also = [Snippet(each, f"Another answer to {name}") for each in settings["also"]]
    view, rubric, hint = (settings[each].strip() for each in ("view", "rubric", "hint"))
    task = Task(question, view, solution, snippets, rubric, hint, also)
    for wording in settings["earlier"]:
        inherited = {each: (_QUESTION_SETTINGS[each][0], settings[each]) for each in _WORDING}
        changes = _checked(wording, inherited, f"An earlier wording of {name}")
        if "choices" in wording and "solution" not in wording:
            raise LabkitError(f"An earlier wording of {name} has its own choices, so it needs its own solution.")
        task.earlier.append(_task(settings | changes | {"earlier": []}, place))
    return task


def _asked(question: Question) -> tuple[object, ...]:
    return question.name, question.kind, question.prompt.split(), question.choices
