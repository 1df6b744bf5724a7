"""The simulations. The arguments of each are where its sliders start."""

from labkit.charts.demos import garbage, measurement, omission
from labkit.simulation.garbage import MOST_CASES, MOST_PREDICTORS
from labkit.widgets.controls import Slider
from labkit.widgets.demo import Demo


def _cases(n: int, least: int) -> Slider:
    return Slider("n", n, least, MOST_CASES, 1)


def _candidates(k: int) -> Slider:
    return Slider("k", k, 2, MOST_PREDICTORS, 1)


def _real_slope(slope: float) -> Slider:
    return Slider("Slope of x1", slope, 0, 1, 0.05)


class OmittedVariableDemo(Demo):
    """Leave x2 out of y = x1 + β2 x2 + error, and see the bias that it costs and the variance that it saves."""

    def __init__(
        self, *, coefficient: float = 0.6, correlation: float = 0.8, n: int = 30, seed: int = 0, page: str | None = None
    ) -> None:
        super().__init__(
            omission.OMISSION_PAGES,
            seed,
            page,
            coefficient=Slider("β2", coefficient, 0, 1, 0.05),
            correlation=Slider("Correlation of x1 and x2", correlation, -0.9, 0.9, 0.1),
            n=_cases(n, 10),
        )


class ConfoundingDemo(Demo):
    """An observational study beside a randomised one, with the same hidden variable at work in both."""

    def __init__(self, *, effect: float = 0.0, link: float = 0.7, n: int = 50, seed: int = 0) -> None:
        super().__init__(
            {"Confounding": omission.confounding_scene},
            seed,
            effect=Slider("True effect", effect, -0.5, 1, 0.1),
            link=Slider("Link of x to the hidden", link, -0.9, 0.9, 0.1),
            n=_cases(n, 10),
        )


class GarbageDemo(Demo):
    """Add columns of noise to a model, and watch R² climb while PRESS does not follow."""

    def __init__(self, *, added: int = 0, n: int = 30, seed: int = 0) -> None:
        columns = Slider("Noise columns", added, 0, MOST_PREDICTORS, 1)
        super().__init__({"Garbage predictors": garbage.padding_scene}, seed, added=columns, n=_cases(n, 10))


class NoiseSelectionDemo(Demo):
    """Stepwise selection among k predictors that are all noise, or all but x1. n may be less than k."""

    def __init__(self, *, n: int = 50, k: int = 20, threshold: float = 0.15, slope: float = 0.0, seed: int = 0) -> None:
        super().__init__(
            {"Selection from noise": garbage.noise_search_scene},
            seed,
            n=_cases(n, 15),
            k=_candidates(k),
            threshold=Slider("p to enter", threshold, 0.01, 0.15, 0.01),
            slope=_real_slope(slope),
        )


class CrossValidationDemo(Demo):
    """Cross-validation with the selection inside each fold, beside the flattering version with it outside."""

    def __init__(self, *, n: int = 50, k: int = 40, slope: float = 0.0, seed: int = 0) -> None:
        super().__init__(
            {"Honest error": garbage.validation_scene},
            seed,
            n=_cases(n, 20),
            k=_candidates(k),
            slope=_real_slope(slope),
        )


class WeightsDemo(Demo):
    """Weighted beside ordinary least squares, where the errors' spread grows as x^growth and weights are 1/x^power."""

    def __init__(self, *, growth: float = 1.0, power: float = 0.0, seed: int = 0) -> None:
        super().__init__(
            {"Weighted least squares": measurement.weights_scene},
            seed,
            growth=Slider("Power of x in the SD", growth, 0, 2, 0.25),
            power=Slider("Power of 1/x in the weights", power, 0, 4, 0.25),
        )


class MeasurementErrorDemo(Demo):
    """Error in x flattens the least-squares line. Deming regression allows for it."""

    def __init__(self, *, error: float = 0.0, seed: int = 0) -> None:
        super().__init__({"Error in x": measurement.blur_scene}, seed, error=Slider("Error in x", error, 0, 1.5, 0.05))


class CorrelationDemo(Demo):
    """One relationship, and the different correlations that a study's range and precision make of it."""

    def __init__(self, *, share: float = 1.0, error: float = 0.0, seed: int = 0) -> None:
        super().__init__(
            {"Range and precision": measurement.range_scene},
            seed,
            share=Slider("Share of the range", share, 0.1, 1, 0.05),
            error=Slider("Error in y", error, 0, 1.5, 0.05),
        )
