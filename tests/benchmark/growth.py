"""Ten times the rows should cost at most about ten times as much, and repeating something should cost nothing."""

import tracemalloc

from lab import SETUP, find_chromium
from painting import running_lab
from tables import MIXED, correlated, mixed
from timing import heading, row, typical

import labkit as lk

CENSUS = """import gc, ipywidgets, psutil
gc.collect()
print(len(ipywidgets.widgets.widget._instances), len(gc.get_objects()), psutil.Process().memory_info().rss // 10**6)"""


def diagnose(formula, table):
    fit = lk.ols(formula, table)
    return fit.coefficients(), fit.influence(), fit.dfbetas(), fit.vif()


def click(formula, table):
    view = lk.InfluenceExplorer(formula, table)
    view.analysis.drop(1)
    view.close()


def peak(work):
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def census(notebook):
    notebook.page.wait_for_timeout(2000)
    notebook.run_cell(2)
    notebook.page.wait_for_timeout(1000)
    in_kernel = notebook.page.locator(".jp-CodeCell").nth(2).locator(".jp-OutputArea-output").text_content().split()
    session = notebook.page.context.new_cdp_session(notebook.page)
    session.send("Performance.enable")
    for _ in range(3):
        session.send("HeapProfiler.collectGarbage")
    in_page = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
    return [
        *map(int, in_kernel),
        int(in_page["Nodes"]),
        int(in_page["JSEventListeners"]),
        int(in_page["JSHeapUsedSize"] / 1e6),
    ]


def leaks():
    heading("After", "Widgets", "Python objects", "Kernel, MB", "DOM nodes", "Listeners", "Page, MB")
    with (
        running_lab() as lab,
        lab.notebook(SETUP, "lk.InfluenceExplorer('Metabol ~ Gastric * Sex', people)", CENSUS) as notebook,
    ):
        notebook.run_all()

        def clicks(times):
            view = notebook.view()
            place = notebook.point(view, "data", 32)
            for turn in range(times):
                notebook.page.mouse.click(*place)
                view.get_by_text("Restored 32" if turn % 2 else "Dropped 32").wait_for()

        def runs(times):
            for _ in range(times):
                notebook.run_cell(1)
                notebook.page.wait_for_function(
                    "!!document.querySelector('.lk-panel')"
                )  # a locator would keep it alive

        for name, work, times in (
            ("300 clicks", clicks, 300),
            ("1,000 more", clicks, 1000),
            ("10 runs of the cell", runs, 10),
            ("100 more", runs, 100),
        ):
            work(times)
            row(name, *(f"{each:,}" for each in census(notebook)))


def run():
    heading("From 20,000 to 200,000 rows", "Time", "Memory")
    small, large = mixed(20_000), mixed(200_000)
    works = {
        "Fit and diagnostics": diagnose,
        "Stepwise": lk.stepwise,
        "All subsets": lk.all_subsets,
        "Huber": lk.huber,
        "A view and a drop": click,
    }
    for name, work in works.items():
        calls = [lambda table=table, work=work: work(MIXED, table) for table in (small, large)]
        row(name, f"{typical(calls[1], 3) / typical(calls[0], 3):.1f}×", f"{peak(calls[1]) / peak(calls[0]):.1f}×")
    table = correlated(1_000_000, 20)
    print(
        "\nA fit with diagnostics at n = 1,000,000 and k = 20 peaks at "
        f"{peak(lambda: diagnose('y ~ .', table)) / (21 * 8e6):.1f} times X.\n"
    )
    if find_chromium():
        leaks()
