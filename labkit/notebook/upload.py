"""A button that brings a file from the user's computer. ipywidgets' own sends any size, all in one message."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from labkit.scene import assets


class Upload(anywidget.AnyWidget):
    _esm = assets.UPLOAD
    _css = assets.STYLE
    tip = traitlets.Unicode().tag(sync=True)
    most_bytes = traitlets.Int().tag(sync=True)

    def __init__(self, arrived: Callable[[str, bytes | None], object], tip: str, most_bytes: int) -> None:
        """`arrived` is given the file's name, and its content unless that is over the limit."""
        super().__init__(tip=tip, most_bytes=most_bytes)
        self._arrived, self._content = arrived, bytearray()
        self.on_msg(self._receive)

    def _receive(self, _: object, piece: dict[str, Any], buffers: list[memoryview]) -> None:
        self._content[piece["start"] :] = b"".join(buffers)
        if piece["size"] > self.most_bytes:
            self._arrived(piece["name"], None)
        elif len(self._content) == piece["size"]:
            content, self._content = bytes(self._content), bytearray()
            self._arrived(piece["name"], content)
