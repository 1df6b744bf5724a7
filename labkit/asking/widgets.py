"""lk.ask, lk.outcome and lk.review."""

from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from labkit.asking.keeping import Answers
from labkit.errors import LabkitError
from labkit.markdown import as_html
from labkit.notebook.faults import explain
from labkit.notebook.view import View
from labkit.questions import cards
from labkit.questions.banks import Asked, Bank, find_bank, find_question
from labkit.questions.records import RECORD
from labkit.scene import assets
from labkit.templating import render


def ask(name: str) -> "Card":
    """Put a question in a lesson. It never waits for its answer, so Run All goes on.

    Parameters
    ----------
    name : str
        A built-in lesson or a TOML file beside the notebook, then a dot, and then the question's name.

    Returns
    -------
    Card
        It shows as the question. The answer is kept, in the notebook and over a restart.

    Examples
    --------
    >>> lk.ask("start.slope")
    Try it. What is the estimate for `x1`?...
    """
    asked = find_question(name)
    return Card("question", asked.bank, asked)


def outcome(name: str) -> "Card":
    """Set the guess that a prediction took beside what happened.

    Parameters
    ----------
    name : str
        As it was given to `lk.ask`.

    Returns
    -------
    Card
        It shows nothing of the outcome until the student asks for it.

    Examples
    --------
    >>> lk.outcome("start.without_8")
    What happened?...
    """
    if not (asked := find_question(name)).settings.predict:
        raise LabkitError(
            f"{name} is not a prediction, so it shows its own answer. Write predict = true to make it one."
        )
    return Card("outcome", asked.bank, asked)


def review(lesson: str) -> "Card":
    """End a lesson with what the student has done, and what to look at again.

    Parameters
    ----------
    lesson : str
        A built-in lesson, or a TOML file beside the notebook.

    Returns
    -------
    Card
        It also takes the student's name or ID, for a lesson that is handed in.

    Examples
    --------
    >>> lk.review("start")
    You have answered 0 of 3 questions...
    """
    return Card("review", find_bank(lesson), None)


class Card(anywidget.AnyWidget):
    """A second output holds the same in plain HTML, with the record of the answers. The live card hides it."""

    _esm = assets.QUESTION
    _css = assets.QUESTION_STYLE
    card: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, shows: str, bank: Bank, asked: Asked | None) -> None:
        super().__init__()
        self.shows, self.bank, self.asked, self._answers = shows, bank, asked, Answers.of(bank)
        self._name = asked.question.name if asked else ""
        self._mark = "-".join(["labkit-still", shows, bank.name.encode().hex(), self._name])
        self._outputs: list[Any] = []
        self._refusal, self._replies = "", 0
        self.on_msg(self._receive)
        self._answers.watchers[self] = self._follow
        self._draw()

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        self._refusal = ""
        try:
            self._act(message["action"], message.get("value"))
        except Exception as error:
            self._refusal = explain(error)
        self._replies += 1
        self._draw()

    def _act(self, action: str, value: Any) -> None:
        if action == "sign":
            self._answers.sign(str(value))
        elif action == "clear":
            self._answers.clear()
        elif self.asked and action == "reveal":
            self._answers.reveal(self.asked)
        elif self.asked and action == "draft":
            self._answers.draft(self.asked, str(value))
        elif self.asked:
            self._answers.add(self.asked, self.asked.judge(_yours(self.asked) if self.asked.is_goal else value))

    def _follow(self, changed: str) -> None:
        if not changed or self._name in ("", changed):
            self._draw()
            still = self._still()
            for output in filter(None, self._outputs):
                output.update(still, raw=True)
            self.send({"still": still})  # after a reload, Jupyter no longer knows which output that is for

    def _draw(self) -> None:
        record = self._answers.record
        card = {"shows": self.shows, "mark": self._mark, "refusal": self._refusal, "replies": self._replies}
        if self.asked:
            answer = self._answers.to(self.asked)
            card |= {"question": cards.question_card(self.asked), "answer": cards.answer_card(answer)}
            if answer.attempts or answer.revealed:
                card["worked"] = self._worked(self.asked)
        else:
            answers = {name: cards.answer_card(each) for name, each in record.answers.items()}
            card |= cards.review_card(self.bank) | {"answers": answers, "student": record.student}
        self.card = card

    def _worked(self, asked: Asked) -> str:
        try:
            return as_html(asked.worked_answer(self._answers.to(asked).attempts))
        except LabkitError as error:
            return as_html(str(error))

    def _still(self) -> dict[str, Any]:
        record = self._answers.record
        own = {name: each for name, each in record.answers.items() if self._name in ("", name)}
        html = render("still_question.html", card=self.card, text=repr(self))
        stamp = record.model_copy(update={"answers": own}).model_dump(exclude={"answers": {"__all__": {"draft"}}})
        return {"text/plain": repr(self), "text/html": html, RECORD: stamp}

    def __repr__(self) -> str:
        if not self.asked:
            done = sum(bool(self._answers.to(each).attempts) for each in self.bank.asked.values())
            return f"You have answered {done} of {len(self.bank.asked)} questions in this lesson."
        if self.shows == "outcome":
            return "What happened? Run the notebook in JupyterLab to set it beside your guess."
        return f"{self.card['question']['role']}. {self.asked.question.prompt}"

    def _ipython_display_(self) -> None:
        live = self._repr_mimebundle_() or ({}, {})
        display(live[0] | {"text/plain": "", "text/html": "<span></span>"}, raw=True)
        self._outputs.append(display(self._still(), raw=True, display_id=True))


def _yours(asked: Asked) -> Any:
    """It is looked up at each check, since running its cell again makes a new one."""
    shell, name = get_ipython(), asked.settings.uses
    if shell is None or name not in shell.user_ns:
        raise LabkitError(f"Run the cell above that makes {name}, and then check again.")
    found = shell.user_ns[name]
    return found.timeline.now if isinstance(found, View) else found
