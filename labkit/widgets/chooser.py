"""lk.explore() without a formula: a choice of data, an upload, and a formula box above the linked views."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
import pandas as pd

from labkit.analysis.storage import is_saved_analysis
from labkit.charts.scene import Note, Row, Scene
from labkit.data.datasets import DATASETS, load_dataset
from labkit.data.reading import read_data
from labkit.errors import LabkitError
from labkit.formats import count, listing
from labkit.formula.design import Weights, build_design
from labkit.formula.disguises import names_the_cases
from labkit.formula.expression import quote
from labkit.session.analysis import Analysis, session_of
from labkit.widgets.cell_output import CellOutput
from labkit.widgets.view import explain
from labkit.widgets.workbench import Workbench

MOST_FIRST_TERMS = 6


class Chooser(CellOutput):
    """Each formula keeps its own analysis and bookmarks. Dropped cases follow from one formula to the next."""

    def __init__(
        self, name: str = "hald_cement", content: pd.DataFrame | bytes | None = None, weights: Weights = None
    ) -> None:
        super().__init__("the open view", "labkit-chooser")
        self.bench: Workbench | None = None
        self._tables: dict[str, pd.DataFrame] = {}
        self._analyses: dict[str, list[Analysis]] = {}  # for each table, the latest last
        self._weights = {name: weights}
        self._busy, self._tab = False, None
        self.source = ipywidgets.Dropdown(description="Data", options=list(DATASETS))
        self.upload = ipywidgets.FileUpload(
            description="Upload", icon="", tooltip="CSV, text, Excel, ods, Stata or a saved analysis, up to 10 MB"
        )
        self.formula = ipywidgets.Text(description="Formula", placeholder="y ~ x1 + x2", continuous_update=False)
        self.formula.add_class("labkit-formula")
        self.message = ipywidgets.HTML(_dom_classes=["labkit-message", "tex2jax_ignore", "mathjax_ignore"])
        self._top = ipywidgets.VBox(
            [ipywidgets.HBox([self.source, self.upload, self.formula], _dom_classes=["labkit-bar"]), self.message],
            _dom_classes=["labkit"],
        )
        self.children = [self._top]
        self.source.observe(lambda change: self._try(lambda: self._choose(change["new"])), "value")
        self.upload.observe(lambda _: self._try(self._take_upload), "value")
        self.formula.observe(lambda change: self._try(lambda: self._refit(change["new"])), "value")
        if content is not None:
            self._add(name, content)
        self._try(lambda: self._choose(name))

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the chosen table."""
        return self._tables[self.source.value].copy()

    @property
    def analysis(self) -> Analysis:
        if self.bench is None:
            raise LabkitError("There is no model yet. Type a formula, and press Enter.")
        return self.bench.analysis

    def current_scene(self) -> Scene:
        return self.bench.current_scene() if self.bench else Scene([Row(31, [Note("none", "No model yet.")])])

    def __repr__(self) -> str:
        return "Linked views, with a choice of data: run this cell in JupyterLab to use them"

    def _try(self, action: Callable[[], None]) -> None:
        if self._busy:
            return
        self._busy, problem = True, ""
        try:
            action()
        except Exception as error:  # in a widget's callback, an exception would otherwise show nothing
            problem = explain(error)
        finally:
            self._busy = False
        table = self._tables.get(self.source.value, pd.DataFrame())
        columns = f"{count(len(table), 'case')}. Columns: {listing(map(quote, map(str, table.columns)), 14)}."
        self.message.value = (
            f'<span role="status" class="{"lk-warn" * bool(problem)}">{escape(problem or columns)}</span>'
        )

    def _take_upload(self) -> None:
        for file in self.upload.value:
            self.upload.value = ()  # so that the same file, once corrected, can be chosen again
            name = file["name"]
            while name in self.source.options:
                name += " (new)"
            try:
                self._add(name, bytes(file["content"]))
            except LabkitError as error:
                raise LabkitError(
                    f"{file['name']} was not read. {error}"
                    + " Options go in lk.read_data(…), in a cell." * ("=" in str(error))
                ) from None
            self._choose(name)

    def _add(self, name: str, content: pd.DataFrame | bytes) -> None:
        if isinstance(content, bytes) and is_saved_analysis(content):
            self._analyses[name] = [analysis := Analysis.load(content)]
            table, self._weights[name] = analysis.data, session_of(analysis).inputs.weights
        else:
            table = read_data(content) if isinstance(content, bytes) else content.copy()
            if isinstance(content, bytes) and names_the_cases(table, 0):
                # 1, 2, 3 under a name such as Week may be wanted as a predictor too.
                table = table.set_index(table.columns[0], drop=names_the_cases(table, 0, by_numbering=False))
        self._tables[name] = table
        self.source.options = [*self.source.options, name]

    def _choose(self, name: str) -> None:
        if name not in self._tables:
            self._tables[name] = load_dataset(name)
        self.source.value = name
        self._show(self._analyses[name][-1] if name in self._analyses else None)
        if name not in self._analyses:
            self.formula.value = DATASETS[name].formula if name in DATASETS else _first_formula(self._tables[name])
            self._refit(self.formula.value)

    def _refit(self, formula: str) -> None:
        name = self.source.value
        analysis, earlier = Analysis(formula, self._tables[name], self._weights.get(name)), self._analyses.get(name, [])
        analysis = next(
            (
                each
                for each in earlier
                if str(session_of(each).design.formula) == str(session_of(analysis).design.formula)
            ),
            analysis,
        )
        if earlier:
            session_of(analysis).follow_on_from(list(map(session_of, earlier)), self._tables[name])
        self._analyses[name] = [*(each for each in earlier if each is not analysis), analysis]
        self._show(analysis)

    def _show(self, analysis: Analysis | None) -> None:
        old, self.bench = self.bench, None
        self._tab = old.tabs.value if old else self._tab
        if analysis:
            tab = None if session_of(analysis).was_loaded else self._tab
            self.bench, self.formula.value = Workbench(analysis, tab, self.picture), session_of(analysis).inputs.formula
        self.children = [self._top, *filter(None, [self.bench])]
        if old:
            old.close()


def _first_formula(table: pd.DataFrame) -> str:
    """Something to start from: the last column of numbers, on the first few columns that can be predictors."""
    names = [quote(str(name)) for name in table.columns]
    numeric = [name for name, dtype in zip(names, table.dtypes, strict=True) if dtype.kind in "iuf"]
    if not numeric:
        raise LabkitError("The table has no column of numbers to be the response.")
    terms: list[Any] = []
    for place, name in enumerate(names[:30]):
        try:
            if (
                name != numeric[-1]
                and not names_the_cases(table, place, by_numbering=len(names) > 2)
                and len(terms) < MOST_FIRST_TERMS
            ):
                terms += [name] * (len(build_design(f"{numeric[-1]} ~ {name}", table).columns) <= 8)
        except LabkitError:
            continue
    return f"{numeric[-1]} ~ {' + '.join(terms) or '1'}"
