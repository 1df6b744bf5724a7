"""One student's answers to a lesson's questions, as they are kept in the notebook and read back for an instructor."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from labkit.errors import LabkitError

RECORD = "application/vnd.labkit.lesson+json"
FORMAT = 1
Standing = Literal["unanswered", "answered", "right", "right in the end", "not yet"]


class Attempt(BaseModel):
    given: str  # as it is shown
    right: bool | None = None  # None for a guess, or for a sentence
    hint: str = ""
    is_recognised: bool = False  # the hint is for this very mistake


class Answer(BaseModel):
    prompt: str = ""
    attempts: list[Attempt] = Field(default_factory=list)
    revealed: bool = False  # the student asked to be shown
    draft: str = ""  # typed, but not yet given. It is kept, and never handed in
    time: float = 0.0

    @property
    def standing(self) -> Standing:
        if not self.attempts:
            return "unanswered"
        if self.attempts[0].right is None:
            return "answered"
        if self.attempts[0].right:
            return "right"
        return "right in the end" if any(each.right for each in self.attempts) else "not yet"


class Record(BaseModel):
    format: int = FORMAT
    lesson: str
    title: str = ""
    questions: int = 0
    student: str = ""
    named_at: float = 0.0
    answers: dict[str, Answer] = Field(default_factory=dict)

    def merged(self, others: Iterable["Record"]) -> Self:
        """Of two answers to a question, or two names, the later stands."""
        whole = self.model_copy(deep=True)
        for other in others:
            if other.named_at > whole.named_at:
                whole.student, whole.named_at = other.student, other.named_at
            for name, answer in other.answers.items():
                if name not in whole.answers or answer.time > whole.answers[name].time:
                    whole.answers[name] = answer
        return whole

    def change(self, name: str, answer: Answer) -> None:
        """Some clocks tick too slowly to tell two clicks apart."""
        answer.time = max(time.time(), self.answers.get(name, Answer()).time + 1e-3)
        self.answers[name] = answer


class NewerRecordError(LabkitError):
    """It was written by a later labkit."""


def read_record(stored: Any) -> Record | None:
    """None for one that is damaged."""
    if isinstance(stored, dict) and isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise NewerRecordError("These answers were given with a newer labkit. Upgrade labkit to read them.")
    try:
        return Record.model_validate(stored)
    except ValidationError:
        return None


def records_in(notebook: dict[str, Any]) -> Iterator[Record]:
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if RECORD in output.get("data", ()) and (record := read_record(output["data"][RECORD])):
                yield record
