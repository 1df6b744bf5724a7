"""Runs the tests that need no browser on Windows Python, under Wine: python tests/on_wine.py FOLDER [TESTS…]

It needs Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32, with micromamba and uv.
FOLDER keeps that Python for the next run.
"""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PYTHON = "3.11"  # 3.12 calls functions that Wine 8 lacks
TOOLS = ["pytest", "nbval", "statsmodels", "openpyxl", "polars", "pyarrow"]
# Python's process pool wakes itself with an empty message, on which Wine 8's pipes can wait for ever.
NO_EMPTY_MESSAGES = """
from concurrent.futures.process import _ThreadWakeup
_ThreadWakeup.wakeup = lambda self: self._closed or self._writer.send_bytes(b"!")
"""
# Wheels that are built with Rust ask Windows for random bytes through a library that Wine 8 lacks.
RANDOM_BYTES = """
int SystemFunction036(void *bytes, unsigned count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
"""


def install(home):
    if not (home / "python.exe").exists():
        create = ["micromamba", "create", "-y", "-p", home, "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, f"python={PYTHON}"], check=True)
    compile_it = ["x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-ladvapi32", "-o", home / "bcryptprimitives.dll"]
    subprocess.run(compile_it, input=RANDOM_BYTES, text=True, check=True)
    (home / "Lib" / "sitecustomize.py").write_text(NO_EMPTY_MESSAGES)
    target = ["--python-platform", "windows", "--python-version", PYTHON, "--target", home / "Lib" / "site-packages"]
    packages = [CHECKOUT, "--reinstall-package", "regression-labkit", *TOOLS]
    subprocess.run(["uv", "pip", "install", "--quiet", "--upgrade", *target, *packages], check=True)


def main(folder, *tests):
    install(home := Path(folder).resolve() / "python")
    wine = {
        "WINEPREFIX": str(home.parent / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "winedbg.exe=d;ucrtbase=n,b",
    }
    pytest = ["-m", "pytest", "-q", "-o", "addopts=--import-mode=importlib -rs", "--ignore=tests/browser"]
    command = ["wine", home / "python.exe", *pytest, *(tests or ["tests"])]
    # Windows Python cannot start on a Unix terminal or file, so it is given pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=CHECKOUT, env=os.environ | wine, **pipes) as running:
        running.stdin.close()
        while printed := running.stdout.read1():
            os.write(1, printed)
    return running.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
