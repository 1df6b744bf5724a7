"""Whose work each file is: by the ID in the notebook, the name that the course site gave the file, and the marker."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from labkit.errors import LabkitError, suggestion
from labkit.formats import listing
from labkit.homework.handout import normal_id
from labkit.homework.roster import Person, Roster
from labkit.homework.submission import Submission

# Each finds what a site wrote about the student in one part of a path.
_SITE_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"[^\W\d_][^_]*_(?:LATE_|late_)?(\d+)_\d+_.+",  # Canvas
        r"(.+)_(\d+)_assignsubmission_.*",  # Moodle
        r"\d+-\d+ ?- ?(.+?) ?- .*",  # Brightspace
        r".+?_(.+)_attempt_\d{4}(?:-\d\d){5}_.*",  # Blackboard
    )
]
_NOT_WORK = ("not a notebook", "unrelated notebook")


@dataclass
class Owner:
    person: Person | None  # None if the file names nobody
    flags: dict[str, str] = field(default_factory=dict)
    matched_by: str = ""  # the roster's column
    is_disputed: bool = False


def is_slip_for(typed: str, meant: str) -> bool:
    """Whether two IDs differ by no more than a slip of the fingers, or by what stands after an @."""
    first, second = (normal_id(each).partition("@")[0] for each in (typed, meant))
    shared = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    longer = max(len(first), len(second))
    return longer - shared <= min(2, longer // 3) or sorted(first) == sorted(second)


class Owners:
    """Without a roster, the class is whoever handed in."""

    def __init__(self, submissions: list[Submission], roster: Roster | None, joins: Mapping[str, str]) -> None:
        """`joins` leads from a mistyped ID in its normal form, or from a file's digest, to the right ID."""
        self._roster, self._joins = roster, joins
        self._unlisted: dict[str, Person] = {}
        self._claimed = {self._meant(each.student) for each in submissions if each.student}
        self.of_file = {each.file: self._owner(each) for each in submissions}
        self.extras: set[str] = set()  # a PDF beside the notebook is not a second attempt
        with_work = [self.of_file[each.file] for each in submissions if each.handout]
        for each in submissions:
            is_extra = not each.handout and (not each.problem or each.problem[0] in _NOT_WORK)
            person = self.of_file[each.file].person
            for owner in (owner for owner in with_work if owner.person is person) if is_extra and person else ():
                self.extras.add(each.file)
                told = owner.flags.get("other file", "Also handed in, and not graded:")
                owner.flags["other file"] = f"{told} {each.file}"

    def is_someone_elses(self, student: str, person: Person) -> bool:
        found = self._find(student)
        return bool(found) and person not in found and (bool(self._roster) or self._meant(student) in self._claimed)

    def is_own(self, student: str, person: Person) -> bool:
        return person in self._find(student) or self._unlisted.get(self._meant(student)) is person

    def _meant(self, student: str) -> str:
        return normal_id(self._joins.get(normal_id(student), student))

    def _find(self, student: str) -> dict[Person, str]:
        return self._roster.find(self._meant(student)) if self._roster else {self._stranger(student): ""}

    def _stranger(self, student: str) -> Person:
        return self._unlisted.setdefault(
            self._meant(student), Person({"student": self._joins.get(normal_id(student), student)})
        )

    def _owner(self, submission: Submission) -> Owner:
        claim, uploaders = submission.student, self._named_in(submission.file)
        if joined := self._joins.get(submission.digest):
            person = next(iter(self._find(joined)), None) or self._stranger(joined)
            return Owner(person, {"joined": "The instructor said whose file this is."})
        found = self._find(claim) if claim else {}
        if both := [person for person in found if person in uploaders]:
            found = {person: found[person] for person in both}
        if len(found) == 1 and (both or not uploaders):
            [(person, column)] = found.items()
            owner = Owner(person, matched_by=column)
        elif len(uploaders) == 1:
            owner = Owner(uploaders[0], matched_by="file name")
            if claim and not found:
                owner.flags["matched by file name"] = f"The ID in the notebook, {claim}, is not on the roster."
        elif claim:
            return self._unmatched(submission, found)
        else:
            return Owner(None)
        assert owner.person
        if taken := [
            each for each in (claim, submission.typed_id) if each and self.is_someone_elses(each, owner.person)
        ]:
            owner.is_disputed = True
            owner.flags["ID conflict"] = (
                f"The file is from {owner.person.id}, but the notebook has the ID of another student, {taken[0]}. "
                f'If it is their own work, grade again with --join "{submission.file}={owner.person.id}".'
            )
        elif normal_id(claim) in self._joins:
            owner.flags["joined"] = f"The instructor said that {claim} is {owner.person.id}."
        return owner

    def _unmatched(self, submission: Submission, found: dict[Person, str]) -> Owner:
        claim, everyone = submission.student, self._roster.people if self._roster else []
        if found:
            status = "ambiguous ID"
            cause = f"This ID could be {listing(f'the {how} of {each.id}' for each, how in found.items())}."
            likely = list(found)
        else:
            status, cause = "unknown ID", "This ID is not on the roster. It may be mistyped."
            absent = [each for each in everyone if not self._claimed & set(map(normal_id, each.ids.values()))]
            likely = [each for each in absent if any(is_slip_for(claim, known) for known in each.ids.values())]
        whom = likely[0].id if len(likely) == 1 else "ID"
        advice = f'To say whose it is, grade again with --join "{submission.file if found else claim}={whom}".'
        return Owner(self._stranger(claim), {status: f"{cause} {advice}"})

    def _named_in(self, file: str) -> list[Person]:
        """The students whom the site's name for this file could mean."""
        for part in file.split("/") if self._roster else ():
            for place, pattern in enumerate(_SITE_NAMES):
                if (named := pattern.fullmatch(part)) and (people := self._named_by(named, by_canvas=place == 0)):
                    return people
        return []

    def _named_by(self, named: re.Match[str], by_canvas: bool) -> list[Person]:
        assert self._roster
        if by_canvas:  # its number is the ID column's, and may be another student's in some other column
            return [person for person in self._roster.people if person.ids.get("ID") == named[1]]
        pieces = named[1].split("_")  # an assignment's title may have underscores too
        texts = [f"Participant {named[2]}"] if named.lastindex == 2 else []
        texts += [*("_".join(pieces[start:]) for start in range(len(pieces))), pieces[0]]
        return next((list(found) for text in texts if (found := self._roster.find(text))), [])


def read_joins(options: list[str], submissions: list[Submission], roster: Roster | None) -> dict[str, str]:
    """From the values of --join. A file stands for its bytes, so that a later file of that name is judged afresh."""
    joins = {}
    ids = {normal_id(each) for one in submissions for each in (one.student, *one.answering_ids) if each}
    for option in options:
        wrong, _, right = (part.strip() for part in option.rpartition("="))
        if not wrong or not right:
            raise LabkitError(f"--join takes the mistyped ID or the file, then =, then the right ID; got {option!r}.")
        if roster and len(roster.find(right)) != 1 and normal_id(wrong) != normal_id(right):
            known = [person.id for person in roster.people]
            raise LabkitError(
                f"--join names {right!r}, which is not one student on the roster. {suggestion(right, known)}"
            )
        joins[normal_id(wrong) if normal_id(wrong) in ids else find_file(wrong, submissions).digest] = right
    return joins


def find_file(name: str, submissions: list[Submission]) -> Submission:
    wanted = name.replace("\\", "/")
    found = [each for each in submissions if each.file == wanted] or [
        each for each in submissions if each.file.endswith(f"/{wanted}") or wanted.endswith(f"/{each.file}")
    ]
    if len(found) > 1:
        raise LabkitError(f"{name!r} could be {listing(each.file for each in found)}. Give one of those.")
    if not found or not found[0].digest:
        raise LabkitError(
            f"Nothing readable was handed in as {name!r}. {suggestion(name, [each.file for each in submissions])}"
        )
    return found[0]
