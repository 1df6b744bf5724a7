"""Bookmarks, saved analyses, reports and pictures."""

import json
import re
from datetime import timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from classroom import STORED
from helpers import close, control, descendants, pages, panel, random_table, rows, send, status

import labkit as lk
from labkit.session.analysis import session_of

TWO_LINES = "Metabol ~ Gastric * Sex"


@pytest.fixture
def study(people):
    study = lk.Analysis("Metabol ~ (. - Alcohol)^2", people)
    study.select("backward", keep="Sex")
    study.drop(31, "<b>far</b> out")
    study.bookmark("one out")
    study.restrict("Gastric", high=3)
    study.overrule(None)
    study.switch("Gastric:Sex")
    study.undo()
    return study


def states(analysis):
    history = session_of(analysis).history
    return [[each.state for each in part] for part in ([history.start], history.past, [history.now], history.future)]


def test_a_bookmark_is_one_undoable_jump(study):
    view = lk.InfluenceExplorer(study)
    control(view, "Jump to").value = "one out"
    assert (study.dropped, control(view, "Jump to").value) == ((31,), "")
    study.undo()
    assert study.dropped == (31, 32)
    with pytest.raises(lk.LabkitError, match="Did you mean 'one out'"):
        study.jump("on out")
    study.forget("one out")
    assert "Jump to" not in [getattr(each, "description", "") for each in descendants(view)]


def test_a_loaded_analysis_has_the_same_state_bookmarks_and_history(study, tmp_path):
    loaded = lk.Analysis.load(study.save(tmp_path / "mine.json"))
    assert states(loaded) == states(study)
    assert loaded.data.attrs["units"] == study.data.attrs["units"]
    assert loaded.fit.coefficients().equals(study.fit.coefficients())
    assert "Alcohol" not in loaded.data
    assert "Non-alcoholic" not in (tmp_path / "mine.json").read_text()
    loaded.jump("one out")
    assert loaded.reasons == {31: "<b>far</b> out"}
    assert loaded.save(tmp_path / "mine.json")
    assert [path.name for path in tmp_path.iterdir()] == ["mine.json"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_each_format_opens(version):
    loaded = lk.Analysis.load(STORED / f"analysis-{version}.json")
    assert (loaded.dropped, loaded.bookmarks, len(session_of(loaded).history.past)) == ((31, 32), ("everyone",), 1)
    assert round(loaded.fit.coefficients().p_value.iloc[-1], 3) == 0.188


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"0{row}" for row in range(45)]),
        pd.Index(np.arange(45) / 2),
        pd.date_range("2020-03-01", periods=45),
        pd.date_range("2020-03-01", periods=45, tz="Europe/Oslo"),
        pd.date_range("2020-03-01", periods=45, tz=timezone(timedelta(hours=1), "a name of my own")),
        pd.MultiIndex.from_product([list("abc"), range(15)]),
    ],
)
def test_labels_gaps_and_weights_survive(index, tmp_path):
    table = random_table(0).set_axis(index).assign(flag=lambda table: table.b > 0)
    table.iloc[2, 0], table.iloc[2, 1] = np.nan, np.inf
    study = lk.Analysis("y ~ center(a) * flag + b + g", table, weights=table.w)
    study.drop([index[5]])
    loaded = lk.Analysis.load(study.save(tmp_path / "a.json"))
    assert (loaded.dropped, loaded.fit.left_out) == (study.dropped, study.fit.left_out)
    close(loaded.fit.estimates, study.fit.estimates, 0, 0)


def test_a_file_opens_though_its_formula_would_now_be_refused():
    loaded = lk.Analysis.load(STORED / "analysis-1-lenient.json")  # y ~ . + x1*x1, with row numbers and percentages
    assert (loaded.terms, loaded.dropped) == (("x1", "Subj", "share"), (3,))


def test_a_files_size_does_not_grow_with_its_history(tmp_path):
    study = lk.Analysis("y ~ a", random_table(0, 50_000))
    bare = study.save(tmp_path / "a.json").stat().st_size
    study.restrict("a", high=0)
    for label in study.fit.influence().index[:90]:
        study.drop(label)
    assert study.save(tmp_path / "a.json").stat().st_size < 1.1 * bare
    loaded = lk.Analysis.load(tmp_path / "a.json")
    assert (states(loaded), len(states(loaded)[1])) == (states(study), 91)


def test_what_could_not_be_opened_is_not_saved(study, tmp_path, monkeypatch):
    monkeypatch.setattr("labkit.analysis.storage.MOST_BYTES", 1000)
    with pytest.raises(lk.LabkitError, match="Nothing was saved"):
        study.save(tmp_path / "a.json")


def test_opening_a_file_shows_what_was_on_screen(study, tmp_path):
    bench = lk.explore(study)
    pages(bench).value = "Influence"
    control(bench, "Page").value = "Case by case"
    control(bench, "Measure").value = "dffits"
    opened = lk.explore(lk.Analysis.load(study.save(tmp_path / "a.json")))
    assert opened.board.frame["scene"] == bench.board.frame["scene"]


def test_the_screens_of_version_1_open_as_they_were_left():
    def opened(view):
        return view(lk.Analysis.load(STORED / "analysis-1-screens.json"))

    view = opened(lk.explore)
    assert (pages(view).value, control(view, "Page").value) == ("Influence", "Case by case")
    assert (control(view, "Measure").label, control(view, "Predict").value) == ("DFBETAS x2", True)
    assert (control(view, "Plot against").label, control(view, "Slope").label) == ("x2", "x3")
    view = opened(lk.ScatterMatrix)
    assert [control(view, f"log {name}").value for name in ("y", "x1", "x2")] == [True, False, True]
    view = opened(lk.SubsetExplorer)
    assert (control(view, "Plot").label, control(view, "Paths").value) == ("PRESS", False)
    assert control(opened(lk.PartialResidualExplorer), "Term").value == "x3"
    assert control(opened(lk.SelectionStepper), "Predict").value
    assert pages(opened(lk.ModelBuilder)).value == "Correlations"
    assert pages(opened(lk.StabilityExplorer)).value == "Leave one out"
    assert control(opened(lk.BoxCoxExplorer), "Power of the response").value == 0.5
    assert control(opened(lk.RidgeExplorer), "Penalty k").value == 0.02


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:500], "cut short"),
        (lambda text: text.replace("12.3", "12.4"), "damaged"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer labkit"),
        (lambda text: "[]", "not a saved analysis"),
        (lambda text: "[" * 100_000, "not a saved analysis"),
    ],
)
def test_a_bad_file_names_its_fault(study, tmp_path, damage, cause):
    path = study.save(tmp_path / "a.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(lk.LabkitError, match=cause):
        lk.Analysis.load(path)


def test_saving_never_spoils_a_file(study, tmp_path, monkeypatch):
    (tmp_path / "data.csv").write_text("x,y")
    for write in (study.save, study.report, study.export_path):
        with pytest.raises(lk.LabkitError):
            write(tmp_path / "data.csv")
    before = study.save(tmp_path / "a.json").read_bytes()
    study.reset()

    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(lk.LabkitError, match="No space"):
        study.save(tmp_path / "a.json")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.json": before, "data.csv": b"x,y"}


def test_the_report_has_both_fits_the_reasons_and_only_the_cautions_that_apply(study, mammals, tmp_path):
    page = study.report(tmp_path / "report.html").read_text("utf-8")
    for expected in ("0.012", "0.188", "&lt;b&gt;far", "Gastric from 0.8 to 3", "Report both fits", "You overruled"):
        assert expected in page
    assert not re.search(r"<b>|<script|https?:|candidate terms", page)
    brains = lk.Analysis("log(Brain) ~ log(Body) + Litter", mammals)
    brains.use("log(Body)")
    page = brains.report(tmp_path / "report.html").read_text("utf-8")
    assert "p-values are too small" in page
    assert not re.search("restricted|Collinearity is|Stepwise", page)


def test_the_report_says_what_was_set_aside_in_reading_the_file(tmp_path):
    (file := tmp_path / "plots.csv").write_text("x,y\ncm,kg\n1,2\n2,lost\n4,5\n5,9\n7,8\n9,14\nall,38\n")
    table = lk.read_data(file, skip_rows=[2], missing=["lost"], footer=1)
    page = lk.Analysis("y ~ x", table).report(tmp_path / "report.html").read_text("utf-8")
    for expected in ("from plots.csv.", "its rows: 2.", "footer: 1 row.", "missing: “lost”."):
        assert expected in page


def test_the_more_button_shows_code_and_saves_without_overwriting(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    view = lk.InfluenceExplorer(TWO_LINES, people)
    control(view, "More").value = True
    control(view, "Code in").value = "r"
    assert "fit <- lm(" in json.loads(view.board.frame["scene"])["rows"][0]["panels"][0]["text"]
    control(view, "Picture of").index = 2
    for button in ("PNG", "SVG", "PDF", "PDF", "Save analysis", "Report", "Path page"):
        control(view, button).click()
        assert status(view).startswith("Saved as")
    starts = {path.name: path.read_bytes()[:4] for path in tmp_path.glob("*-Fit-*")}
    assert starts == {
        "Metabol-Fit-and-leverage.png": b"\x89PNG",
        "Metabol-Fit-and-leverage.svg": b"<?xm",
        "Metabol-Fit-and-leverage.pdf": b"%PDF",
        "Metabol-Fit-and-leverage-2.pdf": b"%PDF",
    }
    assert len(view.figure(2).axes) == 1
    control(view, "Bookmark this as").value = "start"
    assert view.analysis.bookmarks == ("start",)


def test_the_stepper_hides_the_next_move_until_it_is_guessed(cement):
    view = lk.SelectionStepper("y ~ .", cement, predict=True)
    assert not re.search(r"22\.80|enters next|of 4", view.board.frame["scene"])
    send(view, "guess", "x2 enters")
    assert panel(view, "why").text.startswith("You guessed “x2 enters”. What happened: x4 enters. x4 enters next")
    control(view, "Last").click()
    assert not control(view, "Next").disabled
    send(view, "guess", "It stops")
    assert panel(view, "why").text.startswith("You guessed “It stops”, and that is what happened. The search stops")


@pytest.mark.parametrize(
    ("case", "explanation"),
    [
        (
            31,
            r"that is what happened\. From 2\.344 to 2\.855.*below the fit, where Gastric is high.*pulling the "
            r"coefficient down",
        ),
        (32, r"What happened: It goes down\. From 2\.344 to 1\.831.*above the fit"),
        (1, "barely moves.*no say"),
    ],
)
def test_the_influence_view_asks_before_it_drops(people, case, explanation):
    view = lk.InfluenceExplorer(TWO_LINES, people, predict=True)
    send(view, "toggle", case - 1)
    assert (view.dropped, len(rows(view, "with-and-without")["Gastric"][4])) == ((), 0)
    send(view, "guess", "It goes up")
    assert view.dropped == (case,)
    assert re.search(explanation, panel(view, "question").text)
