"""Draws a scene as a matplotlib Figure. It never touches pyplot, so it is safe outside the main thread."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from labkit.scene.figure_sizes import BOLD, BOLDER, GAP, LETTER, LINE, NOTE_LINE, column_widths, lines_of, page_size
from labkit.scene.label_places import place_labels
from labkit.scene.marks import Bars, Line, Points, Status
from labkit.scene.panels import Cell, Chart, Key, Note, Scene, Strip, Table

# The groups are Okabe and Ito's colour-blind-safe set. colours.css holds the same colours.
_GROUP_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#555555")
_COLOURS = {f"group{index}": colour for index, colour in enumerate(_GROUP_COLOURS)}
_COLOURS |= {"muted": "#666666", "faint": "#bbbbbb", "accent": "#0072b2", "warn": "#b34700"}
_INK = "#1a1a1a"
MOST_KEYS = 12
_SHAPES = "o^sDvp>h"

_FONT_POINTS = 8.5
VIEW_SIZE, CHART_SIZE = (76.0, 38.0), (42.0, 26.0)  # in ems


class ShownFigure(Figure):
    """A Figure that shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return png(self)


def png(figure: Figure, dpi: int = 100, title: str | None = None) -> bytes:
    picture = io.BytesIO()
    metadata = {"Software": None, "Title": title}
    save(figure, picture, format="png", dpi=dpi, metadata=metadata, pil_kwargs={"compress_level": 4})
    return picture.getvalue()


def save(figure: Figure, target: Any, **options: Any) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        figure.savefig(target, **options)


def draw(scene: Scene, checkpoint: Callable[[], None] = lambda: None, size: tuple[float, float] = VIEW_SIZE) -> Figure:
    """`checkpoint` is called often, while building and while saving, and may raise to abandon the work."""
    whole, heights = page_size(scene, size)
    page, top = _Page(checkpoint, (whole, sum(heights) + 0.6)), 0.3
    for row, height in zip(scene.rows, heights, strict=True):
        left = GAP / 2
        for panel in row.panels:
            width = panel.width / sum(each.width for each in row.panels) * whole
            getattr(page, type(panel).__name__.lower())(panel, left, top, width - GAP, height)
            left += width
        top += height
    return page.figure


def _colour(tone: str) -> str:
    return _COLOURS.get(tone, _INK)


def _clip(text: str, width: float) -> str:
    room = max(int(width / LETTER), 2)
    return text if len(text) <= room else text[: room - 1] + "…"


class _Checkpoint(Artist):
    def __init__(self, check: Callable[[], None]) -> None:
        super().__init__()
        self._check = check

    def draw(self, renderer: Any) -> None:
        self._check()


class _Page:
    def __init__(self, checkpoint: Callable[[], None], size: tuple[float, float]) -> None:
        self._width, self._height = size
        self.figure = ShownFigure(
            (self._width * _FONT_POINTS / 72, self._height * _FONT_POINTS / 72), facecolor="white"
        )
        self._checkpoint = checkpoint

    def _share(self, x: float, y: float) -> tuple[float, float]:
        """From ems right of and below the top corner, to matplotlib's shares of the figure."""
        return x / self._width, 1 - y / self._height

    def _text(self, x: float, y: float, text: str, tone: str = "", align: str = "left") -> None:
        if text:
            weight = "bold" if tone in BOLD else "normal"
            style: dict[str, Any] = {"size": _FONT_POINTS, "color": _colour(tone), "weight": weight, "ha": align}
            self.figure.text(*self._share(x, y + 1.05), text, parse_math=False, **style)

    def _box(self, x: float, y: float, width: float, height: float, colour: Any) -> None:
        size = width / self._width, height / self._height
        self.figure.add_artist(Rectangle(self._share(x, y + height), *size, facecolor=colour, linewidth=0))

    def _heading(self, title: str, left: float, top: float, width: float) -> float:
        self._checkpoint()
        self._text(left, top, _clip(title, width * 0.93), "strong")
        return top + LINE * bool(title)

    def note(self, note: Note, left: float, top: float, width: float, height: float) -> None:
        y = self._heading(note.title, left, top, width)
        for index, line in enumerate(lines_of(note, width)):
            self._text(left, y + NOTE_LINE * index, line, note.tone)

    def strip(self, strip: Strip, left: float, top: float, width: float, height: float) -> None:
        x = left
        for cell in [Cell(strip.title, "strong"), *strip.cells]:
            if x + (length := LETTER * 1.1 * len(cell.text)) > left + width:
                self._text(x, top, "…")
                break
            x = self._after_symbol(cell, x, top)
            self._text(x, top, cell.text, cell.tone)
            x += length + 1.2

    def _after_symbol(self, cell: Cell, x: float, y: float) -> float:
        """Draws a cell's symbol, if it has one, and gives the place for its text."""
        if not cell.symbol:
            return x
        self._text(x + 0.3, y, *cell.symbol)
        return x + 1.4

    def table(self, table: Table, left: float, top: float, width: float, height: float) -> None:
        y = self._heading(table.title, left, top, width)
        edges = left + np.cumsum([0, *column_widths(table, width)])
        room = max(int((top + height - y) / LINE) - len(table.head), 2)
        first = max((table.chosen or 0) - room + 2, 0) if len(table.rows) > room else 0
        rows = list(table.rows[first:])
        if len(rows) > room:
            rows[room - 1 :] = [[Cell(f"… and {len(rows) - room + 1} more", "muted", span=len(table.columns))]]
        for index, cells in enumerate([*table.head, *rows], first - len(table.head)):
            self.figure.add_artist(_Checkpoint(self._checkpoint)).set_zorder(3)
            in_head = index < first
            if index == table.chosen and not in_head:
                self._box(left, y, width, LINE, to_rgba(_COLOURS["accent"], 0.12))
            column = 0
            for cell in map(Cell.of, cells):
                start, end = edges[column], edges[column + cell.span]
                align = "center" if cell.span > 1 and in_head else table.columns[column][0]
                self._cell(cell, start, end, y, align, in_head)
                column += cell.span
            y += LINE
            if index == first - 1:
                self._box(left, y - 0.05, width, 0.08, _COLOURS["faint"])

    def _cell(self, cell: Cell, start: float, end: float, y: float, align: str, in_head: bool) -> None:
        if cell.shade:
            self._box(start, y, end - start, LINE, to_rgba(_GROUP_COLOURS[int(cell.shade < 0)], 0.4 * abs(cell.shade)))
        start = self._after_symbol(cell, start, y)
        if gauge := cell.gauge:
            origin, reach = start + 0.6, end - start - 1.2
            for low, high, style in gauge.spans:
                lower, thickness = {"bar": (0.4, 0.7), "interval": (0.55, 0.22), "ghost": (1.1, 0.14)}[style]
                colour = _colour("muted" if style == "ghost" else cell.tone or "accent")
                self._box(origin + low * reach, y + lower, (high - low) * reach, thickness, colour)
            for rule in gauge.rules:
                self._box(origin + rule * reach - 0.05, y + 0.1, 0.1, LINE - 0.2, _INK)
            if gauge.dot is not None:
                self._box(origin + gauge.dot * reach - 0.3, y + 0.36, 0.6, 0.6, _colour(cell.tone or "accent"))
        elif in_head or not cell.name:  # a named cell is only a button, and a picture cannot be clicked
            x, side = {"<": (start + 0.3, "left"), ">": (end - 0.3, "right")}.get(align, ((start + end) / 2, "center"))
            text = _clip(cell.text, (end - start) / (BOLDER if cell.tone in BOLD else 1))
            self._text(x, y, text, cell.tone or ("muted" if in_head else ""), side)

    def chart(self, chart: Chart, left: float, top: float, width: float, height: float) -> None:
        y = self._heading(chart.title, left, top, width)
        if chart.legend is not None:
            y = self._legend(chart, left, y, width)
        bottom = top + height - (3.4 if chart.x.label else 1.9)
        wide, tall = max(width - chart.gutter - 0.8, 1), max(bottom - y - 0.3, 1)
        corner = self._share(left + chart.gutter + 0.4, bottom)
        axes = self.figure.add_axes((*corner, wide / self._width, tall / self._height))
        axes.add_artist(_Checkpoint(self._checkpoint))
        axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high), facecolor="none")
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(_COLOURS["muted"])
        axes.tick_params(length=2, pad=2, labelsize=_FONT_POINTS * 0.9, colors=_COLOURS["muted"])
        for target, axis, room in ((axes.xaxis, chart.x, wide), (axes.yaxis, chart.y, tall + 2)):
            target.set_ticks([place for place, _ in axis.ticks], [text for _, text in axis.ticks], parse_math=False)
            target.set_label_text(_clip(axis.label, room * 1.1), size=_FONT_POINTS, color=_INK, parse_math=False)
        # Fixed places save matplotlib from measuring every tick to find them.
        axes.xaxis.set_label_coords(0.5, -1.7 / tall)
        axes.yaxis.set_label_coords(-(chart.gutter - 1.1) / wide, 0.5)
        axes.set_title("", y=1.0)
        for mark in chart.marks:
            if isinstance(mark, Points):
                _points(axes, mark)
            elif isinstance(mark, Line) and mark.filled:
                axes.fill(mark.x, mark.y, color=_colour(mark.tone), alpha=0.18, linewidth=0)
            elif isinstance(mark, Line):
                style = "--" if mark.dashed else "-"
                axes.plot(mark.x, mark.y, style, color=_colour(mark.tone), linewidth=0.75 * mark.width)
            elif isinstance(mark, Bars):
                x0, x1, y0, y1 = np.broadcast_arrays(mark.left, mark.right, mark.bottom, mark.top)
                corners = np.stack([x0, y0, x1, y0, x1, y1, x0, y1], axis=-1).reshape(-1, 4, 2)
                axes.add_collection(PolyCollection(list(corners), color=_colour(mark.tone), alpha=0.45, linewidth=0))
        for label in place_labels(chart):
            axes.annotate(
                label.text,
                (label.x, label.y),
                (4 * label.side, (5 if label.side else 8) * label.lift),
                xycoords="axes fraction",
                textcoords="offset points",
                ha=("right", "center", "left")[label.side + 1],
                va="center",
                size=_FONT_POINTS * 0.9,
                color=_colour(label.tone),
                parse_math=False,
            )

    def _legend(self, chart: Chart, left: float, top: float, width: float) -> float:
        """Returns where it ends."""
        x = left
        for key in (chart.legend or ())[:MOST_KEYS]:
            length = 1.9 + LETTER * 0.95 * len(key.text)
            if x > left and x + length > left + width + GAP:
                x, top = left, top + 1.2
            drawn = [x, x + 1.4] if key.symbol in ("line", "dashed") else [x + 0.7]
            across, up = zip(*(self._share(each, top + 0.7) for each in drawn), strict=True)
            self.figure.add_artist(Line2D(across, up, **_symbol(key)))
            self._text(x + 1.7, top, key.text, "muted")
            x += length + 0.6
        return top + LINE


def _symbol(key: Key) -> dict[str, Any]:
    group = int(key.tone[-1]) if key.tone.startswith("group") else 0
    style: dict[str, Any] = {"color": _colour(key.tone), "markersize": 4.5, "linewidth": 1.3}
    style["marker"] = {"point": _SHAPES[group], "flagged": "o", "dropped": "x", "bar": "s"}.get(key.symbol, "")
    style["markerfacecolor"] = "none" if key.symbol == "flagged" else style["color"]
    return style | {"linestyle": {"line": "-", "dashed": "--"}.get(key.symbol, "")}


def _points(axes: Axes, points: Points) -> None:
    x, y, groups, statuses = np.broadcast_arrays(points.x, points.y, points.group, points.status)
    for group, status in sorted(set(zip(groups.tolist(), statuses.tolist(), strict=True)), key=lambda pair: pair[1]):
        these, colour = (groups == group) & (statuses == status), _GROUP_COLOURS[group]
        axes.plot(
            x[these],
            y[these],
            "x" if status == Status.DROPPED else _SHAPES[group],
            markersize=5.5 * points.size,
            markerfacecolor=to_rgba(colour, 0.8),
            markeredgecolor=_INK if status == Status.FLAGGED else colour,
            markeredgewidth=1.2 if status else 0,
        )
