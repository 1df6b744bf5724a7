"""upload.csv: the scores, in the form that the roster's course site imports."""

import re
from collections.abc import Iterator, Mapping
from unicodedata import normalize

from labkit.formats import listing
from labkit.homework.assignment import Assignment
from labkit.homework.roster import Person, Roster, plain_heading
from labkit.homework.spreadsheets import as_csv

# What the sites add to an assignment's title, in its column's heading.
_ADDED = re.compile(r"^Assignment: (?=.* \(Real\)$)| \((\d+|Real)\)$| \[Total Pts.*| Points Grade.*")
_MOST_POINTS = re.compile(r"(?:Total Pts|MaxPoints): ?([\d.,]+)")
_POINTS = re.compile(r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


class Upload:
    """The scores go under the site's own column for the assignment, and on that column's scale, if it has one."""

    def __init__(self, roster: Roster, assignment: Assignment, scores: Mapping[Person, float | None]) -> None:
        self.roster, self.assignment, self.scores = roster, assignment, scores
        titles = plain_heading(assignment.name), plain_heading(assignment.title)
        headings = [plain_heading(_ADDED.sub("", normalize("NFKC", each))) for each in roster.others]
        self.place = next((place for place, each in enumerate(headings) if each in titles), None)
        self.heading = assignment.name if self.place is None else roster.others[self.place]
        self.most_points = self._sites_most_points() or assignment.most_points

    def _sites_most_points(self) -> float:
        if self.place is None:
            return 0
        in_heading, in_row = _MOST_POINTS.search(self.heading), self.roster.points_possible[self.place :][:1]
        stated = normalize("NFKC", in_heading[1] if in_heading else "".join(in_row))
        return float(stated.replace(",", ".")) if _POINTS.fullmatch(stated) else 0

    def _score(self, person: Person) -> float | None:
        score, ours = self.scores.get(person), self.assignment.most_points
        return round(score * self.most_points / ours, 2) if score and self.most_points != ours else score

    def text(self) -> str:
        roster = self.roster
        if roster.site == "Brightspace":
            return self._for_brightspace()
        head: list[list[object]] = [[*roster.headings, self.heading]]
        if roster.site == "Canvas" and self.place is None:  # it makes a new assignment, worth this much
            head.append(["Points Possible", *[""] * (len(roster.headings) - 1), self.most_points])
        return as_csv([*head, *([*each.cells, self._score(each)] for each in roster.people)])

    def _for_brightspace(self) -> str:
        """It takes no names, knows a column of points by its ending, and wants the end of each row marked."""
        headings = self.roster.headings
        keys = [place for place, each in enumerate(headings) if plain_heading(each) in ("orgdefinedid", "username")]
        end = [each for each in self.roster.others if plain_heading(each) == "endoflineindicator"]
        head = [*(headings[key] for key in keys), f"{self.heading.partition(' Points Grade')[0]} Points Grade", *end]
        rows = (
            [*(each.cells[key] for key in keys), self._score(each), *["#"] * len(end)] for each in self.roster.people
        )
        return as_csv([head, *rows])

    def remarks(self) -> Iterator[str]:
        """What the instructor should know before importing it."""
        blank = [each for each in self.roster.people if self.scores.get(each) is None]
        ours, title = self.assignment.most_points, self.assignment.title
        yield f"Left blank, as missing or not fully marked: {len(blank)}."
        if self.place is None:
            unmatched = f" The roster has no column called that, or “{title}”." if self.roster.others else ""
            yield f"The scores are out of {ours:g}, in a new column, “{self.heading}”.{unmatched}"
            return
        scaled = f" and are scaled from {ours:g} to its {self.most_points:g} points" if self.most_points != ours else ""
        yield f"The scores are in the site's column “{self.heading}”{scaled or f' and are out of {ours:g}'}."
        if at_risk := [each.id for each in blank if re.search(r"\d", each.others[self.place])]:
            yield f"The site has a score for {listing(at_risk)}, which a blank may clear. Delete those rows to keep it."
