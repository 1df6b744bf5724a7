"""A saved analysis of version 1 has each view's controls by their labels. This turns them into settings."""

from typing import Any

from labkit.analysis.session import Settings
from labkit.formula.design import Design
from labkit.regression.criteria import CRITERIA
from labkit.regression.influence import MEASURES
from labkit.views.scatter import column_batches

_SCREENS = {
    "ScatterMatrix": "ScatterScreen",
    "ModelBuilder": "BuilderScreen",
    "SelectionStepper": "StepperScreen",
    "SubsetExplorer": "SubsetScreen",
    "PartialResidualExplorer": "PartialScreen",
}


def settings_of_version_1(screens: Settings, design: Design) -> Settings:
    return {
        _SCREENS.get(view) or view.replace("Explorer", "Screen"): _settings(dict(labels), design)
        for view, labels in screens.items()
    }


def _settings(labels: dict[str, Any], design: Design) -> dict[str, Any]:
    if "measure" in labels:
        names = {each.label: name for name, each in MEASURES.items()}
        labels["measure"] = names.get(labels["measure"]) or labels["measure"].replace("DFBETAS", "dfbetas", 1)
    if "criterion" in labels:
        names = {each.label: name for name, each in CRITERIA.items()}
        labels["criterion"] = labels["sort"] = names[labels["criterion"]]
    if "columns" in labels:
        shown = column_batches(design)[labels["columns"]]
        labels["logged"] = [name for place, name in enumerate(shown) if labels.get(f"log{place}")]
    return labels
