import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import close, press, random_table, reference
from scipy import stats

import labkit as lk
from labkit.regression.distributions import f_log_p_value, normal_scores
from labkit.regression.partial import added_variable, smooth


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_statsmodels(seed, intercept, weights):
    table, terms = random_table(seed), ["a", "g", "a:g", "b", "np.log(w)"]
    fit = lk.ols(f"y ~ {int(intercept)} + " + " + ".join(terms), table, weights)
    theirs = reference(terms, table, weights, intercept)
    order = [name.replace("T.", "") for name in theirs.params.index]
    ours = fit.coefficients().loc[order]
    close(ours, np.column_stack([theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()]))
    close(fit.statistics()[["aic", "bic", "press"]], [theirs.aic + 2, theirs.bic + np.log(len(table)), press(theirs)])
    new = random_table(seed + 50, 6)
    expected = theirs.get_prediction(new, weights=np.ones(6)).summary_frame(alpha=0.1)
    close(fit.predict(new, level=0.9), expected.iloc[:, :4])
    close(fit.predict(new, "prediction", 0.9)[["ci_low", "ci_high"]], expected.iloc[:, 4:])
    test = theirs.t_test([{"b": 1, "np.log(w)": -2}.get(name, 0) for name in theirs.params.index])
    close(
        fit.combination({"b": 1, "np.log(w)": -2})[:4],
        [test.effect[0], test.sd.item(), test.tvalue.item(), test.pvalue],
    )


@pytest.mark.parametrize(
    "formula", ["y ~ a * g + poly(b, 2) + scale(c) + I(d > 0)", "y ~ 0 + a + b + c", "y ~ g * h + a"]
)
def test_agrees_with_r_and_car(r, formula):
    table = random_table(7)
    fit = lk.ols(formula, table, weights="w")
    theirs = r(
        f"""fit <- lm({formula}, data, weights = w); s <- summary(fit)
        emit(coef(fit)); emit(c(s$r.squared, s$adj.r.squared, s$fstatistic[1], AIC(fit), BIC(fit)))
        emit(anova(fit)[["Sum Sq"]]); emit(Anova(fit)[["F value"]]); emit(as.matrix(suppressWarnings(vif(fit)))[, 1])
        emit(t(dfbetas(fit)))
        emit(rbind(fitted(fit), resid(fit), hatvalues(fit), rstandard(fit), rstudent(fit),
                   cooks.distance(fit), dffits(fit), covratio(fit)))""",
        table,
        ["car"],
    )
    ours = [fit.coefficients().estimate, fit.statistics()[["r2", "adj_r2", "f", "aic", "bic"]]]
    ours += [fit.anova("sequential").ss, fit.anova("partial").f, fit.vif().vif, fit.dfbetas(), fit.influence()]
    for got, want in zip(ours, theirs, strict=True):
        close(np.ravel(got), want)


@pytest.mark.parametrize("seed", range(4))
def test_closed_form_deletion_equals_refitting(seed):
    table = random_table(seed, 18)
    fit = lk.ols("y ~ a + b + g", table, weights="w")
    cases, errors = fit.influence(), fit.coefficients().std_error / fit.sigma
    for case in table.index:
        refit = lk.ols("y ~ a + b + g", table.drop(case), weights="w")
        close(fit.without(case).coefficients(), refit.coefficients())
        shift = fit.coefficients().estimate - refit.coefficients().estimate
        close(fit.dfbetas().loc[case], shift / (refit.sigma * errors))
        moved = cases.fitted - refit.predict(table).estimate
        close(cases.cooks_d[case], (table.w * moved**2).sum() / (fit.p * fit.sigma**2))
        close(cases.dffits[case], moved[case] * table.w[case] ** 0.5 / (refit.sigma * cases.leverage[case] ** 0.5))


def test_a_wild_outlier_keeps_its_studentized_residual():
    table = random_table(0)
    table.loc[5, "y"] = 1e10
    others = lk.ols("y ~ a", table.drop(5)).predict(table.loc[[5]], "prediction").iloc[0]
    close(lk.ols("y ~ a", table).influence().studentized[5], (1e10 - others.estimate) / others.std_error, rtol=1e-5)


def test_tall_data_are_factored_in_blocks_without_changing_the_answer():
    table = random_table(1, 9_001)
    fit, theirs = lk.ols("y ~ a + b", table), reference(["a", "b"], table)
    close(fit.coefficients().std_error, theirs.bse)
    close(fit.influence().leverage, sm.OLS(table.y, theirs.model.exog).fit().get_influence().hat_matrix_diag)


def test_aliased_columns_are_named_and_get_no_estimate(cement):
    table = cement.assign(both=cement.x1 + 2 * cement.x2, flat=0.1, zero=0)
    fit = lk.ols("y ~ x1 + x2 + both + flat + zero + x4", table)
    assert fit.aliased == {"both": ["x1", "x2"], "flat": ["Intercept"], "zero": []}
    assert "both has no estimate: it is an exact combination of x1 and x2." in repr(fit)
    close(fit.coefficients().dropna(), lk.ols("y ~ x1 + x2 + x4", cement).coefficients())
    close(fit.predict(table).estimate, fit.influence().fitted)
    with pytest.raises(lk.LabkitError, match="cannot be predicted"):
        fit.predict(table.assign(both=1))
    with pytest.raises(lk.LabkitError, match="cannot be estimated"):
        fit.combination({"both": 1})


def test_leverage_one_is_nan_with_a_reason(cement):
    fit = lk.ols("y ~ x1 + odd", cement.assign(odd=cement.index == 4))
    row = fit.influence().loc[4]
    assert row.leverage == 1
    assert row["standardized":].isna().all()
    assert fit.influence().drop(4).notna().all(axis=None)
    assert "Leverage is 1 for 4" in repr(fit)


def test_missing_values_and_zero_weights_are_left_out_and_named(cement):
    table = cement.assign(x1=cement.x1.mask(cement.index == 2), w=1.0 * (cement.index != 5))
    fit = lk.ols("y ~ .", table, weights="w")
    assert fit.left_out == {"missing values": [2], "weight 0": [5]}
    close(fit.statistics(), lk.ols("y ~ .", cement.drop([2, 5])).statistics())


@pytest.mark.parametrize(
    ("reduced", "full", "message"),
    [
        ("y ~ x1 + x3", "y ~ x1 + x2 + x4", "not nested: the full one lacks x3"),
        ("y ~ x1 + x2", "y ~ x1", "reduced model first"),
        ("y ~ x1", "y ~ I(2 * x1)", "same model"),
        ("log(y) ~ x1", "y ~ x1 + x2", "different responses"),
        ("y ~ x1", "y ~ x1 + gappy", "not fitted to the same cases: only one has 3"),
        ("y ~ x1", "y ~ 0 + x1 + x2", "lacks Intercept"),
    ],
)
def test_compare_refuses(cement, reduced, full, message):
    table = cement.assign(gappy=cement.x2.mask(cement.index == 3))
    with pytest.raises(lk.LabkitError, match=message):
        lk.compare(lk.ols(reduced, table), lk.ols(full, table))


def test_compare_judges_nesting_by_the_columns():
    table = random_table(2)
    test = lk.compare(lk.ols("y ~ I(a + b)", table), lk.ols("y ~ b + a + g", table))
    close(
        test[["f", "p_value", "df"]], reference(["a", "b", "g"], table).compare_f_test(reference(["I(a + b)"], table))
    )
    with pytest.raises(lk.LabkitError, match="different weights"):
        lk.compare(lk.ols("y ~ a", table), lk.ols("y ~ a + b", table, "w"))


@pytest.mark.parametrize("weights", [None, "w"])
def test_added_variable_plot_is_two_sets_of_residuals(weights):
    table = random_table(3)
    fit = lk.ols("y ~ a + b + c", table, weights)
    x, y = added_variable(fit._fit, 2, sm.add_constant(table[["a", "b", "c"]]).to_numpy(), table.y.to_numpy())
    close(x, reference(["a", "c"], table.assign(y=table.b), weights).resid)
    close(y, reference(["a", "c"], table, weights).resid)


def test_smooth_is_lowess():
    table = random_table(4)
    at = np.linspace(table.a.min(), table.a.max(), 9)
    close(smooth(table.a.to_numpy(), table.y.to_numpy(), at), sm.nonparametric.lowess(table.y, table.a, it=0, xvals=at))


def test_against_r_in_the_far_tail_and_for_normal_scores(r):
    values = pd.DataFrame({"v": [3.0, -1, 7, 2, 0.5]})
    log_p, scores = r(
        "emit(pf(c(2, 4e3, 9e4), c(1, 3, 2), 900, lower.tail = FALSE, log.p = TRUE));"
        "emit(qqnorm(data$v, plot.it = FALSE)$x)",
        values,
    )
    close(f_log_p_value(np.array([2, 4e3, 9e4]), np.array([1.0, 3, 2]), np.full(3, 900.0)), log_p, rtol=1e-6)
    close(normal_scores(values.v.to_numpy()), scores)


def test_ratio_interval_covers_about_as_often_as_it_claims():
    rng, x = np.random.default_rng(0), random_table(0)
    intervals = [
        lk.ols("y ~ a + b", x.assign(y=3 * x.a + 2 * x.b + rng.normal(size=len(x)))).ratio({"a": 1}, {"b": 1})
        for _ in range(300)
    ]
    assert stats.binomtest(sum(each.ci_low < 1.5 < each.ci_high for each in intervals), 300, 0.95).pvalue > 0.01


def test_results_cannot_be_changed_through_their_tables(cement):
    fit = lk.ols("y ~ x1 + x2", cement)
    before = repr(fit), fit.influence(), fit.dfbetas()
    for table in (fit.coefficients(), fit.influence(), fit.dfbetas(), fit.vif()):
        table.iloc[:] = 0.0
        table.index.name = table.columns.name = "changed"
    cement.loc[1, "y"] = 0
    assert repr(fit) == before[0]
    pd.testing.assert_frame_equal(fit.influence(), before[1])
    pd.testing.assert_frame_equal(fit.dfbetas(), before[2])
