"""ValidationExplorer: the error of each size of model, on the training cases, cross-validated, and on a test set."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats
from labkit.errors import LabkitError, require_between
from labkit.formats import count, listing
from labkit.formula.design import Design
from labkit.regression import resampling
from labkit.regression.path import Selection
from labkit.regression.resampling import Fold
from labkit.regression.validation import forward_to_the_end, held_out
from labkit.scene.axes import Axis
from labkit.scene.controls import Button, Control, Slider
from labkit.scene.marks import Line, Mark, Points, Status, band, upright
from labkit.scene.panels import Cell, Cells, Chart, Key, Note, Row, Scene, Table, columns
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.common.cases import kept_cases
from labkit.views.seeded import Seeded

MOST_TERMS = 30
MOST_SPLITS = 12  # that are remembered
FOLDS = 10


class Curves:
    """One split's errors, by the number of terms. Forward selection gives the model of each size."""

    def __init__(self, design: Design, share: float, seed: int) -> None:
        self.test = Fold.of(design, np.flatnonzero(held_out(design.n, share, seed)))
        training = self.test.training
        fold = resampling.draw_folds(training.n, min(FOLDS, max(training.n, 2)), seed)
        by_fold = [
            _mse(each, forward_to_the_end(each.training, MOST_TERMS)) for each in resampling.each_fold(training, fold)
        ]
        self.path = forward_to_the_end(training, MOST_TERMS)
        test = _mse(self.test, self.path)
        self.most = min(map(len, [test, *by_fold])) - 1
        sizes, total = slice(self.most + 1), training.n if training.weights is None else training.weights.sum()
        mse = resampling.over_folds(np.array([each[sizes] for each in by_fold]), np.bincount(fold, training.weights))
        self.cross_validated, self.std_error = resampling.root_with_error(*mse)
        self.training, self.tested = np.sqrt(self.path.criteria["ss_resid"][sizes] / total), np.sqrt(test[sizes])


def _mse(fold: Fold, path: Selection) -> list[float]:
    """Up to the first model that cannot predict some held-out case."""
    errors = [fold.mse(fold.predicted_by(path.fit_at(0)))]
    with suppress(LabkitError):
        for size in range(1, path.last + 1):
            errors.append(fold.mse(fold.predicted_by(path.fit_at(size))))
    return errors


@dataclass(frozen=True, kw_only=True)
class ValidationScreen(AnalysisScreen, Seeded):
    test: float = 0.3  # the share of the cases
    size: int = 0
    commitments: tuple[tuple[int, int], ...] = ()  # each one's seed and size

    title = "Validation"
    setting_words: ClassVar[Mapping[str, str]] = {"size": "the model's size", "commitments": "your commitments"}

    def _curves(self, seed: int) -> Curves:
        study = self.analysis.study
        design = study.design(self.analysis.state.dropped_rows)
        return study.remembered(Curves, design, self.test, seed, most=MOST_SPLITS + 2)

    @property
    def _committed(self) -> bool:
        return self.seed in dict(self.commitments)

    @property
    def _most(self) -> int:
        try:
            return self._curves(self.seed).most
        except LabkitError:
            return 0

    @property
    def _size(self) -> int:
        return min(dict(self.commitments).get(self.seed, self.size), self._most)

    def is_slow(self) -> bool:
        return len(self.analysis.design.columns) > 12 or self.analysis.design.n > 1000

    def controls(self) -> list[list[Control]]:
        is_open = not self._committed and self._most > 0
        commit = Button("commit", "Commit to this model", tip="Reveal the test error", enabled=is_open, style="primary")
        again = Button("seed", "New split", self.next_seed, tip="Set other cases aside")
        return [[Slider("size", "Terms", self._size, 0, max(self._most, 1), 1, enabled=is_open), commit, again]]

    def on_test(self, share: float) -> Self:
        require_between("test", share, 0.05, 0.9)
        return replace(self, test=float(share))

    def on_size(self, size: int) -> Self:
        if self._committed:
            raise LabkitError(
                "You have seen the test error, so it can no longer judge another choice. Press New split."
            )
        return replace(self, size=size)

    def on_commit(self, _: None) -> Self:
        if self._committed:
            return self
        return replace(self, commitments=(*self.commitments, (self.seed, self._size))[-MOST_SPLITS:])

    def on_screen(self) -> Snapshot:
        """The model of this size, fitted to the training cases."""
        try:
            curves = self._curves(self.seed)
        except LabkitError:
            return self.analysis
        test = self.analysis.design.cases[kept_cases(self.analysis)][curves.test.rows]
        return self.analysis.with_state(terms=curves.path.models[self._size]).drop(test, "Set aside as a test set")

    def further_code(self) -> dict[str, str]:
        if not self._committed or not self._most:
            return {}
        rows = np.flatnonzero(kept_cases(self.analysis))[self._curves(self.seed).test.rows]
        inputs, weights = self.analysis.study.inputs, self._curves(self.seed).test.whole.weights
        weighted = "" if weights is None else f", weights={weights[self._curves(self.seed).test.rows].tolist()}"
        return {"labkit": f"fit.score(data.iloc[{inputs.usable_rows[rows].tolist()}]{weighted})"}

    def for_report(self) -> tuple[str, Table | None]:
        return "", self.draw().tables["splits"] if self.commitments else None

    def draw(self) -> Scene:
        curves, size = self._curves(self.seed), self._size
        earlier = [(seed, self._curves(seed), size) for seed, size in self.commitments]
        others = [each.tested for seed, each, _ in earlier if seed != self.seed]
        chart = _chart(curves, size, self._committed, others if self._committed else [])
        chart.title += f" (seed {self.seed})"  # in a large table, a new split changes no other word
        text = _verdict(curves, size, self._committed)
        hint = (
            f"{count(len(curves.test.rows), 'case')} are set aside for the test. Forward selection gives the model of "
            f"each size from the other {curves.test.training.n:,}, and starts afresh in each fold."
        )
        return Scene([Row(4.4, [Note("verdict", text, "lead")]), Row(26.6, [chart, _splits(earlier)])], hint)


def _chart(curves: Curves, size: int, revealed: bool, other_tests: list[Floats]) -> Chart:
    """Until it is revealed, the test error must not stretch the axis either."""
    sizes, cv, error = np.arange(curves.most + 1.0), curves.cross_validated, curves.std_error
    tested = curves.tested if revealed else np.full(len(sizes), np.nan)
    x = Axis.covering("Terms in the model", [0, max(curves.most, 1)], whole=True)
    heights = np.concatenate([curves.training, cv + error, tested])
    label = f"Typical error (RMSE) in {curves.path.design.formula.response.name}"
    y = Axis.covering(label, 0, np.minimum(heights, 2 * cv[0]), [cv[size], tested[size]])
    marks: list[Mark] = [band(sizes, cv - error, cv + error, "group0"), upright(size, y, "faint", width=4)]
    marks += [Line(np.arange(len(each)), each, "group1", width=0.6) for each in other_tests]
    status = np.where(sizes == size, Status.FLAGGED, Status.PLAIN)
    for group, values in ((2, curves.training), (0, cv), (1, tested)):
        inside = np.where(values <= y.high, values, np.nan)
        marks += [Line(sizes, values, f"group{group}"), Points(sizes, inside, group=group, status=status)]
    legend = [Key("training", "point", "group2"), Key("cross-validated, ± 1 SE", "point", "group0")]
    legend.append(Key("test" if revealed else "test: hidden", "point", "group1"))
    if other_tests:
        legend.append(Key("test, in other splits", "line", "group1"))
    return Chart("errors", "Error by the size of the model", x, y, marks, legend, width=1.6)


def _verdict(curves: Curves, size: int, revealed: bool) -> str:
    terms = listing([move.term for move in curves.path.moves[:size]], 8) or "no terms"
    training, cv, test = (
        formats.number(each[size], 3) for each in (curves.training, curves.cross_validated, curves.tested)
    )
    text = f"The model with {terms} misses its own cases by {training}, and by {cv} in cross-validation."
    if not revealed:
        return f"{text} Slide to the size that you expect to predict new cases best, and commit to it."
    best = int(curves.tested.argmin())
    hindsight = "No other size did better" if best == size else f"The model with {count(best, 'term')} did best"
    return f"{text} On the test cases it misses by {test}. {hindsight} here. Press New split to see how much was luck."


def _splits(earlier: list[tuple[int, Curves, int]]) -> Table:
    rows: list[Cells] = []
    for number, (_, curves, wanted) in enumerate(earlier, 1):
        size = min(wanted, curves.most)
        errors = (formats.number(each[size], 3) for each in (curves.cross_validated, curves.tested))
        rows.append([str(number), str(size), *errors, str(curves.tested.argmin())])
    head = [["Split", "Your size", "Cross-validated", "Test", "Best on this test"]]
    waiting: list[Cells] = [[Cell("None yet", "muted", span=5)]]
    return Table("splits", "Your commitments", columns("<0.8 >1 >1.4 >1 >1"), head, rows or waiting, folds="11111")
