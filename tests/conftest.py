import json
import os
import shutil
import subprocess

import pytest
from classroom import Course

import labkit as lk


@pytest.fixture(autouse=True)
def no_faults(caplog):
    """A view catches an unexpected exception, to show it to its user. In a test, it must be a failure."""
    yield
    for record in caplog.get_records("call"):
        if record.name == "labkit":
            raise record.exc_info[1]


@pytest.fixture(autouse=True)
def own_jupyter_folder(tmp_path_factory, monkeypatch):
    """Answers and clicked work are kept there."""
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.mktemp("jupyter")))


@pytest.fixture
def cement():
    return lk.load_dataset("hald_cement")


@pytest.fixture
def people():
    return lk.load_dataset("alcohol_metabolism")


@pytest.fixture
def mammals():
    return lk.load_dataset("mammal_brain")


@pytest.fixture(scope="session")
def needs():
    """Skips a test for want of a program, except where LABKIT_NO_SKIPS makes that a failure."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("LABKIT_NO_SKIPS") else pytest.skip)(f"{what} is not installed")

    return check


@pytest.fixture
def r(needs, tmp_path):
    """Runs R code, with a table as `data`. Returns the numbers of each call to `emit`."""
    needs(shutil.which("Rscript"), "R")

    def run(code, data, packages=()):
        data.to_csv(tmp_path / "data.csv", index=False)
        script = f"""
            for (name in strsplit({json.dumps(" ".join(packages))}, " ")[[1]])
                if (!suppressMessages(require(name, character.only = TRUE))) quit(status = 77)
            emit <- function(x) cat(sub("NA", "nan", sprintf("%.17g", as.numeric(x))), "\\n")
            data <- read.csv("data.csv", check.names = FALSE, na.strings = "", encoding = "UTF-8")
            {code}
        """
        (tmp_path / "script.R").write_text(script, "utf-8")
        command, utf8 = ["Rscript", "--encoding=UTF-8", "script.R"], os.environ | {"LC_ALL": "C.UTF-8"}
        done = subprocess.run(command, cwd=tmp_path, env=utf8, capture_output=True, encoding="utf-8")
        needs(done.returncode != 77, f"R's {' or '.join(packages)}")
        assert done.returncode == 0, done.stderr
        return [[float(word) for word in line.split()] for line in done.stdout.splitlines()]

    return run


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)
