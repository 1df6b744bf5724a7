"""How much room a picture needs, in ems. It cannot scroll, so it grows to hold its words."""

import textwrap

import numpy as np

from labkit.engine.arrays import Floats
from labkit.scene.panels import Cell, Note, Panel, Scene, Table

GAP, LINE, NOTE_LINE, LETTER = 1.2, 1.5, 1.3, 0.58
BOLD, BOLDER = ("strong", "accent", "warn", "lead"), 1.12  # tones, and how much wider they are
MOST_LINES = 40
MOST_ROWS = 32  # a longer table is a list to scroll through, and the picture has only its start
MOST_WIDER = 1.7
GAUGE = 6.0


def page_size(scene: Scene, least: tuple[float, float]) -> tuple[float, list[float]]:
    """The page's width, and each row's height."""
    width, heights, total = least[0], [], sum(row.height for row in scene.rows)
    shares = [
        [(panel, panel.width / sum(each.width for each in row.panels)) for panel in row.panels] for row in scene.rows
    ]
    for panel, share in (each for row in shares for each in row):
        if isinstance(panel, Table):
            width = min(max(width, (float(_needed(panel).sum()) + GAP) / share), MOST_WIDER * least[0])
    for row, panels in zip(scene.rows, shares, strict=True):
        needs = (_height(panel, share * width - GAP) for panel, share in panels)
        heights.append(max([row.height / total * (least[1] - 0.6), *needs]))
    return width, heights


def _height(panel: Panel, width: float) -> float:
    if isinstance(panel, Table) and len(panel.rows) <= MOST_ROWS:
        return LINE * (bool(panel.title) + len(panel.head) + len(panel.rows) + 0.2)
    return LINE * bool(panel.title) + NOTE_LINE * len(lines_of(panel, width)) if isinstance(panel, Note) else 0


def lines_of(note: Note, width: float) -> list[str]:
    letters = max(int(width / (LETTER * (1.08 if note.tone in BOLD else 0.95))), 8)
    return [line for paragraph in note.text.split("\n") for line in textwrap.wrap(paragraph, letters) or [""]][
        :MOST_LINES
    ]


def column_widths(table: Table, width: float) -> Floats:
    """Each column has what its text needs. What is left over goes to those that are short of their shares."""
    needed, shares = _needed(table), np.array([share for _, share in table.columns])
    if needed.sum() >= width:  # the widest column gives way first, since it holds words and not numbers
        widest = needed.argmax()
        needed[widest] = max(width - (needed.sum() - needed[widest]), min(needed[widest], 8))
        return needed * width / float(needed.sum())
    short = np.maximum(width * shares / shares.sum() - needed, 0)
    return np.asarray(needed + (width - needed.sum()) * short / short.sum())


def _needed(table: Table) -> Floats:
    needed = np.zeros(len(table.columns))
    for cells in [*reversed(table.rows[:MOST_ROWS]), *reversed(table.head)]:  # a heading may span what lies under it
        column = 0
        for cell in map(Cell.of, cells):
            letters = (len(cell.text) + (3 if cell.symbol else 0)) * (BOLDER if cell.tone in BOLD else 1)
            wanted = GAUGE if cell.gauge else LETTER * letters + 0.9
            under = needed[column : column + cell.span]
            under += max(wanted - under.sum(), 0) / cell.span
            column += cell.span
    return needed
