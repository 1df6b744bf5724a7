"""lk.forward, lk.backward and lk.stepwise, the Path that they give, and the searches of subsets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from labkit import formats
from labkit.api.fit import Fit
from labkit.api.results import Result, documented
from labkit.api.tables import Table
from labkit.errors import ModelError
from labkit.formula.design import Design, Weights, build_design
from labkit.habits import explains_keywords
from labkit.regression.criteria import CRITERIA
from labkit.regression.path import Candidate, Decision, Selection
from labkit.regression.stepwise import Rule, thresholds
from labkit.regression.subsets import best_models, every_model
from labkit.text import narration, summary

Terms = str | Iterable[str]
_SEARCH = """Parameters
    ----------
    $formula_and_data
    $criterion
    $keep
    $weights
    $max_steps

    Returns
    -------
    Path
        It shows every move, and why the search stopped. Its `fit` is the last model."""


class Path(Result):
    """A selection, from its first model to its last, as `lk.forward`, `lk.backward` and `lk.stepwise` give it.

    Attributes
    ----------
    terms : tuple of str
        Those of the last model, in the formula's order.
    fit : Fit
        The last model. Its p-values and intervals ignore the search, so they look better than they are.
    stop_reason : str
        Why the search went no further.
    last : int
        How many moves it made.
    moves : tuple
        Each move, with its `action`, `term`, `f` and `p_value`.
    models : tuple
        The first model and the one after each move, as their terms' places in the formula.

    Examples
    --------
    >>> path = lk.stepwise("y ~ .", cement)
    >>> path.terms, path.last
    (('x1', 'x2'), 4)
    """

    _path: Selection

    def __init__(self, path: Selection) -> None:
        super().__init__(_path=path)

    terms = property(lambda self: self._path.terms, doc="The terms of the last model.")
    fit = property(lambda self: Fit(self._path.fit), doc="The last model. Its p-values ignore the search.")
    last = property(lambda self: self._path.last, doc="How many moves the search made.")
    models = property(lambda self: self._path.models, doc="Each model, as its terms' places in the formula.")

    @property
    def moves(self) -> tuple[Candidate, ...]:
        """Each move that was made."""
        return self._path.moves

    @property
    def stop_reason(self) -> str:
        """Why the search went no further."""
        return narration.sentence(self._path, self.last)

    def steps(self) -> pd.DataFrame:
        """The moves that were made.

        Returns
        -------
        pandas.DataFrame
            A row per move: action ("add" or "remove"), term, f and p_value. Then the new model's p, ss_resid, r2,
            adj_r2, ms_resid, cp, aic, bic and press.

        Examples
        --------
        >>> lk.stepwise("y ~ .", cement).steps().f.round(2).tolist()
        [22.8, 108.22, 5.03, 1.86]
        """
        columns = self._path.tests | {name: values[1:] for name, values in self._path.criteria.items()}
        own = {name: values.copy() for name, values in columns.items()}  # quicker than pandas' way to copy
        return Table(own, pd.RangeIndex(1, self.last + 1, name="step"), copy=False)

    def candidates(self, move: int) -> pd.DataFrame:
        """Every term that was weighed for one move.

        Parameters
        ----------
        move : int
            Counting from 1. One past the last move shows why the search stopped.

        Returns
        -------
        pandas.DataFrame
            A row per term: action, term, df, f, p_value, partial_r, value (the criterion after that move, when the
            search is by one), eligible, chosen, and a note on why a term was not eligible.

        Examples
        --------
        >>> lk.forward("y ~ .", cement).candidates(2).f.round(2).to_dict()
        {'x1': 108.22, 'x2': 0.17, 'x3': 40.29}
        """
        if not isinstance(move, int | np.integer) or not 1 <= move <= self.last + 1:
            raise ModelError(f"This path has {formats.count(self.last, 'move')}: ask for 1 to {self.last + 1}.")
        columns = ["action", "term", "df", "f", "p_value", "partial_r", "value", "eligible", "chosen"]
        weighed = self.decision(move - 1).candidates
        rows = [[*(getattr(each, name) for name in columns), narration.note(each)] for each in weighed]
        return Table(rows, pd.Index([each.term for each in weighed], dtype=object), [*columns, "note"])

    def decision(self, step: int) -> Decision:
        """What `candidates` shows, as plain records. These are quicker to get than a table.

        Parameters
        ----------
        step : int
            How many moves had been made.

        Returns
        -------
        Decision
            Its `candidates`, and the one that was `chosen`.

        Examples
        --------
        >>> lk.forward("y ~ .", cement).decision(0).chosen.term
        'x4'
        """
        return self._path.decision(step)

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        styles = {"f": formats.fixed, "p_value": formats.p_value} | {name: each.show for name, each in CRITERIA.items()}
        steps, fit = self.steps().drop(columns=["p", "ss_resid", "ms_resid"]), self._path.fit
        shown = pd.DataFrame({name: steps[name].map(styles.get(name, str)) for name in steps.columns})
        footer = [self.stop_reason, f"Chosen: {fit.formula}", *summary.notes(fit)]
        return narration.title(self._path.rule), shown, footer


def prepare(
    method: str,
    formula: str,
    data: pd.DataFrame,
    criterion: str,
    enter: float | None,
    remove: float | None,
    keep: Terms,
    weights: Weights,
    max_steps: int | None = None,
) -> tuple[Design, Rule]:
    design = build_design(formula, data, weights)
    forced = design.formula.positions(keep)
    return design, Rule(method, criterion, *thresholds(criterion, enter, remove), forced, max_steps)


@explains_keywords
@documented(search=_SEARCH)
def forward(
    formula: str,
    data: pd.DataFrame,
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: Terms = (),
    weights: Weights = None,
    max_steps: int | None = None,
) -> Path:
    """Forward selection: start with no terms, and add the strongest until none is strong enough.

    $search

    Examples
    --------
    >>> lk.forward("y ~ .", cement).terms
    ('x1', 'x2', 'x4')
    """
    return Path(Selection(*prepare("forward", formula, data, criterion, enter, remove, keep, weights, max_steps)))


@explains_keywords
@documented(search=_SEARCH)
def backward(
    formula: str,
    data: pd.DataFrame,
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: Terms = (),
    weights: Weights = None,
    max_steps: int | None = None,
) -> Path:
    """Backward elimination: start with every term, and remove the weakest until none is weak enough.

    $search

    Examples
    --------
    >>> lk.backward("y ~ .", cement).terms
    ('x1', 'x2')
    """
    return Path(Selection(*prepare("backward", formula, data, criterion, enter, remove, keep, weights, max_steps)))


@explains_keywords
@documented(search=_SEARCH)
def stepwise(
    formula: str,
    data: pd.DataFrame,
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: Terms = (),
    weights: Weights = None,
    max_steps: int | None = None,
) -> Path:
    """Stepwise selection: add the strongest term, and before each addition remove any that have become weak.

    $search

    Examples
    --------
    >>> lk.stepwise("y ~ .", cement).terms
    ('x1', 'x2')
    """
    return Path(Selection(*prepare("stepwise", formula, data, criterion, enter, remove, keep, weights, max_steps)))


@documented()
def all_subsets(formula: str, data: pd.DataFrame, keep: Terms = (), weights: Weights = None) -> pd.DataFrame:
    """Fit every model that the formula's terms can make, up to 65,536 of them.

    A factor is in or out whole, and an interaction needs the terms that it contains.

    Parameters
    ----------
    $formula_and_data
    $keep
    $weights

    Returns
    -------
    pandas.DataFrame
        A row per model, in order of p and then of ss_resid: terms, p, ss_resid, r2, adj_r2, ms_resid, cp, aic, bic
        and press. p counts the intercept.

    Examples
    --------
    >>> lk.all_subsets("y ~ .", cement).nsmallest(2, "cp").terms.tolist()
    ['x1 + x2', 'x1 + x2 + x4']
    """
    design = build_design(formula, data, weights)
    models = every_model(design, design.formula.positions(keep))
    return Table({"terms": models.names} | models.criteria)


@documented()
def best_subsets(
    formula: str, data: pd.DataFrame, n_best: int = 1, keep: Terms = (), weights: Weights = None
) -> pd.DataFrame:
    """The models of each size with the least SSRes, for up to 50 terms.

    The search is exact. At a given p, every criterion but PRESS ranks models as SSRes does. A long search shows its
    progress, and can be interrupted without harm.

    Parameters
    ----------
    $formula_and_data
    n_best : int
        How many models of each size.
    $keep
    $weights

    Returns
    -------
    pandas.DataFrame
        A row per model: terms, p, ss_resid, r2, adj_r2, ms_resid, cp, aic, bic and press.

    Examples
    --------
    >>> lk.best_subsets("y ~ .", cement).terms.tolist()
    ['1', 'x4', 'x1 + x2', 'x1 + x2 + x4', 'x1 + x2 + x3 + x4']
    """
    design = build_design(formula, data, weights)
    models = best_models(design, design.formula.positions(keep), n_best)
    return Table({"terms": models.names} | models.criteria)
