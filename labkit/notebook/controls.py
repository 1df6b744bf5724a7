"""A scene's controls as ipywidgets. Each widget is made once, and then told what to show."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets

from labkit.scene.controls import Button, Control, Menu, Number, Pages, Play, Scale, Slider, Switch, Text, Words

HIDDEN = "labkit-hidden"
_WIDGETS = {
    Button: ipywidgets.Button,
    Play: ipywidgets.Button,
    Switch: ipywidgets.ToggleButton,
    Menu: ipywidgets.Dropdown,
    Pages: ipywidgets.ToggleButtons,
    Scale: ipywidgets.SelectionSlider,
    Slider: ipywidgets.FloatSlider,
    Number: ipywidgets.FloatText,
    Words: ipywidgets.HTML,
    Text: ipywidgets.Text,
}


class Bars:
    """Rows of controls. A row that is no longer wanted is only hidden, since making widgets is slow."""

    def __init__(self, used: Callable[[Control, Any], bool], *classes: str) -> None:
        """`used` is given the control and what was entered, and says whether that was accepted."""
        self.used = used
        self.box = ipywidgets.VBox(_dom_classes=["labkit-bars", *classes])
        self._looks: dict[type, Any] = {}
        self._rows: dict[object, tuple[Any, list[_Shown]]] = {}

    def show(self, rows: Sequence[Sequence[Control]], beside_first: Any = None) -> None:
        """`beside_first` is a widget to follow the first control."""
        shapes = [tuple((type(each), each.name, each.style) for each in row) for row in rows]
        # The first row stays as it is when the others change, so that it keeps the focus.
        keys: list[object] = [*shapes[:1], *((place, *shapes[1:]) for place in range(1, len(rows)))]
        for number, (key, controls) in enumerate(zip(keys, rows, strict=True)):
            if key not in self._rows:
                shown = [_Shown(self, control, f"at-{number}-{place}") for place, control in enumerate(controls)]
                widgets = [widget for each in shown for widget in each.widgets]
                if beside_first and not self._rows:
                    widgets.insert(1, beside_first)
                self._rows[key] = self.make(ipywidgets.HBox, widgets, _dom_classes=["labkit-bar"]), shown
            for each, control in zip(self._rows[key][1], controls, strict=True):
                each.update(control)
        wanted = {key for key, controls in zip(keys, rows, strict=True) if any(each.shown for each in controls)}
        for key, (row, _) in self._rows.items():
            show_if(row, key in wanted)
        self.box.children = [row for row, _ in self._rows.values()]

    def make(self, kind: Any, *arguments: Any, **traits: Any) -> Any:
        """A widget's layout and style are widgets too, each with its own messages. So the controls share them."""
        for name in ("layout", "style"):
            if trait := getattr(kind, name, None):
                traits[name] = self._looks[trait.klass] = self._looks.get(trait.klass) or trait.klass()
        return kind(*arguments, **traits)


class _Shown:
    def __init__(self, bars: Bars, control: Control, place: str) -> None:
        self._bars, self._control, self._updating = bars, control, False
        classes = [f"labkit-{name}" for name in (type(control).__name__.lower(), control.style, place) if name]
        self.widget = bars.make(_WIDGETS[type(control)], _dom_classes=classes, **_traits(control))
        self.widgets = [self.widget]
        if isinstance(control, Text):
            self.widgets.append(bars.make(ipywidgets.Button, description=control.button))
            self.widgets[1].on_click(lambda _: self._enter(self.widget.value))
        if isinstance(control, Button):
            self.widget.on_click(lambda _: bars.used(self._control, None))
        elif not isinstance(control, Words):
            self.widget.observe(lambda change: self._enter(change["new"]), "value")

    def _enter(self, value: Any) -> None:
        is_text = isinstance(self._control, Text)
        if self._updating or (is_text and value.strip() in ("", self._control.value)):
            return
        if self._bars.used(self._control, value) and is_text:
            self._set({"value": self._control.value})

    def update(self, control: Control) -> None:
        traits = _traits(control)
        if isinstance(control, Text) and control.value == self._control.value:
            del traits["value"]  # what has been typed stays until it is accepted
        if isinstance(control, Slider) and control.action(self.widget.value)[1] == control.value:
            del traits["value"]  # a value that differs by rounding would pull at the handle
        self._control = control
        self._set(traits)
        for widget in self.widgets:
            widget.disabled = not control.enabled
            show_if(widget, control.shown)

    def _set(self, traits: dict[str, Any]) -> None:
        self._updating = True
        try:
            with self.widget.hold_sync():
                for name, value in traits.items():
                    if getattr(self.widget, name) != value:
                        setattr(self.widget, name, value)
        finally:
            self._updating = False


def _traits(control: Control) -> dict[str, Any]:
    traits: dict[str, Any] = {"description": "" if isinstance(control, Pages) else control.label}
    if control.tip:
        traits["tooltip"] = control.tip
    match control:
        case Words():  # the classes keep MathJax from reading a name with $ in it as mathematics
            span = f'<span role="status" class="tex2jax_ignore mathjax_ignore">{escape(control.label)}</span>'
            return {"value": span}
        case Button():
            return traits
        case Menu():
            options = tuple(control.choices.items())
            return traits | {"options": options, "value": control.value if options else None}
        case Slider():
            traits |= {"min": control.least, "max": control.most, "step": control.step}
            traits["readout_format"] = "d" if control.step == 1 else ".2f"
        case Number():
            traits["step"] = control.step
        case Text():
            traits |= {"placeholder": control.placeholder, "continuous_update": False}
    return traits | {"value": control.value}


def show_if(widget: Any, wanted: bool) -> None:
    if wanted == (HIDDEN in widget._dom_classes):
        (widget.remove_class if wanted else widget.add_class)(HIDDEN)
