"""Huber's robust regression: least squares that gives less weight to cases far from the fit."""

from dataclasses import dataclass, replace

import numpy as np

from labkit.engine.arrays import Floats
from labkit.errors import ModelError
from labkit.formula.design import Design
from labkit.regression.least_squares import LeastSquares

HUBER_CUTOFF = 1.345  # gives 95% of least squares' precision when the errors are normal


@dataclass(frozen=True, eq=False)
class HuberFit:
    least_squares: LeastSquares
    reweighted: LeastSquares
    weights: Floats
    scale: float  # the median absolute residual, scaled to estimate σ
    cutoff: float

    @property
    def std_errors(self) -> Floats:
        """Huber's large-sample ones, as in R's MASS::rlm."""
        plain, residual, limit = self.least_squares, self.reweighted.residual, self.cutoff * self.scale
        inside = float(np.mean(np.abs(residual) <= limit)) or np.nan
        correction = 1 + plain.p * (1 - inside) / ((plain.n - 1) * inside)
        sigma = np.sqrt(np.sum(residual.clip(-limit, limit) ** 2) / plain.df_resid) * correction / inside
        return np.asarray(sigma * np.linalg.norm(plain.covariance_root, axis=1))


def fit_huber(design: Design, cutoff: float = HUBER_CUTOFF) -> HuberFit:
    """Weighted least squares, over and over, with the weights taken from the last fit's residuals."""
    fit = plain = LeastSquares(design)
    residual, rounding = plain.residual, 1e-12 * np.abs(design.y).max()
    for _ in range(1000):
        if (scale := float(np.median(np.abs(residual))) / 0.6745) <= rounding:
            raise ModelError("Half of the cases lie exactly on the fit, so Huber's method has no scale to judge by.")
        weights = cutoff / np.maximum(np.abs(residual) / scale, cutoff)
        fit = LeastSquares(replace(design, weights=weights))
        before, residual = residual, fit.residual
        if np.abs(residual - before).max() <= max(1e-8 * scale, 1e-3 * rounding):
            return HuberFit(plain, fit, weights, scale, cutoff)
    raise ModelError("Huber's weights did not settle. Try a larger cutoff.")
