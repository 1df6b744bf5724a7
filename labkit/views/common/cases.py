"""What every chart of cases needs: which to draw, how each looks, and what to call things."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Bools, Floats, Ints
from labkit.formats import count, listing
from labkit.formula.columns import TRUTH_LEVELS, Factor
from labkit.formula.design import Design
from labkit.formula.expression import Variable
from labkit.formula.terms import Formula
from labkit.scene.marks import GROUPS, Labels, Line, Points, Status, segments
from labkit.scene.panels import Key

MOST_DRAWN = 2_500  # beyond this, only flagged cases and a sample of the rest
MOST_RECENT = 200  # dropped cases that are drawn whether or not they are in that sample
MOST_NAMED = 4  # dropped cases. More are only counted
CLICK_HINT = "Click a point to drop it, and click it again to restore it."


@dataclass
class Groups:
    codes: Ints
    names: list[str]
    factors: list[Variable]


def groups_of(design: Design, formula: Formula) -> Groups:
    """The combinations of levels that occur, for as many of the formula's factors as have colours to go round."""
    groups = Groups(np.zeros(design.n, np.intp), [""], [])
    for variable in formula.predictors:
        if isinstance(factor := design.values[variable], Factor) and len(factor.levels) <= GROUPS:
            joint = groups.codes * len(factor.levels) + factor.codes
            if len(present := np.flatnonzero(np.bincount(joint))) <= GROUPS:
                pairs = (divmod(each, len(factor.levels)) for each in present.tolist())
                say_little = any(len(level) < 3 or level in TRUTH_LEVELS for level in factor.levels)
                levels = [f"{variable.name} {level}" if say_little else level for level in factor.levels]
                names = [", ".join(filter(None, (groups.names[old], levels[new]))) for old, new in pairs]
                groups = Groups(np.searchsorted(present, joint), names, [*groups.factors, variable])
    return groups


@lru_cache(maxsize=4)
def _sample(n: int, size: int) -> Ints:
    return np.random.default_rng(0).choice(n, size, replace=False)


class Cases:
    """Arrays given to these methods have an entry for every case, dropped or not."""

    def __init__(
        self, analysis: Snapshot, groups: Groups, flagged: Bools | None = None, most: int = MOST_DRAWN
    ) -> None:
        self.names, self.groups = analysis.design.labels, groups
        self.kept = kept_cases(analysis)
        n = len(self.kept)
        self.flagged = np.zeros(n, bool) if flagged is None else flagged & self.kept
        self.status = np.where(self.kept, self.flagged, Status.DROPPED.value)
        self.dropped = np.flatnonzero(~self.kept)
        drawn = np.full(n, n <= most) | self.flagged
        self.sampling = ""
        if n > most:
            drawn[_sample(n, most)] = drawn[[each.row for each in analysis.state.exclusions[-MOST_RECENT:]]] = True
            always = "" if flagged is None else f"all {count(int(self.flagged.sum()), 'flagged case')} and "
            self.sampling = f"Drawn: {always}a random {most:,} of the {n:,} cases. The statistics use them all."
        self.drawn = np.flatnonzero(drawn)

    def of_everyone(self, values: Floats) -> Floats:
        """From a value for each case in the fit. A dropped case gets NaN."""
        everyone = np.full(len(self.kept), np.nan)
        everyone[self.kept] = values
        return everyone

    def stems(self, x: Floats, foot: float, y: Floats) -> Line:
        """A line from the foot to each point, unless there are so many that they would merge."""
        rows = self.drawn if len(x) <= 300 else self.drawn[:0]
        return segments(x[rows], foot, x[rows], y[rows], "faint")

    def points(self, x: Floats, y: Floats, size: float = 1.0) -> Points:
        rows = self.drawn
        size *= 1.0 if len(rows) <= 60 else 0.8 if len(rows) <= 300 else 0.5
        return Points(x[rows], y[rows], rows, self.groups.codes[rows], self.status[rows], size)

    def labels(self, x: Floats, y: Floats, notable: list[int]) -> Labels:
        rows = list(dict.fromkeys([*(self.dropped.tolist() if len(self.dropped) <= MOST_NAMED else []), *notable]))
        return Labels(x[rows], y[rows], [self.names[row] for row in rows])

    def legend(self) -> list[Key]:
        return [Key(name, "point", f"group{index}") for index, name in enumerate(self.groups.names) if name]

    def dropped_key(self) -> list[Key]:
        return [Key("dropped", "dropped", "muted")] if len(self.dropped) else []


def kept_cases(analysis: Snapshot) -> Bools:
    kept = np.ones(analysis.design.n, bool)
    kept[list(analysis.state.dropped_rows)] = False
    return kept


def largest(values: Floats, among: Bools, most: int) -> list[int]:
    rows = np.flatnonzero(among)
    return [int(row) for row in rows[np.argsort(-values[rows])[:most]]]


def with_units(analysis: Snapshot, name: str) -> str:
    return f"{name} ({analysis.units[name]})" if name in analysis.units else name


def without_whom(analysis: Snapshot) -> str:
    """As in "without cases 31 and 32", or "without 14 cases" where the labels would not fit."""
    rows = analysis.state.dropped_rows
    names = listing(analysis.design.labels[row] for row in rows[:7])
    if names[:1].isdigit():
        names = f"cases {names}" if len(rows) > 1 else f"case {names}"
    return f"without {names if len(rows) <= MOST_NAMED and len(names) <= 30 else count(len(rows), 'case')}"
