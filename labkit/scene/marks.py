"""What a chart is drawn with. A tone is a role, such as "muted" or "group1", that a renderer turns into a colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from labkit.engine.arrays import Ints
from labkit.scene.axes import Axis

GROUPS = 8  # each has its own colour and shape


class Status(IntEnum):
    PLAIN = 0
    FLAGGED = 1
    DROPPED = 2


@dataclass
class Points:
    x: ArrayLike
    y: ArrayLike
    items: Ints | None = None  # for each point, its place in the scene's names; such points can be clicked
    group: ArrayLike = 0
    status: ArrayLike = Status.PLAIN
    size: float = 1.0


@dataclass
class Line:
    """A NaN lifts the pen."""

    x: ArrayLike
    y: ArrayLike
    tone: str = "ink"
    dashed: bool = False
    width: float = 2.0
    filled: bool = False  # then it is the outline of a pale area


@dataclass
class Bars:
    left: ArrayLike
    right: ArrayLike
    bottom: ArrayLike
    top: ArrayLike
    tone: str = "group0"


@dataclass
class Labels:
    """Text beside places. Where labels would collide, the earlier one wins."""

    x: ArrayLike
    y: ArrayLike
    text: Sequence[str]
    tone: str = "ink"
    lift: float = 0.0  # lines straight above its place, or below if negative. By default it goes where there is room


Mark: TypeAlias = Points | Line | Bars | Labels


def segments(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, tone: str = "muted", width: float = 1.0
) -> Line:
    ends = np.stack(np.broadcast_arrays(x0, x1, np.nan, y0, y1, np.nan), axis=-1)
    return Line(ends[..., :3].ravel(), ends[..., 3:].ravel(), tone, width=width)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, tone: str) -> Line:
    """The area between two curves."""
    return Line(np.concatenate([x, np.flip(x)]), np.concatenate([low, np.flip(high)]), tone, filled=True)


def level(x: Axis, y: float, tone: str = "muted", dashed: bool = False) -> Line:
    """A horizontal rule."""
    return Line([x.low, x.high], [y, y], tone, dashed, 1.0)


def upright(x: float, y: Axis, tone: str = "muted", dashed: bool = False, width: float = 1.0) -> Line:
    """A vertical rule."""
    return Line([x, x], [y.low, y.high], tone, dashed, width)


def straight(x: Axis, intercept: float, slope: float, tone: str = "ink", dashed: bool = False) -> Line:
    return Line([x.low, x.high], [intercept + slope * x.low, intercept + slope * x.high], tone, dashed)
