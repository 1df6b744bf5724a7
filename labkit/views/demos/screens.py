"""The simulations: each is a function that draws a scene, and a slider for each of that function's arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from labkit.errors import require_choice
from labkit.scene.controls import Button, Control, Slider
from labkit.scene.panels import Scene
from labkit.simulation.garbage import MOST_CASES, MOST_PREDICTORS
from labkit.views.demos import garbage, measurement, omission
from labkit.views.seeded import Seeded


@dataclass(frozen=True, kw_only=True)
class DemoScreen(Seeded):
    scene: ClassVar[Callable[..., Scene]]
    sliders: ClassVar[tuple[Slider, ...]]
    languages: ClassVar[Mapping[str, str]] = {"labkit": "labkit"}
    code_hint = "Paste this into a cell to start where you are now."

    def arguments(self) -> dict[str, Any]:
        return {slider.name: getattr(self, slider.name) for slider in self.sliders} | {"seed": self.seed}

    def draw(self) -> Scene:
        return type(self).scene(**self.arguments())

    def controls(self) -> list[list[Control]]:
        return [[replace(slider, value=getattr(self, slider.name)) for slider in self.sliders]]

    def top_controls(self) -> list[Control]:
        again = Button("seed", "New sample", self.next_seed, tip="Draw fresh noise")
        return [*super().top_controls(), again]

    def code(self, language: str) -> str:
        """The call that starts this simulation as it is now."""
        require_choice("language", language, self.languages)
        arguments = ", ".join(f"{name}={value}" for name, value in self.arguments().items())
        page = "" if self.page == self.pages()[0] else f', page="{self.page}"'
        return f"import labkit as lk\n\nlk.{type(self).__name__.removesuffix('Screen')}Demo({arguments}{page})\n"


def _slider(name: str, label: str, least: float, most: float, step: float = 1) -> Slider:
    return Slider(name, label, None, least, most, step)


_CANDIDATES, _REAL_SLOPE = _slider("k", "k", 2, MOST_PREDICTORS), _slider("slope", "Slope of x1", 0, 1, 0.05)


@dataclass(frozen=True, kw_only=True)
class OmittedVariableScreen(DemoScreen):
    coefficient: float = 0.6
    correlation: float = 0.8
    n: int = 30

    title = "Omitted variable"
    sliders = (
        Slider("coefficient", "β2", None, 0, 1, 0.05, stride=-0.1),
        _slider("correlation", "Correlation of x1 and x2", -0.9, 0.9, 0.1),
        _slider("n", "n", 10, MOST_CASES),
    )

    def pages(self) -> tuple[str, ...]:
        return tuple(omission.OMISSION_PAGES)

    def turned(self, by: int) -> Self:
        """On each page, a clicker takes β2 down through the break-even point."""
        screen = super().turned(by)
        return replace(screen, coefficient=type(self).coefficient) if screen.page != self.page else screen

    def draw(self) -> Scene:
        return omission.OMISSION_PAGES[self.page](**self.arguments())


@dataclass(frozen=True, kw_only=True)
class ConfoundingScreen(DemoScreen):
    effect: float = 0.0
    link: float = 0.7
    n: int = 50

    title = "Confounding"
    scene = omission.confounding_scene
    sliders = (
        _slider("effect", "True effect", -0.5, 1, 0.1),
        _slider("link", "Link of x to the hidden", -0.9, 0.9, 0.1),
        _slider("n", "n", 10, MOST_CASES),
    )


@dataclass(frozen=True, kw_only=True)
class GarbageScreen(DemoScreen):
    added: int = 0
    n: int = 30

    title = "Garbage predictors"
    scene = garbage.padding_scene
    sliders = (_slider("added", "Noise columns", 0, MOST_PREDICTORS), _slider("n", "n", 10, MOST_CASES))


@dataclass(frozen=True, kw_only=True)
class NoiseSelectionScreen(DemoScreen):
    n: int = 50
    k: int = 20
    threshold: float = 0.15
    slope: float = 0.0

    title = "Selection from noise"
    scene = garbage.noise_search_scene
    sliders = (
        _slider("n", "n", 15, MOST_CASES),
        _CANDIDATES,
        _slider("threshold", "p to enter", 0.01, 0.15, 0.01),
        _REAL_SLOPE,
    )


@dataclass(frozen=True, kw_only=True)
class CrossValidationScreen(DemoScreen):
    n: int = 50
    k: int = 40
    slope: float = 0.0

    title = "Honest error"
    scene = garbage.validation_scene
    sliders = (_slider("n", "n", 20, MOST_CASES), _CANDIDATES, _REAL_SLOPE)


@dataclass(frozen=True, kw_only=True)
class WeightsScreen(DemoScreen):
    growth: float = 1.0
    power: float = 0.0

    title = "Weighted least squares"
    scene = measurement.weights_scene
    sliders = (
        _slider("growth", "Power of x in the SD", 0, 2, 0.25),
        _slider("power", "Power of 1/x in the weights", 0, 4, 0.25),
    )


@dataclass(frozen=True, kw_only=True)
class MeasurementErrorScreen(DemoScreen):
    error: float = 0.0

    title = "Error in x"
    scene = measurement.blur_scene
    sliders = (_slider("error", "Error in x", 0, 1.5, 0.05),)


@dataclass(frozen=True, kw_only=True)
class CorrelationScreen(DemoScreen):
    share: float = 1.0
    error: float = 0.0

    title = "Range and precision"
    scene = measurement.range_scene
    sliders = (
        Slider("share", "Share of the range", None, 0.1, 1, 0.05, stride=-0.1),
        _slider("error", "Error in y", 0, 1.5, 0.05),
    )
