"""An Analysis as one JSON file. Reading it builds plain values, and runs nothing."""

import hashlib
import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labkit.analysis.inputs import Inputs
from labkit.analysis.state import Exclusion, State
from labkit.errors import LabkitError, require_whole
from labkit.files import read_start, write_atomically
from labkit.regression.columns import Factor, read_column
from labkit.regression.design import Design
from labkit.regression.expression import find_column
from labkit.regression.formula import Formula
from labkit.regression.search import STOP, Rule

VERSION = 1
MOST_BYTES = 200_000_000
_OPENING = '{"format": "labkit-analysis"'


@dataclass
class Session:
    """Everything about an Analysis beside its inputs."""

    state: State
    start: State
    past: list[State]
    future: list[State]
    bookmarks: dict[str, State]
    screen: dict[str, Any]


def write(file: str | os.PathLike[str], inputs: Inputs, formula: Formula, session: Session) -> Path:
    if (
        isinstance(file, str | os.PathLike)
        and os.path.lexists(path := Path(file).expanduser())
        and read_start(path, len(_OPENING)) not in (_OPENING.encode(), b"")
    ):
        raise LabkitError(f"{path} exists, and is not a saved analysis. Choose another name.")
    table, weights = inputs.table, inputs.weights
    columns = {str(name): _column(table, str(name), place) for place, name in enumerate(table.columns)}
    body = {
        "formula": inputs.formula,
        "names": list(inputs.names),
        "labels": [_labels(table.index.get_level_values(level)) for level in range(table.index.nlevels)],
        "columns": columns,
        "weights": _numbers(weights) if isinstance(weights, np.ndarray) else weights,
        "units": inputs.units,
        "state": _state(session.state, formula),
        "start": _state(session.start, formula),
        "past": [_state(each, formula) for each in session.past],
        "future": [_state(each, formula) for each in session.future],
        "bookmarks": {name: _state(each, formula) for name, each in session.bookmarks.items()},
        "screen": session.screen,
    }
    whole = {"format": "labkit-analysis", "version": VERSION, "checksum": _checksum(body), "analysis": body}
    return write_atomically(file, json.dumps(whole, allow_nan=False) + "\n")


def read(file: str | os.PathLike[str] | bytes) -> dict[str, Any]:
    """The file's body, once it is known to be whole and of a known version."""
    name = "The file" if isinstance(file, bytes) else str(file)
    try:
        if not isinstance(file, bytes):
            file = read_start(Path(file).expanduser(), MOST_BYTES + 1)
        if len(file) > MOST_BYTES:
            raise LabkitError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB for a saved analysis.")
        whole = json.loads(file)
    except TypeError:
        raise LabkitError(f"Give the name of a file; got a {type(file).__name__}.") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise LabkitError(f"{name} is not a saved analysis, or has been cut short.") from None
    if not isinstance(whole, dict) or whole.get("format") != "labkit-analysis":
        raise LabkitError(f"{name} is not a saved analysis.")
    if isinstance(version := whole.get("version"), int) and version > VERSION:
        raise LabkitError(f"{name} was saved by a newer labkit (format {version}). Upgrade labkit to open it.")
    if (
        version != VERSION
        or not isinstance(whole.get("analysis"), dict)
        or whole.get("checksum") != _checksum(whole["analysis"])
    ):
        raise LabkitError(f"{name} is damaged: it has changed since it was saved.")
    return dict(whole["analysis"])


def is_saved_analysis(content: bytes) -> bool:
    return content.startswith(_OPENING.encode())


def read_inputs(body: dict[str, Any]) -> tuple[str, pd.DataFrame, Any]:
    """The arguments that make the Analysis again. The columns that it never used come back empty."""
    levels = [_read_labels(each) for each in body["labels"]]
    index = levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    gap, names = pd.arrays.SparseArray(np.full(len(index), np.nan)), body["names"]
    columns = (_read_column(body["columns"][name]) if name in body["columns"] else gap for name in names)
    table = pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis=1)
    table.attrs["units"], weights = body["units"], body["weights"]
    return body["formula"], table, np.array(weights, float) if isinstance(weights, list) else weights


def read_session(body: dict[str, Any], design: Design) -> Session:
    state, start = (_read_state(body[name], design) for name in ("state", "start"))
    past, future = ([_read_state(each, design) for each in body[name]] for name in ("past", "future"))
    bookmarks = {name: _read_state(each, design) for name, each in body["bookmarks"].items()}
    return Session(state, start, past, future, bookmarks, {name: dict(each) for name, each in body["screen"].items()})


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _numbers(values: Any) -> list[float | str | None]:
    """JSON has no NaN or infinity."""
    return [each if math.isfinite(each) else None if math.isnan(each) else str(each) for each in values.tolist()]


def _column(table: pd.DataFrame, name: str, place: int) -> dict[str, Any]:
    values = read_column(table, name, place)
    if isinstance(values, Factor):
        return {"levels": list(values.levels), "codes": values.codes.tolist()}
    return {"numbers": _numbers(values)}


def _read_column(column: dict[str, Any]) -> Any:
    if "levels" in column:
        return pd.Categorical.from_codes(column["codes"], column["levels"])
    return np.array(column["numbers"], float)


def _labels(index: "pd.Index[Any]") -> dict[str, Any]:
    name = None if index.name is None else str(index.name)
    if isinstance(index, pd.DatetimeIndex):
        return {"name": name, "dates": [each.isoformat() for each in index], "zone": _zone(index)}
    plain = (int, str, bool)
    return {
        "name": name,
        "values": [
            each if type(each) in plain or (type(each) is float and math.isfinite(each)) else str(each)
            for each in index.tolist()
        ],
    }


def _zone(index: pd.DatetimeIndex) -> str | None:
    """A time zone that has no name to store is replaced by UTC, which keeps the instants."""
    try:
        return str(index.tz_convert(str(index.tz)).tz) if index.tz else None
    except (LookupError, ValueError):
        return "UTC"


def _read_labels(labels: dict[str, Any]) -> "pd.Index[Any]":
    if "dates" not in labels:
        index: pd.Index[Any] = pd.Index(labels["values"], name=labels["name"])
        return index
    dates = pd.to_datetime(labels["dates"], format="ISO8601", utc=True)
    return pd.DatetimeIndex(dates, name=labels["name"]).tz_convert(labels["zone"])


def _state(state: State, formula: Formula) -> dict[str, Any]:
    codes = [term.code for term in formula.terms]
    rule = state.rule
    return {
        "terms": [codes[term] for term in state.terms],
        "exclusions": [[each.row, each.reason, each.restricts] for each in state.exclusions],
        "ranges": [list(each) for each in state.ranges],
        "rule": [
            rule.method,
            rule.criterion,
            float(rule.enter),
            float(rule.remove),
            [codes[term] for term in rule.keep],
        ],
        "overrules": [[step, None if term == STOP else codes[term]] for step, term in state.overrules],
        "step": state.step,
    }


def _read_state(stored: dict[str, Any], design: Design) -> State:
    formula, (method, criterion, enter, remove, keep) = design.formula, stored["rule"]
    for row, _, _ in stored["exclusions"]:
        require_whole("A dropped row", row, 0, design.n - 1)
    return State(
        formula.positions(stored["terms"]),
        tuple(Exclusion(row, str(reason), str(restricts)) for row, reason, restricts in stored["exclusions"]),
        tuple(
            (find_column(name, formula.sources), low and float(low), high and float(high))
            for name, low, high in stored["ranges"]
        ),
        Rule(method, criterion, enter, remove, formula.positions(keep)),
        tuple((int(step), STOP if term is None else formula.position(term)) for step, term in stored["overrules"]),
        None if stored["step"] is None else max(int(stored["step"]), 0),
    )
