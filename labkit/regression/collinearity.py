"""How far the predictors repeat one another."""

from collections.abc import Sequence

import numpy as np

from labkit.regression.arrays import Floats
from labkit.regression.solution import Solution, triangle

MODERATE_VIF, SERIOUS_VIF = 5.0, 10.0


def variance_inflation(solution: Solution, groups: Sequence[Sequence[int]], intercept: bool) -> Floats:
    """The VIF of each group of kept columns: Fox and Monette's generalised VIF where there are several.

    For one column, VIF = 1 / (1 − R²) is its squared length over the squared length of the part that the other
    columns do not explain. That part's length is 1 over the length of the column's row of R⁻¹.
    """
    columns, rows = solution.triangle[int(intercept) :], solution.inverse
    single = (columns**2).sum(axis=0) * (rows**2).sum(axis=1)

    def generalised(group: Sequence[int]) -> float:
        volumes = triangle(columns[:, group]).diagonal() * triangle(rows[group].T).diagonal()
        with np.errstate(over="ignore"):
            return float(np.prod(volumes**2)) if group else np.inf

    return np.maximum([single[group[0]] if len(group) == 1 else generalised(group) for group in groups], 1.0)


def correlations(columns: Floats) -> Floats:
    """Between columns that are already centred. NaN for a constant."""
    lengths = np.linalg.norm(columns, axis=0)
    unit = columns / np.where(lengths > 0, lengths, np.nan)
    return np.asarray(np.clip(unit.T @ unit, -1, 1))
