"""Reading what a class handed in, as data. Archives are read in memory, and nothing in them is unpacked or run."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from labkit.data.grid import read_bytes, read_grid
from labkit.errors import LabkitError
from labkit.homework.handout import FORMAT, PACKED, RECORD, is_id, normal_id
from labkit.homework.kinds import MOST_CHARACTERS

MOST_FILES = 5_000
MOST_BYTES = 30_000_000  # of one notebook
MOST_TOTAL_BYTES = 4_000_000_000
_TYPED_ID = re.compile(r"""^student\s*=\s*(["'])([^\\\n]*?)\1\s*(?:#.*)?$""", re.MULTILINE)
_ANSWER_CALL = re.compile(r"""^hw\.answer\(\s*["'](\w+)["']\s*,""", re.MULTILINE)
# Some course sites head their column of names Student, so the more exact headings go first.
_ID_HEADINGS = ("student id", "student_id", "sis user id", "id number", "username", "id", "student")


@dataclass(frozen=True)
class Record:
    question: str
    value: Any
    time: float
    student: str
    data: str
    edition: str
    spare: bool  # a copy in the last cell's output, which counts only where the answer's own output is gone


@dataclass
class Submission:
    file: str
    problem: tuple[str, str] | None = None  # a status and its message, if the file could not be read
    student: str = ""
    handout: str = ""
    records: list[Record] = field(default_factory=list)  # from the top of the notebook down
    has_outputs: bool = False
    typed: dict[str, list[str]] = field(default_factory=dict)  # by question, the code of each call that answers it
    added_text: str = ""  # of the Markdown cells that the student added


def read_submissions(source: Path, apart_from: Path) -> list[Submission]:
    if source.is_dir():
        paths = [path for path in sorted(source.rglob("*")) if path.is_file()]
        out = apart_from.resolve()
        if out == source.resolve():
            raise LabkitError("--out is the folder of submissions. Give the results a folder of their own.")
        paths = [
            path for path in paths if not path.resolve().is_relative_to(out) or source.resolve().is_relative_to(out)
        ]
        return _read_all(
            [(path.relative_to(source).as_posix(), path.stat().st_size, partial(path.open, "rb")) for path in paths]
        )
    if not source.is_file():
        raise LabkitError(f"There is no folder or zip file named {source}.")
    if source.suffix.lower() == ".ipynb":
        return _read_all([(source.name, source.stat().st_size, partial(source.open, "rb"))])
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise LabkitError(f"{source} is not a zip file, or is damaged. Download it again, or give a folder.") from None
    with archive:
        entries = sorted(
            (entry for entry in archive.infolist() if not entry.is_dir()), key=lambda entry: entry.filename
        )
        return _read_all([(entry.filename, entry.file_size, partial(_open_entry, archive, entry)) for entry in entries])


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others cannot be read bit by bit
        raise zipfile.BadZipFile("unusual compression")
    return archive.open(entry)


def _read_all(files: list[tuple[str, int, Callable[[], IO[Any]]]]) -> list[Submission]:
    files = [each for each in files if not _is_litter(each[0])]
    if not files:
        raise LabkitError("There are no files to grade there.")
    if len(files) > MOST_FILES or sum(size for _, size, _ in files if size <= MOST_BYTES) > MOST_TOTAL_BYTES:
        raise LabkitError(
            f"The limits are {MOST_FILES:,} files and {MOST_TOTAL_BYTES // 10**9} GB. Grade the class in parts."
        )
    return [_read(*each) for each in files]


def _is_litter(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/"))
    return bool(
        {"__MACOSX", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db", ".git"} & set(path.parts)
    ) or path.name.startswith("._")


def _read(name: str, size: int, opener: Callable[[], IO[Any]]) -> Submission:
    if size > MOST_BYTES:
        return Submission(
            name,
            (
                "too large",
                f"The file is over {MOST_BYTES // 10**6} MB. Remove its large outputs, and hand it in again.",
            ),
        )
    try:
        with opener() as file:
            content = file.read(size)
        if not content.strip():
            return Submission(
                name, ("empty file", "The file has nothing in it. It was probably uploaded before it was saved.")
            )
        return _from_notebook(name, json.loads(content))
    except Exception:  # whatever is wrong with one file, the rest must still be graded
        if name.lower().endswith(".ipynb"):
            return Submission(
                name, ("corrupt file", "The file is not a readable notebook. It may have been cut short.")
            )
        return Submission(
            name, ("not a notebook", "Only the .ipynb file itself can be graded, not a PDF, a script or an archive.")
        )


def _from_notebook(name: str, notebook: dict[str, Any]) -> Submission:
    submission, ran_as = Submission(name), ""
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] != "code":
            submission.added_text += f"{source}\n" * (not str(cell.get("id", "cell-")).startswith("cell-"))
            continue
        calls = list(_ANSWER_CALL.finditer(source))
        for call, end in zip(calls, [*(each.start() for each in calls[1:]), len(source)], strict=False):
            submission.typed.setdefault(call[1], []).append(source[call.end() : end].strip()[:MOST_CHARACTERS])
        if not submission.handout and (packed := PACKED.search(source)):
            submission.handout = packed[0]
        if not submission.student and (typed := _TYPED_ID.search(source)) and is_id(typed[2]):
            submission.student = typed[2].strip()
        for stamp in (output["data"][RECORD] for output in cell.get("outputs", ()) if RECORD in output.get("data", ())):
            if stamp["format"] > FORMAT:
                submission.problem = (
                    "newer labkit",
                    "The notebook was run with a newer labkit. Upgrade, and grade again.",
                )
                return submission
            submission.has_outputs, ran_as = True, ran_as or str(stamp["student"])
            submission.records += _records(stamp)
    # A first cell that says anything but a plain string cannot be read without running it.
    if not submission.student and is_id(ran_as):
        submission.student = ran_as
    return submission


def _records(stamp: dict[str, Any]) -> Iterator[Record]:
    for each in stamp["answers"]:
        student, data, edition = (str(stamp[name])[:200] for name in ("student", "data", "edition"))
        yield Record(str(each["question"]), each["value"], float(each["time"]), student, data, edition, "spare" in each)


def read_roster(path: Path) -> dict[str, str]:
    """From each ID's normal form to its spelling in the roster."""
    rows = list(read_grid(read_bytes(path), delimiters=",;\t").rows.values())
    for place, row in enumerate(rows[:10]):
        headings = [cell.casefold() for cell in row]
        if found := [headings.index(name) for name in _ID_HEADINGS if name in headings]:
            return _ids(cells[found[0]] for cells in rows[place + 1 :] if len(cells) > found[0])
    if any(sum(map(bool, row)) > 1 for row in rows):
        raise LabkitError(f"{path.name} has several columns. Head the one that holds the IDs 'student'.")
    return _ids(max(row) for row in rows)


def _ids(cells: Iterator[str]) -> dict[str, str]:
    if not (ids := {normal_id(cell): cell for cell in cells if cell}):
        raise LabkitError("The roster has a heading, but no IDs under it.")
    return ids
