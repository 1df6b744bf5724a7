"""The views, driven through their controls without a browser."""

from itertools import product

import numpy as np
import pytest
from helpers import close, control, descendants, pages, panel, reference, rows, send, status, visit_every_page

import labkit as lk
from labkit.scene.marks import Line, Points

TWO_LINES = "Metabol ~ Gastric * Sex"
BRAIN = "log(Brain) ~ log(Body) + log(Gestation)"


def marks(view, key, kind):
    return [mark for mark in panel(view, key).marks if isinstance(mark, kind)]


def test_stepper_shows_each_decision(cement):
    view = lk.SelectionStepper("y ~ .", cement)
    for _ in range(3):
        control(view, "Next").click()
    assert panel(view, "why").text.startswith("x4 leaves next")
    assert rows(view, "candidates")["x4"][:2] == ["1.86", "0.205"]
    assert rows(view, "coefficients")["x4"] == ["−0.2365", "−0.6140", "", "", "18.94", "1.06"]
    control(view, "Use this model").click()
    assert view.analysis.terms == view.fit.terms == ("x1", "x2", "x4")
    control(view, "Undo").click()
    assert len(view.analysis.terms) == 4


def test_stepper_settings_change_in_place_or_explain_why_not(cement):
    view = lk.SelectionStepper("y ~ .", cement)
    control(view, "p to enter").value = 0.3
    assert "Nothing changed" in status(view)
    assert control(view, "p to enter").value == 0.15
    control(view, "by").value = "f"
    control(view, "F-in").value = 6
    assert view.path.terms == ("x1", "x4")


def test_stepper_shows_where_the_paths_part(cement):
    view = lk.SelectionStepper("y ~ .", cement, page="With and without")
    send(view, "toggle", 2)
    assert (
        "part at step 3: with all cases the search adds x2, but without case 3 it adds x3"
        in panel(view, "verdict").text
    )
    pages(view).value = "Three methods"
    assert "forward, backward and stepwise end at the same model" in panel(view, "verdict").text


def test_play_runs_to_the_end_and_stops(cement):
    view = lk.SelectionStepper("y ~ .", cement)
    control(view, "Play").click()
    for _ in range(6):
        send(view, "/tick")
    assert view.analysis.step == 4
    assert control(view, "Play")


def test_influence_draws_the_refit_and_holds_its_axes(people):
    view = lk.InfluenceExplorer(TWO_LINES, people)
    axes = [(chart.x, chart.y) for chart in view.current_scene().charts.values()]
    send(view, "toggle", 30)
    send(view, "toggle", 31)
    assert view.dropped == (31, 32)
    assert [(chart.x, chart.y) for chart in view.current_scene().charts.values()] == axes
    ghost, _, men, _ = marks(view, "data", Line)
    for line, fit in ((ghost, lk.ols(TWO_LINES, people)), (men, lk.ols(TWO_LINES, people.drop([31, 32])))):
        close(line.y, fit.predict({"Gastric": line.x, "Sex": "Male"}).estimate)
    assert (max(ghost.x), max(men.x)) == (5.2, 2.8)
    (points,) = marks(view, "leverage", Points)
    close(points.x[:30], view.fit.influence().leverage)
    assert list(points.status[30:]) == [2, 2]


def test_a_burst_of_clicks_is_one_update(people):
    view, frames = lk.InfluenceExplorer(TWO_LINES, people), []
    view.board.observe(frames.append, "frame")
    view.board.events = [{"id": f"burst {row}", "action": "toggle", "value": row} for row in (4, 5, 6)]
    assert (view.dropped, len(frames)) == ((5, 6, 7), 1)


def test_a_brush_restricts_the_range_in_the_column_s_own_units(mammals):
    view = lk.InfluenceExplorer("log(Brain) ~ log(Body)", mammals)
    send(view, "restrict", {"from": np.log(10), "to": 99})
    assert set(view.dropped) == set(mammals.query("Body < 10").index)
    assert set(view.analysis.reasons.values()) == {"Range restricted to 11 ≤ Body"}


def test_reasons_come_from_a_guideline_or_in_the_student_s_words(people):
    view = lk.InfluenceExplorer(TWO_LINES, people, page="Reasons")
    view.analysis.drop([31, 32])
    send(view, "reason", "Recording error")
    control(view, "Reason for").value = 31
    control(view, "in your words").value = "far out"
    assert view.analysis.reasons == {31: "Recording error", 32: "far out"}


def test_builder_calls_out_sign_flips_and_explains_the_hierarchy(cement, people):
    view = lk.ModelBuilder("y ~ .", cement)
    control(view, "x2").value = False
    assert "Sign flip: x3 goes from 0.1019 to −0.4100" in panel(view, "news").text
    view = lk.ModelBuilder(TWO_LINES, people)
    control(view, "Sex").value = False
    assert status(view).startswith("Gastric:Sex went out too")
    assert not control(view, "Gastric:Sex").value


def test_partial_residual_stages_end_at_the_partial_residuals(mammals):
    view = lk.PartialResidualExplorer(BRAIN, mammals, term="log(Gestation)")
    close(marks(view, "partial", Points)[0].y, np.log(mammals.Brain))
    for _ in range(3):
        control(view, "Next").click()
    close(marks(view, "partial", Points)[0].y, view.fit.partial_residuals("log(Gestation)"))
    assert panel(view, "data").legend[0].text == "slope 0.6678"


def test_log_switches(mammals, cement):
    view = lk.ScatterMatrix("Brain ~ Body", mammals)
    control(view, "log Brain").value = control(view, "log Body").value = True
    assert panel(view, "pair-0-1").title == "r = 0.96"
    view = lk.ScatterMatrix("y ~ x1", cement.assign(x1=cement.x1 - 1))
    control(view, "log x1").value = True
    assert "x1 is 0 for case 2" in status(view)
    assert not control(view, "log x1").value


def test_linked_views_follow_but_only_those_in_sight_are_redrawn(people):
    study = lk.Analysis(TWO_LINES, people)
    influence, builder = lk.InfluenceExplorer(study), lk.ModelBuilder(study)
    influence.board.in_sight, frame = False, influence.board.frame
    study.drop([31, 32])
    assert influence.board.frame is frame
    assert "0.188" in builder.board.frame["scene"]
    influence.board.in_sight = True
    assert "0.188" in influence.board.frame["scene"]


@pytest.mark.parametrize(
    "formula", [TWO_LINES + " * Alcohol", "Metabol ~ 0 + Gastric:Sex", "Metabol ~ Sex", "Metabol ~ 1"]
)
def test_every_page_draws_live_and_as_a_figure(people, formula):
    bench = lk.explore(formula, people)
    bench.analysis.drop(32)
    for _, tab in pages(bench).options:
        pages(bench).value = tab
        visit_every_page(bench)
        assert bench.figure()._repr_png_().startswith(b"\x89PNG")


def test_a_fault_in_a_callback_shows_in_the_view(people, caplog):
    view = lk.InfluenceExplorer(TWO_LINES, people)
    send(view, "toggle", 999)
    assert "IndexError" in status(view)
    caplog.clear()
    assert view.dropped == ()


def test_subset_explorer_sorts_adopts_and_follows_dropped_cases(cement):
    view = lk.SubsetExplorer("y ~ .", cement)
    assert next(iter(rows(view, "subsets"))) == "x1 + x2"
    send(view, "sort", "press")
    assert next(iter(rows(view, "subsets").items())) == (
        "x1 + x2 + x4",
        ["4", "0.9764", "3.02", "63.87", "66.69", "85.35"],
    )
    send(view, "use", view.current_scene().names.index("x2 + x3 + x4"))
    assert view.analysis.terms == ("x2", "x3", "x4")
    view.analysis.drop(8)
    assert "Backward ends at x1 + x2 + x3" in panel(view, "now").text
    pages(view).value = "Coefficients"
    on_screen = marks(view, "slope-1", Points)[0].y[view.current_scene().names.index("x2 + x3 + x4")]
    close(on_screen, reference(["x2", "x3", "x4"], cement.drop(8)).params.x2)


@pytest.mark.parametrize("name", [name for name in lk.__all__ if name.endswith("Demo")])
def test_each_demo_draws_at_every_extreme_of_its_sliders(name):
    view = getattr(lk, name)()
    sliders = [each for each in descendants(view) if "labkit-slider" in each._dom_classes]
    for corner in product(*((slider.min, slider.max) for slider in sliders)):
        for slider, value in zip(sliders, corner, strict=True):
            slider.value = value
        visit_every_page(view)
        assert view.current_scene().charts
    assert view.figure()._repr_png_().startswith(b"\x89PNG")


def test_a_demo_refuses_a_start_beyond_its_slider():
    with pytest.raises(lk.LabkitError, match="correlation must be a number from"):
        lk.OmittedVariableDemo(correlation=1)
