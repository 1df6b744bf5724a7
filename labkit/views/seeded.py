"""What the views that draw random samples share."""

from dataclasses import dataclass, replace
from typing import Self

from labkit.errors import require_whole
from labkit.regression.resampling import MOST_SEED
from labkit.views.screen import Screen


@dataclass(frozen=True, kw_only=True)
class Seeded(Screen):
    seed: int = 0

    @property
    def next_seed(self) -> int:
        return (self.seed + 1) % MOST_SEED

    def on_seed(self, seed: int) -> Self:
        require_whole("seed", seed, 0, MOST_SEED)
        return replace(self, seed=int(seed))
