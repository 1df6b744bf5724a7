import csv
import json

from classroom import Course, cell_of, run, small_copy
from lab import Notebook, jupyterlab
from playwright.sync_api import expect

from labkit.cli import main


def test_an_answer_made_by_clicking_survives_a_restart_and_is_graded(lab, tmp_path):
    source, path = small_copy("alcohol_metabolism", tmp_path, 3), lab.folder / "alcohol_metabolism.ipynb"
    assert main(["assign", str(source), "--out", str(lab.folder)]) == 0
    pair = sorted(run(path, "ann")[1]["data"].Gastric.nlargest(2).index)
    path.write_text(
        path.read_text("utf-8")
        .replace('student = \\"...', 'student = \\"ann')
        .replace('pair\\", ...', 'pair\\", view3'),
        "utf-8",
    )
    index = next(
        place
        for place, cell in enumerate(json.loads(path.read_bytes())["cells"])
        if 'answer("covering_pair' in cell["source"]
    )
    with lab.notebook(name=path.name) as notebook:
        notebook.run_all()
        cell = notebook.page.locator(".jp-Cell").nth(index)
        expect(cell).to_contain_text("The view is as it started")
        for case in pair:
            notebook.click_point(notebook.view(), "data", case)
        notebook.run_cell(index)
        expect(cell.locator(".cm-content")).to_have_text(f'hw.answer("covering_pair", {pair})')
        notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        notebook.command("notebook:clear-all-cell-outputs")
        notebook.run_all()
        expect(notebook.page.locator(".jp-Cell").last).to_contain_text("1 of 10 questions answered")
        notebook.save()
    assert main(["grade", str(source), str(path), "--out", str(tmp_path / "out")]) == 0
    [row] = csv.DictReader((tmp_path / "out" / "gradebook.csv").read_text().splitlines())
    assert (row["student"], row["covering_pair"], row["score"], row["status"]) == ("ann", "2", "2", "ok")


def test_check_after_a_restart_reads_the_saved_notebook(lab, tmp_path):
    course = Course(tmp_path)
    (lab.folder / "restarted.ipynb").write_text(json.dumps(course.work("ann", hottest="...")))
    with lab.notebook(name="restarted.ipynb") as notebook:
        for index in (0, 2, notebook.page.locator(".jp-Cell").count() - 1):
            notebook.run_cell(index)
        expect(notebook.page.locator(".jp-Cell").last).to_contain_text("Still missing: hottest.")
        expect(notebook.page.locator(".jp-Cell").last).to_contain_text("3 of 4 questions answered")


def test_the_classic_notebook_pins_two_answers_and_keeps_their_output(browser, tmp_path):
    course = Course(tmp_path)
    book = json.loads(course.handout.read_bytes())
    book["cells"][0]["source"] = 'student = "ann"'
    book["cells"][3]["source"] = 'view = lk.InfluenceExplorer("y ~ x1", data)\nview'
    cell = cell_of(book, "sigma")
    cell["source"] = 'out = view.dropped\nhw.answer("hottest", out)\nhw.answer("sigma", len(view.dropped))'
    course.handout.write_text(json.dumps(book))
    with jupyterlab(tmp_path, browser, "nbclassic") as server, browser.new_page() as page:
        page.goto(f"{server.url}/nbclassic/notebooks/quiz.ipynb?token={server.token}")
        page.wait_for_function("window.Jupyter?.notebook?.kernel?.info_reply?.status === 'ok'", timeout=60_000)
        page.wait_for_function("Jupyter.notebook.kernel.widget_manager", timeout=60_000)
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        answer = page.locator(".cell").nth(index := book["cells"].index(cell))
        expect(answer).to_contain_text("The view is as it started")
        view = page.locator(".labkit").first
        view.locator("[data-case='3']").first.scroll_into_view_if_needed()
        expect(page.locator(".output_png img")).to_be_hidden()
        Notebook(page, course.handout).click_point(view, "data", 3)
        page.evaluate(f"Jupyter.notebook.execute_cells([{index}])")
        expect(answer.locator(".input")).to_contain_text('hw.answer("hottest", [3])hw.answer("sigma", 1.0)')
        expect(answer.locator(".output")).to_contain_text("Recorded hottest: 3")
