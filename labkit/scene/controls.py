"""The controls of a scene, as plain data. Using one sends the action `(name, value)`."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from labkit.errors import require_between, require_choice, require_whole

Action: TypeAlias = tuple[str, Any]
MOST_PRESSES = 30  # of a clicker, from one end of a slider to the other


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    value: Any = None
    _: KW_ONLY
    tip: str = ""
    enabled: bool = True
    shown: bool = True
    style: str = ""  # "primary" stands out. The page itself acts on "present" and "copy"

    def action(self, entered: Any = None) -> Action:
        return self.name, entered

    def check(self, value: Any) -> None:
        """Refuse a starting value that the control could not hold."""


class Words(Control):
    """Only its label, for a message among the controls."""


@dataclass(frozen=True)
class Button(Control):
    def action(self, entered: Any = None) -> Action:
        return self.name, self.value


@dataclass(frozen=True)
class Play(Button):
    """The host presses it again every few seconds, until it is paused or `finished`."""

    finished: bool = False


@dataclass(frozen=True)
class Switch(Control):
    """It sends the opposite of its value. Where several switches share a name, each sends its `item` instead."""

    item: str | None = None

    def action(self, entered: Any = None) -> Action:
        return self.name, not self.value if self.item is None else self.item


@dataclass(frozen=True)
class Menu(Control):
    options: Mapping[str, Any] | tuple[str, ...] = ()  # from the words that are shown to the value that is sent

    @property
    def choices(self) -> dict[str, Any]:
        return dict(self.options) if isinstance(self.options, Mapping) else {each: each for each in self.options}

    def check(self, value: Any) -> None:
        require_choice(self.name, value, self.choices.values())


class Pages(Menu):
    """A menu whose options stand side by side."""


class Scale(Menu):
    """A slider that stops only at its options, which are rising numbers."""

    def check(self, value: Any) -> None:
        require_between(self.name, value, min(self.choices.values()), max(self.choices.values()))

    def moved(self, by: int) -> Any:
        stops = list(self.choices.values())
        return stops[min(max(stops.index(self.value) + by, 0), len(stops) - 1)]


@dataclass(frozen=True)
class Slider(Control):
    least: float = 0
    most: float = 1
    step: float = 0.01  # 1 makes it a slider of whole numbers
    stride: float = 0  # what a clicker's press adds. By default a step, or several where there are very many

    def action(self, entered: Any = None) -> Action:
        return self.name, round(entered) if self.step == 1 else round(entered, 9)

    def check(self, value: Any) -> None:
        if self.step == 1:
            require_whole(self.name, value, int(self.least), int(self.most))
        require_between(self.name, value, self.least, self.most)

    def moved(self, by: int) -> Any:
        stride = self.stride or self.step * math.ceil(round((self.most - self.least) / self.step) / MOST_PRESSES)
        return min(max(round(self.value + by * stride, 9), self.least), self.most)


@dataclass(frozen=True)
class Number(Control):
    step: float = 1
    usual: tuple[float, ...] = ()  # what the web edition offers, where nothing can be typed


@dataclass(frozen=True)
class Text(Control):
    """What is typed is sent by Enter, by leaving the box, or by the button beside it."""

    placeholder: str = ""
    button: str = "Set"
