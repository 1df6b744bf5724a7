"""Fitting every subset model, each for the price of one projection.

The terms are decided one at a time, and each decision doubles a batch of models. A model carries what it leaves
unexplained of y and of each undecided column. Leaving a term out changes none of that. Taking it in subtracts each
vector's projection on the term's own.
"""

from dataclasses import dataclass

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints, SideBySide
from labkit.engine.qr import LEVERAGE_ONE
from labkit.engine.space import Fitted, Space
from labkit.progress import progress

BATCH_NUMBERS = 130_000  # a batch this large stays in the processor's cache


@dataclass
class _Models(SideBySide):
    terms: Bools
    p: Ints
    slack: Floats  # (model, case): 1 − leverage
    residuals: Floats  # (model, undecided column or y, case)
    recipes: Floats  # (model, undecided column or y, column): the multiples of [X y] that add up to each residual

    def skip(self, columns: int) -> "_Models":
        return _Models(self.terms, self.p, self.slack, self.residuals[:, columns:], self.recipes[:, columns:])

    def take_next_column(self, noise: Floats) -> "_Models":
        """A column of which only rounding error is left adds nothing."""
        column, recipe = self.residuals[:, :1], self.recipes[:, :1]
        overlap = self.residuals @ column.swapaxes(1, 2)
        real = overlap[:, 0, 0] > (np.abs(recipe[:, 0]) @ noise) ** 2
        scale = 1 / np.where(real, overlap[:, 0, 0], np.inf)
        slopes = overlap[:, 1:] * scale[:, None, None]
        residuals = np.einsum("bc,bn->bcn", slopes[:, :, 0], column[:, 0])
        np.subtract(self.residuals[:, 1:], residuals, out=residuals)
        slack = np.square(column[:, 0])
        slack *= scale[:, None]
        np.subtract(self.slack, slack, out=slack)
        return _Models(self.terms, self.p + real, slack, residuals, self.recipes[:, 1:] - slopes * recipe)

    def results(self, noise: Floats) -> tuple[Bools, Ints, Floats, Floats, Floats]:
        residual, recipe = self.residuals[:, -1], self.recipes[:, -1]
        ss_resid = np.vecdot(residual, residual)
        with np.errstate(all="ignore"):
            deleted = residual / self.slack
            press = np.vecdot(deleted, deleted)
        exact = ss_resid <= (np.abs(recipe) @ noise) ** 2
        ss_resid[exact] = press[exact] = 0
        press[self.slack.min(axis=1) < 1 - LEVERAGE_ONE] = np.nan
        return self.terms, self.p, ss_resid, press, -recipe[:, :-1]


def count_models(contains: Bools, forced: Bools, most: int) -> int:
    """How many models the hierarchy allows. The count stops soon after it passes `most`."""
    models = forced[None]
    for term in np.flatnonzero(~forced):
        larger = models[models[:, contains[term]].all(axis=1)]
        larger[:, term] = True
        if len(models := np.concatenate([models, larger])) > most:
            break
    return len(models)


def fit_all(space: Space, forced: Bools, total: int) -> Fitted:
    """Every model that holds the forced terms. `total` is how many there are, for the progress bar."""
    noise, is_forced = space.columns.noise, space.columns_in(forced)
    order = [*np.argsort(~is_forced, kind="stable"), len(space.owner)]
    vectors = space.columns.rows.T[order][None]
    start = _Models(
        forced[None], np.zeros(1, np.intp), np.ones_like(vectors[:, 0]), vectors, np.eye(len(order))[None, order]
    )
    for _ in range(is_forced.sum()):
        start = start.take_next_column(noise)
    free, found, waiting = np.flatnonzero(~forced), [start.results(noise)], [(start, 0)]
    with progress("Fitting every model") as advance:
        while waiting:
            models, decided = waiting.pop()
            if decided == len(free):
                continue
            term = free[decided]
            width, needed = int(space.widths[term]), space.contains[term]
            smaller = models.skip(width)
            larger = models[np.all(models.terms[:, needed], axis=1)] if needed.any() else models
            for _ in range(width):
                larger = larger.take_next_column(noise)
            larger.terms = larger.terms.copy()
            larger.terms[:, term] = True
            found.append(larger.results(noise))
            advance(len(larger.p) / total)
            if decided + 1 < len(free) and smaller.residuals.size + larger.residuals.size <= BATCH_NUMBERS:
                waiting.append((_Models.joined([smaller, larger]), decided + 1))
            else:
                waiting += [(each, decided + 1) for each in (smaller, larger) if len(each.p)]
    terms, p, ss_resid, press, slopes = map(np.concatenate, zip(*found, strict=True))
    holds = space.columns_in(terms)
    return Fitted(terms, p, ss_resid, press, np.where(holds & (holds.sum(axis=1) == p)[:, None], slopes, np.nan))
