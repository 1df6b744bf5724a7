"""What stands behind an Analysis: a state, the moves that change it, and its history."""

import os
import pathlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from labkit.analysis import storage
from labkit.analysis.cache import Results
from labkit.analysis.code import write_code
from labkit.analysis.exclusions import carried_over
from labkit.analysis.inputs import Inputs
from labkit.analysis.state import Exclusion, Range, State
from labkit.data.frames import as_pandas
from labkit.engine.tableau import STAY
from labkit.errors import DataError, LabkitError, ModelError, require_choice
from labkit.formats import count, listing
from labkit.formula.columns import Factor
from labkit.formula.design import Cases, Weights, build_design
from labkit.formula.expression import find_column
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.regression.stepwise import Rule, thresholds
from labkit.text.narration import note

MOST_UNDOS = 200


class Session:
    """`lk.Analysis` documents the moves."""

    def __init__(self, formula: str, data: pd.DataFrame, weights: Weights = None) -> None:
        data = as_pandas(data)
        self.design = build_design(formula, data, weights)
        if not self.design.cases.is_unique:
            repeated = self.design.cases[self.design.cases.duplicated()][0]
            raise DataError(
                f"Several cases have the label {repeated}. Number them afresh: data.reset_index(drop=True)."
            )
        self.inputs = Inputs.of(formula, data, weights, self.design)
        self.units = self.inputs.units
        self.screen: dict[str, dict[str, Any]] = {}  # how each kind of view was last set, which is saved too
        self.was_loaded = False
        self._bookmarks: dict[str, State] = {}
        self.results = Results(self.design)
        self.state = self._start = State(terms=tuple(range(len(self.design.formula.terms))))
        self.past: list[State] = []
        self.future: list[State] = []
        # JupyterLab runs widget callbacks on another thread than the cells.
        self.lock = threading.RLock()
        self._watchers: list[weakref.WeakMethod[Callable[[], None]]] = []
        self._depth = 0
        self.clicked = False  # whether a view has changed it, which running the notebook again would not repeat
        self._check(self.state)

    # What the state implies

    @property
    def fit(self) -> LeastSquares:
        """The adopted terms, fitted without the dropped cases."""
        state = self.state
        return self.results.fit(state.dropped_rows, state.terms)

    @property
    def all_data_fit(self) -> LeastSquares:
        """The adopted terms, fitted to every case."""
        return self.results.fit((), self.state.terms)

    @property
    def full_fit(self) -> LeastSquares:
        """Every candidate term, fitted without the dropped cases."""
        return self.results.fit(self.state.dropped_rows, tuple(range(len(self.design.formula.terms))))

    @property
    def terms(self) -> tuple[str, ...]:
        return self.fit.terms

    @property
    def dropped(self) -> tuple[Any, ...]:
        """The labels of the dropped cases, in the table's order."""
        return tuple(self.design.cases[list(self.state.dropped_rows)].tolist())

    @property
    def path(self) -> Selection:
        """The selection under the present settings, without the dropped cases."""
        state = self.state
        return self.results.path(state.dropped_rows, state.rule, state.overrules)

    def path_by(self, method: str) -> Selection:
        """The selection that another method would make under the present settings, with nothing overruled."""
        state = self.state
        return self.results.path(state.dropped_rows, replace(state.rule, method=method), ())

    @property
    def step(self) -> int:
        last = self.path.last
        return last if self.state.step is None else min(self.state.step, last)

    # Cases

    def drop(self, cases: Cases, reason: str = "") -> None:
        """Drop cases, by label. Dropping one again with a reason records that reason."""
        if not isinstance(reason, str):
            raise LabkitError(f"The reason must be text; got {reason!r}. Put several cases in a list: drop([31, 32]).")
        with self.batch():
            exclusions = {exclusion.row: exclusion for exclusion in self.state.exclusions}
            for row in self.design.rows(cases).tolist():
                if reason or row not in exclusions:
                    exclusions[row] = Exclusion(row, reason)
            self._change(exclusions=tuple(exclusions.values()))

    def restore(self, cases: Cases | None = None) -> None:
        """Bring back dropped cases; by default all of them."""
        with self.batch():
            rows = set(self.state.dropped_rows if cases is None else self.design.rows(cases).tolist())
            exclusions = tuple(each for each in self.state.exclusions if each.row not in rows)
            self._change(exclusions=exclusions, ranges=self.state.ranges if exclusions else ())

    def restrict(self, column: str, low: float | None = None, high: float | None = None) -> None:
        """Keep only the cases with low ≤ column ≤ high. This replaces an earlier restriction of the same column."""
        name = find_column(str(column), self.design.formula.sources)
        if isinstance(self.design.sources[name], Factor):
            raise DataError(f"{name} names groups, so it has no range. Drop its cases by label.")
        if not all(
            end is None or (isinstance(end, int | float | np.number) and np.isfinite(end)) for end in (low, high)
        ):
            raise LabkitError(f"The ends of a range must be numbers, as in restrict({name!r}, high=3).")
        with self.batch():
            ranges = [each for each in self.state.ranges if each.column != name]
            if (low, high) != (None, None):
                ranges.append(Range(name, None if low is None else float(low), None if high is None else float(high)))
            exclusions = {each.row: each for each in self.state.exclusions if each.restricts != name}
            # A case that the old range put out may lie outside another column's range too.
            was_out = np.isin(np.arange(self.design.n), self.state.dropped_rows)
            for each in ranges:
                outside, reason = each.puts_out(np.asarray(self.design.sources[each.column])), each.reason
                for row in np.flatnonzero(outside if each.column == name else outside & was_out).tolist():
                    exclusions.setdefault(row, Exclusion(row, reason, each.column))
            self._change(exclusions=tuple(exclusions.values()), ranges=tuple(ranges))

    def follow_on_from(self, earlier: Sequence["Session"], table: pd.DataFrame) -> None:
        """Take over the dropped cases and selection settings of other analyses of this table, oldest first."""
        exclusions, ranges = carried_over([(each.design, each.state) for each in earlier], self.design, table)
        rule = replace(earlier[-1].state.rule, keep=self.state.rule.keep)
        self._change(exclusions=exclusions, ranges=ranges, rule=rule)

    # Terms

    def use(self, terms: str | Iterable[str]) -> None:
        """Adopt a model: these terms, and any that their interactions contain."""
        formula = self.design.formula
        self._change(terms=tuple(np.flatnonzero(formula.with_contained(formula.positions(terms))).tolist()))

    def switch(self, term: str) -> None:
        """Put a term in, with those that it contains; or take it out, with those that contain it."""
        formula = self.design.formula
        with self.batch():
            position, terms = formula.position(term), self.state.terms
            if position in terms:
                self.use(
                    formula.names[each] for each in terms if each != position and not formula.contains[each, position]
                )
            else:
                self.use([*self.terms, term])

    # Selection

    def select(
        self,
        method: str | None = None,
        criterion: str | None = None,
        enter: float | None = None,
        remove: float | None = None,
        keep: str | Iterable[str] | None = None,
    ) -> None:
        """Change the selection settings that are given. The options are those of `lk.stepwise`."""
        with self.batch():
            old = self.state.rule
            if criterion in (None, old.criterion):
                enter, remove = old.enter if enter is None else enter, old.remove if remove is None else remove
            forced = old.keep if keep is None else self.design.formula.positions(keep)
            criterion = criterion or old.criterion
            rule = Rule(method or old.method, criterion, *thresholds(criterion, enter, remove), forced)
            if rule != old:
                self.results.path(self.state.dropped_rows, rule, ())
                self._change(rule=rule, overrules=(), step=self.state.step if rule.method == old.method else 0)

    def go_to(self, step: int) -> None:
        """Preview the model after so many moves. That adopts nothing, and is not an entry in the history."""
        if not isinstance(step, int | np.integer):
            raise LabkitError(f"A step is a whole number; got {step!r}.")
        with self.batch():
            last = self.path.last
            self.state = replace(self.state, step=None if step >= last > 0 else max(min(int(step), last), 0))

    def overrule(self, term: str | None) -> None:
        """At the present step, move this term instead and hold it there. None stops the search here."""
        with self.batch():
            step, state = self.step, self.state
            wish = STAY if term is None else self.design.formula.position(term)
            decision = self.path.decision(step)
            if term is not None:
                candidate = next((each for each in decision.candidates if each.position == wish), None)
                if candidate is None or not candidate.may_overrule:
                    cause = note(candidate) if candidate else f"{state.rule.method} selection moves only one way"
                    raise ModelError(f"{term} cannot move at this step: {cause}.")
            overrules = tuple(each for each in state.overrules if each[0] < step)
            if wish != (decision.advised.position if decision.advised else STAY):
                overrules += ((step, wish),)
            if overrules != state.overrules:
                self._change(overrules=overrules)
            self.go_to(step + 1)

    # History

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def reset(self) -> None:
        """Go back to the start. That too can be undone."""
        self._commit(self._start)

    def start_here(self) -> None:
        """Make the present state the one that `reset` returns to, and forget the history."""
        with self.batch():
            self._start = self.state
            self.past.clear()
            self.future.clear()

    def _travel(self, source: list[State], destination: list[State]) -> None:
        with self.batch():
            if source:
                destination.append(self.state)
                self.state = source.pop()

    def _change(self, **changes: Any) -> None:
        with self.batch():
            self._commit(replace(self.state, **changes))

    def _commit(self, state: State) -> None:
        with self.batch():
            if state != self.state:
                self._check(state)
                self.past.append(self.state)
                del self.past[:-MOST_UNDOS]
                self.future.clear()
                self.state = state

    def _check(self, state: State) -> None:
        if not state.terms and not self.design.formula.intercept:
            raise ModelError("A model without an intercept needs at least one term.")
        fit = self.results.fit(state.dropped_rows, state.terms)
        if set(state.dropped_rows) <= set(self.state.dropped_rows) or state in self._bookmarks.values():
            return
        before = self.results.fit(self.state.dropped_rows, state.terms)
        if fit.n <= before.p:
            raise ModelError(
                f"That would leave {count(fit.n, 'case')} for {count(before.p, 'coefficient')}, "
                "and nothing to estimate the error from."
            )
        if fit.p < before.p:
            lost = listing(name for name in fit.aliased if name not in before.aliased)
            raise ModelError(f"The remaining cases could not estimate {lost}. Take that term out of the model first.")

    # Bookmarks

    @property
    def bookmarks(self) -> tuple[str, ...]:
        return tuple(self._bookmarks)

    def bookmark(self, name: str) -> None:
        """Name the present state: the model, the dropped cases, the selection settings and the step."""
        if not isinstance(name, str) or not name.strip():
            raise LabkitError('A bookmark needs a name, as in bookmark("without both").')
        with self.batch():
            self._bookmarks[name.strip()] = self.state

    def jump(self, name: str) -> None:
        """Go to a bookmark. That can be undone."""
        require_choice("bookmark", name, self._bookmarks)
        self._commit(self._bookmarks[name])

    def forget(self, name: str) -> None:
        require_choice("bookmark", name, self._bookmarks)
        with self.batch():
            del self._bookmarks[name]

    # Keeping it

    def code(self, language: str = "labkit") -> str:
        """Code in "labkit", "statsmodels" or "r". Given the table as `data`, it leaves the adopted model in `fit`."""
        with self.lock:
            return write_code(language, self.inputs, self.design, self.state, self.fit, {})

    def save(self, file: str | os.PathLike[str]) -> pathlib.Path:
        """Write one JSON file with the columns used, the model, the exclusions, the bookmarks and the history."""
        with self.lock:
            session = storage.Stored(self.state, self._start, self.past, self.future, self._bookmarks, self.screen)
            return storage.write(file, self.inputs, self.design.formula, session)

    @classmethod
    def load(cls, file: str | os.PathLike[str] | bytes) -> "Session":
        """Open what `save` wrote. `lk.explore` of it shows the view, and the page, that was last in use."""
        body = storage.read(file)
        try:
            analysis = cls(*storage.read_inputs(body))
            session = storage.read_session(body, analysis.design)
            analysis.results.fit(session.state.dropped_rows, session.state.terms)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise LabkitError(f"The saved analysis is damaged: {error}") from None
        analysis.state, analysis._start, analysis._bookmarks = session.state, session.start, session.bookmarks
        analysis.past, analysis.future, analysis.screen, analysis.was_loaded = (
            session.past,
            session.future,
            session.screen,
            True,
        )
        return analysis

    # Watchers

    def watch(self, method: Callable[[], None]) -> None:
        """Call a bound method after each change, for as long as its object lives."""
        self._watchers.append(weakref.WeakMethod(method))

    @property
    def is_watched(self) -> bool:
        return bool(self._watchers)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Guards the state, and tells the watchers once, at the end, however many changes are made inside."""
        with self.lock:
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if not self._depth:
                    self._watchers = [watcher for watcher in self._watchers if watcher()]
                    for watcher in self._watchers:
                        if method := watcher():
                            method()
