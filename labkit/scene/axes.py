"""Limits and ticks. They are worked out here, so that the live chart and the matplotlib figure agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from labkit.engine.arrays import Floats


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]

    @classmethod
    def covering(cls, label: str, *values: ArrayLike, ticks: int = 7, whole: bool = False) -> "Axis":
        """Limits are rounded outwards, so that a small change in the values does not move the axis."""
        low, high = extent(*values)
        if high - low <= 1e-13 * abs(high):
            low, high = low - max(abs(low) / 10, 1), high + max(abs(high) / 10, 1)
        grain = 2.0 ** math.floor(math.log2((high - low) / 10))
        low, high = grain * math.floor(low / grain - 0.5), grain * math.ceil(high / grain + 0.5)
        return cls(label, low, high, _ticks(low, high, ticks, whole))

    @classmethod
    def logarithmic(cls, label: str, *logs: ArrayLike, ticks: int = 5) -> "Axis":
        """For values that are already base-10 logs. The ticks read in the original units."""
        axis = cls.covering(label, *logs, ticks=ticks, whole=True)
        span = axis.high - axis.low
        if span >= 2:
            marks = [10.0**power for power, _ in axis.ticks]
        elif span >= 0.7:
            powers = range(math.floor(axis.low), math.ceil(axis.high))
            marks = [lead * 10.0**power for power in powers for lead in ((1, 2, 5) if span < 1.4 else (1, 3))]
        else:
            marks = [tick for tick, _ in _ticks(10**axis.low, 10**axis.high, ticks, False)]
        shown = ((math.log10(mark), f"{mark:.6g}") for mark in marks)
        return replace(axis, ticks=tuple(tick for tick in shown if axis.low <= tick[0] <= axis.high))

    @classmethod
    def categories(cls, label: str, names: Sequence[str]) -> "Axis":
        return cls(label, -0.5, len(names) - 0.5, tuple((float(at), name) for at, name in enumerate(names)))

    def to_unit(self, values: ArrayLike) -> Floats:
        return np.asarray((np.asarray(values, float) - self.low) / (self.high - self.low))


def extent(*values: ArrayLike) -> tuple[float, float]:
    joined = np.concatenate([np.ravel(each) for each in values])
    finite = joined[np.isfinite(joined)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)


@lru_cache(maxsize=1024)
def _ticks(low: float, high: float, most: int, whole: bool) -> tuple[tuple[float, str], ...]:
    places = np.asarray(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)).tolist()
    step, largest = places[1] - places[0], max(abs(low), abs(high))
    power = math.floor(math.log10(step) + 1e-6)
    if largest < 1e6 and power > -5:
        style = f"z.{max(-power, 0)}f"
    else:
        style = f"z.{max(math.floor(math.log10(largest)) - power + 1, 1)}g"
    inside = [round(place / step) * step for place in places if low <= place <= high]
    return tuple(
        (place, format(place, style).replace("e+0", "e").replace("e+", "e").replace("-", "−")) for place in inside
    )
