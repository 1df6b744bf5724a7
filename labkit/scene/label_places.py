"""Where labels go, so that they stay inside the plot and off one another."""

from dataclasses import dataclass

import numpy as np

from labkit.scene.marks import Labels, Points
from labkit.scene.panels import Chart

# A letter's width and a line's height, as shares of a typical plot.
_LETTER, _LINE = 0.021, 0.085
MOST_LETTERS = 24
_PLACES = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))  # side and lift, the best first


@dataclass
class Placed:
    x: float  # a share of the plot's width
    y: float
    text: str
    tone: str
    side: int  # 1 is right of the place, -1 left, and 0 centred on it
    lift: float  # in lines: 1 is above it, and -1 below


def place_labels(chart: Chart) -> list[Placed]:
    """Each label takes the free place that hides the fewest points, or is left out if no place is free."""
    letter, line = _LETTER / chart.room, _LINE / chart.room
    most = int(MOST_LETTERS * chart.room)
    placed: list[Placed] = []
    boxes: list[tuple[float, float, float]] = []
    points = next((mark for mark in chart.marks if isinstance(mark, Points)), Points([], []))
    all_x, all_y = chart.x.to_unit(points.x), chart.y.to_unit(points.y)
    importance = np.broadcast_to(1 + 20 * (np.asarray(points.status) > 0), all_x.shape)  # a marked point matters more
    for mark in chart.marks:
        if not isinstance(mark, Labels):
            continue
        places = zip(chart.x.to_unit(mark.x).tolist(), chart.y.to_unit(mark.y).tolist(), mark.text, strict=True)
        for x, y, whole in places:
            if any((x, y) == (each.x, each.y) and whole.startswith(each.text.rstrip("…")) for each in placed):
                continue
            text = whole if len(whole) <= most else whole[: most - 1] + "…"
            if mark.lift:
                placed.append(Placed(x, y, text, mark.tone, 0, mark.lift))
                continue
            width, best = letter * (len(text) + 1), None
            for side, lift in _PLACES:
                centre, middle = x + side * width / 2, y + lift * line * (0.5 if side else 0.8)
                inside = width / 2 - 0.001 <= centre <= 1.001 - width / 2 and 0.02 <= middle <= 0.98
                if inside and all(
                    2 * abs(centre - at) > width + wide or abs(middle - up) >= line for at, up, wide in boxes
                ):
                    under = (np.abs(all_x - centre) < width / 2 + letter / 4) & (np.abs(all_y - middle) < 0.7 * line)
                    hidden = importance @ (under & ((all_x != x) | (all_y != y)))
                    if best is None or hidden < best[0]:
                        best = hidden, (centre, middle, width), Placed(x, y, text, mark.tone, side, lift)
                    if not hidden:
                        break
            if best:
                boxes.append(best[1])
                placed.append(best[2])
    return placed
