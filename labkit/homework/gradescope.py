"""An autograder for Gradescope: the zip that an instructor uploads, and what its script runs for each student."""

import base64
import hashlib
import io
import json
import sys
import zipfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from labkit.data.folders import bundled
from labkit.errors import LabkitError
from labkit.homework.assignment import Assignment
from labkit.homework.collection import collect
from labkit.homework.grading import Mark, Result, grade
from labkit.homework.roster import Person, Roster

LATER = "after_published"
_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

# The image's own Python may be too old for labkit. If so, uv fetches a newer one.
is_new='import sys; sys.exit(sys.version_info < (3, 11))'
if ! { python3 -c "$is_new" && python3 -m venv environment; }; then
    python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
    python3 -m pip install --target tools uv
    rm -rf environment
    tools/bin/uv venv --seed --python '>=3.11' environment
fi
environment/bin/python -m pip install --quiet ./*.whl
"""
_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
[ -d source ] || cd ..  # Gradescope runs a copy that stands one folder up
exec source/environment/bin/python -I -m labkit.homework.gradescope .
"""


def autograder(assignment: Assignment) -> bytes:
    files = {"setup.sh": _SETUP.encode(), "run_autograder": _RUN.encode(), **_wheel()}
    files[f"assignment/{assignment.path.name}"] = assignment.path.read_bytes()
    if assignment.data_file:
        files["data"] = assignment.data_file.read_bytes()
    return _zipped(files, executable=("setup.sh", "run_autograder"))


def _wheel() -> dict[str, bytes]:
    """The installed labkit, packed again. It is in no package index, and an installed copy has no build files."""
    installed, package = distribution("regression-labkit"), Path(__file__).parents[1]
    name = f"regression_labkit-{installed.version}"
    files = {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for prefix, folder in (("labkit", package), ("labkit/bundled/datasets", bundled("datasets")))
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for part in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{name}.dist-info/{part}"] = (installed.read_text(part) or "").encode()
    record = "".join(
        f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
        for path, content in files.items()
    )
    files[f"{name}.dist-info/RECORD"] = f"{record}{name}.dist-info/RECORD,,\n".encode()
    return {f"{name}-py3-none-any.whl": _zipped(files)}


def _zipped(files: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    """The entries have no dates, so that the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def results_for(root: Path) -> dict[str, Any]:
    """Before marks are published, a student sees only whether the notebook could be read."""
    assignment = Assignment(next((root / "source" / "assignment").iterdir()), data_file=root / "source" / "data")
    hidden = {"score": 0, "visibility": LATER, "stdout_visibility": "hidden"}
    try:
        submissions = collect([root / "submission"], root / "results")
    except LabkitError as error:
        return hidden | {"output": str(error)}
    results = grade(assignment, [each for each in submissions if each.handout] or submissions[:1], _uploaders(root))
    results = [result for result in results if result.submission]
    if len(results) > 1:
        return hidden | {"output": "There are several notebooks here. Hand in only the one that is to be marked."}
    result = results[0]
    tests = list(map(_test, result.marks)) if result.is_graded else []
    return hidden | {"score": result.score or 0, "output": _receipt(result), "tests": tests}


def _uploaders(root: Path) -> Roster | None:
    if not (path := root / "submission_metadata.json").is_file():
        return None
    users = json.loads(path.read_bytes()).get("users") or ()
    ids = [({name: str(user[name]) for name in ("sid", "email") if user.get(name)}, user.get("name")) for user in users]
    people = [Person(known, name or "") for known, name in ids if known]
    return Roster(people) if people else None


def _receipt(result: Result) -> str:
    if not result.is_graded:
        status, message = next(iter(result.flags.items()))
        return f"This cannot be marked ({status}). {message.partition(' If both')[0]}"
    answered = [mark for mark in result.marks if mark.given and not mark.doubt]
    lines = [f"Your notebook was read, with answers to {len(answered)} of {len(result.marks)} questions."]
    # A doubt about the ID would say whether an answer is right for some data.
    unclear = [mark for mark in result.marks if mark.doubt and "ID changed" not in result.flags]
    lines += [f"Look again at {mark.question.name}. {mark.doubt}" for mark in unclear]
    if "unknown ID" in result.flags:
        lines.append(f"The ID in it, {result.name}, is not the SID or email of this account. The marker will check it.")
    return "\n".join(lines)


def _test(mark: Mark) -> dict[str, Any]:
    lines = [f"Your answer: {mark.given or 'none'}", mark.doubt]
    if mark.expected:
        lines += [f"For your data: {mark.expected}", mark.hint]
    test = {"name": mark.question.name, "visibility": LATER}
    if mark.points is None:
        lines.append("A person will mark this.")
    scored = {} if mark.question.is_written else {"score": mark.points or 0, "max_score": mark.question.points}
    return test | scored | {"output": "\n".join(filter(None, lines))}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "results").mkdir(exist_ok=True)
    (folder / "results" / "results.json").write_text(json.dumps(results_for(folder)), "utf-8")
