"""One student's answers to one lesson.

They go into the notebook's own outputs, which is what is handed in. Running a cell again wipes its output, so they also
go into the user's Jupyter folder. A new kernel takes the later of the two.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.notebook.cell_output import this_notebook
from labkit.notebook.work import place_for
from labkit.questions.banks import Asked, Bank
from labkit.questions.records import Answer, Attempt, Record, read_record, records_in

_kept: dict[Path, "Answers"] = {}


class Answers:
    def __init__(self, bank: Bank, file: Path) -> None:
        self._file, self._lock = file, threading.RLock()
        self.record = Record(lesson=bank.name).merged(self._stored(bank.name))
        self.watchers: dict[object, Callable[[str], None]] = {}  # each is told which question changed, or ""

    @staticmethod
    def of(bank: Bank) -> "Answers":
        notebook = this_notebook()  # two students' notebooks in one folder must not share their answers
        place = place_for(notebook and notebook.name, bank.name)
        file = place.with_name(f"answers-{place.name}.json")
        if file not in _kept:
            _kept[file] = Answers(bank, file)
        answers = _kept[file]
        answers.record.title, answers.record.questions = bank.title, len(bank.asked)
        return answers

    def _stored(self, lesson: str) -> Iterator[Record]:
        yield from self._on_the_shelf()
        if notebook := this_notebook():
            with suppress(OSError, json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError):
                yield from (each for each in records_in(json.loads(notebook.read_bytes())) if each.lesson == lesson)

    def _on_the_shelf(self) -> list[Record]:
        with suppress(OSError, json.JSONDecodeError, UnicodeDecodeError):
            return list(filter(None, [read_record(json.loads(self._file.read_bytes()))]))
        return []

    def to(self, asked: Asked) -> Answer:
        return self.record.answers.get(asked.question.name, Answer())

    def add(self, asked: Asked, attempt: Attempt) -> None:
        """A guess stands once it is made. A sentence replaces the one before."""
        before = self.to(asked)
        if not (asked.settings.predict and (before.attempts or before.revealed)):
            attempts = [attempt] if attempt.right is None else [*before.attempts, attempt]
            self._change(asked, Answer(attempts=attempts, revealed=before.revealed))

    def reveal(self, asked: Asked) -> None:
        self._change(asked, self.to(asked).model_copy(update={"revealed": True}))

    def draft(self, asked: Asked, text: str) -> None:
        """It comes several times a second, and no output shows it, so nobody is told."""
        with self._lock:
            self.record.change(asked.question.name, self.to(asked).model_copy(update={"draft": text}))
            self._write()

    def sign(self, student: str) -> None:
        with self._lock:
            self.record.student, self.record.named_at = student.strip()[:100], time.time()
            self._keep("")

    def clear(self) -> None:
        with self._lock:
            for name in list(self.record.answers):
                self.record.change(name, Answer())
            self._keep("")

    def _change(self, asked: Asked, answer: Answer) -> None:
        with self._lock:
            answer.prompt = asked.question.prompt
            self.record.change(asked.question.name, answer)
            self._keep(asked.question.name)

    def _keep(self, changed: str) -> None:
        self._write()
        for watcher in list(self.watchers.values()):
            watcher(changed)

    def _write(self) -> None:
        """Another kernel may have the same lesson open. A full or read-only disk must not stop the lesson."""
        self.record = self.record.merged(self._on_the_shelf())
        with suppress(OSError, LabkitError):
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(self._file, self.record.model_dump_json())
