"""How much a selection depends on the sample: the bootstrap, leaving one case out, and cross-validation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit import formats
from labkit.errors import DataError, ModelError, require_whole
from labkit.progress import progress
from labkit.regression import summary
from labkit.regression.arrays import Bools, Floats, Ints
from labkit.regression.design import Design, Weights
from labkit.regression.fit import Fit
from labkit.regression.narration import title
from labkit.regression.path import prepare
from labkit.regression.search import Rule, final_models
from labkit.regression.solution import solve, triangle
from labkit.regression.tableau import Batch, Space

BATCH_NUMBERS = 600_000
MOST_SEED = 2**32 - 1


def bootstrap_selection(
    formula: str,
    data: pd.DataFrame,
    replicates: int = 1000,
    seed: int = 0,
    method: str = "stepwise",
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: str | Iterable[str] = (),
    weights: Weights = None,
) -> "Stability":
    """Repeat a selection on samples of the cases, drawn with replacement, and count what it chooses.

    `method` is "forward", "backward" or "stepwise", and the options after it are those of `stepwise`. A sample that
    cannot estimate the full model and its error, although the data can, is singular: it is counted, and left out.
    """
    return bootstrap(*prepare(method, formula, data, criterion, enter, remove, keep, weights), replicates, seed)


def leave_one_out_selection(
    formula: str,
    data: pd.DataFrame,
    method: str = "stepwise",
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: str | Iterable[str] = (),
    weights: Weights = None,
) -> pd.DataFrame:
    """A row per case: the `terms` that are chosen without it, and whether that `changes` the choice."""
    design, rule = prepare(method, formula, data, criterion, enter, remove, keep, weights)
    models = leave_one_out(design, rule)
    changes = (models != chosen_on_all(design, rule)).any(axis=1)
    return pd.DataFrame({"terms": design.formula.spell(models), "changes": changes}, design.cases.copy())


def cross_validate_selection(
    formula: str,
    data: pd.DataFrame,
    folds: int = 10,
    seed: int = 0,
    method: str = "stepwise",
    criterion: str = "p",
    enter: float | None = None,
    remove: float | None = None,
    keep: str | Iterable[str] = (),
    weights: Weights = None,
) -> "pd.Series[float]":
    """The root mean squared error of predictions, in the response's units, measured in four ways.

    `same_cases` predicts the cases that chose and fitted the model. `selection_outside` chooses on all cases, and
    refits only the coefficients for each fold. `selection_inside` chooses afresh without each fold, and is the one to
    report. `no_predictors` predicts each fold by the mean of the others.
    """
    design, rule = prepare(method, formula, data, criterion, enter, remove, keep, weights)
    predictions = cross_validate(design, rule, draw_folds(design.n, folds, seed))
    return pd.Series({name: root_mean_square(design.y - each, design.weights) for name, each in predictions.items()})


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """What a selection chose in each usable bootstrap sample."""

    design: Design
    rule: Rule
    chosen: Bools
    singular: int

    @property
    def replicates(self) -> int:
        return len(self.chosen) + self.singular

    def terms(self) -> pd.DataFrame:
        """A row per term: the count and the share of the samples that chose it."""
        return self._table(self.chosen.sum(axis=0), list(self.design.formula.names))

    def models(self) -> pd.DataFrame:
        """A row per model that was ever chosen, the commonest first: its count and its share."""
        models, counts = self.tally()
        return self._table(counts, self.design.formula.spell(models))

    def tally(self) -> tuple[Bools, Ints]:
        models, counts = np.unique(self.chosen, axis=0, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return models[order], counts[order]

    def _table(self, counts: Ints, names: list[str]) -> pd.DataFrame:
        return pd.DataFrame({"count": counts, "share": counts / len(self.chosen)}, pd.Index(names, dtype=object))

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        shares = self.models().share
        commonest = "; ".join(f"{name} ({share:.0%})" for name, share in shares.head(3).items())
        return (
            f"{title(self.rule)}, in {self.replicates:,} bootstrap samples",
            self.terms().share.map("{:.0%}".format).to_frame("chosen in"),
            [
                f"{formats.count(len(shares), 'different model')}. Most often: {commonest}.",
                f"Singular samples, left out: {self.singular:,}.",
            ],
        )

    def __repr__(self) -> str:
        return summary.as_text(*self._summary())

    def _repr_html_(self) -> str:
        return summary.as_html(*self._summary())


def chosen_on_all(design: Design, rule: Rule) -> Bools:
    return np.asarray(final_models(design, rule, Batch.of(Space.of(design), rule.by_press))[0])


def bootstrap(design: Design, rule: Rule, replicates: int, seed: int) -> Stability:
    require_whole("replicates", replicates, 1, 100_000)
    n, generator = design.n, _generator(seed)

    def counts(samples: Ints) -> Floats:
        drawn = generator.integers(n, size=(len(samples), n)) + n * np.arange(len(samples))[:, None]
        return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)

    chosen = _select_in_each(design, rule, replicates, counts, _regular)
    if not len(chosen):
        raise ModelError(
            f"All {replicates:,} samples were singular: {n} cases are too few for these terms. Name fewer."
        )
    return Stability(design, rule, chosen, replicates - len(chosen))


def leave_one_out(design: Design, rule: Rule) -> Bools:
    return _without_each_fold(design, rule, np.arange(design.n))


def draw_folds(n: int, folds: int, seed: int) -> Ints:
    require_whole("folds", folds, 2, n)
    return _generator(seed).permutation(n) % folds


def cross_validate(design: Design, rule: Rule, fold: Ints) -> dict[str, Floats]:
    """For each way of measuring, every case's prediction."""
    once = np.flatnonzero(chosen_on_all(design, rule)).tolist()
    outside, inside, mean = np.empty((3, design.n))
    for number, model in enumerate(_without_each_fold(design, rule, fold)):
        rows = np.flatnonzero(fold == number)
        try:
            training = design.without(rows)
        except DataError as error:
            raise DataError(
                f"Fold {number + 1} cannot be held out. {error} Try more folds, or merge rare levels."
            ) from None
        values = {variable: value[rows] for variable, value in design.values.items()}
        for predictions, terms in ((outside, once), (inside, np.flatnonzero(model).tolist())):
            predictions[rows] = Fit(training, terms).at(values, design.cases[rows])[0]
        mean[rows] = np.average(training.y, weights=training.weights)
    fitted = Fit(design, once).fitted
    return {"same_cases": fitted, "selection_outside": outside, "selection_inside": inside, "no_predictors": mean}


def root_mean_square(errors: Floats, weights: Floats | None = None) -> float:
    return float(np.sqrt(np.average(errors**2, weights=weights)))


def _generator(seed: int) -> np.random.Generator:
    require_whole("seed", seed, 0, MOST_SEED)
    return np.random.default_rng(seed)


def _without_each_fold(design: Design, rule: Rule, fold: Ints) -> Bools:
    return _select_in_each(
        design, rule, int(fold.max()) + 1, lambda folds: 1.0 * (fold != folds[:, None]), lambda batch: batch
    )


def _select_in_each(
    design: Design, rule: Rule, samples: int, counts: Callable[[Ints], Floats], usable: Callable[[Batch], Batch]
) -> Bools:
    space = Space.of(design)
    at_once, chosen = max(BATCH_NUMBERS // space.columns.rows.size, 1), [np.zeros((0, space.terms), bool)]
    with progress("Selecting") as advance:
        for start in range(0, samples, at_once):
            these = np.arange(start, min(start + at_once, samples))
            if len((batch := usable(Batch.of(space, rule.by_press, counts(these)))).counts):
                chosen.append(final_models(design, rule, batch))
            advance(len(these) / samples)
    return np.concatenate(chosen)


def _regular(batch: Batch) -> Batch:
    """The samples in which no column of [X y] has become a combination of those before it."""
    columns = batch.space.columns
    full = solve(columns, range(len(batch.space.owner)))
    if len(full.kept) == len(columns.rows):
        return batch  # the data cannot estimate the full model either, and the search does not need to
    independent = [*full.kept, -1] if full.ss_resid else list(full.kept)
    is_triangle = batch.matrices.shape[1:] == (len(independent),) * 2 and len(columns.rows) > len(independent)
    small = batch.matrices if is_triangle else triangle(batch.matrices[:, :, independent])
    usual = np.abs(triangle(columns.triangle[:, independent]).diagonal())
    least = np.maximum(1e-9 * usual, columns.noise[independent])
    return batch.take(np.all(np.abs(small.diagonal(axis1=1, axis2=2)) > least, axis=1))
