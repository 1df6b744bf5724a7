"""What every view shares: controls above a board, one update per action, and errors shown in place."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import ipywidgets
from IPython.display import display

from labkit.charts.scene import Note, Row, Scene
from labkit.errors import LabkitError, require_between, require_choice, require_whole
from labkit.widgets import wire
from labkit.widgets.board import Board
from labkit.widgets.picture import Picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAUSE_SECONDS = 0.7  # without a click for this long, the still picture is refreshed
Handler = Callable[..., str | None]  # it may return a message to show


class Slider(NamedTuple):
    label: str
    value: float
    least: float
    most: float
    step: float  # 1 makes it a slider of whole numbers


class View(ipywidgets.VBox):
    """A subclass builds its controls, calls `lay_out`, and provides `scene`. `on_<name>` handles a board action."""

    def __init__(self, pages: Sequence[str] = (), page: str | None = None) -> None:
        if page is not None:
            require_choice("page", page, pages)
        super().__init__(_dom_classes=["labkit"])
        self.board = Board(self._handle)
        self.board.add_class("labkit-host")
        self.picture = Picture(f"A picture of the {type(self).__name__}")
        self.showing = True  # false in a tab that is not the open one
        self._lock = threading.RLock()
        self._syncing = self._stale = False
        self._timer: threading.Timer | None = None
        self._names: Sequence[str] = ()
        self._drawn = Scene([])
        self.pages = ipywidgets.ToggleButtons(options=list(pages), _dom_classes=["labkit-pages"])
        self.pages.value = page or self.pages.value
        self.wire(self.pages)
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

    # What users call

    def figure(self) -> "Figure":
        """What is on screen, as a matplotlib Figure."""
        from labkit.charts.figure import draw

        return draw(self.current_scene())

    def __repr__(self) -> str:
        return f"{type(self).__name__}: run this cell in JupyterLab to use it"

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_() | {"text/plain": repr(self)}, raw=True)
        self.picture.show(self.current_scene())

    def close(self) -> None:
        if getattr(self, "_timer", None):
            self._timer.cancel()  # type: ignore[union-attr]
        close_all(self.children)
        super().close()

    # Controls

    def button(self, text: str, tooltip: str, handler: Handler, *classes: str) -> Any:
        button = ipywidgets.Button(description=text, tooltip=tooltip, _dom_classes=list(classes))
        button.on_click(lambda _: self.act(handler))
        return button

    def menu(
        self, label: str, options: Mapping[str, Any] | Iterable[str], handler: Handler | None = None, value: Any = None
    ) -> Any:
        choices = tuple(options.items() if isinstance(options, Mapping) else options)
        start = {} if value is None else {"value": value}
        return self.wire(ipywidgets.Dropdown(description=label, options=choices, **start), handler)

    def slider(self, argument: str, slider: Slider) -> Any:
        label, value, least, most, step = slider
        if step == 1:
            require_whole(argument, value, int(least), int(most))
        require_between(argument, value, least, most)
        kind = ipywidgets.IntSlider if step == 1 else ipywidgets.FloatSlider
        return self.wire(kind(value=value, min=least, max=most, step=step, description=label))

    def wire(self, control: Any, handler: Handler | None = None) -> Any:
        """When the user changes the control, call the handler with its value, and redraw."""

        def changed(change: Any) -> None:
            with self.guard():
                if not self._syncing:
                    self.act(lambda: handler(change["new"]) if handler else None)

        control.observe(changed, "value")
        return control

    def offer(self, menu: Any, options: Mapping[str, Any]) -> Any:
        """Change a menu's options, keeping its choice if that is still among them. Returns the choice."""
        if (choices := tuple(options.items())) != tuple(menu.options):
            chosen = menu.value
            with self.syncing(), menu.hold_sync():
                menu.options = choices
                menu.value = chosen if chosen in options.values() else next(iter(options.values()), None)
        return menu.value

    @contextmanager
    def syncing(self) -> Iterator[None]:
        """Changes to controls in here are not taken for the user's doing."""
        before, self._syncing = self._syncing, True
        try:
            yield
        finally:
            self._syncing = before

    def lay_out(self, *bars: Sequence[Any], corner: Sequence[Any] = ()) -> None:
        top = [self.pages, ipywidgets.HBox(list(corner), _dom_classes=["labkit-corner"])]
        rows = [ipywidgets.HBox(list(bar), _dom_classes=["labkit-bar"]) for bar in (top, *bars)]
        self.children = [*rows, self.board]
        self.refresh()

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
                    message, tone = f"Nothing changed. {_explain(error)}", "warn"
            self.refresh(message, tone)

    def _handle(self, events: list[dict[str, Any]]) -> None:
        self.act(*(lambda each=each: getattr(self, f"on_{each['action']}")(each["value"]) for each in events))

    def current_scene(self) -> Scene:
        with self.guard():
            return self._safe_scene() if self._stale else self._drawn

    def _safe_scene(self) -> Scene:
        try:
            return self.scene()
        except LabkitError as error:
            return Scene([Row(31, [Note("cannot", str(error), "warn", "Nothing to show")])])

    def refresh(self, message: str = "", tone: str = "ink") -> None:
        with self.guard():
            try:
                self._drawn = self._safe_scene()
            except Exception as error:
                message, tone = _explain(error), "warn"
            self._stale = False
            if self._drawn.names is not self._names and self._drawn.names:
                self._names = self._drawn.names
                self.board.names = json.dumps(list(self._names))
            status = (message, tone) if message else self.status(self._drawn)
            self.board.frame = wire.encode(self._drawn, status=status, handled=self.board.handled, **self.extras())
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


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, LabkitError) else f"labkit has a fault here: {error!r}"


def close_all(widgets: Iterable[Any]) -> None:
    """ipywidgets keeps every widget alive, in the kernel and in the page, until it is closed."""
    for widget in widgets:
        if not isinstance(widget, View):
            close_all(getattr(widget, "children", ()))
        for part in (widget, getattr(widget, "layout", None), getattr(widget, "style", None)):
            if part is not None:
                part.close()


def show_if(control: Any, wanted: bool) -> None:
    control.layout.display = None if wanted else "none"
