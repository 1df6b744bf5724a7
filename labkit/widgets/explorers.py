"""The views of a table. Each takes a formula and the table, or an Analysis to share."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from labkit.api.results import documented
from labkit.api.selection import Path
from labkit.formula.design import Weights
from labkit.notebook.view import View
from labkit.session.analysis import Analysis
from labkit.views.box_cox import BoxCoxScreen
from labkit.views.builder import BuilderScreen
from labkit.views.collinearity import CollinearityScreen
from labkit.views.huber import HuberScreen
from labkit.views.influence.screen import InfluenceScreen
from labkit.views.partial import PartialScreen
from labkit.views.profiler import ProfilerScreen
from labkit.views.ridge import RidgeScreen
from labkit.views.scatter import ScatterScreen
from labkit.views.stability import StabilityScreen
from labkit.views.stepper.screen import StepperScreen
from labkit.views.subsets.screen import SubsetScreen
from labkit.views.validation import ValidationScreen

Source: TypeAlias = str | Analysis
Data: TypeAlias = pd.DataFrame | None
Names: TypeAlias = str | Iterable[str] | None


@documented()
class ScatterMatrix(View):
    """Every pair of the formula's numeric columns, with a log switch for each; and boxplots, if it has factors.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    log : str or list of str, optional
        The columns that start on a log scale. By default, those that the formula takes the log of.
    $page

    Examples
    --------
    >>> lk.ScatterMatrix("Brain ~ Body", mammals, log=["Brain", "Body"]).dropped
    ()
    """

    def __init__(
        self, formula: Source, data: Data = None, *, log: Names = None, weights: Weights = None, page: str | None = None
    ) -> None:
        super().__init__(ScatterScreen, formula, data, weights=weights, log=log, page=page)


@documented()
class ModelBuilder(View):
    """Switch terms on and off, and watch the intervals, VIFs, correlations and criteria move.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    terms : str or list of str, optional
        Those that are switched on at first. By default, all.
    $page

    Examples
    --------
    >>> lk.ModelBuilder("y ~ .", cement, terms=["x1", "x2"]).fit.formula
    'y ~ x1 + x2'
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        terms: Names = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(BuilderScreen, formula, data, weights=weights, page=page, terms=terms)


@documented()
class SelectionStepper(View):
    """Step through forward, backward or stepwise selection, and see why each term enters or leaves.

    Stepping only previews models. "Use this model" makes one the Analysis's own.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    $method
    $criterion
    $keep
    $max_steps
    predict : bool
        Hide each step's statistics until you have guessed the next move.
    $page

    Examples
    --------
    >>> lk.SelectionStepper("y ~ .", cement, method="backward").path.terms
    ('x1', 'x2')
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        method: str | None = None,
        criterion: str | None = None,
        enter: float | None = None,
        remove: float | None = None,
        keep: Names = None,
        max_steps: int | None = None,
        weights: Weights = None,
        page: str | None = None,
        predict: bool | None = None,
    ) -> None:
        rule = {"method": method, "criterion": criterion, "enter": enter, "remove": remove, "max_steps": max_steps}
        super().__init__(
            StepperScreen, formula, data, weights=weights, page=page, predict=predict, select=rule | {"keep": keep}
        )

    @property
    def path(self) -> Path:
        """The whole selection."""
        return self.analysis.path


@documented()
class SubsetExplorer(View):
    """Every subset model at once, by any criterion, with the three methods' paths. Click a model to use it.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    criterion : {"cp", "r2", "adj_r2", "ms_resid", "aic", "bic", "press"}
        The one that is plotted first.
    $keep
    $page

    Examples
    --------
    >>> lk.SubsetExplorer("y ~ .", cement, criterion="bic").fit.p
    5
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        criterion: str | None = None,
        keep: Names = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(
            SubsetScreen, formula, data, weights=weights, page=page, criterion=criterion, select={"keep": keep}
        )


@documented()
class InfluenceExplorer(View):
    """Click points to drop them, and watch the fit, the p-values and the VIFs move.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    against : str, optional
        An entry of the "Plot against" menu.
    measure : {"cooks_d", "leverage", "studentized", "dffits", "covratio"}
        What "Case by case" shows. It may also be "dfbetas", a space, and a coefficient's name.
    predict : bool
        A click first asks which way a slope will move.
    $page

    Examples
    --------
    >>> lk.InfluenceExplorer("Metabol ~ Gastric * Sex", people, page="Case by case").fit.n
    32
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        against: str | None = None,
        measure: str | None = None,
        weights: Weights = None,
        page: str | None = None,
        predict: bool | None = None,
    ) -> None:
        settings = {"page": page, "against": against, "measure": measure, "predict": predict}
        super().__init__(InfluenceScreen, formula, data, weights=weights, **settings)


@documented()
class PartialResidualExplorer(View):
    """Build a term's partial residual plot in four stages, and read it beside the added-variable plot.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    term : str, optional
        The numeric term to start with.
    $page

    Examples
    --------
    >>> lk.PartialResidualExplorer("y ~ x1 + x2", cement, term="x2").fit.p
    3
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        term: str | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(PartialScreen, formula, data, weights=weights, page=page, first_term=term)


@documented()
class CollinearityExplorer(View):
    """Two terms that overlap, and the joint confidence ellipse of their slopes beside the two separate intervals.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    terms : list of str, optional
        The two numeric terms to start with. By default, the two that overlap most.

    Examples
    --------
    >>> lk.CollinearityExplorer("y ~ .", cement, terms=["x1", "x3"]).fit.p
    5
    """

    def __init__(self, formula: Source, data: Data = None, *, terms: Names = None, weights: Weights = None) -> None:
        super().__init__(CollinearityScreen, formula, data, weights=weights, pair=terms)


@documented()
class StabilityExplorer(View):
    """Would another sample choose the same model? Repeats the selection in bootstrap samples, and without each case.

    It draws 1,000 samples, or as few as 100 for a large table.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    $seed
    $page

    Examples
    --------
    >>> "seed=7" in lk.StabilityExplorer("y ~ .", cement, seed=7).code()
    True
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        seed: int | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(StabilityScreen, formula, data, weights=weights, page=page, seed=seed)


@documented()
class BoxCoxExplorer(View):
    """Slide the response through its powers, and watch the residuals. `fit` is that of the power on screen.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    power : float
        From −2 to 2. By default 1, which changes nothing. 0 is the log.

    Examples
    --------
    >>> lk.BoxCoxExplorer("Brain ~ Gestation", mammals, power=0).fit.formula
    'log(Brain) ~ Gestation'
    """

    def __init__(
        self, formula: Source, data: Data = None, *, power: float | None = None, weights: Weights = None
    ) -> None:
        super().__init__(BoxCoxScreen, formula, data, weights=weights, power=power)


@documented()
class HuberExplorer(View):
    """Drag a point, and watch Huber's line hold while least squares follows. It takes one numeric predictor.

    Parameters
    ----------
    $formula_or_analysis

    Examples
    --------
    >>> lk.HuberExplorer("y ~ x4", cement).fit.n
    13
    """

    def __init__(self, formula: Source, data: Data = None) -> None:
        super().__init__(HuberScreen, formula, data)


@documented()
class RidgeExplorer(View):
    """Each slope as the penalty grows: by ridge regression, and by the lasso beside a stepwise search.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    penalty : float
        That of the page which opens. Ridge's runs from 0, which is least squares and the default, to 1.
    page : {"Ridge regression", "Lasso"}

    Examples
    --------
    >>> "0.02" in lk.RidgeExplorer("y ~ .", cement, penalty=0.02).code()
    True
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        penalty: float | None = None,
        weights: Weights = None,
        page: str | None = None,
    ) -> None:
        super().__init__(RidgeScreen, formula, data, weights=weights, page=page, penalty=penalty)


@documented()
class ValidationExplorer(View):
    """Training, cross-validated and test error by the size of the model. The test error is hidden until you commit.

    `fit` is the model of the size on screen, fitted to the training cases.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    test : float
        The share of the cases to set aside; 0.3 by default.
    $seed

    Examples
    --------
    >>> lk.ValidationExplorer("log(Brain) ~ log(Body) + log(Litter)", mammals).fit.n
    67
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        test: float | None = None,
        seed: int | None = None,
        weights: Weights = None,
    ) -> None:
        super().__init__(ValidationScreen, formula, data, weights=weights, test=test, seed=seed)


@documented()
class Profiler(View):
    """The prediction against each predictor, with a value to drag in each panel. It says when that is an extrapolation.

    A logged response is shown in its own units.

    Parameters
    ----------
    $formula_or_analysis
    $weights
    at : dict, optional
        Where the predictors start. By default a number is at its median, and a factor at its commonest level.
    interval : {"confidence", "prediction"}
        Whether the band is for the mean, or for one new case.

    Examples
    --------
    >>> print(lk.Profiler("y ~ x1 + x2", cement, at={"x1": 10}).code().splitlines()[-1])
    fit.predict({'x1': 10.0, 'x2': 52.0}, "confidence")
    """

    def __init__(
        self,
        formula: Source,
        data: Data = None,
        *,
        at: Mapping[str, Any] | None = None,
        interval: str | None = None,
        weights: Weights = None,
    ) -> None:
        super().__init__(ProfilerScreen, formula, data, weights=weights, at=at, interval=interval)
