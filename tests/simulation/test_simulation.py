"""Each simulation against its theory, within four Monte Carlo standard errors."""

import numpy as np
import pandas as pd
import pytest
from helpers import close, press, reference
from scipy import stats

import labkit as lk
from labkit.simulation import garbage, measurement, omission
from labkit.simulation.sampling import noise


def near(draws, expected):
    draws = np.asarray(draws, float)
    assert abs(draws.mean() - expected) < 4 * draws.std() / np.sqrt(draws.size)


def follows_theory(estimator):
    near(estimator.draws, estimator.mean)
    near((estimator.draws - estimator.mean) ** 2, estimator.variance)
    assert stats.kstest(estimator.draws, estimator.cdf).pvalue > 1e-4


@pytest.mark.parametrize("settings", [(0, 0, 10), (0.6, 0.8, 30), (1, -0.9, 100)])
def test_leaving_a_variable_out(settings):
    result = omission.omit(*settings, seed=1)
    for estimator in (*result.slope, *result.ms_resid, *result.prediction):
        follows_theory(estimator)


def test_the_two_models_break_even_where_the_coefficient_equals_its_standard_error():
    result = omission.omit(omission.omit(0, 0.8, 30, 0).break_even, 0.8, 30, 0)
    for full, subset in (result.slope, result.prediction):
        assert full.mse == pytest.approx(subset.mse)


@pytest.mark.parametrize("link", [0, 0.7, -0.9])
def test_confounding(link):
    follows_theory(omission.confound(0.3, link, 25, 2).slope)


def test_padding_matches_refits_and_its_expectation():
    draws = noise(0, 1, garbage.MOST_CASES, garbage.MOST_PREDICTORS + 2)[0, :20]
    table = pd.DataFrame(draws[:, 1:7], columns=list("abcdef")).assign(y=draws[:, 0] + draws[:, 1])
    got, want = garbage.pad_with_noise(20, 0), reference("abcdef", table)
    close([got.r2[5], got.adj_r2[5], got.press[5]], [want.rsquared, want.rsquared_adj, press(want)])
    runs = [garbage.pad_with_noise(20, seed) for seed in range(200)]
    near([run.r2[9] - run.expected_r2[9] for run in runs], 0)


def test_selection_from_noise():
    runs = [garbage.search_noise(0, 30, 8, 0.05, seed) for seed in range(10)]
    near([run.chosen.any(axis=1) for run in runs], 1 - 0.95**8)
    near([run.planned_covers for run in runs], 0.95)


@pytest.mark.parametrize(("n", "k"), [(40, 10), (15, 30)])
def test_the_batched_searches_equal_single_ones(n, k):
    got = garbage.search_noise(0.5, n, k, 0.1, 0)
    for row, draws in enumerate(noise(0, garbage.SEARCHES, garbage.MOST_CASES, garbage.MOST_PREDICTORS + 1)[:8, :n]):
        table = pd.DataFrame(draws[:, 1 : k + 1]).add_prefix("x").assign(y=draws[:, 0] + 0.5 * draws[:, 1])
        want = reference(lk.stepwise("y ~ .", table, enter=0.1, remove=0.1).terms, table)
        close(got.t[row, got.chosen[row]], want.tvalues.iloc[1:], 1e-6)
        assert got.significant[row].sum() == (want.pvalues.drop(["Intercept", "x0"], errors="ignore") < 0.05).sum()


def test_only_selection_inside_the_folds_is_honest():
    runs = [garbage.validate(0, 60, 20, seed) for seed in range(40)]

    def optimism(way):
        return [run.true_error**2 - np.mean((run.fit.design.y - run.predictions[way]) ** 2) for run in runs]

    near(optimism("selection_inside"), 0)
    assert stats.ttest_1samp(optimism("selection_outside"), 0).statistic > 4


@pytest.mark.parametrize(("growth", "power"), [(0, 0), (1, 2), (2, 0), (1, 4)])
def test_weights(growth, power):
    result = measurement.weigh(growth, power, 0)
    follows_theory(result.slope)
    if power == 2 * growth:
        assert result.coverage == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("error", [0, 0.5, 1.5])
def test_attenuation(error):
    result = measurement.blur(error, 3)
    follows_theory(result.least_squares)
    assert np.median(result.deming) == pytest.approx(1, abs=0.04)


def test_range_and_precision():
    samples = (measurement.narrow(0.5, 0.4, seed) for seed in range(100))
    near([np.corrcoef(x[kept], y[kept])[0, 1] for x, y, kept in samples], measurement.narrowed_correlation(0.5, 0.4))
