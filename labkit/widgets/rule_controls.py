"""The controls for an Analysis's method, criterion and thresholds."""

import ipywidgets

from labkit.analysis.code import verbatim
from labkit.analysis.session import Session
from labkit.regression.criteria import CRITERIA
from labkit.regression.stepwise import METHODS, SELECTION_CRITERIA
from labkit.widgets.analysis_view import AnalysisView

_TEST_LABELS = {"p": "p-value", "f": "F"}


class RuleControls:
    def __init__(self, view: AnalysisView) -> None:
        analysis = self._analysis = view.session
        criteria = {_TEST_LABELS.get(name) or CRITERIA[name].label: name for name in SELECTION_CRITERIA}
        self.controls = (
            view.menu(
                "Method", {name.capitalize(): name for name in METHODS}, lambda name: analysis.select(method=name)
            ),
            view.menu("by", criteria, lambda name: analysis.select(criterion=name)),
            view.wire(view.make(ipywidgets.FloatText), lambda value: analysis.select(enter=value)),
            view.wire(view.make(ipywidgets.FloatText), lambda value: analysis.select(remove=value)),
        )

    def sync(self, every_method: bool = False) -> None:
        """A threshold that the method does not use is greyed out, unless `every_method` is on show."""
        rule, (method, criterion, enter, remove) = self._analysis.state.rule, self.controls
        method.value, criterion.value = rule.method, rule.criterion
        by_f = rule.criterion == "f"
        for box, value, label, unused in (
            (enter, rule.enter, "F-in" if by_f else "p to enter", "backward"),
            (remove, rule.remove, "F-out" if by_f else "p to remove", "forward"),
        ):
            box.value, box.description, box.step = value, label, 0.5 if by_f else 0.01
            box.disabled = not rule.by_test or (rule.method == unused and not every_method)

    def as_code(self) -> str:
        """The further arguments of `lk.stepwise`, as a template for `write_code`."""
        rule = self._analysis.state.rule
        thresholds = f", enter={float(rule.enter)!r}, remove={float(rule.remove)!r}"
        return f', criterion="{rule.criterion}"{thresholds * rule.by_test}{keep_as_code(self._analysis)}{{weights}}'


def keep_as_code(analysis: Session) -> str:
    forced = [analysis.design.formula.names[term] for term in analysis.state.rule.keep]
    return f", keep={verbatim(forced)}" * bool(forced)
