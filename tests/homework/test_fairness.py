"""Variants, editions, hints and feedback."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from classroom import QUIZ, STORED, Course, handout_in, run, said, small_copy, table

import labkit as lk
from labkit.cli import main
from labkit.homework.assignment import BUILT_IN, Assignment
from labkit.homework.handout import PACKED
from labkit.markdown import as_html
from labkit.questions.kinds import Question

OLD = STORED / "handouts-1"


def forged(path, handout, folder):
    (folder / "forged.json").write_text(PACKED.sub(handout.pack(), path.read_text("utf-8")), "utf-8")
    return folder / "forged.json"


def test_no_forged_handout_gives_a_student_a_friends_data(quiz):
    real = handout_in(quiz.handout)
    friends = real.pool[real.place("bob")]
    assert real.place("ann") != real.place("bob")
    assignment, theirs = Assignment(quiz.source), real.variant(friends)
    for handout in (
        replace(real, pool=[friends]),
        replace(real, pool=[friends] * 12),
        replace(real, pool=real.pool[1:] + real.pool[:1]),
        replace(real, recipe=replace(real.recipe, spread=0, columns=theirs.astype(float).to_dict("list"))),
        replace(real, practice=0),
        replace(real, pool=[float(seed) for seed in real.pool]),
        replace(real, format=1, edition=assignment.edition(real.questions, 1)),
    ):
        notebook = run(forged(quiz.handout, handout, quiz.folder), "ann", {"pick": '"b"'})[0]
        assert quiz.alone(notebook)["status"] == "altered handout"


def test_a_pool_of_format_1_is_checked_too(quiz):
    quiz.source, path = STORED / "assignment-1.toml", OLD / "assignment-1.json"
    real = handout_in(path)
    assert quiz.alone(run(path, "ann", {"sigma": "1"})[0])["status"] == "ok"
    lone = run(forged(path, replace(real, pool=[1, 2, 3]), quiz.folder), "ann", {"sigma": "1"})[0]
    assert quiz.alone(lone)["status"] == "unchecked handout"
    quiz.hand_in("bob.ipynb", run(path, "bob", {"sigma": "1"})[0])
    assert [row["status"] for row in quiz.graded("--force").values()] == ["altered handout", "ok"]


@pytest.mark.parametrize("name", ["alcohol_metabolism", "hald_cement", "mammal_brain"])
def test_the_built_in_handouts_of_format_1_run_and_are_graded(name, tmp_path):
    (tmp_path / "ann.ipynb").write_text(json.dumps(run(OLD / f"{name}.json", "ann")[0]))
    assert main(["grade", name, str(tmp_path / "ann.ipynb"), "--out", str(tmp_path / "out")]) == 0
    assert list(table(tmp_path / "out" / "gradebook.csv")[0].values())[:4] == ["ann", "10", "12", "to mark"]


def test_a_practice_handout_of_format_1_gets_hints_too():
    names = run(OLD / "practice.json", "ann")[1]
    assert "Not right yet. Check the model" in said(names, "hw.answer('doubling', 1234)")


def slopes_without_each(data):
    return pd.Series({case: np.polyfit(data.Body.drop(case), data.Brain.drop(case), 1)[0] for case in data.index})


def most_pull(data):
    return (slopes_without_each(data) - np.polyfit(data.Body, data.Brain, 1)[0]).abs().idxmax()


def test_the_species_that_sets_the_slope(tmp_path):
    assert main(["assign", str(small_copy("mammal_brain", tmp_path, 25)), "--out", str(tmp_path)]) == 0
    handout = handout_in(tmp_path / "mammal_brain.ipynb")
    assert all(most_pull(data) == data.Body.idxmax() for data in map(handout.variant, handout.pool))
    # The earlier wording did not say which species, so either reading earns the mark.
    old = handout_in(OLD / "mammal_brain.json")
    drawn = ((f"s{number}", old.variant(old.pool[old.place(f"s{number}")])) for number in range(99))
    student, data = next((student, data) for student, data in drawn if most_pull(data) != data.Body.idxmax())
    for case, due in ((most_pull(data), "1"), (data.Body.idxmax(), "1"), (data.Body.idxmin(), "0")):
        notebook = run(OLD / "mammal_brain.json", student)[0]
        cell = next(cell for cell in notebook["cells"] if '"raw_slope"' in cell["source"])
        cell["source"] = f'hw.answer("raw_slope", {slopes_without_each(data)[case]})'
        (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
        assert main(["grade", "mammal_brain", str(tmp_path / "a.ipynb"), "--out", str(tmp_path / "out")]) == 0
        assert table(tmp_path / "out" / "gradebook.csv")[0]["raw_slope"] == due
    assert "one species sets the slope" in (tmp_path / "out" / "feedback" / f"{student}.html").read_text("utf-8")


def test_an_instructors_own_earlier_wording(quiz):
    notebook = quiz.work("ann")
    quiz.change(
        '["up", "down"]\nprompt = "Which way?"\nsolution = \'"b"\'',
        '["fall", "rise"]\nprompt = "How?"\nsolution = \'"a"\'',
    )
    assert quiz.alone(notebook)["status"] == "other version"
    quiz.change('"How?"', '"How?"\nearlier = [{ prompt = "Which way?", choices = ["up", "down"], solution = \'"b"\' }]')
    assert quiz.alone(notebook)["pick"] == "1"


TREND = """title = "Trend"\ndata = "years.csv"\nmodel = "Sales ~ Year + Noise"\nvariants = 30
[[question]]\nname = "slope"\nkind = "number"\ntolerance = 0.5\nprompt = "Slope?"
solution = 'lk.ols("Sales ~ Year + Noise", data).coefficients().estimate["Year"]'
[[question]]\nname = "vif"\nkind = "number"\ntolerance = 0.01\nprompt = "VIF?"
solution = 'lk.ols("Sales ~ Year + Noise", data).vif().vif.max()'"""


def test_variants_keep_the_range_and_the_findings(tmp_path, capsys):
    rng, years = np.random.default_rng(0), np.arange(1950, 2023)
    real = pd.DataFrame({"Year": years, "Noise": rng.normal(size=73).round(2)})
    real["Sales"] = (3555 * (years - 1940) + rng.normal(0, 9000, 73)).round()
    real.to_csv(tmp_path / "years.csv", index=False)
    found, course = smf.ols("Sales ~ Year + Noise", real).fit(), Course(tmp_path, TREND)
    assert found.pvalues.Noise > 0.2
    assert "same answer to vif." in capsys.readouterr().out
    handout = handout_in(course.handout)
    for data in map(handout.variant, handout.pool):
        fit = smf.ols("Sales ~ Year + Noise", data).fit()
        assert (data.Year.min(), data.Year.max(), fit.pvalues.Noise > 0.05) == (1950, 2022, True)
        assert fit.params.Year == pytest.approx(found.params.Year, rel=0.05)
    course.change("variants", "jitter = 0.03\nvariants")
    assert main(["assign", str(course.source), "--out", str(tmp_path / "again")]) == 1
    assert "what the real fit found about Year was lost" in capsys.readouterr().err


REAL = """title = "Lab"\ndata = "mammal_brain"
[[question]]\nname = "slope"\nkind = "number"\ntolerance = 0.0001\nprompt = "Slope?"
solution = 'lk.ols("log(Brain) ~ log(Gestation) + log(Body)", data).coefficients().estimate.iloc[1]'
[[question]]\nname = "who"\nkind = "cases"\nprompt = "Who?"\nsolution = '["Human being"]'"""


def test_an_assignment_on_the_real_table(tmp_path, mammals):
    course = Course(tmp_path, REAL)
    notebook, names = run(course.handout, "ann", {"slope": "0.6678", "who": '"human being"'})
    pd.testing.assert_frame_equal(names["data"], mammals)
    assert names["data"].attrs == mammals.attrs
    assert list(course.alone(notebook).values())[:4] == ["ann", "2", "2", "ok"]
    assert "Did you mean 'Dolphin'" in said(names, "hw.answer('who', ['Dolfin'])")
    course = Course(
        tmp_path / "b", QUIZ.split("model")[0].replace("hald_cement", "alcohol_metabolism") + QUIZ.split("\n\n")[2]
    )
    pd.testing.assert_frame_equal(run(course.handout, "bob")[1]["data"], lk.load_dataset("alcohol_metabolism"))


@pytest.mark.parametrize(
    ("value", "tolerance", "shown"),
    [(1426804.316, 0.5, "1426804.316"), (1426804.3, 1000, "1426804"), (2.0, 0.01, "2"), (1 / 3, 1e-6, "0.33333333")],
)
def test_a_number_shows_more_digits_than_its_tolerance(value, tolerance, shown):
    assert Question("q", "number", "", tolerance=tolerance).show(value) == shown


def test_feedback_has_the_tolerance_a_hint_and_mathematics(quiz):
    quiz.alone(quiz.work("ann", sigma="99"))
    page = quiz.page("feedback/ann.html")
    assert all(part in page for part in (", to within 0.001", "Check the model", "<math", "σ"))
    assert "<b>" not in as_html(r"<b> $\text{<b>}$ $\frac{<b>$")


@pytest.mark.parametrize(
    ("kind", "key", "given", "hint"),
    [
        ("number", 0.6678, 0.67, "rounded too far"),
        ("number", 0.6678, 0.66, "rounded too far"),
        ("number", 0.6678, 0.6701, "round only at the end"),
        ("number", 0.6678, -0.668, "sign"),
        ("number", 0.6678, 66.78, "percentage"),
        ("number", 4.0, 0.25, "1 over"),
        ("number", 4.0, 2.0, "square"),
        ("number", 0.6678, 5.0, ""),
        ("cases", ["3", "8"], ["3"], "one case is missing"),
        ("cases", ["3", "8"], ["3", "8", "9"], "one case too many"),
        ("cases", ["3", "8"], ["3", "9"], "One case is wrong"),
        ("cases", ["3", "8"], ["2", "7"], "Positions"),
        ("terms", ["x1", "x2"], ["x2", "x1", "x4"], "one term too many"),
        ("path", ["+ x4", "+ x1", "- x4"], ["+ x4", "+ x1"], "does not stop there"),
        ("path", ["+ x4"], ["+ x4", "+ x1"], "goes too far"),
        ("path", ["+ x4", "+ x1"], ["+ x1", "+ x4"], "order"),
        ("path", ["- x4"], ["+ x4"], "signs"),
        ("path", ["+ x4", "+ x1"], ["+ x4", "+ x3"], "wrong turn"),
    ],
)
def test_near_misses(cement, kind, key, given, hint):
    got = Question("q", kind, "", tolerance=0.001).near_miss(given, key, cement)
    assert hint in got if hint else not got


@pytest.mark.parametrize("name", BUILT_IN)
def test_in_practice_every_question_has_its_own_hint_or_rubric(name, tmp_path):
    assert main(["assign", name, "--out", str(tmp_path), "--practice"]) == 0
    names = run(tmp_path / f"{name}.ipynb", "ann")[1]
    for task in Assignment(name).tasks:
        question, column = task.question, names["data"].columns[1]
        if question.choices:
            replies = [
                said(names, f"hw.answer({question.name!r}, {letter!r})") for letter in "abcd"[: len(question.choices)]
            ]
            assert [any(hint in reply for _, hint in task.mistakes) for reply in replies].count(False) == 1
        else:
            wrong = {"number": 12345.0, "cases": [], "terms": [], "path": [f"{column}:log({column})"], "text": "Hm"}
            advice = task.hint or task.rubric
            assert len(advice) > 20
            assert advice in said(names, f"hw.answer({question.name!r}, {wrong[question.kind]!r})")
