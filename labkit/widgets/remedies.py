"""BoxCoxExplorer, HuberExplorer and RidgeExplorer."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd

from labkit.charts.cases import kept_cases
from labkit.charts.remedies import PENALTIES, box_cox_scene, huber_scene, ridge_scene
from labkit.charts.scene import Scene
from labkit.errors import ModelError, require_between
from labkit.formula.design import Weights
from labkit.regression.box_cox import BoxCox
from labkit.regression.deming import one_predictor
from labkit.regression.huber import fit_huber
from labkit.regression.ridge import Ridge
from labkit.session.analysis import Analysis, session_of
from labkit.widgets.analysis_view import AnalysisView, as_analysis
from labkit.widgets.controls import Slider


class BoxCoxExplorer(AnalysisView):
    """Slide the response through its powers, and watch the residuals. Give a formula and a table, or an Analysis."""

    def __init__(
        self, formula: str | Analysis, data: pd.DataFrame | None = None, *, power: float = 1.0, weights: Weights = None
    ) -> None:
        analysis = as_analysis(formula, data, weights)
        self._family = lru_cache(maxsize=1)(BoxCox)
        self._family(session_of(analysis).fit)
        super().__init__(analysis, ["Box-Cox"])
        self.power = self.slider("power", Slider("Power of the response", power, -2, 2, 0.05))
        self.lay_out([self.power])
        self.remember(power=self.power)

    def further_code(self) -> dict[str, str]:
        return {"labkit": "lk.box_cox({formula}, used{weights})", "r": "MASS::boxcox(fit)"}

    def scene(self) -> Scene:
        return box_cox_scene(self.session, self._family(self.model), round(self.power.value, 9))


class HuberExplorer(AnalysisView):
    """Drag a point, and watch Huber's line hold while least squares follows. It takes one numeric predictor."""

    def __init__(self, formula: str | Analysis, data: pd.DataFrame | None = None) -> None:
        analysis = as_analysis(formula, data, None)
        one_predictor(session_of(analysis).design, "HuberExplorer")
        if session_of(analysis).design.weights is not None:
            raise ModelError("Huber regression makes its own weights. Give it an Analysis without any.")
        super().__init__(analysis, ["Huber regression"])
        self.moved: dict[int, tuple[float, float]] = {}
        self._put_back = self.button("Put the points back", "Undo the dragging", self.moved.clear)
        self.lay_out([self._put_back])

    def further_code(self) -> dict[str, str]:
        return {
            "labkit": "lk.huber({formula}, used)",
            "statsmodels": "smf.rlm({formula}, used).fit().params",
            "r": "MASS::rlm({formula}, data = used)",
        }

    def scene(self) -> Scene:
        design = self.session.design
        if not self.model.terms:
            raise ModelError("The model has no predictor. Switch it back on in the linked view.")
        x, y, kept = one_predictor(design, ""), design.y.copy(), kept_cases(self.session)
        for row, place in self.moved.items():
            x[row], y[row] = place
        # The predictor may be a product, so one of its variables carries x and the rest are 1.
        first, *others = design.formula.predictors
        values = {design.formula.response: y[kept], first: x[kept]} | dict.fromkeys(others, np.ones(kept.sum()))
        return huber_scene(self.session, fit_huber(replace(self.model.design, values=values)))

    def sync_controls(self) -> None:
        super().sync_controls()
        self._put_back.disabled = not self.moved

    def on_move(self, drag: dict[str, Any]) -> None:
        chart = self._drawn.charts[drag["chart"]]
        self.moved[drag["item"]] = chart.x.from_unit(drag["x"]), chart.y.from_unit(drag["y"])


class RidgeExplorer(AnalysisView):
    """The ridge trace: each slope as the penalty grows. Give a formula and a table, or a shared Analysis."""

    def __init__(
        self,
        formula: str | Analysis,
        data: pd.DataFrame | None = None,
        *,
        penalty: float = 0.0,
        weights: Weights = None,
    ) -> None:
        require_between("penalty", penalty, 0, 1)
        super().__init__(as_analysis(formula, data, weights), ["Ridge regression"])
        options = [(f"{each:g}", each) for each in sorted({round(each, 9) for each in (*PENALTIES, penalty)})]
        self.penalty = self.wire(
            self.make(
                ipywidgets.SelectionSlider,
                description="Penalty k",
                readout=False,
                options=options,
                value=round(penalty, 9),
            )
        )
        self.lay_out([self.penalty])
        self.remember(penalty=self.penalty)

    def further_code(self) -> dict[str, str]:
        if not (penalty := self.penalty.value) or self.model.p < 2 or not self.model.formula.intercept:
            return {}  # that is least squares, or there is nothing to shrink
        code = {"labkit": f"lk.ridge({{formula}}, used, {penalty}{{weights}})"}
        if self.session.design.weights is None and len(self.model.names) > 2:  # lm.ridge fails on one predictor
            code["r"] = f"MASS::lm.ridge({{with_aliased}}, data = used, lambda = nrow(used) * {penalty})"
        return code

    def scene(self) -> Scene:
        return ridge_scene(Ridge(self.model), self.penalty.value)
