"""The `labkit` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from labkit.errors import LabkitError
from labkit.formats import listing


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="labkit", description="Lessons and widgets on regression model selection.")
    parser.add_argument("--version", action="version", version=version("regression-labkit"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser("start", help="copy the lessons to a folder, and open JupyterLab there")
    start.add_argument(
        "folder", nargs="?", type=Path, default=Path("labkit-lessons"), metavar="DIR", help="default: %(default)s"
    )
    start.add_argument("--copy-only", action="store_true", help="stop after copying")
    start.add_argument("--port", type=int, help="default: 8888, or the next that is free")
    start.set_defaults(run=_start)

    assign = commands.add_parser("assign", help="write a homework handout for a class")
    grade = commands.add_parser("grade", help="mark a class's notebooks, without running them")
    named = "a built-in one, such as hald_cement, or your own .toml file"
    assign.add_argument("assignment", metavar="ASSIGNMENT", help=named)
    grade.add_argument("assignment", metavar="ASSIGNMENT", help=f"{named}. Leave it out for handed-in lessons")
    for command in (assign, grade):
        command.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    assign.add_argument("--solutions", action="store_true", help="also write a worked notebook")
    assign.add_argument("--practice", action="store_true", help="the handout says right or wrong, and gives hints")
    assign.add_argument("--source", action="store_true", help="only copy the assignment's file, for you to edit")
    assign.add_argument("--gradescope", action="store_true", help="also write an autograder zip for Gradescope")
    assign.add_argument("--force", action="store_true", help="replace files that differ")
    assign.set_defaults(run=_assign)
    grade.add_argument(
        "submissions", type=Path, nargs="*", metavar="SUBMISSIONS", help="folders, notebooks, or a course site's zip"
    )
    grade.add_argument("--roster", type=Path, metavar="FILE", help="your course site's export, or one ID to a line")
    for option, value, meaning in (
        ("--join", "ID=ID", "give a mistyped ID's work, or a file, to a student"),
        ("--use", "FILE", "of one student's files, the one that counts"),
    ):
        grade.add_argument(option, action="append", default=[], metavar=value, help=meaning)
    grade.add_argument("--force", action="store_true", help="replace a gradebook even if that loses marks")
    grade.set_defaults(run=_grade)

    site = commands.add_parser("site", help="write notebooks as web pages with live views, which need no Python")
    site.add_argument("notebooks", type=Path, nargs="*", metavar="NOTEBOOK", help="default: the lessons")
    site.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    site.set_defaults(run=_site)

    app = commands.add_parser("app", help="serve the linked views on this computer, without code cells")
    app.add_argument("data", nargs="?", default="hald_cement", metavar="DATASET or FILE", help="default: %(default)s")
    app.add_argument("--port", type=int, default=8866, help="default: %(default)s, or the next that is free")
    app.set_defaults(run=_app)
    for command in (start, app):
        command.add_argument("--no-browser", action="store_true", help="only print the address")

    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may hold letters that the terminal lacks
    try:
        return int(options.run(options))
    except (LabkitError, OSError) as error:
        print(f"labkit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _start(options: argparse.Namespace) -> int:
    from labkit.course import copy_lessons, copy_practice, open_jupyterlab

    for name, outcome in (copy_lessons(options.folder) | copy_practice(options.folder)).items():
        print(outcome.format(options.folder / name), flush=True)
    return 0 if options.copy_only else open_jupyterlab(options.folder, options.port, not options.no_browser)


def _assign(options: argparse.Namespace) -> int:
    from labkit.homework.assignment import Assignment
    from labkit.homework.notebooks import assign, copy_source
    from labkit.homework.vetting import alike_for_everyone, make_handout

    if options.gradescope and (options.practice or options.source):
        raise LabkitError("--gradescope goes with a handout for marks, not with --practice or --source.")
    assignment = Assignment(options.assignment)
    if options.source:
        files = copy_source(assignment, options.out, options.force)
    else:
        handout = make_handout(assignment, options.practice)
        files = assign(assignment, handout, options.out, options.solutions, options.gradescope, options.force)
        if alike := alike_for_everyone(handout):
            print(f"Every student has the same answer to {listing(alike)}. To vary the predictors too, set jitter.")
        if options.practice and not assignment.model:
            print("This practice handout holds the answers for the real table, which a graded one would use too.")
    for path, written in files.items():
        print(f"{'wrote' if written else 'unchanged:'} {path}")
    return 0


def _grade(options: argparse.Namespace) -> int:
    from labkit.homework.assignment import BUILT_IN, Assignment
    from labkit.homework.collection import collect
    from labkit.homework.gradebook import grade_into
    from labkit.homework.participation import summarise_into
    from labkit.homework.roster import read_roster

    first, roster = Path(options.assignment), read_roster(options.roster) if options.roster else None
    is_work = first.is_dir() or first.suffix.lower() in (".zip", ".ipynb")
    if is_work and not (options.assignment in BUILT_IN and options.submissions):
        if options.join or options.use:
            raise LabkitError("--join and --use go with an assignment, and not with lessons.")
        lines = summarise_into(options.out, collect([first, *options.submissions], options.out, options.roster), roster)
    else:
        assignment = Assignment(options.assignment)
        if not options.submissions:
            raise LabkitError("Name the folder or the zip of submissions too.")
        submissions = collect(options.submissions, options.out, options.roster)
        lines = grade_into(options.out, assignment, submissions, roster, options.join, options.use, options.force)
    print(*lines, sep="\n")
    return 0


def _site(options: argparse.Namespace) -> int:
    from labkit.website.building import build_site

    size = build_site(options.notebooks, options.out)
    print(f"wrote {size / 1e6:.1f} MB. Open {options.out / 'index.html'}, or put the whole folder on any web host.")
    return 0


def _app(options: argparse.Namespace) -> int:
    from labkit.app import serve

    return serve(options.data, options.port, not options.no_browser)
