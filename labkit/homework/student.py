"""What a student's notebook calls: `hw.data`, `hw.answer`, `hw.check` and `hw.correct_id`."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from labkit.errors import LabkitError, require_choice
from labkit.files import read_start
from labkit.formats import listing
from labkit.homework.answers import Answer, read_answers
from labkit.homework.calls import calls_in, runs_alike
from labkit.homework.clicked_answers import Clickable, Run, cells_run, is_untouched, variables, was_clicked
from labkit.homework.handout import MOST_ID_CHARACTERS, Handout, is_id, normal_id
from labkit.homework.submission import MOST_BYTES, RECORD, RECORD_FORMAT, Cell, Record, Submission, read_submission
from labkit.homework.variants import RealTable, fingerprint
from labkit.markdown import as_html
from labkit.notebook.cell_output import this_notebook
from labkit.questions.kinds import KINDS, Question, is_blank

_COLOURS = {"plain": "#888", "good": "#0072b2", "warn": "#d55e00"}


class Homework:
    """One student's copy of an assignment. A handout's set-up cell makes it, and calls it `hw`.

    Parameters
    ----------
    student : str
        The student's ID, which picks the data.
    handout : str
        The long text that `labkit assign` wrote into the set-up cell.

    Examples
    --------
    >>> hw = lk.Homework("ab1234", handout)
    {...Ready for ab1234...}
    """

    def __init__(self, student: str, handout: str) -> None:
        if not is_id(student):
            raise LabkitError(
                f"Type your ID, of up to {MOST_ID_CHARACTERS} characters, between the quotes in the first cell, as in "
                'student = "ab1234". Then run that cell again.'
            )
        self.student, self._packed, self._handout = student.strip(), handout, Handout.unpack(handout)
        self._place = self._handout.place(student)
        self._data = self._handout.variant(self._handout.pool[self._place])
        self._fingerprint = fingerprint(self._data)
        self._questions = {question.name: question for question in self._handout.questions}
        self._records: dict[str, Record] = {}
        self._recorded_in: dict[str, int] = {}  # how many cells had been run by then
        self._run, self._run_times = Run([]), dict[int, float]()
        self._first_run = len(cells_run())
        self._earlier_ids = self._find_earlier_ids()
        self._greet()

    @property
    def data(self) -> pd.DataFrame:
        """A fresh copy of your table."""
        return self._data.copy()

    def answer(self, name: str, value: object = ..., *more: object) -> None:
        """Give your answer to a question.

        Parameters
        ----------
        name : str
            The question's name, as the handout has it.
        value : number, text, list or view
            A view stands for its dropped cases, its terms or its path.

        Examples
        --------
        >>> hw.answer("sigma", 2.41)
        {...Recorded sigma: 2.41...}
        """
        require_choice("question", name, self._questions)
        question, history = self._questions[name], cells_run()
        if len(history) != len(self._run.history):
            self._run, self._run_times[len(history)] = Run(history), time.time()
        argument = self._run.argument(name)
        views = self._run.views_behind(argument) if argument else {}
        if isinstance(value, Clickable) and not any(value is each for each in views.values()):
            views = {"the view": value}
        if is_blank(value):
            self._show([f"Not recorded: {name}. Give {question.how}."])
            return
        try:
            if more:
                raise LabkitError("Give one value: a decimal has a point, and several things go in [brackets].")
            given = question.read(_from_view(value, question) if isinstance(value, Clickable) else value, self._data)
        except LabkitError as error:
            self._records.pop(name, None)
            self._show([f"Not recorded: {name}. {error}"], tone="warn")
            return
        literal = KINDS[question.kind].literal(given)
        if views and (all(map(is_untouched, views.values())) or given == []):
            self._refuse_view(question, views, literal)
            return
        lines = [f"Recorded {name}: {question.show(given)}"]
        if any(map(was_clicked, views.values())):
            if argument:
                self._run.pin(argument, literal)
                lines += [
                    f"A restart loses clicks, so the cell is rewritten to hold {literal}. It need not be run again.",
                    f"If it still names the view, type {literal} there. To answer anew, name the view again.",
                ]
            else:
                lines.append(f"Clicks do not survive a restart. Put in the cell {literal}, which does.")
        self._record(question, given, lines)

    def check(self) -> None:
        """List your answers as they will be marked, and what is still missing.

        Examples
        --------
        >>> hw.check()
        {...0 of 4 questions answered...}
        """
        saved = self._saved_copy()
        answers = self._answers(saved)
        given = {name: each.value for name, each in answers.items() if each.value is not None}
        unclear = {name: each for name, each in answers.items() if name not in given and not each.is_empty}
        wrong = [name for name, value in given.items() if self._is_right(name, value) is False]
        lines = [f"{len(given)} of {len(answers)} questions answered, for {(saved and saved.student) or self.student}."]
        lines += [f"  {name}: {_brief(self._questions[name].show(value))}" for name, value in given.items()]
        for name, answer in unclear.items():
            lines.append(f"Look again at {name}. {answer.doubt or 'It was run under another ID, or for other data.'}")
        if missing := [name for name, each in answers.items() if each.is_empty]:
            what = "Still missing" if saved else "Not run since the notebook was started"
            lines.append(f"{what}: {listing(missing, 100)}.")
            lines.append("An answer that you typed but did not run is seen here once you save and check again.")
        if wrong:
            lines.append(f"Not right yet: {listing(wrong, 100)}.")
        lines.append("Now save the notebook (Ctrl + S, or ⌘S on a Mac). Do not clear its outputs.")
        self._show(lines, tone="warn" if missing or wrong or unclear else "good")

    def correct_id(self, student: str) -> None:
        """Mend a mistyped ID, and keep your data and answers. Leave the first cell as it is, and keep this one.

        Parameters
        ----------
        student : str
            Your ID, as it should have been.

        Examples
        --------
        >>> hw.correct_id("ab1234")
        {...marked for ab1234, on the data of ab1243...}
        """
        if not is_id(student):
            raise LabkitError('Give your ID in quotes, as in hw.correct_id("ab1234").')
        marked_for = f"This work will be marked for {student.strip()}, on the data of {self.student}."
        self._show([marked_for, "Keep this cell, and leave the first cell as it is."])

    def __repr__(self) -> str:
        return f"Homework {self._handout.name} for {self.student}"

    def _greet(self) -> None:
        recipe = self._handout.recipe
        if isinstance(recipe, RealTable):
            lines = [f"Ready for {self.student}. The data are from {recipe.source}."]
        else:
            lines = [f"Ready for {self.student}. Your data are your own, simulated from {recipe.source}."]
        if self._handout.practice:
            lines.append("This is practice: each answer is checked at once.")
        else:
            lines.append("Answers are recorded, and marked after you hand in.")
        changed = [each for each in self._earlier_ids if self._handout.place(each) != self._place]
        if changed:
            lines += [
                f"Your ID was {changed[-1]} when you gave earlier answers. Changing it has changed your data.",
                f"To keep those data, put {changed[-1]} back in the first cell, and run "
                f'hw.correct_id("{self.student}") in a new cell. Otherwise work each answer out again.',
            ]
        self._show(lines, tone="warn" if changed else "plain")

    def _refuse_view(self, question: Question, views: dict[str, Any], literal: str) -> None:
        name, which = question.name, listing(views)
        if all(map(is_untouched, views.values())):
            cause = f"The view is as it started. Work in {which}, and run your lines again."
        else:
            cause = f"That takes nothing from {which}. Run again any line that reads the view."
        lines = [f"Not recorded: {name}. {cause} If you do mean {literal}, type that here."]
        # Where the front end did not rewrite the cell, running the view afresh must not wipe the clicked answer.
        earlier = self._records.pop(name, None)
        if earlier and runs_alike(earlier.code or "", self._run.source or "", name):
            self._record(
                question, earlier.value, [*lines, f"Your earlier answer stands: {question.show(earlier.value)}"]
            )
        else:
            self._show(lines, tone="warn")

    def _record(self, question: Question, given: Any, lines: list[str]) -> None:
        name = question.name
        # Some clocks tick too slowly to tell two cells apart.
        moment = max([time.time(), *(each.time + 1e-4 for each in self._records.values())])
        record = Record(name, given, moment, self.student, self._fingerprint, self._handout.edition, self._run.source)
        self._records[name], self._recorded_in[name] = record, len(self._run.history)
        right = self._is_right(name, given)
        if right:
            self._show([*lines, "✓ Right."], record, "good")
        elif right is False:
            hint = self._handout.keys[self._place][name].recognise(question, given, self._data)
            self._show([*lines, "✗ Not right yet."], record, "warn", hint or self._handout.hint(question))
        elif rubric := self._handout.advice.get(name):
            self._show([*lines, "Compare your answer with what a marker would look for:"], record, advice=rubric)
        else:
            self._show(lines, record)

    def _is_right(self, name: str, given: Any) -> bool | None:
        question = self._questions[name]
        if not self._handout.practice or question.is_written:
            return None
        return self._handout.keys[self._place][name].accepts(question, given, self._data)

    def _answers(self, saved: Submission | None) -> dict[str, Answer]:
        """The saved notebook's answers, brought up to date by the cells that have been run since the set-up cell."""
        questions = self._handout.questions
        answers = read_answers(saved.cells if saved else [], questions, self._data, self._is_own)
        saved_at = saved.saved.timestamp() if saved and saved.saved else 0.0
        unsaved = (record for record in self._records.values() if record.time > saved_at)
        latest = {record.question: Cell(True, record.code or "", (record,)) for record in unsaved}
        for count, source in enumerate(cells_run()[self._first_run :], self._first_run + 1):
            for call in calls_in(source):
                is_later = count > max(self._recorded_in.get(call.question, 0), self._runs_when_saved(saved_at))
                if is_later and not is_blank(call.value):
                    latest[call.question] = Cell(True, source)  # it was run, and recorded nothing
        for name in latest.keys() & answers.keys():
            answers[name] = read_answers([latest[name]], [self._questions[name]], self._data)[name]
        return {name: answers[name] for name in self._questions}

    def _runs_when_saved(self, saved_at: float) -> int:
        """How many cells are known to have been run before that moment."""
        return max((count for count, moment in self._run_times.items() if moment < saved_at), default=0)

    def _is_own(self, record: Record) -> bool:
        return (record.data, record.edition) == (self._fingerprint, self._handout.edition)

    def _find_earlier_ids(self) -> list[str]:
        ids = saved.answering_ids if (saved := self._saved_copy()) else []
        if isinstance(before := variables().get("hw"), Homework) and before._packed == self._packed:
            ids += [*before._earlier_ids, *(record.student for record in before._records.values())]
        return [each for each in dict.fromkeys(ids) if normal_id(each) != normal_id(self.student)][-10:]

    def _saved_copy(self) -> Submission | None:
        """This notebook as it was last saved."""
        with suppress(OSError, LabkitError):
            named = list(filter(None, [this_notebook()]))
            for path in named or sorted(Path().glob("*.ipynb"), key=os.path.getmtime, reverse=True):
                copy = read_submission(path.name, read_start(path, MOST_BYTES))
                if copy.handout == self._packed and (named or normal_id(copy.typed_id) == normal_id(self.student)):
                    return replace(copy, saved=datetime.fromtimestamp(path.stat().st_mtime))
        return None

    def _show(self, lines: list[str], record: Record | None = None, tone: str = "plain", advice: str = "") -> None:
        text = "\n".join(lines)
        style = f"border-left:4px solid {_COLOURS[tone]};padding-left:0.6em"
        html = (
            f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">'
            f'<div style="white-space:pre-wrap">{escape(text)}</div>{as_html(advice) if advice else ""}</div>'
        )
        fields = ("question", "value", "time", "code")
        stamp = {
            "format": RECORD_FORMAT,
            "student": self.student,
            "earlier_ids": self._earlier_ids,
            "data": self._fingerprint,
            "edition": self._handout.edition,
            "answers": [{name: getattr(record, name) for name in fields}] if record else [],
        }
        display({"text/plain": f"{text} {advice}".strip(), "text/html": html, RECORD: stamp}, raw=True)


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 70 else f"{line[:69]}…"


def _from_view(view: Clickable, question: Question) -> object:
    if question.kind not in (offered := view.answers()):
        raise LabkitError(f"This view cannot answer that. Give {question.how}.")
    if question.kind == "path" and not offered["path"] and not view.untouched:
        raise LabkitError("The view shows no moves yet. Press Next or Last, and run this cell again.")
    return offered[question.kind]
