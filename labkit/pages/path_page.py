"""A selection as one page with Back and Next. It holds the search's results, and none of the cases."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from labkit.analysis.snapshot import Snapshot
from labkit.pages.live import write_view_page
from labkit.scene.controls import Button, Control
from labkit.scene.panels import Scene
from labkit.text.narration import title
from labkit.views.screen import Screen
from labkit.views.stepper.steps import step_scene


@dataclass(frozen=True, kw_only=True)
class PathScreen(Screen):
    analysis: Snapshot
    step: int = 0

    title = "The search"

    def controls(self) -> list[list[Control]]:
        back = Button("step", "Back", -1, enabled=self.step > 0)
        return [[back, Button("step", "Next", 1, enabled=self.step < self.analysis.path.last, style="primary")]]

    def on_step(self, by: int) -> Self:
        return self.on_go_to(self.step + by)

    def on_go_to(self, step: int) -> Self:
        return replace(self, step=min(max(step, 0), self.analysis.path.last))

    def draw(self) -> Scene:
        return step_scene(self.analysis, step=self.step)


def write_path_page(analysis: Snapshot, file: str | os.PathLike[str]) -> Path:
    heading = title(analysis.path.rule)  # asking for the path refuses a search that cannot be run
    return write_view_page(PathScreen(analysis=analysis), file, heading, str(analysis.design.formula))
