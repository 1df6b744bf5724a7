"""Predict, then reveal: which way will a slope move when a case is dropped?"""

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.regression.partial import added_variable
from labkit.scene.panels import Note, Row
from labkit.views.common import predict
from labkit.views.common.fitted import backdrop_of

BARELY = 0.1  # standard errors
UP, DOWN, STILL = "It goes up", "It goes down", "It barely moves"


def question_rows(analysis: Snapshot, slope: str | None, row: int | None, guess: str | None) -> list[Row]:
    if slope is None:
        text = "The model has no slope to predict."
    elif row is None:
        text = "Click a point. You will be asked what dropping it does, before it is dropped."
    else:
        estimate = analysis.fit.estimates[analysis.fit.names.index(slope)]
        now, reminder = formats.number(estimate), "It is negative, so up is towards 0." if estimate < 0 else ""
        prompt = f"The coefficient of {slope} is {now}. Which way will it move without {analysis.design.labels[row]}?"
        question = predict.prediction(prompt, UP, DOWN, STILL)
        if row not in analysis.state.dropped_rows:
            return [Row(1.7, [Note("question", prompt, "lead")]), Row(2.1, [predict.guesses(question, reminder)])]
        happened, why = _explain_move(analysis, row, slope)
        text = f"{predict.verdict(question, guess, happened)} {why}"
    return [Row(3.8, [Note("question", text, "lead")])]


def _explain_move(analysis: Snapshot, row: int, slope: str) -> tuple[str, str]:
    """What happened, and why: a case pulls by its residual times its place along the added-variable plot."""
    before, after, backdrop = analysis.restore([analysis.design.cases[row]]).fit, analysis.fit, backdrop_of(analysis)
    position, label = before.names.index(slope), backdrop.design.labels[row]
    old, new = before.estimates[position], after.estimates[position]
    shift = (new - old) / (before.std_errors[position] or np.nan)
    truth = STILL if not abs(shift) >= BARELY else UP if shift > 0 else DOWN
    places, _ = added_variable(before, position, backdrop.matrix, backdrop.design.y)
    residual = backdrop.design.y[row] - before.linear(backdrop.matrix[[row]])[0][0]
    if abs(places[row]) <= 1e-9 * np.abs(places).max():
        why = f"Given the other terms, {label} has no say in this coefficient."
    elif truth == STILL:
        typical = float(np.sqrt(np.mean(places**2)))
        is_close = abs(residual) * typical < abs(places[row]) * before.sigma
        lack = "lies close to the fit" if is_close else f"has an ordinary {slope}"
        why = f"To pull a slope, a case needs both a large residual and an unusual {slope}. "
        why += f"Given the other terms, {label} {lack}."
    else:
        why = (
            f"{label} lay {'above' if residual > 0 else 'below'} the fit, "
            f"where {slope} is {'high' if places[row] > 0 else 'low'} "
            f"given the other terms, so it was pulling the coefficient {'down' if truth == UP else 'up'}."
        )
    moved = f"From {formats.number(old)} to {formats.number(new)}, or {formats.fixed(abs(shift))} standard errors"
    return truth, f"{moved}. {why}"
