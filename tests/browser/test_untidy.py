"""The untidy path: keys after a click, a restart, a reload, a finger, and another front end."""

import re

import nbformat
from lab import IDLE, SETUP, last_row, press
from playwright.sync_api import expect

INFLUENCE = "lk.InfluenceExplorer('Metabol ~ Gastric * Sex', people)"


def test_jupyters_keys_work_after_a_click_on_a_chart(lab):
    with lab.notebook(SETUP, INFLUENCE, "'the next cell'") as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        notebook.click_point(view, "data", 32)
        page.keyboard.press("Control+s")
        assert any(notebook.settle() or nbformat.read(notebook.path, 4).cells[1].outputs for _ in range(20))
        page.keyboard.press("Tab")
        expect(view.locator("[data-panel='data'] :focus")).to_have_count(0)
        notebook.click_point(view, "data", 31)
        page.keyboard.press("PageDown")
        expect(view).to_contain_text("Cook's D by case")
        notebook.click_point(view, "data", 17)
        page.keyboard.press("Shift+Enter")
        expect(notebook.view()).to_contain_text("Earlier you dropped 17, 31 and 32.")


def test_work_survives_a_restart_and_the_dead_view_says_so(lab):
    with lab.notebook(SETUP, INFLUENCE) as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        notebook.click_point(view, "data", 32)
        press(view, "Reasons")
        view.get_by_label("in your words").fill("far out")
        press(view, "Record")
        expect(view).to_contain_text("Recorded for 32")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(view.get_by_role("alert")).to_contain_text("Run its cell again")
        page.wait_for_function(IDLE)
        notebook.run_all()
        view = notebook.view()
        expect(view.locator(".lk-dropped")).to_have_count(0)
        press(view, "Restore my work")
        expect(last_row(view, "dropped")).to_contain_text("far out")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        expect(view.get_by_role("alert")).to_contain_text("Run its cell again")


def test_after_a_reload_the_saved_picture_follows_the_clicks(lab):
    def picture():
        return notebook.save().cells[1].outputs[1].data["image/png"]

    with lab.notebook(SETUP, INFLUENCE) as notebook:
        notebook.run_all()
        notebook.view()
        before = picture()
        notebook.page.reload()
        notebook.page.wait_for_function(IDLE)
        notebook.click_point(notebook.view(), "data", 32)
        expect(last_row(notebook.view(), "with-and-without")).to_contain_text("0.025")
        assert any(notebook.settle() or picture() != before for _ in range(40))
        expect(notebook.page.locator(".jp-OutputArea img")).to_be_hidden()


def test_a_clicker_works_in_present_wherever_the_focus_is(lab):
    with lab.notebook(SETUP, "lk.SelectionStepper('y ~ .', cement)", "lk.RidgeExplorer('y ~ .', cement)") as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        press(view, "Present")
        view.get_by_label("p to enter").select_text()
        page.keyboard.type("0.04")
        for _ in range(2):
            page.keyboard.press("PageDown")
        expect(view).to_contain_text("Step 2 of 2")
        press(view, "Three methods")
        expect(view).to_contain_text("With the same data")
        page.evaluate("document.activeElement.blur()")
        page.keyboard.press("PageDown")
        expect(view.locator("[data-panel='moves-backward'] .lk-chosen")).to_contain_text("x3")
        press(view, "Present")
        page.wait_for_function("!document.fullscreenElement")
        view = notebook.view(1)
        press(view, "Present")
        page.wait_for_function("document.fullscreenElement?.contains(document.activeElement)")
        view.get_by_role("slider").focus()
        for _ in range(2):
            page.keyboard.press("PageDown")
        expect(view).to_contain_text("At k = 0.0002,")


def test_a_finger_drags_a_point_down(lab):
    huber = "lk.HuberExplorer('Volume ~ Diameter', lk.load_dataset('cherry_trees'))"
    with lab.notebook(SETUP, huber, has_touch=True) as notebook:
        notebook.run_all()
        view, finger = notebook.view(), notebook.page.context.new_cdp_session(notebook.page)
        x, y = notebook.point(view, "data", 27)
        for kind, down in [("touchStart", 0), *(("touchMove", down) for down in range(20, 201, 20))]:
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y + down}]})
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(view.locator("[data-panel='weights']")).to_contain_text(re.compile(r"27: 0\.0\d"))
        press(view, "Undo")
        expect(view.locator("tbody tr").first).to_contain_text("5.066")
