"""`labkit app`: the linked views as a web page without code cells."""

import tempfile
from importlib.util import find_spec
from pathlib import Path

from labkit.course import UPLOAD_SETTINGS
from labkit.data.datasets import DATASETS
from labkit.data.sources import read_bytes
from labkit.errors import LabkitError, suggestion
from labkit.ipynb import code_cell, notebook_text
from labkit.widgets.chooser import Chooser

# Voila's page would otherwise fetch icons from the internet.
_THIS_COMPUTER_ONLY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://127.0.0.1:*; frame-ancestors 'self'"
)


def serve(data: str, port: int, open_browser: bool) -> int:
    if not find_spec("voila"):
        raise LabkitError('The app needs Voila. In the labkit folder, run: python -m pip install ".[app]"')
    from voila.app import Voila

    source = "\n".join(
        ["import os", f"os.chdir({str(Path.cwd())!r})", "from labkit.app import chooser", f"chooser({data!r})"]
    )
    chooser(data).close()  # so that a file that cannot be read is reported here, not in the browser
    # The notebook has a folder to itself, because Voila serves the files that lie beside it.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "labkit.ipynb")).write_text(notebook_text([code_cell(source)], title="labkit"), "utf-8")
        options = [
            "--Voila.ip=127.0.0.1",
            f"--port={port}",
            "--Voila.auto_token=True",
            f"--Voila.open_browser={open_browser}",
        ]
        Voila.launch_instance(
            [str(path), *options],
            tornado_settings=UPLOAD_SETTINGS | {"headers": {"Content-Security-Policy": _THIS_COMPUTER_ONLY}},
        )
    return 0


def chooser(data: str) -> Chooser:
    if data in DATASETS:
        return Chooser(data)
    if not Path(data).is_file():
        raise LabkitError(f"{data} is neither a file nor a built-in dataset. {suggestion(data, DATASETS)}")
    return Chooser(Path(data).name, read_bytes(Path(data)))
