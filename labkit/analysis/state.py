"""Everything about an investigation that can change, as one immutable value."""

from dataclasses import dataclass
from functools import cached_property

from labkit.regression.search import Rule


@dataclass(frozen=True)
class Exclusion:
    row: int
    reason: str = ""
    restricts: str = ""  # the column whose range put this case out, if one did


@dataclass(frozen=True)
class State:
    terms: tuple[int, ...]  # the adopted model, as positions among the candidate terms
    exclusions: tuple[Exclusion, ...] = ()
    ranges: tuple[tuple[str, float | None, float | None], ...] = ()  # (column, low, high)
    rule: Rule = Rule()  # noqa: RUF009  (it is immutable)
    overrules: tuple[tuple[int, int], ...] = ()  # (step, term or STOP)
    step: int | None = 0  # None stays at the end of the path, however long that becomes

    @cached_property
    def dropped_rows(self) -> tuple[int, ...]:
        return tuple(sorted(exclusion.row for exclusion in self.exclusions))
