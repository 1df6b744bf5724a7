"""The `labkit` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from labkit.errors import LabkitError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="labkit", description="Lessons and widgets on regression model selection.")
    parser.add_argument("--version", action="version", version=version("regression-labkit"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser("start", help="copy the lessons to a folder, and open JupyterLab there")
    start.add_argument(
        "folder", nargs="?", type=Path, default=Path("labkit-lessons"), metavar="DIR", help="default: %(default)s"
    )
    start.add_argument("--copy-only", action="store_true", help="stop after copying")
    start.set_defaults(run=_start)

    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except (LabkitError, OSError) as error:
        print(f"labkit: {error}", file=sys.stderr)
        return 1


def _start(options: argparse.Namespace) -> int:
    from labkit.course import copy_lessons, open_jupyterlab

    for name, copied in copy_lessons(options.folder).items():
        print(f"{'copied' if copied else 'kept your'} {options.folder / name}", flush=True)
    return 0 if options.copy_only else open_jupyterlab(options.folder)
