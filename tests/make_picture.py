"""Redraw the README's animation from a real view: python tests/make_picture.py"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

sys.path.append(str(Path(__file__).parent / "browser"))
from lab import SETUP, chromium, jupyterlab, press

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        jupyterlab(folder, browser) as lab,
        lab.notebook(SETUP, "lk.SelectionStepper('y ~ .', cement)") as notebook,
    ):
        notebook.run_all()
        view = notebook.view()
        shots = [view.screenshot()]
        for _ in range(4):
            press(view, "Next")
            notebook.page.wait_for_timeout(1000)
            notebook.page.mouse.move(0, 0)
            shots.append(view.screenshot())
    first, *rest = (Image.open(io.BytesIO(shot)).convert("RGB") for shot in shots)
    target = Path(__file__).parents[1] / "docs" / "selection.gif"
    first.save(target, save_all=True, append_images=rest, duration=[1200, 1600, 2000, 3200, 3200], loop=0)
