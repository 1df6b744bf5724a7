"""An Analysis as one JSON file. Reading it builds plain values, and runs nothing."""

import base64
import hashlib
import json
import math
import os
import zlib
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labkit.analysis.history import History
from labkit.analysis.session import Bookmark, Session, Settings
from labkit.analysis.snapshot import Snapshot
from labkit.analysis.state import Exclusion, Range, State
from labkit.analysis.study import Study
from labkit.engine.tableau import STAY
from labkit.errors import FormulaError, LabkitError
from labkit.files import read_start, write_atomically
from labkit.formula.columns import Factor, Values, read_column
from labkit.formula.design import Design, build_design
from labkit.formula.expression import find_column
from labkit.formula.terms import parse
from labkit.regression.stepwise import Rule

VERSION = 2
MOST_BYTES = 200_000_000
RUN_LENGTH = 1024
_OPENING = '{"format": "labkit-analysis"'


def write(file: str | os.PathLike[str], session: Session) -> Path:
    if (
        isinstance(file, str | os.PathLike)
        and os.path.lexists(path := Path(file).expanduser())
        and read_start(path, len(_OPENING)) not in (_OPENING.encode(), b"")
    ):
        raise LabkitError(f"{path} exists, and is not a saved analysis. Choose another name.")
    inputs = session.now.study.inputs
    table, weights = inputs.table, inputs.weights
    columns = {str(name): _column(read_column(table, place)) for place, name in enumerate(table.columns)}
    body = {
        "formula": inputs.formula,
        "names": [name if type(name) is int else str(name) for name in inputs.names],
        "labels": [_labels(table.index.get_level_values(level)) for level in range(table.index.nlevels)],
        "columns": columns,
        "weights": _numbers(weights) if isinstance(weights, np.ndarray) else weights,
        "units": inputs.units,
        "read_from": inputs.read_from,
        **work_of(session, session.history, session.settings),
    }
    whole = {"format": "labkit-analysis", "version": VERSION, "checksum": _checksum(body), "analysis": body}
    if len(text := json.dumps(whole, allow_nan=False) + "\n") > MOST_BYTES:
        raise LabkitError(
            f"This analysis would take {len(text) // 10**6} MB, and the limit is {MOST_BYTES // 10**6}. Nothing was "
            "saved. Keep its code instead: print(analysis.code())."
        )
    return write_atomically(file, text)


def work_of(session: Session, history: History[Snapshot], settings: Settings) -> dict[str, Any]:
    """All that was done to the data, without the data."""
    runs = _Runs()
    return {
        "state": _state(history.now, runs),
        "start": _state(history.start, runs),
        "past": [_state(each, runs) for each in history.past],
        "future": [_state(each, runs) for each in history.future],
        "bookmarks": {
            name: _state(each.analysis, runs) | {"settings": each.settings} for name, each in session.bookmarks.items()
        },
        "settings": settings,
        "runs": runs.stored(),
    }


def read_work(body: dict[str, Any], study: Study) -> Session:
    runs = [
        _read_run(reason, restricts, packed, study.everyone.n) for reason, restricts, packed in body.get("runs", ())
    ]

    def snapshot(stored: dict[str, Any]) -> Snapshot:
        return Snapshot(study, _read_state(stored, study.everyone, runs))

    session = Session(snapshot(body["start"]))
    past, future = (list(map(snapshot, body[name])) for name in ("past", "future"))
    session.history = History(session.now, snapshot(body["state"]), past, future)
    for name, each in body["bookmarks"].items():
        session.bookmarks[name] = Bookmark(snapshot(each), dict(each.get("settings", {})))
    session.settings = session.loaded = dict(body["settings"])
    study.fit(session.now.state.dropped_rows, session.now.state.terms)  # it refuses a state that cannot be fitted
    return session


def load(file: str | os.PathLike[str] | bytes, upgrade: Callable[[Settings, Design], Settings]) -> Session:
    """`upgrade` turns the screens of version 1 into settings."""
    body = _read(file)
    try:
        study = Study(*_read_inputs(body))
        if "screen" in body:
            body["settings"] = upgrade(body["screen"], study.everyone)
        return read_work(body, study)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise LabkitError(f"The saved analysis is damaged: {error}") from None


def _read(file: str | os.PathLike[str] | bytes) -> dict[str, Any]:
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
    is_known = version in range(1, VERSION + 1) and isinstance(whole.get("analysis"), dict)
    if not is_known or whole.get("checksum") != _checksum(whole["analysis"]):
        raise LabkitError(f"{name} is damaged: it has changed since it was saved.")
    return dict(whole["analysis"])


def is_saved_analysis(content: bytes) -> bool:
    return content.startswith(_OPENING.encode())


def _read_inputs(body: dict[str, Any]) -> tuple[str, pd.DataFrame, Any]:
    """The arguments that make the Analysis again. The columns that it never used come back empty."""
    levels = [_read_labels(each) for each in body["labels"]]
    index = levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    gap, names = pd.arrays.SparseArray(np.full(len(index), np.nan)), body["names"]
    columns = (_read_column(body["columns"][name]) if name in body["columns"] else gap for name in map(str, names))
    table = pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis=1)
    table.attrs = {"units": body["units"], "read_from": body.get("read_from", {})}
    formula = body["formula"]
    weights = np.array(body["weights"], float) if isinstance(body["weights"], list) else body["weights"]
    try:
        build_design(formula, table, weights)
    except FormulaError:
        # An earlier labkit took x*x for x, and let . take in the rows' numbers. These are the terms that it used.
        column = weights if isinstance(weights, str) else None
        formula = str(parse(formula, tuple(map(str, names)), column, allow_repeats=True))
    return formula, table, weights


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _numbers(values: Any) -> list[float | str | None]:
    """JSON has no NaN or infinity."""
    return [each if math.isfinite(each) else None if math.isnan(each) else str(each) for each in values.tolist()]


def _column(values: Values) -> dict[str, Any]:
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
    return {"name": name, "values": [each if _is_plain(each) else str(each) for each in index.tolist()]}


def _is_plain(label: Any) -> bool:
    return type(label) in (int, str, bool) or (type(label) is float and math.isfinite(label))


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


class _Runs:
    """Neighbouring states share nearly all of their exclusions, so each run of those is stored once, and packed."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str, bytes], int] = {}

    def numbers_of(self, exclusions: tuple[Exclusion, ...]) -> list[int]:
        numbers = []
        for (reason, restricts), alike in groupby(exclusions, attrgetter("reason", "restricts")):
            rows = np.fromiter(map(attrgetter("row"), alike), np.int64)
            for start in range(0, len(rows), RUN_LENGTH):
                steps = np.diff(rows[start : start + RUN_LENGTH], prepend=0).astype("<i4").tobytes()
                numbers.append(self._numbers.setdefault((reason, restricts, steps), len(self._numbers)))
        return numbers

    def stored(self) -> list[list[str]]:
        return [[*why, base64.b64encode(zlib.compress(steps)).decode()] for *why, steps in self._numbers]


def _read_run(reason: str, restricts: str, packed: str, n: int) -> list[Exclusion]:
    try:
        steps = zlib.decompressobj().decompress(base64.b64decode(packed), 4 * RUN_LENGTH)
    except zlib.error as error:
        raise ValueError(error) from None
    return [_exclusion(row, reason, restricts, n) for row in np.frombuffer(steps, "<i4").cumsum().tolist()]


def _exclusion(row: int, reason: str, restricts: str, n: int) -> Exclusion:
    if type(row) is not int or not 0 <= row < n:
        raise ValueError(f"there is no row {row!r} to drop")
    return Exclusion(row, str(reason), str(restricts))


def _state(snapshot: Snapshot, runs: _Runs) -> dict[str, Any]:
    codes = [term.code for term in snapshot.design.formula.terms]
    state, rule = snapshot.state, snapshot.state.rule
    return {
        "terms": [codes[term] for term in state.terms],
        "runs": runs.numbers_of(state.exclusions),
        "ranges": [list(each) for each in state.ranges],
        "rule": [rule.method, rule.criterion, float(rule.enter), float(rule.remove), [codes[at] for at in rule.keep]],
        "max_steps": rule.max_steps,
        "compared": state.compared and [codes[term] for term in state.compared],
        "overrules": [[step, None if term == STAY else codes[term]] for step, term in state.overrules],
        "step": state.step,
    }


def _read_state(stored: dict[str, Any], design: Design, runs: list[list[Exclusion]]) -> State:
    formula, (method, criterion, enter, remove, keep) = design.formula, stored["rule"]
    if "runs" in stored:
        exclusions = [each for number in stored["runs"] for each in runs[number]]
    else:  # version 1
        exclusions = [_exclusion(row, reason, restricts, design.n) for row, reason, restricts in stored["exclusions"]]
    return State(
        formula.positions(stored["terms"]),
        tuple(exclusions),
        tuple(
            Range(find_column(name, formula.sources), low and float(low), high and float(high))
            for name, low, high in stored["ranges"]
        ),
        Rule(method, criterion, enter, remove, formula.positions(keep), stored.get("max_steps")),
        tuple((int(step), STAY if term is None else formula.position(term)) for step, term in stored["overrules"]),
        None if stored["step"] is None else max(int(stored["step"]), 0),
        None if stored.get("compared") is None else formula.positions(stored["compared"]),
    )
