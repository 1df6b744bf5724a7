"""lk.View: controls above a board, one redrawing for each burst of actions, and refusals shown in place."""

import inspect
import io
import json
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from labkit.api.fit import Fit
from labkit.api.results import documented
from labkit.errors import LabkitError, require_choice
from labkit.files import write_atomically
from labkit.formula.design import Weights
from labkit.notebook.ahead import Foreseen, button_actions, foresee, frame_of
from labkit.notebook.board import Board, Event
from labkit.notebook.cell_output import CellOutput
from labkit.notebook.controls import Bars
from labkit.notebook.faults import explain
from labkit.notebook.picture import Picture
from labkit.notebook.tools import PICTURE_FORMATS, Tools
from labkit.notebook.work import Work
from labkit.scene import encoding
from labkit.scene.controls import Control, Play, Scale, Slider
from labkit.scene.panels import Row, Scene, only_words
from labkit.session.analysis import Analysis, session_of
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.screen import Screen, show
from labkit.views.timeline import LinkedTimeline, Timeline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLAY_MILLISECONDS = 2200
QUICK_SECONDS, MOST_FORESEEN = 0.1, 8
SLIDE_SECONDS = 0.6  # moves of one slider that are closer together than this are one change, for Undo


@documented()
class View(CellOutput):
    """Any `Screen` as a widget, with Undo, Present, saving and pictures. Each of labkit's own views is one.

    Parameters
    ----------
    screen : type
        A subclass of `Screen` or `AnalysisScreen`.
    $formula_or_analysis
    $weights
    settings
        Where the view starts: a value for any of its settings.

    Examples
    --------
    >>> isinstance(lk.ModelBuilder("y ~ .", cement), lk.View)
    True
    """

    _pictured = ""  # what its still picture is said to be of, if not of the class

    def __init__(
        self,
        screen: type[Screen],
        formula: str | Analysis | None = None,
        data: pd.DataFrame | None = None,
        *,
        weights: Weights = None,
        **settings: Any,
    ) -> None:
        self.timeline = self._open(screen, formula, data, weights, settings)
        super().__init__(self._pictured or f"the {type(self).__name__}", "labkit")
        self.board, self.bars = Board(self._handle, self.catch_up), Bars(self._used)
        self.tools = Tools(self.timeline, self.save_figure)
        self.children = [self.bars.box, self.board]
        self.timeline.changed_elsewhere = self._outdate
        self._drawn: tuple[Screen | None, Scene] = None, Scene([])
        self._seen: object = None  # what the page was last brought up to date with
        self._names: Sequence[str] = ()
        self._playing = False
        self._gesture, self._last_slide = "", 0.0
        self._serial, self._drawing_seconds = 0, 0.0
        self._foreseen: list[Foreseen] = []  # since the last frame
        self.board.on_msg(self._work_ahead)
        self._work: Work | None = None
        self._offer: Bars | None = None
        self.board.observe(self._on_page, "page")
        self.picture.belongs_to(self.board)
        self._refresh()

    def _open(self, screen: Any, formula: Any, data: Any, weights: Weights, settings: dict[str, Any]) -> Timeline:
        if not isinstance(screen, type) or not issubclass(screen, Screen):
            raise LabkitError(f"A view is made from a subclass of lk.Screen or lk.AnalysisScreen; got {screen!r}.")
        if inspect.get_annotations(screen) and "__dataclass_fields__" not in vars(screen):
            raise LabkitError(f"Put @dataclass(frozen=True, kw_only=True) above the class {screen.__name__}.")
        if not issubclass(screen, AnalysisScreen):
            return Timeline(screen().started_with(settings))
        if isinstance(formula, Analysis) and (data is not None or weights is not None):
            raise LabkitError("An Analysis has its data and weights already. Give either it, or a formula and a table.")
        self.analysis = formula if isinstance(formula, Analysis) else Analysis(formula, data, weights)
        return LinkedTimeline(screen, session_of(self.analysis), settings, own=self.analysis is not formula)

    # What users call

    @property
    def _of_data(self) -> AnalysisScreen:
        if not isinstance(screen := self.timeline.now, AnalysisScreen):
            raise AttributeError("A simulation has no analysis.")
        return screen

    @property
    def fit(self) -> Fit:
        """The model on screen."""
        return self._of_data.fit

    @property
    def dropped(self) -> tuple[Any, ...]:
        """The labels of the dropped cases."""
        return self._of_data.analysis.dropped

    @property
    def untouched(self) -> bool:
        """Whether the analysis is still as the view found it."""
        return self._of_data.analysis == self.timeline.history.start.analysis and not session_of(self.analysis).clicked

    def answers(self) -> dict[str, Any]:
        """What is on screen as plain lists, for a homework cell.

        Examples
        --------
        >>> lk.ModelBuilder(study, terms="x1").answers()
        {'cases': [], 'terms': ['x1']}
        """
        return self._of_data.answers()

    def code(self, language: str = "labkit") -> str:
        """Code for what is on screen.

        Parameters
        ----------
        language : {"labkit", "statsmodels", "r"}

        Examples
        --------
        >>> "lm(y ~ x1," in lk.ModelBuilder(study, terms="x1").code("r")
        True
        """
        return self.timeline.now.code(language)

    def report(
        self, file: str | os.PathLike[str], question: str = "", interpretation: str = "", conclusion: str = ""
    ) -> Path:
        """Like `Analysis.report`, but of the model on screen.

        Parameters
        ----------
        file : str or path
            It must end in .html.
        question, interpretation, conclusion : str, optional
            Your own words, as plain text. Each gets a section.

        Examples
        --------
        >>> lk.BoxCoxExplorer(study, power=0).report("logged.html").name
        'logged.html'
        """
        from labkit.pages.report import write_report  # matplotlib is slow to import

        return write_report(
            self._of_data, file, question=question, interpretation=interpretation, conclusion=conclusion
        )

    def export(self, file: str | os.PathLike[str]) -> Path:
        """Write this view as one page that answers to clicks, with no Python and no network. It shows the data.

        It starts as the view is now, and holds the screens that are likeliest to follow.

        Parameters
        ----------
        file : str or path
            It must end in .html.

        Examples
        --------
        >>> lk.ModelBuilder("y ~ x1 + x2", cement).export("terms.html").name
        'terms.html'
        """
        from labkit.pages.live import write_view_page  # its questions need pydantic, which is slow to import

        screen = self.timeline.now
        formula = str(screen.analysis.design.formula) if isinstance(screen, AnalysisScreen) else ""
        return write_view_page(screen, file, screen.title or screen.page, formula)

    def figure(self, chart: str | int | None = None) -> "Figure":
        """What is on screen, as a matplotlib Figure.

        Parameters
        ----------
        chart : int, optional
            Only this chart, counted from 1.

        Examples
        --------
        >>> len(lk.InfluenceExplorer(study).figure(chart=2).axes)
        1
        """
        from labkit.scene.figure import CHART_SIZE, draw

        scene = self.current_scene()
        if chart is None:
            return draw(scene)
        charts = scene.charts | {str(number): each for number, each in enumerate(scene.charts.values(), 1)}
        require_choice("chart", str(chart), charts)
        return draw(Scene([Row(1, [charts[str(chart)]])]), size=CHART_SIZE)

    def save_figure(self, file: str | os.PathLike[str], chart: str | int | None = None) -> None:
        """Save `figure(chart)` for a slide.

        Parameters
        ----------
        file : str or path
            Its ending chooses PNG, SVG or PDF.
        chart : int, optional
            Only this chart, counted from 1.

        Examples
        --------
        >>> lk.InfluenceExplorer(study).save_figure("slide.pdf", chart=1)
        """
        from labkit.scene.figure import save

        require_choice("picture format", ending := Path(file).suffix.lower()[1:], PICTURE_FORMATS)
        save(self.figure(chart), picture := io.BytesIO(), format=ending, dpi=300)
        write_atomically(file, picture.getvalue())

    def __repr__(self) -> str:
        screen = self.timeline.now
        of = f" of {screen.analysis.design.formula}" if isinstance(screen, AnalysisScreen) else ""
        return f"{type(self).__name__}{of}: run this cell in JupyterLab to use it"

    def close(self) -> None:
        if hasattr(self, "board") and self.comm is not None:
            self.timeline.changed_elsewhere, self._drawn = lambda: None, (None, Scene([]))
            self.picture.cancel()
            self._foreseen = []
            self.board.frame, self.board.names = {}, "[]"  # the page would keep them
        super().close()

    # Keeping

    def keep_work(self, cell: str) -> None:
        if isinstance(self.timeline, LinkedTimeline):
            self._work = Work(self.timeline, cell)
            if offer := self._work.offer():
                self._offer = Bars(lambda control, _: self._handle([Event("/work", control.name)]), "labkit-offer")
                self._offer.show([offer])
                self.children = [self._offer.box, *self.children]

    def restore_work(self) -> None:
        if self._work and self._work.offer():
            self._handle([Event("/work", "restore")])

    def use_picture(self, picture: Picture) -> None:
        self.picture = picture
        picture.belongs_to(self.board)
        picture.after_a_pause(self._settle)

    def _on_page(self, change: Any) -> None:
        if self.picture.is_new_page(change["new"]):  # the notebook's file may have an older picture
            self.picture.after_a_pause(self._settle)

    # Acting

    def _used(self, control: Control, entered: Any) -> bool:
        (name, value), gesture = control.action(entered), ""
        if isinstance(control, Play):
            name = "/play"
        if isinstance(control, Slider | Scale):
            if time.monotonic() - self._last_slide > SLIDE_SECONDS:
                self._gesture = ""
            gesture = f"slide {name}"
        accepted = self._handle([Event(name, value, gesture)])
        self._last_slide = time.monotonic()
        return accepted

    def _handle(self, events: list[Event]) -> bool:
        """Do what the user asked for, and then redraw once. A refusal is shown, and changes nothing."""
        self.picture.cancel()
        with self.timeline.lock:
            message, refusal, ended = "", "", 0
            for event in events:
                before = self.timeline.now
                try:
                    message = self._act(event) or ""
                except Exception as error:
                    refusal = f"Nothing changed. {explain(error)}"
                ended = event.value if event.name in ("clicker", "/lecture") and self.timeline.now == before else 0
            self._refresh((refusal, "warn") if refusal else (message, "ink"), ended)
            self.timeline.share()
        return not refusal

    def _act(self, event: Event) -> str | None:
        was_playing, self._playing = self._playing, False
        if event.name in ("/play", "/tick"):
            self._playing = was_playing if event.name == "/tick" else not was_playing
            play = _play_in(self.timeline.now.controls())
            return self.timeline.send(play.action()) if play and self._playing else None
        goes_on, before = event.gesture and event.gesture == self._gesture, self.timeline.now
        self._gesture = ""
        if event.name == "/work":
            return str(getattr(self._work, f"on_{event.value}")() or "")
        if event.name.startswith("/"):
            return str(getattr(self.tools, f"on_{event.name[1:]}")(event.value) or "")
        self.tools.is_open = False
        said = self.timeline.send((event.name, event.value), "amend" if goes_on else "new")
        if goes_on or self.timeline.now != before:
            self._gesture = event.gesture
        return said

    # Drawing

    def current_scene(self) -> Scene:
        """The panels and controls of what is on screen."""
        with self.timeline.lock:
            if (screen := self.timeline.now) != self._drawn[0]:
                started = time.perf_counter()
                try:
                    scene = next((each.scene for each in self._foreseen if each.screen == screen), None) or show(screen)
                except Exception as error:
                    scene = replace(only_words(explain(error), "warn"), controls=[screen.top_controls()])
                self._drawn, self._drawing_seconds = (screen, scene), time.perf_counter() - started
            return self._drawn[1]

    def _refresh(self, status: tuple[str, str] = ("", ""), ended: int = 0) -> None:
        """`ended` is the way in which a clicker has just found nothing more."""
        with self.timeline.lock:
            self._seen, scene = self._now(), self.tools.around(self.current_scene())
            play = _play_in(scene.controls)
            self._playing = bool(self._playing and play and not play.finished)
            if scene.names and scene.names is not self._names:
                self._names, self.board.names = scene.names, json.dumps(list(scene.names))
            frame = encoding.encode(
                scene,
                status=status if status[0] else (scene.hint, "muted"),
                handled=self.board.handled,
                ended=ended,
                after=(PLAY_MILLISECONDS, "/tick") if self._playing else None,
            )
            is_plain = not self._playing and not self.tools.is_open
            confirmed = [each.token for each in self._foreseen if is_plain and each.scene is self.current_scene()]
            self._serial, self._foreseen = self._serial + 1, []
            actions = button_actions(self.current_scene()) if is_plain else {}
            self.board.frame = frame | {"serial": self._serial, "confirms": "".join(confirmed), "actions": actions}
            pause = [[replace(each, label="Pause") if each is play else each for each in row] for row in scene.controls]
            self.bars.show(pause if self._playing else scene.controls)
            if self._work:
                self._work.keep()
            if self._work and self._offer:
                self._offer.show([self._work.offer()])
        self.picture.after_a_pause(self._settle)

    def _work_ahead(self, _: object, request: dict[str, Any], buffers: object) -> None:
        """Only where drawing is quick, since a real click that came meanwhile would have to wait."""
        with self.timeline.lock:
            foreseen = None
            is_present = request["frame"] == self._serial and self._seen == self._now()
            if is_present and self._drawing_seconds < QUICK_SECONDS and not self._playing and not self.tools.is_open:
                started = time.perf_counter()
                foreseen = foresee(self.timeline.now, tuple(request["action"]), request["token"])
                self._drawing_seconds = time.perf_counter() - started
            if foreseen and (not foreseen.scene.names or list(foreseen.scene.names) == list(self._names)):
                self._foreseen = [*self._foreseen, foreseen][-MOST_FORESEEN:]
                frame = frame_of(foreseen)
                self.board.send({"token": foreseen.token, "scene": frame["scene"]}, [frame["numbers"]])
            else:
                self.board.send({"token": request["token"]})

    def _now(self) -> object:
        return self.timeline.now, len(self.timeline.history.past), self.tools.bookmarks

    def _outdate(self) -> None:
        """A view that nobody can see waits, so that it does not slow the one in use."""
        if self.board.in_sight:
            self.catch_up()
        elif self._seen != self._now():
            self.picture.after_a_pause(self._settle)

    def catch_up(self) -> None:
        if self._seen != self._now():
            self._refresh()

    def _settle(self) -> Scene:
        self.catch_up()
        return self.current_scene()


def _play_in(rows: Sequence[Sequence[Control]]) -> Play | None:
    return next((each for each in chain(*rows) if isinstance(each, Play)), None)
