"""Letters that stand for terms, where the models' full names would not fit."""

from itertools import compress
from string import ascii_uppercase

from labkit.engine.arrays import Bools
from labkit.scene.panels import Note, Row


class Letters:
    def __init__(self, terms: tuple[str, ...], wanted: bool) -> None:
        self.terms, self.in_use = terms, wanted and len(terms) <= len(ascii_uppercase)

    def spell(self, model: Bools, plus: str = " + ") -> str:
        return plus.join(compress(ascii_uppercase if self.in_use else self.terms, model)) or "no terms"

    def key(self) -> list[Row]:
        words = ",  ".join(f"{letter} is {term}" for letter, term in zip(ascii_uppercase, self.terms, strict=False))
        return [Row(1.5 * min(1 + len(words) // 115, 4), [Note("letters", words)])] if self.in_use else []
