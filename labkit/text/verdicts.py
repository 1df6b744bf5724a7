"""A plain verdict on each of a model's assumptions, with the remedy to try."""

from typing import NamedTuple

import numpy as np

from labkit import formats
from labkit.engine.arrays import Floats
from labkit.errors import ModelError
from labkit.formula.columns import Factor
from labkit.regression.checks import Checks, Test
from labkit.regression.collinearity import MODERATE_VIF, SERIOUS_VIF, comparable_vif
from labkit.regression.influence import LARGE_COOKS_D
from labkit.regression.least_squares import LeastSquares

FINE, HINT, SMALL, PROBLEM, UNKNOWN = "fine", "a hint", "real but small", "problem", "cannot tell"
# Six tests are made. At 0.01 each, about one sound model in twenty is told of a problem.
STRONG, WEAK = 0.01, 0.05
LEAST_BEND, LEAST_RATIO, LEAST_CORRELATION, MOST_STRAIGHTNESS = 0.02, 1.4, 0.15, 0.98  # sizes that matter
LEAST_DF = 3
HOW_JUDGED = (
    "A hint needs p < 0.05, and a problem p < 0.01, with a size that matters. "
    "For curvature in one of several terms, p is first multiplied by their number."
)


class Finding(NamedTuple):
    name: str
    test: Test
    verdict: str
    meaning: str  # the size, in words
    remedy: str

    @property
    def caution(self) -> str:
        evidence = "" if np.isnan(self.test.p_value) else f" ({formats.p_equals(self.test.p_value)})"
        return f"{formats.capital(self.name)}: {self.meaning}{evidence}. {self.remedy}"


def findings(fit: LeastSquares) -> list[Finding]:
    if not fit.sigma > 0 or fit.df_resid < LEAST_DF:
        cause = "fits every case exactly" if not fit.sigma > 0 else f"has only {fit.df_resid} residual df"
        raise ModelError(f"This model {cause}, so its residuals cannot check it.")
    checks = Checks(fit)
    others = _spread, _normality, _order, _outliers, _influence, _collinearity
    return [*_curvature(checks), *(each(checks) for each in others)]


def numeric_terms(fit: LeastSquares) -> dict[str, Floats]:
    """The terms that are one number for each case, and are not interactions."""
    alone = (
        (term.name, fit.design.values[term.variables[0]]) for term in fit.formula.terms if len(term.variables) == 1
    )
    return {name: value for name, value in alone if not isinstance(value, Factor) and value.ndim == 1}


def _finding(name: str, test: Test, verdict: str, meaning: str, remedy: str) -> Finding:
    if np.isnan(test.size):
        return Finding(name, test, UNKNOWN, "", "")
    return Finding(name, test, verdict, meaning, remedy if verdict in (HINT, PROBLEM) else "")


def _judged(p_value: float, matters: bool) -> str:
    if p_value < STRONG:
        return PROBLEM if matters else SMALL
    return HINT if p_value < WEAK and matters else FINE


def _curvature(checks: Checks) -> list[Finding]:
    """Looking at each of several terms gives chance more tries, so their p-values are held to a stricter mark."""

    def finding(name: str, test: Test, tries: int, remedy: str) -> Finding:
        verdict = _judged(test.p_value * tries, test.size > LEAST_BEND)
        return _finding(name, test, verdict, f"a curve would explain {test.size:.0%} of what is left", remedy)

    tests = {name: checks.bend(x, [2]) for name, x in numeric_terms(checks.fit).items()}
    tests = {name: test for name, test in tests.items() if not np.isnan(test.size)}
    overall = checks.bend(checks.fit.fitted, [2, 3]) if checks.fit.ss_model > 1e-20 * checks.fit.ss_resid else Test()
    remedy = "Transform the response or a predictor, or add a square or an interaction."
    found = [finding("curvature", overall, 1, remedy)]
    for name, test in tests.items():
        found.append(finding(f"curvature in {name}", test, len(tests), f"Transform {name}, or add its square."))
    return found


def _spread(checks: Checks) -> Finding:
    test = checks.spread()
    meaning = f"the residuals are {formats.fixed(test.size, 1)} times as wide at one end as at the other"
    remedy = "Try the log or the square root of the response, or give the noisier cases less weight."
    if checks.fit.formula.response.function:
        remedy = "Try another power of the response, or give the noisier cases less weight."
    return _finding("spread", test, _judged(test.p_value, test.size > LEAST_RATIO), meaning, remedy)


def _normality(checks: Checks) -> Finding:
    test = checks.normality()
    meaning = f"the normal plot's straightness is {formats.fixed(test.size, 3)}, where 1 is a line"
    remedy = "Transform the response, or try lk.huber. Prediction intervals suffer most."
    return _finding("normality", test, _judged(test.p_value, test.size < MOST_STRAIGHTNESS), meaning, remedy)


def _order(checks: Checks) -> Finding:
    test = checks.order()
    meaning = f"each residual's correlation with the one before is {formats.fixed(test.size)}"
    remedy = "Mend any curvature first. If the rows are in order of time or place, add that as a predictor."
    return _finding("order", test, _judged(test.p_value, test.size > LEAST_CORRELATION), meaning, remedy)


def _outliers(checks: Checks) -> Finding:
    case, test = checks.outlier()
    meaning = f"case {checks.fit.design.cases[case]} lies {formats.fixed(test.size, 1)} standard errors from the fit"
    remedy = "Check its record. If it is right, report the fit with and without it."
    return _finding("outliers", test, _judged(test.p_value, True), meaning, remedy)


def _influence(checks: Checks) -> Finding:
    cooks_d = checks.influence.cooks_d
    case = int(np.nan_to_num(cooks_d).argmax())
    verdict = PROBLEM if cooks_d[case] > LARGE_COOKS_D else HINT if cooks_d[case] > LARGE_COOKS_D / 2 else FINE
    meaning = f"the largest Cook's D is {formats.fixed(cooks_d[case])}, for case {checks.fit.design.cases[case]}"
    return _finding("influence", Test(cooks_d[case]), verdict, meaning, "See whether the results hold without it.")


def _collinearity(checks: Checks) -> Finding:
    if not (fit := checks.fit).terms:
        return _finding("collinearity", Test(), UNKNOWN, "", "")
    vifs = comparable_vif(fit)
    largest = float(vifs.max())
    verdict = PROBLEM if largest > SERIOUS_VIF else HINT if largest > MODERATE_VIF else FINE
    meaning = f"the largest VIF is {formats.fixed(largest, 1)}, for {fit.terms[vifs.argmax()]}"
    remedy = (
        "Overlap widens the intervals, but hardly harms predictions. You could leave out one of the terms that overlap."
    )
    if len(fit.formula.sources) - 1 < len(fit.terms):  # some column is in several terms
        remedy = (
            "A product or a square overlaps with its own parts. Try center() on those, which changes no fitted value."
        )
    return _finding("collinearity", Test(largest), verdict, meaning, remedy)
