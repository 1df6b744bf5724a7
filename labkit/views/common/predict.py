"""Predict, in any view: a question with a choice of answers, and then the guess beside what happened."""

import pandas as pd

from labkit.questions.kinds import Question
from labkit.questions.predictions import beside
from labkit.scene.panels import Cell, Strip


def prediction(prompt: str, *choices: str) -> Question:
    return Question("prediction", "choice", prompt, choices=choices)


def guesses(question: Question, reminder: str = "") -> Strip:
    """Each sends the action "guess"."""
    choices = [Cell(choice, action=("guess", choice)) for choice in question.choices]
    return Strip("guesses", "", [*choices, Cell(reminder, "muted")] if reminder else choices, wrap=True)


def verdict(question: Question, guess: str | None, happened: str) -> str:
    """A guess that the question no longer offers counts as none."""
    guess = guess if guess in question.choices else None
    return beside(guess, happened, question.matches(guess, happened, pd.DataFrame()))
