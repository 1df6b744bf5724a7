"""The checks of a model beside R's lmtest, car and nortest, and how often they cry wolf."""

import html

import numpy as np
import pandas as pd
import pytest
from helpers import close, random_table, reference

import labkit as lk

IN_R = """
    both <- function(test) emit(c(test$statistic, test$p.value))
    both(resettest(fit)); both(bptest(fit)); both(dwtest(fit, iterations = 100)); both(sf.test(rstandard(fit)))
    worst <- outlierTest(fit, cutoff = Inf); emit(c(worst$rstudent[1], min(worst$bonf.p[1], 1, na.rm = TRUE)))
"""


@pytest.mark.parametrize("n", [12, 45, 99, 100, 700])
def test_the_tests_are_rs(r, n):
    table = random_table(n, n)
    table["y"] += np.sin(np.arange(n) / 3) / 3
    want = r("fit <- lm(y ~ a + b + g, data)" + IN_R, table, ["lmtest", "car", "nortest"])
    got = lk.ols("y ~ a + b + g", table).check().loc[["curvature", "spread", "order", "normality", "outliers"]]
    close(got[["statistic", "p_value"]], want, 1e-6, 1e-9)


def test_each_terms_curvature_is_cars(r):
    table = random_table(3).eval("y = y + a * a / 4")
    code = """fit <- lm(y ~ a * h + log(w) + g, data)
        shown <- capture.output(tests <- residualPlots(fit, plot = FALSE)); emit(t(tests[c("a", "log(w)"), ]))"""
    [want] = r(code, table, ["car"])
    got = lk.ols("y ~ a * h + log(w) + g", table).check().filter(like="curvature in", axis=0)
    close(np.column_stack([got.statistic**0.5, got.p_value]).ravel(), np.abs(want))


def test_with_weights_curvature_is_the_test_of_an_added_square():
    table = random_table(3)
    want = reference(["a", "b", "I(a**2)"], table, "w").pvalues.iloc[-1]
    close(lk.ols("y ~ a + b", table, "w").check().p_value["curvature in a"], want)


def sound(seed, n):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abce"))
    return table.eval("y = a + b / 2 + e")


@pytest.mark.parametrize("n", [30, 300])
def test_a_sound_model_is_seldom_told_of_a_problem(n):
    told = [(lk.ols("y ~ a + b + c", sound(seed, n)).check().verdict == "problem").any() for seed in range(300)]
    assert np.mean(told) < 0.09


@pytest.mark.parametrize(
    ("check", "spoil"),
    [
        ("curvature in b", lambda t: t.assign(y=t.y + t.b**2 / 2)),
        ("spread", lambda t: t.assign(y=t.a + t.e * np.exp(t.a / 2))),
        ("normality", lambda t: t.assign(y=t.a + np.exp(t.e))),
        ("order", lambda t: t.assign(y=t.y + np.sin(t.index / 9))),
        ("outliers", lambda t: t.assign(y=t.y + 8 * (t.index == 7))),
        ("influence", lambda t: t.assign(a=t.a + 20 * (t.index == 7))),
        ("collinearity", lambda t: t.assign(c=t.a + t.c / 9)),
    ],
)
def test_each_fault_is_found_and_cautioned_about(check, spoil, tmp_path):
    study = lk.Analysis("y ~ a + b + c", spoil(sound(1, 200)))
    found = study.fit.check().loc[check]
    assert (found.verdict, bool(found.remedy)) == ("problem", True)
    cautions = study.report(tmp_path / "r.html").read_text("utf-8").partition("Cautions")[2].partition("</ul>")[0]
    assert {"influence": "cook"}.get(check, check) in html.unescape(cautions).lower()


def test_a_harmless_bend_in_a_large_table_is_no_problem():
    table = sound(0, 50_000).eval("y = y + a * a / 30")
    assert lk.ols("y ~ a + b", table).check().verdict["curvature in a"] == "real but small"


def test_the_report_has_the_authors_words_as_text(cement, tmp_path):
    words = {"question": "Is <b>x1</b> needed?", "interpretation": "{{ 7 * 7 }}", "conclusion": "Yes & no.\n\nMostly."}
    for author in (lk.Analysis("y ~ x1", cement), lk.ModelBuilder("y ~ x1", cement)):
        page = author.report(tmp_path / "r.html", **words).read_text("utf-8")
        assert all(html.escape(text) in page for text in words.values()) and "Selection" not in page
