"""A fitted model, and the tables that describe it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from labkit.data.frames import as_pandas
from labkit.errors import DataError, ModelError, require_choice, suggestion
from labkit.habits import OF_A_FIT, explains_keywords
from labkit.regression import anova, summary
from labkit.regression.arrays import Bools, Floats
from labkit.regression.coding import coefficient_spellings
from labkit.regression.collinearity import variance_inflation
from labkit.regression.columns import Values
from labkit.regression.criteria import CRITERIA, Models, Sample, criteria_table
from labkit.regression.design import Cases, Design, Weights, build_design
from labkit.regression.distributions import f_p_value, t_multiplier, t_p_value
from labkit.regression.expression import Variable
from labkit.regression.influence import Influence
from labkit.regression.solution import solve

_SCALED_MEASURES = ("leverage", "standardized", "studentized", "cooks_d", "dffits", "covratio")


@explains_keywords
def ols(formula: str, data: pd.DataFrame, weights: Weights = None) -> "Fit":
    """Fit a linear model by least squares, as in `ols("log(Brain) ~ log(Body) + Litter", mammals)`.

    `weights` is a column's name or one number per row. They are precision weights: a case with twice the weight has
    half the error variance. Cases with a missing value or a weight of 0 are left out, and `fit.left_out` lists them.
    """
    return Fit(build_design(formula, data, weights))


class Fit:
    """A least-squares fit. Its methods return new tables or new fits, and never change it."""

    def __init__(self, candidates: Design, terms: Iterable[int] | None = None) -> None:
        """Fit some of a design's terms, by default all. Most callers want `ols`."""
        self.candidates = self.design = candidates
        self.term_positions = tuple(range(len(candidates.formula.terms)) if terms is None else sorted(terms))
        self.model, self.columns = candidates.formula, candidates.columns
        self.chosen = list(range(len(self.columns)))
        if len(self.term_positions) < len(self.model.terms):
            self.model, self.columns = self.model.with_terms(self.term_positions), candidates.code(self.term_positions)
            # In `y ~ 0 + A + B`, losing A gives B a column that the full design does not have.
            if not set(self.columns) <= set(candidates.columns):
                self.design = replace(candidates, formula=self.model, columns=self.columns)
            position = {column: index for index, column in enumerate(self.design.columns)}
            self.chosen = [position[column] for column in self.columns]
        self.solution = solve(self.design.factored, self.chosen)
        self.measures = Influence(self.design.factored, self.solution)
        self.names = tuple(column.name for column in self.columns)
        self.n, self.p = self.design.n, len(self.solution.kept)
        self.df_resid, self.ss_resid = self.n - self.p, self.solution.ss_resid
        self.sigma = (self.ss_resid / self.df_resid) ** 0.5 if self.df_resid else np.nan

    @property
    def formula(self) -> str:
        return str(self.model)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.model.names

    @property
    def left_out(self) -> dict[str, list[Any]]:
        """The labels of the table's rows that are not in the fit, by cause."""
        return {cause: labels.tolist() for cause, labels in self.design.left_out.items()}

    @property
    def aliased(self) -> dict[str, list[str]]:
        """The coefficients that have no estimate, each with those whose columns add up to its own."""
        names = [column.name for column in self.design.columns]
        means, aliased = self.design.factored.means, {}
        for column, relation in sorted(self.solution.aliased.items()):
            others = self.solution.kept[: len(relation)]
            needed = relation != 0
            if self.model.intercept and len(relation):
                constant = means[column] - relation @ means[others]
                needed[0] = abs(constant) > 1e-9 * (abs(means[column]) + np.abs(relation) @ np.abs(means[others]))
            aliased[names[column]] = [names[other] for other in others[needed]]
        return aliased

    @explains_keywords
    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """A row per coefficient: estimate, std_error, t, p_value, ci_low and ci_high.

        Each is the change in the mean response for one more unit of its predictor, with the others held fixed.
        """
        return _table(self.inference(level), _index(self.names))

    def statistics(self) -> "pd.Series[float]":
        """The model as a whole. AIC and BIC are those of R's AIC() and BIC()."""
        models = self._models(self.sample)
        df_model = self.p - self.model.intercept
        with np.errstate(all="ignore"):
            f = np.float64(self.ss_model) / (df_model or np.nan) / self.sigma**2
        values = {"n": self.n, "df_resid": self.df_resid, "ss_resid": self.ss_resid, "sigma": self.sigma}
        values |= {name: float(CRITERIA[name].of(models)) for name in ("r2", "adj_r2")}
        values |= {"f": f, "p_value": float(f_p_value(f, df_model, self.df_resid))}
        values |= {name: float(CRITERIA[name].of(models)) for name in ("aic", "bic", "press")}
        return pd.Series(values | {"pred_r2": 1 - models.press / self.sample.ss_total}, dtype=float)

    def criteria(self, full: "Fit | None" = None) -> "pd.Series[float]":
        """p, ss_resid, r2, adj_r2, ms_resid, cp, aic, bic and press.

        Cp needs a `full` model to estimate σ². By default that is the formula which this model was selected from,
        or else this model, whose Cp is then p.
        """
        if full is not None:
            anova.require_nested(self, full)
        return pd.Series(self.criteria_against(full or Fit(self.candidates)))

    def influence(self) -> pd.DataFrame:
        """A row per case: fitted, residual, leverage, standardized, studentized, cooks_d, dffits and covratio.

        Look at cases with leverage over 2p/n, a studentized residual beyond ±2, or Cook's D over 4/n; a D over 1 is
        large. `standardized` divides by the fit's σ, and `studentized` by the σ of the fit without that case.
        """
        measures = {name: getattr(self.measures, name) for name in _SCALED_MEASURES}
        return _table({"fitted": self.fitted, "residual": self.residual} | measures, self.design.cases)

    def dfbetas(self) -> pd.DataFrame:
        """How far each case (row) moves each coefficient (column), in standard errors. Look beyond ±2/√n."""
        shifts = self.measures.dfbetas(self.covariance_root)
        return pd.DataFrame(shifts, self.design.cases.copy(), _index(self.names).copy(), copy=False)

    def vif(self) -> pd.DataFrame:
        """A row per term: vif, df and se_inflation.

        A VIF of 9 means that overlap with the other terms makes the slope's variance 9 times, and its standard error
        3 times, what it would be without that overlap. Over 5 is moderate and over 10 serious, by convention.
        A term with several columns gets the generalised VIF; hold se_inflation squared to those thresholds.
        Without an intercept the VIFs are uncentred.
        """
        table = _table(self.inflation, _index(self.terms))
        return table if self.model.intercept else table.rename_axis(columns="uncentred")

    @explains_keywords
    def anova(self, kind: str = "overall") -> pd.DataFrame:
        """An analysis of variance, with the columns df, ss, ms, f and p_value.

        "overall" sets the whole model against the residual. "sequential" credits each term with what it adds to
        those before it. "partial" credits it with what it adds to all the terms that do not contain it.
        """
        require_choice("kind of ANOVA", kind, anova.KINDS)
        return anova.table(self, kind)

    @explains_keywords
    def predict(
        self, new: pd.DataFrame | Mapping[str, Any], interval: str = "confidence", level: float = 0.95
    ) -> pd.DataFrame:
        """A row per new case: estimate, std_error, ci_low and ci_high, on the scale of the formula's response.

        A "confidence" interval is for the mean response at those predictors. A "prediction" interval is for one new
        case (of weight 1), so it and its std_error include σ. A row with a missing predictor gets NaN.
        """
        require_choice("interval", interval, ["confidence", "prediction"])
        new = _as_table(new)
        values, complete = replace(self.design, formula=self.model).at(new)
        estimate, error = np.full((2, len(new)), np.nan)
        estimate[complete], error[complete] = self.at(values, new.index[complete])
        error = np.hypot(error, self.sigma) if interval == "prediction" else error
        inference = self._inference(estimate, error, level)
        return _table({name: inference[name] for name in ("estimate", "std_error", "ci_low", "ci_high")}, new.index)

    def partial_residuals(self, term: str) -> "pd.Series[float]":
        """The residuals with one term's whole contribution, b·x, put back. They are not centred.

        Plotted against x they have the term's slope. A curve there calls for a transformation of x.
        """
        return pd.Series(self.residual + self.contribution(term), self.design.cases.copy(), name="partial_residual")

    def combination(self, weights: Mapping[str, float], level: float = 0.95) -> "pd.Series[float]":
        """A weighted sum of coefficients, such as {"x1": 1, "x2": -1}, with its test against 0 and its interval."""
        inference = self._inference(*self.linear(self._contrast(weights)[None]), level)
        return pd.Series({name: values[0] for name, values in inference.items()})

    def ratio(
        self, numerator: Mapping[str, float], denominator: Mapping[str, float], level: float = 0.95
    ) -> "pd.Series[float]":
        """One combination of coefficients over another: estimate, std_error, ci_low and ci_high.

        The standard error is the delta method's. Trust it only when the denominator is many standard errors from 0.
        """
        top, bottom = self._contrast(numerator), self._contrast(denominator)
        (above, below), _ = self.linear(np.array([top, bottom]))
        if below == 0:
            raise ModelError("The denominator is 0, so there is no ratio.")
        _, error = self.linear((top - above / below * bottom)[None] / below)
        inference = self._inference(np.array([above / below]), error, level)
        return pd.Series({name: inference[name][0] for name in ("estimate", "std_error", "ci_low", "ci_high")})

    def without(self, cases: Cases) -> "Fit":
        """The same model refitted without some cases, which go by index label and never by position."""
        return Fit(self.candidates.without(self.design.rows(cases)), self.term_positions)

    def summary(self) -> "Fit":
        """The fit itself, which shows as its table of coefficients and its overall statistics."""
        return self

    if not TYPE_CHECKING:  # or any misspelt name would pass the type check

        def __getattr__(self, name):
            raise AttributeError(f"A labkit fit has no {name!r}. {OF_A_FIT.get(name, '')}".strip(), name=name, obj=self)

    def __repr__(self) -> str:
        return summary.text(self)

    def _repr_html_(self) -> str:
        return summary.html(self)

    # The arrays behind the tables. Views read these, because building a DataFrame costs more than the arithmetic.

    def with_terms(self, terms: Iterable[int]) -> "Fit":
        return Fit(self.candidates, terms)

    @cached_property
    def estimated(self) -> list[int]:
        """The positions, among `names`, of the coefficients that have an estimate."""
        return [position for position, column in enumerate(self.chosen) if column not in self.solution.aliased]

    @cached_property
    def groups(self) -> list[list[int]]:
        """For each term, its positions among the estimated coefficients."""
        groups: dict[Any, list[int]] = {term: [] for term in (None, *self.model.terms)}
        for position, column in enumerate(self.estimated):
            groups[self.columns[column].term].append(position)
        return list(groups.values())[1:]

    @cached_property
    def covariance_root(self) -> Floats:
        """A row per coefficient. Times its own transpose and σ², it is the estimates' covariance."""
        root = np.full((len(self.names), self.p), np.nan)
        root[self.estimated] = self.solution.inverse
        if self.model.intercept:  # undo the centring
            root[0] -= self.design.factored.means[self.solution.kept] @ self.solution.inverse
        return root

    def centred(self, rows: Floats) -> Floats:
        """Rows of X in the solution's terms: less the means, and without the aliased columns."""
        return (rows - rows[:, :1] * self.design.factored.means[self.chosen])[:, self.estimated]

    def linear(self, rows: Floats) -> tuple[Floats, Floats]:
        """For each row x, the estimate x′b and its standard error."""
        centred = self.centred(rows)
        estimate = centred @ self.solution.slopes + rows[:, :1].sum(axis=1) * self.design.factored.means[-1]
        return estimate, self.sigma * np.linalg.norm(centred @ self.solution.inverse, axis=1)

    def at(self, values: Mapping[Variable, Values], cases: "pd.Index[Any]") -> tuple[Floats, Floats]:
        """The mean response and its standard error, for cases with these values of the predictors."""
        rows = self.design.matrix(self.columns, values, len(cases))[:, :-1]
        if not (estimable := self._estimable(rows)).all():
            raise ModelError(
                f"Case {cases[int(estimable.argmin())]} cannot be predicted: it needs "
                f"{', '.join(self.aliased)}, which the data could not estimate."
            )
        return self.linear(rows)

    @cached_property
    def estimates(self) -> Floats:
        estimates, means = np.full(len(self.names), np.nan), self.design.factored.means
        estimates[self.estimated] = self.solution.slopes
        if self.model.intercept:
            estimates[0] += means[-1] - means[self.solution.kept] @ self.solution.slopes
        return estimates

    def inference(self, level: float = 0.95) -> dict[str, Floats]:
        return self._inference(
            self.estimates, self.sigma * np.sqrt(np.vecdot(self.covariance_root, self.covariance_root)), level
        )

    def _inference(self, estimate: Floats, error: Floats, level: float) -> dict[str, Floats]:
        t = estimate / np.where(error > 0, error, np.nan)
        reach = t_multiplier(level, self.df_resid) * error
        return {
            "estimate": estimate,
            "std_error": error,
            "t": t,
            "p_value": t_p_value(t, self.df_resid),
            "ci_low": estimate - reach,
            "ci_high": estimate + reach,
        }

    @property
    def inflation(self) -> dict[str, Floats]:
        vif = variance_inflation(self.solution, self.groups, self.model.intercept)
        df = np.array([len(group) for group in self.groups], float)
        return {"vif": vif, "df": df, "se_inflation": vif ** (0.5 / np.maximum(df, 1))}

    @property
    def residual(self) -> Floats:
        weighted = self.measures.weighted_residual
        return weighted if self.design.weights is None else weighted / np.sqrt(self.design.weights)

    @property
    def fitted(self) -> Floats:
        return self.design.y - self.residual

    def contribution(self, term: str) -> Floats:
        """b·x for one term, summed over its columns."""
        group = [self.estimated[position] for position in self.groups[self.model.position(term)]]
        if not group:
            raise ModelError(f"{term} has no estimate, because the other terms determine it.")
        x = self.design.matrix(tuple(self.columns[each] for each in group), self.design.values, self.n)[:, :-1]
        return x @ self.estimates[group]

    @property
    def ss_model(self) -> float:
        effects = self.solution.effects[int(self.model.intercept) :]
        return float(effects @ effects)

    @property
    def sample(self) -> Sample:
        weights = self.design.weights
        log_weights = 0.0 if weights is None else np.log(weights).sum()
        return Sample(self.n, self.ss_model + self.ss_resid, self.model.intercept, log_weights, self.sigma**2)

    def criteria_against(self, full: "Fit") -> dict[str, float]:
        return {name: float(value) for name, value in criteria_table(self._models(full.sample)).items()}

    def _models(self, sample: Sample) -> Models:
        return Models(sample, self.p, np.float64(self.ss_resid), self.measures.press)

    def _contrast(self, weights: Mapping[str, float]) -> Floats:
        if not isinstance(weights, Mapping) or not weights:
            raise ModelError(f"Give each coefficient's multiplier, as in {{{self.names[-1]!r}: 1}}.")
        row, spellings = np.zeros(len(self.names)), coefficient_spellings(self.columns, self.design.values)
        for name, weight in weights.items():
            if name not in spellings:
                raise ModelError(f"The model has no coefficient {name!r}. {suggestion(name, self.names)}")
            if not isinstance(weight, int | float | np.number) or not np.isfinite(weight):
                raise ModelError(f"The multiplier of {name} must be a number; got {weight!r}.")
            if (position := spellings[name]) is not None:
                row[position] += weight
        if all(spellings[name] is None for name in weights):
            raise ModelError(f"{name} is the reference level, whose coefficient is 0. Its mean is in the Intercept.")
        if not self._estimable(row[None])[0]:
            raise ModelError(f"That combination cannot be estimated, because {', '.join(self.aliased)} is aliased.")
        return row

    def _estimable(self, rows: Floats) -> Bools:
        """Whether each row obeys the exact relations that made columns of the data aliased."""
        estimable = np.ones(len(rows), bool)
        centred = self.centred(rows)
        for column, relation in self.solution.aliased.items():
            own, mean = rows[:, self.chosen.index(column)], rows[:, 0] * self.design.factored.means[column]
            parts = centred[:, : len(relation)] * relation
            size = np.abs(own) + np.abs(mean) + np.abs(parts).sum(axis=1)
            estimable &= np.abs(own - mean - parts.sum(axis=1)) <= 1e-8 * size
        return estimable


def _as_table(new: object) -> pd.DataFrame:
    if isinstance(table := new if isinstance(new, Mapping) else as_pandas(new), pd.DataFrame):
        return table
    try:
        if isinstance(new, Mapping | pd.Series):
            return pd.DataFrame(dict(new), index=None if any(np.ndim(each) for each in dict(new).values()) else [0])
    except ValueError:
        raise DataError("The new cases need equally many values for each predictor.") from None
    raise DataError("Give the new cases as a table, or as in {'x1': [7, 11], 'x2': [26, 31]}.")


@lru_cache(maxsize=256)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names, dtype=object)


def _table(columns: Mapping[str, Floats], index: "pd.Index[Any]") -> pd.DataFrame:
    values = np.array(list(columns.values()), float).T
    return pd.DataFrame(values, index.view(), _index(tuple(columns)).view(), copy=False)
