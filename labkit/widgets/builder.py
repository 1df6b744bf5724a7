"""ModelBuilder."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from labkit.charts.model_builder import PAGES
from labkit.charts.scene import Scene
from labkit.formats import listing
from labkit.formula.design import Weights
from labkit.session.analysis import Analysis, session_of
from labkit.widgets.analysis_view import AnalysisView, as_analysis


class ModelBuilder(AnalysisView):
    """Switch terms on and off, and watch the intervals, VIFs, correlations and criteria move.

    Give a formula and a table, or a shared Analysis. `terms` are those switched on at first; by default, all.
    """

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        terms: str | Iterable[str] | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        analysis = as_analysis(formula, data, weights)
        if terms is not None:
            analysis.use(terms)
        if analysis is not formula:
            session_of(analysis).start_here()
        super().__init__(analysis, list(PAGES), page)
        self._switches = {
            term: self.switch(term, partial(self._switch, term)) for term in session_of(analysis).design.formula.names
        }
        self.lay_out(list(self._switches.values()))
        self.remember()

    def further_code(self) -> dict[str, str]:
        vif = "\ncar::vif(fit)" * (len(self.model.terms) > 1 and self.model.formula.intercept)
        return {"labkit": "fit.coefficients(), fit.vif()", "statsmodels": "fit.summary()", "r": f"summary(fit){vif}"}

    def scene(self) -> Scene:
        return PAGES[self.pages.value](self.session)

    def sync_controls(self) -> None:
        super().sync_controls()
        terms = self.session.terms
        for term, switch in self._switches.items():
            switch.value = term in terms

    def _switch(self, term: str, on: bool) -> str:
        before = self.session.terms
        if on != (term in before):
            self.session.switch(term)
        others = [name for name in self._switches if (name in before) != (name in self.session.terms) and name != term]
        if not others:
            return ""
        return (
            f"{listing(others)} {'came in' if on else 'went out'} too. An interaction needs the terms it contains: "
            "without them, the fit would depend on where each variable has its zero."
        )
