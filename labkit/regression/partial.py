"""Seeing one predictor after the others are accounted for."""

import numpy as np

from labkit.engine.arrays import Floats
from labkit.engine.space import Batch
from labkit.engine.tableau import Moves, Tableau
from labkit.errors import ModelError
from labkit.formula.design import Design
from labkit.regression.least_squares import LeastSquares


def partial_residuals(fit: LeastSquares, term: str) -> Floats:
    """e + b·x: the residuals, with one term's whole contribution put back."""
    own = [fit.estimated[place] for place in fit.groups[fit.formula.position(term)]]
    if not own:
        raise ModelError(f"{term} has no estimate, because the other terms determine it.")
    x = fit.design.matrix(tuple(fit.columns[each] for each in own), fit.design.values, fit.n)
    return fit.residual + x @ fit.estimates[own]


def added_variable(fit: LeastSquares, coefficient: int, rows: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The added-variable plot: what the other columns leave of one column of X, and what they leave of y.

    The line through the origin of that plot has the coefficient's slope. `rows` of X and `y` may hold cases that
    are not in the fit, and those are placed by the fit's own regressions.
    """
    root = fit.covariance_root[coefficient]
    x_left = fit.centred(rows) @ (fit.solution.inverse @ root) / (root @ root)
    return x_left, y - fit.linear(rows)[0] + fit.estimates[coefficient] * x_left


def partial_r(design: Design, moves: Moves) -> Floats:
    """Each term's correlation with y, given the model's other terms. NaN if it has several df.

    Its square is the share of the smaller model's SSRes that the term explains.
    """
    ss_smaller, sign = np.maximum(moves.ss_resid[:, -1:], moves.ss_resid), np.sign(moves.slope[:, design.space.starts])
    share = moves.extra_ss / np.where((moves.df == 1) & (ss_smaller > 0), ss_smaller, np.nan)
    return np.asarray(sign * np.sqrt(np.minimum(share[:, :-1], 1)))


def partial_correlations(design: Design, terms: tuple[int, ...]) -> Floats:
    is_in = np.isin(np.arange(design.space.terms), terms)
    return np.asarray(partial_r(design, Tableau(Batch.of(design.space), is_in).weigh())[0])


def smooth(x: Floats, y: Floats, at: Floats, span: float = 2 / 3) -> Floats:
    """A lowess curve without robustness steps: at each place, a line fitted to the nearest `span` of the cases."""
    nearest = min(max(int(span * len(x) + 1e-9), 2), len(x))
    curve = np.full(len(at), np.nan)
    for position, place in enumerate(at):
        offset = x - place
        distance = np.abs(offset)
        reach = np.partition(distance, nearest - 1)[nearest - 1]
        closeness = 1 - np.minimum(distance / reach, 1) ** 3 if reach else distance == 0
        weights = closeness * closeness * closeness
        if total := weights.sum():
            centre = weights @ offset / total
            spread = weights @ (offset - centre) ** 2
            slope = weights @ ((offset - centre) * y) / spread if spread > 1e-12 * total * reach**2 else 0
            curve[position] = weights @ y / total - slope * centre
    return curve
