"""Awkward tables and models: the right result or a clear error, in the functions and in every view."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import (
    VIEW_CLASSES,
    close,
    control,
    pages,
    panel,
    random_table,
    reference,
    rows,
    send,
    status,
    visit_every_page,
)

import labkit as lk
from labkit.formula.expression import quote
from labkit.scene.marks import Points, Status

VIEWS = [name for name in VIEW_CLASSES if not name.endswith("Demo")]
BASE = random_table(4, 24)
ODD = ["<b>x</b>", 'a "b" $c$ \\frac', "class", "Solar.R", "体重 kg"]
GAPPY = BASE.assign(a=BASE.a.mask(BASE.index % 7 == 1), c=BASE.c.mask(BASE.index == 4))
NULLABLE = BASE.convert_dtypes().assign(g=BASE.g.astype("string"), flag=pd.array([*(BASE.b[1:] > 0), None], "boolean"))
FITTABLE = {
    "gaps in some candidates": ("y ~ a + b + c", GAPPY),
    "text labels": ("y ~ a + g", BASE.set_axis([f"<i>$\\{row}$" for row in range(24)])),
    "dates for labels": ("y ~ a", BASE.set_axis(pd.date_range("2020", periods=24))),
    "nullable columns": ("y ~ a * flag + g", NULLABLE),
    "an unused level": ("y ~ a * g", BASE.assign(g=pd.Categorical(BASE.g, list("zpqr")))),
    "odd names": (
        f"{quote(ODD[0])} ~ .",
        BASE[["y", "a", "b", "c", "g"]].replace({"p": "<b>$p"}).set_axis(ODD, axis=1),
    ),
    "a duplicated column": ("y ~ a + b + twin", BASE.assign(twin=BASE.a)),
    "a constant column": ("y ~ one + a", BASE.assign(one=3.0)),
    "only a constant column": ("y ~ one", BASE.assign(one=0.0)),
    "a dependent column": ("y ~ a + b + total", BASE.eval("total = a + b")),
    "an empty cell": ("y ~ g * h", BASE.query("g != 'p' or h != 'u'")),
    "p-values that underflow": ("y ~ a + g + b", random_table(0, 300).eval("y = a + 3 * (g == 'p') + 1e-9 * y")),
    "nothing worth choosing": ("d ~ w", BASE),
    "a perfect fit": ("y ~ a + b + c", BASE.eval("y = 20 + a - b")),
    "fewer cases than terms": ("y ~ a + b + c + d + w", BASE.head(4)),
    "leverage 1": ("y ~ a + alone", BASE.assign(alone=BASE.index == 5)),
    "one residual df": ("w ~ a + b", BASE.head(4)),
    "no residual df": ("w ~ a", BASE.head(2)),
    "extreme scales": ("y ~ a + b + c", BASE.eval("a = a * 1e-12\nb = b * 1e12\nc = c * 60 + 1.7e9\ny = y * 1e-12")),
    "no intercept": ("w ~ 0 + g + h + a", BASE),
    "no terms": ("w ~ 1", BASE),
    "many levels": ("y ~ a + many", random_table(0, 60).assign(many=np.resize(list("abcdefghijklmnopqrst"), 60))),
    "polynomials": ("w ~ poly(a, 2) * h + I(b^2)", BASE),
}
NOTHING_TO_SHOW = {  # and the view says why
    "RidgeExplorer": [
        *("a duplicated column", "a constant column", "only a constant column", "a dependent column", "an empty cell"),
        *("fewer cases than terms", "no intercept", "no terms"),
    ],
    "PartialResidualExplorer": ["only a constant column", "an empty cell", "no terms"],
    "CollinearityExplorer": [
        *("text labels", "dates for labels", "nullable columns", "an unused level", "a constant column", "leverage 1"),
        *("only a constant column", "an empty cell", "fewer cases than terms", "no residual df", "no intercept"),
        *("no terms", "many levels", "polynomials", "nothing worth choosing", "a perfect fit"),
    ],
    "HuberExplorer": ["no residual df"],
    "ValidationExplorer": ["leverage 1", "no residual df", "many levels"],
    "Profiler": ["no terms"],
}


@pytest.mark.parametrize("case", FITTABLE)
def test_every_page_of_every_view_and_every_export(case, tmp_path):
    formula, table = FITTABLE[case]
    untouched = table.copy()
    for name in VIEWS:
        try:
            view = getattr(lk, name)(formula, table)
        except lk.LabkitError:
            assert name in ("HuberExplorer", "BoxCoxExplorer")  # each takes only some models, and says which
            continue
        for _ in range(2):
            visit_every_page(view)
            send(view, "toggle", 1)
        pages(view).index = 0
        is_blank = view.current_scene().rows[0].panels[0].title == "Nothing to show"
        assert is_blank == (case in NOTHING_TO_SHOW.get(name, ())), name
        control(view, "More").value = True
        if name in ("InfluenceExplorer", "ModelBuilder") and case in ("odd names", "text labels", "no residual df"):
            assert view.figure()._repr_png_()
        view.close()
    analysis = lk.Analysis(formula, table)
    assert "<b>" not in analysis.report(tmp_path / "report.html").read_text("utf-8") + analysis.fit._repr_html_()
    assert (
        lk.Analysis.load(analysis.save(tmp_path / "saved.json")).fit.coefficients().equals(analysis.fit.coefficients())
    )
    assert table.equals(untouched)


@pytest.mark.parametrize("case", FITTABLE)
def test_every_function_answers_or_explains(case):
    formula, table = FITTABLE[case]
    fit = lk.ols(formula, table)
    tables = [
        fit.coefficients(),
        fit.influence(),
        fit.dfbetas(),
        fit.vif(),
        *map(fit.anova, ("overall", "sequential", "partial")),
    ]
    assert all(isinstance(each, pd.DataFrame) for each in tables)
    close(fit.predict(table.loc[fit.influence().index]).estimate, fit.fitted, 1e-6, 1e-6 * np.abs(fit.fitted).max())
    calls = [
        lk.all_subsets,
        lk.best_subsets,
        lk.bootstrap_selection,
        lk.leave_one_out_selection,
        lk.huber,
        lk.box_cox,
        lk.deming,
        lk.shrink,
        lk.compare_methods,
        lambda *given: lk.shrink(*given, "ridge", folds=2).predict(table),
        lambda *given: lk.ols(*given).check(),
        lambda *given: lk.ols(*given).score(table),
    ]
    calls += [lambda *given: lk.ridge(*given, 0.1), lambda *given: lk.cross_validate_selection(*given, folds=2)]
    for method in (lk.forward, lk.backward, lk.stepwise):
        calls += [
            lambda *given, by=by, method=method: method(*given, by) for by in ("p", "f", "aic", "cp", "adj_r2", "press")
        ]
    for call in calls:
        try:
            assert repr(call(formula, table))
        except lk.LabkitError as error:
            assert len(str(error)) < 260


def test_labels_do_not_shift_when_rows_are_left_out():
    view = lk.InfluenceExplorer("y ~ a + c", GAPPY)
    send(view, "toggle", view.current_scene().names.index("9"))
    want = smf.ols("y ~ a + c", GAPPY.drop(9)).fit()
    close(view.fit.influence().leverage, want.get_influence().hat_matrix_diag)
    assert view.fit.influence().index.equals(want.resid.index)


def test_selection_with_gaps_compares_models_on_the_same_cases():
    path = lk.forward("y ~ a + b + c", GAPPY, enter=1)
    close(path.candidates(1).f["b"], reference(["b"], GAPPY.dropna()).fvalue)


@pytest.mark.parametrize("case", ["nullable columns", "an unused level"])
def test_column_types_give_the_plain_fit(case):
    formula, table = FITTABLE[case]
    plain = pd.DataFrame({name: column.tolist() for name, column in table.dropna().items()})
    close(np.sort(lk.ols(formula, table).estimates), np.sort(smf.ols(formula, plain).fit().params))


def test_extreme_scales_and_a_timestamp_give_the_same_tests():
    close(lk.ols(*FITTABLE["extreme scales"]).coefficients().t[1:], reference("abc", BASE).tvalues[1:], 1e-6)


def test_selection_endings():
    assert lk.forward(*FITTABLE["p-values that underflow"]).terms[:2] == ("a", "g")
    assert lk.stepwise(*FITTABLE["nothing worth choosing"], enter=1e-6).fit.formula == "d ~ 1"
    assert "exactly" in lk.forward(*FITTABLE["a perfect fit"]).stop_reason
    assert lk.backward(*FITTABLE["a duplicated column"]).steps().term.iloc[0] == "twin"


@pytest.mark.parametrize(
    ("arguments", "weights", "cause"),
    [
        (("y ~ a", BASE.assign(y=2)), None, "y is 2 in every case"),
        (("y ~ a", BASE), -BASE.w, "Case 0 has weight"),
        (("y ~ a", BASE), 0 * BASE.w, "positive weight"),
        (("y ~ log(w)", BASE.assign(w=BASE.index)), None, "case 0, where w is 0"),
        (("log(y) ~ a", BASE), None, "no finite value for case"),
        (("y ~ a", BASE.assign(a=BASE.a.mask(BASE.index == 3, np.inf))), None, "case 3, where a is inf"),
        (("y ~ Solar.r2", BASE.rename(columns={"a": "Solar.R"})), None, r"Did you mean 'Solar\.R'"),
        (("y = a + b", BASE), None, "~"),
        ((BASE, "y ~ a"), None, "formula first"),
        (("y ~ .", BASE.assign(Subject=range(24))), None, "Subject, which only names the cases"),
    ],
)
def test_refusals_are_short_and_the_same_everywhere(arguments, weights, cause):
    for call in (
        lk.ols,
        lk.stepwise,
        lk.all_subsets,
        lk.bootstrap_selection,
        lk.explore,
        *(getattr(lk, name) for name in VIEWS if name != "HuberExplorer"),
    ):
        with pytest.raises(lk.LabkitError, match=cause) as caught:
            call(*arguments, weights=weights)
        assert len(caught.value._render_traceback_()) == 1


def test_repeated_labels_an_unseen_level_and_backward_without_error_df():
    twice = BASE.set_axis([*range(12)] * 2)
    close(lk.ols("y ~ a", twice).estimates, reference("a", BASE).params)
    for refused, cause in (
        (lambda: lk.ols("y ~ a", twice).without(3), "Several cases have the label"),
        (lambda: lk.explore("y ~ a", twice), "Several cases have the label"),
        (lambda: lk.ols("y ~ g", BASE).predict({"g": "z"}), "never saw g = 'z'"),
        (lambda: lk.backward(*FITTABLE["fewer cases than terms"]), "Use forward or stepwise"),
    ):
        with pytest.raises(lk.LabkitError, match=cause):
            refused()


def test_changing_the_table_afterwards_changes_no_result():
    table = BASE.copy()
    results = lk.ols("y ~ a + g", table, "w"), lk.stepwise("y ~ a + g", table), lk.Analysis("y ~ a + g", table, table.w)
    table.loc[:, ["y", "a", "w"]], table.index.name = 1.0, "changed"
    close(results[0].influence().fitted, reference(["a", "g"], BASE, "w").fittedvalues)
    assert results[1].steps().equals(lk.stepwise("y ~ a + g", BASE).steps())
    assert results[2].data.equals(BASE[["a", "g", "y"]])


def test_a_large_table_is_sampled_for_drawing_but_not_for_the_statistics():
    table = random_table(0, 100_000)
    view, want = lk.InfluenceExplorer("y ~ a + g", table), smf.ols("y ~ a + g", table).fit()
    [points] = [mark for mark in panel(view, "leverage").marks if isinstance(mark, Points)]
    flagged = np.flatnonzero(want.get_influence().cooks_distance[0] > 4 / len(table))
    assert np.array_equal(points.items[points.status == Status.FLAGGED], flagged)
    assert len(points.x) <= len(flagged) + 2500
    assert "a random 2,500 of the 100,000" in status(view)
    close(float(rows(view, "with-and-without")["a"][0].replace("−", "-")), want.params.a, 1e-3)


UNDER_A_CAP = """
import json, resource, numpy as np, pandas as pd, labkit as lk
wide = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 41))).add_prefix("x")
tall = pd.DataFrame({"y": np.arange(200_000.0), "g": np.arange(200_000) % 900})
lk.ols("x0 ~ x1", wide), lk.read_data(b"a,b\\n1,2")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400_000_000,) * 2)
formulas = [".^10", "*".join(wide.columns[1:]), "x1 + " * 10**5 + "x2", "(" * 5000 + "x1" + ")" * 5000]
formulas += ["I(" + "-" * 5000 + "x1)", "poly(x1, 999999999)", "I(x1 * 9^9^9^9)"]
files = [(b"1,2\\n", 13_000_000), (b",", 40_000_000), (b"\\n", 40_000_000), (b"a,", 100_000), (b"a ", 20_000_000)]
calls = [lambda text=text: lk.ols(f"x0 ~ {text}", wide) for text in formulas]
calls += [lambda: lk.ols("y ~ C(g)", tall), lambda: lk.ols("g ~ C(y)", tall)]
calls += [lambda size=size, text=text: lk.read_data(text * size) for text, size in files]
said = []
for call in calls:
    try:
        said.append(repr(call()))
    except lk.LabkitError:
        said.append("refused")
print(json.dumps(said))
"""


if sys.platform == "linux":

    def test_what_is_past_a_limit_is_refused_under_a_memory_cap():
        done = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, text=True)
        assert json.loads(done.stdout or "[]") == ["refused"] * 14, done.stderr
