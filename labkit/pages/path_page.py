"""A selection path as one offline page, drawn by the same script as the live views."""

import base64
import os
from pathlib import Path

from labkit.analysis.snapshot import Snapshot
from labkit.scene import assets, encoding
from labkit.templating import write_page
from labkit.text.narration import title
from labkit.views.stepper.steps import step_scene


def write_path_page(analysis: Snapshot, file: str | os.PathLike[str]) -> Path:
    frames = []
    for step in range(analysis.path.last + 1):
        scene = step_scene(analysis, step=step)
        frame = encoding.encode(scene, status=(scene.hint, "muted"))
        frames.append([frame["scene"], base64.b64encode(frame["numbers"]).decode()])
    heading, formula = title(analysis.state.rule), str(analysis.design.formula)
    return write_page(
        file, "path.html", title=heading, formula=formula, frames=frames, script=assets.BOARD, style=assets.STYLE
    )
