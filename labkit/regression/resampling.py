"""How much a selection depends on the sample: the bootstrap, leaving one case out, and cross-validation."""

from collections.abc import Callable

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.space import Batch
from labkit.errors import DataError, ModelError, require_whole
from labkit.formula.design import Design
from labkit.progress import progress
from labkit.regression.least_squares import LeastSquares
from labkit.regression.stepwise import Rule, search

BATCH_NUMBERS = 600_000
MOST_SEED = 2**32 - 1


def bootstrap(design: Design, rule: Rule, replicates: int, seed: int) -> Bools:
    """Draw n cases with replacement, and select. A row per usable sample, marking the terms that it chose."""
    require_whole("replicates", replicates, 1, 100_000)
    n, generator = design.n, _generator(seed)

    def draw(samples: Ints) -> Batch:
        drawn = generator.integers(n, size=(len(samples), n)) + n * np.arange(len(samples))[:, None]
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
    return _generator(seed).permutation(n) % folds


def cross_validate(design: Design, rule: Rule, fold: Ints) -> dict[str, Floats]:
    """Predict each fold from the others. For each way of measuring, it gives every case's prediction."""
    chosen_once = np.flatnonzero(chosen_on_all(design, rule)).tolist()
    outside, inside, mean = np.empty((3, design.n))
    for number, chosen_afresh in enumerate(without_each_fold(design, rule, fold)):
        rows = np.flatnonzero(fold == number)
        try:
            training = design.without(rows)
        except DataError as error:
            raise DataError(
                f"Fold {number + 1} cannot be held out. {error} Try more folds, or merge rare levels."
            ) from None
        held_out = {variable: value[rows] for variable, value in design.values.items()}, design.cases[rows]
        outside[rows] = LeastSquares(training, chosen_once).at(*held_out)[0]
        inside[rows] = LeastSquares(training, np.flatnonzero(chosen_afresh).tolist()).at(*held_out)[0]
        mean[rows] = np.average(training.y, weights=training.weights)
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
        models[each.samples] = each.moves.is_in[:, :-1]
    return models


def _select_in_each(design: Design, rule: Rule, samples: int, batch_of: Callable[[Ints], Batch]) -> Bools:
    at_once, chosen = max(BATCH_NUMBERS // design.space.columns.rows.size, 1), []
    with progress("Selecting") as advance:
        for start in range(0, samples, at_once):
            these = np.arange(start, min(start + at_once, samples))
            chosen.append(final_models(design, rule, batch_of(these)))
            advance(len(these) / samples)
    return np.concatenate(chosen)


def _generator(seed: int) -> np.random.Generator:
    require_whole("seed", seed, 0, MOST_SEED)
    return np.random.default_rng(seed)
