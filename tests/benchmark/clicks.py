"""Clicks in real JupyterLab, beside the usual notebook."""

import math
import time
from statistics import median

from lab import SETUP, find_chromium, last_row, press
from painting import NEW_PICTURE, button, centre, click_to_paint, crowd, running_lab
from playwright.sync_api import expect
from relay import over_a_slow_link
from timing import row, versus, versus_heading

import labkit as lk

PRELUDE = f"{SETUP}\nimport dashboards, tables\nlarge = tables.two_groups(2000)"
INFLUENCE = "lk.InfluenceExplorer('Metabol ~ Gastric * Sex', {}, page='{}')"


def duel(lab, work, target, ours, theirs, place, agreed):
    """Blocks of clicks on each in turn. `agreed` is a number that both must show after one click."""
    with lab.notebook(PRELUDE, ours, theirs) as notebook:
        notebook.run_all()
        page, times = notebook.page, ([], [])
        peer = page.locator(".widget-interact")
        for block in range(3):
            view = notebook.view()
            for turn in range(8):
                times[0].append(click_to_paint(page, view, place(notebook, view, turn and turn + 8 * block)))
                if not turn:
                    shown = agreed(view)
            press(view, "Reset")
            peer.scroll_into_view_if_needed()
            page.wait_for_timeout(2000)  # the view's still picture is not the peer's to wait for
            for turn in range(4):
                times[1].append(click_to_paint(page, peer, button(peer, "Toggle"), NEW_PICTURE))
                if not turn:
                    expect(peer).to_contain_text(shown)
        versus(work, *times, target)


def point_of_32(notebook, view, turn):
    return notebook.point(view, "data", 32 - turn)


def point_of_2000(notebook, view, turn):
    """The last case, which the peer drops, is the second from the right."""
    return sorted(crowd(view))[-2 - turn]


def floor(lab):
    with lab.notebook("import dashboards\ndashboards.Echo()") as notebook:
        notebook.run_all()
        echo = notebook.page.locator(".echo")
        spent = median(click_to_paint(notebook.page, echo, centre(echo)) for _ in range(24))
        row("For scale: an empty widget that only echoes a click", spent, "", "", "")


def burst(lab):
    with lab.notebook(PRELUDE, f"view = {INFLUENCE.format('large', 'Fit and leverage')}\nview") as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        # Points at the top of the cloud, far enough apart that each click has its own.
        places = []
        for place in sorted(crowd(view), key=lambda place: place[1]):
            if len(places) < 20 and all(math.dist(place, other) > 14 for other in places):
                places.append(place)
        view.evaluate(
            """view => { window.updates = []; window.released = [];
              view.addEventListener("pointerup", event => released.push(event.timeStamp));
              new MutationObserver(() => updates.push(performance.now()))
                .observe(view.querySelector("thead"), {subtree: true, childList: true}) }"""
        )
        session, started = page.context.new_cdp_session(page), time.perf_counter()
        for turn, (x, y) in enumerate(places):
            time.sleep(max(started + turn * 0.05 - time.perf_counter(), 0))
            for kind in ("mousePressed", "mouseReleased"):
                session.send(
                    "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
                )
        page.wait_for_timeout(1500)  # reading the page would hold it up
        expect(view).to_contain_text("Without 20 cases")
        late, gap = page.evaluate(
            "[updates.filter(at => at > released.at(-1)).map(at => at - released.at(-1)), "
            "(released.at(-1) - released[0]) / 19]"
        )
        row(
            f"20 clicks {gap:.0f} ms apart, n = 2,000: none lost, updates after the last: {len(late)}",
            float(late[-1]),
            "",
            "",
            "2 updates, missed" if len(late) > 2 else "2 updates",
        )


def first_view(lab):
    cells = (
        f"{SETUP}\n{INFLUENCE.format('people', 'Fit and leverage')}",
        "import pandas as pd, dashboards\ndashboards.influence(pd.read_csv('people.csv', index_col=0), 32)",
    )
    ready = ".lk-point[data-case]", ".widget-output table"
    lk.load_dataset("alcohol_metabolism").to_csv(lab.folder / "people.csv")
    times = [], []
    for _ in range(5):
        for cell, selector, spent in zip(cells, ready, times, strict=True):
            with lab.notebook(cell) as notebook:
                notebook.page.wait_for_timeout(1500)
                spent.append(run_to_paint(notebook, 0, selector))
    versus("Import and first view", *times, 1.5)


def run_to_paint(notebook, index, selector):
    return notebook.page.evaluate(
        """([index, selector]) => new Promise(resolve => {
          const notebook = jupyterapp.shell.currentWidget.content, started = performance.now();
          notebook.activeCellIndex = index;
          jupyterapp.commands.execute("notebook:run-cell");
          const look = () => notebook.widgets[index].node.querySelector(selector)
            ? resolve(performance.now() - started) : requestAnimationFrame(look);
          requestAnimationFrame(look) })""",
        [index, selector],
    )


def run():
    if not find_chromium():
        return print("Skipped: Chromium is not installed.")
    with running_lab() as lab:
        versus_heading()
        for table, case, target in (("people", 32, 10), ("large", 2000, 6)):
            for page in ("Fit and leverage", "All panels"):
                duel(
                    lab,
                    f"Click a point, n = {case:,}, {page.lower()}",
                    target,
                    INFLUENCE.format(table, page),
                    f"dashboards.influence({table}, {case}, {page == 'All panels'})",
                    point_of_32 if case == 32 else point_of_2000,
                    lambda view: last_row(view, "with-and-without").locator("td").nth(6).text_content()[:3],
                )
        duel(
            lab,
            "Next step of a selection",
            10,
            "s = lk.Analysis('y ~ .', cement); s.go_to(1); lk.SelectionStepper(s)",
            "dashboards.stepper(cement)",
            lambda _, view, turn: button(view, "Back" if turn % 2 else "Next"),
            lambda view: view.locator("[data-panel='candidates'] tbody td").nth(1).text_content(),
        )
        with over_a_slow_link(lab) as slow:
            duel(
                slow,
                "Click a point, n = 32, over a 100 ms round trip",
                10,
                INFLUENCE.format("people", "Fit and leverage"),
                "dashboards.influence(people, 32, False)",
                point_of_32,
                lambda view: last_row(view, "with-and-without").locator("td").nth(6).text_content()[:3],
            )
        floor(lab)
        burst(lab)
        return first_view(lab)
