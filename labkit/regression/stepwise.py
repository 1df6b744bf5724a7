"""Forward selection, backward elimination and stepwise selection. All three are the loop in `search`.

Forward selection starts with no terms, and may only add. Backward elimination starts with all, and may only remove.
Stepwise selection starts with none, and may do either.

Every array here has a row for each sample, so that the bootstrap can run a thousand searches at once. For one ordinary
search there is one row. Its columns are the moves: one for each term, and last of all STAY, the move that changes
nothing. STAY is −1, so `a[:, STAY]` is the last column. As in the textbook, p alone counts a model's coefficients.

The engine's `Tableau` holds the present model. Its `weigh` gives the same SSRes and p as refitting the model with each
term added or removed, and you need not read how.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import reduce
from numbers import Real
from typing import NamedTuple

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints
from labkit.engine.space import Batch
from labkit.engine.tableau import STAY, Moves, Tableau
from labkit.errors import LabkitError, ModelError, require_choice, require_whole
from labkit.formula.design import Design
from labkit.regression.criteria import CRITERIA, Models, Sample
from labkit.regression.distributions import f_log_p_value, f_p_value

METHODS = ("forward", "backward", "stepwise")
DEFAULT_THRESHOLD = {"p": 0.15, "f": 4.0}
SELECTION_CRITERIA = (*DEFAULT_THRESHOLD, *(name for name, each in CRITERIA.items() if each.guides_selection))
TIE = 1e-10  # scores this close, for their size, differ only by rounding


def search(
    design: Design, rule: "Rule", batch: Batch | None = None, overrules: Mapping[int, int] | None = None
) -> Iterator["Round"]:
    """Yield each round, until every sample has stopped. By default there is one sample, the data.

    A model is an array with True for each term that is in. Forward selection starts with none True, which leaves just
    the intercept. `overrules` is for a user who steps in: it maps a round's number to a term that moves then and is
    held there, or to STAY.
    """
    batch = batch or Batch.of(design.space, rule.by_press)
    forced = design.formula.with_contained(rule.keep)  # all False, unless the user gave keep=
    model = Tableau(batch, np.ones_like(forced) if rule.method == "backward" else forced)
    sample = _sample(design, rule, batch, model)
    held = {Barrier.FORCED: np.append(forced, False)} if rule.keep else {}
    searching, step = np.arange(len(batch.n)), 0
    while True:
        moves = model.weigh()  # 1. Weigh every move: find SSRes with each term added or removed.
        barriers = _barriers(design, rule, sample, moves) | held  # 2. Rule some out.
        allowed = ~reduce(np.logical_or, barriers.values())
        best = _best_move(rule, sample, moves, allowed)  # 3. Find the best of the rest: STAY, if none is good enough.
        ending = _ending(rule, model, moves, best, step)  # 4. Make that move, unless it is time to stop.
        move = np.where(ending == Ending.NOT_YET.value, best, STAY)
        this = Round(searching, sample, moves, barriers, allowed, advised=move, chosen=move, ending=ending)
        if overrules and step in overrules:
            this, held = _overruled(this, overrules[step], held)
        yield this
        going = this.chosen != STAY
        if not (still_going := np.count_nonzero(going)):
            return
        if still_going < len(going):  # only in resampling, where some samples stop before others
            model, searching = model.only(going), searching[going]
            sample = sample._replace(n=sample.n[going], ss_total=sample.ss_total[going], ms_full=sample.ms_full[going])
        model.move(this.chosen[going])
        step += 1


def partial_f(moves: Moves, n: Ints) -> tuple[Floats, Floats]:
    """F = (extra SS / its df) / MSRes of the larger of the two models. Also gives that model's error df."""
    p_now, ss_resid_now = moves.p[:, STAY:], moves.ss_resid[:, STAY:]  # the last column is the model as it stands
    # Of two nested models, the larger has the greater p and the smaller SSRes.
    df_error: Floats = np.subtract(n, np.maximum(moves.p, p_now))
    with np.errstate(divide="ignore", invalid="ignore"):
        ms_error = np.minimum(moves.ss_resid, ss_resid_now) / np.where(df_error > 0, df_error, np.nan)
        return moves.extra_ss / moves.df / ms_error, df_error


def _barriers(design: Design, rule: "Rule", sample: Sample, moves: Moves) -> dict["Barrier", Bools]:
    """For each reason, the moves that it rules out."""
    is_in, is_out = moves.is_in, ~moves.is_in
    is_out[:, STAY] = False
    barriers = {Barrier.NOTHING_NEW: is_out & (moves.df == 0), Barrier.NO_DF: is_out & (moves.p >= sample.n)}
    if rule.method != "stepwise":
        barriers[Barrier.DIRECTION] = is_in if rule.method == "forward" else is_out
    if design.formula.has_interactions:
        contains = np.pad(design.formula.contains, (0, 1))
        is_part_of_another, lacks_a_part = is_in @ contains, is_out @ contains.T
        barriers[Barrier.HIERARCHY] = np.where(is_in, is_part_of_another, lacks_a_part)
    return barriers


def _best_move(rule: "Rule", sample: Sample, moves: Moves, allowed: Bools) -> Ints:
    if rule.by_test:
        best = _best_by_test(rule, sample, moves, allowed)
    else:  # staying is one of the moves, so a term moves only if that improves the criterion
        best = _least(CRITERIA[rule.criterion].loss(Models(sample, moves.p, moves.ss_resid, moves.press)), allowed)
    # A term that the others determine leaves before all else. As in R, the last such term goes.
    if np.count_nonzero(redundant := allowed & moves.is_in & (moves.df == 0)):
        last = np.where(redundant, np.arange(redundant.shape[1]), STAY).max(axis=1)
        return np.where(last == STAY, best, last)
    return best


def _best_by_test(rule: "Rule", sample: Sample, moves: Moves, allowed: Bools) -> Ints:
    """Add the strongest candidate if it is strong enough. But first, remove the weakest term if it is weak enough.

    If neither passes its test, the best move is STAY. That is the textbook's rule for stopping. A candidate passes if
    its F is above F-to-enter, or its p-value is below α-to-enter. For leaving, each of those is the other way round.
    Where there is no term to pick, `_least` gives STAY, whose F is 0/0 and passes no test.
    """
    (f, df_error), by_f = partial_f(moves, sample.n), rule.criterion == "f"
    # Among terms of one df, the larger F has the smaller p-value, and F is quicker to find.
    strength = f if by_f or moves.df.max() <= 1 else -f_log_p_value(f, moves.df, df_error)
    best, each_sample = np.full(len(f), STAY), np.arange(len(f))

    def f_or_p_value(move: Ints) -> Floats:
        at = each_sample, move  # with one sample, f[at] is just f[0, move]
        return f[at] if by_f else f_p_value(f[at], moves.df[at], df_error[at])

    if rule.method != "backward":
        strongest = _least(-strength, allowed & ~moves.is_in)  # the greatest strength among the terms that are out
        enters = f_or_p_value(strongest) > rule.enter if by_f else f_or_p_value(strongest) < rule.enter
        best = np.where(enters, strongest, best)
    if rule.method != "forward":
        weakest = _least(strength, allowed & moves.is_in)
        leaves = f_or_p_value(weakest) < rule.remove if by_f else f_or_p_value(weakest) > rule.remove
        best = np.where(leaves, weakest, best)
    return best


def _least(scores: Floats, allowed: Bools) -> Ints:
    """The allowed move with the least score. A tie goes to STAY, and then to the earlier term."""
    scores = np.where(allowed, np.fmin(scores, np.inf), np.inf)  # fmin makes an undefined score the worst
    least = scores.min(axis=1, keepdims=True)
    is_least = scores <= np.maximum(least * (1 + TIE), least * (1 - TIE))
    return np.where(is_least[:, STAY], STAY, is_least.argmax(axis=1))


def _ending(rule: "Rule", model: Tableau, moves: Moves, best: Ints, step: int) -> Ints:
    """Why each sample's search ends here, or NOT_YET. The usual reason is the first: no move is good enough."""
    ending = np.where(best == STAY, Ending.NO_GOOD_MOVE.value, Ending.NOT_YET.value)
    if rule.method == "stepwise" and rule.by_test:  # every other search only ever goes one way, or downhill
        ending[model.has_tried(best)] = Ending.RECURRED.value
    if step == rule.max_steps:
        ending[best != STAY] = Ending.STEP_LIMIT.value
    ending[moves.ss_resid[:, STAY] == 0] = Ending.PERFECT_FIT.value
    return ending


def _overruled(this: "Round", wish: int, held: dict["Barrier", Bools]) -> tuple["Round", dict["Barrier", Bools]]:
    if wish == this.advised[0] or (wish != STAY and this.barrier(wish) not in (None, Barrier.OVERRULED)):
        return this, held
    ending = Ending.OVERRULED if wish == STAY else Ending.NOT_YET
    now_held = (np.arange(this.moves.df.shape[1]) == wish) | held.get(Barrier.OVERRULED, False)
    return this._replace(chosen=np.array([wish]), ending=np.array([ending])), held | {Barrier.OVERRULED: now_held}


def _sample(design: Design, rule: "Rule", batch: Batch, first_model: Tableau) -> Sample:
    """n, SSTotal and the full model's MSRes, for each sample."""
    n, ms_full = batch.n[:, None], np.full((len(batch.n), 1), np.nan)
    if rule.criterion == "cp" or rule.method == "backward":
        every_term = np.ones(design.space.terms, bool)
        full = (first_model if rule.method == "backward" else Tableau(batch, every_term)).weigh()
        p, ss_resid = full.p[:, STAY], full.ss_resid[:, STAY]
        if (p >= batch.n).any():
            what = "Backward elimination starts from" if rule.method == "backward" else "Cp takes σ² from"
            raise ModelError(
                f"{what} the full model, but {len(batch.space.owner)} coefficients leave no error df in "
                f"{batch.n[p >= batch.n][0]} cases. Use forward or stepwise selection, by p or by BIC."
            )
        if rule.criterion == "cp" and not ss_resid.any():
            raise ModelError("Cp takes σ² from the full model, which fits every case exactly. Use another criterion.")
        ms_full = (ss_resid / (batch.n - p))[:, None]
    return Sample(n, batch.ss_total()[:, None], design.formula.intercept, ms_full)


@dataclass(frozen=True)
class Rule:
    method: str = "stepwise"
    criterion: str = "p"
    enter: float = DEFAULT_THRESHOLD["p"]
    remove: float = DEFAULT_THRESHOLD["p"]
    keep: tuple[int, ...] = ()  # the terms that are forced in
    max_steps: int | None = None

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("criterion", self.criterion, SELECTION_CRITERIA)
        require_whole("max_steps", 0 if self.max_steps is None else self.max_steps, 0, 1_000_000)
        by_f = self.criterion == "f"
        for name, value in (("enter", self.enter), ("remove", self.remove)):
            if not isinstance(value, Real) or not 0 <= value <= (1e300 if by_f else 1):
                wanted = "an F of 0 or more, such as 4" if by_f else "a p-value from 0 to 1, such as 0.15"
                raise LabkitError(f"{name} must be {wanted}; got {value!r}.")
        if self.method == "stepwise" and self.could_cycle:
            raise LabkitError(
                f"With enter = {self.enter:g} and remove = {self.remove:g}, a term could enter and leave for ever. "
                f"Make remove {self.enter:g} or {'less' if by_f else 'more'}."
            )

    @property
    def could_cycle(self) -> bool:
        """Whether it is easier to enter than to stay."""
        return self.enter < self.remove if self.criterion == "f" else self.enter > self.remove

    @property
    def by_test(self) -> bool:
        return self.criterion in DEFAULT_THRESHOLD

    @property
    def by_press(self) -> bool:
        return not self.by_test and CRITERIA[self.criterion].needs_press


def thresholds(criterion: str, enter: float | None, remove: float | None) -> tuple[float, float]:
    """Those given, or else the usual ones. Only a search by p or F has any."""
    require_choice("criterion", criterion, SELECTION_CRITERIA)
    usual = DEFAULT_THRESHOLD.get(criterion, DEFAULT_THRESHOLD["p"])
    if criterion not in DEFAULT_THRESHOLD:
        return usual, usual
    return usual if enter is None else enter, usual if remove is None else remove


class Barrier(Enum):
    """Why a term may not move. Where several hold, the first is the one to tell."""

    DIRECTION = auto()
    HIERARCHY = auto()
    OVERRULED = auto()
    FORCED = auto()
    NOTHING_NEW = auto()
    NO_DF = auto()


class Ending(IntEnum):
    NOT_YET = 0
    NO_GOOD_MOVE = auto()
    PERFECT_FIT = auto()
    RECURRED = auto()
    STEP_LIMIT = auto()
    OVERRULED = auto()


class Round(NamedTuple):
    """One decision, for the samples that are still searching."""

    searching: Ints  # which samples those are
    sample: Sample
    moves: Moves
    barriers: dict[Barrier, Bools]
    allowed: Bools
    advised: Ints  # the move that the rule would make
    chosen: Ints
    ending: Ints

    def barrier(self, term: int) -> Barrier | None:
        """In the first sample."""
        return next((each for each in Barrier if each in self.barriers and self.barriers[each].flat[term]), None)
