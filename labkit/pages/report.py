"""An analysis as one printable page."""

import base64
import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.analysis.state import labels_by_reason
from labkit.errors import LabkitError
from labkit.formats import count, listing
from labkit.regression.collinearity import MODERATE_VIF, SERIOUS_VIF
from labkit.regression.criteria import CRITERIA, criteria_of
from labkit.regression.influence import LARGE_COOKS_D, MEASURES, Influence
from labkit.regression.least_squares import LeastSquares
from labkit.regression.stepwise import Rule
from labkit.scene import figure
from labkit.scene.panels import Cell, Cells, Row, Scene, Table, columns
from labkit.templating import write_page
from labkit.text import summary
from labkit.text.narration import sentence, title
from labkit.text.verdicts import PROBLEM
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.fitted import backdrop_of
from labkit.views.common.tables import estimates, flipped, vif_cell, vif_heading, with_and_without
from labkit.views.influence.panels import influence_scene
from labkit.views.influence.residuals import checks_table, verdicts
from labkit.views.stepper.steps import path_table

MOST_FLAGGED = 15
CHART_SIZE = (30.0, 23.0)  # in ems. Each chart is a picture of its own, so that a phone can show it at full size


def write_report(screen: AnalysisScreen, file: str | os.PathLike[str], **authors_words: str) -> Path:
    for name, text in authors_words.items():
        if not isinstance(text, str):
            raise LabkitError(f"The {name} must be text, in quotes; got {text!r}.")
    analysis, (warning, also) = screen.on_screen(), screen.for_report()
    fit = analysis.fit
    criteria = criteria_of(fit, analysis.full_fit)
    try:
        code = screen.code("r")
    except LabkitError:
        code = ""
    return write_page(
        file,
        "report.html",
        title=f"Regression of {fit.formula.response.name}",
        formula=str(fit.formula),
        units=[f"{name} in {analysis.units[name]}" for name in fit.formula.sources if name in analysis.units],
        origin=_origin(analysis.study.inputs.read_from),
        coefficients=_coefficients(fit),
        summary=summary.overall(fit),
        criteria=[
            f"{CRITERIA[name].label} = {CRITERIA[name].show(criteria[name])}" for name in ("cp", "aic", "bic", "press")
        ],
        cautions=[warning, *cautions(analysis)] if warning else cautions(analysis),
        also=also,
        by_reason=labels_by_reason(analysis.state.exclusions_by_row, analysis.design.labels),
        comparison=with_and_without(analysis, with_intervals=False),
        selection=_selection(analysis),
        diagnostics=_diagnostics(analysis),
        flagged=_flagged(fit),
        code=code,
        checks=checks_table(analysis) if verdicts(analysis) else None,
        author={name: inspect.cleandoc(text) for name, text in authors_words.items()},
    )


def cautions(analysis: Snapshot) -> list[str]:
    """Only those that apply to this analysis."""
    fit, state, design = analysis.fit, analysis.state, analysis.design
    found = verdicts(analysis)
    # Influence and collinearity get fuller cautions below, which name every term and case.
    brief = [each for name, each in found.items() if name not in ("influence", "collinearity")]
    said = [each.caution for each in brief if each.verdict == PROBLEM]
    if not found:
        said.append("The residuals are too few, or too small, to check the model's assumptions.")
    if len(fit.terms) < len(design.formula.terms):
        said.append(
            f"This model has {len(fit.terms)} of {len(design.formula.terms)} candidate terms. If these data chose it, "
            "its p-values are too small and its intervals too narrow, and a term left out has not been shown to have "
            "no effect."
        )
    for name, values in fit.design.sources.items():
        if isinstance(values, np.ndarray):
            whole = np.asarray(design.sources[name])
            on_purpose = any(each.restricts == name for each in state.exclusions)
            if on_purpose or (name in fit.formula.sources[1:] and np.ptp(values) < 0.9 * np.ptp(whole)):
                said.append(
                    f"The range is restricted. The results hold for {name} from {values.min():g} to {values.max():g}, "
                    f"not for the whole of the data's {whole.min():g} to {whole.max():g}."
                )
                if name == fit.formula.sources[0]:
                    said[-1] += " Choosing cases by their response biases the slopes."
    if unexplained := [design.labels[each.row] for each in state.exclusions if not each.reason]:
        said.append(f"No reason is recorded for leaving out {listing(unexplained)}.")
    now, before = estimates(fit), estimates(analysis.all_data_fit)
    slopes = [name for name in now if name != "Intercept"]
    if turned := [name for name in slopes if (now[name].p_value - 0.05) * (before[name].p_value - 0.05) < 0]:
        said.append(f"Whether p < 0.05 for {listing(turned)} depends on the excluded cases. Report both fits.")
    if turned := [name for name in slopes if flipped(now[name], before[name])]:
        said.append(f"The sign of {listing(turned)} depends on the excluded cases.")
    for least, most, degree in ((SERIOUS_VIF, np.inf, "serious"), (MODERATE_VIF, SERIOUS_VIF, "moderate")):
        if overlapping := [name for name in slopes if least < now[name].vif <= most]:
            coding = " With an interaction, VIFs also depend on the coding." if fit.formula.has_interactions else ""
            said.append(
                f"Collinearity is {degree} (VIF over {least:g}) for {listing(overlapping)}, "
                f"which widens the intervals.{coding}"
            )
    if len(heavy := fit.design.cases[Influence(fit).cooks_d > LARGE_COOKS_D]):
        said.append(f"Cook's D is over 1 for {listing(heavy)}, still in the fit. Check the results without each.")
    said += summary.left_out(design, "row")
    return [
        *said,
        *summary.cautions(fit),
        "Unless the predictors were assigned at random, the slopes are associations and not causes.",
    ]


def _origin(read_from: Mapping[str, Any]) -> str:
    """The file, and whatever was set aside as it was read."""
    said = [f"The table was read from {read_from['file']}."] if "file" in read_from else []
    if rows := read_from.get("skip_rows"):
        said.append(f"Left out, as the spreadsheet numbers its rows: {listing(rows)}.")
    if last := read_from.get("footer"):
        said.append(f"Left out as a footer: {count(last, 'row')}.")
    if codes := read_from.get("missing"):
        said.append(f"Taken as missing: {listing([f'“{code}”' for code in codes])}.")
    return " ".join(said)


def _coefficients(fit: LeastSquares) -> Table:
    rows: list[Cells] = []
    for name, each in estimates(fit).items():
        numbers = map(formats.number, (each.value, each.std_error, each.low, each.high))
        rows.append([name, *numbers, formats.p_value(each.p_value), vif_cell(each.vif)])
    head: list[Cells] = [["Coefficient", "Estimate", "SE", "95% from", "to", "p", vif_heading(fit)]]
    return Table("coefficients", "", columns("<2" + " >1" * 6), head, rows)


def _selection(analysis: Snapshot) -> dict[str, object] | None:
    """Only if a search was set up or stepped through. Otherwise the report would tell of one that nobody ran."""
    state = analysis.state
    if (state.rule, state.overrules, state.step) == (Rule(), (), 0):
        return None
    try:
        path = analysis.path
    except LabkitError as error:
        return {"verdict": str(error), "table": None, "sentences": []}
    same = path.terms == analysis.fit.terms
    which = "That is the model reported here." if same else "The model reported here is not that one."
    verdict = f"{title(path.rule)}. It ends at {path.fit.formula}. {which}"
    sentences = [sentence(path, step) for step in range(path.last + 1)]
    return {"verdict": verdict, "table": path_table(path, None), "sentences": sentences}


def _diagnostics(analysis: Snapshot) -> dict[str, object]:
    against = next(iter(backdrop_of(analysis).choices.values()))
    scenes = [influence_scene(analysis, page, against) for page in ("Fit and leverage", "Residuals")]
    pictures = {
        chart.title: base64.b64encode(figure.png(figure.draw(Scene([Row(1, [chart])]), size=CHART_SIZE), 200)).decode()
        for scene in scenes
        for chart in scene.charts.values()
    }
    return {"pictures": pictures, "sampling": scenes[0].caveat}


def _flagged(fit: LeastSquares) -> Table:
    names = ("leverage", "studentized", "cooks_d", "dffits", "covratio")
    values = {name: getattr(Influence(fit), name) for name in names}
    flags = {name: MEASURES[name].flags(values[name], fit.n, fit.p) for name in names}
    flagged = np.flatnonzero(flags["leverage"] | flags["studentized"] | flags["cooks_d"])
    shown = flagged[np.argsort(-np.nan_to_num(values["cooks_d"][flagged], nan=np.inf))][:MOST_FLAGGED]
    rows: list[Cells] = []
    for row in shown:
        cells = [Cell(formats.fixed(values[name][row], 3), "warn" if flags[name][row] else "") for name in names]
        rows.append([fit.design.labels[row], *cells])
    heading = f"{count(len(flagged), 'case')} in the fit flagged by leverage, residual or Cook's D"
    if len(flagged) > MOST_FLAGGED:
        heading += f"; the {MOST_FLAGGED} with the largest D are shown"
    head = [["Case", *(MEASURES[name].label for name in names)], ["cutoff", *(MEASURES[name].rule for name in names)]]
    return Table("flagged", heading, columns("<2" + " >1" * len(names)), head, rows)
