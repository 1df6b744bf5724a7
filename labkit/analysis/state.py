"""Everything about an investigation that can change, as one immutable value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labkit.engine.arrays import Bools, Floats
from labkit.regression.stepwise import Rule


@dataclass(frozen=True)
class Exclusion:
    row: int
    reason: str = ""
    restricts: str = ""  # the column whose range put this case out, if one did


class Range(NamedTuple):
    column: str
    low: float | None
    high: float | None

    def puts_out(self, values: Floats) -> Bools:
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return (values < low) | (values > high)

    @property
    def reason(self) -> str:
        low = "" if self.low is None else f"{self.low:.10g} ≤ "
        high = "" if self.high is None else f" ≤ {self.high:.10g}"
        return f"Range restricted to {low}{self.column}{high}"


@dataclass(frozen=True)
class State:
    terms: tuple[int, ...]  # the adopted model, as positions among the candidate terms
    exclusions: tuple[Exclusion, ...] = ()
    ranges: tuple[Range, ...] = ()
    rule: Rule = Rule()  # noqa: RUF009  (it is immutable)
    overrules: tuple[tuple[int, int], ...] = ()  # (step, term or STAY)
    step: int | None = 0  # None stays at the end of the path, however long that becomes
    compared: tuple[int, ...] | None = None  # the model that `terms` took the place of

    @cached_property
    def dropped_rows(self) -> tuple[int, ...]:
        return tuple(sorted(exclusion.row for exclusion in self.exclusions))

    @property
    def exclusions_by_row(self) -> tuple[Exclusion, ...]:
        return tuple(sorted(self.exclusions, key=lambda each: each.row))


def labels_by_reason(exclusions: Iterable[Exclusion], labels: Sequence[str]) -> dict[str, list[str]]:
    by_reason: dict[str, list[str]] = {}
    for each in exclusions:
        by_reason.setdefault(each.reason, []).append(labels[each.row])
    return by_reason
