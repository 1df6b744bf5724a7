"""A selection repeated on other samples: by the bootstrap, without each case, and in cross-validation."""

import pandas as pd

from labkit import formats
from labkit.api.results import Result, documented
from labkit.api.selection import Terms, prepare
from labkit.api.tables import numbers
from labkit.engine.arrays import Bools, Ints
from labkit.formula.design import Design, Weights
from labkit.regression import resampling
from labkit.regression.stepwise import Rule
from labkit.text.narration import title

_OPTIONS = """$method
    $criterion
    $keep
    $weights"""


@documented(options=_OPTIONS)
def bootstrap_selection(
    formula: str,
    data: pd.DataFrame,
    replicates: int = 1000,
    seed: int = 0,
    method: str = "stepwise",
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: Terms = (),
    weights: Weights = None,
) -> "Stability":
    """Repeat a selection on samples of the cases, drawn with replacement, and count what it chooses.

    A sample that cannot estimate the full model and its error, although the data can, is singular: it is counted, and
    left out.

    Parameters
    ----------
    $formula_and_data
    replicates : int
        How many samples.
    $seed
    $options

    Returns
    -------
    Stability
        How often each term was chosen, and each model.

    Examples
    --------
    >>> lk.bootstrap_selection("y ~ .", cement).terms().share.idxmax()
    'x1'
    """
    design, rule = prepare(method, formula, data, criterion, enter, remove, keep, weights)
    chosen = resampling.bootstrap(design, rule, replicates, seed)
    return Stability(
        _design=design, _rule=rule, _chosen=chosen, replicates=replicates, singular=replicates - len(chosen)
    )


@documented(options=_OPTIONS)
def leave_one_out_selection(
    formula: str,
    data: pd.DataFrame,
    method: str = "stepwise",
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: Terms = (),
    weights: Weights = None,
) -> pd.DataFrame:
    """Repeat a selection without each case in turn.

    Parameters
    ----------
    $formula_and_data
    $options

    Returns
    -------
    pandas.DataFrame
        A row per case: the `terms` that are chosen without it, and whether that `changes` the choice.

    Examples
    --------
    >>> lk.leave_one_out_selection("y ~ .", cement).terms[3]
    'x1 + x3 + x4'
    """
    design, rule = prepare(method, formula, data, criterion, enter, remove, keep, weights)
    models = resampling.leave_one_out(design, rule)
    changes = (models != resampling.chosen_on_all(design, rule)).any(axis=1)
    return pd.DataFrame({"terms": design.formula.spell(models), "changes": changes}, design.cases.copy())


@documented(options=_OPTIONS)
def cross_validate_selection(
    formula: str,
    data: pd.DataFrame,
    folds: int = 10,
    seed: int = 0,
    method: str = "stepwise",
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: Terms = (),
    weights: Weights = None,
) -> "pd.Series[float]":
    """The root mean squared error of a selection's predictions, in the response's units, measured in four ways.

    Parameters
    ----------
    $formula_and_data
    folds : int
        Into how many parts the cases are split. Each is predicted from the others.
    $seed
    $options

    Returns
    -------
    pandas.Series
        `same_cases` predicts the cases that chose and fitted the model. `selection_outside` chooses on all cases, and
        refits only the coefficients for each fold. `selection_inside` chooses afresh without each fold, and is the one
        to report. `no_predictors` predicts each fold by the mean of the others.

    Examples
    --------
    >>> print(lk.cross_validate_selection("y ~ .", cement, folds=13).selection_outside.round(2))
    2.69
    """
    design, rule = prepare(method, formula, data, criterion, enter, remove, keep, weights)
    predictions = resampling.cross_validate(design, rule, resampling.draw_folds(design.n, folds, seed)).items()
    return numbers({name: resampling.root_mean_square(design.y - each, design.weights) for name, each in predictions})


class Stability(Result):
    """What a selection chose in each usable bootstrap sample, as `lk.bootstrap_selection` gives it.

    Attributes
    ----------
    replicates, singular : int
        How many samples were drawn, and how many of them were left out.

    Examples
    --------
    >>> lk.bootstrap_selection("y ~ x1 + x2", cement, replicates=50).singular
    0
    """

    _design: Design
    _rule: Rule
    _chosen: Bools
    replicates: int
    singular: int

    def terms(self) -> pd.DataFrame:
        """How often each term was chosen.

        Returns
        -------
        pandas.DataFrame
            A row per term: the count and the share of the samples that chose it.

        Examples
        --------
        >>> list(lk.bootstrap_selection("y ~ .", cement).terms().index)
        ['x1', 'x2', 'x3', 'x4']
        """
        return self._table(self._chosen.sum(axis=0), list(self._design.formula.names))

    def models(self) -> pd.DataFrame:
        """How often each model was chosen.

        Returns
        -------
        pandas.DataFrame
            A row per model that was ever chosen, the commonest first: its count and its share.

        Examples
        --------
        >>> lk.bootstrap_selection("y ~ .", cement).models().index[0]
        'x1 + x2'
        """
        models, counts = resampling.tally(self._chosen)
        return self._table(counts, self._design.formula.spell(models))

    def _table(self, counts: Ints, names: list[str]) -> pd.DataFrame:
        return pd.DataFrame({"count": counts, "share": counts / len(self._chosen)}, pd.Index(names, dtype=object))

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        shares = self.models().share
        commonest = "; ".join(f"{name} ({share:.0%})" for name, share in shares.head(3).items())
        footer = [f"{formats.count(len(shares), 'different model')}. Most often: {commonest}."]
        footer.append(f"Singular samples, left out: {self.singular:,}.")
        heading = f"{title(self._rule)}, in {self.replicates:,} bootstrap samples"
        return heading, self.terms().share.map("{:.0%}".format).to_frame("chosen in"), footer
