"""The kinds of array that the module passes around."""

from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]


class SideBySide:
    """For a dataclass of arrays that have a row for each model. numpy works on many rows nearly as fast as on one."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(*(each[rows] for each in vars(self).values()))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        fields = zip(*(vars(each).values() for each in parts), strict=True)
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, fields))
