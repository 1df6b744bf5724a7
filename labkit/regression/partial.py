"""Seeing one predictor after the others are accounted for."""

import numpy as np

from labkit.regression.arrays import Floats
from labkit.regression.design import Design
from labkit.regression.fit import Fit
from labkit.regression.tableau import Space, Tableau


def added_variable(fit: Fit, coefficient: int, rows: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The added-variable plot: what the other columns leave of one column of X, and what they leave of y.

    The line through the origin of that plot has the coefficient's slope. `rows` of X and `y` may hold cases that
    are not in the fit, and those are placed by the fit's own regressions.
    """
    root = fit.covariance_root[coefficient]
    x_left = fit.centred(rows) @ (fit.solution.inverse @ root) / (root @ root)
    return x_left, y - fit.linear(rows)[0] + fit.estimates[coefficient] * x_left


def partial_correlations(design: Design, terms: tuple[int, ...]) -> Floats:
    """Each candidate term's correlation with y, given these terms (apart from itself). NaN if it has several df."""
    space = Space.of(design)
    tableau = Tableau(space, space.columns.triangle[None])
    tableau.move_to(np.isin(np.arange(space.terms), terms)[None])
    return np.asarray(tableau.weigh().partial_r[0])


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
