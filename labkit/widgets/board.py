"""The one anywidget: it draws any scene, and reports what was clicked."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from labkit.charts import assets


class Board(anywidget.AnyWidget):
    """The page adds each click to `events`, and removes it once a frame says that it was handled.

    Changes to a trait merge while the kernel is busy, so a burst of clicks arrives as one list and gets one frame.
    """

    _esm = assets.WIDGET
    _css = assets.STYLE
    frame: Any = traitlets.Dict().tag(sync=True)
    names = traitlets.Unicode("[]").tag(sync=True)  # JSON, because ipywidgets would inspect every item of a list
    events: Any = traitlets.List().tag(sync=True, echo_update=False)
    in_sight = traitlets.Bool(True).tag(sync=True, echo_update=False)

    def __init__(self, handle: Callable[[list[dict[str, Any]]], None], **traits: Any) -> None:
        super().__init__(**traits)
        self._handle = handle
        self.handled = ""

    @traitlets.observe("events")
    def _receive(self, change: Any) -> None:
        seen = {event["id"] for event in change["old"] or ()}
        if fresh := [event for event in change["new"] if event["id"] not in seen]:
            self.handled = fresh[-1]["id"]
            self._handle(fresh)
