"""Running one notebook in this process, so that its views are at hand to record."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from labkit.asking.widgets import Card
from labkit.errors import LabkitError
from labkit.notebook.view import View
from labkit.views.screen import Screen
from labkit.widgets.chooser import Chooser

_LIVE = "application/vnd.labkit.live"


@dataclass
class ShownView:
    view: View
    screen: Screen  # as it was when its cell ran
    names: list[str] = field(default_factory=list)  # of the variables that held it then


Output = ShownView | Card | dict[str, Any]


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """matplotlib asks for an event loop, and none is needed."""


def run_cells(cells: list[dict[str, Any]], name: str) -> Iterator[list[Output]]:
    """Each cell's outputs. A cell that fails stops it all, unless it is tagged raises-exception."""
    shell: Any = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.enable_matplotlib("inline")
    live: list[Output] = []

    def hold(shown: Any) -> None:
        view = shown.bench if isinstance(shown, Chooser) else shown
        if view is not None:
            live.append(view if isinstance(view, Card) else ShownView(view, view.timeline.now))
            shell.display_pub.publish({_LIVE: len(live) - 1})

    for kind in (View, Chooser, Card):
        shell.display_formatter.ipython_display_formatter.for_type(kind, hold)
    for number, cell in enumerate(cells, 1):
        if cell["cell_type"] != "code":
            yield []
            continue
        with capture_output() as captured:
            shell.display_trap.hook = sys.displayhook  # the shell would put its own back
            result = shell.run_cell("".join(cell["source"]))
        if error := result.error_before_exec or result.error_in_exec:
            if "raises-exception" not in cell.get("metadata", {}).get("tags", ()):
                raise LabkitError(f"Cell {number} of {name} failed: {type(error).__name__}: {error}")
            yield [{"text/plain": f"{type(error).__name__}: {error}"}]
            continue
        printed: list[Output] = [{"text/plain": text} for text in (captured.stdout, _warnings(captured.stderr)) if text]
        bundles = [each.data for each in captured.outputs if each.data]  # what displays itself leaves an empty one
        outputs = [live[each[_LIVE]] if _LIVE in each else each for each in bundles]
        for each in (each for each in outputs if isinstance(each, ShownView)):
            each.names = [variable for variable, value in shell.user_ns.items() if value is each.view]
        yield printed + outputs


def _warnings(text: str) -> str:
    """Without the paths of this computer, and without progress bars."""
    return "\n".join(line.partition("Warning: ")[2] for line in text.splitlines() if "Warning: " in line)
