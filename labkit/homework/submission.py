"""A saved notebook as plain data: its cells, and the records that labkit left in their outputs."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from labkit.homework.calls import parse
from labkit.homework.handout import PACKED, is_id
from labkit.questions import records

RECORD = "application/vnd.labkit.homework+json"
RECORD_FORMAT = 2
MOST_BYTES = 30_000_000  # of one notebook


@dataclass(frozen=True)
class Record:
    """What `hw.answer` stored in a cell's output."""

    question: str
    value: Any
    time: float
    student: str
    data: str
    edition: str
    code: str | None = None  # the cell as it was run. Format 1 does not have it
    spare: bool = False  # format 1 kept a hidden copy of each answer under `hw.check()`


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    records: tuple[Record, ...] = ()


@dataclass
class Submission:
    file: str
    saved: datetime | None = None
    digest: str = ""  # of the file's bytes
    problem: tuple[str, str] | None = None  # a status and its message, if the file could not be read
    typed_id: str = ""  # in the first cell, where it picks the data
    corrected_id: str = ""  # given to `hw.correct_id`
    earlier_ids: list[str] = field(default_factory=list)  # that the set-up cell found answers under
    handout: str = ""
    cells: list[Cell] = field(default_factory=list)
    has_outputs: bool = False
    lessons: list[records.Record] = field(default_factory=list)  # of the questions in a lesson

    @property
    def student(self) -> str:
        """Who the notebook says that it is from."""
        return self.corrected_id or self.typed_id

    @property
    def records(self) -> list[Record]:
        return [record for cell in self.cells for record in cell.records]

    @property
    def answering_ids(self) -> list[str]:
        """Every ID that answers were recorded under, now or before."""
        return list(dict.fromkeys([*self.earlier_ids, *(record.student for record in self.records)]))


def read_submission(file: str, content: bytes) -> Submission:
    """A file that cannot be read gives a Submission with a `problem`."""
    try:
        return _from_notebook(file, json.loads(content))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        if not content.strip():
            problem = "empty file", "The file has nothing in it. It was probably uploaded before it was saved."
        elif file.lower().endswith(".ipynb"):
            problem = "corrupt file", "The file is not a readable notebook. It may have been cut short."
        else:
            problem = "not a notebook", "Only the .ipynb file itself can be graded, not a PDF, a script or an archive."
    return Submission(file, problem=problem)


def _from_notebook(file: str, notebook: dict[str, Any]) -> Submission:
    submission, ran_as = Submission(file), ""
    try:
        submission.lessons = list(records.records_in(notebook))
    except records.NewerRecordError as error:
        return Submission(file, problem=("newer labkit", str(error)))
    for cell in notebook["cells"]:
        source, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        stamps = [output["data"][RECORD] for output in cell.get("outputs", ()) if RECORD in output.get("data", ())]
        if any(stamp["format"] > RECORD_FORMAT for stamp in stamps):
            submission.problem = "newer labkit", "The notebook was run with a newer labkit. Upgrade, and grade again."
            return submission
        submission.cells.append(Cell(is_code, source, tuple(each for stamp in stamps for each in _records(stamp))))
        for stamp in stamps:
            submission.has_outputs, ran_as = True, ran_as or str(stamp["student"])
            submission.earlier_ids += [each for each in stamp.get("earlier_ids", ())[:10] if is_id(each)]
        if is_code and (packed := PACKED.search(source)):
            submission.handout = submission.handout or packed[0]
        elif is_code and ("student" in source or "correct_id" in source):
            _read_ids(source, submission)
    # A first cell that says anything but a plain string cannot be read without running it.
    if not submission.typed_id and is_id(ran_as):
        submission.typed_id = ran_as
    return submission


def _read_ids(source: str, submission: Submission) -> None:
    for statement in parse(source) or ():
        match statement:
            case ast.Assign([ast.Name("student")], ast.Constant(str(student))) if is_id(student):
                # Once the set-up cell has taken the ID, `student` is a variable like any other.
                if not submission.typed_id or not submission.handout:
                    submission.typed_id = student.strip()
            case ast.Expr(ast.Call(ast.Attribute(attr="correct_id"), [ast.Constant(str(student))])) if is_id(student):
                submission.corrected_id = student.strip()


def _records(stamp: dict[str, Any]) -> Iterator[Record]:
    student, data, edition = (str(stamp[name])[:200] for name in ("student", "data", "edition"))
    for each in stamp["answers"]:
        code = None if each.get("code") is None else str(each["code"])
        yield Record(
            str(each["question"]), each["value"], float(each["time"]), student, data, edition, code, "spare" in each
        )
