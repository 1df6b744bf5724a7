"""How much a selection depends on the sample: the bootstrap, leaving one case out, and cross-validation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.space import Batch
from labkit.errors import DataError, ModelError, require_whole
from labkit.formula.columns import Values
from labkit.formula.design import Design
from labkit.formula.expression import Variable
from labkit.progress import progress
from labkit.regression.least_squares import LeastSquares
from labkit.regression.stepwise import Rule, search

BATCH_NUMBERS = 600_000
MOST_SEED = 2**32 - 1


def bootstrap(design: Design, rule: Rule, replicates: int, seed: int) -> Bools:
    """Draw n cases with replacement, and select. A row per usable sample, marking the terms that it chose."""
    require_whole("replicates", replicates, 1, 100_000)
    n, draws = design.n, generator(seed)

    def draw(samples: Ints) -> Batch:
        drawn = draws.integers(n, size=(len(samples), n)) + n * np.arange(len(samples))[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        return Batch.of(design.space, rule.by_press, 1.0 * times_drawn).without_singular()

    if not len(chosen := _select_in_each(design, rule, replicates, draw)):
        raise ModelError(
            f"All {replicates:,} samples were singular: {n} cases are too few for these terms. Name fewer."
        )
    return chosen


def tally(chosen: Bools) -> tuple[Bools, Ints]:
    """The distinct models, the commonest first, and how often each was chosen."""
    models, counts = np.unique(chosen, axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return models[order], counts[order]


def without_each_fold(design: Design, rule: Rule, fold: Ints) -> Bools:
    """A row per fold, marking the terms that are chosen without its cases."""

    def others(folds: Ints) -> Batch:
        return Batch.of(design.space, rule.by_press, 1.0 * (fold != folds[:, None]))

    return _select_in_each(design, rule, int(fold.max()) + 1, others)


def leave_one_out(design: Design, rule: Rule) -> Bools:
    return without_each_fold(design, rule, np.arange(design.n))


def draw_folds(n: int, folds: int, seed: int) -> Ints:
    require_whole("folds", folds, 2, n)
    return generator(seed).permutation(n) % folds


class Fold(NamedTuple):
    """Some cases that are held out, and the design of the others."""

    whole: Design
    rows: Ints
    training: Design

    @classmethod
    def of(cls, design: Design, rows: Ints) -> "Fold":
        try:
            return cls(design, rows, design.without(rows))
        except DataError as error:
            raise DataError(f"Some cases cannot be held out. {error} Try another seed, or merge rare levels.") from None

    @property
    def values(self) -> dict[Variable, Values]:
        return {variable: value[self.rows] for variable, value in self.whole.values.items()}

    def predicted_by(self, fit: LeastSquares) -> Floats:
        return fit.at(self.values, self.whole.cases[self.rows])[0]

    def mse(self, predicted: Floats) -> float:
        weights = None if self.whole.weights is None else self.whole.weights[self.rows]
        return root_mean_square(self.whole.y[self.rows] - predicted, weights) ** 2


def each_fold(design: Design, fold: Ints) -> Iterator[Fold]:
    return (Fold.of(design, np.flatnonzero(fold == number)) for number in range(fold.max() + 1))


def over_folds(mse: Floats, weights: Floats | Ints) -> tuple[Floats, Floats]:
    """The mean of the folds' errors, and its standard error, from how much they differ."""
    mean = np.average(mse, axis=0, weights=weights)
    return mean, np.sqrt(np.average((mse - mean) ** 2, axis=0, weights=weights) / (len(mse) - 1))


def root_with_error(mse: Floats, std_error: Floats) -> tuple[Floats, Floats]:
    """RMSE, and its standard error by the delta method."""
    return np.sqrt(mse), std_error / np.where(mse > 0, 2 * np.sqrt(mse), np.inf)


def cross_validate(design: Design, rule: Rule, fold: Ints) -> dict[str, Floats]:
    """Predict each fold from the others. For each way of measuring, it gives every case's prediction."""
    chosen_once = np.flatnonzero(chosen_on_all(design, rule)).tolist()
    outside, inside, mean = np.empty((3, design.n))
    for each, chosen_afresh in zip(each_fold(design, fold), without_each_fold(design, rule, fold), strict=True):
        outside[each.rows] = each.predicted_by(LeastSquares(each.training, chosen_once))
        inside[each.rows] = each.predicted_by(LeastSquares(each.training, np.flatnonzero(chosen_afresh).tolist()))
        mean[each.rows] = np.average(each.training.y, weights=each.training.weights)
    fitted = LeastSquares(design, chosen_once).fitted
    return {"same_cases": fitted, "selection_outside": outside, "selection_inside": inside, "no_predictors": mean}


def root_mean_square(errors: Floats, weights: Floats | None = None) -> float:
    return float(np.sqrt(np.average(errors**2, weights=weights)))


def chosen_on_all(design: Design, rule: Rule) -> Bools:
    return np.asarray(final_models(design, rule, Batch.of(design.space, rule.by_press))[0])


def final_models(design: Design, rule: Rule, batch: Batch) -> Bools:
    """A row per sample, marking the terms that its search ends with."""
    models = np.zeros((len(batch.n), batch.space.terms), bool)
    for each in search(design, rule, batch) if len(batch.n) else ():
        models[each.searching] = each.moves.is_in[:, :-1]
    return models


def _select_in_each(design: Design, rule: Rule, samples: int, batch_of: Callable[[Ints], Batch]) -> Bools:
    at_once, chosen = max(BATCH_NUMBERS // design.space.columns.rows.size, 1), []
    with progress("Selecting") as advance:
        for start in range(0, samples, at_once):
            these = np.arange(start, min(start + at_once, samples))
            chosen.append(final_models(design, rule, batch_of(these)))
            advance(len(these) / samples)
    return np.concatenate(chosen)


def generator(seed: int) -> np.random.Generator:
    require_whole("seed", seed, 0, MOST_SEED)
    return np.random.default_rng(seed)
