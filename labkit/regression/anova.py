"""Sums of squares: the analysis of variance, and the extra-sum-of-squares test."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from labkit.errors import ModelError
from labkit.formats import listing
from labkit.regression.distributions import f_p_value
from labkit.regression.solution import Columns, solve

if TYPE_CHECKING:
    from labkit.regression.fit import Fit

KINDS = ("overall", "sequential", "partial")


def table(fit: "Fit", kind: str) -> pd.DataFrame:
    if kind == "overall":
        names, tested = ["Model"], [(fit.p - fit.model.intercept, fit.ss_model)]
    elif kind == "sequential":
        names = list(fit.terms)
        tested = [(len(group), float((fit.solution.effects[group] ** 2).sum())) for group in fit.groups]
    else:
        names, tested = list(fit.terms), [_partial(fit, term) for term in fit.term_positions]
    rows = [(df, ss, *_test(df, ss, fit)) for df, ss in tested]
    rows.append((fit.df_resid, fit.ss_resid, fit.sigma**2, np.nan, np.nan))
    names.append("Residual")
    if kind == "overall":
        rows.append((fit.n - fit.model.intercept, fit.sample.ss_total, np.nan, np.nan, np.nan))
        names.append("Total" if fit.model.intercept else "Total (uncentred)")
    return pd.DataFrame(rows, names, ["df", "ss", "ms", "f", "p_value"])


def _partial(fit: "Fit", term: int) -> tuple[int, float]:
    """Type II, as in car's Anova(): the term's own columns go, and it is not adjusted for its own interactions."""
    formula, factored = fit.candidates.formula, fit.design.factored
    containing = {formula.terms[other] for other in fit.term_positions if formula.contains[other, term]}
    owners = dict(zip(fit.chosen, (column.term for column in fit.columns), strict=True))
    own = [column for column, owner in owners.items() if owner is formula.terms[term]]
    others = [column for column, owner in owners.items() if owner not in containing and column not in own]
    last = solve(factored, [*others, *own])
    effects = last.effects[np.isin(last.kept, own)]
    return len(effects), float(effects @ effects)


def _extra(reduced: "Fit", full: "Fit") -> tuple[int, float]:
    df = full.p - reduced.p
    # The squared distance between the two fits equals the fall in SSRes, and has no subtraction to lose digits in.
    gap = reduced.measures.weighted_residual - full.measures.weighted_residual
    return df, float(gap @ gap) if df else 0.0


def _test(df: int, ss: float, full: "Fit") -> tuple[float, float, float]:
    ms = ss / df if df else np.nan
    f = ms / full.sigma**2 if full.sigma > 0 else np.nan
    return ms, f, float(f_p_value(f, df, full.df_resid))


def compare(reduced: "Fit", full: "Fit") -> "pd.Series[float]":
    """The extra-sum-of-squares F test: do the terms that `full` adds explain more than chance would?

    Returns ss_reduced, ss_full, extra_ss, df, df_resid, f and p_value. A large p-value says that the data give no
    reason to prefer the full model. The models must be nested, and fitted to the same cases.
    """
    require_nested(reduced, full)
    df, extra_ss = _extra(reduced, full)
    if not df:
        raise ModelError("The two models are the same model, so there are no extra terms to test.")
    if not full.sigma > 0:
        raise ModelError("The full model fits every case exactly, which leaves no error to test against.")
    _, f, p_value = _test(df, extra_ss, full)
    sums = {"ss_reduced": reduced.ss_resid, "ss_full": full.ss_resid, "extra_ss": extra_ss}
    return pd.Series(sums | {"df": df, "df_resid": full.df_resid, "f": f, "p_value": p_value})


def require_nested(reduced: "Fit", full: "Fit") -> None:
    if not all(hasattr(each, "solution") for each in (reduced, full)):
        raise ModelError('Compare two fits, as in lk.compare(lk.ols("y ~ a", data), lk.ols("y ~ a + b", data)).')
    small, large = reduced.design, full.design
    if not small.cases.equals(large.cases):
        odd = small.cases.symmetric_difference(large.cases, sort=False)
        cause = f"only one has {listing(odd)}" if len(odd) else "their rows are not in the same order"
        raise ModelError(f"The models are not fitted to the same cases: {cause}. Fit both to the same rows.")
    if not np.allclose(small.y, large.y, rtol=1e-13, atol=0):
        names = f"{reduced.model.response.name} and {full.model.response.name}"
        raise ModelError(f"The models have different responses ({names}), so their sums of squares do not compare.")
    weights = [np.ones(each.n) if each.weights is None else each.weights for each in (small, large)]
    if not np.array_equal(weights[0], weights[1]):
        raise ModelError("The models have different weights, so their sums of squares do not compare.")
    if outside := _not_spanned(reduced, full):
        if not _not_spanned(full, reduced):
            raise ModelError("The first model is the larger one. Put the reduced model first, and then the full.")
        raise ModelError(
            f"The models are not nested: the full one lacks {listing(outside)}. Compare their AIC instead."
        )


def _not_spanned(reduced: "Fit", full: "Fit") -> list[str]:
    """Nesting is judged by the columns themselves, so `I(a + b)` is nested in `a + b`."""
    blocks = [each.design.matrix(each.columns, each.design.values, each.n) for each in (full, reduced)]
    both = np.column_stack([blocks[0][:, :-1], blocks[1][:, :-1], full.design.y])
    names = [*full.names, *reduced.names]
    columns = Columns.of(both, full.design.weights, full.model.intercept, [*names, "the response"])
    return [names[column] for column in solve(columns, range(len(names))).kept if column >= len(full.names)]
