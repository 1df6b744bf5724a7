"""Marking a class. Whatever is wrong with a submission gets a status, and what cannot be marked gets no score."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

import pandas as pd

from labkit.formats import listing
from labkit.homework.answers import Answer, read_answers
from labkit.homework.assignment import Assignment, Task, solve
from labkit.homework.handout import normal_id
from labkit.homework.ownership import Owner, Owners, is_slip_for
from labkit.homework.roster import Person, Roster
from labkit.homework.submission import Record, Submission
from labkit.homework.variants import fingerprint
from labkit.homework.verification import UngradableError, Verified, Verifier
from labkit.progress import progress
from labkit.questions.kinds import KINDS, Question
from labkit.questions.tasks import Key


@dataclass
class Mark:
    question: Question
    points: float | None  # None until a person has decided
    answer: str  # exactly what was answered. A mark entered by hand holds only while this stays the same
    given: str = ""  # that, for people to read
    expected: str = ""
    hint: str = ""
    is_recognised: bool = False  # the hint is for this very mistake
    doubt: str = ""
    remarks: list[str] = field(default_factory=list)
    last_run: object = None


@dataclass(eq=False)
class Result:
    submission: Submission | None  # None for a student who handed in nothing
    owner: Owner
    flags: dict[str, str]  # status -> message
    marks: list[Mark] = field(default_factory=list)  # one for each question
    is_graded: bool = False
    data_id: str = ""  # the ID under which the work was first done, which a join or a roster does not change
    page: str = ""

    @property
    def file(self) -> str:
        return self.submission.file if self.submission else ""

    @property
    def saved(self) -> str:
        return f"{self.submission.saved:%Y-%m-%d %H:%M}" if self.submission and self.submission.saved else ""

    @property
    def name(self) -> str:
        return self.owner.person.id if self.owner.person else f"({self.file})"

    @property
    def score(self) -> float | None:
        points = [mark.points for mark in self.marks if mark.points is not None]
        return sum(points) if points or self.is_graded else None

    @property
    def final_score(self) -> float | None:
        """The score, once nothing is left for a person to decide."""
        is_open = any(mark.points is None and mark.question.points for mark in self.marks)
        return None if is_open or self.owner.is_disputed else self.score

    @property
    def status(self) -> str:
        return "; ".join(self.flags) or "ok"


def grade(
    assignment: Assignment,
    submissions: list[Submission],
    roster: Roster | None = None,
    joins: dict[str, str] | None = None,
    set_aside: Collection[str] = (),
    data_ids: Mapping[str, str] | None = None,
) -> list[Result]:
    """`set_aside` has the digests of files that do not count, so long as their student has another that does.

    `data_ids` are those of the last run, by student.
    """
    owners = Owners(submissions, roster, joins or {})
    files: dict[object, dict[str, Submission]] = defaultdict(dict)
    for each in submissions:  # the very same file twice is one file
        if each.file not in owners.extras:
            files[owners.of_file[each.file].person or each.file].setdefault(each.digest or each.file, each)
    grader, results = _Grader(assignment, Verifier(assignment, submissions), owners), []
    with progress("Grading") as advance:
        for own in files.values():
            counted = [each for each in own.values() if each.digest not in set_aside] or list(own.values())
            results += _note_repeats([grader.grade(each) for each in counted])
            advance(1 / len(files))
    for person in roster.people if roster else ():
        if person not in files:
            flags = {"no submission": "No file is known to be from this student."}
            results.append(Result(None, Owner(person), flags, _unmarked(assignment, ""), data_id=normal_id(person.id)))
    _separate_data_ids(results, data_ids or {})
    return sorted(results, key=lambda result: (not result.owner.person, normal_id(result.name), result.saved))


def _note_repeats(results: list[Result]) -> list[Result]:
    if len(results) > 1:
        files = listing((f"{each.file} (saved {each.saved or 'at an unknown time'})" for each in results), 10)
        for result in results:
            result.flags["repeated ID"] = (
                f"This student has {len(results)} files: {files}. To say which counts, grade again with --use FILE."
            )
    return results


def _separate_data_ids(results: list[Result], earlier: Mapping[str, str]) -> None:
    """Two students who typed one ID must not share their marks. The one who had it first keeps it."""
    claims = {(each.name, each.data_id) for each in results if each.submission}
    holders = {data_id: student for student, data_id in earlier.items() if (student, data_id) in claims}
    for result in sorted(results, key=lambda each: each.owner.is_disputed):
        apart = f"{result.data_id} as {normal_id(result.name)}"
        if earlier.get(result.name) == apart or holders.setdefault(result.data_id, result.name) != result.name:
            result.data_id = apart


def _unmarked(assignment: Assignment, digest: str) -> list[Mark]:
    return [Mark(question, None, f"(not graded) {digest}") for question in assignment.questions]


@dataclass
class _Variant:
    tasks: list[Task]
    data: pd.DataFrame

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.data)

    @cached_property
    def keys(self) -> dict[str, Key]:
        return solve(self.tasks, self.data)

    def accepts(self, question: Question, given: object) -> bool:
        return self.keys[question.name].accepts(question, given, self.data)


class _Grader:
    def __init__(self, assignment: Assignment, verifier: Verifier, owners: Owners) -> None:
        self.assignment, self.verifier, self.owners = assignment, verifier, owners
        self._variant_at = cache(self._draw)

    def _draw(self, verified: Verified, place: int) -> _Variant:
        return _Variant(verified.tasks, verified.handout.variant(verified.handout.pool[place]))

    def _variant(self, verified: Verified, student: str) -> _Variant:
        return self._variant_at(verified, verified.handout.place(student))

    def grade(self, submission: Submission) -> Result:
        owner = self.owners.of_file[submission.file]
        result = Result(submission, owner, {})
        result.data_id = normal_id(submission.typed_id or result.name)
        try:
            self._mark(submission, result)
            result.is_graded = True
        except UngradableError as error:
            result.flags, result.marks = dict([error.args]), _unmarked(self.assignment, submission.digest)
        result.flags |= owner.flags
        return result

    def _mark(self, submission: Submission, result: Result) -> None:
        if submission.problem:
            raise UngradableError(*submission.problem)
        verified, person = self.verifier.verify(submission.handout), result.owner.person
        if not submission.typed_id or not person:
            raise UngradableError("missing ID", "The first cell has no ID, so the notebook had no data to work on.")
        if not verified.is_certain:
            result.flags["unchecked handout"] = (
                "Its variants are not those that the assignment gives now. Either the assignment was mended since, or "
                "the set-up cell was. Grade it beside the rest of the class to tell."
            )
        own_ids = self._own_ids(submission, verified, person)
        variants = {student: self._variant(verified, student) for student in own_ids}
        result.data_id = own_ids[0]

        def is_own(record: Record) -> bool:
            variant = variants.get(normal_id(record.student))
            return bool(variant and (record.data, record.edition) == (variant.fingerprint, verified.handout.edition))

        data = variants[own_ids[0]].data
        answers = read_answers(submission.cells, [task.question for task in verified.tasks], data, is_own)
        self._flag_notebook(submission, answers, result, any(map(is_own, submission.records)))
        if len(own_ids) > 1 or normal_id(submission.student) != own_ids[0]:
            mended = f"Work was done under the ID {listing(own_ids)}, and is marked on the data that go with it."
            result.flags.setdefault("ID mended", mended)
        strangers = [each for each in submission.earlier_ids if normal_id(each) not in variants]
        for task in verified.tasks:
            answer = answers[task.question.name]
            mark = _mark_question(task, answer, list(variants.values()), result.flags)
            if mark.expected and answer.value is not None:
                self._doubt_if_for(strangers, verified, answer, mark, result)
            if not task.question.points:
                mark.points = 0.0
            mark.last_run = answer.last_run
            result.marks.append(mark)

    def _own_ids(self, submission: Submission, verified: Verified, person: Person) -> list[str]:
        """The IDs whose data this student may have worked on, with the earliest first."""
        typed, handout = submission.typed_id, verified.handout

        def is_own(student: str) -> bool:
            if self.owners.is_own(student, person) or normal_id(student) == normal_id(typed):
                return True
            is_harmless = is_slip_for(student, submission.student) or len(handout.pool) == 1
            return is_harmless and not self.owners.is_someone_elses(student, person)

        used = list(dict.fromkeys(normal_id(each) for each in submission.answering_ids if is_own(each)))[:3]
        is_typed_used = not used or any(normal_id(each.student) == normal_id(typed) for each in submission.records)
        return list(dict.fromkeys([*used, normal_id(typed)])) if is_typed_used else used

    def _flag_notebook(
        self, submission: Submission, answers: dict[str, Answer], result: Result, has_own_records: bool
    ) -> None:
        if foreign := [record for answer in answers.values() for record in answer.foreign]:
            status, message = self._whose(foreign, submission, result)
            if not has_own_records:
                raise UngradableError(status, message)
            result.flags[status] = f"{message} Those answers are not counted."
        if all(answer.is_empty for answer in answers.values()):
            raise UngradableError("no answers", "The notebook has no answers in it. Perhaps it was not saved.")
        if not submission.has_outputs and any(answer.doubt for answer in answers.values()):
            no_outputs = "The outputs were cleared, or it was not saved. Run all the cells, save, and hand it in again."
            if all(answer.value is None for answer in answers.values()):
                raise UngradableError("no outputs", no_outputs)
            result.flags["no outputs"] = no_outputs
        standing = [name for name, answer in answers.items() if answer.value is not None and answer.has_cell]
        if standing != [question.name for question in self.assignment.questions if question.name in standing]:
            result.flags["reordered cells"] = (
                "The answers are not in the handout's order. That does not affect the marks."
            )

    def _whose(self, foreign: list[Record], submission: Submission, result: Result) -> tuple[str, str]:
        others = list(
            dict.fromkeys(each.student for each in foreign if normal_id(each.student) != normal_id(submission.typed_id))
        )
        what = f"The answers to {listing(dict.fromkeys(each.question for each in foreign), 4)} were recorded"
        if any(result.owner.person and self.owners.is_someone_elses(each, result.owner.person) for each in others):
            return "copied cells", f"{what} under another student's ID, {listing(others)}."
        if others:
            advice = f'If both are this student\'s, grade again with --join "{others[0]}={result.name}".'
            return "ID changed", f"{what} under the ID {listing(others)}, which picks other data. {advice}"
        return "other data", f"{what} in a notebook with other data, such as the practice one or an earlier handout."

    def _doubt_if_for(
        self, strangers: list[str], verified: Verified, answer: Answer, mark: Mark, result: Result
    ) -> None:
        """Run All under a new ID records the old literals again, for data that they were not worked out on."""
        for student in strangers[:3]:
            if self._variant(verified, student).accepts(mark.question, answer.value):
                mark.points = None
                mark.doubt = f"That is right for the data of {student}, an ID that this notebook had."
                result.flags["ID changed"] = (
                    f"Some answers are for the data of {student}. If that ID is this student's too, grade again with "
                    f'--join "{student}={result.name}".'
                )


def _mark_question(task: Task, answer: Answer, variants: list[_Variant], flags: dict[str, str]) -> Mark:
    question = task.question
    if answer.value is None:
        exact = answer.typed or "".join(json.dumps(each.value) for each in answer.foreign)
        mark = Mark(question, 0.0 if answer.is_empty else None, f"(no answer) {exact}", answer.typed)
    else:
        exact = answer.value if question.is_written else json.dumps(answer.value)
        mark = Mark(question, None, exact, question.show(answer.value))
    mark.doubt = answer.doubt
    if answer.value is None and answer.foreign:
        mark.given = mark.given or str(answer.foreign[-1].value)[:1000]
        mark.doubt = f"It was recorded under the ID {answer.foreign[-1].student}, for other data."
    elif answer.is_damaged:
        flags["damaged answer"] = "A recorded answer is not one that labkit could have written."
    elif answer.doubt:
        flags["unrecorded answer"] = "Something that was typed could not be taken as an answer automatically."
    if answer.rivals:
        mark.remarks.append("Several cells answer this. The one run last counts, or the lowest if some were not run.")
        flags["repeated answers"] = "Some questions have answer cells that disagree."
    if answer.value is not None and not answer.has_cell and answer.time:
        flags["deleted cell"] = "An answer's cell is gone, so the copy that was kept under hw.check() counts."
    if question.is_written:
        return mark
    if answer.value is not None and any(variant.accepts(question, answer.value) for variant in variants):
        mark.points = question.points
        return mark
    key = variants[0].keys[question.name]
    mark.expected = question.show(key.answer)
    if answer.value is not None:
        mark.points, mark.hint = 0.0, key.recognise(question, answer.value, variants[0].data)
        mark.is_recognised, mark.hint = bool(mark.hint), mark.hint or task.hint or KINDS[question.kind].hint
    return mark
