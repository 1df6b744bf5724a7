"""The lasso beside glmnet and its own optimality conditions, and cross-validation beside plain refits."""

import numpy as np
import pandas as pd
import pytest
from helpers import close, random_table

import labkit as lk
from labkit.regression.resampling import draw_folds

X = "x <- model.matrix(~ a * g + b + c + d + h, data)[, -1]"
FORMULA = "y ~ a * g + b + c + d + h"


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_trace_is_glmnets(r, weights):
    table, penalties = random_table(3, 80), [2, 0.5, 0.1, 0.02, 0.001]
    code = f"""{X}; fit <- glmnet(x, data$y, weights = data${weights}, lambda = c{tuple(penalties)}, thresh = 1e-20)
        emit(as.matrix(coef(fit)))"""
    [want] = r(code, table, ["glmnet"])
    got = lk.lasso(FORMULA, table, penalties, weights)
    close(got.to_numpy().ravel(), want, 1e-6, 1e-7)
    assert list(got.to_numpy().ravel() == 0) == [each == 0 for each in want]


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_chosen_penalties_are_cv_glmnets(r, weights):
    table = random_table(5, 83)
    model = lk.shrink(FORMULA, table, seed=4, weights=weights)
    code = f"""{X}; top <- glmnet(x, data$y, weights = data${weights})$lambda[1]
        cv <- cv.glmnet(x, data$y, data${weights}, lambda = top * 1e-4^(0:99 / 99), foldid = data$fold, thresh = 1e-20)
        emit(cv$cvm); emit(cv$cvsd); emit(c(cv$lambda.min, cv$lambda.1se)); emit(coef(cv, s = "lambda.1se"))"""
    mse, error, chosen, simpler = r(code, table.assign(fold=draw_folds(83, 10, 4) + 1), ["glmnet"])
    found = model.cross_validation()
    close([found.rmse**2, 2 * found.rmse * found.std_error], [mse, error], 1e-5)
    close([model.penalty, model.penalty_1se], chosen)
    close(model.coefficients().estimate_1se, simpler, 1e-6, 1e-7)


def awkward_table(seed):
    """Ties, twins, exact sums, constants and more columns than cases all make a path degenerate."""
    rng = np.random.default_rng(seed)
    n, k = rng.integers(4, 30), rng.integers(2, 40)
    x = rng.integers(0, 2, (n, k)).astype(float) if seed % 2 else rng.normal(size=(n, k)) + 3 * rng.normal(size=(n, 1))
    x = np.column_stack([x, x[:, 0], x[:, 0] - x[:, 1], np.full(n, 0.1), np.arange(n)])
    y = np.arange(n) % 3 + x[:, 1] * (seed % 3)
    return pd.DataFrame(x).add_prefix("x").assign(y=y), x, y


@pytest.mark.parametrize("seed", range(60))
def test_no_other_slopes_do_better(seed):
    table, x, y = awkward_table(seed)
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    trace = lk.lasso("y ~ " + " + ".join(table.columns[:-1]), table, [1, 0.3, 0.1, 0.01, 1e-4])
    for penalty, (intercept, *slopes) in trace.iterrows():
        pull = ((x - x.mean(axis=0)) / spread).T @ (residual := y - intercept - x @ slopes) / len(y)
        close(
            [residual.mean(), *pull[np.nonzero(slopes)]], [0, *penalty * np.sign(slopes)[np.nonzero(slopes)]], 0, 1e-8
        )
        assert np.abs(pull).max() <= penalty + 1e-8


@pytest.mark.parametrize("method", ["lasso", "ridge"])
def test_each_fold_is_scaled_and_fitted_afresh(method):
    table = random_table(2, 21)
    table["rare"] = 1.0 * (table.index == 4)  # constant in one fold's training cases
    formula, fold = "y ~ a + b + c + rare", draw_folds(21, 3, 0)
    found = lk.shrink(formula, table, method, folds=3, weights="w").cross_validation().rmse
    for penalty in found.index[[10, 50, 80]]:
        models = [lk.shrink(formula, table[fold != each], method, penalty, weights="w") for each in range(3)]
        errors = [model.score(table[fold == each], weights="w").rmse ** 2 for each, model in enumerate(models)]
        close(found[penalty] ** 2, np.average(errors, weights=np.bincount(fold, table.w)))


@pytest.mark.parametrize("method", ["lasso", "ridge"])
def test_more_columns_than_cases(method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(240, 100))).add_prefix("x").eval("y = 3 * x0 - 2 * x1")
    table["y"] += rng.normal(size=240) / 2
    model = lk.shrink("y ~ .", table.head(40), method)
    assert model.score(table.tail(200)).r2 > (0.9 if method == "lasso" else 0.1)
    close(model.predict(table.tail(1)).estimate, model.coefficients().estimate @ [1, *table.iloc[-1, :100]])


def test_a_penalty_of_0_is_least_squares_and_units_do_not_matter(cement):
    close(lk.lasso("y ~ .", cement, 0).iloc[0], lk.ols("y ~ .", cement).estimates)
    moved = lk.lasso("y ~ .", cement.eval("x1 = x1 * 1e-9\nx2 = x2 + 1e9"), 0.5).iloc[0, 1:]
    close(moved * [1e-9, 1, 1, 1], lk.lasso("y ~ .", cement, 0.5).iloc[0, 1:], 1e-7)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda data: lk.shrink("y ~ .", data, "laso"), "Did you mean 'lasso'"),
        (lambda data: lk.shrink("y ~ .", data, alpha=1), "penalty="),
        (lambda data: lk.shrink("y ~ .", data, folds=14), "from 2 to 13"),
        (lambda data: lk.shrink("y ~ 0 + x1", data), "intercept"),
        (lambda data: lk.shrink("y ~ .", data, penalty=1).cross_validation(), "You gave the penalty"),
        (lambda data: lk.lasso("y ~ .", data, [-1]), "penalty"),
    ],
)
def test_refusals(cement, call, cause):
    with pytest.raises(lk.LabkitError, match=cause):
        call(cement)
