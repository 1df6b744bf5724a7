"""Undo and Redo, for any kind of value."""

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

MOST_UNDOS = 200
Value = TypeVar("Value")
Way = Literal["new", "undo", "redo", "amend"]  # an amendment replaces the present value, and cannot be undone alone


@dataclass
class History(Generic[Value]):
    start: Value
    now: Value
    past: list[Value] = field(default_factory=list)
    future: list[Value] = field(default_factory=list)

    def next(self, way: Way) -> Value:
        """Where Undo or Redo would lead."""
        kept = self.past if way == "undo" else self.future
        return kept[-1] if kept else self.now

    def go(self, value: Value, way: Way = "new") -> None:
        """An Undo that was made elsewhere is one here too, if it leads to the same place. Otherwise it is new."""
        if value == self.now:
            return
        if way in ("undo", "redo") and value == self.next(way):
            source, destination = (self.past, self.future) if way == "undo" else (self.future, self.past)
            source.pop()
            destination.append(self.now)
        elif way != "amend":
            self.past = [*self.past, self.now][-MOST_UNDOS:]
            self.future.clear()
        self.now = value
