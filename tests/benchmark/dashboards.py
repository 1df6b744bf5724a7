"""The usual notebook: interact, statsmodels and matplotlib, with the panels and tables that labkit's views have."""

import anywidget
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
import traitlets
from IPython.display import display
from ipywidgets import ToggleButton, interact
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor


def coefficients(fit):
    x = fit.model.exog
    vif = [np.nan, *(variance_inflation_factor(x, column) for column in range(1, x.shape[1]))]
    return pd.DataFrame({"estimate": fit.params, "se": fit.bse, "p": fit.pvalues, "vif": vif})


def influence(data, case, all_panels=False):
    formula = "Metabol ~ Gastric * Sex"
    everyone = smf.ols(formula, data).fit()
    before = coefficients(everyone)

    @interact(dropped=ToggleButton(description="Toggle"))
    def show(dropped):
        kept = data.drop([case] * dropped)
        fit = smf.ols(formula, kept).fit()
        measures = fit.get_influence()
        residual = measures.resid_studentized_internal
        _, axes = plt.subplots(2, 3, figsize=(8.5, 3)) if all_panels else plt.subplots(1, 2, figsize=(8.5, 2.8))
        axes = axes.ravel()
        for sex, group in kept.groupby("Sex", observed=True):
            axes[0].scatter(group.Gastric, group.Metabol, label=sex)
            ends = [group.Gastric.idxmin(), group.Gastric.idxmax()]
            axes[0].plot(group.Gastric[ends], fit.fittedvalues[ends])
            axes[0].plot(group.Gastric[ends], everyone.fittedvalues[ends], "--", color="grey")
        axes[0].legend(loc="upper left")
        axes[0].set(title="Metabol against Gastric", xlabel="Gastric", ylabel="Metabol")
        axes[1].scatter(measures.hat_matrix_diag, residual)
        leverage = np.linspace(0.001, measures.hat_matrix_diag.max(), 40)
        for cooks_d in (4 / len(kept), 1):
            contour = np.sqrt(cooks_d * 4 * (1 - leverage) / leverage)
            axes[1].plot(leverage, contour, "--", leverage, -contour, "--")
        axes[1].set(title="Residual against leverage", xlabel="Leverage", ylabel="Standardized residual", ylim=(-5, 5))
        if all_panels:
            axes[2].scatter(kept.index, measures.cooks_distance[0])
            axes[3].scatter(fit.fittedvalues, fit.resid)
            stats.probplot(residual, plot=axes[4])
            axes[5].remove()
        plt.show()
        display(pd.concat([before, coefficients(fit)], axis=1).round(3))


def stepper(data):
    def fitted(terms):
        return smf.ols("y ~ " + " + ".join(["1", *terms]), data).fit()

    def criteria(fit):
        press = ((fit.resid / (1 - fit.get_influence().hat_matrix_diag)) ** 2).sum()
        return [fit.rsquared_adj, fit.ssr / full.scale - len(data) + 2 * len(fit.params), fit.aic, press]

    path, names = [[], ["x4"], ["x1", "x4"]], ["x1", "x2", "x3", "x4"]
    full = fitted(names)
    along = np.array([criteria(fitted(terms)) for terms in path])

    @interact(onward=ToggleButton(description="Toggle"))
    def show(onward):
        terms = path[step := 1 + onward]
        fit = fitted(terms)
        tests = {name: (fit if name in terms else fitted([*terms, name])).tvalues[name] ** 2 for name in names}
        _, axes = plt.subplots(1, 4, figsize=(8.5, 1.2))
        for axis, values, title in zip(axes, along.T, ("Adjusted R²", "Cp", "AIC", "PRESS"), strict=True):
            axis.plot(values[: step + 1], "o-")
            axis.set(title=title, xlabel="Step")
        plt.show()
        display(
            pd.concat(
                [pd.Series(tests, name="F"), coefficients(fit), coefficients(fitted(path[step - 1]))], axis=1
            ).round(2)
        )


class Echo(anywidget.AnyWidget):
    """The least that a click through the kernel can cost."""

    _esm = """export default { render({ model, el }) {
      el.innerHTML = '<div class="echo" style="height: 99px"><b class="lk-status">0</b></div>';
      el.onpointerup = () => { model.set("asked", model.get("asked") + 1); model.save_changes() };
      model.on("change:answered", () => el.querySelector("b").textContent = model.get("answered")) } }"""
    asked, answered = traitlets.Int().tag(sync=True, echo_update=False), traitlets.Int().tag(sync=True)

    @traitlets.observe("asked")
    def _answer(self, change):
        self.answered = change["new"]
