"""The still picture that a saved notebook shows where the live view cannot run.

It is an output of its own, just below the live one, which hides it. Were the two one output, each refresh of the
picture would make JupyterLab rebuild the live view.
"""

import base64
from collections.abc import Callable
from typing import Any

from IPython.display import display

from labkit.charts.scene import Scene


class InterruptedDrawingError(Exception):
    """The user acted again, and that matters more than the picture."""


class Picture:
    def __init__(self, description: str) -> None:
        self._description = description
        self._outputs: list[Any] = []

    @property
    def is_shown(self) -> bool:
        return bool(self._outputs)

    def show(self, scene: Scene) -> None:
        self._outputs.append(display(self._bundle(scene, lambda: True), raw=True, display_id=True))

    def refresh(self, scene: Scene, still_wanted: Callable[[], bool]) -> None:
        try:
            bundle = self._bundle(scene, still_wanted)
        except InterruptedDrawingError:
            return
        for output in self._outputs:
            if output and still_wanted():
                output.update(bundle, raw=True)

    def _bundle(self, scene: Scene, still_wanted: Callable[[], bool]) -> dict[str, str]:
        from labkit.charts.figure import draw, png  # slow to import, and the live view should not wait for it

        def checkpoint() -> None:
            if not still_wanted():
                raise InterruptedDrawingError

        return {"image/png": base64.b64encode(png(draw(scene, checkpoint))).decode(), "text/plain": self._description}
