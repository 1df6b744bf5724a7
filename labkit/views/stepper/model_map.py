"""The map of models: a node for every model, a line for every move, and the three methods walking across it."""

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Bools, Floats
from labkit.regression.criteria import CRITERIA
from labkit.regression.subsets import Subsets, every_model
from labkit.scene.axes import Axis
from labkit.scene.marks import Labels, Mark, Points, Status, segments
from labkit.scene.panels import Chart, Key, Note, Row, Scene
from labkit.views.common.letters import Letters
from labkit.views.stepper.compared import found_paths, path_line

MOST_TERMS = 6
MOST_LETTERS = 4  # in a term. Longer names would hide the map, so letters stand for them
GAP = "\u00a0"  # keeps a name clear of a large dot
MOST_NAMED = 16  # models. With more, only those on a path and the best of each size have their names


def mapped_models(analysis: Snapshot) -> Subsets:
    return analysis.study.remembered(every_model, analysis.fit.candidates, analysis.state.rule.keep)


def map_scene(analysis: Snapshot, step: int) -> Scene:
    models, rule = mapped_models(analysis), analysis.state.rule
    criterion = CRITERIA[name := "cp" if rule.by_test else rule.criterion]
    holds, values = models.fitted.models, models.criteria[name]
    badness = np.nan_to_num(criterion.as_loss(values), nan=np.inf)
    x, y = holds.sum(axis=1).astype(float), np.zeros(len(holds))
    for size in np.unique(x):  # each size is a column, with its best model on top
        column = np.flatnonzero(x == size)
        y[column[np.argsort(badness[column], kind="stable")]] = (len(column) - 1) / 2 - np.arange(len(column))
    row_of = {tuple(np.flatnonzero(each).tolist()): row for row, each in enumerate(holds)}
    paths = found_paths(analysis)
    walks = {method: [row_of[each] for each in path.models if each in row_of] for method, path in paths.items()}

    one, other = np.nonzero(np.triu((holds[:, None] != holds[None]).sum(axis=2) == 1))
    marks: list[Mark] = [segments(x[one], y[one], x[other], y[other], "faint", 0.6)]
    legend = []
    for method, walk in walks.items():
        # The steps to come wait under the present one, so that the line grows out of it.
        rows = [walk[min(at, step)] for at in range(len(walk))]
        line, key = path_line(method, x[rows], y[rows], scale=1.5)
        marks.append(line)
        legend.append(key)
    adopted = np.arange(len(x)) == row_of.get(analysis.state.terms)
    quarter = 4 * np.argsort(np.argsort(badness, kind="stable")) // len(x)
    for level, size in enumerate((2.3, 1.7, 1.2, 0.8)):
        rows = np.flatnonzero(quarter == level).tolist()
        status = np.where(adopted[rows], Status.FLAGGED, Status.PLAIN)
        marks.append(Points(x[rows], y[rows], np.array(rows, int), 0 if level < 2 else 7, status, size))
    names = [words if holds[row].any() else "no terms" for row, words in enumerate(models.names)]
    terms = analysis.design.formula.names
    letters = Letters(terms, max(map(len, terms), default=0) > MOST_LETTERS)
    visited = [row for walk in walks.values() for row in walk[: step + 1]]
    marks += _labels(x, y, holds, visited, letters)

    across = Axis(
        "Terms in the model", x.min() - 0.6, x.max() + 0.6, tuple((size, f"{size:g}") for size in np.unique(x))
    )
    up = Axis("", y.min() - 0.6, y.max() + max(0.8, 0.2 * y.max()), ())
    title = f"Every model. The better its {criterion.label}, the larger its dot, and the higher among those of its size"
    legend += [
        Key("the better half", "point", "group0"),
        Key("the worse", "point", "group7"),
        Key("your model", "flagged"),
    ]
    chart = Chart("map", title, across, up, marks, legend, click="use", room=2.2)
    text = _verdict(
        walks, int(badness.argmin()), names, f"{criterion.label} ({criterion.show(values[badness.argmin()])})"
    )
    hint = "Next makes each method's next move. Click a model to use it."
    last = max(map(len, walks.values()), default=1) - 1
    text = f"Step {step} of {last}. {text if step == last else 'Which searches will reach the best model?'}"
    layout = [Row(2.9, [Note("verdict", text, "lead")]), Row(28.1, [chart]), *letters.key()]
    return Scene(layout, hint, names, (np.arange(len(x)), {criterion.label: values}))


def _labels(x: Floats, y: Floats, holds: Bools, visited: list[int], letters: Letters) -> list[Labels]:
    """The searches run along the top, so the names of the first and last models go below, out of their way."""
    is_end = (x == x.min()) | (x == x.max())
    has_room_above = (y == [y[x == size].max() for size in x]) | (len(x) <= MOST_NAMED)
    texts = np.array([letters.spell(model, "+") for model in holds], object)
    if holds.shape[1] > 3:
        texts[holds.all(axis=1)] = f"all {holds.shape[1]}"
    above, beside = has_room_above & ~is_end, np.isin(np.arange(len(x)), visited) & ~has_room_above
    return [
        Labels(x[is_end], y[is_end], list(texts[is_end]), lift=-1.5),
        Labels(x[above], y[above], list(texts[above]), lift=1.4),
        Labels(x[beside], y[beside], [f"{GAP}{text}{GAP}" for text in texts[beside]]),
    ]


def _verdict(walks: dict[str, list[int]], best: int, names: list[str], measure: str) -> str:
    missed = [method for method, walk in walks.items() if best not in walk]
    text = f"The model with the best {measure} is {names[best]}."
    if not missed:
        return f"{text} Every method visits it."
    return f"{text} {formats.listing(missed).capitalize()} never {'visits' if len(missed) == 1 else 'visit'} it."
