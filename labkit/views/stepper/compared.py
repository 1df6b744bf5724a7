"""The stepper's pages that set paths side by side."""

import math

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats
from labkit.errors import LabkitError
from labkit.regression.collinearity import comparable_vif
from labkit.regression.criteria import CRITERIA, criteria_of
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.regression.stepwise import METHODS
from labkit.scene.marks import Line
from labkit.scene.panels import Cell, Cells, Key, Note, Panel, Row, Scene, Strip, Table, columns
from labkit.text.narration import METHOD_NAMES
from labkit.views.common.cases import without_whom
from labkit.views.common.tables import vif_heading
from labkit.views.stepper.steps import all_data_path, move_name, parting

MOST_CHIPS = 40
_PATH_STYLES = {"forward": ("group1", False, 4.0), "backward": ("group2", True, 2.0), "stepwise": ("ink", False, 1.0)}


def paths_by_method(analysis: Snapshot) -> dict[str, Selection | str]:
    """Each method's path; or why it has none, as when backward elimination has too few cases to start from."""
    paths: dict[str, Selection | str] = {}
    for method in METHODS:
        try:
            paths[method] = analysis.path_by(method)
        except LabkitError as error:
            paths[method] = str(error)
    return paths


def found_paths(analysis: Snapshot) -> dict[str, Selection]:
    return {method: path for method, path in paths_by_method(analysis).items() if isinstance(path, Selection)}


def path_line(method: str, x: Floats, y: Floats, scale: float = 1.0) -> tuple[Line, Key]:
    """The three differ in width and dash, so that each shows where they run together."""
    tone, dashed, width = _PATH_STYLES[method]
    symbol = "dashed" if dashed else "bar" if width > 2 else "line"
    return Line(x, y, tone, dashed, scale * width), Key(method, symbol, tone)


def methods_scene(analysis: Snapshot, step: int) -> Scene:
    state = analysis.state
    panels: list[Panel] = []
    endings: list[Panel] = []
    ends: dict[tuple[str, ...], list[str]] = {}
    for method, path in paths_by_method(analysis).items():
        if isinstance(path, str):
            panels.append(Note(f"no-{method}", path, "muted", METHOD_NAMES[method]))
            endings.append(Note(f"end-{method}"))
        else:
            panels.append(_moves_table(path, method, METHOD_NAMES[method], min(step, path.last + 1) or None))
            endings.append(_ending(path, method))
            ends.setdefault(path.terms, []).append(method)
    if len(ends) == 1:
        verdict = (
            f"{formats.listing(next(iter(ends.values())))} end at the same model. That does not make it the best one."
        )
    else:
        agreeing = "".join(f" Only {formats.listing(each)} agree." for each in ends.values() if len(each) > 1)
        verdict = f"the methods end at {len(ends)} different models.{agreeing}"
    who = f", {without_whom(analysis)}" if state.exclusions else ""
    note = Note("verdict", f"With the same data and settings{who}, {verdict}", "lead")
    return Scene([Row(3, [note]), Row(18, panels), Row(10, endings)], "Next makes each method's next move.")


def with_and_without_scene(analysis: Snapshot) -> Scene:
    path, everyone = analysis.path, all_data_path(analysis) or analysis.path
    labels, dropped = analysis.design.labels, analysis.state.dropped_rows
    offered = range(len(labels)) if len(labels) <= MOST_CHIPS else dropped[:MOST_CHIPS]
    chips = [
        Cell(f"✕ {labels[row]}", "warn", ("toggle", row)) if row in dropped else Cell(labels[row], "", ("toggle", row))
        for row in offered
    ]
    part = parting(path, everyone)
    panels: list[Panel] = [_moves_table(everyone, "everyone", f"All {len(labels):,} cases", part)]
    endings: list[Panel] = [_ending(everyone, "everyone")]
    if dropped:
        who = without_whom(analysis)
        panels.append(_moves_table(path, "remaining", formats.capital(who), part))
        endings.append(_ending(path, "remaining"))
        verdict = _verdict(path, everyone, part, who)
    else:
        panels.append(Note("waiting", "The path without the dropped cases will appear here.", "muted"))
        endings.append(Note("end-waiting"))
        verdict = "Drop a case, here or in a linked view, to see whether the path depends on it."
    cases = Row(4 if len(chips) > 14 else 2.4, [Strip("cases", "Drop or restore" if chips else "", chips, wrap=True)])
    hint = "The highlighted step is where the two paths part." if part is not None else ""
    return Scene([cases, Row(3, [Note("verdict", verdict, "lead")]), Row(15.6, panels), Row(10, endings)], hint)


def _verdict(path: Selection, everyone: Selection, part: int | None, who: str) -> str:
    if part is None:
        return f"The path is the same with all cases and {who}."

    def does(each: Selection) -> str:
        return f"{each.moves[part - 1].action}s {each.moves[part - 1].term}" if part <= each.last else "stops"

    end = "They still end at the same model." if path.terms == everyone.terms else "They end at different models."
    return (
        f"The paths part at step {part}: with all cases the search {does(everyone)}, but {who} it {does(path)}. {end}"
    )


def _moves_table(path: Selection, key: str, heading: str, part: int | None = None) -> Table:
    rows: list[Cells] = [
        [f"{step}. {move_name(path, step)}", formats.fixed(move.f), formats.p_value(move.p_value)]
        for step, move in enumerate(path.moves, 1)
    ]
    rows.append([Cell("Stop", "muted"), "", ""])
    is_long, chosen = any(len(move.term) > 12 for move in path.moves), None if part is None else part - 1
    return Table(f"moves-{key}", heading, columns("<3 >1 >1"), [["Move", "F", "p"]], rows, chosen, wrap=is_long)


def _ending(path: Selection, key: str) -> Table:
    fit = path.fit
    criteria = criteria_of(fit, LeastSquares(path.design))
    rows = [[CRITERIA[name].label, CRITERIA[name].show(criteria[name])] for name in ("adj_r2", "cp", "aic", "press")]
    rows.append([f"Largest {vif_heading(fit).text}", formats.fixed(max(comparable_vif(fit), default=math.nan))])
    who = {"everyone": "With all cases it", "remaining": "With the rest it"}.get(key, key.capitalize())
    return Table(f"end-{key}", f"{who} ends at {' + '.join(fit.terms) or 'no terms'}", columns("<2 >1"), [], rows)
