"""StabilityExplorer."""

from functools import lru_cache

import pandas as pd

from labkit.charts.scene import Scene
from labkit.charts.stability import bootstrap_scene, leave_one_out_scene
from labkit.errors import ModelError, require_whole
from labkit.formula.design import Weights
from labkit.regression.resampling import MOST_SEED, bootstrap, chosen_on_all, leave_one_out
from labkit.session.analysis import Analysis
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.controls import show_if
from labkit.widgets.rule_controls import RuleControls

BOOTSTRAP, LEAVE_ONE_OUT = "Bootstrap", "Leave one out"
MOST_WORK = 40_000_000  # samples × numbers in the design


class StabilityExplorer(AnalysisView):
    """Would another sample choose the same model? Repeats the selection in bootstrap samples, and without each case.

    Give a formula and a table, or a shared Analysis. It draws 1,000 samples, or as few as 100 for a large table.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        seed: int = 0,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        require_whole("seed", seed, 0, MOST_SEED)
        super().__init__(as_analysis(formula, data, weights), [BOOTSTRAP, LEAVE_ONE_OUT], page)
        self.seed, self._rule = seed, RuleControls(self)
        self._bootstrap, self._leave_one_out = lru_cache(maxsize=1)(bootstrap), lru_cache(maxsize=1)(leave_one_out)
        self._again = self.button("New samples", "Draw fresh bootstrap samples", self._draw_again)
        self.lay_out([*self._rule.controls, self._again])
        self.remember()

    def further_code(self) -> dict[str, str]:
        method = self.session.state.rule.method
        return {
            "labkit": f"lk.bootstrap_selection({{candidates}}, used, seed={self.seed}, "
            f'method="{method}"{self._rule.as_code()})'
        }

    def scene(self) -> Scene:
        design, rule = self.model.candidates, self.session.state.rule
        affordable, chosen = MOST_WORK // design.factored.rows.size, chosen_on_all(design, rule)
        if self.pages.value == BOOTSTRAP:
            replicates = 100 * min(max(affordable // 400, 1), 10)
            return bootstrap_scene(
                self.session, self._bootstrap(design, rule, replicates, self.seed), replicates, chosen
            )
        if design.n > 3 * affordable:
            raise ModelError(f"{design.n:,} searches are too slow for a view. Run lk.leave_one_out_selection instead.")
        return leave_one_out_scene(self.session, self._leave_one_out(design, rule), chosen)

    def sync_controls(self) -> None:
        super().sync_controls()
        self._rule.sync()
        show_if(self._again, self.pages.value == BOOTSTRAP)

    def _draw_again(self) -> None:
        self.seed = (self.seed + 1) % MOST_SEED
