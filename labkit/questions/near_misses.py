"""Hints for answers that are nearly right. None gives the answer away, and each is "" where it does not apply."""

import math
from collections.abc import Hashable, Sequence
from decimal import Decimal


def of_number(given: float, key: float, tolerance: float) -> str:
    def is_about(wrong: float) -> bool:
        return abs(given - wrong) <= 0.002 * abs(wrong)

    last_place = 10.0 ** min(int(Decimal(repr(given)).normalize().as_tuple().exponent), 0)
    if abs(given + key) <= tolerance or is_about(-key):
        return "The size is right, but check the sign."
    if abs(given - key) < last_place and abs(given - key) <= 0.5 * abs(key) + tolerance:
        return "That is close, but rounded too far. Give more digits."
    if is_about(100 * key) or is_about(key / 100):
        return "That is out by a factor of 100. Is a percentage wanted, or a proportion?"
    if any(is_about(key * 10.0**power) for power in (-6, -3, -1, 1, 3, 6)):
        return "The digits are right, but the decimal point is not. Check the units."
    if abs(given - key) <= max(3 * tolerance, 0.01 * abs(key)):
        return "That is close. Keep all the digits in your working, and round only at the end."
    if key and is_about(1 / key):
        return "That is 1 over the answer. Check which number is divided by which."
    if is_about(key * key) or is_about(math.sqrt(abs(key))):
        return "Check for a square or a square root, one too many or one too few."
    return ""


def of_set(given: set[Hashable], key: set[Hashable], noun: str) -> str:
    extra, missing = len(given - key), len(key - given)
    if not given & key:
        return ""
    if not missing:
        return f"You have them all, and {f'one {noun}' if extra == 1 else f'some {noun}s'} too many."
    if not extra:
        return f"What you have is right, but {f'one {noun} is' if missing == 1 else f'some {noun}s are'} missing."
    return f"One {noun} is wrong, and the rest are right." if extra == missing == 1 else "Only some of those are right."


def of_labels(given: Sequence[str], key: Sequence[str], labels: Sequence[str]) -> str:
    positions = {str(labels.index(label)) for label in key}
    if given and set(given) == positions:
        return "Check each case's label, as the table or the plot shows it. Positions, counted from 0, are not labels."
    return of_set(set(given), set(key), "case")


def of_path(given: list[Hashable], key: list[Hashable]) -> str:
    """Each list has the term of each move."""
    if given == key:
        return "The terms are right, but check the signs: + adds a term, and - removes it."
    if given == key[: len(given)]:
        return "That is right so far, but the search does not stop there."
    if key == given[: len(key)]:
        return "That goes too far: the search stops sooner."
    if len(given) == len(key) and set(given) == set(key):
        return "The moves are right, but their order is not."
    if given[0] == key[0]:
        return "It starts rightly, and then takes a wrong turn. Check the settings, and go one step at a time."
    return ""
