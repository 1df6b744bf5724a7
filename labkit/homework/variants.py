"""Each student's own data. A variant is built from hashes and exact arithmetic, so it is the same everywhere."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from decimal import Context, Decimal
from typing import Any

import numpy as np
import pandas as pd

from labkit.engine.arrays import Floats, Ints
from labkit.errors import LabkitError
from labkit.formula.design import build_design
from labkit.formula.disguises import names_the_cases
from labkit.regression.least_squares import LeastSquares

_LOG_SCALES = {"log": 1.0, "log2": np.log(2), "log10": np.log(10)}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def _integers(count: int, *key: object) -> Ints:
    return np.frombuffer(hashlib.shake_256(json.dumps(key).encode()).digest(4 * count), "<u4").astype(np.int64)


def normal_noise(count: int, *key: object) -> Floats:
    """The sum of twelve uniform draws, less 6: close to standard normal, and never wild."""
    return np.asarray(_integers(12 * count, *key).reshape(count, 12).sum(axis=1) / 2**32 - 6)


def _shuffle(count: int, *key: object) -> Ints:
    return np.argsort(_integers(count, *key), kind="stable")


@dataclass(frozen=True)
class RealTable:
    """A table that every student gets as it is. It is plain data, and goes into the handout."""

    columns: dict[str, list[Any]]
    levels: dict[str, list[str]]  # of the columns whose levels have an order of their own
    labels: list[Any]
    label: str
    units: dict[str, str]
    source: str

    @classmethod
    def of(cls, data: pd.DataFrame, source: str) -> "RealTable":
        columns = {str(name): _plain(column, keep_whole=True) for name, column in data.items()}
        levels = {str(name): _levels(column) for name, column in data.items() if column.dtype == "category"}
        label = str(data.index.name or "Case")
        return cls(columns, levels, data.index.tolist(), label, data.attrs.get("units", {}), source)

    def draw(self, *key: object) -> pd.DataFrame:
        data = pd.DataFrame(self.columns, pd.Index(self.labels, name=self.label))
        for name, levels in self.levels.items():
            data[name] = pd.Categorical(data[name], levels)
        data.attrs = {"units": dict(self.units), "source": self.source}
        return data

    def gives_the_data_of(self, other: object) -> bool:
        return isinstance(other, RealTable) and replace(other, units=self.units, source=self.source) == self


@dataclass(frozen=True)
class Recipe:
    """How to make any variant. It is plain data, and goes into the handout."""

    columns: dict[str, list[Any]]  # for the response, the centre around which each case's value is drawn
    levels: dict[str, list[str]]
    decimals: dict[str, int]  # of each column that is redrawn
    response: str
    spread: float
    in_logs: bool
    positive: bool
    jitter: float
    interchangeable: list[str]
    label: str
    units: dict[str, str]
    source: str

    def draw(self, *key: object) -> pd.DataFrame:
        n = len(self.columns[self.response])
        order, table = _shuffle(n, "cases", *key), {}
        for name, values in self.columns.items():
            if name in self.levels:
                codes = {level: code for code, level in enumerate(self.levels[name])}
                table[name] = pd.Categorical.from_codes(
                    [codes.get(values[row], -1) for row in order], pd.Index(self.levels[name])
                )
            else:
                table[name] = self._numbers(name, np.array(values, float), key)[order]  # type: ignore[assignment]
        others = [self.interchangeable[each] for each in _shuffle(len(self.interchangeable), "names", *key)]
        swaps = dict(zip(self.interchangeable, others, strict=True))
        data = pd.DataFrame(
            {name: table[swaps.get(name, name)] for name in table}, pd.RangeIndex(1, n + 1, name=self.label)
        )
        units = {name: self.units[swaps.get(name, name)] for name in table if swaps.get(name, name) in self.units}
        data.attrs = {"units": units, "source": f"Simulated from {self.source}"}
        return data

    def gives_the_data_of(self, other: object) -> bool:
        """The centres and the spread come from a fit, whose last digits differ between computers."""
        if not isinstance(other, Recipe):
            return False
        mine, theirs = (asdict(replace(each, spread=0, units={}, source="")) for each in (self, other))
        centres, their_centres = (np.array(each["columns"].pop(self.response), float) for each in (mine, theirs))
        return bool(
            mine == theirs
            and np.isclose(other.spread, self.spread, 1e-4, 0)
            and centres.shape == their_centres.shape
            and np.allclose(their_centres, centres, 1e-7, 1e-6 * self.spread, equal_nan=True)
        )

    def _numbers(self, name: str, values: Floats, key: tuple[object, ...]) -> Floats:
        if name not in self.decimals:
            return values
        noise, scale = normal_noise(len(values), name, *key), float(10 ** self.decimals[name])
        if name != self.response:
            return np.asarray(np.rint(values * (1 + self.jitter * noise) * scale) / scale)
        values = values + self.spread * noise
        if self.in_logs:  # the last digit of a float's exp differs between platforms
            values = np.array([float(Decimal(value).exp(Context(prec=17))) for value in values.tolist()])
        steps = np.rint(values * scale)
        return np.asarray((np.maximum(np.abs(steps), 1) if self.positive else steps + 0.0) / scale)


def fingerprint(data: pd.DataFrame) -> str:
    return digest({str(name): _plain(column) for name, column in data.items()})


def _plain(column: "pd.Series[Any]", keep_whole: bool = False) -> list[Any]:
    if keep_whole and column.dtype.kind in "iub":
        return column.tolist()
    numeric = column.dtype.kind in "iuf"
    return [None if pd.isna(value) else float(value) if numeric else str(value) for value in column.tolist()]


def _levels(column: "pd.Series[Any]") -> list[str]:
    if column.dtype == "category":
        return list(map(str, column.cat.categories))
    return sorted(set(_plain(column)) - {None}, key=lambda level: (level.casefold(), level))


def make_recipe(
    data: pd.DataFrame,
    model: str,
    resemblance: float,
    jitter: float,
    interchangeable: list[str],
    source: str,
    keeps_row_numbers: bool = False,
) -> Recipe:
    """A case's response keeps `resemblance` of its residual, and gets fresh noise for the rest of the variance."""
    data = data.reset_index(drop=True).rename_axis(str(data.index.name or "Case"))
    fit = LeastSquares(build_design(model, data))
    response, name = fit.formula.response, fit.formula.response.sources[0]
    if not response.is_column and response.function not in _LOG_SCALES:
        raise LabkitError(f"The model's response must be a column or its log, not {response.name}.")
    if not fit.sigma > 0:
        raise LabkitError("The model fits every case exactly, so there is no noise to simulate. Give a smaller one.")
    # A column of names would undo the renumbering.
    names = [each for place, each in enumerate(data.columns) if names_the_cases(data, place, not keeps_row_numbers)]
    data = data.drop(columns=[each for each in names if each not in fit.formula.sources])
    if unknown := set(interchangeable) - (set(data.columns) - {name}):
        raise LabkitError(f"interchangeable names {min(unknown)!r}, which is not a predictor in the table.")
    columns = {str(each): _plain(column) for each, column in data.items()}
    levels = {str(each): _levels(column) for each, column in data.items() if column.dtype.kind not in "iuf"}
    # A column with few values, such as a dose or a 0/1 code, was set and not measured.
    measured = [each for each in fit.formula.sources if each not in levels and len(set(columns[each])) > 6]
    groups = {source for each in fit.formula.predictors if each.function == "C" for source in each.sources}
    measured = [each for each in measured if each not in groups]
    decimals = {each: _decimals(columns[each]) for each in (name, *measured)}
    scale, centres = _LOG_SCALES.get(response.function, 1.0), np.array(columns[name], float)
    if not response.is_column:  # a case that is not in the fit is drawn around its own value
        centres = np.log(np.where(centres > 0, centres, np.nan))
    centres[fit.design.cases] = scale * (fit.fitted + resemblance * fit.residual)
    positive = bool(fit.design.sources[name].min() > 0)  # type: ignore[union-attr]
    columns[name] = [None if np.isnan(centre) else float(f"{centre:.9g}") for centre in centres]
    spread = float(f"{scale * fit.sigma * np.sqrt(1 - resemblance**2):.6g}")
    units, label = data.attrs.get("units", {}), str(data.index.name)
    return Recipe(
        columns,
        levels,
        decimals,
        name,
        spread,
        not response.is_column,
        positive,
        jitter,
        interchangeable,
        label,
        units,
        source,
    )


def _decimals(values: list[float | None]) -> int:
    return next((places for places in range(12) if all(round(each, places) == each for each in values if each)), 12)
