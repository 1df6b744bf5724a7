"""What predictors that are pure noise do to a fit, and to a search."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.nested import fit_each
from labkit.engine.qr import triangle
from labkit.engine.space import Batch
from labkit.engine.tableau import STAY
from labkit.formula.design import Design, build_design
from labkit.regression.distributions import t_multiplier, t_p_value
from labkit.regression.least_squares import LeastSquares
from labkit.regression.resampling import chosen_on_all, cross_validate, draw_folds
from labkit.regression.stepwise import Rule, partial_f, search
from labkit.simulation.sampling import noise

MOST_CASES, MOST_PREDICTORS = 100, 40
SEARCHES = 100


def _samples(slope: float, n: int, k: int, draws: Floats) -> Floats:
    """[X y] for each sample. The predictors are independent, σ is 1, and only x1 can matter."""
    x = draws[:, :n, 1 : k + 1]
    return np.concatenate([np.ones_like(x[..., :1]), x, slope * x[..., :1] + draws[:, :n, :1]], axis=2)


def _design(sample: Floats) -> Design:
    names = [f"x{number}" for number in range(1, sample.shape[1] - 1)]
    return build_design("y ~ .", pd.DataFrame(sample[:, 1:], columns=[*names, "y"]))


@dataclass(frozen=True, eq=False)
class Padding:
    """Arrays with an entry for 0, 1, 2, … noise columns."""

    r2: Floats
    adj_r2: Floats
    press: Floats
    ss_resid: Floats
    expected_r2: Floats


def pad_with_noise(n: int, seed: int) -> Padding:
    """One real predictor, and then noise columns until one error df is left."""
    k = min(n - 2, MOST_PREDICTORS + 1)
    sample = _samples(1.0, n, k, noise(seed, 1, MOST_CASES, MOST_PREDICTORS + 2))[0]
    fitted = fit_each(_design(sample).space, np.tri(k, dtype=bool))
    ss_resid, press, df = fitted.ss_resid, fitted.press, n - fitted.p
    unexplained = ss_resid / (n * sample[:, -1].var())
    # Each noise column takes, on average, one df's share of what was left.
    return Padding(1 - unexplained, 1 - unexplained * (n - 1) / df, press, ss_resid, 1 - unexplained[0] * df / df[0])


@dataclass(frozen=True, eq=False)
class Searches:
    """Arrays by sample, and then by predictor."""

    chosen: Bools
    t: Floats  # in the model that was chosen
    df_resid: Ints
    r2: Floats
    is_noise: Bools  # by predictor
    planned_covers: Bools  # whether the 95% interval of each predictor after x1, fitted alone without a search, holds 0

    @property
    def false_terms(self) -> Bools:
        return self.chosen & self.is_noise

    @property
    def significant(self) -> Bools:
        """Noise with p < 0.05. These are the terms whose 95% intervals miss the true slope of 0."""
        return self.false_terms & (t_p_value(self.t, self.df_resid[:, None]) < 0.05)


def search_noise(slope: float, n: int, k: int, threshold: float, seed: int) -> Searches:
    """Stepwise selection on many fresh samples."""
    samples = _samples(slope, n, k, noise(seed, SEARCHES, MOST_CASES, MOST_PREDICTORS + 1))
    design = _design(samples[0])
    rule = Rule("stepwise", "p", threshold, threshold)
    batch = Batch(design.space, triangle(samples), np.full(SEARCHES, n))
    chosen, t, r2 = np.zeros((SEARCHES, k), bool), np.zeros((SEARCHES, k)), np.zeros(SEARCHES)
    for step, each in enumerate(search(design, rule, batch)):
        moves, f = each.moves, partial_f(each.moves, each.sample.n)[0][:, :STAY]
        chosen[each.searching], t[each.searching] = moves.is_in[:, :STAY], np.sign(moves.slope[:, 1:-1]) * np.sqrt(f)
        r2[each.searching] = 1 - moves.ss_resid[:, STAY] / each.sample.ss_total[:, 0]
        if not step:
            covers = np.abs(t[:, 1:]) < t_multiplier(0.95, n - 2)
    is_noise = np.arange(k) >= (slope != 0)
    return Searches(chosen, t, n - 1 - chosen.sum(axis=1), r2, is_noise, covers)


@dataclass(frozen=True, eq=False)
class Validation:
    fit: LeastSquares
    predictions: dict[str, Floats]
    true_error: float  # the root mean squared error that the fit would make on new cases


def validate(slope: float, n: int, k: int, seed: int) -> Validation:
    """Stepwise selection on one sample, and ten-fold cross-validation of it."""
    design = _design(_samples(slope, n, k, noise(seed, 1, MOST_CASES, MOST_PREDICTORS + 1))[0])
    rule = Rule("stepwise", "p", 0.1, 0.1)
    fit = LeastSquares(design, np.flatnonzero(chosen_on_all(design, rule)).tolist())
    truth, estimates = np.zeros((2, k + 1))
    truth[1], estimates[fit.chosen] = slope, fit.estimates
    true_error = float(np.sqrt(1 + np.sum((estimates - truth) ** 2)))
    return Validation(fit, cross_validate(design, rule, draw_folds(n, 10, seed)), true_error)
