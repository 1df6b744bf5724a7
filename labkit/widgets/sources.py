"""A table that `lk.explore()` offers, with the analyses that have been made of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from labkit.analysis.snapshot import Snapshot
from labkit.analysis.storage import is_saved_analysis
from labkit.data.datasets import DATASETS, load_dataset
from labkit.data.reading import read_data
from labkit.errors import LabkitError
from labkit.formula.design import Weights, build_design
from labkit.formula.disguises import names_the_cases
from labkit.formula.expression import quote
from labkit.session.analysis import Analysis, session_of

MOST_FIRST_TERMS = 6


@dataclass
class Source:
    """Each formula keeps its own analysis and bookmarks. Dropped cases follow from one formula to the next."""

    table: pd.DataFrame
    weights: Weights = None
    formula: str = ""  # as it was last typed
    analyses: dict[str, Analysis] = field(default_factory=dict)  # by formula, the latest last
    is_guessed: bool = False  # whether nobody has given a formula yet

    @classmethod
    def built_in(cls, name: str) -> Self:
        return cls(load_dataset(name), formula=DATASETS[name].formula)

    @classmethod
    def from_file(cls, name: str, content: bytes, options: dict[str, Any]) -> Self:
        if is_saved_analysis(content):
            analysis = Analysis.load(content)
            inputs, formula = session_of(analysis).now.study.inputs, session_of(analysis).now.design.formula
            return cls(analysis.data, inputs.weights, inputs.formula, {str(formula): analysis})
        table = read_data(content, **options)
        table.attrs["read_from"]["file"] = name
        if names_the_cases(table, 0):
            # 1, 2, 3 under a name such as Week may be wanted as a predictor too.
            table = table.set_index(table.columns[0], drop=names_the_cases(table, 0, by_numbering=False))
        return cls(table)

    def analyse(self, formula: str = "") -> Analysis:
        """By default, by the formula that was last used."""
        if not formula and self.analyses:
            return list(self.analyses.values())[-1]
        is_guessed = not (formula or self.formula)
        formula = formula or self.formula or first_formula(self.table)
        fresh = Analysis(formula, self.table, self.weights)
        key = str(session_of(fresh).now.design.formula)
        analysis, earlier = self.analyses.get(key, fresh), [session_of(each).now for each in self.analyses.values()]
        if earlier:
            session_of(analysis).change(Snapshot.follow_on_from, earlier, self.table)
            session_of(analysis).clicked |= any(session_of(each).clicked for each in self.analyses.values())
        self.analyses.pop(key, None)
        self.analyses[key], self.formula, self.is_guessed = analysis, formula, is_guessed
        return analysis


def first_formula(table: pd.DataFrame) -> str:
    """Something to start from: the last column of numbers, on the first few columns that can be predictors."""
    names = [quote(str(name)) for name in table.columns]
    numeric = [name for name, dtype in zip(names, table.dtypes, strict=True) if dtype.kind in "iuf"]
    if not numeric:
        raise LabkitError("The table has no column of numbers to be the response.")
    terms: list[str] = []
    for place, name in enumerate(names[:30]):
        if name == numeric[-1] or names_the_cases(table, place, by_numbering=len(names) > 2):
            continue
        with suppress(LabkitError):
            if len(terms) < MOST_FIRST_TERMS and len(build_design(f"{numeric[-1]} ~ {name}", table).columns) <= 8:
                terms.append(name)
    return f"{numeric[-1]} ~ {' + '.join(terms) or '1'}"
