"""What students type after R or statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import close, control, random_table

import labkit as lk

SMALL = pd.DataFrame(
    {
        "y": [4.1, 5.3, 7.9, 6.2, 9.4, 11.8, 9.9, 13.1, 16.4, 12.7, 17.2, 20.3],
        "x": range(1, 13),
        "z": [2.5, 1.1, 3.2, 0.7, 2.9, 4.1, 1.6, 3.3, 4.8, 0.9, 3.6, 5.2],
        "g": list("abc" * 4),
    }
)
AS_IN_R = [
    *("log1p(y) ~ x", "y ~ log(x, 2)", "y ~ log(x, base = 3)", "y ~ I((x - mean(x))^2)", "y ~ sin(2*pi*x/12)"),
    *("1/y ~ x", "y^0.5 ~ x", "(y^0.5 - 1)/0.5 ~ x", "y - z ~ x", "y ~ as.factor(g)",
    'y ~ relevel(factor(g), ref="b")'),
    *('y ~ factor(g, levels = c("c", "a", "b"))', "y ~ scale(x, scale = FALSE)", "y ~ poly(x, degree = 2, raw = T)"),
    *("y ~ I((z - median(z, na.rm = TRUE)) / sd(z)) + I(x / max(x))", "y ~ pmax(x - 6, 0) + atan(z) + ceiling(z)"),
    *("y ~ ifelse(x > 6, log(x - 6), 0)", "y ~ as.numeric(x > 3) + I(x %% 2)",
    'y ~ I(g %in% c("a", "b")) + I(!(z > 2))'),
    *("y ~ (x + z) * x", "y ~ g + x %in% g"),
]  # fmt: skip


def test_rs_spellings(r):
    wanted = r("".join(f"emit(sort(coef(lm({formula}, data))))\n" for formula in AS_IN_R), SMALL)
    for formula, want in zip(AS_IN_R, wanted, strict=True):
        fit = lk.ols(formula, SMALL)
        assert np.sort(fit.coefficients().estimate) == pytest.approx(want), formula
        assert lk.ols(fit.formula, SMALL).coefficients().equals(fit.coefficients())


@pytest.mark.parametrize(
    "formula",
    [
        *("np.log1p(y) ~ np.square(x)", "y ~ np.power(x, 2)", "y ~ np.cos(np.pi * x / 6)", 'Q("y") ~ Q("a b")'),
        *('y ~ C(g, Treatment("b"))', 'y ~ C(g, Treatment(reference="b"))', "y ~ C(g, Treatment(1))"),
        *("y ~ C(g, Treatment)", 'y ~ C(g, levels=["c", "a", "b"])', "y ~ standardize(x)", "y ~ np.log(Q('a b'))"),
        *("y ~ I((x - np.mean(x)) / np.std(x))", "y ~ I(x / np.std(x, ddof=1))", "y ~ np.where(x > 3, x, 0)"),
    ],
)
def test_statsmodels_spellings(formula):
    table = SMALL.assign(**{"a b": SMALL.z})
    close(lk.ols(formula, table).coefficients().estimate, smf.ols(formula, table).fit().params)


def test_a_summary_keeps_its_value_for_new_cases_and_a_column_beats_a_constant():
    fit = lk.ols("y ~ I(x - mean(x))", SMALL)
    close(fit.predict({"x": [6.5, 100]}).estimate[0], SMALL.y.mean())
    close(lk.ols("y ~ I(pi * T)", SMALL.assign(pi=SMALL.x, T=SMALL.z)).sigma, lk.ols("y ~ x:z", SMALL).sigma)


@pytest.mark.parametrize(
    ("typed", "pointer"),
    [
        ("fit.params", r"coefficients\(\)"),
        ("fit.rsquared", r"statistics\(\)"),
        ("fit.resid", r"influence\(\)"),
        ("fit.fit()", "already"),
        ("fit.predict(newdata=d)", "new cases first"),
        ("fit.without(np.where(d.y > 17))", "by their labels"),
        ("lk.lm", "lk.ols"),
        ("lk.stepwise('y ~ x', d, direction='both')", "lk.forward"),
        ("lk.read_data(b'', sep=';')", "delimiter="),
        ("lk.ols('y ~ x', d, wts=1)", "It takes formula, data, weights"),
    ],
)
def test_other_packages_names_point_to_ours(typed, pointer):
    with pytest.raises((AttributeError, lk.LabkitError), match=pointer):
        eval(typed, {"fit": lk.ols("y ~ x", SMALL), "d": SMALL, "lk": lk, "np": np})


def test_summary_and_the_formula_keyword():
    assert "adjusted R²" in str(lk.ols("y ~ x", SMALL).summary())
    for name in [name for name in lk.__all__ if name.endswith(("Explorer", "Builder", "Stepper", "Matrix", "explore"))]:
        close(getattr(lk, name)(formula="y ~ x", data=SMALL).analysis.fit.ss_resid, 26.856002331)


def test_weights_from_a_fit_that_left_out_a_row():
    table = SMALL.assign(x=SMALL.x.mask(SMALL.index == 3))
    weights = 1 / lk.ols("y ~ x", table).influence().fitted ** 2
    close(lk.ols("y ~ x", table, weights=weights).coefficients().estimate["x"], 1.29219106935)  # from R
    for lost in (weights.reset_index(drop=True), weights.to_numpy(), weights.set_axis(weights.index + 1)):
        with pytest.raises(lk.LabkitError, match="labels"):
            lk.ols("y ~ x", table, weights=lost)


def test_a_contrast_can_name_the_reference_level():
    fit, means = lk.ols("y ~ g", SMALL), SMALL.groupby("g").y.mean()
    for names in (("g[a]", "g[c]"), ("g[T.a]", "g[T.c]"), ("ga", "gc")):
        close(fit.combination(dict(zip(names, (1, -1), strict=True))).estimate, means.a - means.c)
    with pytest.raises(lk.LabkitError, match="reference level"):
        fit.combination({"g[a]": 1})


def test_max_steps(r, cement):
    path = lk.stepwise("y ~ .", cement, max_steps=3)
    assert (path.terms, path.stop_reason) == (("x1", "x2", "x4"), "The search stops: it was allowed 3 moves.")
    assert (lk.forward("y ~ .", cement, max_steps=1).terms, lk.forward("y ~ .", cement, max_steps=0).terms) == (
        ("x4",),
        (),
    )
    want = r("emit(coef(step(lm(y ~ ., data), steps = 1, trace = 0)))", cement)[0]
    close(lk.backward("y ~ .", cement, "aic", max_steps=1).fit.coefficients().estimate, want)


@pytest.mark.parametrize(
    "numbers", [range(1, 13), range(12), range(101, 113), [*range(1, 5), *range(7, 15)], range(12, 0, -1)]
)
def test_row_numbers_are_not_swept_in_whatever_their_name(numbers):
    table = SMALL.sort_values("y")[["y", "z"]].assign(Subj=numbers)
    with pytest.raises(lk.LabkitError, match="Subj, which only names the cases"):
        lk.stepwise("y ~ .", table)
    assert lk.ols("y ~ . + Subj", table).terms == ("z", "Subj")


@pytest.mark.parametrize("values", [range(2001, 2013), range(58, 70), range(0, 60, 5), [1, 2, 3] * 4])
def test_years_ages_and_doses_are_predictors(values):
    assert lk.ols("y ~ .", SMALL[["y", "z"]].assign(v=values)).terms == ("z", "v")


@pytest.mark.parametrize("right", ["0 + g + h", "a:g + a:h", "0 + g * h + a", "a + a:g", "g / a + b"])
def test_partial_anova_is_cars(r, right):
    table = random_table(3).eval("y = y + 9")
    df, ss = r(f"a <- Anova(lm(y ~ {right}, data)); emit(a$Df); emit(a$`Sum Sq`)", table, ["car"])
    close(lk.ols(f"y ~ {right}", table).anova("partial")[["df", "ss"]].T, [df, ss])


def test_a_range_holds_for_cases_that_a_new_formula_brings_in():
    table = SMALL.assign(z=SMALL.z.mask(SMALL.x == 12), w=SMALL.z.mask(SMALL.x == 11) ** 2)
    chooser = lk.explore(table)
    control(chooser, "Formula").value = "y ~ x + z"
    chooser.analysis.restrict("x", high=9)
    chooser.analysis.restore(9)
    for formula, out in (("y ~ x", (10, 11)), ("y ~ w", (11,)), ("y ~ x + g", (10, 11))):
        control(chooser, "Formula").value = formula
        assert chooser.analysis.dropped == out
    chooser.analysis.restrict("x")
    control(chooser, "Formula").value = "y ~ x + z"
    assert chooser.analysis.dropped == ()
