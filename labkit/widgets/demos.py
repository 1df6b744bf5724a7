"""The simulations. The arguments of each are where its sliders start."""

from labkit.api.results import documented
from labkit.notebook.view import View
from labkit.views.demos import screens


@documented()
class OmittedVariableDemo(View):
    """Leave x2 out of y = x1 + β2 x2 + error, and see the bias that it costs and the variance that it saves.

    Parameters
    ----------
    coefficient : float
        β2, the true slope of the variable that is left out.
    correlation : float
        That of x1 and x2.
    n : int
        How many cases a sample has.
    $seed
    $page

    Examples
    --------
    >>> lk.OmittedVariableDemo(coefficient=0.5)
    OmittedVariableDemo: run this cell in JupyterLab to use it
    """

    def __init__(
        self, *, coefficient: float = 0.6, correlation: float = 0.8, n: int = 30, seed: int = 0, page: str | None = None
    ) -> None:
        super().__init__(
            screens.OmittedVariableScreen, coefficient=coefficient, correlation=correlation, n=n, seed=seed, page=page
        )


@documented()
class ConfoundingDemo(View):
    """An observational study beside a randomised one, with the same hidden variable at work in both.

    Parameters
    ----------
    effect : float
        The true effect of x on y.
    link : float
        The correlation of x with the hidden variable, where x is only observed.
    n : int
        How many cases a sample has.
    $seed

    Examples
    --------
    >>> lk.ConfoundingDemo(effect=0.5)
    ConfoundingDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, effect: float = 0.0, link: float = 0.7, n: int = 50, seed: int = 0) -> None:
        super().__init__(screens.ConfoundingScreen, effect=effect, link=link, n=n, seed=seed)


@documented()
class GarbageDemo(View):
    """Add columns of noise to a model, and watch R² climb while PRESS does not follow.

    Parameters
    ----------
    added : int
        How many columns of noise the model has.
    n : int
        How many cases a sample has.
    $seed

    Examples
    --------
    >>> lk.GarbageDemo(added=5)
    GarbageDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, added: int = 0, n: int = 30, seed: int = 0) -> None:
        super().__init__(screens.GarbageScreen, added=added, n=n, seed=seed)


@documented()
class NoiseSelectionDemo(View):
    """Stepwise selection among k predictors that are all noise, or all but x1. n may be less than k.

    Parameters
    ----------
    n : int
        How many cases a sample has.
    k : int
        How many candidate predictors there are.
    threshold : float
        The p-value to enter.
    slope : float
        The true slope of x1. At 0, every predictor is noise.
    $seed

    Examples
    --------
    >>> lk.NoiseSelectionDemo(n=55)
    NoiseSelectionDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, n: int = 50, k: int = 20, threshold: float = 0.15, slope: float = 0.0, seed: int = 0) -> None:
        super().__init__(screens.NoiseSelectionScreen, n=n, k=k, threshold=threshold, slope=slope, seed=seed)


@documented()
class CrossValidationDemo(View):
    """Cross-validation with the selection inside each fold, beside the flattering version with it outside.

    Parameters
    ----------
    n : int
        How many cases a sample has.
    k : int
        How many candidate predictors there are.
    slope : float
        The true slope of x1. At 0, every predictor is noise.
    $seed

    Examples
    --------
    >>> lk.CrossValidationDemo(n=55)
    CrossValidationDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, n: int = 50, k: int = 40, slope: float = 0.0, seed: int = 0) -> None:
        super().__init__(screens.CrossValidationScreen, n=n, k=k, slope=slope, seed=seed)


@documented()
class WeightsDemo(View):
    """Weighted beside ordinary least squares, where the errors spread out as x grows.

    Parameters
    ----------
    growth : float
        The errors' SD is x to this power.
    power : float
        The weights are 1/x to this power. Twice `growth` is right.
    $seed

    Examples
    --------
    >>> lk.WeightsDemo(growth=0.5)
    WeightsDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, growth: float = 1.0, power: float = 0.0, seed: int = 0) -> None:
        super().__init__(screens.WeightsScreen, growth=growth, power=power, seed=seed)


@documented()
class MeasurementErrorDemo(View):
    """Error in x flattens the least-squares line. Deming regression allows for it.

    Parameters
    ----------
    error : float
        The SD of the error in x.
    $seed

    Examples
    --------
    >>> lk.MeasurementErrorDemo(error=0.5)
    MeasurementErrorDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, error: float = 0.0, seed: int = 0) -> None:
        super().__init__(screens.MeasurementErrorScreen, error=error, seed=seed)


@documented()
class CorrelationDemo(View):
    """One relationship, and the different correlations that a study's range and precision make of it.

    Parameters
    ----------
    share : float
        How much of the range of x the study covers.
    error : float
        The SD of the error in measuring y.
    $seed

    Examples
    --------
    >>> lk.CorrelationDemo(share=0.5)
    CorrelationDemo: run this cell in JupyterLab to use it
    """

    def __init__(self, *, share: float = 1.0, error: float = 0.0, seed: int = 0) -> None:
        super().__init__(screens.CorrelationScreen, share=share, error=error, seed=seed)
