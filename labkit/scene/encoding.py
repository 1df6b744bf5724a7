"""A scene in the form that the browser reads: one JSON text, and one block of numbers."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit.scene.axes import Axis
from labkit.scene.label_places import place_labels
from labkit.scene.marks import Bars, Line, Mark, Points
from labkit.scene.panels import Cell, Cells, Chart, Panel, Scene, Strip, Table


def encode(scene: Scene, **extras: Any) -> dict[str, Any]:
    encoder = _Encoder()
    rows = [{"height": row.height, "panels": [encoder.panel(panel) for panel in row.panels]} for row in scene.rows]
    if scene.details:
        items, values = scene.details
        extras["details"] = {"labels": list(values), "packed": encoder.store(items, *values.values())}
    numbers = np.concatenate([*encoder.arrays, []]).clip(-1e7, 1e7).astype("<f4")
    return {"scene": json.dumps({"rows": rows, **extras}, separators=(",", ":")), "numbers": numbers.tobytes()}


def encode_panel(panel: Panel) -> tuple[dict[str, Any], Any]:
    """With a block of numbers of its own."""
    encoder = _Encoder()
    return encoder.panel(panel), np.concatenate([*encoder.arrays, []])


class _Encoder:
    """Positions become shares of the plot's width and height, so the browser needs no scales to draw them."""

    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self._length = 0

    def store(self, *arrays: ArrayLike) -> list[int]:
        """Where the arrays start in the block, how long each is, and how many there are."""
        block = np.empty((len(arrays), max(np.size(each) if np.ndim(each) else 0 for each in arrays)))
        for row, each in zip(block, arrays, strict=True):
            row[:] = each
        self.arrays.append(block.ravel())
        self._length += block.size
        return [self._length - block.size, block.shape[1], len(arrays)]

    def panel(self, panel: Panel) -> dict[str, Any]:
        shared = {"kind": type(panel).__name__} | _fields(panel, "key title width")
        if isinstance(panel, Chart):
            return shared | self._chart(panel)
        if isinstance(panel, Table):
            cells = {"head": list(map(_cells, panel.head)), "rows": list(map(_cells, panel.rows))}
            return shared | _fields(panel, "columns chosen wrap") | cells | {"phone": panel.phone_columns}
        if isinstance(panel, Strip):
            return shared | {"cells": _cells(panel.cells), "wrap": panel.wrap}
        return shared | {"text": panel.text, "tone": panel.tone}

    def _chart(self, chart: Chart) -> dict[str, Any]:
        return _fields(chart, "gutter click brush drag previews follows small along") | {
            "x": _axis(chart.x),
            "y": _axis(chart.y),
            "marks": [encoded for mark in chart.marks if (encoded := self._mark(mark, chart.x, chart.y))],
            "labels": [vars(label) for label in place_labels(chart)],
            "legend": None if chart.legend is None else [vars(key) for key in chart.legend],
            "tall": chart.room > 2,
        }

    def _mark(self, mark: Mark, x: Axis, y: Axis) -> dict[str, Any] | None:
        if isinstance(mark, Points):
            items = -1 if mark.items is None else mark.items
            data = self.store(x.to_unit(mark.x), y.to_unit(mark.y), items, mark.group, mark.status)
            return {"kind": "points", "packed": data, "size": mark.size}
        if isinstance(mark, Line):
            data = self.store(x.to_unit(mark.x), y.to_unit(mark.y))
            return {"kind": "line", "packed": data} | _fields(mark, "tone dashed width filled")
        if isinstance(mark, Bars):
            data = self.store(x.to_unit(mark.left), y.to_unit(mark.bottom), x.to_unit(mark.right), y.to_unit(mark.top))
            return {"kind": "bars", "packed": data, "tone": mark.tone}
        return None


def _fields(thing: object, names: str) -> dict[str, Any]:
    """Those that the browser takes as they are."""
    return {name: getattr(thing, name) for name in names.split()}


def _axis(axis: Axis) -> dict[str, Any]:
    span = axis.high - axis.low
    return vars(axis) | {"ticks": [((place - axis.low) / span, text) for place, text in axis.ticks]}


def _cells(cells: Cells) -> list[Any]:
    return [each if isinstance(each, str) else _cell(each) for each in cells]


def _cell(cell: Cell) -> dict[str, Any]:
    fields = {name: value for name, value in vars(cell).items() if value}
    return fields | {"gauge": vars(cell.gauge)} if cell.gauge else fields
