"""marks.csv: the points that an instructor enters for written answers."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from labkit.data.grid import read_bytes, read_rows
from labkit.errors import LabkitError
from labkit.homework.grading import Mark, Result
from labkit.homework.handout import normal_id
from labkit.homework.variants import digest

COLUMNS = ("question", "student", "answer", "points", "comment", "out_of", "rubric", "note", "key")
KEY_FORMAT = "k1"


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """A spreadsheet would run text that starts like a formula, so such text gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
            else f"{cell:g}"
            if isinstance(cell, float)
            else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue().replace("\0", "")


def merge_marks(path: Path, written: list[tuple[Result, Mark, str]]) -> str:
    """Give each written answer the points already entered for it, and return the file's new text.

    A row goes by its key, which stands for the student, the question and the words. So a spreadsheet may sort the
    rows or strip an ID's zeros, and a changed answer never inherits a mark. Rows that hold any work are all kept.
    """
    entered, columns = _read(path) if path.exists() else ({}, list(COLUMNS))
    rows: dict[str, dict[str, object]] = {}
    for result, mark, rubric in written:
        question = mark.question
        key = f"{KEY_FORMAT}-{digest(normal_id(result.student), question.name, mark.given)}"
        old = entered.get(key, {})
        if points := old.get("points"):
            mark.points = _points(
                points, question.points, f"In {path.name}, the mark of {result.name} for {question.name}"
            )
        else:
            result.flags["to mark"] = "A written answer has no mark yet, and the score leaves it out."
        mark.remarks += filter(None, [old.get("comment", "").removeprefix("'")])
        fresh = {"question": question.name, "student": result.name, "answer": mark.given, "out_of": question.points}
        rows[key] = {**old, **fresh, "rubric": rubric, "note": "", "key": key}
    for key, old in entered.items():
        if key not in rows and any(
            value for name, value in old.items() if name in ("points", "comment") or name not in COLUMNS
        ):
            rows[key] = {**old, "note": "Not counted: this answer is no longer among the submissions."}
    return as_csv([columns, *([row.get(name, "") for name in columns] for row in rows.values())])


def _read(path: Path) -> tuple[dict[str, dict[str, str]], list[str]]:
    (_, header), *body = read_rows(read_bytes(path), delimiters=",;\t").items()
    if not {"key", "points"} <= set(header) or len(set(header)) < len(header):
        raise LabkitError(f"{path} must start with its own row of distinct headings, with key and points among them.")
    entered: dict[str, dict[str, str]] = {}
    for number, cells in body:
        row = dict(zip(header, cells, strict=False))
        if any(cells[len(header) :]) or not row.get("key", "").startswith(f"{KEY_FORMAT}-") or row["key"] in entered:
            raise LabkitError(
                f"Row {number} of {path} has lost its key, or repeats one. Mend or delete that row; nothing was "
                "changed."
            )
        entered[row["key"]] = row
    return entered, list(dict.fromkeys([*header, *COLUMNS]))


def _points(text: str, most: float, where: str) -> float:
    try:
        if 0 <= (points := float(text.replace(",", "."))) <= most:
            return points
    except ValueError:
        pass
    raise LabkitError(f"{where} is {text!r}. It must be a number from 0 to {most:g}; nothing was changed.")
