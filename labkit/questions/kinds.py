"""Questions, and the kinds of answer. A new kind is one more class in KINDS."""

import json
import math
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Real
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from labkit.api.selection import Path
from labkit.errors import LabkitError, suggestion
from labkit.formats import listing
from labkit.formula.columns import column_names
from labkit.formula.terms import parse
from labkit.questions import near_misses
from labkit.text.narration import signed

MOST_CHARACTERS = 10_000


@dataclass(frozen=True)
class Question:
    """What the student is told."""

    name: str
    kind: str
    prompt: str
    points: float = 1.0
    tolerance: float = 0.0
    choices: tuple[str, ...] = ()

    def read(self, value: object, data: pd.DataFrame) -> Any:
        """The answer as plain data. Raises a LabkitError if it is not of this kind."""
        return KINDS[self.kind].read(value, self, data)

    def matches(self, given: Any, key: Any, data: pd.DataFrame) -> bool:
        return KINDS[self.kind].matches(given, key, self, data)

    def show(self, value: Any) -> str:
        return KINDS[self.kind].show(value, self)

    def near_miss(self, given: Any, key: Any, data: pd.DataFrame) -> str:
        """A hint, if a wrong answer is nearly right."""
        return KINDS[self.kind].near_miss(given, key, self, data)

    @property
    def how(self) -> str:
        return KINDS[self.kind].how.format(tolerance=np.format_float_positional(self.tolerance, trim="-"))

    @property
    def is_written(self) -> bool:
        return KINDS[self.kind].is_written


class Kind:
    how = ""  # completes "Give …"
    in_a_box = ""  # what a lesson's empty box says
    by_clicking = ""  # how a view can give the answer, if one can
    hint = ""  # for a question that has none of its own
    blank = "..."  # what the handout has in the answer's place
    needs: tuple[str, ...] = ("solution",)  # settings of the assignment file
    is_written = False  # then a person marks it

    def check(self, question: Question) -> None:
        """Refuse a question that could not be marked fairly."""

    def show(self, value: Any, question: Question) -> str:
        return (", ".join(map(str, value)) or "(none)") if isinstance(value, list) else str(value)

    def literal(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def read(self, value: object, question: Question, data: pd.DataFrame) -> Any:
        raise NotImplementedError

    def matches(self, given: Any, key: Any, question: Question, data: pd.DataFrame) -> bool:
        return bool(given == key)

    def near_miss(self, given: Any, key: Any, question: Question, data: pd.DataFrame) -> str:
        return ""

    def refuse(self, value: object, question: Question) -> LabkitError:
        got = repr(value) if isinstance(value, str | Real) else f"a {type(value).__name__}"
        if isinstance(value, pd.Series | pd.DataFrame) or hasattr(value, "coefficients"):
            got = "a whole table or column"
        return LabkitError(f"Give {question.how}; got {got[:60]}.")


def is_blank(value: object) -> bool:
    return value is ... or (isinstance(value, str) and not value.strip())


def _single(value: object) -> object:
    """What is inside a numpy or pandas value that holds just one thing."""
    is_array = isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index | pd.DataFrame)
    return np.asarray(value).item() if is_array and np.asarray(value).size == 1 else value


def _items(value: object, separators: str) -> list[object] | None:
    if isinstance(value, str):
        return [item for item in map(str.strip, re.findall(rf"(?:`[^`]*`|\([^()]*\)|[^{separators}])+", value)) if item]
    if isinstance(value, list | tuple | set | frozenset | range | pd.Series | pd.Index) or (
        isinstance(value, np.ndarray) and value.ndim == 1
    ):
        return [_single(item) for item in value] if len(value) <= 1000 else None
    return [_single(value)] if isinstance(value, Real | np.generic) else None


class Number(Kind):
    how = "a number, to within {tolerance}"
    in_a_box = how
    hint = "Check the model, the cases that it is fitted to, and which of its numbers is asked for."
    needs = ("solution", "tolerance")

    def show(self, value: float, question: Question) -> str:
        """With two more digits than the tolerance has, so that a wrong answer never looks like the key."""
        if not value:
            return "0"
        last_place = min(math.floor(math.log10(question.tolerance)) - 2, 0)
        digits = math.floor(math.log10(abs(value))) - last_place + 1
        return repr(float(f"{value:.{min(max(digits, 6), 17)}g}")).removesuffix(".0")

    def read(self, value: object, question: Question, data: pd.DataFrame) -> float:
        single = _single(value)
        if isinstance(single, str) and re.fullmatch(r"\s*[-−+]?[\d.]+,[\d.,]+\s*", single):
            raise LabkitError(
                f"Write the number with no comma, and with a point for any decimals; got {single[:40]!r}."
            )
        try:
            number = float(single.replace("−", "-") if isinstance(single, str) else single)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            raise self.refuse(value, question) from None
        if isinstance(single, bool) or not math.isfinite(number):
            raise self.refuse(value, question)
        return number

    def matches(self, given: float, key: float, question: Question, data: pd.DataFrame) -> bool:
        return abs(given - key) <= question.tolerance * (1 + 1e-9)

    def near_miss(self, given: float, key: float, question: Question, data: pd.DataFrame) -> str:
        return near_misses.of_number(given, key, question.tolerance)


class Choice(Kind):
    how = 'the letter of one choice, as in "a"'
    hint = "A choice can be true, and still not be what the question asks for. Test each against your own results."
    needs = ("solution", "choices")

    def check(self, question: Question) -> None:
        letters = ascii_lowercase[: len(question.choices)]
        texts = [each.casefold().strip() for each in question.choices]
        is_anothers_letter = any(text in set(letters) - {own} for own, text in zip(letters, texts, strict=False))
        if is_anothers_letter or len(set(texts)) < len(texts) or len(texts) > len(letters):
            raise LabkitError(
                f"{question.name} needs up to 26 distinct choices, none of them another's letter. Write 'Variety B', "
                "not 'B'."
            )

    def read(self, value: object, question: Question, data: pd.DataFrame) -> str:
        known = {choice.casefold().strip(): choice for choice in question.choices}
        for letter, (text, choice) in zip(ascii_lowercase, list(known.items()), strict=False):
            for label in (letter, f"{letter}.", f"{letter})", f"({letter})"):
                known |= {label: choice, f"{label} {text}": choice} | known
        single = _single(value[0] if isinstance(value, list | tuple) and len(value) == 1 else value)
        if not isinstance(single, str | Real) or (spelled := str(single).casefold().strip()) not in known:
            raise self.refuse(value, question)
        return known[spelled]


class Cases(Kind):
    how = "the labels of the cases, as in [4, 17]"
    in_a_box = "labels, as in 4, 17"
    by_clicking = "drop exactly those cases in the view"
    hint = "Check the model, and the measure by which the cases are to be picked."

    def literal(self, value: list[str]) -> str:
        return super().literal([int(label) if re.fullmatch("0|[1-9][0-9]*", label) else label for label in value])

    def read(self, value: object, question: Question, data: pd.DataFrame) -> list[str]:
        known, numbered = list(map(str, data.index)), data.index.dtype.kind in "iu"
        # A name, unlike a number, may have spaces or commas in it.
        items = (
            [value] if isinstance(value, str) and value in known else _items(value, r",;\s\[\]" if numbered else ",;")
        )
        if items is None or any(not isinstance(item, str | Real) or isinstance(item, bool) for item in items):
            raise self.refuse(value, question)
        by_spelling = {label.casefold(): label for label in known} | {label: label for label in known}
        labels = set()
        for typed in (str(item).strip() for item in items if item != "and"):
            if not (label := by_spelling.get(typed) or by_spelling.get(typed.casefold().removesuffix(".0"))):
                advice = f"The labels run from {known[0]} to {known[-1]}." if numbered else suggestion(typed, known)
                if not numbered and (alike := [each for each in known if typed.casefold() in each.casefold()]):
                    advice = f"Give the whole name: {listing(alike)} {'has' if len(alike) == 1 else 'have'} that in it."
                raise LabkitError(f"No case has the label {typed[:40]}. {advice}")
            labels.add(label)
        return [label for label in known if label in labels]

    def near_miss(self, given: list[str], key: list[str], question: Question, data: pd.DataFrame) -> str:
        return near_misses.of_labels(given, key, list(map(str, data.index)))


class Terms(Kind):
    how = 'a list of terms in any order, as in ["a", "b"]'
    in_a_box = "terms, as in a, b"
    by_clicking = "bring the view to that model"
    hint = "Check the candidate terms, the cases, and the rule by which the terms are to be picked."

    def read(self, value: object, question: Question, data: pd.DataFrame) -> list[str]:
        terms = getattr(value, "terms", value) if not isinstance(value, pd.DataFrame | pd.Series) else value
        if isinstance(terms, str) and not any(" and " in str(name) for name in data.columns):
            terms = terms.replace(" and ", ", ")
        if (items := _items(terms.rpartition("~")[2] if isinstance(terms, str) else terms, ",+")) is None:
            raise self.refuse(value, question)
        return list({key: name for item in items for key, name in _terms(item, data).items()}.values())

    def matches(self, given: list[str], key: list[str], question: Question, data: pd.DataFrame) -> bool:
        return set(_meanings(given, data)) == set(_meanings(key, data))

    def near_miss(self, given: list[str], key: list[str], question: Question, data: pd.DataFrame) -> str:
        return near_misses.of_set(set(_meanings(given, data)), set(_meanings(key, data)), "term")


class Moves(Kind):
    how = 'the moves in order, as in ["+ a", "+ b", "- a"]'
    in_a_box = "moves, as in +a, +b, -a"
    by_clicking = "step through those moves in the view"
    hint = "Check the method, its thresholds and the cases, and list every move until the search stops."

    def show(self, value: list[str], question: Question) -> str:
        return ", then ".join(value) or "(none)"

    def read(self, value: object, question: Question, data: pd.DataFrame) -> list[str]:
        moves = [signed(move) for move in value.moves] if isinstance(value, Path) else value
        if isinstance(moves, pd.DataFrame) and {"action", "term"} <= set(moves.columns):
            moves = list(moves.action + " " + moves.term)
        if isinstance(moves, set | frozenset) or (items := _items(moves, ",")) is None:
            raise self.refuse(value, question)
        read = []
        for item in items:
            parts = re.fullmatch(r"\s*(?:(\+|add )|([-−]|remove |drop ))?\s*(.*)", str(item), re.IGNORECASE | re.DOTALL)
            if not parts or len(terms := list(_terms(parts[3], data).values())) != 1:
                raise self.refuse(item, question)
            read.append(("+ " if parts[1] else "- " if parts[2] else "") + terms[0])
        return read

    def matches(self, given: list[str], key: list[str], question: Question, data: pd.DataFrame) -> bool:
        """A move may leave out its sign, since the moves before it settle that."""
        signs_agree = all({one[0], other[0]} != {"+", "-"} for one, other in zip(given, key, strict=False))
        return signs_agree and _meanings(given, data) == _meanings(key, data)

    def near_miss(self, given: list[str], key: list[str], question: Question, data: pd.DataFrame) -> str:
        return near_misses.of_path(_meanings(given, data), _meanings(key, data))


class Text(Kind):
    how = "a few sentences, on the lines between the triple quotes"
    in_a_box = "a sentence or two"
    blank = 'r"""\n\n"""'  # raw, so that LaTeX survives
    needs, is_written = ("rubric",), True

    def read(self, value: object, question: Question, data: pd.DataFrame) -> str:
        if not isinstance(value, str) or not value.strip(" .\n"):
            raise self.refuse(value, question)
        if len(value) > MOST_CHARACTERS:
            raise LabkitError(f"The answer has {len(value):,} characters; the limit is {MOST_CHARACTERS:,}.")
        return value.strip()


def _terms(text: object, data: pd.DataFrame) -> dict[Hashable, str]:
    """From what each term means to how it is written. `Sex:Gastric` and `Gastric:Sex[Female]` mean the same."""
    columns = column_names(data)
    if not isinstance(text, str):
        raise LabkitError(f"A term's name goes in quotes. {suggestion(text, columns)}")
    code = f"`{text}`" if text in columns else re.sub(r"(`[^`]*`)|\[[^\]]*\]", r"\1", text)
    if code.strip().casefold() in ("intercept", "none", "no terms"):
        return {}
    try:
        formula = parse(f"the_response ~ {code}", (*columns, "the_response"))
    except LabkitError:
        lacks_commas = len(words := text.split()) > 1 and words[0] in columns
        advice = "Put a comma between one term and the next." if lacks_commas else suggestion(text, columns)
        raise LabkitError(f"{text[:60]!r} is not a term. {advice}") from None
    return {frozenset(term.variables): term.code for term in formula.terms}


def _meanings(names: Iterable[str], data: pd.DataFrame) -> list[Hashable]:
    return [meaning for name in names for meaning in _terms(name.lstrip("+- "), data)]


KINDS: dict[str, Kind] = {
    "number": Number(),
    "choice": Choice(),
    "cases": Cases(),
    "terms": Terms(),
    "path": Moves(),
    "text": Text(),
}
