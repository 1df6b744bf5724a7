"""How much room a picture needs, in ems. It cannot scroll, so it grows to hold its tables."""

import numpy as np

from labkit.engine.arrays import Floats
from labkit.scene.panels import Cell, Scene, Table

GAP, LINE, LETTER = 1.2, 1.5, 0.58
MOST_ROWS = 32  # a longer table is a list to scroll through, and the picture has only its start
MOST_WIDER = 1.6
MOST_LETTERS = 44  # in a cell
GAUGE = 6.0


def page_size(scene: Scene, least: tuple[float, float]) -> tuple[float, list[float]]:
    """The page's width, and each row's height."""
    width, heights, total = least[0], [], sum(row.height for row in scene.rows)
    for row in scene.rows:
        heights.append(row.height / total * (least[1] - 0.6))
        for table in (panel for panel in row.panels if isinstance(panel, Table)):
            share = table.width / sum(panel.width for panel in row.panels)
            width = max(width, (float(_needed(table).sum()) + GAP) / share)
            if len(table.rows) <= MOST_ROWS:
                heights[-1] = max(heights[-1], LINE * (bool(table.title) + len(table.head) + len(table.rows) + 0.2))
    return min(width, MOST_WIDER * least[0]), heights


def column_widths(table: Table, width: float) -> Floats:
    """Each column has what its text needs. What is left over goes to those that are short of their shares."""
    needed, shares = _needed(table), np.array([share for _, share in table.columns])
    if needed.sum() >= width:
        return needed * width / float(needed.sum())
    short = np.maximum(width * shares / shares.sum() - needed, 0)
    return np.asarray(needed + (width - needed.sum()) * short / short.sum())


def _needed(table: Table) -> Floats:
    needed = np.zeros(len(table.columns))
    for cells in [*reversed(table.rows[:MOST_ROWS]), *reversed(table.head)]:  # a heading may span what lies under it
        column = 0
        for cell in (Cell(each) if isinstance(each, str) else each for each in cells):
            wanted = GAUGE if cell.gauge else LETTER * min(len(cell.text), MOST_LETTERS * cell.span) + 0.8
            under = needed[column : column + cell.span]
            under += max(wanted - under.sum(), 0) / cell.span
            column += cell.span
    return needed
