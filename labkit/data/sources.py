"""From a path or a web address to bytes, and from bytes to a grid. A file is known by its content, not by its name."""

import http.client
import os
import re
from pathlib import Path

from labkit.data.grid import MOST_BYTES, Grid, refuse_if
from labkit.data.stata import is_stata, read_stata
from labkit.data.text_files import decode, read_text
from labkit.data.workbooks import is_workbook, read_workbook
from labkit.errors import DataError, suggestion
from labkit.files import read_start

PATIENCE_SECONDS = 30


def is_address(file: object) -> bool:
    return isinstance(file, str) and bool(re.match("https?://", file, re.IGNORECASE))


def read_bytes(path: Path) -> bytes:
    if not os.path.lexists(path):
        nearby = sorted(each.name for each in path.parent.glob("*")) if os.path.lexists(path.parent) else []
        raise DataError(
            f"There is no file {path.name[:80]!r} in {path.absolute().parent}. {suggestion(path.name, nearby)}"
        )
    return read_start(path, MOST_BYTES + 1)


def download(address: str) -> bytes:
    import urllib.request  # slow to import

    request_headers = {"User-Agent": "labkit"}  # some hosts turn away Python's own
    try:
        request = urllib.request.Request(address.replace(" ", "%20"), headers=request_headers)
        with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as response:
            promised = int(response.headers.get("Content-Length") or 0)
            content = b"" if promised > MOST_BYTES else bytes(response.read(MOST_BYTES + 1))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise DataError(f"Cannot fetch {address[:200]}: {getattr(error, 'reason', error)}.") from None
    refuse_if(promised > MOST_BYTES, f"{MOST_BYTES // 10**6} MB")
    if len(content) < promised:
        raise DataError(f"The download of {address[:200]} was cut short. Try again.")
    return content


def read_grid(
    content: bytes, encoding: str | None = None, delimiter: str | None = None, sheet: str | None = None
) -> Grid:
    refuse_if(len(content) > MOST_BYTES, f"{MOST_BYTES // 10**6} MB")
    if is_workbook(content):
        grid = read_workbook(content, sheet)
    elif is_stata(content):
        grid = read_stata(content)
    else:
        grid = read_text(decode(content, encoding), delimiter)
    if not grid.rows:
        raise DataError("The file is empty.")
    return grid
