"""The fits and paths that a state implies. The last few are remembered, since several views ask for each."""

from functools import lru_cache

import numpy as np

from labkit.formula.design import Design
from labkit.regression.least_squares import LeastSquares
from labkit.regression.path import Selection
from labkit.regression.stepwise import Rule


class Results:
    def __init__(self, everyone: Design) -> None:
        self.everyone = everyone
        self._some = lru_cache(maxsize=2)(self._without)
        self.fit = lru_cache(maxsize=6)(self._fit)
        self.path = lru_cache(maxsize=6)(self._path)

    def design(self, dropped: tuple[int, ...]) -> Design:
        return self._some(dropped) if dropped else self.everyone

    def _without(self, dropped: tuple[int, ...]) -> Design:
        return self.everyone.without(np.array(dropped))

    def _fit(self, dropped: tuple[int, ...], terms: tuple[int, ...]) -> LeastSquares:
        return LeastSquares(self.design(dropped), terms)

    def _path(self, dropped: tuple[int, ...], rule: Rule, overrules: tuple[tuple[int, int], ...]) -> Selection:
        return Selection(self.design(dropped), rule, dict(overrules))
