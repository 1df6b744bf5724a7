"""Redraws the figure in lesson 6: python tests/make_strategy_figure.py"""

import base64
import io
from itertools import pairwise
from pathlib import Path

import nbformat
from matplotlib.figure import Figure

STEPS = ["Ask a question", "Plot the data", "Fit a model", "Check it", "Validate it", "Conclude"]
BOX = {"boxstyle": "round,pad=0.45", "facecolor": "#e3f0f8", "edgecolor": "#0072b2"}


def draw():
    figure = Figure((3.7, 3.5), facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(-5.5, 0.5))
    axes.axis("off")
    places = {step: (2.4, -row) for row, step in enumerate(STEPS)} | {"Refine": (7.7, -2.5)}
    words = {"Refine": "Refine: transform,\nadd a term, or\nselect fewer"}
    boxes = {
        name: axes.text(*place, words.get(name, name), ha="center", va="center", bbox=BOX)
        for name, place in places.items()
    }
    for start, end in [*pairwise(STEPS), ("Check it", "Refine"), ("Refine", "Fit a model")]:
        ends = {"patchA": boxes[start].get_bbox_patch(), "patchB": boxes[end].get_bbox_patch()}
        axes.annotate("", places[end], places[start], arrowprops={"arrowstyle": "-|>", "color": "#333", **ends})
    axes.text(4.6, -3.15, "trouble", ha="center", style="italic")
    axes.text(2.6, -3.55, "sound", style="italic")
    figure.savefig(picture := io.BytesIO(), format="png", dpi=100, metadata={"Software": None})
    return picture.getvalue()


if __name__ == "__main__":
    lesson = nbformat.read(path := Path(__file__).parents[1] / "lessons" / "06_your_own_data.ipynb", 4)
    lesson.cells[0].attachments = {"strategy.png": {"image/png": base64.b64encode(draw()).decode()}}
    nbformat.write(lesson, path)
