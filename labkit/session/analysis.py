"""lk.Analysis."""

import os
import pathlib
from collections.abc import Iterable
from typing import Any

import pandas as pd

from labkit.analysis import storage
from labkit.analysis.session import Session
from labkit.analysis.snapshot import Snapshot
from labkit.analysis.study import Study
from labkit.api.fit import Fit
from labkit.api.results import documented
from labkit.api.selection import Path, Terms
from labkit.formats import count, listing
from labkit.formula.design import Cases, Weights

File = str | os.PathLike[str]


@documented()
class Analysis:
    """One investigation: the data, the terms in the model, the dropped cases, and the selection settings.

    It starts with every term of the formula. Views that share an Analysis all follow its changes. A change that
    cannot be made raises a LabkitError and leaves everything as it was.

    Parameters
    ----------
    $formula_and_data
    $weights

    Examples
    --------
    >>> study = lk.Analysis("Metabol ~ Gastric * Sex", people)
    >>> study.drop([31, 32], reason="Nobody else has so much enzyme")
    >>> study
    Analysis: Metabol ~ Gastric + Sex + Gastric:Sex on 30 cases, without 31 and 32
    """

    __slots__ = ("_session",)

    def __init__(self, formula: str, data: pd.DataFrame, weights: Weights = None) -> None:
        self._session = Session(Snapshot.first(Study(formula, data, weights)))

    terms = property(lambda self: self._session.now.fit.terms, doc="The terms of the adopted model.")
    dropped = property(lambda self: self._session.now.dropped, doc="The dropped cases' labels, in the table's order.")
    step = property(lambda self: self._session.now.step, doc="How many moves of the selection are previewed.")
    bookmarks = property(lambda self: tuple(self._session.bookmarks), doc="The names of the bookmarks.")

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the columns that the formula uses, with every row."""
        return self._session.now.study.inputs.table.copy()

    @property
    def fit(self) -> Fit:
        """The adopted terms, fitted without the dropped cases."""
        return Fit(self._session.now.fit)

    @property
    def path(self) -> Path:
        """The selection under the present settings, without the dropped cases."""
        return Path(self._session.now.path)

    @property
    def reasons(self) -> dict[Any, str]:
        """Each dropped case's label, with the reason given for it."""
        return dict(zip(self.dropped, (each.reason for each in self._session.now.state.exclusions_by_row), strict=True))

    def drop(self, cases: Cases, reason: str = "") -> None:
        """Leave cases out of every fit.

        Parameters
        ----------
        cases : label or list of labels
            They go by the table's index.
        reason : str, optional
            It goes into the report and the code. Dropping a case again with a reason records that reason.

        Examples
        --------
        >>> study.drop(3, reason="Spilled")
        >>> study.reasons
        {3: 'Spilled'}
        """
        self._session.change(Snapshot.drop, cases, reason)

    def restore(self, cases: Cases | None = None) -> None:
        """Bring back dropped cases.

        Parameters
        ----------
        cases : label or list of labels, optional
            By default, all of them.

        Examples
        --------
        >>> study.drop([3, 8]); study.restore(3); study.dropped
        (8,)
        """
        self._session.change(Snapshot.restore, cases)

    def restrict(self, column: str, low: float | None = None, high: float | None = None) -> None:
        """Keep only the cases with low ≤ column ≤ high. This replaces an earlier restriction of the same column.

        Parameters
        ----------
        column : str
            A numeric column that the formula uses.
        low, high : float, optional
            With neither, the restriction is lifted.

        Examples
        --------
        >>> study.restrict("x1", high=11); study.dropped
        (10,)
        """
        self._session.change(Snapshot.restrict, column, low, high)

    def use(self, terms: Terms) -> None:
        """Adopt a model.

        Parameters
        ----------
        terms : str or list of str
            These terms, and any that their interactions contain.

        Examples
        --------
        >>> study.use(["x1", "x2"]); study.fit.formula
        'y ~ x1 + x2'
        """
        self._session.change(Snapshot.use, terms)

    def switch(self, term: str) -> None:
        """Put a term in, with those that it contains; or take it out, with those that contain it.

        Parameters
        ----------
        term : str
            One of the formula's terms.

        Examples
        --------
        >>> study.switch("x3"); study.terms
        ('x1', 'x2', 'x4')
        """
        self._session.change(Snapshot.switch, term)

    def select(
        self,
        method: str | None = None,
        criterion: str | None = None,
        enter: float | None = None,
        remove: float | None = None,
        keep: str | Iterable[str] | None = None,
    ) -> None:
        """Change the selection settings that are given. That adopts no model.

        Parameters
        ----------
        method : {"stepwise", "forward", "backward"}, optional
            The search.
        criterion : {"p", "f", "aic", "bic", "adj_r2", "cp", "press"}, optional
            What guides it.
        enter, remove : float, optional
            The thresholds of a search by "p" or "f".
        keep : str or list of str, optional
            Terms that are in every model.

        Examples
        --------
        >>> study.select("forward", enter=0.01); study.path.terms
        ('x1', 'x4')
        """
        self._session.change(Snapshot.select, method, criterion, enter, remove, keep)

    def go_to(self, step: int) -> None:
        """Preview a model of the selection. That adopts nothing.

        Parameters
        ----------
        step : int
            After so many moves.

        Examples
        --------
        >>> study.go_to(2); study.step
        2
        """
        self._session.change(Snapshot.go_to, step)

    def overrule(self, term: str | None) -> None:
        """At the present step, make another move than the method would.

        Parameters
        ----------
        term : str or None
            This term moves, and is held there. None stops the search here.

        Examples
        --------
        >>> study.overrule("x3"); study.path.moves[0].term
        'x3'
        """
        self._session.change(Snapshot.overrule, term)

    def undo(self) -> None:
        """Take back the last change.

        Examples
        --------
        >>> study.drop(3); study.undo(); study.dropped
        ()
        """
        self._session.travel("undo")

    def redo(self) -> None:
        """Make again the change that was last taken back.

        Examples
        --------
        >>> study.drop(3); study.undo(); study.redo(); study.dropped
        (3,)
        """
        self._session.travel("redo")

    def reset(self) -> None:
        """Go back to the start. That too can be undone.

        Examples
        --------
        >>> study.drop([3, 8]); study.reset(); study.dropped
        ()
        """
        self._session.go(self._session.history.start)

    def bookmark(self, name: str) -> None:
        """Name the present state: the model, the dropped cases, the selection, and how each view is set.

        Parameters
        ----------
        name : str
            What a view's Jump to menu will call it. As with a variable, using a name again replaces what it held.

        Examples
        --------
        >>> study.bookmark("everyone"); study.bookmarks
        ('everyone',)
        """
        self._session.bookmark(name)

    def jump(self, name: str) -> None:
        """Go to a bookmark. That can be undone.

        Parameters
        ----------
        name : str
            One of `bookmarks`.

        Examples
        --------
        >>> study.bookmark("everyone"); study.drop(3); study.jump("everyone"); study.dropped
        ()
        """
        self._session.jump(name)

    def forget(self, name: str) -> None:
        """Delete a bookmark.

        Parameters
        ----------
        name : str
            One of `bookmarks`.

        Examples
        --------
        >>> study.bookmark("everyone"); study.forget("everyone"); study.bookmarks
        ()
        """
        self._session.forget(name)

    def code(self, language: str = "labkit") -> str:
        """Code that fits the adopted model without this Analysis.

        Parameters
        ----------
        language : {"labkit", "statsmodels", "r"}

        Returns
        -------
        str
            Given the table as `data`, it leaves the model in `fit`, and stops if that is not this one.

        Examples
        --------
        >>> "fit <- lm(y ~ x1 + x2 + x3 + x4, data = used)" in study.code("r")
        True
        """
        return self._session.now.code(language, {})

    def report(self, file: File, question: str = "", interpretation: str = "", conclusion: str = "") -> pathlib.Path:
        """Write one printable file: the model, the exclusions, the diagnostics and the cautions that apply.

        Parameters
        ----------
        file : str or path
            It must end in .html.
        question, interpretation, conclusion : str, optional
            Your own words, as plain text. Each gets a section.

        Returns
        -------
        pathlib.Path

        Examples
        --------
        >>> study.report("report.html").name
        'report.html'
        """
        from labkit.pages.report import write_report  # matplotlib is slow to import
        from labkit.views.analysis_screen import AnalysisScreen

        screen = AnalysisScreen(analysis=self._session.now)
        return write_report(screen, file, question=question, interpretation=interpretation, conclusion=conclusion)

    def export_path(self, file: File) -> pathlib.Path:
        """Write the selection as one page with Back and Next, which needs neither Python nor a network.

        Parameters
        ----------
        file : str or path
            It must end in .html.

        Returns
        -------
        pathlib.Path

        Examples
        --------
        >>> study.export_path("path.html").name
        'path.html'
        """
        from labkit.pages.path_page import write_path_page  # likewise

        return write_path_page(self._session.now, file)

    def save(self, file: File) -> pathlib.Path:
        """Write one JSON file with the columns used, the model, the exclusions, the bookmarks and the history.

        Parameters
        ----------
        file : str or path
            It replaces an earlier saved analysis of that name, but no other kind of file.

        Returns
        -------
        pathlib.Path

        Examples
        --------
        >>> study.save("cement.json").name
        'cement.json'
        """
        with self._session.lock:
            return storage.write(file, self._session)

    @classmethod
    def load(cls, file: File | bytes) -> "Analysis":
        """Open what `save` wrote. `lk.explore` of it shows the view, and the page, that was last in use.

        Parameters
        ----------
        file : str, path or bytes
            The file, or its content.

        Returns
        -------
        Analysis

        Examples
        --------
        >>> study.drop(3); lk.Analysis.load(study.save("cement.json")).dropped
        (3,)
        """
        from labkit.views.version_1 import settings_of_version_1  # likewise

        analysis = cls.__new__(cls)
        analysis._session = storage.load(file, settings_of_version_1)
        return analysis

    def __repr__(self) -> str:
        without = f", without {listing(self.dropped)}" if self.dropped else ""
        return f"Analysis: {self.fit.formula} on {count(self.fit.n, 'case')}{without}"


def session_of(analysis: Analysis) -> Session:
    """For views, which need more of an Analysis than users do."""
    return analysis._session
