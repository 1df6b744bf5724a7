import re

from lab import SETUP, press
from playwright.sync_api import expect

TREES = "lk.load_dataset('cherry_trees')"


def slide_to_end(notebook, view, index=0):
    handle = view.locator(".noUi-handle").nth(index).bounding_box()
    track = view.locator(".noUi-base").nth(index).bounding_box()
    middle = handle["y"] + handle["height"] / 2
    notebook.drag((handle["x"] + handle["width"] / 2, middle), (track["x"] + track["width"] + 9, middle))


def test_subsets_and_stability(lab):
    with lab.notebook(SETUP, "lk.SubsetExplorer('y ~ .', cement)", "lk.StabilityExplorer('y ~ .', cement)") as notebook:
        notebook.run_all()
        view = notebook.view(0)
        press(view, "Zoom in on the best")
        notebook.settle()
        notebook.settle()
        notebook.click_point(view, "models", "x3")
        expect(view).to_contain_text("Your model (▲) is y ~ x3.")
        press(view, "Sort by PRESS")
        expect(view.locator("tbody tr").first).to_contain_text("85.35")
        press(view, "Coefficients")
        expect(view).to_contain_text("−0.9234")
        view = notebook.view(1)
        press(view, "Leave one out")
        expect(view).to_contain_text("2 cases of the 13: 3 and 8")
        assert not notebook.errors


def test_every_slider_view_answers_the_mouse(lab):
    after_sliding = {
        "OmittedVariableDemo()": "0.673",  # (0.8 × 1)² + 1/30
        "ConfoundingDemo()": "theory: 1.70",
        "GarbageDemo()": "With 27 noise columns",
        "NoiseSelectionDemo()": None,
        "CrossValidationDemo()": None,
        "WeightsDemo()": None,
        "MeasurementErrorDemo()": "theory: 0.31",
        "CorrelationDemo(share=0.5)": "300 cases",
        f"BoxCoxExplorer('Volume ~ .', {TREES})": "The power 2.00 is the square",
        "RidgeExplorer('y ~ .', cement)": "At k = 1,",
    }
    with lab.notebook(SETUP, *(f"lk.{call}" for call in after_sliding)) as notebook:
        notebook.run_all()
        for index, expected in enumerate(after_sliding.values()):
            view = notebook.view(index)
            board = view.locator(".lk-rows")
            before = board.text_content()
            slide_to_end(notebook, view)
            expect(board).not_to_have_text(before)
            expect(board).to_contain_text(expected or re.compile(r"\d"))
            assert view.bounding_box()["height"] < 590
        assert not notebook.errors


def test_a_dragged_point_loses_its_weight(lab):
    with lab.notebook(SETUP, f"lk.HuberExplorer('Volume ~ Diameter', {TREES})") as notebook:
        notebook.run_all()
        view = notebook.view()
        x, y = notebook.point(view, "data", 27)
        notebook.drag((x, y), (x, y + 200))
        expect(view.locator("[data-panel='weights']")).to_contain_text(re.compile(r"27: 0\.0\d"))
        press(view, "Put the points back")
        expect(view.locator("tbody tr").first).to_contain_text("5.066")
