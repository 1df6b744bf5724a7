"""An Analysis at one moment. A move gives a new snapshot, or raises a LabkitError. `lk.Analysis` documents them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from labkit.analysis.code import write_code
from labkit.analysis.exclusions import carried_over
from labkit.analysis.state import Exclusion, Range, State
from labkit.analysis.study import Study
from labkit.engine.tableau import STAY
from labkit.errors import DataError, LabkitError, ModelError
from labkit.formats import count, listing
from labkit.formula.columns import Factor
from labkit.formula.design import Cases, Design
from labkit.formula.expression import find_column
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.regression.stepwise import Rule, thresholds
from labkit.text.narration import note


@dataclass(frozen=True)
class Snapshot:
    study: Study
    state: State

    @classmethod
    def first(cls, study: Study) -> Self:
        """With every term and every case."""
        return cls(study, State(tuple(range(len(study.everyone.formula.terms)))))._changed()

    # What the state implies

    @property
    def design(self) -> Design:
        return self.study.everyone

    @property
    def units(self) -> dict[str, str]:
        return self.study.inputs.units

    @property
    def fit(self) -> LeastSquares:
        """The adopted terms, fitted without the dropped cases."""
        return self.study.fit(self.state.dropped_rows, self.state.terms)

    @property
    def all_data_fit(self) -> LeastSquares:
        """The adopted terms, fitted to every case."""
        return self.study.fit((), self.state.terms)

    @property
    def full_fit(self) -> LeastSquares:
        """Every candidate term, fitted without the dropped cases."""
        return self.study.fit(self.state.dropped_rows, tuple(range(len(self.design.formula.terms))))

    @property
    def dropped(self) -> tuple[Any, ...]:
        """The labels of the dropped cases, in the table's order."""
        return tuple(self.design.cases[list(self.state.dropped_rows)].tolist())

    @property
    def path(self) -> Selection:
        """The selection under the present settings, without the dropped cases."""
        return self.study.path(self.state.dropped_rows, self.state.rule, self.state.overrules)

    def path_by(self, method: str) -> Selection:
        """The selection that another method would make under the present settings, with nothing overruled."""
        return self.study.path(self.state.dropped_rows, replace(self.state.rule, method=method), ())

    @property
    def step(self) -> int:
        return self.path.last if self.state.step is None else min(self.state.step, self.path.last)

    def code(self, language: str, then: Mapping[str, str]) -> str:
        return write_code(language, self.study.inputs, self.design, self.state, self.fit, then)

    def differs_only_in_step(self, other: Self) -> bool:
        return replace(self.state, step=other.state.step) == other.state

    # Cases

    def drop(self, cases: Cases, reason: str = "") -> Self:
        if not isinstance(reason, str):
            raise LabkitError(f"The reason must be text; got {reason!r}. Put several cases in a list: drop([31, 32]).")
        exclusions = {exclusion.row: exclusion for exclusion in self.state.exclusions}
        for row in self.design.rows(cases).tolist():
            if reason or row not in exclusions:
                exclusions[row] = Exclusion(row, reason)
        return self._changed(exclusions=tuple(exclusions.values()))

    def restore(self, cases: Cases | None = None) -> Self:
        rows = set(self.state.dropped_rows if cases is None else self.design.rows(cases).tolist())
        exclusions = tuple(each for each in self.state.exclusions if each.row not in rows)
        return self._changed(exclusions=exclusions, ranges=self.state.ranges if exclusions else ())

    def restrict(self, column: str, low: float | None = None, high: float | None = None) -> Self:
        name = find_column(str(column), self.design.formula.sources)
        if isinstance(self.design.sources[name], Factor):
            raise DataError(f"{name} names groups, so it has no range. Drop its cases by label.")
        given = [end for end in (low, high) if end is not None]
        if not all(isinstance(end, int | float | np.number) and np.isfinite(end) for end in given):
            raise LabkitError(f"The ends of a range must be numbers, as in restrict({name!r}, high=3).")
        ranges = [each for each in self.state.ranges if each.column != name]
        if given:
            ranges.append(Range(name, None if low is None else float(low), None if high is None else float(high)))
        exclusions = {each.row: each for each in self.state.exclusions if each.restricts != name}
        # A case that the old range put out may lie outside another column's range too.
        was_out = np.isin(np.arange(self.design.n), self.state.dropped_rows)
        for each in ranges:
            outside, reason = each.puts_out(np.asarray(self.design.sources[each.column])), each.reason
            for row in np.flatnonzero(outside if each.column == name else outside & was_out).tolist():
                exclusions.setdefault(row, Exclusion(row, reason, each.column))
        return self._changed(exclusions=tuple(exclusions.values()), ranges=tuple(ranges))

    def follow_on_from(self, earlier: Sequence[Self], table: pd.DataFrame) -> Self:
        """Take over the dropped cases and selection settings of other analyses of this table, oldest first."""
        exclusions, ranges = carried_over([(each.design, each.state) for each in earlier], self.design, table)
        rule = replace(earlier[-1].state.rule, keep=self.state.rule.keep)
        return self._changed(exclusions=exclusions, ranges=ranges, rule=rule)

    # Terms

    def use(self, terms: str | Iterable[str]) -> Self:
        formula = self.design.formula
        wanted = tuple(np.flatnonzero(formula.with_contained(formula.positions(terms))).tolist())
        return self if wanted == self.state.terms else self._changed(terms=wanted, compared=self.state.terms)

    def switch(self, term: str) -> Self:
        formula, terms = self.design.formula, self.state.terms
        if (position := formula.position(term)) not in terms:
            return self.use([*self.fit.terms, term])
        staying = [each for each in terms if each != position and not formula.contains[each, position]]
        return self.use(formula.names[each] for each in staying)

    # Selection

    def select(
        self,
        method: str | None = None,
        criterion: str | None = None,
        enter: float | None = None,
        remove: float | None = None,
        keep: str | Iterable[str] | None = None,
        max_steps: int | None = None,
    ) -> Self:
        old = self.state.rule
        if criterion in (None, old.criterion):
            enter, remove = old.enter if enter is None else enter, old.remove if remove is None else remove
        forced = old.keep if keep is None else self.design.formula.positions(keep)
        criterion, max_steps = criterion or old.criterion, old.max_steps if max_steps is None else max_steps
        rule = Rule(method or old.method, criterion, *thresholds(criterion, enter, remove), forced, max_steps)
        if rule == old:
            return self
        self.study.path(self.state.dropped_rows, rule, ())  # it refuses a search that cannot be run
        return self._changed(rule=rule, overrules=(), step=self.state.step if rule.method == old.method else 0)

    def go_to(self, step: int) -> Self:
        if not isinstance(step, int | np.integer):
            raise LabkitError(f"A step is a whole number; got {step!r}.")
        last = self.path.last
        return self.with_state(step=None if step >= last > 0 else max(min(int(step), last), 0))

    def overrule(self, term: str | None) -> Self:
        step, decision = self.step, self.path.decision(self.step)
        wish = STAY if term is None else self.design.formula.position(term)
        if term is not None:
            candidate = next((each for each in decision.candidates if each.position == wish), None)
            if candidate is None or not candidate.may_overrule:
                cause = note(candidate) if candidate else f"{self.state.rule.method} selection moves only one way"
                raise ModelError(f"{term} cannot move at this step: {cause}.")
        overrules = tuple(each for each in self.state.overrules if each[0] < step)
        if wish != (decision.advised.position if decision.advised else STAY):
            overrules += ((step, wish),)
        return self._changed(overrules=overrules).go_to(step + 1)

    def with_state(self, **changes: Any) -> Self:
        return replace(self, state=replace(self.state, **changes))

    def _changed(self, **changes: Any) -> Self:
        """Refuses a state in which the model cannot be fitted."""
        new = self.with_state(**changes)
        if not new.state.terms and not self.design.formula.intercept:
            raise ModelError("A model without an intercept needs at least one term.")
        fit = new.fit
        if set(new.state.dropped_rows) <= set(self.state.dropped_rows):
            return new
        before = self.study.fit(self.state.dropped_rows, new.state.terms)
        if fit.n <= before.p:
            raise ModelError(
                f"That would leave {count(fit.n, 'case')} for {count(before.p, 'coefficient')}, "
                "and nothing to estimate the error from."
            )
        if fit.p < before.p:
            lost = listing(name for name in fit.aliased if name not in before.aliased)
            raise ModelError(f"The remaining cases could not estimate {lost}. Take that term out of the model first.")
        return new
