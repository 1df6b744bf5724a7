"""Saying that new cases lie outside the data, and how."""

import numpy as np
import pandas as pd

from labkit.engine.arrays import Floats
from labkit.formats import listing
from labkit.formula.columns import Factor, read_named
from labkit.regression.checks import is_extrapolation
from labkit.regression.least_squares import LeastSquares


def extrapolations(fit: LeastSquares, new: pd.DataFrame, rows: Floats) -> str:
    """`rows` of X are those of the cases in `new`. It says nothing if they all lie among the data."""
    if not (outside := is_extrapolation(fit, rows)).any():
        return ""
    who = "This is an extrapolation"
    if len(new) > 1:
        cases = listing(new.index[outside])
        who = f"Case {cases} is an extrapolation" if outside.sum() == 1 else f"Cases {cases} are extrapolations"
    beyond = []
    for name in fit.formula.predictor_sources:
        known, values = fit.design.sources[name], read_named(new, name)
        if isinstance(known, Factor) or isinstance(values, Factor):
            continue
        if np.any((values[outside] < known.min()) | (values[outside] > known.max())):
            beyond.append(f"{name} only from {known.min():g} to {known.max():g}")
    why = "each predictor is inside its own range, but the data have no such combination of them"
    return f"{who}: {f'the data have {listing(beyond, 3)}' if beyond else why}. The model is untested there."
