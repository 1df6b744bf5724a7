"""What people type after R, statsmodels or pandas, and what labkit calls it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from labkit.errors import LabkitError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _each(table: dict[str, str]) -> dict[str, str]:
    return {name: advice for names, advice in table.items() for name in names.split()}


_KEYWORDS = _each(
    {
        "subset": "Give it the rows that you want, as in data[data.x > 0].",
        "na_action missing": "Cases with a missing value are always left out.",
        "direction": "Call lk.forward, lk.backward or lk.stepwise.",
        "scope": "The formula lists the candidates, and keep= the terms that must stay.",
        "k": 'Write criterion="aic" or criterion="bic".',
        "steps": "Write max_steps=.",
        "trace verbose": "The result shows every step.",
        "newdata exog": "Give the new cases first, with no name.",
        "alpha": "Write level=0.95 for a 95% interval, or penalty= for the lasso or ridge.",
        "nfolds cv": "Write folds=.",
        "random_state": "Write seed=.",
        "typ type": 'Write "sequential" for type I, or "partial" for type II.',
        "source": "Write formula=.",
        "sep": "Write delimiter=.",
        "dec": "Write decimal=.",
        "na_values na_strings na": "Write missing=.",
        "skiprows skip": "Write skip_rows=[1, 2], with the rows' numbers.",
        "skipfooter": "Write footer=.",
        "sheet_name": "Write sheet=.",
        "index_col row_names": "Write labels=, with the column's name.",
        "col_names": "Write names=.",
    }
)
OF_A_FIT = _each(
    {
        "fit": "lk.ols has fitted the model already, so leave out .fit().",
        "params coef coef_ intercept_": "Write fit.coefficients().estimate.",
        "bse": "Write fit.coefficients().std_error.",
        "tvalues": "Write fit.coefficients().t.",
        "pvalues": "Write fit.coefficients().p_value.",
        "conf_int confint": 'Write fit.coefficients()[["ci_low", "ci_high"]].',
        "rsquared r_squared r2": "Write fit.statistics().r2.",
        "rsquared_adj adj_r2": "Write fit.statistics().adj_r2.",
        "aic": "Write fit.statistics().aic. It is R's AIC, which is 2 more than that of statsmodels.",
        "bic": "Write fit.statistics().bic. It is R's BIC, which is log n more than that of statsmodels.",
        "fvalue": "Write fit.statistics().f.",
        "f_pvalue": "Write fit.statistics().p_value.",
        "nobs": "Write fit.n.",
        "ssr deviance": "Write fit.statistics().ss_resid.",
        "mse_resid scale": "Write fit.statistics().sigma ** 2.",
        "ess centered_tss df_model mse_model": "It is in fit.anova().",
        "resid residuals": "Write fit.influence().residual.",
        "fittedvalues fitted_values": "Write fit.influence().fitted.",
        "get_influence outlier_test hatvalues rstudent rstandard cooks_distance": "It is in fit.influence().",
        "get_prediction": "Write fit.predict(new), which gives the intervals too.",
        "t_test": 'Write fit.combination({"x1": 1, "x2": -1}).',
        "f_test wald_test compare_f_test": "Write lk.compare(reduced, full).",
        "summary2": "Write fit.summary().",
    }
)
OF_THE_PACKAGE = _each(
    {
        "lm OLS": 'Write lk.ols("y ~ x", data).',
        "wls WLS": 'Write lk.ols("y ~ x", data, weights="w").',
        "step stepAIC": 'Write lk.stepwise("y ~ .", data, criterion="aic").',
        "anova anova_lm Anova": "Write fit.anova(), or lk.compare(reduced, full).",
        "vif": "Write fit.vif().",
        "summary": "Write fit.summary().",
        "predict": "Write fit.predict(new).",
        "regsubsets leaps": "Write lk.best_subsets.",
        "glmnet cv_glmnet Lasso LassoCV Ridge RidgeCV": "Write lk.shrink.",
        "train_test_split": "Write lk.split.",
        "check_model": "Write fit.check().",
        "rlm": "Write lk.huber.",
        "boxcox": "Write lk.box_cox.",
        "read_csv read_excel read_table read_stata": "Write lk.read_data.",
    }
)


class KeywordError(LabkitError, TypeError):
    """A function was given an option that it does not have."""


def explains_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes an unknown keyword's error say what to write."""
    names = list(inspect.signature(function).parameters)
    known = frozenset(names)

    @wraps(function)
    def explained(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if not known.issuperset(options):
            unknown = next(name for name in options if name not in known)
            listed = f"It takes {', '.join(name for name in names if name != 'self')}."
            owner = function.__qualname__.removesuffix(".__init__")
            raise KeywordError(f"{owner} has no option {unknown}=. {_KEYWORDS.get(unknown, listed)}")
        return function(*arguments, **options)

    return explained
