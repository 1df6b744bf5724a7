"""The pages of the subset explorer."""

import numpy as np

from labkit import formats
from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Floats, Ints
from labkit.formula.design import Design
from labkit.regression.criteria import CRITERIA
from labkit.regression.subsets import MOST_MODELS, Subsets, best_models, every_model, how_many
from labkit.scene.axes import Axis
from labkit.scene.marks import Labels, Mark, Points, Status, level, straight
from labkit.scene.panels import Cell, Cells, Chart, Key, Note, Row, Scene, Table, columns
from labkit.views.common.letters import Letters
from labkit.views.stepper.compared import found_paths, path_line

MOST_OF_EACH_SIZE = MOST_LISTED = 30
MOST_PANELS = 4
MOST_LETTERS = 48  # in the full model's name. Past that, a letter stands for each term
MOST_WORK = 50_000_000  # models × cases. Past it, fitting every model would hold up each click


class Field:
    """The models that were fitted, and those of them that are drawn."""

    def __init__(self, design: Design, keep: tuple[int, ...]) -> None:
        total = how_many(design, keep)
        affordable = total <= MOST_MODELS and (total * design.n <= MOST_WORK or total <= 256)
        self.all = models = every_model(design, keep) if affordable else best_models(design, keep, 3)
        drawn = models.rank < MOST_OF_EACH_SIZE
        drawn[np.argsort(models.fitted.press)[:MOST_LISTED]] = True
        for slopes in models.fitted.slopes.T[np.isfinite(models.fitted.slopes).any(axis=0)]:
            drawn[[np.nanargmin(slopes), np.nanargmax(slopes)]] = True
        # An order that does not depend on the data lets each point glide when a case is dropped.
        rows = np.flatnonzero(drawn)
        self.drawn = models.take(rows[np.lexsort([rows, *models.fitted.models[rows].T])])
        self.caveat = ""
        if not affordable:
            self.caveat = "There are too many models to fit them all, so these are the best 3 of each size."
        elif not drawn.all():
            self.caveat = f"Drawn: {len(rows):,} of {total:,} models, with the best {MOST_OF_EACH_SIZE} of each size."

    def status(self, terms: tuple[int, ...]) -> Ints:
        adopted = (self.drawn.fitted.models == np.isin(np.arange(self.drawn.fitted.models.shape[1]), terms)).all(axis=1)
        return np.where(adopted, Status.FLAGGED, Status.PLAIN)

    def points(self, y: Floats, terms: tuple[int, ...]) -> Points:
        status = self.status(terms)
        return Points(self.drawn.fitted.p, y, np.arange(len(y)), status, status, 1.0 if len(y) <= 64 else 0.7)


def criteria_scene(analysis: Snapshot, field: Field, name: str, sort_by: str, zoom: bool, with_paths: bool) -> Scene:
    drawn, criterion, fit = field.drawn, CRITERIA[name], analysis.fit
    values, found = drawn.criteria[name], found_paths(analysis) if with_paths else {}
    best = _order(drawn, name)[: min(max(len(values) // 2 - 1, 4), 20) if zoom else None]
    x = Axis.covering(
        "p, the number of coefficients", drawn.fitted.p[best] - 0.5, drawn.fitted.p[best] + 0.5, whole=True
    )
    y = Axis.covering(criterion.label, values[best], drawn.fitted.p[best] if name == "cp" else [])
    marks: list[Mark] = [straight(x, 0, 1, "muted", True)] if name == "cp" else []
    legend = [Key("Cp = p", "dashed", "muted")] if name == "cp" else []
    for method, path in found.items():
        line, key = path_line(method, path.criteria["p"], path.criteria[name])
        marks.append(line)
        legend.append(key)
    visible = np.where(
        (values >= y.low) & (values <= y.high) & (drawn.fitted.p > x.low) & (drawn.fitted.p < x.high), values, np.nan
    )
    named, formula = best[: 1 if zoom else 0], analysis.design.formula
    letters = Letters(formula.names, len(" + ".join(formula.names)) > MOST_LETTERS)
    marks.append(field.points(visible, fit.term_positions))
    marks.append(
        Labels(drawn.fitted.p[named], visible[named], [letters.spell(each) for each in drawn.fitted.models[named]])
    )
    chart = Chart("models", f"{criterion.label} of each model", x, y, marks, legend, click="use")
    ends: dict[str, list[str]] = {}
    for method, path in found.items():
        ends.setdefault(letters.spell(np.isin(formula.names, path.terms)), []).append(method)
    yours = letters.spell(np.isin(formula.names, fit.terms)) if letters.in_use else fit.formula
    is_drawn = np.isfinite(visible[field.status(fit.term_positions) > 0]).any()
    text = f"Your model ({'▲' if is_drawn else 'off the plot'}) is {yours}." + "".join(
        f" {formats.listing(methods).capitalize()} {'ends' if len(methods) == 1 else 'end'} at {terms}."
        for terms, methods in ends.items()
    )
    hint = "Click a point or a name to use that model. Click a heading to sort."
    table = _table(analysis, field, name, sort_by, letters)
    rows = [Row(3.2, [Note("now", text, "lead")]), Row(27.8, [chart, table]), *letters.key()]
    return Scene(rows, hint, drawn.names, caveat=field.caveat)


def _order(subsets: Subsets, name: str) -> Ints:
    if name == "p":
        return np.lexsort((subsets.fitted.ss_resid, subsets.fitted.p))
    return np.argsort(CRITERIA[name].as_loss(subsets.criteria[name]), kind="stable")


def _table(analysis: Snapshot, field: Field, plotted: str, sort_by: str, letters: Letters) -> Table:
    drawn = field.drawn
    names = ["cp", "aic", "bic", "press"]
    names.insert(0, "adj_r2" if plotted in names else plotted)
    adopted = np.flatnonzero(field.status(analysis.state.terms)).tolist()
    order = list(dict.fromkeys([*_order(drawn, sort_by)[:MOST_LISTED].tolist(), *adopted]))
    best = {name: _order(drawn, name)[0] for name in names}

    spelled = {row: letters.spell(drawn.fitted.models[row]) for row in order}

    def cell(name: str, row: int) -> Cell:
        return Cell(CRITERIA[name].show(drawn.criteria[name][row]), "accent" if best[name] == row else "")

    rows: list[Cells] = [
        [Cell(text, action=("use", row)), str(drawn.fitted.p[row]), *(cell(name, row) for name in names)]
        for row, text in spelled.items()
    ]
    labels = {"p": "p"} | {name: CRITERIA[name].label.replace("Adjusted", "Adj.") for name in names}
    heads = [
        Cell(f"{label} ▾" if name == sort_by else label, action=("sort", name), name=f"Sort by {label}")
        for name, label in labels.items()
    ]
    chosen = order.index(adopted[0]) if adopted else None
    layout = columns("<3.4 >0.4" + " >1" * len(names))
    is_long = max(map(len, spelled.values())) > 20
    return Table("subsets", "", layout, [["Model", *heads]], rows, chosen, 1.4, wrap=is_long)


def slope_batches(design: Design) -> dict[str, tuple[int, ...]]:
    """The coefficients, a page's worth at a time."""
    space = design.space
    slopes = np.flatnonzero(space.owner >= 0).tolist()
    batches = [tuple(slopes[start : start + MOST_PANELS]) for start in range(0, len(slopes), MOST_PANELS)]
    return {", ".join(space.names[each] for each in batch): batch for batch in batches}


def slopes_scene(analysis: Snapshot, field: Field, shown: tuple[int, ...]) -> Scene:
    drawn, names = field.drawn, field.drawn.design.space.names
    x = Axis.covering("p", drawn.fitted.p, whole=True, ticks=5)
    charts, rows = list[Chart](), list[Cells]()
    for column in shown:
        y = drawn.fitted.slopes[:, column]
        marks: list[Mark] = [level(x, 0), field.points(y, analysis.state.terms)]
        charts.append(Chart(f"slope-{len(charts)}", names[column], x, Axis.covering("", y, 0), marks, click="use"))
        estimates = field.all.fitted.slopes[:, column]
        if len(estimates := estimates[np.isfinite(estimates)]):
            low, high = estimates.min(), estimates.max()
            verdict = Cell("changes sign", "warn") if low < 0 < high else Cell("keeps its sign", "muted")
            rows.append([names[column], f"{len(estimates):,}", formats.number(low), formats.number(high), verdict])
    head = [["Coefficient", "Models that hold it", "Lowest", "Highest", ""]]
    hint = "A slope that jumps about is a sign of collinearity. Point at a model to find it in every panel; ▲ is yours."
    table = Table("ranges", "", columns("<2 >1.5 >1 >1 >1.3"), head, rows)
    return Scene([Row(21, charts), Row(10, [table])], hint, drawn.names, caveat=field.caveat)
