"""Writing a notebook file. Its cell ids are fixed, so that the same content always gives the same bytes."""

import json
from typing import Any

Cell = dict[str, Any]


def markdown_cell(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def code_cell(text: str, **metadata: object) -> Cell:
    return {"cell_type": "code", "execution_count": None, "metadata": metadata, "outputs": [], "source": text}


def notebook_text(cells: list[Cell], **metadata: object) -> str:
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    numbered = [cell | {"id": f"cell-{place}"} for place, cell in enumerate(cells)]
    whole = {"cells": numbered, "metadata": {"kernelspec": kernel, **metadata}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def clear_outputs(notebook: dict[str, Any]) -> None:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
