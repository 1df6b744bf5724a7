"""Handed-in lessons: who took part, and which mistakes were common. Nothing is marked, and nothing of theirs is run."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.formats import count
from labkit.homework.ownership import Owners
from labkit.homework.roster import Roster
from labkit.homework.spreadsheets import as_csv, local_delimiter
from labkit.homework.submission import Submission
from labkit.questions.records import Answer, Record
from labkit.templating import write_page

MOST_LISTED = 6  # of one question's mistakes or guesses
HEADINGS = ("student", "lesson", "answered", "questions", "right_first_time", "right_in_the_end", "status", "file")


@dataclass
class Tally:
    """The class's answers to one question."""

    prompt: str = ""
    standings: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)  # by hint. A student counts once for each
    said: Counter[str] = field(default_factory=Counter)  # guesses, sentences, and wrong answers that have no hint

    def add(self, answer: Answer) -> None:
        self.prompt = answer.prompt or self.prompt
        self.standings[answer.standing] += 1
        self.mistakes.update({each.hint for each in answer.attempts if each.is_recognised})
        self.said.update({each.given for each in answer.attempts if not each.right and not each.is_recognised})

    @property
    def share_right(self) -> float | None:
        checked = self.standings.total() - self.standings["answered"]
        return self.standings["right"] / checked if checked else None


def summarise_into(out: Path, submissions: list[Submission], roster: Roster | None) -> list[str]:
    """Writes the two files, and returns the lines to print."""
    if not any(each.lessons for each in submissions):
        if any(each.handout for each in submissions):
            raise LabkitError(
                "These are homework, so name the assignment first: a built-in one, or your .toml file, and not the "
                "handout. As in: labkit grade week5.toml submissions.zip --out marks"
            )
        raise LabkitError("None of these is a lesson with its questions in it. Lessons must be run, and then saved.")
    submissions = [replace(each, typed_id=_signed(each), corrected_id="") for each in submissions]
    owners, rows = Owners(submissions, roster, {}), list[tuple[object, ...]]()
    work: dict[tuple[str, str], list[tuple[Submission, Record]]] = defaultdict(list)
    for each in submissions:
        person = owners.of_file[each.file].person
        who = person.id if person else f"({each.file})"
        for record in each.lessons:
            work[who, record.lesson].append((each, record))
        if not each.lessons:
            rows.append((who, "", "", "", "", "", each.problem[0] if each.problem else "no answers saved", each.file))
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for (who, _), found in work.items():
        record = found[0][1].merged(other for _, other in found)
        answered = {name: answer for name, answer in record.answers.items() if answer.attempts}
        for name, answer in answered.items():
            tallies[record.title][name].add(answer)
        standings, files = Counter(each.standing for each in answered.values()), {each.file: 1 for each, _ in found}
        flags = [flag for file in files for flag in owners.of_file[file].flags]
        status = "; ".join(dict.fromkeys(flags)) or ("took part" if answered else "no answers")
        right = standings["right"], standings["right"] + standings["right in the end"]
        rows.append((who, record.title, len(answered), record.questions, *right, status, "; ".join(files)))
    present = {owner.person for owner in owners.of_file.values()}
    absent = [person for person in (roster.people if roster else ()) if person not in present]
    rows = sorted(
        [*rows, *((each.id, "", "", "", "", "", "no submission", "") for each in absent)], key=lambda row: str(row[:2])
    )
    out.mkdir(parents=True, exist_ok=True)
    sheet = write_atomically(out / "participation.csv", as_csv([HEADINGS, *rows], local_delimiter()), "utf-8-sig")
    lessons = {title: sorted(each.values(), key=_hardest_first) for title, each in sorted(tallies.items())}
    page = write_page(
        out / "lessons.html", "lessons.html", title="Lessons", lessons=lessons, rows=rows, most=MOST_LISTED
    )
    took_part = len({row[0] for row in rows if row[2]})
    overview = f"{count(took_part, 'student')} answered questions, in {count(len(lessons), 'lesson')}."
    return [overview, f"wrote {sheet}", f"wrote {page}"]


def _signed(submission: Submission) -> str:
    return max(submission.lessons, key=lambda each: each.named_at).student if submission.lessons else ""


def _hardest_first(tally: Tally) -> float:
    return 2 if tally.share_right is None else tally.share_right
