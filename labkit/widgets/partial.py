"""PartialResidualExplorer."""

import pandas as pd

from labkit.analysis.code import verbatim
from labkit.charts.partial import STAGES, partial_scene, plottable_terms
from labkit.charts.scene import Scene
from labkit.errors import ModelError, require_choice
from labkit.formula.design import Weights
from labkit.session.analysis import Analysis
from labkit.widgets.analysis_view import AnalysisView, as_analysis


class PartialResidualExplorer(AnalysisView):
    """Build a term's partial residual plot in four stages, and read it beside the added-variable plot.

    Give a formula and a table, or a shared Analysis. `term` is the numeric term to start with.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        term: str | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(as_analysis(formula, data, weights), STAGES, page)
        terms = plottable_terms(self.model)
        if term is not None:
            term = self.model.terms[self.model.formula.position(term)]
            require_choice("numeric term", term, terms)
        self._term = self.menu("Term", {name: name for name in terms}, value=term)
        self._back = self.button("Back", "Go back one stage", lambda: self.on_step(-1), "labkit-back")
        self._next = self.button("Next", "Go to the next stage", lambda: self.on_step(1), "labkit-next")
        self.lay_out([self._back, self._next, self._term])
        self.remember(term=self._term)

    def scene(self) -> Scene:
        term = self.offer(self._term, {name: name for name in plottable_terms(self.model)})
        if term is None:
            raise ModelError("A partial residual plot needs a numeric term in the model.")
        return partial_scene(self.session, self.backdrop, term, self.pages.index)

    def sync_controls(self) -> None:
        super().sync_controls()
        self._back.disabled, self._next.disabled = self.pages.index == 0, self.pages.index == len(STAGES) - 1

    def further_code(self) -> dict[str, str]:
        term = verbatim(self._term.value)
        return (
            {"labkit": f"fit.partial_residuals({term})", "r": 'residuals(fit, type = "partial")  # R centres them'}
            if self._term.value
            else {}
        )
