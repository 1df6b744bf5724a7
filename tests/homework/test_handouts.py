"""The student's side, and the built-in assignments."""

import json
import re
from dataclasses import asdict, replace

import nbformat
import numpy as np
import pytest
import statsmodels.formula.api as smf
from classroom import handout_in, run, said, small_copy
from helpers import close, control, pages, send

import labkit as lk
from labkit.cli import main
from labkit.homework.assignment import BUILT_IN, Assignment
from labkit.homework.collection import collect
from labkit.homework.grading import grade
from labkit.homework.variants import fingerprint, make_recipe
from labkit.questions.kinds import Question


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("practice")
    assert main(["assign", "alcohol_metabolism", "--out", str(folder), "--practice"]) == 0
    return folder / "alcohol_metabolism.ipynb"


@pytest.mark.parametrize("name", BUILT_IN)
def test_solutions_earn_full_marks_for_200_ids_and_a_friends_answers_under_half(name, tmp_path):
    source = small_copy(name, tmp_path, 40)
    assert main(["assign", str(source), "--out", str(tmp_path), "--solutions"]) == 0
    nbformat.validate(nbformat.read(tmp_path / f"{name}.ipynb", 4))
    (tmp_path / "class").mkdir()
    for number in range(200):
        notebook, names = run(tmp_path / f"{name}-solutions.ipynb", f"s{number}")
        (tmp_path / "class" / f"s{number}.ipynb").write_text(json.dumps(notebook))
        if number < 40:
            answers = {question: repr(record.value) for question, record in names["hw"]._records.items()}
            copied = run(tmp_path / f"{name}.ipynb", f"friend{number}", answers)[0]
            (tmp_path / "class" / f"friend{number}.ipynb").write_text(json.dumps(copied))
    assignment = Assignment(source)
    assert 6 <= len(assignment.questions) <= 12
    automatic = sum(question.points for question in assignment.questions if not question.is_written)
    results = grade(assignment, collect([tmp_path / "class"], tmp_path / "out"))
    assert [(each.score, each.status) for each in results if each.name[0] == "s"] == [(automatic, "ok")] * 200
    assert np.mean([each.score for each in results if each.name[0] == "f"]) < automatic / 2


def test_the_alcohol_keys_are_what_statsmodels_finds(practice):
    handout = handout_in(practice)
    for seed, keys in zip(handout.pool, handout.keys, strict=True):
        data, formula = handout.variant(seed), "Metabol ~ Gastric * Sex"
        pair = list(map(int, keys["covering_pair"].answer))
        everyone, first, second, both = (smf.ols(formula, data.drop(out)).fit() for out in ([], *pair, pair))
        assert max(fit.pvalues.iloc[-1] for fit in (everyone, first, second)) < 0.05 < both.pvalues.iloc[-1]
        close(keys["p_without"].answer, both.pvalues.iloc[-1])
        close(keys["largest_residual"].answer, np.abs(everyone.get_influence().resid_studentized_external).max())
        close(
            keys["alcoholism_f"].answer, smf.ols(formula + " * Alcohol", data.drop(pair)).fit().compare_f_test(both)[0]
        )


def test_a_graded_handout_holds_no_key_reveals_nothing_and_has_other_variants(practice, tmp_path):
    assert main(["assign", str(small_copy("alcohol_metabolism", tmp_path, 60)), "--out", str(tmp_path)]) == 0
    path = tmp_path / "alcohol_metabolism.ipynb"
    graded, rehearsal = handout_in(path), handout_in(practice)
    assert (graded.keys, len(graded.pool)) == ([], 60)
    assert not re.search(
        r"hint|That is|rubric|One point|\.ratio\(", path.read_text("utf-8") + json.dumps(asdict(graded))
    )
    drawn = [fingerprint(each.variant(seed)) for each in (graded, rehearsal) for seed in each.pool]
    assert len(set(drawn)) == len(drawn)
    names = run(path, "ann")[1]
    assert said(names, "hw.answer('ratio', 2)") == "Recorded ratio: 2"
    assert names["data"].attrs["source"].startswith("Simulated from Frezza")


def test_a_variant_is_fixed_by_the_id_whatever_its_case(practice, cement):
    assert run(practice, " AB12 ")[1]["data"].equals(run(practice, "ab12")[1]["data"])
    recipe = make_recipe(cement, "log(y) ~ .", 0.7, 0.03, ["x1", "x2"], "")
    # Stored submissions depend on this value, so it must be the same on every platform and in every later version.
    assert fingerprint(recipe.draw("name", False, 1)) == "3ca7036bc460d5dd84bd"


@pytest.mark.parametrize("student", ["...", "", 123])
def test_an_id_is_needed(practice, student):
    with pytest.raises(lk.LabkitError, match="between the quotes"):
        run(practice, student)


def test_practice_recognises_the_usual_mistakes(practice):
    names = run(practice, "ann")[1]
    exec("cases = lk.ols('Metabol ~ Gastric * Sex', data).influence().abs()", names)
    assert "That is the standardized" in said(names, "hw.answer('largest_residual', cases.standardized.max())")
    assert "Not right yet: largest_residual" in said(names, "hw.check()")
    assert "✓ Right" in said(names, "hw.answer('largest_residual', round(cases.studentized.max(), 2))")
    refused = said(names, "hw.answer('largest_residual', [1, 2])")
    assert "Give a number" in refused
    assert "Look again at largest_residual" in said(names, "hw.check()")
    said(names, "hw.answer('largest_residual', 1)")
    assert re.search("1 of 10.*: womens_slope, .*save", said(names, "hw.check()"), re.DOTALL)


def test_a_view_answers_only_once_it_has_been_touched(practice):
    names = run(practice, "ann", {"covering_pair": "[1, 2]"})[1]
    view = names["view"] = lk.InfluenceExplorer("Metabol ~ Gastric * Sex", names["data"])
    pages(view).value = "Residuals"
    assert "The view is as it started" in said(names, "hw.answer('covering_pair', view)")
    send(view, "toggle", 4)
    assert "rewritten to hold [5]" in said(names, "hw.answer('covering_pair', view)")
    view = names["view"] = lk.SelectionStepper("Metabol ~ Gastric * Sex * Alcohol", names["data"], method="backward")
    control(view, "Next").click()
    assert '["- Gastric:Sex:Alcohol"]' in said(names, "hw.answer('backward_path', view)")


class EqualsEverything:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("kind", "alike", "different", "refused"),
    [
        (
            "number",
            [-2.5, "−2.5", np.float32(-2.5), np.array([-2.5]), -2.509],
            [-2.52, 2.5],
            [True, np.nan, "2,5", [1], 10**400],
        ),
        (
            "cases",
            [[31, 32], ("32", "31"), {31.0, 32}, np.array([31, 32]), "31, 32", "31 and 32"],
            [31, []],
            [[99], [True], None],
        ),
        (
            "terms",
            [["Gastric:Sex", "log(Gastric)"], "ln( gastric ) + Sex:Gastric", ("log(Gastric)", "Gastric:Sex[Female]")],
            ["Gastric * Sex", []],
            [["Gastrik"], [3], 5],
        ),
        (
            "path",
            [["+ Sex", "- Gastric"], ["add Sex", "remove Gastric"], "Sex, −Gastric"],
            [["+ Sex", "+ Gastric"], ["Gastric", "Sex"]],
            [{"Sex"}, ["Sex + Gastric"]],
        ),
        ("choice", ["b", " B) ", "Down", np.str_("down"), "B. down", ["b"]], ["a", "up"], ["c", 1, None]),
    ],
)
def test_ordinary_spellings_count_alike(people, kind, alike, different, refused):
    question = Question("q", kind, "", tolerance=0.01, choices=("up", "down"))
    key = question.read(alike[0], people)
    for value in (*alike, *different):
        stored = json.loads(json.dumps(question.read(value, people)))
        assert question.matches(question.read(stored, people), key, people) == any(value is each for each in alike)
    for value in (*refused, EqualsEverything()):
        with pytest.raises(lk.LabkitError):
            question.read(value, people)


def test_pandas_values_count_too(people):
    question = Question("q", "cases", "")
    assert question.read(people.index[people.Gastric > 4], people) == ["31", "32"]
    assert replace(question, kind="number").read(people.Gastric.tail(1), people) == 4.1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("tolerance = 0.05", "tolerence = 0.05", "Did you mean 'tolerance'"),
        ("tolerance = 0.05", "", "needs a setting named tolerance"),
        ('name = "advice"', 'name = "score"', "is taken"),
        ('data = "hald_cement"', 'data = "lost.csv"', "no file 'lost.csv'"),
        ("require = [", "require = ['1 > 2',", "Only 0 of 200 .* was false: 1 > 2"),
        ("require = [", "require = ['oops',", "NameError"),
        ("require = [", "require = [[", "not TOML"),
        ('"It is unrelated to the heat"', '"A"', "another's letter"),
        ("lk.ScatterMatrix", "lk.ScaterMatrix", "The view of closest_pair failed"),
        ('SubsetExplorer("y ~ ."', 'SubsetExplorer("y ~ x9"', "The view of least_cp failed.*x9"),
        ("title =", 'name = "../up"\ntitle =', "file's name"),
    ],
)
def test_a_faulty_assignment_names_its_fault(tmp_path, capsys, old, new, cause):
    path = small_copy("hald_cement", tmp_path, 3)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert main(["assign", str(path), "--out", str(tmp_path / "out")]) == 1
    assert re.search(cause, capsys.readouterr().err)
    assert not (tmp_path / "out").exists()


def test_a_handout_is_never_overwritten_unasked(tmp_path):
    command = ["assign", str(small_copy("mammal_brain", tmp_path, 2)), "--out", str(tmp_path)]
    assert main(command) == main(command) == 0
    (tmp_path / "mammal_brain.ipynb").write_text("edited")
    assert main([*command, "--solutions"]) == 1
    assert (tmp_path / "mammal_brain.ipynb").read_text() == "edited"
    assert main([*command, "--force"]) == 0
