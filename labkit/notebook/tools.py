"""The buttons that every view has, and what More opens. Their actions begin with a slash."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from labkit.analysis import storage
from labkit.analysis.history import Way
from labkit.analysis.session import Bookmark
from labkit.errors import LabkitError
from labkit.scene.controls import Button, Control, Menu, Switch, Text
from labkit.scene.panels import Scene, only_words
from labkit.views.screen import chosen
from labkit.views.timeline import LinkedTimeline, Timeline

MOST_SHOWN = 20_000  # characters of code
PICTURE_FORMATS = ("png", "svg", "pdf")


class Tools:
    def __init__(self, timeline: Timeline, save_figure: Callable[[Path, str | None], None]) -> None:
        self.timeline, self._save_figure = timeline, save_figure
        self.is_open = False
        self.download: Callable[[str, bytes], None] | None = None  # without it, files are saved beside the notebook
        self._language = self._chart = self._marked = ""
        self._deleted: dict[str, Bookmark] = {}  # the last one, in case that was a slip

    @property
    def bookmarks(self) -> tuple[str, ...]:
        return tuple(self.timeline.session.bookmarks) if isinstance(self.timeline, LinkedTimeline) else ()

    def around(self, scene: Scene) -> Scene:
        """The view's scene with the buttons added; or the code and the tools, while More is open."""
        history, jumps = self.timeline.history, {"Jump to…": "", **{name: name for name in self.bookmarks}}
        top, *others = scene.controls
        top = [
            *top,
            Menu("/jump", "Jump to", "", jumps, shown=len(jumps) > 1 and not self.is_open, style="jump"),
            Button("/travel", "Undo", "undo", tip="Take back the last change", enabled=bool(history.past)),
            Button("/travel", "Redo", "redo", tip="Make the change again", enabled=bool(history.future)),
            Button("/reset", "Reset", tip="Go back to the start; Undo takes that back too"),
            Switch("/more", "More", self.is_open, tip="Show the code, or save what is here", style="more"),
            Button("/in_page", "Present", tip="Fill the screen; Esc comes back", style="present"),
        ]
        if not self.is_open:
            return replace(scene, controls=[top, *others])
        return replace(self._code(), hint=self.timeline.now.code_hint, controls=[top, *self._rows(scene)])

    def _code(self) -> Scene:
        language = chosen(self._language, self.timeline.now.languages)
        try:
            code = self.timeline.now.code(language)
        except LabkitError as error:
            return only_words(str(error))
        if len(code) > MOST_SHOWN:
            code = f"# This is too long to show. Run print(view.code({language!r})) in a cell."
        return only_words(code, "code")

    def _rows(self, scene: Scene) -> list[list[Control]]:
        languages = {label: name for name, label in self.timeline.now.languages.items()}
        charts = {f"{place}. {chart.title}": key for place, (key, chart) in enumerate(scene.charts.items(), 1)}
        self._chart = chosen(self._chart, ["", *charts.values()])
        language = chosen(self._language, languages.values()) or None
        take_away: list[Control] = [
            Menu("/language", "Code in", language, languages, shown=bool(languages)),
            Button("/in_page", "Copy", tip="Copy the code", style="copy", shown=bool(languages)),
            Menu("/chart", "Picture of", self._chart, {"the whole view": ""} | charts),
            *(Button("/picture", ending.upper(), ending, tip="Save a picture") for ending in PICTURE_FORMATS),
        ]
        if not isinstance(self.timeline, LinkedTimeline):
            return [take_away]
        marked = chosen(self._marked, self.bookmarks) if self.bookmarks else None
        keep: list[Control] = [
            Button("/analysis", "Save analysis", tip="One file with the data, your work and the bookmarks"),
            Button("/report", "Report", tip="A printable report of the model on screen"),
            Button("/path", "Path page", tip="The selection as a page with Back and Next"),
            Text("/bookmark", "Bookmark this as", "", "a name", "Add"),
            Menu("/marked", "Bookmark", marked, self.bookmarks, shown=bool(marked)),
            Button("/forget", "Delete", marked, tip="Delete this bookmark", shown=bool(marked)),
            Button("/undelete", "Undelete", tip="Bring back the deleted bookmark", shown=bool(self._deleted)),
        ]
        return [take_away, keep]

    def on_in_page(self, _: None) -> None:
        """The page's script does all that Present and Copy do."""

    def on_travel(self, way: Way) -> None:
        self.timeline.travel(way)

    def on_reset(self, _: None) -> None:
        self.timeline.reset()

    def on_more(self, wanted: bool) -> None:
        self.is_open = wanted

    def on_language(self, language: str) -> None:
        self._language = language

    def on_chart(self, key: str) -> None:
        self._chart = key

    def on_marked(self, name: str) -> None:
        self._marked = name

    @property
    def _linked(self) -> LinkedTimeline:
        assert isinstance(self.timeline, LinkedTimeline)
        return self.timeline

    def on_jump(self, name: str) -> str:
        self._linked.jump(name)
        return f"This is the bookmark “{name}”."

    def on_lecture(self, by: int) -> str:
        return self._linked.lecture(by)

    def on_bookmark(self, name: str) -> str:
        self._linked.bookmark(name)
        self._marked = name.strip()
        return f"Bookmarked as “{name.strip()}”. Once you close More, the Jump to menu comes back here."

    def on_forget(self, name: str) -> str:
        self._deleted = {name: self._linked.session.bookmarks[name]}
        self._linked.session.forget(name)
        return f"Deleted the bookmark “{name}”."

    def on_undelete(self, _: None) -> None:
        session = self._linked.session
        session.bookmarks, self._deleted = self._deleted | session.bookmarks, {}

    def on_picture(self, ending: str) -> str:
        name = self._named(f"{self.timeline.now.page}.{ending}")
        return self.deliver(name, lambda path: self._save_figure(path, self._chart or None))

    def on_analysis(self, _: None) -> str:
        self._linked.session.note(self._linked.now.settings())
        name = self._named("analysis.json") if self.download else "analysis.json"
        return self.deliver(name, lambda path: storage.write(path, self._linked.session))

    def on_report(self, _: None) -> str:
        from labkit.pages.report import write_report  # matplotlib is slow to import

        return self.deliver(self._named("report.html"), lambda path: write_report(self._linked.now, path))

    def on_path(self, _: None) -> str:
        from labkit.pages.path_page import write_path_page  # likewise

        return self.deliver(self._named("path.html"), lambda path: write_path_page(self._linked.now.analysis, path))

    def _named(self, name: str) -> str:
        """After the response, where there is one, and with nothing that a file system could object to."""
        if isinstance(self.timeline, LinkedTimeline):
            name = f"{self.timeline.now.analysis.design.formula.response.name[:40]} {name}"
        stem, _, ending = name.rpartition(".")
        return "-".join(re.findall(r"\w+", stem)) + f".{ending}"

    def deliver(self, name: str, write: Callable[[Path], object]) -> str:
        """A file is never written over: it gets a name that is not yet taken."""
        if self.download:
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, name))
                self.download(name, path.read_bytes())
            return f"Downloaded as {name}."
        first = Path(name)
        names = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
        write(path := next(each for each in names if not each.exists()))
        return f"Saved as {path.resolve()}"
