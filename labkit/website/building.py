"""The whole site. Nothing is written until every page has been built, and only labkit's own files are replaced."""

import json
import os
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import quote

from labkit.data.folders import bundled
from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.progress import progress
from labkit.templating import render
from labkit.website.lesson_page import Lesson, build_lesson, read_notebook

LIST = "labkit-site.json"  # of the files that the last build wrote


def build_site(notebooks: list[Path], out: Path) -> int:
    """Returns its size in bytes."""
    notebooks = list(dict.fromkeys(each.resolve() for each in notebooks)) or sorted(bundled("lessons").glob("*.ipynb"))
    names = [each.stem.casefold() for each in notebooks]
    if repeated := [name for name in names if [*names, "index"].count(name) > 1]:
        raise LabkitError(f"Two pages would be called {repeated[0]}.html. Rename a notebook.")
    cells = {each: len(read_notebook(each)["cells"]) for each in notebooks}
    earlier = _written_before(out)
    pages = ["index.html", *(f"{each.stem}.html" for each in notebooks)]
    for name in [*pages, *(f"notebooks/{each.name}" for each in notebooks)]:
        if name not in earlier and (out / name).exists():
            raise LabkitError(f"{out / name} exists, and labkit site did not write it. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    lessons = _build_each(cells)
    files = {name: content for each in lessons.values() for name, content in each.files.items()}
    listed = [(quote(f"{each.stem}.html"), lessons[each].title) for each in notebooks]
    files["index.html"] = render("index.html", title="Lessons", lessons=listed).encode("utf-8", "replace")
    write_atomically(out / LIST, json.dumps(sorted({*earlier, *files})))
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out / name, content)
    for name in earlier - files.keys():
        (out / name).unlink(missing_ok=True)
        with suppress(OSError):
            (out / name).parent.rmdir()  # if that left it empty
    write_atomically(out / LIST, json.dumps(sorted(files)))
    return sum(map(len, files.values()))


def _written_before(out: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        listed = json.loads((out / LIST).read_bytes())
        return {name for name in listed if (out / name).resolve().is_relative_to(out.resolve())}
    return set()


def _build_each(cells: dict[Path, int]) -> dict[Path, Lesson]:
    """The longest start first, so that the processes finish together."""
    pages, lessons = {each.stem for each in cells}, {}
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the processes would only get in one another's way
    processes = ProcessPoolExecutor(min(os.cpu_count() or 1, 8), get_context("spawn"), max_tasks_per_child=1)
    try:
        with progress("Recording") as advance:
            started = {
                processes.submit(build_lesson, each, pages): each
                for each in sorted(cells, key=cells.__getitem__, reverse=True)
            }
            while started:
                for done in wait(started, 1, FIRST_COMPLETED).done:
                    notebook = started.pop(done)
                    lessons[notebook] = done.result()
                    advance(cells[notebook] / max(sum(cells.values()), 1))
                advance(0)  # its clock goes on, so that nobody thinks that it has stopped
    finally:
        processes.shutdown(cancel_futures=True)
    return lessons
