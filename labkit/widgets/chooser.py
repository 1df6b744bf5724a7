"""lk.explore() without a formula: a choice of data, an upload, and a formula box above the linked views."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from labkit.data.datasets import DATASETS
from labkit.data.grid import MOST_BYTES
from labkit.errors import ChoiceError, LabkitError
from labkit.formats import count, listing
from labkit.formula.expression import quote
from labkit.notebook.cell_output import CellOutput
from labkit.notebook.controls import Bars
from labkit.notebook.faults import explain
from labkit.notebook.upload import Upload
from labkit.notebook.view import View
from labkit.notebook.work import Shelf, offer_row
from labkit.scene.controls import Button, Control, Menu, Text, Words
from labkit.scene.panels import Scene, only_words
from labkit.session.analysis import Analysis, session_of
from labkit.views.tabs import TabsScreen
from labkit.widgets.sources import Source

MOST_MB = MOST_BYTES // 10**6


class Workbench(View):
    _pictured = "the open view"

    def __repr__(self) -> str:
        return f"Linked views of {self._of_data.analysis.design.formula}: run this cell in JupyterLab to use them"


class Chooser(CellOutput):
    def __init__(
        self, name: str = "hald_cement", given: Source | bytes | None = None, uploads: Path | None = None
    ) -> None:
        """The app gives a folder for `uploads`, which lasts as long as it runs. Its files are downloaded, not saved."""
        super().__init__("the open view", "labkit-chooser")
        self.bench: Workbench | None = None
        self._name, self._uploads, self._cell, self._problem = name, uploads, "", ""
        self._sources = {name: given} if isinstance(given, Source) else {}
        self._options: dict[str, dict[str, Any]] = {}  # those that each file was read with
        self._unread: tuple[str, bytes, ChoiceError] | None = None
        self._shelf: Shelf | None = None
        self._earlier: dict[str, Any] = {}  # the data, formula and options that were last used in this cell
        self.bars = Bars(self._used, "labkit")
        tip = f"CSV, text, Excel, ods, Stata or a saved analysis, up to {MOST_MB} MB"
        self.upload = Upload(lambda name, content: self._try(lambda: self._take(name, content)), tip, MOST_BYTES)
        self._try(lambda: self._take(name, given) if isinstance(given, bytes) else self._choose(name))

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the chosen table."""
        return self._sources[self._name].table.copy()

    @property
    def analysis(self) -> Analysis:
        if self.bench is None:
            raise LabkitError("There is no model yet. Type a formula, and press Enter.")
        return self.bench.analysis

    def current_scene(self) -> Scene:
        return self.bench.current_scene() if self.bench else only_words("No model yet.")

    def __repr__(self) -> str:
        return "Linked views, with a choice of data: run this cell in JupyterLab to use them"

    def keep_work(self, cell: str) -> None:
        self._cell = "the app" if self._uploads else cell
        self._shelf = Shelf(self._cell, self._name)
        self._earlier = next(iter(self._shelf.earlier().values()), {})
        if self.bench:
            self.bench.keep_work(self._cell)
        if self._uploads and (self._uploads / "was open").exists():  # so the page has been reloaded
            self._try(self._restore)
        elif self._uploads:
            (self._uploads / "was open").touch()
        self._show_controls()

    def _used(self, control: Control, entered: Any) -> bool:
        actions: dict[str, Callable[[Any], object]] = {
            "data": self._choose,
            "formula": self._analyse,
            "option": self._read_again,
            "restore": lambda _: self._restore(),
            "dismiss": lambda _: self._earlier.clear(),
        }
        name, value = control.action(entered)
        return self._try(lambda: actions[name](value))

    def _try(self, action: Callable[[], object]) -> bool:
        self._problem = ""
        try:
            action()
        except Exception as error:
            self._problem = explain(error)
        self._show_controls()
        return not self._problem

    def _show_controls(self) -> None:
        source = self._sources.get(self._name)
        names = tuple(dict.fromkeys([*DATASETS, *self._sources, self._name]))
        formula = Text("formula", "Formula", source.formula if source else "", "y ~ x1 + x2", "Fit", style="formula")
        rows: list[list[Control]] = [[Menu("data", "Data", self._name, names), formula]]
        if self._unread:
            name, _, error = self._unread
            choices = [Button("option", words, options) for words, options in error.choices.items()]
            rows += [[Words("problem", f"{name}: {error.problem}", style="warn")], [*choices]]
        elif self._problem:
            rows.append([Words("problem", self._problem, style="warn")])
        elif self._earlier and (self._earlier["name"], self._earlier["formula"]) != (self._name, formula.value):
            rows.append(offer_row(f"Earlier you fitted {self._earlier['formula']} to {self._earlier['name']}."))
        elif source:
            columns = listing(map(quote, map(str, source.table.columns)), 14)
            if source.is_guessed:
                advice = "This formula is only a guess. Put your own response left of the ~, and press Fit."
                rows.append([Words("guessed", advice)])
            if marked := [formula for formula, each in list(source.analyses.items())[:-1] if each.bookmarks]:
                rows.append([Words("bookmarks", f"For your earlier bookmarks, fit {marked[-1]} again.")])
            rows.append([Words("columns", f"{count(len(source.table), 'case')}. Columns: {columns}.", style="columns")])
        self.bars.show(rows, beside_first=self.upload)
        self.children = [self.bars.box, *filter(None, [self.bench])]

    def _take(self, name: str, content: bytes | None) -> None:
        if content is None:
            raise LabkitError(f"{name} was not read. It is over the limit of {MOST_MB} MB.")
        while name in self._sources or name in DATASETS:
            name += " (new)"
        self._options.pop(name, None)
        self._read(name, content)

    def _read_again(self, more: dict[str, Any]) -> None:
        if self._unread:
            name, content, _ = self._unread
            options = self._options.setdefault(name, {})
            for key, value in more.items():
                options[key] = options.get(key, []) + value if isinstance(value, list) else value
            self._read(name, content)

    def _read(self, name: str, content: bytes) -> None:
        self._unread = None
        try:
            self._sources[name] = Source.from_file(name, content, self._options.get(name, {}))
        except ChoiceError as error:
            self._unread = name, content, error
            return
        except LabkitError as error:
            raise LabkitError(f"{name} was not read. {error}") from None
        if self._uploads:
            self._uploaded(name).write_bytes(content)
        self._choose(name)

    def _uploaded(self, name: str) -> Path:
        assert self._uploads
        return self._uploads / hashlib.sha256(name.encode()).hexdigest()

    def _choose(self, name: str) -> None:
        if name not in self._sources:
            self._sources[name] = Source.built_in(name)
        self._name, self._unread = name, None
        try:
            self._analyse("")
        except LabkitError:
            self._show(None)  # the views of another table must not stay under this one's name
            raise

    def _analyse(self, formula: str) -> None:
        if self._name not in self._sources:
            raise LabkitError("Choose a table first.")
        source, self._unread = self._sources[self._name], None
        self._show(source.analyse(formula))
        if self._shelf:
            self._shelf.keep({"name": self._name, "formula": source.formula, "options": self._options})

    def _show(self, analysis: Analysis | None) -> None:
        old, self.bench = self.bench, None
        if analysis:
            tab = old.timeline.now.page if old and not session_of(analysis).loaded else None
            self.bench = Workbench(TabsScreen, analysis, tab=tab)
            self.bench.tools.download = self.bench.board.download if self._uploads else None
            self.bench.use_picture(self.picture)
            if self._cell:
                self.bench.keep_work(self._cell)
        if old:
            self.children = [self.bars.box]
            old.close()

    def _restore(self) -> None:
        if earlier := self._earlier:
            name = earlier["name"]
            if name not in self._sources and self._uploads and self._uploaded(name).exists():
                self._options[name] = earlier["options"].get(name, {})
                self._read(name, self._uploaded(name).read_bytes())
            if name not in self._sources and name not in DATASETS:
                raise LabkitError(f"Upload {name} again. Your work on it will then be offered.")
            self._choose(name)
            self._analyse(earlier["formula"])
            self._earlier = {}
        if self.bench:
            self.bench.restore_work()
