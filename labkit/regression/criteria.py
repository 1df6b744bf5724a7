"""The numbers by which models are compared. Each works on one model or on arrays of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from labkit import formats
from labkit.engine.arrays import Floats
from labkit.regression.influence import Influence
from labkit.regression.least_squares import LeastSquares

Values = TypeVar("Values", float, Floats)


class Sample(NamedTuple):
    """What all the models of one comparison share."""

    n: Any
    ss_total: Any  # about the mean; about zero without an intercept
    intercept: bool
    ms_full: Any = np.nan  # MSRes of the model with every candidate term
    log_weights: float = 0.0  # their sum

    @classmethod
    def of(cls, full: LeastSquares) -> "Sample":
        log_weights = 0.0 if full.design.weights is None else float(np.log(full.design.weights).sum())
        return cls(full.n, full.ss_total, full.formula.intercept, full.ms_resid, log_weights)


class Models(NamedTuple):
    sample: Sample
    p: Any
    ss_resid: Any
    press: Any = np.nan


def r2(models: Models) -> Any:
    """R² = 1 − SSRes / SSTotal"""
    return np.where(models.p > models.sample.intercept, 1 - models.ss_resid / models.sample.ss_total, 0.0)


def ms_resid(models: Models) -> Any:
    """MSRes = SSRes / (n − p)"""
    df_resid = models.sample.n - models.p
    return models.ss_resid / np.where(df_resid > 0, df_resid, np.nan)


def adj_r2(models: Models) -> Any:
    """Adjusted R² = 1 − MSRes / (SSTotal / (n − 1))"""
    ms_total = models.sample.ss_total / (models.sample.n - models.sample.intercept)
    return np.where(models.p > models.sample.intercept, 1 - ms_resid(models) / ms_total, 0.0)


def cp(models: Models) -> Any:
    """Mallows's Cp = SSRes / MSRes(full model) − n + 2p"""
    ms_full = np.where(models.sample.ms_full > 0, models.sample.ms_full, np.nan)
    return models.ss_resid / ms_full - models.sample.n + 2 * models.p


def _deviance(models: Models) -> Any:
    """−2 × the log-likelihood of normal errors."""
    n = models.sample.n
    return n * (np.log(2 * np.pi / n * models.ss_resid) + 1) - models.sample.log_weights


def aic(models: Models) -> Any:
    """Akaike's information criterion. σ counts as a parameter, as it does in R's AIC()."""
    return _deviance(models) + 2 * (models.p + 1)


def bic(models: Models) -> Any:
    """The Bayesian information criterion. It charges log n for a parameter, where AIC charges 2."""
    return _deviance(models) + np.log(models.sample.n) * (models.p + 1)


@dataclass(frozen=True)
class Criterion:
    label: str
    formula: Callable[[Models], Any]
    decimals: int | None  # None: it is in the response's units squared, so show significant digits
    larger_is_better: bool = False
    guides_selection: bool = True
    needs_press: bool = False  # a search then has to keep every row, and not only the triangle

    def of(self, models: Models) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self.formula(models), float)

    def loss(self, models: Models) -> Floats:
        return self.as_loss(self.of(models))

    def as_loss(self, values: Values) -> Values:
        """Values of the criterion, turned so that smaller is better."""
        return -values if self.larger_is_better else values

    def show(self, value: float) -> str:
        return formats.number(value) if self.decimals is None else formats.fixed(value, self.decimals)


CRITERIA = {
    "r2": Criterion("R²", r2, 4, larger_is_better=True, guides_selection=False),  # it never falls as terms enter
    "adj_r2": Criterion("Adjusted R²", adj_r2, 4, larger_is_better=True),
    "ms_resid": Criterion("MSRes", ms_resid, None, guides_selection=False),  # it ranks models as adjusted R² does
    "cp": Criterion("Cp", cp, 2),
    "aic": Criterion("AIC", aic, 2),
    "bic": Criterion("BIC", bic, 2),
    "press": Criterion("PRESS", lambda models: models.press, None, needs_press=True),
}


def criteria_table(models: Models) -> dict[str, Any]:
    """The columns that every table of models has."""
    with np.errstate(divide="ignore", invalid="ignore"):
        values = {name: each.formula(models) for name, each in CRITERIA.items()}
    return {"p": models.p, "ss_resid": models.ss_resid} | values


def criteria_of(fit: LeastSquares, full: LeastSquares) -> dict[str, float]:
    model = Models(Sample.of(full), fit.p, np.float64(fit.ss_resid), Influence(fit).press)
    return {name: float(value) for name, value in criteria_table(model).items()}
