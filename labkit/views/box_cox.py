"""BoxCoxExplorer: the residuals, as the response slides through its powers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from labkit import formats
from labkit.analysis.code import verbatim
from labkit.analysis.snapshot import Snapshot
from labkit.analysis.study import Study
from labkit.engine.arrays import Floats
from labkit.regression.box_cox import BoxCox
from labkit.regression.distributions import normal_scores
from labkit.regression.influence import Influence
from labkit.scene.axes import Axis
from labkit.scene.controls import Control, Slider
from labkit.scene.marks import Bars, Line, Mark, Points, level, straight
from labkit.scene.panels import Chart, Key, Note, Row, Scene, Table
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.cases import Cases, groups_of

_NAMED_POWERS = {-1: "the reciprocal", 0: "the log", 0.5: "the square root", 1: "no transformation", 2: "the square"}


@dataclass(frozen=True, kw_only=True)
class BoxCoxScreen(AnalysisScreen):
    power: float = 1.0

    title = "Box-Cox"
    setting_words: ClassVar[Mapping[str, str]] = {"power": "the power"}

    def started_with(self, arguments: Mapping[str, Any]) -> Self:
        self.analysis.study.remembered(BoxCox, self.analysis.fit)  # it refuses a model that has no such family
        return super().started_with(arguments)

    def controls(self) -> list[list[Control]]:
        return [[Slider("power", "Power of the response", self.power, -2, 2, 0.05)]]

    def on_screen(self) -> Snapshot:
        study = self.analysis.study
        return Snapshot(study if self.power == 1 else study.remembered(_raised, study, self.power), self.analysis.state)

    def draw(self) -> Scene:
        family = self.analysis.study.remembered(BoxCox, self.analysis.fit)
        return box_cox_scene(self.on_screen(), family, self.power)

    def for_report(self) -> tuple[str, Table | None]:
        return _verdict(self.analysis.study.remembered(BoxCox, self.analysis.fit), self.power), None

    def further_code(self) -> dict[str, str]:
        original = verbatim(str(self.analysis.fit.formula))
        code = {"labkit": f"lk.box_cox({original}, used{{weights}})"}
        return code | {"r": "MASS::boxcox(fit)"} if self.power == 1 else code


def _raised(study: Study, power: float) -> Study:
    """A negative power turns the order of the values round, and the minus sign turns it back."""
    formula, inputs = study.everyone.formula, study.inputs
    y = formula.response.code
    response = f"log({y})" if power == 0 else f"I({y}^{power:.10g})" if power > 0 else f"I(-({y}^({power:.10g})))"
    raised = Study(response + str(formula).removeprefix(y), inputs.table, inputs.weights)
    raised.inputs = replace(inputs, formula=raised.inputs.formula)
    return raised


def box_cox_scene(analysis: Snapshot, family: BoxCox, power: float) -> Scene:
    fit, cases = analysis.fit, Cases(analysis, groups_of(analysis.design, analysis.fit.formula))
    fitted, residual = cases.of_everyone(fit.fitted), cases.of_everyone(Influence(fit).standardized)
    up = Axis.covering("Standardized residual", residual, [-3, 3])
    across = Axis("Fitted value", *_padded(fit.fitted), ())
    marks: list[Mark] = [level(across, 0), cases.points(fitted, residual)]
    spread = Chart("residuals", "Residual against fitted", across, up, marks, cases.legend())
    scores = normal_scores(residual)
    across = Axis.covering("Normal quantile", scores)
    marks = [straight(across, 0, 1, "muted", True), cases.points(scores, residual)]
    normal = Chart("normal", "Normal QQ plot", across, up, marks, [])
    (best, low, high), (powers, heights) = family.best, family.profile
    top, shown = family.log_likelihood(best), np.abs(powers) <= 2.001
    x, y = Axis.covering("Power", [-2, 2]), Axis.covering("Fit (log-likelihood; 0 is best)", heights[shown] - top, 0)
    marks = [Bars([low], [high], [y.low], [y.high], "faint"), Line(powers, heights - top, "group0")]
    marks.append(Points([power], [family.log_likelihood(power) - top], size=1.2))
    profile = Chart("profile", "Which power suits the data?", x, y, marks, [Key("95% interval", "bar", "faint")])
    hint = "Look for a level band of even width, and a straight QQ plot. Linked views keep the response as it was."
    rows = [Row(3.2, [Note("verdict", _verdict(family, power), "lead")]), Row(27.8, [profile, spread, normal])]
    return Scene(rows, hint, cases.names, caveat=cases.sampling)


def _verdict(family: BoxCox, power: float) -> str:
    best, low, high = family.best
    name = f" is {_NAMED_POWERS[power]}, and" if power in _NAMED_POWERS else ""
    return (
        f"The power {formats.fixed(power)}{name} lies {'inside' if low <= power <= high else 'outside'} the "
        f"95% interval, {formats.fixed(low)} to {formats.fixed(high)}. "
        f"The most likely power of {family.fit.formula.response.name} is {formats.fixed(best)}."
    )


def _padded(values: Floats) -> tuple[float, float]:
    margin = 0.06 * float(np.ptp(values)) or 1.0
    return float(values.min()) - margin, float(values.max()) + margin
