"""The anywidget that draws any scene, and reports what was clicked."""

from collections.abc import Callable
from typing import Any, NamedTuple

import anywidget
import traitlets

from labkit.scene import assets


class Event(NamedTuple):
    name: str
    value: Any
    gesture: str = ""  # the events of one drag share this, and are one change for Undo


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
    page = traitlets.Unicode().tag(sync=True, echo_update=False)  # it differs after a reload
    picture = traitlets.Unicode().tag(sync=True)  # a piece of the still picture, by which the page finds it

    def __init__(self, handle: Callable[[list[Event]], object], on_sight: Callable[[], None]) -> None:
        super().__init__(_dom_classes=["labkit-host"])
        self._handle = handle
        self.handled = ""
        self.observe(lambda _: on_sight(), "in_sight")

    def download(self, name: str, content: bytes) -> None:
        self.send({"download": name}, [content])

    @traitlets.observe("events")
    def _receive(self, change: Any) -> None:
        seen = {event["id"] for event in change["old"] or ()}
        if fresh := [event for event in change["new"] if event["id"] not in seen]:
            self.handled = fresh[-1]["id"]
            self._handle([Event(each["action"], each.get("value"), each.get("gesture", "")) for each in fresh])
