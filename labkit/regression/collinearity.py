"""How far the predictors repeat one another."""

import numpy as np

from labkit.engine.arrays import Floats
from labkit.engine.qr import triangle
from labkit.regression.least_squares import LeastSquares

MODERATE_VIF, SERIOUS_VIF = 5.0, 10.0


def vif(fit: LeastSquares) -> Floats:
    """Each term's variance inflation factor: VIF = 1 / (1 − R²), where R² is from regressing it on the other terms.

    That regression's total sum of squares is the column's own, and its SSRes is 1 over the column's entry on the
    diagonal of (X′X)⁻¹. So no regression has to be run.
    """
    # The fit writes X as QR. Below the intercept's row, the squares in a column of R add up to that x's Σ(x − x̄)².
    columns = fit.solution.triangle[1:] if fit.formula.intercept else fit.solution.triangle
    rows = fit.solution.inverse  # R⁻¹. The squares in a row add up to an entry on the diagonal of (X′X)⁻¹
    ss_total, ss_resid = (columns**2).sum(axis=0), 1 / (rows**2).sum(axis=1)
    of_column = ss_total / ss_resid  # that is 1 / (1 − R²), since 1 − R² = SSRes / SSTotal
    of_term = [of_column[own[0]] if len(own) == 1 else _generalised(columns[:, own], rows[own]) for own in fit.groups]
    return np.maximum(of_term, 1.0)


def _generalised(columns: Floats, rows: Floats) -> float:
    """Fox and Monette's VIF for a term of several columns. It has a squared volume in place of each sum of squares."""
    with np.errstate(over="ignore"):
        return (
            float(np.prod((triangle(columns).diagonal() * triangle(rows.T).diagonal()) ** 2)) if len(rows) else np.inf
        )


def se_inflation(fit: LeastSquares, vifs: Floats) -> Floats:
    """How many times larger the overlap makes a standard error: √VIF, or GVIF^(1 / (2 df))."""
    return np.asarray(vifs ** (0.5 / np.array([max(len(group), 1) for group in fit.groups])))


def correlations(columns: Floats) -> Floats:
    """Between columns that are already centred. NaN for a constant."""
    lengths = np.linalg.norm(columns, axis=0)
    unit = columns / np.where(lengths > 0, lengths, np.nan)
    return np.asarray(np.clip(unit.T @ unit, -1, 1))
