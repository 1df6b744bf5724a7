"""A class on a real JupyterHub on 127.0.0.1: each student pulls the lessons from git, runs lesson 3, and clicks.

It needs root, to give each student a user ID, and a Python that those users can run.
"""

import json
import os
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
import requests
import websocket
from jupyter_client.session import Session
from lab import chromium, find_chromium, free_port, press, serving
from timing import heading, once, row

STUDENTS, CLICKING_SECONDS, FIRST_USER_ID = 30, 30, 61_000
LESSON = "course/03_hald_cement.ipynb"
CONFIG = """
import os
from jupyterhub.spawner import SimpleLocalProcessSpawner

class OwnUserId(SimpleLocalProcessSpawner):
    def make_preexec_fn(self, name):
        def become_the_student():
            os.chdir(self.home_dir)
            os.setgroups([])
            os.setgid(os.stat(".").st_gid)
            os.setuid(os.stat(".").st_uid)
        return become_the_student

c.JupyterHub.spawner_class = OwnUserId
c.OwnUserId.home_dir_template = {homes!r} + "/{{username}}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {secret!r}
c.Authenticator.allowed_users = {names!r}
c.JupyterHub.bind_url = {url!r}
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.JupyterHub.services = [{{"name": "benchmark", "api_token": {secret!r}}}]
c.JupyterHub.load_roles = [{{"name": "benchmark", "services": ["benchmark"], "scopes": ["admin:users", "admin:servers",
    "tokens", "access:servers"]}}]
c.Spawner.http_timeout = c.Spawner.start_timeout = 300
c.Spawner.args = ["--KernelManager.transport=ipc", "--LabApp.extension_manager=readonly", "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
c.Spawner.environment = {{"OPENBLAS_NUM_THREADS": "1"}}
"""


class Student:
    """It speaks to the kernel as the page does, but never asks for a frame ahead."""

    def __init__(self, name, url, secret):
        self.name, self.url, self.session, self.boards = name, f"{url}/user/{name}", Session(), {}
        api, admin = f"{url}/hub/api/users/{name}", {"Authorization": f"token {secret}"}
        requests.post(f"{api}/server", headers=admin).raise_for_status()
        while not requests.get(api, headers=admin).json()["servers"][""]["ready"]:
            time.sleep(1)
        self.headers = {"Authorization": "token " + requests.post(f"{api}/tokens", headers=admin).json()["token"]}

    def get(self, path):
        return requests.get(f"{self.url}/{path}", headers=self.headers)

    def open_the_lesson(self, link):
        assert "finished" in self.get(f"git-pull/api?{link}").text
        self.cells = self.get(f"api/contents/{LESSON}").json()["content"]["cells"]
        session = {"path": LESSON, "type": "notebook", "kernel": {"name": "python3"}}
        kernel = requests.post(f"{self.url}/api/sessions", json=session, headers=self.headers).json()["kernel"]["id"]
        address = f"{self.url.replace('http', 'ws', 1)}/api/kernels/{kernel}/channels"
        self.socket = websocket.create_connection(address, 120, header=self.headers, skip_utf8_validation=True)
        self.ask("kernel_info_request", {})

    def ask(self, kind, content):
        """Returns what was printed, once the kernel is idle again."""
        request, printed = self.session.msg(kind, content) | {"channel": "shell"}, ""
        self.socket.send(json.dumps(request, default=str))
        while True:
            reply = _decoded(self.socket.recv())
            said = reply["content"]
            assert reply["msg_type"] != "error", said
            printed += said.get("text", "")
            if "frame" in (state := said.get("data", {}).get("state", {})):
                self.boards[said["comm_id"]] = state["frame"]
            if said.get("execution_state") == "idle" and reply["parent_header"].get("msg_id") == request["msg_id"]:
                return printed

    def execute(self, code):
        return self.ask("execute_request", {"code": code, "silent": False})

    def run_all(self):
        for cell in self.cells:
            if cell["cell_type"] == "code":
                self.execute(cell["source"])

    def click_about(self, pause):
        """Any button of any view, each after a random pause of this mean length."""
        chance, times = random.Random(self.name), []
        for _ in range(CLICKING_SECONDS // pause):
            time.sleep(chance.uniform(0, 2 * pause))
            board = chance.choice([board for board, frame in self.boards.items() if frame.get("actions")])
            action, value = chance.choice([each for some in self.boards[board]["actions"].values() for each in some])
            event = {"id": secrets.token_hex(4), "action": action, "value": value}
            update = {"comm_id": board, "data": {"method": "update", "state": {"events": [event]}}}
            times.append(once(lambda update=update: self.ask("comm_msg", update))[0])
            assert event["id"] in self.boards[board]["scene"]
        return times


def _decoded(message):
    """A binary message starts with a count of its parts, and then where each begins."""
    if isinstance(message, bytes):
        count, start, end = np.frombuffer(message, ">u4", 3)
        message = message[start : end if count > 1 else None]
    return json.loads(message)


def publish_lessons(repository):
    subprocess.run([sys.executable, "-m", "labkit", "start", repository, "--copy-only"], capture_output=True)
    for command in ("init -b main", "add .", "-c user.name=labkit -c user.email= commit -m Lessons"):
        subprocess.run(["git", *command.split()], cwd=repository, check=True, capture_output=True)


@contextmanager
def running_hub(folder, names, secret):
    folder.chmod(0o755)
    for user_id, name in enumerate(names, FIRST_USER_ID):
        (home := folder / name).mkdir(0o700)
        (home / ".gitconfig").write_text(f"[safe]\ndirectory = {folder / 'course' / '.git'}\n")
        os.chown(home, user_id, user_id)
    (private := folder / "hub").mkdir(0o700)
    url, ports = f"http://127.0.0.1:{free_port()}", {"hub_port": free_port(), "proxy_port": free_port()}
    config = CONFIG.format(homes=str(folder), secret=secret, names=set(names), url=url, **ports)
    (private / "jupyterhub_config.py").write_text(config)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "jupyterhub"]
    with serving(command, f"{url}/hub/api", private / "log", cwd=private, env=os.environ | {"PATH": path}):
        time.sleep(2)  # the proxy answers before it has a route to the hub
        yield url


def follow_the_link(url, link, name, secret):
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{url}/hub/user-redirect/git-pull?{link}")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(secret)
        page.keyboard.press("Enter")
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        view = page.locator(".labkit", has_text="Step 0").last
        press(view, "Next")
        page.locator(".labkit", has_text="Step 1").wait_for()


def megabytes(names, word):
    """Each student's share, with shared pages divided among those who use them."""
    users = range(FIRST_USER_ID, FIRST_USER_ID + len(names))
    theirs = [each for each in psutil.Process().children(recursive=True) if each.uids().real in users]
    return np.median([each.memory_full_info().pss for each in theirs if word in " ".join(each.cmdline())]) / 1e6


def check_that_work_stays_private(first, second):
    """The second student does the same lesson, and is offered nothing of the first one's."""
    show = "view = lk.InfluenceExplorer('y ~ x4', cement); display(view)"
    is_offered = show + "; print('offered' if len(view.children) > 2 else 'fresh')"
    first.execute(show + "; view.board.events = [{'id': 'a', 'action': 'toggle', 'value': 3}]; assert view.dropped")
    first.execute("view.close()")
    assert second.execute(is_offered).strip() == "fresh"
    kept = first.execute("import jupyter_core.paths as paths; print(paths.jupyter_data_dir() + '/labkit-work')").strip()
    assert any(Path(kept).glob("*/*.json"))
    assert second.execute(f"import os; print(os.access({kept!r}, os.R_OK))").strip() == "False"


def run():
    if os.geteuid() or not shutil.which("configurable-http-proxy") or not find_chromium():
        return print("Skipped: it needs root, Chromium, and configurable-http-proxy from npm.")
    names, secret = [f"s{number}" for number in range(STUDENTS + 1)], secrets.token_hex()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(STUDENTS) as pool:
        publish_lessons(repository := Path(scratch, "course"))
        link = urlencode({"repo": repository, "branch": "main", "urlpath": f"lab/tree/{LESSON}"})
        with running_hub(Path(scratch), names, secret) as url:
            heading(f"{STUDENTS} students at once", "Median", "95%")

            def report(work, values):
                row(work, *np.percentile(np.hstack(list(values)), [50, 95]))

            started = list(pool.map(lambda name: once(lambda: Student(name, url, secret)), names[:STUDENTS]))
            students = [student for _, student in started]
            report("Start a server, s", (spent / 1000 for spent, _ in started))
            for work, do in (
                ("Pull the lessons and start a kernel, s", lambda student: student.open_the_lesson(link)),
                ("Run All, s", Student.run_all),
            ):
                report(work, pool.map(lambda student, do=do: once(lambda: do(student))[0] / 1000, students))
            for pause in (5, 1):
                clicks = pool.map(lambda student, pause=pause: student.click_about(pause), students)
                report(f"A click every {pause} s from each, ms", clicks)
            row("Memory of a kernel, MB", megabytes(names, "ipykernel"), "")
            row("Memory of a server, MB", megabytes(names, "singleuser"), "")
            check_that_work_stays_private(*students[:2])
            follow_the_link(url, link, names[-1], secret)
    return None
