"""The record of one search: every model that it passed, and every term that it weighed on the way."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from labkit.engine.nested import fit_each
from labkit.engine.tableau import STAY, Moves
from labkit.formula.design import Design
from labkit.regression.criteria import CRITERIA, Models, Sample, criteria_table
from labkit.regression.distributions import f_p_value
from labkit.regression.least_squares import LeastSquares
from labkit.regression.partial import partial_r
from labkit.regression.stepwise import Barrier, Ending, Rule, partial_f, search


class Candidate(NamedTuple):
    """One term, as it was weighed for one move."""

    position: int
    term: str
    action: str  # "add" or "remove"
    df: int
    f: float
    p_value: float
    partial_r: float
    value: float  # of the criterion, after this move
    barrier: Barrier | None
    waits_for: tuple[str, ...]  # the terms that the hierarchy ties it to
    advised: bool
    chosen: bool

    @property
    def eligible(self) -> bool:
        return self.barrier is None

    @property
    def may_overrule(self) -> bool:
        return self.barrier in (None, Barrier.OVERRULED)


class Decision(NamedTuple):
    candidates: tuple[Candidate, ...]
    chosen: Candidate | None
    advised: Candidate | None
    value: float  # of the criterion, before any move
    ending: Ending


class Selection:
    """Step 0 is the first model, and step i is the model after i moves."""

    def __init__(self, design: Design, rule: Rule, overrules: Mapping[int, int] | None = None) -> None:
        self.design, self.rule = design, rule
        self._rounds = list(search(design, rule, overrules=overrules))
        self._holds = np.array([each.moves.is_in[0, :STAY] for each in self._rounds])
        self.last = len(self._rounds) - 1
        self._fits: dict[int, LeastSquares] = {}
        self._decisions: dict[int, Decision] = {}

    @cached_property
    def models(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(np.flatnonzero(each).tolist()) for each in self._holds)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(self.design.formula.names[term] for term in np.flatnonzero(self._holds[-1]))

    @property
    def fit(self) -> LeastSquares:
        return self.fit_at(self.last)

    def fit_at(self, step: int) -> LeastSquares:
        if step not in self._fits:
            self._fits[step] = LeastSquares(self.design, np.flatnonzero(self._holds[step]).tolist())
        return self._fits[step]

    @cached_property
    def sample(self) -> Sample:
        return Sample.of(LeastSquares(self.design))

    @cached_property
    def criteria(self) -> dict[str, Any]:
        """Each criterion, by step."""
        fitted = fit_each(self.design.space, self._holds)
        return criteria_table(Models(self.sample, fitted.p, fitted.ss_resid, fitted.press))

    @cached_property
    def tests(self) -> dict[str, Any]:
        """The action, term, F and p-value of each move that was made."""
        moves = Moves(*map(np.concatenate, zip(*(each.moves[:5] for each in self._rounds), strict=True)))
        made = np.arange(self.last), np.array([each.chosen[0] for each in self._rounds[:-1]], np.intp)
        f, df_error = (each[made] for each in partial_f(moves, self._rounds[0].sample.n))
        actions = ["remove" if was_in else "add" for was_in in moves.is_in[made].tolist()]
        names = [self.design.formula.names[term] for term in made[1].tolist()]
        return {"action": actions, "term": names, "f": f, "p_value": f_p_value(f, moves.df[made], df_error)}

    @cached_property
    def moves(self) -> tuple[Candidate, ...]:
        return tuple(move for step in range(self.last) if (move := self.decision(step).chosen))

    def decision(self, step: int) -> Decision:
        if step not in self._decisions:
            self._decisions[step] = self._decide(step)
        return self._decisions[step]

    def _decide(self, step: int) -> Decision:
        this, formula, is_in = self._rounds[step], self.design.formula, self._holds[step]
        moves, (f, df_error) = this.moves, partial_f(this.moves, this.sample.n)
        values = np.full(f.shape, np.nan)
        if not self.rule.by_test:
            values = CRITERIA[self.rule.criterion].of(Models(self.sample, moves.p, moves.ss_resid, moves.press))
        numbers = {"f": f, "p_value": f_p_value(f, moves.df, df_error), "value": values}
        numbers["partial_r"] = partial_r(self.design, moves)
        weighed = {}
        for term, name in enumerate(formula.names):
            if (barrier := this.barrier(term)) is Barrier.DIRECTION:
                continue
            tied = formula.contains[:, term] & is_in if is_in[term] else formula.contains[term] & ~is_in
            weighed[term] = Candidate(
                position=term,
                term=name,
                action="remove" if is_in[term] else "add",
                df=int(moves.df[0, term]),
                barrier=barrier,
                waits_for=tuple(formula.names[other] for other in np.flatnonzero(tied)),
                advised=term == int(this.advised[0]),
                chosen=term == int(this.chosen[0]),
                # A term's columns mean something else while the hierarchy is broken, so it gets no test then.
                **{key: np.nan if tied.any() else float(each[0, term]) for key, each in numbers.items()},
            )
        chosen, advised = weighed.get(int(this.chosen[0])), weighed.get(int(this.advised[0]))
        return Decision(tuple(weighed.values()), chosen, advised, float(values[0, STAY]), Ending(this.ending[0]))
