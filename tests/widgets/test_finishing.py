"""The views that validate, shrink, check and predict, beside statsmodels and R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import close, control, panel, random_table, reference, rows, send, status

import labkit as lk
from labkit.regression.resampling import draw_folds
from labkit.scene.encoding import encode
from labkit.scene.marks import Points


def curves(view):
    return [mark.y for mark in panel(view, "errors").marks if isinstance(mark, Points)]


def forward_by_refitting(table):
    chosen = []
    for _ in "abcd":
        yield reference(chosen, table)
        chosen.append(
            min((each for each in "abcd" if each not in chosen), key=lambda each: reference([*chosen, each], table).ssr)
        )
    yield reference(chosen, table)


def test_the_three_errors_by_size():
    table = random_table(6, 50)
    view, (train, test) = lk.ValidationExplorer("y ~ a + b + c + d", table, seed=5), lk.split(table, seed=5)
    send(view, "size", 2)
    control(view, "Commit to this model").click()
    fold = draw_folds(35, 10, 5)
    squares = [
        [
            ((train.y[fold == each] - fit.predict(train[fold == each])) ** 2).sum()
            for fit in forward_by_refitting(train[fold != each])
        ]
        for each in range(10)
    ]
    fits = list(forward_by_refitting(train))
    tested = [np.mean((test.y - fit.predict(test)) ** 2) for fit in fits]
    close(curves(view), np.sqrt([[fit.ssr / 35 for fit in fits], np.sum(squares, axis=0) / 35, tested]))
    *setup, last = view.code().splitlines()
    exec("\n".join(setup), names := {"data": table})
    close(eval(last, names).rmse ** 2, tested[2])


def test_nothing_of_the_test_cases_shows_before_a_commitment():
    table = random_table(6, 50)
    other = table.assign(y=table.y.mask(table.index.isin(lk.split(table)[1].index), 99))
    views = [lk.ValidationExplorer("y ~ a + b + c + d", each) for each in (table, other)]
    assert encode(views[0].current_scene()) == encode(views[1].current_scene())
    send(views[0], "commit")
    send(views[0], "size", 3)
    assert status(views[0]).startswith("Nothing changed. You have seen the test error")
    control(views[0], "New split").click()
    assert np.isnan(curves(views[0])[2]).all() and list(rows(views[0], "splits")) == ["1"]


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_lasso_page_and_its_r_code_agree(r, weights):
    table = random_table(3)
    view = lk.RidgeExplorer("y ~ a + b + g", table, page="Lasso", penalty=0.2, weights=weights)
    *setup, last = view.code("r").splitlines()
    [want] = r("\n".join([*setup, f"emit({last})"]), table, ["glmnet"])
    close([float(cells[0].replace("−", "-")) for cells in rows(view, "slopes").values()], want[1:], 1e-3)
    for _ in range(30):
        send(view, "step", 1)
    assert {cells[0] for cells in rows(view, "slopes").values()} == {"0"}


def test_the_profiler_shows_an_interaction_in_the_other_panel(people):
    view, want = lk.Profiler("Metabol ~ Gastric * Sex", people), smf.ols("Metabol ~ Gastric * Sex", people).fit()
    for sex in ("Male", "Female"):
        send(view, "level", view.current_scene().names.index(f"Sex = {sex}"))
        band, *_, line, _, _ = panel(view, "profile-Gastric").marks
        frame = want.get_prediction(pd.DataFrame({"Gastric": line.x, "Sex": sex})).summary_frame()
        close([*line.y, *band.y], [*frame["mean"], *frame.mean_ci_lower, *frame.mean_ci_upper[::-1]])
    send(view, "drag", {"along": "Gastric", "x": 99})
    assert panel(view, "profile-Gastric").title == "Gastric = 5.2"
    assert "no such combination" in panel(view, "verdict").text  # no woman has so much


def test_the_profiler_undoes_a_log(mammals):
    view = lk.Profiler("log(Brain) ~ log(Body)", mammals, at={"body": 10})
    want = np.exp(smf.ols("np.log(Brain) ~ np.log(Body)", mammals).fit().predict(pd.DataFrame({"Body": [10]}))[0])
    assert panel(view, "verdict").text.startswith(f"Predicted median Brain (g): {want:.4g}.")
    control(view, "to").value = -1
    assert status(view).startswith("Nothing changed") and panel(view, "profile-Body").title == "Body = 10"


def test_the_residual_page_judges_afresh_when_a_case_is_dropped(people):
    view = lk.InfluenceExplorer("Metabol ~ Gastric * Sex", people, page="Checks")
    assert rows(view, "checks")["Outliers"][0] == "problem"
    send(view, "toggle", 31)
    assert rows(view, "checks")["Outliers"][0] != "problem"


def test_the_normal_band_holds_95_percent_of_each_rank():
    band = panel(lk.InfluenceExplorer("y ~ a", random_table(0, 20), page="Residuals"), "normal").marks[1]
    samples = np.sort(np.random.default_rng(0).normal(size=(20_000, 20)))
    close([band.y[0], band.y[-1]], np.quantile(samples[:, 0], [0.025, 0.975]), 0.02)


@pytest.mark.parametrize(
    ("kind", "button"), [(lk.ValidationExplorer, "New split"), (lk.StabilityExplorer, "New samples")]
)
def test_a_new_draw_is_named_even_where_no_number_changes(cement, kind, button):
    view = kind("y ~ .", cement, seed=4)
    control(view, button).click()
    assert any("(seed 5)" in each.title for row in view.current_scene().rows for each in row.panels)
