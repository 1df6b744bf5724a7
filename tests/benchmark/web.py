"""The web edition: building it, and opening it over a 10 Mbit link with a round trip of 40 ms."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from grading import labkit
from lab import chromium, find_chromium, free_port, serving
from painting import button, click_to_paint
from timing import heading, row

LINK = {"offline": False, "latency": 40, "downloadThroughput": 10e6 / 8, "uploadThroughput": 10e6 / 8}
WATCH = """new MutationObserver((_, watcher) => {
  if (!document.querySelector(".labkit .lk-panel")) return;
  watcher.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.firstView = performance.now())));
}).observe(document, { subtree: true, childList: true })"""


def visit(browser, address, then=None):
    """Milliseconds to the first view, with an empty cache. The server compresses nothing."""
    with browser.new_page(bypass_csp=True) as page:  # the timing code is evaluated from text
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", LINK)
        page.add_init_script(WATCH)
        page.goto(address)
        spent = page.wait_for_function("window.firstView").json_value()
        return then(page) if then else float(spent)


def step(page):
    view = page.locator(".labkit", has_text="Step 0").first.element_handle()
    view.scroll_into_view_if_needed()
    view = page.locator(f"[data-view='{view.get_attribute('data-view')}']")
    return median(click_to_paint(page, view, button(view, text)) for text in ("Next", "Next", "Back"))


def time_visits(site):
    port = free_port()
    command, url = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)], f"http://127.0.0.1:{port}"
    with serving(command, url, site / "log", cwd=site), chromium() as browser:
        for page in sorted(site.glob("*.html")):
            if 'data-view="0"' in page.read_text("utf-8"):
                row(f"First view of {page.stem}, ms", median(visit(browser, f"{url}/{page.name}") for _ in range(3)))
        row("Next, in lesson 3, ms", visit(browser, f"{url}/03_hald_cement.html", step))


def run():
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        heading("Work", "Reached")
        row("Build every lesson, s", labkit("site", "--out", site, cwd=scratch) / 1000)
        row("Its size, MB", sum(file.stat().st_size for file in site.rglob("*.*")) / 1e6)
        if find_chromium():
            time_visits(site)
