"""The stepper's pages that follow one path."""

import math
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.questions.kinds import Question
from labkit.regression.criteria import CRITERIA
from labkit.regression.path import Candidate, Decision, Selection
from labkit.regression.stepwise import Rule
from labkit.scene.panels import Cell, Cells, Gauge, Note, Panel, Row, Scene, Strip, Table, columns
from labkit.text.narration import note, sentence, signed, title
from labkit.views.common import predict
from labkit.views.common.cases import without_whom
from labkit.views.stepper.pictures import across_steps, moving_table, name_width, why_chart

LETTERS_ACROSS = 112  # a view, in a notebook 1280 pixels wide


def step_scene(analysis: Snapshot, why: str = "", step: int | None = None) -> Scene:
    """`why` is the candidate to plot. With a `step`, the scene is for a page that has no data and cannot overrule."""
    can_overrule = step is None
    path, step = analysis.path, analysis.step if step is None else step
    below = [candidates_table(path, step, can_overrule), *([why_chart(analysis, why)] if can_overrule else [])]
    rows = _step_rows(analysis, step, False, sentence(path, step), below)
    if everyone := all_data_path(analysis):
        # In a row of its own, this would move the point that was just clicked.
        other = _other_trail(everyone, parting(path, everyone), step if step < path.last else None)
        rows[0].panels = [_latest(_trail(analysis, step, False), 0.6), _latest(other, 0.4)]
    hint = "Press Next" if step < path.last else "The search has ended. Press Back"
    hint += ", or overrule with a term's own button." if can_overrule else "."
    if can_overrule:
        hint += " Point at a name to plot it."
    hint += " An orange interval holds 0. Thin lines are the step before. VIF marks: 5 and 10."
    return Scene(rows, hint)


def _step_rows(analysis: Snapshot, step: int, secret: bool, said: str, below: list[Panel]) -> list[Row]:
    """With `secret`, nothing tells how many steps are to come."""
    path, moving = analysis.path, moving_table(analysis.path, step)
    room = min(3.6 + 2.1 * max(len(moving.rows), 1), 13.8 if len(path.design.formula.terms) < 7 else 13.1)
    return [
        Row(1.9, [_latest(_trail(analysis, step, secret), 1)]),
        Row(2.9, [Note("why", said, "lead")]),
        Row(room, [moving]),
        Row(26.2 - room, below),
    ]


def _as_guess(candidate: Candidate | None) -> str:
    return f"{candidate.term} {'enters' if candidate.action == 'add' else 'leaves'}" if candidate else "It stops"


def _question(analysis: Snapshot) -> Question:
    movable = [each for each in analysis.path.decision(analysis.step).candidates if each.may_overrule]
    return predict.prediction(f"{title(analysis.state.rule)}. What happens next?", *map(_as_guess, [*movable, None]))


def question_scene(analysis: Snapshot) -> Scene:
    """The step without its statistics, or anything else that would give the next move away."""
    question = _question(analysis)
    rows = _step_rows(analysis, analysis.step, True, question.prompt, [predict.guesses(question)])
    return Scene(rows, "Choose an answer, or press Next to reveal it.")


def reveal_scene(analysis: Snapshot, guess: str | None, why: str) -> Scene:
    """The step, beside the guess if there was one."""
    path, step = analysis.path, analysis.step
    verdict = predict.verdict(_question(analysis), guess, _as_guess(path.decision(step).chosen)) if guess else ""
    below = [candidates_table(path, step, True), why_chart(analysis, why)]
    rows = _step_rows(analysis, step, True, f"{verdict} {sentence(path, step)}".strip(), below)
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
    layout = columns("<2.3 >0.9 >0.9" + " >1.1" * len(CRITERIA))
    return Table("path", title(path.rule), layout, head, rows, step, folds="1" * len(layout))  # a phone scrolls it


def path_scene(analysis: Snapshot) -> Scene:
    path, step = analysis.path, analysis.step
    hint = "Each criterion's best value along this path is in bold. Click a move to go to that step."
    return Scene([Row(15, across_steps(path, step)), Row(16, [path_table(path, step)])], hint)


def parting(path: Selection, other: Selection) -> int | None:
    """The first step at which two paths differ."""
    pairs = zip_longest(path.models, other.models)
    return next((step for step, (one, another) in enumerate(pairs) if one != another), None)


def all_data_path(analysis: Snapshot) -> Selection | None:
    state = analysis.state
    return analysis.study.path((), state.rule, state.overrules) if state.exclusions else None


def move_name(path: Selection, step: int) -> str:
    if not step:
        return "Start"
    move = path.moves[step - 1]
    return signed(move) if move.advised else f"{signed(move)} (you)"


def _latest(strip: Strip, share: float) -> Strip:
    """As many of the last chips as fit in this share of the view's width."""
    chips, room = list(strip.cells), share * LETTERS_ACROSS - 1.2 * len(strip.title)
    while len(chips) > 1 and sum(len(chip.text) + 3 for chip in chips) > room:
        chips.pop(0)
    return replace(strip, cells=chips if len(chips) == len(strip.cells) else [Cell("…", "muted"), *chips], width=share)


def _trail(analysis: Snapshot, step: int, secret: bool) -> Strip:
    """Later moves stay hidden, so that there is something to predict."""
    path, who = analysis.path, f", {without_whom(analysis)}" if analysis.state.exclusions else ""
    heading = f"Step {step}" if secret else f"Step {step} of {path.last}"
    chips = [Cell(move_name(path, each), "accent" if each == step else "", ("go_to", each)) for each in range(step + 1)]
    return Strip("trail", heading + who, chips)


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
        if can_overrule and each.eligible:
            name.action = "why", each.term
        if math.isnan(each.f) and not each.eligible:
            rows.append([name, Cell(note(each), "muted", span=4)])
        else:
            tests = [Cell(formats.fixed(each.f), tone), Cell(formats.p_value(each.p_value), tone)]
            rows.append([name, *tests, _standing(rule, decision, each), button])
    last = "Evidence that it helps" if rule.by_test else f"{CRITERIA[rule.criterion].label} after"
    chosen = next((row for row, each in enumerate(decision.candidates) if each.chosen), None)
    layout = columns(f"<{name_width(path)} >1 >1 >2.1 >1.4")
    head: list[Cells] = [["Term", "F", "p", Cell(last, span=2)]]
    folds = "11111" if name_width(path) < 2 else "12221"
    return Table("candidates", "Candidates for the next move", layout, head, rows, chosen, 1.25, folds=folds)


def _standing(rule: Rule, decision: Decision, candidate: Candidate) -> Cell:
    if not candidate.eligible:
        return Cell(note(candidate), "muted")
    if not rule.by_test:
        criterion = CRITERIA[rule.criterion]
        better = criterion.as_loss(candidate.value) < criterion.as_loss(decision.value)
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


def _best(path: Selection, name: str) -> int | None:
    values = CRITERIA[name].as_loss(path.criteria[name])
    return None if np.isnan(values).all() else int(np.nanargmin(values))
