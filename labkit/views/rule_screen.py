"""A screen with controls for the Analysis's method, criterion and thresholds."""

from typing import Self

from labkit.analysis.code import verbatim
from labkit.analysis.snapshot import Snapshot
from labkit.regression.criteria import CRITERIA
from labkit.regression.stepwise import METHODS, SELECTION_CRITERIA
from labkit.scene.controls import Control, Menu, Number
from labkit.views.analysis_screen import AnalysisScreen

_TEST_LABELS = {"p": "p-value", "f": "F"}
_THRESHOLD_LABELS = {"p": ("p to enter", "p to remove"), "f": ("F-in", "F-out")}


class RuleScreen(AnalysisScreen):
    def rule_controls(self, every_method: bool = False) -> list[Control]:
        """A threshold that the method does not use is greyed out, unless `every_method` is on show."""
        rule = self.analysis.state.rule
        criteria = {_TEST_LABELS.get(name) or CRITERIA[name].label: name for name in SELECTION_CRITERIA}
        enter, remove = _THRESHOLD_LABELS.get(rule.criterion, _THRESHOLD_LABELS["p"])
        step, method = 0.5 if rule.criterion == "f" else 0.01, "stepwise" if every_method else rule.method
        usual = (2.0, 4.0, 6.0) if rule.criterion == "f" else (0.01, 0.05, 0.1, 0.15, 0.25)
        return [
            Menu("method", "Method", rule.method, {name.capitalize(): name for name in METHODS}),
            Menu("criterion", "by", rule.criterion, criteria),
            Number("enter", enter, rule.enter, step, usual, enabled=rule.by_test and method != "backward"),
            Number("remove", remove, rule.remove, step, usual, enabled=rule.by_test and method != "forward"),
        ]

    def on_method(self, method: str) -> Self:
        rule = self.analysis.state.rule
        if method != "stepwise" or not rule.could_cycle:
            return self.on_select({"method": method})
        used = rule.enter if rule.method == "forward" else rule.remove
        screen = self.on_select({"method": method, "enter": used, "remove": used})
        return screen.saying(f"Both thresholds are now {used:g}. Otherwise a term could enter and leave for ever.")

    def on_criterion(self, criterion: str) -> Self:
        return self.on_select({"criterion": criterion})

    def on_enter(self, value: float) -> Self:
        return self.on_select({"enter": value})

    def on_remove(self, value: float) -> Self:
        return self.on_select({"remove": value})

    def rule_as_code(self) -> str:
        """The further arguments of `lk.stepwise`, as a template for `write_code`."""
        rule = self.analysis.state.rule
        thresholds = f", enter={float(rule.enter)!r}, remove={float(rule.remove)!r}" if rule.by_test else ""
        return f', criterion="{rule.criterion}"{thresholds}{keep_as_code(self.analysis)}{{weights}}'


def keep_as_code(analysis: Snapshot) -> str:
    forced = [analysis.design.formula.names[term] for term in analysis.state.rule.keep]
    return f", keep={verbatim(forced)}" if forced else ""
