"""A lesson's questions, from a TOML file. Its snippets are the author's own Python, and are run as a notebook would."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from labkit.data.datasets import DATASETS, load_dataset
from labkit.data.reading import read_data
from labkit.errors import LabkitError, require_choice, suggestion
from labkit.questions.kinds import KINDS, Question, is_blank
from labkit.questions.predictions import beside
from labkit.questions.records import Attempt
from labkit.questions.tasks import Key, Snippet, SnippetError, namespace, read_toml, require_name, usual_mistakes
from labkit.validation import Settings, checked

FORMAT = 1
BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "lessons").glob("*.toml"))}
GOAL = "goal"  # a condition on something that the student has made. Every other kind is one of homework's
_VALUE = re.compile(r"\{\{ (.+?)(?::([,.\d+]*[a-z%]))? \}\}")


class _File(Settings):
    format: int = FORMAT
    title: str
    data: str = ""
    setup: str = ""
    question: list[Any] = Field(min_length=1)


class _Question(Settings):
    name: str
    kind: str
    prompt: str
    answer: str
    topic: str = ""
    predict: bool = False
    choices: list[Any] = Field(default_factory=list)
    tolerance: float = Field(0.0, ge=0)
    solution: str = ""
    mistakes: list[Any] = Field(default_factory=list)
    hint: str = ""
    uses: str = ""
    clicks: list[str] = Field(default_factory=list)
    needs_code: bool = False


class Bank:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.stem
        self._settings = checked(_File, read_toml(path, FORMAT), path.name)
        self.title = self._settings.title
        self.asked: dict[str, Asked] = {}
        for place, given in enumerate(self._settings.question, 1):
            settings = checked(_Question, given, f"Question {place} of {path.name}")
            if settings.name in self.asked:
                raise LabkitError(f"{path.name} has two questions named {settings.name}.")
            self.asked[settings.name] = Asked(self, settings)

    @cached_property
    def data(self) -> pd.DataFrame:
        name = self._settings.data
        if not name:
            return pd.DataFrame()
        return load_dataset(name) if name in DATASETS else read_data(self.path.parent / name)

    @cached_property
    def names(self) -> dict[str, Any]:
        """What the snippets can use. Nothing is worked out until an answer needs it."""
        names = namespace(self.data)
        Snippet(f"{self._settings.setup.strip()}\nTrue", f"The setup of {self.path.name}").run(names)
        return names


@dataclass(eq=False)
class Asked:
    bank: Bank
    settings: _Question

    def __post_init__(self) -> None:
        settings, name = self.settings, self.settings.name
        require_name(name)
        require_choice("kind of question", settings.kind, [*KINDS, GOAL])
        needs = ("solution", "uses") if self.is_goal else KINDS[settings.kind].needs
        excused = ("rubric", "tolerance") if settings.predict else ("rubric",)
        if lacking := [each for each in needs if each not in excused and not getattr(settings, each)]:
            raise LabkitError(f"{name} is a {settings.kind} question, so it needs a setting named {lacking[0]}.")
        if settings.predict and settings.kind in ("text", GOAL):
            raise LabkitError(f"{name} is a prediction, so it cannot be of the kind {settings.kind}.")
        choices, tolerance = tuple(map(str, settings.choices)), settings.tolerance or 0.01
        self.question = Question(
            name, "text" if self.is_goal else settings.kind, settings.prompt.strip(), 1, tolerance, choices
        )
        KINDS[self.question.kind].check(self.question)
        self._solution = Snippet(settings.solution or "None", f"The solution of {name}")
        self._mistakes = usual_mistakes(settings.mistakes, name)

    @property
    def is_goal(self) -> bool:
        return self.settings.kind == GOAL

    @cached_property
    def _worked(self) -> tuple[Key | None, dict[str, Any]]:
        names = dict(self.bank.names)
        if self.is_goal or self.question.is_written:
            return None, names
        right = self._solution.run(names, self.question)
        wrong = [(each.run(dict(names), self.question), hint) for each, hint in self._mistakes]
        return Key(right, wrong), names | {"solution": right}

    @property
    def key(self) -> Key | None:
        return self._worked[0]

    def filled(self, text: str, **more: Any) -> str:
        """Each {{ code }} or {{ code:.2f }} gives way to its value."""

        def value(found: re.Match[str]) -> str:
            result = Snippet(found[1], f"{found[0]} in {self.settings.name}").value(self._worked[1] | more)
            shown = format(result, found[2] or "")
            return shown.replace("-", "−") if found[2] else shown

        return _VALUE.sub(value, text.strip())

    def worked_answer(self, attempts: list[Attempt]) -> str:
        text = self.filled(self.settings.answer)
        if not self.settings.predict or not self.key:
            return text
        guess = attempts[0].given if attempts else None
        happened = f"{self.key.answer:.3g}" if self.question.kind == "number" else self.question.show(self.key.answer)
        return f"**{beside(guess, happened, guess == happened)}**\n\n{text}"

    def judge(self, value: Any) -> Attempt:
        """Raises a LabkitError if the value is not an answer of this kind at all."""
        if self.is_goal:
            return self._judge_goal(value)
        question, data = self.question, self.bank.data
        if is_blank(value):
            raise LabkitError("Type your answer in the box first.")
        is_percentage = self.settings.predict and question.kind == "number" and str(value).strip().endswith("%")
        given = question.read(value.strip().removesuffix("%") if is_percentage else value, data)
        shown = f"{given:.10g}{'%' if is_percentage else ''}" if question.kind == "number" else question.show(given)
        if self.settings.predict or not self.key:
            return Attempt(given=shown)
        if self.key.accepts(question, given, data):
            return Attempt(given=shown, right=True)
        usual = self.key.recognise(question, given, data)
        return Attempt(
            given=shown, right=False, hint=self.filled(usual or self.general_hint), is_recognised=bool(usual)
        )

    @property
    def general_hint(self) -> str:
        return self.settings.hint or "Read the section above once more, and try again."

    def _judge_goal(self, yours: Any) -> Attempt:
        names = self.bank.names | {"yours": yours}
        try:
            if self._solution.run(dict(names)):
                return Attempt(given="done", right=True)
            usual = next((hint for each, hint in self._mistakes if each.run(dict(names))), "")
        except SnippetError as error:  # the student's own code may be what failed
            return Attempt(given="an error", right=False, hint=f"That could not be checked. {error.cause}")
        hint = self.filled(usual or self.general_hint, yours=yours)
        return Attempt(given="not done", right=False, hint=hint, is_recognised=bool(usual))


def find_bank(name: object) -> Bank:
    """A file beside the notebook comes before a built-in lesson of the same name."""
    path = Path(f"{str(name).removesuffix('.toml')}.toml")
    if not path.is_file():
        if name not in BUILT_IN:
            raise LabkitError(f"There is no file {path}, and no such lesson. {suggestion(name, BUILT_IN)}")
        path = BUILT_IN[str(name)]
    return _opened(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=32)
def _opened(path: Path, changed: int) -> Bank:
    return Bank(path)


def find_question(name: object) -> Asked:
    if not isinstance(name, str) or "." not in name:
        raise LabkitError(f'Name the file and then the question, as in "cement.second_move"; got {name!r}.')
    lesson, _, question = name.rpartition(".")
    bank = find_bank(lesson)
    require_choice(f"question in {bank.path.name} named", question, bank.asked)
    return bank.asked[question]
