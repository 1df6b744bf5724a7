"""Weighing every term of a model at once, by projection, for a batch of samples.

Each column has one vector. For a column outside the model it is the residual: the part that the model does not
explain. For a column inside, it points along the part that only this column explains. Either way, moving the column
changes SSRes by the squared length of y's projection on that vector.

Arrays are laid out as (sample, column, coordinate). One selection is a batch of one sample.
"""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labkit.regression.arrays import Bools, Floats, Ints
from labkit.regression.design import Design
from labkit.regression.influence import LEVERAGE_ONE
from labkit.regression.solution import Columns, triangle


@dataclass(frozen=True, eq=False)
class Space:
    """The columns that a search may use, and the term that owns each."""

    columns: Columns
    owner: Ints  # -1 for the intercept
    terms: int
    names: tuple[str, ...]

    @classmethod
    def of(cls, design: Design) -> "Space":
        """Each term gets the columns that it needs when the model holds only the terms that it contains."""
        formula, columns = design.formula, design.columns
        if design.has_factors:
            columns = design.code([])
            for position, term in enumerate(formula.terms):
                alone = design.code([*np.flatnonzero(formula.contains[position]), position])
                columns += tuple(column for column in alone if column.term is term)
        position_of = {term: position for position, term in enumerate(formula.terms)}
        owner = np.array([position_of[column.term] if column.term else -1 for column in columns], np.intp)
        factored = design.factored if columns == design.columns else design.factor(columns)
        return cls(factored, owner, len(formula.terms), tuple(column.name for column in columns))

    def columns_in(self, models: Bools) -> Bools:
        """From marks on the terms to marks on their columns, along the last axis. The intercept is always in."""
        return np.concatenate([models, np.ones((*models.shape[:-1], 1), bool)], axis=-1)[..., self.owner]

    @cached_property
    def by_width(self) -> list[tuple[Ints, Ints]]:
        """Terms with equally many columns, each group with its (term, column) table of positions."""
        widths = np.bincount(self.owner + 1, minlength=self.terms + 1)[1:]
        starts = np.searchsorted(self.owner, np.arange(self.terms))
        groups = [(np.flatnonzero(widths == width), width) for width in sorted(set(widths.tolist()))]
        return [(terms, starts[terms, None] + np.arange(width)) for terms, width in groups]


@dataclass(frozen=True, eq=False)
class Batch:
    """Several samples of one design, to be searched side by side."""

    space: Space
    matrices: Floats  # (sample, row, column): [X y], or its triangle unless PRESS is wanted
    counts: Floats  # (sample, case): how often each case is in each sample

    @classmethod
    def of(cls, space: Space, by_press: bool, counts: Floats | None = None) -> "Batch":
        """Without `counts` there is one sample, the data."""
        columns = space.columns
        if counts is None:
            return cls(space, (columns.rows if by_press else columns.triangle)[None], np.ones((1, len(columns.rows))))
        matrices = (np.sqrt(counts)[:, None] * columns.rows.T).swapaxes(1, 2)
        return cls(space, matrices if by_press else triangle(matrices), counts)

    def take(self, samples: Bools) -> "Batch":
        return self if samples.all() else Batch(self.space, self.matrices[samples], self.counts[samples])


@dataclass(frozen=True, eq=False)
class Weighing:
    """The present models, by sample, and what moving each term would do, by sample and term."""

    p: Ints
    ss_resid: Floats
    press: Floats
    df: Ints
    sign: Floats  # of the slope of the term's first column
    extra_ss: Floats
    ss_after: Floats
    press_after: Floats

    @property
    def partial_r(self) -> Floats:
        """Squared, it is the share of the smaller model's SSRes that the term explains."""
        with np.errstate(divide="ignore", invalid="ignore"):
            share = self.extra_ss / np.maximum(self.ss_resid[:, None], self.ss_after)
            return np.where((self.df == 1) & np.isfinite(share), self.sign * np.sqrt(np.minimum(share, 1)), np.nan)


class Tableau:
    def __init__(self, space: Space, matrices: Floats, counts: Floats | None = None) -> None:
        """`matrices` holds [X y] or its triangle for each sample. PRESS needs the former, and each row's `counts`."""
        self.space, self.counts = space, counts
        self.original = np.ascontiguousarray(matrices.swapaxes(1, 2))
        self.vectors = self.original.copy()
        self.inside = np.zeros(self.vectors.shape[:2], bool)
        self.model = np.zeros((len(matrices), space.terms), bool)
        self._has_aliased = np.zeros(len(matrices), bool)
        self.leverage = np.zeros((len(matrices), 0 if counts is None else matrices.shape[1]))

    def take(self, samples: Bools) -> "Tableau":
        taken = copy(self)
        for name in ("original", "vectors", "inside", "model", "leverage", "counts", "_has_aliased"):
            if (array := getattr(self, name)) is not None:
                setattr(taken, name, array[samples])
        return taken

    def move_to(self, model: Bools) -> None:
        """Make each sample's model hold these terms. A column that adds nothing new stays outside."""
        self.model = model
        wanted = self.space.columns_in(model)
        each, inside = np.arange(len(model)), self.inside[:, :-1]
        leaving = inside & ~wanted
        pending = 2 * leaving + (wanted & ~inside)  # those that leave go first
        for _ in range((pending > 0).sum(axis=1).max()):
            column = pending.argmax(axis=1)
            self._pivot(each, column, pending[each, column] > 0)
            pending[each, column] = 0
        self._has_aliased = np.any(wanted & ~inside, axis=1)

    def _pivot(self, each: Ints, column: Ints, moving: Bools) -> None:
        vectors, inside, noise = self.vectors, self.inside, self.space.columns.noise
        vector, leaving = vectors[each, column], inside[each, column]
        overlap = _apply(vectors, vector)
        size = overlap[each, column]
        across = _apply(vectors, self.original[each, column])  # for columns inside: this column's slopes on them
        moving = moving & (leaving | (size > (noise[column] + np.abs(across * inside) @ noise) ** 2))
        if leaving.any():
            across = np.where(leaving[:, None], -_apply(self.original, vector), across)
        step = vector * (moving / np.where(moving, size, 1))[:, None]
        vectors -= np.einsum("bc,bm->bcm", np.where(inside == leaving[:, None], overlap, across), step)
        vectors[each, column] = np.where(moving[:, None], step, vector)
        inside[each, column] ^= moving
        if self.counts is not None:
            self.leverage += np.where(leaving, -1, 1)[:, None] * vector * step

    def present(self) -> tuple[Ints, Floats, Floats]:
        """p, SSRes and PRESS of each sample's model."""
        residual = self.vectors[:, -1:]
        return self.inside.sum(axis=1), _squares(residual)[:, 0], self._press(residual, self.leverage[:, None])[:, 0]

    def weigh(self) -> Weighing:
        vectors, inside, noise = self.vectors, self.inside, self.space.columns.noise
        # The rounding error in a residual: the column's own, and what its slopes draw from the model's columns.
        floor = (noise + _apply(np.abs(self.original @ vectors.swapaxes(1, 2)), inside * noise)) ** 2
        floor[inside] = 0
        df = np.zeros(self.model.shape, np.intp)
        sign, extra_ss, ss_after, press_after = np.full((4, *self.model.shape), np.nan)
        residual = vectors[:, -1:]
        for terms, columns in self.space.by_width:
            basis = vectors[:, columns]
            df[:, terms] = _orthonormalise(basis, floor[:, columns])
            leaving = self.model[:, terms, None]
            along = np.asarray(np.vecdot(basis, np.where(leaving, self.original[:, -1:], residual)[:, :, None]))
            after = residual + np.einsum("btw,btwm->btm", np.where(leaving, along, -along), basis)
            sign[:, terms] = np.sign(along[:, :, 0])
            extra_ss[:, terms], ss_after[:, terms] = _squares(along), _squares(after)
            if self.counts is not None:
                leverage = self.leverage[:, None] + np.where(leaving, -1, 1) * (basis**2).sum(axis=2)
                press_after[:, terms] = self._press(after, leverage)
        p, ss_resid, press = self.present()
        if (tangled := self._has_aliased).any():
            # An aliased column may step in for one that leaves, so such a removal has to be tried out.
            for term in np.flatnonzero(self.model[tangled].any(axis=0)):
                trial = self.take(samples := tangled & self.model[:, term])
                trial.move_to(trial.model & (np.arange(self.space.terms) != term))
                p_after, ss_after[samples, term], press_after[samples, term] = trial.present()
                df[samples, term] = p[samples] - p_after
                extra_ss[samples, term] = np.maximum(ss_after[samples, term] - ss_resid[samples], 0)
        ss_after[ss_after <= floor[:, -1:]] = 0
        ss_resid[ss_resid <= floor[:, -1]] = 0
        return Weighing(p, ss_resid, press, df, sign, extra_ss, ss_after, press_after)

    def _press(self, residual: Floats, leverage: Floats) -> Floats:
        if self.counts is None:
            return np.full(residual.shape[:2], np.nan)
        each_copy = leverage / np.maximum(self.counts[:, None], 1)
        return _squares(residual / np.where(each_copy < LEVERAGE_ONE, 1 - each_copy, np.nan))


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _squares(vectors: Floats) -> Floats:
    return np.asarray(np.vecdot(vectors, vectors))


def _orthonormalise(basis: Floats, floor: Floats) -> Ints:
    """Gram-Schmidt on each term's vectors, in place. One that is only rounding error becomes 0. Returns the ranks."""
    rank = np.zeros(basis.shape[:2], np.intp)
    for position in range(basis.shape[2]):
        vector, later = basis[:, :, position], basis[:, :, position + 1 :]
        size = _squares(vector)
        real = size > floor[:, :, position]
        vector /= np.sqrt(np.where(real, size, np.inf))[..., None]
        if later.size:
            later -= (later @ vector[..., None]) * vector[:, :, None]
        rank += real
    return rank
