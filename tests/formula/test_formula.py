import numpy as np
import pandas as pd
import pytest
from helpers import close, random_table

import labkit as lk


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("a * h", "Intercept a h[v] a:h[v]"),
        ("(a + b + c)^2 - a:b", "Intercept a b c a:c b:c"),
        (". - g - h - w", "Intercept a b c d"),
        ("a - 1", "a"),
        ("-1 + a", "a"),
        ("0 + g + h", "g[p] g[q] g[r] h[v]"),
        ("a:h", "Intercept a:h[u] a:h[v]"),
        ("h / a", "Intercept h[v] h[u]:a h[v]:a"),
        ("g:h", "Intercept g[q] g[r] g[p]:h[v] g[q]:h[v] g[r]:h[v]"),
        ("0 + g:h", "g[p]:h[u] g[p]:h[v] g[q]:h[u] g[q]:h[v] g[r]:h[u] g[r]:h[v]"),
        ("factor(g,ref='r')", "Intercept factor(g,ref='r')[p] factor(g,ref='r')[q]"),
        ("I(a^2) + I(a**2)", "Intercept I(a^2)"),
        ("1", "Intercept"),
    ],
)
def test_coefficient_names(right, names):
    fit = lk.ols(f"y ~ {right}", random_table(0))
    assert list(fit.coefficients().index) == names.split()
    assert not fit.aliased
    close(lk.ols(fit.formula, random_table(0)).coefficients(), fit.coefficients())


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("I(n^2)", lambda t: t.n**2.0),
        ("I(n**4)", lambda t: t.n**4.0),
        ("I(a^2 + b^2)", lambda t: t.a**2 + t.b**2),
        ("I(-a^2)", lambda t: -(t.a**2)),
        ("np.log10(Solar.R) ", lambda t: np.log10(t["Solar.R"])),
        ("ln(yield)", lambda t: np.log(t["yield"])),
        ("sqrt(`a (mg), µ` + 1e-3)", lambda t: np.sqrt(t["a (mg), µ"] + 1e-3)),
        ("`a (mg), µ`", lambda t: t["a (mg), µ"]),
        ("I((g == 'q') * a)", lambda t: (t.g == "q") * t.a),
        ("I(a > 0 & b < 1)", lambda t: 1.0 * ((t.a > 0) & (t.b < 1))),
        ("scale(a)", lambda t: (t.a - t.a.mean()) / t.a.std()),
        ("{a * b}", lambda t: t.a * t.b),
    ],
)
def test_transforms(term, expected):
    table = random_table(1)
    table = table.assign(n=np.arange(len(table)) * 100_000, **dict.fromkeys(["Solar.R", "yield", "a (mg), µ"], table.w))
    close(
        lk.ols(f"y ~ {term}", table).coefficients(),
        lk.ols("y ~ x", table.assign(x=expected(table))).coefficients(),
        atol=0,
    )


def test_constants_stay_those_of_all_the_data():
    table = random_table(2)
    table.loc[0, "a"] = np.nan
    fit = lk.ols("y ~ center(a) + poly(b, 2)", table)
    fewer = fit.without([3, 4])
    by_hand = lk.ols("y ~ c + b + I(b^2)", table.assign(c=table.a - table.a.mean()).drop([3, 4]))
    close(fewer.predict(table.loc[1:3]), by_hand.predict(table.assign(c=table.a - table.a.mean()).loc[1:3]))
    close(
        lk.ols("y ~ center(a)", table).without([3, 4]).predict({"a": table.a.mean()}).estimate,
        lk.ols("y ~ center(a)", table).without([3, 4]).estimates[0],
    )


def test_the_reference_level_is_the_first_category_or_else_alphabetical():
    table = pd.DataFrame({"y": [1.0, 2, 4, 3, 7, 5], "g": ["Zebra", "ant", "Bee"] * 2})
    assert lk.ols("y ~ g", table).names == ("Intercept", "g[Bee]", "g[Zebra]")
    ordered = table.assign(g=pd.Categorical(table.g, ["unused", "Zebra", "ant", "Bee"]))
    assert lk.ols("y ~ g", ordered).names == ("Intercept", "g[ant]", "g[Bee]")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y b ~ a", "backticks"),
        ("y ~ a + a*a", r"write I\(a\^2\)"),
        ("y ~ a:b:a", r"write I\(a\^2\)"),
        ("y ~ bs(a, 3)", r"call bs\(\)\. Splines"),
        ("y ~ exp2(a)", r"call exp2\(\)\. Work it out"),
        ("y ~ sqtr(w)", "Did you mean 'sqrt'"),
        ("y ~ I(a - a.mean())", r"Write mean\(a\)"),
        ("y ~ max(a, b)", r"pmax\(a, b\)"),
        ("y ~ C(g, Sum)", "no Sum coding"),
        ("y ~ C(g, levels=['p', 'q'])", "lacks 'r'"),
        ("y ~ scale(a, center=FALSE)", "arithmetic in I"),
        ("y ~ d$a", "Write just a"),
        ("d$y ~ a", "just y"),
        ("y ~ log(d['w'])", "just w"),
        ("y ~ 'a'", "backticks"),
        ("y ~ a + offset(b)", "Subtract it"),
        ("y ~ a - typo", "no column 'typo'"),
        ("y ~ a - b", "b is not in the model"),
        ("y ~ a + y", "is the response"),
        ("y ~ a + a^2", r"Write I\(a\^2\)"),
        ("y + a", "needs a response, then ~"),
        ("y ~ a +", "Cannot read"),
        ("y ~ a b", "backticks"),
        ("y ~ 2 * a", "not a term"),
        ("y ~ 0", "nothing to fit"),
        ("y ~ log(a)", r"log\(a\) has no finite value for case \d+"),
        ("y ~ log(g)", "needs numbers"),
        ("y ~ lg(w)", "Did you mean 'log'"),
        ("y ~ C(g, ref='z')", "no level 'z'"),
        ("y ~ I(print(a))", "cannot call print"),
        ("y ~ I(a[0])", "only arithmetic"),
        ("y ~ I(a.real)", "no column 'a.real'"),
        ("g ~ a", "must be one number"),
    ],
)
def test_refusals_name_the_cause(formula, message):
    with pytest.raises(lk.LabkitError, match=message):
        lk.ols(formula, random_table(0))


def test_an_unseen_level_is_not_predicted_as_the_reference():
    with pytest.raises(lk.LabkitError, match="never saw g = 'z'"):
        lk.ols("y ~ g", random_table(0)).predict({"g": "z"})
