"""Numbers and lists as a reader wants to see them."""

import math
from collections.abc import Iterable

UNDEFINED = "–"


def number(value: float, digits: int = 4) -> str:
    """A number to so many significant digits, with trailing zeros kept so that columns hold still."""
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    text = f"{value:.{max(digits - 1 - power, 0)}f}" if -5 < power < 7 else scientific
    return text.replace("-", "−")


def fixed(value: float, decimals: int = 2) -> str:
    """A number to so many decimals, for quantities without units such as F and VIF."""
    return f"{value:z.{decimals}f}".replace("-", "−") if abs(value) < 1e6 else number(value, 3)


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else fixed(value, 3)


def p_equals(value: float) -> str:
    """A p-value inside a sentence: "p = 0.188" or "p < 0.001"."""
    return "p < 0.001" if value < 0.001 else f"p = {p_value(value)}"


def listing(items: Iterable[object], most: int = 6) -> str:
    """Items inside a sentence: "a, b and c", or "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def capital(text: str) -> str:
    """Unlike str.capitalize, it leaves the capitals of names alone."""
    return text[:1].upper() + text[1:]


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"
