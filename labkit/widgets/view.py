"""What every view shares: controls above a board, one update per action, and errors shown in place."""

import io
import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import ipywidgets

from labkit.charts import encoding
from labkit.charts.scene import Note, Row, Scene
from labkit.errors import LabkitError, require_choice
from labkit.files import write_atomically
from labkit.widgets.board import Board
from labkit.widgets.cell_output import CellOutput, close_all
from labkit.widgets.controls import Controls, Handler, show_if
from labkit.widgets.tools import Tools

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAUSE_SECONDS = 0.7  # without a click for this long, the still picture is refreshed
PICTURE_FORMATS = (".png", ".svg", ".pdf")


class View(Controls, CellOutput):
    """A subclass builds its controls, calls `lay_out`, and provides `scene`. `on_<name>` handles a board action."""

    languages: ClassVar[Mapping[str, str]] = {"labkit": "labkit"}
    code_hint = "Paste this into a cell to start where you are now."

    def __init__(self, pages: Sequence[str] = (), page: str | None = None) -> None:
        if page is not None:
            require_choice("page", page, pages)
        super().__init__(f"the {type(self).__name__}", "labkit")
        self.board = self.make(Board, self._handle, _dom_classes=["labkit-host"])
        self.showing = True  # false in a tab that is not the open one
        self._lock = threading.RLock()
        self._stale = False
        self._timer: threading.Timer | None = None
        self._names: Sequence[str] = ()
        self._drawn = Scene([])
        self._tools: Tools | None = None
        self.pages = self.make(ipywidgets.ToggleButtons, options=list(pages), _dom_classes=["labkit-pages"])
        self.pages.value = page or self.pages.value
        self.wire(self.pages, lambda _: self._open_tools(False))
        self.more = self.switch("More", self._open_tools, tooltip="Show the code, or save what is here")
        self.board.observe(lambda _: self.catch_up(), "in_sight")

    # What a subclass provides

    def scene(self) -> Scene:
        raise NotImplementedError

    def sync_controls(self) -> None:
        """Make the controls show the present state."""

    def guard(self) -> AbstractContextManager[Any]:
        return self._lock

    def extras(self) -> dict[str, Any]:
        """Further fields for the frame."""
        return {}

    def status(self, scene: Scene) -> tuple[str, str]:
        """The line under the board, and its tone, when there is no message."""
        return scene.hint, "muted"

    def code(self, language: str = "labkit") -> str:
        raise NotImplementedError

    def make_tools(self) -> Tools:
        return Tools(self)

    def on_step(self, by: int) -> str | None:
        """An arrow key, or a clicker."""
        with self.syncing():
            self.pages.index = min(max(self.pages.index + by, 0), len(self.pages.options) - 1)
        return None

    # What users call

    def figure(self, chart: str | int | None = None) -> "Figure":
        """What is on screen, as a matplotlib Figure. `chart` picks one chart, by its number from 1."""
        from labkit.charts.figure import CHART_SIZE, draw

        scene = self.current_scene()
        if chart is None:
            return draw(scene)
        charts = scene.charts | {str(number): each for number, each in enumerate(scene.charts.values(), 1)}
        require_choice("chart", str(chart), charts)
        return draw(Scene([Row(1, [charts[str(chart)]])]), size=CHART_SIZE)

    def save_figure(self, file: str | os.PathLike[str], chart: str | int | None = None) -> None:
        """Save `figure(chart)` for a slide. The file's ending chooses PNG, SVG or PDF."""
        from labkit.charts.figure import save

        require_choice("picture format", ending := Path(file).suffix.lower(), PICTURE_FORMATS)
        save(self.figure(chart), picture := io.BytesIO(), format=ending[1:], dpi=300)
        write_atomically(file, picture.getvalue())

    def __repr__(self) -> str:
        return f"{type(self).__name__}: run this cell in JupyterLab to use it"

    def close(self) -> None:
        if hasattr(self, "_bars") and self.comm is not None:
            self._cancel_pause()
            self.showing, self._drawn = False, Scene([])
            self.board.frame, self.board.names = {}, "[]"  # the page would keep them
            close_all([*self._own_bars, *(self._tools.bars if self._tools else ())])
        super().close()

    # Layout

    def lay_out(self, *bars: Sequence[Any], corner: Sequence[Any] = ()) -> None:
        present = self.button("Present", "Fill the screen; Esc comes back", None, "labkit-present")
        self._top = self.bar([self.pages, self.bar([*corner, self.more, present], "labkit-corner")])
        self._own_bars = [self.bar(controls) for controls in bars]
        self._bars = self.make(ipywidgets.VBox, [self._top, *self._own_bars], _dom_classes=["labkit-bars"])
        self.children = [self._bars, self.board]
        self.refresh()

    def _open_tools(self, wanted: bool) -> None:
        with self.syncing():
            self.more.value = wanted
        if wanted:
            self._tools = self._tools or self.make_tools()  # most views never need these, so they are made late
        self._bars.children = [self._top, *(self._tools.bars if self._tools and wanted else self._own_bars)]

    # Updating

    def act(self, *handlers: Handler) -> None:
        """Run what the user asked for, and then redraw once. A refusal is shown, and changes nothing."""
        self._cancel_pause()
        with self.guard():
            message, tone = "", "ink"
            for handler in handlers:
                try:
                    said = handler() or ""
                    message = said if tone == "ink" else message
                except Exception as error:  # in a widget's callback, an exception would otherwise show nothing
                    message, tone = f"Nothing changed. {explain(error)}", "warn"
            self.refresh(message, tone)

    def _handle(self, events: list[dict[str, Any]]) -> None:
        self.act(*(lambda each=each: getattr(self, f"on_{each['action']}")(each["value"]) for each in events))

    def current_scene(self) -> Scene:
        with self.guard():
            return self._safely(self.scene) if self._stale else self._drawn

    def _safely(self, scene: Callable[[], Scene]) -> Scene:
        try:
            return scene()
        except LabkitError as error:
            return Scene([Row(31, [Note("cannot", str(error), "warn", "Nothing to show")])])

    def refresh(self, message: str = "", tone: str = "ink") -> None:
        with self.guard():
            try:
                self._drawn = self._safely(self.scene)
            except Exception as error:
                message, tone = explain(error), "warn"
            self._stale = False
            shown = (
                self._safely(partial(self._tools.scene, self._drawn))
                if self._tools and self.more.value
                else self._drawn
            )
            if self._drawn.names is not self._names and self._drawn.names:
                self._names = self._drawn.names
                self.board.names = json.dumps(list(self._names))
            status = (message, tone) if message else self.status(shown)
            self.board.frame = encoding.encode(shown, status=status, handled=self.board.handled, **self.extras())
            with self.syncing():
                self.sync_controls()
        self._await_pause()

    def outdate(self) -> None:
        """The state changed elsewhere. A view that nobody can see waits, so that it does not slow the one in use."""
        self._stale = True
        if self.showing and self.board.in_sight:
            self.refresh()
        else:
            self._await_pause()

    def catch_up(self) -> None:
        if self._stale and self.showing:
            self.refresh()

    def set_showing(self, showing: bool) -> None:
        self.showing = showing
        self.catch_up()
        show_if(self, showing)
        self._await_pause()

    def _cancel_pause(self) -> None:
        if timer := self._timer:
            self._timer = None
            timer.cancel()

    def _await_pause(self) -> None:
        self._cancel_pause()
        if self.picture.is_shown and self.showing:
            self._timer = threading.Timer(PAUSE_SECONDS, self._after_pause)
            self._timer.daemon = True
            self._timer.start()

    def _after_pause(self) -> None:
        if self._stale and self.showing:
            self.refresh()
        else:
            self.picture.refresh(self.current_scene(), lambda: self._timer is threading.current_thread())


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, LabkitError) else f"labkit has a fault here: {error!r}"
