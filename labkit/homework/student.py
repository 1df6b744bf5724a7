"""What a student's notebook calls: `hw.data`, `hw.answer` and `hw.check`."""

import time
from html import escape
from typing import Any

import pandas as pd
from IPython.display import display

from labkit.errors import LabkitError, require_choice
from labkit.formats import listing
from labkit.homework.handout import FORMAT, MOST_ID_CHARACTERS, RECORD, Handout, is_id, recognise
from labkit.homework.kinds import KINDS, Question, is_blank
from labkit.homework.pinning import AnswerCell, Clickable, is_untouched, was_clicked
from labkit.homework.variants import fingerprint

_COLOURS = {"plain": "#888", "good": "#0072b2", "warn": "#d55e00"}


class Homework:
    """One student's copy of an assignment. A handout's set-up cell makes it."""

    def __init__(self, student: str, handout: str) -> None:
        if not is_id(student):
            raise LabkitError(
                'Type your ID between the quotes in the first cell, as in student = "ab1234", and run that cell again.'
                + f" It can have up to {MOST_ID_CHARACTERS} characters." * (len(str(student)) > MOST_ID_CHARACTERS)
            )
        self.student, self._handout = student.strip(), Handout.unpack(handout)
        self._place = self._handout.place(student)
        self._data = self._handout.variant(self._handout.pool[self._place])
        self._questions = {question.name: question for question in self._handout.questions}
        self._records: dict[str, dict[str, Any]] = {}
        self._stamp = {
            "format": FORMAT,
            "student": self.student,
            "data": fingerprint(self._data),
            "edition": self._handout.edition,
        }
        mode = (
            "This is practice: each answer is checked at once."
            if self._handout.practice
            else "Answers are recorded, and marked after you hand in."
        )
        self._show(
            [f"Ready for {self.student}. Your data are your own, simulated from {self._handout.recipe.source}.", mode],
            [],
        )

    @property
    def data(self) -> pd.DataFrame:
        """A fresh copy of your table."""
        return self._data.copy()

    def answer(self, name: str, value: object) -> None:
        """Record an answer in this cell's output. A view stands for its dropped cases, its terms or its path."""
        require_choice("question", name, self._questions)
        question, cell = self._questions[name], AnswerCell.running(name)
        sources = [value] if isinstance(value, Clickable) else cell.uses() if cell else []
        try:
            if is_blank(value):
                raise LabkitError(f"Give {question.how}.")
            if sources and all(map(is_untouched, sources)):
                raise LabkitError(
                    "The view is as it started. Work in it and run this cell again, or type the answer here."
                )
            given = question.read(_from_view(value, question) if isinstance(value, Clickable) else value, self._data)
        except LabkitError as error:
            earlier = [self._records[name]] if name in self._records else []
            stands = [f"Your earlier answer stands: {question.show(each['value'])}" for each in earlier]
            self._show([f"Not recorded: {name}. {error}", *stands], earlier, "plain" if is_blank(value) else "warn")
            return
        # Some clocks tick too slowly to tell two cells apart.
        moment = max([time.time(), *(each["time"] + 1e-4 for each in self._records.values())])
        self._records[name] = {"question": name, "value": given, "time": moment}
        lines, tone = [f"Recorded {name}: {question.show(given)}"], "plain"
        if any(map(was_clicked, sources)):
            literal = KINDS[question.kind].literal(given)
            if cell:
                cell.pin(literal)
            lines.append(f"{'The cell now holds' if cell else 'Put in the cell'} {literal}, which survives a restart.")
            lines += ["To take a new answer from the view, type its name there again."] * bool(cell)
        if (right := self._is_right(name)) is not None:
            hint = recognise(question, given, self._handout.keys[self._place][name], self._data)
            lines, tone = [*lines, "✓ Right." if right else f"✗ Not right yet. {hint}"], "good" if right else "warn"
        self._show(lines, [self._records[name]], tone)

    def check(self) -> None:
        """List what is still missing."""
        missing = [name for name in self._questions if name not in self._records]
        wrong = [name for name in self._records if self._is_right(name) is False]
        lines = [f"{len(self._records)} of {len(self._questions)} questions answered, for {self.student}."]
        lines += [
            f"{sum(self._is_right(name) is True for name in self._records)} right so far."
        ] * self._handout.practice
        lines += [
            f"{what}: {listing(names, 100)}."
            for what, names in (("Still missing", missing), ("Not right yet", wrong))
            if names
        ]
        lines.append(
            "Now save the notebook (Ctrl + S, or ⌘S on a Mac). Its outputs are your answers, so do not clear them."
        )
        spares = [record | {"spare": True} for record in self._records.values()]
        self._show(lines, spares, "warn" if missing or wrong else "good")

    def __repr__(self) -> str:
        return f"Homework {self._handout.name} for {self.student}"

    def _is_right(self, name: str) -> bool | None:
        question = self._questions[name]
        if not self._handout.practice or question.is_written:
            return None
        return question.matches(self._records[name]["value"], self._handout.keys[self._place][name].answer, self._data)

    def _show(self, lines: list[str], records: list[dict[str, Any]], tone: str = "plain") -> None:
        text = "\n".join(lines).strip()
        style = f"border-left:4px solid {_COLOURS[tone]};padding-left:0.6em;white-space:pre-wrap"
        html = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{escape(text)}</div>'
        display({"text/plain": text, "text/html": html, RECORD: self._stamp | {"answers": records}}, raw=True)


def _from_view(view: Clickable, question: Question) -> object:
    if question.kind not in (offered := view.answers()):
        raise LabkitError(f"This view cannot answer that. Give {question.how}.")
    if question.kind == "path" and not offered["path"]:
        raise LabkitError("The view shows no moves yet. Press Next or Last, and run this cell again.")
    return offered[question.kind]
