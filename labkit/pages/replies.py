"""A question for a page that has no Python: each answer that it can tell apart, with the reply to that."""

from typing import Any

from labkit.markdown import as_html
from labkit.questions import cards
from labkit.questions.banks import Asked
from labkit.questions.records import Attempt

GUESS = "\ue000"  # stands for a guess that is typed. No text has this character


def recorded_question(asked: Asked, is_judged: bool) -> dict[str, Any]:
    """`is_judged` says that the view which a goal uses is on the page."""
    question, key, settings = asked.question, asked.key, asked.settings
    only_shown = settings.needs_code or (asked.is_goal and not is_judged)
    guesses = (question.choices or (GUESS,)) if settings.predict else ()
    worked = {guess: asked.worked_answer([Attempt(given=guess)]) for guess in guesses} | {"": asked.worked_answer([])}
    answers = list(question.choices)
    if key and not question.choices and not settings.predict:
        flipped = [-key.answer] if question.kind == "number" else []
        answers = [key.answer, *(wrong for wrong, _ in key.mistakes), *flipped]
    otherwise = None if settings.predict or not key else as_html(asked.filled(asked.general_hint))
    return {
        "question": cards.question_card(asked) | {"isOnlyShown": only_shown},
        "replies": [[answer, cards.attempt_card(asked.judge(answer))] for answer in answers],
        "tolerance": question.tolerance,
        "otherwise": otherwise,
        "worked": {guess: as_html(text) for guess, text in worked.items()},
    }
