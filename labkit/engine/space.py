"""The columns that a search may use, grouped into terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints, SideBySide
from labkit.engine.qr import Columns, solve, triangle


@dataclass(frozen=True, eq=False)
class Space:
    columns: Columns
    owner: Ints  # the term of each column, or -1 for the intercept
    contains: Bools  # [i, j] says that term i is an interaction that includes term j
    names: tuple[str, ...]

    @property
    def terms(self) -> int:
        return len(self.contains)

    def columns_in(self, models: Bools) -> Bools:
        """From marks on the terms to marks on their columns, along the last axis. The intercept is always in."""
        return np.concatenate([models, np.ones((*models.shape[:-1], 1), bool)], axis=-1)[..., self.owner]

    @cached_property
    def widths(self) -> Ints:
        return np.bincount(self.owner + 1, minlength=self.terms + 1)[1:]

    @cached_property
    def starts(self) -> Ints:
        """Each term's first column."""
        return np.searchsorted(self.owner, np.arange(self.terms))


@dataclass(frozen=True, eq=False)
class Fitted(SideBySide):
    """Arrays with a row for each of several models."""

    models: Bools  # which terms it holds
    p: Ints
    ss_resid: Floats
    press: Floats
    slopes: Floats  # for each of the space's columns; NaN if the model lacks it, or has an aliased column


@dataclass(frozen=True, eq=False)
class Batch:
    """Several samples of the cases. They are searched side by side, since numpy does 500 nearly as fast as one."""

    space: Space
    matrices: Floats  # (sample, row, column): [X y], or just its triangle unless PRESS is wanted
    n: Ints
    counts: Floats | None = None  # (sample, case): how often each case is in each sample. Only PRESS needs it

    @classmethod
    def of(cls, space: Space, with_press: bool = False, counts: Floats | None = None) -> "Batch":
        """Without `counts` there is one sample, the data."""
        rows = space.columns.rows
        if counts is None and not with_press:
            return cls(space, space.columns.triangle[None], np.array([len(rows)]))
        counts = np.ones((1, len(rows))) if counts is None else counts
        matrices, n = (np.sqrt(counts)[:, None] * rows.T).swapaxes(1, 2), counts.sum(axis=1).astype(np.intp)
        return cls(space, matrices, n, counts) if with_press else cls(space, triangle(matrices), n)

    def ss_total(self) -> Floats:
        """For each sample: SSRes with no terms."""
        ones, y = self.matrices[:, :, 0], self.matrices[:, :, -1]
        if self.space.owner[:1].tolist() == [-1]:
            y = y - ones * (np.vecdot(ones, y) / np.vecdot(ones, ones))[:, None]
        return np.asarray(np.vecdot(y, y))

    def without_singular(self) -> "Batch":
        """The samples in which no column of [X y] has become a combination of those before it."""
        columns = self.space.columns
        full = solve(columns, range(len(self.space.owner)))
        if len(full.kept) == len(columns.rows):
            return self  # the data cannot estimate the full model either, and a search does not need to
        independent = [*full.kept, -1] if full.ss_resid else list(full.kept)
        is_ready = self.counts is None and self.matrices.shape[1:] == (len(independent),) * 2
        small = self.matrices if is_ready else triangle(self.matrices[:, :, independent])
        usual = np.abs(triangle(columns.triangle[:, independent]).diagonal())
        least = np.maximum(1e-9 * usual, columns.noise[independent])
        regular = np.all(np.abs(small.diagonal(axis1=1, axis2=2)) > least, axis=1)
        counts = None if self.counts is None else self.counts[regular]
        return Batch(self.space, self.matrices[regular], self.n[regular], counts)
