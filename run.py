"""Set labkit up in .venv beside this file, then run it.

python run.py start    open the lessons; any other labkit command works too
python run.py test     run the tests; further arguments go to pytest
"""

import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def require_room_for_long_paths() -> None:
    """Windows allows 260 characters by default, and JupyterLab's deepest file adds 162 to this folder's."""
    try:
        with tempfile.TemporaryDirectory(prefix="x" * 72, dir=HERE) as folder:
            Path(folder, "x" * 80).touch()
    except OSError as error:
        sys.exit(
            f"Cannot install in {HERE}: {error.strerror}. Move this folder to a place that you can write to, "
            "with a path of under 97 characters, such as C:\\labkit."
        )


def install(extras: str) -> None:
    wanted, record = (HERE / "pyproject.toml").read_bytes(), ENVIRONMENT / f"labkit{extras}.installed"
    if record.exists() and record.read_bytes() == wanted:
        return
    require_room_for_long_paths()
    print(f"Installing labkit in {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not any(ENVIRONMENT.glob("labkit*.installed")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=HERE):
        sys.exit("The installation failed; pip's message is above.")
    record.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file runs before pip can check)
        sys.exit("labkit needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    install("[test]" if testing else "[app]" if arguments[:1] == ["app"] else "")
    module = ["pytest", *arguments[1:]] if testing else ["labkit", *arguments]
    with subprocess.Popen([PYTHON, "-m", *module], cwd=HERE if testing else None) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the child too, and is its to answer
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["start"]))
