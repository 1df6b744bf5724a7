"""What a view shows, as plain data: rows of charts, tables and notes.

The live board and the matplotlib renderer both draw these, and know nothing else. Every string is plain text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike

from labkit.engine.arrays import Ints
from labkit.scene.axes import Axis
from labkit.scene.controls import Action, Control
from labkit.scene.marks import GROUPS, Mark


@dataclass
class Key:
    """A legend's entry. Its symbol is "point", "flagged", "dropped", "line", "dashed" or "bar"."""

    text: str
    symbol: str = "line"
    tone: str = "ink"


@dataclass
class Chart:
    key: str
    title: str
    x: Axis
    y: Axis
    marks: list[Mark]
    legend: Sequence[Key] | None = None  # an empty one still takes its line, so that charts side by side align
    click: str = ""  # the actions that a click on a point, a drag across the plot, and a dragged point ask for
    brush: str = ""
    drag: str = ""
    width: float = 1.0
    along: str = ""  # what a brush tells the view that the x axis stands for
    previews: bool = False  # whether pointing shows, as ghosts, the solid lines that a click would give
    follows: str = ""  # an action. Pointing at its button shows this chart as a click would leave it
    room: float = 1.0  # how many times larger it is than a chart of half the view's width, for placing labels
    small: bool = False  # then two stand side by side on a phone

    @property
    def gutter(self) -> float:
        """The room left of the plot, in ems."""
        if not self.y.ticks and not self.y.label:
            return 0.6
        longest = max((len(text) for _, text in self.y.ticks), default=0)
        return 0.6 * min(max(longest, 2 if self.small else 4), 14) + (2.0 if self.y.label else 0.6)


@dataclass
class Gauge:
    """A small picture in a table's cell. Every position is a share of the cell's width."""

    spans: Sequence[tuple[float, float, str]]  # from, to, and a style: "bar" or "interval" or "ghost"
    rules: Sequence[float] = ()
    dot: float | None = None
    large: bool = False


@dataclass
class Cell:
    text: str = ""
    tone: str = ""
    action: Action | None = None
    gauge: Gauge | None = None
    span: int = 1
    shade: float = 0.0  # from -1 to 1
    name: str = ""  # what a button does, in full, where its text is too short to tell
    symbol: tuple[str, str] | None = None  # a character and its tone, to stand before the text

    @classmethod
    def of(cls, content: "str | Cell") -> "Cell":
        return cls(content) if isinstance(content, str) else content

    @classmethod
    def naming(cls, group: int, text: str) -> "Cell":
        """A key to the marks of one group."""
        return cls(text, symbol=("●▲■◆▼⬟▶⬢"[group % GROUPS], f"group{group % GROUPS}"))


Cells: TypeAlias = Sequence[str | Cell]


@dataclass
class Table:
    key: str
    title: str
    columns: Sequence[tuple[str, float]]  # each one's alignment, "<" or ">", and its share of the width
    head: Sequence[Cells]
    rows: Sequence[Cells]
    chosen: int | None = None  # the row to highlight, and to keep in sight
    width: float = 1.0
    wrap: bool = False
    folds: str = ""  # on a phone, each column's line within its row, or "-" to leave it out; as in "11-22"

    @property
    def phone_columns(self) -> list[tuple[int, float]]:
        """Each column's line, and its share of that line. By default a wide table gives each name a line of its own."""
        others = len(self.columns) - 1
        folds = self.folds or "1" + ("1" if others < 4 else "2") * others
        shares = [share for _, share in self.columns]
        totals = {line: sum(share for share, at in zip(shares, folds, strict=True) if at == line) for line in folds}
        return [(0, 0) if at == "-" else (int(at), share / totals[at]) for share, at in zip(shares, folds, strict=True)]


@dataclass
class Strip:
    """A line of chips, such as the moves of a path."""

    key: str
    title: str
    cells: Sequence[Cell]
    width: float = 1.0
    wrap: bool = False


@dataclass
class Note:
    key: str
    text: str = ""
    tone: str = ""
    title: str = ""
    width: float = 1.0


Panel: TypeAlias = Chart | Table | Strip | Note


@dataclass
class Row:
    height: float  # a share of the scene's height; about a line of text for each 1.4
    panels: Sequence[Panel]


@dataclass
class Scene:
    rows: Sequence[Row]
    hint: str = ""  # what can be done here; a picture leaves it out
    names: Sequence[str] = field(default_factory=tuple)  # of the cases or models that points stand for
    details: tuple[Ints, dict[str, ArrayLike]] | None = None  # some of those items, and numbers to show on pointing
    caveat: str = ""  # what is not drawn, if anything
    controls: Sequence[Sequence[Control]] = ()  # in rows, above the panels

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row.panels]

    @property
    def charts(self) -> dict[str, Chart]:
        return {panel.key: panel for panel in self.panels if isinstance(panel, Chart)}

    @property
    def tables(self) -> dict[str, Table]:
        return {panel.key: panel for panel in self.panels if isinstance(panel, Table)}


def only_words(text: str, tone: str = "muted", title: str = "") -> Scene:
    return Scene([Row(31, [Note("words", text, tone, title)])])


def columns(layout: str) -> list[tuple[str, float]]:
    """Table columns from a shorthand: "<2 >1" is a left-aligned column twice as wide as a right-aligned one."""
    return [(each[0], float(each[1:])) for each in layout.split()]
