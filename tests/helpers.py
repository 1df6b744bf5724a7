"""Seeded problems, and slow but plain answers to check labkit against."""

import ast
import contextlib
import io
import json
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import labkit as lk
from labkit.scene.panels import Cell
from labkit.views.instructions import RESET, action_for

VIEW_CLASSES = [name for name in lk.__all__ if lk.View in getattr(getattr(lk, name), "__mro__", ())[1:]]
_event_ids = count()


def printed(text):
    """Equal to a published number, to the last digit printed."""
    return pytest.approx(float(text), abs=0.501 * 10.0 ** -len(text.partition(".")[2]))


def close(got, want, rtol=1e-8, atol=1e-11):
    np.testing.assert_allclose(np.asarray(got, float), np.asarray(want, float), rtol=rtol, atol=atol)


def random_table(seed, n=45):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 4)) + rng.normal(size=(n, 1)), columns=list("abcd"))
    table["g"] = rng.permutation(np.resize(list("pqr"), n))
    table["h"] = rng.permutation(np.resize(list("uv"), n))
    table["w"] = rng.uniform(0.3, 3, n)
    signal = table[list("abcd")] @ (rng.normal(size=4) * rng.integers(0, 2, 4))
    table["y"] = signal + (table.g == "q") * (1 + table.a) * rng.normal() + rng.normal(size=n)
    return table


def reference(terms, table, weights=None, intercept=True):
    formula = "y ~ " + " + ".join(["1" if intercept else "0", *terms])
    return smf.wls(formula, table, weights=1.0 if weights is None else table[weights]).fit()


def contains(larger, smaller):
    return set(smaller.split(":")) < set(larger.split(":"))


def press(result):
    x, residual = result.model.wexog, result.wresid
    return float(((residual / (1 - (x * np.linalg.pinv(x).T).sum(axis=1))) ** 2).sum())


# Using a view without a browser


def send(view, action, value=None):
    view.board.events = [{"id": str(next(_event_ids)), "action": action, "value": value}]


def descendants(widget):
    """Those that can be seen."""
    if "labkit-hidden" not in widget._dom_classes:
        yield widget
        for child in getattr(widget, "children", ()):
            yield from descendants(child)


def control(view, description):
    return next(each for each in descendants(view) if getattr(each, "description", None) == description)


def pages(view):
    return next(each for each in descendants(view) if "labkit-pages" in each._dom_classes)


def words(view):
    return " ".join(each.value for each in descendants(view) if "labkit-words" in each._dom_classes)


def status(view):
    return json.loads(view.board.frame["scene"])["status"][0]


def panel(view, key):
    return next(each for row in view.current_scene().rows for each in row.panels if each.key == key)


def rows(view, key):
    texts = [[cell.text if isinstance(cell, Cell) else cell for cell in row] for row in panel(view, key).rows]
    return {row[0].removeprefix("▸ "): row[1:] for row in texts}


def visit_every_page(view):
    """An unexpected exception fails the test, through the fixture `no_faults`."""
    for menu in [each for each in descendants(view) if getattr(each, "description", None) == "Page"] or [pages(view)]:
        for _, page in menu.options:
            menu.value = page


# Working through a lesson

LESSONS = sorted((Path(__file__).parents[1] / "lessons").glob("0*.ipynb"))


def shown_by(notebook, names):
    for cell in notebook.cells:
        if cell.cell_type == "code" and (statements := ast.parse(cell.source).body):
            *first, last = statements
            with contextlib.redirect_stdout(io.StringIO()):
                exec(ast.unparse(first if isinstance(last, ast.Expr) else statements), names)
                value = eval(ast.unparse(last), names) if isinstance(last, ast.Expr) else None
            yield value


def obey(view, instruction):
    if instruction == RESET:
        control(view, RESET).click()
    else:
        send(view, *action_for(instruction, view.current_scene()))
        assert not status(view).startswith("Nothing changed")
