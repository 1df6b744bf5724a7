"""The two stored formats of homework: what a handout carries, and the records that a notebook's outputs hold."""

import base64
import json
import re
import unicodedata
import zlib
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from labkit.errors import LabkitError
from labkit.homework.kinds import Question
from labkit.homework.variants import Recipe, digest

FORMAT = 1
RECORD = "application/vnd.labkit.homework+json"
PACKED = re.compile(r"labkit-handout-(\d{1,6}):([A-Za-z0-9+/=]*)")
MOST_BYTES = 20_000_000
MOST_ID_CHARACTERS = 100


class NewerFormatError(LabkitError):
    """It was written by a later labkit."""


def normal_id(student: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def is_id(student: object) -> bool:
    return isinstance(student, str) and bool(student.strip().strip(".…")) and len(student) <= MOST_ID_CHARACTERS


@dataclass(frozen=True)
class Key:
    answer: Any
    mistakes: list[tuple[Any, str]]  # each with its hint


@dataclass(frozen=True, eq=False)
class Handout:
    name: str
    practice: bool
    edition: str  # changes with the data or the questions
    recipe: Recipe
    questions: list[Question]
    pool: list[int]  # the seeds of the variants that passed vetting
    keys: list[dict[str, Key]] = field(default_factory=list)  # for each seed, and only for practice
    seal: str = ""  # by which the grader knows that the pool is the one handed out

    def place(self, student: str) -> int:
        return int(digest(self.name, normal_id(student)), 16) % len(self.pool)

    def variant(self, seed: int) -> pd.DataFrame:
        return self.recipe.draw(self.name, self.practice, seed)

    @cached_property
    def contents(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "seal"}

    def pack(self) -> str:
        text = json.dumps(self.contents | {"seal": self.seal}, separators=(",", ":"))
        return f"labkit-handout-{FORMAT}:{base64.b64encode(zlib.compress(text.encode(), 9)).decode()}"

    @classmethod
    def unpack(cls, packed: str) -> "Handout":
        parts = PACKED.fullmatch(str(packed))
        if parts and int(parts[1]) > FORMAT:
            raise NewerFormatError("This handout was made by a newer labkit. Upgrade labkit to use it.")
        try:
            fields = json.loads(
                zlib.decompressobj().decompress(base64.b64decode(parts[2] if parts else ""), MOST_BYTES)
            )
            fields["recipe"] = Recipe(**fields["recipe"])
            fields["questions"] = [
                Question(**each | {"choices": tuple(each["choices"])}) for each in fields["questions"]
            ]
            fields["keys"] = [{name: Key(**key) for name, key in keys.items()} for keys in fields["keys"]]
            return cls(**fields)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error):
            raise LabkitError("The set-up cell has been changed. Copy it from a fresh handout.") from None


def recognise(question: Question, given: Any, key: Key, data: pd.DataFrame) -> str:
    """The hint for the usual mistake that leads to this answer, if one does."""
    return next((hint for wrong, hint in key.mistakes if question.matches(given, wrong, data)), "")
