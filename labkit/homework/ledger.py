"""What the last run of `labkit grade` wrote, so that the next can tell what a person has changed since."""

import json
import re
from dataclasses import asdict, dataclass, field
from html import unescape
from pathlib import Path
from typing import Any

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.homework.grading import Mark, Result
from labkit.homework.handout import normal_id
from labkit.homework.variants import digest

FILE = ".labkit-grading.json"
FORMAT = 2


def key_of(data_id: str, question: str, answer: str) -> str:
    """It stands for one student's one answer."""
    return f"k1-{digest(data_id, question, answer)}"


@dataclass(frozen=True)
class Entry:
    """One row of the gradebook."""

    student: str
    data_id: str
    is_graded: bool
    keys: dict[str, str]  # by question

    @classmethod
    def of(cls, result: Result) -> "Entry":
        keys = {mark.question.name: key_of(result.data_id, mark.question.name, mark.answer) for mark in result.marks}
        return cls(result.name, result.data_id, result.is_graded, keys)

    def is_about(self, result: Result) -> bool:
        return self.data_id == result.data_id or normal_id(self.student) == normal_id(result.name)


@dataclass
class Ledger:
    assignment: str = ""
    gradebook: str = ""  # its digest
    points: dict[str, float] = field(default_factory=dict)  # what each question was worth
    entries: list[Entry] = field(default_factory=list)
    rows: dict[str, list[str]] = field(default_factory=dict)  # of marks.csv, by key: what tells each from the others
    marked: dict[str, float | None] = field(default_factory=dict)  # the points in those rows
    pages: list[str] = field(default_factory=list)
    has_upload: bool = False
    joins: dict[str, str] = field(default_factory=dict)
    set_aside: list[str] = field(default_factory=list)
    scored_in_format_1: list[str] | None = None

    @classmethod
    def read(cls, out: Path) -> "Ledger":
        try:
            fields = dict(json.loads((out / FILE).read_bytes()))
            if (version := fields.pop("format")) > FORMAT:
                raise LabkitError(f"{out} was written by a newer labkit. Upgrade, or choose another --out.")
            if version == 1:
                fields["scored_in_format_1"], fields["marked"] = fields.pop("scored"), dict.fromkeys(fields["marked"])
            fields["entries"] = [Entry(**each) for each in fields.get("entries", ())]
            return cls(**fields)
        except LabkitError:
            raise
        except (OSError, ValueError, TypeError, KeyError):
            return cls()

    def write(self, out: Path) -> None:
        write_atomically(out / FILE, json.dumps({"format": FORMAT} | asdict(self)))

    def upgrade(self, out: Path, results: list[Result]) -> dict[str, str]:
        """Format 1 did not note what each student had answered, but its feedback pages show that.

        Returns the new key of each essay whose words now include what was typed beside it.
        """
        pages = dict(filter(None, (_read_page(out / "feedback" / Path(page).name) for page in self.pages)))
        renamed = {}
        for student in self.scored_in_format_1 or ():
            shown, keys = pages.get(student, {}), {}
            for result in (each for each in results if student in (each.data_id, normal_id(each.name))):
                for mark in result.marks:
                    name, present = mark.question.name, key_of(result.data_id, mark.question.name, mark.answer)
                    if name not in shown or shown[name][0] == _as_format_1_showed(mark):
                        keys[name] = present
                    if mark.question.is_written and mark.last_run:
                        renamed[key_of(student, name, str(mark.last_run))] = present
            keys = {name: key_of(student, name, f"(shown) {text}") for name, (text, _) in shown.items()} | keys
            was_graded = not shown or any(text != "none" for text, _ in shown.values())
            self.entries.append(Entry(student, student, was_graded, keys))
            self.points |= {name: worth for name, (_, worth) in shown.items() if worth}
        self.scored_in_format_1 = None
        return renamed


_SHOWN = re.compile(r'<h2>\d+\. (\w+)\s.*?(?:of ([\d.]+)|not marked)</span></h2>.*?"typed">(.*?)</span>', re.DOTALL)


def _read_page(path: Path) -> tuple[str, dict[str, tuple[str, float]]] | None:
    """A student's ID, and for each question the answer and what it was worth."""
    page = path.read_text("utf-8") if path.is_file() else ""
    if not (student := re.search("<strong>(.*?)</strong>", page)):
        return None
    shown = {name: (unescape(text), float(worth or 0)) for name, worth, text in _SHOWN.findall(page)}
    return normal_id(unescape(student[1])), shown


def _as_format_1_showed(mark: Mark) -> str:
    value: Any = mark.last_run
    if isinstance(value, float):
        return f"{value:.6g}"
    return "none" if value is None else mark.question.show(value)
