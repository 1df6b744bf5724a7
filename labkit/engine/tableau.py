"""What is SSRes after each move? Every term is weighed at once, by projection, and nothing is refitted.

Each column has one vector. For a column outside the model it is the residual: the part that the model does not
explain. For a column inside, it points along the part that only this column explains. Either way, moving the column
changes SSRes by the squared length of y's projection on that vector.

Arrays are laid out as (sample, column, coordinate). One selection is a batch of one sample.
"""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.qr import LEVERAGE_ONE, leading
from labkit.engine.space import Batch

STAY = -1  # the last of the moves: to make none


class Moves(NamedTuple):
    """Arrays by sample and move. There is a move for each term, in or out, and then STAY."""

    is_in: Bools  # whether the term is in the model now
    df: Floats  # how many coefficients the move adds or takes away
    extra_ss: Floats  # and how much SSRes
    p: Floats  # these three describe the model after the move
    ss_resid: Floats
    press: Any = np.nan
    slope: Any = np.nan  # by column. Only its sign means anything


class Tableau:
    def __init__(self, batch: Batch, start: Bools) -> None:
        """Every sample starts with the terms that `start` marks."""
        self.space, self.counts = space, counts = batch.space, batch.counts
        self._original = np.ascontiguousarray(batch.matrices.swapaxes(1, 2))
        self._vectors = self._original.copy()
        self._inside = np.zeros(self._vectors.shape[:2], bool)
        self._leverage = np.zeros((len(batch.n), 0 if counts is None else counts.shape[1]))
        self._each = np.arange(len(batch.n))
        # Multiplying by this adds up each term's columns. The intercept and y belong to no term.
        self._members = 1.0 * (np.append(space.owner, -1)[:, None] == np.append(np.arange(space.terms), -2))
        self._widest = int(space.widths.max(initial=1))
        inverse = _inverse_if_far_from_aliased(batch)
        self._may_alias = inverse is None
        self.is_in = np.zeros((len(batch.n), space.terms + 1), bool)
        self.is_in[:, :STAY] = start
        self._tried = [self.is_in]
        first, ready = space.columns_in(start), 0
        if inverse is not None:  # then R and R⁻¹ already hold the vectors for a model of the leading columns
            ready = leading(first)
            self._vectors[:, :ready, :ready], self._vectors[:, ready:, :ready] = inverse[:, :ready, :ready], 0
            self._inside[:, :ready] = True
        for column in first.nonzero()[0][ready:]:
            self._pivot(np.full(len(batch.n), column))

    def only(self, samples: Bools) -> "Tableau":
        taken = copy(self)
        for name in ("_original", "_vectors", "_inside", "_leverage", "counts", "is_in"):
            if (array := getattr(self, name)) is not None:
                setattr(taken, name, array[samples])
        taken._each, taken._tried = np.arange(len(taken.is_in)), [models[samples] for models in self._tried]
        return taken

    def has_tried(self, terms: Ints) -> Bools:
        """Whether moving each sample's term would lead to a model that it has been at."""
        return np.asarray((np.array(self._tried) == self._after(terms)).all(axis=2).any(axis=0))

    def _after(self, terms: Ints) -> Bools:
        is_in = self.is_in.copy()
        is_in[self._each, terms] ^= True
        return is_in

    def move(self, terms: Ints) -> None:
        """Move one term of each sample, in or out."""
        self.is_in = self._after(terms)
        self._tried = [*self._tried, self.is_in]
        if self._widest == 1 and not self._may_alias:
            self._pivot(self.space.starts[terms])
            return
        # A column that adds nothing new stays outside, and is tried again whenever another has left.
        wanted, inside = self.is_in @ self._members.T > 0, self._inside
        wanted[:, :-1] |= self.space.owner < 0
        pending = 2 * (inside & ~wanted) + (wanted & ~inside)  # those that leave go first
        while (moving := pending.any(axis=1)).any():
            self._pivot(column := pending.argmax(axis=1), moving)
            pending[self._each, column] = 0

    def _pivot(self, column: Ints, moving: Bools | None = None) -> None:
        """Move one column of each sample. Every other vector changes by a multiple of that column's."""
        vectors, inside, at = self._vectors, self._inside, (self._each, column)
        vector, leaving = vectors[at], inside[at][:, None]
        overlap = _apply(vectors, vector)
        size = overlap[at][:, None]
        across = _apply(vectors, self._original[at])  # for the columns inside: this column's slopes on them
        if self._may_alias:
            noise = self.space.columns.noise
            is_real = leaving[:, 0] | (size[:, 0] > (noise[column] + np.abs(across * inside) @ noise) ** 2)
            moving = is_real if moving is None else moving & is_real
        if np.count_nonzero(leaving):
            across = np.where(leaving, -_apply(self._original, vector), across)
        step = vector / (size if moving is None else np.where(moving[:, None], size, np.inf))
        vectors -= np.einsum("bc,bm->bcm", np.where(inside == leaving, overlap, across), step)
        vectors[at] = step if moving is None else np.where(moving[:, None], step, vector)
        inside[at] = ~leaving[:, 0] if moving is None else leaving[:, 0] ^ moving
        if self.counts is not None:
            self._leverage += np.where(leaving, -1, 1) * vector * step

    def weigh(self) -> Moves:
        """Adding one x lowers SSRes by (v·e)² / (v·v), where v is x's residual on the model and e is y's."""
        floor = self._rounding() if self._may_alias else 0.0
        vectors = self._vectors if self._widest == 1 else self._apart_within_terms(floor)
        size, y, residual = np.vecdot(vectors, vectors), self._original[:, -1], vectors[:, -1]
        along = np.where(self._inside, _apply(vectors, y), _apply(vectors, residual))
        is_real = size > floor
        slope = along / (np.where(is_real, size, np.inf) if self._may_alias else size)
        df, extra_ss = is_real @ self._members, (slope * along) @ self._members
        sign = np.where(self.is_in, -1.0, 1.0)
        p, ss_resid = self._inside.sum(axis=1, keepdims=True) + sign * df, size[:, -1:] - sign * extra_ss
        press: Floats | float = np.nan
        # Where a move explains nearly all that was left, that subtraction keeps few digits. So find the residuals.
        if self.counts is not None or np.count_nonzero(ss_resid < 1e-4 * size[:, -1:]):
            after = residual[:, None] - sign[:, :, None] * (self._members.T @ (slope[:, :, None] * vectors))
            ss_resid = np.vecdot(after, after)
            if self.counts is not None:
                shares = self._members.T @ (vectors**2 / np.where(is_real, size, np.inf)[:, :, None])
                each_copy = (self._leverage[:, None] + sign[:, :, None] * shares) / np.maximum(self.counts[:, None], 1)
                after /= np.where(each_copy < LEVERAGE_ONE, 1 - each_copy, np.nan)
                press = np.vecdot(after, after)
        moves = Moves(self.is_in, df, extra_ss, p, ss_resid, press, slope)
        if isinstance(floor, np.ndarray):
            self._try_out_removals(moves)
            ss_resid[ss_resid <= floor[:, -1:]] = 0
        return moves

    def _rounding(self) -> Floats:
        """The squared rounding error in each residual: the column's own, and what its slopes draw from the model's."""
        noise, slopes = self.space.columns.noise, self._original @ self._vectors.swapaxes(1, 2)
        return np.where(self._inside, 0, (noise + _apply(np.abs(slopes), self._inside * noise)) ** 2)

    def _apart_within_terms(self, floor: Floats | float) -> Floats:
        """Gram-Schmidt on each term's own vectors, so that their shares of SSRes simply add up."""
        vectors, space, floors = self._vectors.copy(), self.space, np.broadcast_to(floor, self._inside.shape)
        for width in set(space.widths.tolist()) - {1}:
            columns = space.starts[space.widths == width, None] + np.arange(width)
            own = vectors[:, columns]
            for place in range(width - 1):
                vector, later = own[:, :, place], own[:, :, place + 1 :]
                size = np.vecdot(vector, vector)
                step = vector / np.where(size > floors[:, columns[:, place]], size, np.inf)[..., None]
                later -= (later @ vector[..., None]) * step[:, :, None]
            vectors[:, columns] = own
        return vectors

    def _try_out_removals(self, moves: Moves) -> None:
        """An aliased column may step in for one that leaves, and no projection shows that."""
        tangled = ((self.is_in @ self._members.T > 0) & ~self._inside).any(axis=1)
        for term in np.flatnonzero(self.is_in[tangled].any(axis=0)):
            trial = self.only(samples := tangled & self.is_in[:, term])
            trial.move(np.full(len(trial.is_in), term))
            residual, at = trial._vectors[:, -1], (samples, term)
            moves.p[at], moves.ss_resid[at] = trial._inside.sum(axis=1), np.vecdot(residual, residual)
            moves.df[at] = moves.p[samples, STAY] - moves.p[at]
            moves.extra_ss[at] = np.maximum(moves.ss_resid[at] - moves.ss_resid[samples, STAY], 0)
            if isinstance(moves.press, np.ndarray) and trial.counts is not None:
                each_copy = trial._leverage / np.maximum(trial.counts, 1)
                moves.press[at] = ((residual / np.where(each_copy < LEVERAGE_ONE, 1 - each_copy, np.nan)) ** 2).sum(1)


def _inverse_if_far_from_aliased(batch: Batch) -> Floats | None:
    """R⁻¹, if no model of any sample comes near an exact relation. That spares each round its tests for one.

    R⁻¹ shows the closest that any combination of the columns comes to 0, beside their rounding error.
    """
    if batch.counts is not None:
        return None
    try:
        inverse = np.linalg.inv(batch.matrices)
    except np.linalg.LinAlgError:  # it is singular, or has fewer cases than columns
        return None
    return inverse if (batch.space.columns.noise @ np.abs(inverse) < 1e-4).all() else None


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[:, :, None])[:, :, 0]
