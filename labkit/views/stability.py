"""StabilityExplorer: how often a selection repeats itself: in bootstrap samples, and without each case."""

from dataclasses import dataclass

import numpy as np

from labkit.analysis.snapshot import Snapshot
from labkit.engine.arrays import Bools
from labkit.errors import ModelError
from labkit.formats import count, listing
from labkit.regression.resampling import bootstrap, chosen_on_all, leave_one_out, tally
from labkit.scene.controls import Button, Control
from labkit.scene.panels import Cell, Cells, Gauge, Note, Row, Scene, Table, columns
from labkit.text.narration import title
from labkit.views.common.cases import kept_cases
from labkit.views.rule_screen import RuleScreen
from labkit.views.seeded import Seeded

MOST_LISTED = 40
MOST_MAPPED = 12
MOST_WORK = 40_000_000  # samples × numbers in the design
QUICK_NUMBERS = 600  # in the design
BOOTSTRAP, LEAVE_ONE_OUT = "Bootstrap", "Leave one out"


@dataclass(frozen=True, kw_only=True)
class StabilityScreen(RuleScreen, Seeded):
    title = "Stability"

    def pages(self) -> tuple[str, ...]:
        return BOOTSTRAP, LEAVE_ONE_OUT

    def is_slow(self) -> bool:
        return self.analysis.fit.candidates.factored.rows.size > QUICK_NUMBERS

    def controls(self) -> list[list[Control]]:
        again = Button("seed", "New samples", self.next_seed, tip="Draw fresh samples", shown=self.page == BOOTSTRAP)
        return [[*self.rule_controls(), again]]

    @property
    def affordable(self) -> int:
        return int(MOST_WORK // self.analysis.fit.candidates.factored.rows.size)

    @property
    def replicates(self) -> int:
        return 100 * min(max(self.affordable // 400, 1), 10)

    def draw(self) -> Scene:
        study, design, rule = self.analysis.study, self.analysis.fit.candidates, self.analysis.state.rule
        if self.page == BOOTSTRAP:
            samples = study.remembered(bootstrap, design, rule, self.replicates, self.seed)
            return bootstrap_scene(self.analysis, samples, self.replicates, self.seed, chosen_on_all(design, rule))
        if design.n > 3 * self.affordable:
            raise ModelError(f"{design.n:,} searches are too slow for a view. Run lk.leave_one_out_selection instead.")
        models = study.remembered(leave_one_out, design, rule)
        return leave_one_out_scene(self.analysis, models, chosen_on_all(design, rule))

    def further_code(self) -> dict[str, str]:
        options = f'method="{self.analysis.state.rule.method}"{self.rule_as_code()}'
        if self.page == LEAVE_ONE_OUT:
            return {"labkit": f"lk.leave_one_out_selection({{candidates}}, used, {options})"}
        return {
            "labkit": f"lk.bootstrap_selection({{candidates}}, used, {self.replicates}, seed={self.seed}, {options})"
        }


def _share(share: float) -> list[str | Cell]:
    return [f"{share:.0%}" if share >= 0.005 or not share else "<1%", Cell(gauge=Gauge([(0, share, "bar")]))]


def bootstrap_scene(analysis: Snapshot, samples: Bools, replicates: int, seed: int, chosen: Bools) -> Scene:
    formula, total = analysis.design.formula, len(samples)
    rows: list[Cells] = [
        [Cell(name, "strong" if held else ""), *_share(share)]
        for name, held, share in zip(formula.names, chosen, samples.mean(axis=0), strict=True)
    ]
    # With a clear winner, new samples change no share. The seed shows that the button did something.
    terms = Table("terms", f"How often each term is chosen (seed {seed})", columns("<1.6 >0.7 <2"), [], rows)
    models, counts = tally(samples)
    same = (models == chosen).all(axis=1)
    rows = [
        [Cell(name, "strong" if same[row] else ""), *_share(counts[row] / total)]
        for row, name in enumerate(formula.spell(models[:MOST_LISTED]))
    ]
    table = Table("models", "How often each model is chosen", columns("<3 >0.7 <2"), [], rows, width=1.4)
    text = (
        f"The data choose {formula.spell(chosen[None])[0]} (in bold). Of {total:,} bootstrap samples, "
        f"{counts[same].sum() / total:.0%} agree, and {count(len(models), 'different model')} "
        f"{'turns' if len(models) == 1 else 'turn'} up. Singular samples, left out: {replicates - total:,}."
    )
    hint = (
        f"{title(analysis.state.rule)}. A bootstrap sample draws {analysis.fit.n:,} cases from the data, "
        "with replacement."
    )
    return Scene([Row(3.4, [Note("verdict", text, "lead")]), Row(27.6, [terms, table])], hint)


def leave_one_out_scene(analysis: Snapshot, models: Bools, chosen: Bools) -> Scene:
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
    table.folds = "1" * len(table.columns)  # a grid scrolls sideways instead
    who = listing(labels[row] for row in rows_of[changes])
    text = "No single case changes the chosen model."
    if who:
        text = f"The chosen model changes without {count(int(changes.sum()), 'case')} of the {len(changes):,}: {who}."
    hint = f"{title(analysis.state.rule)}, run once without each case. Those that matter are listed first."
    return Scene([Row(2.4, [Note("verdict", text, "lead")]), Row(28.6, [table])], hint)
