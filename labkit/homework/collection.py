"""Gathering what a class handed in. Archives are read in memory, and nothing in them is unpacked or run."""

import hashlib
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from labkit.errors import LabkitError
from labkit.homework.submission import MOST_BYTES, Submission, read_submission

MOST_FILES = 5_000
MOST_TOTAL_BYTES = 4_000_000_000
_LITTER = {"__MACOSX", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"}
_SITES_OWN = re.compile(r"index\.html|submission_metadata\.(yml|json)|metadata\.yml|.*_attempt_[\d-]{19}\.txt")


@dataclass(frozen=True)
class _File:
    name: str
    size: int
    saved: datetime | None
    open: Callable[[], IO[Any]]


def collect(sources: list[Path], out: Path, roster: Path | None = None) -> list[Submission]:
    """Every file in these folders and zips, apart from the results and the roster."""
    with ExitStack() as archives:
        files = [file for source in sources for file in _files_in(source, out, roster, archives)]
        files = [file for file in files if not _is_nobodys_work(file.name)]
        if not files:
            raise LabkitError("There are no files to grade there.")
        if len(files) > MOST_FILES or sum(file.size for file in files if file.size <= MOST_BYTES) > MOST_TOTAL_BYTES:
            raise LabkitError(
                f"The limits are {MOST_FILES:,} files and {MOST_TOTAL_BYTES // 10**9} GB. Grade the class in parts."
            )
        seen: Counter[str] = Counter()
        submissions = []
        for file in files:
            seen[file.name] += 1  # two folders may each hold a file of this name
            name = file.name if seen[file.name] == 1 else f"{file.name} ({seen[file.name]})"
            submissions.append(replace(_read(file), file=name, saved=file.saved))
        return submissions


def _files_in(source: Path, out: Path, roster: Path | None, archives: ExitStack) -> Iterator[_File]:
    if source.is_dir():
        if out.resolve() == source.resolve():
            raise LabkitError("--out is the folder of submissions. Give the results a folder of their own.")
        for path in sorted(source.rglob("*")):
            is_result = path.resolve().is_relative_to(out.resolve()) and not source.resolve().is_relative_to(
                out.resolve()
            )
            if not path.is_file() or is_result or (roster and path.samefile(roster)):
                continue
            name = path.relative_to(source).as_posix()
            archive = _open_zip(path, archives) if path.suffix.lower() == ".zip" else None
            yield from _entries(archive, f"{name}/") if archive else [_on_disk(path, name)]
    elif not source.is_file():
        raise LabkitError(f"There is no folder or zip file named {source}.")
    elif source.suffix.lower() == ".ipynb":
        yield _on_disk(source, source.name)
    elif archive := _open_zip(source, archives):
        yield from _entries(archive, "")
    else:
        raise LabkitError(f"{source} is not a zip file, or is damaged. Download it again, or give a folder.")


def _on_disk(path: Path, name: str) -> _File:
    status = path.stat()
    return _File(name, status.st_size, datetime.fromtimestamp(status.st_mtime), partial(path.open, "rb"))


def _open_zip(path: Path, archives: ExitStack) -> zipfile.ZipFile | None:
    try:
        return archives.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None


def _entries(archive: zipfile.ZipFile, prefix: str) -> Iterator[_File]:
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        if not entry.is_dir():
            try:
                saved = datetime(*entry.date_time)
            except ValueError:
                saved = None
            name = prefix + entry.filename.replace("\\", "/")
            yield _File(name, entry.file_size, saved, partial(_open_entry, archive, entry))


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others cannot be read bit by bit
        raise zipfile.BadZipFile("unusual compression")
    return archive.open(entry)


def _is_nobodys_work(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(_LITTER & set(path.parts) or path.name.startswith("._") or _SITES_OWN.fullmatch(path.name))


def _read(file: _File) -> Submission:
    if file.size > MOST_BYTES:
        message = f"The file is over {MOST_BYTES // 10**6} MB. Remove its large outputs, and hand it in again."
        return Submission(file.name, problem=("too large", message))
    try:
        with file.open() as opened:
            content = opened.read(file.size)
    except Exception:  # a damaged archive fails in many ways, and the other files must still be graded
        return Submission(file.name, problem=("corrupt file", "The file cannot be opened. Download it again."))
    return replace(read_submission(file.name, content), digest=hashlib.sha256(content).hexdigest()[:20])
