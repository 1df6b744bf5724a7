"""Finding the variants that keep the lesson's point, and whose answers are clear."""

import os
from collections import Counter
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from labkit.errors import LabkitError
from labkit.homework.assignment import Assignment, SnippetError
from labkit.homework.handout import Handout, Key
from labkit.homework.variants import Recipe, normal_noise
from labkit.progress import progress

PRACTICE_VARIANTS = 8
FEW_VARIANTS = 50
NUDGE = 0.05  # of the simulated noise
MOST_TRIES = 200  # for each variant that passes


class RejectedError(LabkitError):
    """A variant will not do."""


def make_handout(assignment: Assignment, practice: bool) -> Handout:
    handout = Handout(assignment.name, practice, assignment.edition, assignment.recipe(), assignment.questions, [])
    wanted = min(PRACTICE_VARIANTS, assignment.variants) if practice else assignment.variants
    pool: dict[int, dict[str, Key]] = {}
    rejections: Counter[str] = Counter()
    with progress("Vetting variants") as advance, closing(_verdicts(assignment, handout, wanted)) as verdicts:
        for seed, verdict in enumerate(verdicts):
            if isinstance(verdict, str):
                rejections[verdict] += 1
            else:
                pool[seed] = verdict
                advance(1 / wanted)
            if len(pool) == wanted:
                break
            if seed + 1 >= MOST_TRIES * (len(pool) + 1):
                reason, times = rejections.most_common(1)[0]
                raise LabkitError(
                    f"Only {len(pool)} of {seed + 1} variants passed vetting. In {times} of them: {reason}"
                )
    handout = replace(handout, pool=list(pool), keys=list(pool.values()) if practice else [])
    return replace(handout, seal=assignment.seal(handout))


def _verdicts(assignment: Assignment, handout: Handout, wanted: int) -> Generator[dict[str, Key] | str, None, None]:
    """For seeds 0, 1, 2 and so on. A large pool is worth the second that it takes to start other processes."""
    if wanted <= FEW_VARIANTS:
        yield from (_verdict(assignment, handout, seed) for seed in count())
    with ProcessPoolExecutor(workers := min(os.cpu_count() or 1, 8), get_context("spawn")) as processes:
        for start in count(0, 48 * workers):
            vet = partial(_verdict_elsewhere, assignment.path, handout)
            yield from processes.map(vet, range(start, start + 48 * workers), chunksize=12)


_reopened = cache(Assignment)  # compiled code cannot be sent to another process


def _verdict_elsewhere(path: Path, handout: Handout, seed: int) -> dict[str, Key] | str:
    return _verdict(_reopened(path), handout, seed)


def _verdict(assignment: Assignment, handout: Handout, seed: int) -> dict[str, Key] | str:
    """A variant's keys, or why it will not do."""
    try:
        return _vet(assignment, handout.recipe, handout.variant(seed))
    except (RejectedError, SnippetError) as error:
        return str(error)


def _vet(assignment: Assignment, recipe: Recipe, data: pd.DataFrame) -> dict[str, Key]:
    names = assignment.namespace(data)
    for requirement in assignment.requirements:
        if not requirement.run(names):
            raise RejectedError(f"{requirement.where} was false: {requirement.result}")
    keys, marked = assignment.solve(data), [each for each in assignment.questions if not each.is_written]
    for question in marked:
        key = keys[question.name]
        # A usual mistake must not earn the mark, even after it has been rounded.
        wide = replace(question, tolerance=2 * question.tolerance)
        if any(wide.matches(wrong, key.answer, data) for wrong, _ in key.mistakes):
            raise RejectedError(
                f"a mistake of {question.name} gave the right answer, or came within twice the tolerance."
            )
    if discrete := [question for question in marked if not question.tolerance]:
        shift, y = NUDGE * recipe.spread * normal_noise(len(data), "nudge"), data[recipe.response].to_numpy()
        for signed in (shift, -shift):
            nudged = assignment.solve(
                data.assign(**{recipe.response: y * np.exp(signed) if recipe.in_logs else y + signed}), False
            )
            for question in discrete:
                if not question.matches(nudged[question.name].answer, keys[question.name].answer, data):
                    raise RejectedError(f"the answer to {question.name} changed when the data were nudged.")
    return keys
