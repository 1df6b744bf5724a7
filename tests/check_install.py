"""Installs the wheel, the sdist and a local git URL outside the checkout, and runs the lessons from each.

python tests/check_install.py           borrow this environment's dependencies, which is quick
python tests/check_install.py PYTHON    install everything afresh for that interpreter
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
RUN_LESSONS = """
import pathlib, sys, labkit, nbclient, nbformat
assert pathlib.Path(labkit.__file__).is_relative_to(sys.prefix), labkit.__file__
lessons = [nbformat.read(path, 4) for path in sorted(pathlib.Path().glob("*.ipynb"))]
assert len(lessons) >= int(sys.argv[1])
cells = [cell for lesson in lessons for cell in lesson.cells]
nbclient.NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute()
"""


def run(*command, cwd=None):
    plain_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(command, cwd=cwd, env=plain_locale, capture_output=True, errors="replace")
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout.strip()


def check(source, folder, interpreter):
    run(interpreter or sys.executable, "-m", "venv", *([] if interpreter else ["--without-pip"]), folder / "env")
    scripts = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    python = scripts / "python"
    if not interpreter:
        packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
        Path(packages, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(
        python,
        "-m",
        "pip",
        "install",
        *([] if interpreter else ["--no-deps", "--ignore-installed"]),
        source,
        cwd=folder,
    )
    run(scripts / "labkit", "start", "--copy-only", cwd=folder)
    run(python, "-c", RUN_LESSONS, str(len(list(CHECKOUT.glob("lessons/*.ipynb")))), cwd=folder / "labkit-lessons")
    print(f"The lessons run from {Path(source).name}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="labkit check ") as scratch, ThreadPoolExecutor(3) as pool:
        run(sys.executable, "-m", "build", "--outdir", scratch, CHECKOUT)
        sources = [*Path(scratch).glob("*.whl"), *Path(scratch).glob("*.tar.gz"), f"git+{CHECKOUT.as_uri()}"]
        folders = [Path(scratch, f"from {index}") for index in range(len(sources))]
        list(pool.map(check, sources, folders, [next(iter(sys.argv[1:]), None)] * len(sources)))
