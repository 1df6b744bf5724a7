"""Seeded properties: what must not matter, and what must never crash."""

import random

import numpy as np
import pytest
from helpers import close, pages, random_table, send

import labkit as lk
from labkit.session.analysis import session_of

FORMULA = "y ~ a + b + c + g + h + a:g"


def results(formula, table):
    fit = lk.ols(formula, table, "w")
    slopes = fit.coefficients().drop("Intercept").sort_index()
    numbers = [
        slopes.t,
        fit.vif().vif.sort_index(),
        fit.influence().sort_index().loc[:, "leverage":],
        fit.statistics().r2,
    ]
    numbers.append(np.sort(lk.best_subsets(formula, table, weights="w").cp))
    return np.concatenate([np.ravel(each) for each in numbers]), list(
        lk.stepwise(formula, table, weights="w").steps().term
    )


@pytest.mark.parametrize("seed", range(15))
def test_row_order_column_order_and_units_do_not_matter(seed):
    table, rng = random_table(seed), np.random.default_rng(seed)
    changed = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    changed[["a", "b", "c", "y", "w"]] = changed[["a", "b", "c", "y", "w"]].add(
        [0, 1e4, 0, -50, 0]
    ) * 10.0 ** rng.integers(-12, 13, 5)
    (want, path), (got, same_path) = results(FORMULA, table), results("y ~ h + c + a + b + g + a:g", changed)
    close(got, want, 1e-7, 1e-8)
    assert path == same_path


@pytest.mark.parametrize("seed", range(8))
def test_closed_form_deletion_equals_refitting(seed):
    table = random_table(seed, 25)
    fit = lk.ols(FORMULA, table, "w")
    measures, dfbetas, deleted = fit.influence(), fit.dfbetas(), []
    for case in table.index:
        rest = lk.ols(FORMULA, table.drop(case), "w")
        shift, gap = fit.estimates - rest.estimates, fit.fitted - rest.predict(table).estimate
        close(dfbetas.loc[case], shift / (fit.coefficients().std_error / fit.sigma * rest.sigma), 1e-7, 1e-9)
        close(measures.cooks_d[case], (table.w * gap**2).sum() / (fit.p * fit.sigma**2))
        close(measures.dffits[case], gap[case] * np.sqrt(table.w[case] / measures.leverage[case]) / rest.sigma, 1e-7)
        deleted.append(table.w[case] * (table.y[case] - fit.fitted[case] + gap[case]) ** 2)
    close(fit.statistics().press, sum(deleted))


@pytest.mark.parametrize("seed", range(12))
def test_random_actions_never_crash_and_undo_always_restores(seed, tmp_path):
    rng, table = random.Random(seed), random_table(seed, 16)
    analysis = lk.Analysis(rng.choice([FORMULA, "y ~ 0 + g + h + a", "y ~ a * b"]), table)
    bench, names = lk.explore(analysis), analysis.terms
    actions = [
        lambda: analysis.drop(rng.sample(range(17), rng.randint(0, 5)), rng.choice(["", "why"])),
        lambda: analysis.restore(rng.choice([None, rng.randrange(16)])),
        lambda: analysis.restrict(rng.choice("aygz"), rng.choice([None, -1]), rng.uniform(-2, 3)),
        lambda: analysis.switch(rng.choice(names)),
        lambda: analysis.use(rng.sample(names, rng.randint(0, 2))),
        lambda: analysis.select(
            rng.choice(["forward", "backward", "stepwise"]), rng.choice(["p", "f", "cp", "press", "bic"])
        ),
        lambda: analysis.select(enter=rng.random(), keep=rng.sample(names, rng.randint(0, 1))),
        lambda: analysis.overrule(rng.choice([None, *names])),
        lambda: analysis.go_to(rng.randint(-1, 6)),
        lambda: analysis.bookmark("here"),
        lambda: analysis.jump("here"),
        analysis.reset,
    ]
    for _ in range(70):
        before, entries, estimates = (
            session_of(analysis).now.state,
            len(session_of(analysis).history.past),
            analysis.fit.estimates,
        )
        try:
            rng.choice(actions)()
        except lk.LabkitError:
            assert session_of(analysis).now.state == before
        if len(session_of(analysis).history.past) > entries:
            after = session_of(analysis).now.state
            analysis.undo()
            assert session_of(analysis).now.state == before
            close(analysis.fit.estimates, estimates, 0, 0)
            analysis.redo()
            assert session_of(analysis).now.state == after
        pages(bench).index = rng.randrange(6)
        send(bench, "page", rng.choice(bench.timeline.now.open.pages()))
        assert bench.dropped == analysis.dropped
    assert session_of(lk.Analysis.load(analysis.save(tmp_path / "a.json"))).now.state == session_of(analysis).now.state


def test_fuzzed_formulas_give_a_fit_or_a_labkit_error():
    rng, table, fitted = random.Random(1), random_table(0, 12), 0
    pieces = [
        *"abgwy.+-*:/^~(),`'\"[]{}=<>&|%\\0129 \n",
        "log(",
        "I(",
        "C(",
        "poly(",
        "scale(",
        "np.",
        "ref=",
        "1e999",
        "__import__",
        "é",
        "TRUE",
        "\0",
    ]

    def expression(depth):
        if not depth or rng.random() < 0.25:
            return rng.choice([*"abgwh", "0", "2", "-1", "0.5", "'p'", "1e300", "TRUE"])
        left, right = expression(depth - 1), expression(depth - 1)
        call = rng.choice(["log", "exp", "sqrt", "I", "C", "poly", "center", "scale", "abs"])
        operator = rng.choice([*"+-*/^:<&|", "==", "!="])
        return rng.choice(
            [
                f"{left} {operator} {right}",
                f"I({left} {operator} {right})",
                f"{call}({left})",
                f"{call}({left}, {right})",
            ]
        )

    for _ in range(6000):
        letters = list(f"{expression(1) if rng.random() < 0.2 else 'y'} ~ {expression(rng.randint(1, 3))}")
        for _ in range(rng.choice([0, 0, 1, 4])):
            letters.insert(rng.randrange(len(letters) + 1), rng.choice(pieces))
        try:
            fit = lk.ols("".join(letters), table)
        except lk.LabkitError:
            continue
        fitted += 1
        close(lk.ols(fit.formula, table).ss_resid, fit.ss_resid, 1e-6)
    assert fitted > 300
