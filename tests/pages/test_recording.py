"""What is recorded for a page, and what `labkit site` does to a folder."""

import json
import random
from itertools import combinations, product

import pytest

import labkit as lk
from labkit.cli import main
from labkit.ipynb import code_cell, markdown_cell, notebook_text
from labkit.pages import recording
from labkit.pages.frames import Frames, key_of
from labkit.pages.recording import Recording
from labkit.regression.stepwise import METHODS, SELECTION_CRITERIA
from labkit.views.screen import show, update


@pytest.fixture(autouse=True)
def only_a_few_further_screens(monkeypatch):
    monkeypatch.setattr(recording, "FURTHER_SCREENS", 60)


def followed(recorded, *actions):
    here = 0
    for action in actions:
        here, _ = recorded.screens[here].leads_to[key_of(action)]
    return recorded.screens[here]


@pytest.mark.parametrize(
    "kind", [lk.SelectionStepper, lk.ModelBuilder, lk.InfluenceExplorer, lk.SubsetExplorer, lk.Profiler]
)
def test_any_walk_through_a_recording_shows_what_the_view_would(cement, kind):
    first, rng = kind("y ~ .", cement).timeline.now, random.Random(0)
    recorded = Recording(first)
    frames = recorded.frames
    for _ in range(12):
        screen, here = first, 0
        for _ in range(12):
            key, (there, _) = rng.choice(list(recorded.screens[here].leads_to.items()))
            if there >= 0:
                screen, here = update(screen, tuple(json.loads(key))), there
                frames.add(show(screen))
                assert frames.frames.pop() == frames.frames[here]


def test_every_step_of_each_method_and_criterion_is_there(cement):
    recorded = Recording(lk.SelectionStepper("y ~ .", cement).timeline.now)
    for method, criterion in product(METHODS, SELECTION_CRITERIA):
        path = getattr(lk, method)("y ~ .", cement, criterion)
        end = followed(recorded, ("method", method), ("criterion", criterion), *[("step", 1)] * path.last)
        assert end.screen.fit.terms == path.terms


def test_every_set_of_seven_terms_is_there():
    cars = lk.load_dataset("car_mileage").iloc[:, :8]
    recorded = Recording(lk.ModelBuilder("Mileage ~ .", cars).timeline.now)
    assert len({each.screen.fit.terms for each in recorded.screens}) == 2**7


def test_every_pair_of_a_small_table_is_there_in_either_order(cement):
    recorded = Recording(lk.InfluenceExplorer("y ~ x1", cement).timeline.now)
    for one, other in combinations(range(13), 2):
        assert followed(recorded, ("toggle", other), ("toggle", one)).screen.dropped == (one + 1, other + 1)
        assert followed(recorded, ("toggle", one), ("toggle", other), ("toggle", one)).screen.dropped == (other + 1,)


def test_a_small_tables_cases_can_be_dropped_on_any_page_after_any_step(cement):
    recorded = Recording(lk.SelectionStepper("y ~ .", cement).timeline.now, [["Next", "Next"]])
    for row in range(13):
        end = followed(
            recorded,
            ("step", 1),
            ("step", 1),
            ("page", "Map"),
            ("step", 1),
            ("page", "With and without"),
            ("toggle", row),
        )
        assert end.screen.dropped == (row + 1,)


def test_a_questions_clicks_still_work_after_trying_a_menu(people):
    first = lk.InfluenceExplorer("Metabol ~ Gastric * Sex", people).timeline.now
    recorded = Recording(first, [["case 31", "case 32", "Reasons"]])
    detour = ("page", "Case by case"), ("measure", "dffits"), ("page", first.page)
    end = followed(recorded, *detour, ("toggle", 30), ("toggle", 31), ("page", "Reasons")).screen
    assert (end.dropped, end.measure) == ((31, 32), "dffits")


def test_the_path_page_holds_no_case(mammals, tmp_path):
    recorded = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Frames, "add", lambda frames, scene, add=Frames.add: recorded.append(scene) or add(frames, scene))
        lk.Analysis("log(Brain) ~ log(Body)", mammals).export_path(tmp_path / "path.html")
    assert recorded and not any(scene.charts or scene.names for scene in recorded)


def test_a_site_replaces_only_its_own_files_and_a_failure_writes_nothing(tmp_path, capsys):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('<i>')"
    prose = "# Week <5>\n\n$x^2$ ![far](https://example.org/a.png) [next](b.ipynb) [gone](z.ipynb)"
    notebooks = {"a": [markdown_cell(prose), code_cell(plot)], "b": [code_cell("2**10")], "c": [code_cell("1 / 0")]}
    for name, cells in notebooks.items():
        (tmp_path / f"{name}.ipynb").write_text(notebook_text(cells), "utf-8")

    def build(names):
        return main(["site", *(str(tmp_path / f"{name}.ipynb") for name in names), "--out", str(out)])

    (out := tmp_path / "out").mkdir()
    (out / "mine.html").write_text("mine")
    assert build("ab") == 0
    page = (out / "a.html").read_text("utf-8")
    assert [each for each in ("<msup>", "&lt;i&gt;", 'href="b.html"', 'src="data:image/png') if each not in page] == []
    assert "gone" in page and "z.ipynb" not in page
    assert 'src="http' not in page and str(tmp_path) not in page and "1024" in (out / "b.html").read_text("utf-8")
    assert (build("bc"), (out / "a.html").exists()) == (1, True)
    assert "Cell 1 of c.ipynb failed: ZeroDivisionError" in capsys.readouterr().err
    assert (build("b"), (out / "a.html").exists(), (out / "mine.html").read_text()) == (0, False, "mine")
    (out / "a.html").write_text("mine too")
    assert (build("a"), (out / "a.html").read_text()) == (1, "mine too")


GOAL = """title = "Week"
[[question]]
name = "flatten"
kind = "goal"
uses = "view"
prompt = "Drop a batch, so that the slope is above -0.7."
solution = "yours.fit.estimates[1] > -0.7"
answer = "Batch 8."
"""


@pytest.mark.parametrize(
    ("right", "slip", "said"),
    [("", "", ""), ("estimates", "estimate", "no screen meets the goal flatten"), ('"view"', '"veiw"', "uses veiw")],
)
def test_a_goal_that_cannot_be_met_stops_the_build(right, slip, said, tmp_path, capsys):
    view = 'import labkit as lk\nview = lk.InfluenceExplorer("y ~ x4", lk.load_dataset("hald_cement"))\nview'
    (tmp_path / "week.toml").write_text(GOAL.replace(right, slip), "utf-8")
    (tmp_path / "a.ipynb").write_text(notebook_text([code_cell(view), code_cell('lk.ask("week.flatten")')]), "utf-8")
    assert main(["site", str(tmp_path / "a.ipynb"), "--out", str(tmp_path / "out")]) == bool(slip)
    assert said in capsys.readouterr().err
    # Without week.toml the notebook would not run, so it is not offered.
    assert (tmp_path / "out" / "a.html").exists() == (not slip) and not (tmp_path / "out" / "notebooks").exists()
