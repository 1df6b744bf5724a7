"""The lasso's slopes at every penalty, exactly, and for all of cross-validation's samples at once.

Each column in the model has a covariance with the residuals of ± the penalty, and every other column has less. So as
the penalty falls the slopes move along straight lines, and turn only where a column enters or a slope returns to 0.
This follows those lines from corner to corner (Efron, Hastie, Johnstone and Tibshirani, 2004).
"""

import numpy as np

from labkit.engine.arrays import Floats, Ints

NOTHING_NEW = 1e-11  # a column with less of its variance than this left over adds nothing to the model


def lasso_path(correlations: Floats, with_y: Floats, penalties: Floats) -> Floats:
    """Slopes by sample, penalty and column."""
    corners, slopes = _corners(correlations, with_y, penalties.min())
    after = (corners[:, None] > penalties[:, None]).sum(axis=2).clip(max=corners.shape[1] - 1)
    before, samples = np.maximum(after - 1, 0), np.arange(len(corners))[:, None]
    high, low = corners[samples, before], corners[samples, after]
    share = ((high - penalties) / np.where(high > low, high - low, np.inf)).clip(0, 1)[:, :, None]
    return np.asarray(slopes[samples, before] * (1 - share) + slopes[samples, after] * share)


def _corners(correlations: Floats, with_y: Floats, least: float) -> tuple[Floats, Floats]:
    """Each corner's penalty and slopes, down to the penalty `least`."""
    swept, samples = correlations.copy(), np.arange(len(with_y))
    left_over = swept.diagonal(axis1=1, axis2=2)  # a view, so it follows the sweeps
    values = with_y.copy()  # the slope of a column in the model; for any other, its covariance with the residuals
    signs = np.zeros_like(values)  # of the slopes, and 0 outside the model
    penalty = np.maximum(np.abs(values).max(axis=1), least)
    corners, slopes = [penalty], [signs.copy()]
    with np.errstate(divide="ignore", invalid="ignore"):
        while (going := penalty > least).any():
            rates = (swept @ signs[:, :, None])[:, :, 0]  # how fast each value falls, as the penalty falls
            # How far the penalty may fall before a covariance meets it from below or above, or a slope meets 0.
            to_top = (penalty[:, None] - values) / np.maximum(1 - rates, 0)
            to_bottom = (penalty[:, None] + values) / np.maximum(1 + rates, 0)
            to_entry = np.fmin(np.abs(to_top), np.abs(to_bottom))
            to_exit = np.abs(values / np.maximum(signs * rates, 0))
            room = np.fmin(np.where(signs, to_exit, np.where(left_over > NOTHING_NEW, to_entry, np.inf)), np.inf)
            at = samples, room.argmin(axis=1)
            next_penalty = np.maximum(penalty - room[at], least)
            values -= (penalty - next_penalty)[:, None] * rates
            penalty, going = next_penalty, next_penalty > least
            old_signs, old_values = signs[at], values[at]
            signs[at] = np.where(going, np.where(old_signs, 0, np.sign(old_values)), old_signs)
            values[at] = np.where(going, old_signs * penalty, old_values)
            _sweep(swept, at, going * np.where(old_signs, -1.0, 1.0))
            corners.append(penalty)
            slopes.append(values * (signs != 0))
    return np.stack(corners, axis=1), np.stack(slopes, axis=1)


def _sweep(swept: Floats, at: tuple[Ints, Ints], way: Floats) -> None:
    """Move one column of each sample in (1) or out (−1), by one step of Gauss-Jordan elimination. 0 moves none.

    Among the model's columns the matrix then holds minus the inverse of their correlations. Between those and any other
    column, it holds that column's slopes on them.
    """
    samples, columns = at
    row = swept[at] * (way != 0)[:, None]
    pivot = np.where(way, row[at], 1)
    row[at] -= way  # this makes the one subtraction below right for the column's own entries too
    swept -= row[:, :, None] * (row / pivot[:, None])[:, None]
    swept[samples, columns, columns] -= 2 * way
