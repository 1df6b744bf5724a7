"""The folder that `labkit grade` writes. It never loses a mark: see `_refuse_to_lose_marks`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.formats import count, listing
from labkit.homework.assignment import GRADEBOOK_COLUMNS, Assignment
from labkit.homework.grading import Result, grade
from labkit.homework.handout import normal_id
from labkit.homework.ledger import Entry, Ledger
from labkit.homework.marks import MarksFile
from labkit.homework.ownership import Owners, find_file, read_joins
from labkit.homework.roster import Person, Roster
from labkit.homework.spreadsheets import as_csv
from labkit.homework.submission import Submission
from labkit.homework.upload import Upload
from labkit.homework.variants import digest
from labkit.templating import render

_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # not allowed as file names on Windows
_TO_SETTLE = ("repeated ID", "unknown ID", "ambiguous ID", "ID conflict", "ID changed")


def grade_into(
    out: Path,
    assignment: Assignment,
    submissions: list[Submission],
    roster: Roster | None,
    join: list[str],
    use: list[str],
    force: bool,
) -> list[str]:
    """Grade, bring in the marks entered by hand, and write every file. Returns what to tell the instructor."""
    last = Ledger.read(out)
    joins = last.joins | read_joins(join, submissions, roster)
    joins = {wrong: right for wrong, right in joins.items() if wrong != normal_id(right)}
    set_aside = _set_aside(last.set_aside, use, submissions, Owners(submissions, roster, joins))
    results = grade(
        assignment, submissions, roster, joins, set_aside, {each.student: each.data_id for each in last.entries}
    )
    marks = MarksFile(out / "marks.csv", assignment, last)
    if not force:
        _refuse_other_gradebook(out, assignment, last)
    marks.apply(results, last.upgrade(out, results) if last.scored_in_format_1 else {})
    if not force:
        _refuse_to_lose_marks(out, results, marks, last)
    _name_pages(results)
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    gradebook = _gradebook(assignment, results)
    ledger = Ledger(
        assignment=assignment.name,
        gradebook=digest(gradebook.hex()),
        points={question.name: question.points for question in assignment.questions},
        entries=list(map(Entry.of, results)),
        rows=marks.signatures,
        marked=marks.marked,
        pages=[result.page for result in results],
        has_upload=roster is not None,
        joins=joins,
        set_aside=set_aside,
    )
    # Either file may be locked by a spreadsheet program, so after each the ledger says what is then on disk.
    write_atomically(out / "marks.csv", marks.text(), "utf-8-sig")  # without the mark, Excel garbles accents
    replace(last, rows=ledger.rows, marked=ledger.marked).write(out)
    write_atomically(out / "gradebook.csv", gradebook)
    ledger.write(out)
    upload = Upload(roster, assignment, _final_scores(results)) if roster else None
    if upload:
        write_atomically(out / "upload.csv", upload.text())
    elif last.has_upload:
        (out / "upload.csv").unlink(missing_ok=True)  # its scores would be out of date
    for stale in set(last.pages) - set(ledger.pages):
        (out / "feedback" / Path(stale).name).unlink(missing_ok=True)
    _write_pages(out, assignment, results)
    return list(_report(out, results, marks, upload))


def _set_aside(earlier: list[str], use: list[str], submissions: list[Submission], owners: Owners) -> list[str]:
    """Choosing a file sets aside its student's other files so far. One that comes later is a repeat again."""
    digests = set(earlier)
    for chosen in (find_file(name, submissions) for name in use):
        person = owners.of_file[chosen.file].person
        digests |= {each.digest for each in submissions if person and owners.of_file[each.file].person is person}
        digests -= {chosen.digest}
    return sorted(digests)


def _refusal(out: Path, cause: str) -> LabkitError:
    return LabkitError(
        f"{out / 'gradebook.csv'} {cause}. Rename it to keep it, choose another --out, or add --force to replace it."
    )


def _refuse_other_gradebook(out: Path, assignment: Assignment, last: Ledger) -> None:
    if (gradebook := out / "gradebook.csv").exists():
        if last.gradebook != digest(gradebook.read_bytes().hex()):
            raise _refusal(out, "has been edited since labkit wrote it")
        if last.assignment != assignment.name:
            raise _refusal(out, f"holds the marks for {last.assignment}")


def _refuse_to_lose_marks(out: Path, results: list[Result], marks: MarksFile, last: Ledger) -> None:
    if not (out / "gradebook.csv").exists():
        return
    graded = {name for each in results if each.is_graded for name in (each.data_id, normal_id(each.name))}
    lost = {
        each.student for each in last.entries if each.is_graded and not {each.data_id, normal_id(each.student)} & graded
    }
    if lost:
        raise _refusal(out, f"has marks for {listing(sorted(lost), 4)}, whose work is now missing or cannot be graded")
    if marks.is_permuted:
        raise LabkitError(
            f"In {marks.path}, {len(marks.changed)} marks have changed places ({listing(marks.changed, 3)}). Was the "
            "points column sorted by itself? Undo that, or add --force if they are right. Nothing was changed."
        )
    if marks.lost:
        raise _refusal(
            out, f"counts {count(len(marks.lost), 'mark')} that marks.csv no longer has ({listing(marks.lost, 3)})"
        )


def _gradebook(assignment: Assignment, results: list[Result]) -> bytes:
    has_repeats = any("repeated ID" in result.flags for result in results)
    heading = [*GRADEBOOK_COLUMNS, *(question.name for question in assignment.questions)]
    rows: list[list[object]] = [[*heading, "file name", "file time"] if has_repeats else [*heading]]
    for result in results:
        points = [each.points for each in result.marks]
        row = [result.name, result.score, assignment.most_points, result.status, *points]
        rows.append([*row, result.file, result.saved] if has_repeats else [*row])
    text = as_csv(rows)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")


def _final_scores(results: list[Result]) -> dict[Person, float | None]:
    """A student with several files has one only if they all agree."""
    scores = defaultdict(set)
    for result in results:
        if result.owner.person:
            scores[result.owner.person].add(result.final_score)
    return {person: own.pop() if len(own) == 1 else None for person, own in scores.items()}


def _report(out: Path, results: list[Result], marks: MarksFile, upload: Upload | None) -> Iterator[str]:
    if upload:
        ways = Counter(result.owner.matched_by for result in results if result.owner.matched_by)
        matched = listing(f"{times} by {way}" for way, times in ways.most_common()) or "none"
        yield f"The roster has {count(len(upload.roster.people), 'student')}. Files matched: {matched}."
    for status, times in Counter(flag for result in results for flag in result.flags or ["ok"]).most_common():
        yield f"{times:5}  {status}"
    to_settle = [f"{each.name}: {each.flags[flag]}" for each in results for flag in _TO_SETTLE if flag in each.flags]
    yield from list(dict.fromkeys(to_settle))[:20]
    if marks.changed:
        yield f"Changed since the last run: the mark of {listing(marks.changed)}."
    if marks.lapsed:
        yield f"No longer counted, as the answer has changed: the mark of {listing(marks.lapsed)}."
    yield f"Wrote {out / 'gradebook.csv'}. Open {out / 'class.html'} for the details."
    if upload:
        yield f"Wrote {out / 'upload.csv'} for your course site."
        yield from upload.remarks()
    if any("to mark" in result.flags for result in results):
        yield f"Enter points for the answers in {out / 'marks.csv'}, and run this again."


def _write_pages(out: Path, assignment: Assignment, results: list[Result]) -> None:
    most, title, graded = assignment.most_points, assignment.title, [each for each in results if each.is_graded]
    written = [
        (task.question, task.rubric, [(each, each.marks[place]) for each in graded if each.marks[place].given])
        for place, task in enumerate(assignment.tasks)
        if task.question.is_written
    ]
    if written:
        page = render("written.html", title=f"{title} (written answers)", written=written)
        write_atomically(out / "written.html", page)
    for result in results:
        write_atomically(out / "feedback" / result.page, render("feedback.html", title=title, result=result, most=most))
    page = render(
        "class.html",
        title=f"{title} (the class)",
        results=sorted(results, key=lambda result: not set(result.flags) - {"to mark"}),
        students=len({result.name for result in results if result.owner.person}),
        scores=[score for score in _final_scores(results).values() if score is not None],
        questions=_question_summaries(assignment, graded),
        most=most,
        written=written,
    )
    write_atomically(out / "class.html", page)


def _name_pages(results: list[Result]) -> None:
    taken: Counter[str] = Counter()
    for result in results:
        name = normal_id(result.name)
        stem = re.sub(r"[^a-z0-9_-]+", "_", name).strip("_-")[:40]
        if stem != name or _RESERVED.fullmatch(stem):
            stem = f"{stem}.{digest(name)[:6]}".lstrip(".").replace(".", "_+")
        taken[stem] += 1
        result.page = f"{stem}{f'+{taken[stem]}' if taken[stem] > 1 else ''}.html"


def _question_summaries(assignment: Assignment, graded: list[Result]) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for place, question in enumerate(assignment.questions):
        marks = [result.marks[place] for result in graded]
        points = [mark.points for mark in marks if mark.points is not None]
        waiting = not points or not question.points or (question.is_written and len(points) < len(marks))
        share = None if waiting else sum(points) / len(points) / question.points
        blank, hints = sum(not mark.given for mark in marks), Counter(mark.hint for mark in marks if mark.is_recognised)
        rows.append({"name": question.name, "share": share, "blank": blank, "mistakes": hints.most_common()})
    return sorted(rows, key=lambda row: 2 if row["share"] is None else row["share"])
