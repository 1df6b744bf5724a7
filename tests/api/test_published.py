"""The three studies, against their published analyses."""

import numpy as np
import pandas as pd
import pytest
from helpers import close, printed

import labkit as lk

GESTATION = "log(Gestation)"


def each_printed(text):
    return [printed(word) for word in text.split()]


def test_mammal_two_predictors(mammals):
    fit = lk.ols("log(Brain) ~ log(Gestation) + log(Body)", mammals)
    assert fit.coefficients().estimate.tolist() == each_printed("-0.4573 0.6678 0.5512")
    assert fit.coefficients().std_error.tolist() == each_printed("0.4585 0.1087 0.0324")
    assert fit.vif().vif.tolist() == each_printed("3.51 3.51")
    line = lk.ols(f"r ~ {GESTATION}", mammals.assign(r=fit.partial_residuals(GESTATION))).coefficients()
    assert line.estimate.tolist() == each_printed("0.000000000 0.6678")
    assert line.std_error[GESTATION] == printed("0.0578")


def test_mammal_three_predictors(mammals):
    fit = lk.ols("log(Brain) ~ log(Gestation) + log(Body) + log(Litter)", mammals)
    assert fit.coefficients().estimate[GESTATION] == printed("0.4179")
    assert fit.vif().vif[GESTATION] == printed("6.27")
    cases = fit.influence()
    assert cases.studentized.nlargest(2).to_dict() == {"Human being": printed("3.56"), "Dolphin": printed("2.52")}
    assert cases.cooks_d.nlargest(1).to_dict() == {"Hippopotamus": printed("0.071")}


def test_two_subjects_cover_for_each_other(people):
    fit = lk.ols("Metabol ~ Gastric * Sex", people)
    assert fit.influence().loc[31, ["leverage", "cooks_d"]].tolist() == each_printed("0.5355 0.961")
    assert fit.influence().loc[32, ["studentized", "cooks_d"]].tolist() == each_printed("5.12 1.167")
    p_values = [fit.without(cases).coefficients().p_value["Gastric:Sex[Female]"] for cases in ([], 31, "32", [31, 32])]
    assert p_values == each_printed("0.012 0.002 0.025 0.188")


def test_alcoholism_adds_nothing(people):
    typical = people[people.Gastric <= 3]
    full, reduced = lk.ols("Metabol ~ Gastric * Sex * Alcohol", typical), lk.ols("Metabol ~ Gastric * Sex", typical)
    assert full.anova().df.tolist() == [7, 22, 29]
    assert [*full.anova().ss, full.anova().f["Model"]] == each_printed("42.3502 19.4835 61.8337 6.83")
    assert [*reduced.anova().ss[:2], reduced.statistics().f] == each_printed("41.6101 20.2236 17.83")
    assert lk.compare(reduced, full)[["extra_ss", "df", "f", "p_value"]].tolist() == each_printed("0.740 4 0.209 0.93")


def test_through_the_origin(people):
    fit = lk.ols("Metabol ~ 0 + Gastric + Gastric:Sex", people).without([31, 32])
    table, female = fit.coefficients(), {"Gastric": 1, "Gastric:Sex[Female]": 1}
    assert list(table.index) == list(female)
    assert [*table.estimate, *table.std_error] == each_printed("1.5989 -0.8732 0.1249 0.1740")
    assert fit.combination(female).estimate == printed("0.7257")
    assert fit.ratio({"Gastric": 1}, female)[["estimate", "std_error"]].tolist() == each_printed("2.20 0.406")
    assert "uncentred" in repr(fit)
    assert "uncentred" in repr(fit.vif())


@pytest.mark.parametrize(("sex", "vifs"), [("Sex", "1.55 6.21 5.39"), ("C(Sex, ref='Female')", "4.63 6.21 12.64")])
def test_vifs_depend_on_the_reference_level(people, sex, vifs):
    assert lk.ols(f"Metabol ~ Gastric * {sex}", people).vif().vif.tolist() == each_printed(vifs)


def test_hald_fits(cement):
    full, two, three = (lk.ols(f"y ~ {terms}", cement) for terms in (".", "x1 + x2", "x1 + x2 + x4"))
    assert full.vif().vif.tolist() == each_printed("38.50 254.42 46.87 282.51")
    assert two.coefficients().estimate.tolist() == each_printed("52.577 1.468 0.662")
    assert two.criteria(full)[["ss_resid", "cp", "press", "aic"]].tolist() == each_printed("57.90 2.68 93.88 64.31")
    assert three.criteria(full)[["ss_resid", "cp", "press"]].tolist() == each_printed("47.97 3.02 85.35")
    assert [two.vif().vif.max(), three.vif().vif.max()] == each_printed("1.06 18.94")


@pytest.mark.parametrize(
    ("select", "moves", "f"),
    [
        (lk.forward, "add x4, add x1, add x2", "22.80 108.22 5.03"),
        (lk.stepwise, "add x4, add x1, add x2, remove x4", "22.80 108.22 5.03 1.86"),
        (lk.backward, "remove x3, remove x4", "0.02 1.86"),
    ],
)
@pytest.mark.parametrize("criterion", ["p", "f"])
def test_hald_paths(cement, select, moves, f, criterion):
    steps = select("y ~ .", cement, criterion=criterion).steps()
    assert ", ".join(steps.action + " " + steps.term) == moves
    assert steps.f.tolist() == each_printed(f)


def test_one_batch_changes_the_answer(cement):
    assert lk.stepwise("y ~ .", cement.drop(3)).steps().term.tolist() == ["x4", "x1", "x3"]
    assert lk.stepwise("y ~ .", cement.drop(8)).terms == ("x1", "x4")
    assert lk.backward("y ~ .", cement.drop(8)).terms == ("x1", "x2", "x3")


def test_an_exact_polynomial_of_high_degree_is_not_called_aliased():
    x = np.linspace(-9, -3, 82)
    table = pd.DataFrame({"x": x, "y": np.polyval(np.ones(11), x + 6)})
    fit = lk.ols("y ~ poly(x, 10, raw=True)", table)
    assert not fit.aliased
    close(fit.coefficients().estimate, np.polyval(np.poly1d(np.ones(11)), np.poly1d([1, 6])).coeffs[::-1], rtol=1e-6)
