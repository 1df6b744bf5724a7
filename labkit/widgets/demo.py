"""What the simulations share: a slider for each argument of a scene, and a button for fresh noise."""

from collections.abc import Callable, Mapping

from labkit.charts.scene import Scene
from labkit.errors import require_choice, require_whole
from labkit.regression.resampling import MOST_SEED
from labkit.widgets.controls import Slider
from labkit.widgets.view import View


class Demo(View):
    def __init__(
        self, pages: Mapping[str, Callable[..., Scene]], seed: int, page: str | None = None, **sliders: Slider
    ) -> None:
        require_whole("seed", seed, 0, MOST_SEED)
        super().__init__(list(pages), page)
        self._scenes, self._given, self._first_seed, self.seed = pages, sliders, seed, seed
        self.sliders = {name: self.slider(name, slider) for name, slider in sliders.items()}
        again = self.button("New sample", "Draw fresh noise", self._draw_again)
        self.lay_out(
            list(self.sliders.values()), corner=[again, self.button("Reset", "Go back to the start", self._reset)]
        )

    def scene(self) -> Scene:
        return self._scenes[self.pages.value](
            seed=self.seed, **{name: round(each.value, 9) for name, each in self.sliders.items()}
        )

    def code(self, language: str = "labkit") -> str:
        """The call that starts this simulation as it is now."""
        require_choice("language", language, self.languages)
        settings = "".join(f"{name}={round(each.value, 9)}, " for name, each in self.sliders.items())
        page = f', page="{self.pages.value}"' * (self.pages.index > 0)
        return f"import labkit as lk\n\nlk.{type(self).__name__}({settings}seed={self.seed}{page})\n"

    def on_step(self, by: int) -> None:
        """A clicker moves the first slider."""
        with self.syncing():
            slider = next(iter(self.sliders.values()))
            slider.value = round(slider.value + by * slider.step, 9)

    def _draw_again(self) -> None:
        self.seed = (self.seed + 1) % MOST_SEED

    def _reset(self) -> None:
        self.seed = self._first_seed
        with self.syncing():
            for name, slider in self.sliders.items():
                slider.value = self._given[name].value
