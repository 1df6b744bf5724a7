"""What a handout carries in its set-up cell."""

import base64
import json
import re
import unicodedata
import zlib
from dataclasses import asdict, dataclass, field, replace

import pandas as pd

from labkit.errors import LabkitError
from labkit.homework.variants import RealTable, Recipe, digest
from labkit.questions.kinds import KINDS, Question
from labkit.questions.tasks import Key

FORMAT = 2
PACKED = re.compile(r"labkit-handout-(\d{1,6}):([A-Za-z0-9+/=]*)")
MOST_BYTES = 20_000_000
MOST_ID_CHARACTERS = 100


class NewerFormatError(LabkitError):
    """It was written by a later labkit."""


def normal_id(student: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def is_id(student: object) -> bool:
    return isinstance(student, str) and bool(student.strip().strip(".…")) and len(student) <= MOST_ID_CHARACTERS


@dataclass(frozen=True, eq=False)
class Handout:
    """A student's ID picks a place in the pool, and the seed at that place picks the data.

    A seed belongs to one place: it leaves that remainder when divided by the size of the pool. The size goes into the
    data too. So the grader needs no secret to see that a student has not swapped in a friend's seed.
    """

    name: str
    practice: bool
    edition: str  # changes with the data or the questions
    recipe: Recipe | RealTable
    questions: list[Question]
    pool: list[int]  # the seeds of the variants that passed vetting
    keys: list[dict[str, Key]] = field(default_factory=list)  # for each place
    advice: dict[str, str] = field(default_factory=dict)  # each question's hint or rubric
    format: int = FORMAT

    def place(self, student: str) -> int:
        return int(digest(self.name, normal_id(student)), 16) % len(self.pool)

    def variant(self, seed: int) -> pd.DataFrame:
        if self.format == 1:  # where a seed could stand at any place
            return self.recipe.draw(self.name, self.practice, seed)
        return self.recipe.draw(self.name, self.practice, seed, len(self.pool))

    def hint(self, question: Question) -> str:
        return self.advice.get(question.name) or KINDS[question.kind].hint

    def pack(self) -> str:
        """The keys and the advice go only into a practice handout."""
        fields = asdict(self if self.practice else replace(self, keys=[], advice={}))
        version, text = fields.pop("format"), json.dumps(fields, separators=(",", ":"))
        return f"labkit-handout-{version}:{base64.b64encode(zlib.compress(text.encode(), 9)).decode()}"

    @classmethod
    def unpack(cls, packed: str) -> "Handout":
        parts = PACKED.fullmatch(str(packed))
        version, text = (int(parts[1]), parts[2]) if parts else (FORMAT, "")
        if version > FORMAT:
            raise NewerFormatError("This handout was made by a newer labkit. Upgrade labkit to use it.")
        try:
            fields = json.loads(zlib.decompressobj().decompress(base64.b64decode(text), MOST_BYTES))
            fields.pop("seal", None)  # of format 1
            fields["recipe"] = (RealTable if "labels" in fields["recipe"] else Recipe)(**fields["recipe"])
            fields["questions"] = [
                Question(**each | {"choices": tuple(each["choices"])}) for each in fields["questions"]
            ]
            fields["keys"] = [{name: Key(**key) for name, key in keys.items()} for keys in fields["keys"]]
            return cls(**fields, format=version)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error):
            raise LabkitError("The set-up cell has been changed. Copy it from a fresh handout.") from None
