"""A lesson's questions, by the untidy path."""

import csv

from axe_playwright_python.sync_playwright import Axe
from lab import IDLE, press
from playwright.sync_api import expect

from labkit.cli import main
from labkit.course import copy_lessons


def test_answers_outlive_a_reload_and_a_restart_and_are_handed_in(lab, tmp_path):
    copy_lessons(lab.folder)
    with lab.notebook(name="00_start_here.ipynb") as notebook:
        notebook.run_all()
        page, slope = notebook.page, notebook.card("estimate for")
        cells = page.locator(".jp-Cell").count()
        slope.get_by_role("textbox").press_sequentially("a dd")  # in Jupyter these keys add and delete cells
        slope.get_by_role("textbox").fill("0.662")
        page.keyboard.press("Enter")
        expect(slope).to_contain_text("That is the row for x2")
        expect(slope).not_to_contain_text("1.468")
        assert page.locator(".jp-Cell").count() == cells
        assert page.get_by_text("What is the estimate for").filter(visible=True).count() == 1
        press(goal := notebook.card("Click batch 8"), "Check")
        expect(goal).to_contain_text("No batch is dropped yet")
        notebook.click_point(notebook.view(), "data", 8)
        press(notebook.card("Click batch 8"), "Check")
        expect(goal).to_contain_text("✓ Right")
        for theme in ("Dark", "Light"):
            notebook.theme(theme)
            assert not Axe().run(page, ".lk-card").response["violations"]

        notebook.save()
        page.reload()
        page.wait_for_function(IDLE)
        press(notebook.card("If we leave it out"), "It gets steeper")
        press(notebook.card("What happened?"), "Compare it with what happened")
        expect(notebook.card("What happened?")).to_contain_text(
            "You guessed “It gets steeper”. What happened: It gets flatter"
        )
        notebook.card("Your work in this lesson").get_by_role("textbox").fill("ab1234")
        page.wait_for_timeout(500)
        notebook.save()
        assert main(["grade", str(notebook.path), "--out", str(tmp_path)]) == 0
        [row] = csv.DictReader((tmp_path / "participation.csv").read_text("utf-8-sig").splitlines())
        assert (row["student"], row["answered"]) == ("ab1234", "3")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(notebook.card("estimate for")).to_contain_text("Your answers are kept")
        notebook.run_all()
        review = notebook.card("You have answered 3 of 3")
        expect(review).to_contain_text("Worth another look: fitting a model; dropping a case")
        press(notebook.card("estimate for"), "Show me the answer")
        expect(notebook.card("estimate for")).to_contain_text("gives 1.468")
