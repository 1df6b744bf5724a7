"""Recording a view for a page that has no Python: its likeliest screens, and the action that leads from each to each.

A page can only follow these recorded actions, so whatever it shows is what `show(update(screen, action))` gave.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, combinations, count, product
from typing import Any

import numpy as np

from labkit.errors import LabkitError
from labkit.pages.frames import Frames, key_of
from labkit.scene.controls import Action, Button, Control, Menu, Number, Pages, Slider, Switch
from labkit.scene.marks import Points, Status
from labkit.scene.panels import Scene
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.instructions import RESET, action_for, clickable_cells
from labkit.views.screen import Screen, show, update

FURTHER_SCREENS = 700  # the likeliest, after those that are always recorded
MOST_CHARACTERS = 14_000_000  # of one view's frames, before they are compressed
MOST_SWITCHES, MOST_FLAGGED = 7, 9
MOST_PAIRED = 32  # cases. Up to this many can also be dropped singly on every page
FEW_CASES = 15  # and up to this many, at every point of a lesson
SLOW = 8  # a slow screen counts as this many
SLIDER_STOPS, DRAG_STOPS = 20, 12
# How unlikely each kind of action is. A screen's is the sum along the way to it.
STEP, PAGE, SWITCH, MENU, CLICK = 0.3, 1.0, 1.5, 2.0, 3.0


@dataclass
class Recorded:
    screen: Screen
    unlikeliness: float
    offers: list[tuple[float, Action]]  # every action but the dropping of a case
    cases: list[int]  # that can be dropped or restored
    flagged: list[int]
    controls: list[Control]
    leads_to: dict[str, tuple[int, str]] = field(default_factory=dict)  # by action: a screen's number, and what is said

    @property
    def numeric(self) -> list[Control]:
        return [control for control in self.controls if isinstance(control, Slider | Number)]


class Recording:
    def __init__(self, first: Screen, instructions: Sequence[Sequence[str]] = ()) -> None:
        """Each list of `instructions` is what one question tells a student to do."""
        self.frames, self.screens = Frames(), list[Recorded]()
        self._numbers: dict[Screen, int] = {}
        self._taught: dict[str, Action] = {}
        self._add(first.saying(""), 0)
        taught = self._follow(instructions)
        self._record_the_essentials(taught)
        self._record_the_likeliest()
        self._join_up()

    @property
    def is_full(self) -> bool:
        return self.frames.characters > MOST_CHARACTERS

    def _add(self, screen: Screen, unlikeliness: float) -> int:
        scene = show(screen)
        controls = [each for each in chain(*scene.controls) if each.shown and each.enabled]
        self._numbers[screen.without_history()] = len(self.screens)
        self.screens.append(Recorded(screen, unlikeliness, list(_offers(scene, controls)), *_cases(scene), controls))
        self.frames.add(scene)
        return len(self.screens) - 1

    def _take(self, start: int, action: Action, cost: float | None = 0.0) -> int:
        """The number of the screen that follows. With no cost, it is joined to only if it is recorded already."""
        here, key = self.screens[start], key_of(action)
        if key not in here.leads_to:
            try:
                after = update(here.screen, action)
            except LabkitError as error:
                here.leads_to[key] = -1, f"Nothing changed. {error}"
                return start
            if (number := self._numbers.get(after.without_history())) is None:
                if cost is None or self.is_full:
                    return start
                number = self._add(after.saying(""), here.unlikeliness + cost)
            here.leads_to[key] = number, after.said
        return start if (number := here.leads_to[key][0]) < 0 else number

    def _follow(self, instructions: Sequence[Sequence[str]]) -> list[int]:
        """Each list goes on from the one before. It is tried from the start too, for a student who skipped that."""
        now, visited = 0, [0]
        for listed in instructions:
            with suppress(LabkitError):
                visited += self._walk(0, listed)
            for start in self._detours(now) if listed else ():
                with suppress(LabkitError):
                    self._walk(start, listed)
            visited += [now, *self._walk(now, listed)]
            now = visited[-1]
        return list(dict.fromkeys(visited))

    def _walk(self, here: int, listed: Sequence[str]) -> list[int]:
        walked = []
        for instruction in listed:
            here = 0 if instruction == RESET else self._obey(here, instruction)
            walked.append(here)
        return walked

    def _detours(self, start: int) -> Iterator[int]:
        """Where a student is who has tried a menu on some page, and come back."""
        first = self.screens[start]
        for page in () if first.screen.is_slow() else _choices(first.controls, Pages):
            there = self._take(start, page, PAGE)
            menus = [each for each in self.screens[there].controls if not isinstance(each, Pages)]
            for choice in _choices(menus, Menu):
                yield self._take(self._take(there, choice, MENU), ("page", first.screen.page), PAGE)

    def _obey(self, here: int, instruction: str) -> int:
        action = action_for(instruction, show(self.screens[here].screen))
        self._taught[key_of(action)] = action
        return self._take(here, action)

    def _spread(
        self, starts: Iterable[int], wanted: Callable[[Recorded], Iterable[Action]], cost: float, most: int
    ) -> None:
        """Everything that can be reached by the wanted actions, the nearest first."""
        waiting = list(dict.fromkeys(starts))
        seen = set(waiting)
        for here in waiting:  # it grows meanwhile
            for action in wanted(self.screens[here]):
                if (there := self._take(here, action, cost if len(seen) < most else None)) not in seen:
                    seen.add(there)
                    waiting.append(there)

    def _record_the_essentials(self, taught: list[int]) -> None:
        first = self.screens[0]
        self._spread(taught, lambda each: _choices(each.controls, Pages), PAGE, 200)
        self._spread(taught, _steps, STEP, 200)
        rules = [
            _choices([each for each in first.controls if each.name == name], Menu) for name in ("method", "criterion")
        ]
        for method, criterion in product(*rules):
            self._spread([self._take(self._take(0, method, MENU), criterion, MENU)], _steps, STEP, 60)
        if len(_switches(first)) <= MOST_SWITCHES:
            self._spread([0], _switches, SWITCH, 1000)
        if first.screen.is_slow():
            return
        flagged = first.flagged[:MOST_FLAGGED]
        sets = [each for size in range(1, len(flagged) + 1) for each in combinations(flagged, size)]
        pairs = combinations(first.cases, 2) if len(first.cases) <= MOST_PAIRED else ()
        for rows in chain(((row,) for row in first.cases), sets, pairs):
            here = 0
            for row in rows:
                here = self._take(here, ("toggle", row), SWITCH if row in flagged else CLICK)
        for start in taught if len(first.cases) <= FEW_CASES else [0]:
            for there in [self._take(start, page) for page in _choices(self.screens[start].controls, Pages)]:
                for row in self.screens[there].cases if len(self.screens[there].cases) <= MOST_PAIRED else ():
                    self._take(there, ("toggle", row), CLICK)

    def _record_the_likeliest(self) -> None:
        waiting: list[tuple[float, int, int, float, Action]] = []
        turn, expanded, left = count(), 0, FURTHER_SCREENS
        while left > 0 and not self.is_full:
            for number, each in enumerate(self.screens[expanded:], expanded):
                drops = [(SWITCH if row in each.flagged else CLICK, ("toggle", row)) for row in each.cases[:100]]
                for cost, action in [*each.offers, *((PAGE, action) for action in self._taught_in(each)), *drops]:
                    heapq.heappush(waiting, (each.unlikeliness + cost, next(turn), number, cost, action))
            expanded = len(self.screens)
            if not waiting:
                return
            *_, number, cost, action = heapq.heappop(waiting)
            self._take(number, action, cost)
            if len(self.screens) > expanded:
                left -= SLOW if self.screens[-1].screen.is_slow() else 1

    def _taught_in(self, each: Recorded) -> list[Action]:
        """What the lesson says to type, slide or drag is worth trying on other screens too."""
        names = {control.name for control in each.numeric}
        gestures = (action for action in self._taught.values() if isinstance(action[1], dict))
        return [
            *(action for action in self._taught.values() if action[0] in names),
            *(gestures if each.screen.page == self.screens[0].screen.page else ()),
        ]

    def _join_up(self) -> None:
        """Find the other ways from one recorded screen to another."""
        values: dict[str, set[Any]] = defaultdict(set)
        one_more: dict[object, set[int]] = defaultdict(set)  # a screen's cases -> the rows whose dropping was recorded
        for each in self.screens:
            for control in each.numeric:
                values[control.name].add(control.value)
            for row in (dropped := _dropped(each.screen)):
                one_more[each.screen.page, dropped - {row}].add(row)
        for number, each in enumerate(self.screens):
            dropped = _dropped(each.screen)
            rows = (dropped | one_more[each.screen.page, dropped]) & set(each.cases)
            actions = [action for _, action in each.offers]
            actions += [(control.name, value) for control in each.numeric for value in sorted(values[control.name])]
            for action in [*actions, *self._taught_in(each), *(("toggle", row) for row in sorted(rows))]:
                self._take(number, action, None)


def _dropped(screen: Screen) -> frozenset[int]:
    return frozenset(screen.analysis.state.dropped_rows if isinstance(screen, AnalysisScreen) else ())


def _choices(controls: Iterable[Control], kind: type[Menu]) -> list[Action]:
    return [each.action(value) for each in controls if isinstance(each, kind) for value in each.choices.values()]


def _steps(each: Recorded) -> list[Action]:
    return [control.action() for control in each.controls if isinstance(control, Button) and control.name == "step"]


def _switches(each: Recorded) -> list[Action]:
    return [control.action() for control in each.controls if isinstance(control, Switch) and control.item is not None]


def _offers(scene: Scene, controls: list[Control]) -> Iterator[tuple[float, Action]]:
    """The clicker's steps come last, so that a button's likelihood counts where both send the same."""
    for each in controls:
        if isinstance(each, Menu):
            yield from ((PAGE if isinstance(each, Pages) else MENU, action) for action in _choices([each], Menu))
        elif isinstance(each, Button | Switch):
            yield STEP if each.name == "step" else SWITCH, each.action()
        elif isinstance(each, Slider):
            steps = round((each.most - each.least) / each.step)
            places = {*range(0, steps, -(-steps // SLIDER_STOPS) or 1), steps}
            yield from ((MENU, each.action(each.least + place * each.step)) for place in sorted(places))
        elif isinstance(each, Number):
            yield from ((MENU, each.action(value)) for value in each.usual)
    yield from ((MENU, cell.action) for cell in clickable_cells(scene) if cell.action and cell.action[0] != "toggle")
    for chart in scene.charts.values():
        if chart.click not in ("", "toggle"):
            yield from ((MENU, (chart.click, item)) for item in _items(chart.marks))
        for item in _items(chart.marks) if chart.drag and chart.along else ():  # such a point moves only sideways
            places = np.linspace(chart.x.low, chart.x.high, DRAG_STOPS).tolist()
            yield from ((SWITCH, (chart.drag, {"item": item, "x": x, "along": chart.along})) for x in places)
    yield from ((CLICK, ("clicker", by)) for by in (1, -1))


def _items(marks: Iterable[object], status: Status | None = None) -> list[int]:
    points = (mark for mark in marks if isinstance(mark, Points) and mark.items is not None)
    chosen = (
        np.asarray(mark.items)[np.broadcast_to(status is None or mark.status == status, np.shape(mark.x))]
        for mark in points
    )
    return [int(item) for items in chosen for item in items]


def _cases(scene: Scene) -> tuple[list[int], list[int]]:
    """Those that can be clicked, and those of them that are flagged."""
    marks = [mark for chart in scene.charts.values() if chart.click == "toggle" for mark in chart.marks]
    buttons = [cell.action[1] for cell in clickable_cells(scene) if cell.action and cell.action[0] == "toggle"]
    return list(dict.fromkeys([*_items(marks), *buttons])), list(dict.fromkeys(_items(marks, Status.FLAGGED)))
