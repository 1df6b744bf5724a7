"""marks.csv: the points that an instructor enters by hand."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from labkit.data.grid import read_bytes, read_grid
from labkit.errors import LabkitError
from labkit.homework.assignment import Task
from labkit.homework.grading import Mark, Result
from labkit.homework.handout import normal_id
from labkit.homework.kinds import Question
from labkit.homework.variants import digest

COLUMNS = ("question", "student", "answer", "points", "comment", "out_of", "rubric", "note", "key")
KEY_FORMAT = "k1"
Row = dict[str, str]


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


class MarksFile:
    """A row that labkit wrote goes by its key, which stands for the student, the question and the words. So a
    spreadsheet may sort the rows or strip an ID's zeros, and a changed answer never inherits a mark. A row without a
    key is the instructor's own, and overrides any mark. Rows that hold any work are all kept.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.columns = path, list(COLUMNS)
        self._entered: dict[str, Row] = {}
        self._overrides: list[Row] = []
        if path.exists():
            self._read()

    @property
    def marked(self) -> set[str]:
        """What has been given points, so that a later run can tell if any has gone."""
        keys = {key for key, row in self._entered.items() if row.get("points")}
        return keys | {digest(row["student"].lstrip("0"), row["question"]) for row in self._overrides}

    def merge(self, results: list[Result], tasks: list[Task]) -> str:
        """Give the results the points entered for them, and return the file's new text."""
        rows: dict[str, Row] = {}
        for place, task in enumerate(tasks):
            for result in results if task.question.is_written else ():
                if result.marks and (mark := result.marks[place]).given:
                    key = f"{KEY_FORMAT}-{digest(normal_id(result.student), task.question.name, mark.given)}"
                    old = self._entered.get(key, {})
                    self._apply(old, mark, result)
                    out_of = (old.get("points") and old.get("out_of")) or f"{task.question.points:g}"
                    fresh = {
                        "question": task.question.name,
                        "student": result.name,
                        "answer": mark.given,
                        "out_of": out_of,
                    }
                    rows[key] = old | fresh | {"rubric": task.rubric, "note": "", "key": key}
        for key, old in self._entered.items():
            if key not in rows and any(
                value for name, value in old.items() if name in ("points", "comment") or name not in COLUMNS
            ):
                rows[key] = old | {"note": "Not counted: this answer is no longer among the submissions."}
        for row in self._overrides:
            self._override(row, results, [task.question for task in tasks])
        for result in results:
            if any(mark.points is None and mark.given for mark in result.marks):
                result.flags["to mark"] = "A written answer has no mark yet, and the score leaves it out."
        return as_csv(
            [
                self.columns,
                *([row.get(name, "") for name in self.columns] for row in (*rows.values(), *self._overrides)),
            ]
        )

    def _override(self, row: Row, results: list[Result], questions: list[Question]) -> None:
        names, student = [question.name for question in questions], normal_id(row["student"].removeprefix("'"))
        ids = [normal_id(result.student) for result in results]
        whose = [student] if student in ids else list({each for each in ids if each.lstrip("0") == student})
        if len(whose) != 1 or row["question"] not in names:
            raise LabkitError(
                f"{self.path.name} gives {row['student']!r} a mark for {row['question']!r}, "
                "but there is no such student or question."
            )
        for result in (result for result, each in zip(results, ids, strict=True) if each == whose[0]):
            result.marks = result.marks or [Mark(question, None) for question in questions]
            self._apply(row, result.marks[names.index(row["question"])], result)
            result.flags["overridden"] = "The instructor set a mark by hand."

    def _apply(self, row: Row, mark: Mark, result: Result) -> None:
        """Points are out of the row's own `out_of`, so they scale if the question's worth is changed."""
        mark.remarks += filter(None, [row.get("comment", "").removeprefix("'")])
        if row.get("points"):
            points, out_of = _number(row["points"]), _number(row.get("out_of") or str(mark.question.points))
            if not 0 <= points <= out_of < math.inf:
                raise LabkitError(
                    f"In {self.path.name}, the mark of {result.name} for {mark.question.name} is {row['points']!r}. "
                    f"It must be a number from 0 to {out_of:g}; nothing was changed."
                )
            mark.points = points and points * mark.question.points / out_of

    def _read(self) -> None:
        (_, header), *body = read_grid(read_bytes(self.path), delimiters=",;\t").rows.items()
        if not {"key", "points"} <= set(header) or len(set(header)) < len(header):
            raise LabkitError(
                f"{self.path} must start with its own row of distinct headings, with key and points among them."
            )
        self.columns = list(dict.fromkeys([*header, *COLUMNS]))
        for number, cells in body:
            row = dict(zip(header, cells, strict=False))
            key, whole = row.get("key", ""), not any(cells[len(header) :])
            if whole and key.startswith(f"{KEY_FORMAT}-") and key not in self._entered:
                self._entered[key] = row
            elif whole and not key and all(row.get(name) for name in ("student", "question", "points")):
                self._overrides.append(row)
            else:
                raise LabkitError(
                    f"Row {number} of {self.path} needs a key that no other row has, or else no key and a student, a "
                    "question and points. Nothing was changed."
                )


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
