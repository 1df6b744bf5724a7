"""What are SSRes and PRESS for each of these models?

Put the columns in the order in which they enter, and one QR holds every model along the way: each is a running sum over
the columns of Q. The models of a search, and the best of each size, are mostly nested like that.
"""

from collections.abc import Iterator

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.qr import BLOCK_ROWS, LEVERAGE_ONE, Columns, solve
from labkit.engine.space import Fitted, Space


def fit_each(space: Space, models: Bools) -> Fitted:
    holds = space.columns_in(models)
    chains = [_fit_chain(space.columns, holds[start:end]) for start, end in _chains(holds)]
    return Fitted(models, *map(np.concatenate, zip(*chains, strict=True)))


def _chains(holds: Bools) -> Iterator[tuple[int, int]]:
    """Runs of models in which each holds the one before, or each is held by it."""
    grows, shrinks = list(np.all(holds[1:] >= holds[:-1], axis=1)), list(np.all(holds[1:] <= holds[:-1], axis=1))
    start = 0
    for end in range(1, len(holds)):
        if not (all(grows[start:end]) or all(shrinks[start:end])):
            yield start, end
            start = end
    yield start, len(holds)


def _fit_chain(columns: Columns, holds: Bools) -> tuple[Ints, Floats, Floats, Floats]:
    times_held = holds.sum(axis=0)
    solution = solve(columns, np.argsort(-times_held, kind="stable")[: np.count_nonzero(times_held)].tolist())
    kept, effects = solution.kept, solution.effects
    uses = holds[:, kept]  # (model, column of Q)
    slopes = np.zeros((len(holds), len(columns.noise)))
    slopes[:, kept] = (uses * effects) @ solution.inverse.T
    ss_resid = solution.ss_resid + ~uses @ effects**2
    is_exact = ss_resid <= (columns.noise[-1] + np.abs(slopes) @ columns.noise) ** 2
    to_q, to_residual = np.zeros((len(kept), len(columns.noise))), -slopes
    to_q[:, kept], to_residual[:, -1] = solution.inverse.T, 1
    press = np.zeros(len(holds))
    for start in range(0, len(columns.rows), BLOCK_ROWS):
        rows = columns.rows[start : start + BLOCK_ROWS].T
        slack = 1 - (1.0 * uses) @ np.square(to_q @ rows)
        with np.errstate(all="ignore"):
            deleted = (to_residual @ rows) / slack
        press += np.where(
            slack.min(axis=1) < 1 - LEVERAGE_ONE, np.nan, np.where(is_exact, 0, np.vecdot(deleted, deleted))
        )
    p = uses.sum(axis=1)
    is_whole = holds & (holds.sum(axis=1) == p)[:, None]
    return p, np.where(is_exact, 0, ss_resid), press, np.where(is_whole, slopes[:, :-1], np.nan)
