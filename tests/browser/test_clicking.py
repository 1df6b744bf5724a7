import re
import sys

import nbformat
import numpy as np
from lab import SETUP, free_port, in_a_home_of_its_own, jupyterlab, last_row, opened_in_the_browser, press, serving
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from labkit.course import copy_lessons

INFLUENCE = "lk.InfluenceExplorer('Metabol ~ Gastric * Sex', people)"


def test_hald_stepwise_path_in_the_lesson(lab):
    copy_lessons(lab.folder)
    with lab.notebook(name="03_hald_cement.ipynb") as notebook:
        notebook.run_all()
        view = notebook.view(4)
        view.get_by_label("Method").select_option("Stepwise")
        for sentence in ("x4 enters", "x1 enters", "x2 enters", "x4 leaves"):
            expect(view).to_contain_text(sentence)
            press(view, "Next")
        expect(view).to_contain_text("The search stops")
        expect(view).to_contain_text("Now: y ~ x1 + x2")
        expect(view.get_by_role("button", name="Next")).to_be_disabled()
        assert view.bounding_box()["height"] < 590
        press(view, "First")
        press(view, "Play")
        expect(view).to_contain_text("Step 2 of 4")
        assert not notebook.errors


def test_dropping_subjects_31_and_32(lab):
    with lab.notebook(SETUP, INFLUENCE) as notebook:
        notebook.run_all()
        view = notebook.view()
        interaction = last_row(view, "with-and-without")
        notebook.page.mouse.move(*notebook.point(view, "data", 32))
        expect(view.locator(".lk-tip:visible")).to_have_text(
            re.compile(r"32\s.*Studentized residual 5.12.*D 1.17", re.S)
        )
        notebook.click_point(view, "data", 31)
        expect(interaction).to_contain_text("0.002")
        notebook.click_point(view, "leverage", 32)
        expect(interaction).to_contain_text("0.188")
        notebook.page.mouse.move(*np.add(notebook.point(view, "leverage", 32), 1))
        expect(view.locator(".lk-tip:visible")).to_have_text("32 (dropped)")
        expect(view.locator(".lk-ring:visible")).to_have_count(2)
        notebook.click_point(view, "data", 31)
        expect(interaction).to_contain_text("0.025")
        press(view, "Restore all")
        expect(view.locator(".lk-dropped")).to_have_count(0)
        plot = view.locator("[data-panel='data'] .lk-plot").bounding_box()
        notebook.drag((plot["x"] + 20, plot["y"] + 40), (notebook.point(view, "data", 17)[0] + 20, plot["y"] + 40))
        expect(view).to_contain_text("Keeping Gastric from 0.8 to 3")
        expect(interaction).to_contain_text("0.188")
        assert not notebook.errors


def test_views_in_separate_cells_and_in_tabs_are_linked(lab):
    cells = [
        SETUP,
        "study = lk.Analysis('Metabol ~ Gastric * Sex', people)",
        "lk.explore(study)",
        "lk.ModelBuilder(study)",
    ]
    with lab.notebook(*cells) as notebook:
        notebook.run_all()
        bench = notebook.view(0)
        notebook.click_point(bench, "pair-0-1", 31)
        press(bench, "Partial residuals")
        notebook.settle()
        notebook.click_point(bench, "partial", 32)
        builder = notebook.view(1)
        expect(last_row(builder, "intervals")).to_contain_text("0.188")
        press(builder, "Sex")
        press(notebook.view(0), "Influence")
        expect(last_row(bench, "with-and-without")).to_contain_text(re.compile(r"^Gastric\d"))
        assert not notebook.errors


def test_a_saved_notebook_shows_the_view_as_it_was_left(lab):
    def picture():
        return notebook.save().cells[1].outputs[1].data["image/png"]

    with lab.notebook(SETUP, INFLUENCE) as notebook:
        notebook.run_all()
        view, before = notebook.view(), picture()
        view.evaluate("element => { element.untouched = true }")
        notebook.click_point(view, "data", 32)
        assert any(notebook.settle() or picture() != before for _ in range(40))
        assert view.evaluate("element => element.untouched")
        expect(notebook.page.locator(".jp-OutputArea img")).to_be_hidden()
        saved = notebook.save()
    saved.metadata.sender = "someone else"  # changing the content makes the notebook untrusted
    nbformat.write(saved, lab.folder / "received.ipynb")
    with lab.notebook(name="received.ipynb") as received:
        expect(received.page.locator(".jp-OutputArea img")).to_be_visible()
    assert saved.cells[1].outputs[1].data["image/png"][:200].strip() in HTMLExporter().from_notebook_node(saved)[0]


def test_labkit_start_opens_the_first_lesson_behind_a_token(browser, tmp_path):
    port, log = free_port(), tmp_path / "log"
    command = [sys.executable, "-m", "labkit", "start", "--port", str(port)]
    with serving(command, f"http://127.0.0.1:{port}/api", log, cwd=tmp_path, env=in_a_home_of_its_own(tmp_path)):
        page = browser.new_page()
        assert page.request.get(f"http://127.0.0.1:{port}/api/contents").status == 403
        page.goto(opened_in_the_browser(tmp_path))
        expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
        page.close()


def test_running_a_cell_again_closes_its_old_view_but_not_one_still_in_use(lab):
    count = "import ipywidgets; len(ipywidgets.widgets.widget._instances)"
    with lab.notebook(SETUP, f"kept = {INFLUENCE}", "kept", "lk.explore('y ~ .', cement)", count) as notebook:
        notebook.run_all()
        shown = notebook.page.locator(".jp-CodeCell").last.locator(".jp-OutputArea-output")
        before = shown.text_content()
        for index in (2, 3, 2, 3, 3, 4):
            notebook.run_cell(index)
        expect(shown).to_have_text(before)
        notebook.click_point(notebook.view(0), "data", 32)
        expect(last_row(notebook.view(0), "with-and-without")).to_contain_text("0.025")
        assert not notebook.errors


def test_notebook_7_shows_the_views(browser, tmp_path):
    with jupyterlab(tmp_path, browser, "notebook") as server, server.notebook(SETUP, INFLUENCE) as notebook:
        notebook.run_all()
        notebook.click_point(notebook.view(), "data", 32)
        expect(last_row(notebook.view(), "with-and-without")).to_contain_text("0.025")
        expect(notebook.page.locator(".jp-OutputArea img")).to_be_hidden()
