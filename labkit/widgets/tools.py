"""What a view's More button opens: the code for what is on screen, and ways to keep it."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labkit.charts.scene import Note, Row, Scene

if TYPE_CHECKING:
    from labkit.widgets.view import View

MOST_SHOWN = 20_000  # characters of code


class Tools:
    def __init__(self, view: "View") -> None:
        self._view = view
        self.language = view.menu("Code in", {label: name for name, label in view.languages.items()})
        self._panel = view.menu("Picture of", {})
        pictures = [
            self.saver(kind.upper(), f"picture.{kind}", lambda path: view.save_figure(path, self._panel.value or None))
            for kind in ("png", "svg", "pdf")
        ]
        copy = view.button("Copy", "Copy the code", None, "labkit-copy")
        self.bars = [view.bar([self.language, copy, self._panel, *pictures])]

    def saver(self, text: str, name: str, write: Callable[[Path], object]) -> Any:
        """A button that writes a file beside the notebook, under a name that is not yet taken."""

        def save() -> str:
            first = Path(name)
            names = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
            write(path := next(each for each in names if not each.exists()))
            return f"Saved as {path.resolve()}"

        return self._view.button(text, f"Save as {name}", save)

    def scene(self, underneath: Scene) -> Scene:
        charts = {f"{place}. {chart.title}": key for place, (key, chart) in enumerate(underneath.charts.items(), 1)}
        self._view.offer(self._panel, {"the whole view": ""} | charts)
        code = self._view.code(self.language.value)
        if len(code) > MOST_SHOWN:
            code = f"# This is too long to show. Run print(view.code({self.language.value!r})) in a cell."
        return Scene([Row(31, [Note("code", code, "code")])], self._view.code_hint)
