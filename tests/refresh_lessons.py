"""Run lessons and store their outputs: python tests/refresh_lessons.py [NOTEBOOK ...]"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, record_timing=False, store_widget_state=False).execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # it names a model in a kernel that is gone
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for lesson in sys.argv[1:] or sorted((Path(__file__).parents[1] / "lessons").glob("*.ipynb")):
        refresh(lesson)
