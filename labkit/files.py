"""Opening files with a clear error, and writing them without losing what was there."""

import os
import secrets
from pathlib import Path

from labkit.errors import LabkitError


def read_start(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most_bytes)
    except OSError as error:
        raise _cannot("open", path, error) from None


def _cannot(verb: str, path: Path, error: OSError) -> LabkitError:
    advice = " If another program has it open, close it there." if isinstance(error, PermissionError) else ""
    return LabkitError(f"Cannot {verb} {path}: {error.strerror}.{advice}")


def write_new(path: Path, text: str) -> bool:
    """Write unless the file exists, and say which happened."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def write_atomically(path: str | os.PathLike[str], content: str | bytes, encoding: str = "utf-8") -> Path:
    """The file holds either all of its old content or all of the new, whatever goes wrong."""
    if not isinstance(path, str | os.PathLike) or not Path(path).name:
        raise LabkitError(f"Give the name of a file; got {path!r}.")
    path = Path(path).expanduser()
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        draft.write_bytes(content.encode(encoding, "backslashreplace") if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise _cannot("write", path, error) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
    return path
