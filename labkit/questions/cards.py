"""What a question shows, as plain data for `question.js`. The notebook and the web edition both draw these."""

import textwrap
from typing import Any

from labkit.markdown import as_html, as_inline_html
from labkit.questions.banks import Asked, Bank
from labkit.questions.kinds import KINDS
from labkit.questions.records import Answer, Attempt

TRIES = 2  # wrong answers, after which the worked one is shown


def question_card(asked: Asked) -> dict[str, Any]:
    settings, question = asked.settings, asked.question
    role = "Predict" if settings.predict else "Try it" if asked.is_goal or not question.is_written else "Explain"
    how = "a number" if settings.predict else KINDS[question.kind].in_a_box.format(tolerance=f"{question.tolerance:g}")
    plain_prompt = question.prompt.replace("`", "").replace("**", "").replace("$", "")
    return {
        "name": question.name,
        "role": role,
        "kind": settings.kind,
        "prompt": as_html(question.prompt),
        "topic": settings.topic or f"“{textwrap.shorten(plain_prompt, 60, placeholder='…')}”",
        "choices": [[each, as_inline_html(each)] for each in question.choices],
        "how": how,
        "tries": 2 * TRIES if asked.is_goal else TRIES,  # a goal is often checked too soon
    }


def attempt_card(attempt: Attempt) -> dict[str, Any]:
    return {"given": attempt.given, "right": attempt.right, "hint": as_html(attempt.hint) if attempt.hint else ""}


def answer_card(answer: Answer) -> dict[str, Any]:
    return {"attempts": list(map(attempt_card, answer.attempts)), "revealed": answer.revealed, "draft": answer.draft}


def review_card(bank: Bank) -> dict[str, Any]:
    return {"title": bank.title, "questions": list(map(question_card, bank.asked.values()))}
