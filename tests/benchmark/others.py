"""Lessons, files, reports and commands."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from grading import labkit
from lab import find_chromium, free_port, serving
from painting import running_lab
from tables import MIXED, mixed
from timing import heading, once, row, typical

import labkit as lk
from labkit.course import copy_lessons


def files(folder):
    heading("Milliseconds", "100 rows", "2,000 rows", "20,000 rows")
    columns = []
    for n in (100, 2000, 20_000):
        table = mixed(n).round(3)
        table.to_csv(folder / "plain.csv", index=False)
        table.to_csv(folder / "commas.csv", index=False, sep=";", decimal=",")
        table.to_excel(folder / "book.xlsx", index=False)
        study = lk.Analysis(MIXED, table)
        study.drop([1, 2])
        work = {
            f"Read {name}": lambda name=name: lk.read_data(folder / name)
            for name in ("plain.csv", "commas.csv", "book.xlsx")
        }
        work["pandas.read_excel"] = lambda: pd.read_excel(folder / "book.xlsx", engine="openpyxl")  # its default
        work["fit.check"] = lambda table=table: lk.ols(MIXED, table).check()
        for function in (lk.compare_methods, lk.cross_validate_selection, lk.bootstrap_selection, lk.box_cox, lk.huber):
            work[function.__name__] = lambda function=function, table=table: function(MIXED, table)
        work["Report"] = lambda study=study: study.report(folder / "report.html")
        work["Path page"] = lambda study=study: study.export_path(folder / "path.html")
        work["Save"] = lambda study=study: study.save(folder / "saved.json")
        work["Load"] = lambda: lk.Analysis.load(folder / "saved.json")
        columns.append({name: typical(each, 3) for name, each in work.items()})
        columns[-1]["view.export"] = once(lambda study=study: lk.InfluenceExplorer(study).export(folder / "a.html"))[0]
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def until_it_serves(folder, command):
    port = free_port()
    (folder / "jupyter_server_config.py").write_text(
        f"c.ServerApp.open_browser = c.LabApp.open_browser = False\nc.ServerApp.port = {port}"
    )
    arguments = [sys.executable, "-m", "labkit", *command.format(port).split()]
    server = serving(
        arguments,
        f"http://127.0.0.1:{port}/api",
        folder / "log",
        cwd=folder,
        env=os.environ | {"JUPYTER_CONFIG_DIR": str(folder)},
    )
    spent = once(server.__enter__)[0]
    server.__exit__(None, None, None)
    return spent


def run():
    with tempfile.TemporaryDirectory() as scratch:
        files(folder := Path(scratch))
        print()
        heading("Work", "Milliseconds")
        row("labkit --help", labkit("--help", cwd=folder))
        row("labkit start --copy-only, the first time", labkit("start", "--copy-only", cwd=folder))
        row("labkit start, until JupyterLab answers", until_it_serves(folder, "start"))
        row("labkit app, until Voila answers", until_it_serves(folder, "app --no-browser --port {}"))
        script = "import labkit as lk; lk.ols('y ~ .', lk.load_dataset('hald_cement'))"
        row(
            "Import and first fit, in a script",
            typical(lambda: subprocess.run([sys.executable, "-c", script], check=True), 3),
        )
    if find_chromium():
        with running_lab() as lab:
            for name in copy_lessons(lab.folder):
                with lab.notebook(name=name) as notebook:
                    row(f"Run All: {name}", once(notebook.run_all)[0])
