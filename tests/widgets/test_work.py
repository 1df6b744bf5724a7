"""Restore my work."""

import os
from pathlib import Path

import pytest
from helpers import control, pages, send, words

import labkit as lk

TWO_LINES = "Metabol ~ Gastric * Sex"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "home"))
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "home"


def run(view, cell="cell 1"):
    view.keep_work(cell)
    return view


def do_lesson_2(people):
    view = run(lk.InfluenceExplorer(TWO_LINES, people))
    send(view, "toggle", 30), send(view, "toggle", 31), send(view, "reason", "<b>far out")
    pages(view).value = "Reasons"
    send(view, "/bookmark", "both")
    return view


def test_a_new_run_starts_as_its_code_says_and_offers_the_work(people, home):
    before = do_lesson_2(people)
    view = run(lk.InfluenceExplorer(TWO_LINES, people))
    assert view.dropped == ()
    assert "Earlier you dropped 31 and 32 (with 2 reasons) and bookmarked both." in words(view)
    control(view, "Restore my work").click()
    assert (view.analysis.reasons, view.analysis.bookmarks) == (before.analysis.reasons, ("both",))
    assert (pages(view).value, words(view), view.untouched) == ("Reasons", "", False)
    assert "31 and 32" in words(run(lk.InfluenceExplorer(TWO_LINES, people)))
    [record] = home.rglob("*.json")
    assert ("12.3" in record.read_text(), list(Path().iterdir())) == (False, [])
    assert os.name != "posix" or record.parents[1].stat().st_mode & 0o077 == 0


def test_it_is_offered_to_no_other_data_cell_folder_or_user(people, tmp_path, monkeypatch):
    do_lesson_2(people)
    changed = people.assign(Metabol=people.Metabol.mask(people.index == 5, 1.0))
    assert words(run(lk.InfluenceExplorer(TWO_LINES, changed))) == ""
    assert words(run(lk.InfluenceExplorer(TWO_LINES, people, weights=people.Gastric))) == ""
    assert words(run(lk.InfluenceExplorer(TWO_LINES, people), "cell 2")) == ""
    with monkeypatch.context() as other:
        other.setenv("JUPYTER_DATA_DIR", str(tmp_path / "another user"))
        assert words(run(lk.InfluenceExplorer(TWO_LINES, people))) == ""
    monkeypatch.chdir(tmp_path)
    assert words(run(lk.InfluenceExplorer(TWO_LINES, people))) == ""


def test_neither_reset_nor_clicking_past_the_offer_loses_it(people):
    first = run(lk.InfluenceExplorer(TWO_LINES, people))
    send(first, "toggle", 30), send(first, "toggle", 31), control(first, "Reset").click()
    send(run(lk.InfluenceExplorer(TWO_LINES, people)), "toggle", 0)
    pages(run(lk.InfluenceExplorer(TWO_LINES, people))).index = 1
    view = run(lk.InfluenceExplorer(TWO_LINES, people))
    assert "dropped 1." in words(view)
    control(view, "Show other work (1)").click()
    control(view, "Restore my work").click()
    assert view.dropped == (31, 32)


def test_what_the_code_did_is_not_work_but_a_linked_views_clicks_are(people):
    def notebook():
        study = lk.Analysis(TWO_LINES, people)
        views = run(lk.InfluenceExplorer(study)), run(lk.ModelBuilder(study), "cell 2")
        study.drop(3)
        return views

    notebook()
    influence, builder = notebook()
    assert words(influence) == ""
    control(builder, "Sex").value = False
    influence, builder = notebook()
    control(influence, "Restore my work").click()
    assert (builder.fit.terms, words(builder)) == (("Gastric",), "")


def test_a_folder_that_cannot_be_written_and_a_damaged_record_do_no_harm(people, home, monkeypatch):
    do_lesson_2(people)
    [record] = home.rglob("*.json")
    for damage in (record.read_text()[:90], "[]", '{"version": 2}', '{"version": 3}'):
        record.write_text(damage)
        assert words(run(lk.InfluenceExplorer(TWO_LINES, people))) == ""
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(record))  # a file, so nothing can be made inside it
    assert do_lesson_2(people).dropped == (31, 32)


def test_the_chooser_offers_its_data_and_formula_too():
    chooser = run(lk.explore())
    control(chooser, "Data").value = "alcohol_metabolism"
    control(chooser, "Formula").value = TWO_LINES
    send(chooser.bench, "toggle", 31)
    chooser = run(lk.explore())
    control(chooser, "Restore my work").click()
    assert (control(chooser, "Formula").value, chooser.analysis.dropped) == (TWO_LINES, (32,))
