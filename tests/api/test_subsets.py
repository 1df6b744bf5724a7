import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import close, contains, press, printed, random_table, reference

import labkit as lk
from labkit import progress
from labkit.engine import branch_and_bound

TERMS = ["a", "b", "g", "h", "a:g", "g:h"]


def correlated(seed, n, k):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, k)) @ (np.eye(k) + rng.normal(size=(k, k)) * rng.choice([0, 0.3, 1]))
    y = x @ (rng.normal(size=k) * rng.integers(0, 2, k)) * rng.choice([0, 0.3, 1]) + rng.normal(size=n)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def test_hald(cement):
    table = lk.all_subsets("y ~ .", cement).set_index("terms")
    assert len(table) == 16
    assert table.loc["x1 + x2", ["ss_resid", "cp", "press"]].tolist() == list(map(printed, ["57.90", "2.68", "93.88"]))
    assert (table.press.idxmin(), table.press.min()) == ("x1 + x2 + x4", printed("85.35"))
    assert list(lk.best_subsets("y ~ .", cement).terms) == ["1", "x4", "x1 + x2", "x1 + x2 + x4", "x1 + x2 + x3 + x4"]


@pytest.mark.parametrize(("weights", "intercept", "keep"), [(None, True, []), ("w", True, ["h"]), (None, False, [])])
def test_all_subsets_are_the_hierarchical_models_as_statsmodels_fits_them(weights, intercept, keep):
    table = random_table(3)
    got = lk.all_subsets(f"y ~ {int(intercept)} + {' + '.join(TERMS)}", table, keep, weights).set_index("terms")
    allowed = [
        terms
        for size in range(1 - intercept, 7)
        for terms in combinations(TERMS, size)
        if set(keep) <= set(terms) and all(part in terms for term in terms for part in TERMS if contains(term, part))
    ]
    assert len(got) == len(allowed)
    for terms in allowed:
        want = reference(terms, table, weights, intercept)
        row = got.loc[" + ".join(terms) or "1"]
        close(row[["p", "ss_resid", "aic", "press"]], [len(want.params), want.ssr, want.aic + 2, press(want)])


@pytest.mark.parametrize("seed", range(60))
def test_best_subsets_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr(branch_and_bound, "BATCH_NUMBERS", [300, 300_000][seed % 2])
    rng, table = np.random.default_rng(seed), correlated(seed, 70, 8)
    table["x7"] = table.x0 - table.x1 + 10.0 ** -rng.integers(0, 7) * rng.normal(size=70)
    table[["g", "h", "w"]] = random_table(seed, 70)[["g", "h", "w"]]
    table["y"] += (table.g == "q") * table.x0
    formula = "y ~ " + ["", "0 + "][seed % 7 == 0] + " + ".join(table.columns[:8])
    formula += ["", " + g + h", " + g * x0 + x1:x2 + h", " + g * h * x3", " + poly(x4, 3):x5"][seed % 5]
    options = {"keep": ["x2"] * (seed % 3 == 0), "weights": "w" if seed % 4 == 0 else None}
    n_best = [1, 1, 2, 7][seed % 4]
    want = lk.all_subsets(formula, table, **options).groupby("p").head(n_best)
    got = lk.best_subsets(formula, table, n_best, **options)
    assert got.terms.is_unique
    close(got.drop(columns=["terms", "r2", "adj_r2"]), want.drop(columns=["terms", "r2", "adj_r2"]), 1e-6, 1e-6)


def test_best_subsets_match_leaps_beyond_brute_force(r):
    table = correlated(1, 200, 22)
    [want] = r("emit(summary(regsubsets(y ~ ., data, nvmax = 22, nbest = 3))$rss)", table, ["leaps"])
    close(lk.best_subsets("y ~ .", table, 3).ss_resid[1:], want)


def test_aliased_columns_and_too_few_cases(cement):
    for table in (cement.assign(x5=cement.x1 + cement.x2, x6=7.0), cement.head(4)):
        everything = lk.all_subsets("y ~ .", table)
        for row in everything.itertuples():
            fit = lk.ols(f"y ~ {row.terms}", table)
            close([row.p, row.ss_resid], [fit.p, fit.ss_resid])
        close(lk.best_subsets("y ~ .", table).ss_resid, everything.groupby("p").ss_resid.min())
    wide = correlated(0, 60, 20)
    with pytest.raises(lk.LabkitError, match="determine twin"):
        lk.best_subsets("y ~ .", wide.assign(twin=wide.x3))
    with pytest.raises(lk.LabkitError, match=r"no error df.*lk\.forward"):
        lk.best_subsets("y ~ .", wide.head(15))


def test_nothing_to_choose_and_a_perfect_fit(cement):
    assert list(lk.best_subsets("y ~ 1", cement).terms) == ["1"]
    assert list(lk.best_subsets("y ~ x1", cement, keep="x1").terms) == ["x1"]
    exact = correlated(2, 80, 30).eval("y = x3 - x9")
    assert lk.best_subsets("y ~ .", exact).iloc[2][["terms", "ss_resid"]].tolist() == ["x3 + x9", 0]


def test_limits_point_onward():
    assert len(lk.all_subsets("y ~ .", correlated(0, 20, 17), keep="x0")) == 65_536
    tracemalloc.start()
    with pytest.raises(lk.LabkitError, match="best_subsets"):
        lk.all_subsets("y ~ .", correlated(0, 60, 50))
    assert tracemalloc.get_traced_memory()[1] < 50e6
    tracemalloc.stop()
    with pytest.raises(lk.LabkitError, match="up to 50 terms"):
        lk.best_subsets("y ~ .", correlated(0, 60, 51))
    with pytest.raises(lk.LabkitError, match="n_best"):
        lk.best_subsets("y ~ .", correlated(0, 60, 5), 0)


def test_a_slow_search_shows_progress_and_survives_an_interrupt(monkeypatch, capsys):
    table = correlated(0, 60, 12)
    before = lk.best_subsets("y ~ .", table)
    assert capsys.readouterr().err == ""

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(progress, "QUIET_SECONDS", 0)
        patch.setattr(branch_and_bound, "_without_direction", interrupt)
        with pytest.raises(KeyboardInterrupt):
            lk.best_subsets("y ~ .", table)
    assert "Searching" in capsys.readouterr().err
    assert lk.best_subsets("y ~ .", table).equals(before)
