"""Students who fill in a handout. The cells run in this process, and their outputs are stored as Jupyter would."""

import json
from unittest.mock import patch

from labkit.data.folders import ASSIGNMENTS
from labkit.homework import student as student_module


def small_copy(name, folder, variants):
    """A built-in assignment with a pool that is quick to vet."""
    path = folder / f"{name}.toml"
    path.write_text(f"variants = {variants}\n" + (ASSIGNMENTS / path.name).read_text("utf-8"), "utf-8")
    return path


def run(notebook, student, answers=None):
    """`answers` maps a question to the code that replaces its `...`. Returns the notebook and its variables."""
    notebook, names = json.loads(notebook.read_bytes()), {}
    notebook["cells"][0]["source"] = f"student = {student!r}"
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and not cell["source"].startswith("view"):
            for question, code in (answers or {}).items():
                cell["source"] = cell["source"].replace(f'"{question}", ...', f'"{question}", {code}')
                cell["source"] = cell["source"].replace(f'"{question}", r"""\n\n"""', f'"{question}", {code}')
            run_cell(cell, names)
    return notebook, names


def run_cell(cell, names):
    cell["outputs"] = []

    def store(bundle, raw):
        cell["outputs"].append({"output_type": "display_data", "metadata": {}, "data": json.loads(json.dumps(bundle))})

    with patch.object(student_module, "display", store):
        exec(cell["source"], names)
    return cell


def said(names, source):
    return run_cell({"source": source}, names)["outputs"][-1]["data"]["text/plain"]


def cell_of(notebook, question):
    return next(cell for cell in notebook["cells"] if f'hw.answer("{question}"' in cell["source"])
