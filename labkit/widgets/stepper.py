"""SelectionStepper."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from labkit.analysis.session import Session
from labkit.api.selection import Path
from labkit.charts.paths_compared import methods_scene, with_and_without_scene
from labkit.charts.scene import Scene
from labkit.charts.selection import path_scene, question_scene, reveal_scene, step_scene
from labkit.errors import LabkitError
from labkit.formula.design import Weights
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.session.analysis import Analysis, session_of
from labkit.text.narration import sentence, signed
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.rule_controls import RuleControls

PLAY_MILLISECONDS = 2200
PAGES: dict[str, Callable[[Session], Scene]] = {
    "This step": step_scene,
    "Whole path": path_scene,
    "Three methods": methods_scene,
    "With and without": with_and_without_scene,
}


class SelectionStepper(AnalysisView):
    """Step through forward, backward or stepwise selection, and see why each term enters or leaves.

    Give a formula and a table, or a shared Analysis. The other options are those of `lk.stepwise`.
    Stepping only previews models: "Use this model" makes one the Analysis's own. With `predict`, each step's
    statistics stay hidden until you have guessed the next move.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        method: str | None = None,
        criterion: str | None = None,
        enter: float | None = None,
        remove: float | None = None,
        keep: str | Iterable[str] | None = None,
        weights: Weights = None,
        page: str | None = None,
        predict: bool = False,
    ) -> None:
        analysis = as_analysis(formula, data, weights)
        analysis.select(method, criterion, enter, remove, keep)
        if analysis is not formula:
            session_of(analysis).start_here()
        super().__init__(analysis, list(PAGES), page)
        self._playing = False
        self._first = self.button("First", "Go to the start", lambda: self.on_go_to(0))
        self._back = self.button("Back", "Go back one step", lambda: self.on_step(-1), "labkit-back")
        self._next = self.button("Next", "Make the next move", lambda: self.on_step(1), "labkit-next")
        self._last = self.button("Last", "Go to the end", lambda: self.on_go_to(session_of(analysis).path.last))
        self._play = self.button("Play", "Step through by itself", self._play_or_pause, "labkit-steady")
        self._stop = self.button(
            "Stop here", "Overrule the method: end the search at this step", lambda: self.on_overrule(None)
        )
        self._use = self.button("Use this model", "Make this the model in every linked view", self._adopt)
        self._rule = RuleControls(self)
        self._revealed: tuple[Selection, int] | None = None
        self._guesses: list[str | None] = []  # none, or the one for the revealed step
        self.predict = self.switch("Predict", self._hide, predict, "Hide each step's statistics until you have guessed")
        self.lay_out(
            [*self._rule.controls, self.predict],
            [self._first, self._back, self._next, self._last, self._play, self._stop, self._use],
        )
        self.remember(predict=self.predict)

    @property
    def path(self) -> Path:
        return Path(self.session.path)

    @property
    def model(self) -> LeastSquares:
        """The model at the step on screen."""
        return self.session.path.fit_at(self.session.step)

    def answers(self) -> dict[str, Any]:
        moves = self.session.path.moves[
            : self.session.step if self.pages.index == 0 else None
        ]  # the other pages show them all
        return super().answers() | {"path": [signed(move, "-") for move in moves]}

    def scene(self) -> Scene:
        if self._is_asking:
            return question_scene(self.session)
        if self.predict.value and self.pages.index == 0:
            return reveal_scene(self.session, self._guesses)
        return PAGES[self.pages.value](self.session)

    @property
    def _is_asking(self) -> bool:
        return bool(
            self.predict.value and self.pages.index == 0 and self._revealed != (self.session.path, self.session.step)
        )

    def further_code(self) -> dict[str, str]:
        state = self.session.state
        return {
            "labkit": f"path = lk.{state.rule.method}({{candidates}}, used{self._rule.as_code()})"
            + "  # without your overruling" * bool(state.overrules),
            "statsmodels": "fit.wald_test_terms(scalar=True)  # the partial F of each term",
            "r": 'drop1(fit, test = "F")  # add1() tests the terms that could enter',
        }

    def extras(self) -> dict[str, Any]:
        return {"after": [PLAY_MILLISECONDS, "tick"]} if self._playing else {}

    def sync_controls(self) -> None:
        super().sync_controls()
        try:
            step, last = self.session.step, self.session.path.last + self._is_asking  # a greyed Next would give it away
        except LabkitError:
            step = last = 0
        self._first.disabled = self._back.disabled = step == 0
        self._next.disabled = self._last.disabled = self._stop.disabled = step == last
        self._play.description = "Pause" if self._playing else "Play"
        self._rule.sync(every_method=self.pages.value == "Three methods")

    def on_step(self, by: int) -> None:
        if by > 0 and self._is_asking:
            self._revealed, self._guesses = (self.session.path, self.session.step), []
        else:
            self.on_go_to(self.session.step + by)

    def on_guess(self, term: str | None) -> None:
        self._revealed, self._guesses = (self.session.path, self.session.step), [term]

    def _hide(self, _: bool) -> None:
        self._revealed = None

    def on_go_to(self, step: int) -> None:
        self._playing = False
        self.session.go_to(step)

    def on_overrule(self, term: str | None) -> str:
        self._playing, step = False, self.session.step
        self.session.overrule(term)
        decision = self.session.path.decision(step)
        return (
            "" if decision.chosen is decision.advised else f"{sentence(self.session.path, step)} Undo takes that back."
        )

    def on_tick(self, _: None) -> None:
        if self._playing:
            self.on_go_to(self.session.step + 1)
            self._playing = self.session.step < self.session.path.last

    def _play_or_pause(self) -> None:
        if not self._playing:
            self.session.go_to(0 if self.session.step == self.session.path.last else self.session.step + 1)
        self._playing = not self._playing and self.session.step < self.session.path.last

    def _adopt(self) -> str:
        self.session.use(self.model.terms)
        return f"The model is now {self.session.fit.formula}, here and in every linked view."
