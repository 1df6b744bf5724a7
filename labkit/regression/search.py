"""Forward selection, backward elimination and stepwise selection, as one loop.

A round weighs every term, rules out the moves that are not allowed, and makes the best of the rest if it is good
enough. The three methods differ only in where they start and in which direction they may move.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from numbers import Real

import numpy as np

from labkit.errors import LabkitError, ModelError, require_choice, require_whole
from labkit.regression.arrays import Bools, Floats, Ints
from labkit.regression.criteria import CRITERIA, Models, Sample
from labkit.regression.design import Design
from labkit.regression.distributions import f_log_p_value, f_p_value
from labkit.regression.tableau import Batch, Space, Tableau, Weighing

METHODS = ("forward", "backward", "stepwise")
DEFAULT_THRESHOLD = {"p": 0.15, "f": 4.0}
SELECTION_CRITERIA = (*DEFAULT_THRESHOLD, *(name for name, each in CRITERIA.items() if each.guides_selection))
TIE = 1e-10  # scores this close, for their size, differ only by rounding
STOP = -1


@dataclass(frozen=True)
class Rule:
    method: str = "stepwise"
    criterion: str = "p"
    enter: float = DEFAULT_THRESHOLD["p"]
    remove: float = DEFAULT_THRESHOLD["p"]
    keep: tuple[int, ...] = ()  # positions of the terms that are forced in
    max_steps: int | None = None

    @classmethod
    def of(
        cls,
        method: str,
        criterion: str,
        enter: float | None,
        remove: float | None,
        keep: tuple[int, ...],
        max_steps: int | None = None,
    ) -> "Rule":
        require_choice("criterion", criterion, SELECTION_CRITERIA)
        if criterion not in DEFAULT_THRESHOLD:
            enter = remove = None
        default = DEFAULT_THRESHOLD.get(criterion, DEFAULT_THRESHOLD["p"])
        return cls(
            method,
            criterion,
            default if enter is None else enter,
            default if remove is None else remove,
            keep,
            max_steps,
        )

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("criterion", self.criterion, SELECTION_CRITERIA)
        if self.max_steps is not None:
            require_whole("max_steps", self.max_steps, 0, 1_000_000)
        by_f = self.criterion == "f"
        for name, value in (("enter", self.enter), ("remove", self.remove)):
            if not isinstance(value, Real) or not 0 <= value <= (1e300 if by_f else 1):
                wanted = "an F of 0 or more, such as 4" if by_f else "a p-value from 0 to 1, such as 0.15"
                raise LabkitError(f"{name} must be {wanted}; got {value!r}.")
        if self.method == "stepwise" and (self.enter < self.remove if by_f else self.enter > self.remove):
            raise LabkitError(
                f"With enter = {self.enter:g} and remove = {self.remove:g}, a term could enter and leave for ever. "
                f"Make remove {self.enter:g} or {'less' if by_f else 'more'}."
            )

    @property
    def by_test(self) -> bool:
        return self.criterion in DEFAULT_THRESHOLD

    @property
    def by_press(self) -> bool:
        return not self.by_test and CRITERIA[self.criterion].needs_press


class Block(IntEnum):
    """Why a term may not move."""

    NONE = 0
    DIRECTION = 1
    HIERARCHY = 2
    FORCED = 3
    NOTHING_NEW = 4
    NO_DF = 5
    OVERRULED = 6


class Ending(IntEnum):
    NOT_YET = 0
    NO_GOOD_MOVE = 1
    PERFECT_FIT = 2
    RECURRED = 3
    OVERRULED = 4
    STEP_LIMIT = 5


@dataclass(frozen=True, eq=False)
class Round:
    """One decision, for the samples that are still searching."""

    samples: Ints
    model: Bools
    weighing: Weighing
    f: Floats
    df_error: Ints  # of each F: that of the larger model
    block: Ints
    advised: Ints  # the term that the rule would move, or STOP
    chosen: Ints
    ending: Ints


def search(
    design: Design, rule: Rule, batch: Batch | None = None, overrules: Mapping[int, int] | None = None
) -> Iterator[Round]:
    """Yield each round until every sample has stopped.

    By default there is one sample, the data.
    `overrules` maps a round's number to a term that moves then and is held there, or to STOP.
    """
    tableau, sample = _start(design, rule, batch or Batch.of(Space.of(design), rule.by_press))
    contains = design.formula.contains if design.formula.contains.any() else None
    held = np.where(design.formula.with_contained(rule.keep), Block.FORCED.value, 0)
    samples = np.arange(len(tableau.model))
    model = np.tile((held > 0) | (rule.method == "backward"), (len(samples), 1))
    visited, positions = [model], np.arange(model.shape[1])
    while True:
        tableau.move_to(model)
        weighing = tableau.weigh()
        with np.errstate(divide="ignore", invalid="ignore"):
            df_error = sample.n - weighing.p[:, None] - np.where(model, 0, weighing.df)
            ms_error = np.where(model, weighing.ss_resid[:, None], weighing.ss_after) / df_error
            f = np.where(df_error > 0, weighing.extra_ss / weighing.df / ms_error, np.nan)
            block = _blocks(rule, model, weighing.df, df_error, held, contains)
            advised = _advise(rule, sample, model, weighing, f, df_error, block == 0)
        following = model ^ (advised[:, None] == positions)
        ending = (advised == STOP) * Ending.NO_GOOD_MOVE.value
        if rule.method == "stepwise" and rule.by_test:  # every other search only ever goes one way, or downhill
            ending[(advised != STOP) & (np.array(visited)[:, samples] == following).all(axis=2).any(axis=0)] = (
                Ending.RECURRED
            )
        if len(visited) - 1 == rule.max_steps:
            ending[advised != STOP] = Ending.STEP_LIMIT
        ending[weighing.ss_resid == 0] = Ending.PERFECT_FIT.value
        chosen = advised = np.where(ending, STOP, advised)
        wish = (overrules or {}).get(len(visited) - 1)
        if wish is not None and wish != advised[0] and (wish == STOP or may_overrule(block[0, wish])):
            chosen = np.array([wish])
            ending[:] = Ending.OVERRULED if wish == STOP else Ending.NOT_YET
            moved = wish == positions
            following, held = model ^ moved, np.where(moved, Block.OVERRULED, held)
        yield Round(samples, model, weighing, f, df_error, block, advised, chosen, ending)
        if not (going := chosen != STOP).all():
            if not going.any():
                return
            tableau, samples, following = tableau.take(going), samples[going], following[going]
            sample = replace(sample, n=sample.n[going], ss_total=sample.ss_total[going], ms_full=sample.ms_full[going])
        visited.append(np.zeros_like(visited[0]))
        visited[-1][samples] = model = following


def final_models(design: Design, rule: Rule, batch: Batch) -> Bools:
    """A row per sample, marking the terms that its search ends with."""
    models = np.zeros((len(batch.counts), batch.space.terms), bool)
    for each in search(design, rule, batch):
        models[each.samples] = each.model
    return models


def may_overrule(block: int) -> bool:
    return block in (Block.NONE, Block.OVERRULED)


def _start(design: Design, rule: Rule, batch: Batch) -> tuple[Tableau, Sample]:
    tableau = Tableau(batch.space, batch.matrices, batch.counts if rule.by_press else None)
    tableau.move_to(tableau.model)
    n = batch.counts.sum(axis=1, keepdims=True).astype(np.intp)
    ss_total, ms_full = tableau.present()[1][:, None], np.full(n.shape, np.nan)
    if rule.criterion == "cp" or rule.method == "backward":
        full = tableau if rule.method == "backward" else tableau.take(np.ones(len(n), bool))
        full.move_to(~full.model)
        whole = full.weigh()
        if (saturated := n[:, 0] <= whole.p).any():
            what = "Backward elimination starts from" if rule.method == "backward" else "Cp takes σ² from"
            raise ModelError(
                f"{what} the full model, but {len(batch.space.owner)} coefficients leave no error df in "
                f"{n[saturated.argmax(), 0]} cases. Use forward or stepwise selection, by p or by BIC."
            )
        if rule.criterion == "cp" and not whole.ss_resid.any():
            raise ModelError("Cp takes σ² from the full model, which fits every case exactly. Use another criterion.")
        ms_full = whole.ss_resid[:, None] / (n - whole.p[:, None])
    return tableau, Sample(n, ss_total, design.formula.intercept, ms_full=ms_full)


def _blocks(rule: Rule, model: Bools, df: Ints, df_error: Ints, held: Ints, contains: Bools | None) -> Ints:
    """Where several reasons hold, the one set last is given."""
    block = np.where(model, 0, np.where(df == 0, Block.NOTHING_NEW.value, (df_error < 1) * Block.NO_DF.value))
    block = np.where(held > 0, held, block)
    if contains is not None:
        block[np.where(model, model @ contains, ~model @ contains.T)] = Block.HIERARCHY.value
    if rule.method != "stepwise":
        block[model == (rule.method == "forward")] = Block.DIRECTION.value
    return block


def _advise(
    rule: Rule, sample: Sample, model: Bools, weighing: Weighing, f: Floats, df_error: Ints, eligible: Bools
) -> Ints:
    if not model.shape[1]:
        return np.full(len(model), STOP)
    each, df = np.arange(len(model)), weighing.df
    if rule.by_test:
        # Among terms of one df that move the same way, the larger F has the smaller p.
        strength = f if rule.criterion == "f" or df.max() == 1 else -f_log_p_value(f, 1.0 * df, 1.0 * df_error)
        best = _first_least(np.array([strength, -strength]), np.array([model, ~model]) & eligible)
        if rule.criterion == "f":
            leaves, enters = f[each, best[0]] < rule.remove, f[each, best[1]] > rule.enter
        else:
            p_values = f_p_value(f[each, best], df[each, best], df_error[each, best])
            leaves, enters = p_values[0] > rule.remove, p_values[1] < rule.enter
        advised = np.where(leaves & (best[0] != STOP), best[0], np.where(enters, best[1], STOP))
    else:
        criterion = CRITERIA[rule.criterion]
        losses = criterion.loss(moves_as_models(sample, model, weighing))
        present, loss = losses[:, 0], losses[:, 1:]
        best = _first_least(loss, eligible)
        improves = np.isnan(present) | (loss[each, best] < present - TIE * np.abs(present))
        advised = np.where(improves, best, STOP)
    if (redundant := eligible & (df == 0)).any():
        # A term that the others determine leaves first. As in R, the last such term goes.
        advised = np.where(redundant.any(axis=1), model.shape[1] - 1 - redundant[:, ::-1].argmax(axis=1), advised)
    return advised


def moves_as_models(sample: Sample, model: Bools, weighing: Weighing) -> Models:
    """For each sample, the present model and then those one move away."""
    p = weighing.p[:, None]
    pairs = (
        (p, p + np.where(model, -weighing.df, weighing.df)),
        (weighing.ss_resid[:, None], weighing.ss_after),
        (weighing.press[:, None], weighing.press_after),
    )
    return Models(sample, *(np.concatenate(pair, axis=1) for pair in pairs))


def _first_least(scores: Floats, eligible: Bools) -> Ints:
    """The eligible term with the least score, or STOP. A tie goes to the earlier term."""
    scores = np.where(eligible, np.maximum(np.minimum(scores, 1e300), -1e300), np.nan)
    least = np.fmin.reduce(scores, axis=-1, keepdims=True)
    return np.where(np.isnan(least[..., 0]), STOP, (scores <= least + TIE * np.abs(least)).argmax(axis=-1))
