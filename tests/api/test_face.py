"""What users see of the package: its names, its docstrings, and results that never change."""

import copy
import doctest
import inspect
import pickle

import pytest
from classroom import handout_in, run

import labkit as lk
from labkit.api.remedies import Huber
from labkit.api.resampling import Stability
from labkit.api.shrinkage import Shrunk

CLASSES = [lk.Fit, lk.Path, lk.Analysis, lk.Homework, Stability, Huber, Shrunk]
PUBLIC = {name: getattr(lk, name) for name in lk.__all__} | {each.__name__: each for each in CLASSES}
PUBLIC |= {
    f"{kind.__name__}.{name}": getattr(kind, name)
    for kind in CLASSES
    for name in vars(kind)
    if not name.startswith("_") and callable(getattr(kind, name))
}
PUBLIC |= {
    f"View.{name}": getattr(lk.View, name) for name in ("answers", "code", "report", "export", "figure", "save_figure")
}
MADE_FOR_USERS = (lk.Fit, lk.Path, Stability, Huber, Shrunk, lk.LabkitError)


@pytest.mark.parametrize("name", PUBLIC)
def test_each_docstring_names_its_parameters_and_has_an_example_that_runs(name, cement, people, mammals, quiz):
    text = inspect.getdoc(PUBLIC[name])
    described = text.partition("Parameters\n----------\n")[2]
    lines = [line.partition(" : ")[0] for line in described.splitlines() if not line.startswith(" ")]
    if PUBLIC[name] not in MADE_FOR_USERS:
        assert set(inspect.signature(PUBLIC[name]).parameters) - {"self", "more"} <= set(", ".join(lines).split(", "))
    names = {"lk": lk, "cement": cement, "people": people, "mammals": mammals, "study": lk.Analysis("y ~ .", cement)}
    if name.startswith("Homework"):
        names |= {"handout": handout_in(quiz.handout).pack(), "hw": run(quiz.handout, "ab1243")[1]["hw"]}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(example)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_tab_offers_at_most_30_names(cement):
    for each in (lk.ols("y ~ .", cement), lk.Analysis("y ~ .", cement), lk.stepwise("y ~ .", cement)):
        assert len([name for name in dir(each) if not name.startswith("_")]) <= 30


def test_results_never_change(cement):
    study = lk.Analysis("y ~ .", cement)
    results = study.fit, study.path, lk.huber("y ~ x1", cement), lk.bootstrap_selection("y ~ .", cement, 50)
    before = list(map(repr, results))
    for array in (study.fit.estimates, study.fit.fitted, study.fit.residual):
        with pytest.raises(ValueError, match="read-only"):
            array *= 2
    for result in (*results, study):
        for name in ("sigma", "terms", "anything"):
            with pytest.raises(AttributeError):
                setattr(result, name, 99)
    fit, path, robust, stability = results
    for table in (fit.coefficients(), fit.influence(), fit.dfbetas(), fit.vif(), robust.weights(), stability.terms()):
        table.iloc[:] = 0
        table.index.name = "changed"
    steps = path.steps()
    steps.loc[:, ["f", "ss_resid", "press"]] = 0
    assert list(map(repr, results)) == before
    assert (study.fit.influence().index.name, fit.influence().leverage.sum().round()) == ("Batch", 5)


def test_a_fit_can_be_copied_and_pickled(cement):
    fit = lk.ols("y ~ x1", cement)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(copy.deepcopy(fit)) == repr(fit)
