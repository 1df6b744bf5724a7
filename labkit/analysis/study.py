"""The part of an Analysis that never changes: its data and candidate terms. Recent results are remembered."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from labkit.analysis.inputs import Inputs
from labkit.data.frames import as_pandas
from labkit.errors import DataError
from labkit.formula.design import Design, Weights, build_design
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.regression.stepwise import Rule

Result = TypeVar("Result")


class Study:
    def __init__(self, formula: str, data: pd.DataFrame, weights: Weights = None) -> None:
        data = as_pandas(data)
        self.everyone = build_design(formula, data, weights)
        if not (cases := self.everyone.cases).is_unique:
            repeated = cases[cases.duplicated()][0]
            raise DataError(
                f"Several cases have the label {repeated}. Number them afresh: data.reset_index(drop=True)."
            )
        self.inputs = Inputs.of(formula, data, weights, self.everyone)
        self.fit = lru_cache(maxsize=6)(self._fit)
        self.path = lru_cache(maxsize=6)(self._path)
        self._functions: dict[Callable[..., Any], Callable[..., Any]] = {}

    def remembered(self, function: Callable[..., Result], *arguments: Hashable, most: int = 2) -> Result:
        """`function(*arguments)`, whose latest results are kept for as long as the study is."""
        if function not in self._functions:
            self._functions[function] = lru_cache(maxsize=most)(function)
        result: Result = self._functions[function](*arguments)
        return result

    def design(self, dropped: tuple[int, ...]) -> Design:
        return self.remembered(self._without, dropped) if dropped else self.everyone

    def _without(self, dropped: tuple[int, ...]) -> Design:
        return self.everyone.without(np.array(dropped))

    def _fit(self, dropped: tuple[int, ...], terms: tuple[int, ...]) -> LeastSquares:
        return LeastSquares(self.design(dropped), terms)

    def _path(self, dropped: tuple[int, ...], rule: Rule, overrules: tuple[tuple[int, int], ...]) -> Selection:
        return Selection(self.design(dropped), rule, dict(overrules))
