"""Each lesson is worked through as its text says, with no browser. nbval compares its stored outputs."""

import re
import subprocess
import sys

import nbformat
import pytest
from helpers import LESSONS, obey, shown_by

import labkit as lk
from labkit.asking.widgets import Card
from labkit.homework.assignment import BUILT_IN as ASSIGNMENTS
from labkit.questions.banks import BUILT_IN, find_bank


def check_question(asked, view, names):
    settings = asked.settings
    view = names[settings.uses] if settings.uses and not settings.needs_code else view
    if asked.is_goal:
        assert asked.judge(view.timeline.now if settings.clicks else names[settings.uses]).right is False
    for instruction in settings.clicks:
        obey(view, instruction)
    if asked.is_goal and settings.clicks:
        assert asked.judge(view.timeline.now).right
    elif asked.key and not settings.predict:
        assert asked.judge(asked.key.answer).right
        for wrong, hint in asked.key.mistakes:
            assert (asked.judge(wrong).right, asked.judge(wrong).hint) == (False, hint)
    assert "{{" not in asked.worked_answer([])


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_question_can_be_answered_by_doing_what_it_says(path):
    notebook, names, view, cards = nbformat.read(path, 4), {}, None, []
    for value in shown_by(notebook, names):
        view = value if isinstance(value, lk.View) else view
        if isinstance(value, Card):
            cards.append((value.shows, value._name))
            bank = value.bank
            if value.shows == "question":
                check_question(value.asked, view, names)
    assert [name for shows, name in cards if shows == "question"] == list(bank.asked)
    guesses = {name for name, asked in bank.asked.items() if asked.settings.predict}
    assert {name for shows, name in cards if shows == "outcome"} == guesses
    assert cards[-1] == ("review", "")
    assert len(bank.asked) >= 6 or bank.name in ("start", "own")
    text = "\n".join(cell.source for cell in notebook.cells)
    assert all((path.parent / target).exists() for target in re.findall(r"\]\((\w+\.ipynb)\)", text))
    assert set(re.findall(r"`practice/(\w+)`", text)) & set(ASSIGNMENTS) or bank.name == "start"


def test_every_file_of_questions_belongs_to_a_lesson():
    assert len(BUILT_IN) == len(LESSONS)


def test_the_worked_forward_selection_passes_and_each_half_done_one_gets_its_hint():
    notebook, asked = (
        nbformat.read(LESSONS[0].with_name("03_hald_cement.ipynb"), 4),
        find_bank("cement").asked["write_it"],
    )
    source = next(cell.source for cell in notebook.cells if "def my_forward" in cell.source).partition("\n\n\n")[0]
    tested = source.replace("1.0", "lk.compare(now, larger).p_value")
    attempts = {
        source: "alike",
        tested: "never stops",
        tested.replace("False", "p_values[best] < 0.15"): "at once",
        tested.replace("False", "p_values[best] > 0.05"): "threshold",
        tested.replace("False", "oops"): "NameError",
        tested.replace("False", "p_values[best] > 0.15"): "",
    }
    for code, hint in attempts.items():
        exec(code, names := {"lk": lk})
        attempt = asked.judge(names["my_forward"])
        assert hint in attempt.hint and attempt.right == (not hint)


WITHOUT_THREADS = """
import json, sys, threading
def refuse(thread):
    raise RuntimeError("can't start new thread")
threading.Thread.start = refuse
sys.modules.update(dict.fromkeys(["jupyterlab", "jupyter_server"]))
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
for lesson in sys.argv[1:]:
    for cell in json.loads(open(lesson, "rb").read())["cells"]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"])).raise_error()
shell.user_ns["batches"].board.events = [{"id": "a", "action": "toggle", "value": 7}]
print(shell.user_ns["batches"].dropped)
"""


def test_the_lessons_need_neither_a_second_thread_nor_jupyterlab(tmp_path):
    command = [sys.executable, "-X", "utf8", "-c", WITHOUT_THREADS, *reversed(LESSONS)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "(8,)"), done.stderr
    assert "new thread" not in done.stdout + done.stderr
