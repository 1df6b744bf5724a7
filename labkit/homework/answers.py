"""What a notebook shows as its answer to each question. The grader and `hw.check` both go by this.

A literal in an answer cell is the answer, run or not. Other code counts by the record in that same cell's output, if
the cell has not been edited since. Anything else that looks like an answer is put before a person, and never guessed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from labkit.errors import LabkitError
from labkit.homework.calls import CALL_START, Call, NoLiteral, calls_in, only_states, runs_alike
from labkit.homework.submission import Cell, Record
from labkit.questions.kinds import KINDS, MOST_CHARACTERS, Question, is_blank

_HEADING = re.compile(r"#+ *Question (\d{1,4})\b( \([\d.]+ points?\)$)?", re.IGNORECASE)
_OWN_CELLS = re.compile(r"Usual mistakes:|# .*Type your ID between the quotes", re.DOTALL)
_HOW = "|".join(re.escape(kind.how).replace(r"\{tolerance\}", r"[\d.]*\d") for kind in KINDS.values())
_HOW_TO_ANSWER = re.compile(rf"^Give (?:{_HOW})\.(?: Or .*`\.\.\.`\.)?")
_OWN_LINES = re.compile(r"## Before you finish|# Your working|hw\.(check|correct_id)\(.*|view\d+( = .*)?")


@dataclass
class Answer:
    value: Any = None  # None where there is none to mark
    typed: str = ""  # what stands in the notebook, where that cannot be taken as the answer
    doubt: str = ""  # why it cannot
    is_damaged: bool = False
    time: float | None = None  # when it was run
    foreign: list[Record] = field(default_factory=list)  # records made for another ID, or in another handout
    rivals: int = 0  # other cells that answer the question differently
    has_cell: bool = True
    last_run: Any = None  # the value in the latest record, wherever that is

    @property
    def is_empty(self) -> bool:
        return self.value is None and not self.doubt and not self.foreign


def read_answers(
    cells: Sequence[Cell],
    questions: Sequence[Question],
    data: pd.DataFrame,
    is_own: Callable[[Record], bool] = lambda record: True,
) -> dict[str, Answer]:
    """The answers by question, in the order in which their cells stand."""
    by_name = {question.name: question for question in questions}
    found: dict[str, list[Answer]] = {}
    additions = _Additions(questions)
    for cell in cells:
        calls = [call for call in calls_in(cell.source) if call.question in by_name]
        records = [record for record in cell.records if record.question in by_name and not record.spare]
        additions.add(cell, calls)
        for name in dict.fromkeys([each.question for each in calls] + [each.question for each in records]):
            call = _last(each for each in calls if each.question == name and not is_blank(each.value))
            record = _last(each for each in records if each.question == name)
            found.setdefault(name, []).append(_in_cell(by_name[name], cell, call, record, data, is_own))
    own_records = sorted((each for cell in cells for each in cell.records if is_own(each)), key=lambda each: each.time)
    answers = {}
    for name in dict.fromkeys([*found, *by_name]):
        answer = _one_of(found.get(name, []))
        if latest := _last(each for each in own_records if each.question == name):
            if name not in found:
                answer = _recorded(by_name[name], latest, data)
            answer.last_run = latest.value
        answer.has_cell = name in found
        additions.complete(by_name[name], answer)
        answers[name] = answer
    return answers


def _last(items: Iterable[Any]) -> Any:
    return next(reversed(list(items)), None)


def _in_cell(
    question: Question,
    cell: Cell,
    call: Call | None,
    record: Record | None,
    data: pd.DataFrame,
    is_own: Callable[[Record], bool],
) -> Answer:
    if call and call.value is not NoLiteral.COMPUTED:
        answer = _typed(question, call, data)
        if record is None or record.value != answer.value:
            return answer
    if record is None:
        doubt = "The cell has no result: it was not run, it stopped with an error, or its answer was refused."
        return Answer(typed=call.code, doubt=doubt) if call else Answer()
    if not is_own(record):
        return Answer(foreign=[record])
    answer = _recorded(question, record, data)
    if answer.is_damaged or (call and call.value is not NoLiteral.COMPUTED):
        return answer
    if record.code is None:
        is_stale = not call and any(each.question == question.name for each in calls_in(cell.source))
    else:
        is_stale = not runs_alike(record.code, cell.source, question.name)
    if is_stale:
        doubt = f"The cell was changed after it was run. Before that it gave: {question.show(answer.value)}"
        return Answer(typed=cell.source.strip(), doubt=doubt)
    return answer


def _typed(question: Question, call: Call, data: pd.DataFrame) -> Answer:
    if call.value is NoLiteral.BROKEN:
        if question.is_written and (words := re.sub(r"""^r?["']+|["']+$""", "", call.code).strip()):
            return Answer(words)  # usually a quotation mark closed the text too soon
        return Answer(typed=call.code, doubt="Python cannot read that as one value.")
    try:
        return Answer(question.read(call.value, data))
    except LabkitError as error:
        return Answer(typed=call.code, doubt=str(error))


def _recorded(question: Question, record: Record, data: pd.DataFrame) -> Answer:
    try:
        return Answer(question.read(record.value, data), time=record.time)
    except LabkitError as error:
        return Answer(typed=str(record.value), doubt=str(error), is_damaged=True)


def _one_of(answers: list[Answer]) -> Answer:
    """Of several cells, the one run last counts. If some were not run, the lowest does, as it would in Run All."""
    foreign = [record for each in answers for record in each.foreign]
    usable = [each for each in answers if each.value is not None]
    if all(each.time is not None for each in usable):
        usable.sort(key=lambda each: each.time or 0.0)
    answer: Answer = _last(usable) or _last(each for each in answers if each.doubt) or Answer()
    answer.foreign = foreign
    if usable:
        answer.rivals = sum(each.value != answer.value for each in answers if each.value is not None or each.doubt)
    return answer


class _Additions:
    """What a student wrote outside the calls, by the question that it stands under ("" is above the first)."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._questions = questions
        self._under: Question | None = None
        self._prose: dict[str, list[str]] = defaultdict(list)
        self._code: dict[str, list[str]] = defaultdict(list)
        self._beside_blank: dict[str, str] = {}

    def add(self, cell: Cell, calls: list[Call]) -> None:
        if calls:
            rest = cell.source
            for call in calls:
                rest = rest.replace(call.code, "", 1) if call.code else rest
            if not (rest := re.sub(r"^[\s)]+|[\s(]+$", "", CALL_START.sub("", rest))):
                return
            if not cell.is_code:
                self._prose[calls[-1].question].append(rest)
            elif len(calls) == 1:
                self._beside_blank[calls[0].question] = cell.source.strip()
        elif cell.is_code:
            lines = [line for line in cell.source.splitlines() if not _OWN_LINES.fullmatch(line.strip())]
            self._keep(self._code, lines)
        elif not _OWN_CELLS.match(cell.source):
            self._add_prose(cell.source.splitlines())

    def _add_prose(self, lines: list[str]) -> None:
        kept: list[str] = []
        handed_out: set[str] = set()
        for line in lines:
            heading = _HEADING.match(line.strip())
            if heading and 0 < int(heading[1]) <= len(self._questions):
                self._keep(self._prose, kept)
                self._under, kept = self._questions[int(heading[1]) - 1], []
                handed_out = {each.strip() for each in self._under.prompt.splitlines() if each.strip()}
                if heading[2]:
                    continue
            if handed_out and (line.strip() in handed_out or re.match(r"- \*\*[a-z]\.\*\* ", line)):
                continue
            if handed_out:
                line = _HOW_TO_ANSWER.sub("", line)
            if not _OWN_LINES.fullmatch(line.strip()):
                kept.append(line)
        self._keep(self._prose, kept)

    def _keep(self, where: dict[str, list[str]], lines: list[str]) -> None:
        if text := "\n".join(lines).strip():
            where[self._under.name if self._under else ""].append(text)

    def complete(self, question: Question, answer: Answer) -> None:
        """Add to an essay what else was written for it, and raise a doubt about a blank that has writing beside it."""
        name, prose = question.name, self._prose[question.name]
        beside = [self._beside_blank[name]] if name in self._beside_blank else []
        if question.is_written and not answer.foreign:
            if answer.value is not None:
                parts = [answer.value, *prose]
            else:
                parts = [*prose, *self._code[name], *(beside or filter(None, [answer.typed]))]
            if not parts and (parts := self._stray_prose()):
                answer.doubt = "Nothing stands under this question, so this is what was written elsewhere."
            answer.value = "\n\n".join(parts)[: 2 * MOST_CHARACTERS] or None
        elif answer.is_empty and (parts := [*prose, *beside, *self._answer_like(question, answer.has_cell)]):
            answer.typed = "\n\n".join(parts)[:MOST_CHARACTERS]
            answer.doubt = f'It is not in the place of the {KINDS[question.kind].blank} in hw.answer("{name}", ...).'

    def _answer_like(self, question: Question, has_cell: bool) -> list[str]:
        """Cells of working that only state something, and prose elsewhere that names the question."""
        name, number = question.name, self._questions.index(question) + 1
        mention = re.compile(rf"\bQ(uestion)?\W*{number}(?!\d|\.\d)|\b{name}\s*[:=]", re.IGNORECASE)
        elsewhere = [text for under, texts in self._prose.items() if under != name for text in texts]
        return [
            *(code for code in self._code[name] if not has_cell or only_states(code)),
            *filter(mention.search, elsewhere),
        ]

    def _stray_prose(self) -> list[str]:
        essays = {question.name for question in self._questions if question.is_written}
        return [text for name, texts in self._prose.items() if name not in essays for text in texts]
