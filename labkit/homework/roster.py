"""Who is enrolled, from a course site's export or a plain list."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from labkit.errors import LabkitError
from labkit.homework.handout import normal_id
from labkit.homework.spreadsheets import read_rows

# Headings, without their case and punctuation. The gradebook shows the first of these IDs that a student has.
_ID_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        "student(id|no|number)|sid|sisuserid|orgdefinedid|id(number|nummer)",
        "username|userid|netid|login",
        "sisloginid",
        "id|integrationid",
        "student",
        "email(address)?",
        "identifier",
    )
]
_NAME_HEADING = re.compile("(first|last|full|given|family|sur|student)?name")
_CANVAS_HEADINGS = ("section", "rootaccount")  # which identify nobody, but which its import insists on
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


def loose_id(text: str) -> str:
    """What is left of an ID when a spreadsheet has dropped its zeros or added .0, or Brightspace has added a #."""
    bare = normal_id(text).lstrip("#'")
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", bare)
    return number[1] if number else bare


def _words(name: str) -> str:
    """`Lee, Ann` is `Ann Lee`."""
    return " ".join(sorted(re.findall(r"\w+", normal_id(name))))


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _rank(heading: str) -> int | None:
    return next((rank for rank, pattern in enumerate(_ID_HEADINGS) if pattern.fullmatch(plain_heading(heading))), None)


def _is_heading(cell: str) -> bool:
    return _rank(cell) is not None or bool(_NAME_HEADING.fullmatch(plain_heading(cell)))


@dataclass(frozen=True, eq=False)
class Person:
    ids: Mapping[str, str]  # by heading, with the main one first
    name: str = ""
    cells: tuple[str, ...] = ()  # of the identifying columns
    others: tuple[str, ...] = ()  # of the rest

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()))


class Roster:
    def __init__(
        self,
        people: list[Person],
        headings: Iterable[str] = (),
        others: Iterable[str] = (),
        points_possible: Iterable[str] = (),
    ) -> None:
        """`headings` are those of the identifying columns. Canvas gives the `others` their `points_possible`."""
        self.points_possible = list(points_possible)
        self.people, self.headings, self.others = people, list(headings), list(others)
        self._ways: list[tuple[Callable[[str], str], dict[str, dict[Person, str]]]] = [
            (spelling, defaultdict(dict)) for spelling in (normal_id, loose_id, normal_id, _words)
        ]
        exact, loose, mailboxes, names = (index for _, index in self._ways)
        for person in people:
            for heading, value in person.ids.items():
                exact[normal_id(value)].setdefault(person, heading)
                loose[loose_id(value)].setdefault(person, heading)
                if _EMAIL.fullmatch(value):
                    mailboxes[normal_id(value.partition("@")[0])].setdefault(person, heading)
            if person.name:
                names[_words(person.name)][person] = "name"

    @property
    def site(self) -> str:
        plain = set(map(plain_heading, [*self.headings, *self.others]))
        if {"id", "section"} <= plain and plain_heading(self.headings[0]) in ("student", "lastname"):
            return "Canvas"
        if plain & {"orgdefinedid", "endoflineindicator"}:
            return "Brightspace"
        return ""

    def find(self, text: str) -> dict[Person, str]:
        """Everyone whom this text could mean, by the surest way that finds anyone, with the column that matched."""
        return next((index[spelled] for spell, index in self._ways if (spelled := spell(text)) in index), {})


def read_roster(path: Path) -> Roster:
    rows = read_rows(path, _is_heading)[0]
    header, body = _split(rows, path)
    columns = [[cells[place] if place < len(cells) else "" for cells in body.values()] for place in range(len(header))]
    plain = list(map(plain_heading, header))
    names = [place for place, heading in enumerate(plain) if _NAME_HEADING.fullmatch(heading)]
    if {"student", "id"} <= set(plain):  # as in Canvas, where Student is the name
        names.append(plain.index("student"))
    ids = [place for place in _id_columns(header, columns) if place not in names]
    if not ids:
        raise LabkitError(f"{path.name} has no column of IDs. Head the one that holds them 'student'.")
    kept = sorted({*ids, *names, *(place for place, heading in enumerate(plain) if heading in _CANVAS_HEADINGS)})
    people: dict[tuple[str, ...], Person] = {}
    points_possible: tuple[str, ...] = ()
    for number, cells in zip(body, zip(*columns, strict=True), strict=True):
        name = " ".join(dict.fromkeys(cells[place] for place in names))
        role = cells[plain.index("role")].casefold() if "role" in plain else ""
        if _words(name) == "student test" or role in ("instructor", "ta", "reader", "teacher", "grader"):
            continue
        cells = tuple(_whole(cell, number, path) if place in ids else cell for place, cell in enumerate(cells))
        known = {header[place]: value for place in ids if (value := cells[place].removeprefix("#"))}
        rest = tuple(cell for place, cell in enumerate(cells) if place not in kept)
        if "pointspossible" in map(plain_heading, cells):
            points_possible = rest
        elif known:
            person = Person(known, name, tuple(cells[place] for place in kept), rest)
            people.setdefault(tuple(map(normal_id, known.values())), person)
    if not people:
        raise LabkitError("The roster has a heading, but no IDs under it.")
    others = (heading for place, heading in enumerate(header) if place not in kept)
    return Roster(list(people.values()), (header[place] for place in kept), others, points_possible)


def _id_columns(header: list[str], columns: list[list[str]]) -> list[int]:
    """The main one first. A column of addresses counts, in whatever language it is headed."""
    ranks = {}
    for place, (heading, cells) in enumerate(zip(header, columns, strict=True)):
        if (rank := _rank("email" if _rank(heading) is None and _are_emails(cells) else heading)) is not None:
            ranks[place] = rank
    return sorted(ranks, key=lambda place: ranks[place])


def _split(rows: dict[int, list[str]], path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """The headings, and the rows under them."""
    numbers = list(rows)
    for number, following in zip(numbers[:10], [*numbers[1:], numbers[-1]], strict=False):
        over_emails = len(rows[number]) > 1 and _has_email(rows[following])
        if not _has_email(rows[number]) and (over_emails or any(_rank(cell) is not None for cell in rows[number])):
            return rows[number], {each: cells for each, cells in rows.items() if each > number}
    if any(sum(map(bool, cells)) > 1 for cells in rows.values()):
        raise LabkitError(f"{path.name} has several columns. Head the one that holds the IDs 'student'.")
    return ["student"], {number: [max(cells)] for number, cells in rows.items()}


def _has_email(cells: list[str]) -> bool:
    return any(map(_EMAIL.fullmatch, cells))


def _are_emails(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and all(map(_EMAIL.fullmatch, filled)) and 2 * len(set(filled)) > len(filled)


def _whole(cell: str, number: int, path: Path) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell, re.IGNORECASE):
        raise LabkitError(
            f"In row {number} of {path.name}, a spreadsheet has rounded an ID to {cell}. Export it again."
        )
    return re.sub(r"^(\d+)\.0$", r"\1", cell)
