"""Making ipywidgets controls that call a view's handlers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import ipywidgets

from labkit.errors import require_between, require_whole

HIDDEN = "labkit-hidden"
Handler = Callable[..., str | None]  # it may return a message to show


class Slider(NamedTuple):
    label: str
    value: float
    least: float
    most: float
    step: float  # 1 makes it a slider of whole numbers


class Controls:
    _syncing = False

    def act(self, *handlers: Handler) -> None:
        raise NotImplementedError

    def guard(self) -> AbstractContextManager[Any]:
        raise NotImplementedError

    @cached_property
    def _looks(self) -> dict[type, Any]:
        return {}

    def make(self, kind: Any, *arguments: Any, **traits: Any) -> Any:
        """A widget's layout and style are widgets too, each with its own messages. So a view's controls share them."""
        for name in ("layout", "style"):
            if trait := getattr(kind, name, None):
                traits[name] = self._looks[trait.klass] = self._looks.get(trait.klass) or trait.klass()
        return kind(*arguments, **traits)

    def bar(self, controls: Iterable[Any], css_class: str = "labkit-bar") -> Any:
        return self.make(ipywidgets.HBox, list(controls), _dom_classes=[css_class])

    def button(self, text: str, tooltip: str, handler: Handler | None, *classes: str) -> Any:
        """Without a handler, the page's script acts on the button's class."""
        button = self.make(ipywidgets.Button, description=text, tooltip=tooltip, _dom_classes=list(classes))
        if handler:
            button.on_click(lambda _: self.act(handler))
        return button

    def switch(
        self, text: str = "", handler: Handler | None = None, on: bool = False, tooltip: str | None = None
    ) -> Any:
        return self.wire(
            self.make(
                ipywidgets.ToggleButton, bool(on), description=text, tooltip=tooltip, _dom_classes=["labkit-switch"]
            ),
            handler,
        )

    def menu(
        self, label: str, options: Mapping[str, Any] | Iterable[str], handler: Handler | None = None, value: Any = None
    ) -> Any:
        choices = tuple(options.items() if isinstance(options, Mapping) else options)
        start = {} if value is None else {"value": value}
        return self.wire(self.make(ipywidgets.Dropdown, description=label, options=choices, **start), handler)

    def text(self, label: str, placeholder: str, handler: Handler) -> Any:
        return self.wire(
            self.make(ipywidgets.Text, description=label, placeholder=placeholder, continuous_update=False), handler
        )

    def slider(self, argument: str, slider: Slider) -> Any:
        label, value, least, most, step = slider
        if step == 1:
            require_whole(argument, value, int(least), int(most))
        require_between(argument, value, least, most)
        kind = ipywidgets.IntSlider if step == 1 else ipywidgets.FloatSlider
        return self.wire(self.make(kind, value=value, min=least, max=most, step=step, description=label))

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


def show_if(control: Any, wanted: bool) -> None:
    if wanted == (HIDDEN in control._dom_classes):
        (control.remove_class if wanted else control.add_class)(HIDDEN)
