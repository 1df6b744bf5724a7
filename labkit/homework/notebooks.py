"""The notebooks that `labkit assign` writes."""

import json
from pathlib import Path
from string import ascii_lowercase

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.homework.assignment import Assignment, Task
from labkit.homework.gradescope import autograder
from labkit.homework.handout import Handout
from labkit.ipynb import Cell, code_cell, markdown_cell, notebook_text
from labkit.questions.kinds import KINDS

_INSTRUCTIONS = """\
1. Type your ID between the quotes in the first cell.{own_data}
2. Run each cell in turn with **Shift + Enter**. Add cells of your own for working.
3. In each answer cell, replace the `...` with your answer and run it. You can change an answer by running it again.
4. Run the last cell, which lists your answers. Then **save**, and do not clear the outputs."""
_OWN_DATA = """ It picks your own data, so a friend's answers are unlikely to fit.
   If you find later that you mistyped it, leave it, and run `hw.correct_id("your ID")` in a new cell."""


def assign(
    assignment: Assignment, handout: Handout, out: Path, solutions: bool, gradescope: bool, force: bool
) -> dict[Path, bool]:
    """Says which files were written. One that is already there with the same content is left alone."""
    contents = {out / f"{assignment.name}.ipynb": notebook(assignment, handout).encode()}
    if solutions:
        contents[out / f"{assignment.name}-solutions.ipynb"] = notebook(assignment, handout, worked=True).encode()
    if gradescope:
        contents[out / f"{assignment.name}-autograder.zip"] = autograder(assignment)
    return write_all(contents, force)


def copy_source(assignment: Assignment, out: Path, force: bool) -> dict[Path, bool]:
    return write_all({out / assignment.path.name: assignment.path.read_bytes()}, force)


def write_all(contents: dict[Path, bytes], force: bool) -> dict[Path, bool]:
    changed = {path: not path.is_file() or path.read_bytes() != content for path, content in contents.items()}
    if not force and (taken := [path for path in contents if changed[path] and path.exists()]):
        raise LabkitError(f"{taken[0]} exists, and is different. Choose another --out, or add --force to replace it.")
    for path, content in contents.items():
        if changed[path]:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
    return changed


def notebook(assignment: Assignment, handout: Handout, worked: bool = False) -> str:
    heading = assignment.title + (" (solutions)" if worked else " (practice)" if handout.practice else "")
    setup = (
        "# Set-up: run this cell, but do not change it.\nimport numpy as np\nimport pandas as pd\n\nimport "
        "labkit as lk\n\n"
        f'hw = lk.Homework(student, "{handout.pack()}")\ndata = hw.data'
    )
    instructions = _INSTRUCTIONS.format(own_data=_OWN_DATA if assignment.model else "")
    cells = [
        code_cell(f'student = "{"solutions" if worked else "..."}"  # your student ID'),
        markdown_cell(f"# {heading}\n\n{assignment.introduction.strip()}\n\n{instructions}"),
        code_cell(setup, deletable=False, editable=False, jupyter={"source_hidden": True}),
        code_cell("data.head()"),
    ]
    for number, task in enumerate(assignment.tasks, 1):
        cells += _question_cells(number, task, worked)
    cells += [markdown_cell("## Before you finish"), code_cell("hw.check()")]
    return notebook_text(cells)


def _question_cells(number: int, task: Task, worked: bool) -> list[Cell]:
    question, kind = task.question, KINDS[task.question.kind]
    choices = "".join(
        f"- **{letter}.** {choice}\n" for letter, choice in zip(ascii_lowercase, question.choices, strict=False)
    )
    points = "1 point" if question.points == 1 else f"{question.points:g} points"
    how = f"Give {question.how}."
    if task.view and kind.by_clicking and "ScatterMatrix" not in task.view:
        how += f" Or {kind.by_clicking}, and write `view{number}` in place of the `...`."
    cells = [markdown_cell(f"## Question {number} ({points})\n\n{question.prompt}\n\n{choices}\n{how}")]
    if task.view:
        cells.append(code_cell(f"view{number} = {task.view}\nview{number}"))
    elif question.tolerance and not worked:
        cells.append(code_cell("# Your working"))
    working, value = "", kind.blank
    if worked and task.solution:
        working, value = task.solution.working, task.solution.result
        if task.mistakes:
            cells.append(markdown_cell("Usual mistakes:\n\n" + "\n".join(f"- {hint}" for _, hint in task.mistakes)))
    elif worked:
        value = json.dumps(task.rubric, ensure_ascii=False)
    return [*cells, code_cell(f'{working}\nhw.answer("{question.name}", {value})'.strip())]
