"""The errors that labkit raises on purpose. Each says what is wrong, where, and what to type."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral, Real


class LabkitError(ValueError):
    """The root of every labkit error. Its message says what is wrong, and what to type.

    Examples
    --------
    >>> try:
    ...     lk.ols("y ~ x11", cement)
    ... except lk.LabkitError as error:
    ...     print(error)
    The table has no column 'x11'. Did you mean 'x1'?
    """

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through code that the student did not write.
        return [f"{type(self).__name__}: {self}"]


class FormulaError(LabkitError):
    """The formula cannot be read, or does not fit the table's columns."""


class DataError(LabkitError):
    """The data, or the cases asked for, cannot be used."""


class ChoiceError(DataError):
    """A file could be read in more than one way. Each choice has its words, and the options that make it."""

    def __init__(
        self, problem: str, advice: str = "", choices: Mapping[str, Mapping[str, object]] | None = None
    ) -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem, self.choices = problem, choices or {}


class ModelError(LabkitError):
    """The question has no answer for this model."""


class ExtrapolationWarning(UserWarning):
    """A prediction is for a case unlike any in the data."""


def suggestion(wanted: object, known: Iterable[object]) -> str:
    """A sentence that points from a name that does not exist to those that do."""
    names = [str(name) for name in known]
    by_folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(str(wanted).casefold(), list(by_folded)[:5000], n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not names:
        return "There are none."
    return f"Choose from {', '.join(names[:10])}{', …' if len(names) > 10 else '.'}"


def require_choice(what: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise LabkitError(f"There is no {what} {value!r}. {suggestion(value, choices)}")


def require_whole(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        raise LabkitError(f"{name} must be a whole number from {least:,} to {most:,}; got {value!r}.")


def require_between(name: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise LabkitError(f"{name} must be a number from {least:g} to {most:g}; got {value!r}.")
