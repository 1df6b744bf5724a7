"""A fit in words: how good it is overall, and what a reader must know before trusting it."""

from labkit import formats
from labkit.formats import count, listing
from labkit.formula.design import Design
from labkit.regression import anova
from labkit.regression.criteria import CRITERIA, Models, Sample
from labkit.regression.least_squares import LeastSquares


def overall(fit: LeastSquares) -> str:
    model, test = Models(Sample.of(fit), fit.p, fit.ss_resid), anova.overall(fit)
    r2, adj_r2 = (formats.fixed(float(CRITERIA[name].of(model)), 4) for name in ("r2", "adj_r2"))
    n = f"{fit.n:,}" if fit.design.weights is None else f"{fit.n:,} (weighted)"
    line = f"n = {n}, σ = {formats.number(fit.sigma)} on {fit.df_resid:,} df, R² = {r2}, adjusted R² = {adj_r2}"
    return f"{line}, F = {formats.fixed(test.f)} ({formats.p_equals(test.p_value)})" if test.f >= 0 else line


def vif_notes(df: list[int]) -> list[str]:
    said = ["se_inflation is how many times larger the overlap with the other terms makes the standard error."]
    if max(df, default=1) > 1:
        said.append(
            "A term of several df has a generalised VIF (GVIF). Hold se_inflation squared to the usual 5 and 10."
        )
    return said


def left_out(design: Design, noun: str = "case") -> list[str]:
    by_cause = design.left_out.items()
    return [f"{count(len(labels), noun)} left out ({cause}): {listing(labels)}." for cause, labels in by_cause]


def notes(fit: LeastSquares) -> list[str]:
    return left_out(fit.design) + cautions(fit)


def cautions(fit: LeastSquares) -> list[str]:
    """Why any of the numbers are undefined, or mean something unusual."""
    said = []
    aliased = fit.aliased
    for name, others in list(aliased.items())[:3]:
        cause = "is 0 in every case" if not others else f"is an exact combination of {listing(others)}"
        said.append(f"{name} has no estimate: it {'is constant' if others == ['Intercept'] else cause}.")
    if len(aliased) > 3:
        said.append(f"Nor has {listing(list(aliased)[3:])}.")
    if not fit.df_resid:
        said.append("There are as many coefficients as cases, so nothing is left to estimate the error from.")
    elif not fit.ss_resid:
        said.append("The model fits every case exactly, so tests and scaled residuals are undefined.")
    else:
        if fit.df_resid == 1:
            said.append("With 1 residual df, leaving a case out leaves none: studentized residuals are undefined.")
        if len(alone := fit.design.cases[fit.leverage == 1]):
            said.append(
                f"Leverage is 1 for {listing(alone)}: the fit must pass through such a case, "
                "so PRESS and the measures that divide by 1 − h are undefined."
            )
    if not fit.formula.intercept:
        said.append("No intercept: R², F and VIFs are uncentred, and do not compare with a model that has one.")
    return said
