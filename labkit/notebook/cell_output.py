"""What it takes to be a cell's output: a still picture below, and closing when the cell is run again."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from labkit.notebook.picture import Picture
from labkit.scene.panels import Scene

_made_by_cell: dict[str, list["CellOutput"]] = {}


def _running_cell() -> tuple[str | None, int]:
    """Its id, which stays the same, and a number for this run of it."""
    shell: Any = get_ipython()
    if not hasattr(shell, "get_parent"):
        return None, 0
    return shell.get_parent().get("metadata", {}).get("cellId"), shell.execution_count


def _name_of_cell() -> str:
    """Its id. Some front ends send none, and its code is the next best. Outside a notebook it is empty."""
    shell: Any = get_ipython()
    request = shell.get_parent() if hasattr(shell, "get_parent") else {}
    return _running_cell()[0] or str(request.get("content", {}).get("code", ""))


def this_notebook() -> Path | None:
    """Not every front end tells the kernel which file it serves."""
    namespace = getattr(get_ipython(), "user_ns", {})
    told = Path(namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    return next((path for path in (told, Path(told.name)) if path.is_file()), None)


class CellOutput(ipywidgets.VBox):
    def __init__(self, description: str, css_class: str) -> None:
        super().__init__(_dom_classes=[css_class])
        self.picture = Picture(f"A picture of {description}")
        self._made_in, self._run = _running_cell()
        self._keeps_work = False

    def current_scene(self) -> Scene:
        raise NotImplementedError

    def keep_work(self, cell: str) -> None:
        """Start keeping what is clicked here, and offer what an earlier run of this cell kept."""
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        if not self._keeps_work and (cell := _name_of_cell()):
            self._keeps_work = True
            self.keep_work(cell)
        display(self._repr_mimebundle_() | {"text/plain": repr(self)}, raw=True)
        self.picture.show(self.current_scene())
        self._replace_earlier_runs()

    def _replace_earlier_runs(self) -> None:
        """Close what this cell showed last time, unless another cell shows it too or a variable still holds it."""
        cell, _ = _running_cell()
        if cell is None or cell != self._made_in:
            self._made_in = None
            return
        namespace = getattr(get_ipython(), "user_ns", {})
        held = {id(value) for name, value in namespace.items() if not name.startswith("_")}
        earlier = [each for each in _made_by_cell.get(cell, ()) if each._made_in == cell and each is not self]
        _made_by_cell[cell] = [self, *(each for each in earlier if each._run == self._run or id(each) in held)]
        for each in earlier:
            if each not in _made_by_cell[cell]:
                each.close()
                _forget_output(each, namespace)

    def close(self) -> None:
        if self.comm is not None:
            close_all([*self.children, self.layout])
            super().close()


def _forget_output(view: CellOutput, namespace: dict[str, Any]) -> None:
    """IPython keeps a cell's result in `Out` and in `_7`, and a closed view there would keep all of its data."""
    for number in [number for number, result in namespace.get("Out", {}).items() if result is view]:
        del namespace["Out"][number]
        namespace.pop(f"_{number}", None)
        getattr(get_ipython(), "user_ns_hidden", {}).pop(f"_{number}", None)


def close_all(widgets: Iterable[Any]) -> None:
    """ipywidgets keeps every widget alive, in the kernel and in the page, until it is closed."""
    for widget in widgets:
        if not isinstance(widget, CellOutput):
            parts = (getattr(widget, name, None) for name in ("layout", "style"))
            close_all([*getattr(widget, "children", ()), *filter(None, parts)])
        widget.close()
