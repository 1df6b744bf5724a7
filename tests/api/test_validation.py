"""Test sets, the methods side by side, and predictions outside the data."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import close, random_table, reference

import labkit as lk
from labkit.regression.resampling import draw_folds


def test_a_split_has_every_row_once_and_follows_its_seed(mammals):
    train, test = lk.split(mammals, 0.25, seed=3)
    assert (len(test), pd.concat([train, test]).loc[mammals.index].equals(mammals)) == (24, True)
    assert test.equals(lk.split(mammals, 0.25, seed=3)[1]) and not test.equals(lk.split(mammals, 0.25)[1])
    with pytest.raises(lk.LabkitError, match="empty"):
        lk.split(mammals, 0.001)


@pytest.mark.parametrize("scale", ["model", "original"])
def test_a_score_is_on_the_scale_that_it_names(mammals, scale):
    train, test = lk.split(mammals)
    test.loc[test.index[0], "Brain"] = test.loc[test.index[1], "Body"] = np.nan
    got, whole = lk.ols("log(Brain) ~ log(Body)", train).score(test, scale), test.dropna()
    predicted = smf.ols("np.log(Brain) ~ np.log(Body)", train).fit().predict(whole)
    y, predicted = (np.log(whole.Brain), predicted) if scale == "model" else (whole.Brain, np.exp(predicted))
    errors = y - predicted
    close(got, [27, np.sqrt(np.mean(errors**2)), errors.abs().mean(), 1 - np.mean(errors**2) / y.var(ddof=0)])
    assert got.name == {"model": "log(Brain)", "original": "Brain"}[scale] and got.name in repr(got)


def test_every_method_chooses_afresh_in_the_same_folds():
    table, formula, fold = random_table(7, 60), "y ~ a + b + c + d + g", draw_folds(60, 5, 2)

    def least_cp(train):
        return lk.ols(f"y ~ {lk.all_subsets(formula, train, weights='w').set_index('terms').cp.idxmin()}", train, "w")

    ways = {
        name: lambda train, name=name: getattr(lk, name)(formula, train, weights="w").fit
        for name in ("forward", "backward", "stepwise")
    }
    ways |= {
        name: lambda train, name=name: lk.shrink(formula, train, name, seed=2, weights="w")
        for name in ("ridge", "lasso")
    }
    ways |= {
        "mean": lambda train: lk.ols("y ~ 1", train, "w"),
        "full": lambda train: lk.ols(formula, train, "w"),
        "best_subset": least_cp,
    }
    got = lk.compare_methods(formula, table, 5, 2, "w")
    assert set(got.index) == set(ways)
    for name, way in ways.items():
        models = [way(table[fold != each]) for each in range(5)]
        mse = [model.score(table[fold == each], weights="w").rmse ** 2 for each, model in enumerate(models)]
        want = np.average(mse, weights=np.bincount(fold, table.w)) ** 0.5
        close(got.loc[name, ["rmse", "terms"]], [want, np.median([len(model.terms) for model in models])])


def test_on_pure_noise_nothing_beats_the_mean():
    tables = (pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 9))).add_prefix("x") for seed in range(25))
    average = sum(lk.compare_methods("x0 ~ .", table, folds=5).rmse for table in tables)
    assert average.idxmin() == "mean"


def test_a_method_that_needs_more_cases_says_so():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 15))).add_prefix("x")
    got = lk.compare_methods("x0 ~ .", table, folds=4)
    assert list(got.index[got.rmse.isna()]) == ["full", "backward", "best_subset"]
    assert "9 cases cannot estimate 15 coefficients" in repr(got)


@pytest.mark.parametrize("weights", [None, "w"])
def test_an_extrapolation_has_more_leverage_than_any_case(weights):
    table, new = random_table(1), random_table(2, 25).eval("a = 2 * a")
    want = reference(["a", "b", "g"], table, weights)
    outside = want.get_prediction(new).se_mean > want.get_prediction(table).se_mean.max()
    assert 0 < outside.sum() < 25
    for row, is_outside in enumerate(outside):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            lk.ols("y ~ a + b + g", table, weights).predict(new.iloc[[row]])
            lk.ols("y ~ a + b + g", table, weights).predict(table)
        assert [each.filename for each in said] == [__file__] * int(is_outside)


def test_the_warning_tells_a_plain_extrapolation_from_a_hidden_one(cement):
    with pytest.warns(UserWarning, match="x1 only from 1 to 21"):
        lk.ols("y ~ x1", cement).predict({"x1": 105})
    with pytest.warns(UserWarning, match="inside its own range"):
        lk.shrink("y ~ x2 + x4", cement).predict({"x2": 70, "x4": 55})


@pytest.mark.parametrize("response", ["log(Brain)", "log10(Brain)", "log(Brain, 3)", "log2(Brain)"])
def test_any_log_is_undone_to_the_same_median(mammals, response):
    fit, new = lk.ols(f"{response} ~ log(Body)", mammals), pd.DataFrame({"Body": [10]})
    want = smf.ols("np.log(Brain) ~ np.log(Body)", mammals).fit().get_prediction(new).summary_frame()
    got = fit.predict(new, "prediction", scale="original")
    close(got, np.exp(want[["mean", "obs_ci_lower", "obs_ci_upper"]]))
    assert "median" in repr(got) and f"On the scale of {response}" in repr(fit.predict(new))
    assert "scale" not in repr(np.exp(fit.predict(new)))
