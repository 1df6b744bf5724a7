"""An instructor's assignment file. Its snippets are the instructor's own Python, and are run as a notebook would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

import labkit
from labkit.data.datasets import DATASETS, load_dataset
from labkit.data.folders import ASSIGNMENTS
from labkit.errors import LabkitError, require_choice, suggestion
from labkit.homework import handout
from labkit.homework.variants import RealTable, Recipe, digest, fingerprint, make_recipe
from labkit.questions.kinds import KINDS, Question
from labkit.questions.tasks import Key, Snippet, namespace, read_toml, require_name, usual_mistakes
from labkit.validation import Settings, checked

BUILT_IN = {path.stem: path for path in sorted(ASSIGNMENTS.glob("*.toml"))}
GRADEBOOK_COLUMNS = ("student", "score", "max_score", "status")
FORMAT = 2
JITTER_OF_FORMAT_1 = 0.03  # the default, when handouts of that format were made
_SIMULATION = {"resemblance", "jitter", "interchangeable", "variants"}  # what needs a model


class _File(Settings):
    format: int = FORMAT
    name: str = ""
    title: str
    introduction: str = ""
    data: str
    source: str = ""
    model: str = ""
    resemblance: float = Field(0.7, ge=0, le=0.99)
    jitter: float = Field(0.0, ge=0, le=0.15)
    interchangeable: list[str] = Field(default_factory=list)
    require: list[str] = Field(default_factory=list)
    keep_findings: bool = True
    variants: int = Field(300, ge=1, le=10_000)
    question: list[Any] = Field(min_length=1)


class _Wording(Settings):
    prompt: str
    choices: list[Any] = Field(default_factory=list)
    solution: str = ""
    also: list[str] = Field(default_factory=list)
    mistakes: list[Any] = Field(default_factory=list)
    hint: str = ""
    rubric: str = ""


class _Question(_Wording):
    name: str
    kind: str
    points: float = Field(1.0, ge=0, le=1000)
    tolerance: float = Field(0.0, ge=0)
    view: str = ""
    earlier: list[dict[str, Any]] = Field(default_factory=list)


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
            known = [*map(str, self.path.parent.glob("*.toml")), *BUILT_IN]
            raise LabkitError(
                f"{name_or_file} is neither a file nor a built-in assignment. {suggestion(name_or_file, known)}"
            )
        self._settings = settings = checked(_File, read_toml(self.path, FORMAT), self.path.name)
        self.name = settings.name or self.path.stem
        self.title = settings.title
        self.introduction = settings.introduction
        self.model, self.keeps_findings = settings.model, settings.keep_findings
        self.variants = settings.variants if self.model else 1
        if not self.model and (idle := _SIMULATION & settings.model_fields_set):
            raise LabkitError(f"{self.path.name} sets {min(idle)}, but has no model to simulate from. Add one.")
        if not re.fullmatch(r"\w[\w .-]{0,79}", self.name):
            raise LabkitError(f"The name {self.name!r} becomes a file's name. Use letters, digits, - and _.")
        self.requirements = [Snippet(code, f"require[{place}]") for place, code in enumerate(settings.require, 1)]
        self.tasks = [
            _task(checked(_Question, each, f"Question {place}")) for place, each in enumerate(settings.question, 1)
        ]
        self.questions = [task.question for task in self.tasks]
        names = [*GRADEBOOK_COLUMNS, *(question.name for question in self.questions)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise LabkitError(
                f"The name {repeated[0]!r} is taken, by another question or by the gradebook. Choose another."
            )
        self.data_file = None if settings.data in DATASETS else data_file or self.path.parent / settings.data
        self.data = labkit.read_data(self.data_file) if self.data_file else load_dataset(settings.data)

    @property
    def most_points(self) -> float:
        return sum(question.points for question in self.questions)

    def recipe(self, handout_format: int = handout.FORMAT) -> Recipe | RealTable:
        settings = self._settings
        source = settings.source or self.data.attrs.get("source") or "the study"
        if not self.model:
            return RealTable.of(self.data, source)
        is_old = handout_format == 1
        jitter = JITTER_OF_FORMAT_1 if is_old and "jitter" not in settings.model_fields_set else settings.jitter
        data, alike = self._table(handout_format), settings.interchangeable
        return make_recipe(data, self.model, settings.resemblance, jitter, alike, source, keeps_row_numbers=is_old)

    def _table(self, handout_format: int) -> pd.DataFrame:
        """When handouts of format 1 were made, NA in a column of text was read as a level."""
        if handout_format > 1 or not self.data_file:
            return self.data
        return labkit.read_data(self.data_file, text=self.data.select_dtypes(exclude="number").columns)

    def edition(self, questions: Sequence[Question], handout_format: int = handout.FORMAT) -> str:
        """It covers what students are given, so points, tolerances, solutions and hints can be mended for a regrade."""
        table = fingerprint(self._table(handout_format))
        parts: list[object] = ["edition", self.name, table, [_asked(question) for question in questions]]
        if handout_format > 1:
            settings = self._settings
            numbers = [float(each) for each in (settings.resemblance, settings.jitter, settings.variants)]
            parts += ["".join(self.model.split()), numbers, settings.interchangeable]
        return digest(*parts)

    def as_worded_in(self, questions: Sequence[Question]) -> list[Task] | None:
        """The tasks in the words, present or earlier, that a handout has. None if it asks something else."""
        if len(questions) != len(self.tasks):
            return None
        tasks = []
        for question, task in zip(questions, self.tasks, strict=True):
            tasks += [each for each in (task, *task.earlier) if _asked(each.question) == _asked(question)][:1]
        return tasks if len(tasks) == len(self.tasks) else None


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


def try_views(tasks: Sequence[Task], data: pd.DataFrame) -> None:
    """Raises what would otherwise meet every student who runs the handout."""
    names = namespace(data)
    for number, task in enumerate(tasks, 1):
        if task.view:
            names[f"view{number}"] = Snippet(task.view, f"The view of {task.question.name}").value(names)
        if task.solution:  # a view may use what students were told to make
            task.solution.value(names)


def _task(settings: _Question) -> Task:
    name, kind = settings.name, settings.kind
    require_choice("kind of question", kind, KINDS)
    require_name(name)
    if lacking := [needed for needed in KINDS[kind].needs if not getattr(settings, needed)]:
        raise LabkitError(f"{name} is a {kind} question, so it needs a setting named {lacking[0]}.")
    choices = tuple(map(str, settings.choices))
    question = Question(name, kind, settings.prompt.strip(), settings.points, settings.tolerance, choices)
    KINDS[kind].check(question)
    solution = None if question.is_written else Snippet(settings.solution, f"The solution of {name}")
    mistakes = usual_mistakes(settings.mistakes, name)
    also = [Snippet(each, f"Another answer to {name}") for each in settings.also]
    task = Task(
        question, settings.view.strip(), solution, mistakes, settings.rubric.strip(), settings.hint.strip(), also
    )
    for wording in settings.earlier:
        checked(_Wording, {"prompt": ""} | wording, f"An earlier wording of {name}")
        if "choices" in wording and "solution" not in wording:
            raise LabkitError(f"An earlier wording of {name} has its own choices, so it needs its own solution.")
        task.earlier.append(_task(settings.model_copy(update=wording | {"earlier": []})))
    return task


def _asked(question: Question) -> tuple[object, ...]:
    return question.name, question.kind, question.prompt.split(), question.choices
