"""`labkit app`: the linked views as a web page without code cells."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from traitlets.config import Config

from labkit.browser import open_in_browser
from labkit.data.datasets import DATASETS
from labkit.data.sources import read_bytes
from labkit.errors import LabkitError, suggestion
from labkit.ipynb import code_cell, notebook_text
from labkit.widgets.chooser import Chooser

# Voila's page would otherwise fetch icons from the internet.
_THIS_COMPUTER_ONLY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://127.0.0.1:*; frame-ancestors 'self'"
)
_OPTIONS = [
    "--Voila.ip=127.0.0.1",
    "--Voila.auto_token=True",
    "--MappingKernelManager.cull_idle_timeout=600",  # for a page that crashed. One that is open keeps its kernel
]


def serve(data: str, port: int, open_browser: bool) -> int:
    if not find_spec("voila"):
        raise LabkitError('The app needs Voila. In the labkit folder, run: python -m pip install ".[app]"')
    from voila.app import Voila

    class App(Voila):
        def launch_browser(self) -> None:
            open_in_browser(f"{self.connection_url}?token={self.identity_provider.token}")

    _content(data)  # so that a file that cannot be opened is reported here, not in the browser
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as uploads:
        start = f"chooser({data!r}, {uploads!r})"
        source = "\n".join(["import os", f"os.chdir({str(Path.cwd())!r})", "from labkit.app import chooser", start])
        # The notebook has a folder to itself, because Voila serves the files that lie beside it.
        (path := Path(folder, "labkit.ipynb")).write_text(notebook_text([code_cell(source)], title="labkit"), "utf-8")
        App.launch_instance(
            [str(path), *_OPTIONS, f"--port={port}", f"--Voila.open_browser={open_browser}"],
            tornado_settings={"headers": {"Content-Security-Policy": _THIS_COMPUTER_ONLY}},
            config=Config({"VoilaConfiguration": {"prelaunch_hook": _allow_shutdown}}),
        )
    return 0


def _allow_shutdown(request: Any, notebook: Any, cwd: str) -> Any:
    """A page that is left asks for its kernel to end. That is refused without this cookie, which Voila never sets."""
    request.xsrf_token  # noqa: B018  (reading it sets the cookie)
    return notebook


def _content(data: str) -> bytes | None:
    if data in DATASETS:
        return None
    if not Path(data).is_file():
        raise LabkitError(f"{data} is neither a file nor a built-in dataset. {suggestion(data, DATASETS)}")
    return read_bytes(Path(data))


def chooser(data: str, uploads: str) -> Chooser:
    return Chooser(Path(data).name, _content(data), Path(uploads))
