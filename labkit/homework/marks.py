"""marks.csv: the points that an instructor enters by hand.

Each row's key stands for one student's one answer, so a changed answer never inherits a mark. A row that the instructor
adds gets the key of the answer that the last run showed. Rows that hold any work are kept for good.
"""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from labkit.errors import LabkitError, suggestion
from labkit.formats import listing
from labkit.homework.assignment import Assignment
from labkit.homework.grading import Mark, Result
from labkit.homework.handout import normal_id
from labkit.homework.ledger import Entry, Ledger, key_of
from labkit.homework.roster import Person, Roster, loose_id
from labkit.homework.spreadsheets import as_csv, local_delimiter, read_rows
from labkit.homework.variants import digest

COLUMNS = ("question", "student", "answer", "points", "comment", "out_of", "rubric", "note", "key")
_OURS = set(COLUMNS) - {"points", "comment"}
_LAPSED = "Not counted: this is no longer the student's answer. To count it for the present one, clear its key."
Row = dict[str, str]


class MarksFile:
    def __init__(self, path: Path, assignment: Assignment, ledger: Ledger) -> None:
        self.path, self._assignment, self._ledger = path, assignment, ledger
        self._columns, self._delimiter = list(COLUMNS), local_delimiter()
        self._rows: dict[str, Row] = {}  # by key
        self._numbers: dict[str, int] = {}  # of those rows in the file
        self._added: dict[int, Row] = {}  # by row number
        self._released: set[str] = set()  # keys that are gone, but whose marks are not
        if path.exists():
            self._read()
        self.lapsed: list[str] = []
        marked = self.marked
        before = {key: points for key, points in ledger.marked.items() if points is not None and key in marked}
        now = {key: _number(self._rows[key]["points"]) for key in before}
        self.changed = [_whose(self._rows[key]) for key in before if now[key] != before[key]]
        self.is_permuted = len(self.changed) > 2 and sorted(now.values()) == sorted(before.values())

    @property
    def marked(self) -> dict[str, float | None]:
        return {key: _number(row["points"]) for key, row in self._rows.items() if row["points"]}

    @property
    def lost(self) -> list[str]:
        """The marks that the last run had, and that are no longer in the file."""
        gone = self._ledger.marked.keys() - self.marked.keys() - self._released
        return sorted(" for ".join(self._ledger.rows.get(key, ["a question", "a student"])[:2]) for key in gone)

    @property
    def signatures(self) -> dict[str, list[str]]:
        return {key: _signature(row) for key, row in self._rows.items()}

    def text(self) -> str:
        rows = (row | {"out_of": _number(row["out_of"])} for row in self._rows.values())
        return as_csv(
            [self._columns, *([row.get(name, "") for name in self._columns] for row in rows)], self._delimiter
        )

    def apply(self, results: list[Result], renamed: Mapping[str, str]) -> None:
        """Give the results the points entered for them, and add a row for each answer that awaits a person."""
        present: dict[str, list[tuple[Result, Mark, str]]] = {}
        for place, task in enumerate(self._assignment.tasks):
            for result in results:
                mark = result.marks[place]
                key = key_of(result.data_id, task.question.name, mark.answer)
                present.setdefault(key, []).append((result, mark, task.rubric))
        self._rename(renamed)
        self._refuse_if_shuffled({key: _signature(_describe(*each[0])) for key, each in present.items()})
        for number, row in self._added.items():
            self._adopt(number, row, results)
        rows = {}
        for key, answers in present.items():
            result, mark, rubric = answers[0]
            old = self._rows.get(key, dict.fromkeys(COLUMNS, ""))
            if _holds_work(old) or (result.is_graded and mark.points is None):
                out_of = old["out_of"] if old["points"] and _number(old["out_of"]) > 0 else f"{mark.question.points:g}"
                rows[key] = old | _describe(result, mark, rubric) | {"out_of": out_of, "key": key}
                for result, mark, _ in answers:
                    self._give(rows[key], mark, result)
                # Every row of a question is on one scale, that of the pages.
                if old["points"] and mark.question.points and _number(out_of) != mark.question.points:
                    points = f"{mark.points:.12g}".replace(".", "," if self._delimiter == ";" else ".")
                    rows[key] |= {"points": points, "out_of": f"{mark.question.points:g}"}
        for key, old in self._rows.items():
            if key not in rows and _holds_work(old):
                rows[key] = old | {"note": _LAPSED, "key": key}
                if old["points"] and old["note"] != _LAPSED:
                    self.lapsed.append(_whose(old))
        self._rows = rows
        for result in results:
            if result.is_graded and any(mark.points is None for mark in result.marks):
                result.flags["to mark"] = "An answer awaits its mark in marks.csv, and the score leaves it out."

    def _rename(self, renamed: Mapping[str, str]) -> None:
        for old, new in renamed.items():
            if old in self._rows and new not in self._rows:
                self._rows[new], self._numbers[new] = self._rows.pop(old), self._numbers.pop(old)
                if old in self._ledger.marked:
                    self._ledger.marked[new] = self._ledger.marked.pop(old)

    def _refuse_if_shuffled(self, present: dict[str, list[str]]) -> None:
        """A spreadsheet may respell a cell, but only a sort can make it read as that of another row."""
        written = present | self._ledger.rows
        in_use = [set(column) for column in zip(*written.values(), strict=True)]
        shuffled = []
        for key, row in self._rows.items():
            if key in written:
                cells = zip(_signature(row), written[key], in_use, strict=True)
                if any(cell and cell != own and cell in others for cell, own, others in cells):
                    shuffled.append(f"{self._numbers[key]} ({row['student']})")
        if shuffled:
            raise LabkitError(
                f"In {self.path}, the key belongs to another student or answer in row {listing(shuffled, 12)}. Was it "
                "sorted without its key column? Undo that; or, if each mark is still beside its student, clear the "
                "keys. Nothing was changed."
            )

    def _adopt(self, number: int, row: Row, results: list[Result]) -> None:
        """Tie a row that has no key to the answer that the instructor was looking at."""
        questions = {question.name.casefold(): question for question in self._assignment.questions}
        if not (question := questions.get(row["question"].casefold())):
            raise self._error(
                number, f"there is no question {row['question']!r}. {suggestion(row['question'], questions)}"
            )
        entries = self._entries_of(row["student"], number, results)
        keys = {entry.keys[question.name] for entry in entries if question.name in entry.keys}
        keys = keys or {Entry.of(each).keys[question.name] for each in results if entries[0].is_about(each)}
        # A row whose key was cleared still says which answer it was for.
        was = [key for key, old in self._ledger.rows.items() if old == _signature(row) and key not in self._rows]
        self._released.update([*was, digest(row["student"].lstrip("0"), row["question"])])  # the last, in format 1
        if was and row["note"] != _LAPSED:
            keys = set(was[:1])
        out_of = row["out_of"] or f"{self._ledger.points.get(question.name) or question.points:g}"
        for key in keys or [key_of(entries[0].data_id, question.name, "(unknown)")]:
            old = self._rows.get(key, {})
            if key in self._numbers and self._is_new(key) and _number(old["points"]) != _number(row["points"]):
                raise self._error(number, f"the answer also has a new mark in row {self._numbers[key]}. Keep one.")
            filled = {name: value for name, value in row.items() if value}
            self._rows[key] = row | old | filled | {"question": question.name, "out_of": out_of, "note": ""}
            self._numbers.pop(key, None)

    def _is_new(self, key: str) -> bool:
        points = self._rows[key]["points"]
        return bool(points) and self._ledger.marked.get(key, math.nan) not in (None, _number(points))

    def _entries_of(self, student: str, number: int, results: list[Result]) -> list[Entry]:
        """The rows of the last gradebook that a name means, or of this one if that had none."""
        known = {result.name: dict(result.owner.person.ids if result.owner.person else {}) for result in results}
        for each in (*map(Entry.of, results), *self._ledger.entries):
            if each.student in known or not any(map(each.is_about, results)):
                known.setdefault(each.student, {}).update(
                    {"shown": each.student, f"typed {each.data_id}": each.data_id}
                )
        people = {Person(ids): name for name, ids in known.items()}
        found = [people[person] for person in Roster(list(people)).find(student.removeprefix("'"))]
        found = [name for name in found if normal_id(name) == normal_id(student)] or found
        if len(found) != 1:
            cause = f"could be {listing(found)}." if found else f"is not in the class. {suggestion(student, known)}"
            raise self._error(number, f"{student!r} {cause}")
        own = [result for result in results if result.name == found[0]]
        earlier = [each for each in self._ledger.entries if each.student == found[0] or any(map(each.is_about, own))]
        return [each for each in earlier if each.is_graded] or earlier or list(map(Entry.of, own))

    def _give(self, row: Row, mark: Mark, result: Result) -> None:
        """Points are out of the row's own `out_of`, so they scale if the question's worth is changed."""
        if row["comment"]:
            mark.remarks.append(row["comment"].removeprefix("'"))
        if not row["points"] or not mark.question.points:
            return
        points, out_of = _number(row["points"]), _number(row["out_of"])
        if not 0 <= points <= out_of < math.inf:
            raise LabkitError(
                f"In {self.path.name}, the mark of {result.name} for {mark.question.name} is {row['points']!r}. "
                f"It must be a number from 0 to {out_of:g}; nothing was changed."
            )
        if not (mark.question.is_written and mark.given):
            result.flags["overridden"] = "The instructor set a mark by hand."
        mark.points = points * mark.question.points / out_of

    def _read(self) -> None:
        rows, self._delimiter = read_rows(self.path, lambda cell: cell.casefold() in COLUMNS)
        (_, header), *body = rows.items()
        header = [cell.casefold() if cell.casefold() in COLUMNS else cell for cell in header]
        while not header[-1]:
            header.pop()
        if not {"key", "points"} <= set(header) or len(set(header)) < len(header):
            raise LabkitError(
                f"{self.path} must start with its own row of distinct headings, with key and points among them."
            )
        self._columns = list(dict.fromkeys([*header, *COLUMNS]))
        for number, cells in body:
            row = dict.fromkeys(self._columns, "") | dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]):
                raise self._error(number, "there are more cells than headings.")
            if row["key"] in self._rows:
                raise self._error(number, f"the key is also that of row {self._numbers[row['key']]}. Clear one.")
            if re.fullmatch(r"k1-\w+", row["key"]):
                self._rows[row["key"]], self._numbers[row["key"]] = row, number
            elif row["key"] or not (row["student"] and row["question"]):
                raise self._error(number, "there must be a key that labkit wrote, or else a student and a question.")
            elif _holds_work(row):
                self._added[number] = row

    def _error(self, number: int, cause: str) -> LabkitError:
        return LabkitError(f"In row {number} of {self.path}, {cause} Nothing was changed.")


def _describe(result: Result, mark: Mark, rubric: str) -> Row:
    notes = [mark.doubt]
    if "repeated ID" in result.flags:
        notes.append(f"From {result.file}, saved {result.saved}.")
    return {
        "question": mark.question.name,
        "student": result.name,
        "answer": mark.given,
        "rubric": rubric or (mark.expected and f"The key is {mark.expected}"),
        "note": " ".join(notes).strip(),
    }


def _whose(row: Row) -> str:
    return f"{row['question']} for {row['student']}"


def _signature(row: Row) -> list[str]:
    """What a row says, as far as that survives a spreadsheet."""
    letters = re.sub(r"[^a-z0-9]", "", row["answer"].casefold())
    return [row["question"], loose_id(row["student"]), letters and digest(letters)]


def _holds_work(row: Row) -> bool:
    return any(value for name, value in row.items() if name not in _OURS)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
