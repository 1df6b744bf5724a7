"""Least squares by QR. X′X is not formed, because forming it would lose half of the digits.

[X y] = QR, where Q has orthonormal columns. So the columns of the small triangle R have the same lengths and angles
as those of [X y], and any model made of those columns can be fitted from R alone.

scipy's LAPACK calls have less overhead than numpy's. But scipy brings its own BLAS, whose threads compete with numpy's,
and that makes a large fit two or three times slower.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.errors import DataError

BLOCK_ROWS = 2_000  # a block this tall stays in the processor's cache
LEVERAGE_ONE = 1 - 1e-10  # a leverage above this is 1 but for rounding
ROUNDING = 1e-13  # a length this small, beside the numbers that it came from, is rounding error


def triangle(matrix: Floats) -> Floats:
    """R, for a matrix or a stack of them."""
    rows, columns = matrix.shape[-2:]
    if rows > 2 * (block := max(BLOCK_ROWS, 4 * columns)):
        blocks = [triangle(matrix[..., start : start + block, :]) for start in range(0, rows, block)]
        return triangle(np.concatenate(blocks, axis=-2))
    packed = np.linalg.qr(matrix, mode="raw")[0].swapaxes(-1, -2)[..., :columns, :]
    return np.where(_upper(*packed.shape[-2:]), packed, 0.0)


@lru_cache(maxsize=128)
def _upper(rows: int, columns: int) -> Bools:
    """Kept, since making it takes as long as a small QR."""
    return ~np.tri(rows, columns, -1, bool)


@dataclass(frozen=True, eq=False)
class Columns:
    """[X y], with each column less its mean (if there is an intercept) and each row times the root of its weight."""

    rows: Floats
    triangle: Floats
    means: Floats
    noise: Floats  # for each column, the length that rounding alone could produce

    @classmethod
    def of(cls, matrix: Floats, weights: Floats | None, intercept: bool, names: Sequence[str]) -> "Columns":
        """Takes over `matrix`, and changes it in place."""
        means = np.zeros(matrix.shape[1])
        total = len(matrix) if weights is None else weights.sum()
        with np.errstate(all="ignore"):
            if intercept:
                means[1:] = (matrix[:, 1:].sum(axis=0) if weights is None else weights @ matrix[:, 1:]) / total
                matrix -= means
            if weights is not None:
                matrix *= np.sqrt(weights)[:, None]
            small = triangle(matrix)
            sizes = np.hypot(np.hypot.reduce(small, axis=0, initial=0.0), np.sqrt(total) * means)
        for name, size in zip(names, sizes.tolist(), strict=True):
            if size and not 1e-75 < size < 1e75:
                raise DataError(f"The values of {name} are too large or too small. Change its units.")
        return cls(matrix, small, means, ROUNDING * sizes)


@dataclass(frozen=True, eq=False)
class Solution:
    """The least-squares answer for some of the columns."""

    kept: Ints  # the columns that get an estimate
    aliased: dict[int, Floats]  # each other column -> the multiples of the first kept columns that add up to it
    triangle: Floats  # R of the kept columns
    inverse: Floats  # R⁻¹; the estimates' covariance is σ² R⁻¹R⁻ᵀ
    effects: Floats  # Q′y, whose squares are the sequential sums of squares
    slopes: Floats  # the estimates for the centred columns
    ss_resid: float


def leverages(columns: Columns, solution: Solution) -> Floats:
    """The squared length of each row of Q = XR⁻¹. It goes block by block, so that Q is never held whole."""
    to_q, squares = spread(columns, solution, solution.inverse).T, np.empty(len(columns.rows))
    for start in range(0, len(squares), BLOCK_ROWS):
        q = to_q @ columns.rows[start : start + BLOCK_ROWS].T
        np.einsum("ji,ji->i", q, q, out=squares[start : start + BLOCK_ROWS])
    squares[squares > LEVERAGE_ONE] = 1
    return squares


def basis(columns: Columns, solution: Solution) -> Floats:
    """Q itself, with a row for each case."""
    return columns.rows @ spread(columns, solution, solution.inverse)


def new_directions(q: Floats, columns: Floats) -> Floats:
    """Orthonormal columns for whatever `columns` can reach and `q` cannot."""
    columns = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    for _ in range(2):  # the second pass removes the rounding error of the first
        columns = columns - q @ (q.T @ columns)
    _, lengths, turns = np.linalg.svd(triangle(columns), full_matrices=False)
    return np.asarray(columns @ (turns.T[:, lengths > 1e-7] / lengths[lengths > 1e-7]))


def spread(columns: Columns, solution: Solution, by_kept: Floats) -> Floats:
    """With a row of zeros for each column outside the model, which saves copying the others out of X."""
    padded = np.zeros((columns.rows.shape[1], *by_kept.shape[1:]))
    padded[solution.kept] = by_kept
    return padded


def obeys_relations(columns: Columns, solution: Solution, chosen: Sequence[int], rows: Floats) -> Bools:
    """Whether each new row of X obeys the exact relations that made columns of the data aliased."""
    obeys, place = np.ones(len(rows), bool), {column: place for place, column in enumerate(chosen)}
    centred = rows - rows[:, :1] * columns.means[list(chosen)]
    for column, relation in solution.aliased.items():
        parts = centred[:, [place[each] for each in solution.kept[: len(relation)]]] * relation
        size = np.abs(rows[:, place[column]]) + np.abs(rows[:, 0] * columns.means[column]) + np.abs(parts).sum(axis=1)
        obeys &= np.abs(centred[:, place[column]] - parts.sum(axis=1)) <= 1e-8 * size
    return obeys


def makeup(columns: Columns, solution: Solution, column: int, intercept: bool) -> Ints:
    """The kept columns that add up to an aliased one, before any was centred."""
    relation, means = solution.aliased[column], columns.means
    others, needed = solution.kept[: len(relation)], relation != 0
    if intercept and len(relation):
        constant = means[column] - relation @ means[others]
        needed[0] = abs(constant) > 1e-9 * (abs(means[column]) + np.abs(relation) @ np.abs(means[others]))
    return np.asarray(others[needed])


def solve(columns: Columns, chosen: Sequence[int]) -> Solution:
    """Fit y on the chosen columns. A column that earlier ones determine is set aside, as R does."""
    kept = [column for column in chosen if columns.noise[column] > 0]
    aliased: dict[int, Floats] = {column: np.zeros(0) for column in chosen if columns.noise[column] == 0}
    while True:
        small = columns.triangle
        if kept != list(range(small.shape[1] - 1)):
            small = triangle(small[:, [*kept, -1]])
        noise = columns.noise[kept]
        rank, inverse = _independent(small, noise)
        if rank == len(kept):
            break
        # Once the columns span every case, all the later ones depend on them.
        for position in reversed(range(rank, len(kept) if rank == len(columns.rows) else rank + 1)):
            relation = inverse @ small[:rank, position]
            rounding = np.linalg.norm(inverse, axis=1) * (noise[position] + np.abs(relation) @ noise[:rank])
            aliased[kept.pop(position)] = np.where(np.abs(relation) > rounding, relation, 0)
    effects = small[:rank, -1]
    slopes = np.linalg.solve(small[:rank, :rank], effects)
    ss_resid = float(small[rank:, -1] @ small[rank:, -1])
    if np.sqrt(ss_resid) <= columns.noise[-1] + np.abs(slopes) @ noise:
        ss_resid = 0.0
    return Solution(np.array(kept, np.intp), aliased, small[:rank, :rank], inverse, effects, slopes, ss_resid)


def _independent(small: Floats, noise: Floats) -> tuple[int, Floats]:
    """How many leading columns are independent, and the inverse of their triangle.

    A diagonal entry is what is left of a column after the earlier ones. It must exceed the column's own rounding
    error, and then also the error that the earlier columns pass on to it.
    """
    diagonal = np.abs(small.diagonal()[: len(noise)])
    rank = leading(diagonal > noise[: len(diagonal)])
    inverse = np.linalg.inv(small[:rank, :rank])
    rank = leading(noise[:rank] @ np.abs(inverse) < 1)
    return rank, inverse[:rank, :rank]


def leading(truths: Bools) -> int:
    """How many are true before the first that is false."""
    return [*truths.tolist(), False].index(False)
