"""A recording's scenes in the form that `recorded.js` reads. A panel is stored once, however many frames share it."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from labkit.scene import encoding
from labkit.scene.controls import Action, Button, Control, Menu, Number, Play, Slider, Switch, Text
from labkit.scene.panels import Scene

FRAMES_IN_A_CHUNK = 64
GRAIN = 2000  # a position is kept to this many parts of its plot


def _plain(value: Any) -> Any:
    """JavaScript writes 2.0 as 2."""
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def key_of(action: Action) -> str:
    return as_json([action[0], _plain(action[1])])


class Frames:
    """A frame holds the numbers of its parts: its panels, its controls and the like."""

    def __init__(self) -> None:
        self.frames: list[dict[str, Any]] = []
        self.characters = 0
        self._parts: dict[str, int] = {}
        self._parts_by_frame: list[int] = []  # how many there were, once it had been added

    def part(self, value: Any) -> int:
        if (text := as_json(value)) not in self._parts:
            self._parts[text] = len(self._parts)
            self.characters += len(text)
        return self._parts[text]

    def add(self, scene: Scene) -> None:
        rows = [
            [row.height, [self.part(_coarse(*encoding.encode_panel(each))) for each in row.panels]]
            for row in scene.rows
        ]
        frame = {"rows": rows, "hint": self.part(scene.hint), "names": self.part(list(scene.names)), "details": None}
        frame["controls"] = [self.part([_control(each) for each in row if _is_usable(each)]) for row in scene.controls]
        if scene.details:
            items, values = scene.details
            columns = [
                [float(f"{each:.6g}") if np.isfinite(each) else None for each in np.ravel(column).tolist()]
                for column in values.values()
            ]
            frame["details"] = self.part({"labels": list(values), "columns": [items.tolist(), *columns]})
        self.frames.append(frame)
        self._parts_by_frame.append(len(self._parts))

    def chunks(self) -> tuple[list[tuple[int, int]], list[str]]:
        """Each chunk's first frame and first part, and the chunks. The first holds only the opening frame."""
        starts = [0, *range(1, len(self.frames), FRAMES_IN_A_CHUNK)]
        index = [(start, self._parts_by_frame[start - 1] if start else 0) for start in starts]
        texts, packed = list(self._parts), []
        for (start, first), (end, last) in zip(index, [*index[1:], (len(self.frames), len(texts))], strict=True):
            chunk = f'{{"frames":{as_json(self.frames[start:end])},"parts":[{",".join(texts[first:last])}]}}'
            packed.append(base64.b64encode(zlib.compress(chunk.encode("utf-8", "replace"), 7)).decode())
        return index, packed


def _coarse(panel: dict[str, Any], numbers: Any) -> dict[str, Any]:
    """Whole numbers compress well. This moves only the marks, and by under a pixel."""
    for mark in panel.get("marks", ()):
        start, length, arrays = mark.pop("packed")
        block = numbers[start : start + length * arrays].reshape(arrays, length)
        moving = 4 if mark["kind"] == "bars" else 2
        block[:moving] *= GRAIN
        whole = np.rint(np.nan_to_num(block.clip(-1e9, 1e9))).astype(np.int64).astype(object)
        whole[np.isnan(block)] = None
        mark["arrays"] = whole.tolist()
    for label in panel.get("labels", ()):
        label["x"], label["y"] = round(label["x"], 3), round(label["y"], 3)
    return panel


def _is_usable(control: Control) -> bool:
    return control.shown and not isinstance(control, Text)


def _control(control: Control) -> dict[str, Any]:
    fields = {"kind": type(control).__name__, "value": _plain(control.value)}
    fields |= {name: getattr(control, name) for name in ("name", "label", "tip", "enabled", "style")}
    if isinstance(control, Menu):
        choices = control.choices.items()
        fields["options"] = [[words, key_of(control.action(value)), value == control.value] for words, value in choices]
    elif isinstance(control, Button | Switch):
        fields |= {"key": key_of(control.action()), "finished": isinstance(control, Play) and control.finished}
    elif isinstance(control, Slider | Number):
        fields["decimals"] = None if isinstance(control, Number) else 0 if control.step == 1 else 2
    return fields
