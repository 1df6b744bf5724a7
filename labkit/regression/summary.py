"""How a fit shows itself, in a terminal and in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from labkit import formats
from labkit.formats import count, listing

if TYPE_CHECKING:
    from labkit.regression.fit import Fit


def notes(fit: "Fit") -> list[str]:
    """What a reader must know before trusting the numbers, and why any are undefined."""
    said = [
        f"{count(len(labels), 'case')} left out ({cause}): {listing(labels)}." for cause, labels in fit.left_out.items()
    ]
    return said + cautions(fit)


def cautions(fit: "Fit") -> list[str]:
    said = []
    aliased = fit.aliased
    for name, others in list(aliased.items())[:3]:
        cause = "is 0 in every case" if not others else f"is an exact combination of {listing(others)}"
        said.append(f"{name} has no estimate: it {'is constant' if others == ['Intercept'] else cause}.")
    if len(aliased) > 3:
        said.append(f"Nor has {listing(list(aliased)[3:])}.")
    if not fit.df_resid:
        said.append("There are as many coefficients as cases, so nothing is left to estimate the error from.")
    elif not fit.ss_resid:
        said.append("The model fits every case exactly, so tests and scaled residuals are undefined.")
    else:
        if fit.df_resid == 1:
            said.append("With 1 residual df, leaving a case out leaves none: studentized residuals are undefined.")
        if len(alone := fit.design.cases[fit.measures.leverage == 1]):
            said.append(
                f"Leverage is 1 for {listing(alone)}: the fit must pass through such a case, "
                "so PRESS and the measures that divide by 1 − h are undefined."
            )
    if not fit.model.intercept:
        said.append("No intercept: R², F and VIFs are uncentred, and do not compare with a model that has one.")
    return said


def _coefficients(fit: "Fit") -> pd.DataFrame:
    table = fit.coefficients()
    styles = {"t": formats.fixed, "p_value": formats.p_value}
    return pd.DataFrame({name: table[name].map(styles.get(name, formats.number)) for name in table.columns})


def overall(fit: "Fit") -> str:
    whole = fit.statistics()
    line = (
        f"n = {fit.n:,}{'' if fit.design.weights is None else ' (weighted)'}, "
        f"σ = {formats.number(fit.sigma)} on {fit.df_resid:,} df, "
        f"R² = {formats.fixed(whole['r2'], 4)}, adjusted R² = {formats.fixed(whole['adj_r2'], 4)}"
    )
    if whole["f"] >= 0:
        line += f", F = {formats.fixed(whole['f'])} ({formats.p_equals(whole['p_value'])})"
    return line


def _copyable(table: pd.DataFrame) -> pd.DataFrame:
    """Python cannot read a typeset minus that has been pasted into a cell."""
    return table.replace(r"^−(?=\d)", "-", regex=True)


def as_text(heading: str, table: pd.DataFrame, footer: list[str]) -> str:
    return "\n".join([heading, *([_copyable(table).to_string()] if len(table) else []), *footer])


def as_html(heading: str, table: pd.DataFrame, footer: list[str]) -> str:
    lines = "<br>".join(map(escape, footer))
    body = (
        f"<p><code>{escape(heading)}</code></p>{_copyable(table).to_html(border=0) if len(table) else ''}<p>{lines}</p>"
    )
    # The classes keep MathJax from reading a name with $ in it as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def text(fit: "Fit") -> str:
    return as_text(fit.formula, _coefficients(fit), [overall(fit), *notes(fit)])


def html(fit: "Fit") -> str:
    return as_html(fit.formula, _coefficients(fit), [overall(fit), *notes(fit)])
