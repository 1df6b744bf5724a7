"""Students who fill in a handout. The cells run in this process, and their outputs are stored as Jupyter would."""

import csv
import json
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from labkit.cli import main
from labkit.data.folders import ASSIGNMENTS
from labkit.homework import clicked_answers
from labkit.homework import student as student_module
from labkit.homework.handout import PACKED, Handout

STORED = Path(__file__).parent / "stored"
QUIZ = """
title = "Quiz"
data = "hald_cement"
model = "y ~ x1 + x2"
variants = 12

[[question]]
name = "sigma"
kind = "number"
tolerance = 0.001
points = 2
prompt = "What is $\\\\hat\\\\sigma$ in `y ~ x1 + x2`?"
solution = 'lk.ols("y ~ x1 + x2", data).sigma'

[[question]]
name = "pick"
kind = "choice"
choices = ["up", "down"]
prompt = "Which way?"
solution = '"b"'

[[question]]
name = "why"
kind = "text"
points = 3
prompt = "Why?"
rubric = "Any reason."

[[question]]
name = "hottest"
kind = "cases"
prompt = "Which batch has the most x1?"
solution = "data.x1.idxmax()"
"""
RIGHT = {
    "sigma": 'lk.ols("y ~ x1 + x2", data).sigma',
    "pick": '"b"',
    "why": '"Because."',
    "hottest": "data.x1.idxmax()",
}


def small_copy(name, folder, variants):
    """A built-in assignment with a pool that is quick to vet."""
    path = folder / f"{name}.toml"
    path.write_text(f"variants = {variants}\n" + (ASSIGNMENTS / path.name).read_text("utf-8"), "utf-8")
    return path


def handout_in(path):
    return Handout.unpack(PACKED.search(path.read_text("utf-8"))[0])


def run(notebook, student, answers=None):
    """`answers` maps a question to the code that replaces its `...`. Returns the notebook and its variables."""
    notebook = json.loads(notebook.read_bytes())
    notebook["cells"][0]["source"] = f"student = {student!r}"
    for cell in notebook["cells"]:
        for question, code in (answers or {}).items():
            cell["source"] = cell["source"].replace(f'"{question}", ...', f'"{question}", {code}')
            cell["source"] = cell["source"].replace(f'"{question}", r"""\n\n"""', f'"{question}", {code}')
    return notebook, run_all(notebook)


def run_all(notebook, stop=None):
    """In a new kernel, whose variables it returns."""
    names = {}
    for cell in notebook["cells"][:stop]:
        if cell["cell_type"] == "code" and not cell["source"].startswith("view"):
            run_cell(cell, names)
    return names


def run_cell(cell, names):
    cell["outputs"], history = [], names.setdefault("In", [])
    history.append(cell["source"])
    shell = SimpleNamespace(
        user_ns=names,
        history_manager=SimpleNamespace(input_hist_raw=history),
        payload_manager=SimpleNamespace(write_payload=lambda request: cell.update(source=request["text"])),
    )

    def store(bundle, raw):
        cell["outputs"].append({"output_type": "display_data", "metadata": {}, "data": json.loads(json.dumps(bundle))})

    with patch.object(student_module, "display", store), patch.object(clicked_answers, "get_ipython", lambda: shell):
        exec(cell["source"], names)
    return cell


def said(names, source):
    return run_cell({"source": source}, names)["outputs"][-1]["data"]["text/plain"]


def cell_of(notebook, question):
    return next(cell for cell in notebook["cells"] if f'hw.answer("{question}"' in cell["source"])


def table(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def write_table(path, rows, delimiter=",", encoding="utf-8-sig"):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


class Course:
    """A folder with an assignment, its handout, what has been handed in, and the results."""

    def __init__(self, folder, source=QUIZ, *options):
        self.folder, self.source, self.handout = folder, folder / "quiz.toml", folder / "quiz.ipynb"
        self.inbox, self.out, self.marks = folder / "in", folder / "out", folder / "out" / "marks.csv"
        self.inbox.mkdir(parents=True)
        self.source.write_text(source, "utf-8")
        assert main(["assign", str(self.source), "--out", str(folder), *options]) == 0

    def work(self, student, **answers):
        return run(self.handout, student, RIGHT | answers)[0]

    def hand_in(self, name, notebook):
        (path := self.inbox / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook if isinstance(notebook, str) else json.dumps(notebook), "utf-8")

    def grade(self, *options):
        return main(["grade", str(self.source), str(self.inbox), "--out", str(self.out), *map(str, options)])

    def graded(self, *options):
        """The gradebook's rows by student."""
        assert self.grade(*options) == 0
        return {row["student"]: row for row in table(self.out / "gradebook.csv")}

    def alone(self, notebook):
        self.hand_in("a.ipynb", notebook)
        [row] = self.graded("--force").values()
        return row

    def enter(self, points, student=None, question=None):
        rows = table(self.marks)
        for row in rows:
            if student in (None, row["student"]) and question in (None, row["question"]) and "Not" not in row["note"]:
                row["points"] = points
        write_table(self.marks, rows)

    def override(self, question, student, points):
        with self.marks.open("a", encoding="utf-8", newline="") as file:
            file.write(f"{question},{student},,{points}\r\n")

    def change(self, old, new):
        text = self.source.read_text("utf-8")
        assert old in text
        self.source.write_text(text.replace(old, new), "utf-8")

    def roster(self, text, encoding="utf-8"):
        (self.folder / "roster.csv").write_text(text, encoding)
        return "--roster", self.folder / "roster.csv"

    def page(self, name):
        return (self.out / name).read_text("utf-8")
