"""How well a model predicts cases that it has not seen."""

from collections.abc import Callable
from functools import partial

import numpy as np

from labkit.engine.arrays import Bools, Floats
from labkit.errors import DataError, ModelError, require_between
from labkit.formula.design import Design
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.regression.resampling import Fold, draw_folds, generator
from labkit.regression.shrinkage import Shrinkage
from labkit.regression.stepwise import METHODS, Rule
from labkit.regression.subsets import best_models

MOST_SUBSET_COLUMNS = 36  # past this, an exact search in every fold takes too long


def held_out(n: int, share: float, seed: int) -> Bools:
    """Marks the test cases, which are drawn at random."""
    require_between("test", share, 0, 1)
    if not 0 < (size := round(share * n)) < n:
        raise DataError(f"A test share of {share:g} of {n:,} cases leaves one of the two tables empty.")
    return generator(seed).permutation(n) < size


def scores(y: Floats, predicted: Floats, weights: Floats | None = None) -> dict[str, float]:
    """R² sets the errors against those of the test cases' own mean, and so can be negative."""
    mean = partial(np.average, weights=weights)
    mse, variance = mean((y - predicted) ** 2), mean((y - mean(y)) ** 2)
    r2 = 1 - mse / variance if np.ptp(y) else np.nan
    return {"n": len(y), "rmse": np.sqrt(mse), "mae": mean(np.abs(y - predicted)), "r2": r2}


def forward_to_the_end(design: Design, most: int) -> Selection:
    """A model of each size: the strongest term enters, however weak it is."""
    return Selection(design, Rule("forward", "f", 0.0, 0.0, max_steps=most))


# A method is given a fold and a seed. It learns from the training cases, and gives predictions and a count of terms.
Method = Callable[[Fold, int], tuple[Floats, int]]


def _least_squares(choose: Callable[[Design], list[int]]) -> Method:
    def method(fold: Fold, seed: int) -> tuple[Floats, int]:
        terms = choose(fold.training)
        return fold.predicted_by(LeastSquares(fold.training, terms)), len(terms)

    return method


def _mean(fold: Fold, seed: int) -> tuple[Floats, int]:
    return np.full(len(fold.rows), np.average(fold.training.y, weights=fold.training.weights)), 0


def _every_term(design: Design) -> list[int]:
    if LeastSquares(design).p == design.n < len(design.columns):
        raise ModelError(f"{design.n} cases cannot estimate {len(design.columns)} coefficients.")
    return list(range(len(design.formula.terms)))


def _searched(method: str, design: Design) -> list[int]:
    return list(Selection(design, Rule(method)).models[-1])


def _least_cp(design: Design) -> list[int]:
    if len(design.columns) > MOST_SUBSET_COLUMNS:
        raise ModelError(f"With over {MOST_SUBSET_COLUMNS} coefficients, an exact search in every fold is too slow.")
    if not LeastSquares(design).sigma > 0:
        raise ModelError("Cp takes σ² from the full model, which leaves no error.")
    best = best_models(design, (), 1)
    return list(np.flatnonzero(best.fitted.models[best.criteria["cp"].argmin()]))


def _shrunk(name: str, fold: Fold, seed: int) -> tuple[Floats, int]:
    """The penalty is chosen by a cross-validation of its own, inside the training cases."""
    design = fold.training
    shrinkage = Shrinkage(design, name, draw_folds(design.n, min(10, design.n), seed))
    choice = shrinkage.cross_validated()
    rows, estimates = design.matrix(design.columns, fold.values, len(fold.rows)), choice.estimates[choice.best]
    return rows @ estimates, len(shrinkage.terms_used(estimates))


COMPARED: dict[str, Method] = {
    "mean": _mean,
    "full": _least_squares(_every_term),
    **{method: _least_squares(partial(_searched, method)) for method in METHODS},
    "best_subset": _least_squares(_least_cp),
    "ridge": partial(_shrunk, "ridge"),
    "lasso": partial(_shrunk, "lasso"),
}
