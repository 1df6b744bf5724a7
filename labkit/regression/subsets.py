"""Tables of subset models: all of them, or the best of each size."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from labkit.errors import ModelError, require_whole
from labkit.regression import branching, enumeration
from labkit.regression.arrays import Bools, Floats, Ints
from labkit.regression.criteria import Models, criteria_table
from labkit.regression.design import Design, Weights, build_design
from labkit.regression.fit import Fit
from labkit.regression.influence import Influence
from labkit.regression.solution import solve
from labkit.regression.tableau import Space

MOST_MODELS = 65_536
MOST_TERMS = 50


def all_subsets(
    formula: str, data: pd.DataFrame, keep: str | Iterable[str] = (), weights: Weights = None
) -> pd.DataFrame:
    """Fit every model that the formula's terms can make, up to 65,536 of them.

    A row per model: terms, p, ss_resid, r2, adj_r2, ms_resid, cp, aic, bic and press, in order of p and then of
    ss_resid. p counts the intercept. A factor is in or out whole, an interaction needs the terms that it contains,
    and the terms in `keep` are in every model.
    """
    design = build_design(formula, data, weights)
    return every_model(design, design.formula.positions(keep)).table()


def best_subsets(
    formula: str, data: pd.DataFrame, n_best: int = 1, keep: str | Iterable[str] = (), weights: Weights = None
) -> pd.DataFrame:
    """The `n_best` models of each size p, by ss_resid, for up to 50 terms. The table is that of `all_subsets`.

    The search is exact. At a given p, every criterion but PRESS ranks models as ss_resid does. A long search shows
    its progress, and can be interrupted without harm.
    """
    design = build_design(formula, data, weights)
    return best_models(design, design.formula.positions(keep), n_best).table()


@dataclass(frozen=True, eq=False)
class Subsets:
    """Arrays with a row for each model."""

    design: Design
    space: Space
    models: Bools  # which terms it holds
    p: Ints
    ss_resid: Floats
    press: Floats
    slopes: Floats  # for each of the space's columns; NaN if the model lacks it, or has an aliased column

    def take(self, rows: Ints | Bools) -> "Subsets":
        return replace(
            self, **{name: getattr(self, name)[rows] for name in ("models", "p", "ss_resid", "press", "slopes")}
        )

    def ranked(self) -> "Subsets":
        order = np.lexsort((self.ss_resid, self.p))
        return self.take(order if self.design.formula.intercept else order[self.models[order].any(axis=1)])

    @property
    def rank(self) -> Ints:
        """From 0, among ranked models of the same p."""
        return np.arange(len(self.p)) - np.searchsorted(self.p, self.p)

    @cached_property
    def names(self) -> list[str]:
        return self.design.formula.spell(self.models)

    @cached_property
    def criteria(self) -> dict[str, Floats]:
        return criteria_table(Models(Fit(self.design).sample, self.p, self.ss_resid, self.press))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"terms": self.names} | self.criteria)


def how_many(design: Design, keep: tuple[int, ...]) -> int:
    """How many models the hierarchy allows. The count stops soon after it passes the limit."""
    formula = design.formula
    models = formula.with_contained(keep)[None]
    for term in np.flatnonzero(~models[0]):
        larger = models[models[:, formula.contains[term]].all(axis=1)]
        larger[:, term] = True
        if len(models := np.concatenate([models, larger])) > MOST_MODELS:
            break
    return len(models)


def every_model(design: Design, keep: tuple[int, ...]) -> Subsets:
    if (total := how_many(design, keep)) > MOST_MODELS:
        raise ModelError(
            f"These {len(design.formula.terms)} terms make more than {MOST_MODELS:,} models. "
            "Use lk.best_subsets for the best of each size, or force some terms in with keep=."
        )
    space = Space.of(design)
    return Subsets(design, space, *enumeration.fit_all(space, design.formula, keep, total)).ranked()


def best_models(design: Design, keep: tuple[int, ...], n_best: int) -> Subsets:
    require_whole("n_best", n_best, 1, 1000)
    formula, space = design.formula, Space.of(design)
    if len(formula.terms) > MOST_TERMS:
        raise ModelError(f"An exact search takes up to {MOST_TERMS} terms, not {len(formula.terms)}. Use lk.stepwise.")
    full = solve(space.columns, range(len(space.owner)))
    if full.aliased or len(full.kept) == design.n:
        # The bounds start from the full model's estimates. Where it has none, every model has to be fitted.
        if how_many(design, keep) > MOST_MODELS:
            cause = f"{len(space.owner)} coefficients leave no error df in {design.n} cases. Use lk.forward"
            if len(full.kept) < design.n:
                cause = f"the others determine {space.names[min(full.aliased)]}. Take its term out of the formula"
            raise ModelError(f"An exact search of this size starts from the full model, but {cause}.")
        everything = every_model(design, keep)
        return everything.take(everything.rank < n_best)
    models = branching.find_best(design, space, keep, n_best)
    p, (ss_resid, press) = np.empty(len(models), np.intp), np.empty((2, len(models)))
    slopes = np.full((len(models), len(space.owner)), np.nan)
    for row, model in enumerate(space.columns_in(models)):
        solution = solve(space.columns, np.flatnonzero(model).tolist())
        p[row], ss_resid[row], slopes[row, solution.kept] = len(solution.kept), solution.ss_resid, solution.slopes
        press[row] = Influence(space.columns, solution).press
    return Subsets(design, space, models, p, ss_resid, press, slopes).ranked()
