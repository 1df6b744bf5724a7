import csv
import json

from classroom import run, small_copy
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
