"""Sums of squares: the analysis of variance, and the extra-sum-of-squares test."""

from typing import NamedTuple

import numpy as np

from labkit.engine.qr import solve
from labkit.regression.distributions import f_p_value
from labkit.regression.least_squares import LeastSquares


class FTest(NamedTuple):
    df: int
    ss: float
    ms: float
    f: float
    p_value: float


def f_test(df: int, ss: float, full: LeastSquares) -> FTest:
    """Is this sum of squares, for each of its df, more than the full model's MSRes would lead one to expect?"""
    ms = ss / df if df else np.nan
    f = ms / full.ms_resid if full.ms_resid > 0 else np.nan
    return FTest(df, ss, ms, f, float(f_p_value(f, df, full.df_resid)))


def overall(fit: LeastSquares) -> FTest:
    """All the terms together."""
    return f_test(fit.p - fit.formula.intercept, fit.ss_model, fit)


def sequential(fit: LeastSquares) -> list[FTest]:
    """Type I: what each term adds to those before it."""
    return [f_test(len(group), float(np.sum(fit.solution.effects[group] ** 2)), fit) for group in fit.groups]


def partial(fit: LeastSquares) -> list[FTest]:
    """Type II, as in car's Anova(): what each term adds to all the others, apart from its own interactions."""
    owners, tests = dict(zip(fit.chosen, (column.term for column in fit.columns), strict=True)), []
    for term, is_within in zip(fit.formula.terms, fit.formula.contains.T, strict=True):
        set_aside = {term, *(fit.formula.terms[other] for other in np.flatnonzero(is_within))}
        own = [column for column, owner in owners.items() if owner is term]
        term_last = solve(fit.design.factored, [column for column in owners if owners[column] not in set_aside] + own)
        effects = term_last.effects[np.isin(term_last.kept, own)]
        tests.append(f_test(len(effects), float(effects @ effects), fit))
    return tests


def extra_sum_of_squares(reduced: LeastSquares, full: LeastSquares) -> FTest:
    """SSRes(reduced) − SSRes(full). That is the squared distance between the two fits, which loses no digits."""
    gap = reduced.weighted_residual - full.weighted_residual
    return f_test(full.p - reduced.p, float(gap @ gap), full)
