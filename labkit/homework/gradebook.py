"""The folder that `labkit grade` writes. It never loses a mark: see `_refuse_to_lose_marks`."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.formats import count, listing
from labkit.homework.assignment import GRADEBOOK_COLUMNS, Assignment
from labkit.homework.grading import Result
from labkit.homework.handout import normal_id
from labkit.homework.marks import MarksFile, as_csv
from labkit.homework.variants import digest
from labkit.pages import render

LEDGER = ".labkit-grading.json"  # what the last run wrote
LEDGER_FORMAT = 1
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # not allowed as file names on Windows


def write_results(assignment: Assignment, results: list[Result], out: Path, force: bool) -> None:
    ledger, entered = _read_ledger(out), MarksFile(out / "marks.csv")
    marks = entered.merge(results, assignment.tasks)
    if not force:
        _refuse_to_lose_marks(assignment, results, entered, ledger)
    written = [
        (
            task.question,
            task.rubric,
            [(each, each.marks[place]) for each in results if each.marks and each.marks[place].given],
        )
        for place, task in enumerate(assignment.tasks)
        if task.question.is_written
    ]
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    write_atomically(out / "marks.csv", marks, "utf-8-sig")  # without the mark, Excel garbles accents
    if written:
        write_atomically(
            out / "written.html", render("written.html", title=f"{assignment.title} (written answers)", written=written)
        )
    most, blank = assignment.most_points, [None] * len(assignment.questions)
    rows = [
        [each.name, each.score, most, each.status, *([mark.points for mark in each.marks] or blank)] for each in results
    ]
    gradebook = as_csv([[*GRADEBOOK_COLUMNS, *(question.name for question in assignment.questions)], *rows])
    _name_pages(results)
    write_atomically(out / "gradebook.csv", gradebook, "utf-8" if gradebook.isascii() else "utf-8-sig")
    now = {"format": LEDGER_FORMAT, "assignment": assignment.name, "gradebook": _digest_of(out / "gradebook.csv")}
    now |= {
        "scored": sorted(_scored(results)),
        "marked": sorted(entered.marked),
        "pages": [result.page for result in results],
    }
    write_atomically(out / LEDGER, json.dumps(now))
    for stale in set(ledger.get("pages", ())) - {result.page for result in results}:
        (out / "feedback" / Path(stale).name).unlink(missing_ok=True)
    for result in results:
        write_atomically(
            out / "feedback" / result.page, render("feedback.html", title=assignment.title, result=result, most=most)
        )
    page = render(
        "class.html",
        title=f"{assignment.title} (the class)",
        results=sorted(results, key=lambda result: not set(result.flags) - {"to mark"}),
        scores=[result.score for result in results if result.marks],
        questions=_question_summaries(assignment, results),
        most=most,
        written=written,
    )
    write_atomically(out / "class.html", page)


def _digest_of(path: Path) -> str:
    return digest(path.read_bytes().hex())


def _scored(results: list[Result]) -> set[str]:
    return {normal_id(result.student) for result in results if result.marks}


def _read_ledger(out: Path) -> dict[str, Any]:
    try:
        ledger = dict(json.loads((out / LEDGER).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    if ledger.get("format") != LEDGER_FORMAT:
        raise LabkitError(f"{out} was written by a newer labkit. Upgrade, or choose another --out.")
    return ledger


def _refuse_to_lose_marks(
    assignment: Assignment, results: list[Result], entered: MarksFile, ledger: dict[str, Any]
) -> None:
    gradebook = entered.path.with_name("gradebook.csv")
    if not gradebook.exists():
        return
    if ledger.get("gradebook") != _digest_of(gradebook):
        cause = "has been edited since labkit wrote it"
    elif ledger["assignment"] != assignment.name:
        cause = f"holds the marks for {ledger['assignment']}"
    elif lost := sorted(set(ledger["scored"]) - _scored(results)):
        cause = f"has marks for {listing(lost, 4)}, who would now have none"
    elif gone := set(ledger["marked"]) - entered.marked:
        cause = f"counts {count(len(gone), 'mark')} that marks.csv no longer has"
    else:
        return
    raise LabkitError(f"{gradebook} {cause}. Rename it to keep it, choose another --out, or add --force to replace it.")


def _name_pages(results: list[Result]) -> None:
    taken: Counter[str] = Counter()
    for result in results:
        name = normal_id(result.name)
        stem = re.sub(r"[^a-z0-9_-]+", "_", name).strip("_-")[:40]
        if stem != name or _RESERVED.fullmatch(stem):
            stem = f"{stem}.{digest(name)[:6]}".lstrip(".").replace(".", "_+")
        taken[stem] += 1
        result.page = f"{stem}{f'+{taken[stem]}' if taken[stem] > 1 else ''}.html"


def _question_summaries(assignment: Assignment, results: list[Result]) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for place, question in enumerate(assignment.questions):
        marks = [result.marks[place] for result in results if result.marks]
        points = [mark.points for mark in marks if mark.points is not None]
        waiting = not points or not question.points or any(mark.points is None and mark.given for mark in marks)
        rows.append(
            {
                "name": question.name,
                "share": None if waiting else sum(points) / len(points) / question.points,
                "blank": sum(not mark.given for mark in marks),
                "mistakes": Counter(mark.hint for mark in marks if mark.hint).most_common(),
            }
        )
    return sorted(rows, key=lambda row: 2 if row["share"] is None else row["share"])
