import numpy as np
import pytest
from helpers import close, random_table, reference

import labkit as lk
from labkit.regression.resampling import draw_folds

FORMULA = "y ~ a + b + c + g + a:g"


@pytest.mark.parametrize("criterion", ["p", "f", "bic", "cp", "adj_r2", "press"])
@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
def test_the_bootstrap_equals_selection_on_literally_repeated_rows(method, criterion):
    table, options = random_table(5, 60), {"criterion": criterion, "weights": "w"}
    got = lk.bootstrap_selection(FORMULA, table, 12, seed=4, method=method, **options)
    samples = [table.iloc[rows] for rows in np.random.default_rng(4).integers(60, size=(12, 60))]
    want = [" + ".join(getattr(lk, method)(FORMULA, sample, **options).terms) or "1" for sample in samples]
    assert got.models()["count"].to_dict() == {model: want.count(model) for model in want}
    assert got.terms().share["b"] == np.mean(["b" in model.split() for model in want])


def test_singular_samples_are_counted_and_left_out():
    table = random_table(1, 30).assign(rare=[1.0] + [0.0] * 29)
    lacking = sum(0 not in rows for rows in np.random.default_rng(0).integers(30, size=(200, 30)))
    got = lk.bootstrap_selection("y ~ a + rare", table, 200, method="backward")
    assert (got.singular, got.models()["count"].sum()) == (lacking, 200 - lacking)
    assert f"left out: {lacking}" in repr(got)


def test_the_bootstrap_works_with_more_terms_than_cases():
    assert lk.bootstrap_selection("y ~ (a + b + c + d)^2", random_table(0, 9), 30).terms().share.max() > 0


def test_batches_3_and_8_change_halds_model(cement):
    table = lk.leave_one_out_selection("y ~ .", cement)
    assert table[table.changes].terms.to_dict() == {3: "x1 + x3 + x4", 8: "x1 + x4"}


def test_cross_validation_equals_a_plain_loop():
    table, errors = random_table(8, 40), np.empty((2, 40))
    fold, once = draw_folds(40, 5, 1), lk.stepwise(FORMULA, table, weights="w").terms
    for number in range(5):
        train, test = table[fold != number], table[fold == number]
        for row, terms in enumerate([once, lk.stepwise(FORMULA, train, weights="w").terms]):
            errors[row, fold == number] = test.y - reference(terms, train, "w").predict(test)
    got = lk.cross_validate_selection(FORMULA, table, 5, seed=1, weights="w")
    close(got[["selection_outside", "selection_inside"]], np.sqrt(np.average(errors**2, axis=1, weights=table.w)))


def test_leaving_out_one_at_a_time_gives_press(cement):
    got = lk.cross_validate_selection("y ~ .", cement, folds=13)
    assert 13 * got.selection_outside**2 == pytest.approx(93.88, abs=0.005)
