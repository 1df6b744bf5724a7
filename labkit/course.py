"""Giving a student the lessons."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from labkit.browser import open_in_browser
from labkit.data.folders import ASSIGNMENTS, bundled
from labkit.errors import LabkitError
from labkit.files import write_atomically, write_new
from labkit.ipynb import clear_outputs

Notebook = dict[str, Any]
FIRST_LESSON = "00_start_here.ipynb"
COPIED, REPLACED, KEPT = "copied {}", "replaced {} with a newer one, as you had not worked in it", "kept your {}"
OUTDATED = "kept your {}. A newer one exists: to get it, rename yours and start again"
# The copies that labkit 0.1 made carry no stamp. These are the digests of their cells.
UNSTAMPED = {
    *("9e6dcd80b2e7c094", "b2daed6237ed515e", "f11f613944057474", "ed08247f0fa38b1f"),
    *("a51e54fc5570bf5e", "81477b893045f4a5", "56efb37e1efa2873", "9570cb3b90ef9079"),
    *("720053b9e4ef2e63", "e970ad0dc983072f", "a353137e5e3324c7"),
}


def copy_lessons(folder: Path) -> dict[str, str]:
    """Says what became of each."""
    if folder.exists() and not folder.is_dir():
        raise LabkitError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    lessons = sorted(bundled("lessons").glob("*.ipynb"))
    notebooks = {lesson.name: json.loads(lesson.read_bytes()) for lesson in lessons}
    return {name: _deliver(folder / name, _digest(each), partial(dict, each)) for name, each in notebooks.items()}


def copy_practice(folder: Path) -> dict[str, str]:
    """Likewise for the practice version of each built-in assignment."""
    (folder / "practice").mkdir(exist_ok=True)
    names = {f"practice/{source.stem}.ipynb": source for source in sorted(ASSIGNMENTS.glob("*.toml"))}
    return {
        name: _deliver(folder / name, _hash(source.read_text("utf-8")), partial(_practice, source))
        for name, source in names.items()
    }


def _deliver(path: Path, edition: str, make: Callable[[], Notebook]) -> str:
    """A copy is replaced only if its cells are as they were delivered, and none has been run."""
    if not path.exists():
        return COPIED if write_new(path, _stamped(make(), edition)) else KEPT
    try:
        theirs = json.loads(path.read_bytes())
        stamp = theirs["metadata"].get("labkit", {})
        if stamp.get("edition", _digest(theirs)) == edition:
            return KEPT
        is_run = any(cell.get("outputs") or cell.get("execution_count") for cell in theirs["cells"])
        if is_run or _digest(theirs) not in ({stamp.get("cells")} | UNSTAMPED):
            return OUTDATED
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return KEPT
    write_atomically(path, _stamped(make(), edition))
    return REPLACED


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def _digest(notebook: Notebook) -> str:
    """Of the cells' text. A handout's packed data are left out, since their last digits differ between computers."""
    return _hash(
        re.sub(r"labkit-handout-[\w:+/=]+", "", "\0".join("".join(cell["source"]) for cell in notebook["cells"]))
    )


def _stamped(notebook: Notebook, edition: str) -> str:
    """Without its outputs."""
    clear_outputs(notebook)
    notebook["metadata"]["labkit"] = {"edition": edition, "cells": _digest(notebook)}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _practice(source: Path) -> Notebook:
    # These take a second to import, and a returning student needs none of them.
    from labkit.homework.assignment import Assignment
    from labkit.homework.notebooks import notebook
    from labkit.homework.vetting import make_handout

    assignment = Assignment(source)
    return dict(json.loads(notebook(assignment, make_handout(assignment, practice=True))))


def open_jupyterlab(folder: Path, port: int | None, open_browser: bool) -> int:
    """Run JupyterLab in this process, so that Ctrl-C and the exit code are its own."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    page = f"lab/tree/{FIRST_LESSON}"
    arguments = ["--ip=127.0.0.1", f"--LabApp.default_url=/{page}"]
    if port is not None:
        arguments.append(f"--port={port}")
    if not open_browser:
        arguments.append("--no-browser")
    if sys.platform != "win32" and os.geteuid() == 0:
        arguments.append("--allow-root")  # as in a container
    server = LabApp.initialize_server(arguments)  # type: ignore[no-untyped-call]
    server.launch_browser = lambda: open_in_browser(
        f"{server.connection_url}{page}?token={server.identity_provider.token}"
    )
    server.start()
    return 0
