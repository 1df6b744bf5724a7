"""From what a lesson tells a student to do, in the words that are on screen, to the action that this sends.

Next                     a button, a switch or a page, by its words
p to enter = 0.05        a menu, a slider or a box, by its label
case 31                  a point
range 2.3 to 9           a drag across the first chart that takes one
drag 28 to 17.9, 0       a point that can be dragged
"""

import re
from collections.abc import Iterator
from itertools import chain

from labkit.errors import LabkitError, suggestion
from labkit.scene.controls import Action, Button, Menu, Number, Pages, Slider, Switch, Text
from labkit.scene.panels import Cell, Scene, Strip, Table

RESET = "Reset"  # it is the host's button, and so has no action


def clickable_cells(scene: Scene) -> Iterator[Cell]:
    for panel in scene.panels:
        if isinstance(panel, Strip | Table):
            cells = panel.cells if isinstance(panel, Strip) else chain(*panel.head, *panel.rows)
            yield from (cell for cell in cells if isinstance(cell, Cell) and cell.action)


def action_for(instruction: str, scene: Scene) -> Action:
    controls = [each for each in chain(*scene.controls) if each.shown and each.enabled]
    known: dict[str, Action] = {}
    for cell in clickable_cells(scene):
        known |= dict.fromkeys(filter(None, (cell.text, cell.name)), cell.action or ("", None))
    for chart in reversed(scene.charts.values()):
        known |= {f"case {name}": (chart.click, item) for item, name in enumerate(scene.names) if chart.click}
        if chart.brush and (found := re.fullmatch(r"range (\S+) to (\S+)", instruction)):
            known[instruction] = chart.brush, {"from": float(found[1]), "to": float(found[2]), "along": chart.along}
        found = re.fullmatch(r"drag (.+) to (\S+), (\S+)", instruction)
        if chart.drag and found and found[1] in scene.names:
            place = {"x": float(found[2]), "y": float(found[3]), "along": chart.along}
            known[instruction] = chart.drag, {"item": scene.names.index(found[1]), **place}
    label, _, typed = instruction.rpartition(" = ")
    for each in controls:
        if isinstance(each, Button | Switch):
            known[each.label] = each.action()
        elif isinstance(each, Menu):
            before = "" if isinstance(each, Pages) else f"{each.label} = "
            known |= {before + words: each.action(value) for words, value in each.choices.items()}
        elif isinstance(each, Slider | Number | Text) and each.label == label:
            known[instruction] = each.action(typed if isinstance(each, Text) else float(typed))
    if instruction not in known:
        raise LabkitError(f"The view has nothing for “{instruction}”. {suggestion(instruction, known)}")
    return known[instruction]
