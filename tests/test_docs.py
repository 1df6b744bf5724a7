"""The manual's examples run, and its links and names exist."""

import csv
import json
import re
from pathlib import Path

import pytest
import statsmodels.formula.api as smf
from classroom import run
from helpers import control, random_table

import labkit as lk
from labkit.cli import main
from labkit.questions.banks import find_bank
from labkit.scene.encoding import encode

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")])
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page, "python")), names := {})
    assert names["lk"] is lk


def test_the_manuals_own_view_gets_undo_saving_and_pictures(tmp_path):
    exec(examples("docs/own_view.md", "python")[0], names := {"__name__": __name__})
    view = names["view"]
    control(view, "Drop the marked cases").click()
    control(view, "Cutoff").value = 1.5
    again = lk.View(names["Outliers"], lk.Analysis.load(view.analysis.save(tmp_path / "a.json")))
    studentized = smf.ols("Metabol ~ Gastric * Sex", names["people"]).fit().outlier_test().student_resid
    assert list(again.dropped) == list(studentized.index[studentized.abs() > 2.5]) == [32]
    assert encode(again.current_scene()) == encode(view.current_scene())
    assert len(view.figure().axes) == 1
    control(view, "Undo").click(), control(view, "Undo").click()
    assert (view.dropped, control(view, "Cutoff").value) == ((), 2.5)


def test_the_manuals_own_questions_are_judged(tmp_path, monkeypatch, cement):
    monkeypatch.chdir(tmp_path)
    Path("week5.toml").write_text(examples("docs/questions.md", "toml")[0], "utf-8")
    slope, flatten = find_bank("week5").asked.values()
    assert (slope.judge("-0.74").right, slope.worked_answer([])[:12]) == (True, "It is −0.74,")
    view = lk.InfluenceExplorer("y ~ x4", cement)
    assert not flatten.judge(view.timeline.now).right
    view.analysis.drop(8)
    assert flatten.judge(view.timeline.now).right


def test_links_lead_somewhere_and_every_public_name_is_documented():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#]+)", text):
            assert (ROOT / page).parent.joinpath(target).exists(), (page, target)
    assert {name for name in lk.__all__ if name not in PAGES["docs/api.md"]} == {"Homework"}  # only a handout calls it


def test_the_example_assignment_is_assigned_and_graded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plots = random_table(0).eval("y = 50 + 2 * a + y")[["y", "a", "b", "g"]].round(1)
    plots.set_axis(["Yield", "Rain", "Sun", "Soil"], axis=1).to_csv("plots.csv", index=False)
    Path("yield.toml").write_text(examples("docs/homework.md", "toml")[0], "utf-8")
    assert main(["assign", "yield.toml", "--out", "week6", "--solutions"]) == 0
    Path("ann.ipynb").write_text(json.dumps(run(Path("week6/yield-solutions.ipynb"), "ann")[0]))
    assert main(["grade", "yield.toml", "ann.ipynb", "--out", "marks"]) == 0
    [row] = csv.DictReader(Path("marks/gradebook.csv").read_text().splitlines())
    assert list(row.values()) == ["ann", "2", "4", "to mark", "1", "1", ""]
