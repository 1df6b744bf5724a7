"""Frames for actions that have not been taken yet. `ahead.js` asks for them, and says why that is safe."""

from contextlib import suppress
from typing import Any, NamedTuple

from labkit.errors import LabkitError
from labkit.scene import encoding
from labkit.scene.controls import Action, Button, Pages, Play, Switch
from labkit.scene.panels import Scene
from labkit.views.screen import Screen, show, update


class Foreseen(NamedTuple):
    token: str
    screen: Screen
    scene: Scene


def foresee(screen: Screen, action: Action, token: str) -> Foreseen | None:
    """None for an action that would be refused, or whose drawing would hold up a real click."""
    with suppress(LabkitError):
        after = update(screen, action)
        return None if after.is_slow() else Foreseen(token, after, show(after))
    return None


def frame_of(foreseen: Foreseen) -> dict[str, Any]:
    said = foreseen.screen.said
    return encoding.encode(foreseen.scene, status=(said, "ink") if said else (foreseen.scene.hint, "muted"))


def button_actions(scene: Scene) -> dict[str, list[Action]]:
    """What each of the view's own buttons would send, by the row and place of its control."""
    actions = {}
    for row, controls in enumerate(scene.controls):
        for place, control in enumerate(controls):
            if isinstance(control, Pages):
                actions[f"{row}-{place}"] = [control.action(value) for value in control.choices.values()]
            elif isinstance(control, Button | Switch) and not isinstance(control, Play):
                actions[f"{row}-{place}"] = [control.action()]
    return {key: each for key, each in actions.items() if all(isinstance(value, str | int | None) for _, value in each)}
