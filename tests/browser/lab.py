"""Drives real JupyterLab in Chromium. The browser tests, the benchmark and the README's picture all use it."""

import json
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SETUP = """import labkit as lk
cement, people, mammals = map(lk.load_dataset, ["hald_cement", "alcohol_metabolism", "mammal_brain"])"""
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


def find_chromium():
    names = [os.environ.get("LABKIT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        yield browser
        browser.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, url, log, **options):
    """Runs a server until the block ends."""
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        for _ in range(600):
            try:
                urllib.request.urlopen(url, timeout=30).close()
                break
            except urllib.error.HTTPError:
                break  # it is up, and wants its token
            except OSError:
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
        yield
    finally:
        server.terminate()
        server.wait(30)


def in_a_home_of_its_own(folder):
    """An environment whose browser only writes down what it was asked to open."""
    (folder / "browser.py").write_text(f"import sys; open({str(folder / 'opened')!r}, 'w').write(sys.argv[1])")
    private = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), str(folder / ".jupyter"))
    browser = shlex.join([sys.executable, str(folder / "browser.py")]) + " %s"
    return os.environ | private | {"HOME": str(folder), "USERPROFILE": str(folder), "BROWSER": browser}


def opened_in_the_browser(folder):
    """A snap can read no hidden folder, and a token on a command line is no secret."""
    for _ in range(200):
        if (folder / "opened").exists() and (address := (folder / "opened").read_text()):
            assert re.fullmatch(re.escape(folder.as_uri()) + r"/labkit-\w+\.html", address)
            return address
        time.sleep(0.1)
    raise TimeoutError("No browser was opened.")


@contextmanager
def jupyterlab(folder, browser, app="jupyterlab"):
    private = Path(folder, ".jupyter")
    for name, values in SETTINGS.items():
        path = private / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    places = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "workspaces"}
    places |= {"JUPYTER_CONFIG_DIR": "config", "JUPYTER_DATA_DIR": "data", "IPYTHONDIR": "ipython"}
    environment = os.environ | {name: str(private / place) for name, place in places.items()}
    port, token = free_port(), secrets.token_hex()
    command = [sys.executable, "-m", app, "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += [f"--IdentityProvider.token={token}", "--LabApp.extension_manager=readonly"]
    if app != "nbclassic":
        command.append("--expose-app-in-browser")
    url = f"http://127.0.0.1:{port}"
    with serving(command, f"{url}/api", private / "log", cwd=folder, env=environment):
        yield Lab(Path(folder), url, token, browser, "lab/workspaces/{}/tree" if app == "jupyterlab" else "notebooks")


class Lab:
    def __init__(self, folder, url, token, browser, route):
        self.folder, self.url, self.token, self.browser, self.route = folder, url, token, browser, route

    @contextmanager
    def notebook(self, *cells, name=None, size=(1280, 720), **options):
        """Opens a new notebook of these cells, or else the named file."""
        if cells:
            name = f"{secrets.token_hex(4)}.ipynb"
            new = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=KERNEL)
            nbformat.write(new, self.folder / name)
        page = self.browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        notebook = Notebook(page, self.folder / name)
        page.goto(f"{self.url}/{self.route.format(secrets.token_hex(4))}/{name}?token={self.token}")
        page.wait_for_function(IDLE, timeout=60_000)
        try:
            yield notebook
        finally:
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            page.close()


class Notebook:
    def __init__(self, page, path):
        self.page, self.path, self.errors = page, path, []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => void await jupyterapp.commands.execute(name, args)", [name, arguments]
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.page.wait_for_function(IDLE, timeout=60_000)

    def run_cell(self, index):
        self.page.evaluate("index => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index)
        self.command("notebook:run-cell")

    def view(self, index=0):
        """A view, scrolled into sight."""
        view = self.page.locator(".jp-OutputArea-output > :is(.labkit, .labkit-chooser)").nth(index)
        view.locator(".lk-panel:visible").first.wait_for()
        view.evaluate("element => element.scrollIntoView({block: 'center'})")
        self.settle()
        return view

    def card(self, words):
        """The question, outcome or review that has these words in it."""
        card = self.page.locator(".lk-card", has_text=words).first
        card.scroll_into_view_if_needed()
        return card

    def settle(self):
        """Waits until the glides are over."""
        self.page.wait_for_timeout(400)

    def point(self, view, panel, case):
        """Where a point is on the screen."""
        box = view.locator(f"[data-panel='{panel}']:visible [data-case='{case}']").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click_point(self, view, panel, case):
        self.page.mouse.click(*self.point(view, panel, case))
        self.settle()

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=8)
        self.page.mouse.up()
        self.settle()

    def theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {name}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def save(self):
        self.command("docmanager:save")
        return nbformat.read(self.path, 4)


def press(view, text):
    view.get_by_role("button", name=text, exact=True).filter(visible=True).first.click()


def last_row(view, panel):
    return view.locator(f"[data-panel='{panel}']:visible tbody tr").last
