"""Clicked work, kept without being asked, so that a view can offer it after a restart.

It goes into the user's own Jupyter folder, which nobody else can read, and never beside the notebook. It holds what
was done to the data, but not the data.
"""

import hashlib
import json
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from jupyter_core.paths import jupyter_data_dir

from labkit.analysis import storage
from labkit.analysis.history import History
from labkit.analysis.session import Session
from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.formats import count, listing
from labkit.scene.controls import Button, Control, Words
from labkit.text.narration import title
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.timeline import LinkedTimeline

MOST_KEPT = 5  # for each cell, from as many runs of it
# Settings whose change is not work.
ONLY_LOOKING = ("page", "found", "why", "walked", "enlarged", "typed", "residuals_against")


def place_for(*identity: object) -> Path:
    """A name in the user's own Jupyter folder, for whatever has this identity in the present working folder."""
    name = hashlib.sha256(repr((str(Path.cwd()), *identity)).encode()).hexdigest()[:24]
    return Path(jupyter_data_dir(), "labkit-work", name)


class Shelf:
    """The records that one cell has left. Each run writes a file of its own, so that none replaces another's."""

    def __init__(self, *identity: object) -> None:
        self._folder = place_for(*identity)
        self._own = self._folder / f"{time.time_ns()}-{secrets.token_hex(3)}.json"

    def earlier(self) -> dict[Path, dict[str, Any]]:
        """Newest first. One that cannot be read is passed over."""
        records = {}
        for path in self._others():
            with suppress(OSError, ValueError, LookupError, TypeError):
                if (record := json.loads(path.read_bytes()))["version"] <= storage.VERSION:
                    records[path] = record
        return records

    def keep(self, record: dict[str, Any], instead_of: Path | None = None) -> None:
        """A full or read-only disk must not stop the view."""
        with suppress(OSError, LabkitError):
            if not self._own.exists():
                self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._folder.mkdir(exist_ok=True)
                for path in self._others()[MOST_KEPT - 1 :]:
                    path.unlink()
            write_atomically(self._own, json.dumps(record | {"version": storage.VERSION}))
            if instead_of:
                instead_of.unlink()

    def _others(self) -> list[Path]:
        with suppress(OSError):
            return sorted(set(self._folder.glob("*.json")) - {self._own}, reverse=True)
        return []


def digest_of(table: pd.DataFrame) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(table).to_numpy().tobytes()).hexdigest()


def offer_row(words: str, others: int = 0) -> list[Control]:
    return [
        Words("offer", words),
        Button("restore", "Restore my work", style="primary"),
        Button("older", f"Show other work ({others})", tip="From other runs of this cell", shown=others > 0),
        Button("dismiss", "Not now", tip="It will be offered again when the cell is next run"),
    ]


class Work:
    def __init__(self, timeline: LinkedTimeline, cell: str) -> None:
        self._timeline, self._kept = timeline, timeline.now
        study = timeline.now.analysis.study
        weights = None if study.everyone.weights is None else digest_of(pd.DataFrame(study.everyone.weights))
        formula, data = str(study.everyone.formula), digest_of(study.inputs.table)
        self._shelf = Shelf(cell, type(timeline.now).__name__, formula, data, weights)
        self._marked = self._first_marked = dict(timeline.session.bookmarks)
        self._offers: list[tuple[Path, AnalysisScreen, Session]] = []
        for path, record in self._shelf.earlier().items():
            with suppress(ValueError, TypeError, LookupError):
                session = storage.read_work(record, study)
                screen = timeline.now.with_analysis(session.now).with_settings(session.settings)
                self._offers.append((path, screen, session))

    def keep(self, instead_of: Path | None = None) -> None:
        now, session = self._timeline.now, self._timeline.session
        if (session.clicked or self._timeline.was_used) and (now, session.bookmarks) != (self._kept, self._marked):
            self._kept, self._marked = now, dict(session.bookmarks)
            # After a Reset, the last work stays on the shelf.
            if _differences(now, self._timeline.history.start) or self._marked != self._first_marked:
                record = storage.work_of(session, History(now.analysis, now.analysis), now.settings())
                self._shelf.keep(record, instead_of)

    def offer(self) -> list[Control]:
        """Work that is on screen already, as when a linked view has restored it, is offered no more."""
        self._offers = [each for each in self._offers if self._describe(*each[1:])]
        if not self._offers:
            return []
        return offer_row(f"Earlier you {self._describe(*self._offers[0][1:])}.", len(self._offers) - 1)

    def _describe(self, screen: AnalysisScreen, session: Session) -> str:
        said = _differences(screen, self._timeline.now)
        if names := [name for name in session.bookmarks if name not in self._timeline.session.bookmarks]:
            said.append(f"bookmarked {listing(names, 3)}")
        return listing(said)

    def on_restore(self) -> str:
        (path, screen, earlier), self._offers = self._offers[0], []
        session = self._timeline.session
        session.bookmarks, session.clicked = earlier.bookmarks | session.bookmarks, True
        self._timeline.go(screen)
        self.keep(instead_of=path)
        return "Your work is back. Reset starts afresh."

    def on_older(self) -> None:
        self._offers = [*self._offers[1:], self._offers[0]]

    def on_dismiss(self) -> None:
        self._offers = []


def _differences(screen: AnalysisScreen, other: AnalysisScreen) -> list[str]:
    """What was done to reach a screen, in words."""
    analysis, was = screen.analysis, other.analysis.state
    state, said = analysis.state, []
    if state.exclusions != was.exclusions:
        reasons = sum(bool(each.reason) for each in state.exclusions)
        labels = listing([analysis.design.labels[row] for row in state.dropped_rows], 4)
        dropped = f"dropped {labels}" if labels else "restored every case"
        said.append(f"{dropped} (with {count(reasons, 'reason')})" if reasons else dropped)
    if state.terms != was.terms:
        said.append(f"chose {analysis.fit.formula}")
    if state.rule != was.rule:
        said.append(f"set the search to “{title(state.rule)}”")
    if state.overrules != was.overrules:
        said.append("overruled the search")
    if state.step != was.step:
        said.append("stepped to the end of the search" if state.step is None else f"went to step {state.step}")
    theirs, changed = other.settings(), list[str]()
    for kind, mine in screen.settings().items():
        changed += [name for name in mine if name not in ONLY_LOOKING and mine[name] != theirs[kind][name]]
    if words := dict.fromkeys(screen.setting_words.get(name, "a setting") for name in changed):
        said.append(f"changed {listing(words)}")
    return said
