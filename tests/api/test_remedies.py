import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import close, random_table

import labkit as lk


def test_huber_matches_statsmodels_and_mass(r):
    plant = lk.load_dataset("stack_loss")
    got = lk.huber("Loss ~ .", plant)
    want = smf.rlm("Loss ~ Air + Temperature + Acid", plant, M=sm.robust.norms.HuberT()).fit()
    close(got.coefficients().estimate, want.params, 1e-4)
    code = "fit <- rlm(Loss ~ ., data, acc = 1e-12, maxit = 500); emit(summary(fit)$coefficients[, 1:2]); emit(fit$w)"
    numbers, weights = r(code, plant, ["MASS"])
    close(got.coefficients()[["estimate", "std_error"]].T.to_numpy().ravel(), numbers, 1e-6)
    close(got.weights(), weights, 1e-6)


@pytest.mark.parametrize("weights", [None, "Height"])
def test_box_cox_matches_car(r, weights):
    trees = lk.load_dataset("cherry_trees")
    code = f"""found <- powerTransform(lm(Volume ~ Diameter + Height, data, weights = {weights or "NULL"}))
        emit(found$lambda)"""
    close(lk.box_cox("Volume ~ Diameter + Height", trees, weights).estimate, r(code, trees, ["car"])[0], 0, 1e-4)


def test_box_cox_interval_matches_mass(r):
    trees = lk.load_dataset("cherry_trees")
    code = """b <- boxcox(Volume ~ ., data = data, lambda = seq(0, 1, 0.0002), plotit = FALSE)
        emit(c(b$x[which.max(b$y)], range(b$x[b$y > max(b$y) - qchisq(0.95, 1) / 2])))"""
    close(lk.box_cox("Volume ~ .", trees), r(code, trees, ["MASS"])[0], 0, 3e-4)


@pytest.mark.parametrize("ratio", [0.01, 1, 7])
def test_deming_is_the_principal_axis_once_the_errors_are_equal(ratio):
    table = random_table(2)
    scaled = np.column_stack([table.a, table.b / np.sqrt(ratio)])
    across, up = np.linalg.svd(scaled - scaled.mean(axis=0))[2][0]
    slope = up / across * np.sqrt(ratio)
    close(lk.deming("b ~ a", table, ratio), [table.b.mean() - slope * table.a.mean(), slope])


def test_deming_with_an_exact_x_is_least_squares():
    table = random_table(2)
    close(lk.deming("b ~ a", table, 1e30), smf.ols("b ~ a", table).fit().params)


def test_ridge_matches_mass(r, cement):
    [want] = r("emit(t(coef(lm.ridge(y ~ ., data, lambda = 13 * c(0, 0.01, 2)))))", cement, ["MASS"])
    close(lk.ridge("y ~ .", cement, [0, 0.01, 2]).to_numpy().ravel(), want)


def test_ridge_shares_a_slope_between_twins(cement):
    slopes = lk.ridge("y ~ x1 + twin", cement.assign(twin=cement.x1), 1e-9).iloc[0]
    close(slopes[["x1", "twin"]], [smf.ols("y ~ x1", cement).fit().params.x1 / 2] * 2, 1e-6)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda data: lk.box_cox("I(y - 80) ~ x1", data), "positive response.*case 8"),
        (lambda data: lk.box_cox("y ~ 0 + x1", data), "intercept"),
        (lambda data: lk.deming("y ~ x1 + x2", data), "one numeric predictor"),
        (lambda data: lk.deming("y ~ x1", data, 0), "variance_ratio"),
        (lambda data: lk.ridge("y ~ .", data, -1), "penalty"),
        (lambda data: lk.ridge("y ~ x1 + I(2 * x1)", data, 0), "no estimate"),
        (lambda data: lk.huber("I(2 * x1) ~ x1", data), "no scale"),
    ],
)
def test_refusals(cement, call, cause):
    with pytest.raises(lk.LabkitError, match=cause):
        call(cement)
