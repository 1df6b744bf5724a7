from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import close, contains, press, random_table, reference

import labkit as lk

TERMS = ["a", "b", "c", "g", "h", "a:g"]
FORMULA = "y ~ " + " + ".join(TERMS)


def brute_force(table, method, criterion, weights, keep, intercept=True, terms=TERMS):
    """The textbook procedure, with a fresh statsmodels fit for each candidate."""
    fit = cache(lambda model: reference([term for term in terms if term in model], table, weights, intercept))
    scale = fit(frozenset(terms)).scale
    loss = {
        "aic": lambda each: each.aic,
        "bic": lambda each: each.bic,
        "adj_r2": lambda each: each.scale,
        "cp": lambda each: each.ssr / scale - 2 * each.df_resid,
        "press": press,
    }
    model, moves = frozenset(terms if method == "backward" else keep), []
    while True:
        adds = [t for t in terms if t not in model and all(s in model for s in terms if contains(t, s))]
        drops = [t for t in terms if t in model and t not in keep and not any(contains(s, t) for s in model)]
        adds, drops = adds * (method != "backward"), drops * (method != "forward")
        if criterion in loss:
            scores = {term: loss[criterion](fit(model ^ {term})) for term in adds + drops}
            best = min(scores, key=scores.get, default=None)
            move = best if best and scores[best] < loss[criterion](fit(model)) else None
        else:
            tests = {term: fit(model | {term}).compare_f_test(fit(model - {term})) for term in adds + drops}
            weakness = {term: p - 0.15 if criterion == "p" else 4 - f for term, (f, p, _) in tests.items()}
            move = max((t for t in drops if weakness[t] > 0), key=weakness.get, default=None)
            move = move or min((t for t in adds if weakness[t] < 0), key=weakness.get, default=None)
        if move is None:
            return moves
        model ^= {move}
        moves.append((move, fit(model).ssr, press(fit(model))))


@pytest.mark.parametrize("criterion", ["p", "f", "aic", "bic", "adj_r2", "cp", "press"])
@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize(("seed", "weights", "keep"), [(0, None, ()), (5, "w", ("c",))])
def test_every_method_and_criterion_equals_brute_force(seed, weights, keep, method, criterion):
    table = random_table(seed)
    steps = getattr(lk, method)(FORMULA, table, criterion=criterion, weights=weights, keep=keep).steps()
    expected = brute_force(table, method, criterion, weights, keep)
    assert steps.term.tolist() == [term for term, *_ in expected]
    close(steps[["ss_resid", "press"]].to_numpy().ravel(), [value for _, *values in expected for value in values])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("formula", [FORMULA, "y ~ 0 + g + h + a", "y ~ a:g + a:h + b", "y ~ g * h + I(a + b) + a + b"])
def test_every_candidate_is_the_test_between_two_printed_formulas(formula, seed):
    table = random_table(seed)
    for select in (lk.stepwise, lk.backward):
        path = select(formula, table, enter=0.5, remove=0.5)
        for step in range(path.last + 1):
            fit = path._path.fit_at(step)
            if fit.p:
                close(fit.estimates, lk.ols(str(fit.formula), table).estimates)
            for term, row in path.candidates(step + 1).query("eligible and df > 0").iterrows():
                other = fit.with_terms(set(fit.term_positions) ^ {fit.candidates.formula.position(term)})
                small, large = sorted([fit, other], key=lambda each: each.p)
                assert row.df == large.p - small.p
                close(row.f, (small.ss_resid - large.ss_resid) / row.df / large.sigma**2, rtol=1e-6)


def test_forward_picks_the_largest_partial_correlation(cement):
    candidates = lk.forward("y ~ .", cement).candidates(2)
    left = {name: reference(["x4"], cement.assign(y=cement[name])).resid for name in ["y", "x1", "x2", "x3"]}
    close(candidates.partial_r, pd.DataFrame(left).corr().y[1:])
    assert candidates.chosen.idxmax() == candidates.partial_r.abs().idxmax() == "x1"


def test_hierarchy_and_forced_terms_say_why(people):
    first = lk.stepwise("Metabol ~ Gastric * Sex + Alcohol", people, keep="Alcohol").candidates(1)
    assert first.note.to_dict() == {
        "Gastric": "",
        "Sex": "",
        "Alcohol": "forced in",
        "Gastric:Sex": "needs Gastric and Sex",
    }
    assert lk.forward("Metabol ~ Gastric * Alcohol", people, keep=["Alcohol:Gastric"]).fit.p == 4


def test_missing_values_are_left_out_once(cement):
    table = cement.assign(x3=cement.x3.mask(cement.index == 3))
    pd.testing.assert_frame_equal(lk.stepwise("y ~ .", table).steps(), lk.stepwise("y ~ .", cement.drop(3)).steps())


def test_ties_go_to_the_earlier_term(cement):
    table = cement.assign(twin=cement.x4 * 0.3 + 1)
    assert lk.forward("y ~ x1 + twin + x4", table).steps().term.tolist() == ["twin", "x1"]
    assert lk.forward("y ~ x1 + x4 + twin", table).steps().term.tolist() == ["x4", "x1"]
    assert lk.backward("y ~ x1 + x4 + twin", table).steps().term.tolist() == ["twin"]


def test_p_values_that_underflow_are_still_ranked():
    table = random_table(0, 5_000)
    table["y"] = 100 * (table.g == "q") + table.y
    table["proxy"] = table.y + np.random.default_rng(0).normal(0, 10, len(table))
    first = lk.forward("y ~ proxy + g", table).candidates(1)
    assert first.p_value.tolist() == [0, 0]
    assert first.chosen.tolist() == [False, True]


def test_more_predictors_than_cases():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(8, 20))).add_prefix("x").assign(y=rng.normal(size=8))
    path = lk.forward("y ~ .", table, enter=1)
    assert path.fit.df_resid == 1
    assert "would leave no error df" in path.stop_reason
    assert path.steps().cp.isna().all()
    for refused in (lambda: lk.backward("y ~ .", table), lambda: lk.forward("y ~ .", table, criterion="cp")):
        with pytest.raises(lk.LabkitError, match="no error df in 8 cases"):
            refused()


@pytest.mark.parametrize("criterion", ["p", "f", "aic", "adj_r2", "press"])
def test_a_perfect_fit_stops_with_a_reason(cement, criterion):
    path = lk.stepwise("y ~ .", cement.assign(y=0.1 * cement.x1 + cement.x4), criterion=criterion)
    assert path.terms == ("x1", "x4")
    assert "fits every case exactly" in path.stop_reason


def test_ending_with_no_terms(cement):
    path = lk.forward("y ~ .", cement, enter=1e-9)
    assert (path.terms, path.fit.formula, len(path.steps())) == ((), "y ~ 1", 0)
    assert list(path.steps().columns) == list(lk.forward("y ~ .", cement).steps().columns)
    assert "not below the 1e-09 needed" in repr(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"enter": 0.2, "remove": 0.1}, "for ever"),
        ({"criterion": "f", "enter": 2, "remove": 4}, "for ever"),
        ({"enter": 4}, "p-value from 0 to 1"),
        ({"criterion": "AIC"}, "Did you mean 'aic'"),
        ({"keep": "x9"}, "no term 'x9'"),
    ],
)
def test_bad_settings(cement, options, message):
    with pytest.raises(lk.LabkitError, match=message):
        lk.stepwise("y ~ .", cement, **options)
