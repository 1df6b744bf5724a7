"""lk.ols, the Fit that it gives, and lk.compare."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from labkit import formats
from labkit.api import predictions
from labkit.api.results import Result, documented, frozen, table
from labkit.api.tables import Table, noted, numbers
from labkit.engine.arrays import Floats
from labkit.engine.qr import Columns, solve
from labkit.errors import ModelError, require_choice, suggestion
from labkit.formula.coding import coefficient_spellings
from labkit.formula.design import Cases, Weights, build_design
from labkit.formula.scales import in_own_units
from labkit.habits import OF_A_FIT, explains_keywords
from labkit.regression import anova, collinearity
from labkit.regression.criteria import criteria_of
from labkit.regression.influence import Influence
from labkit.regression.least_squares import LeastSquares
from labkit.regression.partial import partial_residuals
from labkit.text import summary
from labkit.text.verdicts import HOW_JUDGED, findings

_INTERVAL = ["estimate", "std_error", "ci_low", "ci_high"]


@explains_keywords
@documented()
def ols(formula: str, data: pd.DataFrame, weights: Weights = None) -> "Fit":
    """Fit a linear model by least squares.

    Parameters
    ----------
    $formula_and_data
    $weights

    Returns
    -------
    Fit
        It shows as its table of coefficients. Its `left_out` lists any cases that were not used.

    Examples
    --------
    >>> lk.ols("y ~ x1 + x2", cement).coefficients().estimate.round(3).to_dict()
    {'Intercept': 52.577, 'x1': 1.468, 'x2': 0.662}
    """
    return Fit(LeastSquares(build_design(formula, data, weights)))


class Fit(Result):
    """A least-squares fit, as `lk.ols` gives it. It never changes: its methods return new tables or new fits.

    Attributes
    ----------
    formula : str
        With every term spelled out.
    terms, names : tuple of str
        The terms, and the coefficients. A factor is one term with several coefficients.
    n, p, df_resid : int
        The number of cases, of estimated coefficients with the intercept, and n − p.
    ss_resid, sigma : float
        The residual sum of squares, and the estimate of the errors' standard deviation.
    estimates, fitted, residual : numpy.ndarray
        Read-only arrays, by coefficient or by case.
    left_out : dict
        The labels of the table's rows that are not in the fit, by cause.
    aliased : dict
        The coefficients that have no estimate, each with those whose columns add up to its own.

    Examples
    --------
    >>> fit = lk.ols("y ~ x1 + x2", cement)
    >>> fit.n, fit.terms, round(fit.sigma, 3)
    (13, ('x1', 'x2'), 2.406)
    """

    _fit: LeastSquares
    terms: tuple[str, ...]
    names: tuple[str, ...]
    n: int
    p: int
    df_resid: int
    ss_resid: float
    sigma: float

    def __init__(self, fit: LeastSquares) -> None:
        plain = ("terms", "names", "n", "p", "df_resid", "ss_resid", "sigma")
        super().__init__(_fit=fit, **{name: getattr(fit, name) for name in plain})

    formula = property(lambda self: str(self._fit.formula), doc="The formula, with every term spelled out.")
    estimates = property(lambda self: frozen(self._fit.estimates), doc="The estimates, in the order of `names`.")
    fitted = property(lambda self: frozen(self._fit.fitted), doc="Each case's fitted value.")
    residual = property(lambda self: frozen(self._fit.residual), doc="Each case's response, less its fitted value.")
    aliased = property(lambda self: self._fit.aliased, doc="The coefficients that other columns determine.")

    @property
    def left_out(self) -> dict[str, list[Any]]:
        """The labels of the table's rows that are not in the fit, by cause."""
        return {cause: labels.tolist() for cause, labels in self._fit.design.left_out.items()}

    @explains_keywords
    @documented()
    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """The coefficients, each with its test and its interval.

        Each is the change in the mean response for one more unit of its predictor, with the others held fixed.

        Parameters
        ----------
        $level

        Returns
        -------
        pandas.DataFrame
            A row per coefficient: estimate, std_error, t, p_value, ci_low and ci_high.

        Examples
        --------
        >>> lk.ols("y ~ x1 + x2", cement).coefficients().loc["x1", ["ci_low", "ci_high"]].round(2).tolist()
        [1.2, 1.74]
        """
        return table(self._fit.t_test(self._fit.estimates, self._fit.std_errors, level), self.names)

    def statistics(self) -> "pd.Series[float]":
        """The model as a whole. AIC and BIC are those of R's AIC() and BIC().

        Returns
        -------
        pandas.Series
            n, df_resid, ss_resid, sigma, r2, adj_r2, f, p_value, aic, bic, press and pred_r2.

        Examples
        --------
        >>> lk.ols("y ~ x1 + x2", cement).statistics()[["r2", "press"]].round(2).tolist()
        [0.98, 93.88]
        """
        criteria, test = criteria_of(self._fit, self._fit), anova.overall(self._fit)
        values = {"n": self.n, "df_resid": self.df_resid, "ss_resid": self.ss_resid, "sigma": self.sigma}
        values |= {"r2": criteria["r2"], "adj_r2": criteria["adj_r2"], "f": test.f, "p_value": test.p_value}
        values |= {name: criteria[name] for name in ("aic", "bic", "press")}
        return numbers(values | {"pred_r2": 1 - criteria["press"] / self._fit.ss_total})

    def criteria(self, full: "Fit | None" = None) -> "pd.Series[float]":
        """The numbers by which models are compared.

        Parameters
        ----------
        full : Fit, optional
            The model from which Cp takes σ². By default that is the formula which this model was selected from, or
            else this model, whose Cp is then p.

        Returns
        -------
        pandas.Series
            p, ss_resid, r2, adj_r2, ms_resid, cp, aic, bic and press.

        Examples
        --------
        >>> print(lk.ols("y ~ x1 + x2", cement).criteria(lk.ols("y ~ .", cement)).cp.round(2))
        2.68
        """
        largest = LeastSquares(self._fit.candidates) if full is None else _nested(self, full)[1]
        return numbers(criteria_of(self._fit, largest))

    def influence(self) -> pd.DataFrame:
        """What each case does to the fit.

        Look at cases with leverage over 2p/n, a studentized residual beyond ±2, or Cook's D over 4/n; a D over 1 is
        large. `standardized` divides by the fit's σ, and `studentized` by the σ of the fit without that case.

        Returns
        -------
        pandas.DataFrame
            A row per case: fitted, residual, leverage, standardized, studentized, cooks_d, dffits and covratio.

        Examples
        --------
        >>> lk.ols("Metabol ~ Gastric * Sex", people).influence().cooks_d.nlargest(2).round(2).to_dict()
        {32: 1.17, 31: 0.96}
        """
        fit, measures = self._fit, Influence(self._fit)
        scaled = ("leverage", "standardized", "studentized", "cooks_d", "dffits", "covratio")
        columns = {"fitted": fit.fitted, "residual": fit.residual} | {name: getattr(measures, name) for name in scaled}
        return table(columns, fit.design.cases)

    def dfbetas(self) -> pd.DataFrame:
        """How far each case moves each coefficient, in standard errors. Look beyond ±2/√n.

        Returns
        -------
        pandas.DataFrame
            A row per case, and a column per coefficient.

        Examples
        --------
        >>> print(lk.ols("Metabol ~ Gastric * Sex", people).dfbetas()["Gastric"].idxmax())
        32
        """
        return table(Influence(self._fit).dfbetas(), self._fit.design.cases, self.names)

    def vif(self) -> pd.DataFrame:
        """Each term's variance inflation factor.

        A VIF of 9 means that overlap with the other terms makes the slope's variance 9 times, and its standard error
        3 times, what it would be without that overlap. Over 5 is moderate and over 10 serious, by convention.
        A term with several columns gets the generalised VIF; hold se_inflation squared to those thresholds.
        Without an intercept the VIFs are uncentred.

        Returns
        -------
        pandas.DataFrame
            A row per term: vif, df and se_inflation.

        Examples
        --------
        >>> lk.ols("y ~ .", cement).vif().vif.round(1).tolist()
        [38.5, 254.4, 46.9, 282.5]
        """
        vif, df = collinearity.vif(self._fit), list(map(len, self._fit.groups))
        vifs = table({"vif": vif, "df": df, "se_inflation": collinearity.se_inflation(self._fit, vif)}, self.terms)
        vifs = vifs if self._fit.formula.intercept else vifs.rename_axis(columns="uncentred")
        return noted(vifs, *summary.vif_notes(df))

    @explains_keywords
    def anova(self, kind: str = "overall") -> pd.DataFrame:
        """An analysis of variance.

        Parameters
        ----------
        kind : {"overall", "sequential", "partial"}
            "overall" sets the whole model against the residual. "sequential" credits each term with what it adds to
            those before it. "partial" credits it with what it adds to all the terms that do not contain it.

        Returns
        -------
        pandas.DataFrame
            A row for the model or for each term, and one for the residual: df, ss, ms, f and p_value.

        Examples
        --------
        >>> lk.ols("y ~ x1 + x2", cement).anova().ss.round(1).to_dict()
        {'Model': 2657.9, 'Residual': 57.9, 'Total': 2715.8}
        """
        require_choice("kind of ANOVA", kind, ("overall", "sequential", "partial"))
        fit, intercept = self._fit, self._fit.formula.intercept
        residual = anova.FTest(fit.df_resid, fit.ss_resid, fit.ms_resid, np.nan, np.nan)
        if kind != "overall":
            return Table([*getattr(anova, kind)(fit), residual], [*self.terms, "Residual"])
        total = anova.FTest(fit.n - intercept, fit.ss_total, np.nan, np.nan, np.nan)
        names = ["Model", "Residual", "Total" if intercept else "Total (uncentred)"]
        return Table([anova.overall(fit), residual, total], names)

    @explains_keywords
    @documented()
    def predict(
        self, new: predictions.NewCases, interval: str = "confidence", level: float = 0.95, scale: str = "model"
    ) -> pd.DataFrame:
        """Predict new cases. It warns of an extrapolation: a case with more leverage than any in the data.

        Parameters
        ----------
        $new
        interval : {"confidence", "prediction"}
            A "confidence" interval is for the mean response at those predictors. A "prediction" interval is for one
            new case (of weight 1), so it and its std_error include σ.
        $level
        $scale

        Returns
        -------
        pandas.DataFrame
            A row per new case: estimate, std_error, ci_low and ci_high. Once a transformation is undone the interval is
            lopsided, and there is no std_error.

        Examples
        --------
        >>> lk.ols("y ~ x1 + x2", cement).predict({"x1": [7, 11], "x2": [50, 50]}).estimate.round(1).tolist()
        [96.0, 101.8]
        """
        require_choice("interval", interval, ["confidence", "prediction"])
        fit, new, response = self._fit, predictions.as_table(new), self._fit.formula.response
        note, (values, complete) = predictions.scale_note(response, scale), predictions.design_of(fit).at(new)
        estimate, error = np.full((2, len(new)), np.nan)
        estimate[complete], error[complete] = fit.at(values, new.index[complete])
        test = fit.t_test(estimate, np.hypot(error, fit.sigma) if interval == "prediction" else error, level)
        columns = {name: test[name] for name in _INTERVAL}
        if scale == "original" and not response.is_column:
            columns = {name: in_own_units(response, each) for name, each in columns.items() if name != "std_error"}
        rows = fit.design.matrix(fit.columns, values, int(complete.sum()))
        predictions.warn_of_extrapolation(fit, new, complete, rows)
        return noted(table(columns, new.index), note)

    @documented()
    def score(self, test: predictions.NewCases, scale: str = "model", weights: Weights = None) -> "pd.Series[float]":
        """How well the model predicts cases that it has not seen.

        $scoring

        Examples
        --------
        >>> train, test = lk.split(mammals)
        >>> lk.ols("log(Brain) ~ log(Body)", train).score(test).index.tolist()
        ['n', 'rmse', 'mae', 'r2']
        """
        fit = self._fit
        return predictions.score(predictions.design_of(fit), lambda *new: fit.at(*new)[0], test, scale, weights)

    def check(self) -> pd.DataFrame:
        """Check each assumption against the residuals. Look at their plots too: a test sees only what it looks for.

        A verdict is "problem" only if the evidence is strong (p < 0.01) and the departure is large enough to matter.
        "real but small" is strong evidence of a harmless one. "a hint" is p < 0.05, which chance often gives.

        Returns
        -------
        pandas.DataFrame
            A row for each of curvature, curvature in each numeric term, spread, normality, order, outliers, influence
            and collinearity. The columns are verdict, size, meaning (the size in words), statistic, p_value and remedy.

        Examples
        --------
        >>> lk.ols("Volume ~ Diameter", lk.load_dataset("cherry_trees")).check().verdict["curvature"]
        'problem'
        """
        rows = {
            each.name: (each.verdict, each.test.size, each.meaning, each.test.statistic, each.test.p_value, each.remedy)
            for each in findings(self._fit)
        }
        columns = ["verdict", "size", "meaning", "statistic", "p_value", "remedy"]
        return noted(pd.DataFrame.from_dict(rows, "index", columns=columns), HOW_JUDGED, unshown=["size", "statistic"])

    def partial_residuals(self, term: str) -> "pd.Series[float]":
        """The residuals with one term's whole contribution, b·x, put back. They are not centred.

        Plotted against x they have the term's slope. A curve there calls for a transformation of x.

        Parameters
        ----------
        term : str
            One of the model's terms.

        Returns
        -------
        pandas.Series
            A value for each case.

        Examples
        --------
        >>> lk.ols("y ~ x1 + x2", cement).partial_residuals("x1").head(2).round(1).tolist()
        [8.7, 2.5]
        """
        return pd.Series(partial_residuals(self._fit, term), self._fit.design.cases.copy(), name="partial_residual")

    @documented()
    def combination(self, weights: Mapping[str, float], level: float = 0.95) -> "pd.Series[float]":
        """A weighted sum of coefficients, with its test against 0 and its interval.

        Parameters
        ----------
        weights : dict
            Each coefficient's multiplier. A factor's reference level may be named, and has the coefficient 0.
        $level

        Returns
        -------
        pandas.Series
            estimate, std_error, t, p_value, ci_low and ci_high.

        Examples
        --------
        >>> print(lk.ols("y ~ x1 + x2", cement).combination({"x1": 1, "x2": -1}).estimate.round(3))
        0.806
        """
        test = self._fit.t_test(*self._fit.linear(self._contrast(weights)[None]), level)
        return numbers({name: values[0] for name, values in test.items()})

    @documented()
    def ratio(
        self, numerator: Mapping[str, float], denominator: Mapping[str, float], level: float = 0.95
    ) -> "pd.Series[float]":
        """One combination of coefficients over another.

        The standard error is the delta method's. Trust it only when the denominator is many standard errors from 0.

        Parameters
        ----------
        numerator, denominator : dict
            Each coefficient's multiplier, as for `combination`.
        $level

        Returns
        -------
        pandas.Series
            estimate, std_error, ci_low and ci_high.

        Examples
        --------
        >>> print(lk.ols("y ~ x1 + x2", cement).ratio({"x1": 1}, {"x2": 1}).estimate.round(2))
        2.22
        """
        test = self._fit.t_test(*self._fit.ratio(self._contrast(numerator), self._contrast(denominator)), level)
        return numbers({name: test[name][0] for name in _INTERVAL})

    def without(self, cases: Cases) -> "Fit":
        """The same model, refitted without some cases.

        Parameters
        ----------
        cases : label or list of labels
            They go by the table's index, and never by position.

        Returns
        -------
        Fit

        Examples
        --------
        >>> lk.ols("Metabol ~ Gastric * Sex", people).without([31, 32]).n
        30
        """
        fit = self._fit
        return Fit(LeastSquares(fit.candidates.without(fit.design.rows(cases)), fit.term_positions))

    def summary(self) -> "Fit":
        """The fit itself, which shows as its table of coefficients and its overall statistics.

        Returns
        -------
        Fit

        Examples
        --------
        >>> print(str(lk.ols("y ~ x1 + x2", cement).summary()).splitlines()[-1])
        n = 13, σ = 2.406 on 10 df, R² = 0.9787, adjusted R² = 0.9744, F = 229.50 (p < 0.001)
        """
        return self

    if not TYPE_CHECKING:  # or any misspelt name would pass the type check

        def __getattr__(self, name):
            raise AttributeError(f"A labkit fit has no {name!r}. {OF_A_FIT.get(name, '')}".strip(), name=name, obj=self)

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        styles, found = {"t": formats.fixed, "p_value": formats.p_value}, self.coefficients()
        shown = pd.DataFrame({name: found[name].map(styles.get(name, formats.number)) for name in found.columns})
        return self.formula, shown, [summary.overall(self._fit), *summary.notes(self._fit)]

    def _contrast(self, weights: Mapping[str, float]) -> Floats:
        if not isinstance(weights, Mapping) or not weights:
            raise ModelError(f"Give each coefficient's multiplier, as in {{{self.names[-1]!r}: 1}}.")
        row, spellings = np.zeros(len(self.names)), coefficient_spellings(self._fit.columns, self._fit.design.values)
        for name, weight in weights.items():
            if name not in spellings:
                raise ModelError(f"The model has no coefficient {name!r}. {suggestion(name, self.names)}")
            if not isinstance(weight, int | float | np.number) or not np.isfinite(weight):
                raise ModelError(f"The multiplier of {name} must be a number; got {weight!r}.")
            if (position := spellings[name]) is not None:
                row[position] += weight
        if all(spellings[name] is None for name in weights):
            raise ModelError(f"{name} is the reference level, whose coefficient is 0. Its mean is in the Intercept.")
        if not self._fit.is_estimable(row[None])[0]:
            raise ModelError(f"That combination cannot be estimated, because {', '.join(self.aliased)} is aliased.")
        return row


def compare(reduced: Fit, full: Fit) -> "pd.Series[float]":
    """The extra-sum-of-squares F test: do the terms that `full` adds explain more than chance would?

    A large p-value says that the data give no reason to prefer the full model.

    Parameters
    ----------
    reduced, full : Fit
        Fitted to the same cases, with the first nested in the second.

    Returns
    -------
    pandas.Series
        ss_reduced, ss_full, extra_ss, df, df_resid, f and p_value. It shows as an ANOVA table.

    Examples
    --------
    >>> lk.compare(lk.ols("y ~ x1 + x2", cement), lk.ols("y ~ .", cement))[["f", "p_value"]].round(2).tolist()
    [0.84, 0.47]
    """
    test = anova.extra_sum_of_squares(*_nested(reduced, full))
    if not test.df:
        raise ModelError("The two models are the same model, so there are no extra terms to test.")
    if not full.sigma > 0:
        raise ModelError("The full model fits every case exactly, which leaves no error to test against.")
    sums = {"ss_reduced": reduced.ss_resid, "ss_full": full.ss_resid, "extra_ss": test.ss}
    values = sums | {"df": test.df, "df_resid": full.df_resid, "f": test.f, "p_value": test.p_value}
    return numbers(values, table=_as_anova)


def _as_anova(test: "pd.Series[float]") -> pd.DataFrame:
    df, df_resid, nothing = test["df"], test["df_resid"], (np.nan, np.nan)
    rows = {
        "Extra terms": (df, test["extra_ss"], test["extra_ss"] / df, test["f"], test["p_value"]),
        "Residual, full model": (df_resid, test["ss_full"], test["ss_full"] / df_resid, *nothing),
        "Residual, reduced model": (df + df_resid, test["ss_reduced"], np.nan, *nothing),
    }
    return pd.DataFrame.from_dict(rows, "index", columns=list(anova.FTest._fields))


def _nested(first: Fit, second: Fit) -> tuple[LeastSquares, LeastSquares]:
    """The two fits' own numbers, once it is certain that their sums of squares compare."""
    if not isinstance(first, Fit) or not isinstance(second, Fit):
        raise ModelError('Compare two fits, as in lk.compare(lk.ols("y ~ a", data), lk.ols("y ~ a + b", data)).')
    reduced, full = first._fit, second._fit
    small, large = reduced.design, full.design
    if not small.cases.equals(large.cases):
        odd = small.cases.symmetric_difference(large.cases, sort=False)
        cause = f"only one has {formats.listing(odd)}" if len(odd) else "their rows are not in the same order"
        advice = "Fit both to the same rows, such as data.loc[fit.influence().index] for the fit with fewer."
        raise ModelError(f"The models are not fitted to the same cases: {cause}. {advice}")
    if not np.allclose(small.y, large.y, rtol=1e-13, atol=0):
        names = f"{reduced.formula.response.name} and {full.formula.response.name}"
        raise ModelError(f"The models have different responses ({names}), so their sums of squares do not compare.")
    weights = [np.ones(each.n) if each.weights is None else each.weights for each in (small, large)]
    if not np.array_equal(weights[0], weights[1]):
        raise ModelError("The models have different weights, so their sums of squares do not compare.")
    if outside := _not_spanned(reduced, full):
        if not _not_spanned(full, reduced):
            raise ModelError("The first model is the larger one. Put the reduced model first, and then the full.")
        raise ModelError(
            f"The models are not nested: the full one lacks {formats.listing(outside)}. Compare their AIC instead."
        )
    return reduced, full


def _not_spanned(reduced: LeastSquares, full: LeastSquares) -> list[str]:
    """Nesting is judged by the columns themselves, so `I(a + b)` is nested in `a + b`."""
    blocks = [each.design.matrix(each.columns, each.design.values, each.n) for each in (full, reduced)]
    both = np.column_stack([*blocks, full.design.y])
    names = [*full.names, *reduced.names]
    columns = Columns.of(both, full.design.weights, full.formula.intercept, [*names, "the response"])
    return [names[column] for column in solve(columns, range(len(names))).kept if column >= len(full.names)]
