"""The screens that one view has shown, kept in step with the Analysis that it may share with others."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from labkit.analysis.history import History, Way
from labkit.analysis.session import Session, Settings
from labkit.errors import LabkitError
from labkit.scene.controls import Action
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.screen import Screen, update


class Timeline:
    """For a view without data."""

    def __init__(self, first: Screen) -> None:
        self.history: History[Any] = History(first, first)
        self.lock = threading.RLock()
        self.was_used = False
        self.changed_elsewhere: Callable[[], None] = lambda: None

    @property
    def now(self) -> Screen:
        screen: Screen = self.history.now
        return screen

    def send(self, action: Action, way: Way = "new") -> str:
        """Returns what the view says about it."""
        screen = update(self.now, action)
        self.go(screen.saying(""), way)
        return screen.said

    def travel(self, way: Way) -> None:
        self.go(self.history.next(way), way)

    def reset(self) -> None:
        self.go(self.history.start)

    def go(self, screen: Any, way: Way = "new") -> None:
        self.was_used = True
        self.history.go(screen, way)

    def share(self) -> None:
        """Tell the linked views. The host calls this after it has drawn its own, so that they do not hold it up."""


class LinkedTimeline(Timeline):
    def __init__(self, kind: type[AnalysisScreen], session: Session, arguments: Mapping[str, Any], own: bool) -> None:
        """`own` says that the session was made for this view, and so starts where the view does."""
        with session.lock:
            first = kind(analysis=session.now)
            first = (first.with_settings(session.loaded) if session.loaded else first).started_with(arguments)
            if own:
                first = first.with_analysis(first.analysis.with_state(compared=None))
                session.history = History(first.analysis, first.analysis)
            super().__init__(first)
            if session.loaded is not None and first.analysis == session.now:
                self.history.past = [first.with_analysis(each) for each in session.history.past]
                self.history.future = [first.with_analysis(each) for each in session.history.future]
            self.session, self.lock = session, session.lock
            self._jumped_to = "", ""  # the last bookmark, and the page that it opened
            session.go(first.analysis)
            session.note(first.settings())
            session.watch(self._follow)

    @property
    def now(self) -> AnalysisScreen:
        screen: AnalysisScreen = self.history.now
        return screen

    def go(self, screen: Any, way: Way = "new") -> None:
        self.session.clicked |= screen.analysis != self.now.analysis
        super().go(screen, way)
        self.session.note(screen.settings())
        self.session.record(screen.analysis, way)

    def share(self) -> None:
        self.session.tell()

    def bookmark(self, name: str) -> None:
        if name.strip() in self.session.bookmarks:
            raise LabkitError(f"There is a bookmark “{name.strip()}” already. Choose another name, or delete that one.")
        self.session.note(self.now.settings())
        self.was_used = True
        self.session.bookmark(name)

    def jump(self, name: str) -> None:
        analysis, settings = self.session.bookmarks[name]
        self.go(self.now.with_analysis(analysis).with_settings(settings))
        self._jumped_to = name, self.now.page

    def lecture(self, by: int) -> str:
        """A clicker in Present. Where a page's steps end it visits the bookmarks in order, and then the other pages."""
        now, names, (last, its_page) = self.now, list(self.session.bookmarks), self._jumped_to
        after = update(now, ("clicker", by))
        is_step = after != now and after.page == now.page
        place = (names.index(last) if last in names else -1) + by
        if is_step or (by < 0 and after != now and now.page != its_page) or not 0 <= place < len(names):
            return self.send(("clicker", by))
        self.jump(names[place])
        # A bookmark of what was on screen already would make a press seem to do nothing.
        return self.lecture(by) if self.now == now else f"Bookmark {place + 1} of {len(names)}: “{names[place]}”."

    def _follow(self, way: Way, settings: Settings) -> None:
        analysis, before = self.session.now, self.now
        screen = before if analysis == before.analysis else before.with_analysis(analysis)
        if settings:
            screen = screen.with_settings(settings)
            self.session.note(screen.settings())
        elif analysis.differs_only_in_step(before.analysis):
            way = "amend"  # another view's Next would otherwise be an Undo that seems to do nothing
        self.history.go(screen, way)
        self.changed_elsewhere()
