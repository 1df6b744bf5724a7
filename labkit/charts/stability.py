"""How often a selection repeats itself: in bootstrap samples, and without each case."""

import numpy as np

from labkit.analysis.session import Session
from labkit.charts.cases import kept_cases
from labkit.charts.scene import Cell, Cells, Gauge, Note, Row, Scene, Table, columns
from labkit.engine.arrays import Bools
from labkit.formats import count, listing
from labkit.regression.resampling import tally
from labkit.text.narration import title

MOST_LISTED = 40
MOST_MAPPED = 12


def _share(share: float) -> list[str | Cell]:
    return [f"{share:.0%}" if share >= 0.005 or not share else "<1%", Cell(gauge=Gauge([(0, share, "bar")]))]


def bootstrap_scene(analysis: Session, samples: Bools, replicates: int, chosen: Bools) -> Scene:
    formula, total = analysis.design.formula, len(samples)
    rows: list[Cells] = [
        [Cell(name, "strong" * int(held)), *_share(share)]
        for name, held, share in zip(formula.names, chosen, samples.mean(axis=0), strict=True)
    ]
    terms = Table("terms", "How often each term is chosen", columns("<1.6 >0.7 <2"), [], rows)
    models, counts = tally(samples)
    same = (models == chosen).all(axis=1)
    rows = [
        [Cell(name, "strong" * int(same[row])), *_share(counts[row] / total)]
        for row, name in enumerate(formula.spell(models[:MOST_LISTED]))
    ]
    table = Table("models", "How often each model is chosen", columns("<3 >0.7 <2"), [], rows, width=1.4)
    text = (
        f"The data choose {formula.spell(chosen[None])[0]} (in bold). Of {total:,} bootstrap samples, "
        f"{counts[same].sum() / total:.0%} agree, and {count(len(models), 'different model')} "
        f"turn{'s' * (len(models) == 1)} up. Singular samples, left out: {replicates - total:,}."
    )
    hint = (
        f"{title(analysis.state.rule)}. A bootstrap sample draws {analysis.fit.n:,} cases from the data, "
        "with replacement."
    )
    return Scene([Row(3.4, [Note("verdict", text, "lead")]), Row(27.6, [terms, table])], hint)


def leave_one_out_scene(analysis: Session, models: Bools, chosen: Bools) -> Scene:
    names, labels, rows_of = analysis.design.formula.names, analysis.design.labels, np.flatnonzero(kept_cases(analysis))
    changes = (models != chosen).any(axis=1)
    # Where there are too many terms to show, those that come and go matter most.
    terms = sorted(np.lexsort((~chosen, (models == chosen).all(axis=0)))[:MOST_MAPPED].tolist())

    def marks(model: Bools) -> list[Cell]:
        return [
            Cell("in" if chosen[term] else "·", "" if chosen[term] else "muted", shade=0.5 * chosen[term])
            if model[term] == chosen[term]
            else Cell("enters" if model[term] else "leaves", "strong", shade=-0.7)
            for term in terms
        ]

    rows: list[Cells] = [[Cell("Nothing", "strong"), *marks(chosen)]]
    rows += [[labels[rows_of[row]], *marks(models[row])] for row in np.argsort(~changes, kind="stable")[:MOST_LISTED]]
    table = Table(
        "map", "", columns("<1.6" + " >1" * len(terms)), [["Left out", *(names[term] for term in terms)]], rows
    )
    who = listing(labels[row] for row in rows_of[changes])
    text = "No single case changes the chosen model."
    if who:
        text = f"The chosen model changes without {count(int(changes.sum()), 'case')} of the {len(changes):,}: {who}."
    hint = f"{title(analysis.state.rule)}, run once without each case. Those that matter are listed first."
    return Scene([Row(2.4, [Note("verdict", text, "lead")]), Row(28.6, [table])], hint)
