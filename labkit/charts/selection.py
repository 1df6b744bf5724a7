"""The pages of the selection stepper."""

import math
from dataclasses import replace

import numpy as np

from labkit import formats
from labkit.analysis.analysis import Analysis
from labkit.charts.axes import Axis
from labkit.charts.cases import without_whom
from labkit.charts.scene import (
    Cell,
    Cells,
    Chart,
    Gauge,
    Line,
    Mark,
    Note,
    Panel,
    Points,
    Row,
    Scene,
    Status,
    Strip,
    Table,
    columns,
)
from labkit.charts.tables import Estimate, estimates, flipped, vif_cell, vif_heading
from labkit.errors import LabkitError
from labkit.regression.criteria import CRITERIA
from labkit.regression.narration import METHOD_NAMES, Candidate, Decision, title
from labkit.regression.path import Path
from labkit.regression.search import METHODS, Rule, may_overrule

MOST_CHIPS = 40


def step_scene(analysis: Analysis) -> Scene:
    path, step = analysis.path, analysis.step
    rows = [Row(2, [_trail(path, step, "trail", f"Step {step} of {path.last}")])]
    if everyone := _all_data_path(analysis):
        rows[0] = Row(2, [_trail(path, step, "trail", f"Step {step} of {path.last}, {without_whom(analysis)}")])
        rows.append(Row(2, [_other_trail(everyone, parting(path, everyone))]))
    rows.append(Row(3.2, [Note("why", path.sentence(step), "lead")]))
    rows.append(Row(18.5 - 2 * len(rows[:-1]), [candidates_table(path, step), _coefficients(path, step)]))
    rows.append(Row(9.3, _criteria_charts(path, step)))
    hint = "Press Next, or overrule with a term's own button."
    if path.rule.by_test:
        hint += " A longer bar is stronger evidence; the mark is the threshold."
    return Scene(rows, hint)


def path_scene(analysis: Analysis) -> Scene:
    path, step = analysis.path, analysis.step
    best = {name: _best(path, name) for name in CRITERIA}
    rows: list[Cells] = []
    for index, criteria in enumerate(path.criteria):
        move = path.moves[index - 1] if index else None
        tests = [formats.fixed(move.f), formats.p_value(move.p_value)] if move else ["", ""]
        values = [Cell(each.show(criteria[name]), "accent" * (best[name] == index)) for name, each in CRITERIA.items()]
        rows.append([Cell(_move(path, index), action=("go_to", index)), *tests, *values])
    head = [["Move", "F", "p", *(criterion.label for criterion in CRITERIA.values())]]
    table = Table("path", title(path.rule), columns("<2.3 >0.9 >0.9" + " >1.1" * len(CRITERIA)), head, rows, step)
    hint = "Each criterion's best value along this path is in bold. Click a move to go to that step."
    return Scene([Row(19, [table]), Row(12, _criteria_charts(path, step, reveal=path.last))], hint)


def methods_scene(analysis: Analysis) -> Scene:
    state = analysis.state
    panels: list[Panel] = []
    endings: list[Panel] = []
    ends: dict[tuple[str, ...], list[str]] = {}
    for method in METHODS:
        try:
            path = analysis.results.path(state.dropped_rows, replace(state.rule, method=method), ())
        except LabkitError as error:
            panels.append(Note(f"no-{method}", str(error), "muted", METHOD_NAMES[method]))
            endings.append(Note(f"end-{method}"))
        else:
            panels.append(_moves_table(path, method, METHOD_NAMES[method]))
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
    return Scene([Row(3, [note]), Row(18, panels), Row(10, endings)], "Change the criterion or a threshold, and watch.")


def with_and_without_scene(analysis: Analysis) -> Scene:
    path, everyone = analysis.path, _all_data_path(analysis) or analysis.path
    labels, dropped = analysis.design.labels, analysis.state.dropped_rows
    offered = range(len(labels)) if len(labels) <= MOST_CHIPS else dropped[:MOST_CHIPS]
    chips = [
        Cell(f"✕ {labels[row]}" if row in dropped else labels[row], "warn" * (row in dropped), ("toggle", row))
        for row in offered
    ]
    part = parting(path, everyone)
    panels: list[Panel] = [_moves_table(everyone, "everyone", f"All {len(labels):,} cases", part)]
    endings: list[Panel] = [_ending(everyone, "everyone")]
    if dropped:
        who = without_whom(analysis)
        panels.append(_moves_table(path, "remaining", f"W{who[1:]}", part))
        endings.append(_ending(path, "remaining"))
        verdict = _verdict(path, everyone, part, who)
    else:
        panels.append(Note("waiting", "The path without the dropped cases will appear here.", "muted"))
        endings.append(Note("end-waiting"))
        verdict = "Drop a case, here or in a linked view, to see whether the path depends on it."
    rows = [
        Row(2.4, [Strip("cases", "Drop or restore" if chips else "", chips)]),
        Row(3, [Note("verdict", verdict, "lead")]),
    ]
    return Scene([*rows, Row(15.6, panels), Row(10, endings)], "The highlighted step is where the two paths part.")


PAGES = {
    "This step": step_scene,
    "Whole path": path_scene,
    "Three methods": methods_scene,
    "With and without": with_and_without_scene,
}


def parting(path: Path, other: Path) -> int | None:
    """The first step at which two paths differ."""
    if path.models == other.models:
        return None
    return next(
        (step for step, pair in enumerate(zip(path.models, other.models, strict=False)) if pair[0] != pair[1]),
        min(path.last, other.last) + 1,
    )


def _all_data_path(analysis: Analysis) -> Path | None:
    state = analysis.state
    return analysis.results.path((), state.rule, state.overrules) if state.exclusions else None


def _verdict(path: Path, everyone: Path, part: int | None, who: str) -> str:
    if part is None:
        return f"The path is the same with all cases and {who}."

    def does(each: Path) -> str:
        return f"{each.moves[part - 1].action}s {each.moves[part - 1].term}" if part <= each.last else "stops"

    end = "They still end at the same model." if path.terms == everyone.terms else "They end at different models."
    return (
        f"The paths part at step {part}: with all cases the search {does(everyone)}, but {who} it {does(path)}. {end}"
    )


def _move(path: Path, step: int) -> str:
    if not step:
        return "Start"
    move = path.moves[step - 1]
    return move.move if move.advised else f"{move.move} (you)"


def _trail(path: Path, step: int, key: str, heading: str) -> Strip:
    """Later moves stay hidden, so that there is something to predict."""
    chips = [Cell(_move(path, each), "accent" * (each == step), ("go_to", each)) for each in range(step + 1)]
    return Strip(key, heading, chips)


def _other_trail(everyone: Path, part: int | None) -> Strip:
    moves = [*(_move(everyone, each) for each in range(everyone.last + 1)), "Stop"]
    chips = [
        Cell(f"{text} (they part here)", "warn") if each == part else Cell(text, "muted")
        for each, text in enumerate(moves)
    ]
    return Strip("other-trail", "With all cases", chips)


def candidates_table(path: Path, step: int) -> Table:
    rule, decision = path.rule, path.decision(step)
    rows: list[Cells] = []
    for each in decision.candidates:
        verb = each.action.capitalize()
        button = (
            Cell(verb, action=("overrule", each.term), name=f"{verb} {each.term}")
            if may_overrule(each.block)
            else Cell()
        )
        tone = "strong" if each.chosen else "" if each.eligible else "muted"
        name = Cell(f"{'▸ ' if each.chosen else ''}{each.term}", tone)
        if math.isnan(each.f) and not each.eligible:
            rows.append([name, Cell(each.note, "muted", span=3), button])
        else:
            tests = [Cell(formats.fixed(each.f), tone), Cell(formats.p_value(each.p_value), tone)]
            rows.append([name, *tests, _standing(rule, decision, each), button])
    last = "Against threshold" if rule.by_test else f"{CRITERIA[rule.criterion].label} after"
    chosen = next((row for row, each in enumerate(decision.candidates) if each.chosen), None)
    layout = columns(f"<{_name_width(path)} >1 >1 >2.1 >1.25")
    return Table(
        "candidates", "Candidates for the next move", layout, [["Term", "F", "p", last, ""]], rows, chosen, 1.08
    )


def _name_width(path: Path) -> float:
    return min(max(max(len(column.name) for column in path.design.columns) / 7, 1.25), 2.7)


def _standing(rule: Rule, decision: Decision, candidate: Candidate) -> Cell:
    if not candidate.eligible:
        return Cell(candidate.note, "muted")
    if not rule.by_test:
        criterion = CRITERIA[rule.criterion]
        better = candidate.value > decision.value if criterion.larger_is_better else candidate.value < decision.value
        return Cell(
            f"{criterion.show(candidate.value)} {'better' if better else 'worse'}", "accent" if better else "muted"
        )
    if math.isnan(candidate.f):
        return Cell()
    threshold = rule.enter if candidate.action == "add" else rule.remove

    def evidence(value: float) -> float:
        strength = -math.log10(max(value, 1e-300)) if rule.criterion == "p" else math.log1p(min(value, 1e300))
        return strength / (strength + 2)

    bar = evidence(candidate.p_value if rule.criterion == "p" else candidate.f)
    return Cell(
        tone="" if bar > evidence(threshold) else "muted", gauge=Gauge([(0, bar, "bar")], [evidence(threshold)])
    )


def _coefficients(path: Path, step: int) -> Table:
    fit = path.fit_at(step)
    now, before = estimates(fit), estimates(path.fit_at(step - 1)) if step else {}
    order = {column.name: position for position, column in enumerate(path.design.columns)}
    rows: list[Cells] = []
    for name in sorted(now | before, key=lambda name: order.get(name, -1)):
        new, old = now.get(name, Estimate()), before.get(name, Estimate())
        flip = flipped(new, old)
        value = (
            Cell(f"{'flips ' * flip}{formats.number(new.value)}", "warn" * flip)
            if name in now
            else Cell("out", "muted")
        )
        was = Cell(formats.number(old.value) if name in before else "new" * bool(step), "muted")
        rows.append(
            [Cell(name, "" if name in now else "muted"), value, was, vif_cell(new.vif), vif_cell(old.vif, "muted")]
        )
    head = [["Coefficient", "Estimate", "before", vif_heading(fit), "before"]]
    return Table(
        "coefficients", f"Now: {fit.formula}", columns(f"<{_name_width(path)} >1.45 >1.15 >1.05 >0.95"), head, rows
    )


def _best(path: Path, name: str) -> int | None:
    values = np.array([criteria[name] for criteria in path.criteria]) * (-1 if CRITERIA[name].larger_is_better else 1)
    return None if np.isnan(values).all() else int(np.nanargmin(values))


def _criteria_charts(path: Path, step: int, reveal: int | None = None) -> list[Panel]:
    steps = np.arange(path.last + 1.0)
    shown = slice((step if reveal is None else reveal) + 1)
    x_axis = Axis.covering("Step", steps, [0, 1], whole=True, ticks=6)
    charts: list[Panel] = []
    for name in ("adj_r2", "cp", "bic" if path.rule.criterion == "bic" else "aic", "press"):
        criterion, values = CRITERIA[name], np.array([criteria[name] for criteria in path.criteria])
        # The hidden steps sit under the present one, so that the line grows out of it.
        x, y = steps.copy(), values.copy()
        x[shown.stop :], y[shown.stop :] = steps[step], values[step]
        points = Points(x, y, status=np.where(x == step, Status.FLAGGED, Status.PLAIN), size=0.75)
        marks: list[Mark] = [Line(x, y, "group0", width=1.5), points]
        heading = f"{criterion.label} {criterion.show(values[step])}"
        charts.append(Chart(name, heading, x_axis, Axis.covering("", values, ticks=3), marks))
    return charts


def _moves_table(path: Path, key: str, heading: str, part: int | None = None) -> Table:
    rows: list[Cells] = [
        [str(step), _move(path, step), formats.fixed(move.f), formats.p_value(move.p_value)]
        for step, move in enumerate(path.moves, 1)
    ]
    rows.append(["", Cell("Stop", "muted"), "", ""])
    head = [["Step", "Move", "F", "p"]]
    return Table(
        f"moves-{key}", heading, columns(">0.6 <2.5 >1.15 >1.15"), head, rows, None if part is None else part - 1
    )


def _ending(path: Path, key: str) -> Table:
    fit = path.fit
    criteria = fit.criteria_against(path.full_fit)
    rows = [[CRITERIA[name].label, CRITERIA[name].show(criteria[name])] for name in ("adj_r2", "cp", "aic", "press")]
    rows.append(
        [f"Largest {vif_heading(fit)}", formats.fixed(max(fit.inflation["se_inflation"] ** 2, default=math.nan))]
    )
    return Table(f"end-{key}", f"Ends at {' + '.join(fit.terms) or 'no terms'}", columns("<2 >1"), [], rows)
