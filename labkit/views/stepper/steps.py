"""The stepper's pages that follow one path."""

import math

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.regression.criteria import CRITERIA
from labkit.regression.path import Candidate, Decision, Selection
from labkit.regression.stepwise import Rule
from labkit.scene.axes import Axis
from labkit.scene.marks import Line, Mark, Points, Status
from labkit.scene.panels import Cell, Cells, Chart, Gauge, Note, Panel, Row, Scene, Strip, Table, columns
from labkit.text.narration import note, sentence, signed, title
from labkit.views.common.cases import without_whom
from labkit.views.common.tables import Estimate, estimate_cell, estimates, vif_cell, vif_heading


def step_scene(analysis: Snapshot, step: int | None = None, can_overrule: bool = True) -> Scene:
    path, step = analysis.path, analysis.step if step is None else step
    rows = _step_rows(analysis, step, False, sentence(path, step), candidates_table(path, step, can_overrule))
    if everyone := all_data_path(analysis):
        rows.insert(1, Row(2, [_other_trail(everyone, parting(path, everyone), step if step < path.last else None)]))
        rows[3].height -= 2
    hint = "Press Next" if step < path.last else "The search has ended. Press Back to go over it"
    hint += ", or overrule with a term's own button." if can_overrule else "."
    if path.rule.by_test:
        hint += " A longer bar is stronger evidence; the mark is the threshold."
    return Scene(rows, hint)


def _step_rows(analysis: Snapshot, step: int, secret: bool, said: str, candidates: Table) -> list[Row]:
    """With `secret`, nothing tells how many steps are to come."""
    path, who = analysis.path, f", {without_whom(analysis)}" if analysis.state.exclusions else ""
    heading = f"Step {step}" if secret else f"Step {step} of {path.last}"
    return [
        Row(1.9, [_trail(path, step, "trail", heading + who)]),
        Row(2.9, [Note("why", said, "lead")]),
        Row(17.5, [candidates, _coefficients(path, step)]),
        Row(8.7, _criteria_charts(path, step, secret=secret)),
    ]


def question_scene(analysis: Snapshot) -> Scene:
    """The step without its statistics, or anything else that would give the next move away."""
    step, words = analysis.step, {"add": "It enters", "remove": "It leaves"}
    rows: list[Cells] = [
        [each.term, Cell(words[each.action], action=("guess", each.term), name=f"Guess {each.term}")]
        if each.eligible
        else [Cell(each.term, "muted"), Cell(note(each), "muted")]
        for each in analysis.path.decision(step).candidates
    ]
    rows.append(["None of them", Cell("It stops", action=("guess", None), name="Guess that it stops")])
    table = Table("guesses", "Your prediction", columns("<2 >1.4"), [], rows, width=1.08)
    question = f"{title(analysis.state.rule)}. What happens next?"
    return Scene(_step_rows(analysis, step, True, question, table), "Choose an answer, or press Next to reveal it.")


def reveal_scene(analysis: Snapshot, guesses: tuple[str | None, ...]) -> Scene:
    """The step, with what became of the term that was guessed, if one was. None is the guess that the search stops."""
    path, step = analysis.path, analysis.step
    decision = path.decision(step)
    guessed = next((each for each in decision.candidates if each.term in guesses), None)
    verdict = "" if not guesses else "✓ Right. " if guessed is decision.chosen else "✗ Not quite. "
    if guessed and guessed is not decision.chosen:
        evidence = f"F = {formats.fixed(guessed.f)}, {formats.p_equals(guessed.p_value)}"
        if not path.rule.by_test:
            criterion = CRITERIA[path.rule.criterion]
            evidence = f"{criterion.label} {criterion.show(guessed.value)} after the move"
        verdict = f"✗ Not {guessed.term} ({evidence}). "
    rows = _step_rows(analysis, step, True, verdict + sentence(path, step), candidates_table(path, step, True))
    return Scene(rows, "Press Next to make the move." if step < path.last else "The search has ended.")


def path_table(path: Selection, step: int | None) -> Table:
    best = {name: _best(path, name) for name in CRITERIA}
    rows: list[Cells] = []
    for index in range(path.last + 1):
        move = path.moves[index - 1] if index else None
        tests = [formats.fixed(move.f), formats.p_value(move.p_value)] if move else ["", ""]
        values = [
            Cell(each.show(path.criteria[name][index]), "accent" if best[name] == index else "")
            for name, each in CRITERIA.items()
        ]
        rows.append([Cell(move_name(path, index), action=("go_to", index)), *tests, *values])
    head = [["Move", "F", "p", *(criterion.label for criterion in CRITERIA.values())]]
    return Table("path", title(path.rule), columns("<2.3 >0.9 >0.9" + " >1.1" * len(CRITERIA)), head, rows, step)


def path_scene(analysis: Snapshot) -> Scene:
    path, step = analysis.path, analysis.step
    hint = "Each criterion's best value along this path is in bold. Click a move to go to that step."
    return Scene([Row(19, [path_table(path, step)]), Row(12, _criteria_charts(path, step, reveal=path.last))], hint)


def parting(path: Selection, other: Selection) -> int | None:
    """The first step at which two paths differ."""
    if path.models == other.models:
        return None
    return next(
        (step for step, pair in enumerate(zip(path.models, other.models, strict=False)) if pair[0] != pair[1]),
        min(path.last, other.last) + 1,
    )


def all_data_path(analysis: Snapshot) -> Selection | None:
    state = analysis.state
    return analysis.study.path((), state.rule, state.overrules) if state.exclusions else None


def move_name(path: Selection, step: int) -> str:
    if not step:
        return "Start"
    move = path.moves[step - 1]
    return signed(move) if move.advised else f"{signed(move)} (you)"


def _trail(path: Selection, step: int, key: str, heading: str) -> Strip:
    """Later moves stay hidden, so that there is something to predict."""
    chips = [Cell(move_name(path, each), "accent" if each == step else "", ("go_to", each)) for each in range(step + 1)]
    return Strip(key, heading, chips)


def _other_trail(everyone: Selection, part: int | None, step: int | None) -> Strip:
    moves = [*(move_name(everyone, each) for each in range(everyone.last + 1)), "Stop"]
    chips = [
        Cell(f"{text} (they part here)", "warn") if each == part else Cell(text, "muted")
        for each, text in enumerate(moves)
    ]
    return Strip("other-trail", "With all cases", chips[: None if step is None else step + 1])


def candidates_table(path: Selection, step: int, can_overrule: bool) -> Table:
    rule, decision = path.rule, path.decision(step)
    rows: list[Cells] = []
    for each in decision.candidates:
        verb = each.action.capitalize()
        button = Cell()
        if can_overrule and each.may_overrule:
            button = Cell(verb, action=("overrule", each.term), name=f"{verb} {each.term}")
        tone = "strong" if each.chosen else "" if each.eligible else "muted"
        name = Cell(f"{'▸ ' if each.chosen else ''}{each.term}", tone)
        if math.isnan(each.f) and not each.eligible:
            rows.append([name, Cell(note(each), "muted", span=3), button])
        else:
            tests = [Cell(formats.fixed(each.f), tone), Cell(formats.p_value(each.p_value), tone)]
            rows.append([name, *tests, _standing(rule, decision, each), button])
    last = "Against threshold" if rule.by_test else f"{CRITERIA[rule.criterion].label} after"
    chosen = next((row for row, each in enumerate(decision.candidates) if each.chosen), None)
    layout = columns(f"<{_name_width(path)} >1 >1 >2.1 >1.25")
    return Table(
        "candidates", "Candidates for the next move", layout, [["Term", "F", "p", last, ""]], rows, chosen, 1.08
    )


def _name_width(path: Selection) -> float:
    return min(max(max(len(column.name) for column in path.design.columns) / 5, 1.25), 3.6)


def _standing(rule: Rule, decision: Decision, candidate: Candidate) -> Cell:
    if not candidate.eligible:
        return Cell(note(candidate), "muted")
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


def _coefficients(path: Selection, step: int) -> Table:
    fit = path.fit_at(step)
    now, before = estimates(fit), estimates(path.fit_at(step - 1)) if step else {}
    order = {column.name: position for position, column in enumerate(path.design.columns)}
    rows: list[Cells] = []
    for name in sorted(now | before, key=lambda name: order.get(name, -1)):
        new, old = now.get(name, Estimate()), before.get(name, Estimate())
        value = estimate_cell(new, old) if name in now else Cell("out", "muted")
        was = Cell(formats.number(old.value) if name in before else "new" if step else "", "muted")
        rows.append(
            [Cell(name, "" if name in now else "muted"), value, was, vif_cell(new.vif), vif_cell(old.vif, "muted")]
        )
    head = [["Coefficient", "Estimate", "before", vif_heading(fit), "before"]]
    return Table(
        "coefficients", f"Now: {fit.formula}", columns(f"<{_name_width(path)} >1.45 >1.15 >1.05 >0.95"), head, rows
    )


def _best(path: Selection, name: str) -> int | None:
    values = path.criteria[name] * (-1 if CRITERIA[name].larger_is_better else 1)
    return None if np.isnan(values).all() else int(np.nanargmin(values))


def _criteria_charts(path: Selection, step: int, reveal: int | None = None, secret: bool = False) -> list[Panel]:
    steps = np.arange(path.last + 1.0)
    shown = slice((step if reveal is None else reveal) + 1)
    x_axis = Axis.covering(
        "Step", [0, max(step, len(path.design.formula.terms)) + 1 if secret else max(path.last, 1)], whole=True, ticks=6
    )
    charts: list[Panel] = []
    for name in ("adj_r2", "cp", "bic" if path.rule.criterion == "bic" else "aic", "press"):
        criterion, values = CRITERIA[name], path.criteria[name]
        # The hidden steps sit under the present one, so that the line grows out of it.
        x, y = steps.copy(), values.copy()
        x[shown.stop :], y[shown.stop :] = steps[step], values[step]
        points = Points(x, y, status=np.where(x == step, Status.FLAGGED, Status.PLAIN), size=0.75)
        marks: list[Mark] = [Line(x, y, "group0", width=1.5), points]
        heading = f"{criterion.label} {criterion.show(values[step])}"
        charts.append(Chart(name, heading, x_axis, Axis.covering("", values, ticks=3), marks))
    return charts
