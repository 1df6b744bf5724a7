"""Whether a notebook's set-up cell is one that this assignment handed out.

Nothing here rests on a secret, since a student has labkit's code and may have the real table. The grader works out what
the handout must hold, and compares.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from labkit.errors import LabkitError
from labkit.homework.assignment import BUILT_IN, Assignment, Task
from labkit.homework.handout import Handout, NewerFormatError, normal_id
from labkit.homework.submission import Submission
from labkit.homework.vetting import pool_of_format_1

FEWEST_WITNESSES = 3


class UngradableError(Exception):
    """Its arguments are a status and a message."""


@dataclass(frozen=True, eq=False)
class Verified:
    handout: Handout
    tasks: list[Task]  # as this handout words them
    is_certain: bool = True


class Verifier:
    def __init__(self, assignment: Assignment, submissions: list[Submission]) -> None:
        self.assignment = assignment
        carriers = {(each.handout, normal_id(each.typed_id)) for each in submissions if each.handout}
        self._carried_by = Counter(handout for handout, _ in carriers)
        self._recipe, self._vetted_pool = cache(assignment.recipe), list[int]()
        self._verdict = cache(self._judge)

    def verify(self, packed: str) -> Verified:
        if isinstance(verdict := self._verdict(packed), UngradableError):
            raise UngradableError(*verdict.args)
        return verdict

    def _judge(self, packed: str) -> Verified | UngradableError:
        if not packed:
            return UngradableError("unrelated notebook", "This notebook has no set-up cell from a labkit handout.")
        try:
            verdict = self._compare(Handout.unpack(packed), packed)
        except NewerFormatError as error:
            return UngradableError("newer labkit", str(error))
        except (LabkitError, TypeError, ValueError, LookupError, AttributeError, RecursionError):
            self._recipe()  # if the fault is the assignment's own, this reports it
            verdict = None
        return verdict or UngradableError("altered handout", "The set-up cell is not the one that was handed out.")

    def _compare(self, handout: Handout, packed: str) -> Verified | UngradableError | None:
        """None if it has been altered."""
        assignment = self.assignment
        if handout.name != assignment.name:
            return UngradableError("other assignment", f"This notebook is for {str(handout.name)[:80]}.")
        tasks = assignment.as_worded_in(handout.questions)
        carriers = self._carried_by[packed]
        # What most of a class has was handed out, and it carries its own data.
        is_vouched_for = (
            handout.format == 1 and carriers >= FEWEST_WITNESSES and 2 * carriers > self._carried_by.total()
        )
        if tasks is None or not (
            is_vouched_for or handout.edition == assignment.edition(handout.questions, handout.format)
        ):
            return UngradableError(
                "other version",
                "Its data or questions differ from the assignment's. Grade it with the file that it was made from, or "
                "list the question's earlier wording.",
            )
        if handout.practice:
            return UngradableError("practice version", "This is the practice notebook, which checks its own answers.")
        if is_vouched_for:
            return Verified(handout, tasks)
        # 0 and False are equal, but would draw other data.
        if handout.practice is not False or any(type(seed) is not int for seed in handout.pool):
            return None
        size = assignment.variants
        if len(handout.pool) != size or not self._recipe(handout.format).gives_the_data_of(handout.recipe):
            return None
        if handout.format == 1:
            return self._compare_pool_of_format_1(handout, tasks, packed)
        return (
            Verified(handout, tasks) if all(seed % size == place for place, seed in enumerate(handout.pool)) else None
        )

    def _compare_pool_of_format_1(self, handout: Handout, tasks: list[Task], packed: str) -> Verified | None:
        """Any seed could stand at any place there, so unless most of the class has this pool, it is vetted again."""
        if not all(first < second for first, second in pairwise(handout.pool)):
            return None
        if self.assignment.path in BUILT_IN.values():  # whose solutions any student has anyway
            return Verified(handout, tasks)
        self._vetted_pool = self._vetted_pool or pool_of_format_1(self.assignment, handout)
        if handout.pool == self._vetted_pool:
            return Verified(handout, tasks)
        # A tolerance or a solution that was mended since then changes which seeds pass.
        is_alone = all(other == packed or not _is_rival(other, handout) for other in self._carried_by)
        return Verified(handout, tasks, is_certain=False) if is_alone else None


def _is_rival(packed: str, handout: Handout) -> bool:
    try:
        other = Handout.unpack(packed)
    except LabkitError:
        return False
    return (other.format, other.edition, other.practice) == (1, handout.edition, False) and other.pool != handout.pool
