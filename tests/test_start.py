import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from classroom import STORED

from labkit.cli import main
from labkit.course import _stamped, copy_lessons
from labkit.data.folders import bundled


def test_copies_the_lessons_without_outputs_and_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "my lessons"
    assert main(["start", str(folder), "--copy-only"]) == 0
    lesson = nbformat.read(folder / "03_hald_cement.ipynb", 4)
    code = [cell for cell in lesson.cells if cell.cell_type == "code"]
    assert code
    assert all(cell.outputs == [] and cell.execution_count is None for cell in code)
    (folder / "01_mammal_brain.ipynb").write_text("my work")
    (folder / "03_hald_cement.ipynb").unlink()
    assert main(["start", str(folder), "--copy-only"]) == 0
    assert (folder / "01_mammal_brain.ipynb").read_text() == "my work"
    assert (folder / "03_hald_cement.ipynb").exists()
    assert "kept your" in capsys.readouterr().out


@pytest.mark.parametrize("change", ["nothing", "opened", "edited", "run"])
@pytest.mark.parametrize("old", ["of 0.1", "stamped"])
def test_only_a_copy_that_was_not_worked_in_gives_way_to_a_newer_one(tmp_path, old, change):
    copy, newest = tmp_path / "00_start_here.ipynb", nbformat.read(bundled("lessons") / "00_start_here.ipynb", 4)
    notebook = json.loads((STORED / "lesson-of-0.1.json").read_bytes())
    if old == "stamped":
        notebook["cells"][0]["source"] = "An earlier edition"
        notebook = json.loads(_stamped(notebook, "earlier"))
    if change == "opened":
        notebook["metadata"]["language_info"] = {"name": "python", "version": "3.13"}
    elif change == "edited":
        notebook["cells"][1]["source"] = "my own line"
    elif change == "run":
        notebook["cells"][1]["execution_count"] = 1
    copy.write_text(before := json.dumps(notebook), "utf-8")
    said = copy_lessons(tmp_path)[copy.name]
    if change in ("edited", "run"):
        assert (copy.read_text("utf-8"), "A newer one exists" in said) == (before, True)
    else:
        assert [cell.source for cell in nbformat.read(copy, 4).cells] == [cell.source for cell in newest.cells]
        assert "newer" in said and "newer" not in copy_lessons(tmp_path)[copy.name]


def test_a_file_is_not_a_folder(tmp_path, capsys):
    (tmp_path / "notes").write_text("")
    assert main(["start", str(tmp_path / "notes")]) == 1
    assert "is a file" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="it builds a path near Linux's limit")
def test_run_py_says_when_its_folder_is_too_deep_to_install_in(tmp_path):
    folder = tmp_path
    while len(str(folder)) < 3960:
        folder /= "d" * 50
    folder.mkdir(parents=True)
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(Path(__file__).parents[1] / name, folder)
    done = subprocess.run([sys.executable, folder / "run.py"], capture_output=True, text=True)
    assert (done.returncode, "Move this folder" in done.stderr) == (1, True)
    assert sorted(each.name for each in folder.iterdir()) == ["pyproject.toml", "run.py"]
