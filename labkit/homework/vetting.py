"""Finding the variants that keep the lesson's point, and whose answers are clear."""

import os
from collections import Counter
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from labkit.api.fit import ols
from labkit.errors import LabkitError
from labkit.homework.assignment import BUILT_IN, Assignment, solve, try_views
from labkit.homework.handout import Handout
from labkit.homework.variants import Recipe, normal_noise
from labkit.progress import progress
from labkit.questions.tasks import Key, SnippetError, namespace

PRACTICE_VARIANTS = 8
FEW_VARIANTS = 50
NUDGE = 0.05  # of the simulated noise
MOST_TRIES = 200  # for the first variant. If one passes in so many, each other is all but sure to in 20 times as many
MOST_FINDINGS = 10  # of each kind. With hundreds of coefficients, no variant could keep them all

Passed = tuple[int, dict[str, Key]]  # a seed and its keys


class RejectedError(LabkitError):
    """A variant will not do."""


def make_handout(assignment: Assignment, practice: bool) -> Handout:
    size = min(PRACTICE_VARIANTS, assignment.variants) if practice else assignment.variants
    questions = assignment.questions
    advice = {task.question.name: task.rubric if task.question.is_written else task.hint for task in assignment.tasks}
    edition, unvetted = assignment.edition(questions), list(range(size))
    handout = Handout(assignment.name, practice, edition, assignment.recipe(), questions, unvetted, advice=advice)
    pool: dict[int, dict[str, Key]] = {}
    with progress("Vetting variants") as advance, closing(_fill_places(assignment, handout)) as passed:
        for seed, keys in passed:
            pool[seed] = keys
            advance(1 / size)
    if assignment.path not in BUILT_IN.values():  # those are tested, and the views are slow to import
        try_views(assignment.tasks, handout.variant(next(iter(pool))))
    return replace(handout, pool=list(pool), keys=list(pool.values()))


def alike_for_everyone(handout: Handout) -> list[str]:
    """The questions whose number does not depend on the variant, as a VIF does not when only the response is drawn."""
    if len(handout.pool) < PRACTICE_VARIANTS:
        return []
    return [
        question.name
        for question in handout.questions
        if question.tolerance and np.ptp([keys[question.name].answer for keys in handout.keys]) <= question.tolerance
    ]


def pool_of_format_1(assignment: Assignment, handout: Handout) -> list[int]:
    """The pool that such a handout was given: the first seeds to pass."""
    vetter, pool, seed = _Vetter(assignment, handout), list[int](), 0
    while len(pool) < assignment.variants and seed < MOST_TRIES * (len(pool) + 1):
        if not isinstance(vetter.verdict(seed), str):
            pool.append(seed)
        seed += 1
    return pool


def _fill_places(assignment: Assignment, handout: Handout) -> Generator[Passed, None, None]:
    """A large pool is worth the second that it takes to start other processes."""
    vetter, size = _Vetter(assignment, handout), len(handout.pool)
    yield vetter.fill(0)
    if size <= FEW_VARIANTS:
        yield from map(vetter.fill, range(1, size))
        return
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 8), get_context("spawn")) as processes:
        yield from processes.map(partial(_fill_elsewhere, assignment.path, handout.pack()), range(1, size), chunksize=4)


@cache
def _reopened(path: Path, packed: str) -> "_Vetter":
    """Compiled code cannot be sent to another process, so each opens the file for itself."""
    return _Vetter(Assignment(path), Handout.unpack(packed))


def _fill_elsewhere(path: Path, packed: str, place: int) -> Passed:
    return _reopened(path, packed).fill(place)


class _Vetter:
    def __init__(self, assignment: Assignment, handout: Handout) -> None:
        self.assignment, self.handout = assignment, handout

    def fill(self, place: int) -> Passed:
        """The first of a place's own seeds that passes."""
        size, rejections = len(self.handout.pool), Counter[str]()
        tries = 20 * MOST_TRIES if place else MOST_TRIES
        for seed in range(place, tries * size, size):
            if not isinstance(verdict := self.verdict(seed), str):
                return seed, verdict
            if not self.assignment.model:
                raise LabkitError(f"On the real table, {verdict[0].lower()}{verdict[1:]}")
            rejections[verdict] += 1
        reason, times = rejections.most_common(1)[0]
        raise LabkitError(f"Only 0 of {tries} variants passed vetting. In {times} of them: {reason}")

    def verdict(self, seed: int) -> dict[str, Key] | str:
        """A variant's keys, or why it will not do."""
        data, recipe = self.handout.variant(seed), self.handout.recipe
        try:
            self._check_requirements(data)
            keys = solve(self.assignment.tasks, data)
            self._check_mistakes(keys, data)
            if isinstance(recipe, Recipe):
                self._check_margins(keys, data, recipe)
                if self.assignment.keeps_findings and self.handout.format > 1:
                    unshuffled = replace(self.handout, recipe=replace(recipe, interchangeable=[]))
                    self._check_findings(unshuffled.variant(seed) if recipe.interchangeable else data)
        except (RejectedError, SnippetError) as error:
            return str(error)
        return keys

    def _check_requirements(self, data: pd.DataFrame) -> None:
        names = namespace(data)
        for requirement in self.assignment.requirements:
            if not requirement.run(names):
                raise RejectedError(f"{requirement.where} was false: {requirement.result}")

    def _check_mistakes(self, keys: dict[str, Key], data: pd.DataFrame) -> None:
        """A usual mistake must not earn the mark, even after it has been rounded."""
        for question in self.assignment.questions:
            key, wide = keys.get(question.name), replace(question, tolerance=2 * question.tolerance)
            if key and any(key.accepts(wide, wrong, data) for wrong, _ in key.mistakes):
                raise RejectedError(
                    f"a mistake of {question.name} gave the right answer, or came within twice the tolerance."
                )

    def _check_margins(self, keys: dict[str, Key], data: pd.DataFrame, recipe: Recipe) -> None:
        tasks = self.assignment.tasks
        discrete = [each.question for each in tasks if each.solution and not each.question.tolerance]
        if self.handout.format > 1:  # a pool of format 1 was vetted with every solution, and must come out the same
            literal = [each.question for each in tasks if each.solution and each.solution.is_literal]
            discrete = [each for each in discrete if each not in literal]
            tasks = tasks[: self.assignment.questions.index(discrete[-1]) + 1] if discrete else []
        shift, y = NUDGE * recipe.spread * normal_noise(len(data), "nudge"), data[recipe.response].to_numpy()
        for signed in (shift, -shift) if discrete else ():
            nudged_data = data.assign(**{recipe.response: y * np.exp(signed) if recipe.in_logs else y + signed})
            nudged = solve(tasks, nudged_data, answers_only=True)
            for question in discrete:
                if not question.matches(nudged[question.name].answer, keys[question.name].answer, data):
                    raise RejectedError(f"the answer to {question.name} changed when the data were nudged.")

    @cached_property
    def _findings(self) -> tuple[pd.DataFrame, "pd.Index[str]"]:
        """The real fit's clear effects, and the coefficients for which it clearly found none."""
        real = ols(self.assignment.model, self.assignment.data).coefficients(0.99).sort_values("p_value")
        real = real.drop("Intercept", errors="ignore")
        return real[real.p_value < 0.01].head(MOST_FINDINGS), real.index[real.p_value > 0.2][:MOST_FINDINGS]

    def _check_findings(self, data: pd.DataFrame) -> None:
        effects, nothings = self._findings
        try:
            drawn = ols(self.assignment.model, data).coefficients()
        except LabkitError as error:
            raise RejectedError(f"the model could not be fitted. {error}") from None
        now, reach = drawn.reindex(effects.index), effects.ci_high - effects.estimate
        kept = (now.p_value < 0.05) & (
            (now.estimate - effects.estimate).abs() <= np.maximum(reach, 0.2 * effects.estimate.abs())
        )
        if changed := [*effects.index[~kept], *nothings[drawn.p_value.reindex(nothings) < 0.05]]:
            raise RejectedError(
                f"what the real fit found about {changed[0]} was lost. Lower jitter, raise resemblance, or set "
                "keep_findings = false."
            )
