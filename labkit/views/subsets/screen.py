"""The subset explorer's settings, controls and actions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labkit.regression.criteria import CRITERIA
from labkit.regression.subsets import MOST_MODELS, how_many
from labkit.scene.controls import Control, Menu, Switch
from labkit.scene.panels import Scene
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.rule_screen import keep_as_code
from labkit.views.screen import chosen
from labkit.views.subsets.pages import Field, criteria_scene, slope_batches, slopes_scene

QUICK_TERMS = 10
MODELS, SLOPES = "Models", "Coefficients"


@dataclass(frozen=True, kw_only=True)
class SubsetScreen(AnalysisScreen):
    criterion: str = "cp"
    sort: str = "cp"
    zoom: bool = True
    paths: bool = True
    batch: str = ""  # which coefficients are shown

    title = "Subsets"

    def pages(self) -> tuple[str, ...]:
        return MODELS, SLOPES

    def is_slow(self) -> bool:
        return super().is_slow() or len(self.analysis.design.formula.terms) > QUICK_TERMS

    @property
    def field(self) -> Field:
        study, state = self.analysis.study, self.analysis.state
        return study.remembered(Field, study.design(state.dropped_rows), state.rule.keep)

    def controls(self) -> list[list[Control]]:
        models, batches = self.page == MODELS, tuple(slope_batches(self.analysis.fit.candidates))
        criteria = {each.label: name for name, each in CRITERIA.items()}
        row: list[Control] = [
            Menu("criterion", "Plot", self.criterion, criteria, shown=models),
            Switch("zoom", "Zoom in on the best", self.zoom, shown=models),
            Switch("paths", "Paths", self.paths, shown=models),
            Menu("batch", "Show", chosen(self.batch, batches), batches, shown=not models and bool(batches)),
        ]
        return [row]

    def draw(self) -> Scene:
        if self.page == MODELS:
            return criteria_scene(self.analysis, self.field, self.criterion, self.sort, self.zoom, self.paths)
        batches = slope_batches(self.analysis.fit.candidates)
        return slopes_scene(self.analysis, self.field, batches.get(chosen(self.batch, batches), ()))

    def on_criterion(self, name: str) -> Self:
        return replace(self, criterion=name, sort=name)

    def on_use(self, row: int) -> Self:
        return self.adopting(np.flatnonzero(self.field.drawn.fitted.models[row]).tolist())

    def further_code(self) -> dict[str, str]:
        too_many = how_many(self.analysis.design, self.analysis.state.rule.keep) > MOST_MODELS
        search = "best_subsets" if too_many else "all_subsets"
        return {"labkit": f"models = lk.{search}({{candidates}}, used{keep_as_code(self.analysis)}{{weights}})"}
