"""Where the files that ship with labkit are."""

from pathlib import Path

ASSIGNMENTS = Path(__file__).resolve().parents[1] / "homework" / "assignments"


def bundled(name: str) -> Path:
    """`datasets` or `lessons`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "bundled" / name
    return inside if inside.is_dir() else package.parent / name
