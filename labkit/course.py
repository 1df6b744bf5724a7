"""Giving a student the lessons."""

import json
import os
import sys
from pathlib import Path

from labkit.browser import open_in_browser
from labkit.data.folders import ASSIGNMENTS, bundled
from labkit.errors import LabkitError
from labkit.files import write_new

FIRST_LESSON = "00_start_here.ipynb"


def copy_lessons(folder: Path) -> dict[str, bool]:
    """Copy each lesson, without its outputs, unless a file of that name is there. Says which were copied."""
    if folder.exists() and not folder.is_dir():
        raise LabkitError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    lessons = sorted(bundled("lessons").glob("*.ipynb"))
    return {lesson.name: write_new(folder / lesson.name, _without_outputs(lesson)) for lesson in lessons}


def copy_practice(folder: Path) -> dict[str, bool]:
    """Likewise for the practice version of each built-in assignment."""
    (folder / "practice").mkdir(exist_ok=True)
    names = {source: f"practice/{source.stem}.ipynb" for source in sorted(ASSIGNMENTS.glob("*.toml"))}
    return {
        name: not (folder / name).exists() and write_new(folder / name, _practice(source))
        for source, name in names.items()
    }


def _practice(source: Path) -> str:
    # These take a second to import, and a returning student needs none of them.
    from labkit.homework.assignment import Assignment
    from labkit.homework.notebooks import notebook
    from labkit.homework.vetting import make_handout

    assignment = Assignment(source)
    return notebook(assignment, make_handout(assignment, practice=True))


def _without_outputs(lesson: Path) -> str:
    notebook = json.loads(lesson.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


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
