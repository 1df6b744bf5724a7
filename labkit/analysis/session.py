"""What stands behind an Analysis: its snapshots over time, its bookmarks, and the views that follow it."""

import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from labkit.analysis.history import History, Way
from labkit.analysis.snapshot import Snapshot
from labkit.errors import LabkitError, require_choice

Settings = Mapping[str, Mapping[str, Any]]  # how each kind of view is set, with the one that was used last at the end
Watcher = Callable[[Way, Settings], None]


class Bookmark(NamedTuple):
    analysis: Snapshot
    settings: Settings


class Session:
    def __init__(self, first: Snapshot) -> None:
        self.history = History(first, first)
        self.bookmarks: dict[str, Bookmark] = {}
        self.settings: Settings = {}
        self.loaded: Settings | None = None  # the settings in the file that it came from, if it did
        self.clicked = False  # whether a view has changed it, which running the notebook again would not repeat
        self.lock = threading.RLock()  # JupyterLab runs widget callbacks on another thread than the cells
        self._way: Way = "new"  # of the last change
        self._watchers: list[weakref.WeakMethod[Watcher]] = []

    @property
    def now(self) -> Snapshot:
        return self.history.now

    def change(self, move: Callable[..., Snapshot], *arguments: Any) -> None:
        with self.lock:
            self.go(move(self.now, *arguments))

    def travel(self, way: Way) -> None:
        with self.lock:
            self.go(self.history.next(way), way)

    def go(self, snapshot: Snapshot, way: Way = "new", settings: Settings | None = None) -> None:
        with self.lock:
            self.record(snapshot, way)
            self.tell(settings)

    def record(self, snapshot: Snapshot, way: Way) -> None:
        # A step only previews a model, so it is not an entry in the history.
        self.history.go(snapshot, "amend" if snapshot.differs_only_in_step(self.now) else way)
        self._way = way

    def tell(self, settings: Settings | None = None) -> None:
        self._watchers = [watcher for watcher in self._watchers if watcher()]
        for watcher in self._watchers:
            if method := watcher():
                method(self._way, settings or {})

    def note(self, settings: Settings) -> None:
        self.settings = {**{kind: each for kind, each in self.settings.items() if kind not in settings}, **settings}

    def watch(self, method: Watcher) -> None:
        """Call a bound method after each change, for as long as its object lives."""
        self._watchers.append(weakref.WeakMethod(method))

    @property
    def is_watched(self) -> bool:
        return bool(self._watchers)

    def bookmark(self, name: str) -> None:
        if not isinstance(name, str) or not name.strip():
            raise LabkitError('A bookmark needs a name, as in bookmark("without both").')
        with self.lock:
            self.bookmarks[name.strip()] = Bookmark(self.now, self.settings)
            self.tell()

    def jump(self, name: str) -> None:
        require_choice("bookmark", name, self.bookmarks)
        self.go(self.bookmarks[name].analysis, "new", self.bookmarks[name].settings)

    def forget(self, name: str) -> None:
        require_choice("bookmark", name, self.bookmarks)
        with self.lock:
            del self.bookmarks[name]
            self.tell()
