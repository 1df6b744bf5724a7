"""The stepper's settings, controls and actions."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from labkit.analysis.snapshot import Snapshot
from labkit.errors import LabkitError
from labkit.scene.controls import Button, Control, Play, Switch
from labkit.scene.panels import Scene
from labkit.text.narration import sentence, signed
from labkit.views.rule_screen import RuleScreen
from labkit.views.stepper.compared import found_paths, methods_scene, with_and_without_scene
from labkit.views.stepper.model_map import MOST_TERMS, map_scene, mapped_models
from labkit.views.stepper.steps import path_scene, question_scene, reveal_scene, step_scene

THIS_STEP, WHOLE_PATH, METHODS, WITH_AND_WITHOUT = "This step", "Whole path", "Three methods", "With and without"
MAP = "Map"


@dataclass(frozen=True, kw_only=True)
class StepperScreen(RuleScreen):
    predict: bool = False
    revealed: bool = False  # whether this step's question has been answered, or passed over
    guess: str | None = None
    why: str = ""  # the candidate that is plotted, if not the one that moves next
    walked: int = 0  # the step that the three methods are at, side by side

    title = "Selection"

    def pages(self) -> tuple[str, ...]:
        if len(self.analysis.design.formula.terms) > MOST_TERMS:
            return THIS_STEP, WHOLE_PATH, METHODS, WITH_AND_WITHOUT
        return THIS_STEP, WHOLE_PATH, METHODS, MAP, WITH_AND_WITHOUT

    def with_analysis(self, analysis: Snapshot) -> Self:
        if analysis == self.analysis:
            return self
        same_step = analysis.state.step == self.analysis.state.step
        return replace(self, analysis=analysis, revealed=False, guess=None, why=self.why if same_step else "")

    def on_screen(self) -> Snapshot:
        if self.page == MAP:  # it marks the adopted model
            return self.analysis
        return self.analysis.with_state(terms=self.analysis.path.fit_at(self.analysis.step).term_positions)

    @property
    def is_asking(self) -> bool:
        return self.predict and self.page == THIS_STEP and not self.revealed

    def draw(self) -> Scene:
        if self.page == WHOLE_PATH:
            return path_scene(self.analysis)
        if self.page == METHODS:
            return methods_scene(self.analysis, self._place()[0])
        if self.page == MAP:
            return map_scene(self.analysis, self._place()[0])
        if self.page == WITH_AND_WITHOUT:
            return with_and_without_scene(self.analysis)
        if self.is_asking:
            return question_scene(self.analysis)
        if self.predict:
            return reveal_scene(self.analysis, self.guess, self.why)
        return step_scene(self.analysis, self.why)

    def _place(self) -> tuple[int, int]:
        """The step on this page, and the last one."""
        if self.page in (METHODS, MAP):
            last = max((path.last for path in found_paths(self.analysis).values()), default=0)
            return min(self.walked, last), last
        try:
            return self.analysis.step, self.analysis.path.last
        except LabkitError:
            return 0, 0

    def controls(self) -> list[list[Control]]:
        step, last = self._place()
        steps, one_path = self.page != WITH_AND_WITHOUT, self.page in (THIS_STEP, WHOLE_PATH)
        back, on = steps and step > 0, steps and (step < last or self.is_asking)  # a greyed Next would give it away
        moves: list[Control] = [
            Button("go_to", "First", 0, tip="Go to the start", enabled=back),
            Button("step", "Back", -1, tip="Go back one step", enabled=back),
            Button("step", "Next", 1, tip="Make the next move", enabled=on, style="primary"),
            Button("go_to", "Last", last, tip="Go to the end", enabled=on),
            Play("go_to", "Play", (step + 1) % (last + 1), step == last, tip="Step through by itself", enabled=steps),
            Button("overrule", "Stop here", tip="Overrule the method: end the search", enabled=on and one_path),
            Button("adopt", "Use this model", tip="Make this the model in every linked view", enabled=one_path),
            Switch("predict", "Predict", self.predict, tip="Hide each step's statistics until you have guessed"),
        ]
        find = self.find_controls(wanted=self.page == THIS_STEP)
        return [self.rule_controls(every_method=self.page in (METHODS, MAP)), [*moves, *find]]

    def on_step(self, by: int) -> Self:
        if self.page == WITH_AND_WITHOUT:
            return self.turned(by)
        if by > 0 and self.is_asking:
            return replace(self, revealed=True)
        return self.on_go_to(self._place()[0] + by)

    def on_clicker(self, by: int) -> Self:
        retraces = by < 0 and self.page in (METHODS, MAP) and self.walked
        return self.on_step(by) if retraces else super().on_clicker(by)

    def turned(self, by: int) -> Self:
        """The three methods walk each of their pages afresh: from the start, or going back, from the end."""
        screen = replace(super().turned(by), walked=0)
        return screen.on_go_to(screen._place()[1]) if by < 0 and screen.page in (METHODS, MAP) else screen

    def on_page(self, page: str) -> Self:
        return replace(self, page=page, walked=self.walked if page in (METHODS, MAP) else 0)

    def on_go_to(self, step: int) -> Self:
        if self.page in (METHODS, MAP):
            return replace(self, walked=min(max(step, 0), self._place()[1]))
        return self.with_analysis(self.analysis.go_to(step))

    def on_predict(self, on: bool) -> Self:
        return replace(self, predict=bool(on), revealed=False, guess=None)

    def on_guess(self, guess: str) -> Self:
        return replace(self, revealed=True, guess=guess)

    def on_overrule(self, term: str | None) -> Self:
        step, screen = self.analysis.step, self.with_analysis(self.analysis.overrule(term))
        path = screen.analysis.path
        if path.decision(step).chosen is path.decision(step).advised:
            return screen
        return screen.saying(f"{sentence(path, step)} Undo takes that back.")

    def on_use(self, row: int) -> Self:
        return self.adopting(np.flatnonzero(mapped_models(self.analysis).fitted.models[row]).tolist())

    def on_adopt(self, _: None) -> Self:
        adopted = self.adopting(self.on_screen().state.terms)
        return replace(adopted, revealed=self.revealed, guess=self.guess)

    def answers(self) -> dict[str, Any]:
        moves = self.analysis.path.moves
        shown = moves[: self.analysis.step] if self.page == THIS_STEP else moves
        return super().answers() | {"path": [signed(move, "-") for move in shown]}

    def further_code(self) -> dict[str, str]:
        state = self.analysis.state
        limit = "" if state.rule.max_steps is None else f", max_steps={state.rule.max_steps}"
        remark = "  # without your overruling" if state.overrules else ""
        return {
            "labkit": f"path = lk.{state.rule.method}({{candidates}}, used{self.rule_as_code()}{limit}){remark}",
            "statsmodels": "fit.wald_test_terms(scalar=True)  # the partial F of each term",
            "r": 'drop1(fit, test = "F")  # add1() tests the terms that could enter',
        }
