"""The still picture that a saved notebook shows where the live view cannot run.

It is an output of its own, just below the live one, which hides it. Were the two one output, each refresh of the
picture would make JupyterLab rebuild the live view.
"""

import base64
import os
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from IPython.display import display

from labkit.notebook.board import Board
from labkit.scene.panels import Scene

# Without a click for this long, the picture is drawn again. That costs as much as many clicks, and on a hub the whole
# class shares the cores.
PAUSE_SECONDS = 10 if "JUPYTERHUB_USER" in os.environ else 0.7
MARK = slice(44, 92)  # of the PNG in base 64: after its size, which may change, comes its title, which is random


class InterruptedDrawingError(Exception):
    """The user acted again, and that matters more than the picture."""


class Picture:
    def __init__(self, description: str) -> None:
        self._description = description
        self._outputs: list[Any] = []
        self._timer: threading.Timer | None = None
        self._title, self._mark, self._first_page = secrets.token_hex(12), "", ""
        self._board: Board | None = None

    def belongs_to(self, board: Board) -> None:
        self._board, board.picture = board, self._mark

    def show(self, scene: Scene) -> None:
        bundle = self._bundle(scene, lambda: None)
        self._mark = bundle["image/png"][MARK]
        if self._board:
            self._board.picture = self._mark
        self._outputs.append(display(bundle, raw=True, display_id=True))

    def is_new_page(self, page: str) -> bool:
        """Whether the page has been reloaded since the picture was first shown."""
        self._first_page = self._first_page or page
        return page not in ("", self._first_page)

    def after_a_pause(self, scene: Callable[[], Scene]) -> None:
        self.cancel()
        if self._outputs:
            self._timer = threading.Timer(PAUSE_SECONDS, self._refresh, [scene])
            self._timer.daemon = True
            with suppress(RuntimeError):  # where Python has no threads, the first picture stays
                self._timer.start()

    def cancel(self) -> None:
        timer, self._timer = self._timer, None
        if timer:
            timer.cancel()

    def _refresh(self, scene: Callable[[], Scene]) -> None:
        def checkpoint() -> None:
            if self._timer is not threading.current_thread():
                raise InterruptedDrawingError

        with suppress(InterruptedDrawingError):
            bundle = self._bundle(scene(), checkpoint)
            checkpoint()
            for output in filter(None, self._outputs):
                output.update(bundle, raw=True)
            if self._board and self.is_new_page(self._board.page):
                self._board.send({"picture": bundle["image/png"]})

    def _bundle(self, scene: Scene, checkpoint: Callable[[], None]) -> dict[str, str]:
        from labkit.scene.figure import draw, png  # slow to import, and the live view should not wait for it

        picture = png(draw(scene, checkpoint), title=self._title)
        return {"image/png": base64.b64encode(picture).decode(), "text/plain": self._description}
