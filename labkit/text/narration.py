"""A selection's decisions in plain words."""

from labkit import formats
from labkit.regression.criteria import CRITERIA
from labkit.regression.path import Candidate, Decision, Selection
from labkit.regression.stepwise import Barrier, Ending, Rule

METHOD_NAMES = {"forward": "Forward selection", "backward": "Backward elimination", "stepwise": "Stepwise selection"}
_NOTES = {
    Barrier.FORCED: "forced in",
    Barrier.NOTHING_NEW: "adds nothing new",
    Barrier.NO_DF: "would leave no error df",
    Barrier.OVERRULED: "held by your choice",
}


def note(candidate: Candidate) -> str:
    """Why a term may not move."""
    if candidate.barrier is Barrier.HIERARCHY:
        return f"{'needs' if candidate.action == 'add' else 'part of'} {formats.listing(candidate.waits_for, 3)}"
    return _NOTES[candidate.barrier] if candidate.barrier else ""


def signed(move: Candidate, minus: str = "−") -> str:
    return f"{'+' if move.action == 'add' else minus} {move.term}"


def title(rule: Rule) -> str:
    if not rule.by_test:
        return f"{METHOD_NAMES[rule.method]} by {CRITERIA[rule.criterion].label}"
    by_p = rule.criterion == "p"
    limits = {
        "forward": f"enter at {'p <' if by_p else 'F >'} {rule.enter:g}",
        "backward": f"remove at {'p >' if by_p else 'F <'} {rule.remove:g}",
    }
    return f"{METHOD_NAMES[rule.method]}: {limits.get(rule.method) or ', '.join(limits.values())}"


def sentence(path: Selection, step: int) -> str:
    """Why the search does what it does after this step."""
    rule, decision = path.rule, path.decision(step)
    move, advised = decision.chosen, decision.advised
    if move is not advised:
        did = "it stops here"
        if move:
            did = f"{move.term} {_verb(move)} and stays {'in' if move.action == 'add' else 'out'}"
        would = f"{'added' if advised.action == 'add' else 'removed'} {advised.term}" if advised else "stopped"
        return f"You overruled the method: {did}, where it would have {would}."
    if move is None:
        return f"The search stops: {_why_it_stops(rule, decision)}."
    if not move.df:
        return f"{move.term} leaves next: the other terms determine it exactly, so the fit loses nothing."
    if not rule.by_test:
        criterion = CRITERIA[rule.criterion]
        return (
            f"{move.term} {_verb(move)} next: no other move improves {criterion.label} as much, "
            f"from {criterion.show(decision.value)} to {criterion.show(move.value)}."
        )
    rank = "strongest candidate" if move.action == "add" else "weakest term that may leave"
    return f"{move.term} {_verb(move)} next: it is the {rank}, and {_against_threshold(rule, move, True)}."


def _verb(move: Candidate) -> str:
    return "enters" if move.action == "add" else "leaves"


def _against_threshold(rule: Rule, move: Candidate, passes: bool) -> str:
    adding = move.action == "add"
    threshold, by_p = rule.enter if adding else rule.remove, rule.criterion == "p"
    value = move.p_value if by_p else move.f
    shown = formats.p_equals(value) if by_p else f"F = {formats.fixed(value)}"
    # Rounding must not make the sentence read "0.150 is above 0.15", or "p < 0.001 is not below 0.0001".
    if round(value, 3 if by_p else 2) == threshold or (by_p and max(value, threshold) < 0.001):
        shown = f"{'p' if by_p else 'F'} = {value:.6g}"
    side = "below" if adding == by_p else "above"
    return (
        f"its {shown} is {'' if passes else 'not '}{side} the {threshold:g} needed to {'enter' if adding else 'leave'}"
    )


def _why_it_stops(rule: Rule, decision: Decision) -> str:
    if decision.ending == Ending.PERFECT_FIT:
        return "the model fits every case exactly, so there is no error left to test against"
    if decision.ending == Ending.STEP_LIMIT:
        return f"it was allowed {formats.count(rule.max_steps or 0, 'move')}"
    if decision.ending == Ending.RECURRED:
        return "the next move would return to a model that it has already tried"
    eligible = [each for each in decision.candidates if each.eligible]
    if not eligible:
        blocked = [f"{each.term} ({note(each)})" for each in decision.candidates]
        if blocked:
            return f"no term may move: {formats.listing(blocked, 3)}"
        return "no term is left to remove" if rule.method == "backward" else "every term is in the model"
    if not rule.by_test:
        criterion = CRITERIA[rule.criterion]
        return f"no single move improves on the present {criterion.label} of {criterion.show(decision.value)}"
    reasons = []
    for action, rank, pick in (("add", "strongest candidate", min), ("remove", "weakest term", max)):
        if rivals := [each for each in eligible if each.action == action]:
            best = pick(rivals, key=lambda each: (each.p_value if rule.criterion == "p" else 0, -each.f))
            reasons.append(f"{best.term} is the {rank}, but {_against_threshold(rule, best, False)}")
    return "; ".join(reasons)
