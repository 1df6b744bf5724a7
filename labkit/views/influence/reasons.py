"""The dropped cases with their reasons, beside the guidelines for dropping one."""

from labkit.analysis.snapshot import Snapshot
from labkit.formats import count
from labkit.scene.panels import Cell, Cells, Row, Scene, Table, columns
from labkit.views.common.tables import room_for, with_and_without

# The reason that is recorded -> the question that prompts it.
GUIDELINES = {
    "Recording error": "Is a value plainly wrong? Correct it if you can, and omit the case if you cannot.",
    "From a different population": "Do you have outside evidence that it is another kind of case? Then omit it.",
    "Sparse region: range restricted": "Is it alone, far out in x? Omit it, and state the narrower range.",
    "No cause found: report both fits": "None of these? Report with and without it, and ask what it teaches.",
}
MOST_LISTED = 200


def reasons_scene(analysis: Snapshot) -> Scene:
    labels, exclusions = analysis.design.labels, analysis.state.exclusions_by_row
    rows: list[Cells] = []
    for each in exclusions[:MOST_LISTED]:
        restore = Cell("Restore", action=("toggle", each.row), name=f"Restore {labels[each.row]}")
        rows.append([labels[each.row], each.reason or Cell("no reason yet", "warn"), restore])
    if len(exclusions) > MOST_LISTED:
        rows.append([Cell(f"… and {len(exclusions) - MOST_LISTED:,} more", "muted", span=3)])
    rows = rows or [[Cell("Click a point on another page to drop it.", "muted", span=3)]]
    title = f"{count(len(exclusions), 'case')} dropped"
    dropped = Table("dropped", title, columns("<1.3 <3 >1.2"), [["Case", "Reason", ""]], rows, wrap=True)
    prompts: list[Cells] = [
        [question, Cell(reason, action=("reason", reason))] for reason, question in GUIDELINES.items()
    ]
    head = [["Ask yourself", "Then record"]]
    guidelines = Table("guidelines", "Why is it dropped?", columns("<1.5 <1"), head, prompts, width=1.3, wrap=True)
    hint = "A large residual or a better p-value is never a reason by itself."
    room = room_for(table := with_and_without(analysis))
    return Scene([Row(31 - room, [dropped, guidelines]), Row(room, [table])], hint)
