"""Marking a class. Whatever is wrong with a submission gets a status, and what cannot be marked gets no score."""

import ast
import warnings
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property

import pandas as pd

from labkit.errors import LabkitError
from labkit.formats import listing
from labkit.homework.assignment import Assignment
from labkit.homework.handout import Handout, Key, NewerFormatError, normal_id, recognise
from labkit.homework.kinds import Question, is_blank
from labkit.homework.submissions import Record, Submission
from labkit.homework.variants import fingerprint
from labkit.progress import progress


@dataclass
class Mark:
    question: Question
    points: float | None = 0.0  # None until a person has decided
    given: str = ""
    expected: str = ""
    hint: str = ""
    remarks: list[str] = field(default_factory=list)


@dataclass
class Result:
    student: str
    file: str
    flags: dict[str, str] = field(default_factory=dict)  # status -> message
    marks: list[Mark] = field(default_factory=list)
    page: str = ""

    @property
    def name(self) -> str:
        return self.student or f"({self.file})"

    @property
    def score(self) -> float | None:
        return sum(mark.points or 0.0 for mark in self.marks) if self.marks else None

    @property
    def status(self) -> str:
        return "; ".join(self.flags) or "ok"


class UngradableError(Exception):
    """Its arguments are a status and a message."""


@dataclass
class _Variant:
    assignment: Assignment
    data: pd.DataFrame

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.data)

    @cached_property
    def keys(self) -> dict[str, Key]:
        return self.assignment.solve(self.data)


def grade(assignment: Assignment, submissions: list[Submission], roster: dict[str, str] | None) -> list[Result]:
    grader = _Grader(assignment, {normal_id(each.student) for each in submissions} | set(roster or ()))
    results = []
    with progress("Grading") as advance:
        for submission in submissions:
            results.append(result := Result(submission.student, submission.file))
            try:
                grader.mark(submission, result)
            except UngradableError as error:
                result.flags, result.marks = dict([error.args]), []
            advance(1 / len(submissions))
    files = Counter(normal_id(result.student) for result in results)
    for result in results:
        if (student := normal_id(result.student)) and files[student] > 1:
            result.flags["repeated ID"] = (
                f"{files[student]} files carry this ID. Each is listed, and the instructor decides which counts."
            )
        if student and roster is not None and student not in roster:
            result.flags["unknown ID"] = "This ID is not on the roster. It may be mistyped."
        result.student = (roster or {}).get(student, result.student)
    absent = {"no submission": "No readable notebook carries this ID."}
    results += [Result(student, "", dict(absent)) for normal, student in (roster or {}).items() if normal not in files]
    return sorted(results, key=lambda result: (not result.student, normal_id(result.name), result.file))


class _Grader:
    def __init__(self, assignment: Assignment, classmates: set[str]) -> None:
        self.assignment, self.classmates = assignment, classmates
        self._handout, self._variant = cache(self._open), cache(self._draw)

    def _open(self, packed: str) -> Handout:
        if not packed:
            raise UngradableError("unrelated notebook", "This notebook has no set-up cell from a labkit handout.")
        altered = UngradableError("altered handout", "The set-up cell is not the one that was handed out.")
        try:
            handout = Handout.unpack(packed)
            sealed = handout.seal == self.assignment.seal(handout)
        except NewerFormatError as error:
            raise UngradableError("newer labkit", str(error)) from None
        except (LabkitError, RecursionError):
            raise altered from None
        if handout.name != self.assignment.name:
            raise UngradableError("other assignment", f"This notebook is for {str(handout.name)[:80]}.")
        if handout.edition != self.assignment.edition:
            raise UngradableError(
                "other version",
                "Its data or questions differ from the assignment's. Grade it with the file that it was made from.",
            )
        if handout.practice:
            raise UngradableError("practice version", "This is the practice notebook, which checks its own answers.")
        if not sealed:
            raise altered
        return handout

    def _draw(self, handout: Handout, place: int) -> _Variant:
        return _Variant(self.assignment, handout.variant(handout.pool[place]))

    def mark(self, submission: Submission, result: Result) -> None:
        if submission.problem:
            raise UngradableError(*submission.problem)
        handout = self._handout(submission.handout)
        if not submission.student:
            raise UngradableError("missing ID", "The first cell has no ID, so the notebook had no data to work on.")
        if not submission.has_outputs:
            raise UngradableError(
                "no outputs",
                "The outputs were cleared, or it was not saved. Run all the cells, save, and hand it in again.",
            )
        if not submission.records:
            raise UngradableError("no answers", "The notebook was run, but it records no answers.")
        student, variant = normal_id(submission.student), self._variant(handout, handout.place(submission.student))
        expected = (student, variant.fingerprint, handout.edition)
        own = [each for each in submission.records if (normal_id(each.student), each.data, each.edition) == expected]
        foreign = [
            each for each in submission.records if (normal_id(each.student), each.data, each.edition) != expected
        ]
        direct = {each.question for each in own if not each.spare}
        own = [each for each in own if not each.spare or each.question not in direct]
        if foreign := [each for each in foreign if not each.spare or not own]:
            status, message = self._whose(foreign, student)
            if not own:
                raise UngradableError(status, message)
            result.flags[status] = f"{message} Those answers are not counted."
        for question in self.assignment.questions:
            result.marks.append(mark := self._mark_question(question, own, variant, result))
            if not mark.given and any(each.question == question.name for each in foreign):
                mark.points, mark.remarks = None, ["The answer here was recorded for other data."]
            elif (mark.given or mark.points == 0) and (remark := _unrecorded(mark, submission, variant.data)):
                result.flags["unrecorded answer"] = (
                    "Something typed as an answer was not recorded. The feedback page shows it."
                )
                mark.points = mark.points if mark.given else None
                mark.remarks.append(remark)
        order = {question.name: place for place, question in enumerate(self.assignment.questions)}
        places = list(dict.fromkeys(order[each.question] for each in own if each.question in order and not each.spare))
        if places != sorted(places):
            result.flags["reordered cells"] = (
                "The answers are not in the handout's order. That does not affect the marks."
            )

    def _whose(self, foreign: list[Record], student: str) -> tuple[str, str]:
        others = list(dict.fromkeys(each.student for each in foreign if normal_id(each.student) != student))
        what = f"The answers to {listing(dict.fromkeys(each.question[:40] for each in foreign), 4)} were recorded"
        if any(normal_id(other) in self.classmates for other in others):
            return "copied cells", f"{what} under another student's ID, {listing(others)}."
        if others:
            return (
                "ID changed",
                f"{what} under the ID {listing(others)}, which picks other data than the ID now in the first cell.",
            )
        return "other data", f"{what} in a notebook with other data, such as the practice one or an earlier handout."

    def _mark_question(self, question: Question, own: list[Record], variant: _Variant, result: Result) -> Mark:
        mark = Mark(question)
        records = sorted(
            {each.time: each for each in own if each.question == question.name}.values(), key=lambda each: each.time
        )
        if len(records) > 1:
            mark.remarks.append(
                f"This question was answered {len(records)} times. The answer that was run last counts."
            )
            result.flags["repeated answers"] = (
                "Some questions have more than one answer cell. The one that was run last counts."
            )
        try:
            given = question.read(records[-1].value, variant.data) if records else None
        except LabkitError as error:
            result.flags["damaged answer"] = "A recorded answer is not one that labkit could have written."
            return Mark(question, None, remarks=[str(error)])
        mark.given = "" if given is None else question.show(given)
        if question.is_written:
            mark.points = None if mark.given else 0.0
            return mark
        key = variant.keys[question.name]
        if given is not None and question.matches(given, key.answer, variant.data):
            mark.points = question.points
        else:
            mark.expected = question.show(key.answer)
            mark.hint = "" if given is None else recognise(question, given, key, variant.data)
        return mark


def _unrecorded(mark: Mark, submission: Submission, data: pd.DataFrame) -> str:
    """What the student typed, where that is not what was recorded. Only a plain literal can be read without running."""
    typed = submission.typed.get(mark.question.name, [])
    value: object = ...
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(f"({typed[0]}") if len(typed) == 1 else ...
        differs = not is_blank(value) and mark.question.show(mark.question.read(value, data)) != mark.given
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        differs = not mark.given
    if differs:
        return f"The answer cell holds this, but was not run with it, or it was refused: {typed[0].removesuffix(')')}"
    if mark.question.is_written and not mark.given and (text := submission.added_text.strip()):
        return f"No answer was recorded, but the notebook has this added text: {text[:5000]}"
    return ""
