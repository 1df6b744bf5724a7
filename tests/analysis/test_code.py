"""Generated code is run in labkit, statsmodels and R, and must give the Analysis's own model."""

import numpy as np
import pandas as pd
import pytest
from helpers import close, control, random_table

import labkit as lk
from labkit.formula.expression import quote
from labkit.session.analysis import session_of

ODD = ['say "hi" \\ $x', "yield", "µg/L", "C", "it's\n# new line"]
CASES = [
    ("y ~ a * g + h", None),
    ("y ~ a * C(g, ref='r') + C(dose, ref=2.5)", "w"),
    ("y ~ 0 + a + a:g", "array"),
    ("y ~ 0 + g + h + a", None),
    ("y ~ g:h + a:h", None),
    ("log(w) ~ sqrt(count) + I(count^4 / 1e20) + I(-a^2 + b / 2) + exp(c / 3)", None),
    ("y ~ center(a) * scale(b) + poly(c, 3) + poly(d, 2, raw=TRUE)", "w"),
    ("y ~ flag * a + I(g == 'q') + I(b > 0 & c < 1) + I(flag * b) + band + ordered", None),
    ("y ~ a + I(2 * a) + b", None),
    ("y ~ C(dose) + a:dose + nullable", None),
    (f"{quote(ODD[0])} ~ log({quote(ODD[1])}) * {quote(ODD[2])} + {quote(ODD[3])}", ODD[4]),
    ("y ~ 1", None),
    ("1/w ~ log1p(count) + sin(2 * pi * a) + I((b - mean(b))^2) + ifelse(c > 0, c^2, 0) + pmax(d, 0)", None),
    ("y - a ~ relevel(factor(g), 'r') + I(!flag) + I(dose %in% c(1, 10)) + C(floor(w)) + I(count %% 7)", None),
]


def awkward_table():
    table = random_table(11, 90).set_axis([f"case {row}" for row in range(90)])
    rng = np.random.default_rng(0)
    table = table.assign(
        count=rng.integers(1, 900_000, 90), dose=rng.choice([1, 2.5, 10], 90), flag=rng.random(90) < 0.5
    )
    table = table.assign(
        band=pd.cut(table.d, 3), ordered=pd.Categorical(rng.choice(["lo", "hi"], 90), ["none", "lo", "hi"], True)
    )
    table["nullable"], table["gappy"] = (
        pd.array([*rng.integers(9, size=89), None], "Int64"),
        table.d.where(table.d > -2) ** 3,
    )
    levels = rng.choice(["a'b", 'Z "é"', "NA"], 90)
    table[ODD[0]], table[ODD[1]], table[ODD[2]], table[ODD[3]], table[ODD[4]] = (
        table.y,
        table.w,
        levels,
        table.b,
        table.w,
    )
    return table


def prepared(formula, weights):
    table = awkward_table()
    if weights:
        table.loc["case 7", ["w", ODD[4]]], table.loc["case 9", ["w", ODD[4]]] = 0, np.nan
    analysis = lk.Analysis(f"{formula} + gappy", table, table.w.to_numpy() if weights == "array" else weights)
    analysis.switch("gappy")
    analysis.drop(session_of(analysis).now.design.cases[[3, 40]], reason="odd\nstop('comment escaped') \u2028 1/0")
    analysis.restrict("gappy", high=6)
    return analysis, table


def same_model(analysis, estimates, errors):
    want = analysis.fit.coefficients().dropna()
    close(np.sort(estimates), np.sort(want.estimate), 1e-7, 1e-9)
    close(np.sort(errors), np.sort(want.std_error), 1e-7, 1e-9)


@pytest.mark.parametrize(("formula", "weights"), CASES)
def test_python_code(formula, weights):
    analysis, table = prepared(formula, weights)
    names = {"data": table}
    exec(analysis.code("labkit"), names)
    same_model(analysis, *names["fit"].coefficients().dropna()[["estimate", "std_error"]].T.to_numpy())
    exec(analysis.code("statsmodels"), names)
    same_model(analysis, names["fit"].params, names["fit"].bse)
    assert table.equals(prepared(formula, weights)[1])


@pytest.mark.parametrize(("formula", "weights"), CASES)
def test_r_code(r, formula, weights):
    analysis, table = prepared(formula, weights)
    same_model(analysis, *r(analysis.code("r") + "emit(coef(fit)); emit(sqrt(diag(vcov(fit))))", table))


def test_plain_models_get_plain_code(people):
    analysis = lk.Analysis("log(Metabol) ~ Gastric * Sex", people)
    analysis.drop(4, "Recording error")
    analysis.restrict("Gastric", high=3)
    lines = analysis.code("r").splitlines()
    assert "read.csv(" in lines[1]
    assert lines[4:-1] == [
        "# Without 4: Recording error",
        "used <- used[-c(4), , drop = FALSE]",
        "used <- used[used$Gastric <= 3, , drop = FALSE]",
        'used$Sex <- factor(used$Sex, levels = c("Male", "Female"))',
        "fit <- lm(log(Metabol) ~ Gastric + Sex + Gastric:Sex, data = used)",
    ]


@pytest.mark.parametrize("weights", [None, "x4"])
def test_every_views_code_runs(r, cement, weights):
    views = [getattr(lk, name) for name in lk.__all__ if name.endswith(("Explorer", "Builder", "Stepper", "Matrix"))]
    for kind in views:
        view = kind("y ~ x1", cement) if kind is lk.HuberExplorer else kind("y ~ x1 + x2 + x3", cement, weights=weights)
        view.analysis.drop(3)
        for language in ("labkit", "statsmodels"):
            exec(view.code(language), names := {"data": cement})
        close(names["fit"].params, view.fit.estimates)
        close(
            r(f"shown <- capture.output({{\n{view.code('r')}}}); emit(coef(fit))", cement, ["car", "MASS"])[0],
            view.fit.estimates,
        )


def test_a_demos_code_starts_it_where_it_is():
    view = lk.OmittedVariableDemo(page="A prediction")
    control(view, "n").value = 55
    again = eval(view.code().splitlines()[-1])
    assert again.board.frame["scene"] == view.board.frame["scene"]


def test_what_follows_a_centred_fit_is_without_the_dropped_cases(cement):
    view = lk.SelectionStepper("y ~ center(x1) + x2 + x3 + x4", cement)
    view.analysis.drop([3, 6, 8])
    exec(view.code(), names := {"data": cement})
    assert names["path"].terms == view.path.terms == ("center(x1)", "x2", "x4")


def test_r_drops_the_same_cases_when_it_reads_a_blank_as_text(r):
    table = random_table(0).rename(columns={"w": "used"})
    table.loc[1, "g"] = None
    analysis = lk.Analysis("y ~ a + g", table, "used")
    analysis.use("a")
    analysis.drop(9)
    close(
        r('data <- read.csv("data.csv")\n' + analysis.code("r") + "emit(coef(fit))", table)[0], analysis.fit.estimates
    )


def test_code_after_saving_does_not_depend_on_types_that_the_file_forgot(tmp_path):
    table = random_table(0).assign(k=np.arange(60, 105, dtype=np.int8), dose=pd.Categorical([1.0, 2.0, 5.0] * 15))
    table = table.rename(columns={"a": 0, "y": 1})
    study = lk.Analysis.load(lk.Analysis("`1` ~ `0` + I(k^2) + log(k) + dose", table).save(tmp_path / "a.json"))
    assert list(study.data.columns[:2]) == [0, 1]
    for data in (table, study.data):
        exec(study.code("statsmodels"), names := {"data": data})
        same_model(study, names["fit"].params, names["fit"].bse)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("formula", ["y ~ 0 + a + b", "y ~ a + b + twin", "y ~ a", "y ~ 1", "y ~ a * g"])
def test_every_views_code_runs_for_awkward_models(r, formula):
    table = random_table(2).eval("twin = 2 * a\ny = y + 20")
    views = [lk.SelectionStepper, lk.ModelBuilder, lk.InfluenceExplorer, lk.PartialResidualExplorer, lk.RidgeExplorer]
    views = [kind(formula, table) for kind in views] + [lk.RidgeExplorer(formula, table, penalty=0.1)]
    for view in views:
        for language in ("labkit", "statsmodels"):
            exec(view.code(language), {"data": table})
    script = "".join(f"shown <- capture.output({{\n{view.code('r')}}}); emit(deviance(fit))\n" for view in views)
    close(r(script, table, ["car", "MASS"]), [[view.fit.ss_resid] for view in views])
    if "twin" in formula:
        close(r(f"emit(coef({{\n{views[-1].code('r')}}}))", table, ["MASS"])[0], lk.ridge(formula, table, 0.1).iloc[0])
