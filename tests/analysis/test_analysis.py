import pytest
from helpers import close, printed

import labkit as lk
from labkit.session.analysis import session_of
from labkit.text.narration import sentence


def test_dropping_refits_and_undo_redo_and_reset_travel(people):
    analysis = lk.Analysis("Metabol ~ Gastric * Sex", people)
    analysis.drop(32)
    analysis.drop("31", reason="sparse")
    assert analysis.reasons == {31: "sparse", 32: ""}
    assert analysis.fit.coefficients().p_value.iloc[-1] == printed("0.188")
    analysis.undo()
    assert analysis.dropped == (32,)
    analysis.redo()
    analysis.reset()
    assert analysis.dropped == ()
    analysis.undo()
    analysis.restore([32])
    assert analysis.reasons == {31: "sparse"}


def test_a_new_range_replaces_the_old_one_but_not_other_exclusions(people):
    analysis = lk.Analysis("Metabol ~ Gastric", people)
    analysis.drop(32, "mine")
    analysis.restrict("Gastric", 1, 2)
    analysis.restrict("Gastric", high=3)
    assert analysis.reasons == {31: "Range restricted to Gastric ≤ 3", 32: "mine"}


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (range(1, 19), "no case with Sex = Female"),
        ([1, 2, 3], r"could not estimate Sex\[Female\]:Alcohol"),
        ([4, 99], "No case has the label 99"),
        ([True, False], "by their labels"),
        ([each for each in range(1, 33) if each not in (1, 4, 19, 24)], "4 cases for 4 coefficients"),
    ],
)
def test_what_cannot_be_done_changes_nothing(people, cases, message):
    analysis = lk.Analysis("Metabol ~ Sex * Alcohol", people)
    with pytest.raises(lk.LabkitError, match=message):
        analysis.drop(cases)
    assert (analysis.dropped, session_of(analysis).history.past) == ((), [])


def test_stepping_previews_and_dropping_never_changes_the_adopted_terms(cement):
    analysis = lk.Analysis("y ~ .", cement)
    analysis.go_to(99)
    assert (analysis.step, len(analysis.terms), session_of(analysis).history.past) == (4, 4, [])
    analysis.use(analysis.path.terms)
    analysis.drop(3)
    assert (analysis.terms, analysis.path.terms, analysis.step) == (("x1", "x2"), ("x1", "x3", "x4"), 3)
    close(analysis.fit.coefficients(), lk.ols("y ~ x1 + x2", cement.drop(3)).coefficients())


def test_an_overruled_term_is_held_and_the_search_goes_on(cement):
    analysis = lk.Analysis("y ~ .", cement)
    analysis.overrule("x3")
    assert analysis.path.steps().term.tolist()[1:] == lk.stepwise("y ~ .", cement, keep="x3").steps().term.tolist()
    assert "where it would have added x4" in sentence(session_of(analysis).now.path, 0)
    analysis.overrule(None)
    assert analysis.path.terms == ("x3",)
    analysis.go_to(0)
    analysis.overrule("x4")
    assert analysis.path.terms == ("x1", "x2")


def test_terms_keep_to_the_hierarchy(people):
    analysis = lk.Analysis("Metabol ~ Gastric * Sex + Alcohol", people)
    analysis.switch("Sex")
    assert analysis.terms == ("Gastric", "Alcohol")
    analysis.use("Sex:Gastric")
    assert analysis.terms == ("Gastric", "Sex", "Gastric:Sex")
    with pytest.raises(lk.LabkitError, match="needs Gastric and Sex"):
        analysis.overrule("Gastric:Sex")


def test_lifting_one_range_leaves_the_other_whole(cement):
    analysis = lk.Analysis("y ~ x1 + x2", cement)
    analysis.restrict("x1", low=2)
    analysis.restrict("x2", low=35)
    analysis.restrict("x1")
    assert list(analysis.dropped) == list(cement.index[cement.x2 < 35])
