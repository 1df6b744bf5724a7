"""The record of one selection: every move, and every term that was weighed for it."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from labkit import formats
from labkit.errors import ModelError
from labkit.habits import explains_keywords
from labkit.regression import narration, summary
from labkit.regression.criteria import CRITERIA
from labkit.regression.design import Design, Weights, build_design
from labkit.regression.distributions import f_p_value
from labkit.regression.fit import Fit
from labkit.regression.narration import Candidate, Decision
from labkit.regression.search import Block, Ending, Rule, moves_as_models, search


class Path:
    """A selection, from its first model to its last. Step 0 is the start, and step i is the model after i moves."""

    def __init__(self, design: Design, rule: Rule, overrules: Mapping[int, int] | None = None) -> None:
        self.design, self.rule = design, rule
        self._rounds = list(search(design, rule, overrules=overrules))
        self.models = [tuple(np.flatnonzero(each.model[0]).tolist()) for each in self._rounds]
        self.last = len(self._rounds) - 1
        self._fits: dict[int, Fit] = {}
        self._decisions: dict[int, Decision] = {}

    @property
    def terms(self) -> tuple[str, ...]:
        """The terms of the last model, in the formula's order."""
        return tuple(self.design.formula.names[term] for term in self.models[-1])

    @property
    def fit(self) -> Fit:
        """The last model. Its p-values and intervals ignore the search, so they look better than they are."""
        return self.fit_at(self.last)

    @property
    def stop_reason(self) -> str:
        return self.sentence(self.last)

    def steps(self) -> pd.DataFrame:
        """A row per move: action ("add" or "remove"), term, f and p_value, then the new model's criteria."""
        rows = [
            {"action": move.action, "term": move.term, "f": move.f, "p_value": move.p_value} | criteria
            for move, criteria in zip(self.moves, self.criteria[1:], strict=True)
        ]
        columns = ["action", "term", "f", "p_value", *self.criteria[0]]
        return pd.DataFrame(rows, pd.RangeIndex(1, self.last + 1, name="step"), columns).astype({"p": int})

    def candidates(self, move: int) -> pd.DataFrame:
        """Every term weighed for a move, counting from 1. One past the last move shows why the search stopped.

        The columns are action, term, df, f, p_value, partial_r, value (the criterion after that move, when the search
        is by one), eligible, chosen, and a note on why a term was not eligible.
        """
        if not isinstance(move, int | np.integer) or not 1 <= move <= self.last + 1:
            raise ModelError(f"This path has {formats.count(self.last, 'move')}: ask for 1 to {self.last + 1}.")
        columns = ["action", "term", "df", "f", "p_value", "partial_r", "value", "eligible", "chosen", "note"]
        weighed = self.decision(move - 1).candidates
        rows = [[getattr(each, name) for name in columns] for each in weighed]
        return pd.DataFrame(rows, pd.Index([each.term for each in weighed], dtype=object), columns)

    def fit_at(self, step: int) -> Fit:
        if step not in self._fits:
            self._fits[step] = Fit(self.design, self.models[step])
        return self._fits[step]

    def sentence(self, step: int) -> str:
        """Why the search does what it does after this step."""
        return narration.sentence(self.rule, self.decision(step))

    @cached_property
    def moves(self) -> list[Candidate]:
        return [move for step in range(self.last) if (move := self.decision(step).chosen)]

    @cached_property
    def criteria(self) -> list[dict[str, float]]:
        """For each step. These fits are not kept, as each holds arrays as long as the data."""
        return [Fit(self.design, model).criteria_against(self.full_fit) for model in self.models]

    @cached_property
    def full_fit(self) -> Fit:
        return Fit(self.design)

    def decision(self, step: int) -> Decision:
        if step not in self._decisions:
            self._decisions[step] = self._decide(step)
        return self._decisions[step]

    def _decide(self, step: int) -> Decision:
        this, formula = self._rounds[step], self.design.formula
        model, df, df_error = this.model[0], this.weighing.df[0], this.df_error[0]
        # A term's columns mean something else while the hierarchy is broken, so it gets no test then.
        tested = (this.block[0] != Block.HIERARCHY) & (df > 0)
        f = np.where(tested, this.f[0], np.nan)
        p_values = f_p_value(f, df, df_error)
        partial_r = np.where(tested, this.weighing.partial_r[0], np.nan)
        present, values = np.nan, np.full(len(f), np.nan)
        if not self.rule.by_test:
            of_each = CRITERIA[self.rule.criterion].of(
                moves_as_models(self.full_fit.sample, this.model, this.weighing)
            )[0]
            present, values = float(of_each[0]), np.where(this.block[0] != Block.HIERARCHY, of_each[1:], np.nan)
        candidates = []
        for term in np.flatnonzero(this.block[0] != Block.DIRECTION).tolist():
            related = formula.contains[:, term] & model if model[term] else formula.contains[term] & ~model
            candidates.append(
                Candidate(
                    position=term,
                    term=formula.names[term],
                    action="remove" if model[term] else "add",
                    df=int(df[term]),
                    f=float(f[term]),
                    p_value=float(p_values[term]),
                    partial_r=float(partial_r[term]),
                    value=float(values[term]),
                    block=Block(this.block[0, term]),
                    waits_for=tuple(formula.names[other] for other in np.flatnonzero(related)),
                    advised=term == this.advised[0],
                    chosen=term == this.chosen[0],
                )
            )
        return Decision(tuple(candidates), present, Ending(this.ending[0]))

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        styles = {"f": formats.fixed, "p_value": formats.p_value} | {name: each.show for name, each in CRITERIA.items()}
        steps = self.steps().drop(columns=["p", "ss_resid", "ms_resid"])
        shown = pd.DataFrame({name: steps[name].map(styles.get(name, str)) for name in steps.columns})
        return (
            narration.title(self.rule),
            shown,
            [self.stop_reason, f"Chosen: {self.fit.formula}", *summary.notes(self.fit)],
        )

    def __repr__(self) -> str:
        return summary.as_text(*self._summary())

    def _repr_html_(self) -> str:
        return summary.as_html(*self._summary())


def prepare(
    method: str,
    formula: str,
    data: pd.DataFrame,
    criterion: str,
    enter: float | None,
    remove: float | None,
    keep: str | Iterable[str],
    weights: Weights,
    max_steps: int | None = None,
) -> tuple[Design, Rule]:
    design = build_design(formula, data, weights)
    return design, Rule.of(method, criterion, enter, remove, design.formula.positions(keep), max_steps)


@explains_keywords
def stepwise(
    formula: str,
    data: pd.DataFrame,
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: str | Iterable[str] = (),
    weights: Weights = None,
    max_steps: int | None = None,
) -> Path:
    """Start with no terms. Add the strongest, and before each addition remove any that have become weak.

    `criterion` is "p", "f", "aic", "bic", "adj_r2", "cp" or "press". By "p", a term enters below `enter` and leaves
    above `remove`; both default to 0.15. By "f" they are F-in and F-out, and default to 4. By any other criterion,
    each step makes the single move that improves it most. The terms in `keep` are in every model. `max_steps` stops
    the search after so many moves.
    """
    return Path(*prepare("stepwise", formula, data, criterion, enter, remove, keep, weights, max_steps))


@explains_keywords
def forward(
    formula: str,
    data: pd.DataFrame,
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: str | Iterable[str] = (),
    weights: Weights = None,
    max_steps: int | None = None,
) -> Path:
    """Start with no terms, and add the strongest until none is strong enough. The options are those of `stepwise`."""
    return Path(*prepare("forward", formula, data, criterion, enter, remove, keep, weights, max_steps))


@explains_keywords
def backward(
    formula: str,
    data: pd.DataFrame,
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: str | Iterable[str] = (),
    weights: Weights = None,
    max_steps: int | None = None,
) -> Path:
    """Start with all terms, and remove the weakest until none is weak enough. The options are those of `stepwise`."""
    return Path(*prepare("backward", formula, data, criterion, enter, remove, keep, weights, max_steps))
