"""`labkit grade` on 300 notebooks, beside otter-grader on a few of the same."""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from classroom import run as fill_in
from nbclient import NotebookClient
from timing import once, row, versus, versus_heading

from labkit.homework.assignment import BUILT_IN, Assignment

OTTER_TEST = """OK_FORMAT = True
test = {"name": "q", "points": 1, "suites": [{"type": "doctest", "cases": [{"code": ">>> len(hw._records)\\n#N"}]}]}"""


def labkit(*arguments, cwd):
    return once(
        lambda: subprocess.run([sys.executable, "-m", "labkit", *arguments], cwd=cwd, check=True, capture_output=True)
    )[0]


def run():
    versus_heading()
    for name in BUILT_IN:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            row(
                f"Assign {name}",
                labkit("assign", name, "--out", ".", "--solutions", cwd=folder),
                "",
                "",
                "",
            )
            # A real run gives the pictures that make a submission its real size.
            pictured = NotebookClient(nbformat.read(folder / f"{name}-solutions.ipynb", 4)).execute()
            (folder / "class").mkdir()
            for number in range(300):
                notebook = fill_in(folder / f"{name}-solutions.ipynb", f"s{number}")[0]
                notebook["cells"] = [
                    real if real.source.startswith("view") else cell
                    for cell, real in zip(notebook["cells"], pictured.cells, strict=True)
                ]
                (folder / "class" / f"s{number}.ipynb").write_text(json.dumps(notebook))
            ours, theirs, questions = [], [], Assignment(name).questions
            automatic = sum(each.points for each in questions if not each.is_written)
            (folder / "tests").mkdir()
            (folder / "tests" / "q.py").write_text(OTTER_TEST.replace("#N", str(len(questions))))
            for turn in range(3):
                ours.append(labkit("grade", name, "class", "--out", "marks", cwd=folder))
                if not turn and (otter := shutil.which("otter")):
                    command = [otter, "check", f"class/s{turn}.ipynb"]
                    spent, done = once(
                        lambda command=command, folder=folder: subprocess.run(
                            command, cwd=folder, capture_output=True, text=True
                        )
                    )
                    assert "All tests passed" in done.stdout, done.stdout + done.stderr
                    theirs.append(spent)
            marked = csv.DictReader((folder / "marks" / "gradebook.csv").read_text().splitlines())
            assert {float(each["score"]) for each in marked} == {automatic}
            row(
                f"Grade 300 notebooks of {name}",
                sorted(ours)[1],
                "",
                "",
                "15 s" + ", missed" * (sorted(ours)[1] > 15_000),
            )
            if theirs:
                versus("The same, for each notebook", [each / 300 for each in ours], theirs, 100)
    if not shutil.which("otter"):
        print("\nThe peer was skipped: otter-grader is not on the PATH.")
