"""SubsetExplorer."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from labkit.charts.scene import Scene
from labkit.charts.subsets import Field, criteria_scene, slope_batches, slopes_scene
from labkit.errors import require_choice
from labkit.formula.design import Design, Weights
from labkit.regression.criteria import CRITERIA
from labkit.regression.subsets import MOST_MODELS, best_models, every_model, how_many
from labkit.session.analysis import Analysis, session_of
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.controls import show_if
from labkit.widgets.rule_controls import keep_as_code

MODELS, SLOPES = "Models", "Coefficients"
MOST_WORK = 50_000_000  # models × cases. Past it, fitting every model would hold up each click.


def _field(design: Design, keep: tuple[int, ...]) -> Field:
    total = how_many(design, keep)
    affordable = total <= MOST_MODELS and (total * design.n <= MOST_WORK or total <= 256)
    return Field(every_model(design, keep) if affordable else best_models(design, keep, 3), keep)


class SubsetExplorer(AnalysisView):
    """Every subset model at once, by any criterion, with the three methods' paths. Click a model to use it.

    Give a formula and a table, or a shared Analysis. `criterion` is the one plotted first: r2, adj_r2, ms_resid, cp,
    aic, bic or press. The terms in `keep` are in every model.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        criterion: str = "cp",
        keep: str | Iterable[str] | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        require_choice("criterion", criterion, CRITERIA)
        analysis = as_analysis(formula, data, weights)
        analysis.select(keep=keep)
        if analysis is not formula:
            session_of(analysis).start_here()
        super().__init__(analysis, [MODELS, SLOPES], page)
        self._fields, self._sort_by = lru_cache(maxsize=1)(_field), criterion
        self._criterion = self.menu(
            "Plot", {each.label: name for name, each in CRITERIA.items()}, self.on_sort, criterion
        )
        self._zoom, self._paths = self.switch("Zoom in on the best"), self.switch("Paths", on=True)
        self._batch = self.menu("Show", {})
        self.lay_out([self._criterion, self._zoom, self._paths, self._batch])
        self.remember(zoom=self._zoom, paths=self._paths, batch=self._batch, criterion=self._criterion)

    def further_code(self) -> dict[str, str]:
        search = (
            "best_subsets"
            if how_many(self.session.design, self.session.state.rule.keep) > MOST_MODELS
            else "all_subsets"
        )
        return {"labkit": f"models = lk.{search}({{candidates}}, used{keep_as_code(self.session)}{{weights}})"}

    def scene(self) -> Scene:
        state = self.session.state
        field = self._on_screen = self._fields(self.session.results.design(state.dropped_rows), state.rule.keep)
        if self.pages.value == SLOPES:
            return slopes_scene(self.session, field, self.offer(self._batch, slope_batches(field)) or ())
        return criteria_scene(
            self.session, field, self._criterion.value, self._sort_by, self._zoom.value, self._paths.value
        )

    def sync_controls(self) -> None:
        super().sync_controls()
        for control in (self._criterion, self._zoom, self._paths):
            show_if(control, self.pages.value == MODELS)
        show_if(self._batch, self.pages.value == SLOPES)

    def on_sort(self, name: str) -> None:
        self._sort_by = name

    def on_use(self, row: int) -> str:
        names = self.session.design.formula.names
        self.session.use(names[term] for term in np.flatnonzero(self._on_screen.drawn.fitted.models[row]))
        return f"The model is now {self.model.formula}, here and in every linked view."
