"""Subset models: all of them, or the best of each size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labkit.engine import branch_and_bound, enumeration, nested
from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.qr import solve
from labkit.engine.space import Fitted
from labkit.errors import ModelError, require_whole
from labkit.formula.design import Design
from labkit.regression.criteria import Models, Sample, criteria_table
from labkit.regression.least_squares import LeastSquares
from labkit.regression.stepwise import Rule, search

MOST_MODELS = 65_536
MOST_TERMS = 50


@dataclass(frozen=True, eq=False)
class Subsets:
    design: Design
    fitted: Fitted

    @classmethod
    def ranked(cls, design: Design, fitted: Fitted) -> "Subsets":
        """In order of p, and then of SSRes. A model with neither terms nor an intercept is no model."""
        order = np.lexsort((fitted.ss_resid, fitted.p))
        return cls(design, fitted[order if design.formula.intercept else order[fitted.models[order].any(axis=1)]])

    def take(self, rows: Ints | Bools) -> "Subsets":
        return Subsets(self.design, self.fitted[rows])

    @property
    def rank(self) -> Ints:
        """From 0, among ranked models of the same p."""
        return np.arange(len(self.fitted.p)) - np.searchsorted(self.fitted.p, self.fitted.p)

    @cached_property
    def names(self) -> list[str]:
        return self.design.formula.spell(self.fitted.models)

    @cached_property
    def criteria(self) -> dict[str, Floats]:
        fitted = self.fitted
        return criteria_table(Models(Sample.of(LeastSquares(self.design)), fitted.p, fitted.ss_resid, fitted.press))


def how_many(design: Design, keep: tuple[int, ...]) -> int:
    """2^k for k terms, or fewer where an interaction needs the terms that it contains."""
    return enumeration.count_models(design.formula.contains, design.formula.with_contained(keep), MOST_MODELS)


def every_model(design: Design, keep: tuple[int, ...]) -> Subsets:
    if (total := how_many(design, keep)) > MOST_MODELS:
        raise ModelError(
            f"These {len(design.formula.terms)} terms make more than {MOST_MODELS:,} models. "
            "Use lk.best_subsets for the best of each size, or force some terms in with keep=."
        )
    return Subsets.ranked(design, enumeration.fit_all(design.space, design.formula.with_contained(keep), total))


def best_models(design: Design, keep: tuple[int, ...], n_best: int) -> Subsets:
    require_whole("n_best", n_best, 1, 1000)
    space = design.space
    if space.terms > MOST_TERMS:
        raise ModelError(f"An exact search takes up to {MOST_TERMS} terms, not {space.terms}. Use lk.stepwise.")
    full = solve(space.columns, range(len(space.owner)))
    if not full.aliased and len(full.kept) < design.n:
        forced, good = design.formula.with_contained(keep), _met_going_backward(design, keep)
        return Subsets.ranked(design, nested.fit_each(space, branch_and_bound.find_best(space, forced, n_best, good)))
    # The search's bounds start from the full model's estimates. Where it has none, every model has to be fitted.
    if how_many(design, keep) > MOST_MODELS:
        cause = f"{len(space.owner)} coefficients leave no error df in {design.n} cases. Use lk.forward"
        if len(full.kept) < design.n:
            cause = f"the others determine {space.names[min(full.aliased)]}. Take its term out of the formula"
        raise ModelError(f"An exact search of this size starts from the full model, but {cause}.")
    everything = every_model(design, keep)
    return everything.take(everything.rank < n_best)


def _met_going_backward(design: Design, keep: tuple[int, ...]) -> tuple[Bools, Ints, Floats]:
    """Every model that backward elimination weighs on its way down to nothing, with its p and SSRes."""
    met, removals = [], np.eye(design.space.terms + 1, dtype=bool)
    for each in search(design, Rule("backward", "f", 1e300, 1e300, keep)):
        moves, allowed = each.moves, each.allowed[0]
        met.append(((moves.is_in ^ removals)[allowed, :-1], moves.p[0, allowed], moves.ss_resid[0, allowed]))
    models, p, ss_resid = map(np.concatenate, zip(*met, strict=True))
    return models, p.astype(np.intp), ss_resid
