"""The ways in which people write a number, or the lack of one."""

import re

from labkit.data.grid import Cell

SPREADSHEET_ERRORS = {"#DIV/0!", "#N/A", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}
MISSING_ANYWHERE = {"NA", "<NA>", "N/A", "n/a", "NaN", "nan", "NULL", "null"}  # unless it is in quotes
MISSING_AMONG_WORDS = {".", "*", "?"}  # as SAS, Minitab and many archives write it
MISSING_AMONG_NUMBERS = {
    *map(str.casefold, MISSING_ANYWHERE | MISSING_AMONG_WORDS),
    *("n.a.", "-", "--", "–", "—", "missing"),
}
_SPACES = " \u00a0\u202f'’"


def _number_pattern(point: str, separators: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{separators}{_SPACES}][0-9]{{3}})+)"
    return rf"[-+−]?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+−]?[0-9]+)?|[-+]?(?i:inf|infinity)"


STYLES = {".": re.compile(_number_pattern(".", ",")), ",": re.compile(_number_pattern(",", "."))}  # by decimal mark
TWO_WAYS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_TO_PLAIN = {
    decimal: str.maketrans({",": ".", "−": "-"} | dict.fromkeys(_SPACES + thousands, ""))
    for decimal, thousands in ((".", ","), (",", "."))
}


def is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(STYLES["."].fullmatch(cell) or STYLES[","].fullmatch(cell))


def as_number(cell: str, decimal: str) -> float:
    return float(cell.translate(_TO_PLAIN[decimal]))
